"""Principal component analysis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pca_reference.columns import moments
from pca_reference.decomposition import svd
from pca_reference.inputs import Array, Rows, as_matrix, divisor
from pca_reference.summary import Summary, summarize


@dataclass(frozen=True, eq=False)
class PCA:
    mean: Array
    scale: Array | None
    components: Array
    singular_values: Array
    explained_variance: Array
    explained_variance_ratio: Array
    total_variance: float
    _residue: Array
    _spread: Array

    @property
    def n_components(self) -> int:
        return len(self.components)

    def transform(self, rows: ArrayLike) -> Array:
        centered = as_matrix(rows) - self.mean - self._residue
        scores = (centered if self.scale is None else centered / self.scale) @ self.components.T
        return scores / np.where(self._spread > 0, self._spread, np.inf)

    def inverse_transform(self, scores: ArrayLike) -> Array:
        centered = (as_matrix(scores) * self._spread) @ self.components
        rows = centered if self.scale is None else centered * self.scale
        return rows + self._residue + self.mean


@np.errstate(over="ignore", under="ignore")
def pca(
    x: Rows | Summary,
    *,
    n_components: int | None = None,
    variance_fraction: float | None = None,
    ddof: int = 1,
    scale: bool = False,
    scale_ddof: int = 1,
    whiten: bool = False,
) -> PCA:
    summary = x if isinstance(x, Summary) else summarize(x)
    n, p = summary.n, len(summary.mean)
    factor, divisors = summary.factor, None
    if scale:
        std = moments(summary, ddof=scale_ddof).std
        divisors = np.where(std > 0, std, 1)
        factor = factor / divisors
    values, vectors = svd(factor)
    shares = (values / (values[0] or 1)) ** 2
    ratios = shares / (shares.sum() or 1)
    rounding = max(n, p) * np.finfo(float).eps
    k = n_components or min(n - 1, p)
    if variance_fraction is not None:
        k = min(k, int(np.sum(np.cumsum(ratios) < variance_fraction - 1e-15)) + 1)
    std = values / np.sqrt(divisor(n, ddof))
    spread = np.where(values > rounding * values[0], std, 0)[:k] if whiten else np.ones(k)
    return PCA(
        summary.mean,
        divisors,
        vectors[:k],
        values[:k],
        std[:k] ** 2,
        ratios[:k],
        float(np.sum(std**2)),
        summary.residue,
        spread,
    )
