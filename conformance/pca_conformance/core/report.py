"""The JSON report of a run. All other output is rendered from it."""

from typing import Any, Literal, TypeAlias

from msgspec import UNSET, Struct, UnsetType

Outcome: TypeAlias = Literal["pass", "convention", "fail", "unsupported", "error"]

SEVERITY: tuple[Outcome, ...] = ("unsupported", "pass", "convention", "fail", "error")
"""A fixture's outcome is that of its worst case."""

FREE = ("sign", "basis")
"""These causes are reported, but never make a case differ."""


class Check(Struct, kw_only=True):
    """One quantity of one case, at its worst entry. Infinity is stored as the largest float."""

    quantity: str
    """This is a quantity, `residual`, `orthogonality`, `refusal`, or a property (`shift:std`)."""
    case: str = ""
    error: float
    tolerance: float
    digits: float
    """The least accurate entry that can be judged has this many correct digits, from 0 to 16."""
    status: Literal["within", "beyond", "too-wide"]
    """`too-wide` means that it is within its bound, but its leading numbers are not confirmed."""
    count: int = 0
    """This many entries, columns or components were compared with the truth."""
    confirmed: int = 0
    """This many have three correct digits, or all the digits given."""
    lost: int = 0
    """This many are within their bound, but have fewer than three correct digits."""
    detail: str = ""
    """If the check is beyond its bound, this says where it differs and by how much."""


class Picture(Struct, kw_only=True):
    """A mean image or an eigenimage, thinned to at most 64 pixels a side."""

    title: str
    pixels: list[list[float]]
    difference: list[list[float]]
    """This is the given image minus the expected one, after their signs are aligned."""


class SmallestInput(Struct, kw_only=True):
    """The fewest rows, columns, options and digits with which a failure still shows."""

    shape: tuple[int, int]
    options: dict[str, Any]
    case: str = ""
    """It was made from this case of the fixture."""
    dtype: str = "float64"
    data: list[list[float | None]] = []
    """These are its first rows and columns. A missing entry is null."""
    new_rows: int = 0
    failure: str = ""
    passes: tuple[int, int] | None = None
    """The nearest input that passes has this shape."""
    summary: str = ""
    """This says at which size it fails, and which nearest input passes."""
    files: list[str] = []
    """With `--keep`, these are its fixture and its script."""


class CaseResult(Struct, kw_only=True):
    """One request to one implementation."""

    case: str
    outcome: Outcome
    causes: list[str] = []
    """These are the free causes (`sign`, `basis`), undeclared conventions and defects. `not-ID`
    means that a declared convention does not hold."""
    declare: list[str] = []
    """These `--declare` values would accept the conventions that were found."""
    declared: list[str] = []
    """The implementation declared these conventions for this case alone."""
    message: str = ""
    """This says why the case is unsupported or an error, or gives the evidence for a cause."""
    evidence: dict[str, str] = {}
    """For each cause, this describes the difference that it accounts for."""
    remedies: dict[str, dict[str, str]] = {}
    """For each cause and language, this holds the line of code that makes the case agree."""
    partly_explained: bool = False
    """Its causes account for a part of the result, and the rest is unexplained."""
    unconfirmed: bool = False
    """It is `unsupported` because its leading numbers, though within bounds, are not confirmed."""
    note: str = ""
    known: str = ""
    """If a ledger lists the deviation, this is its reason."""
    signs: str = ""
    """Each of the first 32 components has + (as the reference), - (negated) or ? (undetermined)."""
    reproducer: str = ""
    """If the request was kept, this command repeats it."""
    seconds: float = 0.0

    @property
    def differs(self) -> bool:
        return self.outcome in ("convention", "fail", "error")

    @property
    def faults(self) -> set[str]:
        """It differs for these causes, or else for the reason `error` or `unexplained`."""
        if self.outcome == "error":
            return {"error"}
        if self.partly_explained:
            return {*self.causes, "unexplained"} - set(FREE)
        return set(self.causes) - set(FREE) or {"unexplained"} if self.differs else set()


class FixtureResult(Struct, kw_only=True):
    """One implementation on one fixture."""

    implementation: str
    fixture: str
    outcome: Outcome
    causes: list[str] = []
    checks: list[Check] = []
    cases: list[CaseResult] = []
    spectrum: list[float] = []
    """This is the leading `explained_variance` that it gave, in the first case that has one."""
    pictures: list[Picture] = []
    smallest: SmallestInput | UnsetType = UNSET

    @property
    def known(self) -> bool:
        """It differs, and a ledger excuses every case that does."""
        differing = [case for case in self.cases if case.differs]
        return bool(differing) and all(case.known for case in differing)


