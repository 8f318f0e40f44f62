"""Conformance inside a project's own test suite. Nothing here loads until a test imports it."""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.core.errors import InputError
from pca_conformance.core.report import Finding, FixtureResult
from pca_conformance.core.request import Request
from pca_conformance.core.threads import threads_for
from pca_conformance.diagnosis.candidates import ids
from pca_conformance.diagnosis.declarations import parse_declarations
from pca_conformance.diagnosis.evidence import Evidence, gather_evidence
from pca_conformance.diagnosis.findings import finding, in_order_of_cure
from pca_conformance.fixtures import Fixture, builtin_fixtures
from pca_conformance.fixtures.selection import select
from pca_conformance.implementations import resolve
from pca_conformance.judging import NOTHING, Judge
from pca_conformance.methods import find_method
from pca_conformance.methods.pca.catalog import QUANTITIES
from pca_conformance.methods.pca.method import METHOD
from pca_conformance.reports.terminal import finding_body
from pca_conformance.runner.implementation_run import ImplementationRun
from pca_conformance.runner.ledger import excuse, read_ledger
from pca_conformance.runner.prepared import PreparedFixture
from pca_conformance.runner.run import excuse_shipped, findings
from pca_conformance.sides import Problem
from pca_conformance.workers.estimators import fitted_attributes, gives_z_scores, steps
from pca_conformance.workers.values import read_result


def assert_conforms(x: Any, result: Any, *, declare: Sequence[str] = (), **options: Any) -> None:
    """Assert that a result is right for the data `x`, at full precision.

    `result` is a mapping of quantities, or an object that has them as attributes, with or without
    scikit-learn's trailing underscore. `options` are the reference's keywords for it. A fitted
    Pipeline of a scaler and a PCA is checked step by step, with the options that its steps show.
    """
    __tracebackhide__ = True
    library = type(result).__module__
    if isinstance(result, Mapping | np.ndarray):
        results = [(result, options)]
    elif "" in steps(result):
        results = [(_attributes(result), options)]
    else:
        results = _pipeline_results(x, result, options)
    for quantities, meant in results:
        _assert_right(x, quantities, meant, declare, library)


def _scaler_and_pca(pipeline: Any) -> tuple[Any, Any]:
    """Return the two steps. One of them may be None."""
    scaler = pca = None
    for name, step in steps(pipeline).items():
        if hasattr(step, "var_") and hasattr(step, "with_std") and scaler is None and pca is None:
            scaler = step
        elif hasattr(step, "components_") and hasattr(step, "explained_variance_") and pca is None:
            pca = step
        elif not any(map(fitted_attributes, steps(pipeline).values())):
            raise InputError("the Pipeline is not fitted; call its fit(x) first")
        else:
            raise InputError(
                f"the Pipeline's step {name!r} cannot be checked; pass only a StandardScaler and "
                "then a PCA, as in pipeline[:2], with the data that reaches them"
            )
    if pca is None and (scaler is None or scaler.mean_ is None):
        raise InputError("the Pipeline has neither a PCA nor a scaler that changes the data")
    return scaler, pca


def _pipeline_results(
    x: Any, pipeline: Any, options: dict[str, Any]
) -> list[tuple[Any, dict[str, Any]]]:
    """Return each step's quantities and options. The two steps have different divisors."""
    scaler, pca = _scaler_and_pca(pipeline)
    rows = x
    if not hasattr(x, "columns") or not hasattr(pipeline, "feature_names_in_"):
        rows = Problem.read(METHOD, x).data.dataset.values
    results = []
    if scaler is not None and scaler.mean_ is not None:
        moments = {"mean": scaler.mean_, "variance": scaler.var_}
        if scaler.var_ is not None:  # scale_ is 1 where a column is constant.
            is_constant = (scaler.scale_ == 1) & (scaler.var_ < np.finfo(float).eps)
            moments["std"] = np.where(is_constant, np.sqrt(scaler.var_), scaler.scale_)
        if gives_z_scores(scaler):
            moments["z"] = (pipeline if pca is None else scaler).transform(copy.deepcopy(rows))
        divisor = {"ddof": options.get("scale_ddof", 0)}
        results.append((moments, divisor | options if pca is None else divisor))
    if pca is not None:
        found = _attributes(pca) | {"scores": pipeline.transform(copy.deepcopy(rows))}
        shown: dict[str, Any] = {"whiten": bool(getattr(pca, "whiten", False))}
        if scaler is not None:
            found.pop("mean", None)  # It is the mean of what the scaler returned, not of x.
            shown |= {"scale": bool(scaler.with_std), "scale_ddof": 0}
        results.append((found, shown | options))
    return results


