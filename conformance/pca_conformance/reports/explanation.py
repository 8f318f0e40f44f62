"""What `explain` and `compare` return, and how it reads."""

import html
from collections.abc import Iterator
from typing import Literal, TypeAlias

from msgspec import Struct

from pca_conformance.reports import terminal, wording
from pca_conformance.results import Check, Finding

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
    """Against what was meant, before any cause is applied."""

    def _body(self) -> Iterator[str]:
        whose = f"{self.name}'s numbers" if self.name else "these numbers"
        yield {
            "match": f"match: {whose} are right, to the digits given.",
            "explained": f"explained: {whose} are reproduced by {_sum(self.causes)}.",
            "ambiguous": f"ambiguous: {whose} are reproduced by "
            f"{', or by '.join(map(_sum, self.candidates))}. More quantities or digits would tell.",
            "unexplained": f"unexplained: no known cause, nor any stack of them, gives {whose}.",
        }[self.verdict]
        yield ""
        rows = [[*terminal.check_cells(check), check.status] for check in self.checks]
        yield from terminal.table(
            [*terminal.CHECK_HEADER, "beyond the rounding of its digits"], rows
        )
        for check in self.checks:
            if check.status == "beyond" and check.quantity not in ("residual", "orthogonality"):
                yield from terminal.wrapped(f"{check.quantity}: {check.detail}")
        for finding in self.findings:
            kind = {"pass": "free", "fail": "defect"}.get(finding.outcome, finding.outcome)
            yield from ("", f"{finding.cause} ({kind})", *terminal.finding_body(finding))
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


def _sum(ids: list[str]) -> str:
    return " + ".join(ids)
