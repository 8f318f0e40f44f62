"""The last stage: how components and scores are written, and how given ones are matched to them.

Components, scores and the reconstruction must all follow one choice of signs and basis.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pca_conformance.core.recipe import ROWS, Choice, Dependencies, Recipe, stage
from pca_conformance.core.result import Result
from pca_conformance.core.sparse import MOST_DENSE_ENTRIES
from pca_conformance.methods.pca.stages import decompose, preprocess, read, select
from pca_conformance.methods.pca.stages.decompose import APPROXIMATE
from pca_conformance.methods.pca.stages.products import Prepared
from pca_conformance.numerics import bounds
from pca_conformance.numerics.alignment import Alignment, align
from pca_conformance.numerics.comparison import norm
from pca_conformance.numerics.figures import Array, Figures, ShapeError

ROTATED = Choice("rotated", False)
TRANSPOSED = Choice("transposed", False)
LOADINGS = Choice("loadings", False)
SCORE_UNIT: Choice[Literal["raw", "variance", "length"]] = Choice("unit of scores", "raw")
UNCENTERED_SCORES = Choice("uncentered scores", False)
PROJECTED_DIVISORS: Choice[Callable[[int], Array] | None] = Choice(
    "divisors of projected rows", None
)
"""The rows are divided by other numbers when they are projected than when the PCA was fitted."""
ROWS_IN_COLUMNS: Choice[Literal["no", "by-shape", "always"]] = Choice("rows in columns", "no")
"""A result with one row for each observation is transposed again, as it is after `axis=1`."""

EIGENVECTOR_ROWS: Choice[Callable[[Array], Array] | None] = Choice("eigenvector rows", None)
"""This gives the solver's order and signs to the true vectors, whose matrix is then transposed."""

ALIGNING = Dependencies(decompose.DECOMPOSING, select.ORDER, ROTATED)


def observations(recipe: Recipe, result: Result, name: str, width: int | None) -> Figures:
    """Returns a quantity that has one row for each observation, after checking its shape."""
    matrix, figures = read.matrix(recipe), result.figures[name]
    if result.axes[name][0] == "m":
        new_rows = read.new_rows(recipe)
        if new_rows is None or new_rows.shape[1] != matrix.p:
            raise ShapeError("needs new rows with the columns of the data")
        return result.rows_to_check(result.fitted(figures, len(new_rows), width), matrix.p)
    missing, shape = read.source(recipe).missing_mask, figures.values.shape
    if missing is not None and recipe[read.MISSING] == "listwise" and shape[:1] == (len(missing),):
        figures = figures.take(~missing.any(axis=1))
    if (used := recipe[read.ROWS_USED]) and shape[:1] == (recipe.data.n,):
        figures = figures.take(used(np.arange(recipe.data.n)))  # The fit was applied to all rows.
    turned = recipe[ROWS_IN_COLUMNS]
    if turned != "no" and shape == (width, matrix.n) and (width != matrix.n or turned == "always"):
        figures = figures.transposed()
    return result.rows_to_check(result.fitted(figures, matrix.n, width), matrix.p)


@dataclass(frozen=True)
class Projection:
    """Some rows along each resolved component, in the spectrum's unit."""

    scores: Array
    size: Array
    """This is the 2-norm of each column of scores."""
    bound: Array
    tail: Array
    """These are the scores along the unresolved components that are not null."""
    unresolved_bound: float


