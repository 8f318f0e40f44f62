"""This module checks data and options. Each error names the value at fault."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[Any]
"""A matrix has two dimensions and any real dtype and layout. It may be mapped from a file."""
Rows: TypeAlias = ArrayLike | Iterable[ArrayLike]
"""Rows come as one matrix, or in blocks."""
T = TypeVar("T")

LARGEST = 1e300
"""This limit on an entry keeps differences and column lengths within the range of float64."""


class EntryError(ValueError):
    """An entry is not a usable number. The arguments are its row, its column and its value."""

    def __str__(self) -> str:
        row, column, value = self.args
        return (
            f"row {row}, column {column} (counting from 0) is {value}: "
            f"expected a finite number of magnitude at most {LARGEST:g}"
        )


def as_matrix(x: object, *, columns: int | None = None) -> Matrix:
    """Check the shape and the dtype, without a copy. Entries are checked as they are summed."""
    matrix = np.asarray(x)
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise ValueError(f"expected a 2-D array of rows and columns, got shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"expected real numbers, got dtype {matrix.dtype}")
    if columns is not None and matrix.shape[1] != columns:
        raise ValueError(f"expected {columns} columns, got shape {matrix.shape}")
    if np.any(mask := getattr(x, "_mask", False)):
        raise EntryError(*np.argwhere(mask)[0], "masked")
    return matrix


def check_entries(x: Matrix) -> None:
    """Name the first entry that is NaN, infinite or too large."""
    step = 1 + 2**16 // x.shape[1]
    for start in range(0, len(x), step):
        good = np.abs(x[start : start + step], dtype=np.float64) <= LARGEST
        if not good.all():
            row, column = np.argwhere(~good)[0]
            raise EntryError(start + row, column, x[start + row, column])


def is_stream(x: object) -> bool:
    """Return whether x holds blocks of rows, rather than one matrix."""
    if isinstance(x, list | tuple):
        return bool(x) and np.ndim(x[0]) == 2
    return isinstance(x, Iterable) and not hasattr(x, "__array__")


def map_blocks(function: Callable[[Matrix], T], x: Any) -> Iterator[T]:
    """Apply a function to each block that has rows. Errors count rows from the first block."""
    n, columns = 0, None
    for block in x if is_stream(x) else [x]:
        try:
            matrix = as_matrix(block, columns=columns)
            if len(matrix):
                yield function(matrix)
        except EntryError as error:
            raise EntryError(n + error.args[0], *error.args[1:]) from None
        n, columns = n + len(matrix), matrix.shape[1]
    if not n:
        raise ValueError("the data has no rows")


def integer(name: str, value: object, least: int, most: int, shape: tuple[int, ...]) -> int:
    """Check an integer option whose range depends on the shape of the data."""
    if isinstance(value, int | np.integer) and value is not True and least <= int(value) <= most:
        return int(value)
    raise ValueError(
        f"{name} must be an integer from {least} to {most} for data of shape {shape}, got {value!r}"
    )


def class_numbers(labels: object, n: int) -> NDArray[np.intp]:
    """Check that each of n rows has a label, and number the classes from 0 in sorted order."""
    given = np.asarray(labels)
    if given.shape not in ((n,), (n, 1)):
        raise ValueError(f"expected one label for each of {n} rows, got shape {given.shape}")
    values = given.ravel().tolist() if given.dtype.kind in "OfU" else []
    for row, label in enumerate(values):
        if label is None or str(label) in ("", "nan", "<NA>", "NaT"):
            raise ValueError(f"the label of row {row} (counting from 0) is missing: {label!r}")
    sortable = given.astype(str) if given.dtype.kind == "O" else given
    names, index = np.unique(sortable.ravel(), return_inverse=True)
    if len(names) == 1:
        raise ValueError(f"all labels are {names[0].item()!r}: expected at least two classes")
    if len(names) == n:
        raise ValueError(f"all {n} labels differ: expected a class with at least two rows")
    return index
