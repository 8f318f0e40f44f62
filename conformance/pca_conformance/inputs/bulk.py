"""Parses many lines of a large table at once, with Arrow.

Only plain numbers are parsed here. Every other cell is handed back as text, and lines that are not
regular are left to be read one by one, so that the rules and the errors are those of a small table.
Arrow's own CSV reader is not used, because it is slow on a table of many columns.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pca_conformance.inputs.lines import Cursor
from pca_conformance.inputs.spelling import DECIMAL, with_points
from pca_conformance.numerics.figures import Array

_CAN_START_A_NUMBER = np.isin(np.arange(256), list(b"+-.0123456789"))
_CAN_END_A_NUMBER = np.isin(np.arange(256), list(b".0123456789"))


class Block(NamedTuple):
    lines: NDArray[np.int64]
    values: Array
    """These are the cells row after row, with NaN for each that is not a plain number."""
    other_places: list[int]
    other_cells: list[str]
    """These are the cells that are not plain numbers, and their places among the values."""


class BulkReader:
    def __init__(self, cursor: Cursor, separator: str) -> None:
        self._cursor, self._separator = cursor, separator
        self._irregular_until = 0

    def read(self, width: int, decimal_comma: bool) -> Block | None:
        """Takes the next lines, or returns None if they must be read one by one."""
        cursor = self._cursor
        if cursor.count < self._irregular_until:
            return None
        lines, blank = cursor.waiting(), f" \t{self._separator}"
        filled = {i: line for i, line in enumerate(lines, cursor.count + 1) if line.strip(blank)}
        block = _parse(filled, self._separator, width, decimal_comma) if filled else None
        if block:
            cursor.skip_batch()
        else:
            self._irregular_until = cursor.count + len(lines)
        return block


def _parse(lines: dict[int, str], separator: str, width: int, decimal_comma: bool) -> Block | None:
    # Each quoted text is set aside, and a single quotation mark keeps its place.
    text, quoted = "\n".join(lines.values()), list[str]()
    if '"' in text:
        pieces = text.split('"')
        text, quoted = '"'.join(pieces[::2]), pieces[1::2]
        if len(pieces) % 2 == 0 or "\n" in "".join(quoted):
            return None
    if decimal_comma:
        text, separator = with_points(text), with_points(separator)
    cells = _split(text, separator, width)
    if cells is None:
        return None
    is_plain, numbers = _plain_numbers(cells)
    if not is_plain.reshape(-1, width).any(axis=1).all():  # Such a row may be blank.
        return None
    others = _select(cells, ~is_plain).to_pylist()
    if separator == " " and any(len(cell.split()) != 1 for cell in set(others)):
        return None  # Python knows more kinds of space than Arrow.
    if decimal_comma:
        others = list(map(with_points, others))
    if quoted:
        if others.count('"') != len(quoted):
            return None
        texts = iter(quoted)
        others = [next(texts) if cell == '"' else cell for cell in others]
    values = np.full(len(cells), np.nan)
    values[is_plain] = numbers
    return Block(np.fromiter(lines, np.int64), values, np.flatnonzero(~is_plain).tolist(), others)


def _split(text: str, separator: str, width: int) -> Any:
    """Returns all the cells as one Arrow array, or None if a line has another number of them."""
    import pyarrow as pa
    import pyarrow.compute as pc

    content = text.encode(errors="replace")
    whole = _array(pa.large_string(), 1, np.array([0, len(content)], np.int64), content)
    lines = pc.split_pattern(whole, "\n").values
    if separator == " ":
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        rows = pc.split_pattern(lines, separator)
    if (np.diff(np.from_dlpack(rows.offsets)) != width).any():
        return None
    if separator == " " or " " not in text:
        return rows.values
    trim = pc.ascii_ltrim if '"' in text else pc.ascii_trim  # No space may follow a quoted cell.
    return trim(rows.values, " ")


def _plain_numbers(cells: Any) -> tuple[NDArray[np.bool_], NDArray[Any]]:
    """Marks the cells that are plain numbers, and returns their correctly rounded values."""
    import pyarrow as pa
    import pyarrow.compute as pc

    _, offsets, content = cells.buffers()
    ends = np.frombuffer(offsets, np.int64, len(cells) + 1)
    characters = np.frombuffer(content or b" ", np.uint8)
    # The first and the last character nearly always tell, and are much quicker than the pattern.
    is_plain = ends[1:] > ends[:-1]
    is_plain &= _CAN_START_A_NUMBER.take(characters.take(ends[:-1], mode="clip"))
    is_plain &= _CAN_END_A_NUMBER.take(characters.take(ends[1:] - 1, mode="clip"))
    try:
        numbers = _select(cells, is_plain).cast(pa.float64())
    except pa.ArrowInvalid:
        matches = pc.match_substring_regex(cells, f"^{DECIMAL}$")
        is_plain = np.from_dlpack(matches.cast(pa.uint8())) == 1
        numbers = _select(cells, is_plain).cast(pa.float64())
    return is_plain, np.from_dlpack(numbers)


def _select(cells: Any, mask: NDArray[np.bool_]) -> Any:
    import pyarrow as pa

    if mask.all():
        return cells
    return cells.filter(_array(pa.bool_(), len(mask), np.packbits(mask, bitorder="little")))


def _array(kind: Any, length: int, *buffers: NDArray[Any] | Sequence[int]) -> Any:
    """Makes an Arrow array. `pa.array` would import pandas, which takes 45 MB."""
    import pyarrow as pa

    return pa.Array.from_buffers(kind, length, [None, *map(pa.py_buffer, buffers)])
