"""The causes in which numbers leave the range of their type."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.cause import Cause, Cure
from pca_conformance.core.hypothesis import Hypothesis, HypothesisTester, Variant
from pca_conformance.core.recipe import Changes, Recipe
from pca_conformance.core.request import Request
from pca_conformance.methods.pca.causes.shared import is_float, rescaled, source
from pca_conformance.methods.pca.quantities import moments
from pca_conformance.methods.pca.stages import preprocess, read
from pca_conformance.numerics.figures import Array


def _wrapping(tester: HypothesisTester) -> list[Changes]:
    given, kind = source(tester), source(tester).integer_type
    if kind is None:
        return []

    def wrapped_differences(x: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(x.astype(kind) - x.mean(axis=0).astype(kind))

    def wrapped_squares(recipe: Recipe) -> tuple[Array, Array]:
        matrix = read.matrix(recipe)
        x, divisor = (
            matrix.first_rows(matrix.n).astype(kind),
            matrix.n - recipe[preprocess.STD_DDOF],
        )
        variances = ((x * x).sum(axis=0) - matrix.n * matrix.mean**2) / divisor
        return variances, preprocess.precision(recipe).summation(matrix.n) * 8 * matrix.rms**2

    variants: list[Changes] = [
        {
            read.LAYOUT: wrapped_differences,
            preprocess.CENTER: lambda matrix: np.zeros(matrix.p),
            preprocess.SPREAD: "residual",
        },
        {read.LAYOUT: wrapped_differences},
    ]
    if given.rms.max() ** 2 * given.n > np.iinfo(kind).max:
        variants.append({moments.VARIANCE_FORMULA: wrapped_squares})
    return variants


def _in_wider_integers(tester: HypothesisTester, request: Request) -> Request | None:
    """Floats would also cure a result that is cut to whole numbers, which is no overflow."""
    if tester.refused or is_float(request):
        return None
    wider = np.int64 if request.data.dtype.itemsize < 8 else np.float64
    return request.with_inputs(data=np.asarray(request.data, dtype=wider))


def _is_beyond_single_precision(tester: HypothesisTester, others: Hypothesis) -> bool:
    return not tester.holds([*others, Variant({preprocess.SINGLE: True})])


def _is_extreme(tester: HypothesisTester) -> bool:
    return source(tester).is_extreme(preprocess.precision(tester.recipe()))


def _has_collapsed(tester: HypothesisTester, hypothesis: Hypothesis, others: Hypothesis) -> bool:
    """The data is extreme, and whatever differs has become zero, infinity or NaN."""
    found = [tester.result.figures[name].values for name in tester.failing]
    collapsed = [(~np.isfinite(each) | (each == 0)).any() for each in found]
    return _is_extreme(tester) and bool(collapsed) and all(collapsed)


def _just_in_range(tester: HypothesisTester, request: Request) -> Request | None:
    """The units are not brought near 1, because there a fixed epsilon would vanish as well."""
    if not _is_extreme(tester):
        return None
    exponents = np.frexp(source(tester).rms)[1]
    limit = -np.log2(preprocess.precision(tester.recipe()).underflow) // 8
    return rescaled(request, (exponents.clip(-limit, limit) - exponents).astype(int))


CAUSES = [
    Cause(
        "integer-overflow",
        "defect",
        "Squares or differences are formed in the data's integer type, and wrap around. That is "
        "wrong: convert to floating point first.",
        _wrapping,
        Cure(example="std", needs_double=True),
        follow_up=_in_wider_integers,
        could_give=_is_beyond_single_precision,
    ),
    Cause(
        "range",
        "defect",
        "Squares overflow or underflow, though the answer is representable. That is wrong only "
        "for data in extreme units: divide by the largest entry first.",
        cure=Cure(example="std"),
        has_evidence=_has_collapsed,
        follow_up=_just_in_range,
        needs_follow_up=True,
    ),
]
