"""The choices that an implementation makes, and the stages that compute what follows from them.

A request is the recipe that holds only right choices, and a cause changes some of them. So one
prediction checks a plain answer, checks a declared convention, and tests a diagnosis.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeAlias, TypeVar

import numpy as np

from pca_conformance.core.dataset import Dataset

T = TypeVar("T")
P = ParamSpec("P")

LARGE = 2**18
"""Data with more entries than this is large, and the search skips its rarest hypotheses. Where both
sides are long, fewer entries suffice, because a decomposition costs more."""


@dataclass(frozen=True, eq=False)
class Choice(Generic[T]):
    """One thing that an implementation can do in several ways. Its values must be hashable."""

    name: str
    default: T
    changes: Literal["reading", "matrix", "bounds", "other"] = "other"
    """It changes how the data is read, the matrix that is decomposed, or only the bounds."""
    costly: bool = False
    """On large data, no two costly choices are changed at once."""


Changes: TypeAlias = Mapping[Choice[Any], Any]

EXACT_TIES = Choice("exact ties", False)
"""Vectors are free only where the data has a true tie, and not where rounding could blur one."""
ROWS: Choice[Any] = Choice("rows", None)
"""This is the `RowBlock` that the results belong to, unless they begin at the first row."""


class PreparedData:
    """A data set, with all that has been computed from it. Cases and implementations share it."""

    def __init__(self, dataset: Dataset, name: str = "the data") -> None:
        self.dataset, self.name = dataset, name
        self.n, self.p = dataset.values.shape
        self.is_single = dataset.values.dtype.kind == "f" and dataset.values.dtype.itemsize <= 4
        self.is_streamed = not isinstance(dataset.values, np.ndarray)
        self.is_large = self.n * self.p * max(1, min(self.n, self.p) / 256) > LARGE
        self.results: dict[object, dict[Hashable, Any]] = defaultdict(dict)
        self.lock = threading.RLock()


class Recipe:
    """A data set, with a value for each choice. `recipe[choice]` gives that value."""

    __slots__ = ("_allowed", "_values", "data", "results")

    def __init__(
        self, data: PreparedData, values: Changes, allowed: frozenset[Choice[Any]] | None = None
    ) -> None:
        self.data, self._values, self._allowed = data, values, allowed
        self.results: dict[Hashable, Any] = {}

    def __getitem__(self, choice: Choice[T]) -> T:
        if self._allowed is not None and choice not in self._allowed:
            raise LookupError(f"the choice {choice.name!r} is read, but is not a dependency")
        value: T = self._values.get(choice, choice.default)
        return value

    def changed(self, changes: Changes) -> "Recipe":
        values = {**self._values, **changes}
        for choice, value in changes.items():
            if value == choice.default:
                del values[choice]
        return Recipe(self.data, values, self._allowed)

    def on(self, data: PreparedData) -> "Recipe":
        return Recipe(data, self._values)

    def without_wider_bounds(self) -> "Recipe":
        return self.changed({c: c.default for c in self._values if c.changes == "bounds"})

    def restricted(self, dependencies: "Dependencies") -> "Recipe":
        """Returns a recipe in which only these choices can be read."""
        choices = dependencies.under(self)
        if self._allowed is not None and not choices <= self._allowed:
            names = ", ".join(sorted(choice.name for choice in choices - self._allowed))
            raise LookupError(f"a stage is used whose choices are not dependencies: {names}")
        values = {choice: value for choice, value in self._values.items() if choice in choices}
        return Recipe(self.data, values, choices)

    def changed_among(self, choices: Mapping[Choice[Any], Any]) -> tuple[Choice[Any], ...]:
        """Returns those of the choices that do not have their default value."""
        return tuple([choice for choice in self._values if choice in choices])

    @property
    def key(self) -> Hashable:
        """Two recipes for the same data make the same choices if their keys are equal."""
        return frozenset(self._values.items())


class Dependencies:
    """The choices on which a result depends. With `when`, they count once that one changes."""

    def __init__(
        self, *items: "Choice[Any] | Dependencies", when: Choice[Any] | None = None
    ) -> None:
        self._always: set[Choice[Any]] = set()
        self._conditional: dict[Choice[Any], set[Choice[Any]]] = defaultdict(set)
        for item in items:
            if isinstance(item, Choice):
                self._always.add(item)
                continue
            self._always |= item._always
            for condition, choices in item._conditional.items():
                self._conditional[condition] |= choices
        if when is not None:
            self._conditional[when] |= self._always
            self._always = set(self._conditional)
        self._resolved: dict[tuple[Choice[Any], ...], frozenset[Choice[Any]]] = {}

    @property
    def possible(self) -> set[Choice[Any]]:
        """These choices count in some recipe."""
        return self._always.union(*self._conditional.values())

    def under(self, recipe: Recipe) -> frozenset[Choice[Any]]:
        """Returns the choices that count in this recipe. No other choice can alter the result."""
        active = recipe.changed_among(self._conditional)
        if active not in self._resolved:
            more = (self._conditional[condition] for condition in active)
            self._resolved[active] = frozenset(self._always.union(*more))
        return self._resolved[active]


class Stage(Dependencies, Generic[P, T]):
    """A step of a prediction. It runs once for all recipes that agree on its dependencies."""

    def __init__(
        self,
        compute: Callable[Concatenate[Recipe, P], T],
        depends_on: Dependencies,
        keeps: Callable[[PreparedData], int],
    ) -> None:
        super().__init__(depends_on)
        self._compute, self._keeps = compute, keeps

    def __call__(self, recipe: Recipe, /, *args: P.args, **kwargs: P.kwargs) -> T:
        call = (self, args, *kwargs.items())
        if call not in recipe.results:
            own, data = recipe.restricted(self), recipe.data
            with data.lock:
                results = data.results[self]
                if (key := (own.key, call)) not in results:
                    results[key] = self._compute(own, *args, **kwargs)
                recipe.results[call] = results[key]
                if len(results) > self._keeps(data):
                    del results[next(iter(results))]
        result: T = recipe.results[call]
        return result


def stage(
    *depends_on: Choice[Any] | Dependencies, keeps: Callable[[PreparedData], int] = lambda _: 4096
) -> Callable[[Callable[Concatenate[Recipe, P], T]], Stage[P, T]]:
    """Makes a function of a recipe into a stage. `keeps` says how many results stay in memory."""
    return lambda compute: Stage(compute, Dependencies(*depends_on), keeps)
