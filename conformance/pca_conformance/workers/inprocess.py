"""Calling a Python function or estimator in this process."""

import inspect
import platform
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.errors import InputError
from pca_conformance.core.request import KEYWORDS, Answer, Profile, Request
from pca_conformance.workers import arrays
from pca_conformance.workers.estimators import Estimator, is_estimator
from pca_conformance.workers.launching import from_object
from pca_conformance.workers.reproducers import keep
from pca_conformance.workers.signatures import count_parameter, parameters, with_usual_count
from pca_conformance.workers.values import RefusalError, keyword_values, read_result

# Warning filters are global: two threads that swap them at once leave the wrong ones behind.
_FILTERS = threading.RLock()


def describe_error(error: BaseException) -> str:
    """Describe an exception on one line, as `TypeName: text (file:line)`."""
    if isinstance(error, RefusalError):
        return str(error)
    frames = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
    here = Path(__file__).parent
    own_folders = {here, here.with_name("implementations"), Path(inspect.__file__).parent}
    user_frames = [frame for frame in frames if Path(frame[0]).parent not in own_folders]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        user_frames, text = [(error.filename, error.lineno)], error.msg
    # The outermost frame is the line that the function's author can act on.
    place = f" ({Path(user_frames[0][0]).name}:{user_frames[0][1]})" if user_frames else ""
    return f"{type(error).__name__}: {' '.join(text.split())[:300]}{place}"


def _copy_and_original(x: arrays.Matrix, stack: ExitStack) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return a copy in the same layout, which the function may change, and the original."""
    if isinstance(x, np.ndarray):
        return x.copy("K") if x.flags.forc else arrays.strided_copy(x), x
    if not isinstance(x, arrays.FileStream):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        array = arrays.describe("data.bin", x)
        arrays.write(folder, array, x)
        x = arrays.FileStream(folder, array)
    return x.array.map(x.folder, "c"), x.array.map(x.folder)


def _changed(copy: NDArray[Any], original: NDArray[Any]) -> bool:
    if (copy.shape, copy.dtype) != (original.shape, original.dtype):
        return True
    bits = f"u{copy.itemsize}"  # so that NaN equals itself, and -0.0 is not 0.0
    pairs = zip(arrays.blocks(copy), arrays.blocks(original), strict=True)
    return any((a.view(bits) != b.view(bits)).any() for a, b in pairs)


class InProcess:
    """Calls the function directly. That is quick, but its crash or hang is the caller's too."""

    ledger: Path | None = None

    def __init__(self, target: Any, name: str = "", conventions: Sequence[str] = ()) -> None:
        self.name: str = name or getattr(target, "__name__", type(target).__name__)
        self._target = target
        self._conventions = tuple(conventions)
        self._function: Callable[..., object] = target

    @cached_property
    def _keyword_names(self) -> set[str]:
        """The names of the keywords that the function takes."""
        try:
            if is_estimator(self._target):
                self._function = estimator = Estimator(self._target)
                names = estimator.keywords | {"quantities"}
            else:
                self._function = with_usual_count(self._target)
                names = set(parameters(self._function)[1:]) & {*KEYWORDS, "quantities"}
                inspect.signature(self._function).bind(None, **dict.fromkeys(names))
        except Exception as error:
            raise InputError(
                f"{self.name}: it cannot be called with the data and any of "
                f"{', '.join(KEYWORDS)}: {describe_error(error)}"
            ) from None
        return names

    def start(self) -> Profile:
        with _FILTERS, warnings.catch_warnings(action="ignore"):
            keywords = frozenset(self._keyword_names - {"quantities"})
        versions = {"python": platform.python_version(), "numpy": np.__version__}
        return Profile("", "python", keywords, self._conventions, versions, usage=self._usage())

    def _usage(self) -> dict[str, str]:
        if isinstance(self._function, Estimator):
            return self._function.usage()
        own = {"n_components": count_parameter(parameters(self._target)[1:])}
        keywords = "".join(
            f", {own.get(name, name)}={name}" for name in sorted(self._keyword_names)
        )
        return {"whole": f"print(target(x{keywords}))"}

    def ask(self, request: Request) -> Answer:
        with (
            _FILTERS,
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
            ExitStack() as stack,
        ):
            offered = keyword_values(request) | {"quantities": request.quantities}
            keywords = {name: offered[name] for name in self._keyword_names if name in offered}
            pairs = [_copy_and_original(request.data, stack)]
            if "new_rows" in keywords and request.new_rows is not None:
                pairs.append(_copy_and_original(request.new_rows, stack))
                keywords["new_rows"] = pairs[1][0]
            answer = call(self._function, pairs[0][0], keywords, request.quantities)
            return replace(answer, mutated=answer.mutated or any(_changed(*pair) for pair in pairs))

    def keep(self, request: Request, folder: Path) -> str:
        return keep(from_object(self._target, self.name), KEYWORDS, request, folder)

    def script(self, request: Request, remarks: list[str]) -> tuple[str, str] | None:
        return None

    def close(self) -> None:
        """There is nothing to release."""


def call(
    function: Callable[..., object], x: object, keywords: dict[str, Any], wanted: Sequence[str]
) -> Answer:
    began = time.perf_counter()
    try:
        result = function(x, **keywords)
    except SystemExit as error:
        return Answer(error=f"the function tried to exit: {describe_error(error)}")
    except Exception as error:
        return Answer(refusal=describe_error(error), seconds=time.perf_counter() - began)
    seconds = time.perf_counter() - began
    try:
        return replace(read_result(result, wanted), seconds=seconds)
    except ValueError as error:
        return Answer(error=f"bad answer: {error}", seconds=seconds)
