"""`pca-conformance explain`."""

from argparse import Namespace
from pathlib import Path

import msgspec

from pca_conformance import explaining
from pca_conformance.cli import outputs
from pca_conformance.documents import write_atomically
from pca_conformance.errors import InputError
from pca_conformance.reports import terminal
from pca_conformance.reports.explanation import Contrast, Explanation

_SHARED = ("ddof", "scale", "scale_ddof", "whiten", "variance_fraction", "columns", "dask")


def explain(arguments: Namespace) -> int:
    sides = arguments.sides or [{}]
    outputs.vet([arguments.json], [arguments.data, *(v for side in sides for v in side.values())])
    shared = {key: getattr(arguments, key) for key in _SHARED}
    shared["declare"] = arguments.declare or ()
    told: Explanation | Contrast
    if len(sides) == 1:
        told = explaining.explain(arguments.data, **sides[0], **shared)
    else:
        named = {side.pop("name", f"result {at + 1}"): side for at, side in enumerate(sides)}
        if len(named) != len(sides):
            raise InputError("the two results need different names")
        told = explaining.compare(arguments.data, named, **shared)
    if arguments.json:
        write_atomically(
            Path(arguments.json), msgspec.json.format(msgspec.json.encode(told)) + b"\n"
        )
    terminal.show(told.lines())
    return 0 if told.verdict == "match" else 1
