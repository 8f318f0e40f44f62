"""Feeding an estimator a batch at a time, and merging the estimators of several batches."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from pca_conformance.core.request import MergeOrder

FEEDING_METHODS = ("partial_fit", "update", "push", "add_batch")
MERGING_METHODS = ("merge", "combine")


def first_method(target: object, names: Sequence[str]) -> str | None:
    return next((name for name in names if callable(getattr(target, name, None))), None)


def merge(one: Any, other: Any) -> Any:
    """A `merge` either returns the merged estimator, or changes its own."""
    merged = getattr(one, str(first_method(one, MERGING_METHODS)))(other)
    return merged if isinstance(merged, type(one)) else one


def merge_all(models: list[Any], order: MergeOrder) -> Any:
    if order == "tree" and len(models) > 1:
        half = len(models) // 2
        return merge(merge_all(models[:half], order), merge_all(models[half:], order))
    if order == "backward":  # The larger part is then the argument.
        return reduce(lambda merged, model: merge(model, merged), reversed(models))
    return reduce(merge, models)


def fit_in_batches(
    make: Callable[[], Any],
    feed: Callable[[Any, Any], object],
    batches: Sequence[Any],
    order: MergeOrder | None,
) -> Any:
    """Feeds all batches to one estimator or, given an order, each to an estimator of its own."""
    models = [make() for _ in batches] if order else [make()] * len(batches)
    for model, batch in zip(models, batches, strict=True):
        feed(model, batch)
    return merge_all(models, order) if order else models[0]