class ImplementationInfo(Struct, kw_only=True):
    name: str
    version: str = ""
    language: str = ""
    versions: dict[str, str] = {}
    conventions: list[str] = []
    """The implementation declared these, or the user did with `--declare`."""
    sign_rule: str = ""
    """All its signs follow this rule, such as `largest loading positive`. It may be empty."""
    seconds: float = 0.0


class FixtureInfo(Struct, kw_only=True):
    name: str
    about: str = ""
    source: str = ""
    builtin: bool = False
    shape: tuple[int, int] = (0, 0)
    dtype: str = "float64"
    offset: float = 0.0
    """This is the largest |mean| / std of a column."""
    condition: float = 0.0
    """This is σ₁ over the smallest nonzero σ of the centered data, or 0 if it was not computed."""
    spectrum: list[float] = []
    """These are the true leading eigenvalues, for the case of `FixtureResult.spectrum`."""
    quantities: list[str] = []
    """Its cases ask for these quantities."""


class Spotlight(Struct, kw_only=True):
    """One column's mean and std under one ddof, to the last digit, from one source."""

    title: str
    source: str
    """This is an implementation, `true`, or the name of a published figure."""
    ddof: int
    mean: float | None = None
    std: float | None = None
    remark: str = ""


class Finding(Struct, kw_only=True):
    """One cause in one implementation, reported once however many fixtures show it."""

    implementation: str
    outcome: Outcome
    cause: str
    """It is empty for an unexplained failure or an error."""
    fixtures: list[str]
    evidence: str
    """This gives the fixture, quantity, place and size of the clearest instance."""
    explanation: str = ""
    """This says what the implementation does, and which side is right."""
    remedies: dict[str, str] = {}
    """For each language involved, this holds the line of code that makes the numbers agree."""
    accept: str = ""
    """If the cause is a convention, this option declares it."""
    known: str = ""
    """If a ledger lists every instance, this is its reason."""
    smallest: SmallestInput | None = None


class ImplementationPair(Struct, kw_only=True):
    """How two implementations of one run differ from each other."""

    a: str
    b: str
    causes: list[str] = []
    lines: list[str] = []
    """These say it in words. On a user's own data, they also put the values side by side."""


class Report(Struct, kw_only=True):
    format: int = 1
    version: str = ""
    """This is the version of pca-conformance."""
    results: list[FixtureResult]
    implementations: list[ImplementationInfo] = []
    fixtures: list[FixtureInfo] = []
    findings: list[Finding] = []
    pairs: list[ImplementationPair] = []
    spotlights: list[Spotlight] = []
    notices: list[str] = []
    objections: list[str] = []
    """These changes from the baseline and stale entries of a ledger also fail the run."""
    interrupted: bool = False
    seconds: float = 0.0

    def coverage(self, implementation: str) -> tuple[int, int]:
        """Counts the fixtures on which it was judged, and those that ask for its quantities."""
        own = [result for result in self.results if result.implementation == implementation]
        returned = {check.quantity for result in own for check in result.checks} - {"n_components"}
        asking = {each.name for each in self.fixtures if returned.intersection(each.quantities)}
        judged = {result.fixture for result in own if result.outcome != "unsupported"}
        # A refusal of data with NaN passes, but is no sign that anything can be computed.
        if returned <= {"refusal"} and not any(each.builtin for each in self.fixtures):
            return 0, len(own)
        if returned <= {"refusal"} and len(own) > 1:
            return len(judged), len(own)
        return len(judged), len(judged | asking)

    @property
    def unchecked(self) -> list[str]:
        """These implementations were judged on less than half of the fixtures meant for them."""
        counts = {each.name: self.coverage(each.name) for each in self.implementations}
        return [name for name, (judged, of) in counts.items() if not judged or judged < of / 2]

    @property
    def exit_status(self) -> int:
        if self.interrupted:
            return 130
        cases = (case for result in self.results for case in result.cases)
        if self.objections or any(case.differs and not case.known for case in cases):
            return 1
        return 2 if self.unchecked or not self.results else 0
