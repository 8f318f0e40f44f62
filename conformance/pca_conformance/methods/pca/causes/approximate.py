"""The cause that a randomized or iterative solver stopped early."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from pca_conformance.core.cause import Cause, Cure, Freedom
from pca_conformance.core.general_causes import FULL_SOLVER
from pca_conformance.core.hypothesis import Hypothesis, HypothesisTester
from pca_conformance.core.recipe import Changes
from pca_conformance.core.request import Request
from pca_conformance.methods.pca.catalog import EIGENVALUES, MOMENTS
from pca_conformance.methods.pca.causes.shared import fails_in, is_orthonormal
from pca_conformance.methods.pca.stages import decompose, read

SMALL_ANGLE = 0.02
"""Below this, an error of second order is plainly smaller than one of first order."""


def _has_not_converged(
    tester: HypothesisTester, hypothesis: Hypothesis, others: Hypothesis
) -> bool:
    """No eigenvalue is high, and the errors are those of a subspace that has not converged."""
    name = next((name for name in EIGENVALUES if name in tester.names), None)
    if _are_unfinished_vectors(tester, others, name):
        return True
    if name is None or tester.fit(name, others).holds:
        return _are_unfinished_scores(tester, others)
    exact, matrix = tester.comparison(name, others), read.matrix(tester.recipe(name, hypothesis))
    deficit, visible = 1 - exact.given.values / exact.values, exact.excess > 1
    if (deficit[visible] < 0).any() or len(deficit) >= min(matrix.n - 1, matrix.p):
        return False
    if deficit[0] > 0.2:  # Even a poor solver finds most of the leading eigenvalue.
        return False
    if "components" not in tester.names:
        return bool(visible.sum() >= 8 and deficit[0] < deficit.max() / 4)
    found = {each.quantity: each for each in tester.comparisons("components", hypothesis)}
    captured = found.get("captured_variance")
    if not captured or tester.fit("components", others).holds or not is_orthonormal(tester, others):
        return False
    # An eigenvalue's error is of second order in its vector's. Other data would make it first.
    missed = 1 - captured.given.values / captured.values
    return bool(deficit.max() <= 2 * max(missed.max(), 0) ** 0.75)


def _are_unfinished_vectors(tester: HypothesisTester, others: Hypothesis, name: str | None) -> bool:
    """The components are unit vectors that have turned by a small angle θ, as in NIPALS.

    That changes the eigenvalues by θ² only, where other data would change them by θ. Without
    eigenvalues, the first component must have turned toward the second, as powers leave it.
    """
    if "components" not in tester.names or tester.fit("components", others).holds:
        return False
    found, *further = tester.comparisons("components", others)
    judged = found.informative & np.isfinite(found.magnitudes)
    angle = np.max((found.error / found.scale)[judged], initial=0)
    lengths = np.linalg.norm(found.given.values, axis=1)
    is_unit = (abs(lengths - found.scale) <= found.bound + found.rounding_error)[judged].all()
    if not (further and is_unit and 0 < angle < SMALL_ANGLE):
        return False
    if name is None:
        vectors = decompose.vectors(tester.recipe("components", others))
        turn = abs(vectors @ (found.given.values[0] - found.values[0]))
        return bool(len(turn) > 2 and turn[1] > 0.9 * np.linalg.norm(turn) > found.bound[0])
    values = tester.comparison(name, others)
    return bool((values.error <= values.bound + 4 * angle**2 * values.values.max()).all())


def _are_unfinished_scores(tester: HypothesisTester, others: Hypothesis) -> bool:
    """The later scores are further off, yet their variances and correlations hardly are.

    An error in an eigenvector changes those only at second order. Other faults do it at first.
    """
    if "scores" not in tester.names or tester.fit("scores", others).holds:
        return False
    found, matrix = (
        tester.comparison("scores", others),
        read.matrix(tester.recipe("scores", others)),
    )
    given, errors = found.given.values, found.error / found.scale
    if len(given) != matrix.n or not 1 < len(errors) < min(matrix.n - 1, matrix.p):
        return False
    lengths = np.linalg.norm(given, axis=0)
    cosines = abs(given.T @ given / np.outer(lengths, lengths) - np.eye(len(errors)))
    second_order = 2 * errors.max() ** 1.5 + 2 * np.max(
        (found.rounding_error + found.bound) / found.scale
    )
    is_graded = errors[0] < errors.max() / 4 and errors.max() < 0.5 and np.sum(found.excess > 1) > 1
    is_spread = (
        abs(found.difference()[:, errors.argmax()])
        > 0.05 * found.error[errors.argmax()] / len(given) ** 0.5
    ).mean() > 0.5
    return bool(
        is_graded
        and is_spread
        and max(cosines.max(), abs(lengths / found.scale - 1).max())
        <= min(second_order, errors.max() / 3)
    )


def _with_all_components(tester: HypothesisTester, request: Request) -> Request | None:
    if tester.refused or request.options.n_components is None or fails_in(tester, *MOMENTS):
        return None
    has_exact_values = set(EIGENVALUES) & set(tester.names) and not fails_in(tester, *EIGENVALUES)
    if has_exact_values and not tester.recipe()[decompose.APPROXIMATE]:
        return None  # A solver that stops early is off in its eigenvalues too.
    if fails_in(tester, "components") and not is_orthonormal(tester):
        return None
    return replace(request, options=structs.replace(request.options, n_components=None))


def _decomposition_is_off(tester: HypothesisTester, others: Hypothesis) -> bool:
    """The decomposition itself differs, and not only something that is computed from it."""
    first = [name for name in (*EIGENVALUES, "components") if name in tester.names] or tester.names
    return any(not tester.fit(name, others).holds for name in first)


def _accuracy(changes: Changes) -> str:
    share = changes[decompose.APPROXIMATE]
    remark = " That is tiny, and matters to no analysis." if share <= 1e-8 else ""
    return (
        f"It stops early, with each eigenvalue within {share:g} of its size, and each component "
        f"within {share**0.5:.1g}.{remark}"
    )


CAUSES = [
    Cause(
        "approximate",
        "convention",
        "A randomized or iterative solver stopped early: the leading components are close, and "
        "later ones less so. The exact side is right.",
        [{decompose.APPROXIMATE: share} for share in (1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 0.1, 0.5)],
        Cure(
            by_library={
                "sklearn": ("python", "PCA(svd_solver='full')"),
                "seurat": ("r", "RunPCA(object, approx = FALSE)"),
            }
        ),
        freedom=Freedom.LOOSE,
        affects_all=True,
        is_possible=lambda tester: fails_in(tester, *EIGENVALUES, "components", "scores"),
        detail=_accuracy,
        has_evidence=_has_not_converged,
        follow_up=_with_all_components,
        could_give=_decomposition_is_off,
        tolerance=decompose.APPROXIMATE,
        allows_lost_digits=True,
        advice=FULL_SOLVER,
        action="uses an approximate solver",
    ),
]
