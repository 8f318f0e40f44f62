"""The evidence that a result is a valid PCA, but of other data."""

import numpy as np

from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.methods.pca.solving.observed import Observed, unit_columns
from pca_conformance.methods.pca.solving.proposal import plain_divisors
from pca_conformance.methods.pca.stages import read


def evidence_of_other_input(tester: HypothesisTester) -> str:
    """Returns the evidence for both halves, or the empty text if either is lacking."""
    figures, source = tester.result.figures.get("scores"), read.source(tester.asked)
    if (
        figures is None
        or "scores" not in tester.failing
        or source.is_streamed
        or source.missing_mask is not None
    ):
        return ""
    scores, x = figures.values[:, :5], np.asarray(source.values, dtype=float)
    if scores.ndim != 2 or scores.shape[1] < 2 or len(scores) < 8 or not np.isfinite(scores).all():
        return ""
    with_constant = unit_columns(np.column_stack([scores, np.ones(len(scores))]))
    cosines = abs(with_constant.T @ with_constant - np.eye(scores.shape[1] + 1)).max()
    rounding = np.max(
        np.linalg.norm(figures.rounding_errors[:, :5], axis=0) / np.linalg.norm(scores, axis=0)
    )
    lengths = np.linalg.norm(scores, axis=0)
    if cosines > min(2 * rounding + 1e-5, 0.002) or (np.diff(lengths) > 1e-2 * lengths[1:]).any():
        return ""
    valid = f"Its scores are centered, uncorrelated to {cosines:.0e}, and descend in variance."
    if len(scores) != len(x):
        return (
            f"{valid} But they have {len(scores):,} rows, and no choice of the data's "
            f"{len(x):,} that was tried gives them."
        )
    if len(x) > 2 * x.shape[1] + 2 and x.shape[1] <= 400:
        design = np.column_stack([(x - x.mean(axis=0)) / plain_divisors(x)[1], np.ones(len(x))])
        left = np.linalg.norm(
            scores - design @ np.linalg.lstsq(design, scores, rcond=None)[0]
        ) / np.linalg.norm(scores)
        if left < 0.01:
            return ""
        return (
            f"{valid} But no linear function of the data's columns comes within {left:.0%} of them."
        )
    misfit = min(Observed("scores", scores, len(x)).misfit(x, each) for each in plain_divisors(x))
    return (
        f"{valid} But they miss the eigenvector equation of this data by {misfit:.0%}."
        if misfit > 0.01
        else ""
    )
