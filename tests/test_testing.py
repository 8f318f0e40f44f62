"""The helpers for a project's own pytest suite."""

import subprocess
import sys
from importlib import metadata

import pytest
from sklearn.decomposition import PCA

from pca_conformance import assert_conforms
from pca_reference import pca

SUITE = """
from pca_conformance import conformance_tests

def mine(x):
    return {result}

test_mine = conformance_tests(mine{options})
"""


def pytest_on(folder, result, options="", *arguments):
    (folder / "test_it.py").write_text(SUITE.format(result=result, options=options))
    command = [sys.executable, "-m", "pytest", "-q", "-k", "iris or hald", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout


def test_one_test_per_fixture_under_xdist(tmp_path):
    status, text = pytest_on(tmp_path, "{'std': x.std(axis=0, ddof=1)}", "", "-n", "2")
    assert status == 0 and "2 passed" in text


def test_a_failure_carries_its_diagnosis(tmp_path):
    status, text = pytest_on(tmp_path, "{'std': x.std(axis=0)}")
    assert status == 1 and "2 failed" in text
    assert "declare=['std-divisor-n']" in text and "ddof=1" in text


def test_a_known_failure_is_expected(tmp_path):
    (tmp_path / "known.yaml").write_text("entries: [{fixture: [iris, hald], reason: legacy}]")
    status, text = pytest_on(tmp_path, "{'std': x.std(axis=0)}", ", known='known.yaml'")
    assert status == 0 and "2 xfailed" in text
    status, text = pytest_on(tmp_path, "{'std': x.std(axis=0, ddof=1)}", ", known='known.yaml'")
    assert status == 1 and "now passes" in text


def test_nothing_checked_is_no_pass(tmp_path):
    assert pytest_on(tmp_path, "{}")[0] == 1


def test_other_projects_pytest_runs_load_nothing_of_ours():
    points = metadata.distribution("pca-conformance").entry_points
    assert {point.group for point in points} == {"console_scripts"}


def test_assert_conforms(five_by_three):
    x = five_by_three
    assert_conforms(x, pca(x, scale=True), scale=True)
    assert_conforms(x, PCA(2).fit(x))
    assert_conforms(x, {"std": x.std(axis=0)}, ddof=0)
    assert_conforms(x, {"std": x.std(axis=0)}, declare=["std-divisor-n"])
    with pytest.raises(AssertionError, match="convention: std-divisor-n"):
        assert_conforms(x, {"std": x.std(axis=0)})
    with pytest.raises(AssertionError, match="unexplained"):
        assert_conforms(x, {"std": x.std(axis=0, ddof=1).round(4)})
    for empty in ({}, object()):
        with pytest.raises(AssertionError):
            assert_conforms(x, empty)
