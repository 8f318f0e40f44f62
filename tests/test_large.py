"""Large and sparse data, of which only the leading components are computed."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
from sklearn.decomposition import PCA

from methods import studies
from pca_conformance import explain
from pca_reference import definition, pca

RANDOM = np.random.default_rng(0)


def with_spectrum(sigma, n=640, p=560):
    left = np.linalg.qr(np.c_[np.ones(n), RANDOM.standard_normal((n, p))])[0][:, 1:]
    return (
        left * np.resize(np.r_[sigma, [sigma[-1]] * p], p) @ np.linalg.qr(RANDOM.random((p, p)))[0]
    )


X = with_spectrum(0.8 ** np.arange(30)) + RANDOM.uniform(1, 2, 560)
TRUE = definition.pca(X)


@pytest.mark.parametrize(
    "x",
    [
        X,
        X + 1e6,
        np.asfortranarray(X).T,
        X.astype("f4"),
        X * 1e-150,
        with_spectrum(0.1 ** np.arange(8)),
        RANDOM.standard_normal(X.shape),
    ],
    ids=["plain", "offset", "wide", "float32", "tiny", "steep", "flat"],
)
@pytest.mark.parametrize("scale", [False, True])
def test_a_few_components_are_those_of_the_definition(x, scale):
    model, true = pca(x, n_components=5, scale=scale), definition.pca(x.astype(float), scale=scale)
    sigma = true.singular_values
    noise = 1e-13 + 1e-14 * np.max(abs(x.mean(axis=0)) / x.std(axis=0))
    assert abs(model.singular_values - sigma[:5]).max() <= noise * sigma[0]
    assert (
        abs(model.components - true.components[:5]).max()
        <= noise * sigma[0] / -np.diff(sigma[:6]).max()
    )
    assert np.allclose(model.explained_variance_ratio, true.explained_variance_ratio[:5], 1e-6, 0)


@pytest.mark.parametrize("sigma", [[3, 3, 3, 3, 2, 0.1], [2, 1, 0]], ids=["tied", "low rank"])
def test_repeated_and_null_values_are_all_found(sigma):
    model = pca(with_spectrum(sigma), n_components=5)
    assert np.allclose(model.singular_values, [*sigma, 0, 0][:5], 0, 1e-13)
    assert np.allclose(model.components @ model.components.T, np.eye(5), 0, 1e-13)


def result_of(x, k=4, names=("explained_variance", "components", "scores"), **options):
    model = pca(x, n_components=k, **options)
    every = vars(model) | {"scores": model.transform(x)}
    return {name: every[name] for name in names}


def causes(x, **result):
    told = explain(x, **result)
    return told.verdict, set(told.causes) - studies.FREE


def some(index):
    return {"components": TRUE.components[index], "scores": TRUE.scores[:, index]}


@pytest.mark.parametrize(
    ("result", "verdict", "named"),
    [
        (lambda: some([0, 1, 2]), "match", set()),
        (lambda: result_of(X, names=["explained_variance_ratio"]), "match", set()),
        (lambda: some([0, 2, 9]), "explained", {"unsorted"}),
        (lambda: result_of(X, scale=True, ddof=0), "explained", {"standardized", "cov-divisor-n"}),
        (
            lambda: studies._output(X, ["uncentered"], 3, ["explained_variance"]),
            "explained",
            {"uncentered"},
        ),
        (
            lambda: studies._output(
                X, ["row-mean", "sdev"], 3, ["explained_variance", "components"]
            ),
            "explained",
            {"row-mean", "sdev"},
        ),
        (
            lambda: studies._output(X, ["approximate"], 6, ["explained_variance", "components"]),
            "explained",
            {"approximate"},
        ),
        (lambda: result_of(np.log1p(X)), "explained", {"transformed"}),
        (lambda: result_of(X[1:], names=["components"]), "explained", {"rows-dropped"}),
        (
            lambda: {"components": TRUE.components[:3] * (1 + 1e-7 * np.eye(3, 560))},
            "unexplained",
            set(),
        ),
    ],
)
def test_the_leading_components_are_judged_as_all_would_be(result, verdict, named):
    assert causes(X, **result()) == (verdict, named)


def test_a_count_that_cuts_a_tie_is_accepted():
    x = with_spectrum([3, 2, 2, 2, 1, 0.1])
    assert causes(x, components=definition.pca(x).components[[0, 3]]) == ("match", set())


@pytest.fixture(scope="module")
def cells():
    x = scipy.sparse.random_array((6000, 3000), density=0.01, format="csr", rng=0)
    return scipy.sparse.csr_array(x.multiply(1 + 9 * 0.7 ** np.arange(3000)))


def test_sparse_data_is_centered_without_being_made_dense(cells):
    model = PCA(4, random_state=0)
    result = {
        "scores": model.fit_transform(cells),
        "components": model.components_,
        "mean": model.mean_,
    }
    assert causes(cells, **result, explained_variance=model.explained_variance_) == ("match", set())
    result["scores"][-1, 2] += 1e-3
    assert causes(cells, **result)[0] == "unexplained"


def test_an_uncentered_pca_of_sparse_data_is_named(cells):
    _, sigma, vectors = scipy.sparse.linalg.svds(cells, 3, random_state=0)
    result = {"singular_values": sigma[::-1], "components": vectors[::-1]}
    assert causes(cells, **result) == ("explained", {"uncentered"})


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal and signals")
def test_long_work_shows_progress_and_stops_on_ctrl_c(tmp_path):
    os.mkfifo(tmp_path / "never.csv")
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "pca_conformance", "explain", "never.csv", "--std", "1,2"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        # A job in the background inherits a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        os.close(theirs)
        shown = b""
        while b"Reading never.csv" not in shown:
            shown += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(30) == 130
        finally:
            process.kill()
    os.close(ours)
