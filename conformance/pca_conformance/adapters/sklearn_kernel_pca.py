"""scikit-learn's KernelPCA."""

from typing import Any

from sklearn.decomposition import KernelPCA


def kernel_pca(
    x: Any,
    *,
    n_components: int,
    kernel: str,
    gamma: float,
    degree: int,
    coef0: float,
    new_rows: Any,
) -> dict[str, Any]:
    model = KernelPCA(
        n_components, kernel=kernel, gamma=gamma, degree=degree, coef0=coef0, random_state=0
    )
    return {
        "scores": model.fit_transform(x),
        "explained_variance": model.eigenvalues_,
        "new_scores": None if new_rows is None else model.transform(new_rows),
    }