@stage(decompose.DECOMPOSING, preprocess.ROW_CENTERING, PROJECTED_DIVISORS, keeps=lambda _: 6)
def projection(
    recipe: Recipe, count: int, new: preprocess.Refit | None, uncentered: bool
) -> Projection:
    """The bound is ‖(leakᵢⱼ·‖tⱼ‖)ⱼ‖ + null leakᵢ·‖rest‖ + (γ + 10ε + η)·‖rows‖ + √m·‖δ + d‖."""
    matrix, spectrum = read.matrix(recipe), decompose.spectrum(recipe)
    known = decompose.vectors(recipe)[: max(spectrum.rank, spectrum.resolved)]
    divisors_of_own, block = recipe[PROJECTED_DIVISORS], recipe[ROWS]
    is_plain = not (uncentered or new or divisors_of_own or block)
    if spectrum.is_truncated and is_plain and count == matrix.n:
        divisors = preprocess.pca_divisors(recipe)[0] * spectrum.unit
        along = Prepared.of(recipe, divisors, as_fitted=False).scores(known)
        whole = float(np.linalg.norm(spectrum.sigma))
    else:
        along, whole = _project(recipe, known, count, new, uncentered)
    scores, tail = np.hsplit(along, [spectrum.resolved])
    size = norm(scores if matrix.missing_mask is None else np.nan_to_num(scores), 0)
    rest = math.sqrt(max(whole * whole - float(size @ size), 0))
    errors, precision = spectrum.errors, preprocess.precision(recipe)
    relative = precision.summation(matrix.p) + 10 * precision.eps + spectrum.scaled
    moved = relative * whole + math.sqrt(count) * np.linalg.norm(errors.shift + errors.noise)
    bound = norm(spectrum.leak * size, 1) + spectrum.null_leak * (size + rest) + moved
    reach = max(1, whole / (np.linalg.norm(spectrum.sigma) or 1))
    unresolved = 2 * (rest + spectrum.null_sigma * reach) + moved + spectrum.null_leak @ size
    # New rows can lie anywhere along a null component.
    return Projection(scores, size, bound, tail, np.inf if new else float(unresolved))


def _project(
    recipe: Recipe, vectors: Array, count: int, new: preprocess.Refit | None, uncentered: bool
) -> tuple[Array, float]:
    """Returns the scores of the first rows in the spectrum's unit, and the norm of those rows."""
    matrix = read.matrix(recipe)
    if matrix.is_sparse and not new and count * matrix.p > MOST_DENSE_ENTRIES:
        divisors = preprocess.pca_divisors(recipe)[0] * decompose.spectrum(recipe).unit
        prepared = Prepared.of(recipe, divisors, as_fitted=False)
        prepared = replace(prepared, leftover=matrix.mean) if uncentered else prepared
        whole = math.sqrt(count) * float(np.linalg.norm(matrix.rms / divisors))
        return prepared.scores(vectors)[:count], whole
    if uncentered:
        raw = read.new_rows(recipe) if new else read.raw_rows(recipe, count)
        rows = np.array(raw, dtype=float)[:count]
    else:
        rows = preprocess.centered_rows(recipe, count, new)
    divisors = preprocess.pca_divisors(recipe)[0]
    if new == "std" and recipe[preprocess.SCALE]:
        divisors = preprocess.refitted_divisors(recipe, recipe[preprocess.SCALE_DDOF])
    if function := recipe[PROJECTED_DIVISORS]:
        divisors = function(matrix.p)
    rows /= divisors * decompose.spectrum(recipe).unit
    sizes = norm(rows if matrix.missing_mask is None else np.nan_to_num(rows), 0)
    return rows @ vectors.T, float(np.linalg.norm(sizes))


def score_weights(recipe: Recipe) -> Array:
    """Each column of a projection is multiplied by this to give the scores."""
    spectrum = decompose.spectrum(recipe)
    if recipe[SCORE_UNIT] == "variance":
        return 1 / decompose.standard_deviations(recipe)
    if recipe[SCORE_UNIT] == "length":
        return 1 / spectrum.sigma[: spectrum.resolved]
    return np.full(spectrum.resolved, spectrum.unit)


def component_weights(recipe: Recipe) -> Array:
    """Each unit vector is multiplied by this to give the components."""
    spectrum = decompose.spectrum(recipe)
    if recipe[LOADINGS]:
        return decompose.standard_deviations(recipe) * spectrum.unit
    return np.ones(spectrum.resolved)


def fit(
    recipe: Recipe,
    given: Figures,
    basis: Array,
    weights: Array,
    limit: int | None,
    *,
    orthonormal: bool,
) -> Alignment:
    cluster, p = decompose.spectrum(recipe).cluster, read.matrix(recipe).p
    order, rotated = recipe[select.ORDER], recipe[ROTATED]
    return align(
        given,
        basis,
        weights,
        cluster,
        order=order,
        rotated=rotated,
        p=p,
        limit=limit,
        orthonormal=orthonormal,
    )


