"""The choices and the causes of discriminant analysis. GDA has them too."""

import math
from typing import Literal

import numpy as np

from pca_conformance.core.cause import Cause, Cure, assignment
from pca_conformance.core.recipe import Choice, Dependencies, Recipe
from pca_conformance.numerics.figures import Array, Index

POOLED: Choice[Literal["n−g", "n", "n−1", "1"]] = Choice("pooled divisor", "n−g")
NORM: Choice[Literal["within", "total", "length"]] = Choice("norm of the directions", "within")
WEIGHTS: Choice[Literal["sizes", "equal", "equal about the mean"]] = Choice(
    "class weights", "sizes"
)
CHOICES = Dependencies(POOLED, NORM, WEIGHTS)


def pooled_divisor(recipe: Recipe, sizes: Index) -> int:
    n = int(sizes.sum())
    return {"n−g": n - len(sizes), "n": n, "n−1": n - 1, "1": 1}[recipe[POOLED]]


def contrasts(recipe: Recipe, sizes: Index) -> tuple[Array, Array]:
    """Returns E such that B = (E·means)ᵀ(E·means), and each class's share in the center."""
    weights = sizes if recipe[WEIGHTS] == "sizes" else np.full(len(sizes), sizes.mean())
    shares = (weights if recipe[WEIGHTS] == "equal" else sizes) / sizes.sum()
    return np.sqrt(weights)[:, None] * (np.eye(len(sizes)) - shares), shares


def lengths(recipe: Recipe, sizes: Index, scores: Array, directions: Array | None) -> Array:
    """Returns the factor for each direction, which comes with unit scatter within the classes."""
    if recipe[NORM] == "total":
        return np.asarray(1 / scores.std(axis=1, ddof=1, keepdims=True))
    if recipe[NORM] == "length" and directions is not None:
        return np.asarray(1 / np.linalg.norm(directions, axis=1, keepdims=True))
    return np.full((len(scores), 1), math.sqrt(pooled_divisor(recipe, sizes)))


def name_of_factor(factor: float, error: float, rows: int | None) -> tuple[str, str] | None:
    """Without the number of rows, the factor must be sharp enough to give small whole numbers."""
    share = 1 - min(factor, 1 / factor) ** 2
    for g in range(2, 21 if 0 < share <= 0.5 else 0):
        n = rows or round(g / share)
        if abs(share - g / n) <= 2 * error and (rows or n * n * error < 0.05):
            sizes = f"n = {n:,} rows in g = {g} classes"
            if not rows:
                sizes = f"n rows in g classes, where n/g = {n / g:g}"
            return f"√({'(n−g)/n' if factor < 1 else 'n/(n−g)'}) for {sizes}", "pooled-divisor-n"
    return None


def _rescaled(factor: str) -> Cure:
    names = ("components", "scores", "new_scores", "singular_values")
    lines = {name: assignment(name, f"{name} * ((n - g) / {factor}) ^ 0.5") for name in names}
    for line in lines.values():
        line["python"] = line["python"].replace("^", "**")
    return Cure(lines | {"covariance": assignment("C", f"C * {factor} / (n - g)")})


def _divisor(id: str, divisor: str, remark: str) -> Cause:
    return Cause(
        f"pooled-divisor-{id}",
        "convention",
        f"The pooled covariance within the classes is divided by {divisor}, and not by n−g for g "
        f"classes as in R's MASS. {remark} To agree, multiply its directions and scores by "
        f"√((n−g)/{f'({divisor})' if len(divisor) > 1 else divisor}).",
        [{POOLED: divisor}],
        _rescaled("(n - 1)" if len(divisor) > 1 else divisor),
        action=f"divides the pooled covariance by {divisor}, not by n−g",
    )


_DIVIDE = "To agree, divide each by the pooled standard deviation of its scores within the classes."

CAUSES = [
    _divisor("n", "n", "scikit-learn does so. Both are right: it is Bessel's correction again."),
    _divisor("n-1", "n−1", "Both separate the classes alike."),
    _divisor("1", "1", "It is then the scatter matrix. Both separate the classes alike."),
    Cause(
        "unit-directions",
        "convention",
        "Each direction has length 1, as a general eigensolver returns it, and not unit variance "
        "within the classes. The directions are right, but distances between scores differ. "
        f"{_DIVIDE}",
        [{NORM: "length"}],
        action="scales each direction to length 1",
    ),
    Cause(
        "total-variance",
        "convention",
        "Each column of scores has unit variance over all rows, as in a canonical correlation, and "
        f"not within the classes. The directions are right. {_DIVIDE}",
        [{NORM: "total"}],
        action="scales the scores to unit total variance",
    ),
    Cause(
        "equal-class-weights",
        "convention",
        "Each class weighs the same in the scatter between the classes, whatever its size, as with "
        "equal priors. Both are in use, and they agree if the classes are equally large.",
        [{WEIGHTS: "equal"}, {WEIGHTS: "equal about the mean"}],
        action="gives each class the same weight",
    ),
]
