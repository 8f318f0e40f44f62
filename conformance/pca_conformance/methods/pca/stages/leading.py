"""The leading components of a large matrix, where the result holds no others."""

import math

import numpy as np

from pca_conformance.core.progress import say
from pca_conformance.core.recipe import Choice, Dependencies, Recipe, stage
from pca_conformance.methods.pca.stages import preprocess
from pca_conformance.methods.pca.stages.preprocess import DIVISORS, SCALE, SPREAD
from pca_conformance.methods.pca.stages.products import Prepared
from pca_conformance.numerics.figures import Array, ShapeError
from pca_reference.fast import truncated
from pca_reference.fast.routes import fix_signs

LEADING: Choice[int | None] = Choice("leading components", None)
"""Only so many components need be computed."""

MOST_SPARSE = 200
"""Sparse data is decomposed into at most so many components."""
_TIE = 1e-6
"""If the next singular value is this close to the last, the two may be tied."""
_SPARSE_RESIDUAL = 1e-12
"""ARPACK's vectors are accepted if their residuals are below this share of σ₁²."""


def few_components(recipe: Recipe) -> tuple[Array, Array] | None:
    """Returns all singular values and the leading vectors.

    The values past the first that is not needed are not known. They are given one size, so that
    their squares add up rightly. None means that the whole matrix must be decomposed.
    """
    if recipe[LEADING] is None:
        return None
    if recipe[SCALE] and recipe[DIVISORS]:
        return _with_own_divisors(recipe)
    found = _with_plain_divisors(recipe)
    gain = np.min(preprocess.plain_divisors(recipe) / preprocess.pca_divisors(recipe)[0])
    return found and (found[0] * gain, found[1])


@stage(preprocess.CENTERING, Dependencies(SPREAD, when=SCALE), LEADING)
def _with_plain_divisors(recipe: Recipe) -> tuple[Array, Array] | None:
    return _decompose(recipe, preprocess.plain_divisors(recipe))


@stage(preprocess.CENTERING, preprocess.SCALING, preprocess.PRECISION, LEADING)
def _with_own_divisors(recipe: Recipe) -> tuple[Array, Array] | None:
    return _decompose(recipe, preprocess.pca_divisors(recipe)[0])


def _decompose(recipe: Recipe, divisors: Array) -> tuple[Array, Array] | None:
    k, prepared = recipe[LEADING] or 1, Prepared.of(recipe, divisors)
    matrix = prepared.matrix
    say(f"Computing {k} components")
    total = preprocess.sum_of_squares(recipe, divisors)
    if matrix.is_sparse:
        found = _by_arpack(prepared, k)
    else:
        passes = truncated.affordable_passes((matrix.n, matrix.p), k)
        is_in_range = 1e-100 < total < 1e100
        maybe = (
            truncated.leading_svd(prepared.product, matrix.p, k, passes) if is_in_range else None
        )
        if maybe is None or maybe.next_value > maybe.values[-1] * (1 - _TIE):
            return None
        found = maybe
    known = np.append(found.values, found.next_value)
    others = min(matrix.n, matrix.p) - len(known)
    rest = math.sqrt(max(total - known @ known, 0) / max(others, 1))
    sigma = np.append(known, np.full(others, min(rest, found.next_value)))
    return sigma, fix_signs(found.vectors)


def _by_arpack(prepared: Prepared, k: int) -> truncated.Leading:
    """A sparse product gains little from a block, so one vector at a time is quickest."""
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    n, p = prepared.matrix.n, prepared.matrix.p
    if k > min(MOST_SPARSE, n - 2, p - 2):
        raise ShapeError(f"has {k:,} components; sparse data is checked for at most {MOST_SPARSE}")
    operator = LinearOperator((p, p), lambda v: prepared.product(v.reshape(1, p))[0], dtype=float)
    try:
        squares, columns = eigsh(
            operator,
            k + 1,
            v0=np.random.default_rng(0).standard_normal(p),
            tol=_SPARSE_RESIDUAL / 100,
        )
    except ArpackError as error:
        raise ShapeError(f"cannot be checked, because the decomposition failed: {error}") from None
    squares, vectors = squares[::-1].clip(0), columns.T[::-1][:k]
    residuals = np.linalg.norm(prepared.product(vectors) - squares[:k, None] * vectors, axis=1)
    if residuals.max() > _SPARSE_RESIDUAL * squares[0]:
        raise ShapeError("cannot be checked, because the decomposition did not converge")
    return truncated.Leading(np.sqrt(squares[:k]), vectors, math.sqrt(squares[k]))
