"""LDA and kernel PCA beside scikit-learn, and the bounds of the three methods on random problems.

python benchmarks/reductions.py [--write]
"""

import argparse
import sys
import timeit
from functools import partial
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "docs")]

import numpy as np
from marks import fill
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from methods import reductions
from pca_conformance.reports.markdown import table
from pca_conformance.reports.wording import share
from pca_reference import kernel_pca, lda

SEEDS = range(10_000, 12_000)


def clusters(n: int, p: int, g: int) -> tuple[np.ndarray, np.ndarray]:
    rng, labels = np.random.default_rng(0), np.arange(n) % g
    return (rng.normal(size=(n, p)) + rng.normal(size=(g, p))[labels]) / np.arange(1, p + 1), labels


def seconds(call) -> float:
    return min(timeit.repeat(call, number=1, repeat=5))


def row(name: str, ours, peers: dict) -> list[str]:
    mine = seconds(ours)
    theirs, solver = min((seconds(call), solver) for solver, call in peers.items())
    return [name, f"{mine * 1e3:.3g}", f"{theirs * 1e3:.3g} ({solver})", f"{theirs / mine:.1f}"]


def times() -> str:
    rows = []
    for n, p, g in (150, 4, 3), (200_000, 30, 5), (5000, 500, 10), (200, 5000, 4):
        x, labels = clusters(n, p, g)
        solvers = ["svd", "eigen"] if p < n else ["svd"]
        peers = {s: partial(LinearDiscriminantAnalysis(s).fit, x, labels) for s in solvers}
        rows.append(row(f"LDA, {n}×{p}, {g} classes", partial(lda, x, labels), peers))
    for n, p, k in (150, 4, 2), (1000, 50, 5), (4000, 20, 10):
        x, settings = clusters(n, p, 3)[0], {"n_components": k, "kernel": "rbf", "gamma": 0.3}
        solvers = ["dense", "arpack"] if n < 2000 else ["arpack"]
        peers = {s: partial(KernelPCA(eigen_solver=s, **settings).fit, x) for s in solvers}
        rows.append(row(f"kernel PCA, {k} of {n}×{p}", partial(kernel_pca, x, **settings), peers))
    return table(["fit", "reference, ms", "scikit-learn's fastest, ms", "times as fast"], rows)


def bounds() -> str:
    rows = []
    for method in reductions.SOUND:
        results = reductions.sound_report(method, SEEDS).results
        judged = [each for each in results if each.outcome != "unsupported"]
        blamed = sum(each.outcome != "pass" for each in judged)
        checks = [check for each in judged for check in each.checks if check.confirmed]
        rows.append([method, f"{len(judged):,}", str(blamed), f"{max(map(share, checks)):.2g}"])
    return table(["method", "answers judged", "blamed", "worst error ÷ bound"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="update docs/methods.md")
    write = parser.parse_args().write
    for part in times, bounds:
        print(text := part(), end="\n\n", flush=True)
        if write:
            fill(f"reductions-{part.__name__}", text)
