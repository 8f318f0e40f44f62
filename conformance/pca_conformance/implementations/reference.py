"""The reference, wrapped so that it can be asked like any other implementation."""

from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.core.request import KEYWORDS, PCA_KEYWORDS, Answer, Profile, Request
from pca_conformance.methods import find_method
from pca_conformance.methods.pca.catalog import DECOMPOSITION, MOMENTS
from pca_conformance.numerics.figures import Array
from pca_conformance.workers import arrays
from pca_conformance.workers.estimators import PCA_ARRAYS
from pca_conformance.workers.inprocess import InProcess, call
from pca_conformance.workers.manifest import Manifest, Source
from pca_conformance.workers.reproducers import keep
from pca_conformance.workers.values import keyword_values
from pca_reference import moments, pca, standardize


def _divisors(std: Array) -> Array:
    return np.where(std > 0, std, 1)


def answer(
    x: arrays.Matrix,
    *,
    quantities: tuple[str, ...],
    n_components: int | None,
    variance_fraction: float | None,
    ddof: int,
    scale: bool,
    scale_ddof: int,
    whiten: bool,
    new_rows: Any,
) -> dict[str, Any]:
    asked = set(quantities)
    data = x if isinstance(x, np.ndarray) else x.summary()
    values: dict[str, Any] = {}

    if asked & set(MOMENTS):
        columns = moments(data, ddof=ddof)
        values |= {"mean": columns.mean, "variance": columns.variance, "std": columns.std}
        if "z" in asked and isinstance(x, np.ndarray):
            values["z"] = standardize(x, ddof=ddof)
        if new_rows is not None:
            values["new_z"] = (new_rows - columns.mean) / _divisors(columns.std)

    if "covariance" in asked:
        columns = moments(data, ddof=scale_ddof if scale else ddof)
        unit = _divisors(columns.std) if scale else 1
        blocks = arrays.blocks(x) if isinstance(x, np.ndarray) else x.blocks()
        centered = ((block - columns.mean) / unit for block in blocks)
        values["covariance"] = sum(c.T @ c for c in centered) / (x.shape[0] - ddof)

    if asked & set(DECOMPOSITION) - {"covariance"}:
        model = pca(
            data,
            n_components=n_components,
            variance_fraction=variance_fraction,
            ddof=ddof,
            scale=scale,
            scale_ddof=scale_ddof,
            whiten=whiten,
        )
        values |= {name: getattr(model, name) for name in (*PCA_ARRAYS, "n_components")}
        if asked & {"scores", "reconstruction"} and isinstance(x, np.ndarray):
            values["scores"] = model.transform(x)
            if "reconstruction" in asked:
                values["reconstruction"] = model.inverse_transform(values["scores"])
        if new_rows is not None:
            values["new_scores"] = model.transform(new_rows)

    return values


class Reference(InProcess):
    """Unlike other implementations, the reference reads a Stream block by block."""

    def __init__(self, method: str = "pca") -> None:
        super().__init__(find_method(method).reference or answer, "reference")

    def start(self) -> Profile:
        return replace(super().start(), version=metadata.version("pca-conformance"))

    def ask(self, request: Request) -> Answer:
        if isinstance(request.data, np.ndarray):
            return super().ask(request)
        keywords = {k: v for k, v in keyword_values(request).items() if k in PCA_KEYWORDS}
        keywords["quantities"] = request.quantities
        return call(answer, request.data, keywords, request.quantities)

    def keep(self, request: Request, folder: Path) -> str:
        source = Source(
            self.name,
            Manifest(function=f"{self._target.__module__}:{self._target.__name__}"),
            Path.cwd(),
        )
        return keep(source, KEYWORDS, request, folder)
