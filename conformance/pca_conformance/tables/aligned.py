"""Columns separated by spaces, where names may hold spaces too."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pca_conformance.tables.layout import HEAD_COLUMNS, HEAD_ROWS, Row
from pca_conformance.tables.spelling import is_number, is_word

_TOKEN = re.compile(r'"([^"]*)"|(\S+)')


class Line(NamedTuple):
    number: int
    text: str


def tokens(text: str) -> list[str]:
    return [a or b for a, b in _TOKEN.findall(text)] if '"' in text else text.split()


def has_numbers(text: str) -> bool:
    return any(map(is_number, tokens(text[: 30 * HEAD_COLUMNS])))


def _fields(body: Sequence[str]) -> list[slice]:
    """The runs of positions that some line fills."""
    filled = [" "] * max(map(len, body))
    for text in body:
        for token in re.finditer(r"\S+", text):
            filled[token.start() : token.end()] = "x" * len(token[0])
    return [slice(*run.span()) for run in re.finditer("x+", "".join(filled))]


def split_aligned(lines: Sequence[Line]) -> Iterator[Row]:
    """Split at spaces; or by position, where labels such as `Datsun 710` make that uneven."""
    start = next((i for i, line in enumerate(lines) if has_numbers(line.text)), len(lines))
    head = [
        tokens(line.text) for line in lines[start : start + HEAD_ROWS] if len(line.text) < 10**4
    ]
    widths = {len(cells) for cells in head}
    fields = None
    if any(len(cells) > min(widths) and any(map(is_word, cells)) for cells in head[1:] or head) or (
        len(widths) > 1 and all(is_word(cells[0]) for cells in head)
    ):
        body = [line.text for line in lines[start:]]
        fields = _fields(body)
        cut = (text[field].split() for text in body for field in fields)
        if any(len(cell) > 1 and all(map(is_number, cell)) for cell in cut):
            fields = None  # they are not aligned
    width = len(fields) if fields else max(widths, default=0)
    for i, (number, text) in enumerate(lines):
        if i < start:
            names = re.split(r"\s{2,}", text.strip().removeprefix("# "))
            fits = len(names) in (width, width - 1) and len(names) > 1
            yield Row(
                number, names if fits and '"' not in text else tokens(text.removeprefix("# "))
            )
        else:
            yield Row(number, [text[field].strip() for field in fields] if fields else tokens(text))
