"""The mean, the variance and the std of each column."""

from collections.abc import Callable

import numpy as np

from pca_conformance.core.recipe import ROWS, Choice, Dependencies, Recipe
from pca_conformance.core.result import Result
from pca_conformance.methods.pca.quantities.definition import define
from pca_conformance.methods.pca.stages import preprocess, read
from pca_conformance.methods.pca.stages.preprocess import CENTER, DIVISORS, SPREAD, STD_DDOF
from pca_conformance.numerics import bounds
from pca_conformance.numerics.bounds import Conditioning
from pca_conformance.numerics.comparison import Comparison
from pca_conformance.numerics.figures import Array, ShapeError

REPORTS_DIVISORS = Choice("the divisors are reported as the std", False)
CONSTANT_ONE = Choice("a constant column has the std 1", False)
VARIANCE_FORMULA: Choice[Callable[[Recipe], tuple[Array, Array]] | None] = Choice(
    "variance formula", None
)
"""This function gives the variances and their bounds, in place of the right formula."""


def with_nan(recipe: Recipe, values: Array) -> Array:
    """Puts NaN in the columns that a missing entry reaches."""
    missing = read.matrix(recipe).missing_mask
    if missing is None or recipe[read.MISSING] != "propagate":
        return values
    return np.where(missing[:, : values.shape[-1]].any(axis=0), np.nan, values)


def _per_column(
    result: Result, name: str, values: Array, bound: Array, scale: Array, *, may_be_one: bool
) -> Comparison:
    figures = result.figures[name]
    if not (may_be_one and figures.values.shape == (1,)):
        result.fitted(figures, len(values))
    part = slice(len(figures.values))
    return Comparison(name, figures, values[part], bound[part], scale[part])


def _mean(recipe: Recipe, result: Result, name: str) -> Comparison:
    matrix, center = read.matrix(recipe), recipe[CENTER]
    bound, scale = preprocess.column_errors(recipe).shift, matrix.rms
    if recipe[preprocess.ROW_MEANS]:
        rows = read.raw_rows(recipe, len(np.atleast_1d(result.figures[name].values))).astype(float)
        if len(rows) != matrix.n and not result.partial:
            raise ShapeError("is not one mean per row")
        scale = abs(rows).max(axis=1)
        bound = preprocess.precision(recipe).summation(matrix.p) * scale
        return _per_column(result, name, rows.mean(axis=1), bound, scale, may_be_one=False)
    values = center(matrix) if center else with_nan(recipe, matrix.mean)
    is_global = bool(center and values.any() and np.ptp(values) == 0)
    if is_global:
        bound, scale = bound * matrix.p, np.full(matrix.p, scale.max())
    return _per_column(result, name, values, bound, scale, may_be_one=is_global)


def _spread(recipe: Recipe, result: Result, name: str) -> Comparison:
    values, bound = preprocess.std(recipe, recipe[STD_DDOF])
    underflow = preprocess.precision(recipe).underflow
    if recipe[REPORTS_DIVISORS] and (function := recipe[DIVISORS]):
        values = function(values)
    if recipe[CONSTANT_ONE]:
        values = np.where(values == 0, 1.0, values)
    if formula := recipe[VARIANCE_FORMULA]:
        variance, error = formula(recipe)
        if name == "variance":
            return _per_column(result, name, variance, error, abs(variance), may_be_one=False)
        values, bound = np.sqrt(variance), bounds.root(abs(variance), error)
    scale = np.where(values > 0, values, read.matrix(recipe).rms)
    if name == "variance":
        bound = bound * (2 * values + bound) + underflow * (scale > 0)
        values, scale = values**2, scale**2
        bound = np.where(values == np.inf, np.inf, bound)
    values = with_nan(recipe, values)
    found = _per_column(result, name, values, bound, scale, may_be_one=recipe[SPREAD] == "global")
    found.allowance = underflow
    return found


_SPREADING = Dependencies(
    preprocess.std, STD_DDOF, DIVISORS, REPORTS_DIVISORS, CONSTANT_ONE, VARIANCE_FORMULA
)

QUANTITIES = [
    define(
        "mean",
        "p",
        "columns",
        _mean,
        [preprocess.column_errors, ROWS],
        formula=lambda f: f.assign("mu", f.mean),
        aliases=["means?|center|mu|average"],
        usual_error=Conditioning.of_mean,
    ),
    define(
        "variance",
        "p",
        "columns",
        _spread,
        [_SPREADING],
        formula=lambda f: f.assign("variances", f.squared(f.std(f.options.ddof))),
        aliases=["variances?|var"],
        usual_error=Conditioning.of_spread,
    ),
    define(
        "std",
        "p",
        "columns",
        _spread,
        [_SPREADING],
        formula=lambda f: f.assign("s", f.std(f.options.ddof)),
        aliases=["std|sd|stdev|sigma|scale", "standard deviation"],
        usual_error=Conditioning.of_spread,
    ),
]
