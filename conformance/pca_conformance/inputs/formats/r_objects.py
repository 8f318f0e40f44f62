"""Reads R's .rds and .RData files. Functions and environments in them are passed over."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.inputs import limits
from pca_conformance.inputs.arrays import from_array, with_labels
from pca_conformance.inputs.libraries import reading, require
from pca_conformance.inputs.sparse import compressed, expanded
from pca_conformance.inputs.stores import Part
from pca_conformance.inputs.table import Table

_KIND = "a file saved by R"


def read_r_objects(path: Path) -> list[Part]:
    """Returns the numeric vectors, matrices and data frames, titled as R would select them."""
    rdata = require("rdata", str(path))

    def read(title: str, node: Any) -> Table:
        name = f"{path}:{title}" if title else str(path)
        with reading(name, _KIND):
            return _table(name, node)

    # The parsed tree is used, because rdata's conversion drops the names of a vector.
    with reading(str(path), _KIND), warnings.catch_warnings(action="ignore"):
        defaults = rdata.parser.DEFAULT_ALTREP_MAP
        mended = {**defaults, b"compact_intseq": partial(_sequence, defaults[b"compact_intseq"])}
        root = rdata.parser.parse_file(path, altrep_constructor_dict=mended).object
        library = next((name for name in _classes(root) if name in ("prcomp", "princomp")), "")
        return [
            Part(title, partial(read, title, node), language="r", library=library)
            for title, node in _walk("", root)
        ]


def _sequence(expand: Any, state: Any) -> tuple[Any, NDArray[Any]]:
    """rdata 1.1 loses the last two entries of a falling sequence, such as 10:1."""
    count, start, step = map(int, state.value)
    limits.check_fits("a sequence of R's", (count,))
    return expand(state)[0], (start + step * np.arange(count)).astype(np.int32)


def _type(node: Any) -> str:
    return "NIL" if node is None else str(node.info.type.name)


def _text(node: Any) -> str:
    """Returns a string or a symbol. R marks a string in Latin-1 with the flag 4."""
    node = node.referenced_object or node
    if _type(node) == "SYM":
        node = node.value
    if node.value is None:
        return "NA"
    return str(node.value.decode("latin-1" if node.info.gp & 4 else "utf-8", errors="replace"))


def _pairs(node: Any) -> dict[str, Any]:
    """Returns the entries of a pairlist, which holds attributes, slots or saved variables."""
    found = {}
    while _type(node) == "LIST":
        if node.tag:
            found[_text(node.tag)] = node.value[0]
        node = node.value[1]
    return found


def _strings(node: Any) -> list[str]:
    return [_text(each) for each in node.value] if _type(node) == "STR" else []


def _classes(node: Any) -> list[str]:
    return _strings(_pairs(node.attributes).get("class"))


def _is_numeric(node: Any) -> bool:
    is_number = _type(node) in ("REAL", "INT", "CPLX")
    return is_number and len(node.value) > 0 and "factor" not in _classes(node)


def _walk(title: str, node: Any) -> Iterator[tuple[str, Any]]:
    attributes = _pairs(node.attributes)
    if _is_numeric(node) or _classes(node) in (["dgCMatrix"], ["dgeMatrix"]):
        yield title, node
    elif _type(node) == "VEC" and "data.frame" in _classes(node):
        if any(map(_is_numeric, node.value)):
            yield title, node
    elif _type(node) == "VEC":
        names = _strings(attributes.get("names")) or [""] * len(node.value)
        for i, (name, child) in enumerate(zip(names, node.value, strict=True), 1):
            yield from _walk(_joined(title, "$", name) if name else f"{title}[[{i}]]", child)
    elif _type(node) == "S4":
        for name, child in attributes.items():
            yield from _walk(_joined(title, "@", name), child)
    else:
        for name, child in _pairs(node).items():
            yield from _walk(_joined(title, "$", name), child)


def _joined(title: str, mark: str, name: str) -> str:
    return f"{title}{mark}{name}" if title else name


def _numbers(node: Any) -> NDArray[Any]:
    """R computes with its integers as doubles. NA becomes NaN."""
    values = node.value if _type(node) == "CPLX" else node.value.astype(np.float64)
    return np.array(np.ma.filled(values, np.nan))


def _table(name: str, node: Any) -> Table:
    if _type(node) == "VEC":
        return _data_frame(name, node)
    attributes = _pairs(node.attributes)
    if _type(node) == "S4":
        shape, entries = tuple(map(int, attributes["Dim"].value)), _numbers(attributes["x"])
        if "p" in attributes:
            places = attributes["i"].value, attributes["p"].value
            values = expanded(name, compressed(name, "csc", shape, entries, *places))
        else:
            values = entries.reshape(shape, order="F")
    else:
        shape = tuple(attributes["dim"].value) if "dim" in attributes else (len(node.value),)
        limits.check_fits(name, tuple(map(int, shape)))
        values = _numbers(node).reshape(shape, order="F")
    labels = [_strings(attributes.get("names"))]
    if dimnames := attributes.get("dimnames") or attributes.get("Dimnames"):
        labels = [_strings(each) for each in dimnames.value]
    return with_labels(from_array(name, values), *labels[:2])


def _words(column: Any, n: int) -> list[str]:
    if "factor" in _classes(column):
        levels = ["NA", *_strings(_pairs(column.attributes)["levels"])]
        return [levels[code] for code in np.ma.filled(column.value, 0)]
    return _strings(column) or ["not numeric"] * n


def _data_frame(name: str, node: Any) -> Table:
    attributes = _pairs(node.attributes)
    index = attributes["row.names"]
    rows = _strings(index) or list(map(str, index.value))
    n = len(rows)
    if _type(index) == "INT" and np.ma.is_masked(index.value):  # R stores 1:n as c(NA, -n).
        rows, n = [], abs(int(index.value[1]))
    header: list[str] = []
    blocks, words = [], {}
    for title, column in zip(_strings(attributes["names"]), node.value, strict=True):
        if _is_numeric(column):  # A column may itself be a matrix.
            block = _numbers(column).reshape((n, -1), order="F")
        else:
            block = np.full((n, 1), np.nan)
            words[len(header)] = dict(enumerate(_words(column, n)))
        blocks.append(block)
        width = block.shape[1]
        header += [title] if width == 1 else [f"{title}.{j + 1}" for j in range(width)]
    table = from_array(name, np.hstack(blocks), header)
    return replace(table, words=words, lines=range(1, n + 1), row_names=rows)
