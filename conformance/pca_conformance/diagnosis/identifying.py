"""Telling which quantity each array is. Its name is a hint, and its numbers decide."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from pca_conformance.core.contents import NamedArray
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.method import Method
from pca_conformance.core.quantity import Quantity
from pca_conformance.core.recipe import Recipe
from pca_conformance.core.result import Result
from pca_conformance.diagnosis.arranging import in_one_order, oriented_by_labels
from pca_conformance.diagnosis.readings import readings
from pca_conformance.diagnosis.search import BITS_PER_CAUSE, Search
from pca_conformance.numerics.figures import Figures

UNNAMED = 99
CONVINCING_BITS = 20
"""An array without a fitting name must reproduce so many bits, besides those for its causes."""


@dataclass(frozen=True, order=True)
class _Guess:
    """Better guesses sort first."""

    is_unexplained: bool
    is_unnamed: bool
    causes: int
    name_rank: float
    minus_bits: float
    quantity: str = field(compare=False)
    array: NamedArray = field(compare=False)


def identify(
    method: Method,
    arrays: Sequence[NamedArray],
    recipe: Recipe | None,
    expected: Collection[str] = (),
) -> dict[str, NamedArray]:
    """Returns the best array for each quantity. Without the data, `recipe` is None.

    A lone array that has no name is taken for one of the `expected` quantities, if it can be.
    """
    found = {a.quantity: a for a in arrays if a.quantity and a.quantity in method.quantities}
    unknown = [array for array in arrays if not array.quantity and array.figures.values.size > 1]
    if len(unknown) == 1 and not found:
        array = unknown[0]
        is_named = any(_name_rank(each, array) < UNNAMED for each in method.quantities.values())
        for each in () if is_named else expected:
            if _may_be(method.quantities[each], array.figures, recipe):
                return {each: array}
    best = (min(_guesses(method, array, recipe), default=None) for array in unknown)
    for guess in sorted(filter(None, best)):
        found.setdefault(guess.quantity, guess.array)
    if (
        not found
        and recipe
        and len(unknown) == 1
        and (name := _by_shape(method, unknown[0].figures, recipe))
    ):
        found[name] = unknown[0]
    return {name: found[name] for name in method.quantities if name in found}


def are_components(method: Method, figures: Figures, recipe: Recipe) -> bool:
    """A table with one row for each column of the data can be its components, or loadings."""
    if recipe.data.is_large or not len(figures.values) == recipe.data.p != recipe.data.n:
        return False
    name = next((name for name, axes in method.axes.items() if axes == "kp"), None)
    fit = _explained(method, name, figures, recipe) if name else None
    return fit is not None and fit[0] <= 2 and fit[1] >= CONVINCING_BITS


def are_scores_in_columns(method: Method, figures: Figures, turned: Recipe) -> bool:
    """Where the data has a column for each sample, the scores commonly have one too."""
    if not figures.values.shape[1] == turned.data.n != turned.data.p:
        return False
    name = next(name for name, axes in method.axes.items() if axes == "nk")
    result = Result.of({name: figures.transposed()}, method.axes, partial=True)
    fit = HypothesisTester(method.quantities, result, turned).fit(name)
    return fit.holds and fit.bits >= CONVINCING_BITS


def _guesses(method: Method, array: NamedArray, recipe: Recipe | None) -> Iterator[_Guess]:
    figures = array.figures
    ranks = {
        each.name: _name_rank(each, array)
        for each in method.quantities.values()
        if _may_be(each, figures, recipe)
    }
    for name in sorted(ranks, key=ranks.__getitem__):
        rank, is_named = ranks[name], ranks[name] < UNNAMED
        if recipe and (fit := _explained(method, name, figures, recipe)):
            causes, bits = fit
            if is_named or bits >= CONVINCING_BITS + BITS_PER_CAUSE * causes:
                yield _Guess(False, not is_named, causes, rank, -bits, name, array)
                if not causes:
                    return
        elif is_named or (recipe is None and method.axes[name] == _evident_axes(figures)):
            digits = -np.log2(np.max(figures.rounding_error) + 1e-17) * figures.values.size
            yield _Guess(True, not is_named, 0, rank, -digits, name, array)


def _name_rank(quantity: Quantity, array: NamedArray) -> float:
    """A lower rank is a surer name. A running total is a last resort."""
    heading = array.name.rpartition(": ")[2]
    is_running = "cum" in heading.lower()
    rank = quantity.rank_of_name(heading)
    if rank is None or (is_running and not quantity.name.endswith("ratio")):
        return 50 if is_running and quantity.name.endswith("ratio") else UNNAMED
    # "Standard deviation" and "variance" belong to the components if they descend.
    descends = bool((np.diff(array.figures.values.ravel()) <= 0).all())
    if len(quantity.axes) == 1 and (quantity.axes == "k") != descends:
        rank += 5
    return rank + 50 if is_running else rank


def _may_be(quantity: Quantity, figures: Figures, recipe: Recipe | None) -> bool:
    shape = [size for size in figures.values.shape if size > 1]
    if figures.values.ndim > 2 or not quantity.axes or len(shape) > len(quantity.axes):
        return False
    if recipe is None:
        return len(shape) == len(quantity.axes) and "m" not in quantity.axes
    data = recipe.data
    if (
        not data.is_streamed
        and abs(figures.values).max() <= 1e-6 * abs(np.asarray(data.dataset.values)[:50]).min()
    ):
        return False  # This is the mean of data that was centered before, or the like.
    room = sorted(quantity.shape(data, min(max(data.n, data.p), data.p)))
    if len(shape) < len(room):  # One component of a matrix has to be whole.
        return "k" in quantity.axes and shape[0] in quantity.shape(data, 0)
    is_the_data = (
        figures.values.shape == (data.n, data.p)
        and not data.is_streamed
        and np.allclose(figures.values[:50], np.asarray(data.dataset.values)[:50], 1e-15, 0)
    )
    return (
        all(have <= most for have, most in zip(sorted(shape), room, strict=True))
        and not is_the_data
    )


def _explained(
    method: Method, name: str, figures: Figures, recipe: Recipe
) -> tuple[int, float] | None:
    """Returns how few causes reproduce the array as this quantity, and to how many bits."""
    _, arranged = in_one_order(method, recipe.data.dataset, {name: figures})
    arranged = oriented_by_labels(method, recipe.data.dataset, arranged)
    for result, inferred in readings(method, recipe.data, arranged, is_counted=False):
        tester = method.focus(
            HypothesisTester(method.quantities, result, recipe, unchecked=inferred)
        )
        stacks = Search(method, tester).search_briefly() if tester.failing else [()]
        if stacks:
            defects = sum(each.cause.kind == "defect" for each in stacks[0])
            return len(stacks[0]) + defects, tester.fit(name, stacks[0]).bits
    return None


def _evident_axes(figures: Figures) -> str:
    """Without the data, some matrices still show what they are."""
    values, headings = figures.values, figures.column_labels or ("",)
    if values.ndim != 2 or min(values.shape) < 2:
        return ""
    if _is_orthonormal(figures):
        return "kp"
    if (
        len(values) == values.shape[1]
        and np.allclose(values, values.T)
        and (values.diagonal() > 0).all()
    ):
        return "pp"
    return "nk" if re.fullmatch(r"(pc|dim|comp|prin)\W?[01]", headings[0], re.IGNORECASE) else ""


def _is_orthonormal(figures: Figures) -> bool:
    values = figures.values if len(figures.values) <= figures.values.shape[1] else figures.values.T
    tolerance = 1e-5 + 4 * np.sqrt(values.shape[1]) * np.max(figures.rounding_error)
    return bool(abs(values @ values.T - np.eye(len(values))).max() <= tolerance < 0.1)


def _by_shape(method: Method, figures: Figures, recipe: Recipe) -> str | None:
    """A lone array that nothing reproduces is taken for the usual quantity of its shape."""
    values, axes = figures.values, _evident_axes(figures)
    if values.size == max(values.shape) <= recipe.data.p:
        descends = (np.diff(values.ravel()) <= 0).all() and (values >= 0).all()
        axes = "k" if descends else ""
    elif values.shape == (recipe.data.n, recipe.data.p) and not axes:
        axes = "np" if _follows_columns(values, recipe) else "nk"
    else:
        axes = axes or "nk"
    return next((name for name, each in method.axes.items() if axes and each == axes), None)


def _follows_columns(values: np.ndarray, recipe: Recipe) -> bool:
    """Each column of z-scores rises with its own column of the data."""
    if recipe.data.is_streamed:
        return False
    pairs = zip(values.T[:20], np.asarray(recipe.data.dataset.values).T, strict=False)
    return bool(np.nanmedian([np.corrcoef(one, other)[0, 1] for one, other in pairs]) > 0.7)
