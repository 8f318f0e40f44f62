"""Holds the cells of one column that are not numbers."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any


class Words(Mapping[int, str]):
    """Maps rows to their text, in a fraction of the memory of a dict. Rows are added in order."""

    __slots__ = ("_rows", "_texts")

    def __init__(self) -> None:
        self._rows, self._texts = array("i"), list[str]()

    def add(self, row: int, text: str) -> None:
        self._rows.append(row)
        self._texts.append(text)

    def __getitem__(self, row: int) -> str:
        place = bisect_left(self._rows, row)
        if place == len(self._rows) or self._rows[place] != row:
            raise KeyError(row)
        return self._texts[place]

    def __iter__(self) -> Iterator[int]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    # The inherited forms of these two would search for each row.
    def values(self) -> Any:
        return iter(self._texts)

    def items(self) -> Any:
        return zip(self._rows, self._texts, strict=True)
