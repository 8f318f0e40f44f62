"""Generated cases, fuzzing, and the smallest failing input."""

import hashlib
import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from methods import studies
from pca_conformance.core.dataset import Dataset
from pca_conformance.fixtures import data_fixture
from pca_conformance.fixtures.generated import from_seed, sweep
from pca_conformance.fixtures.kinds import KINDS
from pca_conformance.implementations import InProcess
from pca_conformance.runner.run import run

SWEEP = sweep()
DOUBLED_TAIL = """
import numpy as np
def f(x):
    c = x - x.mean(axis=0, dtype=float)
    full, tail = len(x) // 256 * 256, len(x) % 256
    return {"variance": ((c[:full] ** 2).sum(0) + (c[-tail:] ** 2).sum(0)) / (len(x) - 1)}
"""


def test_the_sweep_has_the_same_bytes_everywhere():
    digest = hashlib.sha256()
    for fixture in [*SWEEP, from_seed(7)]:
        digest.update(np.ascontiguousarray(fixture.load().values, "<f8").data)
        digest.update(" ".join(case.name for case in fixture.cases).encode())
    assert digest.hexdigest()[:16] == "583c62e3ffe3a85b"


def test_the_sweep_has_every_pair_of_options_and_every_kind():
    seen = set()
    for fixture in SWEEP:
        data = fixture.load()
        for options in (case.options for case in fixture.cases):
            count = "fraction" if options.variance_fraction else min(options.n_components or 0, 2)
            new_rows = 0 if data.new_rows is None else min(len(data.new_rows), 2)
            scale = options.scale and f"ddof {options.scale_ddof}"
            is_wide = data.values.shape[0] < data.values.shape[1]
            seen.add((count, options.ddof, scale, options.whiten, new_rows, is_wide))
    values = [set(each) for each in zip(*seen, strict=True)]
    assert list(map(len, values)) == [4, 2, 3, 2, 3, 2]
    for i, j in itertools.combinations(range(len(values)), 2):
        assert len({(each[i], each[j]) for each in seen}) == len(values[i]) * len(values[j])
    assert all(any(kind in fixture.about for fixture in SWEEP) for kind in KINDS)
    assert len({fixture.load().values.dtype for fixture in SWEEP}) == 7


def test_no_sound_method_is_blamed_on_the_sweep():
    assert studies.sound_report(SWEEP[::2]).findings == []


@settings(max_examples=8, derandomize=True, deadline=None)
@given(size=st.integers(3, 700), width=st.integers(1, 5))
def test_a_fault_past_any_size_is_shrunk_to_that_size(size, width):
    def mean(x):
        is_wrong = len(x) >= size and x.shape[1] >= width
        return {"mean": x.mean(axis=0) + is_wrong * np.sin(x[0] + 0.5)}

    x = np.random.default_rng(0).standard_normal((900, 6))
    smallest = run([InProcess(mean)], [data_fixture("x", Dataset(x))]).results[0].smallest
    assert (smallest.shape, smallest.passes) == ((size, width), (size - 1, width))


def test_a_fault_of_one_row_is_shrunk_to_it():
    x = np.random.default_rng(0).uniform(1, 2, (200, 4))
    x[77, 2] = -31.4159
    report = run([InProcess(lambda x: {"mean": abs(x).mean(0)})], [data_fixture("x", Dataset(x))])
    smallest = report.results[0].smallest
    assert smallest.shape == (2, 1)
    assert [-30] in smallest.data


def test_the_smallest_input_is_kept_as_a_fixture_and_a_script(command):
    Path("tail.py").write_text(DOUBLED_TAIL)
    status, text, report = command("run", "tail.py:f", "-k", "generated-512x", "--keep", "kept")
    assert (status, report["results"][0]["smallest"]["shape"]) == (1, [256, 1])
    assert "fails at 256×1, passes at 255×1" in text
    assert command("run", "tail.py:f", "--fixtures", "kept")[0] == 1
    assert command("run", "reference", "--fixtures", "kept")[0] == 0
    script = Path("kept/smallest-tail_py_f-256x1.py")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert "pca_conformance" not in script.read_text()
    assert "variance" in done.stdout


@pytest.mark.parametrize(
    ("name", "fixture"), [("numpy", "constant-tenth"), ("sklearn", "offset-1e9")]
)
def test_the_script_of_a_library_needs_only_that_library(command, name, fixture):
    command("run", name, "-k", fixture, "--keep", "kept")
    (script,) = Path("kept").glob("*.py")
    assert "pca_conformance" not in script.read_text()
    subprocess.run([sys.executable, script], capture_output=True, check=True)


def test_a_seed_repeats_what_fuzzing_found(command):
    Path("odd.py").write_text("def f(x):\n    return {'mean': x.mean(0, float) + (len(x) != 150)}")
    status, text, _ = command("run", "odd.py:f", "-k", "iris", "--fuzz", "0.01", "--seed", "41")
    assert (status, "--seed 41" in " ".join(text.split())) == (1, True)
    status, _, report = command("run", "odd.py:f", "-k", "iris", "--seed", "41")
    assert [result["outcome"] for result in report["results"]] == ["pass", "fail"]


@pytest.mark.parametrize("option", [("--fuzz", "-1"), ("--fuzz", "nan"), ("--seed", "-2")])
def test_a_bad_time_or_seed_is_refused(command, option):
    status, text, _ = command("run", "reference", *option)
    assert (status, option[1] in text) == (2, True)


def test_a_known_cause_is_known_on_generated_data_and_an_unexplained_failure_is_not(command):
    Path("tail.py").write_text(DOUBLED_TAIL + "def g(x): return {'std': x.std(0, float)}")
    entry = "entries: [{{fixture: {}, causes: [{}], reason: It is old.}}]"
    for function, fixture, cause, status in [
        ("g", "iris", "std-divisor-n", 0),
        ("f", "hald", "unexplained", 1),
        ("f", "generated-*", "unexplained", 0),
    ]:
        Path("known.yaml").write_text(entry.format(fixture, cause))
        arguments = [f"tail.py:{function}", "-k", "iris or generated-512x", "--known", "known.yaml"]
        assert command("run", *arguments)[0] == status
