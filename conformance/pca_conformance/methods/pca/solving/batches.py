"""Solving for batches whose statistics were combined wrongly."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.recipe import Recipe
from pca_conformance.core.request import batch_starts
from pca_conformance.methods.pca.catalog import QUANTITIES
from pca_conformance.methods.pca.causes.inputs import BATCH_MERGE
from pca_conformance.methods.pca.quantities.moments import VARIANCE_FORMULA
from pca_conformance.methods.pca.solving.observed import Observed
from pca_conformance.methods.pca.solving.proposal import (
    Described,
    Input,
    Proposal,
    one_per_column,
    plain_divisors,
    variant,
)
from pca_conformance.methods.pca.stages import preprocess, read
from pca_conformance.numerics.figures import Array, Index

_SIZES = (
    *range(2, 33), 40, 48, 50, 64, 100, 128, 200, 250, 256, 500, 512, 1000, 1024, 2000,
    2048, 4096, 5000, 8192, 10_000, 16_384, 32_768, 50_000, 65_536, 100_000,
)  # fmt: skip


def _partitions(recipe: Recipe) -> Iterator[tuple[Index, str]]:
    """Yields the first row of each batch."""
    n, is_large = recipe.data.n, recipe.data.is_large
    if fed := recipe[read.BATCH_SIZES]:
        yield np.array(batch_starts(fed, n)), "the batches that it was fed"
        return
    for parts in range(2, min(11, n // 2 + 1)):
        sizes = np.full(parts, n // parts) + (np.arange(parts) < n % parts)
        yield np.cumsum(sizes) - sizes, f"{parts} equal batches"
    for size in _SIZES:
        if size < n and not (is_large and size < 32):
            yield np.arange(0, n, size), f"batches of {size:,} rows"


def _sizes(starts: Index, n: int) -> Index:
    return np.diff(starts, append=n)


def _means(x: Array, starts: Index) -> Array:
    return np.asarray(np.add.reduceat(x, starts, dtype=float) / _sizes(starts, len(x))[:, None])


def _within(x: Array, starts: Index) -> Array:
    """These rows have the mean of all, and only the variation inside their batches."""
    return np.asarray(
        x
        - np.repeat(_means(x, starts) - x.mean(axis=0, dtype=float), _sizes(starts, len(x)), axis=0)
    )


def _mean_of_variances(x: Array, starts: Index, ddof: int) -> Array:
    squares = np.add.reduceat((_within(x, starts) - x.mean(axis=0)) ** 2, starts)
    return np.asarray(np.mean(squares / (_sizes(starts, len(x))[:, None] - ddof), axis=0))


def _as_variances(starts: Index, recipe: Recipe) -> tuple[Array, Array]:
    matrix = read.matrix(recipe)
    variances = _mean_of_variances(
        np.asarray(matrix.values, dtype=float), starts, recipe[preprocess.STD_DDOF]
    )
    return variances, 8 * preprocess.precision(recipe).summation(
        matrix.n
    ) * matrix.rms * matrix.spread


def with_one_batch(given: Input, observed: Observed, recipe: Recipe) -> Iterator[Proposal]:
    """Of the batches that it was fed, it has kept only the first or the last."""
    x, fed = given.x, recipe[read.BATCH_SIZES]
    batches = np.split(np.arange(len(x)), batch_starts(fed, len(x))[1:]) if fed else []
    for rows, which in zip(batches[:1] + batches[-1:], ("first", "last"), strict=False):
        step = Described(lambda x, rows=rows: x[rows], f"It keeps only the {which} batch.")
        y = x[rows]
        misfit = min(observed.misfit(y, each, rows) for each in plain_divisors(y))
        yield Proposal(misfit, given.then(y, variant(BATCH_MERGE, {read.ROWS_USED: step})))


def merged_wrongly(
    given: Input, observed: Observed, tester: HypothesisTester
) -> Iterator[Proposal]:
    x, figures = given.x, tester.result.figures
    for starts, batches in _partitions(tester.asked):
        stack, misfit = [], 0.0
        if "mean" in tester.failing:
            mean = _means(x, starts).mean(axis=0)
            misfit = Observed("mean", figures["mean"].values, len(x)).misfit(x, center=mean)
            step = Described(
                lambda matrix, mean=mean: one_per_column(mean, matrix.p),
                f"It takes the plain mean of the means of {batches}, whatever their sizes.",
            )
            stack = [
                variant(
                    BATCH_MERGE,
                    {preprocess.CENTER: step},
                    unaffected=set(QUANTITIES) - {"mean", "z"},
                )
            ]
            yield Proposal(misfit, given.then(x, *stack))
        if observed.name in ("mean", "z") or misfit > 0.01:
            continue
        y = _within(x, starts)
        step = Described(
            partial(_within, starts=starts),
            f"It adds up the sums of squares of {batches}, and leaves out the term for the "
            "differences between their means.",
        )
        within = variant(BATCH_MERGE, {read.LAYOUT: step}, unaffected={"mean"})
        yield Proposal(
            misfit + min(observed.misfit(y, each) for each in plain_divisors(y)),
            given.then(y, *stack, within),
        )
        if observed.name in ("std", "variance"):
            step = Described(
                partial(_as_variances, starts),
                f"It takes the plain mean of the variances of {batches}.",
            )
            spread = np.sqrt(_mean_of_variances(x, starts, tester.recipe()[preprocess.STD_DDOF]))
            yield Proposal(
                misfit + observed.misfit(x, x.std(axis=0) / spread),
                given.then(x, *stack, variant(BATCH_MERGE, {VARIANCE_FORMULA: step})),
            )
