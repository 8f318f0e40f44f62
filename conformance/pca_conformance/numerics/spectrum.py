"""The true singular values, and which of their vectors rounding leaves determined."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_conformance.numerics import bounds
from pca_conformance.numerics.figures import Array, Index


@dataclass(frozen=True)
class Spectrum:
    """Singular values in a unit near the largest, so that their squares cannot overflow."""

    unit: float
    sigma: Array
    rank: int
    """So many of them are not zero."""
    bound: float
    """B is the bound of each σᵢ²."""
    total_bound: float
    errors: bounds.ColumnErrors
    scaled: float
    """η is the relative error of the columns' scaling."""
    raised: float = 0.0
    """n‖δ‖² is the part of B that can raise an eigenvalue and never lower it."""
    coupling: Callable[[int], Array] | None = None
    """This gives a tighter B for each pair of so many leading components."""
    ties: Array | None = None
    """If set, only components that are truly tied share a cluster, and these are their labels."""
    is_truncated: bool = False
    """Only `rank` components were computed. Of the others, only the sum of squares is right."""

    @cached_property
    def cluster(self) -> Array:
        """Each resolved component, which rounding can tell from a null one, has a label."""
        if self.ties is not None:
            return self.ties
        gaps = -np.diff(self.sigma**2, append=0.0)
        gaps = gaps[: self.rank] if self.is_truncated else gaps
        (ends,) = np.nonzero(gaps > bounds.SEPARATION * self.bound)
        return np.searchsorted(ends, np.arange(ends[-1] + 1 if len(ends) else 0)).astype(float)

    @property
    def resolved(self) -> int:
        return len(self.cluster)

    @cached_property
    def leak(self) -> Array:
        return bounds.leakage(self.sigma[: self.resolved], self.cluster, self._pair_bounds)

    @cached_property
    def _pair_bounds(self) -> Array:
        pairs = np.full((self.resolved, self.resolved), self.bound)
        if self.coupling is not None:
            pairs = np.fmin(pairs, self.coupling(self.resolved))
        return pairs

    @cached_property
    def null_leak(self) -> Array:
        """Each resolved vector can turn toward the others, or change its length, by this."""
        below = self.sigma[self.resolved :].max(initial=0.0)
        # Where no component is unresolved, only the length is left to change.
        bound = self._pair_bounds.diagonal() if self.resolved == len(self.sigma) else self.bound
        leak: Array = 2 * bound / (self.sigma[: self.resolved] ** 2 - below**2)
        return leak

    @cached_property
    def angle(self) -> Array:
        """α is the bound for each resolved unit vector."""
        angle: Array = self.leak.max(axis=1, initial=0.0) + self.null_leak
        return angle

    @cached_property
    def width(self) -> Array:
        """This is the relative width of each component's cluster."""
        first = np.searchsorted(self.cluster, self.cluster, side="left")
        last = np.searchsorted(self.cluster, self.cluster, side="right") - 1
        return self.sigma[first] / self.sigma[last] - 1

    @property
    def null_sigma(self) -> float:
        """The singular value of an unresolved component can come out as large as this."""
        return math.sqrt(self.sigma[self.resolved :].max(initial=0) ** 2 + self.bound)

    def squares(self, index: Index) -> Array:
        """Returns σᵢ², which is zero past those computed."""
        padded: Array = np.append(self.sigma**2, 0.0)
        return padded[np.minimum(index, len(self.sigma))]
