"""Solving for what was subtracted from each column."""

from collections.abc import Callable, Iterator

import numpy as np

from pca_conformance.core.cause import CauseVariant
from pca_conformance.core.recipe import Changes
from pca_conformance.methods.pca.causes.inputs import SHIFTED_CENTER
from pca_conformance.methods.pca.quantities.definition import FITTED
from pca_conformance.methods.pca.solving.observed import Observed
from pca_conformance.methods.pca.solving.proposal import (
    FITTED_BITS,
    NAMED_BITS,
    Described,
    Input,
    Proposal,
    listed,
    one_per_column,
    safe,
    variant,
)
from pca_conformance.methods.pca.stages import preprocess
from pca_conformance.numerics.figures import Array

CENTERS: dict[str, Callable[[Array], Array]] = {
    "its median": lambda x: np.median(x, axis=0),
    "its minimum": lambda x: x.min(axis=0),
    "the middle of its range": lambda x: (x.min(axis=0) + x.max(axis=0)) / 2,
    "twice its mean": lambda x: 2 * x.mean(axis=0),
    "minus its mean": lambda x: -x.mean(axis=0),
}


def centered_on(
    center: Array,
    text: str,
    bits: float = NAMED_BITS,
    *,
    unaffected: tuple[str, ...] = (),
    again: bool = False,
) -> CauseVariant:
    step = Described(
        lambda matrix: one_per_column(center, matrix.p), f"It subtracts from each column {text}."
    )
    changes: Changes = {preprocess.CENTER: step, preprocess.RECENTERED: again}
    if bits > NAMED_BITS:
        changes = {**changes, FITTED: True}
    return variant(SHIFTED_CENTER, changes, bits, unaffected=unaffected)


def named_centers(given: Input, observed: Observed) -> Iterator[Proposal]:
    """The PCA may be about another center, or only the scores may be measured from it."""
    x = given.x
    for text, function in CENTERS.items():
        center = function(x)
        for divisors in (1.0, safe(x.std(axis=0))):
            yield Proposal(
                observed.misfit(x, divisors, center=center),
                given.then(x, centered_on(center, text)),
            )
            if observed.name == "scores":
                yield Proposal(
                    observed.misfit(x, divisors),
                    given.then(x, centered_on(center, text, again=True)),
                )


def solved_shift(given: Input, observed: Observed) -> Iterator[Proposal]:
    """The components are right, and each column of scores is shifted by a number of its own."""
    x, scores = given.x, observed.values
    if observed.name != "scores" or len(scores) != len(x) or len(x) < 5:
        return
    if not (abs(scores.mean(axis=0)) > 0.01 * scores.std(axis=0)).any():
        return
    for divisors in (np.ones(1), safe(x.std(axis=0, ddof=1))):
        prepared, centered = (x - x.mean(axis=0)) / divisors, scores - scores.mean(axis=0)
        misfit = observed.misfit(x, divisors)
        if misfit < 0.01:
            vectors = np.linalg.svd(prepared, full_matrices=False)[2][: scores.shape[1]].T
            if vectors.shape[1] < scores.shape[1]:
                return
            true = prepared @ vectors
            slopes = np.sum(true * centered, axis=0) / np.sum(true**2, axis=0)
            # Scores that are not rescaled are known better than their fitted slope is.
            slopes = np.where(abs(abs(slopes) - 1) < 1e-3, np.sign(slopes), slopes)
            center = x.mean(axis=0) - vectors @ (scores.mean(axis=0) / slopes) * divisors
            text = f"another center, which moves the scores by {listed(scores.mean(axis=0))}"
            yield Proposal(
                misfit,
                given.then(
                    x,
                    centered_on(
                        center,
                        text,
                        FITTED_BITS * scores.shape[1],
                        again=True,
                        unaffected=("mean",),
                    ),
                ),
            )
