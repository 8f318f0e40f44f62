"""`pca-conformance run`."""

import math
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

from msgspec import structs

from pca_conformance.cli import baselines, outputs
from pca_conformance.cli.settings import Settings, read_settings
from pca_conformance.cli.waiting import wait_for
from pca_conformance.comparing.implementations import by_their_causes, by_their_numbers
from pca_conformance.core import documents
from pca_conformance.core.errors import InputError
from pca_conformance.core.report import Report
from pca_conformance.core.request import Answer, Options
from pca_conformance.fixtures.selection import select
from pca_conformance.implementations import defaults, resolve
from pca_conformance.methods import find_method
from pca_conformance.reports import terminal, wording
from pca_conformance.reports.json import to_json
from pca_conformance.runner import run as runner
from pca_conformance.runner.fuzz import Fuzz
from pca_conformance.runner.ledger import read_ledger
from pca_conformance.sides import check_settings, method_in

_OF_KERNELS = ("kernel", "gamma", "degree", "coef0", "regularization")
_VIEWS = ("junit", "markdown", "html")


def run(arguments: Namespace) -> int:
    if not 0 <= (arguments.fuzz or 0) < math.inf or not 0 <= (arguments.seed or 0) < 2**63:
        raise InputError(
            f"--fuzz and --seed take numbers from 0 on, got {arguments.fuzz or arguments.seed}"
        )
    saved = read_settings(Path.cwd())
    settings = _merge_settings(saved, arguments)
    given = {key: v for key in _OF_KERNELS if (v := getattr(arguments, key)) is not None}
    method = method_in(
        given | {"method": settings.method, "labels": arguments.labels}
    ) or find_method("pca")
    options = documents.validate(Path("options"), given, Options)
    check_settings(method, options, arguments.labels)
    if method.name != "pca" and (arguments.fuzz or arguments.seed is not None):
        raise InputError(f"--fuzz and --seed generate cases for pca only, not for {method.name}")
    specs = list(dict.fromkeys(settings.implementations or ()))
    outputs.check(
        [settings.json, *(getattr(settings, view) for view in _VIEWS)],
        [
            settings.data,
            settings.fixtures,
            settings.known,
            settings.baseline,
            arguments.labels,
            *specs,
        ],
    )
    before = baselines.read(settings.baseline, to_update=arguments.update_baseline)
    known = read_ledger(Path(settings.known)) if settings.known else None
    selection = partial(
        select,
        settings.k,
        everything=bool(settings.all),
        folder=settings.fixtures,
        data=settings.data,
        columns=settings.columns,
        dask=arguments.dask,
        method=method.name,
        labels=arguments.labels,
        options=options if given else None,
        seed=None if arguments.fuzz else arguments.seed,
    )
    fixtures, unselected = wait_for(selection)
    timeout = 60 if settings.timeout is None else settings.timeout
    implementations = [resolve(spec, timeout=timeout, method=method.name) for spec in specs]
    # The baseline does not object to what the command line leaves out, only to changed settings.
    not_run = set(saved.implementations or ()) - set(specs)
    narrowed = not_run | (unselected if arguments.k else set())
    answers: dict[str, Answer] = {}
    with _progress(len(fixtures)) as progress:
        report = runner.run(
            implementations or defaults(timeout=timeout, method=method.name),
            fixtures,
            method_name=method.name,
            declare=settings.declare or (),
            known=known,
            unselected=unselected | not_run,
            keep=Path(settings.keep) if settings.keep else None,
            with_pictures=bool(settings.html),
            fuzz=Fuzz(arguments.fuzz, arguments.seed) if arguments.fuzz else None,
            progress=progress,
            answers=answers,
        )
    if len(report.implementations) > 1 and not report.interrupted:
        report.pairs = by_their_causes(report)
        if settings.data and len(fixtures) == 1:
            report.pairs = by_their_numbers(method, report, fixtures[0].load(), answers, **given)
    if settings.baseline and arguments.update_baseline and report.exit_status in (0, 1):
        baselines.update(settings.baseline, report, narrowed)
    elif before:
        baselines.compare(before, report, narrowed)
    outputs.write(_render_reports(report, settings), terminal.run_lines(report, arguments.verbose))
    return report.exit_status


def _merge_settings(saved: Settings, arguments: Namespace) -> Settings:
    typed = {key: getattr(arguments, key) for key in saved.__struct_fields__}
    typed = {key: value for key, value in typed.items() if value not in (None, [])}
    if typed.keys() & {"data", "fixtures"}:
        saved = structs.replace(saved, data=None, fixtures=None, columns=None, k=None)
    return structs.replace(saved, **typed)


def _render_reports(report: Report, settings: Settings) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each report that was asked for."""
    if settings.json:
        yield settings.json, to_json(report)
    for view in _VIEWS:
        if name := getattr(settings, view):
            render = getattr(import_module(f"pca_conformance.reports.{view}"), f"to_{view}")
            yield name, render(report).encode()


@contextmanager
def _progress(total: int) -> Iterator[Callable[[str], None]]:
    """Show a progress bar from the first fixture on, after any download has shown its own."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=total, completed=-1)

    def advance(fixture: str) -> None:
        bar.start()
        bar.update(task, advance=1, description=wording.printable(fixture))

    try:
        yield advance
    finally:
        if console.is_terminal:
            bar.stop()
