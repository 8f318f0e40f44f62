"""Reading a result as people have it, and the data that goes with it."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from pca_conformance.core import documents
from pca_conformance.core.contents import Contents, NamedArray
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.errors import InputError
from pca_conformance.core.method import WIDEST_MATRIX, Method
from pca_conformance.core.recipe import PreparedData
from pca_conformance.core.request import PCA_KEYWORDS, Options
from pca_conformance.diagnosis import arranging
from pca_conformance.diagnosis.declarations import parse_declarations
from pca_conformance.diagnosis.identifying import are_components, are_scores_in_columns, identify
from pca_conformance.diagnosis.judgement import Judgement
from pca_conformance.inputs import read_contents, read_data, read_figures
from pca_conformance.inputs.labels import read_labels
from pca_conformance.judging import Judge
from pca_conformance.methods import METHODS, find_method

P = TypeVar("P", bound="Problem | None")

_LANGUAGE_WORDS = {
    "python": "python|numpy|scipy|sklearn|scikit|pandas|py",
    "julia": "julia|jl",
    "r": "r|prcomp|princomp|rds|rdata",
    "octave": "octave|matlab",
}


@dataclass
class Problem:
    """The data, with what its owner meant to compute."""

    method: Method
    data: PreparedData
    options: Options
    declare: Sequence[str] = ()

    @classmethod
    def read(
        cls,
        method: Method,
        data: Any,
        *,
        declare: Sequence[str] = (),
        columns: Sequence[str] | None = None,
        dask: str | None = None,
        samples_in_columns: bool = False,
        new_rows: Any = None,
        labels: Any = None,
        **meant: Any,
    ) -> "Problem":
        known = [*method.quantities, *Options.__struct_fields__]
        for key in meant.keys() - Options.__struct_fields__:
            raise InputError(f"unknown keyword {key!r}{documents.suggestion(key, known)}")
        plain = {key: v.item() if isinstance(v, np.generic) else v for key, v in meant.items()}
        options = documents.validate(Path("options"), plain, Options)
        parse_declarations(method, declare)
        check_settings(method, options, labels)
        inside = True if labels is None and method.needs_labels else labels
        dataset = (
            data
            if isinstance(data, Dataset)
            else read_data(
                data,
                columns=columns,
                dask=dask,
                allow_missing=True,
                labels=None if samples_in_columns else inside,
            )
        )
        if samples_in_columns:
            dataset = arranging.with_samples_in_rows(dataset)
        if labels is not None and dataset.labels is None:
            dataset = replace(dataset, labels=read_labels(labels, dataset.values.shape[0]))
        if new_rows is not None:
            dataset = replace(
                dataset, new_rows=_new_rows(new_rows, dataset, columns, samples_in_columns)
            )
        n, p = dataset.values.shape
        if (ddof := max(options.ddof, options.scale_ddof)) >= n:
            raise InputError(f"ddof is {ddof}, but the data has only {n} rows")
        if (options.n_components or 0) > min(n, p):
            raise InputError(f"n_components is {options.n_components}, more than the data has")
        name = str(data) if isinstance(data, str | Path) else "the data"
        return cls(method, PreparedData(dataset, name), options, declare)

    def turn_if_needed(self, sides: Sequence["Side"]) -> None:
        """Takes the samples to be in columns, if the results show that they are."""
        matrices: dict[str, list[NamedArray]] = {"nk": [], "kp": []}
        recipe = self.method.recipe_for(self.data, self.options)
        for side in sides:
            named = {
                id(array): name
                for name, array in identify(self.method, side.contents.arrays, None).items()
            }
            for array in side.contents.arrays:
                axes = self.method.axes.get(named.get(id(array), ""), "nk")
                if axes in matrices and array.figures.values.ndim == 2:
                    if axes == "nk" and are_components(self.method, array.figures, recipe):
                        return
                    matrices[axes].append(array)
        scores, components = ([each.figures for each in matrices[axes]] for axes in ("nk", "kp"))
        if self.data.is_streamed or not (scores or components) or self.method.needs_labels:
            return
        turned = PreparedData(arranging.with_samples_in_rows(self.data.dataset), self.data.name)
        if arranging.has_samples_in_columns(self.data.dataset, scores, components) or (
            not turned.is_large
            and any(
                are_scores_in_columns(
                    self.method, each, self.method.recipe_for(turned, self.options)
                )
                for each in scores
            )
        ):
            self.data = turned


def method_in(settings: dict[str, Any]) -> Method | None:
    """Takes the method out of the settings. Labels or a kernel imply one."""
    has_kernel = any(settings.get(key) is not None for key in ("kernel", "gamma"))
    implied = {(True, False): "lda", (False, True): "kernel-pca", (True, True): "gda"}
    name = settings.pop("method", None) or implied.get(
        (settings.get("labels") is not None, has_kernel)
    )
    return find_method(name) if name else None


def check_settings(method: Method, options: Options, labels: Any) -> None:
    """Refuses what belongs to another method, since it would be ignored."""
    for key, value in msgspec.to_builtins(options).items():
        if key in PCA_KEYWORDS:
            continue
        if getattr(method.complete(Options(), method.ordinary_data()), key) is None:
            raise InputError(f"{key}={value} does not go with the method {method.name}")
    if labels is not None and not method.needs_labels:
        raise InputError(f"labels do not go with the method {method.name}; give --method lda")


def _new_rows(
    source: Any, dataset: Dataset, columns: Sequence[str] | None, in_columns: bool
) -> Any:
    rows = read_data(source, columns=columns, least_rows=1).values
    if not isinstance(rows, np.ndarray):
        raise InputError("the new rows are too many to hold in memory; give some of them")
    rows = rows.T if in_columns else rows
    if rows.shape[1] != dataset.values.shape[1]:
        raise InputError(
            f"the new rows have {rows.shape[1]} columns, and the data has {dataset.values.shape[1]}"
        )
    return rows


@dataclass
class Side:
    """One result: what it holds, which quantity each array is, and how it was judged."""

    contents: Contents
    quantities: dict[str, NamedArray] | None = None
    judgement: Judgement | None = None
    paired: Sequence[NamedArray] = ()

    @property
    def name(self) -> str:
        return self.contents.name

    @property
    def languages(self) -> list[str]:
        if self.contents.language:
            return [self.contents.language]
        return [
            key
            for key, words in _LANGUAGE_WORDS.items()
            if re.search(rf"\b({words})\b", self.name, re.I)
        ]

    @property
    def notices(self) -> list[str]:
        """These say what was taken for what, and what was left."""
        found, arrays = self.quantities or {}, self.contents.arrays
        notices = list(self.contents.notices)
        if guessed := [
            f"{array.name or 'the table'!r} as {name}"
            for name, array in found.items()
            if not array.quantity
        ]:
            notices.append(f"{self.name}: took {', '.join(guessed)}")
        left = list(
            dict.fromkeys(
                repr(each.name or each.place)
                for each in arrays
                if each not in (*found.values(), *self.paired)
            )
        )
        if left and self.contents.kind != "script":
            more = f" and {len(left) - 8} more" if len(left) > 8 else ""
            notices.append(f"{self.name}: left {', '.join(left[:8])}{more}")
        return notices

    def identify(
        self, method: Method, problem: Problem | None, expected: Collection[str] = ()
    ) -> dict[str, NamedArray]:
        arrays, recipe = self.contents.arrays, None
        if self.contents.kind == "model" and self.contents.library.lower().startswith("onnx"):
            # A graph stores its weights in a form of its own, such as 1/std. Its outputs count.
            arrays = self.contents.arrays = [each for each in arrays if each.quantity] or arrays
        if problem:
            recipe = method.recipe_for(problem.data, problem.options)
        self.quantities = identify(method, arrays, recipe, expected)
        return self.quantities

    def judge(self, problem: Problem) -> Judgement:
        method, data = problem.method, problem.data
        found = self.identify(method, problem) if self.quantities is None else self.quantities
        if not found:
            raise InputError(
                f"{self.name}: none of its arrays is a result of this data; "
                "name one, as in --scores FILE"
            )
        dataset, figures = arranging.in_one_order(
            method, data.dataset, {q: a.figures for q, a in found.items()}
        )
        if not any(text.startswith("transposed") for text in np.atleast_1d(problem.declare)):
            figures = arranging.oriented_by_labels(method, dataset, figures)
        if dataset is not data.dataset:
            data = PreparedData(dataset, data.name)
        for name, given in figures.items():
            if method.axes[name] == "pp" and data.p > max(WIDEST_MATRIX, len(given.values)):
                raise InputError(f"past {WIDEST_MATRIX:,} columns, give all of the {name} or none")
            if "m" in method.axes[name] and dataset.new_rows is None:
                raise InputError(f"{name} needs the rows that it belongs to; give --new-rows")
        if set(figures) == {"n_components"} and problem.options.variance_fraction is None:
            raise InputError(
                "--n-components alone can only be checked against a --variance-fraction"
            )
        judge = Judge(method, parse_declarations(method, problem.declare))
        self.judgement = judge.judge_figures(data, problem.options, figures)
        return self.judgement


@dataclass(frozen=True)
class Given:
    """A side as its owner gives it: a source, arrays for named quantities, or both."""

    source: Any = None
    quantities: Mapping[str, Any] | None = None
    name: str = ""

    def load(self, method: Method, problem: Problem | None, timeout: float = 60) -> Side:
        """A script or an implementation runs here, because the user has named it."""
        contents = (
            Contents("", []) if self.source is None else _contents(self.source, problem, timeout)
        )
        for name, value in (self.quantities or {}).items():
            if name not in method.quantities:
                hint = documents.suggestion(name, list(method.quantities))
                raise InputError(f"unknown quantity {name!r}{hint}")
            if value is not None:
                contents.arrays.append(NamedArray(name, read_figures(value, name), quantity=name))
        if not contents.arrays:
            raise InputError("there is nothing to explain: give a result, such as --std 1.2,3.4")
        contents.name = self.name or contents.name
        return Side(contents)


def load_sides(
    chosen: Method | None,
    givens: Sequence[Given],
    read_problem: Callable[[Method], P],
    timeout: float = 60,
) -> tuple[Method, P, list[Side]]:
    """Unless a method is chosen, it is the one that the results name, or else the PCA."""
    method = chosen or find_method("pca")
    with np.errstate(all="ignore"):
        problem = read_problem(method)
        sides = [given.load(method, problem, timeout) for given in givens]
        has_source = any(given.source is not None for given in givens)
        if not chosen and has_source and (marked := _marked_method(sides)):
            return marked, read_problem(marked), sides
    return method, problem, sides


def _marked_method(sides: Sequence[Side]) -> Method | None:
    """Returns the one method whose name stands in the code or the titles of the results."""
    text = " ".join(f"{a.name} {a.code}" for side in sides for a in side.contents.arrays)
    marked = [m for m in map(find_method, METHODS) if m.marks and re.search(m.marks, text)]
    return marked[0] if len(marked) == 1 and marked[0].name != "pca" else None


def _contents(source: Any, problem: Problem | None, timeout: float) -> Contents:
    # These import the workers, which most results do not need.
    from pca_conformance.implementations.contents import apply_to_data, is_implementation
    from pca_conformance.inputs.scripts import SCRIPT_SUFFIXES, record_script

    is_path = isinstance(source, os.PathLike) or (
        isinstance(source, str) and "\n" not in source and len(source) < 1000
    )
    if is_path and Path(source).suffix.lower() in {each.lower() for each in SCRIPT_SUFFIXES}:
        return record_script(Path(source), timeout)
    if not is_implementation(source):
        return read_contents(source)
    if problem is None:
        raise InputError(
            f"{source if is_path else type(source).__name__}: needs data to work on; give --data"
        )
    return apply_to_data(
        source, problem.data.dataset, problem.options, timeout, problem.method.name
    )
