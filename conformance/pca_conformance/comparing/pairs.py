"""Pairing the arrays of two sides, and saying in words how each pair is related."""

import math
import re
from dataclasses import dataclass

import numpy as np

from pca_conformance.core.checks import ranges
from pca_conformance.core.contents import NamedArray
from pca_conformance.core.method import Method
from pca_conformance.inputs.printouts.headings import own_heading
from pca_conformance.numerics.figures import Array, Figures, Mask
from pca_conformance.numerics.labels import in_common_order
from pca_conformance.numerics.relation import Relation, relate
from pca_conformance.reports.comparison import Pair
from pca_conformance.sides import Side

CONVINCING_BITS = 30
"""Two arrays are paired by their numbers alone only if chance is this unlikely."""
SAMPLE = 1000
"""A report keeps so many rows of each pair, for its plots."""
_FUNCTIONS = {
    "square": "the square of the second",
    "root": "the square root of the second",
    "running": "the running total of the second",
    "steps": "the increments of the second",
}
"""In these relations, a factor applies to a function of the second array."""
_SDEV = re.compile(r"(?<![a-z])(?:st?dev|standard[ _]deviations?)(?![a-z])", re.IGNORECASE)


@dataclass(eq=False)
class Match:
    """Two arrays that belong together, and how their numbers are related."""

    first: NamedArray
    second: NamedArray
    relation: Relation
    quantity: str = ""
    axes: str = ""
    has_signs: bool = False
    is_reordered: bool = False
    """Their labels stand in different orders."""
    labels: tuple[str, ...] | None = None


def match(
    first: NamedArray,
    second: NamedArray,
    quantity: str = "",
    axes: str = "",
    free: Mask | None = None,
    *,
    only_moved: bool = False,
) -> Match | None:
    """Finds the simplest relation. With `only_moved`, it only looks for a change of places."""
    a, b, is_reordered = in_common_order(first.figures, second.figures)
    found = []
    for axis in [None] if only_moved else _axes_of_signs(a.values, axes):
        if each := relate(a, b, axis=axis, free=free, only_moved=only_moved):
            found.append((each, axis))
            if each.kind == "equal" and not each.is_single:
                break
    if not found:
        return None
    relation, axis = min(found, key=lambda each: _complexity(each[0]))
    turned = b.transposed() if relation.is_transposed else b
    labels = a.row_labels or turned.row_labels
    if axis == 1:
        labels = a.column_labels or turned.column_labels
    return Match(first, second, relation, quantity, axes, axis is not None, is_reordered, labels)


def _complexity(relation: Relation) -> tuple[bool, bool, int]:
    return relation.kind == "none", relation.is_single, relation.freedom


def _axes_of_signs(values: Array, axes: str) -> list[int | None]:
    """Signs are free in components and scores, and may be so in an array that is not known."""
    if len(axes) == 2 and axes[1] == "k":
        return [0]
    if len(axes) == 2 and axes[0] == "k":
        is_wide = values.ndim == 2 and len(values) < values.shape[1]
        return [1, 0] if is_wide else [0, 1]
    if not axes and values.ndim == 2:
        return [None, 0, 1]
    if not axes and values.ndim == 1 and len(values) > 1:
        is_component = math.isclose(np.linalg.norm(values), 1, rel_tol=1e-3)
        if is_component or is_centered(values):
            return [None, 0]
    return [None]


def is_centered(vectors: Array) -> bool:
    """Tells whether each column adds up to zero, as those of scores and z-scores do."""
    return bool((abs(vectors.sum(axis=0)) <= 1e-3 * abs(vectors).sum(axis=0)).all())


def _are_orthogonal(vectors: Array) -> bool:
    units = vectors / np.linalg.norm(vectors, axis=0)
    return bool(np.allclose(units.T @ units, np.eye(units.shape[1]), atol=0.01))


def pair_up(method: Method, one: Side, other: Side) -> list[Match]:
    """Pairs arrays of the same quantity, and then any others whose numbers are related."""
    mine, theirs = one.quantities or {}, other.quantities or {}
    free = _tied_or_null(mine.get("explained_variance"))
    found = [
        match(mine[name], theirs[name], name, method.axes[name], free)
        for name in mine
        if name in theirs
    ]
    matches = list(filter(None, found))
    names = {id(array): name for name, array in (*mine.items(), *theirs.items())}
    common = mine.keys() & theirs.keys()

    def is_left(array: NamedArray) -> bool:
        return names.get(id(array)) not in common and array.figures.values.size > 1

    rest = [list(filter(is_left, side.contents.arrays)) for side in (one, other)]
    is_lone = not matches and len(rest[0]) == len(rest[1]) == 1
    for first in rest[0]:
        for second in rest[1]:
            known = {names[id(each)] for each in (first, second) if id(each) in names}
            if len(known) > 1 or (matches and not known and first.figures.values.ndim < 2):
                continue
            name = next(iter(known), "")
            each = match(first, second, name, method.axes.get(name, ""), free)
            if each and (is_convincing(each) or (is_lone and _has_common_shape(first, second))):
                matches.append(each)
                rest[1].remove(second)
                break
    one.paired, other.paired = [each.first for each in matches], [each.second for each in matches]
    return matches


