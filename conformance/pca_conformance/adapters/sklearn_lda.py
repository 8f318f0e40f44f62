"""scikit-learn's LinearDiscriminantAnalysis, with each of its solvers."""

from functools import partial
from typing import Any

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def lda(x: Any, *, solver: str, labels: Any, n_components: int, new_rows: Any) -> dict[str, Any]:
    if solver == "eigen" and x.shape[1] > len(x) - len(set(labels)):
        return {"unsupported": "this solver needs a pooled covariance that is not singular"}
    model = LinearDiscriminantAnalysis(solver, n_components=n_components, store_covariance=True)
    model.fit(x, labels)
    if solver == "lsqr":  # It classifies, and computes no directions.
        return {"covariance": model.covariance_}
    return {
        "covariance": model.covariance_,
        "explained_variance_ratio": model.explained_variance_ratio_,
        "components": model.scalings_,
        "scores": model.transform(x),
        "new_scores": None if new_rows is None else model.transform(new_rows),
    }


svd, eigen, lsqr = (partial(lda, solver=solver) for solver in ("svd", "eigen", "lsqr"))
