"""Explaining numbers whose source cannot be asked anything."""

from dataclasses import replace

from pca_conformance.core.cause import CauseVariant, Freedom, Stack
from pca_conformance.core.general_causes import PRECISION_LOSS
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.method import Method
from pca_conformance.core.progress import say
from pca_conformance.diagnosis.candidates import candidates
from pca_conformance.diagnosis.search import Search, holds
from pca_conformance.diagnosis.solved import explain_by_solving
from pca_conformance.numerics.figures import Figures


def explain_numbers(method: Method, tester: HypothesisTester) -> list[Stack]:
    """Returns the shortest stacks of causes that bring every number within its bound."""
    say("Seeking causes")
    search = Search(method, tester)
    # On large data, one cause of any kind is sought before the long search for a stack.
    if tester.asked.data.is_large:
        if found := search.search_exact(1):
            return found
        if found := search.search_loose(1):
            return explain_by_solving(method, tester) or found
    # A solved cause predicts the numbers, where a loose one only allows them.
    if (
        found := search.search_exact()
        or explain_by_solving(method, tester)
        or search.search_loose()
    ):
        return found
    return [(each,) for each in _by_evidence_alone(method, tester, ())]


def _by_evidence_alone(
    method: Method, tester: HypothesisTester, others: Stack
) -> list[CauseVariant]:
    """A cause without variants predicts nothing, so its evidence alone must tell."""
    return [
        CauseVariant({}, cause)
        for cause in method.causes.values()
        if not cause.variants and cause.has_evidence and cause.has_evidence(tester, others, others)
    ]


def costs_digits(stack: Stack) -> bool:
    """A cause such as cancellation predicts no numbers, and explains lost digits by itself."""
    return any(not each.changes or each.cause.allows_lost_digits for each in stack)


def account_for_lost_digits(
    method: Method, tester: HypothesisTester, stacks: list[Stack]
) -> list[Stack]:
    """A wide bound can hide a further cause. If it hides none, the digits are simply lost."""
    if tester.may_lose_digits or tester.refused or not stacks:
        return stacks
    if complete := [each for each in stacks if costs_digits(each) or not tester.loses_digits(each)]:
        return complete
    strict = replace(tester, assumed=[*tester.assumed, *stacks[0]], needs_digits=True)
    if hidden := Search(method, strict, fixed=stacks[0]).search_exact(2):
        return [(*stacks[0], *more) for more in hidden]
    losses = [*_by_evidence_alone(method, tester, stacks[0]), CauseVariant({}, PRECISION_LOSS)]
    return [(*stack, losses[0]) for stack in stacks]


def undecided(method: Method, tester: HypothesisTester, stack: Stack) -> list[str]:
    """Returns the causes that would change the numbers by less than the digits given can show."""
    if not any(figures.is_rounded for figures in tester.result.figures.values()):
        return []
    return method.in_order(
        each.cause.id
        for each in candidates(method, tester, stack)
        if not each.only_widens
        and each.cause.freedom != Freedom.LOOSE
        and holds(method, tester, more := (*stack, each))
        and any(_is_changed(tester, name, stack, more) for name in tester.cheapest_first)
    )


def _is_changed(tester: HypothesisTester, name: str, before: Stack, after: Stack) -> bool:
    old, new = tester.comparison(name, before), tester.comparison(name, after)
    return old.values.shape != new.values.shape or replace(old, given=Figures(new.values)).is_beyond
