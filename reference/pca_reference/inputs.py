"""What the reference accepts."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = ArrayLike | Iterable[ArrayLike]


def as_matrix(x: object, first_row: int = 0) -> Array:
    matrix = np.asarray(x)
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise ValueError(f"expected a 2-D array of rows and columns, got shape {matrix.shape}")
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"expected real numbers, got dtype {matrix.dtype}")
    if not np.isfinite(matrix).all():
        i, j = np.argwhere(~np.isfinite(matrix))[0]
        raise ValueError(f"row {first_row + i}, column {j} is {matrix[i, j]} (counting from 0)")
    return matrix.astype(np.float64, copy=False)


def matrices(x: Any) -> Iterator[Array]:
    whole = hasattr(x, "__array__") or not isinstance(x, Iterable)
    if isinstance(x, list | tuple):
        whole = not x or np.ndim(x[0]) != 2
    n = 0
    for block in [x] if whole else x:
        matrix = as_matrix(block, n)
        n += len(matrix)
        if len(matrix):
            yield matrix
    if not n:
        raise ValueError("the data has no rows")


def divisor(n: int, ddof: int, name: str = "ddof") -> int:
    if not isinstance(ddof, Integral) or not 0 <= ddof < n:
        raise ValueError(f"{name} must be an integer from 0 to {n - 1} for {n} rows, got {ddof!r}")
    return n - ddof