def is_convincing(each: Match) -> bool:
    return each.relation.kind != "none" and each.relation.bits >= CONVINCING_BITS


def _has_common_shape(first: NamedArray, second: NamedArray) -> bool:
    shapes = [[size for size in each.figures.values.shape if size > 1] for each in (first, second)]
    if len(shapes[0]) != len(shapes[1]):
        return False
    return len(shapes[0]) < 2 or bool({*shapes[0]} & {*shapes[1]})


def _tied_or_null(eigenvalues: NamedArray | None) -> Mask | None:
    if eigenvalues is None or eigenvalues.figures.is_rounded:
        return None
    values = eigenvalues.figures.values.ravel()
    equal = abs(np.diff(values)) <= 1e-12 * values.max()
    return np.asarray(
        np.append(equal, False) | np.append(False, equal) | (abs(values) <= 1e-12 * values.max())
    )


def describe(method: Method, each: Match, rows: int | None) -> tuple[str, list[str]]:
    """Returns how the first array relates to the second, and the causes that this shows."""
    relation = each.relation
    phrases: list[str] = []
    causes: list[str] = []
    if relation.kind not in ("equal", "factor"):
        phrase, cause = _of_kind(each)
        phrases.append(phrase)
        if cause:
            causes.append(cause)
    if relation.factor != 1:
        phrase, cause = _of_factor(method, each, rows)
        if relation.kind in _FUNCTIONS and "the second" in phrase:
            phrases = [phrase.replace("the second", _FUNCTIONS[relation.kind])]
        else:
            phrases.append(phrase)
        causes.append(cause)
    if relation.is_transposed:
        phrases.append("one is the transpose of the other")
        if not each.labels:  # Labels say which axis is which, so then it is no difference.
            causes.append("transposed")
    negated = np.flatnonzero(relation.factors < 0) + 1
    if each.has_signs and relation.kind in ("equal", "basis", "factor", "factors") and len(negated):
        verb = f"s {ranges(negated)} have" if len(negated) > 1 else f" {negated[0]} has"
        phrases.append(f"component{verb} the opposite sign")
        causes.append("sign")
    if each.is_reordered:
        phrases.append("the same labels stand in another order")
    if relation.is_single:
        phrases.append("they share the seven digits of float32, and no more")
        causes.append("float32")
    return "; ".join(phrases) or "equal", causes


def _numbers(values: Array) -> str:
    return ", ".join(f"{value:.5g}" for value in values[:5]) + (", …" if len(values) > 5 else "")


def _of_kind(each: Match) -> tuple[str, str]:
    relation = each.relation
    if relation.kind == "none":
        return _furthest_entry(each), ""
    if relation.kind == "factors":
        factors = _numbers(abs(relation.factors))
        return f"each vector has its own factor ({factors})", _scaling_of(each)
    if relation.kind == "shift":
        cause = "uncentered-scores" if each.axes == "nk" else "shifted-center"
        return f"each vector is shifted ({_numbers(relation.factors)})", cause
    if relation.kind == "order":
        return _of_order(each)
    if relation.kind == "arrangement":
        return _of_arrangement(relation)
    return {
        "basis": ("tied or null components have another basis", "basis"),
        "square": ("the first is the square of the second", "sdev"),
        "root": ("the first is the square root of the second", "sdev"),
        "running": ("the first is the running total of the second", "cumulative"),
        "steps": ("the second is the running total of the first", "cumulative"),
        "rotation": ("one is a rotation of the other, in the same subspace", "rotated"),
    }[relation.kind]


def _furthest_entry(each: Match) -> str:
    relation = each.relation
    difference = np.nan_to_num(abs(relation.first - relation.predicted), nan=np.inf)
    row, column = np.unravel_index(np.argmax(difference), difference.shape)
    values = f"{relation.first[row, column]:.8g} against {relation.predicted[row, column]:.8g}"
    if difference.size == 1:
        return values
    place = f"entry {row + 1:,}"
    if each.labels and row < len(each.labels):
        place = each.labels[row]
    if difference.shape[1] > 1:
        place += f" of vector {column + 1}"
    wrong = int(np.sum(difference > relation.tolerance))
    return (
        f"{wrong:,} of {difference.size:,} entries differ, in no simple way; "
        f"the furthest is {place}, {values}"
    )


def _of_order(each: Match) -> tuple[str, str]:
    vectors = each.relation.first
    if each.axes:
        are_components = "k" in each.axes
    elif vectors.shape[1] > 1:
        are_components = _are_orthogonal(vectors)
    else:
        are_components = _descends(vectors) or _descends(each.relation.second)
    if not are_components:
        return "they hold the same numbers in another order", "column-order"
    if (np.diff(each.relation.factors) == -1).all():
        return "their order is reversed", "ascending"
    return "the components stand in another order", "unsorted"


def _descends(vectors: Array) -> bool:
    return vectors.shape[1] == 1 and len(vectors) > 1 and bool((np.diff(vectors[:, 0]) <= 0).all())


