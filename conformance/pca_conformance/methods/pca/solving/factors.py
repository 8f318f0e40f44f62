"""Solving for a factor on a whole quantity, or on each of its components."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from pca_conformance.core.cause import CauseVariant, Stack
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.methods.pca.causes import divisors, presentation, scaling
from pca_conformance.methods.pca.causes.inputs import COMPONENT_SCALE, CONSTANT_FACTOR
from pca_conformance.methods.pca.quantities.definition import FACTORS, FITTED
from pca_conformance.methods.pca.screening import has_eigenvectors_of
from pca_conformance.methods.pca.solving.proposal import FITTED_BITS, NAMED_BITS, Described, variant
from pca_conformance.methods.pca.stages import decompose
from pca_conformance.numerics.comparison import Comparison
from pca_conformance.numerics.figures import Array, ShapeError

_KNOWN = {cause.id: cause for cause in (*divisors.CAUSES, *presentation.CAUSES, *scaling.CAUSES)}
_BIPLOTS = {
    -0.5: "Those are standard coordinates, as R's biplot and vegan's scaling 2 give for rows.",
    -0.25: "That is the symmetric biplot, vegan's scaling 3.",
    0.25: "That is the symmetric biplot, vegan's scaling 3.",
    0.5: "Those are principal coordinates, as in a correlation biplot.",
}


def usual_stacks(tester: HypothesisTester, groups: Sequence[str]) -> list[Stack]:
    """Returns each way of taking or leaving these common causes. The shortest comes first."""
    options = []
    for id in groups:
        first = _KNOWN[id].variants_for(tester)[0]
        matters = any(
            first.changes.keys() & tester.quantities[name].depends_on.possible
            for name in tester.names
        )
        if matters and any(tester.recipe()[choice] != to for choice, to in first.changes.items()):
            options.append([(), (first,)])
    return sorted((sum(each, ()) for each in itertools.product(*options)), key=len)


def with_factors(tester: HypothesisTester) -> Iterator[Stack]:
    """A round factor beside a known divisor is preferred to an odd factor alone."""
    found = []
    for base in usual_stacks(
        tester,
        ["standardized", "unstandardized", "transposed", "sdev", "cov-divisor-n", "std-divisor-n"],
    ):
        if has_eigenvectors_of(tester, base) is False:
            continue
        solved: list[CauseVariant | None] = []
        try:
            for name in (n for n in tester.cheapest_first if not tester.fit(n, base).holds):
                solved.append(_solve(tester, base, tester.comparison(name, base)))
                if not solved[-1]:
                    break
        except ShapeError:
            continue
        variants = [each for each in solved if each]
        has_divisor = any("divisor" in each.cause.id for each in base)
        if has_divisor and any(
            each.cause.id == CONSTANT_FACTOR.id and each.bits > NAMED_BITS for each in variants
        ):
            continue  # An odd factor would fit beside any divisor.
        if solved and all(solved):
            found.append((sum(each.bits for each in variants) + 3 * len(base), (*base, *variants)))
    yield from (stack for _, stack in sorted(found, key=lambda each: each[0])[:4])


def _solve(tester: HypothesisTester, base: Stack, comparison: Comparison) -> CauseVariant | None:
    name, given, true = comparison.quantity, comparison.given, comparison.values
    if not comparison.axes or given.values.shape != true.shape or true.size < 2:
        return None
    error = given.rounding_errors + 1e-10 * abs(given.values).max()
    weights, axis = true / error**2, comparison.axis if comparison.signs is not None else None
    factors = np.atleast_1d(
        np.sum(weights * given.values, axis=axis) / np.sum(weights * true, axis=axis)
    )
    errors = np.atleast_1d(
        np.sum(abs(weights) * error, axis=axis) / abs(np.sum(weights * given.values, axis=axis))
    )
    fitted = true * (factors if axis is None else np.expand_dims(factors, axis))
    if (
        not (abs(given.values - fitted) <= 3 * error.max() + 1e-5 * abs(fitted).max()).all()
        or not abs(factors - 1).max() > 1e-4
    ):
        return None
    sharpest = int(np.argmin(errors))
    if (abs(factors / factors[sharpest] - 1) <= errors + errors[sharpest]).all():
        factor, bits = _rounded(float(factors[sharpest]), float(errors[sharpest]))
        step = Described(lambda: factor, f"It multiplies {name} by {factor:.7g}.")
        return variant(
            CONSTANT_FACTOR,
            {FACTORS: step, FITTED: bits > NAMED_BITS},
            bits,
            is_mistake=abs(factor - 1) < 0.05,  # No change of units is so small.
            unaffected=set(tester.names) - {name},
        )
    return _power_of_eigenvalue(tester, base, name, factors, errors)


def _rounded(factor: float, error: float) -> tuple[float, float]:
    """Returns the factor in few digits if it has few, and the bits that choosing it costs."""
    for digits in (digits for digits in (1, 2, 3) if error < 10.0 ** -(digits + 1)):
        for exact in (float(f"{factor:.{digits}g}"), 1 / float(f"{1 / factor:.{digits}g}")):
            if math.isclose(factor, exact, rel_tol=error):
                return exact, NAMED_BITS
    return factor, NAMED_BITS + FITTED_BITS


def _power_of_eigenvalue(
    tester: HypothesisTester, base: Stack, name: str, factors: Array, errors: Array
) -> CauseVariant | None:
    recipe = tester.recipe(name, base)
    eigenvalues = (decompose.standard_deviations(recipe) * decompose.spectrum(recipe).unit)[
        : len(factors)
    ] ** 2
    if len(eigenvalues) < len(factors) or (factors <= 0).any():
        return None
    powers = [-1, -0.75, -0.5, -0.25, 0.25, 0.5, 0.75, 1]
    if len(factors) > 2:
        powers.append(
            round(np.polyfit(np.log(eigenvalues), np.log(factors), 1, w=1 / errors)[0], 2)
        )
    for power in powers:
        constants = factors / eigenvalues**power
        constant = float(np.average(constants, weights=errors**-2))
        if (abs(constants / constant - 1) <= 2 * errors + 1e-6).all():
            text = f"It multiplies each component of {name} by {constant:.6g}·λ^{power:g}. "
            text += _BIPLOTS.get(power, "")
            step = Described(lambda: constant * eigenvalues**power, text.strip())  # noqa: B023
            return variant(
                COMPONENT_SCALE,
                {FACTORS: step, FITTED: True},
                NAMED_BITS + FITTED_BITS,
                unaffected=set(tester.names) - {name},
            )
    return None
