"""What a cause is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from pca_conformance.model import Request

if TYPE_CHECKING:
    from pca_conformance.diagnosis.trial import Moves, Trial

Changes: TypeAlias = Mapping[str, Any]
"""New values for some fields of a Recipe."""

LANGUAGES = {"python": "Python", "julia": "Julia", "r": "R", "octave": "Octave/MATLAB"}


class Freedom(IntEnum):
    """How much a cause can be bent to fit. The search admits the stiffest ones first."""

    REPLAYED = 0
    FITTED = 1
    """Something is read off the answer, such as an order or a constant."""
    LOOSE = 2
    """It allows a whole range of answers."""


@dataclass(frozen=True)
class Cause:
    id: str
    kind: Literal["free", "convention", "defect"]
    does: str
    """What the implementation does, and which side is right."""
    remedies: Mapping[str, str] = field(default_factory=dict)
    """Per language, one line over the names in docs/causes.md. The tests run each."""
    variants: "Sequence[Changes] | Callable[[Trial], Sequence[Changes]]" = ()
    """The ways in which it changes the recipe."""
    freedom: Freedom = Freedom.REPLAYED
    whole: bool = False
    """It holds for every quantity or for none."""
    possible: "Callable[[Trial], bool]" = lambda trial: True
    """A quick look that spares the search a cause whose signature cannot be there."""
    signature: "Callable[[Trial, Moves], bool] | None" = None
    """Evidence in the numbers, needed where merely fitting would prove too little."""
    follow_up: "Callable[[Trial, Request], Request | None] | None" = None
    """The same question without what provokes this cause. A right answer to that establishes it."""
    ask_first: bool = False
    """Where the implementation can be asked, only the follow-up counts."""

    @property
    def fields(self) -> set[str]:
        """Those of the recipe that it changes, whatever the data."""
        return set() if callable(self.variants) else {f for each in self.variants for f in each}

    def changes(self, trial: "Trial") -> Sequence[Changes]:
        return self.variants(trial) if callable(self.variants) else self.variants


def lines(python: str, julia: str, r: str, octave: str) -> dict[str, str]:
    return dict(zip(LANGUAGES, (python, julia, r, octave), strict=True))


def decomposition(python: str, julia: str, r: str, octave: str) -> dict[str, str]:
    """Lines that take the eigenvalues of a matrix of centered data, given in each language."""
    return lines(
        f"eigenvalues = np.linalg.svd({python}, compute_uv=False)[:k] ** 2 / (n - 1)",
        f"eigenvalues = svdvals({julia})[1:k] .^ 2 / (n - 1)",
        f"eigenvalues <- svd({r})$d[1:k]^2 / (n - 1)",
        f"d = svd({octave}); eigenvalues = d(1:k) .^ 2 / (n - 1);",
    )


def arithmetic(name: str, expression: str) -> dict[str, str]:
    """Lines for an assignment that reads alike in all four languages."""
    line = f"{name} = {expression}"
    return lines(line, line, f"{name} <- {expression}", f"{line};")


CENTERED = decomposition(
    "X - X.mean(axis=0)", "X .- mean(X; dims=1)", "scale(X, scale = FALSE)", "X - mean(X, 1)"
)
SAFE_Z = lines(
    "Z = np.divide(X - X.mean(axis=0), X.std(axis=0, ddof=1), out=np.zeros(X.shape), "
    "where=np.ptp(X, axis=0) > 0)",
    "Z = mapslices(c -> allequal(c) ? zero(c) : (c .- mean(c)) / std(c), X; dims=1)",
    "Z <- apply(X, 2, function(v) if (min(v) == max(v)) 0 * v else (v - mean(v)) / sd(v))",
    "Z = (X - mean(X, 1)) ./ std(X, 0, 1); Z(:, min(X) == max(X)) = 0;",
)
PROJECTED = lines(
    "scores = (X - X.mean(axis=0)) @ components.T",
    "scores = (X .- mean(X; dims=1)) * components'",
    "scores <- scale(X, scale = FALSE) %*% t(components)",
    "scores = (X - mean(X, 1)) * components';",
)
SORTED = lines(
    "components = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][:k]",
    "components = svd(X .- mean(X; dims=1)).Vt[1:k, :]",
    "components <- t(prcomp(X)$rotation[, 1:k])",
    "[~, ~, V] = svd(X - mean(X, 1), 'econ'); components = V(:, 1:k)';",
)
DOUBLE = lines(
    "s = X.astype(np.float64).std(axis=0, ddof=1)",
    "s = std(Float64.(X); dims=1)",
    "s <- apply(X + 0.0, 2, sd)",
    "s = std(double(X), 0, 1);",
)
