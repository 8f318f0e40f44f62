"""This module finds a few leading singular vectors of a large matrix A by block Lanczos.

It needs only products AᵀA·Q. A vector is accepted by its residual ‖AᵀA·v − σ²·v‖, which must be
at the level of rounding. If that takes too many passes, the caller decomposes the whole matrix.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from pca_reference.fast.blocks import ALL, CACHE_BLOCK, Centered, spans
from pca_reference.fast.gram import EPSILON, GRAM_LIMIT
from pca_reference.inputs import Array

Product: TypeAlias = Callable[[Array], Array]
"""This takes rows Q, and gives the rows Q·AᵀA."""

RESIDUAL = 32 * EPSILON
"""A residual may be this share of σ₁·σᵢ. The SVD itself leaves a few ε of it."""
FEWEST_PASSES, FEWEST_ENTRIES = 8, 2**17
NEAR_ZERO = 8
"""A mean of up to so many standard deviations can be subtracted after a product, not before."""


class Leading(NamedTuple):
    values: Array
    vectors: Array
    next_value: float
    """The following singular value is about this, and is not known to full accuracy."""


def block_size(k: int) -> int:
    """A block of k rows finds a value that is repeated k times. BLAS works in fours."""
    return (k + 3) // 4 * 4


def affordable_passes(shape: tuple[int, ...], k: int) -> int:
    """Return how many passes cost half of a full decomposition, or 0 if that is too few to try."""
    short, long, block = min(shape), max(shape), block_size(k)
    if short * long < FEWEST_ENTRIES:
        return 0
    full = long * short**2 + 10 * short**3
    passes = min(full // (12 * long * short * max(block, 8)), short // (3 * block))
    return passes if passes >= FEWEST_PASSES else 0


def product_of(matrix: Centered, *, is_near_zero: bool) -> Product:
    """Each block of rows is used twice while it is in the cache, and the matrix is never copied."""
    x, (n, p) = matrix.x, matrix.x.shape
    is_implicit = is_near_zero and x.dtype == np.float64 and x.flags.forc
    mean = matrix.mean if is_implicit and matrix.mean is not None else np.zeros(p)
    scale = 1.0 if matrix.scale is None else matrix.scale
    height = n if is_implicit and not x.flags.c_contiguous else max(32, 2 * CACHE_BLOCK // p)
    unscaled, buffer = replace(matrix, scale=None), np.empty(0 if is_implicit else height * p)

    def product(rows: Array) -> Array:
        columns = np.ascontiguousarray((rows / scale).T)
        shift, total, sums = mean @ columns, np.zeros(columns.shape), 0.0
        for span in spans(n, height):
            block = x[span] if is_implicit else unscaled.part(buffer, span, ALL)
            scores = block @ columns - shift
            total += block.T @ scores
            sums += scores.sum(axis=0)
        return (total.T - np.outer(sums, mean)) / scale

    return product


def leading_svd(product: Product, p: int, k: int, passes: int) -> Leading | None:
    """Return the first k singular values and right vectors, or None if `passes` are too few.

    The products' rounding hides values far below σ₁. So each round accepts only those within
    GRAM_LIMIT of its largest, and the next round works at right angles to them.
    """
    random = np.random.default_rng(0)
    values, vectors = np.empty(0), np.empty((0, p))
    start = random.standard_normal((block_size(k), p))
    while len(values) < k:
        largest = values[0] if len(values) else 0.0
        found = _lanczos(product, start, vectors, k - len(values), largest, passes)
        if found is None:
            return None
        squares, rows, accepted, used = found
        sizes = np.sqrt(np.maximum(squares, 0))
        values, vectors = np.append(values, sizes[:accepted]), np.vstack([vectors, rows[:accepted]])
        start, passes = rows[accepted:], passes - used
    return Leading(values, vectors, float(sizes[accepted]))


def _lanczos(
    product: Product, start: Array, known: Array, k: int, largest: float, passes: int
) -> tuple[Array, Array, int, int] | None:
    """Return a block of Ritz values and vectors, how many are accepted, and the passes used."""
    block, p = start.shape
    basis, images = np.empty((2, max(passes, 0) * block, p))
    projected, new = np.zeros((len(basis), len(basis))), start
    for used in range(1, passes + 1):
        old, size = (used - 1) * block, used * block
        basis[old:size] = orthonormal(new, known, basis[:old])
        images[old:size] = new = _outside(product(basis[old:size]), known)
        projected[old:size, :size] = new @ basis[:size].T
        if used % (1 + size // 80):  # The small eigenproblem is no longer negligible.
            continue
        squares, mixes = np.linalg.eigh(projected[:size, :size])
        squares, mixes = squares[::-1][: block + 1], mixes.T[::-1][: block + 1]
        if not squares[0] > (EPSILON * largest**2) or not np.isfinite(squares[0]):
            return None  # The rest is null, or out of range.
        rows = mixes @ basis[:size]
        residuals = np.linalg.norm(mixes @ images[:size] - squares[:, None] * rows, axis=1)
        count = min(k, int(np.sum(squares * GRAM_LIMIT**2 >= squares[0])))
        limit = RESIDUAL * np.sqrt(squares[0] * max(squares[0], largest**2))
        if used > 1 and (residuals[:count] <= limit).all():
            squares[count] += residuals[count] if count == k else 0
            return squares, rows, count, used
    return None


def _outside(rows: Array, *bases: Array) -> Array:
    for basis in bases:
        rows = rows - (rows @ basis.T) @ basis if len(basis) else rows
    return rows


def orthonormal(rows: Array, *bases: Array) -> Array:
    """Twice is enough, even where little but rounding error is left outside the bases."""
    for _ in range(2):
        rows = np.linalg.qr(_outside(rows, *bases).T)[0].T
    return rows