@stage(
    ALIGNING,
    TRANSPOSED,
    Dependencies(LOADINGS, decompose.DIVIDING, when=ROTATED),
    keeps=lambda data: 2 if data.is_large else 32,
)
def _alignment_of_components(recipe: Recipe, result: Result) -> Alignment | None:
    """Only their directions count, so that scores need not know how components are written."""
    figures, p = result.figures.get("components"), read.matrix(recipe).p
    if figures is None or figures.values.ndim != 2 or not figures.values.size:
        return None
    basis = decompose.vectors(recipe)[: decompose.spectrum(recipe).resolved]
    both = [figures, figures.transposed()]
    if recipe[TRANSPOSED]:  # This matters where both would fit, as when they are rotated.
        both.reverse()
    for each in (way for way in both if way.values.shape[1] == p):
        lengths, weights = norm(each.values, 1)[:, None], np.ones(len(basis))
        if recipe[ROTATED] and recipe[LOADINGS]:
            weights = component_weights(recipe)
        elif not np.allclose(lengths, 1):
            error = each.rounding_error / lengths if np.ndim(each.rounding_error) else 0.0
            each = Figures(each.values / lengths, error)
        try:
            found = fit(recipe, each, basis, weights, None, orthonormal=True)
        except ShapeError:
            continue
        overlap = found.overlap / weights
        if recipe[APPROXIMATE]:
            return replace(found, mix=np.nan_to_num(overlap), groups=())
        allowed = bounds.TOO_WIDE + norm(each.rounding_errors, 1) / weights.min(initial=1)
        if (norm(overlap - found.mix, 1) < allowed[found.span])[~found.unresolved].all():
            return found
    return None


SCORING = Dependencies(
    _alignment_of_components,
    preprocess.ROW_CENTERING,
    ROWS_IN_COLUMNS,
    UNCENTERED_SCORES,
    PROJECTED_DIVISORS,
    Dependencies(decompose.DIVIDING, when=SCORE_UNIT),
)


def shared_alignment(
    recipe: Recipe, result: Result, count: int, *, from_scores: bool, limit: int | None = None
) -> Alignment | None:
    """Returns that of the given components, or else of the scores, if it covers `count` of them."""
    found = _alignment_of_components(recipe, result)
    if found is None and from_scores and "scores" in result.figures and not recipe[APPROXIMATE]:
        scores = observations(recipe, result, "scores", None)
        basis = projection(recipe, len(scores.values), None, recipe[UNCENTERED_SCORES]).scores.T
        found = fit(
            recipe, scores.transposed(), basis, score_weights(recipe), None, orthonormal=False
        )
    if found is None or len(found.positions) < count:
        return None
    wanted = min(count, limit or result.limit or count)
    if recipe[select.ORDER] != "ascending":
        return found.part(0, wanted)
    return found.part(count - wanted, count) if len(found.positions) == count else None


def mistaken_vectors(recipe: Recipe, count: int) -> tuple[Array, float]:
    """Returns the first rows of the solver's matrix of eigenvectors, and the bound of each.

    Every eigenvector has a part in them. So that the cause is never named on the strength of a
    wide bound, half of the digits must agree however ill-determined the last vectors are.
    """
    spectrum, arrange = decompose.spectrum(recipe), recipe[EIGENVECTOR_ROWS]
    assert arrange
    if not count <= spectrum.rank == read.matrix(recipe).p:
        raise ShapeError("needs one eigenvector for each column")
    half_the_digits = math.sqrt(preprocess.precision(recipe).eps)
    return arrange(decompose.vectors(recipe)).T[:count], half_the_digits


def has_loose_vectors(recipe: Recipe, alignment: Alignment | None = None) -> bool:
    """Tells whether rounding leaves other vectors free than the data does."""
    if alignment is not None and alignment.unresolved.any():
        return True
    rounded, true = decompose.rounded_spectrum(recipe), decompose.true_spectrum(recipe)
    return not np.array_equal(rounded.cluster, true.cluster)


def negligible(sizes: Array) -> float:
    """Returns the size against which the digits of a null component are counted."""
    return float(sizes[-1]) * bounds.NEGLIGIBLE if len(sizes) else np.inf
