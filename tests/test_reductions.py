"""LDA, kernel PCA and GDA: the reference, the judge, the adapters and the commands."""

from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from methods import reductions
from pca_conformance import compare, explain
from pca_conformance.core.errors import InputError
from pca_conformance.fixtures import builtin_fixtures
from pca_reference import gda, kernel_pca, lda, pca

X, Y = load_iris(return_X_y=True)
SPECIES = np.array(["setosa", "versicolor", "virginica"])[Y]
MASS = np.array([0.8293776, 1.5344731, -2.2012117, -2.8104603])
"""This is the first column of MASS::lda(Species ~ ., iris)$scaling."""


def same_up_to_sign(scores, other):
    return np.allclose(scores * np.sign((scores * other).sum(axis=0)), other, rtol=0, atol=1e-8)


def test_lda_of_iris_is_that_of_mass():
    model = lda(X, SPECIES)
    assert -model.components[0] == pytest.approx(MASS, abs=5e-8)
    assert model.explained_variance_ratio == pytest.approx([0.9912, 0.0088], abs=5e-5)
    scores = model.transform(X)
    within = scores - np.array([scores[label == Y].mean(axis=0) for label in Y])
    assert within.T @ within / (150 - 3) == pytest.approx(np.eye(2))


def test_a_linear_kernel_gives_pca_and_lda_also_through_the_kernel_matrix():
    linear = {"kernel": "polynomial", "degree": 1, "gamma": 1, "coef0": 0}
    for settings in {"kernel": "linear"}, linear:
        assert same_up_to_sign(kernel_pca(X, **settings).transform(X), pca(X).transform(X))
    expected = lda(X, Y).transform(X)
    assert same_up_to_sign(gda(X, Y, kernel="linear").transform(X), expected)
    nearly = gda(X, Y, regularization=1e-8, **linear).transform(X)
    assert abs(nearly) == pytest.approx(abs(expected), abs=1e-4)


