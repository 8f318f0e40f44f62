"""A large text is parsed in bulk, and must give what a small one gives."""

import numpy as np
import pytest

from pca_conformance.core import progress
from pca_conformance.core.errors import InputError
from pca_conformance.inputs import limits
from pca_conformance.tables import read_data, read_figures

X = np.random.default_rng(0).normal(size=(150, 3)) * [1, 1e-9, 1e12]
ROWS = [",".join(map(repr, row)) for row in X.tolist()]


def table(header="a,b,c", row="{1}", end="\n"):
    return end.join([header, *(row.format(*pair) for pair in enumerate(ROWS)), ""])


def outcome(path, **options):
    try:
        data = read_data(path, allow_missing=True, **options)
    except InputError as error:
        return str(error)
    return repr(data.values.tolist()), data.columns, data.row_labels, data.notices


def make_every_text_large(monkeypatch):
    monkeypatch.setattr(limits, "CONSOLE_BYTES", 100)
    monkeypatch.setattr(limits, "BATCH_CHARACTERS", 500)


@pytest.mark.parametrize(
    "text",
    [
        table(),
        table(""),
        table("\ufeffMeasured in May\r\n\r\na,b,c", end="\r\n"),
        table(end="\n\n,,\n"),
        table('"","a","b","c"', '"Doe, {0}",{1}'),
        table("name,a,b,c", '"the ""{0}""",{1}'),
        table("day,a,b,c,kind", "2020-{0},{1},é"),
        table("id,a,b,c", "{0},{1}").replace(",", ";").replace(".", ","),
        table().replace(",", ", "),
        table().replace(",", "\t"),
        table("a,b,c", '"row {0}",{1}').replace(",", "  "),
        f"```\n{table()}```\n",
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_layouts(tmp_path, monkeypatch, text):
    (path := tmp_path / "x.csv").write_bytes(text.encode())
    small = outcome(path), outcome(path, columns=["3", "2"])
    make_every_text_large(monkeypatch)
    assert read_data(path).values.tolist() == X.tolist()
    assert (outcome(path), outcome(path, columns=["3", "2"])) == small
    assert progress.activity == f"Reading {path}"


@pytest.mark.parametrize(
    "cell",
    [
        *("", "NA", "nan", "-inf", "1e400", "1d3", "−3", " 4 ", '"5"', '"1,200.5"'),
        *("x", "1_2", "5 cm", "-nan(1)", "1.2.3", "1,2", '"open', '"a" ', 'a"b', '"two\nlines"'),
    ],
)
def test_an_unusual_cell_deep_in_the_file(tmp_path, monkeypatch, cell):
    (path := tmp_path / "x.csv").write_bytes(table().replace(ROWS[120], f"1,{cell},3").encode())
    small = outcome(path)
    make_every_text_large(monkeypatch)
    assert outcome(path) == small


def test_an_error_names_its_place(tmp_path, monkeypatch):
    (path := tmp_path / "x.csv").write_text(table(end="\n\n").replace(ROWS[120], "1,x,3"))
    make_every_text_large(monkeypatch)
    with pytest.raises(InputError, match=r"line 243, column 2 \('b'\): 'x' is not a number"):
        read_data(path)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    rows = "".join(f"{'n' * 200}{i},{i}.5,2\n" for i in range(11_000))
    (path := tmp_path / "x.csv").write_text(f"name,a,b\n{rows}Zoé,1,2\n", encoding)
    assert read_data(path).row_labels[-1] == "Zoé"


def test_large_results_show_their_precision(tmp_path):
    scores = np.random.default_rng(0).uniform(1, 9, size=(30_000, 4))
    np.savetxt(path := tmp_path / "scores.csv", scores.round(4), "%20.4f", ",")
    figures = read_figures(path, "scores")
    assert np.array_equal(figures.values, scores.round(4))
    np.testing.assert_allclose(figures.rounding_error, 0.00005)
