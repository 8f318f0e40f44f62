"""A matrix of floats as the rational numbers that they are, and the way back to floats."""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz, fmpz_mat
from numpy.typing import NDArray


def rounded(value: fmpq | arb) -> float | None:
    """The nearest float64, or None if it is out of range or the ball does not settle it."""
    if isinstance(value, arb):
        if not value.is_finite():
            return None
        low, high = rounded(value.lower().fmpq()), rounded(value.upper().fmpq())
        return low if low == high else None
    exact = Fraction(int(value.p), int(value.q))
    return float(exact) if exact == 0 or Fraction(1, 2**1022) <= abs(exact) < 2**1023 else None


def rational(value: float) -> fmpq:
    return fmpq(*float(value).as_integer_ratio())


class Data:
    """An n×p matrix X, held as whole numbers C with X − mean = unit·C."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.n, self.p = values.shape
        fractions, exponents = np.frexp(values.astype(np.float64))
        lowest = int(exponents.min())
        # Python's integers from here on, which never round or wrap.
        whole = np.ldexp(fractions, 53).astype(np.int64).astype(object) << (exponents - lowest)
        self._sums = whole.sum(axis=0)
        whole *= self.n
        whole -= self._sums
        self.unit: fmpq = fmpq(2) ** (lowest - 53) / self.n
        self.whole = fmpz_mat(whole.tolist())
        self.wide = self.p > self.n
        # The smaller of CCᵀ and CᵀC, which have the same nonzero eigenvalues.
        other = self.whole.transpose()
        self.product = self.whole * other if self.wide else other * self.whole

    def mean(self, j: int) -> fmpq:
        return self.unit * fmpz(self._sums[j])

    def centered(self, i: int, j: int) -> fmpq:
        return self.unit * fmpz(self.whole[i, j])

    def variance(self, j: int, ddof: int) -> fmpq:
        return self.covariance(j, j, ddof)

    def covariance(self, a: int, b: int, ddof: int) -> fmpq:
        return self.unit * self.unit * fmpq(self._cross(a, b), self.n - ddof)

    def precision(self, j: int, ddof: int) -> fmpq:
        """1/variance, or 0 for a constant column, whose z-scores are zeros."""
        variance = self.variance(j, ddof)
        return 1 / variance if variance else fmpq(0)

    def _cross(self, a: int, b: int) -> fmpz:
        if self.wide:
            return fmpz(sum(self.whole[i, a] * self.whole[i, b] for i in range(self.n)))
        return fmpz(self.product[a, b])
