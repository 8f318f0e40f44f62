"""Testing whether some changes to the recipe reproduce a result."""

import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from pca_conformance.core.checks import to_check
from pca_conformance.core.quantity import Quantity
from pca_conformance.core.recipe import EXACT_TIES, Changes, Choice, Recipe
from pca_conformance.core.report import Check
from pca_conformance.core.result import Result
from pca_conformance.numerics.comparison import Comparison
from pca_conformance.numerics.figures import Array, ShapeError


@dataclass(frozen=True, eq=False)
class Variant:
    """Some changes to a recipe."""

    changes: Changes
    unaffected: frozenset[str] = field(default=frozenset(), kw_only=True)
    """The changes do not apply to these quantities."""

    @cached_property
    def only_widens(self) -> bool:
        """It predicts the same numbers, and allows larger errors."""
        return {choice.changes for choice in self.changes} == {"bounds"}

    @cached_property
    def changes_matrix(self) -> bool:
        """It leads to another decomposition."""
        return any(choice.changes in ("reading", "matrix") for choice in self.changes)


Hypothesis: TypeAlias = Sequence[Variant]


@dataclass(frozen=True)
class Fit:
    """How well a hypothesis reproduces one quantity."""

    holds: bool
    relevant: frozenset[Choice[Any]]
    """Only a change to one of these choices can alter the outcome."""
    bits: float = 0.0
    """The number of bits in which the prediction agrees with the given values."""
    bound: Array = field(default_factory=lambda: np.zeros(0))
    """The bound of each entry or vector. It is infinite where it is too wide to tell anything."""
    error: Array = field(default_factory=lambda: np.zeros(0))

    @property
    def is_uninformative(self) -> bool:
        return not (self.bound < np.inf).any()


@dataclass(frozen=True, eq=False)
class HypothesisTester:
    """Holds one result, and tests any hypothesis about it. `dataclasses.replace` varies it."""

    quantities: Mapping[str, Quantity]
    result: Result
    asked: Recipe
    assumed: Hypothesis = ()
    """These apply under every hypothesis. They begin with the declared conventions."""
    unchecked: Sequence[str] = ()
    refused: bool = False
    """The implementation raised an exception, so the result is empty."""
    may_lose_digits: bool = False
    """Trailing components need only be within their bounds."""
    needs_digits: bool = False
    """A hypothesis holds only if it also confirms every number."""

    @cached_property
    def names(self) -> list[str]:
        """These quantities are under test."""
        return [name for name in self.result.figures if name not in self.unchecked]

    @cached_property
    def cheapest_first(self) -> list[str]:
        """Vectors come before matrices: they are quicker to test, and depend on fewer choices."""
        return sorted(self.names, key=lambda name: self.result.figures[name].values.ndim == 2)

    @cached_property
    def failing(self) -> list[str]:
        return [name for name in self.names if not self.fit(name).holds]

    def recipe(self, name: str = "", hypothesis: Hypothesis = ()) -> Recipe:
        changes: dict[Choice[Any], Any] = {}
        for variant in (*self.assumed, *hypothesis):
            if name not in variant.unaffected:
                changes.update(variant.changes)
        return self.asked.changed(changes)

    def comparisons(self, name: str, hypothesis: Hypothesis = ()) -> list[Comparison]:
        return list(self.quantities[name].compare(self.recipe(name, hypothesis), self.result))

    def comparison(self, name: str, hypothesis: Hypothesis = ()) -> Comparison:
        return next(self.quantities[name].compare(self.recipe(name, hypothesis), self.result))

    def truth(self, comparison: Comparison, hypothesis: Hypothesis) -> Comparison:
        """Repeats a comparison, if it left vectors free that the data does determine."""
        if not comparison.has_loose_vectors:
            return comparison
        return self.comparison(comparison.quantity, [*hypothesis, Variant({EXACT_TIES: True})])

    def checks(self, name: str, hypothesis: Hypothesis) -> list[Check]:
        first, *further = self.comparisons(name, hypothesis)
        return [to_check(first, self.truth(first, hypothesis)), *map(to_check, further)]

    def holds(self, hypothesis: Hypothesis) -> bool:
        return all(self.fit(name, hypothesis).holds for name in self.cheapest_first)

    def loses_digits(self, hypothesis: Hypothesis) -> bool:
        comparisons = (self.comparison(name, hypothesis) for name in self.cheapest_first)
        return any(self.truth(each, hypothesis).lost.any() for each in comparisons)

    def fit(self, name: str, hypothesis: Hypothesis = ()) -> Fit:
        recipe = self.recipe(name, hypothesis)
        if (key := self.key(name, recipe)) not in self._fits:
            try:
                self._fits[key] = self._fit(name, recipe, hypothesis)
            except ShapeError:
                self._fits[key] = Fit(False, self.quantities[name].depends_on.under(recipe))
        return self._fits[key]

    def predicts(self, name: str, hypothesis: Hypothesis, before: Hypothesis) -> bool:
        """Tells whether the hypothesis reproduces what `before` missed, and does not just blur it.

        A wrong recipe can be so ill-conditioned that its bounds admit any answer.
        """
        if self.needs_digits or self.fit(name, before).holds:
            return True
        if (key := self.key(name, self.recipe(name, before))) not in self._misses:
            self._misses[key] = self._worst_miss(name, before)
        size, at, error, bound = self._misses[key]
        fit, narrow = self.fit(name, hypothesis), max(error / 8, 2 * bound)
        if size != len(fit.bound):
            return bool(fit.bound.min() <= narrow)
        return bool(fit.error[at] <= error / 2 and fit.bound[at] <= narrow)

    @cached_property
    def _fits(self) -> dict[Hashable, Fit]:
        return {}

    @cached_property
    def _misses(self) -> dict[Hashable, tuple[int, int, float, float]]:
        return {}

    @cached_property
    def _first_rows(self) -> Result:
        return replace(self.result, limit=1, first_rows_only=True)

    def key(self, name: str, recipe: Recipe) -> Hashable:
        """Two recipes give this quantity alike if their keys are equal."""
        return name, recipe.restricted(self.quantities[name].depends_on).key

    def _fit(self, name: str, recipe: Recipe, hypothesis: Hypothesis) -> Fit:
        quantity = self.quantities[name]
        failed = Fit(False, quantity.depends_on.under(recipe))
        is_large = recipe.data.is_large and self.result.figures[name].values.ndim == 2
        if is_large and next(quantity.compare(recipe, self._first_rows)).is_beyond:
            return failed
        comparisons = quantity.compare(recipe, self.result)
        first = next(comparisons)
        if first.is_beyond or any(each.is_beyond for each in comparisons):
            return failed
        if self.needs_digits:
            truth = self.truth(first, hypothesis)
            if truth.lost.any():
                return failed
            first = replace(truth, bound=truth.limit)
        bound = np.broadcast_to(np.where(first.informative, first.bound, np.inf), first.error.shape)
        return Fit(True, failed.relevant, first.bits, bound.ravel(), first.error.ravel())

    def _worst_miss(self, name: str, hypothesis: Hypothesis) -> tuple[int, int, float, float]:
        """Returns the number of entries, and the place, the error and the bound of the worst."""
        try:
            comparison = self.comparison(name, hypothesis)
        except ShapeError:
            return 0, 0, sys.float_info.max, 0.0
        at = int(np.argmax(comparison.excess))
        error, bound = np.broadcast_arrays(comparison.error, comparison.bound)
        return error.size, at, min(error.flat[at], sys.float_info.max), bound.flat[at]
