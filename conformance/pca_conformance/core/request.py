"""What is asked of an implementation, and what it answers."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, TypeAlias

import msgspec
from numpy.typing import NDArray

from pca_conformance.core.dataset import Stream
from pca_conformance.numerics.figures import Array

MergeOrder: TypeAlias = Literal["forward", "backward", "tree"]

UNNAMED = "returned"
"""An output that its code has not named is `returned`, `returned[0]` or `returned.attribute`."""


def is_unnamed(output: str) -> bool:
    return output == UNNAMED or output.startswith((f"{UNNAMED}[", f"{UNNAMED}."))


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The options of a request.

    `ddof` sets the divisor of variance, std, z, covariance and the eigenvalues. `scale_ddof` sets
    that of the standard deviations by which `scale` divides before the PCA. With `batch_sizes`
    the rows are fed a batch at a time, and with `merge_order` the batches' results are merged.
    """

    n_components: Annotated[int, msgspec.Meta(ge=1)] | None = None
    variance_fraction: Annotated[float, msgspec.Meta(gt=0, le=1)] | None = None
    ddof: Annotated[int, msgspec.Meta(ge=0)] = 1
    scale: bool = False
    scale_ddof: Annotated[int, msgspec.Meta(ge=0)] = 1
    whiten: bool = False
    batch_sizes: (
        Annotated[tuple[Annotated[int, msgspec.Meta(ge=1)], ...], msgspec.Meta(min_length=1)] | None
    ) = None
    merge_order: MergeOrder | None = None
    kernel: Literal["linear", "rbf", "poly", "polynomial"] | None = None
    gamma: Annotated[float, msgspec.Meta(gt=0)] | None = None
    degree: Annotated[int, msgspec.Meta(ge=1)] | None = None
    coef0: Annotated[float, msgspec.Meta(ge=0)] | None = None
    regularization: Annotated[float, msgspec.Meta(ge=0)] | None = None


def batch_starts(sizes: Sequence[int], n: int) -> list[int]:
    """Returns the first row of each batch. The sizes repeat until the n rows run out."""
    starts = itertools.accumulate(itertools.cycle(sizes), initial=0)
    return list(itertools.takewhile(lambda start: start < n, starts))


PCA_KEYWORDS = frozenset(
    {"n_components", "variance_fraction", "ddof", "scale", "scale_ddof", "whiten", "new_rows"}
)
"""A complete PCA that does not stream has these keywords."""

KEYWORDS = (*Options.__struct_fields__, "new_rows", "labels")
"""An implementation can be given these keywords besides the data."""


@dataclass(frozen=True)
class Request:
    """One question to an implementation. It never holds expected values."""

    method: str
    inputs: Mapping[str, Any]
    """This holds `data`, and any further arrays that the method takes, such as `new_rows`."""
    options: Options
    quantities: tuple[str, ...]
    """These will be checked. An implementation need not compute the others."""

    @classmethod
    def for_pca(
        cls, data: Any, options: Options, quantities: tuple[str, ...], new_rows: Any = None
    ) -> "Request":
        return cls("pca", {"data": data}, options, quantities).with_inputs(new_rows=new_rows)

    @property
    def data(self) -> NDArray[Any] | Stream:
        data: NDArray[Any] | Stream = self.inputs["data"]
        return data

    @property
    def new_rows(self) -> NDArray[Any] | None:
        return self.inputs.get("new_rows")

    def with_inputs(self, **changed: Any) -> "Request":
        """Returns the same question about other arrays. An input that is None is left out."""
        inputs = {**self.inputs, **changed}
        return replace(self, inputs={k: v for k, v in inputs.items() if v is not None})


@dataclass(frozen=True)
class Answer:
    """The quantities that an implementation has, or the one reason why there are none."""

    values: Mapping[str, Array] = field(default_factory=dict)
    """The values are converted to float64, and keep the shapes that were given."""
    refusal: str | None = None
    """The implementation raised this exception, and is still running."""
    unsupported: str | None = None
    """This says why the implementation cannot take the request."""
    error: str | None = None
    """It crashed, hung or gave an invalid answer. The text includes the end of its stderr."""
    conventions: tuple[str, ...] = ()
    """It declared these for this case alone. An example is `approximate=0.1`."""
    note: str = ""
    """The report shows this text, which may name the solver that ran."""
    mutated: bool = False
    """The call changed the array that it was given."""
    seconds: float = 0.0


@dataclass(frozen=True)
class Profile:
    """What an implementation says of itself."""

    version: str
    language: str
    """This is python, julia, r, octave, javascript, or any other word."""
    keywords: frozenset[str]
    """It honors these of the KEYWORDS."""
    conventions: tuple[str, ...] = ()
    """Each is `id`, `id:quantity` (for that quantity alone) or `approximate=tolerance`."""
    versions: Mapping[str, str] = field(default_factory=dict)
    """These are the versions of the libraries that it uses."""
    formulas: Mapping[str, str] = field(default_factory=dict)
    """The adapter uses these formulas for the quantities that the library does not compute."""
    notice: str = ""
    """This line is shown to the user. It may say why another route was taken."""
    usage: Mapping[str, str] = field(default_factory=dict)
    """These Python lines call `target` on the `whole` of x, in `batches`, or `merged`."""


class Implementation(Protocol):
    """Anything that answers requests. One thread uses it at a time; any thread may close it."""

    @property
    def name(self) -> str:
        """This is the IMPL as typed. A default with two routes chooses its name in `start`."""

    @property
    def ledger(self) -> Path | None:
        """This file lists the known deviations that are shipped with it."""

    def start(self) -> Profile:
        """Starts the implementation, or raises InputError or UnavailableError."""

    def ask(self, request: Request) -> Answer:
        """A crash, hang or invalid answer becomes `Answer.error`. The next call starts afresh."""

    def keep(self, request: Request, folder: Path) -> str:
        """Writes the request as a new folder, and returns the command that repeats it."""

    def script(self, request: Request, remarks: list[str]) -> tuple[str, str] | None:
        """Returns the suffix and the text of a script that repeats the request, if there is one."""

    def close(self) -> None:
        """Ends its processes and removes its temporary files. It may be called twice."""
