"""The one reader of data and results, as people have them."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import numpy as np

from pca_conformance.model import Dataset, Figures
from pca_conformance.quantities import QUANTITIES

__all__ = ["parse_figures", "read_data", "read_figures"]


def _half_unit(text: str) -> float:
    try:
        exponent = Decimal(text).as_tuple().exponent
    except InvalidOperation:
        raise ValueError(f"{text!r} is not a number") from None
    return float(f"5e{exponent - 1}") if isinstance(exponent, int) else 0.0


def parse_figures(texts: Any) -> Figures:
    cells = np.array(texts, dtype=str)
    slack = np.array([_half_unit(str(text)) for text in cells.flat]).reshape(cells.shape)
    return Figures(cells.astype(np.float64), slack)


def _rows(text: str) -> list[list[str]]:
    rows = [line.replace(",", " ").split() for line in text.replace(";", "\n").splitlines()]
    rows = [[c for c in row if c[0] in "+-.0123456789"] for row in rows]
    return [row for row in rows if row]


def read_data(
    source: Any,
    *,
    columns: Sequence[str] | None = None,
    allow_missing: bool = False,
    image_order: str = "row",
    dask: str | None = None,
) -> Dataset:
    if not isinstance(source, str | Path):
        values = np.asarray(source)
    elif Path(source).suffix == ".npy":
        values = np.load(source)
    else:
        values = np.array(_rows(Path(source).read_text()), dtype=np.float64)
    return Dataset(values.reshape(len(values), -1))


def read_figures(source: Any, quantity: str) -> Figures:
    if not isinstance(source, str | Path):
        found = Figures(np.asarray(source, dtype=np.float64))
    elif str(source).endswith(".npy"):
        found = Figures(np.load(source).astype(np.float64))
    else:
        is_file = len(str(source)) < 200 and Path(source).is_file()
        found = parse_figures(_rows(Path(source).read_text() if is_file else str(source)))
    shape = {0: (), 1: (-1,), 2: (len(np.atleast_2d(found.values)), -1)}[len(QUANTITIES[quantity])]
    slack = np.broadcast_to(found.slack, found.values.shape)
    return Figures(found.values.reshape(shape), slack.reshape(shape))
