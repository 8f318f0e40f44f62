"""Functions, estimators and manifests: what they are told, and how their answers are read."""

import shutil
import subprocess
import sys
import warnings
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from pca_conformance.core.errors import InputError, UnavailableError
from pca_conformance.core.request import PCA_KEYWORDS, Options, Request
from pca_conformance.implementations import InProcess, catalogue, resolve
from pca_conformance.methods.pca.catalog import AXES
from pca_reference import summarize

X = np.array([[1.0, 2, 0], [2, 7, 1], [6, 3, 5], [9, 4, 2], [3, 0, 7]])
EIGENVALUES = np.linalg.eigvalsh(np.cov(X.T))[::-1]
ALL = tuple(AXES)
TINY, HUGE = np.finfo(float).smallest_subnormal, np.finfo(float).max
AWKWARD = np.array([[TINY, -0.0, HUGE], [-HUGE, 0.1, -3 * TINY]])


class Rows:
    """A Stream."""

    def __init__(self, x):
        self.x, self.shape, self.dtype, self.passes = x, x.shape, x.dtype, 0

    def blocks(self):
        self.passes += 1
        return iter([self.x[:2], self.x[2:]])

    def summary(self):
        return summarize(self.x)


def ask(implementation, x=X, quantities=ALL, new_rows=None, **options):
    return implementation.ask(Request.for_pca(x, Options(**options), quantities, new_rows))


def start(spec):
    with closing(resolve(spec)) as implementation:
        return implementation.start()


def echo(x, n_components, ddof, quantities, new_rows, other="kept"):
    layout = "C" if x.flags.c_contiguous else "F" if x.flags.f_contiguous else "strided"
    note = f"{x.dtype} {layout} {n_components} {ddof} {quantities} {other}"
    answer = {"z": x.copy(), "new_z": new_rows, "mean": x[0], "note": note}
    if ddof == 2:
        x[0, 0] += 1
    return answer


@pytest.fixture(scope="module", params=[InProcess, resolve])
def echoing(request):
    with closing(request.param(echo)) as implementation:
        yield implementation


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_function_is_told_what_its_signature_names(echoing):
    assert echoing.start().keywords == {"n_components", "ddof", "new_rows"}
    answer = ask(echoing, X[:3], ("z", "new_z"), X[3:], ddof=0)
    assert answer.note == "float64 C 2 0 ('z', 'new_z') kept"
    assert set(answer.values) == {"z", "new_z"}
    assert np.array_equal(answer.values["new_z"], X[3:])


@pytest.mark.parametrize("dtype", ["float64", "float32", "uint8", "int16"])
@pytest.mark.parametrize("layout", ["C", "F", "strided"])
def test_dtype_and_layout_arrive(echoing, dtype, layout):
    x = X.astype(dtype)
    x = {"C": x, "F": np.asfortranarray(x), "strided": x.repeat(2, axis=0)[::2]}[layout]
    answer = ask(echoing, x)
    assert answer.note.split()[:2] == [dtype, layout]
    assert answer.values["z"].dtype == np.float64
    assert np.array_equal(answer.values["z"], X)


def test_bytes_are_unchanged(echoing):
    assert ask(echoing, AWKWARD).values["z"].tobytes() == AWKWARD.tobytes()


@pytest.mark.parametrize("wrap", [np.array, Rows])
def test_a_change_to_the_input_is_seen_and_goes_no_further(echoing, wrap):
    data = wrap(X.copy())
    assert ask(echoing, data, ddof=2).mutated
    answer = ask(echoing, data)
    assert not answer.mutated
    assert np.array_equal(answer.values["z"], X)


def test_nan_is_no_change(echoing):
    assert not ask(echoing, X * np.nan).mutated


def test_an_array_changed_by_its_owner_is_sent_again(echoing):
    x = X.copy()
    ask(echoing, x)
    x += 1
    assert np.array_equal(ask(echoing, x).values["z"], X + 1)


def test_a_stream_is_written_once():
    rows = Rows(X)
    with closing(resolve(echo)) as worker:
        for ddof in (0, 1):
            assert np.array_equal(ask(worker, rows, ddof=ddof).values["z"], X)
    assert rows.passes == 1


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("done", "returned str, not an array"),
        (None, "returned NoneType"),
        ({"stdev": X}, "did you mean 'std'"),
        ({"std": "1.5"}, "std is not an array of numbers"),
        ({"std": [1, None]}, "std is not an array of numbers"),
        ({"std": [[1], [1, 2]]}, "std is not an array of numbers"),
        ({"std": [1j]}, "imaginary"),
        ({"conventions": "sdev"}, "not a list"),
    ],
)
def test_nonsense_is_an_error(result, words):
    assert words in ask(InProcess(lambda x: result)).error


