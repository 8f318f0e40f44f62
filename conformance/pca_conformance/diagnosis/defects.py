"""The causes that are mistakes."""

from typing import TYPE_CHECKING

import numpy as np

from pca_conformance.diagnosis import follow_ups, signatures
from pca_conformance.diagnosis.cause import (
    CENTERED,
    DOUBLE,
    PROJECTED,
    SAFE_Z,
    SORTED,
    Cause,
    Changes,
    Freedom,
    lines,
)

if TYPE_CHECKING:
    from pca_conformance.diagnosis.trial import Trial

_RATIO = lines(
    "ratio = eigenvalues / X.var(axis=0, ddof=1).sum()",
    "ratio = eigenvalues / sum(var(X; dims=1))",
    "ratio <- eigenvalues / sum(apply(X, 2, var))",
    "ratio = eigenvalues / sum(var(X, 0, 1));",
)


def _swaps(trial: "Trial") -> list[Changes]:
    variants: list[Changes] = [{"layout": "swapped"}, {"layout": "centered-swapped"}]
    if trial.yardstick.source.n == trial.yardstick.source.p:
        variants.append({"layout": "swapped", "turned_back": True})
    return variants


def _wrapping(trial: "Trial") -> list[Changes]:
    source = trial.yardstick.source
    if source.integers is None:
        return []
    overflows = source.rms.max() ** 2 * source.n > np.iinfo(source.integers).max
    return [
        {"layout": "wrapped", "center": "none", "spread": "residual"},
        {"layout": "wrapped"},
        *[{"wrapped_squares": True}] * bool(overflows),
    ]


