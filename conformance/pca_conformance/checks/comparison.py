"""Given numbers against the prediction of any recipe."""

import math
from collections.abc import Iterator

import numpy as np

from pca_conformance.checks import eigenvalues, moments
from pca_conformance.checks.given import Given, ShapeError
from pca_conformance.checks.recipe import Recipe
from pca_conformance.checks.target import Target
from pca_conformance.checks.vectors import Vectors
from pca_conformance.checks.yardstick import Yardstick
from pca_conformance.model import Figures
from pca_conformance.quantities import MOMENTS

_PLAIN = {
    "mean": moments.mean,
    "variance": moments.spread,
    "std": moments.spread,
    "z": moments.z,
    "new_z": moments.z,
    "covariance": moments.covariance,
    "n_components": eigenvalues.count,
}


class Comparison:
    """Callers silence NumPy's warnings: infinite bounds and NaN are ordinary values here."""

    def __init__(self, yardstick: Yardstick, given: Given) -> None:
        self.yardstick, self.given = yardstick, given
        self._vectors = Vectors(yardstick, given)

    def targets(self, name: str, recipe: Recipe) -> Iterator[Target]:
        """The quantity's own target, then any further ones. May raise ShapeError."""
        for target in self._targets(name, recipe):
            if name not in MOMENTS:
                target.stated = math.sqrt(recipe.approximate)
            yield target

    def _targets(self, name: str, recipe: Recipe) -> Iterator[Target]:
        yardstick, given = self.yardstick, self.given
        if name not in MOMENTS and (spoiled := self._spoiled(name, recipe)):
            yield spoiled
        elif name in _PLAIN:
            yield _PLAIN[name](yardstick, given, recipe, name)
        elif name == "components":
            yield from self._vectors.components(recipe)
        elif name in ("scores", "new_scores"):
            yield self._vectors.scores(recipe, name)
        elif name == "reconstruction":
            yield self._vectors.reconstruction(recipe)
        else:
            rotation = None
            if recipe.rotated == "variances":
                count = given.figures[name].values.size
                rotation = self._vectors.frame(recipe, count, scores=True, limit=count)
                if rotation is None:
                    raise ShapeError("has no rotated components to belong to")
            yield eigenvalues.eigenvalues(yardstick, given, recipe, name, rotation)

    def _spoiled(self, name: str, recipe: Recipe) -> Target | None:
        """A missing entry, or 0/0 in a constant column, may turn the whole PCA into NaN."""
        source = self.yardstick.source
        missing = source.holes is not None
        if not (missing or source.constant.any()):
            return None
        if self.given.poisoned and (missing or (recipe.scale and recipe.constant_nan)):
            found = np.nan
        elif missing and recipe.missing == "propagate" and name != "n_components":
            found = float(np.nan_to_num(self.given.figures[name].values.ravel()[:1]).sum())
        else:
            return None
        return Target(name, Figures(np.array(found)), np.array(np.nan), np.zeros(()), np.ones(()))
