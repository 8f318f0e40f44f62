"""Converts arrays, nested lists and data frames to tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import InputError
from pca_conformance.inputs.cells import tabulate
from pca_conformance.inputs.table import Row, Table, as_labels


def from_array(name: str, values: NDArray[Any], header: Sequence[str] | None = None) -> Table:
    if values.dtype.names:
        return from_cells(name, values.ravel().tolist(), values.dtype.names)
    if values.dtype.kind in "OU" and values.ndim in (1, 2) and values.size:
        return from_cells(name, values.tolist(), header or ())
    if values.dtype.kind == "c":
        if values.imag.any():
            value = values[values.imag != 0][0]
            raise InputError(
                f"{name}: {value} is complex; give the real part, or use eigh, not eig"
            )
        values = values.real  # as a general eigensolver returns them
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name}: holds {values.dtype}, not numbers")
    if values.dtype.kind == "b":
        values = values.astype(np.uint8)
    return Table(name, values.astype(values.dtype.newbyteorder("="), copy=False), header)


def with_labels(table: Table, rows: Sequence[str] = (), columns: Sequence[str] = ()) -> Table:
    """Names the rows and the columns of a vector or a matrix, where there is one name for each."""
    shape = table.values.shape
    if len(shape) <= 2 and len(rows) == shape[0]:
        table = replace(table, row_names=rows)
    if len(shape) == 2 and len(columns) == shape[1] and as_labels(columns):
        table = replace(table, header=columns)
    return table


def from_cells(name: str, rows: Sequence[Any], header: Sequence[str]) -> Table:
    nested = (row if isinstance(row, list | tuple | np.ndarray) else [row] for row in rows)
    cells = (Row(i, [str(cell) for cell in row]) for i, row in enumerate(nested, 1))
    return tabulate(name, cells, line_word="row", header=header)


def from_memory(name: str, source: Any) -> Table:
    """Data frames and tensors are recognized by their methods, so no library is imported."""
    if hasattr(source, "toarray"):
        source = source.toarray()
    elif hasattr(source, "detach"):
        source = source.detach().cpu()
    elif np.ma.isMaskedArray(source):
        source = np.ma.filled(source.astype(np.float64), np.nan)
    is_list = isinstance(source, list | tuple)
    try:
        values = np.asarray(source)
    except ValueError:
        return from_cells(name, source, ())  # which names the ragged row
    if is_list and values.dtype == np.int64:
        values = values.astype(np.float64)
    if not values.ndim and values.dtype.kind == "O":
        raise InputError(f"{name}: a {type(source).__name__} is not a table of numbers")
    header = None
    if hasattr(source, "columns") and values.ndim == 2:
        header = [str(column) for column in getattr(source, "column_names", source.columns)]
    table = from_array(name, values, header)
    index = getattr(source, "index", ())  # For a list, this is a method.
    return table if callable(index) else replace(table, row_names=list(map(str, index)))
