"""The smallest input on which a failure still shows, and its files for a bug report."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import yaml

from pca_conformance.core.cause import Stack
from pca_conformance.core.documents import write_atomically
from pca_conformance.core.errors import InputError
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.recipe import PreparedData
from pca_conformance.core.report import SmallestInput
from pca_conformance.core.request import Implementation, Request, batch_starts
from pca_conformance.diagnosis.judgement import Judgement
from pca_conformance.diagnosis.search import Search
from pca_conformance.judging import Judge
from pca_conformance.runner.shrinking import Shrinker, Status

SHOWN = 8
"""A report holds so many rows and columns of the input."""
MOST_WRITTEN = 200_000
"""An input with more entries than this is not written as a fixture."""


@dataclass(frozen=True)
class Smallest:
    request: Request
    judgement: Judgement
    passing: Request | None

    def described(self, case: str) -> SmallestInput:
        request, x = self.request, np.asarray(self.request.data)
        shown = x[:SHOWN, :SHOWN].astype(float)
        return SmallestInput(
            shape=x.shape,
            options=msgspec.to_builtins(request.options),
            case=case,
            dtype=x.dtype.name,
            data=np.where(np.isnan(shown), None, shown).tolist(),  # type: ignore[call-overload]
            new_rows=0 if request.new_rows is None else len(request.new_rows),
            failure=self.judgement.message,
            passes=self.passing.data.shape if self.passing else None,
            summary=self.summary,
        )

    @property
    def summary(self) -> str:
        traits = _traits(self.request)
        text = f"Smallest input: fails at {_size(self.request)}"
        text += f" with {', '.join(traits)}" if traits else ""
        if not self.passing:
            return f"{text}."
        if self.passing.data.shape != self.request.data.shape:
            return f"{text}, passes at {_size(self.passing)}."
        if changed := [each for each in traits if each not in _traits(self.passing)]:
            is_fed = self.request.options.batch_sizes and not self.passing.options.batch_sizes
            return f"{text}, passes {'in one batch' if is_fed else f'without {changed[0]}'}."
        return f"{text}, passes with other numbers."


def _size(request: Request) -> str:
    return "×".join(map(str, request.data.shape))


def _layout(x: Any) -> str:
    if x.flags.c_contiguous:
        return "row-major"
    return "column-major" if x.flags.f_contiguous else "strided"


def _traits(request: Request) -> list[str]:
    """Lists whatever is not the default."""
    options, n = msgspec.to_builtins(request.options), request.data.shape[0]
    fed = options.pop("batch_sizes", None)
    traits = [key if value is True else f"{key}={value}" for key, value in options.items()]
    if fed:
        sizes = np.diff([*batch_starts(fed, n), n])
        traits.append(
            f"batches of {' + '.join(map(str, sizes[:6]))}{' + …' if len(sizes) > 6 else ''} rows"
        )
    if request.new_rows is not None:
        count = len(request.new_rows)
        traits.append("one new row" if count == 1 else f"{count} new rows")
    peculiar = {request.data.dtype.name, _layout(request.data)} - {"float64", "row-major"}
    return [*traits, *sorted(peculiar)]


def _wrong(judgement: Judgement) -> list[str]:
    """Lists what is wrong: an exception's type, or else the quantities."""
    if judgement.tester.refused or not judgement.checks:
        return [judgement.message.partition(":")[0].partition("\n")[0]]
    return [
        check.quantity + (" is no number" if check.error > 1e308 else "")
        for check in judgement.wrong_checks
    ]


def find_smallest(judge: Judge, judgement: Judgement, request: Request) -> Smallest | None:
    """The failure stays the same one: the same exception, or the same first wrong quantity."""
    conventions = _conventions(judgement.stack or judgement.established)
    found = _shrunk(judge, judgement.tester, request, conventions)
    if found and found.judgement.outcome == "fail" and not judgement.explanations:
        # The fault may have hidden a convention, and that alone can be what is left to fail.
        stacks = Search(judge.method, found.judgement.tester).search_briefly()
        if stacks and _conventions(stacks[0]) == stacks[0] != conventions:
            return _shrunk(judge, judgement.tester, request, stacks[0])
    return found


def _conventions(stack: Stack) -> Stack:
    return tuple(c for c in stack if c.cause.kind == "convention" and c.changes and not c.bits)


def _shrunk(
    judge: Judge, first: HypothesisTester, request: Request, conventions: Stack
) -> Smallest | None:
    def judged(asked: Request) -> Judgement:
        assert judge.ask
        data = PreparedData(
            replace(first.asked.data.dataset.with_inputs(asked.inputs), columns=None)
        )
        # What was asked about the new rows goes with them.
        names = (
            q
            for q in asked.quantities
            if "m" not in judge.method.axes[q] or "new_rows" in asked.inputs
        )
        asked = replace(asked, quantities=tuple(names))
        return judge.check_only(data, asked, judge.ask(asked), conventions, first.may_lose_digits)

    def status_of(asked: Request) -> Status:
        try:
            found = judged(asked)
        except InputError:  # So few rows are no problem of this method.
            return "other"
        if found.outcome in ("fail", "error") and wrong[0] in _wrong(found):
            return "fails"
        return "passes" if found.outcome == "pass" else "other"

    again = judged(request)
    if again.outcome not in ("fail", "error"):
        return None  # Only a second call, or a stated value, shows the failure.
    wrong, shrinker = _wrong(again), Shrinker(status_of, request)
    smallest = shrinker.shrink()
    return Smallest(smallest, judged(smallest), shrinker.nearest_passing())


def write_for_bug_report(
    smallest: Smallest, implementation: Implementation, folder: Path
) -> list[str]:
    """Writes a fixture and, if it can, a script. Returns their paths. Nothing is overwritten."""
    request = smallest.request
    if np.asarray(request.data).size > MOST_WRITTEN:
        return []
    owner = re.sub(r"\W+", "_", implementation.name)[-100:]
    stem, count = f"smallest-{owner}-{_size(request).replace('×', 'x')}", 1
    name = stem
    while any(folder.glob(f"{name}.*")):
        count += 1
        name = f"{stem}-{count}"
    remarks = [smallest.summary, f"There, {smallest.judgement.message}"]
    files = {".yaml": _fixture(name, request, " ".join(remarks))}
    if script := implementation.script(request, remarks):
        files[script[0]] = script[1]
    for suffix, text in files.items():
        write_atomically(folder / f"{name}{suffix}", text.encode(errors="replace"))
    return [str(folder / f"{name}{suffix}") for suffix in files]


def _fixture(name: str, request: Request, about: str) -> str:
    x, new_rows = np.asarray(request.data), request.new_rows
    names = [q for q in request.quantities if new_rows is not None or not q.startswith("new_")]
    tree = {"format": 1, "name": name, "about": about, "dtype": x.dtype.name, "layout": _layout(x)}
    tree["cases"] = [
        {"options": msgspec.json.decode(msgspec.json.encode(request.options)), "check": names}
    ]
    tree |= {} if new_rows is None else {"new_rows": new_rows.tolist()}
    if "labels" in request.inputs:
        tree["labels"] = request.inputs["labels"].tolist()
    tree["data"] = x.tolist()
    return yaml.dump(
        tree, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
