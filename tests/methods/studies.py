"""The experiments on the judge. The tests run samples of them, and benchmarks/judge.py all."""

import numpy as np

from methods import faulty, particular, problems, sound, upstream
from pca_conformance import explain
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.request import Options
from pca_conformance.fixtures import Case, Fixture
from pca_conformance.implementations import InProcess
from pca_conformance.methods.pca.catalog import AXES
from pca_conformance.runner.run import run

FREE = {"sign", "basis"}

EXCLUSIVE = [
    ["std-divisor-n"],
    ["cov-divisor-n", "cov-divisor-1", "cov-divisor-p"],
    ["standardized"],
    ["sdev"],
    ["transposed"],
    ["ascending", "unsorted", "rotated"],
    ["loadings"],
    ["whitened", "unit-scores"],
    ["uncentered-scores"],
    ["percent"],
    ["cumulative"],
    ["uncentered", "global-mean", "row-mean"],
    ["wrong-axis", "reshape-order"],
    ["ratio-of-kept"],
    ["ratio-of-singular-values"],
    ["inverse-mean"],
]
"""The causes that show in output alone on ordinary data. At most one of each group is drawn."""


def sound_report(fixtures, names=sound.METHODS):
    methods = [InProcess(sound.METHODS[name][0], name, sound.METHODS[name][1]) for name in names]
    return run(methods, fixtures)


def random_fixture(seed):
    """As on a built-in fixture, a sound method may lose trailing components here."""
    x, options = problems.hard(seed)
    new_rows = x[::-1][:3] * np.random.default_rng(seed).uniform(0.999, 1.001)
    case = Case("random", Options(**options), tuple(AXES))
    return Fixture(f"seed-{seed}", lambda: Dataset(x, new_rows), (case,), builtin=True)


def _output(x, causes, k, names):
    result = faulty.make(*causes)(x, n_components=k)
    return {name: np.atleast_1d(result[name]) for name in names}


def _rounded(values, digits):
    return np.vectorize(lambda v: float(f"{v:.{digits}g}"))(values) if digits else values


def _alike(one, other, digits):
    """To the digits given, signs aside."""
    closeness = {"rtol": 10.0 ** (1 - digits) if digits else 1e-7}
    return all(
        one[name].shape == other[name].shape
        and np.allclose(
            abs(one[name]), abs(other[name]), atol=1e-9 * abs(one[name]).max(), **closeness
        )
        for name in one
    )


def _problem(rng):
    x = upstream.table(rng)
    k = int(rng.integers(2, min(len(x) - 2, x.shape[1], 9) + 1))
    optional = ["mean", "std", "z", "explained_variance_ratio", "scores", "reconstruction"]
    return x, k, ["explained_variance", "components", *(q for q in optional if rng.random() < 0.6)]


def diagnosis(seed, digits=None):
    """One problem with one to three causes: `right`, `ambiguous`, `unexplained` or `wrong`."""
    rng = np.random.default_rng(seed)
    x, k, names = _problem(rng)
    groups = rng.choice(len(EXCLUSIVE), rng.integers(1, 4), replace=False)
    causes = {str(rng.choice(EXCLUSIVE[group])) for group in groups}
    k = min(k, x.shape[1] - 1) if causes & {"row-mean", "wrong-axis", "rotated"} else k
    k = min(k, x.shape[1] - 2) or 1 if {"row-mean", "wrong-axis"} <= causes else k
    output = _output(x, causes, k, names)
    told = explain(x, **{name: _rounded(values, digits) for name, values in output.items()})
    if told.verdict in ("ambiguous", "unexplained"):
        return told.verdict, causes, told
    named = set(told.causes) - FREE
    right = named == causes or _alike(output, _output(x, named, k, names), digits)
    return "right" if right else "wrong", causes, told


_IN_HAND = [
    ["scores"],
    ["explained_variance", "components"],
    ["explained_variance", "components", "scores"],
]
_AFTERWARDS = ["constant-factor", "component-scale", "shifted-center"]
_STACKED = ["cov-divisor-n", "sdev", "whitened", "loadings", "standardized"]


def _changed_afterwards(rng, id, output):
    """Changes the scores, and returns the words that a right report holds."""
    scores = output["scores"]
    if id == "constant-factor":
        scores *= (factor := rng.choice([0.01, 12, 252, 1000]))
        return f"by {factor:g}"
    if id == "component-scale":
        scores *= scores.var(axis=0, ddof=1) ** -0.25
        return "λ^-0.25"
    scores += rng.uniform(1, 3, scores.shape[1]) * scores.std(axis=0)
    return "another center"


