"""faiss's PCAMatrix, with its defaults. It converts all data to float32."""

from typing import Any

import faiss

from pca_conformance.methods.pca.catalog import DECOMPOSITION


def pca(
    x: Any, *, quantities: tuple[str, ...], n_components: int | None, whiten: bool, new_rows: Any
) -> dict[str, Any]:
    if not set(quantities) & set(DECOMPOSITION):
        return {"unsupported": "PCAMatrix has a mean only as part of a PCA"}

    n, p = x.shape
    k = n_components or min(n, p)
    model = faiss.PCAMatrix(p, k, -0.5 if whiten else 0)
    model.train(x)
    scores = model.apply(x)
    answer = {
        "mean": faiss.vector_to_array(model.mean),
        "explained_variance": faiss.vector_to_array(model.eigenvalues)[:k],
        "components": faiss.vector_to_array(model.PCAMat).reshape(-1, p)[:k],
        "scores": scores,
    }
    if new_rows is not None:
        answer["new_scores"] = model.apply(new_rows)
    # reverse_transform refuses a matrix that is not orthonormal, such as one that whitens.
    if "reconstruction" in quantities and model.is_orthonormal:
        answer["reconstruction"] = model.reverse_transform(scores)
    return answer
