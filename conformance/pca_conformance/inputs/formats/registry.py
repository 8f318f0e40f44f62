"""The list of file formats. To add one, write its module and give it a line here."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from pca_conformance.core.errors import InputError
from pca_conformance.inputs.formats import (
    hdf5,
    images,
    mat,
    matrix_market,
    npy,
    parquet,
    parquet_folders,
    r_objects,
    workbook,
    zarr,
)
from pca_conformance.inputs.stores import Part


class Format(NamedTuple):
    read: Callable[[Path], list[Part]]
    suffixes: Collection[str] = ()
    """If there are none, a file may have any name."""
    signature: Callable[[Path], bool] = Path.exists
    """This tells from the content whether a file or a folder is in the format."""


def _refuse(path: Path) -> list[Part]:
    raise InputError(f"{path}: {path.suffix} files are not read; save it as CSV, .npy or Parquet")


def _refuse_pickle(path: Path) -> list[Part]:
    raise InputError(
        f"{path}: a pickle is not read, because it can run any code; save the arrays with "
        "np.savez, or load the model in a .py file and name it as file.py:name"
    )


FILE_FORMATS = (
    Format(npy.read_npy, [".npy"]),
    Format(npy.read_npz, [".npz"]),
    Format(matrix_market.read_mtx, [".mtx"]),
    Format(hdf5.read_h5ad, [".h5ad"]),
    Format(hdf5.read_mat, [".mat"], hdf5.is_hdf5),
    Format(r_objects.read_r_objects, [".rds", ".rda", ".rdata"]),
    Format(mat.read_mat, [".mat"], mat.is_binary),
    Format(workbook.read_workbook, [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"]),
    Format(parquet.read_parquet, parquet_folders.SUFFIXES),
    Format(images.read_images, images.SUFFIXES),
    Format(_refuse_pickle, [".pkl", ".pickle", ".joblib", ".pt", ".pth"]),
    Format(_refuse, [".jld2", ".h5", ".gz", ".zip"]),
)
FOLDER_FORMATS = (
    Format(zarr.read_zarr, signature=zarr.is_zarr),
    Format(parquet_folders.read_folder, signature=parquet_folders.has_parts),
    Format(images.read_images),
)


def find_format(path: Path) -> Format | None:
    """Returns the first format that fits. A file that fits none is text."""
    suffix = path.suffix.lower()
    if path.is_dir():
        return next(each for each in FOLDER_FORMATS if each.signature(path))
    if not path.is_file():  # Looking for a signature would use up what a pipe holds.
        if any(suffix in each.suffixes for each in FILE_FORMATS):
            raise InputError(f"{path}: only text is read from a pipe; save it as a file first")
        return None
    if not path.stat().st_size:
        raise InputError(f"{path}: the file is empty")
    named = (each for each in FILE_FORMATS if suffix in each.suffixes or not each.suffixes)
    return next((each for each in named if each.signature(path)), None)