def test_values_become_float64_in_the_shapes_given():
    import pandas as pd

    result = {
        "mean": [[1, 2, 3]],
        "std": np.array([1 + 0j]),
        "z": pd.DataFrame(X),
        "variance": np.ma.array([1.0, 2.0], mask=[False, True]),
        "n_components": 2,
        "scores": None,
        "_model": object(),
        "conventions": ["sdev"],
    }
    answer = ask(InProcess(lambda x: result))
    shapes = {name: value.shape for name, value in answer.values.items()}
    assert shapes == {
        "mean": (1, 3),
        "std": (1,),
        "z": (5, 3),
        "variance": (2,),
        "n_components": (),
    }
    assert np.isnan(answer.values["variance"][1])
    assert answer.conventions == ("sdev",)


def test_an_exception_is_a_refusal_and_a_warning_is_nothing():
    def fussy(x, ddof):
        warnings.warn("beware", stacklevel=1)
        return {"std": x[0] / 0} if ddof else {}["k"]

    with warnings.catch_warnings(action="error"):
        assert np.isinf(ask(InProcess(fussy)).values["std"][0])
    line = fussy.__code__.co_firstlineno + 2
    assert (
        ask(InProcess(fussy), ddof=0).refusal == f"KeyError: 'k' (test_implementations.py:{line})"
    )


def test_estimators():
    from sklearn.decomposition import PCA, IncrementalPCA
    from sklearn.preprocessing import StandardScaler

    keywords = {"n_components", "whiten", "new_rows", "labels"}  # Their fit takes a y.
    assert InProcess(IncrementalPCA).start().keywords == keywords | {"batch_sizes"}
    for model in (PCA, PCA(svd_solver="full"), partial(PCA, svd_solver="full")):
        assert InProcess(model).start().keywords == keywords | {"variance_fraction"}
        values = ask(InProcess(model), new_rows=X[:2]).values
        np.testing.assert_allclose(values["explained_variance"], EIGENVALUES)
        np.testing.assert_allclose(values["reconstruction"], X, atol=1e-13)
        np.testing.assert_allclose(values["new_scores"], values["scores"][:2])
        assert ask(InProcess(model), variance_fraction=0.6).values["n_components"] == 2

    x = np.column_stack([X, np.ones(5)])
    values = ask(InProcess(StandardScaler), x, new_rows=x[:1]).values
    assert set(values) == {"mean", "variance", "std", "z", "new_z"}
    np.testing.assert_allclose(values["std"], x.std(axis=0))


def test_sklearn_declares_approximate_only_where_it_is_randomized():
    wide = np.random.default_rng(0).normal(size=(30, 600))
    with closing(resolve("sklearn")) as sklearn:
        assert "ddof" not in sklearn.start().keywords
        exact = ask(sklearn)
        first, second = (ask(sklearn, wide, ("components",), n_components=2) for _ in range(2))
        scaled = ask(sklearn, scale=True).values
    np.testing.assert_allclose(exact.values["explained_variance"], EIGENVALUES)
    assert (exact.conventions, exact.note) == ((), "solver full")
    assert (first.conventions, first.note) == (("approximate=0.1",), "solver randomized")
    assert np.array_equal(first.values["components"], second.values["components"])
    assert scaled["explained_variance"].sum() == pytest.approx(3 * 5 / 4)
    np.testing.assert_allclose(scaled["reconstruction"], X, atol=1e-13)


@pytest.mark.parametrize("wrap", [np.array, Rows])
def test_the_reference(wrap):
    reference = resolve("reference")
    assert reference.start().keywords == PCA_KEYWORDS
    values = ask(reference, wrap(X)).values
    np.testing.assert_allclose(values["explained_variance"], EIGENVALUES)
    np.testing.assert_allclose(values["covariance"], np.cov(X.T))
    np.testing.assert_allclose(ask(reference, scale=True).values["covariance"], np.corrcoef(X.T))


@pytest.mark.parametrize("spec", ["my code/numpy.py:f", "neighbor:f"])
def test_a_file_finds_its_neighbors_and_hides_no_library(here, spec):
    folder = here / "my code" if "/" in spec else here
    folder.mkdir(exist_ok=True)
    (folder / "neighbor.py").write_text("import numpy\ndef f(x): return {'mean': numpy.mean(x, 0)}")
    if "/" in spec:
        (folder / "numpy.py").write_text("from neighbor import f")
    with closing(resolve(spec)) as mine:
        assert mine.name == spec
        assert np.array_equal(ask(mine).values["mean"], X.mean(0))


