"""The causes that show on constant columns, on tied eigenvalues, and past the rank."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from pca_conformance.core.cause import Cause, Cure, Freedom, lines
from pca_conformance.core.hypothesis import Hypothesis, HypothesisTester
from pca_conformance.core.recipe import Changes, Choice
from pca_conformance.core.request import Request
from pca_conformance.methods.pca.catalog import AXES, EIGENVALUES, MOMENTS
from pca_conformance.methods.pca.causes.shared import (
    fails_in,
    is_float,
    is_orthonormal,
    noise_like,
    source,
)
from pca_conformance.methods.pca.quantities import moments, z_scores
from pca_conformance.methods.pca.quantities.definition import CONSTANT_NAN
from pca_conformance.methods.pca.stages import decompose, preprocess


def _if_constant(tester: HypothesisTester, choice: Choice[bool]) -> list[Changes]:
    return [{choice: True}] if source(tester).constant.any() else []


def _without_constants(tester: HypothesisTester, request: Request) -> Request | None:
    matrix = source(tester)
    if not matrix.constant.any():
        return None
    noise = noise_like(matrix) * (matrix.spread.max() or matrix.rms.max() or 1)
    data = np.asarray(request.data) + np.where(matrix.constant, noise, 0)
    return request.with_inputs(data=data.astype(request.data.dtype) if is_float(request) else data)


def _without_refused_constants(tester: HypothesisTester, request: Request) -> Request | None:
    return _without_constants(tester, request) if tester.refused else None


def _without_scaled_constants(tester: HypothesisTester, request: Request) -> Request | None:
    if tester.refused or not tester.recipe()[preprocess.SCALE] or fails_in(tester, *MOMENTS):
        return None
    return _without_constants(tester, request)


def _shows_several_rows(
    tester: HypothesisTester, hypothesis: Hypothesis, others: Hypothesis
) -> bool:
    """Only several rows can show that a column of z-scores is one number."""
    return "z" in tester.names and len(tester.result.figures["z"].values) > 1


def _without_ties(tester: HypothesisTester, request: Request) -> Request | None:
    matrix = source(tester)
    if matrix.missing_mask is not None or fails_in(tester, *MOMENTS, *EIGENVALUES):
        return None
    if not fails_in(tester, "components") or is_orthonormal(tester):
        return None
    vectors = tester.result.figures["components"].values
    if not any(
        np.allclose(np.linalg.norm(vectors, axis=at), 1, 1e-3) for at in range(vectors.ndim)
    ):
        return None  # Even a general eigensolver gives unit vectors.
    spectrum = decompose.spectrum(tester.recipe())
    has_tied_nulls = matrix.n > matrix.p > spectrum.rank + 1
    if len(set(spectrum.cluster)) == spectrum.resolved and not has_tied_nulls:
        return None
    return request.with_inputs(
        data=np.asarray(request.data) + noise_like(matrix) * matrix.spread / 10
    )


def _within_rank(tester: HypothesisTester, request: Request) -> Request | None:
    if tester.refused or source(tester).missing_mask is not None or fails_in(tester, *MOMENTS):
        return None
    rank = decompose.spectrum(tester.recipe()).rank
    if request.options.variance_fraction or not 0 < rank < (tester.result.limit or 0):
        return None
    return replace(request, options=structs.replace(request.options, n_components=rank))


def _is_right_within_rank(tester: HypothesisTester, others: Hypothesis) -> bool:
    rank = decompose.spectrum(tester.recipe()).rank
    leading = replace(tester, result=replace(tester.result, limit=rank))
    return all(leading.fit(name, others).holds for name in tester.names if "k" in AXES[name])


def _is_undefined_past_rank(
    tester: HypothesisTester, hypothesis: Hypothesis, others: Hypothesis
) -> bool:
    """Every score is a number up to the rank, and some past it are NaN or infinite."""
    if "scores" not in tester.names or source(tester).missing_mask is not None:
        return False
    finite = np.asarray(np.isfinite(tester.result.figures["scores"].values).all(axis=0))
    rank = decompose.true_spectrum(tester.recipe("scores", others)).rank
    return bool(finite[:rank].all() and not finite.all() and _is_right_within_rank(tester, others))


NULL_COMPONENT = Cause(
    "null-component",
    "defect",
    "Past the rank of the data, rounding error is divided by itself, to whiten a component or "
    "to normalize it. That is wrong: its scores are noise or NaN, and fit_transform differs "
    "from transform. Keep no more components than the rank.",
    cure=Cure(
        first=lines(
            "k = np.linalg.matrix_rank(A)", "k = rank(A)", "k <- qr(A)$rank", "k = rank(A)"
        ),
        example="scores",
    ),
    has_evidence=_is_undefined_past_rank,
    follow_up=_within_rank,
    could_give=_is_right_within_rank,
)

CAUSES = [
    Cause(
        "constant-nan",
        "convention",
        "A constant column gives NaN or a refusal, where the reference gives z-scores of zero. "
        "0/0 has no right answer, so both are in use.",
        lambda tester: _if_constant(tester, CONSTANT_NAN),
        Cure(example="z"),
        affects_all=True,
        follow_up=_without_refused_constants,
    ),
    Cause(
        "constant-one",
        "convention",
        "A constant column's std is given as 1, the number that it is divided by, as in "
        "scikit-learn's scale_. Its true std is 0. The z-scores are the same.",
        lambda tester: _if_constant(tester, moments.CONSTANT_ONE),
        Cure(example="std"),
        action="gives 1 as the std of a constant column",
    ),
    Cause(
        "constant-noise",
        "defect",
        "A constant column's rounding error is divided by itself, so its z-scores are about ±1. "
        "That is wrong: they are 0. Test for min == max, not for std == 0.",
        lambda tester: _if_constant(tester, z_scores.CONSTANT_NOISE),
        Cure(example="z"),
        Freedom.FITTED,
        has_evidence=_shows_several_rows,
        follow_up=_without_scaled_constants,
    ),
    Cause(
        "tied-vectors",
        "defect",
        "Where eigenvalues are equal, the components are not an orthonormal basis of their "
        "subspace, as happens with a general eigensolver (np.linalg.eig). That is wrong: use a "
        "symmetric one (eigh), or an SVD.",
        cure=Cure(example="components"),
        follow_up=_without_ties,
    ),
    NULL_COMPONENT,
]
