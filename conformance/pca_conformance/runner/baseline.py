"""What changed since a saved report."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from pca_conformance.core.report import CaseResult, Check, FixtureResult, ImplementationInfo, Report
from pca_conformance.fixtures.model import GENERATED
from pca_conformance.reports.wording import by_implementation, some
from pca_conformance.runner.drift import changed_signs, lost_digits
from pca_conformance.runner.ledger import identity


@dataclass(frozen=True)
class _Results:
    """One implementation in one report."""

    info: ImplementationInfo
    results: dict[str, FixtureResult]


def changes(baseline: Report, current: Report, *, unselected: Collection[str] = ()) -> list[str]:
    """Returns one sentence for each change that fails a run, however many fixtures show it.

    `unselected` names the fixtures and implementations that were left out of this run on purpose.
    """
    if current.interrupted:
        return []
    left_out = {identity(name) for name in unselected}
    lines = []
    for old, new in _pairs(baseline, current):
        if new is None:
            if identity(old.info.name) not in left_out:
                lines.append(f"{old.info.name}: is in the baseline, but did not run.")
            continue
        found = [
            *_declaration_changes(old.info, new.info),
            *_sign_changes(old, new),
            *_fixture_changes(old, new, unselected),
            *_digit_losses(old, new, current),
        ]
        # New versions and solvers are mentioned only if they may explain a change.
        context = _versions_and_solvers(old, new) if found else []
        lines += [f"{new.info.name}: {line}." for line in (*found, *context)]
    return lines


def updated(baseline: Report, current: Report, unselected: Collection[str]) -> Report:
    """Returns the run, plus the baseline's results for whatever was left out of it."""
    left_out = {identity(name) for name in unselected}
    ran = {identity(info.name): info.name for info in current.implementations}
    results = [
        replace(result, implementation=ran.get(name, result.implementation))
        for result in baseline.results
        if (
            result.fixture in unselected
            if (name := identity(result.implementation)) in ran
            else name in left_out
        )
    ]
    kept = {result.fixture for result in results} - {each.name for each in current.fixtures}
    others = [i for i in baseline.implementations if identity(i.name) in left_out - ran.keys()]
    return replace(
        current,
        results=current.results + results,
        fixtures=current.fixtures + [each for each in baseline.fixtures if each.name in kept],
        implementations=current.implementations + others,
    )


def version_changes(baseline: Report, current: Report) -> list[str]:
    """Describes the changed libraries and solvers. These alone do not fail a run."""
    return [
        f"{new.info.name}: {line}."
        for old, new in _pairs(baseline, current)
        if new
        for line in _versions_and_solvers(old, new)
    ]


def _results_by_name(report: Report) -> dict[str, _Results]:
    return {
        info.name: _Results(info, {result.fixture: result for result in results})
        for info, results in by_implementation(report)
    }


def _pairs(baseline: Report, current: Report) -> Iterator[tuple[_Results, _Results | None]]:
    before, after = _results_by_name(baseline), _results_by_name(current)
    renamed = {identity(name): side for name, side in after.items() if name not in before}
    for name, side in before.items():
        yield side, after.get(name) or renamed.get(identity(name))


def _shared_cases(old: _Results, new: _Results) -> Iterator[tuple[str, CaseResult, CaseResult]]:
    """Yields the cases that both reports have, with the name of their fixture."""
    for fixture, result in old.results.items():
        if fixture in new.results:
            now = {case.case: case for case in new.results[fixture].cases}
            yield from ((fixture, c, now[c.case]) for c in result.cases if c.case in now)


def _grouped(found: Iterator[tuple[str, str]]) -> list[str]:
    """Returns one line for each change, given pairs of a change and a fixture."""
    fixtures = defaultdict(list)
    for change, fixture in found:
        fixtures[change].append(fixture)
    return [f"{change}, on {some(names)}" for change, names in fixtures.items()]


def _listed(items: Collection[str]) -> str:
    return ", ".join(sorted(items)) or "none"


def _versions_and_solvers(old: _Results, new: _Results) -> list[str]:
    before, after = old.info.versions, new.info.versions
    moved = {
        (before[name], after[name]): name
        for name in before
        if before[name] != after.get(name, before[name])
    }
    if old.info.version != new.info.version:
        moved.setdefault((old.info.version, new.info.version), "version")
    upgrades = ", ".join(f"{name} {was} → {now}" for (was, now), name in moved.items())
    notes = (
        (f"{was.note} → {now.note}", fixture)
        for fixture, was, now in _shared_cases(old, new)
        if was.note and now.note and was.note != now.note
    )
    return ([f"since the baseline, {upgrades}"] if upgrades else []) + _grouped(notes)


