"""A whole run: implementations side by side, one fixture at a time."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path

import numpy as np

from pca_conformance.core.method import Method
from pca_conformance.core.report import CaseResult, Finding, FixtureResult, Report
from pca_conformance.core.request import Answer, Implementation
from pca_conformance.core.threads import threads_for
from pca_conformance.diagnosis.declarations import parse_declarations
from pca_conformance.diagnosis.evidence import Evidence
from pca_conformance.diagnosis.findings import finding
from pca_conformance.fixtures.model import Fixture
from pca_conformance.methods import find_method
from pca_conformance.runner.fuzz import Fuzz
from pca_conformance.runner.implementation_run import ImplementationRun
from pca_conformance.runner.ledger import Ledger, excuse, read_ledger
from pca_conformance.runner.prepared import PreparedFixture


def run(
    implementations: Sequence[Implementation],
    fixtures: Sequence[Fixture],
    *,
    method_name: str = "pca",
    declare: Sequence[str] = (),
    known: Ledger | None = None,
    unselected: Collection[str] = (),
    keep: Path | None = None,
    with_pictures: bool = False,
    shrinks_all: bool = False,
    fuzz: Fuzz | None = None,
    answers: dict[str, Answer] | None = None,
    progress: Callable[[str], None] = lambda fixture: None,
) -> Report:
    """Runs and then closes the implementations. After Ctrl-C, the report holds what finished."""
    began = time.perf_counter()
    method = find_method(method_name)
    parse_declarations(method, declare)  # A typo should not wait for Julia to start.
    report = Report(version=version("pca-conformance"), results=[])
    runs: list[ImplementationRun] = []
    pool = ThreadPoolExecutor(len(implementations))
    try:
        starts = [
            pool.submit(
                ImplementationRun,
                method,
                each,
                declare,
                keep=keep,
                with_pictures=with_pictures,
                shrinks_all=shrinks_all,
            )
            for each in implementations
        ]
        for start in as_completed(starts):
            start.result()
        runs = [start.result() for start in starts]
        for fixture in fixtures:
            progress(fixture.name)
            _add(report, *_check(method, fixture, runs, pool))
        for fixture in fuzz.fixtures() if fuzz else ():
            progress(fixture.name)
            prepared, results = _check(method, fixture, runs, pool)
            if fuzz and fuzz.is_new_find(results):
                _add(report, prepared, results)
    except KeyboardInterrupt:
        report.interrupted = True
    finally:
        for implementation in implementations:
            implementation.close()
        pool.shutdown(wait=False, cancel_futures=True)

    names = [each.implementation.name for each in runs]
    report.results.sort(key=lambda result: names.index(result.implementation))
    builtin = {fixture.name for fixture in report.fixtures if fixture.builtin}
    for each in runs:
        own = [r for r in report.results if r.implementation == each.implementation.name]
        excuse_shipped(each, own, builtin)
        if answers is not None and each.first_answer:
            answers[each.implementation.name] = each.first_answer
        report.implementations.append(each.info())
        report.spotlights += each.spotlights
        report.notices += each.notices
    report.notices += [fuzz.summary] if fuzz else []
    if known:
        stale = excuse(report.results, known, shipped=False, unselected=unselected)
        report.objections += [] if report.interrupted else stale
    report.findings = findings(method, report.results)
    report.seconds = round(time.perf_counter() - began, 2)
    return report


def _check(
    method: Method, fixture: Fixture, runs: Sequence[ImplementationRun], pool: ThreadPoolExecutor
) -> tuple[PreparedFixture, list[FixtureResult]]:
    with np.errstate(all="ignore"):
        prepared = PreparedFixture(method, fixture)
    with threads_for(prepared.data):
        checks = [pool.submit(each.check, prepared) for each in runs]
        return prepared, [done.result() for done in as_completed(checks)]


def _add(report: Report, prepared: PreparedFixture, results: list[FixtureResult]) -> None:
    with np.errstate(all="ignore"):
        info, spotlights = prepared.info(), prepared.spotlights()
    report.results += results
    report.fixtures.append(info)
    report.spotlights += spotlights
    report.notices += prepared.data.dataset.notices


def excuse_shipped(
    run: ImplementationRun, results: list[FixtureResult], builtin: Collection[str]
) -> None:
    """Applies the implementation's own ledger to the built-in fixtures, never to a user's data."""
    if path := run.implementation.ledger:
        excuse([r for r in results if r.fixture in builtin], read_ledger(path), shipped=True)


def findings(method: Method, results: Sequence[FixtureResult]) -> list[Finding]:
    """Reports each cause once for each implementation, however many fixtures show it."""
    seen: dict[tuple[str, str, bool], list[tuple[str, CaseResult]]] = defaultdict(list)
    for result in results:
        for case in result.cases:
            for id in sorted(case.faults):
                seen[result.implementation, id, bool(case.known)].append((result.fixture, case))
    shrunk = {
        (result.implementation, result.fixture, result.smallest.case): result.smallest
        for result in results
        if result.smallest
    }
    found = []
    for (name, id, _), instances in seen.items():
        fixture, clearest = min(instances, key=lambda instance: len(instance[1].faults))
        text = f"{fixture} ({clearest.case}): {clearest.evidence.get(id) or clearest.message}"
        each = finding(
            method,
            id,
            Evidence(text, clearest.remedies.get(id, {})),
            library=name,
            fixtures=list(dict.fromkeys(fixture for fixture, _ in instances)),
            declarations={text for _, case in instances for text in case.declare},
        )
        each.implementation, each.known = name, clearest.known
        examples = (shrunk.get((name, fixture, case.case)) for fixture, case in instances)
        each.smallest = min(filter(None, examples), key=lambda e: math.prod(e.shape), default=None)
        found.append(each)
    return found
