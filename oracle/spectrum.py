"""The PCA of exact data. Every real number is a ball that is proved to contain the truth."""

from itertools import accumulate
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz_mat

from oracle.exact import Data

SIGN_MARGIN = arb(1) / 1000
"""Where entries of both signs come this near to the largest, rounding could choose the sign."""


class Spectrum:
    """Of Y, the centered data with each column times its weight: 1, or 1/std under `scale`."""

    def __init__(self, data: Data, scale_ddof: int | None) -> None:
        self.data = data
        if scale_ddof is None:
            self.weights = [arb(1)] * data.p
            similar = fmpq_mat(data.product)
            self._symmetric = arb_mat(data.product)
        else:
            squared = [data.precision(j, scale_ddof) for j in range(data.p)]
            self.weights = [arb(value).sqrt() for value in squared]
            similar, self._symmetric = self._weighted(squared)
        # The characteristic polynomial is exact, so ties and zeros are found, not guessed.
        whole, denominator = similar.numer_denom()
        roots: list[Any] = whole.charpoly().complex_roots()
        roots.sort(key=lambda root: root[0].real.mid(), reverse=True)
        self._roots = [(r.real / denominator, count) for r, count in roots for _ in range(count)]
        self.squares: list[arb] = [root * data.unit**2 for root, _ in self._roots]
        """The squared singular values of Y, largest first."""
        self.total = sum(self.squares, arb(0))

    def _weighted(self, squared: list[fmpq]) -> tuple[fmpq_mat, arb_mat]:
        """A rational matrix with the eigenvalues wanted, and the symmetric one similar to it."""
        data, p = self.data, self.data.p
        if data.wide:  # C·W²·Cᵀ is both
            rows = [
                [c * w for c, w in zip(row, squared, strict=True)] for row in data.whole.table()
            ]
            gram = fmpq_mat(rows) * fmpq_mat(data.whole.transpose())
            return gram, arb_mat(gram)
        w = self.weights
        return (
            fmpq_mat([[data.product[a, b] * squared[b] for b in range(p)] for a in range(p)]),
            arb_mat([[w[a] * data.product[a, b] * w[b] for b in range(p)] for a in range(p)]),
        )

    def count(self, fraction: fmpq) -> int:
        """The fewest components whose share is at least the fraction.

        A share that the balls cannot tell from the fraction, to some 100 digits, is on it.
        """
        sums = accumulate(self.squares)
        return 1 + sum(bool(partial < self.total * fraction) for partial in sums)

    def component(self, c: int) -> list[arb] | None:
        """The unit vector with its largest entry positive; None if tied, null or of open sign."""
        root, multiplicity = self._roots[c]
        if multiplicity > 1 or root.is_zero():
            return None
        vector = null_vector(self._symmetric, root)
        if self.data.wide:
            vector = self._from_left(vector)
        high, low = max(v.mid() for v in vector), min(v.mid() for v in vector)
        if not abs(high + low) > SIGN_MARGIN * (high - low):
            return None
        length = sum((v * v for v in vector), arb(0)).sqrt() * (high + low).sgn()
        return [v / length for v in vector]

    def _from_left(self, left: list[arb]) -> list[arb]:
        """Yᵀu, up to a factor. The product is taken in integers, where it is far quicker."""
        scaled = [u * 2**300 for u in left]
        near = [u.mid().fmpq().floor() for u in scaled]
        # |Σᵢ (uᵢ − nearᵢ)·Cᵢⱼ| ≤ Σᵢ|uᵢ − nearᵢ|·max|C|, and max|C|² ≤ trace(CCᵀ).
        trace = sum(self.data.product[i, i] for i in range(self.data.n))
        miss = sum((abs(u - m) for u, m in zip(scaled, near, strict=True)), arb(0))
        error = arb(0, (miss * arb(trace).sqrt()).upper())
        sums = (fmpz_mat([near]) * self.data.whole).entries()
        return [(error + total) * w for total, w in zip(sums, self.weights, strict=True)]


def null_vector(matrix: arb_mat, root: arb) -> list[arb]:
    """Set one entry to 1 and solve for the rest. That is regular just where the entry is not 0."""
    size = matrix.nrows()
    for pivot in range(size):
        rest = [i for i in range(size) if i != pivot]
        if not rest:
            return [arb(1)]
        shifted = arb_mat([[matrix[i, j] - (root if i == j else 0) for j in rest] for i in rest])
        try:
            entries = shifted.solve(arb_mat([[-matrix[i, pivot]] for i in rest])).entries()
        except ZeroDivisionError:
            continue
        return [*entries[:pivot], arb(1), *entries[pivot:]]
    raise ArithmeticError("the working precision does not separate this eigenvalue")
