"""Solving for the columns that were used, and for their order."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from pca_conformance.methods.pca.causes.inputs import COLUMN_ORDER, COLUMNS_DROPPED
from pca_conformance.methods.pca.solving.observed import Observed, unit_columns
from pca_conformance.methods.pca.solving.proposal import (
    NAMED_BITS,
    Described,
    Input,
    Proposal,
    named,
    plain_divisors,
    statistics,
    variant,
)
from pca_conformance.methods.pca.solving.scales import regression
from pca_conformance.methods.pca.stages import read
from pca_conformance.numerics.figures import Array, Index

_ROUND_COUNTS = (10, 20, 25, 30, 50, 100, 200, 250, 300, 500, 1000, 2000, 3000, 5000)
_MOST_TRIED_SINGLY = 60


def dropped_columns(
    given: Input, observed: Observed, labels: Sequence[str] | None
) -> Iterator[Proposal]:
    x, p = given.x, given.x.shape[1]
    by_variance, seen = np.argsort(-statistics(x)[1], kind="stable"), set()
    for kept in _candidates(given, observed, by_variance):
        if not 0 < len(kept) < p or kept.tobytes() in seen:
            continue
        seen.add(kept.tobytes())
        y = np.take(x, kept, axis=1)
        misfit = min(observed.misfit(y, divisors) for divisors in plain_divisors(y))
        if misfit > 0.05:
            continue
        if observed.name == "scores" and (weights := regression(y, observed.values)) is not None:
            # A column of small variance hardly moves the leading scores, but it enters the last.
            rest = observed.values - y[: len(observed.values)] @ weights
            misfit += float(np.linalg.norm(rest.std(axis=0) / observed.values.std(axis=0)))
        elif observed.name == "scores" and regression(x, observed.values) is not None:
            continue
        left_out = np.setdiff1d(np.arange(p), kept)
        bits = NAMED_BITS + min(p, len(left_out) * math.log2(p))
        noun = "column" if len(left_out) == 1 else "the columns"
        text = f"It leaves out {noun} {named(left_out, labels)}."
        if set(kept) == set(by_variance[: len(kept)]) and len(left_out) > 2:
            text, bits = (
                f"It uses only the {len(kept):,} columns of largest variance.",
                NAMED_BITS + math.log2(p),
            )
        step = Described(lambda x, kept=kept: x[:, kept], text)
        yield Proposal(misfit, given.then(y, variant(COLUMNS_DROPPED, {read.COLUMNS: step}, bits)))


def _candidates(given: Input, observed: Observed, by_variance: Index) -> Iterator[Index]:
    x = given.x
    every, values = np.arange(x.shape[1]), observed.values
    counts: Sequence[int] = [count for count in _ROUND_COUNTS if count < len(every)]
    if observed.name in ("components", "z", "covariance", "std", "variance", "mean"):
        counts = [size for size in values.shape if size < len(every)]
        yield from (part for count in counts for part in (every[:count], every[-count:]))
    elif observed.name == "scores" and len(values) == len(x) and not given.is_huge:
        counts = [
            _best_count(x[:, by_variance], values, each)
            for each in plain_divisors(x[:, by_variance])
        ]
    for count in counts:
        yield np.sort(by_variance[:count])
        if observed.name != "scores":  # Scores do not show the order of the columns.
            yield by_variance[:count]
    if len(every) <= _MOST_TRIED_SINGLY:
        yield from (np.delete(every, at) for at in every)
        yield from (
            part for count in range(2, len(every) - 1) for part in (every[:count], every[-count:])
        )
    if observed.name == "scores" and (weights := regression(x, values)) is not None:
        # A column that was not used has no weight in any score.
        weight = np.linalg.norm(unit_columns(weights * x.std(axis=0)[:, None]), axis=1)
        order = np.argsort(-weight)
        gaps = -np.diff(np.log(weight[order] + 1e-16))
        yield from (np.sort(order[: at + 1]) for at in np.argsort(-gaps)[:2])


def _best_count(ordered: Array, scores: Array, divisors: Array | float) -> int:
    """Tests for every m at once whether the first scores belong to the first m columns."""
    prepared, first = (
        (ordered - ordered.mean(axis=0)) / divisors,
        unit_columns(scores - scores.mean(axis=0))[:, 0],
    )
    moved = np.cumsum(prepared * (first @ prepared), axis=1)
    return (
        int(
            np.nanargmin(np.append(np.linalg.norm(unit_columns(moved) - first[:, None], axis=0), 9))
        )
        + 1
    )


def reordered_columns(
    given: Input, observed: Observed, labels: Sequence[str] | None
) -> Iterator[Proposal]:
    x, p = given.x, given.x.shape[1]
    if p > 2000 or min(x.shape) > 400:
        return
    for theirs, ours, is_square in _profiles(x, observed):
        distances = (
            np.sum(theirs**2, axis=0)[:, None] - 2 * theirs.T @ ours + np.sum(ours**2, axis=0)
        )
        order = distances.argmin(axis=1)
        if len(set(order)) < p or (order == np.arange(p)).all():
            continue
        shown = ", ".join(labels[at] if labels else str(at + 1) for at in order[:12])
        text = f"Its variables stand in the order {shown}{', …' if p > 12 else ''}."
        if is_square:
            text += (
                " If the eigenvectors are unsorted too, the sort was applied to the rows of their "
                "matrix and not to its columns."
            )
        step = Described(lambda x, order=order: x[:, order], text)
        change = variant(
            COLUMN_ORDER, {read.COLUMNS: step}, NAMED_BITS + math.lgamma(p + 1) / math.log(2)
        )
        yield Proposal(
            float(np.linalg.norm(theirs - ours[:, order]) / np.linalg.norm(theirs)),
            given.then(x[:, order], change),
        )


def _profiles(x: Array, observed: Observed) -> Iterator[tuple[Array, Array, bool]]:
    """Yields the given and the true numbers, with a column for each variable."""
    values, p, centered = observed.values, x.shape[1], x - x.mean(axis=0)
    if observed.name == "z" and values.shape[1] == p and len(values) <= len(x):
        yield unit_columns(values), unit_columns(centered[: len(values)]), False
    elif observed.name in ("mean", "std") and len(values) == p:
        true = x.mean(axis=0) if observed.name == "mean" else x.std(axis=0)
        yield unit_columns(values[:, None]).T, unit_columns(true[:, None]).T, False
    elif observed.name == "components":
        for divisors in plain_divisors(x):
            true = abs(np.linalg.svd(centered / divisors, full_matrices=False)[2])
            for way in (abs(unit_columns(each)).T for each in (values.T, values) if len(each) == p):
                if len(way) == len(true) == p:  # All are there, so their order need not be right.
                    yield np.sort(way, axis=0), np.sort(true, axis=0), True
                elif len(way) <= len(true):
                    yield way, np.asarray(true[: len(way)], dtype=float), False
