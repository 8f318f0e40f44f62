"""Reads the Matrix Market format."""

from pathlib import Path

from pca_conformance.inputs import limits
from pca_conformance.inputs.arrays import from_array
from pca_conformance.inputs.libraries import reading
from pca_conformance.inputs.sparse import SparseTable, from_object
from pca_conformance.inputs.stores import Part
from pca_conformance.inputs.table import Table


def read_mtx(path: Path) -> list[Part]:
    def read() -> Table | SparseTable:
        from scipy.io import mminfo, mmread

        name = str(path)
        with reading(name, "a Matrix Market file"):
            limits.check_fits(name, (mminfo(name)[2],))
            matrix = mmread(name)
        return from_object(name, matrix) or from_array(name, matrix)

    return [Part("", read)]
