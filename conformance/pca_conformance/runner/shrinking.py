"""Reducing a failing request to the fewest rows, columns, options and digits that still fail."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from pca_conformance.core.request import Options, Request
from pca_conformance.fixtures.generated import ROW_EDGES, around

Status: TypeAlias = Literal["fails", "passes", "other"]
"""`fails` is the same failure as the first. `other` is another one, or no answer."""

SECONDS = 10
"""After so long, the smallest input so far is the result."""

_LEAST = (2, 1)
"""A request has at least so many rows and columns."""
_FEW = 16
"""Up to so many, every size is tried, and every row or column is left out in turn."""


@dataclass
class Shrinker:
    status_of: Callable[[Request], Status]
    request: Request
    """This is the smallest failing request so far."""
    _deadline: float = field(default_factory=lambda: time.monotonic() + SECONDS)

    def shrink(self) -> Request:
        for _ in range(3):
            before = self.request
            self._shorten(0)
            self._shorten(1)
            self._simplify()
            if self.request is before:
                break
        self._round()
        return self.request

    def nearest_passing(self) -> Request | None:
        x = self._data
        nearby = [
            *(
                _taken(self.request, axis, np.arange(x.shape[axis] - 1))
                for axis in (0, 1)
                if x.shape[axis] > _LEAST[axis]
            ),
            *_simpler(self.request),
            self.request.with_inputs(data=_plain_numbers(x)),
        ]
        # A size is a threshold only if it is not the least that the options need.
        if max(x.shape) <= 4:
            nearby.sort(key=lambda each: each.data.shape != x.shape)
        return next((each for each in nearby if self.status_of(each) == "passes"), None)

    @property
    def _data(self) -> NDArray[Any]:
        return np.asarray(self.request.data)

    def _try(self, request: Request) -> bool:
        fails = time.monotonic() < self._deadline and self.status_of(request) == "fails"
        if fails:
            self.request = request
        return fails

    def _shorten(self, axis: int) -> None:
        """A fault may show at some sizes only, so the likely sizes are tried from the least up."""
        start, whole = self.request, np.arange(self._data.shape[axis])
        sizes = sorted({*range(_LEAST[axis], _FEW), *around(ROW_EDGES)})
        sizes = [size for size in sizes if size < len(whole)]
        low = _LEAST[axis] - 1
        for size in sizes:
            if self._try(_taken(start, axis, whole[:size])):
                break
            if self._try(_taken(start, axis, whole[-size:])):
                break
            low = size
        while (high := self._data.shape[axis]) - low > 1:
            middle = (low + high) // 2
            if not self._try(_taken(self.request, axis, np.arange(middle))):
                low = middle
        self._leave_out_parts(axis)

    def _leave_out_parts(self, axis: int) -> None:
        """A fault may also depend on a few particular rows or columns."""
        parts = 2
        while (size := self._data.shape[axis]) > _LEAST[axis] and parts <= _FEW:
            pieces = np.array_split(np.arange(size), min(parts, size))
            rests = (np.delete(np.arange(size), piece) for piece in pieces)
            if any(
                len(rest) >= _LEAST[axis] and self._try(_taken(self.request, axis, rest))
                for rest in rests
            ):
                parts = max(2, parts // 2)
            else:
                parts = 2 * parts if parts < size else _FEW + 1

    def _simplify(self) -> None:
        while any(map(self._try, _simpler(self.request))):
            pass

    def _round(self) -> None:
        if self._try(self.request.with_inputs(data=_plain_numbers(self._data))):
            new_rows = self.request.new_rows
            if new_rows is not None:
                self._try(self.request.with_inputs(new_rows=_plain_numbers(new_rows)[:, ::-1] + 1))
            return
        start = self.request
        for digits in range(1, 16):
            rounded = {name: _rounded(np.asarray(x), digits) for name, x in start.inputs.items()}
            if self._try(start.with_inputs(**rounded)):
                return


def _taken(request: Request, axis: int, index: NDArray[np.intp]) -> Request:
    """Returns the request for some rows or columns, in the same layout."""
    x, new_rows, options = np.asarray(request.data), request.new_rows, request.options
    part = np.take(x, index, axis)
    if not x.flags.c_contiguous:
        part = np.asfortranarray(part) if x.flags.f_contiguous else np.repeat(part, 2, 1)[:, ::2]
    if axis == 1 and new_rows is not None:
        new_rows = np.take(new_rows, index, 1)
    if axis == 0 and "labels" in request.inputs:
        request = request.with_inputs(labels=request.inputs["labels"][index])
    if options.n_components:
        most = min(len(part) - 1, part.shape[1])
        options = structs.replace(options, n_components=min(options.n_components, most))
    return replace(request, options=options).with_inputs(data=part, new_rows=new_rows)


def _simpler(request: Request) -> Iterator[Request]:
    """Yields the request with one option, or one peculiarity of its data, taken away."""
    options, x = request.options, np.asarray(request.data)
    for name, default in structs.asdict(Options()).items():
        if getattr(options, name) != default and (request.method == "pca" or default is not None):
            yield replace(request, options=structs.replace(options, **{name: default}))
    if options.merge_order not in (None, "forward"):
        yield replace(request, options=structs.replace(options, merge_order="forward"))
    if (options.n_components or 0) > 1:
        yield replace(request, options=structs.replace(options, n_components=1))
    if request.new_rows is not None:
        yield request.with_inputs(new_rows=None)
        if len(request.new_rows) > 1:
            yield request.with_inputs(new_rows=request.new_rows[:1])
    if not x.flags.c_contiguous:
        yield request.with_inputs(data=np.ascontiguousarray(x))
    if x.dtype != np.float64:
        new_rows = None if request.new_rows is None else request.new_rows.astype(float)
        yield request.with_inputs(data=x.astype(float), new_rows=new_rows)


def _plain_numbers(like: NDArray[Any]) -> NDArray[Any]:
    """Returns digits from 0 to 9 in no pattern."""
    plain = np.empty_like(like)
    plain[...] = (np.random.PCG64(3).random_raw(like.size) % 10).reshape(like.shape)
    return plain


def _rounded(x: NDArray[Any], digits: int) -> NDArray[Any]:
    """Keeps so many digits of each column's largest entry."""
    if x.dtype.kind != "f":
        return x
    rounded = x.copy("K")
    for column in rounded.T:
        largest = np.nanmax(abs(column), initial=0)
        places = digits - 1 - int(np.floor(np.log10(largest or 1)))
        column[:] = [round(float(value), places) for value in column]
    return rounded
