"""No missed fault, and no false alarm."""

import numpy as np
import pytest
from sklearn.decomposition import PCA

from methods import faulty, problems, sound, studies
from pca_conformance.core.cause import Freedom
from pca_conformance.core.dataset import Dataset
from pca_conformance.fixtures import builtin_fixtures, data_fixture
from pca_conformance.implementations import InProcess, resolve
from pca_conformance.methods.pca.method import METHOD
from pca_conformance.runner.run import run

EVERY = {fixture.name: fixture for fixture in builtin_fixtures()}
QUICK = [f for f in EVERY.values() if f.quick and f.name != "faces-109x40000"]
EXTREME = {"units-1e160", "units-1e-160"}


def check(function, fixtures=QUICK, declare=()):
    fixtures = [EVERY[each] if isinstance(each, str) else each for each in fixtures]
    return run([InProcess(function)], fixtures, declare=declare)


def named(report):
    return {finding.cause for finding in report.findings if finding.outcome != "error"}


def differences(report):
    return [
        (result.implementation, result.fixture, case.case, case.message)
        for result in report.results
        for case in result.cases
        if case.differs
    ]


def test_every_cause_has_a_faulty_implementation():
    own_tests = {"sign", "basis", "null-component", "nondeterministic", "eigenvector-rows"}
    own_tests |= {"precision-loss", "fills-missing", "inverse-whiten", "constant-one"}
    solved = {id for id, cause in METHOD.causes.items() if cause.freedom == Freedom.SOLVED}
    assert {*faulty.CONVENTIONS, *faulty.DEFECTS, *own_tests, *solved} == set(METHOD.causes)


def test_the_reference_passes_everything():
    report = run([resolve("reference")], list(EVERY.values()))
    assert {result.outcome for result in report.results} == {"pass"}


def test_sound_methods_pass_every_fixture_in_their_range():
    large = {"faces-two-components", "million-rows", "million-rows-float32"}
    report = studies.sound_report([f for f in EVERY.values() if f.name not in EXTREME | large])
    assert differences(report) == []
    for name in sound.METHODS:
        passed = [r for r in report.results if r.implementation == name and r.outcome == "pass"]
        assert len(passed) > 45, name


def test_sound_methods_pass_random_problems():
    report = studies.sound_report([studies.random_fixture(seed) for seed in range(100)])
    assert differences(report) == []
    assert sum(result.outcome == "pass" for result in report.results) > 700


@pytest.mark.parametrize("id", faulty.CONVENTIONS)
def test_a_convention_is_named_and_passes_once_declared(id):
    report = check(faulty.make(id))
    assert (report.exit_status, named(report)) == (1, {id})
    assert {result.outcome for result in report.results} <= {"pass", "convention", "unsupported"}
    (finding,) = report.findings
    declared = check(faulty.make(id), declare=finding.accept.split()[1:])
    assert (differences(declared), declared.exit_status) == ([], 0)


@pytest.mark.parametrize("id", [id for id in faulty.DEFECTS if id != "range"])
def test_a_defect_is_named(id):
    declare = ["float32"] * (id == "float32-sum")
    report = check(faulty.make(id), declare=declare)
    # Where that implementation does not scale, its treatment of gaps is to fill in the mean.
    expected = {id, "fills-missing"} if id == "missing" else {id}
    assert (report.exit_status, named(report)) == (1, expected)
    assert "fail" in {result.outcome for result in report.results}


@pytest.mark.parametrize("id", ["sign", "basis"])
def test_what_is_free_passes_and_is_reported(id):
    report = check(faulty.make(id))
    assert report.exit_status == 0
    assert any(id in result.causes for result in report.results)


def test_range_shows_only_on_the_extreme_fixtures():
    assert check(faulty.make()).exit_status == 0
    assert not any(EVERY[name].quick for name in EXTREME)
    assert named(check(faulty.make(), sorted(EXTREME))) == {"range"}


@pytest.mark.parametrize("id", ["std-divisor-n", "cov-divisor-n"])
def test_the_wrong_divisor_is_caught_at_a_million_rows(id):
    assert named(check(faulty.make(id), ["million-rows"])) == {id}


def test_four_causes_are_all_named():
    report = check(faulty.tutorial, ["five-by-three", "iris"])
    assert named(report) == {"global-mean", "cov-divisor-n", "unsorted", "uncentered-scores"}


@pytest.mark.parametrize(
    ("declared", "found"),
    [
        ("std-divisor-n", "std-divisor-n-1"),
        ("sdev", "not-sdev"),
        ("standardized", "unstandardized"),
    ],
)
def test_a_declared_convention_is_checked(declared, found):
    assert named(check(faulty.make(), ["five-by-three"], [declared])) == {found}


