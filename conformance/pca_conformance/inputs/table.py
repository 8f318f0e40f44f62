"""Defines the table into which every format is read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import filterfalse, pairwise
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import InputError
from pca_conformance.inputs.messages import escaped
from pca_conformance.inputs.spelling import is_missing

HEAD_ROWS = 60
HEAD_COLUMNS = 100
"""The layout of a table is judged from this many of its first rows and columns."""

_INDEX_NAME = re.compile(
    r"|#|_|unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1|(.*[ _.])?id|index|idx|obs|no\.?|nr\.?"
    r"|row[ _.]?(names?|number|no|id)?",
    re.IGNORECASE,
)
_ALWAYS_INDEX = re.compile(r"unnamed: 0.*|__index_level_\d+__|", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?totals?\b|(sum|mean|average)\W*$", re.IGNORECASE)
_NUMBER_WITH_UNIT = re.compile(
    r"[-+(]?[$€£¥]? ?[-+]?\d+(?:[ ,.']\d{3})*(?:[.,]\d+)?"
    r"(?: \D{1,8}|[%°€)]\w?|[kcm]?[gm])?"
)


class Row(NamedTuple):
    line: int
    cells: Sequence[str]


def is_index_name(name: str) -> bool:
    return _INDEX_NAME.fullmatch(name) is not None


def counts_up(values: NDArray[Any]) -> bool:
    """Tells whether the values are 0, 1, 2, … or 1, 2, 3, …"""
    start = int(values[0] == 1)
    return bool(values[0] == start and np.array_equal(values, np.arange(len(values)) + start))


def are_identifiers(values: NDArray[Any]) -> bool:
    """Tells whether the values are whole numbers that are all different."""
    return bool((values == np.round(values)).all() and len(np.unique(values)) == len(values))


def _are_distinct(names: Sequence[str]) -> bool:
    """Sorting takes a fraction of the memory of a set."""
    return all(a != b for a, b in pairwise(sorted(names)))


def as_labels(names: Sequence[str]) -> tuple[str, ...] | None:
    """Returns the names, or None if they are empty or only count from 0 or 1, as R's [1,] does."""
    bare = partial(map, methodcaller("strip", "[,]"), names)
    if not any(bare()):
        return None
    if all(map(str.isdecimal, bare())) and counts_up(np.fromiter(map(float, bare()), float)):
        return None
    return tuple(names if all(map(str.isprintable, names)) else map(escaped, names))


@dataclass(frozen=True)
class Table:
    name: str
    """Messages call the table by this name."""
    values: NDArray[Any]
    """A cell with no number is NaN. An array without a header may have any number of axes."""
    header: Sequence[str] | None = None
    words: Mapping[int, Mapping[int, str]] = field(default_factory=dict)
    """These are the cells that hold no number, by column and then by row."""
    lines: Sequence[int] | None = None
    """This gives the line of the file on which each row stands."""
    line_word: str = "row"
    texts: NDArray[Any] | None = None
    """These are the numbers as written. They are kept only for results."""
    notices: tuple[str, ...] = ()
    row_names: Sequence[str] = ()
    """These names were given apart from the cells, as a data frame's index is."""
    is_truncated: bool = False
    """If this is true, the console printed only the first rows or columns."""
    cutoff: float = 0.0
    """If not 0, NaN stands for an entry that was smaller than this, and not printed."""
    owns_values: bool = False
    """If this is true, the values were made for this table, so its last user may overwrite them."""

    def column(self, j: int) -> str:
        named = f" ({self.header[j]!r:.40})" if self.header and self.header[j] else ""
        return f"column {j + 1}{named}"

    def cell_error(self, i: int, j: int, problem: str) -> InputError:
        """Returns an error that names a cell and its content."""
        text = self.words.get(j, {}).get(i, str(self.values[i, j]))
        content = f"{text!r:.60}" if text else "an empty cell"
        line = self.lines[i] if self.lines else i + 1
        place = f"{self.name}, {self.line_word} {line}, {self.column(j)}"
        return InputError(f"{place}: {content} {problem}")

    def is_label(self, j: int) -> bool:
        """Tells whether column j holds only words, or nothing at all."""
        words = self.words.get(j)
        if not words or np.isfinite(self.values[:, j]).any():
            return False
        if all(map(is_missing, words.values())):
            return len(words) == len(self.values) and not any(words.values())
        present = filterfalse(is_missing, words.values())
        return not all(map(_NUMBER_WITH_UNIT.fullmatch, present))  # 5.1 cm is a mistake

    def is_index(self, j: int) -> bool:
        """Tells whether the header of column j shows that it names the rows."""
        if not self.header or self.values.shape[1] == 1:
            return False
        name = self.header[j]
        if _ALWAYS_INDEX.fullmatch(name):
            return bool(name) or (all(self.header[1:2]) if j == 0 else counts_up(self.values[:, j]))
        return is_index_name(name) and (j in self.words or are_identifiers(self.values[:, j]))

    def as_names(self, j: int) -> list[str]:
        """Returns each cell of a column as text, whether it is a word or a number."""
        words = self.words.get(j, {})
        if len(words) == len(self.values):
            return list(words.values())
        return [words.get(i, f"{x:.17g}") for i, x in enumerate(self.values[:, j])]

    def row_labels(self, data_columns: Sequence[int]) -> tuple[str, ...] | None:
        """Returns the names of the rows, from an index or else from a column of distinct words."""
        if labels := as_labels(self.row_names):
            return labels
        others = sorted(set(range(self.values.shape[1])) - set(data_columns))
        for j in [*filter(self.is_index, others), *filter(self.is_label, others)]:
            words = self.words.get(j, {})
            if not self.lines and words:  # Parquet gives only the type of a column of text.
                continue
            if not words and counts_up(self.values[:, j]):
                continue
            names = self.as_names(j)
            if (self.is_index(j) or _are_distinct(names)) and (labels := as_labels(names)):
                return labels
        return None

    def without_total(self) -> "Table":
        """Drop a last row that says it is the sum or the mean of the others, and is."""
        last = len(self.values) - 1
        if last < 2 or not any(_TOTAL.match(cells.get(last, "")) for cells in self.words.values()):
            return self
        numbers = self.values[:, np.isfinite(self.values).all(axis=0)]
        sums, rounding_error = numbers[:-1].sum(axis=0), abs(numbers[:-1]).sum(axis=0) / 100
        if not numbers.size or all(
            (abs(numbers[-1] * k - sums) > rounding_error).any() for k in (1, last)
        ):
            return self
        words = {j: {i: cells[i] for i in cells if i < last} for j, cells in self.words.items()}
        return replace(
            self,
            values=self.values[:-1],
            words={j: cells for j, cells in words.items() if cells},
            texts=None if self.texts is None else self.texts[:-1],
            notices=(*self.notices, f"{self.name}: left out the last row, a total or an average"),
        )

    def check_numbers(self, columns: Sequence[int]) -> None:
        """Refuse the first word among these columns."""
        wrong = (
            (i, j)
            for j in self.words.keys() & columns
            for i, text in self.words[j].items()
            if not is_missing(text)
        )
        if first := min(wrong, default=None):
            i, j = first
            hint = ""
            if _NUMBER_WITH_UNIT.fullmatch(self.words[j][i]):
                hint = "; write it with no unit or thousands separator, and one decimal mark a file"
            raise self.cell_error(i, j, f"is not a number{hint}")
