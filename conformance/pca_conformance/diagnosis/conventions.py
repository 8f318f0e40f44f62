"""The causes that are not mistakes: free choices, and conventions that are right once declared."""

import math
from typing import TYPE_CHECKING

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
    arithmetic,
    decomposition,
    lines,
)
from pca_conformance.quantities import QUANTITIES

if TYPE_CHECKING:
    from pca_conformance.diagnosis.trial import Trial

DEFAULT_APPROXIMATION = 0.1


def _cov_divisor(ddof: int | None) -> list[Changes]:
    return [{"cov_ddof": ddof}, {"cov_ddof": ddof, "singular_from_variance": True}]


def _orders(trial: "Trial") -> list[Changes]:
    # The head of a pasted table may be the smallest few. When k were asked for, that is `unsorted`.
    return [{"order": order} for order in ("ascending", "smallest")[: 1 + trial.given.partial]]


def _images(trial: "Trial") -> list[Changes]:
    p = trial.yardstick.source.p
    side = math.isqrt(p)
    shape = trial.yardstick.dataset.image_shape or (side > 2 and side**2 == p and (side, side))
    if not shape or not any("p" in QUANTITIES[name] for name in trial.names):
        return []
    if shape[0] == shape[1]:
        return [{"transposed_images": shape}]
    # Flat rows do not tell an implementation their shape, so it may also leave them as they are.
    return [{"transposed_images": each} for each in (shape, shape[::-1], None)]


def _skipping(trial: "Trial") -> list[Changes]:
    if trial.yardstick.source.holes is None:
        return []
    return [{"missing": "pairwise"}, {"missing": "listwise"}]


