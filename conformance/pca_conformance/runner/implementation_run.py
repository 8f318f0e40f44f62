"""One implementation's way through the fixtures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from msgspec import structs

from pca_conformance.core.checks import to_check
from pca_conformance.core.method import Method
from pca_conformance.core.report import (
    SEVERITY,
    CaseResult,
    Check,
    FixtureResult,
    ImplementationInfo,
    Spotlight,
)
from pca_conformance.core.request import Answer, Implementation, Request
from pca_conformance.diagnosis.candidates import ids
from pca_conformance.diagnosis.declarations import parse_declarations
from pca_conformance.diagnosis.evidence import gather_evidence
from pca_conformance.diagnosis.judgement import Judgement
from pca_conformance.fixtures.model import Case
from pca_conformance.judging import NOTHING, Judge
from pca_conformance.numerics import signs
from pca_conformance.numerics.comparison import Comparison
from pca_conformance.runner.batches import in_batches
from pca_conformance.runner.limits import Limits
from pca_conformance.runner.pictures import pictures
from pca_conformance.runner.prepared import SPECTRUM, PreparedFixture
from pca_conformance.runner.properties import check_properties
from pca_conformance.runner.recognizing import Recognizer
from pca_conformance.runner.shrinking import SECONDS
from pca_conformance.runner.smallest import find_smallest, write_for_bug_report
from pca_conformance.runner.stated import against_certified

MOST_SHRUNK = 4
"""At most so many kinds of failure of one implementation are shrunk, unless all are asked for."""
MOST_ERRORS = 10
"""Each crash costs a new start, and each hang the whole timeout."""


@dataclass
class _Kept:
    """What is kept of one case's comparisons."""

    certified: list[Check] = field(default_factory=list)
    signs: str = ""
    comparisons: dict[str, Comparison] = field(default_factory=dict)


