"""The components, with the checks of their orthogonality and of their residual."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pca_conformance.core.recipe import EXACT_TIES, Dependencies, Recipe
from pca_conformance.core.result import Result
from pca_conformance.methods.pca.quantities.definition import define
from pca_conformance.methods.pca.stages import decompose, preprocess, present, read, select
from pca_conformance.methods.pca.stages.decompose import APPROXIMATE
from pca_conformance.methods.pca.stages.present import LOADINGS, ROTATED, TRANSPOSED
from pca_conformance.methods.pca.stages.products import Prepared
from pca_conformance.numerics.alignment import Alignment, finite
from pca_conformance.numerics.comparison import Comparison, norm
from pca_conformance.numerics.figures import Array, Figures, Index, Mask, ShapeError


def _components(recipe: Recipe, result: Result, name: str) -> Iterator[Comparison]:
    matrix, figures = read.matrix(recipe), result.figures[name]
    figures = result.fitted(figures.transposed() if recipe[TRANSPOSED] else figures, None, matrix.p)
    count, width = figures.values.shape
    if count > max(matrix.n, matrix.p):
        raise ShapeError(f"has {count:,} rows, more than the data has rows or columns")
    if recipe[present.EIGENVECTOR_ROWS]:
        mistaken, bound = present.mistaken_vectors(recipe, count)
        ones = np.ones(count)
        yield Comparison(name, figures, mistaken[:, :width], bound * ones, ones, axis=1)
        return
    weights, whole = present.component_weights(recipe), width == matrix.p
    basis = decompose.vectors(recipe)[: len(weights), :width]
    alignment = present.fit(recipe, figures, basis, weights, result.limit, orthonormal=whole)
    if recipe[APPROXIMATE] and whole:  # Any basis will do that captures the variance.
        alignment = replace(alignment, mix=alignment.overlap / weights, groups=())
    null = _null_components(recipe, alignment) & whole
    first = _against_true_vectors(recipe, figures.take(alignment.span), basis, alignment, null)
    yield first

    judged = ~alignment.unresolved | null
    rotated_loadings = recipe[LOADINGS] and recipe[ROTATED]
    if whole and judged.any() and not result.first_rows_only and not rotated_loadings:
        rows = slice(None) if judged.all() else judged  # A slice makes no copy.
        vectors, rounding = first.given.values[rows], first.rounding_error[rows]
        if recipe[LOADINGS]:
            vectors, rounding = vectors / first.scale[rows, None], rounding / first.scale[rows]
        yield from _checks_without_gaps(recipe, vectors, rounding, alignment.index[rows])


def _null_components(recipe: Recipe, alignment: Alignment) -> Mask:
    """Tells which of the given vectors must be unit vectors orthogonal to the resolved ones.

    The Gram matrix of wide data says nothing of them, so there they have no bound.
    """
    matrix, spectrum, index = read.matrix(recipe), decompose.spectrum(recipe), alignment.index
    null = alignment.unresolved & (not recipe[LOADINGS] and spectrum.resolved > 0)
    null &= not spectrum.is_truncated
    if recipe[select.ORDER] == "descending" and not recipe[EXACT_TIES]:
        null &= (index >= spectrum.rank) & (matrix.n > matrix.p) | (index >= matrix.n)
    return null


def _against_true_vectors(
    recipe: Recipe, figures: Figures, basis: Array, alignment: Alignment, null: Mask
) -> Comparison:
    spectrum, weights = decompose.spectrum(recipe), present.component_weights(recipe)
    values = (alignment.mix * weights) @ basis
    if null.any():
        rest = figures.values[null] - (figures.values[null] @ basis.T) @ basis
        values[null] = _orthonormalized(rest) if recipe[EXACT_TIES] else rest
    turn = spectrum.angle + math.sqrt(recipe[APPROXIMATE])
    null_bound, null_scale, null_size = np.inf, 1.0, np.inf
    if recipe[LOADINGS]:  # Null loadings are as short as their eigenvalues are small.
        unit = spectrum.unit / math.sqrt(decompose.covariance_divisor(recipe))
        null_bound, null_scale, null_size = (
            2 * spectrum.null_sigma * unit,
            0,
            present.negligible(weights),
        )
        turn = turn + spectrum.width
    rounding = norm(figures.rounding_errors[null], 1)
    bound = alignment.bounds(turn * weights, weights, null_bound)
    bound[null] = spectrum.angle.max(initial=0) + rounding
    allowance = alignment.bounds(0 * weights, weights, 0.0)
    allowance[null] = np.linalg.norm(rounding)
    return Comparison(
        "components",
        figures,
        values,
        bound,
        alignment.pick(weights, null_scale),
        axis=1,
        signs=alignment.signs,
        magnitude=np.where(null, 1.0, alignment.pick(weights, null_size)),
        allowance=allowance,
        leading=alignment.index == 0,
        has_loose_vectors=present.has_loose_vectors(recipe, alignment),
        is_rotated=recipe[ROTATED],
    )


def _orthonormalized(rows: Array) -> Array:
    if len(rows) > rows.shape[1]:
        return 0 * rows
    q, r = np.linalg.qr(finite(rows).T)
    return np.asarray((q * np.where(r.diagonal() < 0, -1, 1)).T)


def _checks_without_gaps(
    recipe: Recipe, rows: Array, rounding: Array, index: Index
) -> Iterator[Comparison]:
    """Orthogonality and the residual can be checked however close the eigenvalues are."""
    spectrum, vectors = decompose.spectrum(recipe), decompose.vectors(recipe)
    squares, ones = spectrum.squares(index), np.ones(len(rows))
    sigma = spectrum.sigma[np.minimum(index, spectrum.resolved - 1)]
    if recipe[ROTATED]:
        sigma = np.full_like(sigma, sigma.min())
    bound = 2 * spectrum.bound / np.outer(sigma, sigma) + recipe[APPROXIMATE]
    bound += np.add.outer(rounding, rounding) + np.outer(rounding, rounding)
    yield Comparison("orthogonality", Figures(rows @ rows.T), np.diag(ones), bound, np.ones(()))
    if recipe[ROTATED]:
        return
    top = spectrum.sigma[0] ** 2
    if spectrum.is_truncated:
        moved = Prepared.of(recipe, preprocess.pca_divisors(recipe)[0] * spectrum.unit).product(
            rows
        )
    else:
        moved = (rows @ vectors.T * spectrum.sigma**2) @ vectors
    bound = 2 * spectrum.bound * spectrum.sigma[0] / sigma + 2 * rounding * top
    if recipe[select.ORDER] == "unsorted":  # It is not known which unresolved one it stands for.
        bound += np.where(index >= spectrum.resolved, spectrum.null_sigma**2, 0)
    if recipe[APPROXIMATE]:
        captured, bound = (
            Figures(np.sum(moved * rows, axis=1)),
            bound + recipe[APPROXIMATE] * squares,
        )
        yield Comparison("captured_variance", captured, squares, bound, squares)
        return
    residual = np.subtract(moved, squares[:, None] * rows, out=moved)
    yield Comparison("residual", Figures(norm(residual, 1) / top), 0 * ones, bound / top, ones)


QUANTITIES = [
    define(
        "components",
        "kp",
        "decomposition",
        _components,
        [
            present.ALIGNING,
            present.EIGENVECTOR_ROWS,
            TRANSPOSED,
            Dependencies(decompose.DIVIDING, when=LOADINGS),
        ],
        formula=lambda f: f.pick(
            "components = np.linalg.svd(A, full_matrices=False)[2][:k]",
            "components = svd(A).Vt[1:k, :]",
            "components <- t(svd(A)$v[, 1:k])",
            "[~, ~, V] = svd(A, 'econ'); components = V(:, 1:k)'",
        ),
        aliases=[
            "^component matrix ?a?$|^species scores|^factor pattern$",
            "rotation|coeff|(?<!ss )loadings|eigenvectors|e(ig(en)?)? ?vec(tor)?s?|vectors"
            "|(component|pattern) matrix ?a?",
            r"(?<!of )(?<!n )(?<!\d )components",
            "(^|model |varm )pcs?$|^variables?( the .*)?$|var coord|projection|proj",
            "^v[th]?( factor)?$",
        ],
    )
]
