"""Partial results that merge, for data that comes in blocks or lives on many machines."""

from dataclasses import dataclass

import numpy as np

from pca_reference.blocks import Centered, arithmetic, pairwise
from pca_reference.columns import Columns, extremes, measure, measure_products
from pca_reference.decomposition import is_small
from pca_reference.gram import Gram
from pca_reference.inputs import Array, Matrix, Rows, map_blocks


@dataclass(frozen=True, eq=False)
class Summary:
    """All that moments and PCA need to know of some rows."""

    columns: Columns
    factor: Array
    """At most 2p rows whose cross products are those of the centered data.

    The cross products themselves would have lost the small eigenvalues.
    """
    minimum: Array
    maximum: Array

    @property
    def n(self) -> int:
        return self.columns.n

    @property
    def mean(self) -> Array:
        return self.columns.mean

    @arithmetic()
    def merge(self, other: "Summary") -> "Summary":
        """The summary of both sets of rows. The gap between their means counts as one more row."""
        if len(self.mean) != len(other.mean):
            raise ValueError(f"cannot merge {len(self.mean)} columns with {len(other.mean)}")
        columns = self.columns.merge(other.columns)
        gap = self.columns.gap(other.columns) * np.sqrt(self.n * other.n / columns.n)
        return Summary(
            columns,
            _shorten(np.vstack([self.factor, other.factor, gap])),
            np.minimum(self.minimum, other.minimum),
            np.maximum(self.maximum, other.maximum),
        )


def summarize(x: Rows) -> Summary:
    """Read a matrix, or an iterable of its row blocks, once."""
    return pairwise(Summary.merge, map_blocks(_summarize_block, x))


def center(x: Matrix, scale_ddof: int | None = None) -> tuple[Columns, Centered | Gram]:
    """Measure a matrix. If it is large and tall, the same pass gives its Gram matrix."""
    columns, products = (
        (measure(x), None) if is_small(x) or len(x) < x.shape[1] else measure_products(x)
    )
    scale = scale_of(columns, scale_ddof)
    centered = Centered(x, columns.mean, columns.residue, scale)
    if products is None:
        return columns, centered
    return columns, Gram(centered, products, columns.unit / (1 if scale is None else scale))


def scale_of(columns: Columns, scale_ddof: int | None) -> Array | None:
    return None if scale_ddof is None else columns.scale(columns.divisor(scale_ddof, "scale_ddof"))


@arithmetic()
def _summarize_block(x: Matrix) -> Summary:
    columns, centered = center(x)
    factor = centered.factor() if isinstance(centered, Gram) else _shorten(centered.whole())
    return Summary(columns, factor, *extremes(x))


def _shorten(rows: Array) -> Array:
    """Waiting for 2p rows spreads the cost of a QR over many small merges."""
    return np.asarray(np.linalg.qr(rows, mode="r")) if len(rows) > 2 * rows.shape[1] else rows