class ImplementationRun:
    def __init__(
        self,
        method: Method,
        implementation: Implementation,
        declare: Sequence[str] = (),
        *,
        keep: Path | None = None,
        with_pictures: bool = False,
        shrinks_all: bool = False,
    ) -> None:
        """Starts the implementation. With `shrinks_all`, named defects are shrunk too."""
        self.implementation, self._keep, self._with_pictures = implementation, keep, with_pictures
        self.profile = implementation.start()
        self.spotlights: list[Spotlight] = []
        self._conventions = list(dict.fromkeys([*self.profile.conventions, *declare]))
        declared = parse_declarations(method, self._conventions)
        self._judge = Judge(method, declared, self._ask, "n_components" in self.profile.keywords)
        self._hasty_judge = replace(self._judge, is_hasty=True)
        self._recognizer = Recognizer(
            method, implementation.name, self._ask_as_it_is, self.profile.keywords
        )
        self._limits = Limits(method, self._ask)
        self._shrinks_all = shrinks_all or keep is not None
        self._shrunk: set[object] = set()
        self._errors_in_a_row = 0
        self._sign_rules = signs.SignRules()
        self._seconds = 0.0
        self.first_answer: Answer | None = None

    @property
    def notices(self) -> list[str]:
        return list(filter(None, [self.profile.notice, self._recognizer.notice]))

    def info(self) -> ImplementationInfo:
        return ImplementationInfo(
            name=self.implementation.name,
            version=self.profile.version,
            language=self.profile.language,
            versions=dict(self.profile.versions),
            conventions=self._conventions,
            sign_rule=self._sign_rules.rule,
            seconds=round(self._seconds, 3),
        )

    def check(self, prepared: PreparedFixture) -> FixtureResult:
        result = FixtureResult(
            implementation=self.implementation.name, fixture=prepared.fixture.name, outcome="pass"
        )
        with np.errstate(all="ignore"):
            cases, keywords = prepared.fixture.cases, self.profile.keywords
            result.cases = [self._check_case(prepared, case, result) for case in cases]
            if result.cases[0].outcome in ("pass", "convention") and not prepared.data.is_streamed:
                streamed = in_batches(prepared.fixture, cases[0], prepared.data.n, keywords)
                result.cases += [self._check_case(prepared, case, result) for case in streamed]
        result.outcome = max((case.outcome for case in result.cases), key=SEVERITY.index)
        if result.outcome == "pass" and any(case.unconfirmed for case in result.cases):
            result.outcome = "unsupported"
        result.causes = list(dict.fromkeys(id for case in result.cases for id in case.causes))
        return result

    def _ask_as_it_is(self, request: Request) -> Answer:
        answer = self.implementation.ask(request)
        self._seconds += answer.seconds
        return answer

    def _ask(self, request: Request) -> Answer:
        return self._recognizer.named(request, self._ask_as_it_is(request))

    def _ask_within_limit(self, request: Request) -> tuple[Request, Answer]:
        """A truncated solver that refuses to give all components is asked for as many as it can."""
        answer = self._ask(request)
        if answer.refusal and self._limits.has_none_of(request.quantities):
            return request, Answer(unsupported=NOTHING)
        if not (answer.refusal and self._judge.takes_count):
            return request, answer
        if (count := self._limits.lowered(request)) is None:
            return request, answer
        if count == 0:
            return request, Answer(unsupported="it takes only fewer components than this data has")
        request = replace(request, options=structs.replace(request.options, n_components=count))
        answer = self._ask(request)
        return request, replace(answer, note=answer.note or "it was asked for fewer components")

    def _check_case(
        self, prepared: PreparedFixture, case: Case, result: FixtureResult
    ) -> CaseResult:
        is_generated, keywords = prepared.fixture.is_generated, self.profile.keywords
        judge = self._hasty_judge if is_generated else self._judge
        request = prepared.request_for(case, keywords, judge.declared)
        if is_generated and self._errors_in_a_row >= MOST_ERRORS:
            request = f"it was not asked, after {MOST_ERRORS} crashes or bad answers in a row"
        if isinstance(request, str):
            return CaseResult(case=case.name, outcome="unsupported", message=request)
        (request, answer), kept = self._ask_within_limit(request), _Kept()
        self._errors_in_a_row = self._errors_in_a_row + 1 if answer.error else 0
        limit = request.options.n_components or case.options.n_components
        if case is prepared.fixture.cases[0] and not prepared.fixture.builtin:
            self.first_answer = answer
        judgement = judge.judge_answer(
            prepared.data,
            request,
            answer,
            limit=limit,
            may_lose_digits=prepared.fixture.builtin,
            inspect=partial(self._inspect, prepared, case, result, kept),
        )
        if judgement.outcome == "pass" and not judgement.tester.refused:
            _add_certified(judgement, prepared, case, kept.certified)
            if case.properties and judgement.outcome == "pass":
                request = check_properties(
                    judge,
                    judgement,
                    request,
                    kept.comparisons,
                    limit=limit,
                    takes_new_rows="new_rows" in keywords,
                )
        if judgement.outcome in ("pass", "convention"):
            _add_stated(judgement, prepared.stated_checks(case))
        result.checks += [structs.replace(check, case=case.name) for check in judgement.checks]
        self._add_spotlight(prepared, case, answer)
        found = self._case_result(case, judgement, answer, kept.signs)
        if found.differs and self._keep and not is_generated:
            found.reproducer = self.implementation.keep(
                request, _new_folder(self._keep, result, case)
            )
        if found.differs and not result.smallest and self._should_shrink(judgement, found, answer):
            self._add_smallest(result, case, judgement, request)
        return found

    def _should_shrink(self, judgement: Judgement, found: CaseResult, answer: Answer) -> bool:
        """Each kind of failure is shrunk once. A cause with unknowns may be a symptom only."""
        is_open = found.faults & {"unexplained", "error"} or any(e.bits for e in judgement.stack)
        wrong = judgement.wrong_checks[:1] if "unexplained" in found.faults else []
        kind = (frozenset(found.faults), *(check.quantity for check in wrong))
        if (
            not (is_open or (self._shrinks_all and found.outcome == "fail"))
            or kind in self._shrunk
            or (len(self._shrunk) >= MOST_SHRUNK and not self._shrinks_all)
            or answer.seconds > SECONDS / 4
            or judgement.tester.asked.data.is_streamed
        ):
            return False
        self._shrunk.add(kind)
        return True

    def _add_smallest(
        self, result: FixtureResult, case: Case, judgement: Judgement, request: Request
    ) -> None:
        smallest = find_smallest(self._judge, judgement, request)
        # An error on every input, such as a misspelled key, needs no example.
        if smallest and (smallest.passing or judgement.outcome != "error"):
            result.smallest = smallest.described(case.name)
            if self._keep:
                result.smallest.files = write_for_bug_report(
                    smallest, self.implementation, self._keep
                )

    def _case_result(
        self, case: Case, judgement: Judgement, answer: Answer, signs: str
    ) -> CaseResult:
        method = self._judge.method
        established = judgement.established if judgement.outcome == "fail" else ()
        causes = method.in_order(ids(judgement.stack or established))
        evidence = gather_evidence(method, judgement, [self.profile.language], every_quantity=False)
        return CaseResult(
            case=case.name,
            outcome=judgement.outcome,
            causes=judgement.free + causes,
            declare=judgement.declarations,
            declared=list(answer.conventions),
            message=judgement.message,
            evidence={
                id: self._with_formula(evidence[id].text or judgement.message) for id in causes
            },
            remedies={id: evidence[id].remedies for id in causes},
            unconfirmed=judgement.unconfirmed,
            partly_explained=bool(established),
            note=answer.note,
            signs=signs,
            seconds=round(answer.seconds, 4),
        )

    def _with_formula(self, evidence: str) -> str:
        """Adds that the library is not to blame, where the adapter's own formula is."""
        for quantity, formula in self.profile.formulas.items():
            if re.search(rf"(^|[ :]){re.escape(quantity)}: ", evidence):
                return (
                    f"{evidence} The library has no function for {quantity}: the fault is in the "
                    f"usual formula, {formula}."
                )
        return evidence

    def _inspect(
        self,
        prepared: PreparedFixture,
        case: Case,
        result: FixtureResult,
        kept: _Kept,
        comparison: Comparison,
    ) -> None:
        name = comparison.quantity
        if case.properties:
            kept.comparisons[name] = comparison
        certified = case.expect.get(name) if prepared.fixture.builtin else None
        if certified and (entries := against_certified(comparison, certified)):
            kept.certified.append(to_check(entries))
        if (
            comparison.signs is not None
            and comparison.informative.any()
            and not comparison.is_beyond
        ):
            self._sign_rules.observe(comparison)
            if name == "components":
                kept.signs = signs.pattern(comparison)
        if name == "explained_variance" and case is prepared.scree_case:
            values = np.atleast_1d(comparison.given.values)[:SPECTRUM]
            result.spectrum = values[np.isfinite(values)].tolist()
        if self._with_pictures and (shape := prepared.data.dataset.image_shape):
            titles = {picture.title for picture in result.pictures}
            result.pictures += [p for p in pictures(comparison, shape) if p.title not in titles]

    def _add_spotlight(self, prepared: PreparedFixture, case: Case, answer: Answer) -> None:
        highlight = prepared.fixture.highlight
        if highlight is None or "std" not in case.quantities:
            return
        spot = Spotlight(
            title=highlight.title, source=self.implementation.name, ddof=case.options.ddof
        )
        for name in ("mean", "std"):
            found = np.ravel(answer.values.get(name, ()))
            if len(found) == prepared.data.p and np.isfinite(found[highlight.column]):
                setattr(spot, name, float(found[highlight.column]))
        if divisors := [text for text in self._conventions if text.startswith("std-divisor")]:
            spot.remark = divisors[0]
        elif "ddof" not in self.profile.keywords:
            spot.remark = "has no ddof"
        if (spot.mean, spot.std) != (None, None):
            self.spotlights.append(spot)