@pytest.mark.parametrize(
    ("spec", "content", "words"),
    [
        ("sklaern", None, "did you mean 'sklearn'"),
        ("mine.py:f", None, "there is no file mine.py"),
        ("mine.py", "", "as in mine.py:pca"),
        ("my/file.txt:f", None, "expected FILE:NAME"),
        ("no.such.module:f", None, "No module named 'no'"),
        ("mine.py:pac", "def pca(x): ...", "did you mean 'pca'"),
        ("mine.py:f", "\ndef f(:", r"SyntaxError.*\(mine.py:2\)"),
        ("mine.py:f", "import absent", r"absent.*\(mine.py:1\)"),
        ("mine.py:f", "raise SystemExit(0)", "SystemExit"),
        ("mine.py:f", "import os; os._exit(3)", "status 3"),
        ("mine.py:f", "def f(x, w): ...", "required argument: 'w'"),
        ("mine.py:f", "f = 3", "not a callable"),
        ("m.yaml", None, "No such file"),
        ("m.yaml", "comand: a", "did you mean 'command'"),
        ("m.yaml", "about: a", "either command or function"),
        ("m.yaml", "command: a 'b", "closing quotation"),
        ("m.yaml", "{command: a, keywords: [dof]}", "did you mean 'ddof'"),
        ("m.yaml", "{command: a, format: 2}", "later pca-conformance"),
        ("m.yaml", "command: ./absent", "cannot find the program ./absent"),
        ("m.yaml", f"{{command: a, build: ['{sys.executable}', -c, 1/0]}}", "ZeroDivisionError"),
    ],
)
def test_a_mistake_is_one_line(here, spec, content, words):
    if content is not None:
        (here / spec.partition(":")[0]).write_text(content)
    with pytest.raises(InputError, match=words) as caught:
        start(spec)
    assert "\n" not in str(caught.value)
    assert spec in str(caught.value)


def test_a_missing_library_comes_with_its_cure(here):
    (here / "m.yaml").write_text("{function: 'absent:f', modules: [absent], extra: more}")
    with pytest.raises(UnavailableError, match=r"pip install 'pca-conformance\[more\]'"):
        start("m.yaml")


def test_entry_points(here, monkeypatch):
    (here / "plug").mkdir()
    (here / "plug/__init__.py").write_text("def f(x, ddof): ...")
    (here / "plug/adapter.yaml").write_text("{function: 'plug:f', conventions: [sdev]}")
    (here / "plug-1.dist-info").mkdir()
    (here / "plug-1.dist-info/METADATA").write_text("Name: plug\nVersion: 1\n")
    (here / "plug-1.dist-info/entry_points.txt").write_text(
        "[pca_conformance.implementations]\n"
        "one = plug:f\ntwo = plug:adapter.yaml\nbroken = plug:absent.yaml\n"
    )
    monkeypatch.syspath_prepend(here)
    assert start("one").keywords == {"ddof"}
    assert start("two").conventions == ("sdev",)
    ready = {entry.name: entry.ready for entry in catalogue()}
    assert [ready[name] for name in ("sklearn", "one", "two", "broken")] == [True] * 3 + [False]


def replay(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True)


@pytest.mark.parametrize("make", [lambda: resolve(echo), lambda: InProcess(echo)])
def test_a_kept_request_is_repeated(tmp_path, make):
    folder = tmp_path / "it's $HOME"
    request = Request.for_pca(np.asfortranarray(X, "f4"), Options(ddof=0), ("new_z",), X[:1] / 3)
    with closing(make()) as implementation:
        command = implementation.keep(request, folder)
        with pytest.raises(InputError, match="cannot be kept"):
            implementation.keep(request, folder)
    shown = replay(command)
    assert shown.returncode == 0
    assert "float32 F 3 0" in shown.stdout
    assert repr(1 / 3) in shown.stdout


def test_a_kept_crash_is_repeated_from_anywhere(here, monkeypatch):
    (here / "mine.py").write_text("import os\ndef f(x):\n print('last words')\n os._exit(9)")
    with closing(resolve("mine.py:f")) as mine:
        command = mine.keep(Request.for_pca(X, Options(), ALL), here / "kept")
    shutil.move(here / "kept", here / "moved")
    monkeypatch.chdir(here.parent)
    shown = replay(command.replace(str(here / "kept"), str(here / "moved")))
    assert shown.returncode == 1
    assert "status 9 without answering\nlast words" in shown.stdout
