"""The search for the shortest sets of causes that reproduce the numbers.

A failed test tells which fields of the recipe it read. Only a change to one of those can mend it,
so the search never tries a cause that cannot matter.
"""

import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pca_conformance.diagnosis.catalog import CAUSES, lookup
from pca_conformance.diagnosis.cause import Freedom
from pca_conformance.diagnosis.trial import Move, Moves, Trial

MOST_CAUSES = 6
MOST_PIECEMEAL = 4
BITS_PER_CAUSE = 7
"""There are about 2⁶ variants to choose from, so each cause in a stack must earn more than that."""

LARGE = 2**20
"""Past this many entries, ways to misread the data are not stacked on ways to miscenter it."""

_REREADS = {"layout", "transposed_images"}


def ids(moves: Moves) -> list[str]:
    """In the order of the catalog."""
    found = dict.fromkeys(move.cause.id for move in moves)
    return [id for id in CAUSES if id in found] + [id for id in found if id not in CAUSES]


def candidates(trial: Trial) -> list[Move]:
    """Every change to what the implementation declared."""
    bases = {trial.recipe(name) for name in trial.names}
    moves = [Move(cause, changes) for cause in CAUSES.values() for changes in cause.changes(trial)]
    for declared in trial.conventions:
        undone = {field: getattr(trial.asked, field) for field in declared.changes}
        if not any(undone.items() <= move.changes.items() for move in moves):
            moves.append(Move(lookup(f"not-{declared.cause.id}"), undone))
    in_memory = isinstance(trial.yardstick.source.values, np.ndarray)
    return [
        move
        for move in moves
        if (in_memory or not _REREADS & move.changes.keys())
        and any(getattr(base, field) != to for base in bases for field, to in move.changes.items())
    ]


def shortest(
    trial: Trial, moves: Sequence[Move], *, piecemeal: bool, established: Collection[str] = ()
) -> list[Moves]:
    """All the equally short explanations by these moves, one per set of ids.

    Piecemeal, a cause may reach some quantities only: the mean that is reported may be right, and
    never subtracted. `established` causes have been shown before, and need no new evidence.
    """
    for size in range(1, 1 + (MOST_PIECEMEAL if piecemeal else MOST_CAUSES)):
        walk = _Walk(trial, size, piecemeal, established)
        found: dict[frozenset[str], Moves] = {}
        for each in walk.sets(moves):
            key = frozenset(ids(each))
            if key not in found and _credible(trial, each, established):
                found[key] = each
        if found or not walk.cut_short:
            return list(found.values())
    return []


def passes(trial: Trial, *, can_ask: bool = False) -> list[tuple[list[Move], bool]]:
    """The moves to search and whether piecemeal, in order of preference; the last two are loose."""
    moves = [move for move in candidates(trial) if not (can_ask and move.cause.ask_first)]
    stiff = [move for move in moves if move.cause.freedom == Freedom.REPLAYED]
    fitted = [move for move in moves if move.cause.freedom <= Freedom.FITTED]
    return [(stiff, False), (fitted, False), (fitted, True), (moves, False), (moves, True)]


def undecided(trial: Trial, moves: Moves) -> list[str]:
    """Further causes that would change the numbers, but by less than the digits given can show."""
    if not any(np.any(figures.slack) for figures in trial.given.figures.values()):
        return []
    found = []
    for move in candidates(trial):
        more = (*moves, move)
        if move.cause.freedom == Freedom.LOOSE or any(_clash(trial, move, m) for m in moves):
            continue
        if trial.holds(more) and any(_moved(trial, name, moves, more) for name in trial.by_cost):
            found.append(move)
    return ids(tuple(found))


def _moved(trial: Trial, name: str, before: Moves, after: Moves) -> bool:
    old, new = trial.target(name, before), trial.target(name, after)
    if trial.recipe(name, after).single != trial.recipe(name, before).single:
        return bool(np.all(np.asarray(old.given.slack) > 2.0**-24 * abs(old.values)))
    if old.values.shape != new.values.shape:
        return True
    exact = replace(old, given=replace(old.given, values=new.values, slack=0.0))
    return exact.status == "beyond"


def _credible(trial: Trial, moves: Moves, established: Collection[str]) -> bool:
    """Fitting is not enough: with few digits, or wide bounds, something always fits."""
    new = [move for move in moves if move.cause.id not in established]
    for move in new:
        others = tuple(each for each in moves if each is not move)
        missed = [name for name in trial.names if not trial.fit(name, others)[0].holds]
        if not any(move.widens or trial.predicts(name, moves, others) for name in missed):
            return False
        if move.cause.signature and not move.cause.signature(trial, moves):
            return False
    bits = sum(trial.fit(name, moves)[0].bits for name in trial.names)
    return len(new) < 2 or bits >= BITS_PER_CAUSE * len(new)


def _clash(trial: Trial, one: Move, other: Move) -> bool:
    if one.cause.id == other.cause.id or one.changes.keys() & other.changes.keys():
        return True
    if trial.yardstick.source.n * trial.yardstick.source.p <= LARGE:
        return False
    costly = _REREADS | {"center"}
    return bool(costly & one.changes.keys() and costly & other.changes.keys())


class _Walk:
    """Visits, once each, the sets of exactly `size` moves that reproduce every quantity."""

    def __init__(
        self, trial: Trial, size: int, piecemeal: bool, established: Collection[str]
    ) -> None:
        self._established = established
        self._trial, self._size, self._piecemeal = trial, size, piecemeal
        self.cut_short = False
        """A larger size would have more to try."""

    def sets(self, available: Sequence[Move], chosen: Moves = (), at: int = 0) -> Iterator[Moves]:
        names = self._trial.by_cost
        if at == len(names):
            if len(chosen) == self._size:
                yield self._scoped(chosen)
            return
        spared, read = self._test(names[at], chosen)
        relevant = [move for move in available if not read.isdisjoint(move.changes)]
        others = [move for move in available if read.isdisjoint(move.changes)]
        if spared is not None:
            yield from self.sets(others, chosen, at + 1)
        if len(chosen) == self._size:
            self.cut_short |= bool(relevant)
            return
        for index, move in enumerate(relevant):
            rest = [m for m in relevant[index + 1 :] + others if not _clash(self._trial, move, m)]
            yield from self.sets(rest, (*chosen, move), at)

    def _test(self, name: str, chosen: Moves) -> tuple[Moves | None, frozenset[str]]:
        """The fewest moves to spare this quantity so that it fits (None if none do); and what was read."""
        optional = [move for move in chosen if not move.cause.whole] if self._piecemeal else []
        read: frozenset[str] = frozenset()
        for count in range(len(optional) + 1):
            for spared in itertools.combinations(optional, count):
                moves = tuple(move for move in chosen if move not in spared)
                fit, fields = self._trial.fit(name, moves)
                read |= fields
                granted = tuple(m for m in moves if m.widens or m.cause.id in self._established)
                if fit.holds and self._trial.predicts(name, moves, granted):
                    return spared, read
        return None, read

    def _scoped(self, chosen: Moves) -> Moves:
        spared = {name: self._test(name, chosen)[0] or () for name in self._trial.names}
        return tuple(
            replace(move, spared=frozenset(name for name in spared if move in spared[name]))
            for move in chosen
        )
