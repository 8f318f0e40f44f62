"""Sparse data is made dense if it is small, and stays sparse if it is large."""

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from pca_conformance.core.errors import InputError
from pca_conformance.core.sparse import SparseRows
from pca_conformance.tables import read_contents, read_data, read_figures

anndata = pytest.importorskip("anndata")

X = np.float32([[1.5, 0, 2], [0, 7, 1], [6, 3, 0], [9, 4, 2]])


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr("pca_conformance.core.sparse.MOST_DENSE_ENTRIES", X.size - 1)


def cells(matrix):
    return anndata.AnnData(matrix, *(pd.DataFrame(index=list(names)) for names in ("abcd", "ghi")))


@pytest.fixture(params=["csr", "csc", "coo", "lil", "AnnData", "backed", "h5ad", "npz", "mtx"])
def source(request, tmp_path):
    kind, matrix = request.param, sparse.csc_matrix(X)
    path = tmp_path / f"x.{kind.replace('backed', 'h5ad')}"
    if kind == "AnnData":
        return cells(matrix)
    if path.suffix == ".h5ad":
        cells(matrix).write_h5ad(path)
        return anndata.read_h5ad(path, backed="r") if kind == "backed" else path
    if kind in ("npz", "mtx"):
        (sparse.save_npz if kind == "npz" else io.mmwrite)(path, matrix)
        return path
    return sparse.csr_array(X).asformat(kind)


def stored_type(source):
    return np.float64 if str(source).endswith(".mtx") else np.float32


def test_small_data_is_made_dense(source):
    values = read_data(source).values
    assert (values.tolist(), values.dtype) == (X.tolist(), stored_type(source))


def test_large_data_stays_sparse(source, large):
    values = read_data(source).values
    assert isinstance(values, SparseRows)
    assert isinstance(values.matrix, sparse.csr_array)
    assert (values.matrix.dtype, values.matrix.indices.dtype) == (np.float64, np.int32)
    assert (values.matrix.toarray().tolist(), values.dtype) == (X.tolist(), stored_type(source))


def test_labels_and_chosen_columns(large):
    data = read_data(cells(sparse.csr_matrix(X)), columns=["i", "1"])
    assert (data.row_labels, data.columns) == (tuple("abcd"), ("i", "g"))
    assert data.values.matrix.toarray().tolist() == X[:, [2, 0]].tolist()


def test_duplicates_are_added_in_a_copy(large):
    matrix = sparse.csr_array(([1.0, 2, 3], [2, 0, 2], [0, 3, 3, 3, 3]), shape=X.shape)
    assert read_data(matrix).values.matrix.data.tolist() == [2, 4]
    assert matrix.data.tolist() == [1, 2, 3]


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_entry_that_is_not_finite(large, value):
    matrix = sparse.csr_matrix(np.where(X == 6, value, X))
    with pytest.raises(InputError, match=rf"row 3, column 1 \('g'\): {value} is not finite"):
        read_data(cells(matrix), allow_missing=True)


@pytest.mark.parametrize(
    ("member", "content"),
    [
        ("indices", [3] * 9),
        ("indices", [2**32] * 9),
        ("indices", [0.5] * 9),
        ("indptr", [0, 9, 0, 0, 0]),
        ("indptr", [0, 9]),
    ],
)
def test_damaged_indices(tmp_path, large, member, content):
    cells(sparse.csr_matrix(X)).write_h5ad(path := tmp_path / "x.h5ad")
    with h5py.File(path, "r+") as file:
        del file["X"][member]
        file["X"][member] = content
    with pytest.raises(InputError, match="X: cannot be read as a sparse matrix: "):
        read_data(path)


def test_the_data_is_not_read_among_the_results(tmp_path, large):
    saved = cells(sparse.csr_matrix(X))
    saved.layers["dense"], saved.layers["sparse"], saved.obsm["X_pca"] = X, saved.X, X[:, :2]
    saved.write_h5ad(path := tmp_path / "x.h5ad")
    assert [array.name for array in read_contents(path).arrays] == ["obsm/X_pca"]
    assert read_contents(f"{path}:X").arrays[0].figures.values.tolist() == X.tolist()
    assert read_figures(f"{path}:layers/sparse", "scores").values.tolist() == X.tolist()
