"""These are the public functions. They check their input, and compute by the routes in `fast`."""

from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from pca_reference.fast.blocks import Centered, arithmetic, pairwise
from pca_reference.fast.columns import Columns, measure
from pca_reference.fast.gram import EPSILON, Gram
from pca_reference.fast.merging import Summary, summarize_block
from pca_reference.fast.routes import center, decompose, leading
from pca_reference.inputs import (
    Array,
    Rows,
    as_matrix,
    check_entries,
    integer,
    is_stream,
    map_blocks,
)


@dataclass(frozen=True, eq=False)
class Moments:
    """Each field has one entry per column. A variance outside float64's range is inf or 0."""

    mean: Array
    variance: Array
    std: Array


@dataclass(frozen=True, eq=False)
class PCA:
    """This is a fitted model of k components. A variance outside float64's range is inf or 0."""

    mean: Array
    scale: Array | None
    """Each centered column was divided by this, or by 1 if constant. It is None unless scaled."""
    components: Array
    """These k rows are orthonormal. The entry of largest magnitude in each is positive."""
    singular_values: Array
    explained_variance: Array
    explained_variance_ratio: Array
    total_variance: float
    """The total covers all the components, kept or not."""
    _residue: Array = field(repr=False)
    _score_std: Array | None = field(repr=False)
    """When whitening, this is the std of each component's scores, or 0 for a null component."""

    @property
    def n_components(self) -> int:
        return len(self.components)

    @arithmetic()
    def transform(self, rows: ArrayLike) -> Array:
        """Return the scores of these rows, centered and scaled as the fitted rows were."""
        x = as_matrix(rows, columns=len(self.mean))
        if not len(x):
            return np.empty((0, self.n_components))
        scores = Centered(x, self.mean, self._residue, self.scale).times(self.components.T)
        if not np.isfinite(scores).all():
            check_entries(x)
        if self._score_std is not None:
            scores /= np.where(self._score_std > 0, self._score_std, np.inf)
        return scores

    @arithmetic()
    def inverse_transform(self, scores: ArrayLike) -> Array:
        """Return the rows that these scores stand for, in the units of the data."""
        y = as_matrix(scores, columns=self.n_components).astype(np.float64, copy=False)
        check_entries(y)
        rows: Array = (y if self._score_std is None else y * self._score_std) @ self.components
        if self.scale is not None:
            rows *= self.scale
        rows += self._residue
        rows += self.mean
        return rows


@arithmetic()
def moments(x: Rows | Summary, *, ddof: int = 1) -> Moments:
    """Return each column's mean, and its variance and standard deviation with divisor n − ddof."""
    columns = x.columns if isinstance(x, Summary) else _measure_all(x)
    divisor = columns.divisor(ddof)
    variance = columns.squares / divisor * columns.unit * columns.unit
    return Moments(columns.mean.copy(), variance, columns.std(divisor))


@arithmetic()
def standardize(x: ArrayLike, *, ddof: int = 1) -> Array:
    """Return the z-scores, (x − mean)/std. A constant column gives exact zeros."""
    matrix = as_matrix(x)
    columns = _measure_all(matrix)
    return Centered(matrix, columns.mean, columns.residue, columns.scale(ddof)).whole()


def summarize(x: Rows) -> Summary:
    """Summarize a matrix, or an iterable of its row blocks, which is read once."""
    return pairwise(Summary.merge, map_blocks(summarize_block, x))


@arithmetic()
def svd(matrix: ArrayLike, *, n_components: int | None = None) -> tuple[Array, Array]:
    """Return all singular values of the uncentered matrix, and its first right vectors as rows."""
    x = as_matrix(matrix)
    if not (m := min(x.shape)):
        raise ValueError("the matrix has no rows")
    k = integer("n_components", m if n_components is None else n_components, 1, m, x.shape)
    check_entries(x)
    return decompose(Centered(x), k, rank=m, all_values=True)


