"""Which entries of which quantities are certified, and their definitions."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from oracle.exact import Data, rational, rounded
from oracle.spectrum import Spectrum
from pca_conformance.core.request import Options
from pca_conformance.fixtures import Fixture
from pca_conformance.methods.pca.catalog import DECOMPOSITION

BITS = 512

Formula = tuple[Callable[..., fmpq | arb | None], *tuple[Iterable[int], ...]]
"""A function of the indices, then the indices to take along each axis."""


def certify(fixture: Fixture) -> dict[str, dict[str, Any]]:
    """Case name → quantity → {index: value}, each value correctly rounded."""
    values = np.asarray(fixture.load().values)
    if np.isnan(values).any():
        return {}
    with ctx.workprec(BITS):
        data = Data(values)
        spectrum = cache(lambda scale_ddof: Spectrum(data, scale_ddof))
        certified = {}
        for case in fixture.cases:
            options = case.options
            formulas = _moments(data, options.ddof)
            if set(case.quantities) & set(DECOMPOSITION):
                formulas |= _pca(spectrum(options.scale_ddof if options.scale else None), options)
            trees = {name: table(*formulas[name]) for name in case.quantities if name in formulas}
            certified[case.name] = {name: tree for name, tree in trees.items() if tree is not None}
        return certified


def spread(size: int, count: int) -> list[int]:
    """The first, the last, and evenly between."""
    return sorted({i * (size - 1) // (count - 1) for i in range(count)})


def table(formula: Callable[..., Any], *axes: Iterable[int], at: tuple[int, ...] = ()) -> Any:
    if not axes:
        value = formula(*at)
        return None if value is None else rounded(value)
    branches = {i: table(formula, *axes[1:], at=(*at, i)) for i in axes[0]}
    return {i: branch for i, branch in branches.items() if branch is not None} or None


def _moments(data: Data, ddof: int) -> dict[str, Formula]:
    columns = spread(data.p, 8)
    return {
        "mean": (data.mean, columns),
        "variance": (lambda j: data.variance(j, ddof), columns),
        "std": (lambda j: arb(data.variance(j, ddof)).sqrt(), columns),
        "z": (
            lambda i, j: data.centered(i, j) * arb(data.precision(j, ddof)).sqrt(),
            spread(data.n, 3),
            spread(data.p, 4),
        ),
    }


def _pca(spectrum: Spectrum, options: Options) -> dict[str, Formula]:
    data, weights, squares = spectrum.data, spectrum.weights, spectrum.squares
    k = options.n_components or min(data.n - 1, data.p)
    if options.variance_fraction is not None:
        k = spectrum.count(rational(options.variance_fraction))
    component = cache(spectrum.component)

    def eigenvalue(c: int) -> arb:
        return arb(squares[c] / (data.n - options.ddof))

    def loading(c: int, j: int) -> arb | None:
        return vector[j] if (vector := component(c)) else None

    @cache
    def row(i: int) -> list[arb]:
        return [data.whole[i, j] * w for j, w in enumerate(weights)]

    def score(i: int, c: int) -> arb | None:
        if not (vector := component(c)):
            return None
        value: arb = data.unit * sum((y * v for y, v in zip(row(i), vector, strict=True)), arb(0))
        return value / eigenvalue(c).sqrt() if options.whiten else value

    def covariance(a: int, b: int) -> fmpq | arb:
        exact = data.covariance(a, b, options.ddof)
        return exact * weights[a] * weights[b] if options.scale else exact

    # Each vector costs a linear solve, so take the leading pair, a middle one and the last.
    some = range(k) if k <= 4 else [0, 1, k // 2, k - 1]
    return {
        "covariance": (covariance, spread(data.p, 3), spread(data.p, 3)),
        "n_components": (lambda: fmpq(k),),
        "explained_variance": (eigenvalue, range(k)),
        "explained_variance_ratio": (lambda c: squares[c] / spectrum.total, range(k)),
        "singular_values": (lambda c: squares[c].sqrt(), range(k)),
        "components": (loading, some, spread(data.p, 5)),
        "scores": (score, spread(data.n, 3), some),
    }
