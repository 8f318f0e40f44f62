"""A DataFrame's moments. pandas has no PCA."""

from typing import Any

import pandas as pd


def moments(x: Any, *, quantities: tuple[str, ...], ddof: int) -> dict[str, Any]:
    frame = pd.DataFrame(x)
    mean, std = frame.mean(), frame.std(ddof=ddof)
    return {
        "mean": mean,
        "variance": frame.var(ddof=ddof),
        "std": std,
        "z": (frame - mean) / std if "z" in quantities else None,
        "covariance": frame.cov(ddof=ddof) if "covariance" in quantities else None,
    }
