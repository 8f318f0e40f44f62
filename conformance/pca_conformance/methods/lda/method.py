"""LDA as the search and the runner see it. docs/methods.md derives its bounds."""

from typing import Any

import numpy as np
from msgspec import structs

from pca_conformance.core.dataset import Dataset
from pca_conformance.core.recipe import Dependencies, Recipe
from pca_conformance.core.request import Options
from pca_conformance.methods.lda import causes
from pca_conformance.methods.pca.stages.present import UNCENTERED_SCORES
from pca_conformance.methods.projection.method import answer_of, build, from_pca
from pca_conformance.methods.projection.quantities import quantities
from pca_conformance.methods.projection.solution import Rows, Solution, Vectors
from pca_reference import lda
from pca_reference.discriminant import describe_classes, directions
from pca_reference.inputs import class_numbers

ALIASES = {
    "n_components": [],
    "explained_variance": [],
    "explained_variance_ratio": ["proportion of trace"],
    "singular_values": ["svd"],
    "scores": [],
    "new_scores": [],
}


def solve(recipe: Recipe, rows: Rows) -> Solution:
    classes, (n, p) = describe_classes(rows.x, np.asarray(rows.labels)), rows.x.shape
    contrasts, shares = causes.contrasts(recipe, classes.sizes)
    values, vectors = directions(classes, between := contrasts @ classes.means)

    # With each column scaled to unit scatter within the classes, κ is the norm of the whitening.
    lengths = np.where(np.isfinite(classes.lengths), classes.lengths, 0)
    kappa = float(np.linalg.norm(classes.whitening * lengths, 2))
    moved = kappa * n**0.5 * float(np.linalg.norm(rows.moved / classes.lengths))
    apart = kappa * float(np.linalg.norm(between / classes.lengths))
    raw = kappa**2 * n * np.sum((classes.mean / classes.lengths) ** 2) * rows.precision.cancels
    drift = rows.summation * (p * kappa**2 + apart**2 + raw) + moved * (2 + moved)
    error = moved + (apart * drift if len(classes.whitening) < p else 0)
    bound = drift * (1 + values[0]) + error * (2 * values[0] ** 0.5 + error)

    def whitened(x: Any) -> Any:
        centered = x if recipe[UNCENTERED_SCORES] else x - classes.mean - shares @ classes.means
        return centered, 2 * np.linalg.norm(centered @ classes.whitening.T) + len(x) ** 0.5 / n**0.5

    factors = causes.lengths(recipe, classes.sizes, vectors @ (rows.x - classes.mean).T, vectors)
    found = {"components": (vectors, 2 * np.linalg.norm(classes.whitening, 2))}
    for name, x in {"scores": rows.x, "new_scores": rows.new}.items():
        centered, size = whitened(x)
        found[name] = vectors @ centered.T, size
    if len(classes.whitening) < p:  # A turn of W's range moves rows that lie outside it.
        drift *= 1 + kappa
    within = rows.x - classes.mean - classes.means[class_numbers(rows.labels, n)]
    divisor, spread = causes.pooled_divisor(recipe, classes.sizes), np.linalg.norm(within, axis=0)
    each = n**0.5 * rows.moved + rows.summation * spread
    return Solution(
        values,
        float(bound) if drift < 0.5 else np.inf,
        float(values.sum()),
        variance_divisor=1.0,
        sigma_divisor=(len(classes.sizes) - 1) / divisor,
        vectors={
            k: Vectors(v * factors, gain * factors[:, 0], drift) for k, (v, gain) in found.items()
        },
        covariance=None
        if p > 1000
        else (
            within.T @ within / divisor,
            (np.outer(spread, each) + np.outer(each, spread + each)) / divisor,
        ),
    )


def complete(options: Options, data: Dataset) -> Options:
    """At most g − 1 directions separate g classes."""
    most = min(len(np.unique(np.asarray(data.labels))) - 1, data.values.shape[1])
    return structs.replace(options, n_components=min(options.n_components or most, most))


def reference(x: Any, labels: Any, n_components: int, new_rows: Any) -> dict[str, Any]:
    model = lda(x, labels)
    return {"components": model.components, **answer_of(model, x, new_rows)}


METHOD = build(
    "lda",
    solve,
    [*causes.CAUSES, *from_pca("uncentered-scores")],
    quantities=quantities(
        solve,
        Dependencies(causes.CHOICES, UNCENTERED_SCORES),
        {
            "covariance": [],
            "components": ["scalings?|coefficients of linear discriminants"],
            **ALIASES,
        },
    ),
    most_solved_rows=5000,
    needs_labels=True,
    complete=complete,
    reference=reference,
    name_of_factor=causes.name_of_factor,
    marks=r"\blda\(|LinearDiscriminantAnalysis|linear discriminants|\bscalings_|LDA, ",
)
