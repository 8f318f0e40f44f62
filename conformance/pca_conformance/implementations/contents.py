"""The arrays that an implementation or a fitted model gives for some data."""

import os
import warnings
from contextlib import closing
from dataclasses import replace
from importlib import util
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from pca_conformance.core.contents import Contents, NamedArray
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.errors import InputError
from pca_conformance.core.method import WIDEST_MATRIX, Method
from pca_conformance.core.request import Options, Request, is_unnamed
from pca_conformance.implementations.resolving import find, resolve
from pca_conformance.methods import find_method
from pca_conformance.methods.pca.catalog import AXES
from pca_conformance.numerics.figures import Figures
from pca_conformance.workers import manifest
from pca_conformance.workers.estimators import is_estimator, is_fitted, steps
from pca_conformance.workers.model_process import apply_in_worker
from pca_conformance.workers.models import apply_estimator


def is_implementation(spec: object) -> bool:
    """Tell whether `spec` names something to apply to data, and not a result or a script."""
    if not isinstance(spec, str | os.PathLike):
        return callable(spec) or is_estimator(spec) or is_fitted(spec)
    text = os.fspath(spec)
    if Path(text).suffix.lower() in (".onnx", ".yaml", ".yml"):
        return True
    if text in ("reference", *manifest.builtins()):
        return not os.path.isfile(text)  # noqa: PTH113
    # Unlike Path.exists, os.path.exists takes typed numbers, however long, for no file.
    if os.path.exists(text):  # noqa: PTH110
        return False
    place, _, name = text.rpartition(":")
    if not place:
        return text.isidentifier() and text in manifest.entry_points()
    if Path(place).suffix.lower() in manifest.LANGUAGES:
        return True
    is_dotted = all(word.isidentifier() for word in f"{place}.{name}".split("."))
    return is_dotted and not Path(place).is_file()  # results.mat:coeff is a saved array


def apply_to_data(
    spec: Any, dataset: Dataset, options: Options, timeout: float = 60, method: str = "pca"
) -> Contents:
    """Apply a fitted model as it is, or ask an implementation for a PCA with these options."""
    if isinstance(spec, os.PathLike):
        spec = os.fspath(spec)
    return _apply_model(spec, dataset, timeout) or _ask(
        spec, dataset, options, timeout, find_method(method)
    )


def _apply_model(spec: Any, dataset: Dataset, timeout: float) -> Contents | None:
    """Return None if `spec` is not a fitted model."""
    source = None
    if not isinstance(spec, str):
        if not is_fitted(spec):
            return None
    elif Path(spec).suffix.lower() == ".onnx":
        if not Path(spec).is_file():
            raise InputError(f"{spec}: no such file")
        if not all(map(util.find_spec, ("onnx", "onnxruntime"))):
            raise InputError(f"{spec}: it needs onnxruntime; pip install 'pca-conformance[onnx]'")
    elif not (source := _python_source(spec)):
        return None

    values = dataset.values
    x = values if isinstance(values, np.ndarray) else next(values.blocks())
    if isinstance(spec, str):
        contents = apply_in_worker(spec, source, x, dataset.columns, timeout)
    else:
        with warnings.catch_warnings(action="ignore"):
            contents = apply_estimator(type(spec).__name__, spec, x, dataset.columns)
    if contents:
        output = contents.arrays[0]
        figures = _labeled(output.figures.values, "nk", dataset)
        contents.arrays[0] = replace(output, figures=figures)
        if x is not values:
            contents.notices.append(f"{contents.name}: applied to the first {len(x):,} rows only")
    return contents


def _python_source(spec: str) -> manifest.Source | None:
    """Only `file.py:name` and `module:name` can name a fitted estimator."""
    if spec == "reference":
        return None
    source = find(spec)
    if source.manifest.function != spec or source.language != "python":
        return None
    if source.manifest.file_language and not Path(source.manifest.target[0]).is_file():
        return None  # `resolve` reports the missing file.
    return source


def _labeled(values: Any, axes: str, dataset: Dataset) -> Figures:
    """Give the data's labels to each axis that runs along its rows (n) or its columns (p)."""
    known = {"n": dataset.row_labels, "p": dataset.columns}
    labels: list[tuple[str, ...] | None] = [None, None]
    if values.ndim == len(axes):
        for i, axis in enumerate(axes):
            if (names := known.get(axis)) and len(names) == values.shape[i]:
                labels[i] = names
    return Figures(values, row_labels=labels[0], column_labels=labels[1])


def _quantities(dataset: Dataset, has_new_rows: bool) -> tuple[str, ...]:
    return tuple(
        name
        for name, axes in AXES.items()
        if not (axes == "pp" and dataset.values.shape[1] > WIDEST_MATRIX)
        and not ("m" in axes and not has_new_rows)
        and not ("n" in axes and not isinstance(dataset.values, np.ndarray))
    )


def _library(spec: Any) -> str:
    if isinstance(spec, str):
        is_sklearn = spec.startswith("sklearn.") and not spec.startswith("sklearn.py:")
        if spec in ("reference", *manifest.builtins()):
            return spec
    else:
        last = list(steps(spec).values())[-1]
        is_sklearn = str(getattr(last, "__module__", "")).startswith("sklearn.")
    return "sklearn" if is_sklearn else ""


def _ask(spec: Any, dataset: Dataset, options: Options, timeout: float, method: Method) -> Contents:
    with closing(resolve(spec, timeout=timeout, method=method.name)) as implementation:
        profile = implementation.start()
        name, keywords = implementation.name, profile.keywords
        lacking = {k: v for k, v in structs.asdict(Options()).items() if k not in keywords}
        new_rows = dataset.new_rows if "new_rows" in keywords else None
        quantities = tuple(
            q for q in _quantities(dataset, new_rows is not None) if q in method.axes
        )
        told = method.complete(structs.replace(options, **lacking), dataset)
        request = Request(method.name, dataset.inputs, told, quantities)
        answer = implementation.ask(request.with_inputs(new_rows=new_rows))
    if reason := answer.error or answer.refusal or answer.unsupported:
        raise InputError(f"{name}: {reason.strip().splitlines()[0]}")
    if not answer.values:
        raise InputError(f"{name}: it returned none of the quantities of a PCA")

    notices = [
        f"{name}: it has no `{key}` keyword, so it was not told {key}={getattr(options, key)}"
        for key, default in lacking.items()
        if getattr(options, key) != default
    ]
    if dataset.new_rows is not None and new_rows is None:
        notices.append(f"{name}: it has no `new_rows` keyword, so it was not given the new rows")
    arrays = [
        NamedArray(each, _labeled(np.array(answer.values[each]), AXES[each], dataset), "", each)
        for each in quantities
        if each in answer.values
    ]
    arrays += [NamedArray(n, Figures(v)) for n, v in answer.values.items() if is_unnamed(n)]
    return Contents(name, arrays, "implementation", profile.language, _library(spec), notices)
