"""The oracle, against answers known in closed form, and the stored values against the oracle."""

import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import oracle.__main__ as command
from oracle import certify
from pca_conformance.core.dataset import Dataset
from pca_conformance.core.request import Options
from pca_conformance.fixtures import Case, Fixture, builtin_fixtures, load_fixtures
from pca_conformance.methods.pca.catalog import AXES

ROOT = Path(__file__).parents[1]
CROSS = [[16, 28], [4, 12], [14, 17], [6, 23], [10, 20]]


def certified(rows, **options):
    case = Case("only", Options(**options), tuple(AXES))
    return certify(Fixture("test", lambda: Dataset(np.array(rows, float)), (case,))).get("only")


def test_the_stored_values_are_current():
    run = subprocess.run(
        [sys.executable, "-m", "oracle", "--check"], cwd=ROOT, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


def test_check_notices_one_unit_in_the_last_place(tmp_path, monkeypatch, capsys):
    stored = tmp_path / "certified.json"
    first = builtin_fixtures()[:1]
    monkeypatch.setattr(command, "CERTIFIED", stored)
    monkeypatch.setattr(command, "builtin_fixtures", lambda method: first)
    monkeypatch.setattr(command, "METHODS", ["pca"])
    assert command.main([]) == command.main(["--check"]) == 0
    tree = json.loads(stored.read_text())
    std = tree["five-by-three"]["default"]["std"]
    std["0"] = np.nextafter(std["0"], 0)
    stored.write_text(json.dumps(tree))
    assert command.main(["--check"]) == 1
    assert "not current: five-by-three" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["01-five-by-three", "05-fraction-boundary", "06-by-hand"])
def test_it_agrees_to_the_bit_with_values_worked_by_hand(name):
    (fixture,) = load_fixtures(ROOT / "fixtures" / "basic" / f"{name}.yaml")
    case = fixture.cases[0]
    compared = 0
    for quantity, stated in case.expect.items():
        for at, value in enumerate(stated.values):
            tree = certify(fixture)[case.name][quantity]
            for axis in stated.index:
                tree = tree.get(axis[at], {})
            if tree != {}:
                assert tree == value, quantity
                compared += 1
    assert compared >= 3


def test_irrational_values_are_correctly_rounded():
    # The covariance is [[1, 1/2], [1/2, 7/3]], with eigenvalues (10 ± 5)/6.
    values = certified([[1, 0], [2, 3], [3, 1]])
    assert values["explained_variance"] == {0: 2.5, 1: 5 / 6}
    assert values["std"][1] == float((Decimal(7) / 3).sqrt())
    assert values["components"][0] == {
        j: float(v / Decimal(10).sqrt()) for j, v in [(0, 1), (1, 3)]
    }


def test_the_wide_route_gives_the_tall_route_s_bits():
    tall = np.array([[1.1, 0], [2, 3.7], [3, 1], [-4, 2.2]])
    wide = np.column_stack([tall, np.full((4, 3), 0.1)])
    for scale in (False, True):
        a, b = (certified(x, n_components=2, scale=scale, whiten=True) for x in (tall, wide))
        assert a["explained_variance"] == b["explained_variance"]
        assert a["scores"] == b["scores"]


def test_a_large_offset_costs_nothing():
    plain, shifted = certified(CROSS), certified(np.add(CROSS, 2.0**50))
    assert plain.pop("mean") != shifted.pop("mean")
    assert plain == shifted


@pytest.mark.parametrize(("fraction", "count"), [(0.79, 1), (0.8, 2), (1.0, 2)])
def test_the_fraction_is_the_float_given(fraction, count):
    # The first share is 4/5, and the float 0.8 is just above that.
    assert certified(CROSS, variance_fraction=fraction)["n_components"] == count


def test_what_is_undefined_is_left_out():
    tied = certified([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 0]])
    assert tied["explained_variance"] == {0: 0.5, 1: 0.5, 2: 0}
    assert "components" not in tied
    assert "components" not in certified([[1, -1], [-1, 1]])  # either entry is the largest
    huge = certified(np.multiply(CROSS, 2.0**600))
    assert "variance" not in huge
    assert huge["explained_variance_ratio"] == {0: 0.8, 1: 0.2}
    assert certified([[1, 2], [np.nan, 3]]) is None
