"""A verdict claims only what was confirmed."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.decomposition import PCA, TruncatedSVD

from methods import faulty, sound
from pca_conformance import assert_conforms, compare, explain
from pca_conformance.core.dataset import Dataset
from pca_conformance.fixtures import builtin_fixtures, data_fixture
from pca_conformance.implementations import InProcess
from pca_conformance.inputs import limits
from pca_conformance.reports import terminal, wording
from pca_conformance.reports.html import to_html
from pca_conformance.runner.run import run
from pca_reference import pca

EVERY = {fixture.name: fixture for fixture in builtin_fixtures()}
QUICK = [f for f in EVERY.values() if f.quick and f.name != "faces-109x40000"]


def check(function, names=None, declare=()):
    fixtures = [EVERY[name] for name in names] if names else QUICK
    return run([InProcess(function)], fixtures, declare=declare)


def named(report):
    return {finding.cause or finding.outcome for finding in report.findings}


def right_output(x):
    model = pca(x)
    scores = model.transform(x)
    return {
        "mean": model.mean,
        "std": x.std(axis=0, ddof=1, dtype=float),
        "z": (x - model.mean) / x.std(axis=0, ddof=1, dtype=float),
        "explained_variance": model.explained_variance,
        "explained_variance_ratio": model.explained_variance_ratio,
        "singular_values": model.singular_values,
        "components": model.components,
        "scores": scores,
        "reconstruction": model.inverse_transform(scores),
    }


def damaged(values, rng):
    """One entry, one row or one column is off by at least 5% of its own or of a typical size."""
    values = values.copy()
    place = tuple(int(rng.integers(size)) for size in values.shape)
    if values.ndim == 2 and (kind := rng.integers(3)):
        place = (place[0], slice(None)) if kind == 1 else (slice(None), place[1])
    values[place] += rng.uniform(0.05, 3) * (abs(values[place]) + typical(values)[place])
    return values


def typical(values):
    if values.ndim == 1:
        return np.zeros_like(values)
    is_unit_rows = np.allclose(np.linalg.norm(values, axis=1), 1)
    size = np.sqrt(np.mean(values**2, axis=1 if is_unit_rows else 0, keepdims=True))
    return np.broadcast_to(size, values.shape)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("shape", [(120, 6), (9, 40), (4000, 3)])
@pytest.mark.parametrize("decades", [0, 4, 9])
def test_damage_to_any_one_part_is_never_a_match(dtype, shape, decades):
    rng = np.random.default_rng([decades, *shape])
    x = (rng.normal(size=shape) + 2) * np.logspace(0, decades, shape[1])
    x = x.astype(dtype)
    output = right_output(x)
    assert explain(x, **output).verdict == "match"
    for name, values in output.items():
        assert explain(x, **{name: damaged(values, rng)}).verdict != "match", name


def test_one_right_component_does_not_carry_the_rest():
    x = load_breast_cancer().data.astype(np.float32)
    model = pca(x)
    values, vectors = model.explained_variance.copy(), model.components.copy()
    values[5:] *= 10
    vectors[2:] = vectors[:1:-1]
    assert not explain(x, explained_variance=values)
    assert not explain(x, components=vectors)
    with pytest.raises(AssertionError):
        assert_conforms(x, {"explained_variance": values})


def graded():
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(5, 5)))[0]
    return rng.normal(size=(80, 5)) * [1, 1e-2, 1e-4, 1e-9, 1e-11] @ turn


def test_lost_digits_are_a_convention_that_can_be_declared():
    x = graded()
    lossy = {"explained_variance": sound.covariance(x, n_components=5)["explained_variance"]}
    told = explain(x, **lossy)
    assert (told.verdict, told.causes) == ("explained", ["precision-loss"])
    assert "components 4 to 5" in str(told) and "SVD" in str(told)
    assert "3 of 5 are confirmed" in str(explain(x, declare=["precision-loss"], **lossy))
    with pytest.raises(AssertionError, match="precision-loss"):
        assert_conforms(x, lossy)
    assert_conforms(x, lossy, declare=["precision-loss"])
    assert explain(x, explained_variance=sound.svd(x, n_components=5)["explained_variance"])
    stacked = explain(x, explained_variance=np.sqrt(lossy["explained_variance"]))
    assert stacked.causes == ["sdev", "precision-loss"]


def test_lost_digits_fail_on_a_users_data_and_are_counted_on_a_hard_fixture():
    own = run([InProcess(sound.covariance)], [data_fixture("mine", Dataset(graded()))])
    assert (own.exit_status, named(own)) == (1, {"precision-loss"})
    hard = check(sound.covariance, ["graded-1e12"])
    assert hard.exit_status == 0
    assert "confirmed only in part: graded-1e12" in "\n".join(terminal.run_lines(hard))


def test_a_wide_bound_does_not_hide_another_cause():
    x = np.random.default_rng(1).normal(size=(200, 4)) * [1e7, 1, 0.5, 0.1]
    assert explain(x, components=pca(x).components[[0, 3, 1, 2]]).causes == ["unsorted"]


def test_an_unconfirmed_leading_component_is_no_pass():
    def squares_first(x):
        x = np.asfortranarray(x, np.float32)
        mean = x.mean(axis=0)
        covariance = x.T @ x / len(x) - np.outer(mean, mean)
        return {"mean": mean, "explained_variance": np.linalg.eigvalsh(covariance)[::-1]}

    report = check(squares_first, ["tall"], ["float32", "cov-divisor-n"])
    assert report.results[0].outcome in ("fail", "unsupported") and report.exit_status != 0


@pytest.mark.parametrize("declare", [[], ["float32"]])
def test_float32_does_not_cover_loadings_that_were_cut_short(declare):
    x = load_wine().data[:140]
    z = ((x - x.mean(axis=0)) / x.std(axis=0, ddof=1)).astype(np.float32)
    weights = pca(x, scale=True, n_components=3).components.T.astype(np.float32)
    honest = explain(x, scale=True, declare=declare, scores=z @ weights)
    assert honest.causes == ([] if declare else ["float32"])
    cut = explain(x, scale=True, declare=declare, scores=z @ weights.round(3))
    assert (cut.verdict, cut.causes) == ("unexplained", [])


def test_float32_is_not_blamed_for_loadings_at_four_decimals():
    x = load_wine().data[:140]
    scores = pca(x, scale=True, n_components=3)
    z = (x - scores.mean) / scores.scale
    told = explain(x, scale=True, scores=(z @ scores.components.T.round(4)).astype(np.float32))
    assert told.verdict == "unexplained"


def test_distinct_eigenvalues_in_float32_are_no_free_basis():
    x = np.random.default_rng(0).normal(size=(600, 40))
    result = sound.single(x, n_components=10)
    told = explain(x, scores=result["scores"], explained_variance=result["explained_variance"])
    assert set(told.causes) - {"sign"} == {"float32"}


def test_numbers_without_a_significant_digit_confirm_nothing(command):
    x = np.random.default_rng(0).normal(size=(200, 3))
    assert explain(x * 0.03, std="0,0,0").verdict == "unconfirmed"
    assert not explain(x * [0.6, 1, 1.4], std=np.ones(3))
    np.save("x.npy", x * 0.03)
    assert command("explain", "x.npy", "--std", "0,0,0")[0] == 2
    told = explain(x * [5, 1, 1e-4], std=np.round((x * [5, 1, 1e-4]).std(axis=0, ddof=1), 3))
    assert told and "1 of 3 confirm nothing" in str(told)


def test_every_number_given_is_used():
    rng = np.random.default_rng(0)
    x, wide = rng.normal(size=(200, 3)), rng.normal(size=(30, 200))
    told = explain(x, explained_variance=pca(x).explained_variance, n_components=99)
    assert (told.verdict, told.causes) == ("unexplained", [])
    noise = np.r_[pca(wide).components, rng.normal(size=(3, 200))]
    assert explain(wide, components=noise).verdict == "unexplained"
    with pytest.raises(AssertionError):
        assert_conforms(wide, {"components": noise})
    assert_conforms(wide, PCA().fit(wide))


@pytest.mark.parametrize("name", ["z", "scores", "reconstruction"])
def test_streamed_results_are_checked_to_the_last_row(name, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "STREAM_BYTES", 2**20)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 2**18)
    x = np.random.default_rng(0).normal(size=(60_000, 4)) * [4, 3, 2, 1] + 5
    right = right_output(x)[name]
    np.save(tmp_path / "x.npy", x)

    def verdict(values):
        np.save(tmp_path / "result.npy", values)
        return explain(tmp_path / "x.npy", **{name: tmp_path / "result.npy"})

    assert verdict(right).verdict == "match" and not verdict(right).notices
    late, flipped = right.copy(), right.copy()
    late[-1, 2] += 0.01
    flipped[8192:, 1] *= -1
    assert "row 60,000" in str(verdict(late)) and not verdict(late)
    assert not verdict(flipped)
    assert not verdict(np.r_[right, right[:1]])


def test_scores_are_checked_on_tall_data():
    def gives_up(x, n_components):
        scores = sound.svd(x, n_components=n_components)["scores"]
        return {"scores": scores * (len(x) <= 20_000)}

    assert check(gives_up, ["iris", "tall"]).exit_status == 1


def test_two_results_agree_when_their_numbers_do(five_by_three):
    x = five_by_three
    scores = pca(x, scale=True).transform(x)
    told = compare(x, {"A": {"scores": scores.round(6)}, "B": {"scores": scores * [1, -1, 1]}})
    assert (told.verdict, told.agree, told.causes) == ("match", True, ["sign"])
    centered, std = (x - x.mean(axis=0)) / 100, x.std(axis=0, ddof=1) / 100
    sides = {"A": {"z": centered / (std + 1e-5)}, "B": {"z": centered / np.sqrt(std**2 + 1e-5)}}
    told = compare(x / 100, sides)
    assert (told.verdict, told.agree, told.causes) == ("explained", False, ["epsilon"])
    first, second = (side.findings[0].evidence for side in told.sides)
    assert "std + 1e-05" in first and "√(variance + 1e-05)" in second


def test_two_rotations_of_one_subspace_do_not_agree(five_by_three):
    components = pca(five_by_three, n_components=2).components
    turned = {
        name: {"components": [[np.cos(a), np.sin(a)], [-np.sin(a), np.cos(a)]] @ components}
        for name, a in (("A", 0.5), ("B", 0.51))
    }
    told = compare(five_by_three, turned)
    assert not told.agree and "different rotations" in told.summary


def test_the_smallest_components_alone_are_not_right():
    x = np.random.default_rng(0).normal(size=(50, 5)) * [5, 4, 3, 2, 1]
    smallest, right = pca(x).components[:2:-1], pca(x, n_components=2).components
    assert explain(x, components=smallest).causes == ["unsorted"]
    told = compare(x, {"A": {"components": smallest}, "B": {"components": right}})
    assert "A is wrong" in told.summary


def test_checking_next_to_nothing_is_not_exit_0():
    assert check(lambda x, n_components: {"n_components": n_components}).exit_status == 2
    report = check(lambda x: {"mean": x.mean(axis=0)} if len(x) == 5 else {})
    assert report.exit_status == 2 and "only 3 of" in wording.gaps(report)[0]


def test_the_last_line_and_the_title_say_what_was_confirmed():
    report = check(lambda x: {"mean": x.mean(axis=0)}, ["iris", "hald"])
    assert "mean confirmed on 2 of 2" in list(terminal.run_lines(report))[-1]
    assert "mean confirmed on 2 of 2.</title>" in to_html(report)


@pytest.mark.parametrize("fault", ["wrong-axis", "cancellation", "row-mean"])
def test_a_verdict_does_not_depend_on_the_other_fixtures(fault):
    together = check(faulty.make(fault)).results
    for result in together[::3]:
        (alone,) = check(faulty.make(fault), [result.fixture]).results
        assert (alone.outcome, alone.causes) == (result.outcome, result.causes)


def test_an_error_that_vanishes_on_floats_need_not_be_an_overflow():
    def promotes(x):
        return {"std": x.astype(np.result_type(x, np.float32)).std(axis=0, ddof=1)}

    def truncates(x):
        return {"std": x.std(axis=0, ddof=1).astype(x.dtype)}

    assert named(check(promotes, ["int16"])) == {"float32"}
    assert named(check(truncates, ["int16"])) == {"fail"}


def test_an_exception_is_not_a_null_component():
    def strict(x, n_components):
        if n_components > np.linalg.matrix_rank(x - x.mean(axis=0)):
            raise ValueError("the rank is too low")
        return {"scores": PCA(n_components).fit_transform(x)}

    assert named(check(strict, ["null-components"])) == {"error"}


def test_a_bad_reconstruction_is_not_an_approximate_solver():
    def loses_the_mean(x, n_components):
        result = sound.svd(x, n_components=n_components)
        w = result["components"]
        return result | {"reconstruction": x @ w.T @ w}

    assert "approximate" not in named(check(loses_the_mean, ["five-by-three", "iris", "lfw"]))


def test_truncated_svd_is_uncentered():
    def truncated(x, n_components):
        model = TruncatedSVD(n_components, random_state=0)
        scores = model.fit_transform(x)
        return {"explained_variance": model.explained_variance_, "scores": scores}

    assert named(check(truncated, ["iris"])) == {"uncentered", "cov-divisor-n"}


def test_a_pca_of_the_complete_columns_skips_missing():
    def complete_columns(x, n_components):
        kept = ~np.isnan(x).any(axis=0)
        model = pca(x[:, kept])
        components = np.full((model.n_components, x.shape[1]), np.nan)
        components[:, kept] = model.components
        return {"explained_variance": model.explained_variance, "components": components}

    assert named(check(complete_columns, ["missing"])) == {"skips-missing"}


def test_each_cause_has_its_own_evidence_and_fitting_advice():
    report = check(faulty.make("std-divisor-n", "percent"), ["iris"])
    evidence = {finding.cause: finding.evidence for finding in report.findings}
    assert "variance:" in evidence["std-divisor-n"] and "ratio" in evidence["percent"]
    (finding,) = check(faulty.make("cancellation"), ["offset-1e6"]).findings
    assert "svd_solver" not in finding.explanation


def test_an_adapters_own_formula_is_blamed_and_not_the_library(command):
    np.save("x.npy", np.c_[np.full(1000, 0.1), np.arange(1000.0)])
    text = " ".join(command("run", "numpy", "--data", "x.npy")[1].split())
    assert "the fault is in the usual formula, (x - mean) / std" in text


def test_a_pca_class_with_its_own_attributes_gives_scores():
    class Mine:
        def fit(self, x):
            self.center, self.axes = x.mean(axis=0), pca(x).components

        def transform(self, x):
            return (x - self.center) @ self.axes.T

    (result,) = check(Mine, ["iris"]).results
    assert result.outcome == "pass" and {c.quantity for c in result.checks} >= {"scores"}
