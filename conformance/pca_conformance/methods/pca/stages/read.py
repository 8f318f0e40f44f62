"""The first stage: the matrix that an implementation really works on."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import InputError
from pca_conformance.core.recipe import ROWS, Choice, Recipe, stage
from pca_conformance.methods.pca.stages.matrix import DataMatrix
from pca_conformance.numerics.figures import Mask, ShapeError

Step: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]

Treatment: TypeAlias = Literal[
    "propagate", "pairwise", "by-column", "listwise", "columns", "mean", "median", "zero"
]  # fmt: skip

MISSING: Choice[Treatment] = Choice("missing", "propagate")
ROWS_USED: Choice[Step | None] = Choice("rows used", None, "reading")
ROW_ORDER: Choice[Step | None] = Choice("row order", None, "reading")
ROW_SIZE: Choice[Step | None] = Choice("row normalization", None, "reading")
TRANSFORM: Choice[Step | None] = Choice("transform", None, "reading")
COLUMNS: Choice[Step | None] = Choice("columns used", None, "reading")
CLIPPING: Choice[Step | None] = Choice("clipping", None, "reading")
_ON_ANY_ROWS = (ROW_SIZE, TRANSFORM, COLUMNS, CLIPPING)
"""These steps are taken in this order, for new rows too."""
IMAGE_ORDER: Choice[Step | None] = Choice("image order", None, "reading", costly=True)
CENTERED_FIRST = Choice("centered first", False, "reading", costly=True)
"""The column means are removed before the layout is changed."""
LAYOUT: Choice[Step | None] = Choice("layout", None, "reading", costly=True)


BATCH_SIZES: Choice[tuple[int, ...] | None] = Choice("batch sizes", None)
"""The rows were fed in batches of these sizes. That must change nothing."""


@stage()
def source(recipe: Recipe) -> DataMatrix:
    """Returns the data as it was given."""
    try:
        return DataMatrix(recipe.data.dataset.values)
    except InputError:
        raise
    except ValueError as error:  # An entry is too large for the reference.
        raise InputError(f"{recipe.data.name}: {error}") from None


@stage(
    MISSING,
    ROWS_USED,
    ROW_ORDER,
    *_ON_ANY_ROWS,
    IMAGE_ORDER,
    CENTERED_FIRST,
    LAYOUT,
    keeps=lambda data: 8 if data.is_large else 4096,
)
def matrix(recipe: Recipe) -> DataMatrix:
    given = source(recipe)
    x = given.values
    if not isinstance(x, np.ndarray):
        return given
    if recipe[CENTERED_FIRST]:
        x = given.centered(x)
    if given.missing_mask is not None:
        x = _treated(x, given.missing_mask, recipe[MISSING])
    if any(recipe[choice] for choice in _ON_ANY_ROWS):
        x = x.astype(float)
    for choice in (ROWS_USED, ROW_ORDER, *_ON_ANY_ROWS, IMAGE_ORDER, LAYOUT):
        if step := recipe[choice]:
            x = step(x)
    if any(recipe[choice] for choice in _ON_ANY_ROWS) and not np.isfinite(x).all():
        raise ShapeError("these steps do not give a matrix of numbers")
    return given if x is given.values or len(x) == 0 else DataMatrix(x)


def _treated(x: NDArray[Any], missing: Mask, treatment: Treatment) -> NDArray[Any]:
    if treatment == "listwise":
        return np.asarray(x[~missing.any(axis=1)])
    if treatment == "columns":
        return np.where(missing.any(axis=0), 0, x)
    if treatment in ("mean", "median"):
        center = np.ma.mean if treatment == "mean" else np.ma.median
        return np.where(missing, np.ma.filled(center(np.ma.array(x, mask=missing), axis=0), 0), x)
    return np.where(missing, 0, x) if treatment == "zero" else x


def new_rows(recipe: Recipe) -> NDArray[Any] | None:
    rows = recipe.data.dataset.new_rows
    for choice in _ON_ANY_ROWS:
        if rows is not None and (step := recipe[choice]):
            rows = step(rows.astype(float))
    return rows


def raw_rows(recipe: Recipe, count: int) -> NDArray[Any]:
    """Returns the first rows of those that the results belong to."""
    if block := recipe[ROWS]:
        return np.asarray(block.values[:count])
    return matrix(recipe).first_rows(count)
