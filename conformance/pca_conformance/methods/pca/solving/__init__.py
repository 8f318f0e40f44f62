"""Solving for what went into a PCA. Each proposal is then tested like any other hypothesis."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from pca_conformance.core.cause import Stack
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.methods.pca.solving import centers, columns, entries, rows, scales, z_scores
from pca_conformance.methods.pca.solving.batches import merged_wrongly, with_one_batch
from pca_conformance.methods.pca.solving.clipping import clipped
from pca_conformance.methods.pca.solving.eigenvector_rows import eigenvector_rows
from pca_conformance.methods.pca.solving.factors import with_factors
from pca_conformance.methods.pca.solving.observed import MOST_DECOMPOSED, Observed
from pca_conformance.methods.pca.solving.proposal import Input, Proposal, plain_divisors
from pca_conformance.methods.pca.stages import read

WORST_MISFIT = 0.02
"""Two printed digits leave a misfit below this."""
RIGHT_INPUT = 1e-11
"""Below this misfit, the data went in as it is."""
MOST_TESTED = 6
"""So many of the best proposals of each round are tested in full."""


def propose(tester: HypothesisTester) -> Iterator[Stack]:
    """Yields stacks of solved causes. Those with fewer unknowns come first."""
    yield from with_factors(tester)
    matrix, observed = read.matrix(tester.recipe()), Observed.of(tester)
    if observed is None or matrix.is_streamed or matrix.missing_mask is not None:
        return
    data = Input(np.asarray(matrix.values, dtype=float))
    worst, rounds = WORST_MISFIT, _rounds(data, observed, tester)
    if tester.asked.data.is_large and tester.quantities[observed.name].source not in (
        "columns",
        "matrix",
    ):
        # Only a proposal that fits much better than the data as it is can be worth a decomposition.
        is_unmeasured = tester.result.axes[observed.name] == "k" and data.x.size > MOST_DECOMPOSED
        plain = 0.0 if is_unmeasured else next(as_they_are([data], observed)).misfit
        if plain < RIGHT_INPUT:
            rounds = iter(
                [centers.named_centers(data, observed), centers.solved_shift(data, observed)]
                if _is_shifted(observed)
                else []
            )
        elif not _is_shifted(observed):  # The misfit does not see a shift of the scores.
            worst = min(worst, plain / 3)
    yield from best_of(rounds, worst)


def best_of(rounds: Iterable[Iterator[Proposal]], worst: float = WORST_MISFIT) -> Iterator[Stack]:
    for proposals in rounds:
        # Among proposals that fit alike, the one that was made first has the fewest unknowns.
        try:
            close = [each for each in proposals if each.misfit < worst]
        except np.linalg.LinAlgError:  # These numbers, such as a column of zeros, solve nothing.
            continue
        close.sort(key=lambda each: round(np.log2(each.misfit + 1e-7)))
        for each in close[:MOST_TESTED]:
            yield from (each.input.stack, *each.input.alternatives)


def _is_shifted(observed: Observed) -> bool:
    values = observed.values
    return (
        observed.name == "scores" and (abs(values.mean(axis=0)) > 1e-3 * values.std(axis=0)).any()
    )


def as_they_are(inputs: Iterable[Input], observed: Observed) -> Iterator[Proposal]:
    for each in inputs:
        yield Proposal(min(observed.misfit(each.x, d) for d in plain_divisors(each.x)), each)


def _logarithms(data: Input) -> Iterator[Input]:
    """Counts are commonly scaled to one sum first."""
    count = 1 if data.is_huge else None
    yield from islice(entries.transformed(data, only_usual=True), count)
    if data.x.min() >= 0 and (summed := next(entries.row_normalized(data), None)):
        for multiple in islice(
            entries.each_multiple(summed, data.x), *((1, 4) if count else (None,))
        ):
            yield from islice(entries.transformed(multiple, only_usual=True), count)


def _rounds(
    data: Input, observed: Observed, tester: HypothesisTester
) -> Iterator[Iterator[Proposal]]:
    dataset, is_large = tester.asked.data.dataset, tester.asked.data.is_large
    has_z = "z" in tester.failing and tester.result.figures["z"].values.ndim == 2

    def scaled(each: Input) -> Iterator[Proposal]:
        return (
            z_scores.from_z_scores(each, tester) if has_z else scales.named_scalers(each, observed)
        )

    if tester.asked[read.BATCH_SIZES]:  # All else has been checked in one batch.
        yield with_one_batch(data, observed, tester.asked)
        yield merged_wrongly(data, observed, tester)
        return
    yield scaled(data)
    yield scales.scaled_otherwise_for_scores(data, observed, tester)
    yield as_they_are(entries.transformed(data, only_usual=data.is_huge), observed)
    yield as_they_are(entries.row_normalized(data), observed)
    yield columns.dropped_columns(data, observed, dataset.columns)
    yield clipped(data, observed, tester)
    yield rows.dropped_rows(data, observed, dataset.row_labels)
    if not data.is_huge or tester.quantities[observed.name].source == "columns":
        yield merged_wrongly(data, observed, tester)
    # The scores do not show the order of the columns.
    by_variables = Observed.of(tester, without="scores") or observed
    yield columns.reordered_columns(data, by_variables, dataset.columns)
    yield rows.reordered_rows(data, observed)
    yield eigenvector_rows(data, by_variables)
    if not has_z and not data.is_huge:
        yield centers.named_centers(data, observed)

    def after(each: Input) -> Iterator[Proposal]:
        """Each logarithm is computed once, for all that commonly follows it."""
        if len(each.stack) > 1:
            yield from as_they_are([each], observed)
        yield from columns.dropped_columns(each, observed, dataset.columns)
        if len(each.stack) == 1 and not data.is_huge:
            yield from scaled(each)
        if len(each.stack) == 1 or not is_large:
            yield from clipped(each, observed, tester)

    yield from map(after, _logarithms(data))
    if not is_large:
        yield as_they_are(entries.with_solved_offset(data, observed), observed)
    yield scales.solved_scales(data, observed, tester)
    yield centers.solved_shift(data, observed)
