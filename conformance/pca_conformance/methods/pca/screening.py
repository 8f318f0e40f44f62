"""Quick tests that reject another matrix before it is decomposed. They never accept one."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from pca_conformance.core.hypothesis import Hypothesis, HypothesisTester, Variant
from pca_conformance.core.recipe import Changes, Recipe, stage
from pca_conformance.core.result import Result
from pca_conformance.methods.pca.catalog import EIGENVALUES
from pca_conformance.methods.pca.quantities import eigenvalues
from pca_conformance.methods.pca.quantities.definition import FACTORS, FITTED
from pca_conformance.methods.pca.stages import decompose, preprocess, present, read, select
from pca_conformance.methods.pca.stages.leading import LEADING
from pca_conformance.methods.pca.stages.products import Prepared
from pca_conformance.numerics.figures import Array, Figures, ShapeError
from pca_reference.fast.truncated import orthonormal

V = TypeVar("V", bound=Variant)

COSTLY = 2**17
"""From this n·p·min(n, p) on, a decomposition costs more than a quick test."""
_MOST_VECTORS = 32
"""Up to so many vectors are tested together, so that they may be rotated among themselves."""
_STEPS, _NARROW = 8, 40
_SAME_VECTORS: Changes = {preprocess.SINGLE: False}
"""The precision changes no product, so both share one."""


def needs_all_components(recipe: Recipe) -> bool:
    return recipe[select.ORDER] in ("unsorted", "smallest") or recipe[select.SHARES_OF_SIGMA]


def is_plausible(tester: HypothesisTester, name: str, hypothesis: Hypothesis) -> bool:
    """The test is one product with the given vectors or, without any, the largest eigenvalue."""
    data = tester.asked.data
    if data.n * data.p * min(data.n, data.p) < COSTLY:
        return True
    if tester.quantities[name].source not in ("decomposition", "projection"):
        return True
    recipe = tester.recipe(name, hypothesis)
    if recipe[LEADING] and needs_all_components(recipe):
        return False
    if not any(each.changes_matrix for each in (*tester.assumed, *hypothesis)):
        return True
    try:
        if not _can_be_screened(recipe):
            return True
        if recipe[LEADING] is None and read.matrix(recipe).p <= _NARROW and not recipe[read.LAYOUT]:
            return True  # One small factor serves all such hypotheses.
        if (found := has_eigenvectors(tester, recipe, may_be_rotated=True)) is not None:
            return found
        return name not in EIGENVALUES or _has_largest_value(recipe, tester.result, name)
    except ShapeError:
        return False


def viable(tester: HypothesisTester, variants: Sequence[V]) -> list[V]:
    """Keeps the changes of the matrix that can have given the vectors, and all other variants.

    If no matrix can have given them, nothing is kept, because nothing can explain the result.
    """
    name = next((name for name in ("components", "scores") if name in tester.names), None)
    choices = {choice for each in variants for choice in each.changes}
    if name is None or choices & {preprocess.CANCELS, preprocess.LONG_SUMS, read.MISSING}:
        return list(variants)
    # The widest of the bounds on offer apply, whichever variant the search will take.
    widest = Variant({c: to for e in variants if e.only_widens for c, to in e.changes.items()})
    changing = [e for e in variants if e.changes_matrix or preprocess.DIVISORS in e.changes]
    possible, is_any_possible = set[V](), False
    for stack in _compatible(changing, tester.asked.data.is_large):
        recipe = tester.recipe(name, (widest, *stack))
        with contextlib.suppress(ShapeError):
            if not _can_be_screened(recipe):
                return list(variants)
            if has_eigenvectors(tester, recipe, present.ROTATED in choices) is not False:
                possible, is_any_possible = possible | {*stack}, True
    if not is_any_possible:
        return []
    if any(tester.quantities[each].source in ("columns", "matrix") for each in tester.names):
        return list(variants)  # A mean or z-scores can have a cause of their own.
    return [each for each in variants if each in possible or each not in changing]


def _compatible(
    variants: Sequence[V], is_large: bool, stack: tuple[V, ...] = ()
) -> Iterator[tuple[V, ...]]:
    yield stack
    taken = {choice for each in stack for choice in each.changes}
    for at, each in enumerate(variants):
        are_costly = (any(c.costly for c in some) for some in (taken, each.changes))
        if taken.isdisjoint(each.changes) and not (is_large and all(are_costly)):
            yield from _compatible(variants[at + 1 :], is_large, (*stack, each))


def _can_be_screened(recipe: Recipe) -> bool:
    if recipe[preprocess.CANCELS] or recipe[present.EIGENVECTOR_ROWS]:
        return False
    matrix = read.matrix(recipe)
    is_in_memory = not matrix.is_streamed or matrix.is_sparse
    is_finite = matrix.missing_mask is None and not matrix.is_extreme(preprocess.precision(recipe))
    return is_in_memory and is_finite and not matrix.constant.all()


def _tolerance(recipe: Recipe) -> float:
    """This share of σ₁² is far more than the implementation's errors can leave."""
    precision, matrix = preprocess.precision(recipe), read.matrix(recipe)
    rounding = 4 * math.sqrt(precision.eps) + 100 * precision.eps * matrix.offset
    return rounding + 1e-2 * recipe[FITTED] + math.sqrt(recipe[decompose.APPROXIMATE]) / 2


def has_eigenvectors(tester: HypothesisTester, recipe: Recipe, may_be_rotated: bool) -> bool | None:
    """Tells whether AᵀA keeps the span of the first or the last vectors. None means unknown."""
    spans = (
        ("first", "last", "all") if may_be_rotated or recipe[present.ROTATED] else ("first", "last")
    )
    return keeps_span(tester, recipe, spans)


