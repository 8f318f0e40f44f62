"""`pca-conformance run`."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from msgspec import structs

from pca_conformance.cli import outputs
from pca_conformance.documents import write_atomically
from pca_conformance.errors import InputError
from pca_conformance.fixtures.selection import select
from pca_conformance.implementations import defaults, resolve
from pca_conformance.ledger import read_ledger
from pca_conformance.reports import baseline, terminal
from pca_conformance.reports.json import read_report, to_json
from pca_conformance.results import Report
from pca_conformance.runner import run as runner
from pca_conformance.settings import Settings, read_settings

_VIEWS = ("junit", "markdown", "html")


def run(arguments: Namespace) -> int:
    saved = read_settings(Path.cwd())
    settings = _merged(saved, arguments)
    specs = list(dict.fromkeys(settings.implementations or ()))
    outputs.vet(
        [settings.json, *(getattr(settings, view) for view in _VIEWS)],
        [settings.data, settings.fixtures, settings.known, settings.baseline, *specs],
    )
    before = _baseline(settings, arguments.update_baseline)
    known = read_ledger(Path(settings.known)) if settings.known else None
    fixtures, unselected = select(
        settings.k,
        everything=bool(settings.all),
        folder=settings.fixtures,
        data=settings.data,
        columns=settings.columns,
        dask=arguments.dask,
    )
    timeout = 60 if settings.timeout is None else settings.timeout
    implementations = [resolve(spec, timeout=timeout) for spec in specs]
    # What the command line narrows the run to is no loss of coverage. What the settings drop is.
    idle = set(saved.implementations or ()) - set(specs)
    narrowed = idle | (unselected if arguments.k else set())
    with _progress(len(fixtures)) as progress:
        report = runner.run(
            implementations or defaults(timeout=timeout),
            fixtures,
            declare=settings.declare or (),
            known=known,
            unselected=unselected | idle,
            keep=Path(settings.keep) if settings.keep else None,
            with_pictures=bool(settings.html),
            progress=progress,
        )
    if settings.baseline and arguments.update_baseline and report.exit_status in (0, 1):
        merged = baseline.updated(before, report, narrowed) if before else report
        write_atomically(Path(settings.baseline), to_json(merged))
        report.notices.append(f"Saved as the baseline: {settings.baseline}")
    elif before:
        changes = baseline.changes(before, report, unselected=narrowed)
        report.objections += changes
        report.notices += [n for n in baseline.version_changes(before, report) if n not in changes]
    try:
        _write(report, settings)
    finally:
        terminal.show(terminal.run_lines(report, arguments.verbose))
    return report.exit_status


def _merged(saved: Settings, arguments: Namespace) -> Settings:
    typed = {key: getattr(arguments, key) for key in saved.__struct_fields__}
    typed = {key: value for key, value in typed.items() if value not in (None, [])}
    if typed.keys() & {"data", "fixtures"}:
        saved = structs.replace(saved, data=None, fixtures=None, columns=None, k=None)
    return structs.replace(saved, **typed)


def _baseline(settings: Settings, update: bool) -> Report | None:
    if not settings.baseline:
        if update:
            raise InputError("--update-baseline needs --baseline F")
        return None
    path = Path(settings.baseline)
    if path.exists():
        return read_report(path)  # also before an update: only a report may be replaced
    if not update:
        raise InputError(f"{path}: there is no baseline yet; save one with --update-baseline")
    return None


def _write(report: Report, settings: Settings) -> None:
    if settings.json:
        write_atomically(Path(settings.json), to_json(report))
    for view in _VIEWS:
        if path := getattr(settings, view):
            render = getattr(import_module(f"pca_conformance.reports.{view}"), f"to_{view}")
            write_atomically(Path(path), render(report).encode())


@contextmanager
def _progress(total: int) -> Iterator[Callable[[str], None]]:
    """The bar appears with the first fixture, after any download has had its own."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("", total=total, completed=-1)

    def advance(fixture: str) -> None:
        bar.start()
        bar.update(task, advance=1, description=fixture)

    try:
        yield advance
    finally:
        if console.is_terminal:
            bar.stop()
