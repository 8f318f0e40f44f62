"""The eigenfaces script and the speed benchmark, run as their pages say."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parent.parent
EIGENFACES = ROOT / "examples" / "eigenfaces.py"


def run(folder, *arguments):
    command = [sys.executable, "-X", "utf8", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def tables(result):
    assert result.returncode == 0, result.stderr
    return [
        [[cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines()[2:]]
        for block in result.stdout.split("\n\n")[1:]
    ]


def changed(rows):
    return {name: [int(cell.split("(")[1][:-1]) for cell in cells] for name, *cells in rows}


def test_the_sample_shows_what_the_page_concludes(tmp_path):
    rows = tables(result := run(tmp_path, EIGENFACES))
    assert re.search(
        r"LDA reduces them to 1, with an accuracy of 9\d%.* pooled-divisor-n", result.stdout
    )
    assert all(int(cell.split("%")[0]) >= 80 for cell in rows[0][0][1:])
    throughout, mixed = map(changed, rows)
    assert {"sklearn", "julia"} <= throughout.keys()
    assert all(counts[:2] == [0, 0] for counts in throughout.values())
    assert max(mixed["std divided by n"]) <= 3
    assert min(mixed["every other sign flipped"] + mixed["mean not subtracted"]) >= 5
    for name in "eigenfaces.png", "reconstructions.png":
        with Image.open(tmp_path / "eigenfaces" / name) as picture:
            assert picture.width > 500


def test_a_folder_of_ones_own(tmp_path):
    rng = np.random.default_rng(0)
    for label in "abc":
        (tmp_path / "people" / label).mkdir(parents=True)
        face = rng.integers(0, 200, (12, 9))
        for i in range(8):
            pixels = (face + rng.integers(0, 50, face.shape)).astype(np.uint8)
            Image.fromarray(pixels).save(tmp_path / "people" / label / f"{i}.png")
    rows = tables(run(tmp_path, EIGENFACES, "people", "--implementations", "sklearn"))
    assert rows[0][1][:3] == ["sklearn", "100% (0)", "100% (0)"]

    result = run(tmp_path, EIGENFACES, "people/a")
    assert result.returncode == 2
    assert "two or more subfolders" in result.stderr


def test_the_benchmark_counts_every_contenders_digits(tmp_path):
    _, details = tables(run(tmp_path, ROOT / "benchmarks" / "speed.py", "-k", "^150×4$"))
    digits = {row[1]: float(row[3]) for row in details}
    assert {"reference", "scikit-learn", "OpenCV", "Julia"} <= digits.keys()
    assert min(digits.values()) > 13
