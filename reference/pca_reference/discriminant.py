"""This module holds Fisher's linear discriminant analysis, for n rows in g classes.

The directions v solve B·v = λ·W·v, where W is the scatter within the classes and B that between
them. So the rows are whitened by W, and the directions are the PCA of the class means.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pca_reference.fast.blocks import arithmetic
from pca_reference.fast.gram import EPSILON
from pca_reference.fast.routes import fix_signs
from pca_reference.inputs import Array, as_matrix, check_entries, class_numbers, integer
from pca_reference.model import moments, noise_level, svd


@dataclass(frozen=True, eq=False)
class LDA:
    """This is a fitted model of k directions, where k is at most g − 1."""

    mean: Array
    components: Array
    """Along each of these k rows, the pooled variance within the classes is 1, by divisor n − g."""
    explained_variance: Array
    """These are the λ: the scatter between the classes over that within them."""
    explained_variance_ratio: Array
    _residue: Array = field(repr=False)

    @property
    def n_components(self) -> int:
        return len(self.components)

    def transform(self, rows: ArrayLike) -> Array:
        """Return the scores of these rows, about the mean of all fitted rows."""
        check_entries(x := as_matrix(rows, columns=len(self.mean)))
        return (x - self.mean) @ self.components.T - self._residue @ self.components.T


@dataclass(frozen=True, eq=False)
class Classes:
    """This is all that an LDA needs to know about labelled rows."""

    mean: Array
    sizes: NDArray[np.intp]
    means: Array
    """Each row is a class's mean, less `mean`."""
    lengths: Array
    """These are the roots of W's diagonal, or infinity for a column that varies in no class."""
    whitening: Array
    """With these rows as A, A·W·Aᵀ is the identity."""


@arithmetic()
def describe_classes(rows: ArrayLike, labels: ArrayLike) -> Classes:
    """Where W is singular, the directions in which no class varies are left out.

    Each column is first scaled to the same variance within the classes, as in R's MASS.
    """
    x = as_matrix(rows)
    (n, p), whole, index = x.shape, moments(x, ddof=0), class_numbers(labels, len(x))
    sizes, within = np.bincount(index), x - whole.mean
    means = (index == np.arange(len(sizes))[:, None]) @ within / sizes[:, None]
    within -= means[index]

    # Storing an entry moves it by ε of its size, so a smaller variation than that is none.
    stored = 4 * EPSILON * n**0.5 * np.hypot(whole.mean, whole.std)
    lengths = moments(within, ddof=0).std * n**0.5
    lengths[lengths <= stored * len(sizes) ** 0.5] = np.inf
    sigma, vectors = svd(np.divide(within, lengths, out=within))
    rank = np.sum(sigma > noise_level(n, p) * sigma[0] + np.linalg.norm(stored / lengths))
    if not rank:
        raise ValueError("no column varies within a class, so there is no scatter to divide by")
    return Classes(whole.mean, sizes, means, lengths, vectors[:rank] / sigma[:rank, None] / lengths)


def directions(classes: Classes, between: Array) -> tuple[Array, Array]:
    """Return the λ and the directions for B = betweenᵀ·between, each with v·W·v = 1."""
    sigma, vectors = svd(between @ classes.whitening.T)
    return sigma**2, fix_signs(vectors @ classes.whitening)


@arithmetic()
def lda(x: ArrayLike, labels: ArrayLike, *, n_components: int | None = None) -> LDA:
    """Find the directions that best separate the classes. Each class weighs as its size."""
    classes = describe_classes(x, labels)
    n, g = classes.sizes.sum(), len(classes.sizes)
    residue = classes.sizes @ classes.means / n  # This part of the mean is lost at large offsets.
    values, vectors = directions(
        classes, np.sqrt(classes.sizes)[:, None] * (classes.means - residue)
    )
    k = most = min(g - 1, len(values))
    if n_components is not None:
        k = integer("n_components", n_components, 1, most, (int(n), len(residue)))
    ratio = values[:k] / (values.sum() or 1)
    return LDA(classes.mean, vectors[:k] * np.sqrt(n - g), values[:k], ratio, residue)
