"""Working through a matrix a block at a time, so that it is never copied whole."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pca_reference.inputs import Array, Matrix, T

CACHED = 2**16
"""Entries in a block that stays in a core's own cache through several elementwise steps."""
MULTIPLIED = 2**19
"""Entries in a block that is large enough for BLAS to multiply at full speed."""
NARROW = 12
"""Along rows shorter than this, NumPy's loops spend their time starting and stopping."""
ALL = slice(None)


def spans(length: int, step: int) -> Iterator[slice]:
    return (slice(start, start + step) for start in range(0, length, step))


def pairwise(merge: Callable[[T, T], T], items: Iterable[T]) -> T:
    """Merge as a balanced tree: rounding errors and memory grow as the logarithm of the count."""
    stack: list[T] = []
    for count, item in enumerate(items, 1):
        while count % 2 == 0:
            item, count = merge(stack.pop(), item), count // 2
        stack.append(item)
    return reduce(merge, stack)


def runs_down(x: Matrix) -> bool:
    """Whether NumPy's inner loops should run down the columns."""
    return x.shape[1] < NARROW or abs(x.strides[0]) < abs(x.strides[1])


def tiling(x: Matrix) -> tuple[int, int]:
    """The height and width of a cached block. Its height limits how long a running sum gets."""
    n, p = x.shape
    height = min(n, 4096 if runs_down(x) else 256)
    return height, min(p, CACHED // height)


def aligned(size: int) -> Array:
    """An empty vector that starts on a cache line, where vector stores are twice as fast."""
    memory = np.empty(size + 7)
    start = -memory.__array_interface__["data"][0] % 64 // 8
    return memory[start : start + size]


@dataclass(frozen=True, eq=False)
class Centered:
    """The matrix (x − mean − residue) / scale in float64. A part that is None is left out."""

    x: Matrix
    mean: Array | None = None
    residue: Array | None = None
    scale: Array | None = None

    @property
    def wide(self) -> bool:
        return len(self.x) < int(self.x.shape[1])

    def fill(self, out: Array, rows: slice, columns: slice) -> Array:
        """Write some rows and columns into an array of their shape."""
        x = self.x[rows, columns]
        if self.mean is not None and x.dtype == np.float64 and x.shape[1] >= NARROW:
            np.subtract(x, self.mean[columns], out=out)
        else:  # A plain copy is the quickest way to change the dtype or the layout.
            out[...] = x
            if self.mean is not None:
                out -= self.mean[columns]
        if self.residue is not None:
            out -= self.residue[columns]
        if self.scale is not None:
            out /= self.scale[columns]
        return out

    def part(self, buffer: Array, rows: slice, columns: slice) -> Array:
        """Some rows and columns, at the start of a flat buffer."""
        x = self.x[rows, columns]
        out = buffer[: x.size].reshape(x.shape, order="F" if runs_down(self.x) else "C")
        return self.fill(out, rows, columns)

    def whole(self) -> Array:
        n, p = self.x.shape
        out = np.empty_like(self.x, dtype=np.float64)
        if out.flags.c_contiguous:
            for rows in spans(n, 1 + CACHED // p):
                self.fill(out[rows], rows, ALL)
        else:
            for columns in spans(p, 1 + CACHED // n):
                self.fill(out[:, columns], ALL, columns)
        return out

    def blocks(self) -> Iterator[tuple[slice, Array]]:
        """Row blocks of the matrix or, if it is wide, of its transpose. Each overwrites the last.

        So a wide matrix is just a tall one to whatever multiplies these blocks.
        """
        short, long = sorted(self.x.shape)
        step = min(long, 8192, max(MULTIPLIED // short, short))
        buffer = aligned(step * short)
        for span in spans(long, step):
            block = self.part(buffer, ALL, span).T if self.wide else self.part(buffer, span, ALL)
            yield span, block

    def times(self, right: Array) -> Array:
        """The matrix product."""
        if self.wide:
            return pairwise(np.add, (block.T @ right[span] for span, block in self.blocks()))
        product = np.empty((len(self.x), right.shape[1]))
        for span, block in self.blocks():
            np.matmul(block, right, out=product[span])
        return product
