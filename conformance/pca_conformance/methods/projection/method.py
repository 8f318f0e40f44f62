"""Putting a method together from its solver, its quantities and its own causes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pca_conformance.core.cause import Cause, Cure
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.errors import InputError
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.method import Method
from pca_conformance.core.recipe import Changes, PreparedData, Recipe
from pca_conformance.core.request import Options
from pca_conformance.methods.pca import method as pca
from pca_conformance.methods.pca.stages import read
from pca_conformance.methods.projection.solution import Rows, Solver
from pca_conformance.methods.projection.solving import propose

_FROM_PCA = """sign basis transposed percent cumulative sdev ascending standardized unstandardized
    std-divisor-n std-divisor-n-1 float32 precision-loss cancellation mutates-input reshape-order
    rows-dropped columns-dropped transformed row-normalized column-scale clipped constant-factor"""


def from_pca(ids: str) -> list[Cause]:
    """They apply unchanged, apart from the options of libraries, which are those of a PCA."""
    causes = (pca.METHOD.causes[id] for id in ids.split())
    return [replace(each, cure=replace(each.cure, by_library={}), advice={}) for each in causes]


def answer_of(model: Any, x: Any, new_rows: Any) -> dict[str, Any]:
    """Returns what every fitted model of the reference has."""
    return {
        "explained_variance": model.explained_variance,
        "explained_variance_ratio": model.explained_variance_ratio,
        "scores": model.transform(x),
        "new_scores": None if new_rows is None else model.transform(new_rows),
    }


def _write_cure(
    tester: HypothesisTester, cure: Cure, affected: Sequence[str], language: str
) -> str:
    """A cure converts what is at hand. None computes the analysis again."""
    lines = [cure.first, *(cure.conversions.get(name, {}) for name in affected)]
    return "; ".join(each[language] for each in lines if each).replace("{divisor}", "(n - 1)")


def _ordinary_data(needs_labels: bool) -> Dataset:
    dataset = pca.ordinary_data()
    return (
        replace(dataset, labels=np.repeat([2, 0, 3, 1], [4, 7, 3, 9])) if needs_labels else dataset
    )


def build(
    name: str,
    solver: Solver,
    causes: Sequence[Cause],
    *,
    choices_for: Callable[[Options], Changes] = lambda options: {},
    most_solved_rows: int,
    needs_labels: bool,
    **fields: Any,
) -> Method:
    def recipe_for(data: PreparedData, options: Options) -> Recipe:
        recipe = pca.recipe_for(data, options)
        if data.is_streamed or read.source(recipe).missing_mask is not None:
            raise InputError(f"{data.name}: {name} needs data in memory, with no missing entry")
        if needs_labels and data.dataset.labels is None:
            raise InputError(f"{data.name}: {name} needs the class of each row; give --labels")
        try:
            recipe = recipe.changed(choices_for(fields["complete"](options, data.dataset)))
            if name not in data.results:  # Bad input is refused here, and not taken for a fault.
                data.results[name] = {"solved": bool(solver(recipe, Rows.of(recipe)))}
        except ValueError as error:
            raise InputError(f"{data.name}: {error}") from None
        return recipe

    shared = from_pca(_FROM_PCA)
    return Method(
        name=name,
        causes={cause.id: cause for cause in (*shared[:2], *causes, *shared[2:])},
        recipe_for=recipe_for,
        ordinary_data=partial(_ordinary_data, needs_labels),
        propose=partial(propose, solver, most_solved_rows),
        write_cure=_write_cure,
        needs_labels=needs_labels,
        **fields,
    )
