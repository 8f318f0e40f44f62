"""Reads text that is delimited, aligned, or printed by a console."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TextIO

import numpy as np

from pca_conformance.core.errors import InputError
from pca_conformance.inputs.bulk import BulkReader
from pca_conformance.inputs.cells import tabulate
from pca_conformance.inputs.lines import Cursor, Text, split_lines
from pca_conformance.inputs.printouts.aligned import Line, find_alignment
from pca_conformance.inputs.printouts.console import has_numbers, is_printed, sections
from pca_conformance.inputs.printouts.programs import identify_program
from pca_conformance.inputs.printouts.tables import Section, split_arrays
from pca_conformance.inputs.spelling import is_number
from pca_conformance.inputs.stores import Part
from pca_conformance.inputs.table import HEAD_ROWS, Row, Table, counts_up

_INSIDE_A_CELL = re.compile(
    r'"[^"]*"|\x00'
    r"|\[\d*,\d*\]"  # R's [1,] and [,1]
    r"|[^\W\d][,;] [^\W\d]"  # a name such as Doe, John
    r"|^[^\W\d]\w*\|\w+(?=[,; ][^|]+$)(?!,\d+$)"  # a gene such as TP53|7157, but not a|5,1
)
"""These hold marks that separate nothing, and are hidden from the search for the separator."""
_PAIR = re.compile(r"([-+]?\d+),(\d+)(?:[eE][-+]?\d+)?")


def _delimited(name: str, cursor: Cursor, separator: str) -> Iterator[Row]:
    reader = csv.reader(cursor, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield Row(start, cells)
            start = cursor.count + 1  # Meanwhile, lines may have been taken in bulk.
    except csv.Error as error:
        raise InputError(
            f"{name}, line {start}: a quote is left open or misplaced ({error})"
        ) from None


def _separator(lines: Iterable[str]) -> str:
    """Returns the character between the cells, which is a space for aligned columns."""
    from clevercsv import Detector

    # The last of these rows are used, because the first may be titles.
    rows = [line[:1000] for line in islice(lines, HEAD_ROWS) if re.search(r"\d", line)][-10:]
    sample = [_INSIDE_A_CELL.sub("x", row)[:300].strip() for row in rows]
    common = [mark for mark in "\t;|," if 2 * sum(mark in row for row in sample) >= len(sample)]
    if "\t" in common:  # Names often hold the other marks, but never a tab.
        common = ["\t"]
    dialect = Detector().detect("\n".join(sample), delimiters=common) if common else None
    separator = str(dialect.delimiter) if dialect and dialect.delimiter else " "
    if separator == "," and all(map(_has_spaced_comma_number, sample[-2:])):
        return " "
    return separator


def _has_spaced_comma_number(line: str) -> bool:
    """Tells whether spaces set off a number such as 5,1, whose comma then separates nothing."""
    cells = line.split()
    return len(cells) > 1 and any("," in cell.strip(",") and is_number(cell) for cell in cells)


def _is_one_column(name: str, lines: Iterable[str], results: bool) -> bool:
    """Tells whether lines such as 5,1 hold one number each, and not two."""
    filled = [line.strip()[:1000] for line in islice(lines, HEAD_ROWS) if line.strip()]
    headed = "," not in filled[0]
    pairs = [_PAIR.fullmatch(line) for line in (filled[1:] if headed else filled)]
    found = [pair for pair in pairs if pair]
    if len(found) < max(2, len(pairs)):
        return False
    if any(re.match(r"0\d", pair[2]) for pair in found):
        return True
    if not headed or counts_up(np.array([float(pair[1]) for pair in found])):
        return False
    if results:
        return True
    raise InputError(
        f"{name}: {found[0][0]!r} under one name may be one number with a decimal comma, or two; "
        "use decimal points, or name both columns"
    )


def _printed(name: str, section: Section, results: bool) -> Table:
    table = tabulate(name, section.rows, separator=" ", header=section.header, keep_texts=results)
    return replace(
        table, is_truncated=section.is_truncated, cutoff=section.cutoff, row_names=section.row_names
    )


def _printed_sections(lines: Sequence[str], separator: str, results: bool) -> list[Section]:
    """Returns the arrays in a printout, or none if the text is to be read as one plain table."""
    has_marks = is_printed(lines)
    if not has_marks and separator not in (" \t|" if results else " "):
        return []
    found = sections(lines)
    if not results:
        found = [s for s in found if len(s.rows) > 1] or found  # `Rows: 150` is not a table.
        is_cut_up = len(found) == 1 and (found[0].is_wrapped or found[0].is_truncated)
        has_titles = len(found) > 1 and all(f"{s.title}:" in lines for s in found)
        return found if has_marks or is_cut_up or has_titles else []
    is_report = any(s.title and s.rows[0].line > 2 for s in found)
    is_laid_out = any(s.header or s.title or s.is_truncated for s in found)
    if has_marks or is_report or (is_laid_out and (separator == " " or len(found) > 1)):
        return [array for table in found for array in split_arrays(table) if has_numbers(array)]
    return []


def _filled(lines: Iterable[str]) -> Iterator[Line]:
    return (Line(i, line) for i, line in enumerate(lines, 1) if line.strip())


def _plain(text: Text, separator: str, results: bool) -> Table:
    cursor, is_bulk = Cursor(text), text.whole is None
    if separator == " ":
        alignment = find_alignment(partial(_filled, text))
        rows: Iterator[Row] = (
            alignment.split(Line(cursor.count, line)) for line in cursor if line.strip()
        )
        is_bulk = is_bulk and not alignment.fields
    else:
        rows = _delimited(text.name, cursor, separator)
    bulk = BulkReader(cursor, separator) if is_bulk else None
    return tabulate(text.name, rows, separator=separator, keep_texts=results, bulk=bulk)


def read_text(name: str, open_text: Callable[[], TextIO], *, results: bool) -> list[Part]:
    """Returns the tables in a text. For `results` the digits are kept."""
    text = Text(name, open_text, results=results)
    separator = _separator(text)
    if separator == "," and _is_one_column(name, text, results):
        separator = ";"
    if text.whole and (found := _printed_sections(split_lines(text.whole), separator, results)):
        program = identify_program(text.whole)
        return [Part(s.title, partial(_printed, name, s, results), *program) for s in found]
    return [Part("", partial(_plain, text, separator, results))]
