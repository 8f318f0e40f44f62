"""The singular value decomposition."""

import numpy as np
from numpy.typing import ArrayLike

from pca_reference.inputs import Array, as_matrix


def svd(matrix: ArrayLike, *, n_components: int | None = None) -> tuple[Array, Array]:
    _, values, vectors = np.linalg.svd(as_matrix(matrix), full_matrices=False)
    vectors = vectors[:n_components]
    largest = vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)]
    return values, vectors * np.sign(largest)[:, None]
