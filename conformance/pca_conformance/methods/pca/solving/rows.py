"""Solving for the rows that were used, and for their order."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pca_conformance.methods.pca.causes.inputs import ROW_ORDER, ROWS_DROPPED
from pca_conformance.methods.pca.solving.observed import Observed, unit_columns
from pca_conformance.methods.pca.solving.proposal import (
    NAMED_BITS,
    Described,
    Input,
    Proposal,
    named,
    plain_divisors,
    safe,
    variant,
)
from pca_conformance.methods.pca.solving.scales import regression
from pca_conformance.methods.pca.stages import read
from pca_conformance.numerics.figures import Array, Index

MOST_DROPPED = 8
"""At most so many rows are sought one by one."""
_TRIED_AT_ONCE = 12
_MOST_EQUATIONS = 200


def _misfit(x: Array, observed: Observed, kept: Index) -> float:
    if len(kept) < 3:
        return np.inf
    y = x[kept]
    return min(observed.misfit(y, divisors, kept) for divisors in plain_divisors(y))


def dropped_rows(
    given: Input, observed: Observed, labels: Sequence[str] | None
) -> Iterator[Proposal]:
    x, n = given.x, len(given.x)
    by_rule = (
        _by_rule(x, observed)
        if not given.is_huge
        else [(np.arange(1, n), ""), (np.arange(n - 1), "")]
    )
    found = itertools.chain(by_rule, ((kept, "") for kept in _solved(x, observed)))
    for kept, rule in found:
        if len(kept) == n or (misfit := _misfit(x, observed, kept)) > 0.05:
            continue
        dropped = np.setdiff1d(np.arange(n), kept)
        bits = NAMED_BITS + math.log2(n) * (1 if rule else len(dropped))
        is_header = dropped.tolist() == [0] and not labels
        rule = ", as when a file without a header is read with one" if is_header else rule
        step = Described(
            lambda x, kept=kept: x[kept],
            f"It leaves out {'row' if len(dropped) == 1 else f'{len(dropped):,} rows:'} "
            f"{named(dropped, labels)}{rule}.",
        )
        change = variant(ROWS_DROPPED, {read.ROWS_USED: step}, bits, is_mistake=is_header)
        yield Proposal(misfit, replace(given.then(x[kept], change), rows=kept))


def _by_rule(x: Array, observed: Observed) -> Iterator[tuple[Index, str]]:
    n, every = len(x), np.arange(len(x))
    counts = {n - 1, n - 2, n // 2, *(int(n * share) for share in (0.7, 0.75, 0.8, 0.9))}
    counts |= {n // size * size for size in (8, 10, 16, 32, 50, 64, 100, 128, 256, 512, 1000, 1024)}
    counts |= {size for size in (50, 100, 500, 1000, 10_000) if size < n}
    if observed.has_rows:
        counts.add(len(observed.values))
    for count in sorted((count for count in counts if 0 < count < n), reverse=True):
        yield every[:count], ", at the end" if count < n - 1 else ""
        yield every[-count:], ", at the start" if count < n - 1 else ""
    z = abs(x - x.mean(axis=0)) / safe(x.std(axis=0))
    for limit in (3, 2, 2.5, 4):
        yield np.flatnonzero(z.max(axis=1) < limit), f", which have a z-score beyond {limit}"
    low, high = np.percentile(x, [25, 75], axis=0)
    inside = (x >= low - 1.5 * (high - low)) & (x <= high + 1.5 * (high - low))
    yield (
        np.flatnonzero(inside.all(axis=1)),
        ", which lie 1.5 interquartile ranges outside a quartile",
    )
    yield np.flatnonzero((x != 0).all(axis=1)), ", which hold a zero"
    if x.size < 10**6:
        yield np.sort(np.unique(x, axis=0, return_index=True)[1]), ", which repeat earlier rows"


def _solved(x: Array, observed: Observed) -> Iterator[Index]:
    n, values = len(x), observed.values
    if observed.has_rows and n / 2 <= len(values) < n and n * (n - len(values)) < 10**6:
        yield from (_subsequence(values[:, :2], each) for each in _approximations(x, observed))
    for divisors in plain_divisors(x):
        if (system := _linear_system(x, observed, divisors)) is not None:
            yield from _sparse_solutions(x, observed, *system)
    if n * x.size < 2 * 10**6:  # Otherwise each row is left out in turn.
        every = np.arange(n)
        yield np.delete(
            every, np.argmin([_misfit(x, observed, np.delete(every, at)) for at in every])
        )


def _approximations(x: Array, observed: Observed) -> Iterator[Array]:
    """Yields the leading columns that all the rows would give, with each choice of signs."""
    centered, width = x - x.mean(axis=0), min(2, observed.values.shape[1], x.shape[1])
    if observed.name == "z":
        yield centered[:, :width]
        return
    for divisors in plain_divisors(x) if min(x.shape) <= 400 else ():
        left = np.linalg.svd(centered / divisors, full_matrices=False)[0][:, :width]
        yield from (left * signs for signs in itertools.product((1, -1), repeat=width))


def _subsequence(given: Array, whole: Array) -> Index:
    """Finds the rows of `whole`, in their order, that are nearest to the given ones."""
    given, whole = (
        (each - each.mean(axis=0)) / safe(each.std(axis=0))
        for each in (given[:, : whole.shape[1]], whole)
    )
    spare = len(whole) - len(given)
    # costs[i, s] is the least cost of the first rows, if s rows have been skipped before row i.
    costs = np.zeros((len(given) + 1, spare + 1))
    for at, row in enumerate(given):
        costs[at + 1] = np.minimum.accumulate(costs[at]) + abs(
            whole[at : at + spare + 1] - row
        ).sum(axis=1)
    kept = np.arange(len(given))
    for at in kept[::-1].copy():
        spare = int(np.argmin(costs[at + 1, : spare + 1]))
        kept[at] += spare
    return kept


def _linear_system(
    x: Array, observed: Observed, divisors: Array | float
) -> tuple[Array, Array] | None:
    """Returns each row's effect, and the total effect that the dropped rows must add up to.

    With the right rows left out, the scatter matrix S has the given eigenvectors V. So the part of
    S·V that points elsewhere is the sum of what those rows add to it.
    """
    values = observed.values
    if observed.name == "mean" and len(values) == x.shape[1]:
        return (x - values) / safe(x.std(axis=0)), len(x) * (x.mean(axis=0) - values) / safe(
            x.std(axis=0)
        )
    if x.size * 5 > 10**7 or observed.name not in ("components", "scores"):
        return None
    prepared, vectors = (x - x.mean(axis=0)) / divisors, None
    if observed.name == "components":
        vectors = values.T if values.shape[1] == x.shape[1] else values
    elif observed.name == "scores" and len(values) == len(x):
        vectors = regression(prepared, values)
    if vectors is None or len(vectors) != x.shape[1]:
        return None
    vectors = unit_columns(vectors[:, :5])
    along = prepared @ vectors
    # If the columns were scaled, each row also changes the divisors a little.
    products = prepared[:, :, None] * along[:, None, :]
    if np.ndim(divisors):
        moved, squares = products.sum(axis=0), prepared**2 / len(x) / 2
        products = (
            products
            - squares[:, :, None] * moved
            - np.einsum(
                "ma,mb,nbk->nak", prepared, prepared, squares[:, :, None] * vectors, optimize=True
            )
        )
    lengths = np.einsum("nak,ak->nk", products, vectors)
    effects = (products - lengths[:, None, :] * vectors) / np.linalg.norm(along, axis=0)
    scatter = prepared.T @ along
    total = (scatter - np.sum(scatter * vectors, axis=0) * vectors) / np.linalg.norm(along, axis=0)
    return effects.reshape(len(x), -1), total.ravel()


def _sparse_solutions(
    x: Array, observed: Observed, effects: Array, total: Array
) -> Iterator[Index]:
    """Searches for a few rows whose effects add up to the total. It grows the best sets."""
    if effects.shape[1] > _MOST_EQUATIONS:  # Some of the equations are enough to tell the rows.
        some = np.linspace(0, effects.shape[1] - 1, _MOST_EQUATIONS).astype(int)
        effects, total = effects[:, some], total[some]
    left, sizes, right = np.linalg.svd(effects, full_matrices=False)
    useful = sizes > 1e-6 * sizes[0]
    effects, total = left[:, useful], (right @ total / sizes)[useful]  # Now no direction dominates.
    lengths, best = np.sum(effects**2, axis=1), {frozenset[int](): 0.0}
    for _ in range(min(MOST_DROPPED, len(x) // 3)):
        grown: dict[frozenset[int], float] = {}
        for dropped in best:
            rest = total - effects[list(dropped)].sum(axis=0)
            left_over = rest @ rest - 2 * effects @ rest + lengths
            left_over[list(dropped)] = np.inf
            grown |= {
                dropped | {int(at)}: float(left_over[at])
                for at in np.argsort(left_over)[:_TRIED_AT_ONCE]
            }
        best = dict(sorted(grown.items(), key=lambda item: item[1])[: 3 * _TRIED_AT_ONCE])
        close = [
            dropped for dropped, left_over in best.items() if left_over < 0.1 * (total @ total)
        ]
        yield from (np.delete(np.arange(len(x)), list(dropped)) for dropped in close[:3])


def reordered_rows(given: Input, observed: Observed) -> Iterator[Proposal]:
    x, values = given.x, observed.values
    if not observed.has_rows or len(values) != len(x) or values.shape[1] < 2 or len(x) > 5000:
        return
    theirs = unit_columns(values[:, :2] - values[:, :2].mean(axis=0))
    for ours in map(unit_columns, _approximations(x, observed)):
        if (
            ours.shape != theirs.shape
            or np.linalg.norm(np.sort(ours, axis=0) - np.sort(theirs, axis=0)) > 0.02
        ):
            continue
        order, free = np.zeros(len(x), dtype=np.intp), np.zeros(len(x))
        for at, row in enumerate(theirs):
            order[at] = np.argmin(abs(ours - row).sum(axis=1) + free)
            free[order[at]] = np.inf
        if (order != np.arange(len(x))).any():
            shown = ", ".join(str(at + 1) for at in order[:8])
            text = f"Its rows are the data's rows {shown}{', …' if len(x) > 8 else ''}."
            step = Described(lambda x, order=order: x[order], text)
            change = variant(
                ROW_ORDER,
                {read.ROW_ORDER: step},
                NAMED_BITS + math.lgamma(len(x) + 1) / math.log(2),
            )
            yield Proposal(
                float(np.linalg.norm(theirs - ours[order])), given.then(x[order], change)
            )
