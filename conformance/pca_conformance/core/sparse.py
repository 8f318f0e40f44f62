"""A sparse matrix that is too large to make dense."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import InputError
from pca_reference import Summary, summarize

MOST_DENSE_ENTRIES = 2**24
"""Up to so many rows × columns, a sparse matrix is made dense, so that every cause is sought."""

_BLOCK_ENTRIES = 2**21
_MOST_SUMMARIZED_COLUMNS = 5000


@dataclass(frozen=True, eq=False)
class SparseRows:
    """This is a Stream whose products need not touch its zeros."""

    matrix: Any
    """This is SciPy's CSR array, with finite float64 entries and without duplicates."""
    dtype: np.dtype[Any]
    """The entries were stored in this type."""

    @property
    def shape(self) -> tuple[int, int]:
        n, p = self.matrix.shape
        return n, p

    def blocks(self) -> Iterator[NDArray[Any]]:
        n, p = self.shape
        height = max(1, _BLOCK_ENTRIES // p)
        for start in range(0, n, height):
            yield self.matrix[start : start + height].toarray().astype(self.dtype)

    def mean_and_std(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The squares are taken about the mean, some entries at a time. The divisor is n."""
        (n, p), entries, columns = self.shape, self.matrix.data, self.matrix.indices
        parts = [slice(at, at + _BLOCK_ENTRIES) for at in range(0, len(entries), _BLOCK_ENTRIES)]
        counts, sums, shift, squares = np.zeros((4, p))
        for part in parts:
            counts += np.bincount(columns[part], minlength=p)
            sums += np.bincount(columns[part], entries[part], p)
        mean = sums / n
        for part in parts:
            centered = entries[part] - mean[columns[part]]
            shift += np.bincount(columns[part], centered, p)
            squares += np.bincount(columns[part], centered**2, p)
        shift = (shift - (n - counts) * mean) / n
        variance = (squares + (n - counts) * mean**2) / n - shift**2
        return mean + shift, np.sqrt(variance.clip(0))

    def summary(self) -> Summary:
        if self.shape[1] > _MOST_SUMMARIZED_COLUMNS:
            raise InputError(
                f"all components of sparse data with {self.shape[1]:,} columns cannot be computed; "
                f"the limit is {_MOST_SUMMARIZED_COLUMNS:,}. Give the leading ones to `explain`"
            )
        return summarize(self.blocks())
