"""What defines a method, such as PCA. The search and the runner know methods only through this."""

import pkgutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

from pca_conformance.core.cause import Cause, CauseVariant, Cure, Stack
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.hypothesis import Hypothesis, HypothesisTester, Variant
from pca_conformance.core.quantity import Quantity
from pca_conformance.core.recipe import PreparedData, Recipe
from pca_conformance.core.report import FixtureInfo
from pca_conformance.core.request import Options, Request

WIDEST_MATRIX = 1000
"""A p×p quantity is not asked for past so many columns."""


@dataclass(frozen=True)
class Variation:
    """The same question about changed data, to check a property that needs no stored answer."""

    name: str
    request: Request
    reversed_axis: str = ""
    cause: Cause | None = None
    """This cause is named if the property does not hold."""


@dataclass(frozen=True)
class Method:
    name: str
    quantities: Mapping[str, Quantity]
    causes: Mapping[str, Cause]
    recipe_for: Callable[[PreparedData, Options], Recipe]
    """This gives the right choices for a request. It refuses data that the method cannot take."""
    ordinary_data: Callable[[], Dataset]
    """This gives a small table on which nothing is hard."""
    write_cure: Callable[[HypothesisTester, Cure, Sequence[str], str], str]
    """This writes one line, in a language, that mends the affected quantities."""
    propose: Callable[[HypothesisTester], Iterator[Stack]]
    """This solves for the unknowns of the input, and yields the causes that would follow."""

    reference: Callable[..., Mapping[str, Any]] | None = None
    """This function puts a request to `pca_reference`. The PCA's also streams, and stands apart."""
    needs_labels: bool = False
    complete: Callable[[Options, Dataset], Options] = lambda options, data: options
    """This fills in the options whose defaults depend on the method, or on the data."""
    marks: str = ""
    """This pattern finds the method's name in a script or a printout."""
    name_of_factor: Callable[[float, float, int | None], tuple[str, str] | None] | None = None
    """From a factor, its error and the number of rows, this gives a formula and a cause."""
    may_refuse: Callable[[Recipe], bool] = lambda recipe: False
    """This tells whether an exception is a right answer."""
    obstacle: Callable[[Recipe, Recipe, Collection[str]], str] = lambda *_: ""
    """From the recipe asked for, the recipe declared, and the keywords that an implementation has,
    this says why the request cannot be put to it, or gives the empty text."""
    is_worth_trying: Callable[[HypothesisTester, Variant], bool] = lambda *_: True
    """This tells whether a variant is worth its cost on large data."""
    is_plausible: Callable[[HypothesisTester, str, Hypothesis], bool] = lambda *_: True
    """This quick test may find that a hypothesis cannot reproduce a quantity."""
    viable: Callable[[HypothesisTester, list[CauseVariant]], list[CauseVariant]] = lambda _, v: v
    """This leaves out the variants that quick tests show to be in no explanation."""
    focus: Callable[[HypothesisTester], HypothesisTester] = lambda tester: tester
    """This has only as much computed as the result needs."""
    wants_everything: Callable[[HypothesisTester], bool] = lambda tester: False
    """This tells whether a result that stays unexplained should be judged without that saving."""
    usual_stacks: Callable[[HypothesisTester], Sequence[Stack]] = lambda tester: ()
    """These most common stacks are tried on a result that is right only in part."""
    other_input: Callable[[HypothesisTester], tuple[Cause, str] | None] = lambda tester: None
    """This gives the evidence that a result is valid for other data, if there is any."""
    next_output: Callable[[str, Collection[str]], tuple[str, Mapping[str, str]] | None] = (
        lambda *_: None
    )
    """From the quantity that differs and those given, this names what would tell most."""
    variations: Callable[[Recipe, Request, bool], Iterable[Variation]] = lambda *_: ()
    """The last argument says whether the implementation takes new rows."""
    describe: Callable[[Recipe, FixtureInfo, bool], None] = lambda *_: None
    """This fills in how hard the data is, with its spectrum if the last argument is true."""

    @cached_property
    def axes(self) -> dict[str, str]:
        return {name: quantity.axes for name, quantity in self.quantities.items()}

    def cause(self, id: str) -> Cause:
        """`not-ID` is the cause that a declared convention does not hold."""
        if id in self.causes:
            return self.causes[id]
        declared = id.removeprefix("not-")
        return Cause(
            id,
            "convention",
            f"It is declared to follow the convention {declared}, and does not. The numbers are "
            "right without it: remove the declaration, or find out what changed.",
            cure=Cure(recomputes=False),
            affects_all=self.causes[declared].affects_all,
        )

    def in_order(self, ids: Iterable[str]) -> list[str]:
        found = dict.fromkeys(ids)
        return list(dict.fromkeys([*(id for id in self.causes if id in found), *found]))


def collect(package: str, attribute: str) -> list[Any]:
    """Joins the lists of this name in all modules of a package, so that a new file is enough."""
    names = sorted(each.name for each in pkgutil.iter_modules(import_module(package).__path__))
    modules = (import_module(f"{package}.{name}") for name in names)
    return [item for module in modules for item in getattr(module, attribute, ())]


def by_name(items: Mapping[str, Any], first: str) -> dict[str, Any]:
    """Orders the items as they are named in `first`. Any others follow."""
    return {name: items[name] for name in first.split()} | dict(items)
