"""Wall time and peak memory of each way to call pca-conformance, each in a fresh process.

    python benchmarks/interfaces.py [--write]

It writes a 4 GB file to the temporary folder, and takes about three minutes.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from pca_conformance.fixtures import builtin_fixtures
from pca_conformance.reports.markdown import table
from pca_reference import pca

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "docs"))

from marks import fill

IRIS = ROOT / "fixtures" / "published" / "iris.csv"
MINE = """
import numpy as np
from pca_conformance import conformance_tests

def pca(x):
    centered = x - x.mean(axis=0, dtype=float)
    _, s, vt = np.linalg.svd(centered, full_matrices=False)
    return {"explained_variance": s**2 / (len(x) - 1), "components": vt}
"""
BOTH = "--explained-variance values.npy --components"
CALLS = {
    "--help": "--help",
    "run: the reference, scikit-learn and Julia": "run",
    "run, an SVD of one's own": "run mine.py:pca",
    "pytest, the same function": None,
    "run reference sklearn --data, 109×40000": "run reference sklearn --data faces.npy",
    "explain iris, three causes": f"explain {IRIS} --explained-variance 1.7027,0.9529,0.3818",
    "explain iris, unexplained": f"explain {IRIS} --explained-variance 4.2282,0.2427,0.0791",
    "explain 109×40000, three causes": f"explain faces.npy {BOTH} columns.npy",
    "explain 109×40000, unexplained": f"explain faces.npy {BOTH} damaged.npy",
    "explain 1,000,000×50 (0.4 GB)": "explain 1.npy --explained-variance 1.1",
    "explain 10,000,000×50 (4 GB)": "explain 10.npy --explained-variance 1.1",
}


def prepare(folder: Path) -> None:
    (folder / "mine.py").write_text(MINE)
    (folder / "test_mine.py").write_text(MINE + "\ntest_pca = conformance_tests(pca)\n")
    faces = next(f for f in builtin_fixtures() if f.name == "faces-109x40000").load().values
    model = pca(faces, ddof=0)
    damaged = model.components.copy()
    damaged[50, 50] += 0.01
    arrays = {
        "faces": faces,
        "values": model.explained_variance**0.5,
        "columns": model.components.T,
    }
    for name, array in (arrays | {"damaged": damaged}).items():
        np.save(folder / name, array)
    block = np.random.default_rng(0).standard_normal((100_000, 50))
    for millions in (1, 10):
        with (folder / f"{millions}.npy").open("wb") as file:
            header = {"descr": "<f8", "fortran_order": False, "shape": (millions * 10**6, 50)}
            np.lib.format.write_array_header_1_0(file, header)
            for _ in range(10 * millions):
                block.tofile(file)


def measure(arguments: str | None, folder: Path, statuses=(0, 1)) -> tuple[float, float]:
    """Seconds, and the most memory that any one process held."""
    command = ["pca_conformance", *arguments.split()] if arguments else ["pytest", "-q"]
    began, peak = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", *command], cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, *(p.memory_info().rss for p in (process, *process.children(True))))
        time.sleep(0.02)
    if process.returncode not in statuses:
        raise SystemExit(f"{arguments}: exit status {process.returncode}")
    return time.perf_counter() - began, peak / 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    write = parser.parse_args().write
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        for label, call in CALLS.items():
            seconds, megabytes = min(measure(call, Path(scratch)) for _ in range(2))
            rows.append([label, f"{seconds:.2f}", f"{megabytes:.0f}"])
            print(*rows[-1], sep="  ", flush=True)
    if write:
        fill("interfaces", table(["call", "seconds", "peak MB, of any one process"], rows))
