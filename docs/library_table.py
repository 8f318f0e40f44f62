"""The table of each library's conventions and defects, from a live run of each adapter.

python docs/library_table.py [NAME ...]

With names, only those rows are run again.
"""

import re
import sys
from pathlib import Path

from marks import fill

from pca_conformance.core.errors import InputError
from pca_conformance.core.report import Finding
from pca_conformance.fixtures.selection import select
from pca_conformance.implementations import resolve
from pca_conformance.reports.wording import conventions
from pca_conformance.runner.ledger import read_ledger
from pca_conformance.runner.run import run
from pca_conformance.workers.manifest import builtin, builtins

HEADER = [
    "| library | conventions | signs | defects, each with its smallest input |",
    "|---|---|---|---|",
]


def fixtures_for(ledger: Path | None) -> list:
    """Returns the default fixtures, and one more for each known defect that they do not show."""
    chosen, every = select()[0], {each.name: each for each in select(everything=True)[0]}
    for entry in read_ledger(ledger).entries if ledger else ():
        names = [entry.fixture] if isinstance(entry.fixture, str) else entry.fixture
        if all(name in every and not every[name].quick for name in names):
            chosen.append(every[names[0]])
    return list({each.name: each for each in chosen}.values())


def defect(finding: Finding) -> str:
    name = f"`{finding.cause}`" if finding.cause else "no named cause"
    if not (smallest := finding.smallest):
        return f"{name}: fixture `{finding.fixtures[0]}`"
    text = smallest.summary.removeprefix("Smallest input: ").rstrip(".")
    values = [value for row in smallest.data for value in row]
    if len(values) == smallest.shape[0] * smallest.shape[1] <= 8:
        rows = (" ".join("NaN" if v is None else f"{v:.12g}" for v in row) for row in smallest.data)
        text += f" (`{'; '.join(rows)}`)"
    return f"{name}: {text}"


def row(name: str) -> str:
    try:
        implementation = resolve(name)
        report = run([implementation], fixtures_for(implementation.ledger), shrinks_all=True)
    except InputError as error:
        return f"| `{name}` | not run: {error} | | |"
    for finding in report.findings:
        if not finding.known:
            print("not in its ledger:", finding.cause, finding.fixtures, finding.evidence)
    info = report.implementations[0]
    declared = (f"`{each.partition(' ')[0]}`" for each in conventions(info, report.results))
    defects = dict.fromkeys(defect(each) for each in report.findings)
    cells = [f"`{name}` {info.version}", ", ".join(declared), info.sign_rule, "<br>".join(defects)]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    names = [n for n in builtins() if n != "juliacall" and not builtin(n).manifest.method]
    for name in sys.argv[1:] or names:
        print(new := row(name), flush=True)
        page = Path(__file__).with_name("libraries.md").read_text(encoding="utf-8")
        old = page.partition("<!-- generated: libraries -->")[2].partition("<!-- end")[0]
        rows = {found[1]: found[0] for found in re.finditer(r"^\| `([\w-]+)`.*$", old, re.M)}
        rows[name] = new
        fill("libraries", "\n".join([*HEADER, *(rows[each] for each in names if each in rows)]))