def test_a_convention_can_hold_for_one_quantity():
    def mixed(x):
        return {"variance": x.var(axis=0, ddof=1), "std": x.std(axis=0)}

    (finding,) = check(mixed, ["iris"]).findings
    assert finding.accept == "--declare std-divisor-n:std"
    assert check(mixed, ["iris"], ["std-divisor-n:std"]).exit_status == 0
    assert check(mixed, ["iris"], ["std-divisor-n"]).exit_status == 1


@pytest.mark.parametrize(
    "quantity",
    [
        *("mean", "variance", "std", "z", "new_z", "covariance", "explained_variance"),
        *("explained_variance_ratio", "singular_values", "components", "scores", "new_scores"),
        "reconstruction",
    ],
)
def test_an_error_of_1e_9_fails_without_a_cause(quantity):
    def off(x, n_components, new_rows):
        result = sound.plain_sums(x, n_components=n_components, new_rows=new_rows)
        return {quantity: result[quantity] * (1 + 1e-9)} if quantity in result else {}

    report = check(off, ["five-by-three"])
    assert (report.results[0].outcome, named(report)) == ("fail", {""})


def test_scores_must_have_the_signs_of_their_components():
    def inconsistent(x, n_components):
        result = sound.svd(x, n_components=n_components)
        return result | {"scores": -result["scores"]}

    assert named(check(inconsistent, ["iris", "images-row-major"])) == {"unpaired-signs"}


def test_rows_taken_for_eigenvectors():
    def rows(x):
        vectors = np.linalg.eigh(np.cov(x, rowvar=False))[1]
        return {"components": vectors, "scores": (x - x.mean(axis=0)) @ vectors.T}

    assert named(check(rows, ["iris"])) == {"eigenvector-rows"}


@pytest.mark.parametrize("quantity", ["mean", "components", "scores"])
def test_one_wrong_entry_gets_no_cause_on_any_fixture(quantity):
    def damaged(x, n_components):
        result = sound.svd(x, n_components=n_components)
        result[quantity].flat[0] += 1e-3
        return {quantity: result[quantity]}

    assert named(check(damaged)) == {""}


def test_a_vector_outside_a_tied_subspace_fails():
    def tilted(x, n_components):
        components = sound.svd(x, n_components=min(x.shape))["components"]
        components[0] = np.cos(1e-6) * components[0] + np.sin(1e-6) * components[-1]
        return {"components": components[:n_components]}

    assert check(tilted, ["ties"]).results[0].outcome == "fail"


def test_an_unseeded_solver_is_caught():
    rng = np.random.default_rng(0)

    def erratic(x, n_components):
        values = sound.svd(x, n_components=n_components)["explained_variance"]
        return {"explained_variance": values * (1 - 1e-4 * rng.random())}

    assert named(check(erratic, ["five-by-three"], ["approximate"])) == {"nondeterministic"}


def test_an_answer_that_depends_on_the_order_of_rows_is_caught():
    def first_row_matters(x):
        return {"std": x.std(axis=0, ddof=1) * (1 + 1e-6 * (x[0, 0] > x[-1, 0]))}

    (result,) = check(first_row_matters, ["five-by-three"]).results
    assert any(c.quantity == "permute-rows:std" and c.status == "beyond" for c in result.checks)


def test_a_bound_that_is_too_wide_is_not_a_pass():
    def std(x):
        return {"std": x.astype(np.float32).std(axis=0, ddof=1)}

    report = check(std, ["offset-1e6"], ["float32"])
    assert {check.status for check in report.results[0].checks} == {"too-wide"}
    assert (report.results[0].outcome, report.exit_status) == ("unsupported", 2)


@pytest.mark.parametrize(
    "junk", [np.zeros(0), np.zeros((0, 3)), np.zeros((2, 2, 2)), np.full(3, np.nan), np.zeros(50)]
)
@pytest.mark.parametrize("quantity", ["std", "z", "explained_variance", "components", "scores"])
def test_nonsense_is_an_error(quantity, junk):
    assert check(lambda x: {quantity: junk}, ["five-by-three"]).results[0].outcome == "error"


@pytest.mark.parametrize("offset", [1e4, 1e7, 1e9, 1e10, 1e12])
@pytest.mark.parametrize("seed", range(2))
def test_cancellation_is_not_taken_for_anything_else(offset, seed):
    x = problems.ordinary(np.random.default_rng(seed))
    fixture = data_fixture("far", Dataset(np.tile(x / x.std(), (10, 1)) + offset))
    assert named(check(PCA, [fixture])) == {"cancellation"}


def test_scikit_learns_silent_defects_are_found_and_known():
    names = ["offset-1e9", "million-rows-float32", "null-components"]
    report = run([resolve("sklearn")], [EVERY[name] for name in names])
    assert [result.outcome for result in report.results] == ["fail"] * 3
    assert named(report) == {"cancellation", "null-component"}
    assert report.exit_status == 0