def has_eigenvectors_of(tester: HypothesisTester, hypothesis: Hypothesis) -> bool | None:
    recipe = tester.recipe("components", hypothesis)
    if not recipe.data.is_large or not _can_be_screened(recipe):
        return None
    return has_eigenvectors(tester, recipe, may_be_rotated=False)


def keeps_span(tester: HypothesisTester, recipe: Recipe, spans: Sequence[str]) -> bool | None:
    has_other_scores = recipe[present.PROJECTED_DIVISORS] or (
        recipe[preprocess.CENTER] and not recipe[preprocess.RECENTERED] and not recipe.data.is_large
    )
    for name in ("components",) if has_other_scores else ("components", "scores"):
        is_given = name in tester.names and tester.result.figures[name].values.ndim == 2
        if is_given and (found := _residuals(recipe.changed(_SAME_VECTORS), tester.result, name)):
            # Unsorted vectors may be small ones, whose errors count against the largest.
            may_be_small = recipe[LEADING] is None or needs_all_components(recipe)
            trace, tolerance = _trace(recipe) if may_be_small else 0.0, _tolerance(recipe)
            return any(
                not residual
                > (tolerance + 2 * rounding) * max(length, 0 if span == "last" else trace)
                for span, residual, length, rounding in found
                if span in spans
            )
    return None


@stage(decompose.PREPARING)
def _residuals(recipe: Recipe, result: Result, name: str) -> list[tuple[str, float, float, float]]:
    """Returns for each span of vectors its name, its residual, its product, and its rounding."""
    prepared, figures, is_left = _prepared(recipe), result.figures[name], name == "scores"
    size, found = prepared.matrix.n if is_left else prepared.matrix.p, []
    for way in (way for way in (figures, figures.transposed()) if way.values.shape[1] == size):
        spans = {"first": slice(2), "last": slice(-2, None), "all": slice(None)}
        if len(way.values) > _MOST_VECTORS:
            way, _ = way.take([0, 1, -2, -1]), spans.pop("all")
        rows = way.values
        if is_left and prepared.leftover is None:
            rows = rows - rows.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        if not (np.isfinite(lengths).all() and lengths.all()):
            return []
        rows, rounding = rows / lengths, way.rounding_errors / lengths
        moved = prepared.left_product(rows) if is_left else prepared.product(rows)
        for label, span in spans.items():
            basis = np.linalg.qr(rows[span].T)[0]
            parts = (moved[span] - moved[span] @ basis @ basis.T, moved[span], rounding[span])
            residual, length, error = (float(np.linalg.norm(each)) for each in parts)
            found.append((label, residual, length, error))
    return found


def _prepared(recipe: Recipe) -> Prepared:
    return Prepared.of(recipe, preprocess.pca_divisors(recipe)[0])


def _trace(recipe: Recipe) -> float:
    return preprocess.sum_of_squares(recipe, preprocess.pca_divisors(recipe)[0])


def _has_largest_value(recipe: Recipe, result: Result, name: str) -> bool:
    has_other_shares = recipe[select.SHARES_OF_KEPT] or recipe[select.SHARES_OF_SIGMA]
    if has_other_shares or recipe[eigenvalues.SCORE_VARIANCES] or recipe[FACTORS] is not None:
        return True
    least, most = _claimed_square(recipe, result.figures[name], name)
    if least > _trace(recipe) * (1 + _tolerance(recipe)):
        return False
    estimate, residual = _largest_square(recipe)
    # An estimate is never too high. Until it has converged, a larger value may be hidden.
    highest = estimate + residual if residual < 1e-3 * estimate else 2 * (estimate + residual)
    return not (
        most < estimate * (1 - _tolerance(recipe)) or least > highest * (1 + _tolerance(recipe))
    )


def _claimed_square(recipe: Recipe, figures: Figures, name: str) -> Array:
    """Returns the least and the greatest σ₁² that the given numbers can stand for."""
    values, n = figures.values.ravel(), read.matrix(recipe).n
    if name == "explained_variance_ratio" and recipe[eigenvalues.CUMULATIVE]:
        values = np.diff(values, prepend=0)
    largest = np.array([-2, 2]) * figures.rounding_errors.max() + values.max()
    divisor = decompose.covariance_divisor(recipe)
    if name == "explained_variance_ratio":
        return np.asarray(largest * _trace(recipe) / (100 if recipe[eigenvalues.PERCENT] else 1))
    if name == "singular_values":
        gain = divisor / (n - 1) if recipe[eigenvalues.SIGMA_FROM_VARIANCE] else 1
        return np.asarray(largest.clip(0) ** 2 * gain)
    return np.asarray(largest.clip(0) ** (2 if recipe[eigenvalues.SDEV] else 1) * divisor)


@stage(decompose.PREPARING)
def _largest_square(recipe: Recipe) -> tuple[float, float]:
    """Returns the estimate of σ₁² after a few steps of Lanczos, and its residual."""
    prepared = _prepared(recipe)
    n, p = prepared.matrix.n, prepared.matrix.p
    basis, images = np.zeros((2, min(_STEPS, n, p), min(n, p)))
    row = np.random.default_rng(0).standard_normal((1, min(n, p)))
    for step in range(len(basis)):
        basis[step] = row = orthonormal(row, basis[:step])
        row = prepared.product(row) if p <= n else prepared.left_product(row)
        images[step] = row
    values, mixes = np.linalg.eigh(np.nan_to_num(basis @ images.T))
    residual = mixes[:, -1] @ images - values[-1] * mixes[:, -1] @ basis
    return float(values[-1]), float(np.linalg.norm(residual))
