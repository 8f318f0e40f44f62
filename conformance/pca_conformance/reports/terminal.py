"""The report as text. A run that passes fits on one screen."""

import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from pca_conformance.core.report import FREE, Check, Finding, FixtureResult, Report, Spotlight
from pca_conformance.reports import wording

WIDTH = 100
FEW = 12
"""Up to this many results are listed one by one, even without -v."""

_STYLES = {
    "green": "pass|match|Conforms|No new failures",
    "yellow": "convention|explained|ambiguous|known|unconfirmed|Interrupted|Not checked",
    "bold red": "fail|error|unexplained|Does not conform",
}


def show(lines: Iterable[str]) -> None:
    text = wording.printable("\n".join(lines))
    if not sys.stdout.isatty():
        print(text)
        return
    from rich.console import Console
    from rich.text import Text

    styled = Text(text)
    for style, words in _STYLES.items():
        styled.highlight_regex(re.compile(rf"(?:^|(?<=\d ))(?:{words})(?![\w-])", re.M), style)
    Console().print(styled, soft_wrap=True)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[" ".join(cell.split()) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def wrapped(text: str, indent: str = "  ") -> list[str]:
    """Line breaks in the text, as in the output of a crash, are kept."""
    return [
        line
        for paragraph in text.splitlines()
        for line in textwrap.wrap(
            paragraph,
            WIDTH,
            initial_indent=indent,
            subsequent_indent=indent or "  ",
            break_on_hyphens=False,
            break_long_words=False,
        )
    ]


def finding_body(finding: Finding) -> Iterator[str]:
    yield from wrapped(finding.evidence)
    yield from wrapped(finding.explanation)
    yield from (f"  {line}" for line in wording.smallest_lines(finding.smallest))
    for language, line in finding.remedies.items():
        yield f"  To agree, in {language}: {line}"
    if finding.accept:
        yield f"  To accept it: {finding.accept}"
    if finding.known:
        yield from wrapped(f"Known: {finding.known}")


def check_cells(check: Check | None) -> list[str]:
    if check is None:
        return [""] * 4
    wide = ""
    if check.lost or check.status == "too-wide":
        wide = f" ({check.confirmed} of {check.count} confirmed)" if check.count else " (too wide)"
    tolerance = wording.figure(check.tolerance) + wide
    return [check.quantity, wording.figure(check.error), tolerance, f"{check.digits:.1f}"]


CHECK_HEADER = ("quantity", "error", "tolerance", "digits")


def run_lines(report: Report, verbose: int = 0) -> Iterator[str]:
    blocks = [
        _spotlights(report.spotlights),
        _results(report, verbose),
        _summary(report),
        _pairs(report),
        *_findings(report, verbose),
        _unsupported(report) if verbose or report.unchecked or len(report.results) <= FEW else [],
        [line for text in report.notices for line in wrapped(f"Note: {text}", "")],
        [
            line
            for text in (*report.objections, *wording.gaps(report))
            for line in wrapped(text, "")
        ],
    ]
    for block in filter(None, blocks):
        yield from block
        yield ""
    count = len(wording.by_fixture(report))
    noun = "fixture" if count == 1 else "fixtures"
    pointer = "; see the lines just above" if report.objections else ""
    hint = "" if verbose or len(report.results) <= FEW else " -v shows each fixture."
    yield (
        f"{wording.verdict(report)}: {wording.tally(report.results)}, on {count} "
        f"{noun} in {report.seconds:.1f} s{pointer}. "
        f"{wording.scope(report)}{hint}"
    )


def _worst_check(results: Iterable[FixtureResult]) -> Check | None:
    checks = (check for result in results for check in wording.worst_checks(result))
    stated = ("published", "expect")  # These judge the fixture, and matter only if it is wrong.
    own = [c for c in checks if c.status == "beyond" or not c.quantity.startswith(stated)]
    return max(own, key=lambda c: (c.status != "too-wide", wording.share(c)), default=None)


def _results(report: Report, verbose: int) -> list[str]:
    if not report.results or (not verbose and len(report.results) > FEW):
        return []
    rows = []
    for fixture, results in wording.by_fixture(report):
        for name, result in results.items():
            head = [wording.label(result), name, fixture.name]
            if verbose < 2 or not result.checks:
                rows.append([*head, *check_cells(_worst_check([result])), " ".join(result.causes)])
            else:
                rows += [[*head, *check_cells(check), check.case] for check in result.checks]
    last = "causes" if verbose < 2 else "case"
    return table(["outcome", "implementation", "fixture", *CHECK_HEADER, last], rows)


def _summary(report: Report) -> list[str]:
    rows, notes = [], []
    for info, results in wording.by_implementation(report):
        worst = _worst_check(result for result in results if not result.known)
        rows.append([info.name, info.version, wording.tally(results), *check_cells(worst)])
        free = [id for id in FREE if any(id in r.causes for r in results)]
        parts = {
            "declares": wording.conventions(info, results),
            "free": free,
            "confirmed only in part": wording.losses(results),
        }
        if summary := "; ".join(f"{key}: {', '.join(ids)}" for key, ids in parts.items() if ids):
            notes += wrapped(f"{info.name} {summary}")
    header = ["implementation", "version", "fixtures", "worst check", *CHECK_HEADER[1:]]
    return table(header, rows) + notes if rows else []


def _findings(report: Report, verbose: int) -> Iterator[list[str]]:
    brief = []
    for finding in report.findings:
        cause = finding.cause or ("unexplained" if finding.outcome == "fail" else "")
        parts = (
            "fail (known)" if finding.known else finding.outcome,
            finding.implementation,
            cause,
            wording.some(finding.fixtures),
        )
        head = "  ".join(filter(None, parts))
        if finding.known and not verbose:
            brief += [head, *wrapped(finding.known)]
            continue
        reproducers = [
            f"  To repeat it: {case.reproducer}"
            for result in report.results
            if finding in wording.findings_of(report, result)
            for case in result.cases
            if case.reproducer and (finding.cause in case.causes or not finding.cause)
        ]
        yield [head, *finding_body(finding), *reproducers[:1]]
    yield brief


def _unsupported(report: Report) -> list[str]:
    reasons: dict[tuple[str, str], list[str]] = {}
    for result in report.results:
        for case in result.cases:
            if case.outcome == "unsupported":
                reasons.setdefault((result.implementation, case.message), []).append(result.fixture)
    return [
        line
        for (name, reason), fixtures in reasons.items()
        for line in wrapped(f"unsupported  {name}  cases of {wording.some(fixtures)}: {reason}", "")
    ]


def _spotlights(spots: Sequence[Spotlight]) -> list[str]:
    lines = []
    for title in dict.fromkeys(spot.title for spot in spots):
        own = [spot for spot in spots if spot.title == title]
        ddofs = sorted({spot.ddof for spot in own}, reverse=True)
        rows = []
        for source in dict.fromkeys(spot.source for spot in own):
            by_ddof = {spot.ddof: spot for spot in own if spot.source == source}
            means = dict.fromkeys(repr(s.mean) for s in by_ddof.values() if s.mean is not None)
            stds = [by_ddof[ddof].std if ddof in by_ddof else None for ddof in ddofs]
            remark = next(iter(by_ddof.values())).remark
            rows.append(
                [source, ", ".join(means), *("" if s is None else repr(s) for s in stds), remark]
            )
        lines += table([title, "mean", *(f"std, ddof={ddof}" for ddof in ddofs), ""], rows)
    return lines


def _pairs(report: Report) -> list[str]:
    lines = []
    for pair in report.pairs:
        lines += wrapped(pair.lines[0], "") if len(pair.lines) == 1 else [*pair.lines, ""]
    return lines[:-1] if lines[-1:] == [""] else lines