def _draw_upstream(rng):
    """Returns the data, an output, its causes, and the words that a right report holds."""
    x, at = upstream.table(rng), rng.integers(len(upstream.CHANGES) + len(_AFTERWARDS))
    names, k = _IN_HAND[rng.integers(3)], int(rng.integers(3, min(x.shape[1], 6)))
    if at >= len(upstream.CHANGES):
        id = _AFTERWARDS[at - len(upstream.CHANGES)]
        output = _output(x, (), k, {*names, "scores"})
        return x, output, {id}, _changed_afterwards(rng, id, output)
    id, change = upstream.CHANGES[at]
    shows_in = {"row-order": "scores", "column-order": "components"}.get(id, names[0])
    if shows_in not in names or (changed := change(rng, x)) is None:
        return _draw_upstream(rng)
    stacked = {str(rng.choice(_STACKED))} if rng.random() < 0.5 else set()
    if id in ("column-scale", "clipped"):
        stacked -= {"standardized"}
    causes = {id, *stacked, "standardized"} if id == "clipped" else {id, *stacked}
    return x, _output(changed[0], stacked, k, names), causes, changed[1]


def upstream_diagnosis(seed, digits=None):
    """One change of the input, perhaps with a convention on top. The words are `diagnosis`'s."""
    x, output, causes, words = _draw_upstream(np.random.default_rng(seed))
    told = explain(x, **{name: _rounded(values, digits) for name, values in output.items()})
    named, needed = set(told.causes) - FREE - {"other-input"}, causes - set(_STACKED)
    if told.verdict in ("ambiguous", "unexplained") and named <= causes:
        return told.verdict, causes, told
    says_how = any(words in finding.evidence for finding in told.findings)
    return "right" if needed <= named <= causes and says_how else "wrong", causes, told


def _verdict_on_code(problem, options):
    case = Case("drawn", Options(**options), problem.names, properties=True)
    fixture = Fixture("drawn", lambda: Dataset(problem.x), (case,))
    told = run([InProcess(problem.function)], [fixture]).results[0].cases[0]
    return "explained" if told.faults - {"unexplained", "error"} else "unexplained", told


def _verdict_on_numbers(problem, options, digits):
    given = {} if problem.new_rows is None else {"new_rows": problem.new_rows}
    with np.errstate(all="ignore"):
        result = problem.function(problem.x, **options, **given)
    digits = None if problem.needs_all_digits else digits
    given |= {name: _rounded(np.atleast_1d(result[name]), digits) for name in problem.names}
    told = explain(problem.x, **problem.options, **given)
    return told.verdict, told


def particular_diagnosis(seed, digits=None):
    """One cause that needs particular data, options or code. The words are `diagnosis`'s."""
    rng, id = np.random.default_rng(seed), list(particular.DRAWS)[seed % len(particular.DRAWS)]
    while (problem := particular.DRAWS[id](rng, upstream.table(rng))) is None:
        pass
    options = problem.options
    if "variance_fraction" not in options:
        options = {"n_components": 3} | options
    if problem.needs_code:
        verdict, told = _verdict_on_code(problem, options)
    else:
        verdict, told = _verdict_on_numbers(problem, options, digits)
    named = set(told.causes) - FREE
    if named == {id}:
        return "right", {id}, told
    is_open = verdict in ("ambiguous", "unexplained") and not named
    return verdict if is_open else "wrong", {id}, told


def drawn_causes():
    """The studies draw from these causes."""
    solved = (id for id, _ in upstream.CHANGES)
    return {*(id for group in EXCLUSIVE for id in group), *solved, *_AFTERWARDS, *particular.DRAWS}


def outside(seed, digits=None):
    """The explanation of the PCA of a table that was changed in a way that no cause describes."""
    rng = np.random.default_rng(seed)
    x, change = upstream.table(rng), list(upstream.OUTSIDE.values())[seed % len(upstream.OUTSIDE)]
    output = _output(change(rng, x), (), 3, _IN_HAND[rng.integers(3)])
    return explain(x, **{name: _rounded(values, digits) for name, values in output.items()})


def has_false_cause(told):
    """Damaged or foreign numbers are unexplained. That they are of other input is true."""
    return told.verdict != "unexplained" or bool(set(told.causes) - FREE - {"other-input"})


def damage(seed, digits=None):
    """The explanation of right output with one wrong entry, with noise, or of other data."""
    rng = np.random.default_rng(seed)
    x, k, names = _problem(rng)
    output = _output(x, (), k, names)
    name, least = rng.choice(names), -2 if digits else -9
    size = 10 ** rng.uniform(least, 0)
    if seed % 3 == 0:
        at = np.unravel_index(rng.integers(output[name].size), output[name].shape)
        output[name][at] += size * abs(output[name]).max() * rng.choice([-1, 1])
    elif seed % 3 == 1:
        output[name] += size * abs(output[name]).max() * rng.standard_normal(output[name].shape)
    else:
        other = x + rng.choice([0.2, 1]) * x.std(axis=0) * rng.standard_normal(x.shape)
        output = _output(other, (), k, names)
    return explain(x, **{name: _rounded(values, digits) for name, values in output.items()})
