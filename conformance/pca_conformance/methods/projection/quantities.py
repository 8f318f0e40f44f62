"""The quantities of a method that projects. They have the names and the forms of the PCA's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from pca_conformance.core.quantity import Quantity
from pca_conformance.core.recipe import EXACT_TIES, Dependencies, Recipe, stage
from pca_conformance.core.result import Result
from pca_conformance.methods.pca.catalog import QUANTITIES
from pca_conformance.methods.pca.quantities.definition import define
from pca_conformance.methods.pca.quantities.eigenvalues import CUMULATIVE, PERCENT, SDEV
from pca_conformance.methods.pca.stages import present
from pca_conformance.methods.pca.stages.select import N_COMPONENTS, ORDER
from pca_conformance.methods.projection.solution import READING, Rows, Solution, Solver
from pca_conformance.numerics import bounds
from pca_conformance.numerics.alignment import Alignment, align, ordering
from pca_conformance.numerics.comparison import Comparison, norm
from pca_conformance.numerics.figures import Figures, ShapeError
from pca_conformance.numerics.spectrum import Spectrum

_TIE = 1e-11
"""Eigenvalues that are closer than this share of the largest are taken to be equal."""


class _Predictions:
    def __init__(self, solution: Callable[[Recipe], Solution]) -> None:
        self._solution = solution

    def _spectrum(self, recipe: Recipe, *, exact: bool) -> Spectrum:
        solution, zero = self._solution(recipe), np.zeros(1)
        values, errors = solution.eigenvalues, bounds.ColumnErrors(zero, zero, zero, 0.0)
        rank = int(np.sum(values > _TIE * values[0]))
        ties = np.cumsum([0.0, *(-np.diff(values) > _TIE * values[0])])[:rank] if exact else None
        return Spectrum(1.0, np.sqrt(values), rank, solution.bound, 0.0, errors, 0.0, ties=ties)

    def count(self, recipe: Recipe, result: Result, name: str) -> Comparison:
        figures, most = result.fitted(result.figures[name]), recipe[N_COMPONENTS] or np.inf
        fewest = min(recipe[N_COMPONENTS] or 1, self._spectrum(recipe, exact=False).resolved)
        right = np.clip(figures.values, fewest, most)
        return Comparison(name, figures, right, np.zeros(()), right, magnitude=np.array(np.inf))

    def values(self, recipe: Recipe, result: Result, name: str) -> Comparison:
        solution, figures = self._solution(recipe), result.fitted(result.figures[name], None)
        values = np.append(solution.eigenvalues, 0.0)
        bound, rank = np.full(len(values), solution.bound), self._spectrum(recipe, exact=True).rank
        is_ratio, is_root = name.endswith("ratio"), name == "singular_values" or recipe[SDEV]
        if is_ratio:
            bound = bounds.share(values, bound, solution.total, solution.bound * len(values))
            divisor = (solution.total or 1) / (100 if recipe[PERCENT] else 1)
            values, bound = values / divisor, bound * (100 if recipe[PERCENT] else 1)
        else:
            divisor = (
                solution.sigma_divisor if name == "singular_values" else solution.variance_divisor
            )
            values, bound = values / divisor, bound / divisor
            if is_root:
                values, bound = np.sqrt(values), bounds.root(values, bound)
        index, positions = ordering(
            recipe[ORDER], len(figures.values), len(values) - 1, result.limit
        )
        taken = np.minimum(index, len(values) - 1)
        # A null eigenvalue is confirmed if it is negligible beside the last real one.
        size = np.where(taken < rank, values[taken], values[rank - 1] * bounds.NEGLIGIBLE or np.inf)
        parts = np.array([values[taken], bound[taken], size])
        if is_ratio and recipe[CUMULATIVE]:
            parts = np.cumsum(parts[[0, 1, 0]], axis=1)
        found = Comparison(name, figures.take(positions), *parts[:, positions])
        found.leading = index[positions] == 0
        return found

    def covariance(self, recipe: Recipe, result: Result, name: str) -> Comparison:
        values, bound = self._solution(recipe).covariance or (np.eye(0), np.eye(0))
        figures = replace(result, partial=False).fitted(result.figures[name], *values.shape)
        spread = np.sqrt(values.diagonal())
        return Comparison(name, figures, values, bound, np.outer(spread, spread))

    def _aligned(self, recipe: Recipe, result: Result, name: str) -> tuple[Figures, Alignment]:
        """Returns the given vectors as rows, and their signs, order and basis."""
        spectrum, figures = self._spectrum(recipe, exact=recipe[EXACT_TIES]), result.figures[name]
        true = self._solution(recipe).vectors[name].rows[: spectrum.resolved]
        is_in_rows = name == "components" and not recipe[present.TRANSPOSED]
        figures = result.fitted(
            figures if is_in_rows else figures.transposed(), None, true.shape[1]
        )
        basis, count = true[:, : figures.values.shape[1]], len(spectrum.sigma)
        return figures, align(
            figures,
            basis,
            np.ones(len(basis)),
            spectrum.cluster,
            order=recipe[ORDER],
            rotated=False,
            p=count,
            limit=result.limit,
            orthonormal=False,
        )

    def vectors(self, recipe: Recipe, result: Result, name: str) -> Comparison:
        spectrum = self._spectrum(recipe, exact=recipe[EXACT_TIES])
        figures, alignment = self._aligned(recipe, result, name)
        if name == "new_scores" and "scores" in result.figures:  # They must have the same signs.
            fitted = self._aligned(recipe, result, "scores")[1]
            alignment = fitted if np.array_equal(fitted.index, alignment.index) else alignment
        found, kept = self._solution(recipe).vectors[name], slice(spectrum.resolved)
        true = found.rows[kept, : figures.values.shape[1]]
        angles = np.resize(spectrum.angle, len(found.rows) * bool(len(true)))
        bound = (found.gain * (angles + found.drift))[kept] if len(true) else np.zeros(0)
        size, given, values = norm(true, 1), figures.take(alignment.span), alignment.mix @ true
        is_in_rows, true_ties = name == "components", self._spectrum(recipe, exact=True).cluster
        return Comparison(
            name,
            given if is_in_rows else given.transposed(),
            values if is_in_rows else values.T,
            alignment.bounds(bound, size, np.inf),
            alignment.pick(size, np.max(size, initial=1)),
            axis=int(is_in_rows),
            signs=alignment.signs,
            magnitude=alignment.pick(size, np.inf),
            allowance=alignment.bounds(0 * size, size, 0.0),
            leading=alignment.index == 0,
            has_loose_vectors=not np.array_equal(spectrum.cluster, true_ties),
        )


def quantities(
    solver: Solver, choices: Dependencies, aliases: Mapping[str, Sequence[str]]
) -> dict[str, Quantity]:
    """Makes the quantities that `aliases` names. Those of the PCA's quantity follow their own."""

    @stage(READING, choices, keeps=lambda data: 4 if data.n > 300 else 256)
    def solution(recipe: Recipe) -> Solution:
        try:
            return solver(recipe, Rows.of(recipe))
        except ValueError as error:  # A hypothesis can leave too few classes, or overflow.
            raise ShapeError(f"cannot be computed: {error}") from None

    predictions, made = _Predictions(solution), {}
    by_axes = {"": predictions.count, "k": predictions.values, "pp": predictions.covariance}
    forms = {"": [N_COMPONENTS], "k": [ORDER, SDEV, PERCENT, CUMULATIVE], "pp": []}
    for name, own in aliases.items():
        like = QUANTITIES[name]
        made[name] = define(
            name,
            like.axes,
            like.source,
            by_axes.get(like.axes, predictions.vectors),
            [solution, EXACT_TIES, *forms.get(like.axes, [ORDER, present.TRANSPOSED])],  # type: ignore[misc]
            formula=like.formula,
            aliases=[*own, *like.aliases],
        )
    return made
