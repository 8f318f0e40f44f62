"""Chooses the columns of a table that are the data."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.documents import suggestion
from pca_conformance.core.errors import InputError
from pca_conformance.inputs.table import Table, counts_up

INDEX_ROWS = 10
"""An unnamed first column that counts this many rows is probably an index, and is refused."""
_CELLS_AT_ONCE = 2**18


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _named(table: Table, wanted: str) -> list[int]:
    width, header = table.values.shape[1], table.header or ()
    span = re.fullmatch(r"(\d{1,9})(?:\s*[-:]\s*(\d{1,9}))?", wanted.strip())
    first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
    if 1 <= first <= last <= width:
        return list(range(first - 1, last))
    found = [j for j, name in enumerate(header) if name == wanted] or [
        j for j, name in enumerate(header) if _fold(name) == _fold(wanted)
    ]
    if len(found) == 1:
        return found
    if found:
        raise InputError(f"{table.name}: {len(found)} columns are named {wanted!r}; give a number")
    entry = re.compile(rf"{re.escape(_fold(wanted))}\[\d+\]")
    if entries := [j for j, name in enumerate(header) if entry.fullmatch(_fold(name))]:
        return entries  # the name of a column of vectors stands for all their entries
    hint = f"; they are numbered 1 to {width}"
    if header and not span:
        hint = suggestion(wanted, [name for name in header[:50] if name])
    raise InputError(f"{table.name}: no column {wanted!r}{hint}")


def _listing(table: Table, columns: Sequence[int]) -> str:
    more = f" and {len(columns) - 5} more" if len(columns) > 5 else ""
    return ", ".join(map(table.column, columns[:5])) + more


def choose_columns(table: Table, wanted: Sequence[str] | None) -> tuple[list[int], list[str]]:
    """Returns the positions of the columns, and a notice of each decision."""
    if wanted:
        wanted = [wanted] if isinstance(wanted, str) else wanted
        return [j for name in wanted for j in _named(table, str(name))], []
    n, width = table.values.shape
    labels = [j for j in sorted(table.words) if table.is_label(j)]
    indexes = [j for j in range(width) if table.is_index(j) and j not in labels]
    kept = sorted(set(range(width)) - {*labels, *indexes})
    if not kept:
        raise InputError(f"{table.name}: no column holds numbers")
    # A separator at the end of each line makes an empty column, which needs no notice.
    labels = [
        j for j in labels if any(table.words[j].values()) or (table.header and table.header[j])
    ]
    notices = []
    if labels:
        notices.append(f"{table.name}: left out {_listing(table, labels)}: no numbers")
    if indexes:
        notices.append(f"{table.name}: left out {_listing(table, indexes)}: row numbers or names")
    first = kept[0]
    if len(kept) > 1 and n > 2 and counts_up(table.values[:, first]):
        counting = f"{table.name}: {table.column(first)} counts the rows"
        if n >= INDEX_ROWS and table.lines and not table.header:
            rest = f"{kept[1] + 1}-{kept[-1] + 1}"
            raise InputError(
                f"{counting}, and may be row numbers or data; leave it out with --columns {rest}, "
                f"or keep it with --columns {first + 1}-{kept[-1] + 1}"
            )
        notices.append(f"{counting} but is taken as data; --columns can leave it out")
    return kept, notices


def take(table: Table, columns: list[int], allow_missing: bool) -> NDArray[Any]:
    """Returns these columns, after checking that every cell in them is a number.

    This is the last use of the table, because the result may take the place of its values.
    """
    table.check_numbers(columns)
    values, chosen = table.values, np.array(columns)
    n, width = values.shape
    step = max(1, _CELLS_AT_ONCE // width)
    is_all = columns == list(range(width))
    if is_all:
        taken = values
    elif table.owns_values and len(columns) <= width:
        taken = values.reshape(-1)[: n * len(columns)].reshape(n, len(columns))
    else:
        taken = np.empty((n, len(columns)), values.dtype)
    for start in range(0, n, step):
        rows = slice(start, start + step)
        block = values[rows] if is_all else values[rows].take(chosen, axis=1)
        wrong = np.isinf(block) if allow_missing else ~np.isfinite(block)
        if wrong.any():
            i, j = np.unravel_index(wrong.argmax(), wrong.shape)
            problem = "is not finite" if np.isinf(block[i, j]) else "is a missing value"
            cure = "fill it in or remove the row"
            raise table.cell_error(start + int(i), columns[j], f"{problem}; {cure}")
        if not is_all:
            taken[rows] = block
    return taken
