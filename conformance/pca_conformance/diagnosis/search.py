"""The search for the shortest stacks of causes that reproduce the numbers.

Each quantity declares the choices on which it depends. Only a change to one of those can mend it,
so the search never tries a cause that cannot matter.
"""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

from pca_conformance.core.cause import CauseVariant, Freedom, Stack, without
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.method import Method
from pca_conformance.core.recipe import Choice
from pca_conformance.diagnosis.candidates import candidates, exclude_each_other, ids
from pca_conformance.numerics.figures import ShapeError

MOST_CAUSES = 6
MOST_IN_ONE = 4
"""At most so many causes may show first in the same quantity."""
MOST_LOOSE = 4
"""A stack has at most so many causes if one is loose, or affects only some quantities."""
MOST_STEPS = 20_000
"""This limits each pass. On data of one column, most causes change nothing, and all stacks fit."""
BITS_PER_CAUSE = 7
"""There are about 2⁶ variants to choose from, so each cause must account for more bits."""

Variants: TypeAlias = Sequence[CauseVariant]
Choices: TypeAlias = frozenset[Choice[Any]]


class Search:
    def __init__(
        self,
        method: Method,
        tester: HypothesisTester,
        *,
        established: Collection[str] = (),
        can_ask: bool = False,
        fixed: Stack = (),
        leaves_alone: Callable[[Choice[Any]], bool] = lambda choice: False,
    ) -> None:
        """The `established` causes have been shown on other data, and need no new evidence."""
        self._method, self._tester, self._established = method, tester, established
        self._candidates = [
            variant
            for variant in candidates(method, tester, fixed)
            if not any(map(leaves_alone, variant.changes))
            and not (can_ask and variant.cause.needs_follow_up)
        ]
        self._excluded = cache(
            lambda one: {each for each in self._candidates if exclude_each_other(tester, one, each)}
        )
        self._tested: dict[tuple[str, Stack], tuple[bool, Choices]] = {}
        self._could_go_deeper = False
        self._steps = 0

    def _variants(self, freedom: Freedom = Freedom.LOOSE) -> list[CauseVariant]:
        """Returns the candidates that are no freer than this, and whose evidence can be there."""
        return [
            each
            for each in self._candidates
            if each.cause.freedom <= freedom
            and (each.cause.id in self._established or each.cause.is_possible(self._tester))
        ]

    def search_established(self) -> list[Stack]:
        # A loose cause that widens the bounds would absorb any small error. Its follow-up decides.
        variants = [
            each
            for each in self._candidates
            if each.cause.id in self._established
            and not (each.only_widens and each.cause.freedom == Freedom.LOOSE)
        ]
        return self._either_way(variants, len(variants))

    def search_among(self, causes: Collection[str]) -> list[Stack]:
        variants = [each for each in self._variants() if each.cause.id in causes]
        return self._shortest(variants, len(causes), per_quantity=False)

    def search_one_more(self, others: Stack) -> list[Stack]:
        """Returns the explanations that consist of these causes and one more that is not loose."""
        more = (
            (*others, each)
            for each in self._variants(Freedom.FITTED)
            if not any(exclude_each_other(self._tester, each, other) for other in others)
        )
        return self._credible(
            (stack for stack in more if holds(self._method, self._tester, stack)), ids(others)
        )

    def search_exact(self, most: int = MOST_CAUSES) -> list[Stack]:
        """Returns explanations without loose causes. Those that fit nothing are preferred."""
        fitted = self._method.viable(self._tester, self._variants(Freedom.FITTED))
        replayed = [each for each in fitted if each.cause.freedom == Freedom.REPLAYED]
        return self._shortest(replayed, most, per_quantity=False) or self._either_way(fitted, most)

    def search_briefly(self) -> list[Stack]:
        """Returns the short explanations that a part of a result can establish."""
        return self.search_exact(2 if self._tester.asked.data.is_large else 3)

    def search_loose(self, most: int = MOST_CAUSES) -> list[Stack]:
        """Of a cause's tolerances only the widest is tried. It is narrowed once a stack holds."""
        every = self._variants()
        widest = {each.cause.id: each for each in every if each.cause.tolerance}
        variants = [each for each in every if widest.get(each.cause.id, each) is each]
        most = min(most, 2 if self._tester.asked.data.is_large else MOST_LOOSE)
        return self._either_way(self._method.viable(self._tester, variants), most)

    def _narrowed(self, stack: Stack) -> Stack:
        for wide in (each for each in stack if each.cause.tolerance):
            for narrow in (each for each in self._candidates if each.cause is wide.cause):
                tried = tuple(narrow if each is wide else each for each in stack)
                if self._tester.holds(tried):
                    return tried
        return stack

    def _either_way(self, variants: Variants, most: int) -> list[Stack]:
        uniform = self._shortest(variants, most, per_quantity=False)
        return uniform or self._shortest(variants, min(most, MOST_LOOSE), per_quantity=True)

    def _shortest(self, variants: Variants, most: int, *, per_quantity: bool) -> list[Stack]:
        """Returns all the equally short explanations, one for each set of ids."""
        if not variants:
            return []
        self._steps = 0
        for size in range(1, most + 1):
            self._could_go_deeper = False
            stacks = (
                self._per_quantity(variants, size)
                if per_quantity
                else self._uniform(variants, size)
            )
            if (found := self._credible(stacks)) or not self._could_go_deeper:
                return found
        return []

    def _uniform(
        self,
        available: Variants,
        size: int,
        chosen: Stack = (),
        at: int = 0,
        room: int = MOST_IN_ONE,
    ) -> Iterator[Stack]:
        """Yields each stack of exactly this size under which every quantity is reproduced."""
        if at == len(self._tester.cheapest_first):
            if len(chosen) == size:
                yield chosen
            return
        holds, relevant = self._test(self._tester.cheapest_first[at], chosen)
        if holds:
            undecided = [each for each in available if relevant.isdisjoint(each.changes)]
            yield from self._uniform(undecided, size, chosen, at + 1)
            room = min(room, 2)  # Two causes can cancel, as the divisors of std and covariance do.
        for variant, rest in self._branches(
            available if room else (), relevant, len(chosen) < size
        ):
            yield from self._uniform(rest, size, (*chosen, variant), at, room - 1)

    def _per_quantity(
        self, variants: Variants, size: int, chosen: Stack = (), at: int = 0
    ) -> Iterator[Stack]:
        """Yields stacks whose causes affect only some quantities, as when a mean is never used."""
        tester = self._tester
        names = [name for name in tester.cheapest_first if name in tester.failing]
        if at == len(names):
            if len(chosen) == size and (scoped := self._with_scopes(chosen)):
                yield scoped
            return
        free = [each for each in variants if not any(each in self._excluded(c) for c in chosen)]
        spectrum = next(
            (name for name in tester.names if tester.quantities[name].axes == "k"), None
        )
        follows = tester.quantities[names[at]].source in ("decomposition", "projection")
        if spectrum and follows and spectrum not in names[at:]:
            # The rest of the result comes from the decomposition that gave the eigenvalues.
            free = [
                each
                for each in free
                if not each.changes_matrix
                or any(self._test(spectrum, (*kept, each))[0] for kept in _subsets(chosen))
            ]
        room = min(size - len(chosen), MOST_IN_ONE - 1)
        additions = (
            more for kept in _subsets(chosen) for more in self._mend(names[at], free, room, kept)
        )
        for more in dict.fromkeys(additions):
            yield from self._per_quantity(variants, size, chosen + more, at + 1)

    def _mend(self, name: str, available: Variants, room: int, kept: Stack) -> Iterator[Stack]:
        """Yields the ways to add at most `room` causes so that one quantity is reproduced."""
        holds, relevant = self._test(name, kept)
        if holds:
            yield ()
            return
        for variant, rest in self._branches(available, relevant, room > 0):
            for more in self._mend(name, rest, room - 1, (*kept, variant)):
                yield (variant, *more)

    def _branches(
        self, available: Variants, relevant: Choices, has_room: bool
    ) -> Iterator[tuple[CauseVariant, Variants]]:
        """Yields each variant that changes a relevant choice, with those that may follow it."""
        self._steps += 1
        if self._steps > MOST_STEPS:
            return
        useful = (each for each in available if not relevant.isdisjoint(each.changes))
        if not has_room:
            self._could_go_deeper = self._could_go_deeper or any(useful)
            return
        left = list(available)
        for variant in useful:
            left.remove(variant)
            excluded = self._excluded(variant)
            yield variant, [other for other in left if other not in excluded]

    def _test(self, name: str, stack: Stack) -> tuple[bool, Choices]:
        if (name, stack) not in self._tested:
            tester = self._tester
            if (stack or tester.assumed) and not self._method.is_plausible(tester, name, stack):
                relevant = tester.quantities[name].depends_on.under(tester.recipe(name, stack))
                return self._tested.setdefault((name, stack), (False, relevant))
            fit = tester.fit(name, stack)
            granted = [e for e in stack if e.only_widens or e.cause.id in self._established]
            holds = fit.holds and self._tester.predicts(name, stack, granted)
            self._tested[name, stack] = holds, fit.relevant
        return self._tested[name, stack]

    def _with_scopes(self, chosen: Stack) -> Stack:
        """Exempts from each cause the quantities that it would spoil. Gives () if that fails."""
        applied: dict[str, Stack] = {}
        for name in self._tester.names:
            kept = next((kept for kept in _subsets(chosen) if self._test(name, kept)[0]), None)
            if kept is None:
                return ()
            applied[name] = kept
        # Eigenvalues and components come from one decomposition, and the scores come from that too.
        quantities = self._tester.quantities
        matrices = {
            name: {each for each in kept if each.changes_matrix} for name, kept in applied.items()
        }
        decomposed = [
            found for name, found in matrices.items() if quantities[name].source == "decomposition"
        ]
        projected = [found for name, found in matrices.items() if quantities[name].axes == "nk"]
        if any(found != decomposed[0] for found in decomposed):
            return ()
        if decomposed and any(not found <= decomposed[0] for found in projected):
            return ()
        return tuple(
            replace(
                each, unaffected=frozenset(name for name in applied if each not in applied[name])
            )
            for each in chosen
        )

    def _credible(self, stacks: Iterable[Stack], granted: Collection[str] = ()) -> list[Stack]:
        found: dict[frozenset[str], Stack] = {}
        for stack in stacks:
            key = frozenset(ids(stack))
            if key not in found and _has_evidence(
                self._tester, stack := self._narrowed(stack), {*self._established, *granted}
            ):
                found[key] = stack
        freedom = {stack: sum(each.cause.freedom for each in stack) for stack in found.values()}
        return [stack for stack in freedom if freedom[stack] == min(freedom.values())]


