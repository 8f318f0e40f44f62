"""Means, standard deviations and z-scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pca_reference.inputs import Array, Rows, as_matrix, divisor
from pca_reference.summary import Summary, summarize


@dataclass(frozen=True, eq=False)
class Moments:
    mean: Array
    variance: Array
    std: Array


@np.errstate(over="ignore", under="ignore")
def moments(x: Rows | Summary, *, ddof: int = 1) -> Moments:
    summary = x if isinstance(x, Summary) else summarize(x)
    unit = np.ldexp(1.0, np.frexp(summary.maximum - summary.minimum)[1])
    variance = np.sum((summary.factor / unit) ** 2, axis=0) / divisor(summary.n, ddof)
    return Moments(summary.mean, variance * unit * unit, np.sqrt(variance) * unit)


def standardize(x: ArrayLike, *, ddof: int = 1) -> Array:
    summary = summarize(x)
    std = moments(summary, ddof=ddof).std
    return (as_matrix(x) - summary.mean - summary.residue) / np.where(std > 0, std, 1)
