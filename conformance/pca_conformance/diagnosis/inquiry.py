"""Explaining the answer of an implementation that can be asked again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from msgspec import structs

from pca_conformance.core.cause import Cause, CauseVariant, Freedom, Stack
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.method import Method
from pca_conformance.core.request import Request
from pca_conformance.diagnosis.candidates import ids
from pca_conformance.diagnosis.search import MOST_CAUSES, Search
from pca_conformance.diagnosis.solved import explain_by_solving

Ask: TypeAlias = Callable[[Request], HypothesisTester | None]
"""This asks the implementation. It gives None if the answer holds no numbers."""

BRIEF = 2
"""A brief search stacks at most so many causes."""


@dataclass(frozen=True)
class Habits:
    """What an implementation does on ordinary data."""

    causes: frozenset[str] = frozenset()
    unexplained: frozenset[str] = frozenset()
    """It gets these quantities wrong for no known cause."""

    are_solved: bool = False
    """Its causes have unknowns, which must be solved for anew on each data set."""

    def unfamiliar(self, stack: Stack) -> Stack:
        return tuple(each for each in stack if each.cause.id not in self.causes)


@dataclass
class HabitFinder:
    """Puts a request to a fixed, ordinary table, so that no other fixture sways a verdict."""

    method: Method
    ask: Ask
    _found: dict[tuple[object, ...], Habits] = field(default_factory=dict)

    def habits_for(self, request: Request) -> Habits:
        options = request.options
        if options.n_components is not None:
            options = structs.replace(options, n_components=3)
        own = self._on_ordinary_data(replace(request, options=options))
        if options.variance_fraction is None:
            return own
        # A count is one small number, which many wrong causes give by chance.
        counted = structs.replace(options, variance_fraction=None, n_components=3)
        everything = tuple(name for name, axes in self.method.axes.items() if "m" not in axes)
        plain = self._on_ordinary_data(replace(request, options=counted, quantities=everything))
        return Habits(
            plain.causes or own.causes, plain.unexplained | own.unexplained, plain.are_solved
        )

    def _on_ordinary_data(self, request: Request) -> Habits:
        key = (request.options, request.quantities, *request.inputs)
        if key not in self._found:
            inputs = self.method.ordinary_data().inputs
            request = replace(request, inputs={name: inputs[name] for name in request.inputs})
            tester, habits = self.ask(request), Habits()
            if tester and tester.failing:
                habits = Habits(unexplained=frozenset(tester.failing))
                if stacks := Inquiry(self.method, self.ask, Habits()).explain(tester, request):
                    are_solved = any(each.bits for each in stacks[0])
                    unexplained = habits.unexplained if are_solved else frozenset()
                    habits = Habits(
                        frozenset(set.intersection(*map(ids, stacks))), unexplained, are_solved
                    )
            self._found[key] = habits
        return self._found[key]


@dataclass(frozen=True)
class Inquiry:
    """Tries searches and follow-up questions in turn, the cheapest first."""

    method: Method
    ask: Ask
    habits: Habits
    is_brief: bool = False
    is_hasty: bool = False
    """The long searches for stacks of causes are left out."""
    depth: int = 2
    """So many follow-ups may be stacked."""

    def explain(self, tester: HypothesisTester, request: Request) -> list[Stack]:
        return next(filter(None, self._attempts(tester, request)), [])

    def _attempts(self, tester: HypothesisTester, request: Request) -> Iterator[list[Stack]]:
        search = Search(self.method, tester, established=self.habits.causes, can_ask=True)
        # Defects come first, because what provokes them is more particular.
        causes = [cause for cause in self.method.causes.values() if cause.follow_up and self.depth]
        causes.sort(key=lambda cause: cause.kind != "defect")
        habitual = [cause for cause in causes if cause.id in self.habits.causes]
        brief, has_numbers = replace(self, is_brief=True, depth=0), not tester.refused
        is_thorough = not self.is_brief and not self.habits.unexplained

        is_deep = is_thorough and not self.is_hasty

        def follow_ups(some: list[Cause], inner: Inquiry) -> Iterator[list[Stack]]:
            return (inner._follow_up(tester, request, cause, search) for cause in some)

        if has_numbers:
            yield search.search_established()
        solves = has_numbers and not self.is_brief
        if solves and self.habits.are_solved:
            yield explain_by_solving(self.method, tester)
        # A loose habit would absorb any small error, so it needs its evidence anew.
        loose = {cause.id for cause in habitual if cause.tolerance}
        if has_numbers and loose:
            firm = self.habits.causes - loose
            yield Search(self.method, tester, established=firm).search_among(self.habits.causes)
        yield from follow_ups(habitual, brief)
        if self.habits.unexplained.intersection(tester.failing) and self.depth == 2:
            return  # What is wrong on ordinary data can fit a cause by chance on degenerate data.
        if has_numbers:
            yield search.search_exact(BRIEF)
        yield from follow_ups([cause for cause in causes if cause not in habitual], brief)
        if is_deep and has_numbers:
            yield search.search_exact()
        if self.depth > 1 and (is_deep or habitual):
            yield from follow_ups(causes, replace(brief, depth=self.depth - 1))
        if not self.is_brief and has_numbers:
            yield self._likely(search.search_loose(MOST_CAUSES if is_deep else BRIEF))
        if solves and is_thorough:
            yield self._likely(explain_by_solving(self.method, tester))
        if is_deep and not tester.asked.data.is_large:
            yield from follow_ups([c for c in causes if c.needs_follow_up], replace(self, depth=0))

    def _likely(self, stacks: list[Stack]) -> list[Stack]:
        """A convention that shows at some sizes only, and is loose or solved for, is a symptom."""
        return [
            stack
            for stack in stacks
            if not self.is_hasty
            or all(
                each.cause.kind == "defect"
                or each.cause.freedom < Freedom.LOOSE
                or each.only_widens
                for each in self.habits.unfamiliar(stack)
            )
        ]

    def _follow_up(
        self, tester: HypothesisTester, request: Request, cause: Cause, search: Search
    ) -> list[Stack]:
        """Takes away what provokes the cause, and sees whether the answer is then right."""
        easier = cause.follow_up(tester, request) if cause.follow_up else None
        again = self.ask(easier) if easier else None
        if not easier or not again:
            return []
        if any(tester.quantities[name].axes for name in set(tester.failing) - set(again.names)):
            return []
        others: Stack = ()
        if again.failing:
            others = next(iter(self.explain(again, easier)), ())
            if not others or cause.id in ids(others):
                return []
        with_cause = (*others, CauseVariant({}, cause))
        if tester.refused:
            return [with_cause]
        if not (tester.holds(others) or cause.could_give(tester, others)):
            return []
        if not all(each.changes for each in others):
            mended_nothing = set(again.failing) >= set(tester.failing)
            return [others if mended_nothing else with_cause]
        if tester.holds(others):
            return [others]
        if cause.freedom == Freedom.SOLVED:  # Its form is a further detail, if that can be found.
            matrices = [name for name in tester.names if len(tester.quantities[name].axes) > 1]
            vectors = replace(tester, unchecked=[*tester.unchecked, *matrices])
            solved = explain_by_solving(self.method, vectors if vectors.failing else tester)
            return [stack for stack in solved if cause.id in ids(stack)] or [with_cause]
        return (search.search_one_more(others) if others else []) or _established(
            tester, again, cause, others
        )


def _established(
    tester: HypothesisTester, again: HypothesisTester, cause: Cause, others: Stack
) -> list[Stack]:
    """The easier question was answered rightly, but the first answer is not yet accounted for."""
    if widening := [each for each in cause.variants_for(tester) if each.only_widens]:
        # Such a cause must bring the first answer within its bounds.
        fitting = [stack for each in widening if tester.holds(stack := (*others, each))]
        if cause.kind == "convention":  # It will be offered as right, so it must be seen to be.
            fitting = [
                stack
                for stack in fitting
                if not all(tester.fit(name, stack).is_uninformative for name in tester.failing)
            ]
        return fitting[:1]
    if not any(again.fit(name, others).bits for name in again.names if name in tester.failing):
        return []  # The easier question confirmed none of what was wrong.
    if any(each.changes_matrix and each.cause.kind == "defect" for each in others):
        return [others]  # If the data is misread, an awkward column shows nothing of its own.
    return [(*others, CauseVariant({}, cause))]
