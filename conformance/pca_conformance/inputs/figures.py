"""Reads a result of a PCA, with the precision that its digits show."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import InputError
from pca_conformance.inputs import limits
from pca_conformance.inputs.arrays import from_memory
from pca_conformance.inputs.formats.text import read_text
from pca_conformance.inputs.messages import escaping_errors
from pca_conformance.inputs.precision import (
    parse_figures,
    rounding_error_of_texts,
    rounding_error_of_values,
)
from pca_conformance.inputs.printouts.headings import (
    ROTATED_VARIANCES,
    are_rotated_variances,
    own_heading,
)
from pca_conformance.inputs.sources import choose, locate, open_parts
from pca_conformance.inputs.sparse import SparseTable
from pca_conformance.inputs.stores import Part, Store
from pca_conformance.inputs.table import Table, as_labels, counts_up
from pca_conformance.methods.pca.catalog import AXES, QUANTITIES
from pca_conformance.numerics.figures import Array, Figures

_CUMULATIVE = re.compile(r"\bcum", re.IGNORECASE)
_STARTS_WITH_NUMBERS = re.compile(
    r"\s*(?:[-+−.\d\[(]|c\(|[\w.]*(?:array|tensor)\(|Float\d\d\[|nan|inf)", re.I
)
_SUMMARY_ROWS = ("Standard deviation", "Proportion of Variance")

_SHARES = ("explained_variance_ratio", "components")
_DIAGONALS = ("explained_variance", "singular_values")


def _matching_titles(titles: Sequence[str], quantity: str) -> list[int]:
    """Returns the positions of the titles that name the quantity."""
    plain = [" ".join(re.findall(r"[^\W_]+|%", own_heading(title))) for title in titles]
    for names in (f"^{quantity.replace('_', ' ')}$", *QUANTITIES[quantity].aliases):
        pattern = re.compile(rf"(?<!\w)(?:{names})(?!\w)", re.IGNORECASE)
        found = [i for i, t in enumerate(plain) if pattern.search(t) and not _CUMULATIVE.search(t)]
        if found:
            return found
    return []


def row_names(table: Table) -> Sequence[str]:
    labels = (cells for cells in table.words.values() if len(cells) == len(table.values))
    return list(next(labels, {}).values()) or table.row_names


def _read_part(
    name: str, parts: list[Part], member: str | None, quantity: str
) -> Table | SparseTable | Store:
    titles = [part.title for part in parts]
    if member is None and len(parts) > 1:
        found = _matching_titles(titles, quantity)
        if not found and quantity in ("components", "scores"):
            found = [i for i, title in enumerate(titles) if not title]
        found = [i for i in found if ": " not in titles[i]] or found
        # SPSS repeats its columns for the extracted components. The first are the complete ones.
        tables = {titles[i].partition(": ")[0] if ": " in titles[i] else i for i in found}
        if len(tables) == 1 and len({titles[i] for i in found}) == len(found):
            return parts[found[0]].read()
    return parts[choose(name, titles, member)].read()


def typed_parts(name: str, text: str, *, vector: bool) -> list[Part]:
    """Returns the tables in text that was typed or pasted in place of a file's name."""
    if "\n" not in text.strip():
        if not _STARTS_WITH_NUMBERS.match(text) or re.search(
            r"\.(?!e[-+\d])[a-z]{2,}(:.*)?$", text, re.I
        ):
            raise InputError(f"{text.strip()[:200]}: no such file, and not a list of numbers")
        if re.fullmatch(r"[-+]?\d+,\d+(\s+[-+]?\d+,\d+)+", text.strip()) or (
            vector and re.fullmatch(r"[^.;]*,[^.]*;[^.]*\d", text)
        ):
            raise InputError(f"{name}: these may be decimal commas; type decimal points")
        if not re.search(r"[\[(]", text):
            text = f"[{text}]"
    return read_text(name, partial(io.StringIO, text, newline=None), results=True)


def _is_row_numbers(table: Table, columns: list[int], vector: bool) -> bool:
    """A first column of 1, 2, 3 beside fractions is taken as row numbers."""
    first, rest = table.values[:, columns[0]], table.values[:3, columns[1:]]
    if len(columns) < 2 or len(first) < 2 or not table.lines or not counts_up(first):
        return False
    return (vector and len(columns) == 2) or (len(first) > 2 and bool((rest != rest.round()).any()))


