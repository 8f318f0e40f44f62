"""The files that a command will write, vetted before it does any work."""

from collections.abc import Iterable
from pathlib import Path

from pca_conformance.errors import InputError


def vet(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """A slip of the hand must not put a report in place of someone's data or code."""
    # `book.xlsx:Sheet2` and `mine.py:pca` name a file too.
    names = [part for name in filter(None, inputs) for part in (name, name.rpartition(":")[0])]
    taken = {Path(name).resolve() for name in names if name and len(name) < 4096}
    for name in filter(None, outputs):
        path = Path(name)
        if path.is_dir():
            raise InputError(f"{name}: is a folder; name a file to write")
        if path.resolve() in taken and not path.is_char_device() and not path.is_fifo():
            raise InputError(f"{name}: this run already uses that file; write to another")
        taken.add(path.resolve())
