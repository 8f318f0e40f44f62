"""Means, standard deviations and z-scores."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from pca_reference.blocks import Centered, arithmetic, pairwise
from pca_reference.columns import Columns, measure
from pca_reference.inputs import Array, Rows, as_matrix, map_blocks
from pca_reference.summary import Summary


@dataclass(frozen=True, eq=False)
class Moments:
    """Of each column. A variance beyond the range of float64 is inf or 0; its std is right."""

    mean: Array
    variance: Array
    std: Array


@arithmetic()
def moments(x: Rows | Summary, *, ddof: int = 1) -> Moments:
    """The mean of each column, and its variance and standard deviation with divisor n − ddof."""
    columns = x.columns if isinstance(x, Summary) else _measure_all(x)
    divisor = columns.divisor(ddof)
    variance = columns.squares / divisor * columns.unit * columns.unit
    return Moments(columns.mean.copy(), variance, columns.std(divisor))


@arithmetic()
def standardize(x: ArrayLike, *, ddof: int = 1) -> Array:
    """The z-scores, (x − mean)/std. A constant column gives exact zeros."""
    matrix = as_matrix(x)
    columns = _measure_all(matrix)
    centered = Centered(matrix, columns.mean, columns.residue, columns.scale(columns.divisor(ddof)))
    return centered.whole()


def _measure_all(x: Rows) -> Columns:
    return pairwise(Columns.merge, map_blocks(measure, x))