def _of_arrangement(relation: Relation) -> tuple[str, str]:
    first, second = relation.first[:, :100_000], relation.second[:, :100_000] * relation.factor
    if np.allclose(np.sort(first[:3]), np.sort(second[:3])):
        is_image = first.shape[1] > 4 and math.isqrt(first.shape[1]) ** 2 == first.shape[1]
        return (
            "each row holds the same numbers in another order",
            "image-order" if is_image else "column-order",
        )
    if np.allclose(np.sort(first[:, :3], axis=0), np.sort(second[:, :3], axis=0)):
        is_image = len(first) > 1000 > first.shape[1] and math.isqrt(len(first)) ** 2 == len(first)
        return (
            "each column holds the same numbers in another order",
            "image-order" if is_image else "row-order",
        )
    return "they hold the same numbers in other places", "reshape-order"


def _scaling_of(each: Match) -> str:
    """One side's vectors may all have unit length or unit variance."""
    for vectors in (each.relation.first, each.relation.second):
        lengths = np.linalg.norm(vectors, axis=0)
        if np.allclose(lengths, 1, atol=0.01):
            are_scores = each.axes == "nk" or (not each.axes and is_centered(vectors))
            return "unit-scores" if are_scores else "loadings"
        if np.allclose(lengths**2, len(vectors) - 0.5, atol=0.7):
            return "whitened"
    return "component-scale"


def _of_factor(method: Method, each: Match, rows: int | None) -> tuple[str, str]:
    """A factor near 1 is Bessel's correction if it gives the number of rows, or a whole one."""
    factor, error = each.relation.factor, 2 * each.relation.factor_error
    is_hundredfold = math.isclose(max(factor, 1 / factor), 100, rel_tol=max(error, 1e-9))
    if is_hundredfold and each.axes in ("k", ""):
        return "one is in percent", "percent"
    if method.name_of_factor and (
        named := method.name_of_factor(abs(factor), max(error, 1e-12), rows)
    ):
        return f"the first is {factor:.7g} times the second: {named[0]}", named[1]
    quotient = "(n−1)/n" if abs(factor) < 1 else "n/(n−1)"
    powers = {1: quotient, 2: f"√({quotient})"}
    is_variance = each.quantity in ("variance", "covariance", "explained_variance")
    if is_variance and each.relation.kind != "root":
        del powers[2]
    elif each.quantity:
        del powers[1]
    for power, formula in powers.items():
        ratio = min(abs(factor), 1 / abs(factor)) ** power
        n = rows or (round(1 / (1 - ratio)) if ratio < 1 else 0)
        # Without the number of rows, the factor must be sharp enough to give one whole number.
        is_sharp = rows or (n * n * power * each.relation.factor_error < 2 and each.quantity)
        if n > 2 and is_sharp and abs(ratio - (n - 1) / n) <= power * error:
            size = f"{abs(factor - 1) * 100:.2g}% {'above' if factor > 1 else 'below'}"
            cause = "cov-divisor-n" if _comes_from_covariance(each) else "std-divisor-n"
            return f"the first is {size} the second: {formula} for n = {n:,}", cause
    return f"the first is {factor:.7g} times the second", "constant-factor"


def _comes_from_covariance(each: Match) -> bool:
    if each.axes:
        return each.axes in ("pp", "k", "kp")
    values = each.relation.first
    if len(values) == values.shape[1] > 1:
        return bool(np.allclose(values, values.T))
    return len(values) > 2 and (_descends(values) or _descends(values[::-1]))


def to_pair(method: Method, each: Match, rows: int | None) -> Pair:
    relation, (detail, causes) = each.relation, describe(method, each, rows)

    def sample(values: Array) -> list[list[float]]:
        return list(np.nan_to_num(values[:SAMPLE, :4]).tolist())

    return Pair(
        quantity=each.quantity,
        a=each.first.name,
        b=each.second.name,
        a_place=each.first.place,
        b_place=each.second.place,
        agree=relation.kind in ("equal", "basis") and "transposed" not in causes,
        relation=relation.kind,
        detail=detail,
        causes=causes,
        reordered=each.is_reordered,
        shape=relation.first.shape,
        labels=list((each.labels or ())[:SAMPLE]),
        a_values=sample(relation.first),
        b_values=sample(relation.second),
        b_reconciled=sample(relation.predicted),
    )


def accept_labelled_root(each: Match, pair: Pair) -> None:
    """Standard deviations that are labelled as such agree with their squares."""
    if each.quantity != "explained_variance" or pair.causes != ["sdev"]:
        return
    labelled = [bool(_SDEV.search(own_heading(array.name))) for array in (each.first, each.second)]
    if labelled == [pair.relation == "root", pair.relation == "square"]:
        pair.agree, pair.causes = True, []
        pair.detail = "equal, once the standard deviations are squared"


def shortened(figures: Figures) -> Figures:
    """Returns a corner of a large array, on which most pairs can be ruled out."""
    if figures.values.ndim == 1:
        return figures.take(slice(10_000))
    return figures.take((slice(100),) * figures.values.ndim)
