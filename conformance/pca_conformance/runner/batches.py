"""The cases that put a fixture's rows to a streaming implementation a batch at a time."""

from collections.abc import Collection
from dataclasses import replace

from msgspec import structs

from pca_conformance.core.request import MergeOrder
from pca_conformance.fixtures import Case, Fixture

MOST_BATCHES = 400
"""The batches of a long fixture are made larger, so that it has about this many at most."""

_PLANS: dict[str, tuple[tuple[int, ...], MergeOrder | None]] = {
    "uneven batches": ((3, 7, 2, 5), None),
    "single rows": ((1,), None),
    "a single row between batches": ((4, 1, 6), None),
    "merged forward": ((2, 5, 1, 3), "forward"),
    "merged backward": ((5, 2, 3), "backward"),
    "merged as a tree": ((3, 2, 4, 1), "tree"),
}


def in_batches(fixture: Fixture, case: Case, n: int, keywords: Collection[str]) -> list[Case]:
    """Returns the same case in each way of streaming. A generated fixture takes one of the ways."""
    if "batch_sizes" not in keywords or n < 3:
        return []
    cases = []
    for name, (sizes, order) in _PLANS.items():
        if order is None or "merge_order" in keywords:
            factor = 1 + n * len(sizes) // sum(sizes) // MOST_BATCHES
            sizes = tuple(
                min(size if size == 1 < len(sizes) else size * factor, n - 1) for size in sizes
            )
            options = structs.replace(case.options, batch_sizes=sizes, merge_order=order)
            cases.append(
                replace(case, name=f"{case.name}, {name}", options=options, properties=False)
            )
    return [cases[(n + len(fixture.name)) % len(cases)]] if fixture.is_generated else cases
