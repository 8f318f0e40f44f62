"""How many of cosmic-ray's mutants of three sound implementations the default run catches.

    pip install -e '.[mutation]'
    python benchmarks/mutants.py [--write]

A mutant that passes is compared with its original on other inputs. If the two ever differ, it
counts as missed. This needs `fork`, and takes about four minutes on two cores.
"""

import argparse
import difflib
import multiprocessing
import os
import resource
import signal
import sys
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "docs")]
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from cosmic_ray import plugins
from cosmic_ray.mutating import mutate_code
from marks import fill

from methods import studies
from pca_conformance import judging
from pca_conformance.fixtures.generated import from_seed
from pca_conformance.fixtures.selection import select
from pca_conformance.implementations import InProcess
from pca_conformance.methods.pca.method import METHOD
from pca_conformance.reports.markdown import table
from pca_conformance.runner.implementation_run import ImplementationRun
from pca_conformance.runner.prepared import PreparedFixture

TARGETS = {"plain": "pca", "blocked": "pca", "streaming": "Scaler"}
WIDEST, SECONDS, BYTES = 511, 30, 4 * 2**30
"""Wider fixtures are left out for speed. That can only lower the count of mutants caught."""
OTHER_SEEDS = range(150)


def mutants(code: str) -> list[str]:
    found = []
    for name in plugins.operator_names():
        operator = plugins.get_operator(name)
        if not operator.arguments():
            occurrence = 0
            while (mutant := mutate_code(code, operator(), occurrence)) not in (None, code):
                found.append(mutant)
                occurrence += 1
    return list(dict.fromkeys(found))


def prepared(fixtures) -> list[PreparedFixture]:
    every = (PreparedFixture(METHOD, fixture) for fixture in fixtures)
    return [each for each in every if each.data.p <= WIDEST]


def failures(code: str, name: str, fixtures):
    """Yields whether each fixture fails. No cause is sought: that cannot change the exit status."""
    names = {}
    exec(code, names)
    run = ImplementationRun(METHOD, InProcess(names[name]))
    run._judge = run._hasty_judge
    with (
        mock.patch.object(judging.Judge, "_inquire", return_value=[]),
        mock.patch.object(run, "_should_shrink", return_value=False),
    ):
        for fixture in fixtures:
            yield any(case.differs for case in run.check(fixture).cases)


def fate(task: tuple[str, str]) -> str:
    """Runs in a process of its own, since a mutant may hang or fill the memory."""
    code, name = task
    if (child := os.fork()) == 0:
        status = 1
        try:
            signal.alarm(SECONDS)
            resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
            if not any(failures(code, name, DEFAULT)):
                status = 2
                signal.alarm(0)
                status = 2 if any(failures(code, name, OTHERS)) else 3
        finally:
            os._exit(status)
    return {2: "missed", 3: "right"}.get(
        os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), "caught"
    )


def change(code: str, mutant: str) -> str:
    lines = difflib.ndiff(code.splitlines(), mutant.splitlines())
    return " ".join(line[1:].strip() for line in lines if line[0] == "+")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=list(TARGETS))
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    with np.errstate(all="ignore"):
        DEFAULT = prepared(select()[0])
        others = prepared([*map(from_seed, OTHER_SEEDS), *map(studies.random_fixture, OTHER_SEEDS)])
    rows = []
    for file in arguments.files:
        code, name = (ROOT / "benchmarks" / "mutated" / f"{file}.py").read_text(), TARGETS[file]
        assert not any(failures(code, name, DEFAULT)), f"{file} is not sound"
        OTHERS = [
            f for f, fails in zip(others, failures(code, name, others), strict=True) if not fails
        ]
        every = mutants(code)
        with multiprocessing.get_context("fork").Pool() as pool:
            fates = pool.map(fate, [(mutant, name) for mutant in every], chunksize=4)
        for mutant, found in zip(every, fates, strict=True):
            if found != "caught":
                print(f"{found}: {file}: {change(code, mutant)}", flush=True)
        counts = (len(every), *map(fates.count, ("right", "caught", "missed")))
        rows.append([file, *map(str, counts)])
    print(text := table(["implementation", "mutants", "never wrong", "caught", "missed"], rows))
    if arguments.write:
        fill("mutants", text)