CONVENTIONS = (
    Cause(
        "sign",
        "free",
        "Some components, and their scores, are negated. A component is only defined up to its "
        "sign, so both sides are right.",
        lines(
            "components = components * np.sign(components.max(1) + components.min(1))[:, None]",
            "components = mapslices(w -> w * sign(argmax(abs, w)), components; dims=2)",
            "components <- components * apply(components, 1, function(w) sign(max(w) + min(w)))",
            "components = components .* sign(max(components, [], 2) + min(components, [], 2));",
        ),
    ),
    Cause(
        "basis",
        "free",
        "Equal eigenvalues share a subspace, and any orthonormal basis of it is right. Compare "
        "the subspaces, not the vectors.",
    ),
    Cause(
        "std-divisor-n",
        "convention",
        "Variance, std and z-scores divide by n, where n−1 (Bessel's correction) was asked. Both "
        "are in use: the std is lower by √((n−1)/n).",
        lines(
            "s = X.std(axis=0, ddof=1)",
            "s = std(X; dims=1, corrected=true)",
            "s <- apply(X, 2, sd)",
            "s = std(X, 0, 1);",
        ),
        [{"std_ddof": 0, "scale_ddof": 0}],
    ),
    Cause(
        "std-divisor-n-1",
        "convention",
        "Variance, std and z-scores divide by n−1, where n was asked or declared. Both are in "
        "use: the std is higher by √(n/(n−1)).",
        lines(
            "s = X.std(axis=0, ddof=0)",
            "s = std(X; dims=1, corrected=false)",
            "s <- apply(X, 2, sd) * sqrt((n - 1) / n)",
            "s = std(X, 1, 1);",
        ),
        [{"std_ddof": 1, "scale_ddof": 1}],
    ),
    Cause(
        "cov-divisor-n",
        "convention",
        "The covariance and its eigenvalues divide by n, where n−1 was asked. Both are in use; "
        "directions and ratios are the same.",
        arithmetic("eigenvalues", "eigenvalues * n / (n - 1)"),
        _cov_divisor(0),
    ),
    Cause(
        "cov-divisor-n-1",
        "convention",
        "The covariance and its eigenvalues divide by n−1, where n was asked or declared. Both "
        "are in use; directions and ratios are the same.",
        arithmetic("eigenvalues", "eigenvalues * (n - 1) / n"),
        _cov_divisor(1),
    ),
    Cause(
        "cov-divisor-1",
        "convention",
        "The eigenvalues are sums of squares, not divided by n−1. Directions and ratios are right.",
        arithmetic("eigenvalues", "eigenvalues / (n - 1)"),
        _cov_divisor(None),
    ),
    Cause(
        "standardized",
        "convention",
        "Each column is divided by its std first, so this is the PCA of the correlation matrix. "
        "Both are right; standardize when the columns have different units.",
        CENTERED,
        [{"scale": True}],
    ),
    Cause(
        "unstandardized",
        "convention",
        "The columns are not divided by their std, so this is the PCA of the covariance matrix. "
        "Both are right; standardize when the columns have different units.",
        decomposition(
            "(X - X.mean(axis=0)) / X.std(axis=0, ddof=1)",
            "(X .- mean(X; dims=1)) ./ std(X; dims=1)",
            "scale(X)",
            "(X - mean(X, 1)) ./ std(X, 0, 1)",
        ),
        [{"scale": False}],
    ),
    Cause(
        "sdev",
        "convention",
        "These are the square roots of the eigenvalues, as in R's sdev. Both sides are right.",
        lines(
            "eigenvalues = eigenvalues**2",
            "eigenvalues = eigenvalues .^ 2",
            "eigenvalues <- eigenvalues^2",
            "eigenvalues = eigenvalues .^ 2;",
        ),
        [{"sdev": True}],
    ),
    Cause(
        "transposed",
        "convention",
        "The components are in columns (p×k), as in R and MATLAB, not in rows. Both are right.",
        lines(
            "components = components.T",
            "components = permutedims(components)",
            "components <- t(components)",
            "components = components';",
        ),
        [{"transposed": True}],
    ),
    Cause(
        "ascending",
        "convention",
        "The smallest component comes first, as a symmetric eigensolver returns them. The "
        "numbers are right, but the principal components are the last ones.",
        lines(
            "eigenvalues, components = eigenvalues[::-1], components[::-1]",
            "eigenvalues, components = reverse(eigenvalues), reverse(components; dims=1)",
            "eigenvalues <- rev(eigenvalues); components <- components[nrow(components):1, ]",
            "eigenvalues = flip(eigenvalues); components = flipud(components);",
        ),
        _orders,
        whole=True,
    ),
    Cause(
        "loadings",
        "convention",
        "Each component is multiplied by the square root of its eigenvalue, as factor analysis "
        "reports them. Both sides are right.",
        lines(
            "components = components / np.linalg.norm(components, axis=1, keepdims=True)",
            "components = mapslices(normalize, components; dims=2)",
            "components <- components / sqrt(rowSums(components^2))",
            "components = components ./ sqrt(sum(components .^ 2, 2));",
        ),
        [{"loadings": True}],
    ),
    Cause(
        "whitened",
        "convention",
        "Each column of scores is scaled to unit variance. Both sides are right.",
        PROJECTED,
        [{"score_unit": "variance"}],
    ),
    Cause(
        "unit-scores",
        "convention",
        "Each column of scores has unit length: it is the U of the SVD. Both sides are right.",
        PROJECTED,
        [{"score_unit": "length"}],
    ),
    Cause(
        "uncentered-scores",
        "convention",
        "The components are right, but the raw rows are projected on them, as Spark does. Each "
        "column of scores is shifted by a constant; distances between rows are right.",
        PROJECTED,
        [{"uncentered_scores": True}],
    ),
    Cause(
        "percent",
        "convention",
        "The ratios are percentages. Both sides are right.",
        arithmetic("ratio", "ratio / 100"),
        [{"percent": True}],
    ),
    Cause(
        "cumulative",
        "convention",
        "The ratios are running totals. Both sides are right.",
        lines(
            "ratio = np.diff(ratio, prepend=0)",
            "ratio = diff([0; ratio])",
            "ratio <- diff(c(0, ratio))",
            "ratio = diff([0; ratio(:)]);",
        ),
        [{"cumulative": True}],
    ),
    Cause(
        "fraction-strict",
        "convention",
        "It keeps components until their share is above the fraction, not at least it. Both are "
        "in use, and they differ only when a share equals the fraction.",
        lines(
            "k = np.searchsorted(np.cumsum(ratio), fraction, side='left') + 1",
            "k = findfirst(>=(fraction), cumsum(ratio))",
            "k <- which(cumsum(ratio) >= fraction)[1]",
            "k = find(cumsum(ratio) >= fraction, 1);",
        ),
        [{"strict": True}],
    ),
    Cause(
        "rotated",
        "convention",
        "The kept components are rotated among themselves, as by varimax. They span the right "
        "subspace, but are no longer the principal axes.",
        SORTED,
        [{"rotated": "vectors"}, {"rotated": "variances"}],
        Freedom.LOOSE,
        signature=signatures.rotation,
    ),
    Cause(
        "image-order",
        "convention",
        "Images are flattened in the other order: by columns in Julia, R and MATLAB, by rows in "
        "NumPy. Both are right; the pixels are permuted, and the eigenvalues are the same.",
        lines(
            "components = components.reshape(k, w, h).transpose(0, 2, 1).reshape(k, p)",
            "components = reshape(permutedims(reshape(components, k, h, w), (1, 3, 2)), k, p)",
            "components <- matrix(aperm(array(components, c(k, h, w)), c(1, 3, 2)), k)",
            "components = reshape(permute(reshape(components, k, h, w), [1 3 2]), k, p);",
        ),
        _images,
    ),
    Cause(
        "constant-nan",
        "convention",
        "A constant column gives NaN or a refusal, where the reference gives z-scores of zero. "
        "0/0 has no right answer, so both are in use.",
        SAFE_Z,
        lambda trial: [{"constant_nan": True}] * bool(trial.yardstick.source.constant.any()),
        whole=True,
        follow_up=follow_ups.without_refused_constants,
    ),
    Cause(
        "skips-missing",
        "convention",
        "Missing entries are left out, as pandas does, where most libraries give NaN or refuse. "
        "Both are in use.",
        lines(
            "mu = np.asarray(X).mean(axis=0)",
            "mu = mean(X; dims=1)",
            "mu <- colMeans(X, na.rm = FALSE)",
            "mu = mean(X, 1);",
        ),
        _skipping,
        whole=True,
    ),
    Cause(
        "float32",
        "convention",
        "It computes in single precision, so about 7 digits are right instead of 16. Once that "
        "is declared, the bounds are those of single precision.",
        DOUBLE,
        [{"single": True}],
        Freedom.FITTED,
        whole=True,
        possible=signatures.single_precision,
        signature=signatures.single_precision,
        follow_up=follow_ups.rounded_to_single,
    ),
    Cause(
        "approximate",
        "convention",
        "A randomized or truncated solver ran: the leading eigenvalues are close, and later ones "
        "are low. The exact side is right. In scikit-learn, pass svd_solver='full'.",
        CENTERED,
        [{"approximate": DEFAULT_APPROXIMATION}, {"approximate": 0.5}],
        Freedom.LOOSE,
        whole=True,
        possible=signatures.spectrum_differs,
        signature=signatures.approximation,
        follow_up=follow_ups.all_components,
    ),
)
