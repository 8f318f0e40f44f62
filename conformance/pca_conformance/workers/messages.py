"""The protocol's three messages, and the folder that holds their arrays."""

import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from pca_conformance.core.request import Answer, Options, Request, is_unnamed
from pca_conformance.workers import arrays
from pca_conformance.workers.arrays import ArrayFile, Matrix
from pca_conformance.workers.manifest import Manifest
from pca_conformance.workers.values import check_names, keyword_values

PROTOCOL_KEY = b'"protocol"'
INPUT_MTIME_NS = 10**18
"""Input files are given this modification time, so that any write to them shows."""


class Message(Struct, kw_only=True, omit_defaults=True):
    protocol: Literal[1]


class Handshake(Message, kw_only=True):
    version: str = ""
    language: str = ""
    keywords: tuple[str, ...] = ()
    conventions: tuple[str, ...] = ()
    versions: dict[str, str] = {}
    usage: dict[str, str] = {}
    error: str | None = None
    unavailable: str | None = None


class Question(Message, kw_only=True):
    id: int
    folder: str
    data: ArrayFile
    options: dict[str, Any]
    quantities: tuple[str, ...]
    new_rows: ArrayFile | None = None
    method: str = "pca"

    def request(self) -> Request:
        folder, array = Path(self.folder), self.data
        data: Matrix = arrays.FileStream(folder, array)
        if array.hint != "large":
            mapped = array.map(folder)
            data = arrays.strided_copy(mapped) if array.hint == "strided" else mapped
        new_rows = self.new_rows.read(folder) if self.new_rows else None
        options = dict(self.options)
        labels = np.array(options.pop("labels")) if "labels" in options else None
        request = Request(
            self.method, {"data": data}, msgspec.convert(options, Options), self.quantities
        )
        return request.with_inputs(new_rows=new_rows, labels=labels)


class Reply(Message, kw_only=True):
    id: int | None = None
    values: dict[str, ArrayFile | float | None] | None = None
    refusal: str | None = None
    unsupported: str | None = None
    error: str | None = None
    conventions: tuple[str, ...] = ()
    note: str = ""
    mutated: bool = False
    seconds: float | None = None


M = TypeVar("M", bound=Message)


def encode(message: Message) -> bytes:
    """Encode a message as a line of UTF-8. A byte that is not valid UTF-8 becomes `?`."""
    text = json.dumps(msgspec.to_builtins(message), ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace") + b"\n"


def decode(line: bytes, shape: type[M]) -> M:
    """Decode the message at the end of a line. A stray print may have left text before it."""
    text = line.decode(errors="replace")
    before_key = text[: text.find(PROTOCOL_KEY.decode())]
    starts = [i for i, letter in enumerate(before_key) if letter == "{"]
    problem = "not a JSON object"
    for start in starts[-32:]:
        try:
            return msgspec.json.decode(text[start:], type=shape)
        except msgspec.ValidationError as error:
            problem = str(error)
        except (msgspec.DecodeError, RecursionError):
            continue
    raise ValueError(f"{problem}: {text.strip()[:120]!r}")


class Exchange:
    """One folder, through which requests go to a program and its answers come back."""

    def __init__(self, folder: Path, program: Manifest) -> None:
        self.folder = folder
        self._program = program
        self._inputs: list[Path] = []
        self._stream: Matrix | None = None
        self._count = 0

    def write_request(self, request: Request, keywords: Collection[str]) -> Question:
        self.folder.mkdir(exist_ok=True)
        # An array is written each time, since its owner may have changed it and a check would cost
        # as much. A Stream is written once, since it is slow to produce and cannot change.
        same = self._stream is request.data and not self._overwritten()
        self._stream, self._inputs = None, []
        data = self._write_array("data.bin", request.data, write=not same)
        if data.hint == "large":
            self._stream = request.data
        options = {
            name: value
            for name, value in keyword_values(request).items()
            if name in keywords and value is not None
        }
        new_rows = options.pop("new_rows", None)
        if "labels" in options:
            options["labels"] = options["labels"].tolist()
        self._count += 1
        return Question(
            protocol=1,
            id=self._count,
            folder=self.folder.absolute().as_posix(),
            data=data,
            options=options,
            method=request.method,
            quantities=request.quantities,
            new_rows=None if new_rows is None else self._write_array("new_rows.bin", new_rows),
        )

    def store(self, question: Question) -> None:
        (self.folder / "request.json").write_bytes(encode(question))

    def _write_array(self, file: str, x: Matrix, write: bool = True) -> ArrayFile:
        array = arrays.describe(file, x, self._program.dtypes, self._program.order)
        if write:
            arrays.write(self.folder, array, x)
            os.utime(self.folder / file, ns=(INPUT_MTIME_NS, INPUT_MTIME_NS))
        self._inputs.append(self.folder / file)
        return array

    def _overwritten(self) -> bool:
        return any(
            not path.exists() or path.stat().st_mtime_ns != INPUT_MTIME_NS for path in self._inputs
        )

    def read_answer(self, reply: Reply, quantities: Collection[str], seconds: float) -> Answer:
        """Read the arrays that a reply names. A malformed reply raises ValueError."""
        reasons = (reply.refusal, reply.unsupported, reply.error)
        if reply.values is None and not any(reasons):
            raise ValueError("it has neither `values` nor `refusal`")
        given = {} if any(reasons) else reply.values or {}
        check_names(given)
        values = {
            name: np.asarray(
                value.read(self.folder) if isinstance(value, ArrayFile) else value, np.float64
            )
            for name, value in given.items()
            if (name in quantities or is_unnamed(name)) and value is not None
        }
        return Answer(
            values,
            refusal=reply.refusal or None,
            unsupported=reply.unsupported or None,
            error=reply.error or None,
            conventions=reply.conventions,
            note=reply.note,
            mutated=reply.mutated or self._overwritten(),
            seconds=seconds if reply.seconds is None else reply.seconds,
        )

    def remove_answer_files(self) -> None:
        """Remove an answer's files, so that they are not mistaken for those of the next."""
        for path in self.folder.glob("*"):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            elif path not in self._inputs:
                path.unlink(missing_ok=True)


def reply_to(question: Question, answer: Answer) -> Reply:
    """Write an answer's arrays, and return the reply that names them."""
    files = {
        name: arrays.describe(f"answer-{at}.bin", x)
        for at, (name, x) in enumerate(answer.values.items())
    }
    for name, array in files.items():
        arrays.write(Path(question.folder), array, answer.values[name])
    fields: dict[str, Any] = vars(answer) | {"values": files}
    return Reply(protocol=1, id=question.id, **fields)
