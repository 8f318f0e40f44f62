"""Recognizes the ways in which numbers and missing values are written."""

import re

DECIMAL = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?"
_PLAIN = re.compile(rf"{DECIMAL}|[-+]?(?:nan|inf|infinity)", re.IGNORECASE)
# Julia's Float32 and Fortran's double precision.
_OTHER_EXPONENT = re.compile(r"(?<=\.)(\d*)[fdD](?=[-+]?\d+$)|(?<=nan|inf)32$", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[, ']\d{3})+\.\d+")
_GROUPED_WHOLE = re.compile(r"[-+]?[1-9]\d{0,2}(?:[, ']\d{3})+")
_TWO_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3}){2,}")
_TYPOGRAPHY = str.maketrans("−–－．", "---.")
_SWAP_MARKS = str.maketrans(",.", ".,")
_MISSING = {"", "na", "n/a", "#n/a", "<na>", "null", "none", "missing", "nothing", ".", "?", "-"}


def number_text(text: str, decimal_comma: bool = False) -> str | None:
    """Returns the same digits in a form that `float` reads, or None if the text is no number."""
    text = text.strip()
    if decimal_comma:
        text = with_points(text)
    if _PLAIN.fullmatch(text):
        return text
    if _GROUPED.fullmatch(text):  # 1,683.5 can be read in only one way
        return re.sub("[, ']", "", text)
    text = _OTHER_EXPONENT.sub(
        lambda found: "" if found[1] is None else f"{found[1]}e", text.translate(_TYPOGRAPHY)
    )
    return text if _PLAIN.fullmatch(text) else None


def shows_thousands(text: str, decimal_comma: bool) -> bool:
    """Tells whether a mark can only separate thousands, as in 1,200.5 and 1,200,300."""
    text = with_points(text) if decimal_comma else text
    return bool(_GROUPED.fullmatch(text) or _TWO_GROUPS.fullmatch(text))


def without_thousands(text: str, decimal_comma: bool) -> str | None:
    """Returns the digits of a whole number such as 1,100, whose mark separates thousands."""
    text = with_points(text) if decimal_comma else text
    return re.sub("[, ']", "", text) if _GROUPED_WHOLE.fullmatch(text) else None


def with_points(text: str) -> str:
    """Swaps commas and points, so that 1.234 beside 1,5 is not misread as a decimal."""
    return text.translate(_SWAP_MARKS)


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def is_word(text: str) -> bool:
    """Tells whether the text is neither a number nor the mark of a missing value."""
    return not is_missing(text) and not is_number(text)


def any_number_text(text: str) -> str | None:
    return number_text(text) or (number_text(text, decimal_comma=True) if "," in text else None)


def is_number(text: str) -> bool:
    return any_number_text(text) is not None
