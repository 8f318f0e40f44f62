"""The causes that reorder the components, or mix them."""

from pca_conformance.core.cause import Cause, Cure, Freedom, lines
from pca_conformance.core.hypothesis import Hypothesis, HypothesisTester, Variant
from pca_conformance.core.recipe import Changes
from pca_conformance.methods.pca.causes.shared import fails_in, source
from pca_conformance.methods.pca.quantities import eigenvalues
from pca_conformance.methods.pca.stages import present, read, select


def _ascending_orders(tester: HypothesisTester) -> list[Changes]:
    # If one quantity holds every component, another may show only its first few, the smallest.
    p = source(tester).p
    if tester.result.partial and p in tester.result.counts(p).values():
        return [{select.ORDER: "ascending"}, {select.ORDER: "smallest"}]
    return [{select.ORDER: "ascending"}]


def _reversed(name: str) -> dict[str, str]:
    return lines(
        f"{name} = {name}[::-1]",
        f"{name} = reverse({name})",
        f"{name} <- rev({name})",
        f"{name} = flip({name})",
    )


def _projects_on_rows(tester: HypothesisTester, hypothesis: Hypothesis, others: Hypothesis) -> bool:
    """The scores follow the rows of a square matrix whose columns are the eigenvectors."""
    p = source(tester).p
    if "scores" not in tester.names or tester.result.counts(p).get("components") != p:
        return False
    turned = not tester.recipe("components", hypothesis)[present.TRANSPOSED]
    columns = Variant({present.TRANSPOSED: turned, select.ORDER: "unsorted"})
    return tester.fit("components", [*others, columns]).holds


def _is_real_rotation(tester: HypothesisTester, hypothesis: Hypothesis, others: Hypothesis) -> bool:
    """The components are visibly turned, and do not span everything, as any square one would.

    An implementation that turns its scores with all p components will show it with fewer too.
    """
    p = read.matrix(tester.recipe("components", hypothesis)).p
    counts = tester.result.counts(p)
    name = "components" if "components" in counts else "scores"
    if name not in counts or _projects_on_rows(tester, hypothesis, others):
        return False
    has_both = {"components", "scores"} <= counts.keys()
    if counts[name] >= p and (tester.result.partial or not has_both):
        return False
    unturned = tester.comparison(name, others)
    return bool((unturned.error > 0.01 * unturned.scale).any())


_COMPONENTS = Cure(example="components")

EIGENVECTOR_ROWS = Cause(
    "eigenvector-rows",
    "defect",
    "The rows of the solver's matrix are taken for eigenvectors, and the data is projected on "
    "them. That is wrong: the eigenvectors are its columns.",
    [{present.ROTATED: True}],
    _COMPONENTS,
    Freedom.LOOSE,
    is_possible=lambda tester: {"components", "scores"} <= set(tester.names),
    has_evidence=_projects_on_rows,
)

CAUSES = [
    Cause(
        "ascending",
        "convention",
        "The smallest component comes first, as a symmetric eigensolver returns them. The numbers "
        "are right, but the principal components are the last ones.",
        _ascending_orders,
        Cure(
            {
                "explained_variance": _reversed("eigenvalues"),
                "singular_values": _reversed("singular_values"),
                "explained_variance_ratio": _reversed("ratio"),
                "components": lines(
                    "components = components[::-1]",
                    "components = reverse(components; dims=1)",
                    "components <- components[nrow(components):1, ]",
                    "components = flipud(components)",
                ),
            },
            position=6,
        ),
        affects_all=True,
        action="puts the smallest component first",
    ),
    Cause(
        "unsorted",
        "defect",
        "The eigenvectors are not in the order of descending eigenvalue. That is wrong: the first "
        "k are then not the principal ones. Sort values and vectors together.",
        [{select.ORDER: "unsorted"}],
        _COMPONENTS,
        Freedom.FITTED,
    ),
    Cause(
        "rotated",
        "convention",
        "The kept components are rotated among themselves, as by varimax. They span the right "
        "subspace, but are no longer the principal axes.",
        [{present.ROTATED: True}, {present.ROTATED: True, eigenvalues.ROTATED_VARIANCES: True}],
        _COMPONENTS,
        Freedom.LOOSE,
        is_possible=lambda tester: fails_in(tester, "components", "scores"),
        has_evidence=_is_real_rotation,
        action="rotates the components",
    ),
    EIGENVECTOR_ROWS,
]
