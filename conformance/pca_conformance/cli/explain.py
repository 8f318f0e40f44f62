"""`pca-conformance explain` and `pca-conformance compare`."""

from argparse import Namespace
from functools import partial
from typing import Any

from pca_conformance import comparing, explaining
from pca_conformance.cli import outputs
from pca_conformance.cli.waiting import wait_for
from pca_conformance.core.errors import InputError
from pca_conformance.reports.comparison import Comparison
from pca_conformance.reports.json import to_json
from pca_conformance.sides import Given

_SETTINGS = """ddof scale scale_ddof whiten variance_fraction columns dask declare
    samples_in_columns new_rows method labels kernel gamma degree coef0 regularization"""


def _settings(arguments: Namespace) -> dict[str, Any]:
    typed = {key: getattr(arguments, key, None) for key in _SETTINGS.split()}
    return {key: value for key, value in typed.items() if value is not None and value is not False}


def explain(arguments: Namespace) -> int:
    flagged, files = arguments.sides or [], arguments.results
    count = max(len(flagged), len(files), 1)
    if count > 2:
        raise InputError(f"two results are compared at a time, not {count}")
    inputs = [
        arguments.data,
        arguments.new_rows,
        arguments.labels,
        *files,
        *(v for side in flagged for v in side.values()),
    ]
    outputs.check([arguments.json, arguments.html], inputs)
    sides = []
    for at in range(count):
        quantities, file = (
            flagged[at] if at < len(flagged) else {},
            files[at] if at < len(files) else None,
        )
        unnamed = f"result {at + 1}" if count == 2 and not file else ""
        sides.append(Given(file, quantities, quantities.pop("name", unnamed)))
    if count == 1:
        if arguments.html or arguments.strict:
            raise InputError("--html and --strict go with two results")
        explanation = wait_for(
            partial(explaining.explain_given, sides[0], arguments.data, **_settings(arguments))
        )
        outputs.write([(arguments.json, to_json(explanation))], explanation.lines())
        return {"match": 0, "unconfirmed": 2}.get(explanation.verdict, 1)
    if sides[0].name and sides[0].name == sides[1].name:
        raise InputError("the two results need different names")
    report = wait_for(
        partial(
            comparing.explain_both,
            sides[0],
            sides[1],
            arguments.data,
            strict=arguments.strict,
            **_settings(arguments),
        )
    )
    _write(report, arguments)
    are_judged_alike = len({side.verdict for side in report.sides}) < 2
    if report.agree and report.verdict == "unexplained" and are_judged_alike:
        # They agree, as on rows that the fit has not seen, and neither is known to be wrong.
        return 0
    return {"match": 0, "unconfirmed": 2}.get(report.verdict, 1)


def compare(arguments: Namespace) -> int:
    outputs.check(
        [arguments.json, arguments.html],
        [arguments.a, arguments.b, arguments.data, arguments.labels],
    )
    work = partial(
        comparing.compare,
        arguments.a,
        arguments.b,
        data=arguments.data,
        strict=arguments.strict,
        timeout=arguments.timeout,
        **_settings(arguments),
    )
    _write(report := wait_for(work), arguments)
    return 0 if report.agree else 1


def _write(report: Comparison, arguments: Namespace) -> None:
    files = [(arguments.json, to_json(report))] if arguments.json else []
    if arguments.html:
        from pca_conformance.reports.comparison_html import to_html

        files.append((arguments.html, to_html(report).encode()))
    outputs.write(files, report.lines())
