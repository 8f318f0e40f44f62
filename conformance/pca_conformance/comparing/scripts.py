"""Two scripts against each other: the first pair of lines at which their numbers part."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from pca_conformance.comparing import story, variables
from pca_conformance.comparing.pairs import Match, match, to_pair
from pca_conformance.comparing.results import compare_results, conclude
from pca_conformance.core.checks import ranges
from pca_conformance.core.contents import NamedArray
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.errors import InputError
from pca_conformance.core.method import Method
from pca_conformance.core.report import FREE
from pca_conformance.diagnosis.evidence import Evidence
from pca_conformance.diagnosis.findings import finding
from pca_conformance.numerics.figures import Array
from pca_conformance.reports.comparison import Comparison, Pair
from pca_conformance.sides import Problem, Side

_FORMS = {"sdev", "percent", "cumulative", "ascending", "unit-scores", "loadings"}
"""These causes give the same result in another form, which a later line may still change."""
_NO_DIFFERENCE = {*FREE, "transposed"}


@dataclass
class _Pairing:
    """The variables of two scripts, and the pairs that have been made of them."""

    method: Method
    mine: list[NamedArray]
    theirs: list[NamedArray]
    data: Array | None
    rows: int | None
    pairs: dict[Match, Pair] = field(default_factory=dict)

    @property
    def agree(self) -> bool:
        return all(pair.agree for pair in self.pairs.values())

    def in_order(self) -> list[Match]:
        return sorted(self.pairs, key=lambda each: self.mine.index(each.first))

    def unpaired(self, arrays: list[NamedArray]) -> list[NamedArray]:
        paired = {array for each in self.pairs for array in (each.first, each.second)}
        return [array for array in arrays if array not in paired]

    def is_like_data(self, array: NamedArray) -> bool:
        return self.data is not None and variables.follows_columns(array, self.data)

    def add(self, each: Match) -> Pair:
        pair = to_pair(self.method, each, self.rows)
        # Each language holds its matrices its own way up.
        pair.agree = each.relation.kind in ("equal", "basis")
        is_field = any(re.search(r"[.$]\w+$", array.name) for array in (each.first, each.second))
        if is_field and set(pair.causes) in ({"sdev"}, {"percent"}):
            pair.agree = True  # Each library stores its fit in its own form.
        if pair.causes and self.is_like_data(each.first):
            _as_columns_of_data(pair)
        if pair.relation == "none" and all(map(self.is_like_data, (each.first, each.second))):
            pair.detail = "each is the data, but its columns are shifted and scaled in another way"
        self.pairs[each] = pair
        return pair


def compare_scripts(
    method: Method, one: Side, other: Side, problem: Problem | None, *, strict: bool
) -> Comparison:
    mine, theirs = one.contents.arrays, other.contents.arrays
    matches = variables.pair_variables(mine, theirs)
    shared = variables.data_among(matches, mine)
    # The means of the classes are a shared matrix too, and do not tell the number of rows.
    is_size_known = problem is not None or not method.needs_labels
    if problem is None and shared:
        problem = Problem.read(method, Dataset(_with_samples_in_rows(shared)))
    data = None
    if problem and not problem.data.is_streamed:
        data = np.asarray(problem.data.dataset.values)
    rows = len(data) if data is not None and is_size_known else None
    pairing = _Pairing(method, mine, theirs, data, rows)
    for each in matches:
        pairing.add(each)
    _add_rotations(pairing)
    _add_dropped_rows(pairing)
    judged = None
    if problem and pairing.agree:
        judged = _add_quantities(method, pairing, problem, (one, other), strict=strict)
    for each in variables.namesakes(pairing.unpaired(mine), pairing.unpaired(theirs)):
        pairing.add(each)
    _excuse_intermediates(pairing)
    remark = _add_final_results(pairing, shared, (one, other)) if pairing.agree else ""

    pairs = [pairing.pairs[each] for each in pairing.in_order()]
    report = Comparison(verdict="agree", names=[one.name, other.name], pairs=pairs, strict=strict)
    conclude(report)
    report.notices += [*one.contents.notices, *other.contents.notices]
    report.causes = _causes(pairs)
    if parted := next((pair for pair in pairs if not pair.agree), None):
        report.first_difference = {"a": parted.a_place, "b": parted.b_place}
    report.summary = story.tell(pairs, (one, other), _divisor_cure(pairing, one, other)) + remark
    if judged is not None and judged.sides and parted:
        report.summary += f" {judged.summary}"
        report.findings = [each for each in judged.findings if each.cause != "transposed"]
    told = {*FREE, *(each.cause for each in report.findings)}
    report.findings += [
        finding(method, id, Evidence())
        for id in report.causes
        if id in method.causes and id not in told
    ]
    return report


def _with_samples_in_rows(shared: Match) -> Array:
    """If the two hold the data either way up, it is Julia that has the samples in columns."""
    values = shared.first.figures.values
    if shared.relation.is_transposed and ".jl:" in shared.first.place:
        return values.T
    return values


def _as_columns_of_data(pair: Pair) -> None:
    """The columns of data and of z-scores are not components, so their signs are not free."""
    if "sign" in pair.causes:
        pair.agree = False
        pair.detail = pair.detail.replace("component", "column")
    renamed = {"whitened": "standardized", "unit-scores": "column-scale"}
    renamed |= dict.fromkeys(("loadings", "component-scale"), "column-scale")
    renamed |= dict.fromkeys(("ascending", "unsorted"), "column-order")
    pair.causes = [renamed.get(id, id) for id in pair.causes if id != "sign"]


def _causes(pairs: list[Pair]) -> list[str]:
    """A form that both scripts are free to choose is no cause of a difference."""
    found = []
    for pair in pairs:
        if pair.agree:
            found += [id for id in pair.causes if id not in _FORMS]
        elif len(pair.causes) > 1:
            found += [id for id in pair.causes if id != "sdev"]
        else:
            found += pair.causes
    unwanted = {"transposed"}
    if "std-divisor-n" in found:
        unwanted.add("cov-divisor-n")  # The scaler's divisor changes the eigenvalues too.
    if "image-order" in found:
        unwanted |= {"column-order", "row-order"}
    return [id for id in dict.fromkeys(found) if id not in unwanted]


def _add_rotations(pairing: _Pairing) -> None:
    """Among the matrices that are left, scores may be a rotation of the other script's scores."""
    mine, theirs = (
        [
            each
            for each in pairing.unpaired(arrays)
            if each.figures.values.ndim == 2 and not pairing.is_like_data(each)
        ]
        for arrays in (pairing.mine, pairing.theirs)
    )
    for found in variables.pair_variables(mine, theirs, rotated=True):
        pairing.add(found)


