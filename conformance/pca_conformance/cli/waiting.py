"""Showing what long work is doing, and stopping it at once on Ctrl-C."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from pca_conformance.core import progress

T = TypeVar("T")

QUIET_SECONDS = 1.5
"""Work that ends within this time shows no progress."""


def wait_for(work: Callable[[], T]) -> T:
    """The work has a thread of its own, since one call of LAPACK can ignore Ctrl-C for minutes."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(QUIET_SECONDS)
    if thread.is_alive() and sys.stderr.isatty():
        _show_progress(thread)
    return outcome.result()


def _show_progress(thread: threading.Thread) -> None:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    from pca_conformance.reports.wording import printable

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")
        while thread.is_alive():
            bar.update(task, description=printable(progress.activity))
            thread.join(0.1)
