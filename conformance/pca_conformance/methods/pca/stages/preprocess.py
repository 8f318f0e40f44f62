"""The second stage: centering and scaling, and what rounding does to them."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from pca_conformance.core.recipe import ROWS, Choice, Dependencies, Recipe, stage
from pca_conformance.methods.pca.stages import read
from pca_conformance.methods.pca.stages.matrix import DataMatrix
from pca_conformance.numerics import bounds
from pca_conformance.numerics.figures import Array

CENTER: Choice[Callable[[DataMatrix], Array] | None] = Choice("center", None, "matrix", costly=True)
"""This function gives what is subtracted from each column. None stands for the column means."""
ROW_MEANS = Choice("row means", False, "matrix", costly=True)
"""Each row's own mean is subtracted."""
RECENTERED = Choice("recentered", False)
"""The covariance routine removes the column means after all."""
SPREAD: Choice[Literal["column", "residual", "global"]] = Choice("spread", "column")
"""The std is each column's own, that about a wrong center, or one for the whole matrix."""
DIVISORS: Choice[Callable[[Array], Array] | None] = Choice("divisors", None)
"""This function of the columns' std gives what they are divided by. None stands for the std."""
STD_DDOF = Choice("std ddof", 1)
SCALE = Choice("scale", False, "matrix")
SCALE_DDOF = Choice("scale ddof", 1)
Refit: TypeAlias = Literal["no", "mean", "std"]
REFIT: Choice[Refit] = Choice("refit", "no")
"""New rows are centered on their own mean, or also divided by their own std."""

SINGLE = Choice("single precision", False, "bounds")
LONG_SUMS = Choice("long sums", False, "bounds")
CANCELS = Choice("cancellation", False, "bounds")

PRECISION = Dependencies(SINGLE, LONG_SUMS, CANCELS)
CENTERING = Dependencies(read.matrix, CENTER, ROW_MEANS, RECENTERED)
SCALING = Dependencies(SPREAD, DIVISORS, SCALE_DDOF, when=SCALE)
ROW_CENTERING = Dependencies(CENTERING, ROWS)


def precision(recipe: Recipe) -> bounds.Precision:
    return bounds.Precision(recipe[SINGLE], recipe[LONG_SUMS], recipe[CANCELS])


@stage(read.matrix, CENTER)
def leftover_means(recipe: Recipe) -> Array | None:
    """Returns what remains of the column means after centering, unless nothing does."""
    matrix, center = read.matrix(recipe), recipe[CENTER]
    return None if center is None else matrix.mean - center(matrix)


@stage(CENTERING, PRECISION)
def column_errors(recipe: Recipe) -> bounds.ColumnErrors:
    matrix, center = read.matrix(recipe), recipe[CENTER]
    rms = matrix.rms
    if recipe[ROW_MEANS] or recipe[read.CENTERED_FIRST] or (center and center(matrix).any()):
        rms = np.maximum(rms, read.source(recipe).rms.max())  # Every column enters the center.
    repetition, trend = (matrix.repetition, matrix.trend) if recipe[SINGLE] else (matrix.n, np.inf)
    errors = bounds.column_errors(
        matrix.n, rms, matrix.constant, precision(recipe), repetition, trend
    )
    if center:  # Away from the mean, a shift counts at first order.
        return replace(errors, noise=errors.noise + errors.shift)
    return errors


def factor(recipe: Recipe) -> Array:
    """Returns F such that FᵀF holds the cross products, before any scaling."""
    matrix, leftover = read.matrix(recipe), leftover_means(recipe)
    result = matrix.factor
    if leftover is not None and not recipe[RECENTERED]:
        result = np.vstack([result, math.sqrt(matrix.n) * leftover])
    return result - result.mean(axis=1, keepdims=True) if recipe[ROW_MEANS] else result


