"""The real libraries: each conforms under what it declares, and its silent defects show."""

from contextlib import closing

import numpy as np
import pytest

from adapters_running import run
from pca_conformance.adapters import incremental_pca
from pca_conformance.core.errors import UnavailableError
from pca_conformance.core.request import Options, Request
from pca_conformance.implementations import resolve

HEAVY = {
    *("octave", "pytorch", "dask-ml", "spark"),
    *("scanpy", "faiss", "factominer", "multivariatestats"),
}


def library(name, *rest):
    return pytest.param(name, *rest, marks=[pytest.mark.heavy] * (name in HEAVY))


@pytest.fixture(autouse=True)
def julia_packages(request):
    """Julia's package server is out of reach on some machines."""
    if "multivariatestats" in request.node.name:
        with closing(resolve("multivariatestats")) as implementation:
            try:
                implementation.start()
            except UnavailableError as error:
                if "JULIA_PROJECT" not in str(error):  # The packages are there, but do not load.
                    raise
                pytest.skip(str(error))


def differences(result):
    return {cause for case in result["cases"] for cause in case["causes"]} - {"sign", "basis"}


LIBRARIES = [
    *("numpy", "scipy", "pandas", "statsmodels", "opencv", "sklearn-scale"),
    *("prcomp", "princomp", "r-scale", "ml-pca", "incremental-pca"),
    *sorted(HEAVY - {"faiss"}),
]


@pytest.mark.parametrize("name", [library(name) for name in LIBRARIES])
def test_its_declared_conventions_hold(name, tmp_path):
    status, results = run(tmp_path, name, "-k", "five-by-three or by-hand or layout")
    assert (status, {result["outcome"] for result in results.values()}) == (0, {"pass"})


@pytest.mark.parametrize(
    ("name", "fixture", "cause"),
    [
        library("numpy", "constant-tenth", "constant-noise"),
        library("numpy", "million-rows-float32", "float32-sum"),
        library("opencv", "flat-spectrum", "count"),
        library("opencv", "offset-1e9", "cancellation"),
        library("sklearn-scale", "units-1e-15", "epsilon"),
        library("octave", "missing", "missing"),
        library("scanpy", "offset-1e6", "cancellation"),
        library("faiss", "offset-1e3", "cancellation"),
        library("factominer", "constant-five", "constant-noise"),
        library("factominer", "units-1e-15", "epsilon"),
        library("multivariatestats", "constant-tenth", "constant-noise"),
    ],
)
def test_a_silent_defect_is_named(name, fixture, cause, tmp_path):
    result = run(tmp_path, name, "--all", "-k", fixture)[1][fixture]
    assert (result["outcome"], differences(result)) == ("fail", {cause})


@pytest.mark.heavy
def test_faiss_conforms_but_for_its_reconstruction_from_fewer_components(tmp_path):
    status, results = run(tmp_path, "faiss", "-k", "five-by-three")
    checks = results["five-by-three"]["checks"]
    beyond = {check["quantity"] for check in checks if check["status"] == "beyond"}
    assert (status, beyond) == (0, {"reconstruction"})


@pytest.mark.heavy
def test_multivariatestats_keeps_a_component_below_one_percent():
    x = np.array([[100.0, 1], [-100, 1], [100, -1], [-100, -1]])
    with closing(resolve("multivariatestats")) as implementation:
        request = Request.for_pca(x, Options(n_components=2), ("explained_variance",))
        variances = implementation.ask(request).values["explained_variance"]
        assert "StatsBase" in implementation.start().versions
    assert variances == pytest.approx([40000 / 3, 4 / 3])


def incremental(n_components, batch_sizes):
    x = np.random.default_rng(0).normal(size=(12, 3))
    options = {"quantities": ("components",), "whiten": False, "new_rows": None}
    return x, incremental_pca.pca(x, n_components=n_components, batch_sizes=batch_sizes, **options)


def test_incremental_pca_repeats_the_batch_sizes_until_the_rows_run_out():
    x, answer = incremental(3, (4, 1))
    assert answer["explained_variance"] == pytest.approx(np.linalg.eigvalsh(np.cov(x.T))[::-1])
    assert "needs 3 rows" in incremental(3, (2, 5))[1]["unsupported"]


@pytest.mark.parametrize(
    ("n_components", "batch_sizes", "approximate"),
    [(2, (4,), True), (3, (4,), False), (2, (12,), False), (2, None, False)],
)
def test_incremental_pca_is_approximate_only_if_it_drops_components_between_batches(
    n_components, batch_sizes, approximate
):
    assert ("conventions" in incremental(n_components, batch_sizes)[1]) == approximate


def test_opencv_is_caught_on_data_in_small_units(tmp_path):
    result = run(tmp_path, "opencv", "-k", "units-1e-8")[1]["units-1e-8"]
    beyond = {check["quantity"] for check in result["checks"] if check["status"] == "beyond"}
    assert {"explained_variance", "components"} <= beyond


@pytest.mark.parametrize(
    ("name", "x", "reason"),
    [
        library("princomp", np.eye(2, 3), "as many rows as columns"),
        library("opencv", np.eye(3, dtype="i8"), "int64"),
        library("pytorch", np.eye(3, dtype="u1"), "uint8"),
        library("spark", np.eye(2, 40000), "p = 40000"),
    ],
)
def test_what_a_library_cannot_do_is_unsupported(name, x, reason):
    with closing(resolve(name)) as implementation:
        assert (
            reason in implementation.ask(Request.for_pca(x, Options(), ("components",))).unsupported
        )


@pytest.mark.heavy
def test_octave_without_its_statistics_package_keeps_zscore(tmp_path, monkeypatch):
    (tmp_path / ".octaverc").write_text(
        f"pkg('local_list', '{tmp_path}/local'); pkg('global_list', '{tmp_path}/global');"
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    with closing(resolve("octave")) as octave:
        answer = octave.ask(
            Request.for_pca(np.array([[1.0], [2], [3]]), Options(), ("z", "components"))
        )
    assert {name: value.tolist() for name, value in answer.values.items()} == {
        "z": [[-1], [0], [1]]
    }
    assert "pkg install -forge statistics" in answer.note
