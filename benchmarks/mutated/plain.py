"""A PCA by the SVD, with every option."""

import numpy as np


def pca(x, n_components, variance_fraction, ddof, scale, scale_ddof, whiten, new_rows):
    x = np.array(x, dtype=float)
    if np.isnan(x).any():
        raise ValueError("the data has NaN")
    n = len(x)
    mean = x.sum(axis=0) / n
    squares = ((x - mean) ** 2).sum(axis=0)
    varies = x.min(axis=0) < x.max(axis=0)
    std = np.where(varies, np.sqrt(squares / (n - ddof)), np.inf)
    unit = np.where(varies, np.sqrt(squares / (n - scale_ddof)), np.inf) if scale else 1.0
    prepared = (x - mean) / unit
    _, sigma, vectors = np.linalg.svd(prepared, full_matrices=False)
    ratio = sigma**2 / (np.sum(sigma**2) or 1.0)
    k = n_components
    if variance_fraction is not None:
        k = min(int(np.sum(np.cumsum(ratio) < variance_fraction)) + 1, len(ratio))
    variance, components = sigma[:k] ** 2 / (n - ddof), vectors[:k]
    spread = np.sqrt(variance) if whiten else 1.0
    scores = prepared @ components.T / spread
    restored = (scores * spread) @ components * np.where(varies, unit, 0.0) + mean
    result = {
        "mean": mean,
        "variance": squares / (n - ddof),
        "z": (x - mean) / std,
        "n_components": k,
        "explained_variance": variance,
        "explained_variance_ratio": ratio[:k],
        "components": components,
        "scores": scores,
        "reconstruction": restored,
    }
    if new_rows is not None:
        result["new_scores"] = (new_rows - mean) / unit @ components.T / spread
    return result