def number_columns(table: Table, *, vector: bool) -> list[int]:
    """Returns the columns that are not labels or row numbers."""
    n, width = table.values.shape
    columns = list(range(width))
    if table.header or n > 1:
        labels = set(filter(table.is_label, table.words))
        columns = [j for j in columns if j not in labels and not table.is_index(j)]
    elif width > 1 and table.is_label(0):
        columns = columns[1:]
    if not columns:
        raise InputError(f"{table.name}: no column holds numbers")
    if _is_row_numbers(table, columns, vector):
        columns = columns[1:]
    return columns


def _select_cells(table: Table, quantity: str) -> tuple[list[int], list[int]]:
    """Returns the rows and the columns that hold the quantity."""
    n, vector = len(table.values), len(AXES[quantity]) < 2
    rows, columns = list(range(n)), number_columns(table, vector=vector)
    if not vector:
        return rows, columns
    names = row_names(table)
    if n > 1 and (len(columns) > 1 or _SUMMARY_ROWS[0] in names):
        if len(found := _matching_titles(names, quantity)) == 1:
            return found, columns
        header = [table.header[j] for j in columns] if table.header else []
        if len(found := _matching_titles(header, quantity)) == 1:
            return rows, [columns[found[0]]]
        if n == 2 and not table.header and counts_up(table.values[0, columns]):
            return [1], columns
    return rows, columns


def _from_cells(table: Table, rows: list[int], columns: list[int], typed: bool) -> Figures:
    words = table.words
    if len(rows) < len(table.values):
        chosen = set(rows)
        words = {j: {i: w for i, w in cells.items() if i in chosen} for j, cells in words.items()}
    replace(table, words=words).check_numbers(columns)
    if typed and (gaps := [(i, j) for j in words for i in words[j] if not words[j][i]]):
        raise table.cell_error(*gaps[0], "stands between two commas")
    cells, values = np.ix_(rows, columns), table.values
    if (len(rows), len(columns)) != values.shape:
        values = values[cells]
    if table.texts is None:
        return Figures(values.astype(np.float64, copy=False), rounding_error_of_values(values))
    texts, names = table.texts[cells], row_names(table)
    if len(rows) == 1 and names and names[rows[0]] in _SUMMARY_ROWS:
        return Figures(values, _r_summary_error(names[rows[0]], texts, values))
    rounding_error = rounding_error_of_texts(texts, values, typed=typed)
    if table.cutoff:
        blank = np.isnan(values)
        return Figures(np.where(blank, 0.0, values), np.where(blank, table.cutoff, rounding_error))
    return Figures(values, rounding_error)


def _r_summary_error(row: str, texts: NDArray[Any], values: Array) -> Array:
    """R gives each column its own decimals, after prcomp has rounded proportions to five."""
    error = np.array(parse_figures(texts).rounding_error)
    if values.any():
        error[values == 0] = np.minimum(error[values == 0], error[values != 0].max())
    if row == _SUMMARY_ROWS[1] and np.array_equal(values.round(5), values):
        return np.where(error > 6e-6, error + 5e-6, 5e-6)
    return error


def _diagonal(figures: Figures) -> Figures:
    """Octave's `eig` and `svd` give their values as a diagonal matrix."""
    values = figures.values
    if values.ndim != 2 or min(values.shape) < 2:
        return figures
    if np.count_nonzero(values) > np.count_nonzero(values.diagonal()):
        return figures
    return Figures(values.diagonal(), figures.rounding_errors.diagonal(), figures.column_labels)


def _limit_error_of_shares(figures: Figures) -> Figures:
    """Ratios and components are never rounded to whole numbers, so 1 does not mean 0.5 to 1.5."""
    values = figures.values
    if np.max(figures.rounding_error) <= 0.05 or not np.isin(values, (-1, 0, 1, 100)).all():
        return figures
    error = np.minimum(figures.rounding_error, 0.05 * max(1, values.max()))
    return replace(figures, rounding_error=error)


