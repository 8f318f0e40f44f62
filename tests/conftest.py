import json
import os

import numpy as np
import pytest

# The tests never reach Julia's package server. Julia itself may come from conda-forge.
os.environ["PYTHON_JULIAPKG_OFFLINE"] = "yes"


@pytest.fixture
def five_by_three():
    return np.array([[1, 2, 0], [2, 7, 1], [6, 3, 5], [9, 4, 2], [3, 0, 7]], dtype=float)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder. Gives its status, what it printed, and its JSON."""
    from pca_conformance.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        report = tmp_path / "out.json"
        report.unlink(missing_ok=True)
        extra = ["--json", "out.json"] * (
            arguments[0] in ("run", "explain") and "--json" not in arguments
        )
        try:
            status = main([*map(str, arguments), *extra])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        content = json.loads(report.read_bytes()) if report.exists() else None
        return status, printed.out + printed.err, content

    return run
