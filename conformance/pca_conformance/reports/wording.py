"""Words and figures that all the views share."""

from collections.abc import Iterable


def some(names: Iterable[str], shown: int = 3) -> str:
    """`a, b, c and 37 more`, each name once."""
    unique = list(dict.fromkeys(names))
    if len(unique) <= shown + 1:
        return ", ".join(unique)
    return f"{', '.join(unique[:shown])} and {len(unique) - shown} more"
