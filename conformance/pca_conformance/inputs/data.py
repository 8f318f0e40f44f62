"""Reads the data of a PCA, with observations in rows."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pca_conformance.core.dataset import Dataset
from pca_conformance.core.errors import InputError
from pca_conformance.inputs import limits
from pca_conformance.inputs.arrays import from_memory
from pca_conformance.inputs.columns import choose_columns, take
from pca_conformance.inputs.labels import label_column, of_column, read_labels
from pca_conformance.inputs.messages import escaped, escaping_errors
from pca_conformance.inputs.sources import choose, locate, open_parts
from pca_conformance.inputs.sparse import SparseTable, from_object, is_large
from pca_conformance.inputs.stores import Store
from pca_conformance.inputs.streams import StoredRows
from pca_conformance.inputs.table import Table, as_labels


@escaping_errors()
def read_data(
    source: Any,
    *,
    columns: Sequence[str] | None = None,
    allow_missing: bool = False,
    image_order: str = "row",
    dask: str | None = None,
    least_rows: int = 2,
    labels: Any = None,
) -> Dataset:
    """Read a file, a folder, an array, a sparse matrix or a data frame; see docs/files.md."""
    if image_order not in ("row", "column"):
        raise InputError(f"image order must be 'row' or 'column', not {image_order!r}")
    found = _find(source)
    if isinstance(found, SparseTable):
        if is_large(found.matrix.shape):
            return _sparse(found, columns, dask, least_rows)
    elif not isinstance(found, Table) and _should_stream(found, dask):
        return _streamed(found, columns, dask)
    table = found if isinstance(found, Table) else found.whole()
    if table.is_truncated:
        raise InputError(f"{table.name}: the printout leaves data out ('...'); save all of it")

    table, image_shape = _as_matrix(table, image_order)
    kept, notices = list(range(table.values.shape[1])), list[str]()
    if columns or not image_shape:
        (kept, notices), image_shape = choose_columns(table, columns), None
    at = label_column(table, labels)
    classes = None if at is None else of_column(table, at)
    if at is not None:
        kept = [j for j in kept if j != at]
        notices = [n for n in notices if not n.endswith(f"out {table.column(at)}: no numbers")]
        if labels is True:
            notices.append(f"{table.name}: took {table.column(at)} as the labels")
    elif labels is not None and labels is not True:
        classes = read_labels(labels, len(table.values))
    row_labels = table.row_labels(kept)
    values = take(table, kept, allow_missing)
    dataset = _in_memory(values, table, kept, notices, dask, least_rows)
    return replace(dataset, image_shape=image_shape, row_labels=row_labels, labels=classes)


def _find(source: Any) -> Table | SparseTable | Store:
    if not isinstance(source, str | os.PathLike):
        return from_object("the data", source) or from_memory("the data", source)
    if not (location := locate(source)):
        raise InputError(f"{source}: no such file or folder")
    parts = open_parts(location, results=False)
    member = location.member or next((part.title for part in parts if part.is_data), None)
    return parts[choose(location.name, [part.title for part in parts], member)].read()


def _sparse(
    found: SparseTable, columns: Sequence[str] | None, dask: str | None, least_rows: int
) -> Dataset:
    table = found.labels()
    kept = choose_columns(table, columns)[0] if columns else list(range(table.values.shape[1]))
    dataset = _in_memory(found.take(kept), table, kept, [], dask, least_rows)
    return replace(dataset, row_labels=as_labels(table.row_names))


def _in_memory(
    values: Any,
    table: Table,
    kept: list[int],
    notices: list[str],
    dask: str | None,
    least_rows: int,
) -> Dataset:
    if least_rows > 1:
        _check_rows(table.name, values.shape[0])
    if dask:
        notices = [*notices, f"{table.name}: read without Dask, which takes .npy, Parquet or Zarr"]
    return _dataset(values, table, kept, notices)


def _dataset(values: Any, table: Table, columns: list[int], notices: list[str]) -> Dataset:
    names = tuple(escaped(table.header[j]) for j in columns) if table.header else None
    return Dataset(values, columns=names, notices=tuple(map(escaped, [*table.notices, *notices])))


def _check_rows(name: str, n: int) -> None:
    if n < 2:
        raise InputError(f"{name}: only one row of numbers; a variance needs at least two")


def _as_matrix(table: Table, image_order: str) -> tuple[Table, tuple[int, int] | None]:
    values = table.values
    if not 1 <= values.ndim <= 3 or not values.size:
        raise InputError(
            f"{table.name}: has shape {values.shape}; expected rows and columns, "
            "or a stack of gray images"
        )
    if values.ndim < 3:
        return replace(table, values=values if values.ndim == 2 else values[:, None]), None
    n, height, width = values.shape
    notice = f"{table.name}: {n} images {width} wide and {height} high, flattened by {image_order}s"
    if image_order == "column":
        values = values.transpose(0, 2, 1)
    flat = replace(table, values=values.reshape(n, -1), notices=(*table.notices, notice))
    return flat, (values.shape[1], values.shape[2])


def _should_stream(store: Store, dask: str | None) -> bool:
    if len(store.shape) != 2 or 0 in store.shape:
        return False
    p = store.shape[1]
    if dask and p > limits.STREAM_COLUMNS:
        raise InputError(
            f"{store.name}: {p} columns are past the limit of {limits.STREAM_COLUMNS} for Dask"
        )
    return bool(dask) or limits.is_streamed(store.shape)


def _streamed(store: Store, columns: Sequence[str] | None, dask: str | None) -> Dataset:
    """Returns a dataset that is read in blocks. The first block decides which columns are data."""
    _check_rows(store.name, store.shape[0])
    first = next(store.read(store.pieces()[0]))
    kept, notices = choose_columns(first, columns)
    rows = StoredRows(store, kept, take(first, kept, False).dtype, dask)
    return _dataset(rows, first, kept, notices)
