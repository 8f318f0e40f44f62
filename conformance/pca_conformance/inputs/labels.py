"""Reads the class of each row, from a column of the data, a file of its own, or an array."""

import csv
import os
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.core.documents import read_bytes, suggestion
from pca_conformance.core.errors import InputError
from pca_conformance.inputs.table import Table
from pca_conformance.numerics.figures import Index
from pca_reference.inputs import class_numbers


def label_column(table: Table, labels: Any) -> int | None:
    """`labels` may name a column. If it is True, a lone column of repeated words is meant."""
    if labels is True:
        words = [j for j in table.words if table.is_label(j)]
        repeated = [j for j in words if 1 < len({*table.words[j].values()}) < len(table.values)]
        return repeated[0] if len(repeated) == 1 else None
    if not isinstance(labels, str) or os.path.exists(labels):  # noqa: PTH110
        return None
    header = [name.strip().casefold() for name in table.header or ()]
    if labels.strip().casefold() not in header:
        hint = suggestion(labels, list(table.header[:50])) if table.header else ""
        raise InputError(f"{labels}: no such file, and no such column in {table.name}{hint}")
    return header.index(labels.strip().casefold())


def of_column(table: Table, j: int) -> Index:
    return numbered(f"{table.name}, {table.column(j)}", table.as_names(j), len(table.values))


def read_labels(source: Any, n: int) -> Index:
    if not isinstance(source, str | os.PathLike):
        return numbered("the labels", source, n)
    path = Path(source)
    if path.suffix.lower() == ".npy":
        try:
            return numbered(str(path), np.load(path), n)
        except (ValueError, OSError, EOFError) as error:
            raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    # A label only has to equal those of its class, so the encoding hardly matters.
    content = read_bytes(path, 2**28)
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    lines = content.decode("utf-16" if is_wide else "utf-8-sig", "backslashreplace").splitlines()
    separator = next((each for each in "\t;" if any(each in line for line in lines[:3])), ",")
    rows = [row for row in csv.reader(lines, delimiter=separator) if any(map(str.strip, row))]
    cells = rows[0] if len(rows) == 1 else [row[-1] for row in rows]
    return numbered(str(path), cells[1:] if len(cells) == n + 1 else cells, n)


def numbered(name: str, labels: Any, n: int) -> Index:
    if isinstance(labels, list) and all(isinstance(each, str) for each in labels):
        labels = ["" if each.strip() in ("NA", "NaN") else each.strip() for each in labels]
    try:
        return class_numbers(labels, n)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
