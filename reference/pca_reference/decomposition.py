"""The singular value decomposition, by the quickest route that is as accurate as LAPACK's."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pca_reference.blocks import CACHED, Centered, arithmetic, spans
from pca_reference.gram import SHARP, Gram, gram
from pca_reference.inputs import Array, Matrix, as_matrix, check_entries, integer
from pca_reference.wide import RESOLVED, from_left, from_sample


@arithmetic()
def svd(matrix: ArrayLike, *, n_components: int | None = None) -> tuple[Array, Array]:
    """All min(n, p) singular values of the matrix as given, and its first right vectors as rows."""
    x = as_matrix(matrix)
    if not (m := min(x.shape)):
        raise ValueError("the matrix has no rows")
    k = integer("n_components", m if n_components is None else n_components, 1, m, x.shape)
    check_entries(x)
    return decompose(Centered(x), k, rank=m, all_values=True)


def is_small(x: Matrix) -> bool:
    """Whether LAPACK is done before any other route has started."""
    return x.size <= 2048


def decompose(
    matrix: Centered | Gram,
    keep: int | Callable[[Array], int],
    *,
    rank: int,
    all_values: bool = False,
) -> tuple[Array, Array]:
    """Singular values, and `keep` components, or as many as it asks for on seeing rough values.

    `rank` is an upper limit, known beforehand. Values past the last component are only rough,
    unless `all_values` is set.
    """
    if isinstance(matrix, Centered):
        if is_small(matrix.x):
            values, vectors = _lapack(matrix.whole())
            return values, _orient(vectors[: keep(values) if callable(keep) else keep])
        if keep == rank and (found := from_sample(matrix, rank)):
            return found[0], _orient(found[1])
        matrix = gram(matrix)
    values, vectors = matrix.rough()
    k = keep(values) if callable(keep) else keep
    count = len(values) if all_values else k
    wide = matrix.matrix.wide
    # Forming all the components of a wide matrix is a second pass in itself.
    sharpened_later = wide and k >= rank and values[k - 1] * RESOLVED > values[0]
    if values[count - 1] * SHARP < values[0] and not sharpened_later:
        values, vectors = _sharpen(matrix, values, vectors, count)
    components = from_left(matrix.matrix, values, vectors[:k]) if wide else vectors[:k].copy()
    return values, _orient(components)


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


def _orient(components: Array) -> Array:
    """Make each row's entry of largest magnitude positive, the first if they tie. In place."""
    for span in spans(len(components), 1 + CACHED // 4 // components.shape[1]):
        rows = components[span]
        largest = rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)]
        if (largest < 0).any():
            rows *= np.sign(largest)[:, None]
    return components
