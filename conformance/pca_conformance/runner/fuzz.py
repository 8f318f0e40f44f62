"""Going on with new seeds for some time. Only the first find of each kind enters the report."""

import secrets
import time
from collections.abc import Iterator, Sequence

from pca_conformance.core.report import FixtureResult
from pca_conformance.fixtures import Fixture
from pca_conformance.fixtures.generated import from_seed


class Fuzz:
    def __init__(self, seconds: float, seed: int | None = None) -> None:
        """Without a first seed, each run tries other cases."""
        self._seconds = seconds
        self._first = self._next = secrets.randbelow(10**9) if seed is None else seed
        self._kinds: set[tuple[str, str, frozenset[str]]] = set()
        self._finds: list[int] = []

    def fixtures(self) -> Iterator[Fixture]:
        deadline = time.monotonic() + self._seconds
        while self._next == self._first or time.monotonic() < deadline:
            yield from_seed(self._next)
            self._next += 1

    def is_new_find(self, results: Sequence[FixtureResult]) -> bool:
        kinds = {
            (result.implementation, case.message.partition(":")[0], frozenset(case.faults))
            for result in results
            for case in result.cases
            if case.differs
        }
        if kinds <= self._kinds:
            return False
        self._kinds |= kinds
        self._finds.append(self._next)
        return True

    @property
    def summary(self) -> str:
        tried = f"Fuzzing tried {self._next - self._first:,} seeds, from {self._first} on"
        if not self._finds:
            return f"{tried}, and found nothing."
        return f"{tried}. To repeat a find: {' or '.join(f'--seed {n}' for n in self._finds[:5])}"