def holds(method: Method, tester: HypothesisTester, stack: Stack) -> bool:
    """Tells whether a stack reproduces every quantity. The quick tests come first."""
    is_plausible = all(method.is_plausible(tester, name, stack) for name in tester.cheapest_first)
    return is_plausible and tester.holds(stack)


def _subsets(stack: Stack) -> Iterator[Stack]:
    """The largest comes first. A cause that affects all quantities is in each."""
    optional = [each for each in stack if not each.cause.affects_all]
    for count in range(len(optional) + 1):
        for left_out in itertools.combinations(optional, count):
            yield tuple(each for each in stack if each not in left_out)


def _has_evidence(tester: HypothesisTester, stack: Stack, established: Collection[str]) -> bool:
    """Fitting is not enough, because with few digits or wide bounds something always fits."""
    new = [each for each in stack if each.cause.id not in established]
    if not all(_is_needed(tester, stack, each) for each in new):
        return False
    # A prediction of zeros, as for a null space, fits too many things.
    predicts_nothing = not any(tester.fit(name, stack).bits for name in tester.failing)
    if predicts_nothing and not all(
        each.cause.affects_all or each.cause.has_evidence for each in new
    ):
        return False
    bits = sum(tester.fit(name, stack).bits for name in tester.names)
    return len(new) < 2 or bits >= BITS_PER_CAUSE * len(new)


def _is_needed(tester: HypothesisTester, stack: Stack, variant: CauseVariant) -> bool:
    others = without(stack, variant)
    fits = {name: tester.fit(name, others) for name in tester.names}
    missed = [
        name
        for name, fit in fits.items()
        if not fit.holds or (fit.is_uninformative and not tester.fit(name, stack).is_uninformative)
    ]
    only_counts = missed != tester.names and not any(
        tester.quantities[name].axes for name in missed
    )
    if only_counts and variant.changes_matrix:
        return False  # Another decomposition would show in more than the count.
    if not any(variant.only_widens or tester.predicts(name, stack, others) for name in missed):
        return False
    try:
        return variant.cause.has_evidence is None or variant.cause.has_evidence(
            tester, stack, others
        )
    except ShapeError:  # Without this cause, the others make no sense of the numbers.
        return False
