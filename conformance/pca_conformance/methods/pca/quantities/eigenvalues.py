"""The eigenvalues in each of their forms: variances, singular values and shares."""

import math

import numpy as np

from pca_conformance.core.recipe import Choice, Dependencies, Recipe
from pca_conformance.core.result import Result
from pca_conformance.methods.pca.formulas import Formulas, divisor
from pca_conformance.methods.pca.quantities.definition import define
from pca_conformance.methods.pca.stages import decompose, preprocess, present, read, select
from pca_conformance.numerics import bounds
from pca_conformance.numerics.alignment import nearest, ordering
from pca_conformance.numerics.bounds import Conditioning
from pca_conformance.numerics.comparison import Comparison
from pca_conformance.numerics.figures import Array, Index, ShapeError

SDEV = Choice("square roots", False)
PERCENT = Choice("percent", False)
CUMULATIVE = Choice("cumulative", False)
SIGMA_FROM_VARIANCE = Choice("singular values from the variances", False)
"""The singular values are taken as √((n−1)·λ), whatever the divisor of λ is."""
SCORE_VARIANCES = Choice("variances of the scores", False)
"""The eigenvalues are the variances of the scores about their own mean, as in TruncatedSVD."""
ROTATED_VARIANCES = Choice("variances of the rotated components", False)


def _positions(recipe: Recipe, result: Result, name: str) -> tuple[Index, Index]:
    matrix, count = read.matrix(recipe), len(result.fitted(result.figures[name], None).values)
    if count > max(matrix.n, matrix.p):
        raise ShapeError(f"has {count:,} entries, more than the data has rows or columns")
    limit = None if result.first_rows_only else result.limit
    return ordering(recipe[select.ORDER], count, matrix.p, limit)


def _squares(recipe: Recipe, result: Result, name: str) -> tuple[Array, Array, float]:
    """Returns σ² in the spectrum's unit, its bound, and the uncertainty of a rotation.

    The last entry stands for all those past the computed ones, which are zero.
    """
    count, spectrum = len(_positions(recipe, result, name)[0]), decompose.spectrum(recipe)
    squares, turned = np.append(spectrum.sigma**2, 0.0), 0.0
    bound = spectrum.bound + recipe[decompose.APPROXIMATE] * squares
    if recipe[ROTATED_VARIANCES]:
        rotation = present.shared_alignment(recipe, result, count, from_scores=True, limit=count)
        if rotation is None:
            raise ShapeError("has no rotated components to belong to")
        live = ~rotation.unresolved
        turned = max((group.uncertainty for group in rotation.groups), default=0.0)
        bound = bound + 2 * (turned + spectrum.angle.max(initial=0)) * squares[0]
        squares[rotation.index[live]] = rotation.mix[live] ** 2 @ squares[: spectrum.resolved]
    if name != "singular_values" and recipe[SCORE_VARIANCES]:
        weights = decompose.vectors(recipe) / preprocess.pca_divisors(recipe)[0] / spectrum.unit
        matrix = read.matrix(recipe)
        along = (
            matrix.centered_times(weights) if spectrum.is_truncated else matrix.factor @ weights.T
        )
        squares[: len(weights)] = np.sum(along**2, axis=0)
        bound = bound + 2 * spectrum.angle.max(initial=0) * squares.max()
    return squares, bound, 2 * turned


def _in_given_order(
    recipe: Recipe,
    result: Result,
    name: str,
    values: Array,
    bound: Array,
    uncertainty: float,
    *,
    are_roots: bool,
    cumulative: bool = False,
) -> Comparison:
    figures, (index, positions) = result.figures[name], _positions(recipe, result, name)
    last, p = len(values) - 1, read.matrix(recipe).p
    if recipe[select.ORDER] == "unsorted":
        each = np.diff(figures.values, prepend=0) if cumulative else figures.values
        index = nearest(each, values[: min(last, p)], p)
    taken = np.minimum(index, last)
    expected, bound = values[taken], bound[taken]
    scale = np.where(taken < decompose.spectrum(recipe).rank, expected, values[0])
    if cumulative:
        expected, bound, scale = np.cumsum([expected, bound, expected], axis=1)
    found = Comparison(
        name, figures.take(positions), expected[positions], bound[positions], scale[positions]
    )
    if not found.is_beyond:  # Most hypotheses end here, and need not pay for the rest.
        rank = decompose.true_spectrum(recipe).rank
        null_size = values[rank - 1] * (bounds.NEGLIGIBLE if are_roots else 1) if rank else np.inf
        found.magnitude = np.where((taken < rank) | cumulative, expected, null_size)[positions]
        found.allowance = preprocess.precision(recipe).underflow + (
            uncertainty and uncertainty * expected.max()
        )
        found.leading = index[positions] == 0
    return found


