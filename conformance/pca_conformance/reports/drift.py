"""Telling a real loss of digits from the noise of another CPU, BLAS or order of summation."""

import math

from pca_conformance.results import Check, FixtureInfo

MARGIN = 3.0


def lost_digits(before: Check, after: Check, fixture: FixtureInfo) -> bool:
    """Whether a check within its bound has become less accurate than luck explains."""
    if after.status != "within" or after.error <= before.error:
        return False
    noise = max(fixture.shape[0], 1) * (1 + fixture.offset)
    return after.digits < min(before.digits, 16 - math.log10(noise)) - MARGIN
