"""The third stage: the singular values and vectors of the prepared matrix, with their bounds."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

import pca_reference
from pca_conformance.core.progress import say
from pca_conformance.core.recipe import (
    EXACT_TIES,
    Choice,
    Dependencies,
    PreparedData,
    Recipe,
    stage,
)
from pca_conformance.methods.pca.stages import leading, preprocess, read
from pca_conformance.methods.pca.stages.leading import LEADING
from pca_conformance.methods.pca.stages.matrix import DataMatrix
from pca_conformance.methods.pca.stages.preprocess import DIVISORS, SCALE, SPREAD
from pca_conformance.numerics import bounds
from pca_conformance.numerics.figures import Array
from pca_conformance.numerics.spectrum import Spectrum

CACHE_BYTES = 400 * 2**20

COV_DDOF: Choice[int | None] = Choice("covariance ddof", 1)
"""None means that the cross products are not divided at all."""
COV_COUNT: Choice[Callable[[DataMatrix], int] | None] = Choice("covariance count", None)
"""This function gives the count from which the ddof is subtracted. None stands for n."""
APPROXIMATE = Choice("approximate", 0.0, "bounds", costly=True)
"""The solver may leave each eigenvalue off by this share."""

PREPARING = Dependencies(preprocess.CENTERING, preprocess.SCALING, preprocess.PRECISION)
DIVIDING = Dependencies(COV_DDOF, COV_COUNT)


def covariance_divisor(recipe: Recipe) -> int:
    matrix, ddof, count = read.matrix(recipe), recipe[COV_DDOF], recipe[COV_COUNT]
    if ddof is None:
        return 1
    return max((count(matrix) if count else matrix.n) - ddof, 1)


def cross_products(recipe: Recipe, ddof: int | None) -> Array:
    """Returns the p×p matrix that is decomposed. The ddof matters only for missing entries."""
    matrix, (divisors, _) = read.matrix(recipe), preprocess.pca_divisors(recipe)
    if matrix.missing_mask is None:
        factor = preprocess.factor(recipe) / divisors
        return factor.T @ factor
    products, counts = matrix.pairwise_products(own_means=recipe[read.MISSING] == "by-column")
    if ddof is not None:  # Each entry has its own divisor.
        products *= (matrix.n - ddof) / np.maximum(counts - ddof, 1)
    return products / np.multiply.outer(divisors, divisors)


def _room(data: PreparedData) -> int:
    return max(3, CACHE_BYTES // (8 * data.p * min(data.n, data.p)))


@stage(preprocess.CENTERING, Dependencies(SPREAD, when=SCALE), keeps=_room)
def _plain_svd(recipe: Recipe, count: int | None) -> tuple[Array, Array, Array]:
    say("Decomposing the data" if recipe.data.is_large else "Seeking causes")
    factor, divisors = preprocess.factor(recipe), preprocess.plain_divisors(recipe)
    factor = factor / divisors if recipe[SCALE] else factor
    return *pca_reference.svd(factor, n_components=count), divisors


@stage(PREPARING, Dependencies(COV_DDOF, when=read.MISSING), LEADING, keeps=_room)
def _svd(recipe: Recipe, count: int | None) -> tuple[Array, Array]:
    """Returns the singular values, and `count` right vectors as rows."""
    divisors = preprocess.pca_divisors(recipe)[0]
    if read.matrix(recipe).missing_mask is not None:
        ddof = recipe[COV_DDOF] if recipe[read.MISSING] != "propagate" else 1
        values, vectors = np.linalg.eigh(cross_products(recipe, ddof))
        return np.sqrt(values[::-1].clip(0)), vectors.T[::-1]
    if found := leading.few_components(recipe):
        return found
    if recipe[SCALE] and recipe[DIVISORS]:
        return pca_reference.svd(preprocess.factor(recipe) / divisors, n_components=count)
    sigma, vectors, used = _plain_svd(recipe, count)
    return sigma * float(np.min(used / divisors)), vectors


def vectors(recipe: Recipe) -> Array:
    """Returns the true components, as rows."""
    return _svd(recipe, None)[1]


@stage(_svd)
def rounded_spectrum(recipe: Recipe) -> Spectrum:
    """In this spectrum, components that rounding could mix share a cluster."""
    matrix, precision, data = read.matrix(recipe), preprocess.precision(recipe), recipe.data
    # Most hypotheses fail on the values, which on large wide data cost a third of the vectors.
    sigma, known = _svd(recipe, 1 if data.is_large and data.n < data.p else None)
    is_truncated = leading.few_components(recipe) is not None
    divisors, scale_errors = preprocess.pca_divisors(recipe)
    unit, scaled = 2.0 ** int(np.frexp(sigma[0])[1]), float(scale_errors.max())
    sigma, errors = sigma / unit, preprocess.column_errors(recipe) / divisors / unit
    squares, shape = sigma**2, (matrix.n, matrix.p)
    size, total = float(np.linalg.norm(squares)), float(squares.sum())

    def coupling(k: int) -> Array:
        products = bounds.products(shape, errors, precision) * size
        return bounds.coupling(
            matrix.n, sigma[:k], vectors(recipe)[:k], products, errors, scale_errors
        )

    return Spectrum(
        unit=unit,
        sigma=sigma,
        rank=len(known) if is_truncated else _rank(sigma, matrix),
        is_truncated=is_truncated,
        bound=bounds.squares(shape, size, squares[0], errors, scaled, precision),
        total_bound=bounds.squares(shape, total, total, errors, scaled, precision),
        errors=errors,
        scaled=scaled,
        raised=matrix.n * float(errors.shift @ errors.shift),
        coupling=coupling if precision.single else None,
    )


@stage(rounded_spectrum)
def true_spectrum(recipe: Recipe) -> Spectrum:
    """In this spectrum, only what the data leaves open is tied or null.

    That is what the reference cannot resolve, or what the rounding of the stored entries explains.
    """
    matrix, rounded = read.matrix(recipe), rounded_spectrum(recipe)
    sigma, rank = rounded.sigma, rounded.rank
    divisors = preprocess.pca_divisors(recipe)[0] * rounded.unit
    eps = bounds.Precision(recipe.data.is_single).eps
    stored = eps * math.sqrt(matrix.n) * np.where(matrix.constant, 0, matrix.rms) / divisors
    varying = matrix.spread[~matrix.constant]
    may_be_higher = not rounded.is_truncated and rank < min(matrix.n - 1, len(varying))
    if may_be_higher and varying.max() > 1e6 * varying.min():
        # The rank does not depend on the units, and the reference respects each column's own.
        factor = preprocess.factor(recipe)
        sizes = abs(factor).max(axis=0)
        equalized = pca_reference.svd(factor / np.where(sizes > 0, sizes, 1), n_components=1)[0]
        rank = max(rank, _rank(equalized, matrix))
    if rank and sigma[rank - 1] <= stored.max():
        along = np.linalg.norm(vectors(recipe)[:rank] * stored, axis=1)
        rank = int(np.max(np.flatnonzero(sigma[:rank] > along), initial=0)) + 1
    noise = pca_reference.noise_level(matrix.n, matrix.p) * sigma[0] / bounds.THREE_DIGITS
    smallest_gap = np.minimum(noise + 2 * stored.max(), bounds.THREE_DIGITS * sigma[1:rank])
    apart = -np.diff(sigma[:rank]) > smallest_gap
    return replace(rounded, rank=rank, ties=np.cumsum([0.0, *apart])[:rank])


def _rank(sigma: Array, matrix: DataMatrix) -> int:
    return int(np.sum(sigma > pca_reference.noise_level(matrix.n, matrix.p) * sigma[0]))


DECOMPOSING = Dependencies(rounded_spectrum, APPROXIMATE, EXACT_TIES)


def spectrum(recipe: Recipe) -> Spectrum:
    return true_spectrum(recipe) if recipe[EXACT_TIES] else rounded_spectrum(recipe)


def standard_deviations(recipe: Recipe) -> Array:
    """Returns √λ for each resolved component, in the spectrum's unit."""
    found = spectrum(recipe)
    return found.sigma[: found.resolved] / math.sqrt(covariance_divisor(recipe))
