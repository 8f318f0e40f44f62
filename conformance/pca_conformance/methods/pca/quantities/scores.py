"""The scores of the data, and those of new rows."""

import math

import numpy as np

from pca_conformance.core.recipe import Choice, Dependencies, Recipe
from pca_conformance.core.result import Result
from pca_conformance.methods.pca.quantities.definition import define
from pca_conformance.methods.pca.stages import decompose, preprocess, present, read
from pca_conformance.methods.pca.stages.decompose import APPROXIMATE
from pca_conformance.methods.pca.stages.present import SCORE_UNIT, UNCENTERED_SCORES
from pca_conformance.numerics.comparison import Comparison, norm
from pca_conformance.numerics.figures import Figures

UNPAIRED_SIGNS = Choice("the scores have signs of their own", False)


def _scores(recipe: Recipe, result: Result, name: str) -> Comparison:
    figures = present.observations(recipe, result, name, None)
    new = recipe[preprocess.REFIT] if name == "new_scores" else None
    rows, count = figures.values.shape
    projection = present.projection(recipe, rows, new, recipe[UNCENTERED_SCORES])
    if recipe[present.EIGENVECTOR_ROWS]:
        return _along_mistaken_vectors(recipe, name, figures, projection)
    spectrum, weights = decompose.spectrum(recipe), present.score_weights(recipe)
    alignment = None
    if not recipe[UNPAIRED_SIGNS]:
        alignment = present.shared_alignment(recipe, result, count, from_scores=bool(new))
    approximation = projection.size * math.sqrt(recipe[APPROXIMATE])
    if recipe[APPROXIMATE] and alignment is None:
        # Without its own components: a vector that has turned by θ loses θ² of the gap below it.
        squares = np.append(spectrum.sigma**2, 0.0)
        below = -np.diff(squares)[: spectrum.resolved]
        gaps = np.minimum(below, np.append(np.inf, below[:-1])) / squares[: spectrum.resolved]
        approximation = 2 * approximation / np.sqrt(gaps)
    if alignment is None:
        basis = projection.scores.T
        alignment = present.fit(
            recipe, figures.transposed(), basis, weights, result.limit, orthonormal=False
        )
    figures, unresolved = figures.take((slice(None), alignment.span)), alignment.unresolved
    values = projection.scores @ (alignment.mix * weights).T
    for at in np.flatnonzero(unresolved & (alignment.index < spectrum.rank)):
        true = projection.tail[:, alignment.index[at] - spectrum.resolved] * spectrum.unit
        values[:, at] = -true if true @ figures.values[:, at] < 0 else true

    bound, null_bound = (
        projection.bound + approximation,
        projection.unresolved_bound * spectrum.unit,
    )
    if recipe[SCORE_UNIT] != "raw":
        bound, null_bound = bound + projection.size * (spectrum.null_leak + spectrum.width), np.inf
    size = projection.size * weights
    allowance = alignment.bounds(0 * size, size, 0.0)
    magnitude = alignment.pick(size, present.negligible(size))
    if (
        new is not None or recipe[UNCENTERED_SCORES]
    ):  # These can lie anywhere along a null component.
        magnitude[unresolved] = np.inf
    elif recipe[SCORE_UNIT] != "raw":  # Zero will do, and so will any vector of the usual length.
        allowance[unresolved] = math.sqrt(read.matrix(recipe).n)
    if new:  # A few rows can by chance have no part along a component.
        typical = spectrum.sigma[: spectrum.resolved] * weights / math.sqrt(recipe.data.n)
        magnitude = np.maximum(magnitude, alignment.pick(typical, 0.0))
    return Comparison(
        name,
        figures,
        values,
        alignment.bounds(bound * weights, size, null_bound),
        alignment.pick(size, np.max(size, initial=0)),
        axis=0,
        signs=alignment.signs,
        magnitude=magnitude,
        allowance=allowance,
        leading=alignment.index == 0,
        has_loose_vectors=present.has_loose_vectors(recipe, alignment),
        is_rotated=recipe[present.ROTATED],
    )


def _along_mistaken_vectors(
    recipe: Recipe, name: str, figures: Figures, projection: present.Projection
) -> Comparison:
    rows, turn = present.mistaken_vectors(recipe, figures.values.shape[1])
    unit = decompose.spectrum(recipe).unit
    along = np.hstack([projection.scores, projection.tail])
    values = along @ decompose.vectors(recipe) @ rows.T * unit
    bound = turn * np.linalg.norm(along) * unit
    return Comparison(name, figures, values, np.full(len(rows), bound), norm(values, 0), axis=0)


_SCORING = Dependencies(present.SCORING, present.EIGENVECTOR_ROWS, UNPAIRED_SIGNS)

QUANTITIES = [
    define(
        "scores",
        "nk",
        "projection",
        _scores,
        [_SCORING],
        formula=lambda f: f.assign("scores", f.scores("A")),
        aliases=[
            "^site scores|(?<!z )(?<!species )scores?(?! coefficient)(?! covariance)",
            "x pca|cell embeddings|^individuals( the .*)?$|ind coord|pca ?features",
            r"(?<!\d )x( \d+)?$",
        ],
    ),
    define(
        "new_scores",
        "mk",
        "projection",
        _scores,
        [_SCORING, preprocess.REFIT],
        formula=lambda f: f.assign("new_scores", f.scores(f.prepared("Y"))),
    ),
]
