"""One fixture with its truth, which is worked out once for all implementations."""

import threading
from collections.abc import Collection, Sequence

from msgspec import structs

from pca_conformance.core.checks import to_check
from pca_conformance.core.errors import InputError
from pca_conformance.core.method import WIDEST_MATRIX, Method
from pca_conformance.core.recipe import PreparedData, Recipe
from pca_conformance.core.report import Check, FixtureInfo, Spotlight
from pca_conformance.core.request import KEYWORDS, Options, Request
from pca_conformance.diagnosis.declarations import Declaration
from pca_conformance.fixtures.model import Case, Fixture
from pca_conformance.runner.stated import against_reference

SPECTRUM = 50
"""A report keeps so many leading eigenvalues."""


class PreparedFixture:
    def __init__(self, method: Method, fixture: Fixture) -> None:
        self.method, self.fixture = method, fixture
        self.data = PreparedData(fixture.load(), fixture.name)
        self._stated: dict[str, list[Check]] = {}
        self._lock = threading.Lock()
        self.scree_case = next(
            (c for c in fixture.cases if "explained_variance" in c.quantities), None
        )

    def recipe(self, options: Options) -> Recipe:
        """Returns the right choices in double precision, whatever the type of the data is."""
        return self.method.recipe_for(self.data, options).without_wider_bounds()

    def request_for(
        self, case: Case, keywords: Collection[str] = KEYWORDS, declared: Sequence[Declaration] = ()
    ) -> Request | str:
        """Returns the request that puts a case to an implementation, or says why none does."""
        method, data = self.method, self.data
        inputs = {k: v for k, v in data.dataset.inputs.items() if k == "data" or k in keywords}
        quantities = tuple(
            name
            for name in case.quantities
            if name in method.axes
            and not ((axes := method.axes[name]) == "pp" and data.p > WIDEST_MATRIX)
            and not ("m" in axes and "new_rows" not in inputs)
            and not ("n" in axes and data.is_streamed)
        )
        if not quantities:
            return "none of this case's quantities can be asked of it"
        habitual = Recipe(data, {})
        for variants in (e.cause.variants for e in declared if e.quantity in (None, *quantities)):
            if variants and not callable(variants):
                habitual = habitual.changed(variants[0])
        needs_options = any(method.quantities[name].source != "columns" for name in quantities)
        # It is held to the defaults of the keywords that it lacks, or to what it declared instead.
        defaults = {k: v for k, v in structs.asdict(Options()).items() if k not in keywords}
        options = structs.replace(case.options, **defaults)
        if self.fixture.is_generated and "scale_ddof" not in keywords and options.scale:
            options = structs.replace(options, ddof=1)  # Its scaling may follow `ddof`, or not.
        # A generated size is worth asking about, whichever options the implementation has.
        asked = method.recipe_for(data, options if self.fixture.is_generated else case.options)
        if obstacle := method.obstacle(asked, habitual, keywords if needs_options else KEYWORDS):
            return obstacle
        if method.needs_labels and "labels" not in keywords:
            return "it has no `labels` keyword"
        options = method.complete(options, data.dataset)
        return Request(method.name, inputs, options, quantities)

    def stated_checks(self, case: Case) -> list[Check]:
        """Checks the fixture's own figures against the reference.

        Certified values are not among them, because every implementation meets those directly.
        """
        kinds = {"published": case.published, "expect": {} if self.fixture.builtin else case.expect}
        with self._lock:
            if case.name not in self._stated:
                checks = self._stated[case.name] = []
                for kind, values in kinds.items():
                    for name, stated in values.items():
                        if name not in self.method.axes:
                            raise InputError(
                                f"{self.fixture.name}: {self.method.name} has no {name}"
                            )
                        found = against_reference(
                            self.recipe(case.options), self.method.quantities[name], stated
                        )
                        checks.append(structs.replace(to_check(found), quantity=f"{kind}:{name}"))
            return self._stated[case.name]

    def info(self) -> FixtureInfo:
        fixture, case = self.fixture, self.scree_case
        info = FixtureInfo(
            name=fixture.name,
            about=fixture.about,
            source=fixture.source,
            builtin=fixture.builtin,
            shape=(self.data.n, self.data.p),
            dtype=str(self.data.dataset.values.dtype),
            quantities=list(dict.fromkeys(q for case in fixture.cases for q in case.quantities)),
        )
        self.method.describe(
            self.recipe(case.options if case else Options()), info, case is not None
        )
        del info.spectrum[SPECTRUM:]
        return info

    def spotlights(self) -> list[Spotlight]:
        """Returns the true and the quoted figures of the highlighted column."""
        if (highlight := self.fixture.highlight) is None:
            return []
        found, title = {}, highlight.title
        for case in (case for case in self.fixture.cases if "std" in case.quantities):
            ddof, values = case.options.ddof, {}
            for name in ("mean", "std"):
                true = (
                    self.method.quantities[name]
                    .expected(self.recipe(Options(ddof=ddof)), 0)
                    .values.copy()
                )
                if certified := case.expect.get(name):
                    true[certified.index] = certified.values
                values[name] = float(true[highlight.column])
            found[ddof] = Spotlight(
                title=title, source="true", ddof=ddof, mean=values["mean"], std=values["std"]
            )
        quoted = [
            Spotlight(title=title, source=q.source, ddof=q.ddof, mean=q.mean, std=q.std)
            for q in highlight.quotes
        ]
        return [*found.values(), *quoted]
