"""Testing the causes whose unknowns a method has solved for."""

from dataclasses import replace

from pca_conformance.core.cause import Freedom, Stack
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.method import Method
from pca_conformance.core.progress import say
from pca_conformance.diagnosis.search import BITS_PER_CAUSE, Search, holds

SPARE_BITS = 12
"""A solved cause must reproduce so many bits more than its unknowns could absorb."""
MOST_OTHERS = 4


def explain_by_solving(method: Method, tester: HypothesisTester) -> list[Stack]:
    """Returns the best explanation that begins with solved causes, if one holds."""
    say("Solving for what went in")
    found: list[Stack] = []
    for solved in method.propose(tester):
        if found and {each.cause.id for each in solved} != {
            each.cause.id for each in found[0] if each.bits
        }:
            break  # Only other forms of the same causes can still be simpler.
        for stack in _completions(method, tester, solved):
            if _has_spare_bits(tester, stack) and (not found or _cost(stack) < _cost(found[0])):
                found = [stack]
        if found and len(found[0]) == len(solved):
            break
    return found


def _completions(method: Method, tester: HypothesisTester, solved: Stack) -> list[Stack]:
    assuming = replace(tester, assumed=[*tester.assumed, *solved])
    if holds(method, assuming, ()):
        return [solved]
    search = Search(method, assuming, fixed=solved, leaves_alone=lambda c: c.changes == "reading")
    return [(*solved, *more) for more in search.search_exact(MOST_OTHERS)]


def _cost(stack: Stack) -> float:
    return sum(each.bits or BITS_PER_CAUSE for each in stack)


def _has_spare_bits(tester: HypothesisTester, stack: Stack) -> bool:
    others = [each for each in stack if each.cause.freedom != Freedom.SOLVED]
    missed = [name for name in tester.names if not tester.fit(name, others).holds]
    if not missed or not all(tester.predicts(name, stack, others) for name in missed):
        return False
    return sum(tester.fit(name, stack).bits for name in missed) >= _cost(stack) + SPARE_BITS
