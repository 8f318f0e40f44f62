"""Scikit-learn-style estimators, called as their users call them."""

import copy
from functools import cached_property, partial
from typing import Any

import numpy as np

from pca_conformance.core.request import Options, batch_starts
from pca_conformance.workers.outputs import attributes
from pca_conformance.workers.signatures import count_parameter, parameters
from pca_conformance.workers.streaming import (
    FEEDING_METHODS,
    MERGING_METHODS,
    first_method,
    fit_in_batches,
)

PCA_ARRAYS = ("components", "explained_variance", "explained_variance_ratio", "singular_values")
FITTING_METHODS = ("fit", "train", "learn")
PROJECTING_METHODS = ("transform", "project")

_PROBE_DATA = np.array([[1.0, 2, 0], [2, 7, 1], [6, 3, 5], [9, 4, 2], [3, 0, 7]])


def is_estimator(target: object) -> bool:
    """Only a class may have other methods than `fit`, because dicts and tables have `update`."""
    inner = target.func if isinstance(target, partial) else target
    if isinstance(inner, type):
        return bool(first_method(inner, (*FITTING_METHODS, *FEEDING_METHODS)))
    return hasattr(inner, "fit")


def steps(model: Any) -> dict[str, Any]:
    """Return a Pipeline's steps by name. Any other estimator is one step without a name."""
    if not isinstance(getattr(model, "steps", None), list):
        return {"": model}
    return {
        f"{name}__{inner}" if inner else name: each
        for name, step in model.steps
        if step not in (None, "passthrough")
        for inner, each in steps(step).items()
    }


def fitted_attributes(step: object) -> dict[str, Any]:
    """Return what `fit` has set, which scikit-learn marks with a trailing underscore."""
    attributes = getattr(step, "__dict__", {})
    return {k: v for k, v in attributes.items() if k.endswith("_") and not k.startswith("_")}


def is_fitted(target: object) -> bool:
    if isinstance(target, type) or hasattr(target, "__array__"):  # A data frame has `transform`.
        return False
    if not hasattr(target, "fit"):
        return hasattr(target, "transform")
    return any(map(fitted_attributes, steps(target).values()))


def gives_z_scores(step: object) -> bool:
    """Tell whether a fitted step is a StandardScaler that both centers and scales."""
    return getattr(step, "var_", None) is not None and getattr(step, "with_mean", True)


def _last_step(model: Any) -> Any:
    return list(steps(model).values())[-1]


def _spread(scaler: object) -> dict[str, Any]:
    variance = getattr(scaler, "var_", None)
    # scikit-learn's scale_ is 1 for a constant column, so var_ is used where it exists.
    std = getattr(scaler, "scale_", None) if variance is None else np.sqrt(variance)
    return {"variance": variance, "std": std}


