"""This module chooses the quickest route to an SVD that is as accurate as LAPACK's."""

from collections.abc import Callable

import numpy as np

from pca_reference.fast.blocks import CACHE_BLOCK, Centered, spans
from pca_reference.fast.columns import Columns, in_range, measure
from pca_reference.fast.gram import GRAM_LIMIT, Gram, gram
from pca_reference.fast.truncated import NEAR_ZERO, affordable_passes, leading_svd, product_of
from pca_reference.fast.wide import WIDE_LIMIT, decompose_by_sample, wide_components
from pca_reference.inputs import Array, Matrix


def is_small(x: Matrix) -> bool:
    """Return whether the matrix is so small that a direct call to LAPACK is quickest."""
    return x.size <= 2048


def center(
    x: Matrix, scale_ddof: int | None = None, k: object = None
) -> tuple[Columns, Centered | Gram]:
    """Measure and center a matrix. If it is large and tall, the same pass gives its Gram matrix."""
    is_truncated = isinstance(k, int | np.integer) and k > 0 and affordable_passes(x.shape, int(k))
    use_gram = not is_small(x) and len(x) >= x.shape[1] and not is_truncated
    columns, products = measure(x, products=use_gram)
    scale = None if scale_ddof is None else columns.scale(scale_ddof, "scale_ddof")
    centered = Centered(x, columns.mean, columns.residue, scale)
    if not use_gram:
        return columns, centered
    return columns, Gram(centered, products, columns.unit / (1 if scale is None else scale))


def leading(matrix: Centered | Gram, columns: Columns, k: int) -> tuple[Array, Array] | None:
    """Return only the first k singular values and components, if that is quicker than all."""
    if isinstance(matrix, Gram) or not (passes := affordable_passes(matrix.x.shape, k)):
        return None
    lengths = columns.lengths
    if not in_range(lengths.max() ** 4):
        return None
    is_near_zero = bool((abs(columns.mean) * columns.n**0.5 <= NEAR_ZERO * lengths).all())
    found = leading_svd(product_of(matrix, is_near_zero=is_near_zero), len(lengths), k, passes)
    return found and (found.values, fix_signs(found.vectors))


def decompose(
    matrix: Centered | Gram,
    keep: int | Callable[[Array], int],
    *,
    rank: int,
    all_values: bool = False,
) -> tuple[Array, Array]:
    """Return the singular values and the first `keep` components.

    `keep` may be a function of the estimated values. `rank` is a known upper limit on the rank.
    Values past the last component are only estimates, unless `all_values` is set.
    """
    if isinstance(matrix, Centered):
        if is_small(matrix.x):
            values, vectors = _lapack(matrix.whole())
            return values, fix_signs(vectors[: keep(values) if callable(keep) else keep])
        if keep == rank and (found := decompose_by_sample(matrix, rank)):
            return found[0], fix_signs(found[1])
        matrix = gram(matrix)
    values, vectors = matrix.estimate()
    k = keep(values) if callable(keep) else keep
    count = len(values) if all_values else k
    wide = matrix.matrix.wide
    # Forming all the components of a wide matrix is a second pass in itself.
    refined_later = wide and k >= rank and values[k - 1] * WIDE_LIMIT > values[0]
    if values[count - 1] * GRAM_LIMIT < values[0] and not refined_later:
        values, vectors = _refine(matrix, values, vectors, count)
    components = wide_components(matrix.matrix, values, vectors[:k]) if wide else vectors[:k].copy()
    return values, fix_signs(components)


def _refine(products: Gram, values: Array, vectors: Array, count: int) -> tuple[Array, Array]:
    lengths = products.lengths
    mixed_units = lengths.max() > 1e4 * lengths[lengths > 0].min()
    # Deflation avoids the SVD of a large factor, but loses the digits of columns in small units.
    if len(values) > 200 and not mixed_units:
        return products.refine_by_deflation(values, vectors, count)
    return _lapack(products.factor())


def _lapack(a: Array) -> tuple[Array, Array]:
    """Call the SVD with the largest columns first, so that small ones keep their digits."""
    order = np.argsort(-np.abs(a).max(axis=0), kind="stable")
    _, values, sorted_vectors = np.linalg.svd(a[:, order], full_matrices=False)
    vectors = np.empty_like(sorted_vectors)
    vectors[:, order] = sorted_vectors
    return values, vectors


def fix_signs(components: Array) -> Array:
    """Make each row's entry of largest magnitude positive, in place. In a tie, the first counts."""
    for span in spans(len(components), 1 + CACHE_BLOCK // 4 // components.shape[1]):
        rows = components[span]
        largest = rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)]
        if (largest < 0).any():
            rows *= np.sign(largest)[:, None]
    return components
