"""A scaler that takes batches, and merges by the update of Chan, Golub and LeVeque."""

import numpy as np


class Scaler:
    def __init__(self, ddof=1):
        self.ddof, self.n = ddof, 0

    def _add(self, n, mean, squares, low, high):
        if self.n == 0:
            self.mean_, self.squares, self.low, self.high = mean, squares, low, high
        else:
            gap, total = mean - self.mean_, self.n + n
            self.mean_ = self.mean_ + gap * n / total
            self.squares = self.squares + squares + gap**2 * self.n * n / total
            self.low, self.high = np.minimum(self.low, low), np.maximum(self.high, high)
        self.n = self.n + n
        return self

    def partial_fit(self, x):
        x = np.array(x, dtype=float)
        mean = x.sum(axis=0) / len(x)
        squares = ((x - mean) ** 2).sum(axis=0)
        return self._add(len(x), mean, squares, x.min(axis=0), x.max(axis=0))

    def merge(self, other):
        return self._add(other.n, other.mean_, other.squares, other.low, other.high)

    @property
    def var_(self):
        return self.squares / (self.n - self.ddof)

    def transform(self, x):
        return (x - self.mean_) / np.where(self.low == self.high, np.inf, np.sqrt(self.var_))
