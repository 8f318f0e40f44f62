"""How well the checks tell sound code from faulty code, and how well the diagnosis names causes.

    python benchmarks/judge.py [bounds] [diagnosis] [--write]

Both take about twelve minutes on two cores. `--write` updates the tables in the docs.
"""

import argparse
import multiprocessing
import os
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "docs")]
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the problems are small, and run side by side

import numpy as np
from marks import fill

from methods import faulty, sound, studies
from pca_conformance.diagnosis.declarations import parse_declarations
from pca_conformance.fixtures import builtin_fixtures
from pca_conformance.implementations import InProcess
from pca_conformance.judging import Judge
from pca_conformance.methods.pca.method import METHOD
from pca_conformance.reports.markdown import table
from pca_conformance.reports.wording import share
from pca_conformance.runner.prepared import PreparedFixture

RANDOM, DIAGNOSED, UNKNOWN = 10_000, 348, 48
FIRST_SEED = 30_000
"""The tests, and the work on the diagnosis, use seeds below this."""
EXTREME = ("units-1e160", "units-1e-160")
OURS = "pca-conformance"
FIXED = {"np.allclose": {}, "np.allclose, rtol=1e-3": {"rtol": 1e-3}}


def sound_rows(seeds: range | None) -> list[tuple[str, bool, bool, float]]:
    """Per method and problem: whether it was judged, whether it was blamed, and its worst ratio."""
    within_range = [f for f in builtin_fixtures() if f.name not in EXTREME]
    report = studies.sound_report(
        list(map(studies.random_fixture, seeds)) if seeds else within_range
    )
    rows = []
    for result in report.results:
        blamed = [case for case in result.cases if case.differs]
        if blamed:
            print(result.implementation, result.fixture, blamed[0].message, file=sys.stderr)
        ratios = [
            share(c)
            for c in result.checks
            if c.tolerance < sys.float_info.max and ":" not in c.quantity
        ]
        rows.append(
            (
                result.implementation,
                result.outcome != "unsupported",
                bool(blamed),
                max(ratios, default=0),
            )
        )
    return rows


def contest(name: str) -> list[tuple[float, set[str]]]:
    """Per default case: the largest ratio of error to bound, and the judges that object."""
    function, declared = sound.METHODS.get(name) or (
        faulty.make(name),
        ["float32"] * (name == "float32-sum"),
    )
    implementation, judge = InProcess(function), Judge(METHOD, parse_declarations(METHOD, declared))
    keywords = implementation.start().keywords
    objecting: set[str] = set()

    def inspect(target) -> None:  # the fixed tolerances are given our alignment of signs and bases
        if target.quantity not in ("residual", "orthogonality"):
            for label, settings in FIXED.items():
                if not np.allclose(target.given.values, target.values, equal_nan=True, **settings):
                    objecting.add(label)

    cases = []
    for fixture in builtin_fixtures():
        if "faces" in fixture.name or not (
            fixture.quick or (name == "range" and fixture.name in EXTREME)
        ):
            continue
        prepared = PreparedFixture(METHOD, fixture)
        for case in fixture.cases:
            if isinstance(request := prepared.request_for(case, keywords, judge.declared), str):
                continue
            objecting = set()
            with np.errstate(all="ignore"):
                verdict = judge.judge_answer(
                    prepared.data,
                    request,
                    implementation.ask(request),
                    may_lose_digits=True,
                    inspect=inspect,
                )
            beyond = [check for check in verdict.checks if check.status == "beyond"]
            if verdict.outcome not in ("pass", "unsupported"):
                objecting.add(OURS)
                if not verdict.checks or any("shape" in check.detail for check in beyond):
                    objecting |= FIXED.keys()
            cases.append((max(map(share, beyond), default=0), objecting))
    return cases


