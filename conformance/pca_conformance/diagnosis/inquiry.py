"""The order in which explanations are sought, and the follow-up questions among them."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from pca_conformance.diagnosis import search
from pca_conformance.diagnosis.catalog import CAUSES
from pca_conformance.diagnosis.cause import Cause
from pca_conformance.diagnosis.trial import Move, Moves, Trial
from pca_conformance.model import Request

Retry: TypeAlias = Callable[[Request], Trial | None]
"""Asks the implementation again. None if it gives no numbers."""


def diagnose(trial: Trial) -> list[Moves]:
    """The shortest explanations of numbers whose source cannot be asked anything."""
    for moves, piecemeal in search.passes(trial):
        if found := search.shortest(trial, moves, piecemeal=piecemeal):
            return found
    # A cause without variants predicts nothing, so its signature alone must tell.
    bare = (cause for cause in CAUSES.values() if not cause.variants)
    return [(Move(cause, {}),) for cause in bare if cause.signature and cause.signature(trial, ())]


@dataclass(frozen=True)
class Inquiry:
    """Into an implementation that can be asked again."""

    retry: Retry
    established: Collection[str]
    """The causes that it has shown before. They are tried first."""

    def diagnose(self, trial: Trial, request: Request, depth: int = 2) -> list[Moves]:
        """`depth` is how many follow-ups may be stacked."""
        return next(filter(None, self._attempts(trial, request, depth)), [])

    def _attempts(self, trial: Trial, request: Request, depth: int) -> Iterator[list[Moves]]:
        passes = [] if trial.refused else search.passes(trial, can_ask=True)

        def searches(some: list[tuple[list[Move], bool]]) -> Iterator[list[Moves]]:
            for moves, piecemeal in some:
                yield search.shortest(
                    trial, moves, piecemeal=piecemeal, established=self.established
                )

        yield from searches(
            [([m for m in moves if m.cause.id in self.established], p) for moves, p in passes[-2:]]
        )
        # Defects first: what provokes them is the more particular.
        causes = sorted(CAUSES.values(), key=lambda cause: cause.kind != "defect") if depth else []
        yield from (
            self._follow_up(trial, request, c, 1) for c in causes if c.id in self.established
        )
        yield from searches(passes[:-2])
        yield from (
            self._follow_up(trial, request, c, 1) for c in causes if c.id not in self.established
        )
        yield from searches(passes[-2:])
        if depth > 1:
            yield from (self._follow_up(trial, request, cause, depth) for cause in causes)

    def _follow_up(self, trial: Trial, request: Request, cause: Cause, depth: int) -> list[Moves]:
        """Take away what provokes the cause, and see whether the answer is then right."""
        easier = cause.follow_up(trial, request) if cause.follow_up else None
        again = self.retry(easier) if easier else None
        if easier is None or again is None or not set(trial.failing) <= set(again.names):
            return []
        others: Moves = ()
        if again.failing:
            others = next(iter(self.diagnose(again, easier, depth - 1)), ())
            if not others or cause.id in search.ids(others):
                return []
        replayed = all(move.changes for move in others)
        if trial.refused or not replayed:
            return [(*others, Move(cause, {}))]
        if trial.holds(others):
            return [others]
        if not any(again.fit(name, others)[0].bits for name in trial.failing):
            return []  # the easier question confirmed none of what was wrong
        # A cause that widens the bounds must also bring the first answer within them.
        moves = [move for each in cause.changes(trial) if (move := Move(cause, each)).widens]
        fitting = [move for move in moves if trial.holds((*others, move))]
        return [(*others, move) for move in (fitting[:1] if moves else [Move(cause, {})])]
