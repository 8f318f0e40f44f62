"""Two results against each other: first their numbers, and then, with the data, who is right."""

from dataclasses import replace

import numpy as np

from pca_conformance.comparing.agreement import between, causes_without_effect, differing_variants
from pca_conformance.comparing.pairs import Match, accept_labelled_root, pair_up, to_pair
from pca_conformance.core.cause import Cause
from pca_conformance.core.general_causes import PRECISION_LOSS
from pca_conformance.core.method import Method
from pca_conformance.core.report import FREE, Finding
from pca_conformance.diagnosis.candidates import ids
from pca_conformance.diagnosis.evidence import Evidence, gather_evidence
from pca_conformance.diagnosis.findings import finding, in_order_of_cure
from pca_conformance.explaining import build_explanation
from pca_conformance.reports.comparison import Comparison, Pair
from pca_conformance.reports.explanation import Explanation
from pca_conformance.sides import Problem, Side

ROUNDING = "float32"
"""Two results that differ only by this cause agree, and the report names it."""


def compare_results(
    method: Method, one: Side, other: Side, problem: Problem | None, *, strict: bool
) -> Comparison:
    for side in (one, other):
        side.identify(method, problem)
    matches = pair_up(method, one, other)
    if problem and not matches:
        _take_for_one_quantity(method, problem, one, other)
        matches = pair_up(method, one, other)
    rows = problem.data.n if problem else _row_count(matches)
    pairs = [to_pair(method, each, rows) for each in matches]
    for each, pair in zip(matches, pairs, strict=True):
        accept_labelled_root(each, pair)
    report = Comparison(verdict="agree", names=[one.name, other.name], pairs=pairs, strict=strict)
    if problem and one.quantities and other.quantities:
        _add_judgements(report, problem, one, other)
    else:
        report.causes = _causes_of(method, pairs)
        report.findings = [
            finding(method, id, Evidence())
            for id in report.causes
            if id in method.causes and id not in FREE
        ]
        report.summary = "Give the data with --data to learn which is right."
    report.notices += [
        *(problem.data.dataset.notices if problem else ()),
        *one.notices,
        *other.notices,
    ]
    conclude(report)
    return report


def _take_for_one_quantity(method: Method, problem: Problem, one: Side, other: Side) -> None:
    """Whoever compares two tables means one quantity. The better understood side says which."""
    if not (one.quantities and other.quantities):
        return

    def doubt(side: Side) -> tuple[bool, int, int]:
        judgement = side.judge(problem)
        defects = sum(each.cause.kind == "defect" for each in judgement.stack)
        is_unexplained = judgement.outcome == "fail" and not judgement.explanations
        return is_unexplained, defects, len(judgement.stack)

    sure, unsure = sorted((one, other), key=doubt)
    unsure.identify(method, problem, list(sure.quantities or ()))


def _row_count(matches: list[Match]) -> int | None:
    """Whole scores or z-scores show the number of rows, since their columns add up to zero."""
    for values in (each.relation.first for each in matches if each.axes in ("nk", "np", "")):
        if values.shape[1] > 1 and (abs(values.sum(axis=0)) < 1e-3 * abs(values).sum(axis=0)).all():
            return len(values)
    return None


def _causes_of(method: Method, pairs: list[Pair]) -> list[str]:
    found = [id for pair in pairs for id in pair.causes]
    if any("std-divisor-n" in pair.causes and pair.quantity == "scores" for pair in pairs):
        # The scaler's divisor changes the scores, and the eigenvalues with them.
        found = [id for id in found if id != "cov-divisor-n"]
    return method.in_order(found)


def conclude(report: Comparison) -> None:
    """Sets the verdict from the pairs."""
    for pair in report.pairs if report.strict else ():
        pair.agree &= not (pair.reordered or set(FREE) & set(pair.causes))
    report.agree = bool(report.pairs) and all(pair.agree for pair in report.pairs)
    report.verdict = "agree" if report.agree else "differ"
    report.differences = [
        f"{pair.quantity or pair.a}: {pair.detail}" for pair in report.pairs if not pair.agree
    ]