def contest_table(pool) -> list[str]:
    ids = faulty.CONVENTIONS + faulty.DEFECTS
    found = dict(zip(ids, pool.map(contest, ids), strict=True))
    shown = {id: [judges for _, judges in found[id] if OURS in judges] for id in ids}
    faulty_cases = [judges for id in ids for judges in shown[id]]
    sound_cases = [judges for each in pool.map(contest, sound.METHODS) for _, judges in each]
    ratio, closest = min((max(r for r, _ in found[id]) or np.inf, id) for id in ids)
    header = [
        "judge",
        f"faults missed, of {len(ids)}",
        f"cases missed, of {len(faulty_cases):,} that show a fault",
        f"sound answers blamed, of {len(sound_cases)}",
    ]
    rows = []
    for label in (OURS, *FIXED):
        missed = [id for id in ids if not any(label in judges for judges in shown[id])]
        rows.append(
            [
                label,
                f"{len(missed)}{': ' * bool(missed)}{', '.join(missed)}",
                str(sum(label not in judges for judges in faulty_cases)) if label != OURS else "",
                str(sum(label in judges for judges in sound_cases)),
            ]
        )
    nearest = f"The fault nearest to passing is `{closest}`, at {ratio:.2g} times its bound."
    return [nearest, table(header, rows)]


def bounds(pool) -> str:
    batches = [None, *(range(start, start + 100) for start in range(0, RANDOM, 100))]
    fixed, *random = pool.map(sound_rows, batches, chunksize=1)
    rows = []
    for name in sound.METHODS:
        mine = [[row for row in rows if row[0] == name] for rows in (fixed, sum(random, []))]  # noqa: RUF017
        both = mine[0] + mine[1]
        judged = (f"{sum(row[1] for row in each):,}" for each in mine)
        rows.append(
            [name, *judged, str(sum(row[2] for row in both)), f"{max(row[3] for row in both):.2f}"]
        )
    header = [
        "sound method",
        "fixtures judged",
        "random problems judged",
        "blamed",
        "worst error ÷ bound",
    ]
    return "\n\n".join([table(header, rows), *contest_table(pool)])


DRAWN = {
    "in the PCA": studies.diagnosis,
    "before or after it": studies.upstream_diagnosis,
    "on particular data": studies.particular_diagnosis,
}
NO_CAUSE = {"damage and noise": studies.damage, "changes outside the catalog": studies.outside}
PRECISIONS = {"all": None, "4": 4}


def word(task: tuple[str, int, int | None]) -> str:
    study, seed, digits = task
    if study in DRAWN:
        found = DRAWN[study](seed, digits)[0]
    else:
        found = "wrong" if studies.has_false_cause(NO_CAUSE[study](seed, digits)) else "right"
    if found != "right":
        print(task, found, file=sys.stderr)
    return found


def diagnosis(pool) -> str:
    def counted(study: str, count: int, digits: int | None) -> Counter:
        first = FIRST_SEED + count * (digits or 0)  # Each precision has its own problems.
        return Counter(pool.map(word, [(study, first + at, digits) for at in range(count)], 4))

    words, drawn, unknown = ("right", "ambiguous", "unexplained", "wrong"), [], []
    for label, digits in PRECISIONS.items():
        for study in DRAWN:
            found = counted(study, DIAGNOSED, digits)
            drawn.append([study, label, *(f"{found[w] / DIAGNOSED:.1%}" for w in words)])
        for study in NO_CAUSE:
            unknown.append(
                [study, label, f"{counted(study, UNKNOWN, digits)['wrong']} of {UNKNOWN}"]
            )
    return "\n\n".join(
        [
            table(["causes", "digits", *words], sorted(drawn, reverse=True)),
            table(
                ["no cause fits", "digits", "given a false cause"], sorted(unknown, reverse=True)
            ),
        ]
    )


if __name__ == "__main__":
    parts = {"bounds": bounds, "diagnosis": diagnosis}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=" or ".join(parts))
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    with multiprocessing.Pool() as processes:
        for part in arguments.parts:
            print(text := parts[part](processes), end="\n\n", flush=True)
            if arguments.write:
                fill(f"judge-{part}", text)
