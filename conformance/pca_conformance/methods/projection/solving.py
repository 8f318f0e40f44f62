"""The PCA's solvers for what went in, with a misfit that fits the method to each proposal."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pca_conformance.core.cause import Stack
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.recipe import Recipe
from pca_conformance.methods.pca.solving import as_they_are, best_of, columns, entries, rows, scales
from pca_conformance.methods.pca.solving.clipping import clipped
from pca_conformance.methods.pca.solving.factors import with_factors
from pca_conformance.methods.pca.solving.observed import Observed, shape_misfit, unit_columns
from pca_conformance.methods.pca.solving.proposal import Input
from pca_conformance.methods.projection.solution import Rows, Solver
from pca_conformance.numerics.figures import Array, Index


@dataclass(frozen=True)
class _Refitted(Observed):
    solver: Solver
    recipe: Recipe
    given: Rows

    def misfit(
        self,
        x: Array,
        divisors: Array | float = 1.0,
        rows: Index | None = None,
        center: Array | None = None,
    ) -> float:
        labels, values = self.given.labels, self.values
        x = (x - x.mean(axis=0)) / divisors if np.ndim(divisors) else x
        labels = labels if labels is None or rows is None else labels[rows]
        tried = replace(self.given, x=x, labels=labels, new=x[:0], moved=np.zeros(x.shape[1]))
        try:
            solution = self.solver(self.recipe, tried)
        except ValueError:
            return np.inf
        if values.ndim == 1:
            return shape_misfit(values, solution.eigenvalues)
        true = solution.vectors[self.name].rows[:1].T
        ways = [way[:, :1] for way in (values, values.T) if len(way) == len(true)]
        if self.name == "scores":
            ways, true = [way - way.mean() for way in ways], true - true.mean()
        distances = (abs(unit_columns(way)) - abs(unit_columns(true)) for way in ways)
        return float(np.nan_to_num(min(map(np.linalg.norm, distances), default=np.inf), nan=np.inf))


def propose(solver: Solver, most_rows: int, tester: HypothesisTester) -> Iterator[Stack]:
    """Each proposal costs a fit, so data with more than `most_rows` rows gets none."""
    data, seen = tester.asked.data, Observed.of(tester, without="covariance")
    if data.is_large or data.n > most_rows:
        return
    for stack in with_factors(tester):
        if all(each.cause.id != "component-scale" for each in stack):
            yield stack
    if seen is None:
        return
    recipe, names = tester.recipe(), data.dataset
    observed = _Refitted(seen.name, seen.values, seen.n, solver, recipe, Rows.of(recipe))
    given = Input(np.asarray(data.dataset.values, dtype=float))
    yield from best_of(
        [
            as_they_are(entries.transformed(given, only_usual=False), observed),
            columns.dropped_columns(given, observed, names.columns),
            scales.named_scalers(given, observed),
            as_they_are(entries.row_normalized(given), observed),
            rows.dropped_rows(given, observed, names.row_labels),
            clipped(given, observed, tester),
        ]
    )
