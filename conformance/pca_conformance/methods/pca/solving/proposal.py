"""What the solvers share: a matrix that may have gone into the PCA, and the causes that give it."""

import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pca_conformance.core.cause import Cause, CauseVariant, Stack
from pca_conformance.core.checks import ranges
from pca_conformance.core.recipe import LARGE, Changes
from pca_conformance.numerics.figures import Array, Index, ShapeError

NAMED_BITS = 8
"""Choosing one of the known forms of a cause costs so many bits of evidence."""
FITTED_BITS = 12
"""Each number that is solved for costs so many."""


@dataclass(frozen=True, eq=False)
class Described:
    """A function that a choice takes, with the sentence that the report gives for it."""

    function: Callable[..., Any]
    text: str

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)


@dataclass(frozen=True)
class Input:
    """A matrix, and the causes that make it out of the data."""

    x: Array
    stack: Stack = ()
    alternatives: Sequence[Stack] = ()
    """These give multiples of the same matrix, as the bases of a logarithm do."""
    rows: Index | None = None

    @property
    def is_huge(self) -> bool:
        """Each proposal then takes long to try, so only the commonest are made."""
        return self.x.size > 16 * LARGE or min(self.x.shape) > 400

    def then(self, x: Array, *variants: CauseVariant) -> "Input":
        others = [(*each, *variants) for each in self.alternatives]
        return replace(self, x=x, stack=(*self.stack, *variants), alternatives=others)


@dataclass(frozen=True)
class Proposal:
    misfit: float
    input: Input


def variant(
    cause: Cause,
    changes: Changes,
    bits: float = NAMED_BITS,
    *,
    is_mistake: bool = False,
    unaffected: Iterable[str] = (),
) -> CauseVariant:
    """A form of a legitimate choice can still be a mistake, as dividing by the variance is."""
    cause = replace(cause, kind="defect") if is_mistake else cause
    return CauseVariant(changes, cause, bits, unaffected=frozenset(unaffected))


def safe(divisors: Array) -> Array:
    """A constant column is divided by 1."""
    return np.where(divisors > 0, divisors, 1.0)


class _LastStatistics(threading.local):
    of: "Callable[[], Array | None]" = staticmethod(lambda: None)
    mean_and_std: tuple[Array, Array]


_LAST = _LastStatistics()


def statistics(x: Array) -> tuple[Array, Array]:
    """Returns the means, and the stds with divisor n. Those of the last matrix are remembered."""
    if _LAST.of() is not x:
        mean = np.ones(len(x)) @ x / len(x)
        squares = np.einsum("ij,ij->j", x, x) / len(x)
        # Squares about zero are quickest, and keep enough digits unless the mean dwarfs the std.
        is_accurate = x.size > LARGE / 8 and (mean**2 <= (1 - 1e-6) * squares).all()
        std = np.sqrt(squares - mean**2) if is_accurate else x.std(axis=0)
        _LAST.of, _LAST.mean_and_std = weakref.ref(x), (mean, std)
    return _LAST.mean_and_std


def plain_divisors(x: Array) -> list[Array | float]:
    """The PCA of any input may be that of its covariance or that of its correlation."""
    return [1.0, safe(statistics(x)[1])]


def listed(values: Array, most: int = 12) -> str:
    return ", ".join(f"{value:.5g}" for value in values[:most]) + (
        ", …" if len(values) > most else ""
    )


def named(index: Index, labels: Sequence[str] | None) -> str:
    """Names rows or columns by their labels, or else by their numbers."""
    if not labels:
        return ranges(np.sort(index) + 1)
    more = f" and {len(index) - 6:,} more" if len(index) > 6 else ""
    return ", ".join(labels[at] for at in index[:6]) + more


def one_per_column(values: Array, count: int) -> Array:
    """What was solved for fits no other layout of the data."""
    if len(values) != count:
        raise ShapeError(f"has {len(values)} columns, and not {count}")
    return values
