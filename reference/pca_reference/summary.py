"""Partial results that merge."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from pca_reference.inputs import Array, Rows, matrices


@dataclass(frozen=True, eq=False)
class Summary:
    n: int
    mean: Array
    residue: Array
    factor: Array
    minimum: Array
    maximum: Array

    def merge(self, other: "Summary") -> "Summary":
        n = self.n + other.n
        gap = (other.mean - self.mean) + (other.residue - self.residue)
        step = self.residue + gap * (other.n / n)
        mean = self.mean + step
        rows = np.vstack([self.factor, other.factor, gap * np.sqrt(self.n * other.n / n)])
        return Summary(
            n,
            mean,
            step - (mean - self.mean),
            np.linalg.qr(rows, mode="r") if len(rows) > rows.shape[1] else rows,
            np.minimum(self.minimum, other.minimum),
            np.maximum(self.maximum, other.maximum),
        )


def _one(x: Array) -> Summary:
    low, high = x.min(axis=0), x.max(axis=0)
    origin = np.where(low == high, low, x.mean(axis=0))
    step = np.asfortranarray(x - origin).mean(axis=0)
    mean = origin + step
    rows = x - origin - step
    factor = np.linalg.qr(rows, mode="r") if len(rows) > rows.shape[1] else rows
    return Summary(len(x), mean, step - (mean - origin), factor, low, high)


def summarize(x: Rows) -> Summary:
    return reduce(Summary.merge, map(_one, matrices(x)))
