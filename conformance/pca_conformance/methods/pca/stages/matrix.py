"""A matrix of data, with the statistics of its columns."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import pca_reference
from pca_conformance.core.dataset import Stream
from pca_conformance.core.sparse import SparseRows
from pca_conformance.numerics import bounds
from pca_conformance.numerics.figures import Array, Index, ShapeError
from pca_reference.fast import truncated
from pca_reference.fast.blocks import Centered, spans

IMPLICIT_OFFSET = 1000
"""Up to this offset, subtracting the mean after one product costs at most three digits."""


class DataMatrix:
    """Missing entries take no part in the statistics."""

    def __init__(self, values: NDArray[Any] | Stream) -> None:
        self.values = values
        self.n, self.p = values.shape
        self.is_streamed = not isinstance(values, np.ndarray)
        self.is_sparse = isinstance(values, SparseRows)
        self.missing_mask: NDArray[np.bool_] | None = None
        self.counts: Array | int = self.n
        """So many entries of each column are not missing."""
        self._filled = values
        if isinstance(values, np.ndarray) and np.isnan(values.min()):
            self.missing_mask = np.isnan(values)
            self.counts = self.n - self.missing_mask.sum(axis=0).astype(float)
            means = np.nansum(values, axis=0, dtype=float) / np.maximum(self.counts, 1)
            self._filled = np.where(self.missing_mask, means, values)
        mean, std = _mean_and_std(self._filled)
        self.mean: Array = mean
        self.spread: Array = std * np.sqrt(self.n / np.maximum(self.counts, 1))
        """This is the std with divisor n."""
        self.rms: Array = np.hypot(self.mean, self.spread)
        self.constant = self.spread == 0

    @cached_property
    def offset(self) -> float:
        """This is the largest |mean| / std of a column."""
        varies = ~self.constant
        return float(np.max(abs(self.mean[varies]) / self.spread[varies], initial=0))

    @cached_property
    def repetition(self) -> float:
        """R is the largest √Σc² of a column, over the counts c of terms that a float32 sum of the
        column, or of its squares, cannot tell apart."""
        if not isinstance(self._filled, np.ndarray):
            return float(self.n)
        varies, z = self._some_z_scores
        ulp = bounds.EPS32 * self.n
        largest = max(
            _equal_pairs(z * (self.spread / self.rms)[varies] / ulp), _equal_pairs(z * z / ulp)
        )
        return float(self.n if self.rms[self.constant].any() else math.sqrt(largest))

    @cached_property
    def trend(self) -> float:
        """T is the largest ‖cumulative sum of z‖/n of a column. It is about 0.4 for shuffled rows,
        and √n/3 for sorted ones. The drift of a running mean matters in proportion to it."""
        stalls = self.offset * self.n * bounds.EPS32 > 0.1  # its steps are below its rounding
        if stalls or not isinstance(self._filled, np.ndarray):
            return math.inf
        sums = np.linalg.norm(np.cumsum(self._some_z_scores[1], axis=0), axis=0)
        return max(1.0, float(sums.max(initial=0)) / self.n)

    @property
    def _some_z_scores(self) -> tuple[Index, Array]:
        """These are the columns that vary, and their z-scores. Of many, a sample serves."""
        assert isinstance(self._filled, np.ndarray)
        varies = np.flatnonzero(~self.constant)
        varies = varies[:: 1 + len(varies) // max(64, 2**20 // self.n)]
        return varies, (self._filled[:, varies] - self.mean[varies]) / self.spread[varies]

    def is_extreme(self, precision: bounds.Precision) -> bool:
        """Tells whether some column's squares are out of range."""
        tiny = precision.underflow
        sizes = np.where(self.constant, self.rms, self.spread)
        small = (sizes > 0) & (sizes < math.sqrt(tiny / precision.eps))
        return bool(small.any() or self.rms.max() > 0.5 / math.sqrt(tiny * self.n * self.p))

    def first_rows(self, count: int) -> NDArray[Any]:
        if isinstance(self.values, np.ndarray):
            return self.values[:count]
        blocks = []
        for block in self.values.blocks():
            blocks.append(block[:count])
            count -= len(block)
            if count <= 0:
                break
        return np.concatenate(blocks)

    def centered(self, rows: NDArray[Any]) -> Array:
        """Returns a new array of these rows less the true mean."""
        result: Array = np.subtract(rows, self.mean, dtype=float)
        if self._residue is not None:
            result -= self._residue
        return result

    @cached_property
    def _residue(self) -> Array | None:
        """This is the part of the mean that float64 cannot hold. It shows at large offsets."""
        if self.offset < 16 or not isinstance(self._filled, np.ndarray):
            return None
        rows = (self._filled[span] - self.mean for span in spans(self.n, max(256, 2**20 // self.p)))
        return pca_reference.moments(rows, ddof=0).mean

    @cached_property
    def factor(self) -> Array:
        """This matrix F has few rows, and FᵀF is the matrix of centered cross products."""
        if not isinstance(self._filled, np.ndarray):
            return self._filled.summary().factor
        if self.n <= 2 * self.p:
            return self.centered(self._filled)
        return pca_reference.summarize(self._filled).factor

    def _parts(self) -> Iterator[tuple[slice, Any, Array]]:
        """Yields rows in float64, with the means that are yet to be subtracted from them."""
        x = self._filled
        if isinstance(x, SparseRows):
            yield slice(None), x.matrix, self.mean
        elif not isinstance(x, np.ndarray):
            raise ShapeError("needs data that is in memory")
        elif self._is_near_zero(IMPLICIT_OFFSET) and x.dtype == np.float64 and x.flags.forc:
            yield slice(None), x, self.mean
        else:
            for span in spans(self.n, max(32, 2**18 // self.p)):
                yield span, self.centered(x[span]), np.zeros(self.p)

    def _is_near_zero(self, stds: float) -> bool:
        return self.offset <= stds and not self.mean[self.constant].any()

    def centered_times(self, vectors: Array) -> Array:
        """Returns (x − mean)·vectorsᵀ."""
        return np.vstack([x @ vectors.T - vectors @ mean for _, x, mean in self._parts()])

    def times_centered(self, scores: Array) -> Array:
        """Returns scoresᵀ·(x − mean)."""
        total = np.zeros((scores.shape[1], self.p))
        for span, x, mean in self._parts():
            total += scores[span].T @ x - np.outer(scores[span].sum(axis=0), mean)
        return total

    def cross_product(self, vectors: Array) -> Array:
        """Returns vectors·(x − mean)ᵀ(x − mean)."""
        if not isinstance(self._filled, np.ndarray):
            return self.times_centered(self.centered_times(vectors))
        # The rounding of the mean moves the product at second order only.
        centered = Centered(self._filled, self.mean, self._residue if self.offset > 1e6 else None)
        is_near_zero = self._is_near_zero(truncated.NEAR_ZERO)
        return truncated.product_of(centered, is_near_zero=is_near_zero)(vectors)

    def pairwise_products(self, *, own_means: bool) -> tuple[Array, Array]:
        """Returns the cross products over the rows that each pair shares, and their counts."""
        assert self.missing_mask is not None and isinstance(self._filled, np.ndarray)
        present, centered = (
            1.0 - self.missing_mask,
            self.centered(self._filled) * ~self.missing_mask,
        )
        counts, sums = present.T @ present, centered.T @ present
        if own_means:
            return centered.T @ centered, counts
        return centered.T @ centered - sums * sums.T / np.maximum(counts, 1), counts

    @cached_property
    def integer_type(self) -> np.dtype[Any] | None:
        """The data has this integer type, or would fit it: text files do not say."""
        x = self.values
        if not isinstance(x, np.ndarray):
            return None
        if x.dtype.kind in "iu":
            return x.dtype
        if (x[0] == np.rint(x[0])).all() and (x == np.rint(x)).all():
            for kind in (np.uint8, np.int16):
                if np.iinfo(kind).min <= x.min() and x.max() <= np.iinfo(kind).max:
                    return np.dtype(kind)
        return None


def _mean_and_std(x: NDArray[Any] | Stream) -> tuple[Array, Array]:
    """The std has the divisor n."""
    if isinstance(x, SparseRows):
        return x.mean_and_std()
    moments = pca_reference.moments(x if isinstance(x, np.ndarray) else x.summary(), ddof=0)
    return moments.mean, moments.std


def _equal_pairs(terms: Array) -> float:
    """Returns the largest Σc² of a column, over the counts c of terms with one whole part."""
    ordered = np.sort(np.floor(terms), axis=0)
    rows = np.arange(len(ordered))[:, None]
    starts = np.where(np.diff(ordered, axis=0, prepend=np.nan) != 0, rows, 0)
    earlier = rows - np.maximum.accumulate(starts, axis=0)
    return float(len(ordered) + 2 * earlier.sum(axis=0).max(initial=0))
