"""Explaining results that someone has in hand, with no code to run."""

import operator
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance import documents
from pca_conformance.checks.yardstick import Yardstick
from pca_conformance.diagnosis.catalog import parse_declarations
from pca_conformance.diagnosis.findings import finding
from pca_conformance.diagnosis.inquiry import diagnose
from pca_conformance.diagnosis.moves import ids
from pca_conformance.diagnosis.readings import readings
from pca_conformance.diagnosis.trial import Trial
from pca_conformance.diagnosis.undecided import undecided
from pca_conformance.diagnosis.verdict import Verdict, ignore, measure
from pca_conformance.errors import InputError
from pca_conformance.model import Figures, Options
from pca_conformance.quantities import QUANTITIES
from pca_conformance.reports.explanation import Contrast, Explanation, Word, contrast
from pca_conformance.runner.asking import WIDEST_COVARIANCE
from pca_conformance.tables import read_data, read_figures

_SPOKEN = {
    "python": "python|numpy|scipy|sklearn|scikit|pandas|py",
    "julia": "julia|jl",
    "r": "r|prcomp|princomp",
    "octave": "octave|matlab",
}


def explain(
    data: Any,
    *,
    name: str = "",
    declare: Sequence[str] = (),
    columns: Sequence[str] | None = None,
    dask: str | None = None,
    **given: Any,
) -> Explanation:
    """Do these results match the data, and if not, why?

    `given` holds quantities (`std=...`, `components=...`) as arrays, data frames, files or typed
    text, and what was meant: `ddof`, `scale`, `scale_ddof`, `whiten`, `variance_fraction`.
    """
    quantities = {key: given.pop(key) for key in QUANTITIES if key in given}
    figures = _read(quantities)
    yardstick, options = prepare(data, given, columns, dask)
    told = _explain(yardstick, options, figures, name, declare)
    told.notices[:0] = yardstick.dataset.notices
    return told


def compare(
    data: Any,
    results: Mapping[str, Mapping[str, Any]],
    *,
    declare: Sequence[str] = (),
    columns: Sequence[str] | None = None,
    dask: str | None = None,
    **meant: Any,
) -> Contrast:
    """What each of two results does, and what makes them agree: `{"R": {...}, "Python": {...}}`."""
    if len(results) != 2:
        raise InputError(f"two results are compared at a time, not {len(results)}")
    figures = {name: _read(quantities) for name, quantities in results.items()}
    yardstick, options = prepare(data, meant, columns, dask)
    sides = [_explain(yardstick, options, each, name, declare) for name, each in figures.items()]
    one, other = figures.values()
    return contrast(sides, yardstick.dataset.notices, comparable=bool(one.keys() & other.keys()))


def prepare(
    data: Any,
    meant: Mapping[str, Any],
    columns: Sequence[str] | None = None,
    dask: str | None = None,
) -> tuple[Yardstick, Options]:
    """The truth about someone's data, and their options, checked against its size."""
    known = [*QUANTITIES, *Options.__struct_fields__]
    for key in meant.keys() - known:
        raise InputError(f"unknown keyword {key!r}{documents.suggestion(key, known)}")
    plain = {key: v.item() if isinstance(v, np.generic) else v for key, v in meant.items()}
    options = documents.validate(Path("options"), plain, Options)
    dataset = read_data(data, columns=columns, dask=dask)
    if (ddof := max(options.ddof, options.scale_ddof)) >= dataset.values.shape[0]:
        raise InputError(f"ddof is {ddof}, but the data has only {dataset.values.shape[0]} rows")
    if (options.n_components or 0) > min(dataset.values.shape):
        raise InputError(f"n_components is {options.n_components}, more than the data has")
    with np.errstate(all="ignore"):
        return Yardstick(
            dataset, str(data) if isinstance(data, str | Path) else "the data"
        ), options


def _read(quantities: Mapping[str, Any]) -> dict[str, Figures]:
    known = [name for name in QUANTITIES if not name.startswith("new_")]
    for key in quantities.keys() - known:
        raise InputError(f"unknown quantity {key!r}{documents.suggestion(key, known)}")
    figures = {q: read_figures(v, q) for q, v in quantities.items() if v is not None}
    if not figures:
        raise InputError("there is nothing to explain: give a result, such as --std 1.2,3.4")
    return figures


def _explain(
    yardstick: Yardstick,
    options: Options,
    figures: Mapping[str, Figures],
    name: str,
    declare: Sequence[str],
) -> Explanation:
    if "covariance" in figures and yardstick.source.p > max(
        WIDEST_COVARIANCE, len(figures["covariance"].values)
    ):
        raise InputError(f"past {WIDEST_COVARIANCE:,} columns, give all of the covariance or none")
    unchecked = ("n_components",) if options.variance_fraction is None else ()
    if set(figures) <= set(unchecked):
        raise InputError("--n-components alone can only be checked against a --variance-fraction")
    declared = parse_declarations(declare)
    tried: list[Verdict] = []
    with np.errstate(all="ignore"):
        for given in readings(yardstick, figures, counted=not unchecked):
            trial = Trial(yardstick, given, options, declared, unchecked=unchecked)
            tried.append(verdict := measure(trial, (), ignore))
            if verdict.outcome == "fail":
                verdict.blame(diagnose(trial))
            if verdict.outcome != "fail" or verdict.explanations:
                break
        else:
            verdict = tried[0]
        if verdict.outcome == "unsupported":
            raise InputError(f"nothing can be said: {verdict.message}")
        return _told(verdict, name)


def _told(verdict: Verdict, name: str) -> Explanation:
    trial = verdict.trial
    assert trial
    sets = [ids(moves) for moves in verdict.explanations]
    shared = [id for id in ids(verdict.moves) if all(id in each for each in sets)]
    doubtful = list(dict.fromkeys(id for each in sets for id in each if id not in shared))
    word: Word = "match"
    if verdict.outcome != "pass":
        word = "unexplained" if not sets else "explained" if len(sets) == 1 else "ambiguous"
    after, free, hidden = verdict, [], []
    if word != "unexplained":
        after = measure(trial, verdict.moves, ignore) if sets else verdict
        free = after.free
        hidden = undecided(trial, verdict.moves)
    wrong = [check for check in verdict.checks if check.status == "beyond"]
    spoken = [key for key, words in _SPOKEN.items() if re.search(rf"\b({words})\b", name, re.I)]
    told = Explanation(
        verdict=word,
        name=name,
        causes=free + shared,
        undecided=list(dict.fromkeys(doubtful + hidden)),
        candidates=sets if word == "ambiguous" else [],
        findings=[finding(id, spoken) for id in shared + doubtful + free],
        checks=after.checks,
        differences=[
            f"{check.quantity}: {check.detail}"
            for check in verdict.checks
            if check.status == "beyond" and (check.quantity in QUANTITIES or len(wrong) == 1)
        ],
    )
    for quantity in [q for q in trial.names if q != "components"] * (word != "unexplained"):
        shape = trial.given.figures[quantity].values.shape
        if any(map(operator.lt, shape, trial.yardstick.shape(quantity, 0))):
            size = "×".join(map(str, shape))
            told.notices.append(f"of {quantity}, the leading {size} entries were checked")
            told.sampled |= trial.yardstick.source.streamed and len(shape) == 2
    if trial.asked.fraction is not None and "n_components" not in trial.names:
        told.notices.append("the count was not checked against the fraction; give --n-components")
    return told
