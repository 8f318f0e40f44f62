"""Telling what the outputs of a function or a class are, when it does not name them itself."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pca_conformance.core.contents import NamedArray
from pca_conformance.core.method import Method
from pca_conformance.core.recipe import PreparedData, Recipe
from pca_conformance.core.request import UNNAMED, Answer, Options, Request, is_unnamed
from pca_conformance.diagnosis.identifying import identify
from pca_conformance.numerics.figures import Array, Figures

_PROBE_COUNT = 3
"""With fewer components than columns, the shapes of the outputs tell much."""


@dataclass(frozen=True)
class _Reading:
    quantity: str
    is_transposed: bool = False


@dataclass
class Recognizer:
    """It decides once, on ordinary data, so that an output is the same quantity in every case."""

    method: Method
    name: str
    ask: Callable[[Request], Answer]
    keywords: Collection[str]
    notice: str = ""
    _readings: dict[str, _Reading] | None = field(default=None, init=False)
    _problem: str = field(default="", init=False)

    def named(self, request: Request, answer: Answer) -> Answer:
        """Returns the answer with each unnamed output under the name of its quantity."""
        if not any(is_unnamed(name) for name in answer.values):
            return answer
        if self._readings is None:
            self._readings = self._recognize()
        if self._problem:
            return Answer(error=self._problem)
        values = {name: v for name, v in answer.values.items() if not is_unnamed(name)}
        for output, reading in self._readings.items():
            if output in answer.values and reading.quantity in request.quantities:
                found = answer.values[output]
                values[reading.quantity] = found.T if reading.is_transposed else found
        return replace(answer, values=values)

    def _recognize(self) -> dict[str, _Reading]:
        method, dataset = self.method, self.method.ordinary_data()
        options = Options(n_components=_PROBE_COUNT if "n_components" in self.keywords else None)
        request = Request(
            method.name, dataset.inputs, method.complete(options, dataset), (*method.axes,)
        )
        answer = self.ask(request.with_inputs(new_rows=None))
        outputs = {name: v for name, v in answer.values.items() if is_unnamed(name)}
        arrays = {
            name: NamedArray(_hint(name).replace("_", " "), Figures(v))
            for name, v in outputs.items()
        }
        recipe = method.recipe_for(PreparedData(dataset), Options())
        hints = [
            each
            for each in method.axes
            if method.quantities[each].rank_of_name(self._function) is not None
        ]
        with np.errstate(all="ignore"):
            found = identify(method, list(arrays.values()), recipe, hints[:1] * (len(arrays) == 1))
            readings = {
                output: _Reading(quantity, self._is_transposed(quantity, outputs[output], recipe))
                for output, array in arrays.items()
                for quantity in found
                if found[quantity] is array and quantity not in answer.values
            }
            for output in (name for name in outputs if name not in readings):
                if not _hint(output):
                    taken = [*answer.values, *(each.quantity for each in readings.values())]
                    readings |= self._by_shape(output, arrays[output], recipe, taken)
        self._describe(outputs, readings, answer)
        return readings

    @property
    def _function(self) -> str:
        return self.name.rpartition(":")[2]

    def _by_shape(
        self, output: str, array: NamedArray, recipe: Recipe, taken: Collection[str]
    ) -> dict[str, _Reading]:
        """What the code returns must be checked even if it is wrong, and so matches nothing."""
        values, (n, p) = array.figures.values, (recipe.data.n, recipe.data.p)
        likely = list(identify(self.method, [array], recipe))
        if values.ndim == 2 and n not in values.shape:
            is_symmetric = values.shape == (p, p) and np.allclose(values, values.T)
            axes = "pp" if is_symmetric else "kp" if p in values.shape else None
            likely = [name for name, each in self.method.axes.items() if each == axes]
        if not likely or likely[0] in taken:
            return {}
        return {output: _Reading(likely[0], self._is_transposed(likely[0], values, recipe))}

    def _is_transposed(self, quantity: str, values: Array, recipe: Recipe) -> bool:
        """Code that names nothing has promised no orientation either."""
        axes, data = self.method.axes[quantity], recipe.data
        if values.ndim != 2 or len(axes) != 2 or axes == "pp":
            return False
        if axes[0] == "n":
            return bool(len(values) != data.n)
        if values.shape != (data.p, data.p):
            return bool(values.shape[1] != data.p)
        true = self.method.quantities[quantity].expected(recipe, data.p).values
        true = true / np.maximum(np.linalg.norm(true, axis=1, keepdims=True), 1e-300)

        def likeness(rows: Array) -> float:
            return float(np.sum((rows @ true.T / np.linalg.norm(rows, axis=1)[:, None]) ** 4))

        return likeness(values.T) > likeness(values)

    def _describe(
        self, outputs: Mapping[str, Array], readings: Mapping[str, _Reading], answer: Answer
    ) -> None:
        left = [name for name in outputs if name not in readings]
        returned = [n for n in left if not _hint(n)]
        if any(outputs[name].size > 1 for name in returned) or len(left) == len(answer.values):
            self._problem = self._wrapper(outputs, readings, returned or left, answer)
            return
        taken = [
            f"{output} as {each.quantity}" + (", transposed" if each.is_transposed else "")
            for output, each in readings.items()
        ]
        if left:
            taken.append(f"{', '.join(left)} as nothing that can be checked")
        self.notice = f"{self.name}: took {'; '.join(taken)}."

    def _wrapper(
        self,
        outputs: Mapping[str, Array],
        readings: Mapping[str, _Reading],
        unknown: list[str],
        answer: Answer,
    ) -> str:
        if not outputs:
            reason = answer.refusal or answer.error or "it returns no array"
            return f"its outputs have no names, and on ordinary data it gives none: {reason}"
        entries = ", ".join(
            f'"{readings[name].quantity}": {name}{".T" if readings[name].is_transposed else ""}'
            if name in readings
            else f'"QUANTITY": {name}'
            for name in outputs
        )
        count = ", n_components" if "n_components" in self.keywords else ""
        return "\n".join(
            [
                f"what {', '.join(unknown)} is cannot be told from its numbers. Check this wrapper "
                f"instead, with each QUANTITY one of {', '.join(self.method.axes)}:",
                f"def wrapper(x{count}):",
                f"    {UNNAMED} = {self._function}(x{count})  # A class must be fitted here.",
                f"    return {{{entries}}}",
            ]
        )


def _hint(output: str) -> str:
    """An attribute's name says something of what it is. A position does not."""
    return output.partition(".")[2]
