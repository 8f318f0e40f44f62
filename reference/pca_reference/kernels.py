"""This module holds kernel PCA and generalized discriminant analysis (GDA).

They are a PCA and an LDA of features φ(x), known only by the products k(x, y) = φ(x)·φ(y).
"""

from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pca_reference.discriminant import LDA, lda
from pca_reference.fast.blocks import CACHE_BLOCK, arithmetic, spans
from pca_reference.fast.gram import EPSILON
from pca_reference.fast.routes import fix_signs
from pca_reference.fast.truncated import affordable_passes, leading_svd
from pca_reference.inputs import Array, as_matrix, check_entries, class_numbers, integer
from pca_reference.model import PCA, pca

KERNELS = ("linear", "rbf", "polynomial", "poly")
MOST_ROWS = 10_000
"""A kernel matrix has at most so many rows. It then takes 800 MB."""
REGULARIZATION = 1e-3


@dataclass(frozen=True)
class Kernel:
    """This is x·y, exp(−γ‖x − y‖²), or (γ·x·y + coef0)^degree. γ is 1/p unless it is given."""

    name: str = "rbf"
    gamma: float | None = None
    degree: int = 3
    coef0: float = 1.0

    def __post_init__(self) -> None:
        if self.name not in KERNELS:
            raise ValueError(f"kernel must be one of {', '.join(KERNELS[:3])}, got {self.name!r}")
        _check_number("gamma", 1 if self.gamma is None else self.gamma, may_be_zero=False)
        _check_number("coef0", self.coef0, may_be_zero=True)
        if not isinstance(self.degree, int | np.integer) or self.degree < 1:
            raise ValueError(f"degree must be a whole number from 1 on, got {self.degree!r}")

    def matrix(self, rows: Array, x: Array) -> Array:
        """Return k(row, xᵢ), apart from terms that centering removes and that would cost digits."""
        gamma = self.gamma or 1 / x.shape[1]
        if self.name in ("linear", "rbf"):
            rows, x = rows - x.mean(axis=0), x - x.mean(axis=0)
        if self.name == "rbf":  # −γ‖a − b‖² is one product of two longer rows.
            rows = np.c_[2 * gamma * rows, -gamma * np.sum(rows**2, axis=1), np.ones(len(rows))]
            x = np.c_[x, np.ones(len(x)), -gamma * np.sum(x**2, axis=1)]
        result = np.empty((len(rows), len(x)))
        for span in spans(len(rows), max(8, CACHE_BLOCK // len(x))):
            block = np.matmul(rows[span], x.T, out=result[span])
            if self.name == "rbf":
                np.exp(block, out=block)
            elif self.name != "linear":
                block[:] = (gamma * block + self.coef0) ** self.degree
        return result


@dataclass(frozen=True, eq=False)
class KernelModel:
    """This is a fitted kernel PCA or GDA. Its scores are sums of the centered kernel's columns."""

    explained_variance: Array
    explained_variance_ratio: Array
    coefficients: Array
    """Each of these k rows has a weight for each fitted row."""
    _kernel: Kernel = field(repr=False)
    _x: Array = field(repr=False)
    _means: Array = field(repr=False)

    @property
    def n_components(self) -> int:
        return len(self.coefficients)

    @arithmetic()
    def transform(self, rows: ArrayLike) -> Array:
        """Return the scores of these rows, about the mean of the fitted rows' features."""
        check_entries(new := as_matrix(rows, columns=self._x.shape[1]))
        matrix = self._kernel.matrix(new.astype(float), self._x)
        return center(matrix, self._means) @ self.coefficients.T


def center(matrix: Array, means: Array) -> Array:
    """Remove the mean feature from both sides, in place. `means` are those of the fit's columns."""
    matrix -= means
    matrix -= matrix.mean(axis=1, keepdims=True)
    return matrix


def fitted_kernel(kernel: Kernel, rows: ArrayLike) -> tuple[Array, Array, Array]:
    """Return the data, its kernel matrix, and the means of that matrix's columns."""
    check_entries(x := as_matrix(rows).astype(float))
    if not 2 <= len(x) <= MOST_ROWS:
        raise ValueError(f"a kernel matrix needs 2 to {MOST_ROWS:,} rows, got {len(x):,}")
    matrix = kernel.matrix(x, x)
    if not np.isfinite(means := np.ones(len(x)) @ matrix / len(x)).all():
        raise ValueError("the kernel's values overflow; rescale the data, or lower gamma")
    return x, matrix, means


def eigenpairs(matrix: Array, k: int | None) -> tuple[Array, Array]:
    """Return the first k or more eigenvalues of a symmetric matrix, and their vectors as rows."""
    passes = affordable_passes(matrix.shape, k) if k else 0
    if k and (found := leading_svd(lambda q: (matrix @ q.T.copy()).T, len(matrix), k, passes)):
        return found.values**2, fix_signs(found.vectors)
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1].clip(0), fix_signs(vectors.T[::-1].copy())


@arithmetic()
def kernel_pca(
    x: ArrayLike,
    *,
    kernel: str = "linear",
    gamma: float | None = None,
    degree: int = 3,
    coef0: float = 1.0,
    n_components: int | None = None,
) -> KernelModel | PCA:
    """The variances have the divisor n − 1. By default, only null components are left out."""
    function = Kernel(kernel, gamma, degree, coef0)
    if kernel == "linear":  # The features are the data itself.
        return pca(x, n_components=n_components)
    x, matrix, means = fitted_kernel(function, x)
    n, noise = len(x), 4 * len(x) * EPSILON * matrix.diagonal().max()
    k = None if n_components is None else integer("n_components", n_components, 1, n, x.shape)
    values, vectors = eigenpairs(center(matrix, means), k)
    values = values[: k or max(1, np.sum(values > noise))]
    weights = vectors[: len(values)] / np.where(values > noise, np.sqrt(values), np.inf)[:, None]
    return KernelModel(
        values / (n - 1), values / (matrix.trace() or 1), weights, function, x, means
    )


def dual_directions(
    centered: Array, index: NDArray[np.intp], ridge: float, between: Array
) -> tuple[Array, Array]:
    """Return the λ and the coefficients for B·v = λ·R·v and v·R·v = 1, where R = W + ridge·I.

    With the features as the rows of Φ, W = ΦᵀCΦ, where C removes each class's mean, and B = ΦᵀEEᵀΦ,
    where E is `between`. Then (W + ridge·I)⁻¹Φᵀ = Φᵀ(CK + ridge·I)⁻¹, which needs only K = ΦΦᵀ.
    """
    members = index == np.unique(index)[:, None]
    system = centered - members.T @ (members @ centered / members.sum(axis=1, keepdims=True))
    system[np.diag_indices(len(system))] += ridge
    solved = np.linalg.solve(system, between)
    values, mixes = eigenpairs(between.T @ centered @ solved, None)
    is_real = values > len(system) * EPSILON * values[0]
    return values, mixes @ solved.T / np.where(is_real, np.sqrt(values), np.inf)[:, None]


@arithmetic()
def gda(
    x: ArrayLike,
    labels: ArrayLike,
    *,
    kernel: str = "linear",
    gamma: float | None = None,
    degree: int = 3,
    coef0: float = 1.0,
    regularization: float | None = None,
    n_components: int | None = None,
) -> KernelModel | LDA:
    """An LDA of the features. `regularization` times their total scatter is added to W's diagonal.

    By default that share is 0.001, or 0 for the linear kernel, which is then `lda`.
    """
    function = Kernel(kernel, gamma, degree, coef0)
    if kernel == "linear" and not regularization:
        return lda(x, labels, n_components=n_components)
    share = REGULARIZATION if regularization is None else regularization
    _check_number("regularization", share, may_be_zero=False)
    x, matrix, means = fitted_kernel(function, x)
    index = class_numbers(labels, len(x))
    sizes, total = np.bincount(index), center(matrix, means).trace()
    if not total > 0:
        raise ValueError("all rows have the same features, so there is no scatter to divide by")
    between = (index[:, None] == np.arange(len(sizes))) / np.sqrt(sizes)
    values, weights = dual_directions(matrix, index, share * total, between)
    most = len(sizes) - 1
    k = most if n_components is None else integer("n_components", n_components, 1, most, x.shape)
    weights = weights[:k] * np.sqrt(len(x) - len(sizes))
    return KernelModel(values[:k], values[:k] / (values.sum() or 1), weights, function, x, means)


def _check_number(name: str, value: object, *, may_be_zero: bool) -> None:
    is_number = isinstance(value, Real) and 0 <= float(value) < np.inf
    if not is_number or (value == 0 and not may_be_zero):
        least = "at least 0" if may_be_zero else "above 0"
        raise ValueError(f"{name} must be a number {least}, got {value!r}")