def _assert_right(
    x: Any, result: Any, options: dict[str, Any], declare: Sequence[str], library: str
) -> None:
    __tracebackhide__ = True
    problem = Problem.read(METHOD, x, **options)
    data, asked = problem.data, problem.options
    try:
        answer = read_result(result, tuple(QUANTITIES))
    except ValueError as error:
        raise AssertionError(f"bad result: {error}") from None
    judge = Judge(METHOD, parse_declarations(METHOD, declare), takes_count=bool(asked.n_components))
    request = Request(METHOD.name, data.dataset.inputs, asked, tuple(QUANTITIES))
    with np.errstate(all="ignore"), threads_for(data):
        judgement = judge.judge_answer(data, request, answer)
        evidence = gather_evidence(METHOD, judgement, ["python"], every_quantity=True)
    if judgement.outcome == "unsupported":
        raise AssertionError(f"nothing was confirmed: {judgement.message}")
    if judgement.outcome != "pass":
        causes = in_order_of_cure(METHOD, METHOD.in_order(ids(judgement.stack))) or ["unexplained"]
        evidence["unexplained"] = Evidence(judgement.message)
        found = [
            finding(METHOD, id, evidence[id], library=library, declarations=judgement.declarations)
            for id in causes
        ]
        raise AssertionError(_message(found))


def _attributes(model: object) -> dict[str, Any]:
    """Fitted attributes win: an estimator's `n_components` is only what it was asked for."""
    fitted = {name: f"{name}_" for name in QUANTITIES} | {"variance": "var_"}
    found = {name: getattr(model, key) for name, key in fitted.items() if hasattr(model, key)}
    return found or {name: getattr(model, name) for name in QUANTITIES if hasattr(model, name)}


def _message(found: Sequence[Finding]) -> str:
    lines = []
    for each in found:
        declared = each.accept.removeprefix("--declare ")
        each.accept = f"declare={declared.split(',')}" if declared else ""
        lines += [f"{each.outcome}: {each.cause or 'unexplained'}", *finding_body(each)]
    return "\n".join(lines)


def conformance_tests(
    implementation: str | Callable[..., Any],
    *,
    declare: Sequence[str] = (),
    all: bool = False,
    fixtures: str | os.PathLike[str] | None = None,
    data: str | os.PathLike[str] | None = None,
    known: str | os.PathLike[str] | None = None,
    timeout: float = 60,
    method: str = "pca",
) -> Callable[..., None]:
    """One pytest test per fixture: `test_pca = conformance_tests(my_pca)`."""
    import pytest

    declare = [declare] if isinstance(declare, str) else declare
    checked = find_method(method)
    parse_declarations(checked, declare)
    chosen, unselected = select(everything=all, folder=fixtures, data=data, method=checked.name)
    ledger = read_ledger(Path(known)) if known else None
    started = pytest.StashKey[ImplementationRun]()

    def check(config: pytest.Config, fixture: Fixture) -> FixtureResult:
        if started not in config.stash:  # One worker serves all of these tests.
            worker = resolve(implementation, timeout=timeout, method=checked.name)
            config.add_cleanup(worker.close)
            config.stash[started] = ImplementationRun(checked, worker, declare)
        prepared = PreparedFixture(checked, fixture)
        with threads_for(prepared.data):
            result = config.stash[started].check(prepared)
        excuse_shipped(config.stash[started], [result], [fixture.name] if fixture.builtin else [])
        return result

    @pytest.mark.parametrize("fixture", chosen, ids=[each.name for each in chosen])
    def test(fixture: Fixture, pytestconfig: pytest.Config) -> None:
        result = check(pytestconfig, fixture)
        others = {each.name for each in chosen} - {fixture.name} | unselected
        if ledger and (stale := excuse([result], ledger, shipped=False, unselected=others)):
            pytest.fail("\n".join(stale), pytrace=False)
        if result.outcome == "unsupported":
            # If every test were skipped, a run that checked nothing would pass.
            first = check(pytestconfig, builtin_fixtures(checked.name)[0])
            if first.outcome == "unsupported":
                pytest.fail(f"nothing can be checked: {result.cases[0].message}", pytrace=False)
            returned = {each.quantity for each in first.checks}
            for case, answered in zip(fixture.cases, result.cases, strict=True):
                if answered.message == NOTHING and (
                    due := returned & set(case.quantities) - {"n_components"}
                ):
                    pytest.fail(f"it does not return {', '.join(sorted(due))} here", pytrace=False)
            pytest.skip(result.cases[0].message)
        if result.known:
            pytest.xfail(next(case.known for case in result.cases if case.known))
        if result.outcome != "pass":
            pytest.fail(_message(findings(checked, [result])), pytrace=False)

    return test
