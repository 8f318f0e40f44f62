"""The causes that subtract something other than the column means of the fit."""

import numpy as np

from pca_conformance.core.cause import Cause, Cure
from pca_conformance.methods.pca.causes.shared import source
from pca_conformance.methods.pca.quantities import eigenvalues, reconstruction
from pca_conformance.methods.pca.stages import preprocess, present
from pca_conformance.methods.pca.stages.matrix import DataMatrix
from pca_conformance.numerics.figures import Array


def _zeros(matrix: DataMatrix) -> Array:
    return np.zeros(matrix.p)


def _global_mean(matrix: DataMatrix) -> Array:
    return np.full(matrix.p, matrix.mean.mean())


CAUSES = [
    Cause(
        "uncentered",
        "defect",
        "The mean is not removed. That is wrong for a PCA: the first component points at the "
        "mean, not along the variation.",
        [
            {preprocess.CENTER: _zeros},
            {preprocess.CENTER: _zeros, preprocess.SPREAD: "residual"},
            {preprocess.CENTER: _zeros, eigenvalues.SCORE_VARIANCES: True},
        ],
        action="does not remove the mean",
    ),
    Cause(
        "global-mean",
        "defect",
        "One mean of the whole matrix is removed, as by np.mean(X) without an axis. That is "
        "wrong: each column has its own mean.",
        [
            {
                preprocess.CENTER: _global_mean,
                preprocess.SPREAD: spread,
                preprocess.RECENTERED: again,
            }
            for again in (False, True)
            for spread in ("column", "global", "residual")
            if not (again and spread == "residual")
        ],
    ),
    Cause(
        "row-mean",
        "defect",
        "Each row's mean is removed. That is wrong: a PCA removes each column's mean.",
        [
            {
                preprocess.CENTER: _zeros,
                preprocess.ROW_MEANS: True,
                preprocess.SPREAD: spread,
                preprocess.RECENTERED: again,
            }
            for again in (False, True)
            for spread in ("column", "residual")
        ],
        is_possible=lambda tester: source(tester).p > 1,  # With one column it predicts only zeros.
    ),
    Cause(
        "uncentered-scores",
        "convention",
        "The components are right, but the raw rows are projected on them, as Spark does. Each "
        "column of scores is shifted by a constant; distances between rows are right.",
        [{present.UNCENTERED_SCORES: True}],
        Cure(example="scores"),
        action="projects the rows without centering them",
    ),
    Cause(
        "refit",
        "defect",
        "New rows are centered on their own mean, or scaled by their own std too. That is wrong: "
        "they need those of the fit.",
        [{preprocess.REFIT: "mean"}, {preprocess.REFIT: "std"}],
        Cure(example="new_scores"),
    ),
    Cause(
        "inverse-mean",
        "defect",
        "The reconstruction leaves out the mean, a part of it, or the scale. That is wrong: it is "
        "not in the units of the data.",
        [
            {reconstruction.RESTORES: restored}
            for restored in (("scale",), ("mean",), (), ("projected mean",))
        ],
        Cure(example="reconstruction"),
    ),
]
