"""What `explain` and `compare` return, and how it reads."""

import html
from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from pca_conformance.diagnosis.catalog import lookup
from pca_conformance.reports import terminal, wording
from pca_conformance.results import FREE, Check, Finding

Word: TypeAlias = Literal["match", "explained", "ambiguous", "unexplained"]


class _Readable(Struct, kw_only=True):
    format: int = 1
    verdict: Word
    causes: list[str] = []
    undecided: list[str] = []
    """Causes that the digits given cannot rule out."""
    notices: list[str] = []

    def _body(self) -> Iterator[str]:
        raise NotImplementedError

    def lines(self) -> Iterator[str]:
        yield from self._body()
        for notice in self.notices:
            yield from terminal.wrapped(f"Note: {notice}", "")

    def __bool__(self) -> bool:
        return self.verdict == "match"

    def __repr__(self) -> str:
        return wording.printable("\n".join(self.lines()))

    def _repr_html_(self) -> str:
        headline, _, rest = html.escape(repr(self)).partition("\n")
        return f'<p><strong>{headline}</strong></p><pre style="white-space:pre-wrap">{rest}</pre>'


class Explanation(_Readable, kw_only=True):
    name: str = ""
    candidates: list[list[str]] = []
    """When ambiguous, the equally short sets. `causes` is then what they share."""
    findings: list[Finding] = []
    checks: list[Check] = []
    """With the causes applied, and less the rounding of the digits given."""
    differences: list[str] = []
    """Where the numbers differ from what was meant."""
    sampled: bool = False
    """Only the leading rows of a result were checked, though there may be more."""

    def _body(self) -> Iterator[str]:
        whose = f"{self.name}'s numbers" if self.name else "these numbers"
        whose += " (the leading rows, which alone were checked)" * self.sampled
        yield {
            "match": f"match: {whose} are right, to the digits given.",
            "explained": f"explained: {whose} are reproduced by {_sum(self.causes)}.",
            "ambiguous": f"ambiguous: {whose} are reproduced by "
            f"{', or by '.join(map(_sum, self.candidates))}. More quantities or digits would tell.",
            "unexplained": f"unexplained: no known cause, nor any stack of them, gives {whose}.",
        }[self.verdict]
        for difference in self.differences:
            yield from terminal.wrapped(difference)
        for finding in self.findings:
            kind = {"pass": "free", "fail": "defect"}.get(finding.outcome, finding.outcome)
            yield from ("", f"{finding.cause} ({kind})", *terminal.finding_body(finding))
        yield ""
        applied = ", with the causes applied" * (self.verdict in ("explained", "ambiguous"))
        yield f"Errors beyond the rounding of the digits given{applied}:"
        yield from terminal.table(
            terminal.CHECK_HEADER, list(map(terminal.check_cells, self.checks))
        )
        if self.undecided:
            yield ""
            yield from terminal.wrapped(
                f"The digits given cannot rule out: {', '.join(self.undecided)}.", ""
            )


class Contrast(_Readable, kw_only=True):
    """Two results. `causes` are those in which they differ."""

    sides: list[Explanation]
    summary: str

    def _body(self) -> Iterator[str]:
        yield f"{self.verdict}: {self.summary}"
        for side in self.sides:
            yield from ("", f"--- {side.name}", *side.lines())


def contrast(sides: list[Explanation], notices: Sequence[str], *, comparable: bool) -> Contrast:
    """`comparable`: the two have a quantity in common."""
    free = {id for side in sides for id in side.causes if id in FREE}
    first, second = ([id for id in side.causes if id not in free] for side in sides)
    own = [id for id in first + second if (id in first) != (id in second)]
    sentences = []
    for side in sides:
        if defects := [id for id in side.causes if lookup(id).kind == "defect"]:
            sentences.append(f"{side.name} is wrong ({', '.join(defects)}).")
        else:
            settled = side.verdict in ("match", "explained")
            sentences.append(f"{side.name} is {'right' if settled else side.verdict}.")
        for finding in side.findings:
            if finding.outcome == "convention" and finding.cause not in own:
                finding.remedies = {}  # both follow it: undoing it in one would part them
    verdicts = {side.verdict for side in sides}
    worst: tuple[Word, ...] = ("unexplained", "ambiguous", "explained", "match")
    verdict = next(word for word in worst if word in verdicts)
    if not comparable:
        sentences.append("They have no quantity in common, so each is judged alone.")
    elif own:
        steps = (
            f"{_sum(ids)} in {side.name}"
            for side in sides
            if (ids := [id for id in side.causes if id in own])
        )
        sentences.append(f"To agree, undo {', and '.join(steps)}.")
    elif verdict in ("match", "explained"):
        shared = f": both do {_sum(first)}" if first else ""
        sentences.append(f"They agree{f', up to {_sum(sorted(free))}' if free else ''}{shared}.")
    return Contrast(
        verdict=verdict,
        causes=[*sorted(free), *own],
        undecided=list(dict.fromkeys(id for side in sides for id in side.undecided)),
        sides=sides,
        summary=" ".join(sentences),
        notices=list(notices),
    )


def _sum(ids: list[str]) -> str:
    return " + ".join(ids)