def test_a_few_components_of_many_rows_are_those_of_the_whole_decomposition():
    x = np.random.default_rng(0).normal(size=(700, 4)) * [3, 2, 1, 0.5]
    few, whole = (kernel_pca(x, kernel="rbf", gamma=0.05, n_components=k) for k in (3, None))
    assert few.explained_variance == pytest.approx(whole.explained_variance[:3], rel=1e-12)
    assert same_up_to_sign(few.transform(x), whole.transform(x)[:, :3])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lda(X, Y[:-1]), "one label for each of 150 rows"),
        (lambda: lda(X, Y * 0), "at least two classes"),
        (lambda: gda(X, np.arange(150), kernel="rbf"), "all 150 labels differ"),
        (lambda: lda(X, np.r_[Y[:-1], np.nan]), "row 149 .* is missing"),
        (lambda: lda(X, Y, n_components=3), "n_components"),
        (lambda: lda(np.c_[Y, Y], Y), "no column varies within a class"),
        (lambda: kernel_pca(X, kernel="cosine"), "kernel must be one of"),
        (lambda: kernel_pca(X, kernel="rbf", gamma=0), "gamma must be"),
        (lambda: kernel_pca(np.ones((10_001, 1)), kernel="rbf"), "2 to 10,000 rows"),
        (lambda: kernel_pca(X * 1e200, kernel="polynomial"), "overflow"),
        (lambda: gda(X, Y, kernel="rbf", regularization=0), "regularization must be"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("method", reductions.SOUND)
def test_sound_methods_pass(method):
    fixtures = [reductions.random_fixture(method, seed) for seed in range(60)]
    fixtures += builtin_fixtures(method)
    report = reductions.report(method, reductions.SOUND[method], fixtures)
    assert {result.outcome for result in report.results} == {"pass"}


OF_CLASSES = ["pooled-divisor-n", "pooled-divisor-n-1", "pooled-divisor-1", "total-variance"]
FAULTS = {
    "lda": [*OF_CLASSES, "equal-class-weights", "unit-directions", "uncentered-scores"],
    "kernel-pca": [
        *("gamma-sigma", "uncentered-kernel", "scores-root-n"),
        *("cov-divisor-n", "cov-divisor-1", "unit-scores"),
    ],
    "gda": [*OF_CLASSES, "equal-class-weights", "gamma-sigma"],
}


@pytest.mark.parametrize(("method", "id"), [(m, id) for m, ids in FAULTS.items() for id in ids])
def test_each_fault_is_caught_and_named(method, id):
    faulty = {"faulty": partial(reductions.FUNCTIONS[method], fault=id)}
    report = reductions.report(method, faulty, builtin_fixtures(method))
    named = {finding.cause for finding in report.findings}
    if id == "gamma-sigma":  # On some fixtures, so narrow a kernel determines too little to tell.
        named.discard("")
    assert named == {id}


@pytest.mark.parametrize("method", reductions.SOUND)
def test_a_small_error_is_caught_and_gets_no_cause(method):
    data = {} if method == "kernel-pca" else {"labels": Y}
    settings = {} if method == "lda" else {"kernel": "rbf", "gamma": 0.3}
    fit = {"lda": lda, "kernel-pca": kernel_pca, "gda": gda}[method]
    scores = fit(X, **data, **settings, n_components=2).transform(X)
    assert explain(X, scores=scores, method=method, **data, **settings).verdict == "match"
    scores[70, 0] += 1e-4 * abs(scores).max()
    told = explain(X, scores=scores, method=method, **data, **settings)
    assert (told.verdict, told.causes) == ("unexplained", [])


@pytest.mark.parametrize(
    ("x", "rows", "id"),
    [
        (np.log(X), slice(None), "transformed"),
        (X, np.arange(150) != 70, "rows-dropped"),
        ((X - X.mean(axis=0)) / X.std(axis=0, ddof=1), slice(None), "standardized"),
    ],
)
def test_the_causes_of_the_input_apply(x, rows, id):
    model = lda(x[rows], Y[rows])
    told = explain(X, components=model.components, method="lda", labels=Y)
    assert set(told.causes) - {"sign"} == {id}
    model = kernel_pca(x[rows], kernel="rbf", gamma=0.3, n_components=4)
    told = explain(X, explained_variance=model.explained_variance, method="kernel-pca", gamma=0.3)
    assert told.causes == [id]


@pytest.mark.parametrize(
    ("name", "method", "known"),
    [
        *(("reference", method, 0) for method in reductions.SOUND),
        ("sklearn-lda", "lda", 0),
        ("sklearn-lda-eigen", "lda", 1),
        ("sklearn-lda-lsqr", "lda", 0),
        ("mass", "lda", 0),
        ("julia-lda", "lda", 0),
        ("sklearn-kernel-pca", "kernel-pca", 1),
        ("julia-kernel-pca", "kernel-pca", 0),
        pytest.param("kernlab", "kernel-pca", 1, marks=pytest.mark.heavy),
    ],
)
def test_the_libraries_conform_but_for_their_ledgers(command, name, method, known):
    status, printed, report = command("run", name, "--method", method)
    outcomes = [result["outcome"] for result in report["results"]]
    assert status == 0, printed
    assert outcomes.count("fail") + outcomes.count("error") == known
    assert outcomes.count("pass") >= 4


def test_the_iris_difference_between_r_and_python_scripts(tmp_path):
    (tmp_path / "a.R").write_text("library(MASS)\nfit <- lda(Species ~ ., data = iris)\n")
    (tmp_path / "b.py").write_text(
        "from sklearn.datasets import load_iris\n"
        "from sklearn.discriminant_analysis import LinearDiscriminantAnalysis\n"
        "model = LinearDiscriminantAnalysis().fit(*load_iris(return_X_y=True))\n"
    )
    found = compare(tmp_path / "a.R", tmp_path / "b.py")
    assert set(found.causes) - {"sign"} == {"pooled-divisor-n"}
    assert "√((n−g)/n)" in found.summary


def test_the_iris_difference_between_printouts(tmp_path):
    names = ["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width"]
    (tmp_path / "r.txt").write_text(
        "Coefficients of linear discriminants:\n"
        "                    LD1         LD2\n"
        "Sepal.Length  0.8293776 -0.02410215\n"
        "Sepal.Width   1.5344731 -2.16452123\n"
        "Petal.Length -2.2012117  0.93192121\n"
        "Petal.Width  -2.8104603 -2.83918785\n"
    )
    (tmp_path / "py.txt").write_text(str(LinearDiscriminantAnalysis().fit(X, Y).scalings_))
    table = np.vstack([[*names, "Species"], np.c_[X, SPECIES]])
    np.savetxt(tmp_path / "iris.csv", table, fmt="%s", delimiter=",")
    for data in None, tmp_path / "iris.csv":
        found = compare(tmp_path / "r.txt", tmp_path / "py.txt", data=data)
        assert set(found.causes) - {"sign"} == {"pooled-divisor-n"}
    assert found.summary.startswith("Both are right. ")
    assert explain(tmp_path / "iris.csv", tmp_path / "r.txt").verdict == "match"


def test_the_smallest_input_shows_the_fault_and_not_a_convention_beside_it():
    def wrong_past_twelve_rows(x, *, labels, n_components, new_rows):
        settings = {"labels": labels, "n_components": n_components, "new_rows": new_rows}
        components = reductions.lda(x, **settings, fault="unit-directions")["components"]
        return {"components": components + 0.3 * (len(x) > 12)}

    iris = [each for each in builtin_fixtures("lda") if each.name == "iris"]
    (finding,) = reductions.report("lda", {"faulty": wrong_past_twelve_rows}, iris).findings
    assert finding.smallest.shape[0] == 13


def test_a_fitted_kernel_pca_is_explained():
    model = KernelPCA(3, kernel="rbf", gamma=0.3).fit(X)
    told = explain(X, explained_variance=model.eigenvalues_, method="kernel-pca", gamma=0.3)
    assert told.causes == ["cov-divisor-1"]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(SPECIES).encode(),
        "\r\n".join(["Species", *SPECIES, "", ""]).encode("utf-16"),
        ",".join(map(str, Y)).encode(),
        "\n".join(['"";"x"', *(f'"{i}";"{each}"' for i, each in enumerate(SPECIES))]).encode(),
    ],
    ids=["plain", "header and UTF-16", "one line", "write.csv2"],
)
def test_labels_as_people_save_them(content, tmp_path):
    (path := tmp_path / "labels.csv").write_bytes(content)
    assert explain(X, components=lda(X, Y).components, method="lda", labels=path).verdict == "match"


@pytest.mark.parametrize(
    ("labels", "message"),
    [(None, "give --labels"), (Y[:9], "one label for each of 150"), ("kind", "no such file")],
)
def test_missing_or_wrong_labels_are_an_input_error(labels, message):
    with pytest.raises(InputError, match=message):
        explain(X, components=[MASS], method="lda", labels=labels)