class Estimator:
    """Wraps a class, or a configured instance, as a function that returns quantities.

    A Pipeline keeps all of its steps, and the options go to the last one.
    """

    def __init__(self, target: Any) -> None:
        self._target = target
        self._is_class = isinstance(target, type | partial)
        if self._is_class:
            self._names = parameters(target)
        else:
            last = _last_step(target)
            settings = last.get_params() if hasattr(last, "get_params") else {}
            self._names = [k for k, v in settings.items() if k != "random_state" or v is None]
        self._count = count_parameter(self._names)
        self.keywords = {name for name in Options.__struct_fields__ if name in self._names}
        model = self._make({"n_components": 1})
        self._fitting = first_method(model, FITTING_METHODS)
        self._feeding = first_method(model, FEEDING_METHODS)
        self._projecting = first_method(model, PROJECTING_METHODS)
        further = {
            "n_components": self._count,
            "new_rows": self._projecting,
            "labels": self._fitting and len(parameters(getattr(model, self._fitting))) > 1,
            "batch_sizes": self._feeding,
            "merge_order": self._feeding and first_method(model, MERGING_METHODS),
        }
        self.keywords |= {keyword for keyword, method in further.items() if method}
        if "n_components" in self._names and self._takes_fraction():
            self.keywords.add("variance_fraction")

    def _make(self, options: dict[str, Any]) -> Any:
        if "variance_fraction" not in self._names and options.get("variance_fraction"):
            options = options | {"n_components": options["variance_fraction"]}
        if self._count and "n_components" in options:
            options = options | {self._count: options["n_components"]}
        settings = {k: v for k, v in (options | {"random_state": 0}).items() if k in self._names}
        if self._is_class:
            return self._target(**settings)
        model = copy.deepcopy(self._target)
        if settings:
            _last_step(model).set_params(**settings)
        return model

    def usage(self) -> dict[str, str]:
        """Return the lines that a user would write to do what this wrapper does."""
        settings = [f"{name}={name}" for name in sorted(self.keywords) if name in self._names]
        if self._count and self._count != "n_components":
            settings.append(f"{self._count}=n_components")
        new = f"target({', '.join(settings)})"
        if not self._is_class:
            new = f"__import__('copy').deepcopy(target).set_params({', '.join(settings)})"
        feed = f"model.{self._feeding}(batch)"
        if self._feeding and self._takes_rows:
            feed = f"[model.{self._feeding}(row) for row in batch]"
        whole = f"model.{self._fitting}(x)" if self._fitting else f"batch = x\n{feed}"
        show = "print(vars(model))"
        if self._projecting:
            show += f"\nprint(model.{self._projecting}(x))"
        merge = f"model.{first_method(self._make({'n_components': 1}), MERGING_METHODS)}(other)"
        return {
            "whole": f"model = {new}\n{whole}\n{show}",
            "batches": f"model = {new}\nfor batch in batches:\n    {feed}\n{show}",
            "merged": f"models = [{new} for batch in batches]\n"
            f"for model, batch in zip(models, batches):\n    {feed}\n"
            f"model = models[0]\nfor other in models[1:]:\n    model = {merge} or model\n{show}",
        }

    def _fit(self, model: Any, x: Any, *labels: Any) -> None:
        if self._fitting:
            getattr(model, self._fitting)(x, *labels)
        else:
            self._feed(model, x)

    def _feed(self, model: Any, batch: Any) -> None:
        for rows in batch if self._takes_rows else [batch]:
            getattr(model, str(self._feeding))(rows)

    @cached_property
    def _takes_rows(self) -> bool:
        """Given a batch, a method for one row raises, or keeps arrays of the batch's shape."""
        if self._feeding == "partial_fit":
            return False
        try:
            model = self._make({"n_components": 2})
            getattr(model, str(self._feeding))(_PROBE_DATA.copy())
        except Exception:
            return True
        shapes = [np.shape(each) for each in attributes(model).values()]
        return _PROBE_DATA.shape in shapes and _PROBE_DATA.shape[1:] not in shapes

    def _project(self, model: Any, x: Any) -> Any:
        return getattr(model, self._projecting)(x) if self._projecting and x is not None else None

    @cached_property
    def _is_scaler(self) -> bool:
        """A scaler's `transform` gives z-scores, where that of a PCA gives scores.

        A class without scikit-learn's attributes is recognized by its output: the columns of scores
        are uncorrelated, and those of z-scores are not.
        """
        try:
            model = self._make({"n_components": 2})
            self._fit(model, _PROBE_DATA.copy())
            if any(hasattr(_last_step(model), name) for name in ("var_", "scale_")):
                return True
            rows = np.asarray(self._project(model, _PROBE_DATA.copy()), dtype=float)
        except Exception:
            return not self._count
        if rows.shape != _PROBE_DATA.shape:
            return False
        correlations = np.corrcoef(rows, rowvar=False)
        return not np.allclose(correlations, np.eye(3), atol=1e-4)

    def _takes_fraction(self) -> bool:
        """Try `n_components=0.9`, which PCA reads as a fraction and IncrementalPCA refuses."""
        try:
            model = self._make({"n_components": 0.9})
            model.fit(_PROBE_DATA.copy())
            return len(_last_step(model).components_) > 0
        except Exception:
            return False

    def __call__(
        self, x: Any, *, quantities: tuple[str, ...], new_rows: Any = None, **options: Any
    ) -> dict[str, Any]:
        if options.get("variance_fraction") == 1 and "variance_fraction" not in self._names:
            return {"unsupported": "n_components takes only fractions below 1"}
        model, rows = self._make(options), None
        wanted = not {"z", "scores", "reconstruction"}.isdisjoint(quantities)
        if sizes := options.get("batch_sizes"):
            batches = np.split(x, batch_starts(sizes, len(x))[1:])
            make, order = partial(self._make, options), options.get("merge_order")
            try:
                model = fit_in_batches(make, self._feed, batches, order)
            except ValueError as error:
                if min(map(len, batches)) < max(2, options.get("n_components") or 0):
                    return {"unsupported": f"it refuses so small a batch: {error}"}
                raise
        elif "labels" in options:
            self._fit(model, x, options["labels"])
        elif wanted and hasattr(model, "fit_transform"):
            rows = model.fit_transform(x)
        else:
            self._fit(model, x)
        if wanted and rows is None:
            rows = self._project(model, x)
        return self._answer(model, x, rows, new_rows, quantities)

    def _answer(
        self, model: Any, x: Any, rows: Any, new_rows: Any, quantities: tuple[str, ...]
    ) -> dict[str, Any]:
        # Only the first step of a Pipeline sees the data itself.
        first, last = next(iter(steps(model).values())), _last_step(model)
        answer, new = {"mean": getattr(first, "mean_", None)}, self._project(model, new_rows)
        if first is last and not any(hasattr(last, n) for n in ("components_", "var_", "scale_")):
            answer |= attributes(model, but=("mean_", *(f"{name}_" for name in PCA_ARRAYS)))
        if not hasattr(last, "components_") and self._is_scaler:
            return answer | _spread(first) | {"z": rows, "new_z": new}
        if first is not last and gives_z_scores(first):
            answer |= _spread(first)
            answer["z"] = first.transform(x) if "z" in quantities else None
            answer["new_z"] = None if new_rows is None else first.transform(new_rows)
        answer |= {name: getattr(last, f"{name}_", None) for name in (*PCA_ARRAYS, "n_components")}
        if "reconstruction" in quantities and hasattr(model, "inverse_transform"):
            answer["reconstruction"] = model.inverse_transform(rows)
        return answer | {"scores": rows, "new_scores": new}
