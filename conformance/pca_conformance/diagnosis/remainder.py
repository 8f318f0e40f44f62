"""What can still be said of a result that no causes reproduce."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pca_conformance.core.cause import Stack
from pca_conformance.core.checks import AXIS_NAMES, ranges, to_check
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.method import Method
from pca_conformance.core.progress import say
from pca_conformance.diagnosis.search import BITS_PER_CAUSE, Search
from pca_conformance.numerics.comparison import Comparison
from pca_conformance.numerics.figures import Mask, ShapeError

SPARE_BITS = 25
"""A cause that explains only a part must reproduce so many bits more than it costs."""


@dataclass(frozen=True)
class Remainder:
    stack: Stack
    """These causes are established by the part that they do reproduce."""
    agreeing: list[str]
    differing: str
    """This is the first quantity that still differs."""
    text: str


def find_remainder(method: Method, tester: HypothesisTester) -> Remainder:
    say("Describing what differs")
    merits: dict[Hashable, float] = {}

    def merit(stack: Stack) -> float:
        """Adds up the shares of entries that are reproduced, where those are most of a quantity."""
        keys = {name: tester.key(name, tester.recipe(name, stack)) for name in tester.names}
        for name, key in keys.items():
            if key not in merits:
                is_plausible = method.is_plausible(tester, name, stack)
                merits[key] = _reproduced(tester, name, stack) if is_plausible else 0.0
        return sum(merits[key] for key in keys.values()) - 1e-3 * len(stack)

    stack = max(_partial_stacks(method, tester), key=merit)
    agreeing = [name for name in tester.names if tester.fit(name, stack).holds]
    if agreeing == list(tester.names):
        vaguest = min(tester.failing or agreeing, key=lambda name: tester.fit(name, stack).bits)
        text = f"Nothing else differs, but the data then hardly determines {vaguest}."
        return Remainder(stack, [name for name in agreeing if name != vaguest], vaguest, text)
    differing = next(name for name in tester.names if name not in agreeing)
    before = [
        name
        for name in agreeing
        if tester.names.index(name) < tester.names.index(differing) and tester.quantities[name].axes
    ]
    sentences = [f"Everything up to {before[-1]} agrees."] if before else []
    try:
        comparison = tester.comparison(differing, stack)
        detail = next(
            (
                check.detail
                for check in map(to_check, tester.comparisons(differing, stack))
                if check.detail
            ),
            "",
        )
        sentences += [f"{differing}: {detail}.", _pattern(comparison)]
    except ShapeError as error:
        sentences.append(f"{differing} {error}.")
    return Remainder(stack, agreeing, differing, " ".join(filter(None, sentences)))


def _partial_stacks(method: Method, tester: HypothesisTester) -> Iterator[Stack]:
    """Yields no causes, then those that explain all but some quantities, then the most usual."""
    yield ()
    stack: Stack = ()
    for count, name in enumerate(tester.names[:-1], 1):
        if not tester.fit(name, stack).holds:
            stack = _explaining(method, tester, tester.names[:count])
            if not stack:
                break  # A longer part holds this one, so nothing explains it either.
            yield stack
    for name in tester.failing[1:]:
        if not tester.fit(name, stack).holds:
            yield _explaining(method, tester, [name])
    yield from method.usual_stacks(tester)


def _explaining(method: Method, tester: HypothesisTester, names: list[str]) -> Stack:
    """Returns the causes that these quantities alone establish, if there are any."""
    part = replace(tester, unchecked=[name for name in tester.result.figures if name not in names])
    is_large = tester.asked.data.is_large
    search = Search(method, part, leaves_alone=lambda choice: is_large and choice.costly)
    for stack in search.search_briefly()[:1]:
        bits = sum(part.fit(name, stack).bits for name in part.failing)
        if bits >= SPARE_BITS + BITS_PER_CAUSE * len(stack):
            return stack
    return ()


def _reproduced(tester: HypothesisTester, name: str, stack: Stack) -> float:
    if tester.fit(name, stack).holds:
        return bool(tester.fit(name, stack).bits)
    try:
        comparison = tester.comparison(name, stack)
    except ShapeError:
        return 0.0
    is_precise = comparison.given.rounding_errors < 1e-3 * abs(comparison.values)
    sharp = ~_wrong_entries(comparison) & is_precise
    is_narrow = np.max(comparison.bound / comparison.scale) < 1e-3
    if sharp.mean() >= 0.5 and sharp.sum() >= 4 + len(stack) and is_narrow:
        return float(sharp.mean() - 0.25)
    return 0.0


def _wrong_entries(comparison: Comparison) -> Mask:
    bound = (
        comparison.bound
        if comparison.axis is None
        else np.expand_dims(comparison.bound, comparison.axis)
    )
    return np.asarray(abs(comparison.difference()) > bound)


def _pattern(comparison: Comparison) -> str:
    """Says whether the wrong entries lie in a few rows, or in a few columns."""
    wrong = _wrong_entries(comparison)
    if wrong.ndim != len(comparison.axes) or not wrong.any():
        return ""
    shares = [
        wrong.any(axis=1 - at).mean() if wrong.ndim == 2 else wrong.mean()
        for at in range(wrong.ndim)
    ]
    if wrong.ndim and min(shares) <= 0.5:
        at = int(np.argmin(shares))
        places = np.flatnonzero(wrong.any(axis=1 - at) if wrong.ndim == 2 else wrong) + 1
        noun = AXIS_NAMES[comparison.axes[at]]
        return (
            f"Only {noun}s {ranges(places)} differ."
            if len(places) > 1
            else f"Only {noun} {places[0]} differs."
        )
    size = np.linalg.norm(np.nan_to_num(comparison.difference(), posinf=0)) / np.linalg.norm(
        np.nan_to_num(comparison.values)
    )
    return (
        f"The difference is spread over the whole, and is {size:.2g} of its size."
        if np.isfinite(size)
        else ""
    )
