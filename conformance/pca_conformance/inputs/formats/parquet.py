"""Reads Parquet files as one table, a piece at a time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.core.errors import InputError
from pca_conformance.inputs import limits
from pca_conformance.inputs.formats import parquet_vectors as vectors
from pca_conformance.inputs.libraries import reading
from pca_conformance.inputs.stores import Part, Piece, block_rows
from pca_conformance.inputs.table import Table


@dataclass(frozen=True)
class Parquet:
    name: str
    files: tuple[Path, ...]
    partitions: Mapping[str, Any] = field(default_factory=dict)
    """These columns come from the names of folders. Each has one value for each file."""
    notices: tuple[str, ...] = ()

    def _open(self, file: Path) -> Any:
        from pyarrow import parquet

        with reading(str(file), "a Parquet file"):
            # With a buffer, a row group of any size is read a page at a time.
            return parquet.ParquetFile(file, buffer_size=2**16, pre_buffer=False)

    @cached_property
    def _schema(self) -> Any:
        with self._open(self.files[0]) as file:
            return file.schema_arrow

    @cached_property
    def _partition_names(self) -> list[str]:
        """Some programs also keep a partition's column in the files. It counts only once."""
        return [name for name in self.partitions if name not in self._schema.names]

    def _vector_width(self, name: str) -> int:
        """Returns the length of the first vector in a column, or 0 if it holds none."""
        for path in self.files:
            with self._open(path) as file, reading(str(path), "a Parquet file"):
                for batch in file.iter_batches(64, columns=[name], use_threads=False):
                    lengths = vectors.vector_lengths(batch.column(0))
                    if (lengths > 0).any():
                        return int(lengths[lengths > 0][0])
        return 0

    @cached_property
    def _vector_widths(self) -> dict[int, int]:
        """Returns the width of each column of vectors, by its position in the files."""
        widths = {
            j: self._vector_width(column.name)
            for j, column in enumerate(self._schema)
            if vectors.is_vector_type(column.type)
        }
        return {j: width for j, width in widths.items() if width}

    @cached_property
    def _width(self) -> int:
        further = sum(width - 1 for width in self._vector_widths.values())
        return len(self._schema.names) + further + len(self._partition_names)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return sum(piece.stop - piece.start for piece in self.pieces()), self._width

    def pieces(self) -> list[Piece]:
        pieces, start = [], 0
        for path in self.files:
            with self._open(path) as file:
                if not file.schema_arrow.equals(self._schema):
                    raise InputError(f"{path}: its columns differ from those of {self.files[0]}")
                for group in range(file.num_row_groups):
                    stop = start + file.metadata.row_group(group).num_rows
                    pieces.append(Piece(start, stop, path, group))
                    start = stop
        return [piece for piece in pieces if piece.stop > piece.start]

    def whole(self) -> Table:
        limits.check_fits(self.name, self.shape)
        blocks = [block for piece in self.pieces() for block in self.read(piece)]
        if not blocks:
            raise InputError(f"{self.name}: the file has no rows")
        words: dict[int, dict[int, str]] = defaultdict(dict)
        start = 0
        for block in blocks:
            for j, cells in block.words.items():
                words[j].update({start + i: text for i, text in cells.items()})
            start += len(block.values)
        values = np.concatenate([block.values for block in blocks])
        return replace(blocks[0], values=values, words=dict(words), row_names=self._row_names())

    def _row_names(self) -> list[str]:
        """Returns the index that pandas saved, or else a first column of distinct texts."""
        index = (self._schema.pandas_metadata or {}).get("index_columns", ())
        texts = [column.name for column in self._schema if str(column.type).endswith("string")]
        for name in [name for name in index if name in self._schema.names] + texts[:1]:
            names: list[str] = []
            for path in self.files:
                with self._open(path) as file, reading(str(path), "a Parquet file"):
                    names += map(str, file.read([name]).column(0).to_pylist())
            if name in index or len(set(names)) == len(names):
                return names
        return []

    def read(self, piece: Piece) -> Iterator[Table]:
        assert piece.file is not None
        import pyarrow as pa

        keys = [
            self.partitions[name][self.files.index(piece.file)] for name in self._partition_names
        ]
        with self._open(piece.file) as file, reading(str(piece.file), "a Parquet file"):
            rows = block_rows(self._width)
            for batch in file.iter_batches(rows, row_groups=[piece.row_group], use_threads=False):
                yield self._table([*batch.columns, *(pa.repeat(k, len(batch)) for k in keys)])

    def _table(self, columns: list[Any]) -> Table:
        index = (self._schema.pandas_metadata or {}).get("index_columns", ())
        names = [*self._schema.names, *self._partition_names]
        header: list[str] = []
        numbers, words, notices = {}, {}, list(self.notices)
        for j, (name, column) in enumerate(zip(names, columns, strict=True)):
            first = len(header)
            if width := self._vector_widths.get(j):
                header += [f"{name}[{k + 1}]" for k in range(width)]
                numbers[first] = vectors.as_matrix(column, width)
                if wrong_lengths := _wrong_lengths(column, width):
                    words.update(dict.fromkeys(range(first, len(header)), wrong_lengths))
                span = f"columns {first + 1}-{len(header)}"
                notices.append(f"{self.name}: the vectors in {name!r} are read as {span}")
                continue
            header.append(name)
            if name in index or not vectors.is_number_type(column.type):
                words[first] = {0: f"<{column.type}>"}
                continue
            numbers[first] = vectors.as_numbers(column)[:, None]
            if name in self._partition_names:
                place = f"column {first + 1} ({name!r})"
                notices.append(f"{self.name}: {place} is read from the names of the folders")
        dtype = np.result_type(
            *{block.dtype for block in numbers.values()}, np.float32 if words else np.uint8
        )
        values = np.empty((len(columns[0]), len(header)), dtype, order="F")
        if words:
            values[:, list(words)] = np.nan
        for first, block in numbers.items():
            values[:, first : first + block.shape[1]] = block
        return Table(self.name, values, header, words, notices=tuple(notices))


def read_parquet(path: Path) -> list[Part]:
    return [Part("", lambda: Parquet(str(path), (path.resolve(),)))]


def _wrong_lengths(column: Any, width: int) -> dict[int, str]:
    """Returns the row of the first vector of another length, with the text for its error."""
    lengths = vectors.vector_lengths(column)
    rows = np.flatnonzero((lengths != width) & (lengths != 0))
    return {int(i): f"<a vector of {lengths[i]}, where the first has {width}>" for i in rows[:1]}
