"""Solving for the limits at which z-scores were cut off."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from pca_conformance.core.cause import CauseVariant, Stack
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.recipe import Changes
from pca_conformance.methods.pca.catalog import DECOMPOSITION, MOMENTS
from pca_conformance.methods.pca.causes import divisors, scaling
from pca_conformance.methods.pca.causes.inputs import CLIPPED
from pca_conformance.methods.pca.solving.observed import Observed
from pca_conformance.methods.pca.solving.proposal import (
    Described,
    Input,
    Proposal,
    safe,
    statistics,
    variant,
)
from pca_conformance.methods.pca.stages import preprocess, read
from pca_conformance.numerics.figures import Array

_USUAL_LIMITS = (10, 3, 2, 1, 1.5, 2.5, 4, 5, 6)
_KNOWN = {cause.id: cause for cause in (*divisors.CAUSES, *scaling.CAUSES)}


def clipped(given: Input, observed: Observed, tester: HypothesisTester) -> Iterator[Proposal]:
    x, recipe = given.x, tester.recipe()
    limits = [
        (low, float(high))
        for high in (_USUAL_LIMITS[:2] if given.is_huge else (*_USUAL_LIMITS, math.sqrt(len(x))))
        for low in (-high, -np.inf)
    ]
    if "z" in tester.names:
        low, high = (float(f(tester.result.figures["z"].values)) for f in (np.min, np.max))
        limits = [(-np.inf, high), (low, np.inf), (low, high)]
    mean, spread = statistics(x)
    least, most = x.min(axis=0) - mean, x.max(axis=0) - mean
    for ddof in dict.fromkeys([recipe[preprocess.SCALE_DDOF], 1, 0]):
        std = safe(spread * math.sqrt(len(x) / (len(x) - ddof)))
        lowest, highest = (least / std).min(), (most / std).max()
        for low, high in limits:
            is_cut = (low == -np.inf or lowest < low - 1e-3) and (
                high == np.inf or highest > high + 1e-3
            )
            if is_cut or (low == -high and max(-lowest, highest) > high + 1e-3):
                step = Described(
                    partial(_clip, mean=mean, std=std, low=low, high=high),
                    _text(low, high),
                )
                y = step(x)
                yield Proposal(observed.misfit(y), given.then(y, *_stack(tester, step, ddof)))


def _clip(rows: Array, mean: Array, std: Array, low: float, high: float) -> Array:
    z = rows - mean
    z /= std
    return np.clip(z, low, high, out=z)


def _text(low: float, high: float) -> str:
    if low == -np.inf:
        return f"It cuts the z-scores off above at {high:+.5g}, and not below."
    if high == np.inf:
        return f"It cuts the z-scores off below at {low:+.5g}, and not above."
    return f"It cuts the z-scores off at {low:+.5g} and {high:+.5g}."


def _stack(tester: HypothesisTester, step: Described, ddof: int) -> Stack:
    """The clipped z-scores take the place of the data, so they are not scaled again."""
    recipe, stack = tester.recipe(), list[CauseVariant]()
    has_pca, has_z = (
        any(name in DECOMPOSITION for name in tester.names),
        any(name.endswith("z") for name in tester.names),
    )
    if ddof != recipe[preprocess.STD_DDOF if has_z else preprocess.SCALE_DDOF]:
        stack += _KNOWN["std-divisor-n-1" if ddof else "std-divisor-n"].variants_for(tester)
    if has_pca and not recipe[preprocess.SCALE]:
        stack += _KNOWN["standardized"].variants_for(tester)
    if has_z:
        as_they_are: Changes = {preprocess.CENTER: _zeros, preprocess.DIVISORS: np.ones_like}
        stack.append(
            variant(
                CLIPPED,
                {read.CLIPPING: step, **as_they_are},
                unaffected=(*DECOMPOSITION, "mean", "variance", "std"),
            )
        )
    if has_pca:
        stack.append(
            variant(CLIPPED, {read.CLIPPING: step, preprocess.SCALE: False}, unaffected=MOMENTS)
        )
    return tuple(stack)


def _zeros(matrix: object) -> Array:
    return np.zeros(getattr(matrix, "p"))  # noqa: B009
