"""The one path from numbers to a judgement, which every command takes."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pca_conformance.core.cause import CauseVariant, Stack
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.errors import InputError
from pca_conformance.core.general_causes import MUTATES_INPUT
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.method import Method
from pca_conformance.core.recipe import PreparedData
from pca_conformance.core.report import Check
from pca_conformance.core.request import Answer, Options, Request
from pca_conformance.core.result import Result
from pca_conformance.diagnosis.candidates import ids
from pca_conformance.diagnosis.declarations import (
    Declaration,
    parse_declarations,
    with_declarations,
)
from pca_conformance.diagnosis.inquiry import HabitFinder, Inquiry
from pca_conformance.diagnosis.judgement import Judgement, measure
from pca_conformance.diagnosis.later_rows import check_later_rows
from pca_conformance.diagnosis.numbers import account_for_lost_digits, explain_numbers
from pca_conformance.diagnosis.readings import readings
from pca_conformance.diagnosis.remainder import find_remainder
from pca_conformance.numerics.comparison import Comparison
from pca_conformance.numerics.figures import Figures

NOTHING = "it returns none of the quantities of this case"


@dataclass(frozen=True)
class Judge:
    """Judges the results of one implementation. The caller silences NumPy's warnings."""

    method: Method
    declared: Sequence[Declaration] = field(default_factory=list)
    ask: Callable[[Request], Answer] | None = None
    """This asks the implementation again, if that is possible."""
    takes_count: bool = False
    """It was told how many components to keep."""
    is_hasty: bool = False
    """Only its habits and short stacks of causes are sought, as on hundreds of generated cases."""

    def judge_figures(
        self, data: PreparedData, options: Options, figures: Mapping[str, Figures]
    ) -> Judgement:
        """Judges numbers as people have them: rounded, cut short, and either way up."""
        tried, is_counted = [], options.variance_fraction is not None
        for result, inferred in readings(self.method, data, figures, is_counted=is_counted):
            tester = HypothesisTester(
                self.method.quantities,
                result,
                self.method.recipe_for(data, options),
                unchecked=inferred,
            )
            tried.append(judgement := self._judge_in_hand(with_declarations(tester, self.declared)))
            if judgement.outcome != "fail" or judgement.explanations:
                return check_later_rows(judgement)
        return tried[0]

    def judge_answer(
        self,
        data: PreparedData,
        request: Request,
        answer: Answer,
        *,
        limit: int | None = None,
        may_lose_digits: bool = False,
        inspect: Callable[[Comparison], None] | None = None,
    ) -> Judgement:
        """`limit` says how many components to check, where the request could not say it."""
        tester = self._tester(data, request, answer, limit, may_lose_digits)
        if answer.error is not None:
            return Judgement("error", tester, answer.error)
        if answer.unsupported is not None or not (tester.names or tester.refused):
            return Judgement("unsupported", tester, answer.unsupported or NOTHING)
        try:
            tester = self._with_conventions(tester, answer)
        except InputError as error:
            return Judgement("error", tester, f"bad answer: {error}")
        if self.ask or tester.refused:
            judgement = self._judge(tester, answer.refusal, request, limit, inspect)
        else:
            judgement = self._judge_in_hand(tester)
        is_nonsense = any(
            c.error == sys.float_info.max for c in judgement.checks if c.status == "beyond"
        )
        if (
            judgement.outcome == "fail"
            and not judgement.explanations
            and (tester.refused or is_nonsense)
        ):
            judgement.outcome = (
                "error"  # It raised, or gave a wrong shape or NaN, for no known cause.
            )
        elif answer.mutated:
            judgement.message = judgement.message or "the input array differs after the call"
            mutation = CauseVariant({}, MUTATES_INPUT)
            judgement.blame([(*stack, mutation) for stack in judgement.explanations or [()]])
        return judgement

    def check_only(
        self, data: PreparedData, request: Request, answer: Answer, assumed: Stack, may_lose: bool
    ) -> Judgement:
        """Judges an answer under some causes, and seeks no other."""
        tester = self._tester(data, request, answer, request.options.n_components, may_lose)
        if complaint := answer.error or answer.refusal:
            return Judgement("error", tester, complaint)
        if not tester.names:
            return Judgement("unsupported", tester)
        return measure(self._with_conventions(tester, answer), assumed)

    def _judge_in_hand(self, tester: HypothesisTester) -> Judgement:
        judgement = self._judge(focused := self.method.focus(tester))
        is_open = judgement.outcome == "fail" and not judgement.explanations
        if is_open and self.method.wants_everything(focused):
            return self._judge(tester)
        return judgement

    def _judge(
        self,
        tester: HypothesisTester,
        refusal: str | None = None,
        request: Request | None = None,
        limit: int | None = None,
        inspect: Callable[[Comparison], None] | None = None,
    ) -> Judgement:
        if refusal is None:
            judgement = measure(tester, (), inspect)
        elif self.method.may_refuse(tester.recipe()):
            check = Check(
                quantity="refusal", error=0.0, tolerance=0.0, digits=16.0, status="within"
            )
            return Judgement("pass", tester, refusal, [check])
        else:
            judgement = Judgement("fail", tester, refusal)
        if judgement.outcome != "fail":
            return judgement
        stacks: list[Stack]
        if not tester.refused and not tester.failing:
            stacks = [()]  # All is within its bounds, so digits are lost.
        elif self.ask and request and not tester.asked.data.is_streamed:
            stacks = self._inquire(judgement, request, limit)
        else:
            stacks = [] if tester.refused else explain_numbers(self.method, tester)
        judgement.blame(account_for_lost_digits(self.method, tester, stacks))
        declared = {each.cause.id for each in self.declared}
        if accepted := [
            each
            for each in judgement.stack
            if each.bits and each.cause.id in declared and each.cause.kind != "defect"
        ]:
            # A declared cause with unknowns can be assumed only once they are solved for.
            return self._judge(
                replace(tester, assumed=[*tester.assumed, *accepted]), None, request, limit
            )
        if not stacks and tester.failing and not self.is_hasty:
            remainder = find_remainder(self.method, tester)
            judgement.established, judgement.differing = remainder.stack, remainder.differing
            judgement.message = remainder.text
        return judgement

    def _inquire(self, judgement: Judgement, request: Request, limit: int | None) -> list[Stack]:
        dataset, habits = judgement.tester.asked.data.dataset, self._habits.habits_for(request)
        inquiry = Inquiry(
            self.method,
            lambda easier: self._ask_again(dataset, easier, limit),
            habits,
            is_hasty=self.is_hasty,
        )
        stacks = inquiry.explain(judgement.tester, request)
        # Another centering or layout would have shown on ordinary data too.
        likely = [
            s for s in stacks if not any(each.changes_matrix for each in habits.unfamiliar(s))
        ]
        stacks = sorted(likely or stacks, key=lambda stack: len(habits.unfamiliar(stack)))
        if len(stacks) > 1 and habits.unfamiliar(stacks[0]):
            others = (" + ".join(self.method.in_order(ids(stack))) for stack in stacks[1:])
            judgement.message += f" (this case cannot rule out {' or '.join(others)})"
        return stacks

    @cached_property
    def _habits(self) -> HabitFinder:
        dataset = self.method.ordinary_data()
        return HabitFinder(self.method, lambda request: self._ask_again(dataset, request, None))

    def _ask_again(
        self, like: Dataset, request: Request, limit: int | None
    ) -> HypothesisTester | None:
        assert self.ask
        answer, data = self.ask(request), PreparedData(like.with_inputs(request.inputs))
        if not answer.values:
            return None
        return self._with_conventions(self._tester(data, request, answer, limit, True), answer)

    def _with_conventions(self, tester: HypothesisTester, answer: Answer) -> HypothesisTester:
        return with_declarations(
            tester, [*self.declared, *parse_declarations(self.method, answer.conventions)]
        )

    def _tester(
        self,
        data: PreparedData,
        request: Request,
        answer: Answer,
        limit: int | None,
        may_lose: bool,
    ) -> HypothesisTester:
        options, by_fraction = request.options, request.options.variance_fraction is not None
        figures = {q: Figures(answer.values[q]) for q in request.quantities if q in answer.values}
        asked = options.n_components or limit or min(data.n - 1, data.p)
        result = Result.of(figures, self.method.axes)
        if self.ask:  # Code may give more components than were asked for. They are cut off.
            result = replace(result, limit=asked, all_asked=True)
        # Too few components are a wrong count, whether or not it says how many it kept.
        fewest = min(result.counts(data.p).values(), default=None)
        if fewest is not None and (by_fraction or (self.takes_count and fewest < asked)):
            said = result.figures.get("n_components", Figures(np.array(np.inf))).values
            if said.shape == () and said > fewest:
                result = result.with_figures(n_components=Figures(np.array(float(fewest))))
        is_counted = by_fraction or self.takes_count or not self.ask
        return HypothesisTester(
            self.method.quantities,
            result,
            self.method.recipe_for(data, options),
            unchecked=() if is_counted else ("n_components",),
            refused=answer.refusal is not None,
            may_lose_digits=may_lose,
        )
