"""Splits columns that are separated by spaces, where names may hold spaces too."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from pca_conformance.inputs.spelling import is_number, is_word
from pca_conformance.inputs.table import HEAD_COLUMNS, HEAD_ROWS, Row

_TOKEN = re.compile(r'"([^"]*)"|(\S+)')


class Line(NamedTuple):
    number: int
    text: str


def tokens(text: str) -> list[str]:
    return [a or b for a, b in _TOKEN.findall(text)] if '"' in text else text.split()


def has_numbers(text: str) -> bool:
    return any(map(is_number, tokens(text[: 30 * HEAD_COLUMNS])))


def _fields(body: Sequence[str], margin: int) -> list[slice] | None:
    """Returns the spans of the columns, or None if some numbers do not line up.

    Everything left of `margin`, where the header starts, is one label.
    """
    filled = [" "] * max(map(len, body))
    for text in body:
        for token in re.finditer(r"\S+", text):
            filled[token.start() : token.end()] = "x" * len(token[0])
    spans = [run.span() for run in re.finditer("x+", "".join(filled))]
    label = [(0, stop) for _, stop in spans if stop <= margin][-1:]
    fields = [slice(*span) for span in label + [span for span in spans if span[1] > margin]]
    for field in fields:
        cells = [text[field].split() for text in body]
        numbers = [sum(map(is_number, cell)) for cell in cells]
        crowded = any(min(3, max(2, len(c))) <= k for c, k in zip(cells, numbers, strict=True))
        if crowded or (not all(cells) and sum(numbers) == sum(map(len, cells))):
            return None
    return fields


def _names(text: str, width: int) -> list[str]:
    """Splits a header. pandas sets names two spaces apart, and NumPy writes a comment."""
    text = text.strip().removeprefix("# ")
    names = re.split(r"\s{2,}", text)
    return names if max(2, width - 1) <= len(names) <= width and '"' not in text else tokens(text)


class Alignment(NamedTuple):
    first_line: float
    """The lines before this one are titles or a header."""
    width: int
    fields: list[slice] | None
    """These are the spans of the columns, if the lines are split by position."""

    def split(self, line: Line) -> Row:
        number, text = line
        if number < self.first_line:
            return Row(number, _names(text, self.width))
        if self.fields:
            return Row(number, [text[field].strip() for field in self.fields])
        return Row(number, tokens(text))


def find_alignment(lines: Callable[[], Iterable[Line]]) -> Alignment:
    """Lines are split at spaces; or by position, where labels such as `Datsun 710` hold some."""
    start = next((i for i, line in enumerate(lines()) if has_numbers(line.text)), None)
    if start is None:
        return Alignment(float("inf"), 0, None)
    pair = [line.text for line in islice(lines(), start, start + 2)]
    if len(pair) == 2 and pair[0][0] == " " != pair[1][0] and is_word(tokens(pair[1])[0]):
        start += 1  # numbered columns, above named rows
    *before, first = islice(lines(), max(0, start - 1), start + 1)
    top = islice(lines(), start, start + HEAD_ROWS)
    head = [tokens(text[: 30 * HEAD_COLUMNS]) for _, text in top]
    labeled = all(cells and is_word(cells[0]) for cells in head)
    if len(first.text) > 30 * HEAD_COLUMNS:
        head = [tokens(first.text)]
    narrowest = min(map(len, head))
    above = before[0].text.rstrip() if before else ""
    flush = labeled and 0 <= len(first.text.rstrip()) - len(above) <= 4
    margin = len(above) - len(above.lstrip()) if flush else 0
    fields = None
    if margin or any(len(cells) > narrowest and any(map(is_word, cells)) for cells in head):
        fields = _fields([line.text for line in islice(lines(), start, None)], margin)
    return Alignment(first.number, len(fields) if fields else narrowest, fields)
