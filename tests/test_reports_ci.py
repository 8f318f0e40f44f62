"""A project's CI, through the command: settings, a baseline, a ledger and the reports."""

import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

SETTINGS = """
[tool.pca-conformance]
implementations = ["src/mine.py:pca"]
fixtures = "cases"
baseline = "baseline.json"
junit = "junit.xml"
"""
FIXTURES = {
    "shifted": "{kind: random, rows: 40, columns: 4, seed: 1, offset: 1e6}",
    "tenths": "{kind: cycle, rows: 5000, columns: [[0.1, 0.7], [0.3, 0.3, 1.9]]}",
    "graded": "{kind: random, rows: 60, columns: 4, seed: 2, spectrum: [1, 0.1, 0.001, 1e-6]}",
}
MINE = """
import numpy as np

def pca(x):
    n = len(x)
    mean = np.asfortranarray(x).sum(axis=0) / n
    squares = np.linalg.svd(x - mean, compute_uv=False) ** 2
    z = (x - mean) / x.std(axis=0, ddof=1)
    return {"mean": mean, "z": z, "explained_variance": squares / (n - 1)}
"""
SVD = "np.linalg.svd(x - mean, compute_uv=False) ** 2"


def run(folder, *options, **env):
    command = [sys.executable, "-m", "pca_conformance", "run", *options]
    env = os.environ | env | {"PYTHONUTF8": "1"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def edit(project, old, new):
    assert old in MINE
    (project / "src/mine.py").write_text(MINE.replace(old, new))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "src").mkdir()
    (folder / "cases").mkdir()
    (folder / "src/mine.py").write_text(MINE)
    (folder / "pyproject.toml").write_text(SETTINGS)
    for name, generator in FIXTURES.items():
        (folder / f"cases/{name}.yaml").write_text(
            f"name: {name}\ndata: {{generator: {generator}}}"
        )
    status, output = run(folder, "--update-baseline")
    assert status == 0, output
    return folder


@pytest.fixture
def project(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "project", ignore=shutil.ignore_patterns("*.pyc"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(n - 1)", "n", "pass → convention (cov-divisor-n)"),
        (SVD, "np.linalg.eigvalsh(x.T @ x)[::-1]", "pass → fail (uncentered)"),
        (SVD, "np.linalg.eigvalsh(x.T @ x - n * np.outer(mean, mean))[::-1]", "(cancellation)"),
        (SVD, "np.linalg.eigvalsh((x - mean).T @ (x - mean))[::-1]", "lost digits inside"),
        ('"mean": mean, ', "", "mean is no longer checked"),
    ],
)
def test_a_real_change_turns_it_red(project, old, new, words):
    baseline = (project / "baseline.json").read_bytes()
    edit(project, old, new)
    status, output = run(project)
    assert status == 1
    assert words in output
    failures = ElementTree.parse(project / "junit.xml").iter("failure")
    assert any(words in failure.get("message") for failure in failures)
    assert (project / "baseline.json").read_bytes() == baseline


def test_another_order_of_sums_thread_count_and_folder_leave_it_green(project):
    edit(project, "np.asfortranarray(x).sum(axis=0)", "np.cumsum(x[::-1], axis=0)[-1]")
    status, output = run(project / "src", "--json", "now.json", OPENBLAS_NUM_THREADS="1")
    assert status == 0, output
    before, after = (
        [result["checks"] for result in json.loads(path.read_bytes())["results"]]
        for path in (project / "baseline.json", project / "src/now.json")
    )
    assert before != after


def test_a_failure_in_the_baseline_needs_a_ledger_which_must_stay_current(project):
    edit(project, "(n - 1)", "n")
    entry = f"{{fixture: {list(FIXTURES)}, causes: [cov-divisor-n], reason: stored models}}"
    (project / "known.yaml").write_text(f"entries: [{entry}]")
    assert run(project, "--update-baseline")[0] == 1
    assert run(project)[0] == 1
    assert run(project, "--known", "known.yaml", "-k", "graded")[0] == 0
    (project / "src/mine.py").write_text(MINE)
    status, output = run(project, "--known", "known.yaml", "--update-baseline")
    assert status == 1
    assert "(tenths) now passes" in output


def test_awkward_names_stay_text_in_every_report(tmp_path):
    names = ["<script>", "a|b", "]]>"]
    for at, name in enumerate(names):
        fixture = {"name": name, "data": [[1, 2], [2, 7], [6, 3]]}
        (tmp_path / f"{at}.yaml").write_text(json.dumps(fixture))
    (tmp_path / "mine.py").write_text("def f(x): return {'std': x.std(axis=0)}")
    views = ["--junit", "r.xml", "--html", "r.html", "--markdown", "r.md"]
    status, output = run(tmp_path, "mine.py:f", "--fixtures", ".", *views)
    assert status == 1
    assert all(name in output for name in names)
    tests = ElementTree.parse(tmp_path / "r.xml").iter("testcase")
    assert [test.get("name") for test in tests] == names
    page, summary = ((tmp_path / name).read_text("utf-8") for name in ("r.html", "r.md"))
    assert "<script" not in page + summary
    assert "&lt;script&gt;" in page
    assert "| a\\|b | convention (std-divisor-n) |" in summary
