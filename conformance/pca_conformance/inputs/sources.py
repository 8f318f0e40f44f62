"""Finds the source that the user names, and the tables in it."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pca_conformance.core import progress
from pca_conformance.core.documents import read_bytes, read_limited
from pca_conformance.core.errors import InputError
from pca_conformance.inputs import limits
from pca_conformance.inputs.formats.registry import find_format
from pca_conformance.inputs.formats.text import read_text
from pca_conformance.inputs.libraries import reading
from pca_conformance.inputs.lines import decoded
from pca_conformance.inputs.messages import escaped
from pca_conformance.inputs.stores import Part

_STANDARD_INPUT = Path("-")


class Location(NamedTuple):
    path: Path
    member: str | None
    """This is what follows the colon in `results.mat:coeff`."""

    @property
    def name(self) -> str:
        """Returns the name that messages use."""
        return "standard input" if self.path == _STANDARD_INPUT else str(self.path)


def locate(source: str | os.PathLike[str]) -> Location | None:
    if source == "-":
        return Location(_STANDARD_INPUT, None)
    text = os.fspath(source)
    file, _, member = text.rpartition(":")
    for name, part in ((text, None), (file, member)):
        # Unlike Path.exists, this takes numbers typed in place, however long, for no file.
        if os.path.exists(name := os.path.expanduser(name)):  # noqa: PTH110, PTH111
            path = Path(name)
            if path == _STANDARD_INPUT:  # ./- is a file of that name
                path = path.absolute()
            return Location(path, part)
    return None


def _read_standard_input(name: str) -> bytes:
    if sys.stdin is None:
        raise InputError(f"{name}: it is closed")
    with reading(name, "text"):
        content = read_limited(name, sys.stdin.buffer, limits.TEXT_BYTES)
    if not content:
        raise InputError(f"{name}: it is empty; note that only one file of a command can be -")
    return content


def _opener(location: Location) -> Callable[[], BinaryIO]:
    """Returns a function that opens a text again and again. Only a large file is left on disk."""
    path = location.path
    if path == _STANDARD_INPUT:
        return partial(io.BytesIO, _read_standard_input(location.name))
    if path.is_file() and limits.CONSOLE_BYTES < path.stat().st_size <= limits.TEXT_BYTES:
        return lambda: path.open("rb")
    return partial(io.BytesIO, read_bytes(path, limits.TEXT_BYTES))


def open_parts(location: Location, *, results: bool) -> list[Part]:
    """Returns the tables of a file, a folder or standard input, without reading them yet."""
    path, name = location.path, location.name
    progress.say(f"Reading {escaped(name)}")
    if path != _STANDARD_INPUT and (file_format := find_format(path)):
        return file_format.read(path)
    return read_text(name, decoded(name, _opener(location)), results=results)


def choose(name: str, titles: Sequence[str], member: str | None) -> int:
    """Returns the position of the table that `member` names, or of the only table."""
    if not titles:
        raise InputError(f"{name}: no numbers found")
    listing = ", ".join(repr(title[:40]) for title in titles[:12])
    if member is None:
        if len(titles) == 1:
            return 0
        if not all(titles) or len(set(titles)) < len(titles):
            raise InputError(f"{name}: holds {len(titles)} tables ({listing}); keep only one")
        raise InputError(f"{name}: holds {listing}; name one, as in {name}:{titles[0]}")
    for fold in (str, str.casefold):
        if fold(member) in (folded := [fold(title) for title in titles]):
            return folded.index(fold(member))
    held = f"; it holds {listing}" if any(titles) else ""
    raise InputError(f"{name}: has no table of numbers named {member!r}{held}")
