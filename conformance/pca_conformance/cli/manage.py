"""The commands `list`, `setup`, `new` and `export`."""

import shlex
from argparse import Namespace
from pathlib import Path

from pca_conformance import implementations, templates
from pca_conformance.cli import console
from pca_conformance.reports import terminal


def show(arguments: Namespace) -> int:
    if arguments.fixtures:
        from pca_conformance.fixtures import builtin_fixtures
        from pca_conformance.fixtures.generated import sweep

        rows = [[f.name, "quick" if f.quick else "--all", f.about] for f in builtin_fixtures()]
        rows.append(["generated-*", "quick", f"{len(sweep())} sweep sizes, options and dtypes."])
        console.show(terminal.table(["fixture", "set", "what it catches"], rows))
        return 0
    rows = [
        [e.name, e.language, "ready" if e.ready else "not ready", e.status, " ".join(e.conventions)]
        for e in implementations.catalogue()
    ]
    console.show(terminal.table(["name", "language", "", "status", "declares"], rows))
    return 0


def setup(arguments: Namespace) -> int:
    implementations.setup(arguments.implementations)
    console.show(["The implementations are ready."])
    return 0


def new(arguments: Namespace) -> int:
    *sources, manifest = templates.new(arguments.language, Path(arguments.folder))
    written = ", ".join(map(str, [*sources, manifest]))
    command = f"pca-conformance run {shlex.quote(str(manifest))}"
    console.show([f"Wrote {written}. Edit its function, and check it with", f"  {command}"])
    return 0


def export(arguments: Namespace) -> int:
    from pca_conformance.fixtures.selection import select
    from pca_conformance.runner.export import export

    fixtures, _ = select(arguments.k, everything=bool(arguments.all), folder=arguments.fixtures)
    index = export(fixtures, Path(arguments.folder))
    console.show([f"Wrote {len(fixtures)} fixtures; {index} describes them."])
    return 0
