"""The quantities that an implementation can return. This module imports nothing heavy."""

QUANTITIES: dict[str, str] = {
    "mean": "p",
    "variance": "p",
    "std": "p",
    "z": "np",
    "new_z": "mp",
    "covariance": "pp",
    "n_components": "",
    "explained_variance": "k",
    "explained_variance_ratio": "k",
    "singular_values": "k",
    "components": "kp",
    "scores": "nk",
    "new_scores": "mk",
    "reconstruction": "np",
}
"""Each one's axes: n rows, m new rows, p columns, k components."""

MOMENTS = ("mean", "variance", "std", "z", "new_z")
"""Those that need no PCA. `scale` does not change them."""

SPECTRAL = ("explained_variance", "singular_values", "explained_variance_ratio")
"""The forms of the eigenvalues."""

DECOMPOSITION = tuple(name for name in QUANTITIES if name not in MOMENTS)
"""Those of the PCA. `covariance` is the matrix decomposed: of the z-scores, under `scale`."""
