"""Solving for a function of the entries, and for a size by which each row was divided."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from pca_conformance.methods.pca.causes.inputs import ROW_NORMALIZED, TRANSFORMED
from pca_conformance.methods.pca.solving.observed import Observed
from pca_conformance.methods.pca.solving.proposal import (
    FITTED_BITS,
    NAMED_BITS,
    Described,
    Input,
    plain_divisors,
    variant,
)
from pca_conformance.methods.pca.stages import read
from pca_conformance.numerics.comparison import norm
from pca_conformance.numerics.figures import Array

_BASES = {"log": 1.0, "log2": np.log(2), "log10": np.log(10)}


def _by_rows(size: Callable[[Array], Array], factor: float = 1.0) -> Callable[[Array], Array]:
    return lambda x: x / (size(np.asarray(x, dtype=float)) / factor)[:, None]


def _row_std(rows: Array, ddof: int) -> Array:
    return np.asarray(rows.std(axis=1, ddof=ddof))


def row_normalized(given: Input) -> Iterator[Input]:
    x = given.x
    if x.shape[1] < 2:
        return

    def total(rows: Array) -> Array:
        return np.asarray((rows if rows.min() >= 0 else abs(rows)).sum(axis=1))

    def standardized(ddof: int) -> Callable[[Array], Array]:
        return lambda r: (
            (r - r.mean(axis=1, keepdims=True)) / r.std(axis=1, ddof=ddof, keepdims=True)
        )

    totals = {
        "1": 1.0,
        "10,000": 1e4,
        "a million": 1e6,
        "the median sum": float(np.median(total(x))),
        "100": 100.0,
    }
    groups = [
        [
            Described(_by_rows(total, to), f"Each row was scaled so that its sum is {text}.")
            for text, to in totals.items()
        ],
        [
            Described(
                _by_rows(lambda r: norm(r, 1)),
                "Each row was divided by its length, as Normalizer does.",
            )
        ],
        [
            Described(
                _by_rows(lambda r: abs(r).max(axis=1)), "Each row was divided by its largest entry."
            )
        ],
        [
            Described(
                _by_rows(partial(_row_std, ddof=ddof)),
                "Each row was divided by its std.",
            )
            for ddof in (1, 0)
        ],
        [
            Described(standardized(ddof), "Each row was turned into its own z-scores.")
            for ddof in (1, 0)
        ],
    ]
    if given.is_huge:
        groups = groups[:2] if x.min() >= 0 else groups[1:2]
    for steps in groups:
        if np.isfinite(changed := steps[0](x)).all():
            stacks = [(variant(ROW_NORMALIZED, {read.ROW_SIZE: step}),) for step in steps]
            yield Input(changed, stacks[0], stacks[1:])


def each_multiple(given: Input, x: Array) -> Iterator[Input]:
    """Before a function such as log(x + 1), the multiples of a matrix are different inputs."""
    for stack in (given.stack, *given.alternatives):
        yield Input(stack[0].changes[read.ROW_SIZE](x) if stack else x, stack)


def _log(x: Array, offset: float, base: float) -> Array:
    """It works in place, because a large array takes longer to allocate than to fill."""
    y = x + offset
    np.log(y, out=y)
    return y if base == 1 else np.divide(y, base, out=y)


def _logarithm(given: Input, offset: float, bits: float) -> Input:
    inside = f"x + {offset:.6g}" if offset else "x"
    steps = [
        Described(
            partial(_log, offset=offset, base=base),
            f"This is the analysis of {name}({inside}).",
        )
        for name, base in _BASES.items()
    ]
    stacks = [(*given.stack, variant(TRANSFORMED, {read.TRANSFORM: step}, bits)) for step in steps]
    return replace(given, x=steps[0](given.x), stack=stacks[0], alternatives=stacks[1:])


def transformed(given: Input, *, only_usual: bool) -> Iterator[Input]:
    lowest = given.x.min()
    for offset in (1.0, 0.0) if only_usual else (1.0, 0.0, 0.5, 0.1, 2.0):
        if lowest + offset > 0:
            yield _logarithm(given, offset, NAMED_BITS)
    steps = [Described(np.sqrt, "This is the analysis of the square roots.")] if lowest >= 0 else []
    for cofactor in () if only_usual else (1, 5, 150):
        inside = "x" if cofactor == 1 else f"x / {cofactor}"
        steps.append(
            Described(
                lambda x, by=cofactor: np.arcsinh(x / by),
                f"This is the analysis of arcsinh({inside}).",
            )
        )
    for step in steps:
        yield given.then(step(given.x), variant(TRANSFORMED, {read.TRANSFORM: step}))


def with_solved_offset(given: Input, observed: Observed) -> Iterator[Input]:
    """Finds the c of log(x + c), and proposes it to each number of digits."""
    floor, size = max(0.0, -float(given.x.min())), float(abs(given.x).mean())

    def misfit(exponent: float) -> float:
        y = np.log(given.x + floor + size * 10**exponent)
        return min(observed.misfit(y, divisors) for divisors in plain_divisors(y))

    grid = np.arange(-11, 1.6, 0.5)
    misfits = [misfit(each) for each in grid]
    best = float(grid[np.argmin(misfits)])
    if min(misfits) > 0.1 or best == grid[-1]:
        return
    low, high = best - 0.5, best + 0.5
    for _ in range(22):  # This is a ternary search.
        one, other = low + (high - low) / 3, high - (high - low) / 3
        low, high = (low, other) if misfit(one) < misfit(other) else (one, high)
    for digits in (1, 2, 3):
        offset = float(f"{floor + size * 10**low:.{digits}g}")
        if offset > floor:
            yield _logarithm(given, offset, NAMED_BITS + FITTED_BITS * digits / 3)
