"""A format gives its tables as parts. A large table is a store, which is read in pieces."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

from pca_conformance.inputs import limits
from pca_conformance.inputs.sparse import SparseTable
from pca_conformance.inputs.table import Table


class Piece(NamedTuple):
    """A range of rows that can be read without the others, also on a cluster."""

    start: int
    stop: int
    file: Path | None = None
    row_group: int = 0


class Store(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def shape(self) -> tuple[int, ...]: ...

    def whole(self) -> Table: ...

    def pieces(self) -> list[Piece]: ...

    def read(self, piece: Piece) -> Iterator[Table]:
        """Yields the rows of a piece, one block at a time."""


class Part(NamedTuple):
    """One of the tables in a source: a sheet, a variable, or a section of printed output."""

    title: str
    read: Callable[[], Table | SparseTable | Store]
    language: str = ""
    library: str = ""
    """The language and the library are given if the source shows what wrote it."""
    is_data: bool = False
    """If this is true, the format says that this part is the data, as AnnData does of X."""
    is_result: bool = True
    """If this is false, the part is read as a result only if it is named or is the only one."""


def block_rows(columns: int) -> int:
    return max(1, limits.BLOCK_BYTES // (8 * columns))


def split_rows(start: int, stop: int, step: int) -> list[Piece]:
    return [Piece(i, min(i + step, stop)) for i in range(start, stop, step)]
