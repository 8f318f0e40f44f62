"""Explaining a result that someone has in hand, with no code to run."""

import math
import operator
from typing import Any

import numpy as np

from pca_conformance.core.cause import LANGUAGES
from pca_conformance.core.general_causes import SIGN
from pca_conformance.core.method import Method
from pca_conformance.core.threads import threads_for
from pca_conformance.diagnosis.candidates import ids
from pca_conformance.diagnosis.evidence import Evidence, evidence_of_signs, gather_evidence
from pca_conformance.diagnosis.findings import finding, in_order_of_cure
from pca_conformance.diagnosis.judgement import Judgement, measure
from pca_conformance.diagnosis.numbers import undecided
from pca_conformance.methods import find_method
from pca_conformance.reports.explanation import Explanation, Verdict
from pca_conformance.sides import Given, Problem, Side, load_sides, method_in


def explain(data: Any, result: Any = None, *, name: str = "", **given: Any) -> Explanation:
    """Says whether a result is right for the data, and if it is not, why.

    `result` is a printout, a saved object, a script or a model. `given` holds quantities
    (`std=...`, `components=...`) as arrays, data frames, files or typed text. It also holds the
    settings: `ddof`, `scale`, `scale_ddof`, `whiten`, `variance_fraction`, `declare`, `columns`,
    `dask`, `samples_in_columns` and `new_rows`. With another `method`, it may hold `labels`,
    `kernel`, `gamma`, `degree`, `coef0` and `regularization`.
    """
    quantities = {key: given.pop(key) for key in find_method("pca").quantities if key in given}
    return explain_given(Given(result, quantities, name), data, **given)


def explain_given(given: Given, data: Any, **settings: Any) -> Explanation:
    method, problem, (side,) = load_sides(
        method_in(settings), [given], lambda method: Problem.read(method, data, **settings)
    )
    with np.errstate(all="ignore"), threads_for(problem.data):
        if not settings.get("samples_in_columns") and side.contents.kind == "file":
            problem.turn_if_needed([side])
        side.judge(problem)
        explanation = build_explanation(method, side)
    explanation.notices[:0] = [*problem.data.dataset.notices, *side.notices]
    return explanation


def _verdict(judgement: Judgement) -> Verdict:
    if judgement.outcome == "pass":
        return "match"
    if judgement.outcome == "unsupported":
        return "unconfirmed"
    if not judgement.explanations:
        return "unexplained"
    return "explained" if len(judgement.explanations) == 1 else "ambiguous"


def build_explanation(method: Method, side: Side) -> Explanation:
    judgement = side.judgement
    assert judgement
    tester, verdict = judgement.tester, _verdict(judgement)
    sets = [method.in_order(ids(stack)) for stack in judgement.explanations]
    shared = [
        id for id in method.in_order(ids(judgement.stack)) if all(id in each for each in sets)
    ]
    doubtful = list(dict.fromkeys(id for each in sets for id in each if id not in shared))
    after = measure(tester, judgement.stack) if sets else judgement
    free, hidden = [], []
    if verdict not in ("unexplained", "unconfirmed"):
        free, hidden = after.free, undecided(method, tester, judgement.stack)
    languages, library = side.languages, f"{side.name} {side.contents.library}"
    evidence = gather_evidence(method, judgement, languages, every_quantity=True)
    if SIGN.id in free:
        evidence[SIGN.id] = evidence_of_signs(method, tester, languages)
    differences = [
        f"{c.quantity}: {c.detail}" for c in judgement.wrong_checks if c.quantity in method.axes
    ]
    if not differences and judgement.message:
        differences = [judgement.message]
    next_step: dict[str, str] = {}
    if verdict == "unexplained" and judgement.differing:
        shared, differences = method.in_order(ids(judgement.established)), [judgement.message]
        if not shared and (other := method.other_input(tester)) and other[1]:
            shared, evidence[other[0].id] = [other[0].id], Evidence(other[1])
        if found := method.next_output(judgement.differing, tester.names):
            differences.append(f"What would tell most is {found[0]}.")
            next_step = {LANGUAGES[each]: found[1][each] for each in languages or LANGUAGES}
    return Explanation(
        next_step=next_step,
        verdict=verdict,
        name=side.name,
        causes=free + shared,
        undecided=list(dict.fromkeys(doubtful + hidden)),
        candidates=sets if verdict == "ambiguous" else [],
        findings=[
            finding(method, id, evidence.get(id, Evidence()), library=library)
            for id in in_order_of_cure(method, shared + doubtful + free)
        ],
        checks=after.checks,
        digits=round(after.digits, 1) if math.isfinite(after.digits) else None,
        differences=differences,
        notices=[] if verdict == "unexplained" else _notices(judgement, after),
    )


def _notices(judgement: Judgement, after: Judgement) -> list[str]:
    """Says what was given only in part, and what confirmed nothing."""
    tester, notices = judgement.tester, []
    for name in (name for name in tester.names if tester.quantities[name].axes != "kp"):
        figures = tester.result.figures[name]
        shape = (
            (judgement.rows, figures.values.shape[1]) if figures.blocks else figures.values.shape
        )
        if any(map(operator.lt, shape, tester.quantities[name].shape(tester.asked.data, 0))):
            notices.append(
                f"of {name}, the leading {'×'.join(map(str, shape))} entries were given and checked"
            )
    for check in after.checks:
        silent = check.count - check.confirmed - check.lost
        if check.quantity == "n_components" and silent:
            notices.append(
                "without --variance-fraction, any count that the data allows is accepted"
            )
        elif check.lost and judgement.outcome == "pass":
            notices.append(f"of {check.quantity}, {check.confirmed} of {check.count} are confirmed")
        elif silent:
            notices.append(
                f"of {check.quantity}, {silent} of {check.count} confirm nothing: they have no "
                "significant digit, or the data does not determine them"
            )
    return notices
