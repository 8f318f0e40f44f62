"""GDA as the search and the runner see it. docs/methods.md derives its bounds."""

from typing import Any

import numpy as np
from msgspec import structs

from pca_conformance.core.dataset import Dataset
from pca_conformance.core.recipe import Changes, Choice, Dependencies, Recipe
from pca_conformance.core.request import Options
from pca_conformance.methods.kernel_pca import kernels
from pca_conformance.methods.lda import causes
from pca_conformance.methods.lda import method as lda
from pca_conformance.methods.pca.stages.present import UNCENTERED_SCORES
from pca_conformance.methods.projection.method import answer_of, build
from pca_conformance.methods.projection.quantities import quantities
from pca_conformance.methods.projection.solution import Rows, Solution, Vectors
from pca_reference import gda
from pca_reference.inputs import class_numbers
from pca_reference.kernels import REGULARIZATION, dual_directions

SHARE = Choice("regularization", 0.0)


def solve(recipe: Recipe, rows: Rows) -> Solution:
    if not recipe[SHARE]:
        if recipe[kernels.KERNEL].name != "linear":
            raise ValueError("regularization must be above 0, unless the kernel is linear")
        return lda.solve(recipe, rows)
    found, n = kernels.matrices(recipe, rows), len(rows.x)
    sizes = np.bincount(index := class_numbers(rows.labels, n))
    contrasts, shares = causes.contrasts(recipe, sizes)
    averaging = (index[:, None] == np.arange(len(sizes))) / sizes
    ridge = recipe[SHARE] * float(found.fitted.trace())
    if not ridge > 0:
        raise ValueError("all rows have the same features, so there is no scatter to divide by")
    values, weights = dual_directions(found.fitted, index, ridge, averaging @ contrasts.T)

    # The ridge is the least eigenvalue of the regularized W, so errors count against it.
    drift = (n * found.error + rows.summation * float(np.linalg.norm(found.fitted))) / ridge
    scores = weights @ found.fitted
    center = (scores @ averaging @ shares)[:, None]
    factors = causes.lengths(recipe, sizes, scores, None)
    amplified = drift * (1 + (1 + values[0]) / np.sqrt(values))

    # These bound the norm of the features, once they are whitened by the regularized W.
    fitted = (1 + values[0]) ** 0.5
    new = fitted + found.longest * (len(found.new) / ridge) ** 0.5
    vectors = {
        name: Vectors((weights @ matrix.T - center) * factors, 2 * norm * factors[:, 0], amplified)
        for name, matrix, norm in (("scores", found.fitted, fitted), ("new_scores", found.new, new))
    }
    bound = 3 * drift * fitted**3 if drift < 0.5 else np.inf
    sigma_divisor = (len(sizes) - 1) / causes.pooled_divisor(recipe, sizes)
    return Solution(values, float(bound), float(values.sum()), 1.0, sigma_divisor, vectors)


def complete(options: Options, data: Dataset) -> Options:
    options = kernels.complete(options, data)
    share = options.regularization
    if share is None:
        share = 0.0 if options.kernel == "linear" else REGULARIZATION
    most = len(np.unique(np.asarray(data.labels))) - 1
    most = min(most, data.values.shape[1]) if options.kernel == "linear" else most
    count = min(options.n_components or most, most)
    return structs.replace(options, regularization=share, n_components=count)


def _choices_for(options: Options) -> Changes:
    return {**kernels.choices_for(options), SHARE: options.regularization}


def reference(
    x: Any,
    labels: Any,
    kernel: str,
    gamma: float,
    degree: int,
    coef0: float,
    regularization: float,
    new_rows: Any,
) -> dict[str, Any]:
    settings: dict[str, Any] = {"kernel": kernel, "gamma": gamma, "degree": degree, "coef0": coef0}
    model = gda(x, labels, regularization=regularization, **settings)
    return answer_of(model, x, new_rows)


METHOD = build(
    "gda",
    solve,
    [*(each for each in causes.CAUSES if each.id != "unit-directions"), *kernels.CAUSES],
    quantities=quantities(
        solve, Dependencies(causes.CHOICES, kernels.CHOICES, SHARE, UNCENTERED_SCORES), lda.ALIASES
    ),
    choices_for=_choices_for,
    most_solved_rows=200,
    needs_labels=True,
    complete=complete,
    obstacle=kernels.obstacle,
    reference=reference,
)
