"""Scanpy's pp.scale and pp.pca, with their defaults, on a dense AnnData."""

from typing import Any

import scanpy as sc

from pca_conformance.methods.pca.catalog import DECOMPOSITION, MOMENTS


def pca(
    x: Any, *, quantities: tuple[str, ...], n_components: int | None, scale: bool
) -> dict[str, Any]:
    asked = set(quantities)
    cells = sc.AnnData(x)
    answer: dict[str, Any] = {}

    if scale or asked & set(MOMENTS):
        scaled = sc.pp.scale(cells, copy=True)
        answer |= {"mean": scaled.var["mean"], "std": scaled.var["std"], "z": scaled.X}
        if scale:
            cells = scaled

    if asked & set(DECOMPOSITION) - {"covariance"}:
        # The default solver, ARPACK, refuses to compute all min(n, p) components.
        solver = "full" if n_components == min(x.shape) else None
        sc.pp.pca(cells, n_comps=n_components, svd_solver=solver)
        answer |= {
            "explained_variance": cells.uns["pca"]["variance"],
            "explained_variance_ratio": cells.uns["pca"]["variance_ratio"],
            "components": cells.varm["PCs"],
            "scores": cells.obsm["X_pca"],
            "note": f"solver {solver or 'arpack'}",
        }

    return answer