def _declaration_changes(old: ImplementationInfo, new: ImplementationInfo) -> Iterator[str]:
    if set(old.conventions) != set(new.conventions):
        yield f"declared conventions: {_listed(old.conventions)} → {_listed(new.conventions)}"


def _sign_changes(old: _Results, new: _Results) -> Iterator[str]:
    flips: dict[str, list[bool]] = defaultdict(list)
    for fixture, was, now in _shared_cases(old, new):
        for signs in zip(was.signs, now.signs, strict=False):
            if "?" not in signs:
                flips[fixture].append(signs[0] != signs[1])
    flipped = [fixture for fixture, each in flips.items() if any(each)]
    before, after = old.info.sign_rule, new.info.sign_rule
    if flipped and before != after:
        rules = f"{before or 'no rule'} → {after or 'no rule'}"
        yield f"sign rule: {rules}; components flipped on {some(flipped)}"
    elif flipped and not after and changed_signs(flips.values()):
        yield f"components changed sign on {some(flipped)}"


def _fixture_changes(old: _Results, new: _Results, unselected: Collection[str]) -> list[str]:
    def found() -> Iterator[tuple[str, str]]:
        for fixture, result in old.results.items():
            if fixture in new.results:
                for change in _case_changes(result, new.results[fixture]):
                    yield change, fixture
            elif not (
                fixture in unselected or result.outcome == "unsupported" or _is_find(fixture)
            ):
                yield "lost coverage: no longer run", fixture

    return _grouped(found())


def _is_find(fixture: str) -> bool:
    """What `--fuzz` or `--seed` added to one run is not expected of the next."""
    return fixture.startswith(f"{GENERATED}seed-")


def _state(case: CaseResult) -> str:
    causes = case.faults - {"error"}
    return f"{case.outcome} ({_listed(causes)})" if causes else case.outcome


def _checked_quantities(result: FixtureResult, case: str) -> set[str]:
    """A property such as `shift:std` counts as its quantity."""
    return {c.quantity.rpartition(":")[2] for c in result.checks if c.case == case}


def _case_changes(old: FixtureResult, new: FixtureResult) -> Iterator[str]:
    cases = {case.case: case for case in new.cases}
    for was in old.cases:
        if (now := cases.get(was.case)) is None:
            if was.outcome != "unsupported":
                yield f"lost coverage: the case {was.case!r} is no longer run"
        elif (was.outcome, now.outcome) == ("unsupported", "pass"):
            continue  # More is checked than before, and it is right.
        elif _state(was) != _state(now):
            yield f"{_state(was)} → {_state(now)}"
        elif set(was.declared) != set(now.declared):
            yield f"conventions of a case: {_listed(was.declared)} → {_listed(now.declared)}"
        elif was.outcome != "fail":
            lost = _checked_quantities(old, was.case) - _checked_quantities(new, was.case)
            yield from (f"lost coverage: {name} is no longer checked" for name in sorted(lost))


def _digit_losses(old: _Results, new: _Results, current: Report) -> Iterator[str]:
    losses: list[tuple[str, Check, Check]] = []
    for fixture in current.fixtures:
        if fixture.name in old.results and (result := new.results.get(fixture.name)):
            before = {(c.case, c.quantity): c for c in old.results[fixture.name].checks}
            declared = {fixture.dtype, *new.info.conventions}.union(
                *(case.declared for case in result.cases)
            )
            single = any(each.startswith("float32") for each in declared)
            losses += [
                (fixture.name, was, now)
                for now in result.checks
                if (was := before.get((now.case, now.quantity)))
                and lost_digits(was, now, fixture, single=single)
            ]
    if losses:
        worst, was, now = max(losses, key=lambda loss: loss[1].digits - loss[2].digits)
        yield (
            f"lost digits inside the tolerance, in {some(loss[2].quantity for loss in losses)}, "
            f"on {some(loss[0] for loss in losses)}; most in {now.quantity} of {worst}: "
            f"{was.digits:.1f} → {now.digits:.1f} correct digits"
        )
