"""Whether two results agree, how they differ, and with the data, which is right and why."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pca_conformance.comparing.results import compare_results, is_right
from pca_conformance.comparing.scripts import compare_scripts
from pca_conformance.core.errors import InputError
from pca_conformance.core.method import Method
from pca_conformance.core.threads import threads_for
from pca_conformance.methods import find_method
from pca_conformance.reports.comparison import Comparison
from pca_conformance.sides import Given, Problem, load_sides, method_in


def compare(
    a: Any = None,
    b: Any = None,
    *,
    data: Any = None,
    results: Mapping[str, Mapping[str, Any]] | None = None,
    strict: bool | None = None,
    timeout: float = 60,
    **settings: Any,
) -> Comparison:
    """Compares two printouts, saved results, scripts, implementations, models, arrays or mappings.

    The settings are those of `explain`. The form `compare(data, {"R": {...}, "Python": {...}})`
    names the two results, and gives a verdict in the words of `explain`.
    """
    if isinstance(b, Mapping) and b and all(isinstance(each, Mapping) for each in b.values()):
        results = b
    if results is None:
        return compare_given(Given(a), Given(b), data, strict=strict, timeout=timeout, **settings)
    if len(results) != 2:
        raise InputError(f"two results are compared at a time, not {len(results)}")
    one, other = (Given(None, quantities, name) for name, quantities in results.items())
    return explain_both(one, other, data if a is None else a, strict=strict, **settings)


def compare_given(
    one: Given,
    other: Given,
    data: Any,
    *,
    strict: bool | None = None,
    timeout: float = 60,
    may_be_disjoint: bool = False,
    **settings: Any,
) -> Comparison:
    chosen = method_in(settings)
    if data is None and (needless := [key for key, value in settings.items() if value]):
        raise InputError(f"{needless[0]} goes with the data; give --data")

    def read_problem(method: Method) -> Problem | None:
        return None if data is None else Problem.read(method, data, **settings)

    method, problem, sides = load_sides(chosen, [one, other], read_problem, timeout)
    with np.errstate(all="ignore"), threads_for(problem.data if problem else None):
        if sides[0].name == sides[1].name or not all(side.name for side in sides):
            sides[0].contents.name, sides[1].contents.name = "the first", "the second"
        kinds = {side.contents.kind for side in sides}
        if problem and not settings.get("samples_in_columns") and kinds == {"file"}:
            problem.turn_if_needed(sides)
        # A flipped sign breaks whatever was trained on a model's output.
        strict = kinds == {"model"} if strict is None else strict
        compare_sides = compare_scripts if kinds == {"script"} else compare_results
        report = compare_sides(method, sides[0], sides[1], problem, strict=strict)
    if not report.pairs and not (may_be_disjoint and report.sides):
        held = (
            f"{side.name} has {', '.join(side.quantities or ()) or 'no known quantity'}"
            for side in sides
        )
        raise InputError(
            "nothing could be compared, since no arrays of the two belong together: "
            + ", and ".join(held)
        )
    return report


def explain_both(one: Given, other: Given, data: Any, **settings: Any) -> Comparison:
    """Compares two results, and gives the verdict in the words of `explain`."""
    method = method_in(settings) or find_method("pca")
    report = compare_given(one, other, data, may_be_disjoint=True, method=method.name, **settings)
    _in_words_of_explain(method, report)
    return report


def _in_words_of_explain(method: Method, report: Comparison) -> None:
    verdicts = {side.verdict for side in report.sides} or {"unexplained"}
    report.verdict = next(
        w
        for w in ("unexplained", "unconfirmed", "ambiguous", "explained", "match")
        if w in verdicts
    )
    if report.agree and report.sides and all(is_right(method, side) for side in report.sides):
        report.verdict = "match"
    elif report.pairs and not report.agree and report.verdict == "match":
        report.verdict = "explained" if report.causes else "unexplained"
