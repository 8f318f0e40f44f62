"""Solving for what each column was divided by."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from pca_conformance.core.cause import CauseVariant
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.recipe import Changes
from pca_conformance.methods.pca.causes.inputs import COLUMN_SCALE
from pca_conformance.methods.pca.quantities.definition import FITTED
from pca_conformance.methods.pca.quantities.moments import REPORTS_DIVISORS
from pca_conformance.methods.pca.solving.observed import Observed, unit_columns
from pca_conformance.methods.pca.solving.proposal import (
    FITTED_BITS,
    NAMED_BITS,
    Described,
    Input,
    Proposal,
    listed,
    one_per_column,
    safe,
    statistics,
    variant,
)
from pca_conformance.methods.pca.stages import preprocess, present
from pca_conformance.numerics.figures import Array

_MOST_FITTED_COLUMNS = 300


def _mad(x: Array) -> Array:
    return np.asarray(np.median(abs(x - np.median(x, axis=0)), axis=0))


def _binomial(x: Array) -> Array:
    frequency = x.mean(axis=0) / 2
    return np.asarray(np.sqrt(frequency * (1 - frequency)))


def _with_each_divisor(
    function: Callable[[Array], Array], text: str
) -> list[tuple[Callable[[Array], Array], str]]:
    return [
        (lambda x: function(statistics(x)[1] * np.sqrt(len(x) / (len(x) - 1))), text),
        (lambda x: function(statistics(x)[1]), f"{text}, with the divisor n"),
    ]


_BY_VARIANCE = _with_each_divisor(np.square, "its variance instead of its std")
_MISTAKES = {text for _, text in _BY_VARIANCE}

SCALERS: list[list[tuple[Callable[[Array], Array], str]]] = [
    [
        (lambda x: np.ptp(x, axis=0), "its range, as MinMaxScaler does"),
        (lambda x: np.ptp(x, axis=0) / 2, "half its range, to lie between −1 and 1"),
    ],
    [
        (
            lambda x: np.ptp(np.percentile(x, [25, 75], axis=0), axis=0),
            "its interquartile range, as RobustScaler does",
        )
    ],
    [
        (lambda x: 1.4826 * _mad(x), "its MAD times 1.4826, as R's mad gives it"),
        (_mad, "its median absolute deviation"),
    ],
    _BY_VARIANCE,
    _with_each_divisor(np.sqrt, "the square root of its std (Pareto scaling)"),
    [
        (
            lambda x: np.maximum(x.max(axis=0), -x.min(axis=0)),
            "its largest absolute value, as MaxAbsScaler does",
        )
    ],
    [(lambda x: abs(x.mean(axis=0)), "its mean"), (lambda x: abs(x.sum(axis=0)), "its sum")],
    [
        (lambda x: np.linalg.norm(x, axis=0), "its length, before centering"),
        (
            lambda x: np.sqrt(np.sum(x**2, axis=0) / (len(x) - 1)),
            "its root mean square, as R's scale does without centering",
        ),
    ],
    [(lambda x: abs(x - x.mean(axis=0)).mean(axis=0), "its mean absolute deviation")],
    [
        (lambda x: np.sqrt(2) * _binomial(x), "√(2p(1 − p)), as for genotypes"),
        (_binomial, "√(p(1 − p)), as for genotypes"),
    ],
]
"""The scalers of one group differ only by a factor."""
_WITHOUT_SORTING = [SCALERS[at] for at in (0, 3, 4, 5, 9)]


def scaled_by(
    divisors: Array, text: str, bits: float = NAMED_BITS, *, reported: bool = False
) -> CauseVariant:
    step = Described(
        lambda std: one_per_column(divisors, len(std)), f"It divides each column by {text}."
    )
    changes: Changes = {
        preprocess.DIVISORS: step,
        preprocess.SCALE: True,
        FITTED: bits > NAMED_BITS,
        REPORTS_DIVISORS: reported,
    }
    return variant(COLUMN_SCALE, changes, bits, is_mistake=text in _MISTAKES)


def named_scalers(given: Input, observed: Observed) -> Iterator[Proposal]:
    x = given.x
    for group in _WITHOUT_SORTING if given.is_huge else SCALERS:
        divisors = safe(np.nan_to_num(group[0][0](x)))
        if observed.name in ("std", "variance"):  # A scaler reports its divisors as its scale.
            misfit = observed.misfit(x, safe(x.std(axis=0)) / divisors)
        else:
            misfit = observed.misfit(x, divisors)
        for function, text in group if misfit < 0.05 else ():
            scaler = scaled_by(
                safe(function(x)), text, reported=observed.name in ("std", "variance")
            )
            yield Proposal(misfit, given.then(x, scaler))


def scaled_otherwise_for_scores(
    given: Input, observed: Observed, tester: HypothesisTester
) -> Iterator[Proposal]:
    """The fit is a usual one, but the rows are scaled in another way when they are projected."""
    x, scores = given.x, observed.values
    if observed.name != "scores" or len(scores) > len(x) or tester.asked.data.is_large:
        return
    std, centered = safe(x.std(axis=0)), x - x.mean(axis=0)
    vectors = {
        "unscaled": np.linalg.svd(centered, full_matrices=False)[2],
        "standardized": np.linalg.svd(centered / std, full_matrices=False)[2],
    }
    head = unit_columns((scores - scores.mean(axis=0))[:, : min(3, len(x) - 1, x.shape[1])])
    forms: list[tuple[str, Callable[[Array], Array], str]] = [("standardized", np.ones_like, "1")]
    forms += [("unscaled", *each) for each in _with_each_divisor(np.abs, "its std")]
    forms += [("standardized", *each) for each in _BY_VARIANCE]
    for fitted, function, text in forms:
        divisors = safe(np.atleast_2d(function(x))[0])
        true = (centered / divisors)[: len(head)] @ vectors[fitted][: head.shape[1]].T
        true = unit_columns(true - true.mean(axis=0))
        step = Described(
            partial(one_per_column, divisors),
            f"It fits the PCA to {fitted} columns, but for the scores it divides each by {text}.",
        )
        yield Proposal(
            float(np.linalg.norm(head - true * np.sign(np.sum(head * true, axis=0)))),
            given.then(
                x, variant(COLUMN_SCALE, {present.PROJECTED_DIVISORS: step}, is_mistake=True)
            ),
        )


def regression(x: Array, scores: Array) -> Array | None:
    """Returns B with scores = x·B + a constant, if there are enough rows and they fit."""
    rows = x[: len(scores)]
    if len(scores) > len(x) or len(scores) < x.shape[1] + 3 or x.shape[1] > _MOST_FITTED_COLUMNS:
        return None
    unit = safe(rows.std(axis=0))
    z, centered = (rows - rows.mean(axis=0)) / unit, scores - scores.mean(axis=0)
    weights = np.linalg.lstsq(z, centered, rcond=None)[0]
    if np.linalg.norm(z @ weights - centered) > 0.01 * np.linalg.norm(centered):
        return None
    return np.asarray(weights / unit[:, None])


def _from_scores(x: Array, scores: Array) -> Array | None:
    """With scores = X·B and B = D·V, each entry of D follows from D²·C·B = B·Λ."""
    weights = regression(x, scores[:, :5])
    if weights is None or (weights.shape[1] - 1) * (x.shape[1] - weights.shape[1] / 2) < 2:
        return None
    moved = np.cov(x, rowvar=False) @ weights
    moved, lengths = moved / np.sum(moved * weights, axis=0), np.ones(weights.shape[1])
    for _ in range(200):  # The scores' own lengths are not trusted, except that of the first.
        squares = np.sum(moved * weights * lengths, axis=1) / np.sum(moved**2, axis=1)
        lengths = np.sum(squares[:, None] * moved**2, axis=0) / np.sum(moved * weights, axis=0)
        lengths /= lengths[0]
    return np.asarray(1 / np.sqrt(squares))


def _from_components(x: Array, vectors: Array, first: float | None) -> Array | None:
    """Solves D·C·D·v = λv for the logarithms of D and λ, by damped Gauss–Newton steps."""
    p, k = vectors.shape
    if k * (p - (k + 1) / 2) - p < 1 or p > _MOST_FITTED_COLUMNS:
        return None
    covariance, logs = np.cov(x, rowvar=False), -np.log(safe(x.std(axis=0)))
    for _ in range(60):
        scaled = covariance * np.outer(np.exp(logs), np.exp(logs))
        moved = scaled @ vectors
        values = np.sum(moved * vectors, axis=0)
        residual = (moved / values - vectors).T.ravel()
        blocks = [(np.diag(moved[:, i]) + scaled * vectors[:, i]) / values[i] for i in range(k)]
        blocks = [
            each - np.outer(moved[:, i] / values[i], vectors[:, i] @ each)
            for i, each in enumerate(blocks)
        ]
        if not np.isfinite(residual).all():
            return None
        step = np.linalg.lstsq(np.vstack(blocks), -residual, rcond=1e-10)[0]
        logs += step / max(1, abs(step).max())
        if abs(step).max() < 1e-13:
            break
    return np.asarray(np.exp(-logs) * np.sqrt(values[0] / (first or values[0])))


def solved_scales(given: Input, observed: Observed, tester: HypothesisTester) -> Iterator[Proposal]:
    """Where no known scaler fits, the divisors themselves are the unknowns."""
    x, values, found = given.x, observed.values, []
    eigenvalues = tester.result.figures.get("explained_variance")
    if observed.name == "scores":
        found = [_from_scores(x, values)]
    elif observed.name == "components":
        first = float(eigenvalues.values.max()) if eigenvalues else None
        ways = [unit_columns(way[:, :5]) for way in (values.T, values) if len(way) == x.shape[1]]
        found = [
            _from_components(x, way, each) for way in ways for each in {first, first and first**2}
        ]
    elif observed.name == "covariance" and values.shape == (x.shape[1],) * 2 and len(values) > 2:
        found = [x.std(axis=0, ddof=1) / np.sqrt(values.diagonal())]
    for divisors in found:
        if divisors is not None and np.isfinite(divisors).all() and np.ptp(np.log(divisors)) > 1e-2:
            scaler = scaled_by(
                divisors, f"these numbers: {listed(divisors)}", FITTED_BITS * len(divisors)
            )
            if np.ptp(np.log(divisors / safe(x.std(axis=0)))) > 1e-2:
                yield Proposal(observed.misfit(x, divisors), given.then(x, scaler))
