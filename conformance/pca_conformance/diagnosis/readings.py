"""The ways in which a result in hand can be meant. The likeliest comes first."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from pca_conformance.core.method import Method
from pca_conformance.core.recipe import PreparedData
from pca_conformance.core.result import Result
from pca_conformance.core.sparse import SparseRows
from pca_conformance.numerics.figures import Figures

STREAMED_ENTRIES = 2**21
"""Of data that is not in memory, causes are sought in so many entries of the leading rows."""


def readings(
    method: Method, data: PreparedData, figures: Mapping[str, Figures], *, is_counted: bool
) -> Iterator[tuple[Result, tuple[str, ...]]]:
    """Yields each reading, with the quantities that were inferred and so are not under test."""
    ways = [_orientations(data, method.axes[name], each) for name, each in figures.items()]
    for choice in itertools.product(*ways):
        result = Result.of(dict(zip(figures, choice, strict=True)), method.axes, partial=True)
        if data.is_streamed:
            result = _leading_rows(data, result, max(2, STREAMED_ENTRIES // data.p))
        if "reconstruction" in figures and "n_components" not in figures and not is_counted:
            rank = _rank(result.figures["reconstruction"])
            if rank and rank != next(iter(result.counts(data.p).values()), 0):
                yield result.with_figures(n_components=Figures(np.array(rank))), ("n_components",)
        yield result, ()


def _leading_rows(data: PreparedData, result: Result, count: int) -> Result:
    """Each long quantity keeps a way to read all of its rows. Sparse data gives all its scores."""
    long = ("np",) if isinstance(data.dataset.values, SparseRows) else ("np", "nk")
    shortened = {
        name: replace(whole.take(slice(count)), blocks=whole.blocks or partial(iter, [whole]))
        for name, whole in result.figures.items()
        if result.axes[name] in long and len(whole.values) > count
    }
    return result.with_figures(**shortened)


def _orientations(data: PreparedData, axes: str, figures: Figures) -> list[Figures]:
    """A table with a row for each observation may have been saved with a column for each."""
    if axes[:1] != "n" or figures.values.ndim != 2:
        return [figures]
    room = np.array([data.n, max(data.n, data.p) if axes == "nk" else data.p])
    fitting = [way for way in (figures, figures.transposed()) if (way.values.shape <= room).all()]
    ways = [way for way in fitting if len(way.values) == data.n] or fitting or [figures]
    if axes == "nk" and ways[0] is not figures:
        ways.append(figures)  # They may be the scores of the wrong axis instead.
    return ways


def _rank(reconstruction: Figures) -> int | None:
    """Once it is centered, a reconstruction from k components has the rank k."""
    if reconstruction.values.ndim != 2 or not np.isfinite(reconstruction.values).all():
        return None
    sample = reconstruction.take(np.s_[:500, :500])
    size = abs(sample.values).max(axis=0) + np.finfo(float).tiny
    scaled = sample.values / size
    sigma = np.linalg.svd(scaled - scaled.mean(axis=0), compute_uv=False)
    rank = int(np.sum(sigma > np.linalg.norm(sample.rounding_errors / size + 2.0**-22, 2)))
    return rank if rank < min(len(scaled) - 1, len(size)) else None
