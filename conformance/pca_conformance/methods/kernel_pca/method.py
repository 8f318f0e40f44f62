"""Kernel PCA as the search and the runner see it. docs/methods.md derives its bounds."""

import math
from typing import Any

import numpy as np

from pca_conformance.core.cause import Cause, Cure, assignment
from pca_conformance.core.recipe import Choice, Dependencies, Recipe
from pca_conformance.methods.kernel_pca import kernels
from pca_conformance.methods.pca.stages.decompose import COV_DDOF
from pca_conformance.methods.pca.stages.present import SCORE_UNIT
from pca_conformance.methods.projection.method import answer_of, build, from_pca
from pca_conformance.methods.projection.quantities import quantities
from pca_conformance.methods.projection.solution import Rows, Solution, Vectors
from pca_reference import kernel_pca
from pca_reference.kernels import eigenpairs

ROOT_N = Choice("the scores are √n times as large", False)

CAUSES = [
    Cause(
        "scores-root-n",
        "convention",
        "The scores are √n times as large, since the eigenvectors of K/n are divided by the roots "
        "of its eigenvalues and then applied to K, as in kernlab. The directions are right.",
        [{ROOT_N: True}],
        Cure({name: assignment(name, f"{name} / sqrt(n)") for name in ("scores", "new_scores")}),
        action="gives scores that are √n times as large",
    ),
    Cause(
        "uncentered-kernel",
        "defect",
        "The kernel matrix is not centered. That is wrong: the first component points at the mean "
        "feature. Subtract the means of its rows and of its columns, and add the mean of all.",
        [{kernels.CENTERED: False}],
        action="does not center the kernel matrix",
    ),
]


def solve(recipe: Recipe, rows: Rows) -> Solution:
    found, n, ddof = kernels.matrices(recipe, rows), len(rows.x), recipe[COV_DDOF]
    values, vectors = eigenpairs(found.fitted, None)
    bound = n * found.error + rows.summation * float(np.linalg.norm(values))
    divisor, sigma = 1 if ddof is None else n - ddof, np.sqrt(np.where(values > 0, values, np.inf))
    weights = {"raw": 1, "length": 1 / sigma, "variance": divisor**0.5 / sigma}[recipe[SCORE_UNIT]]
    weights = weights * (n**0.5 if recipe[ROOT_N] else 1) / sigma

    def projected(matrix: Any) -> Vectors:
        """The scores are K·u/σ, and K, u and σ each have an error."""
        size = float(np.linalg.norm(matrix)) + matrix.size**0.5 * found.error
        drift = matrix.size**0.5 * found.error / (size or 1) + bound / sigma**2
        return Vectors(vectors @ matrix.T * weights[:, None], size * weights, drift)

    scores = {"scores": projected(found.fitted), "new_scores": projected(found.new)}
    return Solution(values, bound, float(found.fitted.trace()), divisor, 1.0, scores)


def name_of_factor(factor: float, error: float, rows: int | None) -> tuple[str, str] | None:
    for power, formula, id in ((1, "n", "cov-divisor-1"), (2, "√n", "scores-root-n")):
        if rows and math.isclose(max(factor, 1 / factor) ** power, rows, rel_tol=power * error):
            return f"a factor of {formula} for n = {rows:,}", id
    return None


def reference(
    x: Any, n_components: int, kernel: str, gamma: float, degree: int, coef0: float, new_rows: Any
) -> dict[str, Any]:
    settings: dict[str, Any] = {"kernel": kernel, "gamma": gamma, "degree": degree, "coef0": coef0}
    model = kernel_pca(x, n_components=n_components, **settings)
    return answer_of(model, x, new_rows)


METHOD = build(
    "kernel-pca",
    solve,
    [*from_pca("cov-divisor-n cov-divisor-1 whitened unit-scores"), *kernels.CAUSES, *CAUSES],
    quantities=quantities(
        solve,
        Dependencies(kernels.CHOICES, COV_DDOF, SCORE_UNIT, ROOT_N),
        {
            "n_components": [],
            "explained_variance": ["eig|lambdas"],
            "explained_variance_ratio": [],
            "scores": ["rotated"],
            "new_scores": [],
        },
    ),
    choices_for=kernels.choices_for,
    most_solved_rows=200,
    needs_labels=False,
    complete=kernels.complete,
    obstacle=kernels.obstacle,
    reference=reference,
    name_of_factor=name_of_factor,
    marks=r"\bkpca\(|KernelPCA",
)
