"""The report as JUnit XML: a suite for each implementation, and a test for each fixture."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pca_conformance.core.report import FixtureResult, ImplementationInfo, Report
from pca_conformance.reports import wording

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def to_junit(report: Report) -> str:
    """The XML holds a failure or an error exactly when the run's exit status is not 0."""
    root = Element("testsuites", name="pca-conformance", time=f"{report.seconds:.3f}")
    root.extend(_suite(report, *group) for group in wording.by_implementation(report))
    problems = [("failure", line) for line in report.objections]
    problems += [("error", line) for line in wording.gaps(report)]
    if problems:
        suite = SubElement(root, "testsuite", name="pca-conformance")
        for tag, line in problems:
            test = SubElement(suite, "testcase", classname="pca-conformance", name=line)
            SubElement(test, tag, message=line).text = line
    for group in (root, *root):
        group.attrib |= {key: str(len(list(group.iter(tag)))) for key, tag in _COUNTED.items()}
    indent(root)
    document = wording.printable(tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{document}\n'


def _suite(report: Report, info: ImplementationInfo, results: list[FixtureResult]) -> Element:
    suite = Element("testsuite", name=info.name, time=f"{info.seconds:.3f}")
    facts = {
        "version": info.version,
        "libraries": wording.libraries(info),
        "conventions": ", ".join(wording.conventions(info, results)) or "none",
        "sign rule": info.sign_rule,
    }
    SubElement(suite, "properties").extend(
        Element("property", name=name, value=value) for name, value in facts.items() if value
    )
    suite.extend(_test(report, info, result) for result in results)
    return suite


def _test(report: Report, info: ImplementationInfo, result: FixtureResult) -> Element:
    seconds = sum(case.seconds for case in result.cases)
    test = Element("testcase", classname=info.name, name=result.fixture, time=f"{seconds:.3f}")
    outcome = wording.label(result)
    if outcome in ("known", "unsupported"):
        reasons = (case.known if result.known else case.message for case in result.cases)
        SubElement(test, "skipped", message=f"{outcome}: {wording.some(filter(None, reasons))}")
    elif outcome != "pass":
        causes = sorted(set().union(*(case.faults for case in result.cases if not case.known)))
        tag = "error" if outcome == "error" else "failure"
        problem = SubElement(test, tag, type=outcome, message=f"{outcome}: {', '.join(causes)}")
        problem.text = "\n".join(_diagnosis(report, result))
    # Most readers of JUnit hide a suite's properties, and show a test's output.
    if declared := wording.conventions(info, [result]):
        SubElement(test, "system-out").text = f"Declared: {', '.join(declared)}"
    return test


def _diagnosis(report: Report, result: FixtureResult) -> Iterator[str]:
    for case in result.cases:
        if case.differs:
            yield f"{case.case}: {case.outcome}. {case.message}".rstrip()
            for check in result.checks:
                if check.case == case.case and check.status == "beyond":
                    error, bound = map(wording.figure, (check.error, check.tolerance))
                    yield f"  {check.quantity}: error {error}, tolerance {bound}. {check.detail}"
            if case.reproducer:
                yield f"  To repeat it: {case.reproducer}"
    for finding in wording.findings_of(report, result):
        if finding.cause:
            yield f"{finding.cause}: {finding.explanation}"
        yield from (
            f"  To agree ({language}): {line}" for language, line in finding.remedies.items()
        )
        yield from (f"  {line}" for line in wording.smallest_lines(finding.smallest))
        if finding.accept:
            yield f"  To accept it: {finding.accept}"
