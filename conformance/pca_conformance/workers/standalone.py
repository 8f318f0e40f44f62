"""A script that puts one request to a function without this package, for a bug report."""

import importlib
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.core.request import KEYWORDS, Profile, Request, batch_starts
from pca_conformance.workers.manifest import Source
from pca_conformance.workers.values import keyword_values


@dataclass(frozen=True)
class _Syntax:
    comment: str
    loading: str
    matrix: Callable[[list[str]], str]
    """This joins rows, in each of which commas separate the numbers."""
    call: str
    keyword: str
    literals: tuple[str, str, str] = ("true", "false", "NaN")
    vector: str = "[{}]"


def _rows(start: str, row: str, end: str) -> Callable[[list[str]], str]:
    return lambda rows: start + ",\n    ".join(row.format(each) for each in rows) + end


_SYNTAX = {
    "r": _Syntax(
        "#",
        "source({file})",
        _rows("rbind(", "c({})", ")"),
        "x <- {x}\nprint({name}(x{keywords}))",
        ", {} = {}",
        ("TRUE", "FALSE", "NaN"),
        "c({})",
    ),
    "julia": _Syntax(
        "#",
        "include({file})",
        _rows("stack([", "[{}]", "]; dims=1)"),
        "x = {x}\ndisplay({name}(x{keywords}))",
        ", {}={}",
    ),
    "javascript": _Syntax(
        "//",
        "const {{ {name} }} = await import({file});",
        _rows("[", "[{}]", "]"),
        "const x = {x};\nconsole.log(await {name}(x, {{{keywords} }}));",
        " {}: {},",
    ),
}
_SUFFIXES = {"python": ".py", "r": ".R", "julia": ".jl", "javascript": ".mjs"}


def script(
    source: Source, profile: Profile, request: Request, remarks: list[str]
) -> tuple[str, str] | None:
    """Returns the suffix and the text. A command, an Octave function or a pickle has no script."""
    if source.pickled or not source.manifest.function or source.language not in _SUFFIXES:
        return None
    if source.builtin and source.language == "javascript":  # Only a worker finds its packages.
        return None
    values = {k: v for k, v in keyword_values(request).items() if k in profile.keywords}
    if source.language == "python":
        comment, lines = "#", _python(source, profile.usage, request, values)
    else:
        syntax = _SYNTAX[source.language]
        comment, lines = syntax.comment, _other(syntax, source, request, values)
    comments = [f"{comment} {line}" for remark in remarks for line in remark.splitlines()]
    return _SUFFIXES[source.language], "\n".join([*comments, *lines, ""])


def _other(syntax: _Syntax, source: Source, request: Request, values: dict[str, Any]) -> list[str]:
    def literal(value: Any) -> str:
        if isinstance(value, np.ndarray) and value.ndim == 1:
            return syntax.vector.format(", ".join(map(str, value)))
        if isinstance(value, str):
            return json.dumps(value)
        if isinstance(value, np.ndarray):
            return syntax.matrix([", ".join(map(literal, row)) for row in value.tolist()])
        if isinstance(value, bool):
            return syntax.literals[0 if value else 1]
        return repr(value).replace("nan", syntax.literals[2])

    file, name = source.manifest.target
    # In Julia, a dollar sign in a string would be run as code.
    path = json.dumps((source.folder / file).as_posix(), ensure_ascii=False)
    path = path.replace("$", r"\$") if source.language == "julia" else path
    keywords = (syntax.keyword.format(k, literal(v)) for k, v in values.items() if v is not None)
    return [
        syntax.loading.format(file=path, name=name),
        syntax.call.format(x=literal(request.data), name=name, keywords="".join(keywords)),
    ]


def _python(
    source: Source, usage: Mapping[str, str], request: Request, values: dict[str, Any]
) -> list[str]:
    options, x = request.options, np.asarray(request.data)
    way = "merged" if options.merge_order else "batches" if options.batch_sizes else "whole"
    call = usage.get(way, usage["whole"])
    values = values | {"quantities": request.quantities}
    lines = ["import numpy as np", *_python_target(source), f"x = {_python_literal(x)}"]
    lines += [
        f"{name} = {_python_literal(value)}"
        for name, value in values.items()
        if re.search(rf"\b{name}\b", call) and name != "labels"
    ]
    if options.batch_sizes and way in usage:
        lines.append(f"batches = np.split(x, {batch_starts(options.batch_sizes, len(x))[1:]})")
    if "labels" in values and way in usage:
        lines.append(f"labels = {_python_literal(values['labels'])}")
        call = re.sub(r"(model\.(?:fit|train|learn)\(x)\)", r"\1, labels)", call)
    unset = [name for name in KEYWORDS if name not in values]
    return [*lines, re.sub(rf"\b\w+=({'|'.join(unset)})\b(, )?", "", call)]


def _python_target(source: Source) -> list[str]:
    """A built-in adapter is copied in, with the values of what it imports from this package."""
    place, name = source.manifest.target
    if not source.manifest.file_language:
        return [f"import {place}", f"target = {place}.{name}"]
    path = source.folder / place
    if source.builtin:
        return [_without_this_package(path), f"target = {name}"]
    first, dot, rest = name.partition(".")
    return ["import runpy", f"target = runpy.run_path({str(path)!r})[{first!r}]{dot}{rest}"]


def _without_this_package(adapter: Path) -> str:
    def constants(found: re.Match[str]) -> str:
        module = importlib.import_module(found[1])
        return "\n".join(f"{name} = {getattr(module, name)!r}" for name in found[2].split(", "))

    text = adapter.read_text(encoding="utf-8")
    return re.sub(r"^from (pca_conformance\S*) import (.*)$", constants, text, flags=re.MULTILINE)


def _python_literal(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return repr(value)
    rows = repr(value.tolist()).replace("nan", "np.nan")
    array = f"np.array({rows}, dtype=np.{value.dtype})"
    if value.flags.c_contiguous:
        return array
    if value.flags.f_contiguous:
        return f"np.asfortranarray({array})"
    return f"np.repeat({array}, 2, axis=1)[:, ::2]"
