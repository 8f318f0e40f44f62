"""Reads HDF5 files: AnnData's .h5ad, and MATLAB's .mat of version 7.3."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.inputs import limits
from pca_conformance.inputs.arrays import from_array, with_labels
from pca_conformance.inputs.libraries import reading
from pca_conformance.inputs.sparse import SparseTable, compressed, expanded, is_large
from pca_conformance.inputs.stores import Part
from pca_conformance.inputs.table import Table

Nodes = dict[str, Any]
"""These are the groups and datasets of a file, by path."""

_SPARSE = {"csr_matrix": "csr", "csc_matrix": "csc"}
_MATLAB_NUMBERS = ("double", "single", "int", "uint", "logical")
_ANNDATA_AXES = {
    "X": ("obs", "var"),
    "layers/": ("obs", "var"),
    "obs/": ("obs",),
    "obsm/": ("obs",),
    "var/": ("var",),
    "varm/": ("var",),
    "raw/X": ("obs", "raw/var"),
    "raw/var": ("raw/var",),
}
"""By the start of an array's path, these are the data frames that name its rows and columns."""


def is_hdf5(path: Path) -> bool:
    import h5py

    with reading(str(path), "a .mat file"):
        return bool(h5py.is_hdf5(path))


def _nodes(path: Path) -> Nodes:
    """Finds what the file itself stores. It stays open for as long as the nodes are kept."""
    import h5py

    found: Nodes = {}

    def add(title: str, node: Any) -> None:
        if not getattr(node, "external", None) and not getattr(node, "is_virtual", False):
            found[title] = node

    h5py.File(path, "r", locking=False).visititems(add)  # This follows no soft or external link.
    return found


def _attribute(node: Any, key: str) -> str:
    value = node.attrs.get(key, "")
    return value.decode() if isinstance(value, bytes) else str(value)


def _values(name: str, dataset: Any) -> NDArray[Any]:
    limits.check_fits(name, dataset.shape)
    return np.atleast_1d(dataset[()])


def _read(
    name: str, kind: str, table: Callable[..., Table | SparseTable], nodes: Nodes, title: str
) -> Table | SparseTable:
    with reading(name, kind):
        return table(nodes, title, name)


def read_h5ad(path: Path) -> list[Part]:
    """Returns the numeric arrays, except the graphs in obsp and varp. X is the data."""
    kind = "an .h5ad file"
    with reading(str(path), kind):
        nodes = _nodes(path)
        return [
            Part(
                title,
                partial(_read, f"{path}:{title}", kind, _anndata_table, nodes, title),
                is_data=title == "X",
                is_result=_may_be_result(title, node),
            )
            for title, node in nodes.items()
            if _is_anndata_array(nodes, title)
        ]


def _may_be_result(title: str, node: Any) -> bool:
    """X is the data, and so are its large copies and other large sparse matrices."""
    if title in ("X", "raw/X"):
        return False
    if hasattr(node, "dtype"):
        return not (title.startswith("layers/") and is_large(node.shape))
    return not is_large(_shape(node))


def _shape(group: Any) -> tuple[int, ...]:
    return tuple(map(int, group.attrs["shape"]))


def _is_anndata_array(nodes: Nodes, title: str) -> bool:
    node, parent = nodes[title], nodes.get(title.rpartition("/")[0])
    if title.startswith(("obsp/", "varp/")):
        return False
    # The members of a sparse matrix or of a categorical column are not arrays of their own.
    if parent and _attribute(parent, "encoding-type") not in ("", "dict", "dataframe", "raw"):
        return False
    if hasattr(node, "dtype"):
        return node.dtype.kind in "iuf" and bool(node.size)
    return _attribute(node, "encoding-type") in _SPARSE


def _index(name: str, nodes: Nodes, frame: str) -> list[str]:
    if frame not in nodes:
        return []
    title = f"{frame}/{_attribute(nodes[frame], '_index')}"
    index = nodes.get(f"{title}/values", nodes.get(title))
    if not hasattr(index, "dtype"):
        return []
    return [v.decode() if isinstance(v, bytes) else str(v) for v in _values(name, index)]


def _anndata_table(nodes: Nodes, title: str, name: str) -> Table | SparseTable:
    node = nodes[title]
    frames = next((axes for start, axes in _ANNDATA_AXES.items() if title.startswith(start)), ())
    labels = [_index(name, nodes, each) for each in frames]
    if layout := _SPARSE.get(_attribute(node, "encoding-type")):
        members = (_values(name, nodes[f"{title}/{key}"]) for key in ("data", "indices", "indptr"))
        limits.check_fits(name, _shape(node)[:1])
        matrix = compressed(name, layout, _shape(node), *members).tocsr()
        matrix.sum_duplicates()
        return SparseTable(name, matrix, *labels)
    return with_labels(from_array(name, _values(name, node)), *labels)


def read_mat(path: Path) -> list[Part]:
    """Returns the numeric variables, and the numeric fields of structs."""
    kind = "a .mat file"
    with reading(str(path), kind):
        nodes = _nodes(path)
        return [
            Part(
                title.replace("/", "."),
                partial(_read, f"{path}:{title}", kind, _matlab_table, nodes, title),
                language="octave",
            )
            for title, node in nodes.items()
            if not title.startswith("#")  # MATLAB keeps the contents of cells and objects there.
            and _attribute(node, "MATLAB_class").startswith(_MATLAB_NUMBERS)
            and "MATLAB_empty" not in node.attrs
        ]


def _matlab_table(nodes: Nodes, title: str, name: str) -> Table:
    node = nodes[title]
    if "MATLAB_sparse" in node.attrs:
        starts = _values(name, nodes[f"{title}/jc"])
        shape = (int(node.attrs["MATLAB_sparse"]), len(starts) - 1)
        entries, rows = np.zeros(0), np.zeros(0, int)
        if f"{title}/data" in nodes:  # A matrix of zeros has none.
            entries, rows = (_values(name, nodes[f"{title}/{key}"]) for key in ("data", "ir"))
        matrix = compressed(name, "csc", shape, entries, rows, starts)
        return from_array(name, expanded(name, matrix))
    values = _values(name, node).T  # MATLAB stores by columns, so HDF5 shows the axes reversed.
    if values.dtype.names == ("real", "imag"):
        values = values["real"] + 1j * values["imag"]
    return from_array(name, values)
