"""A sparse matrix that is too large to make dense."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import InputError
from pca_reference import Summary, summarize

MOST_DENSE_ENTRIES = 2**24
"""A sparse matrix with up to so many rows × columns is made dense, so that every cause is sought."""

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

    def summary(self) -> Summary:
        if self.shape[1] > _MOST_SUMMARIZED_COLUMNS:
            raise InputError(
                f"all components of sparse data with {self.shape[1]:,} columns cannot be computed; "
                f"the limit is {_MOST_SUMMARIZED_COLUMNS:,}. Give the leading ones to `explain`"
            )
        return summarize(self.blocks())