def _add_judgements(report: Comparison, problem: Problem, one: Side, other: Side) -> None:
    method = problem.method
    first, second = one.judge(problem), other.judge(problem)
    report.sides = [build_explanation(method, side) for side in (one, other)]
    report.undecided = list(dict.fromkeys(report.sides[0].undecided + report.sides[1].undecided))
    # Labelled standard deviations that agree with their squares need no further judgement.
    compared = [p for p in report.pairs if not (p.agree and p.relation in ("root", "square"))]
    for pair in compared:
        found = between(first, second, pair.quantity) if pair.quantity else None
        if found is not None and "transposed" not in pair.causes:
            pair.agree = not found.is_beyond
            if pair.agree and pair.relation not in ("equal", "basis"):
                has_basis = found.signs is not None and bool((found.signs == 0).any())
                pair.detail = (
                    "tied or null components have another basis"
                    if has_basis
                    else "equal, within what rounding can do"
                )
                pair.causes = ["basis"] if has_basis else []
                pair.causes += (
                    ["sign"] if found.signs is not None and np.any(found.signs < 0) else []
                )
    if all(side.verdict in ("match", "explained") for side in report.sides):
        for pair in report.pairs:  # The data shows the relation that the numbers alone did not.
            pair.detail = pair.detail.replace(", in no simple way", "")
    agree = all(pair.agree for pair in report.pairs)
    mine, theirs = ([id for id in side.causes if id not in FREE] for side in report.sides)
    common = [pair.quantity for pair in compared]
    idle = [causes_without_effect(side, common) for side in (first, second)]
    a, b = [id for id in mine if id not in idle[0]], [id for id in theirs if id not in idle[1]]
    apart = [id for id in a + b if (id in a) != (id in b)]
    variants = [] if agree else differing_variants(first, second)
    variants = [id for id in variants if id in a and id in b]
    seen = _causes_of(method, report.pairs)
    is_related = any(p.quantity == "components" and p.relation != "none" for p in report.pairs)
    if is_related and not any("transposed" in pair.causes for pair in report.pairs):
        # Both hold their components the same way up, though only one has labels that say so.
        apart = [id for id in apart if id != "transposed"]
    if agree and report.pairs:
        apart = [id for id in dict.fromkeys(apart + seen) if id == ROUNDING]
    elif not all(side.verdict in ("match", "explained") for side in report.sides):
        if any(side.verdict == "unexplained" for side in report.sides):
            # A side that is not understood may well follow the other's conventions too.
            apart = [id for id in apart if method.cause(id).kind == "defect" or id in seen]
        if not apart:
            apart = [id for id in seen if id not in FREE]
    report.causes = [*(id for id in seen if id in FREE), *apart, *variants]
    shared = [id for id in mine if id in theirs and id not in apart + variants]
    for side, unwanted in zip((one, other), idle, strict=True):
        findings = _findings(method, side, shared, [] if agree else apart + variants)
        report.findings += [f for f in findings if f.outcome == "fail" or f.cause not in unwanted]
    report.summary = _summary(method, report, shared, variants)


def _findings(method: Method, side: Side, shared: list[str], wanted: list[str]) -> list[Finding]:
    """Each cure keeps the conventions that both sides follow, or it would part them."""
    assert side.judgement
    stack = side.judgement.stack
    kept = [
        each
        for each in stack
        if each.cause.id in shared and each.changes and each.cause.kind != "defect"
    ]
    own = tuple(each for each in stack if each not in kept)
    tester = replace(side.judgement.tester, assumed=[*side.judgement.tester.assumed, *kept])
    judgement = replace(side.judgement, tester=tester, explanations=[own])
    evidence = gather_evidence(method, judgement, side.languages, every_quantity=True)
    details = {
        each.cause.id: each.cause.detail(each.changes)
        for each in stack
        if each.cause.detail and each.changes
    }
    kinds, found = {each.cause.id: each.cause.kind for each in stack}, []
    for id in in_order_of_cure(method, method.in_order(ids(stack))):
        if id in wanted or kinds[id] == "defect" or id in details:
            remedies = evidence[id].remedies if id in evidence else {}
            found.append(
                finding(
                    method,
                    id,
                    Evidence(details.get(id, ""), remedies, kinds[id]),
                    library=f"{side.name} {side.contents.library}",
                )
            )
            found[-1].implementation = side.name
    return found


def is_right(method: Method, side: Explanation) -> bool:
    found = [method.cause(id) for each in (side.causes, *side.candidates) for id in each]
    is_wrong = any(cause.kind == "defect" or cause is PRECISION_LOSS for cause in found)
    is_judged = side.verdict in ("match", "explained", "ambiguous")
    return is_judged and not is_wrong and not _has_defect(side)


def _has_defect(side: Explanation) -> bool:
    """A finding tells, since one form of a legitimate choice can be a mistake."""
    return any(each.outcome == "fail" and each.cause in side.causes for each in side.findings)


def _summary(method: Method, report: Comparison, shared: list[str], variants: list[str]) -> str:
    sentences = [_standing(method, side) for side in report.sides]
    if all(is_right(method, side) for side in report.sides):
        sentences = ["Both are right."]
    elif all(side.verdict == "unexplained" for side in report.sides):
        sentences = ["Neither can be reproduced from this data."]
    if "rotated" in variants:
        return f"{' '.join(sentences)} They are different rotations of one subspace."
    details = {(each.implementation, each.cause): each.evidence for each in report.findings}
    for side in report.sides:
        own = [id for id in side.causes if (side.name, id) in details and id not in shared]
        sentences += [_sentence(method.cause(id), side.name, details[side.name, id]) for id in own]
    first = report.sides[0].name
    sentences += [
        _sentence(method.cause(id), "Each", details.get((first, id), "")) for id in shared
    ]
    return " ".join(sentences)


def _sentence(cause: Cause, who: str, detail: str) -> str:
    if detail.startswith("It "):
        return f"{who} {detail[3:]}"
    if cause.action and not detail:
        return f"{who} {cause.action}."
    text = detail or cause.description.partition(". ")[0].removesuffix(".") + "."
    return f"In {'both' if who == 'Each' else who}, {text[0].lower()}{text[1:]}"


def _standing(method: Method, side: Explanation) -> str:
    if side.verdict != "unexplained" and _has_defect(side):
        return f"{side.name} is wrong."
    if PRECISION_LOSS.id in side.causes:
        return f"{side.name} has lost digits."
    if is_right(method, side):
        return f"{side.name} is right."
    if side.verdict == "ambiguous":
        return f"{side.name} is reproduced in several ways, and one of them is a defect."
    if side.verdict == "unconfirmed":
        return f"{side.name} cannot be confirmed."
    return f"{side.name} cannot be reproduced from this data."
