"""Reads the lines of a text, some at a time, without the marks that carry no meaning."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO, TextIO

from pca_conformance.inputs import limits
from pca_conformance.inputs.libraries import reading
from pca_conformance.inputs.table import HEAD_ROWS

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
"""A few names are too little to tell one code page from another, so only one is listed."""
_ENCODING_SAMPLE_BYTES = 2 * limits.MB
# Code fences, Excel's hint at the separator, and the rule under a Markdown or aligned header.
_DECORATION = re.compile(r"\s*+(```\w*|\"?sep=.\"?|[|:+ ]*+[-=─┼]{3}[-=─┼|:+ ]*+)\s*")
_LAST_LINES = 3
"""Decorations are sought among the first lines, and among this many of the last."""
_COLOR = re.compile(r"\x1b\[[\d;]*m")
_PERCENT = re.compile(r"(?<=\d) ?%")
_DESCRIBED = re.compile(r"^count\b", re.MULTILINE)  # pandas names the quartiles 25%, 50% and 75%
_KIND = "text in UTF-8, UTF-16 or Windows-1252"


def _encoding(sample: bytes) -> str:
    if sample.isascii() and b"\0" not in sample:  # This spares loading chardet's 30 MB of models.
        return "utf-8"
    import chardet

    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_ENCODING_SAMPLE_BYTES)
    return found["encoding"] or "utf-8"


def decoded(name: str, open_bytes: Callable[[], BinaryIO]) -> Callable[[], TextIO]:
    """Returns a function that opens the text. Its first part beyond ASCII shows the encoding."""
    with reading(name, _KIND), open_bytes() as file:
        parts = iter(partial(file.read, _ENCODING_SAMPLE_BYTES), b"")
        first = next(parts, b"")
        encoding = _encoding(next((p for p in chain([first], parts) if not p.isascii()), first))
    return lambda: io.TextIOWrapper(open_bytes(), encoding)


def split_lines(text: str) -> list[str]:
    """pandas writes a lone missing value as "", which is not a blank row."""
    return ["NaN" if line == '""' else line for line in text.split("\n")]


def _undecorated(lines: list[str]) -> list[str]:
    return ["" if _DECORATION.fullmatch(line) else line for line in lines]


class Text:
    """A text whose lines can be gone through more than once. In `results`, 72.96% is 0.7296."""

    def __init__(self, name: str, open_text: Callable[[], TextIO], *, results: bool) -> None:
        self.name, self._open = name, open_text
        with reading(name, _KIND), open_text() as file:
            start = file.read(limits.CONSOLE_BYTES + 1)
        self._reads_percent = results and not _DESCRIBED.search(start)
        self.whole = self._cleaned(start) if len(start) <= limits.CONSOLE_BYTES else None
        """This is all of the text, or None if it is large."""

    def _cleaned(self, text: str) -> str:
        if self._reads_percent and "%" in text:
            text = _PERCENT.sub("e-2", text)
        if "\x1b" in text:
            text = _COLOR.sub("", text)
        if not text.isascii():
            text = text.replace("\xa0", " ").replace("\u202f", " ")
        return text

    def batches(self) -> Iterator[list[str]]:
        held, count = [""], 0
        with reading(self.name, _KIND), self._open() as file:
            while text := file.read(limits.BATCH_CHARACTERS) + file.readline():
                # The last line so far is the empty one after a line end.
                lines = held[:-1] + split_lines(self._cleaned(text))
                head = max(0, HEAD_ROWS - count)
                lines[:head] = _undecorated(lines[:head])
                lines, held = lines[:-_LAST_LINES], lines[-_LAST_LINES:]
                count += len(lines)
                if lines:
                    yield lines
        yield _undecorated(held)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self.batches())


class Cursor:
    """A place in a text, from which one line or the rest of its batch can be taken."""

    def __init__(self, text: Text) -> None:
        self._batches, self._waiting = text.batches(), deque[str]()
        self.count = 0
        """This many lines have been taken."""

    def __iter__(self) -> Iterator[str]:
        while self.waiting():
            self.count += 1
            yield self._waiting.popleft()

    def waiting(self) -> deque[str]:
        """Returns the rest of the batch, without taking it. It is empty at the end of the text."""
        if not self._waiting:
            self._waiting.extend(next(self._batches, ()))
        return self._waiting

    def skip_batch(self) -> None:
        self.count += len(self._waiting)
        self._waiting.clear()
