"""Reads every array of numbers that a printout, a file or an object in memory holds."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pca_conformance.core.contents import Contents, NamedArray
from pca_conformance.core.errors import InputError
from pca_conformance.inputs.arrays import from_memory
from pca_conformance.inputs.figures import (
    figures_of_cells,
    figures_of_table,
    number_columns,
    read_figures,
    row_names,
    typed_parts,
)
from pca_conformance.inputs.messages import escaped, escaping_errors
from pca_conformance.inputs.printouts.headings import (
    ROTATED_VARIANCES,
    Selection,
    are_rotated_variances,
    are_statistics,
    join_names,
    select_arrays,
)
from pca_conformance.inputs.sources import choose, locate, open_parts
from pca_conformance.inputs.stores import Part
from pca_conformance.inputs.table import Table
from pca_conformance.methods.pca.catalog import QUANTITIES
from pca_conformance.numerics.figures import Figures

_NO_NUMBERS = re.compile("no numbers found|no column holds numbers|, not numbers|file is empty")


def _flattened(figures: Figures) -> Figures:
    """Makes a vector of one row or column, and a matrix of a stack of images."""
    values, rows, columns = figures.values, figures.row_labels, figures.column_labels
    shape: tuple[int, ...]
    if values.ndim > 2:
        shape = (len(values), -1)
    elif values.ndim == 2 and 1 in values.shape:
        shape, rows, columns = (-1,), columns if len(values) == 1 else rows, None
    else:
        return figures
    error = figures.rounding_error
    error = np.reshape(error, shape) if np.ndim(error) else error
    return Figures(values.reshape(shape), error, rows, columns)


def _arrays(title: str, table: Table) -> list[NamedArray]:
    """Returns the arrays in a table, which are several if it lists different statistics."""
    place = table.name
    if table.lines and table.line_word == "line":
        place = f"{place}:{table.lines[0]}"
    if not table.values.size:
        return []
    if not (table.header or table.lines):
        return [NamedArray(escaped(title), _flattened(figures_of_table(table)), place)]
    columns = number_columns(table, vector=False)
    header = [table.header[j] if table.header else "" for j in columns]
    names = row_names(table) or [""] * len(table.values)
    selections = [Selection("", range(len(names)), range(len(columns)))]
    if not title or min(len(names), len(columns)) > 1:
        selections = select_arrays(names, header)
    arrays = []
    for heading, rows, chosen in selections:
        figures = figures_of_cells(table, list(rows), [columns[j] for j in chosen], typed=False)
        name = escaped(join_names(title, heading))
        arrays.append(NamedArray(name, _flattened(figures), place))
    return arrays


def _from_parts(name: str, parts: list[Part]) -> Contents:
    contents = Contents(name, [])
    for part in [part for part in parts if part.is_result] or parts[:1]:
        contents.language = contents.language or part.language
        contents.library = contents.library or part.library
        try:
            table = part.read()
            contents.arrays += _arrays(
                part.title, table if isinstance(table, Table) else table.whole()
            )
        except InputError as error:
            if not _NO_NUMBERS.search(str(error)):
                contents.notices.append(escaped(str(error)))
    return contents


def _from_mapping(source: Mapping[Any, Any]) -> Contents:
    contents = Contents("the given arrays", [])
    for key, value in source.items():
        if value is None:
            continue
        if key in QUANTITIES:
            contents.arrays.append(NamedArray(key, read_figures(value, key), quantity=key))
            continue
        try:
            inner = read_contents(value)
        except InputError as error:
            contents.notices.append(escaped(f"{key} was left out: {error}"))
            continue
        contents.arrays += [replace(a, name=join_names(str(key), a.name)) for a in inner.arrays]
        contents.notices += inner.notices
        contents.language = contents.language or inner.language
        contents.library = contents.library or inner.library
    return contents


def _read(source: Any) -> Contents:
    if isinstance(source, Mapping):
        return _from_mapping(source)
    if not isinstance(source, str | os.PathLike):
        return Contents("the array", _arrays("", from_memory("the array", source)))
    if location := locate(source):
        parts = open_parts(location, results=True)
        if location.member is not None:
            parts = [parts[choose(location.name, [part.title for part in parts], location.member)]]
        return _from_parts(location.name, parts)
    if not isinstance(source, str):
        raise InputError(f"{source}: no such file")
    return _from_parts("the text", typed_parts("the text", source, vector=False))


def _leave_out_rotated_variances(contents: Contents) -> None:
    rotated = [
        each
        for each in contents.arrays
        if each.figures.values.ndim == 1
        and are_statistics([each.name])
        and are_rotated_variances(each.name, each.figures.row_labels)
    ]
    if rotated:
        contents.arrays = [each for each in contents.arrays if each not in rotated]
        names = ", ".join(repr(each.name) for each in rotated)
        contents.notices.append(f"{contents.name}: left {names}, since {ROTATED_VARIANCES}")


def _leave_out_lengths_of_unit_vectors(contents: Contents) -> None:
    """Under the loadings of princomp, R prints their squared lengths, which are all 1."""
    heading = {each: each.name.rpartition(": ")[2] for each in contents.arrays}
    sums = [each for each in contents.arrays if heading[each] == "SS loadings"]
    if sums and (abs(sums[0].figures.values - 1) < 0.01).all():
        footer = ("SS loadings", "Proportion Var", "Cumulative Var")
        contents.arrays = [each for each in contents.arrays if heading[each] not in footer]


@escaping_errors()
def read_contents(source: Any) -> Contents:
    """Reads all the arrays in a file, in pasted text, in memory, or in a mapping of those."""
    contents = _read(source)
    _leave_out_rotated_variances(contents)
    _leave_out_lengths_of_unit_vectors(contents)
    if not contents.arrays:
        raise InputError(next(iter(contents.notices), f"{contents.name}: no numbers found"))
    return contents