def _add_dropped_rows(pairing: _Pairing) -> None:
    """One script may have read fewer rows, and then no later numbers are related."""
    first, second = variables.first_matrix(pairing.mine), variables.first_matrix(pairing.theirs)
    if first is None or second is None:
        return
    for each, pair in pairing.pairs.items():
        is_whole = each.first.figures.values.size == each.second.figures.values.size
        if is_whole and pair.agree:
            return
    a, b = first.figures.values, second.figures.values
    for who, whole, part in (("first", b, a), ("second", a, b)):
        missing = variables.rows_left_out(whole, part)
        if missing and (found := match(first, second)):
            pairing.pairs = {m: p for m, p in pairing.pairs.items() if m.first is not first}
            pair = pairing.add(found)
            rows = f"{'rows' if len(missing) > 1 else 'row'} {ranges(np.array(missing) + 1)}"
            pair.agree, pair.causes = False, ["rows-dropped"]
            pair.detail = f"the {who} lacks {rows} of {len(whole):,}"


def _add_quantities(
    method: Method, pairing: _Pairing, problem: Problem, sides: tuple[Side, Side], *, strict: bool
) -> Comparison | None:
    """Variables without a simple relation may still be the same quantity, computed otherwise."""
    rest = []
    for side in sides:
        arrays = [
            each
            for each in pairing.unpaired(side.contents.arrays)
            if each.figures.values.ndim in (1, 2) and not _is_only_centered(each, pairing)
        ]
        if not arrays:
            return None
        rest.append(Side(replace(side.contents, arrays=arrays)))
    try:
        judged = compare_results(method, rest[0], rest[1], problem, strict=strict)
    except InputError:
        return None
    if judged.sides and all(side.verdict == "unexplained" for side in judged.sides):
        return None  # Then nothing shows that the arrays are the quantities they were taken for.
    is_first = True
    for first, second, pair in zip(rest[0].paired, rest[1].paired, judged.pairs, strict=True):
        is_related = pair.relation in ("equal", "basis", "rotation")
        is_only_form = pair.causes and set(pair.causes) <= _FORMS | _NO_DIFFERENCE
        if pair.agree or is_related or is_only_form or not pair.quantity:
            continue
        if found := match(first, second):
            pairing.pairs[found] = pair
            if is_first:
                pair.causes = [id for id in judged.causes if id not in ("transposed", "sdev")]
            is_first = False
    return None if is_first else judged


