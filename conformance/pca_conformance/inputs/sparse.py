"""Checks sparse matrices, and keeps the large ones sparse."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core import sparse
from pca_conformance.core.errors import InputError
from pca_conformance.inputs import limits
from pca_conformance.inputs.arrays import from_array, with_labels
from pca_conformance.inputs.libraries import reading
from pca_conformance.inputs.table import Table

_KIND = "a sparse matrix"


def is_large(shape: Sequence[int]) -> bool:
    """Tells whether a sparse matrix of this shape stays sparse."""
    return prod(shape) > sparse.MOST_DENSE_ENTRIES


def compressed(name: str, layout: str, shape: tuple[int, ...], *members: NDArray[Any]) -> Any:
    """Checks a "csr" or "csc" matrix, whose members are its entries, indices and pointers."""
    from scipy.sparse import csc_matrix, csr_matrix

    with reading(name, _KIND):
        if any(each.dtype.kind not in "iu" for each in members[1:]):
            raise ValueError("its indices must be whole numbers")
        # Unlike SciPy's arrays, its matrices take 32-bit indices whenever those are enough.
        matrix = (csr_matrix if layout == "csr" else csc_matrix)(members, shape=shape)
        matrix.check_format()  # Every other method would trust a damaged index.
        if (np.diff(matrix.indptr) < 0).any():  # SciPy omits this check if the last one is 0.
            raise ValueError("indptr must be a non-decreasing sequence")
        return matrix


def expanded(name: str, matrix: Any) -> NDArray[Any]:
    limits.check_fits(name, matrix.shape)
    return np.asarray(matrix.toarray())


def by_rows(name: str, matrix: Any) -> Any:
    """Returns a checked CSR matrix without duplicates. The given one is not changed."""
    with reading(name, _KIND):
        if matrix.ndim == 1:
            matrix = matrix.reshape(-1, 1)
        limits.check_fits(name, (max(matrix.shape),))
        if matrix.format not in ("csr", "csc"):
            matrix = matrix.tocsr()
        members = matrix.data, matrix.indices, matrix.indptr
        checked = compressed(name, matrix.format, matrix.shape, *members)
        rows = checked.tocsr(copy=not checked.has_canonical_format)
        rows.sum_duplicates()
        return rows


@dataclass(frozen=True)
class SparseTable:
    name: str
    matrix: Any
    """This is a checked CSR matrix without duplicates, in the type in which it was stored."""
    row_names: Sequence[str] = ()
    column_names: Sequence[str] = ()

    def _table(self, values: NDArray[Any]) -> Table:
        return with_labels(from_array(self.name, values), self.row_names, self.column_names)

    def whole(self) -> Table:
        return self._table(expanded(self.name, self.matrix))

    def labels(self) -> Table:
        """Returns a table of the same shape and labels, whose zeros take no memory."""
        return self._table(np.broadcast_to(np.uint8(0), self.matrix.shape))

    def take(self, columns: list[int]) -> sparse.SparseRows:
        """Returns these columns, after checking that every entry in them is finite."""
        from scipy.sparse import csr_array

        matrix = self.matrix
        if columns != list(range(matrix.shape[1])):
            matrix = matrix[:, columns]
            matrix.sort_indices()
        entries = from_array(self.name, matrix.data).values
        if not np.isfinite(entries).all():
            place = np.isfinite(entries).argmin()
            row = np.searchsorted(matrix.indptr, place, side="right")
            column = self.labels().column(columns[matrix.indices[place]])
            raise InputError(
                f"{self.name}, row {row}, {column}: {entries[place]} is not finite; "
                "large sparse data must be complete, so fill it in or remove the row"
            )
        members = entries.astype(np.float64, copy=False), matrix.indices, matrix.indptr
        return sparse.SparseRows(csr_array(members, shape=matrix.shape), entries.dtype)


def from_object(name: str, source: Any) -> Table | SparseTable | None:
    """Reads SciPy's sparse matrices and AnnData's X. Returns None for any other object."""
    if hasattr(source, "tocsr"):
        return SparseTable(name, by_rows(name, source))
    if not hasattr(type(source), "obs_names"):
        return None
    values = source.X
    if values is None:
        raise InputError(f"{name}: the AnnData object has no X")
    if hasattr(values, "to_memory"):  # It is backed by a file.
        values = values.to_memory()
    labels = list(map(str, source.obs_names)), list(map(str, source.var_names))
    if hasattr(values, "tocsr"):
        return SparseTable(name, by_rows(name, values), *labels)
    return with_labels(from_array(name, np.asarray(values)), *labels)
