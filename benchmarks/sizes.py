"""What users wait for on real sizes, each beside its peer in one run.

    python benchmarks/sizes.py [-k PATTERN] [--write]

It needs a quiet machine, 1 GB in the temporary folder, and about five minutes.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scipy.sparse
from interfaces import fill, measure
from sklearn.decomposition import PCA

from pca_conformance import explain
from pca_conformance.inputs import read_data
from pca_conformance.reports.markdown import table
from pca_reference import pca


def seconds(call, repeats=3) -> float:
    times = []
    while len(times) < repeats and sum(times) < 5:
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return min(times)


def data(n: int, p: int) -> np.ndarray:
    """The sizes of 100 factors fall as 1/√i, above noise."""
    random = np.random.default_rng(0)
    factors = random.standard_normal((n, 100)) / np.sqrt(np.arange(1, 101))
    return factors @ random.standard_normal((100, p)) + random.standard_normal((n, p)) + 5


def arpack(x, k: int) -> PCA:
    return PCA(k, svd_solver="arpack", random_state=0).fit(x)


def result_of(model: PCA) -> dict:
    return {"explained_variance": model.explained_variance_, "components": model.components_}


def explained(x, result: dict, verdict: str) -> float:
    def call() -> None:
        assert explain(x, **result).verdict == verdict

    return seconds(call)


def few_components(folder: Path):
    for name, x in {
        "3200×2800": data(3200, 2800),
        "3200×2800 of pure noise": np.random.default_rng(0).standard_normal((3200, 2800)),
        "5000×5000": data(5000, 5000),
    }.items():
        model, theirs = arpack(x, 8), seconds(lambda x=x: arpack(x, 8))
        assert np.allclose(
            pca(x, n_components=8).explained_variance, model.explained_variance_, 1e-13
        )
        yield (
            f"`pca`, 8 components of {name}",
            seconds(lambda x=x: pca(x, n_components=8)),
            "ARPACK",
            theirs,
        )
        yield "`explain` of those", explained(x, result_of(model), "match"), "ARPACK", theirs


def no_cause(folder: Path):
    for n, p in ((500, 500), (2000, 20_000)):
        x = data(n, p)
        right, other = result_of(arpack(x, 10)), result_of(arpack(x + np.sin(x), 10))
        damaged = right | {"components": right["components"] + 0.01 * np.eye(10, p, 3)[::-1]}
        match = explained(x, right, "match")
        for label, result in {"of other data": other, "with damaged components": damaged}.items():
            ours = explained(x, result, "unexplained")
            yield f"`explain`, {n}×{p}, {label}", ours, "a match", match


def large_text(folder: Path):
    path, x = folder / "large.csv", data(500_000, 20)
    pd.DataFrame(x).add_prefix("x").to_csv(path, index=False)
    theirs = seconds(lambda: pd.read_csv(path))
    size = f"{path.stat().st_size / 1e6:.0f} MB"
    yield f"reading a CSV of {size}", seconds(lambda: read_data(path)), "`pandas.read_csv`", theirs
    ours, megabytes = measure("explain large.csv --explained-variance 91.25,17.5,3.25", folder)
    memory = f"{megabytes:.0f} MB, or {megabytes * 1e6 / x.nbytes:.1f} times the matrix"
    yield f"the command, on that CSV with no match ({memory})", ours, "`pandas.read_csv`", theirs


def busy_machine(folder: Path):
    x = data(80, 100)
    np.save(folder / "small.npy", x)
    np.save(folder / "scores.npy", arpack(x + np.sin(x), 5).transform(x))
    command = [
        sys.executable,
        "-m",
        "pca_conformance",
        "explain",
        "small.npy",
        "--scores",
        "scores.npy",
    ]
    others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(10)]
    try:
        times = [
            seconds(
                lambda each=each: subprocess.run(
                    [*each, *command], cwd=folder, capture_output=True
                ),
                2,
            )
            for each in (["env", "-u", "OPENBLAS_NUM_THREADS"], ["env", "OPENBLAS_NUM_THREADS=1"])
        ]
    finally:
        for process in others:
            process.kill()
    yield "the command, 80×100, unexplained, at a load of 10", times[0], "one BLAS thread", times[1]


def sparse(folder: Path):
    """Each of 50 groups of rows has its own levels, as cells of 50 types have."""
    random, blocks = np.random.default_rng(0), []
    for strength in np.linspace(1.2, 0.4, 50):
        block = scipy.sparse.csr_array(random.random((1000, 20_000), np.float32) < 0.05, dtype="f4")
        levels = np.exp(strength * random.standard_normal(20_000)).clip(0, 20)
        block.data[:] = np.log1p(1 + random.poisson(levels[block.indices]))
        blocks.append(block)
    x = scipy.sparse.csr_matrix(scipy.sparse.vstack(blocks))
    anndata.AnnData(x).write_h5ad(folder / "cells.h5ad")
    x, began = x.astype(float), time.perf_counter()
    model = PCA(30, svd_solver="arpack", random_state=0)
    scores, theirs = model.fit_transform(x), time.perf_counter() - began
    np.savez(folder / "result.npz", scores=scores, **result_of(model))
    ours, megabytes = measure("explain cells.h5ad result.npz", folder, statuses=[0])
    yield (
        f"the command, sparse 50000×20000, 30 components ({megabytes:.0f} MB)",
        ours,
        "ARPACK",
        theirs,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", metavar="PATTERN", help="only parts whose name matches")
    parser.add_argument("--write", action="store_true")
    arguments, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        for part in (few_components, no_cause, large_text, sparse, busy_machine):
            for work, ours, peer, theirs in (
                part(Path(scratch)) if re.search(arguments.k, part.__name__) else ()
            ):
                rows.append([work, f"{ours:.3g}", peer, f"{theirs:.3g}", f"{ours / theirs:.2g}"])
                print(*rows[-1], sep="  ", flush=True)
    if arguments.write:
        header = ["work", "seconds", "beside", "seconds", "ratio"]
        fill("sizes", table(header, rows).replace("\\`", "`"))