def _new_folder(parent: Path, result: FixtureResult, case: Case) -> Path:
    stem = re.sub(r"[^\w=-]+", "_", f"{result.implementation}--{result.fixture}--{case.name}")[
        -150:
    ]
    folder, count = parent / stem, 1
    while folder.exists():
        count += 1
        folder = parent / f"{stem}-{count}"
    return folder


def _add_certified(
    judgement: Judgement, prepared: PreparedFixture, case: Case, certified: list[Check]
) -> None:
    """Where no convention changes a quantity, its certified values have the last word."""
    tester, right = judgement.tester, prepared.method.recipe_for(prepared.data, case.options)
    for check in certified:
        recipe = tester.recipe(check.quantity)
        if any(
            recipe[choice] != right[choice]
            for choice in tester.quantities[check.quantity].depends_on.under(recipe)
        ):
            continue
        plain = next(each for each in judgement.checks if each.quantity == check.quantity)
        plain.digits = min(plain.digits, check.digits)
        if (
            check.status == "beyond"
            or check.error * plain.tolerance > plain.error * check.tolerance
        ):
            plain.error, plain.tolerance = check.error, check.tolerance
        if check.status == "beyond":
            plain.status, plain.detail, judgement.outcome = "beyond", check.detail, "fail"
            judgement.message = f"{check.quantity}, of the certified entries: {check.detail}"


def _add_stated(judgement: Judgement, checks: list[Check]) -> None:
    judgement.checks += checks
    if wrong := next((check for check in checks if check.status == "beyond"), None):
        judgement.blame([])
        judgement.message = (
            f"the fixture's own figures disagree with the reference. {wrong.quantity}: "
            f"{wrong.detail}. Check them; rounded figures belong under `published`"
        )
