"""The data as it is rebuilt from the kept components."""

import math

import numpy as np

from pca_conformance.core.recipe import Choice, Recipe
from pca_conformance.core.result import Result
from pca_conformance.methods.pca.formulas import Formulas
from pca_conformance.methods.pca.quantities.definition import define
from pca_conformance.methods.pca.stages import decompose, preprocess, present, read, select
from pca_conformance.methods.pca.stages.decompose import APPROXIMATE
from pca_conformance.numerics.comparison import Comparison
from pca_conformance.numerics.figures import Array

RESTORES: Choice[tuple[str, ...]] = Choice("what the reconstruction restores", ("mean", "scale"))
STAYS_WHITENED = Choice("the reconstruction stays whitened", False)


def _kept_count(recipe: Recipe, result: Result) -> int:
    matrix, said = read.matrix(recipe), result.figures.get("n_components")
    if said is not None and said.values.shape == () and 0 <= said.values <= matrix.n + matrix.p:
        return int(said.values)
    if recipe[select.FRACTION] is not None:
        return select.acceptable_counts(recipe)[0] + recipe[select.MISCOUNT]
    counts = result.counts(matrix.p).values()
    return recipe[select.N_COMPONENTS] or next(iter(counts), min(matrix.n, matrix.p))


def _kept_subspace(
    recipe: Recipe, result: Result, projection: present.Projection, k: int
) -> tuple[Array, float, float]:
    """Returns the kept vectors as mixes of the true ones, their bound, and how much is left open.

    If k cuts a tie, or the order is not the usual one, its own components say what it keeps.
    """
    spectrum, order = decompose.spectrum(recipe), recipe[select.ORDER]
    cluster, each = spectrum.cluster, projection.bound + projection.size * spectrum.angle
    cuts_tie = 0 < k < spectrum.resolved and cluster[k] == cluster[k - 1]
    alignment = None
    if cuts_tie or order in ("smallest", "unsorted") or recipe[APPROXIMATE]:
        counts = result.counts(read.matrix(recipe).p)
        if (count := counts.get("components", counts.get("scores", 0))) >= k:
            alignment = present.shared_alignment(
                recipe, result, count, from_scores=True, limit=count
            )
    if alignment is None:
        mix, each = np.eye(spectrum.resolved)[:k], each[:k]
        free = float(np.linalg.norm(projection.size[cluster == cluster[k]])) if cuts_tie else 0.0
    else:
        first = (alignment.index if order == "ascending" else alignment.positions) < k
        mix, free = alignment.mix[first], 0.0
        each = 2 * alignment.bounds(each, projection.size, projection.unresolved_bound)[first]
    if recipe[APPROXIMATE]:
        size = float(np.linalg.norm(projection.size[:k]))
        free = np.inf if alignment is None else math.sqrt(recipe[APPROXIMATE]) * size
    return mix, 2 * float(np.linalg.norm(each)) + free, free if cuts_tie else 0.0


def _reconstruction(recipe: Recipe, result: Result, name: str) -> Comparison:
    matrix = read.matrix(recipe)
    figures = present.observations(recipe, result, name, matrix.p)
    rows, part = len(figures.values), slice(figures.values.shape[1])
    spectrum, vectors = decompose.spectrum(recipe), decompose.vectors(recipe)
    projection, k = present.projection(recipe, rows, None, False), _kept_count(recipe, result)
    mix, bound, left_open = _kept_subspace(recipe, result, projection, k)
    if k > spectrum.resolved:
        bound += 2 * projection.unresolved_bound

    scores = projection.scores
    if recipe[STAYS_WHITENED]:
        weights = present.score_weights(recipe) / spectrum.unit
        scores, bound = scores * weights, bound * 2 * weights[:k].max(initial=0)
    values = (scores @ mix.T @ mix) @ vectors[: spectrum.resolved]
    more = min(k, spectrum.rank) - spectrum.resolved
    if more > 0 and recipe[select.ORDER] == "descending":
        values += projection.tail[:, :more] @ vectors[spectrum.resolved :][:more]
    unit = np.full(matrix.p, spectrum.unit)
    if "scale" in recipe[RESTORES]:
        unit *= preprocess.pca_divisors(recipe)[0]
    values *= unit
    if "mean" in recipe[RESTORES] and recipe[preprocess.CENTER]:
        values += read.raw_rows(recipe, rows) - preprocess.centered_rows(recipe, rows)
    elif "mean" in recipe[RESTORES]:
        values += matrix.mean
    elif "projected mean" in recipe[RESTORES]:
        kept = mix @ vectors[: spectrum.resolved]
        values += matrix.mean @ kept.T @ kept
        turned = 2 * np.linalg.norm(spectrum.angle[:k]) * np.linalg.norm(matrix.mean)
        bound += math.sqrt(rows) * float(turned) / spectrum.unit
    errors = preprocess.column_errors(recipe)
    scale = math.sqrt(rows) * np.where(matrix.constant, matrix.rms, matrix.spread)
    return Comparison(
        name,
        figures,
        values[:, part],
        (bound * unit + math.sqrt(rows) * (errors.shift + errors.noise))[part],
        scale[part],
        axis=0,
        magnitude=np.where(scale > 0, scale, scale.max())[part],
        allowance=(left_open * unit)[part],
        leading=(matrix.spread == matrix.spread.max())[part],
        has_loose_vectors=present.has_loose_vectors(recipe),
    )


def _formula(f: Formulas) -> str:
    rows = f"{f.projected('A')} {f.pick('@', '*', '%*%', '*')} components"
    if f.options.scale:
        rows = f.by_column(rows, "*", f.column_divisors(f.options.scale_ddof))
    return f.assign("restored", f.by_column(rows, "+", f.mean))


QUANTITIES = [
    define(
        "reconstruction",
        "np",
        "projection",
        _reconstruction,
        [present.SCORING, select.COUNTING, RESTORES, STAYS_WHITENED],
        formula=_formula,
    )
]