def _roots(recipe: Recipe, result: Result, name: str, divided_by: float) -> Comparison:
    squares, bound, uncertainty = _squares(recipe, result, name)
    unit = decompose.spectrum(recipe).unit / math.sqrt(divided_by)
    values, bound = np.sqrt(squares) * unit, bounds.root(squares, bound) * unit
    return _in_given_order(recipe, result, name, values, bound, uncertainty, are_roots=True)


def _variances(recipe: Recipe, result: Result, name: str) -> Comparison:
    if recipe[SDEV]:
        return _roots(recipe, result, name, decompose.covariance_divisor(recipe))
    squares, bound, uncertainty = _squares(recipe, result, name)
    spectrum = decompose.spectrum(recipe)
    unit = spectrum.unit / math.sqrt(decompose.covariance_divisor(recipe))
    values, given = squares * unit * unit, result.figures[name].values[: len(squares) - 1]
    if recipe[select.ORDER] == "descending" and np.isfinite(spectrum.bound):
        # A wrong mean can only raise an eigenvalue.
        bound[np.flatnonzero(given < values[: len(given)])] -= spectrum.raised
    bound = bound * unit * unit + preprocess.precision(recipe).underflow
    bound[values == np.inf] = np.inf
    return _in_given_order(recipe, result, name, values, bound, uncertainty, are_roots=False)


def _singular_values(recipe: Recipe, result: Result, name: str) -> Comparison:
    divided_by = 1.0
    if recipe[SIGMA_FROM_VARIANCE]:
        divided_by = decompose.covariance_divisor(recipe) / max(read.matrix(recipe).n - 1, 1)
    return _roots(recipe, result, name, divided_by)


def _ratios(recipe: Recipe, result: Result, name: str) -> Comparison:
    squares, bound, uncertainty = _squares(recipe, result, name)
    kept = np.minimum(_positions(recipe, result, name)[0], len(squares) - 1)
    if "n_components" in result.figures and result.partial:
        kept = np.arange(min(int(result.figures["n_components"].values), len(squares) - 1))
    values, bound = select.shares(recipe, squares, bound, kept)
    unit, are_roots = 100 if recipe[PERCENT] else 1, recipe[select.SHARES_OF_SIGMA]
    return _in_given_order(
        recipe,
        result,
        name,
        unit * values,
        unit * bound,
        uncertainty,
        are_roots=are_roots,
        cumulative=recipe[CUMULATIVE],
    )


def _ratio_formula(f: Formulas) -> str:
    kept, every = f.leading_singular_values(), "d"
    if f.situation.is_extreme:
        largest = f.pick("d[0]", "d[1]", "d[1]", "d(1)")
        kept, every = f"({kept} / {largest})", f"(d / {largest})"
    return f.assign("ratio", f"{f.squared(kept)} / sum({f.squared(every)})")


_SHARED = Dependencies(
    decompose.DECOMPOSING,
    select.ORDER,
    Dependencies(present.SCORING, when=ROTATED_VARIANCES),
)

QUANTITIES = [
    define(
        "explained_variance",
        "k",
        "decomposition",
        _variances,
        [_SHARED, decompose.DIVIDING, SDEV, SCORE_VARIANCES],
        formula=lambda f: f.assign(
            "eigenvalues", f"{f.squared(f.leading_singular_values())} / {divisor(f.options.ddof)}"
        ),
        aliases=[
            "explained variance(?! ratio)|eigenvalues?|e(ig(en)?)? ?val(ue)?s?|latent"
            "|^values|^variances?$",
            "^total$|principalvars|prinvars|pca variance$|ca eig$",
            "standard deviations?|sdev|stdev",
            "^d$|ss loadings",
        ],
        usual_error=Conditioning.of_eigenvalues,
    ),
    define(
        "explained_variance_ratio",
        "k",
        "decomposition",
        _ratios,
        [_SHARED, select.SHARING, PERCENT, CUMULATIVE, SCORE_VARIANCES],
        formula=_ratio_formula,
        aliases=[
            "proportion (of )?var(iance)?|(%|percentage) of var(iance)?|variance ratio",
            "^variance explained$",
            "proportion|ratios?|explained(?! variance$)|percent|explainedvariance",
            "explained",
        ],
        usual_error=Conditioning.of_eigenvalues,
    ),
    define(
        "singular_values",
        "k",
        "decomposition",
        _singular_values,
        [_SHARED, Dependencies(decompose.DIVIDING, when=SIGMA_FROM_VARIANCE)],
        formula=lambda f: f.assign("singular_values", f.leading_singular_values()),
        aliases=["singular values?|^[ds]$"],
        usual_error=Conditioning.of_singular_values,
    ),
]
