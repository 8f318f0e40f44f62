"""The Python worker: `python -m pca_conformance.workers.serve INSTRUCTIONS.json`."""

import importlib
import json
import os
import pickle
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from pca_conformance.core.documents import suggestion
from pca_conformance.core.errors import InputError
from pca_conformance.workers.inprocess import InProcess, describe_error
from pca_conformance.workers.launching import LoadInstructions
from pca_conformance.workers.messages import Handshake, Question, encode, reply_to


def _import(instructions: LoadInstructions) -> ModuleType:
    if instructions.kind == "module":
        return importlib.import_module(instructions.place)
    # The module gets a name of its own, so that a file called numpy.py can still import NumPy.
    module = sys.modules["_implementation"] = ModuleType("_implementation")
    module.__file__ = instructions.place
    code = compile(Path(instructions.place).read_bytes(), instructions.place, "exec")
    exec(code, vars(module))
    return module


def load(instructions: LoadInstructions) -> tuple[Any, dict[str, str]]:
    """Return the function or class, and the versions that its module lists in `VERSIONS`."""
    try:
        if instructions.kind == "pickle":
            return pickle.loads(Path(instructions.place).read_bytes()), {}
        module = _import(instructions)
    except (Exception, SystemExit) as error:
        raise InputError(f"it cannot be imported: {describe_error(error)}") from None
    try:
        target = reduce(getattr, instructions.name.split("."), module)
    except AttributeError:
        names = [k for k, v in vars(module).items() if callable(v) and not k.startswith("_")]
        hint = suggestion(instructions.name, names[:40]) if names else ""
        raise InputError(
            f"there is no {instructions.name!r} in {instructions.place}{hint}"
        ) from None
    return target, getattr(module, "VERSIONS", {}) if instructions.builtin else {}


def _start(instructions: LoadInstructions) -> tuple[InProcess | None, Handshake]:
    try:
        libraries = {name: importlib.import_module(name) for name in instructions.modules}
    except Exception as error:
        cure = f"a library that it needs is broken; install it again: {describe_error(error)}"
        return None, Handshake(protocol=1, unavailable=cure)
    versions = {name: str(getattr(each, "__version__", "")) for name, each in libraries.items()}
    try:
        target, stated = load(instructions)
        implementation = InProcess(target, instructions.name)
        profile = implementation.start()
    except InputError as error:
        return None, Handshake(protocol=1, error=str(error).removeprefix(f"{instructions.name}: "))
    versions = stated | versions
    return implementation, Handshake(
        protocol=1,
        version=next(iter(versions.values()), ""),
        keywords=tuple(profile.keywords),
        versions=versions | dict(profile.versions),
        usage=dict(profile.usage),
    )


def main() -> None:
    instructions = msgspec.convert(json.loads(Path(sys.argv.pop()).read_bytes()), LoadInstructions)
    sys.path[:] = instructions.path
    # The pipes are moved, so that prints (from C too) go to standard error and input() gets EOF.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    implementation, handshake = _start(instructions)
    replies.write(encode(handshake))
    if implementation is None:
        return
    for line in requests:
        question = msgspec.json.decode(line, type=Question)
        reply = reply_to(question, implementation.ask(question.request()))
        replies.write(encode(reply))


if __name__ == "__main__":
    main()
