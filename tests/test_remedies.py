"""Every line that is offered as a cure runs in its language, and gives the right numbers."""

import os
import re
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from methods import faulty
from pca_conformance.diagnosis.catalog import CAUSES
from pca_conformance.diagnosis.cause import SORTED
from pca_conformance.implementations import resolve, toolchains
from pca_reference import moments, pca, standardize

NAMES = {
    "eigenvalues": "explained_variance",
    "ratio": "explained_variance_ratio",
    "components": "components",
    "scores": "scores",
}
HEIGHT, WIDTH, K = 2, 3, 3
DATA = np.random.default_rng(0).integers(0, 200, (9, HEIGHT * WIDTH)).astype(float)


def scene(id):
    """What someone who has this cause holds, and what the line must make of it."""
    x, options = DATA.copy(), {"n_components": K}
    if id in ("constant-nan", "constant-noise"):
        x[:, 1] = 0.1
    if id == "null-component":
        x[:, 2:] = x[:, :1]
    x *= {"range": 1e160, "epsilon": 1e-12}.get(id, 1)
    options |= {"ddof": 0} if id.endswith("n-1") else {"scale": id == "unstandardized"}
    model, columns = pca(x, **options), moments(x, ddof=options.get("ddof", 1))
    right = {
        **{name: getattr(model, NAMES[name]) for name in ("eigenvalues", "ratio", "components")},
        **{"X": x, "mu": columns.mean, "s": columns.std, "Z": standardize(x)},
        **{"scores": model.transform(x), "new_scores": model.transform(x[:2] + 1)},
        "restored": model.inverse_transform(model.transform(x)),
        "centered": x - columns.mean,
        "C": np.cov(DATA.T),
        "k": 2,
    }
    with np.errstate(all="ignore"):
        output = faulty.make(id)(DATA, **options)
    held = {name: output[quantity] for name, quantity in NAMES.items()}
    held |= {"X": x, "Y": x[:2] + 1, "buffer": x.ravel(), "n": 9, "p": 6, "k": K}
    held |= {"h": HEIGHT, "w": WIDTH, "fraction": 0.75}
    if id in ("count", "fraction-strict"):
        held["ratio"] = np.array([0.5, 0.25, 0.25])
    if id == "image-order":
        images = right["components"].reshape(K, HEIGHT, WIDTH)
        held["components"] = np.array([image.flatten(order="F") for image in images])
    if id in ("missing", "skips-missing"):
        held["X"] = np.vstack([x, [np.nan, *columns.mean[1:]]])
        right["mu"] = np.array([np.nan, *columns.mean[1:]])
    return held, right


def assigned(line):
    targets = re.findall(r"(?:^|; )([\w, ]+?) (?:=|<-) ", line)
    return [name for target in targets for name in target.split(", ") if name not in ("top", "d")]


def literal(value, language):
    if np.ndim(value) == 0:
        return repr(value)
    numbers = ", ".join(map(repr, np.ravel(value, order="F").tolist())).replace("nan", "NaN")
    shape = np.shape(value)
    return {
        "python": f"np.array([{numbers}]).reshape({shape}, order='F')",
        "julia": f"reshape([{numbers}], {shape})",
        "r": f"matrix(c({numbers}), {shape[0]})" if len(shape) == 2 else f"c({numbers})",
        "octave": f"reshape([{numbers}], {shape[0]}, [])",
    }[language]


LANGUAGES = {
    "python": (
        "import numpy as np; NaN = np.nan",
        "print('{}', *np.ravel({}, order='F').tolist())",
    ),
    "julia": ("using LinearAlgebra, Statistics", "println(\"{} \", join({}, ' '))"),
    "r": ("", "cat('{}', sprintf('%.17g', as.double({})), '\\n')"),
    "octave": ("1;", "fprintf('{}'); fprintf(' %.17g', {}); fprintf('\\n');"),
}


def interpreter(language):
    if language == "python":
        return [sys.executable], {}
    with closing(resolve({"julia": "julia", "r": "prcomp", "octave": "octave"}[language])) as each:
        each.start()  # fetches the language if need be
    tool = toolchains.find(language)
    return [tool.executable], tool.env


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_line_reconciles(language, tmp_path):
    prelude, show = LANGUAGES[language]
    script, expected = [prelude], {}
    for id, cause in CAUSES.items():
        if not cause.remedies:
            continue
        line, (held, right) = cause.remedies[language], scene(id)
        script += [f"{name} = {literal(value, language)};" for name, value in held.items()]
        script.append(line)
        assert assigned(line), line
        for name in assigned(line):
            script.append(show.format(f"{id}:{name}", name))
            expected[f"{id}:{name}"] = np.ravel(right[name], order="F")
    path = tmp_path / "remedies.m"
    path.write_text("\n".join(script) + "\n")
    program, env = interpreter(language)
    done = subprocess.run([*program, path], env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    printed = {row[0]: np.array(row[1:], float) for row in map(str.split, done.stdout.splitlines())}
    assert printed.keys() == expected.keys()
    for key, right in expected.items():
        found = printed[key]
        if CAUSES[key.split(":")[0]].remedies is SORTED:  # a solver picks its own signs
            found, right = abs(found), abs(right)
        np.testing.assert_allclose(found, right, rtol=1e-9, atol=1e-12, err_msg=key)


def test_only_a_free_basis_has_no_cure():
    assert [id for id, cause in CAUSES.items() if not cause.remedies] == ["basis"]
