"""The command, as the tests of adapters and templates run it."""

import json
import subprocess
import sys


def run(folder, implementation, *options):
    """The exit status, and the results by fixture."""
    report = folder / "report.json"
    report.unlink(missing_ok=True)
    command = [sys.executable, "-m", "pca_conformance", "run", implementation, *options]
    done = subprocess.run([*command, "--json", report], cwd=folder, capture_output=True)
    assert report.exists(), done.stderr.decode(errors="replace")
    results = json.loads(report.read_bytes())["results"]
    return done.returncode, {result["fixture"]: result for result in results}