DEFECTS = (
    Cause(
        "uncentered",
        "defect",
        "The mean is not removed. That is wrong for a PCA: the first component points at the "
        "mean, not along the variation.",
        CENTERED,
        [{"center": "none"}, {"center": "none", "spread": "residual"}],
    ),
    Cause(
        "global-mean",
        "defect",
        "One mean of the whole matrix is removed, as by np.mean(X) without an axis. That is "
        "wrong: each column has its own mean.",
        CENTERED,
        [
            {"center": "global", "spread": spread, "recentered": recentered}
            for recentered in (False, True)
            for spread in ("column", "global", "residual")[: 3 - recentered]
        ],
    ),
    Cause(
        "row-mean",
        "defect",
        "Each row's mean is removed. That is wrong: a PCA removes each column's mean.",
        CENTERED,
        [
            {"center": "row", "spread": spread, "recentered": recentered}
            for recentered in (False, True)
            for spread in ("column", "residual")
        ],
        possible=lambda trial: trial.yardstick.source.p > 1,  # else it predicts only zeros
    ),
    Cause(
        "wrong-axis",
        "defect",
        "Rows are taken for variables and columns for observations, as np.cov does without "
        "rowvar=False. That answers another question.",
        lines("C = np.cov(X, rowvar=False)", "C = cov(X; dims=1)", "C <- cov(X)", "C = cov(X);"),
        _swaps,
    ),
    Cause(
        "reshape-order",
        "defect",
        "The data's buffer is read in the other major order, so each row mixes several "
        "observations. That is wrong. NumPy and C store rows; Julia, R and MATLAB store columns.",
        lines(
            "X = buffer.reshape((n, p), order='C')",
            "X = permutedims(reshape(buffer, p, n))",
            "X <- matrix(buffer, n, p, byrow = TRUE)",
            "X = reshape(buffer, p, n)';",
        ),
        [{"layout": "read-by-columns"}, {"layout": "read-by-rows"}],
    ),
    Cause(
        "unsorted",
        "defect",
        "The eigenvectors are not in the order of descending eigenvalue. That is wrong: the "
        "first k are then not the principal ones. Sort values and vectors together.",
        SORTED,
        [{"order": "unsorted"}],
        Freedom.FITTED,
    ),
    Cause(
        "eigenvector-rows",
        "defect",
        "The rows of the solver's matrix are taken for eigenvectors, and the data is projected on "
        "them. That is wrong: the eigenvectors are its columns.",
        SORTED,
        [{"rotated": "vectors"}],
        Freedom.LOOSE,
        signature=signatures.rows_for_columns,
    ),
    Cause(
        "unpaired-signs",
        "defect",
        "Components are negated and their scores are not, or the reverse. That is wrong: a sign "
        "is free only if both change, or the scores no longer give the data back.",
        PROJECTED,
        [{"unpaired": True}],
        Freedom.FITTED,
    ),
    Cause(
        "tied-vectors",
        "defect",
        "Where eigenvalues are equal, the components are not an orthonormal basis of their "
        "subspace, as happens with a general eigensolver (np.linalg.eig). That is wrong: use a "
        "symmetric one (eigh), or an SVD.",
        SORTED,
        follow_up=follow_ups.without_ties,
    ),
    Cause(
        "ratio-of-kept",
        "defect",
        "The ratios are shares of the kept components only, so they add up to 1. That is wrong: "
        "it hides the variance that was dropped.",
        _RATIO,
        [{"ratio_of_kept": True}],
    ),
    Cause(
        "ratio-of-singular-values",
        "defect",
        "The ratios are taken of the singular values, not of their squares. That is wrong: it "
        "understates the leading components.",
        _RATIO,
        [{"ratio_of_singular_values": True}],
    ),
    Cause(
        "count",
        "defect",
        "It keeps one component too few or too many. The right count is the first at which the "
        "cumulative share reaches the fraction.",
        lines(
            "k = np.sum(np.cumsum(ratio) < fraction) + 1",
            "k = count(<(fraction), cumsum(ratio)) + 1",
            "k <- sum(cumsum(ratio) < fraction) + 1",
            "k = sum(cumsum(ratio) < fraction) + 1;",
        ),
        [{"miscount": -1}, {"miscount": 1}],
    ),
    Cause(
        "inverse-mean",
        "defect",
        "The reconstruction leaves out the mean or the scale. That is wrong: it is not in the "
        "units of the data.",
        lines(
            "restored = scores @ components + X.mean(axis=0)",
            "restored = scores * components .+ mean(X; dims=1)",
            "restored <- sweep(scores %*% components, 2, colMeans(X), '+')",
            "restored = scores * components + mean(X, 1);",
        ),
        [{"restores": ("scale",)}, {"restores": ("mean",)}, {"restores": ()}],
    ),
    Cause(
        "missing",
        "defect",
        "A missing entry is handled one way in one stage and another way in the next. That is "
        "wrong: the results describe no one data set. Drop or fill such rows first. If only some "
        "quantities are meant to skip them, declare that, as in skips-missing:z.",
        lines(
            "X = X[~np.isnan(X).any(axis=1)]",
            "X = X[.!vec(any(isnan, X; dims=2)), :]",
            "X <- X[complete.cases(X), ]",
            "X = X(~any(isnan(X), 2), :);",
        ),
        follow_up=follow_ups.without_holes,
    ),
    Cause(
        "constant-noise",
        "defect",
        "A constant column's rounding error is divided by itself, so its z-scores are about ±1. "
        "That is wrong: they are 0. Test for min == max, not for std == 0.",
        SAFE_Z,
        lambda trial: [{"constant_noise": True}] * bool(trial.yardstick.source.constant.any()),
        Freedom.FITTED,
        signature=signatures.unit_constants,
        follow_up=follow_ups.without_scaled_constants,
    ),
    Cause(
        "integer-overflow",
        "defect",
        "Squares or differences are formed in the data's integer type, and wrap around. That is "
        "wrong: convert to floating point first.",
        DOUBLE,
        _wrapping,
        follow_up=follow_ups.as_floats,
    ),
    Cause(
        "range",
        "defect",
        "Squares overflow or underflow, though the answer is representable. That is wrong only "
        "for data in extreme units: divide by the largest entry first.",
        lines(
            "top = abs(X).max(axis=0); s = (X / top).std(axis=0, ddof=1) * top",
            "top = maximum(abs, X; dims=1); s = std(X ./ top; dims=1) .* top",
            "s <- apply(X, 2, function(v) sd(v / max(abs(v))) * max(abs(v)))",
            "top = max(abs(X)); s = std(X ./ top, 0, 1) .* top;",
        ),
        signature=signatures.out_of_range,
        follow_up=follow_ups.in_unit_range,
        ask_first=True,
    ),
    Cause(
        "float32-sum",
        "defect",
        "A long column is added up term by term in single precision, so the error grows with n. "
        "That is wrong even for float32: accumulate in float64, or pairwise.",
        DOUBLE,
        [{"single": True, "long_sum": True}],
        Freedom.LOOSE,
        whole=True,
        possible=lambda trial: trial.recipe().single or signatures.single_precision(trial),
        signature=signatures.running_sum,
        follow_up=follow_ups.few_rows,
        ask_first=True,
    ),
    Cause(
        "cancellation",
        "defect",
        "Squares are summed before the mean is removed (E[x²] − E[x]², or XᵀX − n·μμᵀ), so the "
        "error grows with the offset squared. That is wrong: center first. In scikit-learn, pass "
        "svd_solver='full'.",
        CENTERED,
        [{"cancellation": True}],
        Freedom.LOOSE,
        whole=True,
        possible=lambda trial: trial.yardstick.source.offset >= 100,
        signature=signatures.cancellation,
        follow_up=follow_ups.centered,
        ask_first=True,
    ),
    Cause(
        "epsilon",
        "defect",
        "A fixed constant is added to the std, or values below it are taken for zero. That is "
        "wrong for data in small units: the result then depends on the unit.",
        SAFE_Z,
        signatures.guards,
        Freedom.FITTED,
        follow_up=follow_ups.in_large_units,
    ),
    Cause(
        "refit",
        "defect",
        "New rows are centered on their own mean. That is wrong: they need the mean of the fit.",
        lines(
            "new_scores = (Y - X.mean(axis=0)) @ components.T",
            "new_scores = (Y .- mean(X; dims=1)) * components'",
            "new_scores <- sweep(Y, 2, colMeans(X)) %*% t(components)",
            "new_scores = (Y - mean(X, 1)) * components';",
        ),
        [{"refit": True}],
        follow_up=follow_ups.same_rows,
    ),
    Cause(
        "mutates-input",
        "defect",
        "The caller's array is changed. That is wrong: whatever uses it next gets other data.",
        lines(
            "centered = X - X.mean(axis=0)  # not X -= ...",
            "centered = X .- mean(X; dims=1)  # not X .-= ...",
            "centered <- scale(X, scale = FALSE)",
            "centered = X - mean(X, 1);",
        ),
    ),
    Cause(
        "null-component",
        "defect",
        "Past the rank of the data, rounding error is divided by itself, to whiten a component or "
        "to normalize it. That is wrong: its scores are noise or NaN, and fit_transform differs "
        "from transform. Keep no more components than the rank.",
        lines(
            "k = np.linalg.matrix_rank(X - X.mean(axis=0))",
            "k = rank(X .- mean(X; dims=1))",
            "k <- qr(scale(X, scale = FALSE))$rank",
            "k = rank(X - mean(X, 1));",
        ),
        follow_up=follow_ups.within_rank,
    ),
    Cause(
        "nondeterministic",
        "defect",
        "The same call gives different answers, by more than rounding. Seed the solver, or use "
        "an exact one.",
        CENTERED,
    ),
)
