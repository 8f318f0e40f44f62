"""Streaming classes, unnamed outputs, and solvers that are truncated or stop early."""

from collections import namedtuple

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from pca_conformance.fixtures.selection import select
from pca_conformance.implementations import InProcess
from pca_conformance.runner.run import run


def checked(target, pattern="iris", declare=()):
    return run([InProcess(target)], select(pattern)[0], declare=declare)


def confirmed(report):
    return {
        check.quantity for result in report.results for check in result.checks if check.confirmed
    }


class Running:
    def __init__(self):
        self.n, self.center, self._squares = 0, 0, 0

    def update(self, row):
        self.n += 1
        before = row - self.center
        self.center = self.center + before / self.n
        self._squares = self._squares + before * (row - self.center)

    def merge(self, other):
        n, gap = self.n + other.n, other.center - self.center
        self._squares = self._squares + other._squares + self.between(gap, other.n)
        self.n, self.center = n, self.center + gap * other.n / n

    def between(self, gap, count):
        return gap**2 * self.n * count / (self.n + count)

    @property
    def spread(self):
        return np.sqrt(self._squares / max(self.n - 1, 1))


class WithoutBetween(Running):
    def between(self, gap, count):
        return 0


class WrongIfSmaller(Running):
    def between(self, gap, count):
        return gap**2 * min(self.n, count) ** 2 / (self.n + count) * max(self.n / count, 1)


class Forgetful(StandardScaler):
    def partial_fit(self, x, y=None, sample_weight=None):
        self._reset()
        return super().partial_fit(x, y, sample_weight)


def test_a_class_that_takes_rows_and_merges_passes_in_every_order():
    report = checked(Running, "iris or offset-1e9 or generated-257x")
    cases = " ".join(case.case for case in report.results[0].cases if case.outcome == "pass")
    assert (report.exit_status, confirmed(report)) == (0, {"mean", "std"})
    assert all(way in cases for way in ("single rows", "forward", "backward", "tree"))


@pytest.mark.parametrize(
    ("target", "declare", "words"),
    [
        (WithoutBetween, (), "leaves out the term"),
        (WrongIfSmaller, (), "merged"),
        (Forgetful, ["std-divisor-n"], "only the last batch"),
    ],
)
def test_a_fault_in_streaming_is_named(target, declare, words):
    (finding,) = checked(target, declare=declare).findings
    assert (finding.cause, words in finding.evidence) == ("batch-merge", True)


def eigenpairs(x, k):
    values, vectors = np.linalg.eigh(np.cov(x.T))
    return values[::-1][:k], vectors[:, ::-1][:, :k]


class OwnNames:
    def __init__(self, ncomp=2):
        self.ncomp = ncomp

    def train(self, x):
        self.mu, (self.lam, self.W) = x.mean(axis=0), eigenpairs(x, self.ncomp)

    def project(self, x):
        return (x - self.mu) @ self.W


Pair = namedtuple("Pair", "basis power")


@pytest.mark.parametrize(
    ("target", "quantities"),
    [
        (stats.zscore, {"z"}),
        (eigenpairs, {"explained_variance", "components"}),
        (lambda x: eigenpairs(x, None), {"explained_variance", "components"}),
        (lambda x: Pair(*eigenpairs(x, None)[::-1]), {"explained_variance", "components"}),
        (lambda x: PCA().fit_transform(x), {"scores"}),
        (OwnNames, {"mean", "explained_variance", "components", "scores"}),
    ],
)
def test_unnamed_outputs_are_recognized_and_the_report_says_so(target, quantities):
    report = checked(target)
    assert (report.exit_status, confirmed(report)) == (0, quantities)
    assert "took returned" in report.notices[0]


def test_an_unnamed_output_that_is_wrong_is_still_checked():
    report = checked(lambda x, k: (eigenpairs(x, k)[0], eigenpairs(x, k)[1] + 0.1))
    assert report.results[0].outcome == "fail"


def test_an_output_that_cannot_be_told_gets_a_wrapper():
    (finding,) = checked(lambda x: (x.mean(axis=0), np.ones((2, 9)))).findings
    assert 'return {"mean": returned[0], "QUANTITY": returned[1]}' in finding.evidence


def test_arpack_is_asked_for_the_counts_that_it_takes():
    def arpack(x, n_components):
        model = PCA(n_components, svd_solver="arpack", random_state=0).fit(x)
        return {"explained_variance": model.explained_variance_, "components": model.components_}

    report = checked(arpack, "iris or offset-1e6 or ties or generated-3x1")
    assert report.findings == []
    assert [r.fixture for r in report.results if r.outcome != "pass"] == ["generated-3x1"]


@pytest.mark.parametrize(("tolerance", "declared"), [(1e-4, "1e-08"), (1e-9, "1e-12")])
def test_an_iteration_that_stops_early_is_approximate(tolerance, declared):
    def nipals(x, n_components):
        rest, vectors, values = x - x.mean(axis=0), [], []
        for _ in range(n_components):
            old, new = 0, np.sin(np.arange(x.shape[1]) + 1.0)
            while np.linalg.norm(new - old) > tolerance:
                old, new = new, rest.T @ (rest @ new)
                new /= np.linalg.norm(new)
            vectors.append(new)
            values.append(np.var(rest @ new, ddof=1))
            rest = rest - np.outer(rest @ new, new)
        return {"explained_variance": values, "components": vectors}

    (finding,) = checked(nipals, "hald").findings
    assert (finding.cause, finding.accept) == ("approximate", f"--declare approximate={declared}")
    assert checked(nipals, "hald", [f"approximate={declared}"]).exit_status == 0
