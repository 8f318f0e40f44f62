"""A quick measure of how far a result is from the PCA of any matrix, however it is presented.

The measure ignores signs, lengths and divisors. It only ranks proposals, which are then tested.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.recipe import LARGE
from pca_conformance.methods.pca.solving.proposal import statistics
from pca_conformance.numerics.figures import Array, Index

MOST_DECOMPOSED = 300_000
"""Eigenvalues alone tell of the input only if it has at most so many entries."""
VECTORS = 5
"""So many leading vectors are looked at."""


@dataclass(frozen=True)
class Observed:
    """The failing quantity that says most about the input."""

    name: str
    values: Array
    n: int
    """The data has so many rows, before any is left out."""

    @classmethod
    def of(cls, tester: HypothesisTester, without: str = "") -> "Observed | None":
        figures, n = tester.result.figures, tester.asked.data.n
        names = [
            name for name in _MEASURES if name in tester.failing and figures[name].values.size > 0
        ]
        names = [name for name in names if name != without]
        if "scores" in names and len(figures["scores"].values) < n / 2 and "components" in names:
            names.remove("scores")
        names = [
            name for name in names if figures[name].values.ndim == len(tester.result.axes[name])
        ]
        if not names or not np.isfinite(figures[names[0]].values).all():
            return None
        return cls(names[0], figures[names[0]].values, n)

    @property
    def has_rows(self) -> bool:
        return self.name in ("z", "scores")

    def misfit(
        self,
        x: Array,
        divisors: Array | float = 1.0,
        rows: Index | None = None,
        center: Array | None = None,
    ) -> float:
        """Returns 0 for a perfect fit. If `x` is only some rows of the data, `rows` says which."""
        values = self.values
        if rows is not None and self.has_rows and len(values) == self.n:
            values = values[rows]
        if self.name == "mean":
            found = _relative(values, x.mean(axis=0) if center is None else center)
        elif not np.isfinite(statistics(x)[1]).all():
            return np.inf
        elif x.size > LARGE / 8 and (ways := self._whole_vectors(values, x.shape, center is None)):
            shift = statistics(x)[0] if center is None else center
            return min(_without_copy(self.name, way, x, shift, divisors) for way in ways)
        else:
            prepared = (x - (statistics(x)[0] if center is None else center)) / divisors
            found = (
                _MEASURES[self.name](values, prepared) if np.isfinite(prepared).all() else np.inf
            )
        return float(found) if np.isfinite(found) else np.inf

    def _whole_vectors(
        self, values: Array, shape: tuple[int, ...], is_centered: bool
    ) -> list[Array]:
        """Returns each way to read the values as whole vectors in columns."""
        if self.name == "scores" and len(values) == shape[0]:
            return [values[:, :VECTORS] - (values[:, :VECTORS].mean(axis=0) if is_centered else 0)]
        ways = (values.T, values) if self.name == "components" else ()
        return [way for way in ways if len(way) == shape[1] > 1]


def _relative(given: Array, expected: Array) -> float:
    if len(given) > len(expected):
        return np.inf
    return float(np.linalg.norm(given - expected[: len(given)]) / np.linalg.norm(given))


def shape_misfit(given: Array, expected: Array) -> float:
    """Compares positive numbers up to a factor, as they are and as square roots."""
    if not 1 < len(given) <= len(expected):
        return np.inf
    logs = np.log(np.maximum(np.array([given, expected[: len(given)]]), 1e-300))
    large = given > 1e-2 * given.max()
    large[np.argsort(-given)[:2]] = True
    return min(float(np.ptp((logs[0] - power * logs[1])[large])) for power in (1, 0.5))


def unit_columns(matrix: Array) -> Array:
    return np.asarray(matrix / np.linalg.norm(matrix, axis=0))


def _without_copy(
    name: str, vectors: Array, x: Array, center: Array, divisors: Array | float
) -> float:
    """This is `_eigenvector_residual` for a large x, which is centered and scaled implicitly."""
    scale = np.reshape(divisors, (-1, 1))

    def to_rows(columns: Array) -> Array:
        return np.asarray(x @ (columns / scale) - center @ (columns / scale))

    def to_columns(rows: Array) -> Array:
        return np.asarray(((rows.T @ x).T - np.outer(center, rows.sum(axis=0))) / scale)

    forward, back = (to_columns, to_rows) if name == "scores" else (to_rows, to_columns)
    vectors = unit_columns(vectors[:, : min(VECTORS - 1, min(x.shape) - 1) or 1])
    along = forward(vectors)
    return float(np.nan_to_num(_residual(vectors, along, back(along)), nan=np.inf, posinf=np.inf))


def _eigenvector_residual(vectors: Array, matrix: Array) -> float:
    """Tells how far the columns of `vectors` are from being eigenvectors of matrix·matrixᵀ."""
    vectors = unit_columns(vectors[:, : min(VECTORS, len(matrix) - 1, matrix.shape[1])])
    along = matrix.T @ vectors
    return _residual(vectors, along, matrix @ along)


def _residual(vectors: Array, along: Array, moved: Array) -> float:
    products = along.T @ along
    sizes = np.sqrt(products.diagonal())
    outside = (
        (
            moved
            - vectors @ np.linalg.solve(vectors.T @ vectors + 1e-14 * np.eye(len(sizes)), products)
        )
        / sizes
        / sizes[0]
    )
    mixed = products / np.outer(sizes, sizes[0]) / np.maximum.outer(sizes, sizes) * sizes[
        :, None
    ] - np.diag(sizes / sizes[0])
    return float(np.linalg.norm(outside) + np.linalg.norm(mixed))


def _scores(given: Array, prepared: Array) -> float:
    if len(given) > len(prepared):
        return np.inf
    if len(given) == len(prepared):
        is_centered = abs(prepared[:, :20].sum(axis=0)).max() <= 1e-9 * abs(prepared[:, :20]).sum()
        return _eigenvector_residual(given - given.mean(axis=0) if is_centered else given, prepared)
    if prepared.size > 50_000 or len(given) < 2:
        return np.inf
    count = min(given.shape[1], *prepared.shape, 3)
    left = unit_columns(np.linalg.svd(prepared, full_matrices=False)[0][: len(given), :count])
    head = unit_columns(given[:, :count])
    return float(np.linalg.norm(head - left * np.sign(np.sum(head * left, axis=0))))


def _components(given: Array, prepared: Array) -> float:
    ways = [way for way in (given.T, given) if len(way) == prepared.shape[1] > 1]
    return min((_eigenvector_residual(way, prepared.T) for way in ways), default=np.inf)


def _z_scores(given: Array, prepared: Array) -> float:
    """Each column must be a straight line in its column of the data."""
    if len(given) > len(prepared) or given.shape[1] > prepared.shape[1] or len(given) < 3:
        return np.inf
    corner = np.s_[: min(len(given), 2000), : min(given.shape[1], 200)]
    one, other = (
        unit_columns(each[corner] - each[corner].mean(axis=0)) for each in (given, prepared)
    )
    distances = np.linalg.norm(one - other, axis=0)
    return float(np.nansum(distances) / np.isfinite(distances).sum())


def _covariance(given: Array, prepared: Array) -> float:
    if given.shape != (prepared.shape[1],) * 2:
        return np.inf
    products = prepared.T @ prepared
    return float(np.linalg.norm(given / given.trace() - products / products.trace()))


def _eigenvalues(given: Array, prepared: Array) -> float:
    if prepared.size > MOST_DECOMPOSED:
        return np.inf
    small = prepared if len(prepared) > prepared.shape[1] else prepared.T
    return shape_misfit(given, np.linalg.eigvalsh(small.T @ small)[::-1].astype(float))


def _spread(given: Array, prepared: Array) -> float:
    return shape_misfit(given, np.sum(prepared**2, axis=0))


_MEASURES: dict[str, Callable[[Array, Array], float]] = {
    "scores": _scores,
    "components": _components,
    "z": _z_scores,
    "covariance": _covariance,
    "explained_variance": _eigenvalues,
    "explained_variance_ratio": _eigenvalues,
    "singular_values": _eigenvalues,
    "std": _spread,
    "variance": _spread,
    "mean": _relative,
}
