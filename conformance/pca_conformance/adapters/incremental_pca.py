"""scikit-learn's IncrementalPCA, with its defaults. `fit` takes batches of 5p rows."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

from sklearn.decomposition import IncrementalPCA

from pca_conformance.methods.pca.catalog import DECOMPOSITION


def _batches(x: Any, sizes: tuple[int, ...]) -> Iterator[Any]:
    """Yield batches of these sizes, in a cycle, until the rows run out."""
    start, size = 0, cycle(sizes)
    while start < len(x):
        stop = start + next(size)
        yield x[start:stop]
        start = stop


def pca(
    x: Any,
    *,
    quantities: tuple[str, ...],
    n_components: int | None,
    whiten: bool,
    new_rows: Any,
    batch_sizes: tuple[int, ...] | None = None,
) -> dict[str, Any]:
    if not set(quantities) & set(DECOMPOSITION):
        return {"unsupported": "IncrementalPCA has moments only as part of a PCA"}

    model = IncrementalPCA(n_components, whiten=whiten)
    if batch_sizes is None:
        scores = model.fit_transform(x)
        first_rows = model.batch_size_
    else:
        first_rows = batch_sizes[0]
        # Without n_components, it keeps no more components than the first batch has rows.
        needed = n_components or min(x.shape)
        if first_rows < needed:
            reason = f"IncrementalPCA needs {needed} rows in its first batch, not {first_rows}"
            return {"unsupported": reason}
        for batch in _batches(x, batch_sizes):
            model.partial_fit(batch)
        scores = model.transform(x)

    n, p = x.shape
    answer = {
        "mean": model.mean_,
        "variance": model.var_,
        "std": model.var_**0.5,
        "n_components": model.n_components_,
        "explained_variance": model.explained_variance_,
        "explained_variance_ratio": model.explained_variance_ratio_,
        "singular_values": model.singular_values_,
        "components": model.components_,
        "scores": scores,
    }
    # The components that are dropped after one batch are missing from the next.
    if first_rows < n and model.n_components_ < min(n - 1, p):
        answer["conventions"] = ["approximate=0.1"]
    if new_rows is not None:
        answer["new_scores"] = model.transform(new_rows)
    if "reconstruction" in quantities:
        answer["reconstruction"] = model.inverse_transform(scores)
    return answer