def _reshape(name: str, figures: Figures, quantity: str) -> Figures:
    values, axes = figures.values, len(AXES[quantity])
    long_axes = sum(length > 1 for length in values.shape)
    shape: tuple[int, ...] = values.shape
    rows, columns = figures.row_labels, figures.column_labels
    if quantity == "n_components" and values.size == 1 and float(values.flat[0]).is_integer():
        return Figures(values.reshape(()))
    if axes == 0 and values.size == 1 and quantity != "n_components":
        shape = ()
    elif axes == 1 and long_axes <= 1:
        if values.ndim == 2 and len(values) == 1:
            rows = columns
        shape, columns = (values.size,), None
    elif axes == 2 and values.ndim < 2:
        shape, rows, columns = (1, -1), None, rows
    elif axes == 2 and values.ndim <= 3:
        # A stack of eigenfaces, or of reconstructed images, has one in each row.
        shape = (len(values), -1)
    else:
        wanted = ("one whole number", "one row or one column of numbers", "a matrix")[axes]
        found = "×".join(map(str, shape)) + " numbers" if values.size > 1 else values.flat[0]
        raise InputError(f"{name}: {quantity} should be {wanted}, not {found}")
    error = figures.rounding_error
    error = np.reshape(error, shape) if np.ndim(error) else float(error)
    return Figures(values.reshape(shape), error, rows, columns)


@escaping_errors()
def read_figures(source: Any, quantity: str) -> Figures:
    """Read one quantity from a file, from typed or pasted text, or from memory."""
    typed = False
    table: Table | SparseTable | Store
    if not isinstance(source, str | os.PathLike):
        table = from_memory(quantity, source)
    elif not (location := locate(source)):
        if not isinstance(source, str):
            raise InputError(f"{source}: no such file")
        name, typed = f"{quantity} {source.strip()[:40]!r}", "\n" not in source.strip()
        parts = typed_parts(name, source, vector=len(AXES[quantity]) == 1)
        table = _read_part(name, parts, None, quantity)
    else:
        parts = open_parts(location, results=True)
        table = _read_part(location.name, parts, location.member, quantity)
    if isinstance(table, SparseTable):
        table = table.whole()
    if isinstance(table, Table):
        return _from_table(table, quantity, typed)
    if AXES[quantity][:1] == "n" and limits.is_streamed(table.shape):
        blocks = partial(_in_blocks, table, quantity)
        return replace(next(blocks()), blocks=blocks)
    return _from_table(table.whole(), quantity, typed)


def _in_blocks(store: Store, quantity: str) -> Iterator[Figures]:
    for piece in store.pieces():
        for table in store.read(piece):
            yield _from_table(table, quantity, typed=False)


def figures_of_cells(table: Table, rows: list[int], columns: list[int], *, typed: bool) -> Figures:
    """Returns some rows and columns of a table, with their rounding errors and labels."""
    figures = _from_cells(table, rows, columns, typed)
    if labels := table.row_labels(columns):
        figures = replace(figures, row_labels=tuple(labels[i] for i in rows))
    if table.header:
        figures = replace(figures, column_labels=as_labels([table.header[j] for j in columns]))
    return figures


def figures_of_table(table: Table) -> Figures:
    """Returns the whole of an array that has no header."""
    rounding_error = rounding_error_of_values(np.atleast_1d(table.values))
    values = table.values.astype(np.float64, copy=False)
    return Figures(values, rounding_error, as_labels(table.row_names))


def _from_table(table: Table, quantity: str, typed: bool) -> Figures:
    if not table.values.size:
        raise InputError(f"{table.name}: no numbers found")
    if table.header or table.lines:
        figures = figures_of_cells(table, *_select_cells(table, quantity), typed=typed)
    else:
        figures = figures_of_table(table)
    if quantity in _DIAGONALS:
        figures = _diagonal(figures)
    figures = _reshape(table.name, figures, quantity)
    if AXES[quantity] == "k" and are_rotated_variances("", figures.row_labels):
        raise InputError(f"{table.name}: {ROTATED_VARIANCES}; give the unrotated ones")
    return _limit_error_of_shares(figures) if quantity in _SHARES else figures
