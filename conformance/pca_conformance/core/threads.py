"""How many threads the linear algebra uses."""

import contextlib
from functools import cache
from typing import Any

import psutil

from pca_conformance.core.recipe import PreparedData

_WORTH_THREADS = 2**21
"""Threads gain nothing on data with fewer entries than this."""


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def threads_for(data: PreparedData | None) -> contextlib.AbstractContextManager[Any]:
    """BLAS threads wait for each other in a busy loop. Without free cores, that costs tenfold."""
    is_small = data is None or data.n * data.p < _WORTH_THREADS
    if is_small or psutil.getloadavg()[0] >= (psutil.cpu_count() or 1) + 1:
        limit: contextlib.AbstractContextManager[Any] = _controller().limit(
            limits=1, user_api="blas"
        )
        return limit
    return contextlib.nullcontext()
