"""A PCA to be checked: put your own in pca(), then `pca-conformance run mine.yaml`.

Return the quantities that you have and leave out the rest. Name only the options that yours honors:
the cases that need another are then not asked.
"""

import numpy as np


def pca(
    x, *, n_components, variance_fraction, ddof, scale, scale_ddof, whiten, new_rows, quantities
):
    x = x.astype(float)
    n, p = x.shape

    def spread(squares, ddof):
        return np.where(squares == 0, 1, np.sqrt(squares / (n - ddof)))

    # A constant column's mean is its value, so that it centers to exact zeros.
    mean = np.where(x.min(axis=0) == x.max(axis=0), x[0], x.mean(axis=0))
    squares = ((x - mean) ** 2).sum(axis=0)
    variance = squares / (n - ddof)
    answer = {"mean": mean, "variance": variance, "std": np.sqrt(variance)}
    answer["z"] = (x - mean) / spread(squares, ddof)
    if new_rows is not None:
        answer["new_z"] = (new_rows - mean) / spread(squares, ddof)
    if set(quantities) <= set(answer):
        return answer

    divisors = spread(squares, scale_ddof) if scale else 1
    centered = (x - mean) / divisors
    if "covariance" in quantities:
        answer["covariance"] = centered.T @ centered / (n - ddof)
    _, singular, vectors = np.linalg.svd(centered, full_matrices=False)
    ratios = singular**2 / ((singular**2).sum() or 1)
    k = n_components or min(n - 1, p)
    if variance_fraction is not None:
        k = min(k, int((ratios.cumsum() < variance_fraction).sum()) + 1)

    components = vectors[:k]
    scores = centered @ components.T
    units = spread(singular[:k] ** 2, ddof) if whiten else 1
    if new_rows is not None:
        answer["new_scores"] = (new_rows - mean) / divisors @ components.T / units
    return answer | {
        "n_components": k,
        "explained_variance": singular[:k] ** 2 / (n - ddof),
        "explained_variance_ratio": ratios[:k],
        "singular_values": singular[:k],
        "components": components,
        "scores": scores / units,
        "reconstruction": scores @ components * divisors + mean,
    }
