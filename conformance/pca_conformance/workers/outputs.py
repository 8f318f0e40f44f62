"""The outputs of code that does not name its quantities. The runner finds out what each one is."""

import numbers
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from pca_conformance.core.request import UNNAMED


def _is_numeric(value: object) -> bool:
    return hasattr(value, "__array__") and np.dtype(_dtype(value)).kind in "fiuc"


def _dtype(value: Any) -> Any:
    return float if hasattr(value, "detach") else np.asarray(value).dtype


def attributes(model: object, but: Collection[str] = ()) -> dict[str, Any]:
    """Returns an object's public arrays, properties included, under the names of outputs."""
    found = {}
    for name in (name for name in dir(model) if not name.startswith("_") and name not in but):
        try:
            value = getattr(model, name)
        except Exception:  # A property may have no value for this fit.
            continue
        if not callable(value) and _is_numeric(value) and np.ndim(value) <= 2:
            found[f"{UNNAMED}.{name}"] = value
    return found


def unnamed_outputs(result: object) -> dict[str, Any]:
    """Returns the arrays of a result that is no mapping. It is empty if there are none."""
    if _is_numeric(result) or isinstance(result, numbers.Real):
        return {UNNAMED: result}
    if isinstance(result, list) and all(isinstance(v, numbers.Real | list) for v in result):
        return {UNNAMED: result} if result else {}
    if isinstance(result, list | tuple) and not hasattr(result, "_fields"):
        return {
            f"{UNNAMED}[{at}]": value
            for at, value in enumerate(result)
            if _is_numeric(value) or isinstance(value, list)
        }
    return {} if isinstance(result, str | Mapping) else attributes(result)