@stage(CENTERING)
def residual_spread(recipe: Recipe) -> Array:
    """Returns the root mean square of each column of the factor."""
    matrix, leftover = read.matrix(recipe), leftover_means(recipe)
    if leftover is None or recipe[RECENTERED]:
        leftover = np.zeros(matrix.p)
    if not recipe[ROW_MEANS]:
        return np.hypot(matrix.spread, leftover)
    if not recipe.data.is_large or (matrix.is_streamed and not matrix.is_sparse):
        return np.asarray(np.linalg.norm(factor(recipe), axis=0) / math.sqrt(matrix.n))
    shared = matrix.cross_product(np.full((1, matrix.p), 1 / matrix.p))[0] / matrix.n
    squares = matrix.spread**2 - 2 * shared + shared.mean() + (leftover - leftover.mean()) ** 2
    return np.asarray(np.sqrt(squares.clip(0)))


def sum_of_squares(recipe: Recipe, divisors: Array) -> float:
    """Returns the trace of AᵀA, for the centered matrix over these divisors."""
    return float(read.matrix(recipe).n * np.sum((residual_spread(recipe) / divisors) ** 2))


@stage(CENTERING, SPREAD)
def spread(recipe: Recipe) -> Array:
    """Returns each column's std, with the divisor n."""
    matrix = read.matrix(recipe)
    if recipe[SPREAD] == "residual":
        return residual_spread(recipe)
    if recipe[SPREAD] == "global":
        return np.full(matrix.p, math.sqrt(np.mean(matrix.spread**2) + matrix.mean.var()))
    return matrix.spread


@stage(spread, column_errors)
def std(recipe: Recipe, ddof: int) -> tuple[Array, Array]:
    """Returns each column's std, and its bound."""
    matrix, values = read.matrix(recipe), spread(recipe)
    count = matrix.n * matrix.p if recipe[SPREAD] == "global" else matrix.counts
    gain = np.sqrt(np.divide(count, count - ddof))
    return values * gain, bounds.std(values, column_errors(recipe), precision(recipe)) * gain


@stage(std, DIVISORS)
def divisors(recipe: Recipe, ddof: int) -> tuple[Array, Array]:
    """Returns what z-scores divide each column by, and the relative error η of that."""
    values, bound = std(recipe, ddof)
    if function := recipe[DIVISORS]:
        values, bound = _passed_on(function, values, bound)
    is_zero = values == 0
    return np.where(is_zero, 1.0, values), np.where(is_zero, 0.0, bounds.scaling(values, bound))


def _passed_on(
    function: Callable[[Array], Array], values: Array, bound: Array
) -> tuple[Array, Array]:
    """Another scaler is allowed the relative error of the std, unless it depends on the std."""
    divisors = function(values)
    if np.array_equal(divisors, function(values + 1)):
        bound = 2 * bound * divisors / np.where(values > 0, values, np.inf)
    return divisors, bound


def plain_divisors(recipe: Recipe) -> Array:
    """The divisor of the std multiplies all columns alike, so one decomposition serves for all."""
    if not recipe[SCALE]:
        return np.ones(1)
    values = spread(recipe)
    return np.where(values == 0, 1.0, values)


def pca_divisors(recipe: Recipe) -> tuple[Array, Array]:
    """Returns what the PCA divides each column by, and the relative error of that."""
    if recipe[SCALE]:
        return divisors(recipe, recipe[SCALE_DDOF])
    return np.ones(1), np.zeros(1)


def centered_rows(recipe: Recipe, count: int, new: Refit | None = None) -> Array:
    """Returns a new array of the first rows, after centering.

    For new rows, `new` says how much of the fit is done again on them.
    """
    raw = read.new_rows(recipe) if new else read.raw_rows(recipe, count)
    assert raw is not None
    rows = read.matrix(recipe).centered(raw)
    if new in ("mean", "std"):
        rows -= rows.mean(axis=0)
    if (leftover := leftover_means(recipe)) is not None:
        rows += leftover
    if recipe[ROW_MEANS]:
        rows -= rows.mean(axis=1, keepdims=True)
    return rows[:count]


def refitted_divisors(recipe: Recipe, ddof: int) -> Array:
    """Returns the new rows' own std, by which a scaler that is fitted again divides them."""
    values = np.std(np.asarray(read.new_rows(recipe), dtype=float), axis=0, ddof=ddof)
    return np.where(values == 0, 1.0, values)
