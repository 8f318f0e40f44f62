"""Real Julia, by both routes."""

from contextlib import closing

import numpy as np
import pytest

from pca_conformance.core.errors import InputError, UnavailableError
from pca_conformance.core.request import PCA_KEYWORDS, Options, Request
from pca_conformance.implementations import defaults, resolve
from pca_conformance.methods.pca.catalog import AXES

ALL = tuple(AXES)
TALL = np.random.default_rng(0).integers(0, 256, (150, 7))
OPTIONS = [
    Options(),
    Options(ddof=0, n_components=2, whiten=True),
    Options(scale=True, scale_ddof=0, variance_fraction=0.8),
]
REQUESTS = [
    Request.for_pca(x.astype(dtype), options, ALL, x[1::3].astype(dtype))
    for x in (TALL, TALL.T)
    for dtype in ("float64", "float32", "uint8", "int16")
    for options in OPTIONS
]
MINE = """
function mine(X::Matrix{Float64}; ddof=1, new_rows=nothing, other=7)
    print("no newline")
    ddof == 2 && (X[1] += 1)
    ddof == 3 && error("a \\"quoted\\"\\nreason")
    ddof == 4 && return Dict("stdev" => X)
    ddof == 5 && return X
    ddof == 6 && return (; z="text")
    ddof == 7 && exit(3)
    return (; z=X, new_z=new_rows, components=X', mean=X[1, :], n_components=other, _private=sin)
end
"""


@pytest.fixture(scope="module")
def julia():
    with closing(resolve("julia")) as implementation:
        yield implementation


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    path = tmp_path_factory.mktemp("é $x") / "mine.jl"
    path.write_text(MINE)
    with closing(resolve(f"{path}:mine")) as implementation:
        yield implementation


@pytest.mark.parametrize("question", REQUESTS)
def test_julia_agrees_with_the_reference(julia, question):
    answer, expected = julia.ask(question), resolve("reference").ask(question).values
    assert set(answer.values) == set(ALL)
    assert not answer.mutated
    digits = 1e-3 if question.data.dtype == "float32" else 1e-10
    for name, value in expected.items():
        given = answer.values[name].reshape(value.shape)
        if name in ("components", "scores", "new_scores"):
            given, value = abs(given), abs(value)
        np.testing.assert_allclose(given, value, 0, digits * abs(value).max(), err_msg=name)


def test_what_julia_says_of_itself_holds(julia):
    profile = julia.start()
    assert (profile.language, profile.keywords) == ("julia", PCA_KEYWORDS)
    assert profile.conventions == ("constant-nan",)
    constant = np.ones((4, 2))
    assert np.isnan(julia.ask(Request.for_pca(constant, Options(), ("z",))).values["z"]).all()
    assert "NaN" in julia.ask(Request.for_pca(constant, Options(scale=True), ALL)).refusal
    assert julia.ask(Request.for_pca(constant, Options(ddof=2), ALL)).unsupported


def test_both_routes_give_the_same_bits(julia):
    faces = np.random.default_rng(1).integers(0, 256, (109, 40000)) / 255
    large = Request.for_pca(faces, Options(), tuple(name for name in ALL if name != "covariance"))
    refused = Request.for_pca(np.ones((4, 2)), Options(scale=True), ALL)
    with closing(resolve("juliacall")) as juliacall:
        try:
            juliacall.start()
        except UnavailableError as reason:
            pytest.skip(str(reason))
        for question in [*REQUESTS, large]:
            ours, theirs = julia.ask(question).values, juliacall.ask(question).values
            assert set(ours) == set(theirs) >= {"mean", "std", "z", "components"}
            for name, value in ours.items():
                assert value.shape == theirs[name].shape
                assert value.tobytes() == theirs[name].tobytes(), name
        assert juliacall.ask(refused).refusal == julia.ask(refused).refusal


def test_the_default_turns_to_a_plain_process_and_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHON_JULIACALL_PROJECT", str(tmp_path / "absent"))
    reference, sklearn, default = defaults()
    with closing(default):
        assert "juliacall" in default.start().notice
        assert [each.name for each in (reference, sklearn, default)] == [
            "reference",
            "sklearn",
            "julia",
        ]
        assert default.ask(REQUESTS[0]).values


@pytest.mark.parametrize("order", "CF")
def test_bytes_reach_a_users_function_unchanged(mine, order):
    tiny, huge = np.finfo(float).smallest_subnormal, np.finfo(float).max
    x = np.array([[tiny, -0.0, huge], [-huge, 0.1, -3 * tiny]], order=order)
    assert mine.start().keywords == {"ddof", "new_rows"}
    values = mine.ask(Request.for_pca(x, Options(), ALL, x[1:])).values
    expected = {"z": x, "new_z": x[1:], "components": x.T, "mean": x[0], "n_components": 7.0}
    assert {k: v.tobytes() for k, v in values.items()} == {
        k: np.asarray(v).tobytes() for k, v in expected.items()
    }


def test_a_users_function_that_misbehaves(mine):
    def ask(ddof):
        return mine.ask(Request.for_pca(TALL.astype("uint8"), Options(ddof=ddof), ("z",)))

    assert ask(2).mutated
    assert ask(3).refusal == 'ErrorException: a "quoted" reason (mine.jl:5)'
    assert "did you mean 'std'" in ask(4).error
    assert "not a NamedTuple" in ask(5).error
    assert "z is not an array of real numbers" in ask(6).error
    assert "status 3" in ask(7).error
    assert np.array_equal(ask(1).values["z"], TALL)


@pytest.mark.parametrize(
    ("content", "words"),
    [("other(X) = 1", "`f` not defined"), ("f(X = ", "ParseError"), ("f(X, k) = 1", "one Matrix")],
)
def test_a_mistake_in_a_users_file_is_one_line(tmp_path, content, words):
    (tmp_path / "mine.jl").write_text(content)
    with pytest.raises(InputError, match=words) as caught:
        resolve(f"{tmp_path}/mine.jl:f").start()
    assert "\n" not in str(caught.value)
