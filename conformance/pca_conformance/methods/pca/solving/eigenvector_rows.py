"""Solving for a matrix of eigenvectors whose rows were taken in place of its columns."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import pca_reference
from pca_conformance.core.cause import Freedom
from pca_conformance.methods.pca.causes import order
from pca_conformance.methods.pca.solving.observed import Observed
from pca_conformance.methods.pca.solving.proposal import (
    NAMED_BITS,
    Described,
    Input,
    Proposal,
    plain_divisors,
    variant,
)
from pca_conformance.methods.pca.solving.scales import regression
from pca_conformance.methods.pca.stages import present
from pca_conformance.numerics.figures import Array, Index

_SOLVED = replace(order.EIGENVECTOR_ROWS, freedom=Freedom.SOLVED)
_MOST_COLUMNS = 300


def eigenvector_rows(given: Input, observed: Observed) -> Iterator[Proposal]:
    """The weights of variable j are then the first entries of the solver's eigenvector j."""
    x, p = given.x, given.x.shape[1]
    if not 2 < p <= min(len(x) - 1, _MOST_COLUMNS):
        return
    for divisors in plain_divisors(x):
        prepared = (x - x.mean(axis=0)) / divisors
        for weights in _weights(prepared, observed):
            true = pca_reference.svd(prepared)[1][:, : weights.shape[1]]
            index, signs = _matched(weights, true)
            step = Described(lambda v, i=index, s=signs: v[i] * s, "")
            bits = NAMED_BITS + p + math.lgamma(p + 1) / math.log(2)
            yield Proposal(
                float(np.linalg.norm(weights - step(true))),
                given.then(x, variant(_SOLVED, {present.EIGENVECTOR_ROWS: step}, bits)),
            )


def _weights(prepared: Array, observed: Observed) -> list[Array]:
    """Returns what the rows may have been multiplied by, with a row for each variable."""
    values, p = observed.values, prepared.shape[1]
    # A square matrix of such components is merely transposed.
    ways = [values.T, values] if observed.name == "components" and values.shape != (p, p) else []
    if observed.name == "scores" and (fitted := regression(prepared, values)) is not None:
        ways = [fitted]
    return [way for way in ways if way.shape[1] <= len(way) == p]


def _matched(weights: Array, true: Array) -> tuple[Index, Array]:
    """Gives each row of weights the nearest true row that is left, with its sign."""
    index, taken = np.zeros(len(true), dtype=np.intp), np.zeros(len(true))
    for at in np.argsort(-np.linalg.norm(weights, axis=1)):
        index[at] = np.argmin(np.linalg.norm(abs(true) - abs(weights[at]), axis=1) + taken)
        taken[index[at]] = np.inf
    return index, np.where(np.sum(weights * true[index], axis=1, keepdims=True) < 0, -1.0, 1.0)
