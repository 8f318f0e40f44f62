"""PCA as the search and the runner see it."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from pca_conformance.core.dataset import Dataset
from pca_conformance.core.general_causes import GENERAL_CAUSES, NONDETERMINISTIC
from pca_conformance.core.hypothesis import HypothesisTester, Variant
from pca_conformance.core.method import Method, Variation, by_name, collect
from pca_conformance.core.recipe import PreparedData, Recipe
from pca_conformance.core.report import FixtureInfo
from pca_conformance.core.request import Options, Request
from pca_conformance.methods.pca import cures
from pca_conformance.methods.pca.catalog import EIGENVALUES, MOMENTS, QUANTITIES
from pca_conformance.methods.pca.causes.degenerate import NULL_COMPONENT
from pca_conformance.methods.pca.causes.inputs import OTHER_INPUT
from pca_conformance.methods.pca.focusing import focus, wants_all_components
from pca_conformance.methods.pca.next_output import next_output
from pca_conformance.methods.pca.quantities.definition import CONSTANT_NAN
from pca_conformance.methods.pca.screening import is_plausible, viable
from pca_conformance.methods.pca.solving import propose
from pca_conformance.methods.pca.solving.factors import usual_stacks
from pca_conformance.methods.pca.solving.other_input import evidence_of_other_input
from pca_conformance.methods.pca.stages import decompose, preprocess, present, read, select
from pca_conformance.methods.pca.stages.leading import LEADING
from pca_conformance.numerics.bounds import EPS32, Precision

MOST_ROTATED = 100
"""On large data, no more components than this are taken to be rotated."""

_LIKELIEST_FIRST = """sign basis std-divisor-n std-divisor-n-1 cov-divisor-n cov-divisor-n-1
    cov-divisor-1 standardized unstandardized sdev transposed ascending loadings whitened
    unit-scores uncentered-scores percent cumulative fraction-strict rotated image-order
    constant-nan skips-missing float32 precision-loss approximate uncentered global-mean row-mean
    wrong-axis reshape-order unsorted eigenvector-rows unpaired-signs tied-vectors cov-divisor-p
    count ratio-of-kept ratio-of-singular-values inverse-mean missing constant-noise
    integer-overflow range float32-sum cancellation epsilon refit mutates-input null-component"""


def recipe_for(data: PreparedData, options: Options) -> Recipe:
    recipe = Recipe(data, {}).changed(
        {
            read.BATCH_SIZES: options.batch_sizes,
            preprocess.STD_DDOF: options.ddof,
            preprocess.SCALE: options.scale,
            preprocess.SCALE_DDOF: options.scale_ddof,
            preprocess.SINGLE: data.is_single,
            decompose.COV_DDOF: options.ddof,
            select.N_COMPONENTS: options.n_components,
            select.FRACTION: options.variance_fraction,
            present.SCORE_UNIT: "variance" if options.whiten else "raw",
        }
    )
    read.source(recipe)
    return recipe


def ordinary_data() -> Dataset:
    """The columns are correlated, and have unequal means and variances."""
    draws = np.random.PCG64(1).random_raw((34, 5)) / 2.0**63 - 1
    rows = draws[5:] * [3, 2.2, 1.6, 1.1, 0.7] @ (draws[:5] + np.eye(5)) + [3, -5, 8, 2, -1]
    return Dataset(rows[:23], new_rows=rows[23:])


def _obstacle(asked: Recipe, declared: Recipe, keywords: Collection[str]) -> str:
    """In `declared`, the declared conventions are applied to the default options."""
    needed = {
        "variance_fraction": asked[select.FRACTION] is not None,
        "batch_sizes": asked[read.BATCH_SIZES] is not None,
        "scale": asked[preprocess.SCALE] and not declared[preprocess.SCALE],
        "whiten": asked[present.SCORE_UNIT] not in ("raw", declared[present.SCORE_UNIT]),
        # If it has only `ddof`, nothing says whether its scaling follows that.
        "scale_ddof": asked[preprocess.SCALE]
        and asked[preprocess.STD_DDOF] != 1
        and "ddof" in keywords,
    }
    for keyword, is_needed in needed.items():
        if is_needed and keyword not in keywords:
            return f"it has no `{keyword}` keyword"
    source = read.source(asked)
    fits_single = not source.is_extreme(Precision(single=True)) and source.offset * EPS32 <= 1
    if declared[preprocess.SINGLE] and not asked.data.is_single and not fits_single:
        return "this data, or its squares, do not fit in float32"
    return ""


def _is_worth_trying(tester: HypothesisTester, variant: Variant) -> bool:
    """On large data, each further decomposition takes a tenth of a second or more."""
    changes, data = variant.changes, tester.asked.data
    if present.ROTATED in changes:
        return max(tester.result.counts(data.p).values(), default=0) <= MOST_ROTATED
    if (
        tester.asked[LEADING] is None
        and data.n >= data.p
        and not any(choice.changes == "reading" for choice in changes)
    ):
        return True  # One small factor serves them all.
    if changes.get(preprocess.SPREAD, "column") != "column" or changes.get(read.CENTERED_FIRST):
        return set(tester.names) <= set(MOMENTS)
    keeps_eigenvalues = changes.get(preprocess.RECENTERED) or read.IMAGE_ORDER in changes
    if not variant.changes_matrix or keeps_eigenvalues or set(MOMENTS) & set(tester.failing):
        return True
    return not any(name in tester.names and name not in tester.failing for name in EIGENVALUES)


def _variations(recipe: Recipe, request: Request, takes_new_rows: bool) -> Iterator[Variation]:
    x = np.asarray(request.data)
    floats = x if x.dtype.kind == "f" else x.astype(float)
    plain = tuple(name for name in request.quantities if "m" not in QUANTITIES[name].axes)

    def about(data: np.ndarray) -> Request:
        changed = request.with_inputs(data=np.ascontiguousarray(data), new_rows=None)
        return replace(changed, quantities=plain)

    yield Variation("repeat", request, cause=NONDETERMINISTIC)
    yield Variation("shift", about(floats + (3 * read.source(recipe).spread).astype(floats.dtype)))
    yield Variation("scale", about(floats * floats.dtype.type(3)))
    yield Variation("permute-rows", about(x[::-1]), "n")
    yield Variation("permute-columns", about(x[:, ::-1]), "p")
    if takes_new_rows:
        both = (*plain, *(f"new_{name}" for name in plain if f"new_{name}" in QUANTITIES))
        cause = None if recipe[present.SCORE_UNIT] == "raw" else NULL_COMPONENT
        yield Variation(
            "transform", replace(request.with_inputs(new_rows=x), quantities=both), cause=cause
        )


def _describe(recipe: Recipe, info: FixtureInfo, with_spectrum: bool) -> None:
    source = read.source(recipe)
    info.offset = source.offset
    if with_spectrum and source.missing_mask is None and not source.is_sparse:
        spectrum = decompose.spectrum(recipe)
        sigma = spectrum.sigma[: spectrum.rank]
        info.condition = float(sigma[0] / sigma[-1]) if len(sigma) else 0.0
        values = (sigma * spectrum.unit) ** 2 / decompose.covariance_divisor(recipe)
        info.spectrum = values[np.isfinite(values)].tolist()


_CAUSES = [*GENERAL_CAUSES, *collect("pca_conformance.methods.pca.causes", "CAUSES")]

METHOD = Method(
    name="pca",
    quantities=QUANTITIES,
    causes=by_name({cause.id: cause for cause in _CAUSES}, _LIKELIEST_FIRST),
    recipe_for=recipe_for,
    ordinary_data=ordinary_data,
    may_refuse=lambda recipe: read.source(recipe).missing_mask is not None or recipe[CONSTANT_NAN],
    obstacle=_obstacle,
    is_worth_trying=_is_worth_trying,
    is_plausible=is_plausible,
    viable=viable,
    focus=focus,
    wants_everything=wants_all_components,
    marks=r"\b(PCA|pca|prcomp|princomp)\(",
    propose=propose,
    usual_stacks=lambda tester: usual_stacks(
        tester, ["standardized", "std-divisor-n", "cov-divisor-n", "sdev", "transposed"]
    ),
    other_input=lambda tester: (OTHER_INPUT, evidence_of_other_input(tester)),
    next_output=next_output,
    write_cure=cures.write_for,
    variations=_variations,
    describe=_describe,
)
