"""Converts rows of text cells to a table of numbers."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np

from pca_conformance.core.errors import InputError
from pca_conformance.inputs.bulk import Block, BulkReader
from pca_conformance.inputs.header import find_header, unequal_rows
from pca_conformance.inputs.spelling import (
    is_number,
    number_text,
    shows_thousands,
    with_points,
    without_thousands,
)
from pca_conformance.inputs.table import (
    HEAD_COLUMNS,
    HEAD_ROWS,
    Row,
    Table,
)
from pca_conformance.inputs.words import Words

HEAD_CELLS = 100_000
"""Of a very wide table, fewer rows are used to judge the layout."""
TEXTS_KEPT = 100_000
"""The text of at most this many cells is kept. In a larger table the values show the precision."""

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_PLAIN_WORD = re.compile(r"(?!nan|inf)[a-z]|$", re.IGNORECASE)
"""A cell that starts like this cannot be a number."""


def _has_decimal_commas(where: str, body: Sequence[Row], separator: str) -> bool:
    """Tells whether commas mark the decimals. Below 1,200.5 the comma of 1,100 does not."""
    commas: list[tuple[int, str]] = []
    points, marks = 0, set[bool]()
    for column in zip_longest(*(row.cells[:HEAD_COLUMNS] for row in body), fillvalue=""):
        cells = [cell.strip() for cell in column]
        shown = [m for m in (False, True) if any(shows_thousands(cell, m) for cell in cells)]
        marks.update(shown)
        for row, cell in zip(body, cells, strict=True):
            if "," in cell and number_text(cell, decimal_comma=True):
                if not any(without_thousands(cell, mark) for mark in shown):
                    commas.append((row.line, cell))
            elif (
                "." in cell
                and number_text(cell)
                and not (True in shown and without_thousands(cell, True))
            ):
                points += 1
    if points > len(commas):
        return False
    if separator != ";" and commas and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        line, cell = min(commas)
        raise InputError(
            f"{where} {line}: the comma in {cell!r} may mark decimals or thousands; "
            "save the file with decimal points and no thousands separator"
        )
    if marks and not commas:
        return all(marks)
    return bool(commas) or separator == ";"


def tabulate(
    name: str,
    rows: Iterable[Row],
    *,
    separator: str = "",
    line_word: str = "line",
    header: Sequence[str] | None = None,
    keep_texts: bool = False,
    bulk: BulkReader | None = None,
) -> Table:
    """Finds the header, unless one is given (an empty one for none), and converts the rest.

    `bulk` reads from the same lines as `rows`, and takes all those that it can.
    """
    where = f"{name}, {line_word}"
    filled = iter(rows) if header is not None else (r for r in rows if any(map(str.strip, r.cells)))
    head: list[Row] = []
    for row in islice(filled, HEAD_ROWS):
        head.append(row)
        if len(head) > 3 and len(head) * len(row.cells) > HEAD_CELLS:
            break
    if not head:
        raise InputError(f"{name}: the file is empty")
    with_numbers = [row for row in head if any(map(is_number, row.cells[:HEAD_COLUMNS]))]
    if not with_numbers:
        line, last = head[-1]
        raise InputError(f"{name}: no numbers found; {line_word} {line} is {list(last)!r:.80}")
    widths = Counter(len(row.cells) for row in with_numbers)
    width = max(
        widths, key=lambda w: (widths[w], w - 1 == len(head[0].cells) or w == len(head[0].cells))
    )
    notices: list[str] = []
    if header is None:
        header, head, notices = find_header(name, line_word, head, width, separator == " ")
    decimal_comma = _has_decimal_commas(where, head, separator)
    model = next((row for row in head if len(row.cells) == width), head[0])
    cells = _Cells(where, width, model, decimal_comma, keep_texts)
    for row in head:
        cells.add_row(row)
    for row in filled:
        cells.add_row(row)
        while bulk and cells.texts is None and (block := bulk.read(width, decimal_comma)):
            cells.add_block(block)
    table = cells.table(name, line_word)
    return replace(table, header=header or None, notices=tuple(notices)).without_total()


class _Cells:
    """Collects the rows of data. An error shows `model` as a row of the right width."""

    def __init__(
        self, where: str, width: int, model: Row, decimal_comma: bool, keep_texts: bool
    ) -> None:
        self.where, self.width, self.model, self.decimal_comma = where, width, model, decimal_comma
        self.values, self.lines = array("d"), array("q")
        self.words: dict[int, Words] = defaultdict(Words)
        self.grouped: set[int] = set()
        """These columns hold a number that shows a thousands separator."""
        self.texts: list[str] | None = [] if keep_texts else None

    def _unusual(self, place: int, cell: str) -> str | None:
        """Returns the digits of a cell that is not a plain number, or else keeps it as a word."""
        i, j = divmod(place, self.width)
        cell, spelled = cell.strip(), None
        if not _PLAIN_WORD.match(cell):
            spelled = number_text(cell, self.decimal_comma)
            if shows_thousands(cell, self.decimal_comma):
                self.grouped.add(j)
        if spelled is None:
            self.words[j].add(i, cell)
        return spelled

    def add_row(self, row: Row) -> None:
        width, values, start = self.width, self.values, len(self.values)
        if len(row.cells) < width or any(row.cells[width:]):
            raise unequal_rows(self.where, row, self.model)
        cells = row.cells[:width]
        self.lines.append(row.line)
        joined = "\n".join(cells)
        plain = with_points(joined).split("\n") if self.decimal_comma else list(cells)
        if len(plain) != width:
            plain = [""] * width
        elif "_" in joined:  # `float` would read 1_2 as twelve
            plain = ["" if "_" in cell else cell for cell in plain]
        rest = iter(plain)
        while True:
            try:
                values.extend(map(float, rest))
                break
            except ValueError:  # `extend` has kept the numbers before it
                j = len(values) - start
                plain[j] = self._unusual(len(values), cells[j]) or "nan"
                values.append(float(plain[j]))
        if len(values) > TEXTS_KEPT:
            self.texts = None
        if self.texts is not None:
            self.texts += [number_text(cell) or "nan" for cell in plain]

    def add_block(self, block: Block) -> None:
        start = len(self.values)
        self.lines.frombytes(block.lines.tobytes())
        self.values.frombytes(block.values.tobytes())
        shared: dict[str, str] = {}  # Equal words then take the memory of one.
        for place, cell in zip(block.other_places, block.other_cells, strict=True):
            if spelled := self._unusual(start + place, shared.setdefault(cell, cell)):
                self.values[start + place] = float(spelled)

    def _read_thousands(self, j: int) -> None:
        words, self.words[j] = self.words[j], Words()
        for i, word in words.items():
            if digits := without_thousands(word, self.decimal_comma):
                self.values[i * self.width + j] = float(digits)
                if self.texts is not None:
                    self.texts[i * self.width + j] = digits
            else:
                self.words[j].add(i, word)

    def table(self, name: str, line_word: str) -> Table:
        for j in self.grouped & self.words.keys():
            self._read_thousands(j)
        shape = (len(self.lines), self.width)
        return Table(
            name,
            np.frombuffer(self.values).reshape(shape),
            words={j: cells for j, cells in self.words.items() if cells},
            lines=self.lines,
            line_word=line_word,
            texts=None if self.texts is None else np.array(self.texts).reshape(shape),
            owns_values=True,
        )
