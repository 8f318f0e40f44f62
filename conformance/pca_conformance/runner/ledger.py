"""Known deviations: failures that are listed with a reason, and so do not fail the run."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pca_conformance.core import documents
from pca_conformance.core.errors import InputError, UnavailableError
from pca_conformance.core.report import CaseResult, FixtureResult
from pca_conformance.fixtures.model import GENERATED
from pca_conformance.implementations import resolve


class Entry(Struct, kw_only=True, forbid_unknown_fields=True):
    """One deviation. Leaving out `implementation`, `case` or `causes` means any.

    `causes` may hold `unexplained`, for a failure without a cause, and `error`, for a crash.
    """

    implementation: str | None = None
    fixture: str | Annotated[list[str], Meta(min_length=1)]
    case: str | None = None
    causes: list[str] = []
    reason: Annotated[str, Meta(pattern=r"\S")]
    versions: list[str] = []


class Ledger(Struct, kw_only=True, forbid_unknown_fields=True):
    """Deviations that do not fail a run."""

    format: Literal[1] = 1
    entries: list[Entry]


def read_ledger(path: Path) -> Ledger:
    return documents.read_yaml(path, Ledger)


def identity(implementation: str) -> str:
    """Returns a name that depends on neither the route to Julia nor the working folder."""
    name = re.sub(r"^(\.\.?/)+", "", implementation.replace("\\", "/"))
    return "julia" if name == "juliacall" else name


def excuse(
    results: list[FixtureResult], ledger: Ledger, *, shipped: bool, unselected: Collection[str] = ()
) -> list[str]:
    """Sets `known` on each case that the ledger covers, and describes each stale entry.

    `unselected` names the fixtures that exist, but were left out of this run. Their entries are not
    stale, nor are those of an implementation that it names, or that exists and did not run.
    """
    stale = []
    for entry in ledger.entries:
        name = identity(entry.implementation) if entry.implementation else None
        own = [result for result in results if name in (None, identity(result.implementation))]
        if not own and entry.implementation and _was_left_out(entry.implementation, unselected):
            continue
        for fixture in [entry.fixture] if isinstance(entry.fixture, str) else entry.fixture:
            ran = [result for result in own if _matches(result.fixture, fixture)]
            if not ran and (fixture in unselected or fixture.startswith(GENERATED)):
                continue
            cases = [c for result in ran for c in result.cases if entry.case in (None, c.case)]
            covered = [case for case in cases if _covers(entry, case, shipped)]
            for case in covered:
                case.known = _reason(entry)
            is_whole = not any(_matches(name, fixture) for name in unselected)
            if not covered and is_whole:
                place = ", ".join(filter(None, [entry.implementation, fixture, entry.case]))
                stale.append(f"The known deviation ({place}) {_why_stale(entry, own, ran, cases)}.")
    _excuse_generated(results, ledger)
    return stale


def _matches(name: str, listed: str) -> bool:
    """Only the names of generated fixtures may end in `*`."""
    return name == listed or (listed.startswith(GENERATED) and fnmatchcase(name, listed))


def _excuse_generated(results: list[FixtureResult], ledger: Ledger) -> None:
    """A cause that is known on some fixture is the same cause when generated data shows it."""
    for result in results:
        if not result.fixture.startswith(GENERATED) or result.outcome == "pass":
            continue
        name = identity(result.implementation)
        reasons = {
            id: case.known
            for other in results
            if other.implementation == result.implementation and other is not result
            for case in other.cases
            if case.known
            for id in case.faults
        } | {
            id: _reason(entry)
            for entry in ledger.entries
            if entry.implementation is None or identity(entry.implementation) == name
            for id in entry.causes
        }
        named = reasons.keys() - {"unexplained", "error"}
        for case in result.cases:
            if case.differs and not case.known and case.faults <= named:
                case.known = reasons[min(case.faults)]


def _was_left_out(implementation: str, unselected: Collection[str]) -> bool:
    if identity(implementation) in map(identity, unselected):
        return True
    try:
        resolve(implementation).close()
    except InputError as error:
        return isinstance(error, UnavailableError)
    return True


def _covers(entry: Entry, case: CaseResult, shipped: bool) -> bool:
    if not case.differs:
        return False
    if entry.causes:
        return case.faults <= set(entry.causes)
    return not (shipped and case.outcome == "error")


def _reason(entry: Entry) -> str:
    seen = f" (seen in {', '.join(entry.versions)})" if entry.versions else ""
    return " ".join(entry.reason.split()) + seen


def _why_stale(
    entry: Entry, own: list[FixtureResult], ran: list[FixtureResult], cases: list[CaseResult]
) -> str:
    if not own:
        return "matches nothing: there is no such implementation"
    if not ran:
        return "matches nothing: there is no such fixture"
    if not cases:
        names = dict.fromkeys(repr(case.case) for result in ran for case in result.cases)
        return f"matches nothing: the fixture's cases are {', '.join(names)}"
    if found := sorted(set().union(*(case.faults for case in cases))):
        listed = ", ".join(entry.causes) or "no error"
        return f"matches nothing: it lists {listed}, and the run found {', '.join(found)}"
    if all(case.outcome == "unsupported" for case in cases):
        return "matches nothing: the case is unsupported"
    return "now passes: remove it from the ledger"
