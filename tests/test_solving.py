"""Solving for what went into a PCA, and what is said when nothing solves it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import datasets, preprocessing
from sklearn.decomposition import PCA

from methods import particular, studies
from pca_conformance import compare, explain
from pca_conformance.core.dataset import Dataset
from pca_conformance.fixtures import builtin_fixtures, data_fixture
from pca_conformance.implementations import InProcess
from pca_conformance.methods.pca.method import METHOD
from pca_conformance.runner.run import run

WINE = datasets.load_wine().data


def scores_of(x, k=3):
    return PCA(k, svd_solver="full").fit_transform(x)


def told_of(report):
    """Returns each cause that is not free, with its outcome and its evidence."""
    return {f.cause: (f.outcome, f.evidence) for f in report.findings if f.outcome != "pass"}


def assert_named(report, cause, outcome, words):
    found = told_of(report)
    assert (report.verdict, list(found), found[cause][0]) == ("explained", [cause], outcome)
    assert words in found[cause][1]


@pytest.mark.parametrize("digits", [None, 4])
def test_random_changes_of_the_input_are_named(digits):
    words = [studies.upstream_diagnosis(seed, digits)[0] for seed in range(20)]
    assert words.count("right") >= 19
    assert "wrong" not in words


@pytest.mark.parametrize("seed", range(len(particular.DRAWS)), ids=list(particular.DRAWS))
def test_each_cause_that_needs_particular_data_is_named(seed):
    assert studies.particular_diagnosis(seed, 4)[0] == "right"


@pytest.mark.parametrize("seed", [21421, 21697])
def test_a_tiny_column_and_a_round_factor_are_found_at_four_digits(seed):
    assert studies.upstream_diagnosis(seed, 4)[0] == "right"


def test_the_benchmark_draws_from_every_cause():
    assert studies.drawn_causes() == set(METHOD.causes) - studies.FREE


def test_rows_of_the_eigenvector_matrix_are_told_from_scores_alone():
    centered = WINE - WINE.mean(axis=0)
    untransposed = np.linalg.svd(centered, full_matrices=False)[2][:, :2]
    report = explain(WINE, scores=centered @ untransposed)
    assert_named(report, "eigenvector-rows", "fail", "")


def test_scores_with_a_column_for_each_sample_show_how_the_data_stands():
    centered = (WINE - WINE.mean(axis=0)).T[:5]
    vectors = np.linalg.eig(np.cov(centered))[1]
    report = compare(vectors @ centered, scores_of(centered.T, 5).T, data=centered)
    assert set(report.causes) - studies.FREE == {"eigenvector-rows"}


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 6, 7, 69])
def test_a_change_outside_the_catalog_gets_no_cause(seed):
    assert not studies.has_false_cause(studies.outside(seed, 4))


@pytest.mark.parametrize(
    ("change", "cause", "outcome", "words"),
    [
        (lambda x: np.delete(x, 136, axis=0), "rows-dropped", "convention", "row 137"),
        (lambda x: x[1:], "rows-dropped", "fail", "row 1"),
        (lambda x: x[:, :-1], "columns-dropped", "convention", "column 13"),
        (lambda x: np.log2(x + 1), "transformed", "convention", "log2(x + 1)"),
        (preprocessing.minmax_scale, "column-scale", "convention", "MinMaxScaler"),
        (lambda x: x / x.var(axis=0), "column-scale", "fail", "its variance"),
        (preprocessing.normalize, "row-normalized", "convention", "Normalizer"),
    ],
)
def test_scores_alone_show_what_went_in(change, cause, outcome, words):
    assert_named(explain(WINE, scores=scores_of(change(WINE))), cause, outcome, words)


def test_declaring_dropped_rows_does_not_excuse_a_header_that_was_eaten():
    meant, eaten = (scores_of(np.delete(WINE, row, axis=0)) for row in (136, 0))
    assert explain(WINE, scores=meant, declare=["rows-dropped"]).verdict == "match"
    assert explain(WINE, scores=eaten, declare=["rows-dropped"]).verdict == "explained"


def test_a_dropped_column_of_data_that_could_be_square_images():
    x = WINE[:, 3:12]
    report = explain(x, explained_variance=PCA().fit(x[:, 1:]).explained_variance_.round(4))
    assert_named(report, "columns-dropped", "convention", "column 1")


def test_a_tiny_dropped_column_is_not_taken_for_an_approximate_solver():
    report = explain(WINE, scores=scores_of(np.delete(WINE, 1, axis=1), 5))
    assert_named(report, "columns-dropped", "convention", "column 2")


def test_rows_that_are_projected_with_another_scale_than_the_fit_had():
    scaler = preprocessing.StandardScaler().fit(WINE)
    components = PCA(3).fit(scaler.transform(WINE)).components_
    scores = (WINE - scaler.mean_) / scaler.var_ @ components.T
    report = explain(WINE, scores=scores, scale=True, scale_ddof=0)
    assert_named(report, "column-scale", "fail", "for the scores it divides each by its variance")


def test_clipped_z_scores():
    z = np.clip(stats.zscore(WINE, ddof=1), -2.5, 2.5)
    assert_named(explain(WINE, z=z), "clipped", "convention", "2.5")


def test_z_scores_about_the_median():
    found = told_of(explain(WINE, z=preprocessing.robust_scale(WINE)))
    assert "interquartile" in found["column-scale"][1]
    assert "median" in found["shifted-center"][1]


def test_a_factor_is_a_convention_unless_it_is_too_small_for_a_unit():
    covariance = np.cov(WINE, rowvar=False)
    assert_named(explain(WINE, covariance=252 * covariance), "constant-factor", "convention", "252")
    assert_named(
        explain(WINE, std=1.002 * WINE.std(axis=0, ddof=1)), "constant-factor", "fail", "1.002"
    )


def test_a_merge_of_batches_without_the_term_between_their_means():
    batches = np.split(WINE, [50, 100, 150])
    variance = sum(len(each) * each.var(axis=0) for each in batches) / (len(WINE) - 1)
    assert_named(explain(WINE, variance=variance), "batch-merge", "fail", "between their means")


def test_a_reconstruction_that_does_not_undo_whitening():
    fit = PCA(3, whiten=True).fit(WINE)
    restored = fit.transform(WINE) @ fit.components_ + fit.mean_
    report = explain(WINE, reconstruction=restored, n_components=3)
    assert list(told_of(report)) == ["whitened", "inverse-whiten"]


@pytest.mark.parametrize(
    ("treat", "cause", "words"),
    [
        (lambda table: table, "skips-missing", "each pair of columns"),
        (lambda table: table.dropna(), "skips-missing", "every row"),
        (lambda table: table.fillna(table.mean()), "fills-missing", "the mean"),
        (lambda table: table.fillna(0), "fills-missing", "zero"),
    ],
)
def test_the_treatment_of_missing_entries_is_named(treat, cause, words):
    x = np.where(np.random.default_rng(0).random((178, 4)) < 0.05, np.nan, WINE[:, :4])
    report = explain(x, covariance=treat(pd.DataFrame(x)).cov().to_numpy())
    assert_named(report, cause, "convention", words)


def test_a_change_that_both_sides_share_is_no_difference():
    logs = np.log2(WINE + 1)
    report = compare({"scores": scores_of(logs)}, {"scores": -scores_of(logs)}, data=WINE)
    assert (report.verdict, report.causes) == ("agree", ["sign"])
    assert "log2(x + 1)" in report.summary


def test_a_table_that_nothing_reproduces_is_taken_for_the_other_side_s_quantity():
    wrong = np.random.default_rng(0).normal(size=(178, 13)) * 0.3 + stats.zscore(WINE)
    report = compare(scores_of(WINE, 13), wrong, data=WINE)
    assert [pair.quantity for pair in report.pairs] == ["scores"]
    assert [side.verdict for side in report.sides] == ["match", "unexplained"]


def test_loadings_labelled_by_the_columns_do_not_turn_the_data():
    table = pd.DataFrame(WINE[:, :6], columns=list("abcdef"))
    fit = PCA(5).fit(table)
    loadings = fit.components_.T * np.sqrt(fit.explained_variance_)
    labelled = pd.DataFrame(loadings, table.columns, [f"Dim.{at}" for at in range(1, 6)])
    report = explain(table, labelled.to_string())
    assert list(told_of(report)) == ["loadings"]


def test_the_footer_of_r_s_loadings_is_not_taken_for_eigenvalues():
    x = WINE[:, :3]
    rows = pd.DataFrame(PCA().fit(x).components_.T, list("abc"), ["Comp.1", "Comp.2", "Comp.3"])
    footer = """
               Comp.1 Comp.2 Comp.3
