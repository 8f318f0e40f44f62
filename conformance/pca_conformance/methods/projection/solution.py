"""What a method is given, after the PCA's stages of reading and scaling, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pca_conformance.core.recipe import Dependencies, Recipe
from pca_conformance.methods.pca.stages import preprocess, read
from pca_conformance.numerics import bounds
from pca_conformance.numerics.figures import Array, Index, ShapeError

READING = Dependencies(preprocess.CENTERING, preprocess.SCALING, preprocess.PRECISION)


@dataclass(frozen=True)
class Rows:
    x: Array
    labels: Index | None
    new: Array
    """These rows were not seen in the fit. There may be none."""
    moved: Array
    """Rounding, in storing or centering, can move an entry of each column by this much."""
    precision: bounds.Precision

    @classmethod
    def of(cls, recipe: Recipe) -> "Rows":
        matrix, labels, new = read.matrix(recipe), recipe.data.dataset.labels, read.new_rows(recipe)
        x = np.asarray(matrix.values, dtype=float)
        new = x[:0] if new is None else np.asarray(new, dtype=float)
        if labels is not None and (used := recipe[read.ROWS_USED]):
            labels = used(labels)
        if new.shape[1] != matrix.p or (labels is not None and len(labels) != matrix.n):
            raise ShapeError("belongs to data of another shape")
        divisors = preprocess.pca_divisors(recipe)[0]
        if recipe[preprocess.SCALE]:
            x, new = matrix.centered(x) / divisors, matrix.centered(new) / divisors
        errors = preprocess.column_errors(recipe) / divisors
        return cls(x, labels, new, errors.shift + errors.noise, preprocess.precision(recipe))

    @property
    def summation(self) -> float:
        """γ + 10ε is the relative error of a sum of products, and of decomposing such sums."""
        return self.precision.summation(max(self.x.shape)) + 10 * self.precision.eps


@dataclass(frozen=True)
class Vectors:
    """Each eigenvector has a row, whose bound is gain·(the eigenvector's angle + drift)."""

    rows: Array
    gain: Array | float
    drift: Array | float


@dataclass(frozen=True)
class Solution:
    eigenvalues: Array
    bound: float
    """Rounding in a sound method can move each eigenvalue by this much."""
    total: float
    variance_divisor: float
    sigma_divisor: float
    """These turn an eigenvalue into `explained_variance`, and into a singular value's square."""
    vectors: dict[str, Vectors]
    covariance: tuple[Array, Array] | None = None
    """If the method has such a matrix, these are its entries and their bounds."""


Solver: TypeAlias = Callable[[Recipe, Rows], Solution]
"""It reads its own choices from the recipe, and raises ValueError if the rows have no solution."""
