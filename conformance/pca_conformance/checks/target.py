"""Given numbers beside the expected ones, and the measure of their distance."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pca_conformance.checks.bounds import TOO_WIDE
from pca_conformance.model import Array, Figures
from pca_conformance.quantities import QUANTITIES
from pca_conformance.results import Check

_AXIS_NAMES = {"n": "row", "m": "new row", "p": "column", "k": "component"}


def norm(matrix: Array, axis: int, about: Array | float = 1.0) -> Array:
    """2-norms along an axis. `about` is their rough size, so that squares stay in range."""
    unit = np.where((about > 1e100) | ((about < 1e-100) & (about > 0)), about, 1.0)
    if (unit != 1).any():
        matrix = matrix / (np.expand_dims(unit, axis) if unit.ndim else unit)
    norms: Array = np.sqrt(np.einsum("ij,ij->i" if axis else "ij,ij->j", matrix, matrix)) * unit
    return norms


@dataclass
class Target:
    """With an `axis`, errors are 2-norms along it, and bound and scale are per vector."""

    quantity: str
    given: Figures
    values: Array
    """Expected, with the given signs and basis. NaN asks for NaN."""
    bound: Array
    scale: Array
    """The size against which digits are counted."""
    axis: int | None = None
    signs: Array | None = None
    """Per component: ±1 against the reference's; 0 in a cluster; NaN if it has no direction."""
    places: tuple[NDArray[np.intp], ...] | None = None
    """Where each entry belongs, if these are only some entries of the quantity."""
    stated: float = 0.0
    """The share of the scale that an approximate solver has said it may be off by."""

    @property
    def telling(self) -> NDArray[np.bool_]:
        """Where the bound is narrow enough to confirm something."""
        return np.asarray(self.bound <= (TOO_WIDE + self.stated) * self.scale)

    def _excess(self) -> Array:
        """The difference that rounding for print cannot account for."""
        difference: Array = np.asarray(self.given.values - self.values)
        if isinstance(self.given.slack, np.ndarray) or self.given.slack:
            slack = self.given.slack * (1 + 1e-9)
            difference = np.asarray(np.maximum(abs(difference) - slack, 0))
        if not np.isfinite(difference.sum()):
            agreed = ~np.isfinite(self.values) & ~np.isfinite(self.given.values)
            difference = np.where(np.isfinite(difference), difference, np.where(agreed, 0, np.inf))
        return difference

    @cached_property
    def error(self) -> Array:
        excess = self._excess()
        return abs(excess) if self.axis is None else norm(excess, self.axis, self.scale)

    @cached_property
    def beyond(self) -> Array:
        """Error over bound, per entry or vector."""
        free = (self.error == 0) | ~(self.bound < np.inf)
        return np.where(free, 0.0, self.error / self.bound)

    @cached_property
    def status(self) -> Literal["within", "beyond", "too-wide"]:
        if (self.beyond > 1).any():
            return "beyond"
        return "within" if self.telling.any() else "too-wide"

    @property
    def bits(self) -> float:
        """How much a match says: −log₂ of the chance that unrelated numbers would match."""
        bound = self.bound if self.axis is None else np.expand_dims(self.bound, self.axis)
        sharpness = np.log2(abs(self.values) / (2 * (bound + self.given.slack)))
        return float(np.nansum(np.clip(sharpness, 0, 53)))

    def check(self, case: str = "") -> Check:
        error, bound, scale = (
            np.ravel(each) for each in np.broadcast_arrays(self.error, self.bound, self.scale)
        )
        judged = bound < np.inf
        telling = np.broadcast_to(self.telling, self.error.shape).ravel()
        # Of equally good entries, show one whose bound means something.
        worst = int(np.argmax(np.ravel(self.beyond) + 1e-300 * telling))
        # A rounded number has no more correct digits than it shows.
        slack = np.broadcast_to(self.given.slack, self.given.values.shape)
        if self.axis is not None:
            slack = norm(slack, self.axis, self.scale) if np.ndim(self.given.slack) else np.zeros(1)
        doubt = error + slack.ravel()
        relative = np.where(doubt == 0, 0.0, doubt / scale)[judged]
        digits = np.clip(-np.log10(relative.max()), 0, 16) if judged.any() else 0.0
        detail = ""
        if self.status == "beyond":
            detail = self._describe(worst)
        elif not telling.all():
            detail = f"the bound is too wide to confirm {np.sum(~telling):,} of {len(telling):,}"
        return Check(
            quantity=self.quantity,
            case=case,
            error=_finite(error[worst]),
            tolerance=_finite(bound[worst]),
            digits=round(float(np.nan_to_num(digits)), 1) + 0.0,
            status=self.status,
            detail=detail,
        )

    def _describe(self, worst: int) -> str:
        given, expected = np.broadcast_arrays(self.given.values, self.values)
        if self.axis is None:
            place = [int(each) for each in np.unravel_index(worst, given.shape)]
        else:
            along = np.take(self._excess(), worst, axis=1 - self.axis)
            place = [worst, worst]
            place[self.axis] = int(np.argmax(abs(along)))
        axes = QUANTITIES.get(self.quantity.rpartition(":")[2], "kk")
        named = zip(axes, [at[worst] for at in self.places] if self.places else place, strict=False)
        where = ", ".join(f"{_AXIS_NAMES[axis]} {at + 1:,}" for axis, at in named)
        found, right = float(given[tuple(place)]), float(expected[tuple(place)])
        shown = int(np.clip(np.nan_to_num(3 - np.log10(abs(np.divide(found, right) - 1))), 5, 17))
        text = f"{where or 'it'} is {found:.{shown}g}, where {right:.{shown}g} is expected"
        if self.beyond.size == 1:
            return text
        wrong, count = int(np.sum(self.beyond > 1)), self.beyond.size
        things = "entries"
        if len(axes) == 1 or self.axis is not None:
            things = _AXIS_NAMES[axes[0 if self.axis is None else 1 - self.axis]] + "s"
        factor = np.divide(found, right)
        if wrong == count and np.allclose(given, factor * expected, abs(factor - 1) / 50, 0):
            size = f"{factor:.6g} times the right value"
            if abs(factor - 1) < 0.5:
                size = f"{abs(factor - 1) * 100:.2g}% {'high' if factor > 1 else 'low'}"
            return f"{size} in all {count:,} {things}: {text}"
        return f"{wrong:,} of {count:,} {things} differ{'s' * (wrong == 1)}: {text}"


def _finite(value: float) -> float:
    return float(value) if np.isfinite(value) else sys.float_info.max
