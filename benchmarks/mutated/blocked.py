"""A PCA by the covariance matrix, which is built from blocks of rows and tiles of columns."""

import numpy as np

ROWS, COLUMNS = 256, 32


def blocks(x):
    full = len(x) // ROWS
    for at in range(full):
        yield x[at * ROWS : (at + 1) * ROWS].astype(float)
    if len(x) % ROWS > 0:
        yield x[full * ROWS :].astype(float)


def pca(x, n_components, ddof):
    n, p = x.shape
    mean = sum(block.sum(axis=0) for block in blocks(x)) / n
    if np.isnan(mean).any():
        raise ValueError("the data has NaN")
    products = np.zeros((p, p))
    for block in blocks(x):
        centered = block - mean
        for i in range(0, p, COLUMNS):
            for j in range(0, i + 1, COLUMNS):
                tile = centered[:, i : i + COLUMNS].T @ centered[:, j : j + COLUMNS]
                products[i : i + COLUMNS, j : j + COLUMNS] += tile
                if i != j:
                    products[j : j + COLUMNS, i : i + COLUMNS] += tile.T
    covariance = products / (n - ddof)
    values, vectors = np.linalg.eigh(covariance)
    components = vectors.T[::-1][:n_components]
    return {
        "mean": mean,
        "covariance": covariance,
        "explained_variance": values[::-1][:n_components],
        "components": components,
        "scores": np.vstack([(block - mean) @ components.T for block in blocks(x)]),
    }