def _is_only_centered(array: NamedArray, pairing: _Pairing) -> bool:
    values, data = array.figures.values, pairing.data
    if data is None or values.shape != data.shape:
        return False
    return bool(np.allclose(values[:, :50], data[:, :50] - data[:, :50].mean(axis=0)))


def _excuse_intermediates(pairing: _Pairing) -> None:
    """A working variable may have another form, if the final results do not show that form."""
    matches = pairing.in_order()
    if not matches or matches[-1].relation.kind not in ("equal", "basis", "factor"):
        return
    for each in matches[:-1]:
        pair = pairing.pairs[each]
        causes = set(pair.causes) - _NO_DIFFERENCE
        is_working = variables.is_used_later(each.first, pairing.mine) or variables.is_used_later(
            each.second, pairing.theirs
        )
        if not pair.agree and is_working and causes and causes <= _FORMS:
            del pairing.pairs[each]


def _add_final_results(pairing: _Pairing, shared: Match | None, sides: tuple[Side, Side]) -> str:
    """Compares what the scripts compute after their last pair, or remarks that it cannot."""
    if not pairing.pairs:
        return ""
    paired = {array for each in pairing.pairs for array in (each.first, each.second)}
    tails = []
    for arrays in (pairing.mine, pairing.theirs):
        last = max(at for at, array in enumerate(arrays) if array in paired)
        later = [each for each in arrays[last:] if each.place != arrays[last].place]
        tails.append(variables.results_among(later))
    has_only_data = shared is not None and pairing.in_order()[-1] is shared
    if not all(tails):
        return ""
    first, second = tails[0][-1], tails[1][-1]
    # One script may stop at the z-scores, and the other go on to scores of the same shape.
    is_same_stage = first.name == second.name or (
        pairing.is_like_data(first) == pairing.is_like_data(second)
    )
    if is_same_stage and (found := variables.match_whole(first, second)):
        is_lone_number = first.figures.values.size == 1 and first.name != second.name
        if has_only_data or not is_lone_number or found.relation.kind == "equal":
            pairing.add(found)
            return ""
    ends = f"`{first.name}` ({first.place}) and `{second.name}` ({second.place})"
    if has_only_data:
        raise InputError(
            f"{sides[0].name} and {sides[1].name} read the same data, but none of their results "
            f"belong together: they end with {ends}"
        )
    return f" They end with {ends}, which have no counterparts and were not compared."


def _divisor_cure(pairing: _Pairing, one: Side, other: Side) -> str:
    relations = [
        each.relation
        for each in pairing.in_order()
        if story.DIVISORS & set(pairing.pairs[each].causes) and each.relation.factor != 1
    ]
    is_first = story.first_divides_by_n(relations) if relations else None
    if is_first is None:
        return "One divides by n, and the other by n−1."
    return story.cure_of_divisor(one if is_first else other)
