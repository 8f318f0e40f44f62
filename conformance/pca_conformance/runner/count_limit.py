"""Finding how many components a truncated solver can be asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from pca_conformance.core.method import Method
from pca_conformance.core.request import Answer, Options, Request

MOST_SPARED = 2
"""ARPACK needs k < min(n, p), and its solver for general matrices k < min(n, p) − 1."""


@dataclass
class CountLimit:
    method: Method
    ask: Callable[[Request], Answer]

    @cached_property
    def spared(self) -> int:
        """On ordinary data it refuses all counts above min(n, p) less this, and takes that one."""
        data = self.method.ordinary_data().values
        quantities = tuple(name for name, axes in self.method.axes.items() if "m" not in axes)
        for spared in range(MOST_SPARED + 1):
            options = Options(n_components=min(data.shape) - spared)
            if self.ask(Request(self.method.name, {"data": data}, options, quantities)).values:
                return spared
        return 0

    def lowered(self, request: Request) -> int | None:
        """Returns the most that it takes, if that is less than this refused request asked for."""
        (n, p), options = request.data.shape, request.options
        asked = options.n_components or min(n - 1, p)
        if options.variance_fraction or asked <= min(n, p) - MOST_SPARED:
            return None
        most = min(n, p) - self.spared
        return max(most, 0) if asked > most else None
