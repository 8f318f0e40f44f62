"""From one answer to its checks, its outcome and its causes."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pca_conformance.checks import signs
from pca_conformance.checks.given import Given, ShapeError
from pca_conformance.checks.target import Target
from pca_conformance.checks.yardstick import Yardstick
from pca_conformance.diagnosis import search
from pca_conformance.diagnosis.catalog import CAUSES, Declaration, lookup, parse_declarations
from pca_conformance.diagnosis.cause import Cause, Freedom
from pca_conformance.diagnosis.trial import Move, Moves, Trial
from pca_conformance.model import Answer, Figures, Request
from pca_conformance.results import Check, Outcome


@dataclass
class Verdict:
    outcome: Outcome
    checks: list[Check] = field(default_factory=list)
    explanations: list[Moves] = field(default_factory=list)
    """The shortest sets of causes, if it differs. The first is the one reported."""
    free: list[str] = field(default_factory=list)
    message: str = ""
    trial: Trial | None = None

    @property
    def moves(self) -> Moves:
        return self.explanations[0] if self.explanations else ()

    def blame(self, explanations: list[Moves]) -> None:
        self.explanations = explanations
        defect = any(move.cause.kind == "defect" for move in self.moves)
        self.outcome = "fail" if defect or not explanations else "convention"

    @property
    def declare(self) -> list[str]:
        """What to declare in order to accept the conventions found."""
        found = []
        for move in self.moves:
            id = move.cause.id
            if move.cause.kind != "convention" or id not in CAUSES:
                continue
            if id == "approximate":
                found.append(f"{id}={move.changes['approximate']}")
            elif move.spared and self.trial:
                reached = (name for name in self.trial.failing if name not in move.spared)
                found += [f"{id}:{name}" for name in reached]
            else:
                found.append(id)
        return found


def measure(trial: Trial, moves: Moves, inspect: Callable[[Target], None]) -> Verdict:
    """Check every quantity. `inspect` sees each target, which is too large to keep."""
    verdict = Verdict("pass", trial=trial)
    free = set()
    for name in trial.names:
        try:
            for target in trial.targets(name, moves):
                verdict.checks.append(target.check())
                if target.signs is not None and target.status != "beyond":
                    if name == "components" or "components" not in trial.names:
                        free |= {"sign"} if signs.flipped(target) else set()
                    free |= {"basis"} if (target.signs == 0).any() else set()
                inspect(target)
        except ShapeError as error:
            verdict.checks.append(
                Check(
                    quantity=name,
                    error=sys.float_info.max,
                    tolerance=0.0,
                    digits=0.0,
                    status="beyond",
                    detail=str(error),
                )
            )
    verdict.free = [id for id in CAUSES if id in free]
    statuses = [check.status for check in verdict.checks]
    if "beyond" in statuses:
        first = verdict.checks[statuses.index("beyond")]
        verdict.outcome, verdict.message = "fail", f"{first.quantity}: {first.detail}"
    elif "within" not in statuses:
        verdict.outcome = "unsupported"
        verdict.message = "on this data the bounds are too wide to confirm anything"
    return verdict


def ignore(target: Target) -> None:
    """For a caller of `measure` that wants the verdict alone."""


def diagnose(
    trial: Trial, *, established: Collection[str] = (), can_ask: bool = False
) -> list[Moves]:
    found = search.shortest(trial, established=established, can_ask=can_ask)
    if found or can_ask:
        return found
    # A cause without variants predicts nothing, so its signature alone must tell.
    evident = (c for c in CAUSES.values() if not c.variants and c.signature)
    return [(Move(c, {}),) for c in evident if c.signature and c.signature(trial, ())]


@dataclass
class Judge:
    """Judges the answers of one implementation, and remembers the causes that it has shown."""

    declared: Sequence[Declaration] = ()
    counts_components: bool = True
    """It can be told how many components to keep."""
    ask: Callable[[Request], Answer] | None = None
    established: set[str] = field(default_factory=set)

    def judge(
        self,
        yardstick: Yardstick,
        request: Request,
        answer: Answer,
        *,
        limit: int | None = None,
        inspect: Callable[[Target], None] = ignore,
    ) -> Verdict:
        verdict = self._judge(yardstick, request, answer, limit, inspect)
        trial = verdict.trial
        if trial and verdict.outcome == "fail" and not verdict.explanations:
            for depth in (1, 2):
                if moves := self._follow_up(trial, request, limit, depth):
                    verdict.blame([moves])
                    break
            else:
                if trial.refused or any(c.error == sys.float_info.max for c in verdict.checks):
                    verdict.outcome = "error"  # a wrong shape or NaN, for no reason that we know
        if answer.mutated and verdict.outcome != "error":
            mutation = Move(CAUSES["mutates-input"], {})
            verdict.message = verdict.message or "the input array differs after the call"
            verdict.blame([(*moves, mutation) for moves in verdict.explanations or [()]])
        if len(verdict.explanations) == 1:
            self.established.update(search.ids(verdict.moves))
        return verdict

    def _judge(
        self,
        yardstick: Yardstick,
        request: Request,
        answer: Answer,
        limit: int | None,
        inspect: Callable[[Target], None] = ignore,
    ) -> Verdict:
        """Without asking anything further."""
        if answer.error is not None:
            return Verdict("error", message=answer.error)
        if answer.unsupported is not None:
            return Verdict("unsupported", message=answer.unsupported)
        trial = self._trial(yardstick, request, answer, limit)
        if answer.refusal is not None:
            source = yardstick.source
            right = source.holes is not None or trial.recipe().constant_nan
            return Verdict("pass" if right else "fail", message=answer.refusal, trial=trial)
        if not trial.names:
            return Verdict("unsupported", message="it returns none of the quantities of this case")
        verdict = measure(trial, (), inspect)
        if verdict.outcome == "fail":
            can_ask = self.ask is not None and isinstance(request.data, np.ndarray)
            verdict.blame(diagnose(trial, established=self.established, can_ask=can_ask))
        return verdict

    def _trial(
        self, yardstick: Yardstick, request: Request, answer: Answer, limit: int | None
    ) -> Trial:
        n, p = request.data.shape
        options = request.options
        figures = {q: Figures(answer.values[q]) for q in request.quantities if q in answer.values}
        given = Given.of(figures, limit=options.n_components or limit or min(n - 1, p))
        by_fraction = options.variance_fraction is not None
        # Too few components is a wrong count, whether or not it says how many it kept.
        counts = list(given.counts(p).values())
        said = given.figures.get("n_components")
        if counts and (
            by_fraction or (self.counts_components and min(counts) < (given.limit or 0))
        ):
            if said is None or (said.values.shape == () and said.values > min(counts)):
                figures["n_components"] = Figures(np.array(float(min(counts))))
                given = Given.of(figures, limit=given.limit)
        return Trial(
            yardstick,
            given,
            options,
            [*self.declared, *parse_declarations(answer.conventions)],
            unchecked=() if by_fraction or self.counts_components else ("n_components",),
            refused=answer.refusal is not None,
        )

    def _follow_up(self, trial: Trial, request: Request, limit: int | None, depth: int) -> Moves:
        """Take away what provokes a cause, or `depth` of them, and see whether it is then right."""
        if self.ask is None or not isinstance(request.data, np.ndarray):
            return ()
        for cause, easier in _easier(trial, request):
            dataset = replace(trial.yardstick.dataset, values=easier.data, new_rows=easier.new_rows)
            verdict = self._judge(Yardstick(dataset), easier, self.ask(easier), limit)
            others = verdict.moves
            if depth > 1 and verdict.trial and verdict.outcome == "fail" and not others:
                others = self._follow_up(verdict.trial, easier, limit, depth - 1)
            # The easier question must confirm the very quantities that were wrong.
            confirmed = (
                verdict.trial
                and not verdict.trial.refused
                and (
                    others
                    or {c.quantity for c in verdict.checks if c.status == "within"}
                    & set(trial.failing)
                    or trial.refused
                )
            )
            if confirmed and (others or verdict.outcome == "pass"):
                if move := _plausible(trial, cause, others):
                    return (*others, move)
        return ()


def _easier(trial: Trial, request: Request) -> Iterator[tuple[Cause, Request]]:
    # Defects first: their triggers are the more particular.
    for cause in sorted(CAUSES.values(), key=lambda cause: cause.kind != "defect"):
        if cause.follow_up and (easier := cause.follow_up(trial, request)):
            yield cause, easier


def _plausible(trial: Trial, cause: Cause, others: Moves) -> Move | None:
    """A cause that widens the bounds must also bring the first answer within them."""
    if cause.id in search.ids(others):
        return None
    if trial.refused or not (cause.whole and cause.freedom > Freedom.REPLAYED):
        return Move(lookup(cause.id), {})
    if any(not move.changes for move in others):  # then nothing predicts the first answer
        return Move(cause, cause.changes(trial)[0])
    moves = (Move(cause, changes) for changes in cause.changes(trial))
    return next((move for move in moves if trial.holds((*others, move))), None)
