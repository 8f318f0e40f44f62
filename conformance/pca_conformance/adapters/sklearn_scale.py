"""scikit-learn's scale(), which does not share StandardScaler's arithmetic."""

from typing import Any

from sklearn.preprocessing import scale


def standardize(x: Any) -> dict[str, Any]:
    return {"z": scale(x)}
