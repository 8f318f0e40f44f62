"""The data that a result was computed from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pca_reference import Summary


class Stream(Protocol):
    """A tall matrix that is too large to hold in memory."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def blocks(self) -> Iterator[NDArray[Any]]:
        """Its rows, in order, some at a time."""

    def summary(self) -> "Summary":
        """The reference's merged partial results, computed once."""


@dataclass(frozen=True)
class Dataset:
    """Observations in rows, in the dtype and memory layout that implementations will see."""

    values: NDArray[Any] | Stream
    new_rows: NDArray[Any] | None = None
    """Rows not seen in the fit."""
    image_shape: tuple[int, int] | None = None
    """Each row is an image: `row.reshape(image_shape)` gives it (or its transpose) back."""
    columns: tuple[str, ...] | None = None
    notices: tuple[str, ...] = ()
    """What the reader decided, such as leaving out a column of labels."""
    row_labels: tuple[str, ...] | None = None
    labels: NDArray[np.intp] | None = None
    """Each row's class has a number."""

    @property
    def inputs(self) -> dict[str, Any]:
        """An implementation is given these arrays."""
        arrays = {"data": self.values, "new_rows": self.new_rows, "labels": self.labels}
        return {name: array for name, array in arrays.items() if array is not None}

    def with_inputs(self, inputs: Mapping[str, Any]) -> "Dataset":
        """Returns a data set of the same kind with other numbers, as for a follow-up question."""
        return replace(
            self,
            values=inputs["data"],
            new_rows=inputs.get("new_rows"),
            row_labels=None,
            labels=inputs.get("labels"),
        )