SS loadings     1.000  1.000  1.000
Proportion Var  0.333  0.333  0.333
Cumulative Var  0.333  0.667  1.000
"""
    table = pd.DataFrame(x, columns=list("abc"))
    assert explain(table, f"Loadings:\n{rows.to_string()}\n{footer}").verdict == "match"


def test_run_names_a_solved_cause_and_accepts_it_once_declared():
    def scaled_to_range(X):
        fit = PCA(svd_solver="full").fit(preprocessing.minmax_scale(X))
        return {"explained_variance": fit.explained_variance_, "components": fit.components_}

    iris = [fixture for fixture in builtin_fixtures() if fixture.name == "iris"]
    report = run([InProcess(scaled_to_range)], iris)
    assert [finding.cause for finding in report.findings] == ["column-scale"]
    assert run([InProcess(scaled_to_range)], iris, declare=["column-scale"]).exit_status == 0


def test_unexplained_keeps_what_was_established_and_asks_for_one_more_output():
    fit = PCA(3).fit(WINE)
    scores = fit.transform(WINE)
    scores[[4, 9]] += 5
    report = explain(WINE, explained_variance=np.sqrt(fit.explained_variance_), scores=scores)
    assert (report.verdict, set(report.causes) - studies.FREE) == ("unexplained", {"sdev"})
    assert "Only rows 5, 10 differ" in " ".join(report.differences)
    assert "Python" in report.next_step


def test_a_valid_pca_of_other_data():
    other = WINE + WINE.std(axis=0) * np.random.default_rng(0).standard_normal(WINE.shape)
    report = explain(WINE, scores=scores_of(other))
    assert (report.verdict, report.causes) == ("unexplained", ["other-input"])


def test_a_refusal_of_ones_own_data_confirms_nothing():
    gaps = np.where(WINE[3, 4] == WINE, np.nan, WINE)
    report = run([InProcess(PCA)], [data_fixture("gaps", Dataset(gaps))])
    assert (report.exit_status, report.unchecked) == (2, ["PCA"])
