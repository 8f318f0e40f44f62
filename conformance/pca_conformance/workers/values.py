"""The keywords that a function is given, and the reading of what it returns."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import msgspec
import numpy as np

from pca_conformance.core.documents import suggestion
from pca_conformance.core.request import PCA_KEYWORDS, Answer, Request, is_unnamed
from pca_conformance.methods.pca.catalog import QUANTITIES
from pca_conformance.numerics.figures import Array
from pca_conformance.workers.outputs import unnamed_outputs

REMARKS = ("conventions", "note", "unsupported", "mutated")


class RefusalError(Exception):
    """An exception from another language, whose message is already complete."""


def keyword_values(request: Request) -> dict[str, Any]:
    """Return each keyword's value. `n_components` is explicit, since its defaults differ."""
    values = msgspec.structs.asdict(request.options) | {"new_rows": request.new_rows}
    if values["n_components"] is None and values["variance_fraction"] is None:
        n, p = request.data.shape
        values["n_components"] = max(1, min(n - 1, p))
    values["labels"] = request.inputs.get("labels")
    always = {*PCA_KEYWORDS, "batch_sizes", "merge_order"}
    return {name: value for name, value in values.items() if name in always or value is not None}


def check_names(names: Iterable[object]) -> None:
    for name in map(str, names):
        if name not in QUANTITIES and not name.startswith("_") and not is_unnamed(name):
            raise ValueError(f"unknown quantity {name!r}{suggestion(name, list(QUANTITIES))}")


def _to_float64(name: str, value: Any) -> Array:
    try:
        if hasattr(value, "detach"):  # a tensor, perhaps with gradients or on another device
            value = value.detach().cpu()
        array = np.asanyarray(value)
        if array.dtype == object and not any(isinstance(v, str | bytes | None) for v in array.flat):
            array = array.astype(np.float64)
    except Exception as error:
        raise ValueError(f"{name} is not an array of numbers: {error}") from None
    if array.dtype.kind == "c":
        if np.any(np.abs(array.imag) > 0):
            raise ValueError(f"{name} is complex, with an imaginary part that is not zero")
        array = array.real
    if array.dtype.kind not in "iuf":
        raise ValueError(f"{name} is not an array of numbers: {value!r:.60}")
    return np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan))


def read_result(result: object, quantities: Collection[str]) -> Answer:
    """Turn what a function returned into an Answer. A malformed result raises ValueError."""
    if not isinstance(result, Mapping):
        if outputs := unnamed_outputs(result):
            return read_result(outputs, quantities)
        raise ValueError(
            f"it returned {type(result).__name__}, not an array, a tuple of arrays, or a mapping "
            "such as {'std': ...}"
        )
    given = {name: value for name, value in result.items() if value is not None}
    check_names(name for name in result if name not in REMARKS)
    if given.get("unsupported"):
        return Answer(unsupported=str(given["unsupported"]))
    try:
        conventions = msgspec.convert(given.get("conventions", ()), tuple[str, ...])
    except msgspec.ValidationError:
        raise ValueError(f"conventions is not a list of ids: {given['conventions']!r}") from None
    return Answer(
        {
            name: _to_float64(name, value)
            for name, value in given.items()
            if name in quantities or is_unnamed(name)
        },
        conventions=conventions,
        note=str(given.get("note", "")),
        mutated=given.get("mutated") is True,
    )
