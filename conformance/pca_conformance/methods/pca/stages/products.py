"""Products with the prepared matrix, which need neither a copy of it nor its decomposition."""

from dataclasses import dataclass

import numpy as np

from pca_conformance.core.recipe import Recipe
from pca_conformance.methods.pca.stages import preprocess, read
from pca_conformance.methods.pca.stages.matrix import DataMatrix
from pca_conformance.numerics.figures import Array


@dataclass(frozen=True)
class Prepared:
    """This stands for (x − mean + leftover) / divisors, with or without each row's own mean."""

    matrix: DataMatrix
    leftover: Array | None
    has_row_means: bool
    divisors: Array

    @classmethod
    def of(cls, recipe: Recipe, divisors: Array, *, as_fitted: bool = True) -> "Prepared":
        """The rows that are projected keep a wrong center, even if the fit removes it again."""
        is_recentered = as_fitted and recipe[preprocess.RECENTERED]
        return cls(
            read.matrix(recipe),
            None if is_recentered else preprocess.leftover_means(recipe),
            recipe[preprocess.ROW_MEANS],
            divisors,
        )

    def scores(self, vectors: Array) -> Array:
        """Returns the scores along these rows, as columns."""
        weights = self._without_means(vectors / self.divisors)
        scores = self.matrix.centered_times(weights)
        return scores if self.leftover is None else scores + weights @ self.leftover

    def vectors(self, scores: Array) -> Array:
        """Returns scoresᵀ·A."""
        sums = self.matrix.times_centered(scores)
        if self.leftover is not None:
            sums += np.outer(scores.sum(axis=0), self.leftover)
        return self._without_means(sums) / self.divisors

    def product(self, vectors: Array) -> Array:
        """Returns vectors·AᵀA."""
        if self.leftover is None and not self.has_row_means:
            return self.matrix.cross_product(vectors / self.divisors) / self.divisors
        return self.vectors(self.scores(vectors))

    def left_product(self, rows: Array) -> Array:
        """Returns rows·AAᵀ."""
        return self.scores(self.vectors(rows.T)).T

    def _without_means(self, rows: Array) -> Array:
        return rows - rows.mean(axis=1, keepdims=True) if self.has_row_means else rows
