"""Bringing the data and a result into the same arrangement, by their labels or their shapes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from pca_conformance.core.dataset import Dataset
from pca_conformance.core.errors import InputError
from pca_conformance.core.method import Method
from pca_conformance.numerics.figures import Figures
from pca_conformance.numerics.labels import labels_along, positions, reordered

MANY_FEATURES = 300
"""Without labels, so many rows beside ten times fewer columns may be genes beside samples."""


def has_samples_in_columns(
    dataset: Dataset, scores: Iterable[Figures], components: Iterable[Figures]
) -> bool:
    """Scores are labelled by the samples, and components by the variables."""
    n, p = dataset.values.shape
    for given, samples, variables in (
        (scores, dataset.row_labels, dataset.columns),
        (components, dataset.columns, dataset.row_labels),
    ):
        for figures in given:
            if any(positions(labels, samples) is not None for labels in labels_along(figures)):
                return False
            if any(positions(labels, variables) is not None for labels in labels_along(figures)):
                return True
    is_genomic = (n >= MANY_FEATURES and n >= 10 * p and p >= 6) or bool(
        dataset.row_labels and n >= 10 * p >= 60
    )
    by_scores = any(
        each.values.ndim == 2 and len(each.values) == p and n not in each.values.shape
        for each in scores
    )
    by_components = any(
        n in each.values.shape and p not in each.values.shape for each in components
    )
    return is_genomic and (by_scores or by_components)


def with_samples_in_rows(dataset: Dataset) -> Dataset:
    if not isinstance(dataset.values, np.ndarray):
        raise InputError("data that is too large for memory must have its samples in rows")
    p, n = dataset.values.shape
    notice = f"the data has its {n:,} samples in columns, and its {p:,} variables in rows"
    return Dataset(
        dataset.values.T,
        dataset.new_rows,
        columns=dataset.row_labels,
        notices=(*dataset.notices, notice),
        row_labels=dataset.columns,
    )


def in_one_order(
    method: Method, dataset: Dataset, figures: Mapping[str, Figures]
) -> tuple[Dataset, dict[str, Figures]]:
    """Puts labelled rows and columns in the data's order.

    If only some of them are given, the data is reordered so that those come first.
    """
    arranged = dict(figures)
    for letter in "np":
        along = [
            (name, axis)
            for name in figures
            for axis in range(figures[name].values.ndim)
            if letter in method.axes[name]
        ]
        known = dataset.row_labels if letter == "n" else dataset.columns
        found = {
            (name, axis): at
            for name, axis in along
            if (at := positions(labels_along(figures[name])[axis], known)) is not None
        }
        if not found or not known:
            continue
        shortest, place = min(found.values(), key=len), np.arange(len(known))
        all_labelled = {name for name, _ in found} == {name for name, _ in along}
        if (
            shortest.max() >= len(shortest)
            and all_labelled
            and isinstance(dataset.values, np.ndarray)
        ):
            order = np.concatenate([np.sort(shortest), np.setdiff1d(place, shortest)])
            dataset, place = _permuted(dataset, letter, order), np.argsort(order)
        for (name, axis), at in found.items():
            if (np.diff(place[at]) < 0).any():
                arranged[name] = reordered(arranged[name], axis, np.argsort(place[at]))
    return dataset, arranged


def oriented_by_labels(
    method: Method, dataset: Dataset, figures: Mapping[str, Figures]
) -> dict[str, Figures]:
    """Components whose rows bear the names of the variables are turned, and that is no cause."""
    return {
        name: each.transposed()
        if method.axes[name] == "kp" and positions(each.row_labels, dataset.columns) is not None
        else each
        for name, each in figures.items()
    }


def _permuted(dataset: Dataset, letter: str, order: np.ndarray) -> Dataset:
    values = np.asarray(dataset.values)
    if letter == "n":
        return replace(
            dataset,
            values=values[order],
            labels=None if dataset.labels is None else dataset.labels[order],
            row_labels=tuple(np.take(dataset.row_labels or (), order)),
        )
    new_rows = None if dataset.new_rows is None else dataset.new_rows[:, order]
    columns = tuple(np.take(dataset.columns or (), order))
    return replace(
        dataset, values=values[:, order], new_rows=new_rows, columns=columns, image_shape=None
    )
