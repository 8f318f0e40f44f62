"""The checks of one answer, with its outcome and its causes."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from pca_conformance.checks import signs
from pca_conformance.checks.given import ShapeError
from pca_conformance.checks.target import Target
from pca_conformance.diagnosis.catalog import CAUSES
from pca_conformance.diagnosis.trial import Moves, Trial
from pca_conformance.results import FREE, Check, Outcome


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
        turned = trial.recipe(name, moves).rotated != "no"
        try:
            for target in trial.targets(name, moves):
                verdict.checks.append(target.check())
                if target.signs is not None and target.status != "beyond":
                    if name == "components" or "components" not in trial.names:
                        free |= {"sign"} if signs.flipped(target) else set()
                    free |= {"basis"} if (target.signs == 0).any() and not turned else set()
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
    verdict.free = [id for id in FREE if id in free]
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
