"""The parameters of a user's function or class."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

_COUNT = re.compile(r"k|rank|(n|num|no|number_of)?_?(comp(onent)?s?|pcs?|dim(ension)?s?)", re.I)


def parameters(target: Any) -> list[str]:
    """Return the names in a signature, except those that a `partial` has fixed."""
    fixed = target.keywords if isinstance(target, partial) else {}
    return [
        name
        for name, parameter in inspect.signature(target).parameters.items()
        if name not in fixed and parameter.kind != parameter.VAR_KEYWORD
    ]


def count_parameter(names: Iterable[str]) -> str | None:
    """Return the name that stands for the number of components, such as `k` or `ncomp`."""
    fitting = [name for name in names if _COUNT.fullmatch(name) and name.lower() != "dim"]
    return "n_components" if "n_components" in fitting else next(iter(fitting), None)


def with_usual_count(function: Callable[..., Any]) -> Callable[..., Any]:
    """If a function cannot be called without its `k`, return one that takes `n_components`."""
    signature, count = inspect.signature(function), count_parameter(parameters(function)[1:])
    if not count or count == "n_components":
        return function
    if signature.parameters[count].default is not inspect.Parameter.empty:
        return function

    def renamed(x: Any, *, n_components: int, **keywords: Any) -> Any:
        return function(x, **{count: n_components}, **keywords)

    renamed.__signature__ = signature.replace(  # type: ignore[attr-defined]
        parameters=[
            each.replace(name="n_components") if name == count else each
            for name, each in signature.parameters.items()
        ]
    )
    return renamed
