"""Finding on ordinary data what an implementation has to offer, once it has refused a request."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from pca_conformance.core.method import Method
from pca_conformance.core.request import Answer, Options, Request

MOST_SPARED = 2
"""ARPACK needs k < min(n, p), and its solver for general matrices k < min(n, p) − 1."""


@dataclass
class Limits:
    method: Method
    ask: Callable[[Request], Answer]

    @cached_property
    def _ordinary(self) -> tuple[int, set[str]]:
        """It takes counts up to min(n, p) less the first of these, and gives these quantities."""
        dataset = self.method.ordinary_data()
        for spared in range(MOST_SPARED + 1):
            options = self.method.complete(
                Options(n_components=min(dataset.values.shape) - spared), dataset
            )
            request = Request(self.method.name, dataset.inputs, options, (*self.method.axes,))
            if values := self.ask(request).values:
                return spared, set(values)
        return 0, set(self.method.axes)

    def has_none_of(self, quantities: Collection[str]) -> bool:
        return self._ordinary[1].isdisjoint(quantities)

    def lowered(self, request: Request) -> int | None:
        """Returns the most that it takes, if that is less than this refused request asked for."""
        (n, p), options = request.data.shape, request.options
        asked = options.n_components or min(n - 1, p)
        if options.variance_fraction or asked <= min(n, p) - MOST_SPARED:
            return None
        most = min(n, p) - self._ordinary[0]
        return max(most, 0) if asked > most else None
