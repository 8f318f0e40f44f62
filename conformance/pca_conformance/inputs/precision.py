"""How far rounding may have moved each number, read from its digits.

Everything here is in powers of ten: an entry whose unit is u is good to 10ᵘ/2. A table is rounded
either to so many decimals or to so many significant digits. Its longest entries give a least value
for both, and the coarser of the two units is safe whichever it was.
"""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pca_conformance.inputs.spelling import number_text
from pca_conformance.numerics.figures import Array, Figures

Integers: TypeAlias = NDArray[np.signedinteger[Any]]

ENOUGH_ENTRIES = 10
"""At least this many entries are needed to show how a table was rounded."""
FULL_LENGTH_SHARE = 0.8
"""This share of them must have the full length. Nine in ten rounded numbers do not end in 0."""
SAMPLE_SIZE = 500
_ENTRIES_AT_ONCE = 2**15
_EXACT_POWERS = np.array([float(10**k) for k in range(23)])


@dataclass(frozen=True)
class _Digits:
    """The places of each entry's digits. For 0.01230 they are -2, -4 and -5."""

    first: Integers
    last: Integers
    """This is the place of the last digit that is not zero."""
    written: Integers
    nonzero: NDArray[np.bool_]
    """This marks the entries that are finite and not zero."""

    @classmethod
    def of(cls, entries: NDArray[Any], write: Callable[[Any], str] = str) -> "_Digits":
        if entries.dtype == np.float64 and write is str:
            places = _places_of_floats(entries.ravel())
        else:
            places = _places_of_each(entries.ravel(), write)
        first, last, written, nonzero = places.reshape(4, *entries.shape)
        return cls(first, last, written, nonzero == 1)

    @property
    def length(self) -> Integers:
        return (self.first - self.last + 1)[self.nonzero]

    @property
    def finest(self) -> int:
        return int(self.last[self.nonzero].min())

    @property
    def common(self) -> Integers:
        """Returns the units that hold if the whole table was rounded in one way."""
        by_length = np.maximum(self.first - self.length.max() + 1, self.finest)
        return np.where(self.nonzero, by_length, self.finest)

    def is_unrounded(self, digits: int) -> bool:
        """Tells whether the entries use all the digits of their type, even the smallest."""
        cut = self.length[self.last[self.nonzero] == self.finest]
        return bool(self.length.max() >= digits and cut.max() >= digits - 2)


def _places(text: str) -> tuple[int, int, int, bool]:
    _, digits, written = Decimal(text).as_tuple()
    if not isinstance(written, int):
        return 0, 0, 0, False
    zeros = len(digits) - len(bytes(digits).rstrip(b"\0"))
    return written + len(digits) - 1, written + zeros, written, any(digits)


def _places_of_each(entries: NDArray[Any], write: Callable[[Any], str]) -> Integers:
    distinct, where = np.unique(entries, return_inverse=True)
    places = np.array([_places(write(entry)) for entry in distinct], dtype=np.int64)
    return places.reshape(-1, 4).T[:, where]


def _places_of_floats(values: Array) -> Integers:
    """Finds by arithmetic the places of the digits that `str` would write.

    A decimal of 15 digits is m / 10ᵏ, and for k ≤ 22 that division is correctly rounded. If it
    gives the value back, then m without its trailing zeros is the shortest decimal that does. Only
    the other values are written out.
    """
    places = np.empty((4, len(values)), np.int16)
    for start in range(0, len(values), _ENTRIES_AT_ONCE):
        size = np.abs(values[start : start + _ENTRIES_AT_ONCE])
        clipped = np.fmin(np.fmax(size, 1e-8), 9e14)
        first = np.floor(np.log10(clipped)).astype(np.int16).clip(-8, 14)
        scale = _EXACT_POWERS[14 - first]
        m = np.rint(clipped * scale)
        others = (m / scale != size) | (m < 1e14) | (m >= 1e15)
        last = first - 14
        for zeros in (8, 4, 2, 1):
            shorter = m / _EXACT_POWERS[zeros]
            is_whole = shorter == np.rint(shorter)
            m = np.where(is_whole, shorter, m)
            last += is_whole * np.int16(zeros)
        block = places[:, start : start + _ENTRIES_AT_ONCE]
        block[0], block[1], block[2], block[3] = first, last, np.minimum(last, -1), 1
        block[:, others] = _places_of_each(size[others], str)
    return places


def _half_unit(units: Any, values: Array) -> Array:
    halves = np.array(np.clip(units, -330, 308), dtype=np.float64)
    np.power(10.0, halves, out=halves)
    halves *= 0.5
    halves[~np.isfinite(values)] = 0.0
    return halves


def _restore_zeros(digits: _Digits, units: Integers) -> Integers:
    """Tighten the units of entries that evidently lost their trailing zeros."""
    common, length = digits.common, digits.length
    floor = common
    if units.ndim == 2 and len(units) > 1:  # R and pandas give each column its own decimals
        finest = digits.last.min(axis=0, where=digits.nonzero, initial=digits.last.max())
        floor = np.where(digits.nonzero.any(axis=0), np.maximum(common, finest), common)
    if len(length) >= 3:
        units = np.where(digits.nonzero, units, np.minimum(digits.written, floor))
    # Python and Julia write 4.0 and 2.0e-9, and drop every other trailing zero.
    kept = (digits.written < np.minimum(digits.last, np.minimum(digits.first, 0) - 1)) | (
        (digits.written < digits.last) & (digits.last < 0) & (digits.first > digits.last)
    )
    if kept[digits.nonzero].any():
        return units
    short = digits.last - common
    full = np.count_nonzero(short[digits.nonzero] == 0)
    if full >= max(ENOUGH_ENTRIES, FULL_LENGTH_SHARE * len(length)):
        units = np.minimum(units, floor)
    if length.max() >= 14:
        return np.minimum(units, common)
    if np.count_nonzero(length >= 7) >= max(3, len(length) / 2):
        return np.where(short >= 4, np.minimum(units, common), units)
    return units


