"""The kernel matrix with its bound, and the causes that concern it. GDA has them too."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from pca_conformance.core.cause import Cause, Cure
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.recipe import Changes, Choice, Dependencies, Recipe
from pca_conformance.core.request import Options
from pca_conformance.methods.projection.solution import Rows
from pca_conformance.numerics.figures import Array
from pca_reference.kernels import Kernel, center, fitted_kernel

KERNEL = Choice("kernel", Kernel("linear"))
WIDTH = Choice("meaning of gamma", "γ")
CENTERED = Choice("centered kernel", True)
CHOICES = Dependencies(KERNEL, WIDTH, CENTERED)

_WIDTHS: dict[str, Callable[[float], float]] = {
    "γ": lambda gamma: gamma,
    "1/(2σ²)": lambda sigma: 0.5 / sigma**2,
    "1/σ²": lambda sigma: 1 / sigma**2,
    "1/(2σ)": lambda sigma: 0.5 / sigma,
    "1/σ": lambda sigma: 1 / sigma,
    "σ/2": lambda sigma: sigma / 2,
}


@dataclass(frozen=True)
class Matrices:
    fitted: Array
    new: Array
    error: float
    """Rounding in a sound method can move each of their entries by this much."""
    longest: float
    """No row's centered features are longer than this."""


def matrices(recipe: Recipe, rows: Rows) -> Matrices:
    kernel, x = recipe[KERNEL], rows.x
    if kernel.name == "rbf":
        kernel = replace(kernel, gamma=_WIDTHS[recipe[WIDTH]](kernel.gamma or 1))
    _, fitted, means = fitted_kernel(kernel, x)
    new, every = kernel.matrix(rows.new, x), np.vstack([x, rows.new])
    if recipe[CENTERED]:
        fitted, new = center(fitted, means), center(new, means)
    elif kernel.name == "linear":
        fitted, new = x @ x.T, rows.new @ x.T

    # A sound method centers the data first, where that does not change the result.
    is_shifted = (
        kernel.name in ("linear", "rbf") and recipe[CENTERED] and not rows.precision.cancels
    )
    longest = float(np.linalg.norm(every - x.mean(axis=0) * is_shifted, axis=1).max())
    moved, gamma = float(np.linalg.norm(rows.moved)), kernel.gamma or 1
    product = rows.summation * longest**2 + moved * (2 * longest + moved)
    if kernel.name == "linear":
        return Matrices(fitted, new, 2 * product, longest)
    if kernel.name == "rbf":
        return Matrices(fitted, new, 4 * gamma * product + 2 * rows.summation, 2.0)
    largest = gamma * longest**2 + kernel.coef0
    slope = kernel.degree * largest ** (kernel.degree - 1)
    error = slope * gamma * product + 2 * rows.summation * largest**kernel.degree
    return Matrices(fitted, new, error, 2 * largest ** (kernel.degree / 2))


def complete(options: Options, data: Dataset) -> Options:
    """Libraries have different defaults, so each is told the whole kernel."""
    name = (options.kernel or ("rbf" if options.gamma else "linear")).removesuffix("nomial")
    return structs.replace(
        options,
        kernel=name,
        gamma=options.gamma or 1 / data.values.shape[1],
        degree=options.degree or 3,
        coef0=1.0 if options.coef0 is None else options.coef0,
    )


def choices_for(options: Options) -> Changes:
    return {
        KERNEL: Kernel(str(options.kernel), options.gamma, options.degree or 3, options.coef0 or 0)
    }


def obstacle(asked: Recipe, declared: Recipe, keywords: Collection[str]) -> str:
    """Code that has `gamma` and no `kernel` is taken to have the RBF kernel, not the linear."""
    name = asked[KERNEL].name
    needed = {"linear": [], "rbf": ["gamma"], "poly": ["gamma", "degree", "coef0"]}[name]
    if name != ("rbf" if "gamma" in keywords else "linear"):
        needed = ["kernel", *needed]
    return next((f"it has no `{each}` keyword" for each in needed if each not in keywords), "")


CAUSES = [
    Cause(
        "gamma-sigma",
        "convention",
        "The number given as γ in exp(−γ‖x − y‖²) is taken for a width σ. Both are in use: "
        "scikit-learn's gamma and kernlab's sigma are γ, and most textbooks have γ = 1/(2σ²).",
        [{WIDTH: formula} for formula in _WIDTHS if formula != "γ"],
        Cure(recomputes=False),
        detail=lambda changes: f"It takes the number for σ, and uses γ = {changes[WIDTH]}.",
    ),
]
