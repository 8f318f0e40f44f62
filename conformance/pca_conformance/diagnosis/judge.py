"""Judging the answers of one implementation."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from pca_conformance.checks.given import Given
from pca_conformance.checks.target import Target
from pca_conformance.checks.yardstick import Yardstick
from pca_conformance.diagnosis.catalog import CAUSES, Declaration, parse_declarations
from pca_conformance.diagnosis.inquiry import Inquiry, diagnose
from pca_conformance.diagnosis.moves import ids
from pca_conformance.diagnosis.trial import Move, Moves, Trial
from pca_conformance.diagnosis.verdict import Verdict, ignore, measure
from pca_conformance.errors import InputError
from pca_conformance.model import Answer, Figures, Request
from pca_conformance.results import Check


@dataclass
class Judge:
    declared: Sequence[Declaration] = ()
    counts_components: bool = True
    """It can be told how many components to keep."""
    ask: Callable[[Request], Answer] | None = None
    established: set[str] = field(default_factory=set)
    """The causes that it has shown so far."""
    _unexplained: set[str] = field(default_factory=set)
    """The quantities that it has got wrong for no known cause."""

    def judge(
        self,
        yardstick: Yardstick,
        request: Request,
        answer: Answer,
        *,
        limit: int | None = None,
        inspect: Callable[[Target], None] = ignore,
    ) -> Verdict:
        """`limit` is how many components to check, where the request could not say."""
        if answer.error is not None:
            return Verdict("error", message=answer.error)
        if answer.unsupported is not None:
            return Verdict("unsupported", message=answer.unsupported)
        try:
            trial = self._trial(yardstick, request, answer, limit)
        except InputError as error:
            return Verdict("error", message=f"bad answer: {error}")
        if answer.refusal is not None:
            right = yardstick.source.holes is not None or trial.recipe().constant_nan
            verdict = Verdict("pass" if right else "fail", message=answer.refusal, trial=trial)
            if right:
                verdict.checks = [
                    Check(
                        quantity="refusal", error=0.0, tolerance=0.0, digits=16.0, status="within"
                    )
                ]
        elif trial.names:
            verdict = measure(trial, (), inspect)
        else:
            return Verdict("unsupported", message="it returns none of the quantities of this case")
        if verdict.outcome == "fail":
            verdict.blame(self._diagnose(trial, request, limit))
            nonsense = any(
                c.error == sys.float_info.max for c in verdict.checks if c.status == "beyond"
            )
            if not verdict.explanations and (trial.refused or nonsense):
                verdict.outcome = "error"  # an exception, a wrong shape or NaN, for no known reason
                return verdict
        if answer.mutated:
            mutation = Move(CAUSES["mutates-input"], {})
            verdict.message = verdict.message or "the input array differs after the call"
            verdict.blame([(*moves, mutation) for moves in verdict.explanations or [()]])
        if len(verdict.explanations) == 1:
            self.established.update(ids(verdict.moves))
        return verdict

    def _diagnose(self, trial: Trial, request: Request, limit: int | None) -> list[Moves]:
        ask = self.ask
        if ask is None or trial.yardstick.source.streamed:
            return [] if trial.refused else diagnose(trial)

        def retry(easier: Request) -> Trial | None:
            answer = ask(easier)
            if not answer.values:
                return None
            return self._trial(
                trial.yardstick.on(easier.data, easier.new_rows), easier, answer, limit
            )

        inquiry = Inquiry(retry, self.established, thorough=not self._unexplained)
        # What is wrong for no reason on ordinary data can fit a cause by chance on degenerate data.
        found = inquiry.diagnose(trial, request, anew=self._unexplained.isdisjoint(trial.failing))
        if not found:
            self._unexplained.update(trial.failing)
        return found

    def _trial(
        self, yardstick: Yardstick, request: Request, answer: Answer, limit: int | None
    ) -> Trial:
        n, p = request.data.shape
        options = request.options
        figures = {q: Figures(answer.values[q]) for q in request.quantities if q in answer.values}
        given = Given.of(figures, limit=options.n_components or limit or min(n - 1, p))
        by_fraction = options.variance_fraction is not None
        # Too few components is a wrong count, whether or not it says how many it kept.
        fewest = min(given.counts(p).values(), default=None)
        said = given.figures["n_components"].values if "n_components" in figures else np.inf
        short = self.counts_components and fewest is not None and fewest < (given.limit or 0)
        if fewest is not None and (by_fraction or short) and np.shape(said) == () and said > fewest:
            figures["n_components"] = Figures(np.array(float(fewest)))
            given = Given.of(figures, limit=given.limit)
        return Trial(
            yardstick,
            given,
            options,
            [*self.declared, *parse_declarations(answer.conventions)],
            unchecked=() if by_fraction or self.counts_components else ("n_components",),
            refused=answer.refusal is not None,
        )