@arithmetic()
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
    """Center the columns, decompose their covariance, and keep the leading components.

    It keeps `n_components` of them, or the fewest whose share of the variance is at least
    `variance_fraction`, or min(n − 1, p). Variances have divisor n − `ddof`. `scale` first divides
    each column by its std, with divisor n − `scale_ddof`. `whiten` gives scores of unit variance.
    """
    _check_options(n_components, variance_fraction, scale=scale, whiten=whiten)
    columns, matrix = _prepare(x, scale_ddof if scale else None, n_components)
    n, p = columns.n, len(columns.mean)
    divisor = columns.divisor(ddof)
    if n < 2:
        raise ValueError(f"a PCA needs at least 2 rows, got shape {(n, p)}")
    most = rank = min(n - 1, p)
    if n_components is not None:
        most = integer("n_components", n_components, 1, min(n, p), (n, p))
    divisors = (matrix.matrix if isinstance(matrix, Gram) else matrix).scale
    lengths = columns.lengths if divisors is None else columns.lengths / divisors
    unit = float(lengths.max()) or 1.0
    total = float(np.sum((lengths / unit) ** 2))

    def shares(values: Array) -> Array:
        return np.minimum(np.square(values / unit) / (total or 1), 1)

    def count_for_fraction(values: Array) -> int:
        # A share within rounding of the fraction has reached it.
        enough = fraction * (1 - 8 * EPSILON * rank**0.5) if total else 0
        return min(rank, 1 + int(np.searchsorted(np.cumsum(shares(values)), enough)))

    fraction = float(variance_fraction or 1)
    keep = count_for_fraction if fraction < 1 else most
    found = leading(matrix, columns, most) if n_components else None
    values, components = found or decompose(matrix, keep, rank=rank)
    values = values[: len(components)]
    if variance_fraction == 1:  # Shares below ε vanish from a running sum, but still count.
        k = max(1, _rank(values, n, p))
        values, components = values[:k], components[:k]
    std = values / np.sqrt(divisor)
    return PCA(
        mean=columns.mean.copy(),
        scale=divisors,
        components=components,
        singular_values=values,
        explained_variance=std * std,
        explained_variance_ratio=shares(values),
        total_variance=total / divisor * unit * unit,
        _residue=columns.residue,
        _score_std=std * _is_signal(columns, divisors, values, components) if whiten else None,
    )


def _check_options(n_components: object, fraction: object, **switches: object) -> None:
    if fraction is not None:
        if n_components is not None:
            raise ValueError("give n_components or variance_fraction, not both")
        if fraction is True or not (isinstance(fraction, Real) and 0 < float(fraction) <= 1):
            raise ValueError(f"variance_fraction must be above 0 and at most 1, got {fraction!r}")
    for name, value in switches.items():
        if not isinstance(value, bool | np.bool_):
            raise ValueError(f"{name} must be True or False, got {value!r}")


def _measure_all(x: Rows) -> Columns:
    return pairwise(Columns.merge, map_blocks(lambda block: measure(block)[0], x))


def _prepare(
    x: Rows | Summary, scale_ddof: int | None, k: object
) -> tuple[Columns, Centered | Gram]:
    """Return the moments, and a matrix with the cross products of the centered and scaled data."""
    if not isinstance(x, Summary):
        if not is_stream(x):
            return next(map_blocks(lambda matrix: center(matrix, scale_ddof, k), x))
        x = summarize(x)
    scale = None if scale_ddof is None else x.columns.scale(scale_ddof, "scale_ddof")
    return x.columns, Centered(x.factor, scale=scale)


def noise_level(n: int, p: int) -> float:
    """Return the SVD's own error in a singular value of an n×p matrix, as a share of the largest.

    Long sums are added in blocks, so their error stops growing at 256 terms.
    """
    return EPSILON * (min(max(n, p), 256) + 4 * float(min(n, p) ** 0.5))


def _rank(values: Array, n: int, p: int) -> int:
    """Count the singular values that are larger than the SVD's own error."""
    return int(np.count_nonzero(values > noise_level(n, p) * values[0]))


def _is_signal(columns: Columns, scale: Array | None, values: Array, components: Array) -> Array:
    """Return 0 for each component that rounding, in the data or the SVD, can explain, else 1.

    Storing x moves it by up to ε·|x|/2. So a column that is the sum of two others leaves a
    singular value in proportion to their means, however small their spread.
    """
    n, p = columns.n, len(columns.mean)
    level = np.where(columns.squares > 0, np.abs(columns.mean), 0) / (1 if scale is None else scale)
    along = np.array([np.hypot.reduce(row * level) for row in components])
    signal: Array = (values > EPSILON * (n**0.5 + p**0.5) / 2 * along).astype(np.float64)
    signal[_rank(values, n, p) :] = 0
    return signal
