"""The report as GitHub-flavored Markdown, for a job summary or a pull request."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from pca_conformance.core.report import Finding, FixtureResult, Report
from pca_conformance.reports import wording

# An underscore inside a word is not emphasis.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")


def text(plain: str) -> str:
    """Escapes any text, so that Markdown shows it literally on one line."""
    line = " ".join(wording.printable(plain).split())
    line = _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))
    return html.escape(line, quote=False)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Writes a table whose cells are plain text."""
    lines = ["| " + " | ".join(map(text, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def to_markdown(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {text(line)}" for line in lines)


def _code(line: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {' '.join(wording.printable(line).split())} {fence}"


def _collapsed(summary: str, content: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{content}\n\n</details>"


def _blocks(report: Report) -> Iterator[str]:
    yield f"## pca-conformance: {wording.verdict(report).lower()}"
    yield text(wording.scope(report))
    yield _bullets([*wording.gaps(report), *report.objections])
    yield table(
        ["implementation", "version", "fixtures", "declared conventions", "signs"],
        [
            [
                info.name,
                info.version,
                wording.tally(results),
                ", ".join(wording.conventions(info, results)) or "none",
                info.sign_rule,
            ]
            for info, results in wording.by_implementation(report)
        ],
    )
    known: list[str] = []
    for finding in report.findings:
        if finding.known:
            known += _finding(finding)
        elif finding.outcome != "pass":
            yield from _finding(finding)
    if known:
        yield _collapsed("Known deviations", "\n\n".join(filter(None, known)))
    if report.spotlights:
        yield _collapsed("One column to the last digit", _spotlights(report))
    if report.results:
        yield _collapsed("Every fixture", _outcome_table(report))
    if report.notices:
        yield "### Notices"
        yield _bullets(report.notices)


def _finding(finding: Finding) -> Iterator[str]:
    cause = f": {text(finding.cause)}" if finding.cause else ""
    yield f"### {wording.label(finding)} in {text(finding.implementation)}{cause}"
    yield text(finding.explanation)
    lines = [f"Fixtures: {text(wording.some(finding.fixtures, 8))}", text(finding.evidence)]
    lines += map(text, wording.smallest_lines(finding.smallest))
    lines += [f"To agree ({text(name)}): {_code(line)}" for name, line in finding.remedies.items()]
    if finding.accept:
        lines.append(f"To accept it: {_code(finding.accept)}")
    if finding.known:
        lines.append(f"Known: {text(finding.known)}")
    yield "\n".join(f"- {line}" for line in lines if line)


def _spotlights(report: Report) -> str:
    return table(
        ["column", "source", "ddof", "mean", "std", "remark"],
        [
            [
                spot.title,
                spot.source,
                *(
                    "" if value is None else repr(value)
                    for value in (spot.ddof, spot.mean, spot.std)
                ),
                spot.remark,
            ]
            for spot in report.spotlights
        ],
    )


def _outcome_table(report: Report) -> str:
    names = [info.name for info, _ in wording.by_implementation(report)]
    return table(
        ["fixture", *names],
        [
            [fixture.name, *(_cell(row[name]) if name in row else "" for name in names)]
            for fixture, row in wording.by_fixture(report)
        ],
    )


def _cell(result: FixtureResult) -> str:
    return wording.label(result) + (f" ({', '.join(result.causes)})" if result.causes else "")
