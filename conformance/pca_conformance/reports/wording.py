"""Words and figures that all formats of the report share."""

import re
import sys
from collections import Counter
from collections.abc import Iterable

from pca_conformance.core.report import (
    FREE,
    Check,
    Finding,
    FixtureInfo,
    FixtureResult,
    ImplementationInfo,
    Report,
    SmallestInput,
)
from pca_conformance.fixtures.model import GENERATED
from pca_conformance.methods.pca.catalog import QUANTITIES

LABELS = ("pass", "convention", "fail", "error", "known", "unsupported")

# This matches control characters other than tab and newline, surrogates, the characters that
# XML forbids, and those that reorder or break a line.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Replaces each character that cannot be shown by its escape."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def some(names: Iterable[str], shown: int = 3) -> str:
    """Lists each name once, as in `a, b, c and 37 more`."""
    unique = list(dict.fromkeys(names))
    if len(unique) <= shown + 1:
        return ", ".join(unique)
    return f"{', '.join(unique[:shown])} and {len(unique) - shown} more"


def figure(value: float) -> str:
    """Writes an error or a tolerance to two digits."""
    return f"{value:.2g}" if abs(value) < sys.float_info.max else "∞"


def label(result: FixtureResult | Finding) -> str:
    """Returns the outcome, or `known` where a ledger excuses it."""
    return "known" if result.known else result.outcome


def tally(results: Iterable[FixtureResult]) -> str:
    """Counts the outcomes, as in `38 pass, 2 known`."""
    counts = Counter(map(label, results))
    return ", ".join(f"{counts[word]} {word}" for word in LABELS if counts[word]) or "no results"


def verdict(report: Report) -> str:
    if report.exit_status == 0 and any(result.known for result in report.results):
        return "No new failures"
    words = {0: "Conforms", 1: "Does not conform", 2: "Not checked", 130: "Interrupted"}
    return words[report.exit_status]


def scope(report: Report) -> str:
    """Says which quantities were confirmed, on how many fixtures, and what failed as known."""
    sentences = []
    for info, results in by_implementation(report):
        passed = [r for r in results if r.outcome == "pass" and any(c.confirmed for c in r.checks)]
        found = {check.quantity for r in passed for check in r.checks if check.confirmed}
        names = [name for name in QUANTITIES if name in found]
        what = ", ".join(names) or "nothing"
        if len(names) == len(QUANTITIES):
            what = f"all {len(names)} quantities"
        elif len(names) > len(QUANTITIES) / 2 + 2:
            what = f"all but {', '.join(name for name in QUANTITIES if name not in found)}"
        text = f"{info.name}: {what} confirmed"
        if passed:
            text += f" on {len(passed)} of {len(results)}"
        if known := [result for result in results if result.known]:
            causes = (id for result in known for id in result.causes if id not in FREE)
            text += f", and {len(known)} fail as known ({some(causes) or 'no cause named'})"
        sentences.append(f"{text}.")
    return " ".join(sentences)


def gaps(report: Report) -> list[str]:
    """Says why the run is incomplete."""
    if report.interrupted:
        return ["The run was interrupted; this is what finished."]
    lines = []
    for name in report.unchecked:
        judged, meant = report.coverage(name)
        few = f"it could be checked on only {judged} of the {meant} fixtures for its quantities"
        lines.append(f"{name}: {few if judged else 'nothing could be checked'}.")
    return lines or ([] if report.results else ["Nothing was checked."])


def losses(results: Iterable[FixtureResult]) -> list[str]:
    """Says how much of the worst quantity is right, in each fixture that passes but lost digits."""
    found = []
    for result in (result for result in results if not result.fixture.startswith(GENERATED)):
        lost = [check for check in result.checks if check.lost and result.outcome == "pass"]
        if worst := max(lost, key=lambda check: check.lost, default=None):
            found.append(f"{result.fixture} ({worst.quantity}: {worst.confirmed} of {worst.count})")
    return found


def by_implementation(report: Report) -> list[tuple[ImplementationInfo, list[FixtureResult]]]:
    """Pairs each implementation with its results."""
    groups: dict[str, tuple[ImplementationInfo, list[FixtureResult]]] = {
        info.name: (info, []) for info in report.implementations
    }
    for result in report.results:
        name = result.implementation
        groups.setdefault(name, (ImplementationInfo(name=name), []))[1].append(result)
    return list(groups.values())


def by_fixture(report: Report) -> list[tuple[FixtureInfo, dict[str, FixtureResult]]]:
    """Pairs each fixture with its results, by the name of their implementation."""
    described = {fixture.name: fixture for fixture in report.fixtures}
    rows: dict[str, dict[str, FixtureResult]] = {}
    for result in report.results:
        rows.setdefault(result.fixture, {})[result.implementation] = result
    return [(described.get(name, FixtureInfo(name=name)), row) for name, row in rows.items()]


def conventions(info: ImplementationInfo, results: list[FixtureResult]) -> list[str]:
    """Lists what an implementation declares for every case, and then what it declares for some."""
    fixtures: dict[str, list[str]] = {}
    for result in results:
        for case in result.cases:
            for convention in case.declared:
                fixtures.setdefault(convention, []).append(result.fixture)
    return [*info.conventions, *(c + _where(names) for c, names in fixtures.items())]


def _where(fixtures: list[str]) -> str:
    named = [name for name in fixtures if not name.startswith(GENERATED)]
    return f" (on {some(named, 1)})" if named else ""


def libraries(info: ImplementationInfo) -> str:
    return ", ".join(f"{name} {version}" for name, version in info.versions.items())


def findings_of(report: Report, result: FixtureResult) -> list[Finding]:
    """Returns the findings that explain a result."""
    return [
        finding
        for finding in report.findings
        if finding.implementation == result.implementation and result.fixture in finding.fixtures
    ]


def smallest_lines(smallest: SmallestInput | None) -> list[str]:
    """Shows a shrunken input, as far as it fits on a few lines."""
    if not smallest:
        return []
    rows = [
        " ".join(f"{value!r:>6}".replace("None", " nan") for value in row) for row in smallest.data
    ]
    is_cut = (len(rows), len(smallest.data[0])) != smallest.shape
    return [
        smallest.summary,
        *(f"  {row}" for row in rows[: 3 if is_cut else None]),
        *(["  …"] if is_cut else []),
        f"There, {smallest.failure}",
        *([f"For a bug report: {', '.join(smallest.files)}"] if smallest.files else []),
    ]


def share(check: Check) -> float:
    """Returns the error divided by its tolerance."""
    if not check.error:
        return 0.0
    return check.error / check.tolerance if check.tolerance else float("inf")


def worst_checks(result: FixtureResult) -> list[Check]:
    """Returns each quantity's check that came nearest its bound or went furthest beyond it."""
    worst: dict[str, Check] = {}
    rank = {"too-wide": 0, "within": 1, "beyond": 2}
    for check in result.checks:
        candidates = (worst.get(check.quantity, check), check)
        worst[check.quantity] = max(candidates, key=lambda c: (rank[c.status], share(c)))
    return list(worst.values())
