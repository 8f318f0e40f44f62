"""How the implementations of one run differ from each other."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from pca_conformance.comparing.results import compare_results
from pca_conformance.core.contents import Contents, NamedArray
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.errors import InputError
from pca_conformance.core.method import Method
from pca_conformance.core.report import ImplementationPair, Report
from pca_conformance.core.request import Answer
from pca_conformance.numerics.figures import Figures
from pca_conformance.sides import Problem, Side


def by_their_causes(report: Report) -> list[ImplementationPair]:
    """Each pair differs in what only one of the two declares or was found to do."""
    habits = {
        info.name: {text.split(":")[0] for text in info.conventions}
        for info in report.implementations
    }
    for result in report.results:
        habits[result.implementation] |= {id for case in result.cases for id in case.faults}
    pairs = []
    for a, b in itertools.combinations(habits, 2):
        own = {a: sorted(habits[a] - habits[b]), b: sorted(habits[b] - habits[a])}
        parts = [f"only {name} has {', '.join(ids)}" for name, ids in own.items() if ids]
        summary = f"{a} and {b}: {'; '.join(parts) or 'they have the same conventions and causes'}."
        pairs.append(ImplementationPair(a=a, b=b, causes=own[a] + own[b], lines=[summary]))
    return pairs


def by_their_numbers(
    method: Method, report: Report, dataset: Dataset, answers: Mapping[str, Answer], **options: Any
) -> list[ImplementationPair]:
    """On a user's own data, the answers to the first case are put side by side."""
    pairs = {(pair.a, pair.b): pair for pair in by_their_causes(report)}
    problem, sides = Problem.read(method, dataset, **options), []
    for info in report.implementations:
        values = answers[info.name].values if info.name in answers else {}
        arrays = [
            NamedArray(name, Figures(each), quantity=name)
            for name, each in values.items()
            if each.ndim
        ]
        if arrays:
            sides.append(Side(Contents(info.name, arrays, "implementation", info.language)))
    for one, other in itertools.combinations(sides, 2):
        try:
            with np.errstate(all="ignore"):
                found = compare_results(method, one, other, problem, strict=False)
        except InputError:
            continue
        if found.pairs:
            found.findings, found.notices = [], []  # The run's own report has them.
            lines = list(found.lines())
            pairs[one.name, other.name] = ImplementationPair(
                a=one.name, b=other.name, causes=found.causes, lines=lines
            )
    return list(pairs.values())
