"""The singular value decomposition, by the quickest route that is as accurate as LAPACK's."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pca_reference.blocks import CACHED, Centered, spans
from pca_reference.gram import SHARP, Gram, cosines, gram
from pca_reference.inputs import Array, Matrix, as_matrix, check_entries, integer

EPSILON = float(np.finfo(float).eps)


@np.errstate(all="ignore")
def svd(matrix: ArrayLike, *, n_components: int | None = None) -> tuple[Array, Array]:
    """All min(n, p) singular values of the matrix as given, and its first right vectors as rows."""
    x = as_matrix(matrix)
    if not (m := min(x.shape)):
        raise ValueError("the matrix has no rows")
    k = integer("n_components", m if n_components is None else n_components, 1, m, x.shape)
    if is_small(x):
        check_entries(x)
    return decompose(Centered(x), lambda _: k, rank=m, all_values=True)


def is_small(x: Matrix) -> bool:
    """Whether LAPACK is done before any other route has started."""
    return x.size <= 2048


def rank_of(values: Array, m: int) -> int:
    """How many singular values stand above the rounding errors of a matrix with short side m."""
    return int(np.count_nonzero(values > values[0] * (4 * EPSILON * m**0.5)))


def decompose(
    matrix: Centered | Gram, keep: Callable[[Array], int], *, rank: int, all_values: bool = False
) -> tuple[Array, Array]:
    """Singular values, and as many components as `keep` asks for on seeing them roughly.

    `rank` is an upper limit, known beforehand. Values past the last component are only rough,
    unless `all_values` is set.
    """
    if isinstance(matrix, Centered) and is_small(matrix.x):
        values, vectors = _lapack(matrix.whole())
        return values, _orient(vectors[: keep(values)])
    products = matrix if isinstance(matrix, Gram) else gram(matrix)
    values, vectors = products.rough()
    k = keep(values)
    count = len(values) if all_values else k
    wide = products.matrix.wide
    # Forming all the components of a wide matrix is a second pass in itself.
    sharpened_later = wide and k >= rank and values[k - 1] > 1e-6 * values[0]
    if values[count - 1] * SHARP < values[0] and not sharpened_later:
        values, vectors = _sharpen(products, values, vectors, count)
    if wide:
        return values, _orient(_from_left(products.matrix, values, vectors[:k]))
    return values, _orient(vectors[:k].copy())


def _sharpen(products: Gram, values: Array, vectors: Array, count: int) -> tuple[Array, Array]:
    lengths = products.lengths
    mixed_units = lengths.max() > 1e4 * lengths[lengths > 0].min()
    # Peeling saves the SVD of a large factor, but only the factor respects each column's own unit.
    if len(values) > 200 and not mixed_units:
        return products.peel(values, vectors, count)
    return _lapack(products.factor())


def _lapack(a: Array) -> tuple[Array, Array]:
    """With the largest columns first, columns in small units keep their own digits."""
    order = np.argsort(-np.abs(a).max(axis=0), kind="stable")
    _, values, sorted_vectors = np.linalg.svd(a[:, order], full_matrices=False)
    vectors = np.empty_like(sorted_vectors)
    vectors[:, order] = sorted_vectors
    return values, vectors


def _from_left(matrix: Centered, values: Array, left: Array) -> Array:
    """The components of a wide matrix, vᵢ = Aᵀuᵢ/σᵢ. It refines `values` in place."""
    k, rank = len(left), min(len(left), rank_of(values, len(values)))
    components = np.empty((k, matrix.x.shape[1]))
    rows, sizes = components[:rank], values[:rank]
    if rank:
        # For data in subnormal units, 1/σ would overflow.
        lift = 2.0**600 if sizes[-1] < 1e-300 else 1.0
        weights = left[:rank] / (sizes[:, None] * lift)
        for span, block in matrix.blocks():
            np.matmul(weights, block.T, out=rows[:, span])
        if lift != 1:
            rows *= lift
        if sizes[-1] * SHARP < sizes[0]:
            _straighten(rows, sizes)
            values[rank:] = np.minimum(values[rank:], sizes[-1])
    if rank < k:
        # Any basis of the null space will do, and there is room for one in the first k columns.
        components[rank:] = 0
        components[rank:, :k] = np.linalg.qr(rows[:, :k].T, mode="complete")[0].T[rank:]
    return components


def _straighten(rows: Array, values: Array) -> None:
    """Turn diag(values)·rows into its own SVD, in place. The rows are nearly orthonormal.

    With rows·rowsᵀ = L·Lᵀ, the rows of Q = L⁻¹·rows are orthonormal. What remains is the small
    SVD diag(values)·L = U·Σ·Wᵀ, and the components are Wᵀ·Q.
    """
    products = rows @ rows.T
    if np.linalg.eigvalsh(cosines(products))[0] < 0.25 or products.diagonal().min() < 0.25:
        rows[:] = np.linalg.qr(rows.T)[0].T  # Some are mostly noise, and Cholesky could fail.
        return
    lower = np.linalg.cholesky(products)
    _, values[:], turn = np.linalg.svd(values[:, None] * lower)
    turn = turn @ np.linalg.inv(lower)
    for span, block in Centered(rows).blocks():
        np.matmul(turn, block.T, out=rows[:, span])


def _orient(components: Array) -> Array:
    """Make each row's entry of largest magnitude positive, the first if they tie. In place."""
    for span in spans(len(components), 1 + CACHED // 2 // components.shape[1]):
        rows = components[span]
        largest = rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)]
        if (largest < 0).any():
            rows *= np.sign(largest)[:, None]
    return components