def _discount_padding(digits: _Digits, values: Array) -> Integers:
    """Widen the units of entries whose zeros only fill the format: 4.2300 0.2400, or 12350."""
    if digits.length.max() < 3:
        return digits.written
    padding = np.where(digits.nonzero, np.maximum(digits.common - digits.written, 0), 0)
    if padding.sum() >= 2 and len(np.unique(values[digits.nonzero])) >= 3:
        return np.maximum(digits.written, digits.common)
    return digits.written + np.where((digits.last >= 0) & (digits.written >= -1), padding, 0)


def rounding_error_of_texts(
    texts: NDArray[Any], values: Array, *, typed: bool = False
) -> Array | float:
    """Reads the error from the text. A few `typed` numbers may each be rounded differently."""
    digits = _Digits.of(texts)
    if not digits.nonzero.any():
        return _half_unit(digits.written, values)
    if typed and texts.size < ENOUGH_ENTRIES:
        return _half_unit(_discount_padding(digits, values), values)
    longest = (digits.first - digits.written + 1)[digits.nonzero].max()
    if longest >= 16:  # these may be the floats themselves, rounded before they were written
        rounding_error = rounding_error_of_values(values)
        if np.any(rounding_error) or longest >= 17:
            return rounding_error
    return _half_unit(_restore_zeros(digits, _discount_padding(digits, values)), values)


def _shortest(values: NDArray[Any]) -> tuple[_Digits, np.dtype[Any]]:
    """Returns the digits that the values need, and the type in which they need them."""
    digits = _Digits.of(values)
    if values.dtype != np.float64 or not digits.nonzero.any() or digits.length.max() < 14:
        return digits, values.dtype
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    if np.array_equal(single, values, equal_nan=True):
        return _shortest(single)
    # Scaling a rounded number leaves it an ulp or two away: 0.1234 * 100 = 12.339999999999998.
    near = _Digits.of(values, "{:.15g}".format)
    return (near if 3 <= near.length.max() <= 9 else digits), values.dtype


def _error_from_sample(digits: _Digits, values: NDArray[Any]) -> Array | float | None:
    """Estimates the error from a sample. Returns None if it shows no single way of rounding."""
    length, last = digits.length, digits.last[digits.nonzero]
    if (
        len(length) < ENOUGH_ENTRIES
        or np.mean(last == digits.common[digits.nonzero]) < FULL_LENGTH_SHARE
    ):
        return None
    # Had they been rounded to significant digits, the smallest entries would be as long as any.
    finest = last == digits.finest
    if (
        finest.mean() >= FULL_LENGTH_SHARE
        and np.count_nonzero(finest & (length < length.max())) >= 3
    ):
        return 0.5 * 10.0**digits.finest
    units = np.abs(values, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        np.floor(np.log10(units, out=units), out=units)
        # Looking the powers up is faster than computing them. The table starts at 1e-330.
        np.clip(units + (331 - length.max()), digits.finest + 330, 638, out=units)
        halves: Array = 0.5 * 10.0 ** np.arange(-330, 309)
        return np.asarray(halves.take(units.astype(np.int16), mode="clip"))


def rounding_error_of_values(values: NDArray[Any], *, whole: bool = False) -> Array | float:
    """Finds the error of an array, whose values show whether it was rounded."""
    whole = whole or values.size <= SAMPLE_SIZE
    sample = values
    if not whole:
        sample = values.flat[np.random.default_rng(0).integers(values.size, size=SAMPLE_SIZE)]
    digits, dtype = _shortest(sample)
    if digits.nonzero.any() and digits.is_unrounded(7 if dtype == np.float32 else 16):
        return 0.0
    rounding_error: Array | float | None
    if not digits.nonzero.any():
        rounding_error = 0.0 if whole else None
    elif whole:
        # Of [4.0, 27.5] the first is good to one decimal; of [4.0, 27.0] it is not.
        units = np.where(digits.nonzero & (digits.last < 0), digits.last, -1)
        # Nobody rounds a whole array to one digit: [1.0, 1.0] is not 0.5 to 1.5.
        common = digits.common - 1 if digits.length.max() == 1 else digits.common
        rounding_error = _half_unit(_restore_zeros(digits, np.maximum(units, common)), values)
    else:
        rounding_error = _error_from_sample(digits, values)
    if rounding_error is None:
        return rounding_error_of_values(values, whole=True)
    if dtype == np.float32:  # it holds the rounded decimal only to its own precision
        size: Array = np.nan_to_num(np.abs(values, dtype=np.float64), posinf=0)
        return rounding_error + 2.0**-23 * size
    return rounding_error


def parse_figures(texts: Any) -> Figures:
    """Parses nested lists of numbers as text. Each is good to half a unit of its last digit."""
    cells = np.array(texts, dtype=object)
    for index, text in np.ndenumerate(cells):
        cells[index] = number_text(str(text))
        if cells[index] is None:
            raise ValueError(f"{text!r} is not a number")
    values = cells.astype(np.float64)
    if not cells.size:
        return Figures(values)
    return Figures(values, _half_unit(_Digits.of(cells.astype(str)).written, values))
