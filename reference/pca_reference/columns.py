"""Each column's mean and sum of squares, and their cross products.

All come from one pass, about an origin c that is near the mean:

    mean = c + Σ(x − c)/n        Σ(x − mean)² = Σ(x − c)² − (Σ(x − c))²/n

The subtraction loses nothing while c is within a standard deviation or so of the mean. That is
checked afterwards, as is the range of the squares, and only then is the pass repeated.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pca_reference.blocks import CACHED, Centered, cross, pairwise, spans, tiling
from pca_reference.inputs import LARGEST, Array, Matrix, check_entries, integer

FOLD = 64
"""Rows laid end to end, so that NumPy compares them in long runs."""
Pass: TypeAlias = Callable[[Matrix, Array | None, Array | None], tuple[Array, Array, Array]]
"""From x, c and a unit, either of which may be None, to c and the two sums in that unit."""


@dataclass(frozen=True, eq=False)
class Columns:
    """The first two moments of n rows."""

    n: int
    mean: Array
    residue: Array
    """What rounding took from the mean. At an offset of 1e12 it is up to 6e-5."""
    squares: Array
    """Σ((x − mean)/unit)²"""
    unit: Array
    """A power of two that keeps the squares within range. Dividing by it is exact."""

    @property
    def lengths(self) -> Array:
        """Of the centered columns."""
        return np.sqrt(self.squares) * self.unit

    def divisor(self, ddof: int, name: str = "ddof") -> int:
        return self.n - integer(name, ddof, 0, self.n - 1, (self.n, len(self.mean)))

    def std(self, divisor: int) -> Array:
        return np.sqrt(self.squares / divisor) * self.unit

    def scale(self, divisor: int) -> Array:
        """What z-scores are divided by. A constant column is zero already, and stays so."""
        std = self.std(divisor)
        return np.where(std > 0, std, 1.0)

    def gap(self, other: "Columns") -> Array:
        """From this mean to the other. Nearby means subtract exactly, so the residues count."""
        return (other.mean - self.mean) + (other.residue - self.residue)

    def merge(self, other: "Columns") -> "Columns":
        """Chan, Golub and LeVeque's update: S = S₁ + S₂ + gap²·n₁n₂/n."""
        n, gap = self.n + other.n, self.gap(other)
        unit = unit_for(np.maximum(np.maximum(self.lengths, other.lengths), np.abs(gap)))
        squares = (gap / unit) ** 2 * (self.n * other.n / n)
        for part in (self, other):
            ratio = np.where(part.squares > 0, part.unit / unit, 0)
            squares += part.squares * ratio * ratio
        # Step from the larger part's mean: the rounding error is in proportion to the step.
        base, share = (self, other.n / n) if self.n >= other.n else (other, -self.n / n)
        return Columns(n, *_two_sum(base.mean, base.residue + gap * share), squares, unit)


def unit_for(size: Array | float) -> Array:
    """A power of two near the size."""
    unit: Array = np.ldexp(0.5, np.frexp(size)[1])
    return unit


def in_range(squares: Any) -> Any:
    """Whether a sum of squares is clear of overflow and underflow. False for NaN."""
    return (squares > 1e-200) & (squares < 1e200)


def extremes(x: Matrix, columns: NDArray[np.intp] | None = None) -> tuple[Array, Array]:
    """The least and the greatest entry of these columns, all of whose entries must be valid."""
    blocks = (x[rows] for rows in spans(len(x), max(16, CACHED // x.shape[1] // FOLD * FOLD)))
    if columns is not None:
        blocks = (block.take(columns, axis=1) for block in blocks)
    low, high = pairwise(
        lambda a, b: (np.minimum(a[0], b[0]), np.maximum(a[1], b[1])), map(_extremes, blocks)
    )
    if not (low.min() >= -LARGEST and high.max() <= LARGEST):
        check_entries(x)
    return low, high


def _extremes(block: Matrix) -> tuple[Array, Array]:
    n, p = block.shape
    if block.flags.c_contiguous and n % FOLD == 0:
        block = block.reshape(-1, FOLD * p)
    low, high = block.min(axis=0).reshape(-1, p), block.max(axis=0).reshape(-1, p)
    return low.min(axis=0).astype(np.float64), high.max(axis=0).astype(np.float64)


def measure(x: Matrix) -> Columns:
    return _measure(x, _sum_squares)[0]


def measure_products(x: Matrix) -> tuple[Columns, Array]:
    """For tall data, also the p×p centered cross products, in the columns' units."""
    return _measure(x, _sum_products)


def _measure(x: Matrix, sums: Pass) -> tuple[Columns, Array]:
    n, p = x.shape
    unit = np.ones(p)
    origin, total, second = sums(x, None, None)
    squares = second if second.ndim == 1 else second.diagonal()
    # Constant columns, NaN and infinity all fail this test too, so they need no pass of their own.
    doubtful = np.flatnonzero(~(in_range(squares) & (total * total < squares * (n / 2))))
    if doubtful.size:
        low, high = extremes(x, doubtful)
        if (low < high).any():
            unit[doubtful] = unit_for(high - low)
            origin = origin + sums(x, origin, unit)[1] / n * unit
            origin, total, second = sums(x, origin, unit)
        constant = doubtful[low == high]
        origin[constant], total[constant] = low[low == high], 0
        second[constant] = second[..., constant] = 0
    step = total / n
    second -= total * step if second.ndim == 1 else np.outer(total, step)
    squares = second if second.ndim == 1 else second.diagonal().copy()
    return Columns(n, *_two_sum(origin, step * unit), squares, unit), second


def _sum_squares(x: Matrix, origin: Array | None, unit: Array | None) -> tuple[Array, Array, Array]:
    height, width = tiling(x)
    buffer = np.empty(height * width)
    center = np.empty(x.shape[1]) if origin is None else origin
    shifted = Centered(x, center, scale=unit)

    def tile(rows: slice, columns: slice) -> Array:
        block = shifted.part(buffer, rows, columns)
        return np.array([_sum_down(block), _sum_down(np.square(block, out=block))])

    sums = np.empty((2, x.shape[1]))
    for columns in spans(x.shape[1], width):
        if origin is None:  # Strip by strip, so that a short strip is read from memory just once.
            center[columns] = _near_mean(x[:, columns])
        sums[:, columns] = pairwise(np.add, (tile(rows, columns) for rows in spans(len(x), height)))
    return center, sums[0], sums[1]


def _sum_products(
    x: Matrix, origin: Array | None, unit: Array | None
) -> tuple[Array, Array, Array]:
    center = _near_mean(x) if origin is None else origin
    total, products = pairwise(
        lambda a, b: (a[0] + b[0], a[1] + b[1]),
        ((_sum_down(b), cross(b)) for _, b in Centered(x, center, scale=unit).blocks()),
    )
    return center, total, products


def _sum_down(block: Array) -> Array:
    """NumPy sums contiguous entries pairwise. Across rows, BLAS is quicker and no less accurate."""
    return block.sum(axis=0) if block.flags.f_contiguous else np.ones(len(block)) @ block


def _near_mean(x: Matrix) -> Array:
    """The mean of up to 256 rows, cut to so few bits that whole numbers subtract it exactly."""
    sample = np.asarray(x[:: len(x) // 256 + 1], np.float64)
    mean = _sum_down(sample) / len(sample)
    far: Array = (sample[0] - mean) * 2**20
    return (mean + far) - far


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """Knuth's sum: a + b rounded, and exactly what the rounding lost."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)
