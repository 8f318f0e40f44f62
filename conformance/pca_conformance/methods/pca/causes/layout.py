"""The causes that read the entries of the data in another arrangement."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_conformance.core.cause import Cause, Cure, lines
from pca_conformance.core.hypothesis import HypothesisTester
from pca_conformance.core.recipe import Changes
from pca_conformance.methods.pca.catalog import AXES
from pca_conformance.methods.pca.causes.shared import source
from pca_conformance.methods.pca.stages import present, read
from pca_conformance.numerics.figures import ShapeError


@dataclass(frozen=True)
class _TransposedImages:
    height: int
    width: int

    def __call__(self, x: NDArray[Any]) -> NDArray[Any]:
        if x.shape[1] != self.height * self.width:
            raise ShapeError("some of the pixels do not make an image")
        return x.reshape(-1, self.height, self.width).transpose(0, 2, 1).reshape(x.shape)


def _image_orders(tester: HypothesisTester) -> list[Changes]:
    data = tester.asked.data
    shape, side = data.dataset.image_shape, math.isqrt(data.p)
    if shape is None and side > 2 and side**2 == data.p:
        shape = (side, side)
    if not shape or not any("p" in AXES[name] for name in tester.names):
        return []
    steps: list[_TransposedImages | None] = [_TransposedImages(*shape)]
    if shape[0] != shape[1]:
        # Flat rows do not tell an implementation their shape, so it may leave them as they are.
        steps += [_TransposedImages(*shape[::-1]), None]
    return [{read.IMAGE_ORDER: step} for step in steps]


def _swapped_axes(tester: HypothesisTester) -> list[Changes]:
    variants: list[Changes] = [
        {read.LAYOUT: np.transpose, present.ROWS_IN_COLUMNS: "by-shape"},
        {read.LAYOUT: np.transpose, read.CENTERED_FIRST: True},
    ]
    if source(tester).n == source(tester).p:
        variants.append({read.LAYOUT: np.transpose, present.ROWS_IN_COLUMNS: "always"})
    return variants


def _read_by_columns(x: NDArray[Any]) -> NDArray[Any]:
    return x.ravel(order="C").reshape(x.shape, order="F")


def _read_by_rows(x: NDArray[Any]) -> NDArray[Any]:
    return x.ravel(order="F").reshape(x.shape, order="C")


CAUSES = [
    Cause(
        "image-order",
        "convention",
        "Images are flattened in the other order: by columns in Julia, R and MATLAB, by rows in "
        "NumPy. Both are right; the pixels are permuted, and the eigenvalues are the same.",
        _image_orders,
        Cure(
            {
                "components": lines(
                    "components = components.reshape(k, w, h).transpose(0, 2, 1).reshape(k, p)",
                    "images = reshape(components, k, h, w); "
                    "components = reshape(permutedims(images, (1, 3, 2)), k, p)",
                    "components <- matrix(aperm(array(components, c(k, h, w)), c(1, 3, 2)), k)",
                    "components = reshape(permute(reshape(components, k, h, w), [1 3 2]), k, p)",
                )
            },
            example="components",
            position=1,
        ),
    ),
    Cause(
        "wrong-axis",
        "defect",
        "Rows are taken for variables and columns for observations, as np.cov does without "
        "rowvar=False. That answers another question.",
        _swapped_axes,
        Cure(example="covariance"),
    ),
    Cause(
        "reshape-order",
        "defect",
        "The data's buffer is read in the other major order, so each row mixes several "
        "observations. That is wrong. NumPy and C store rows; Julia, R and MATLAB store columns.",
        [{read.LAYOUT: _read_by_columns}, {read.LAYOUT: _read_by_rows}],
        Cure(
            first=lines(
                "X = buffer.reshape((n, p), order='C')",
                "X = permutedims(reshape(buffer, p, n))",
                "X <- matrix(buffer, n, p, byrow = TRUE)",
                "X = reshape(buffer, p, n)'",
            )
        ),
    ),
]
