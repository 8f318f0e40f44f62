"""Running an implementation in a process of its own, so that a crash costs only one case."""

import math
import time
from pathlib import Path

import msgspec

from pca_conformance.core.documents import read_bytes
from pca_conformance.core.errors import InputError, UnavailableError
from pca_conformance.core.request import Answer, Profile, Request
from pca_conformance.methods.pca.catalog import MOMENTS
from pca_conformance.toolchains.commands import ProcessError
from pca_conformance.workers.disk import check_folder_name, check_room
from pca_conformance.workers.launching import Launch, array_format, prepare
from pca_conformance.workers.manifest import Source, check_keywords
from pca_conformance.workers.memory import MemoryWatch, is_wide, out_of_range
from pca_conformance.workers.messages import Exchange, Handshake, Question, Reply, decode
from pca_conformance.workers.process import LINE_BYTES, Process, Workspace
from pca_conformance.workers.reproducers import keep
from pca_conformance.workers.standalone import script

START_SECONDS = 120
"""Start-up may take this long on top of the timeout, since a runtime may have much to compile."""


class Worker:
    def __init__(self, source: Source, timeout: float) -> None:
        self.name = source.name
        self.ledger = source.ledger
        self._source = source
        self._timeout = timeout
        self._one_shot = source.manifest.mode == "one-shot"
        self._workspace = Workspace()
        self._process: Process | None = None
        self._profile: Profile | None = None
        self._cannot_start: InputError | None = None
        self._launch: Launch
        self._exchange: Exchange
        self._too_wide: dict[bool, int] = {}
        """The least p at which memory ran out, for moments alone (True) and for a PCA (False)."""

    def start(self) -> Profile:
        if self._profile:
            return self._profile
        if self._cannot_start:
            raise self._cannot_start
        check_folder_name()
        manifest = self._source.manifest
        try:
            self._launch = prepare(self._source, self._workspace)
            folder = self._workspace.folder / "request"
            self._exchange = Exchange(folder, array_format(self._source))
            handshake = Handshake(protocol=1) if self._one_shot else self._start_process()
        except (ProcessError, InputError, OSError) as error:
            self.close()
            if isinstance(error, OSError):
                check_room(str(error))
            unavailable = self._source.builtin or isinstance(error, UnavailableError)
            kind = UnavailableError if unavailable else InputError
            self._cannot_start = kind(f"{self.name}: {' '.join(str(error).split())}")
            raise self._cannot_start from None
        keywords = handshake.keywords if manifest.keywords is None else manifest.keywords
        self._profile = Profile(
            version=handshake.version or str(manifest.version),
            language=self._source.language or handshake.language,
            keywords=frozenset(keywords),
            conventions=tuple(dict.fromkeys(manifest.conventions + handshake.conventions)),
            versions=handshake.versions,
            formulas=manifest.formulas,
            usage=handshake.usage,
        )
        return self._profile

    def _spawn(self, *arguments: str) -> Process:
        launch = self._launch
        self._process = self._workspace.spawn([*launch.command, *arguments], launch.cwd, launch.env)
        return self._process

    def _stop(self) -> list[str]:
        """End the process, and return its last lines."""
        process, self._process = self._process, None
        if process is None:
            return []
        self._workspace.stop(process)
        return process.last_lines()

    def _start_process(self) -> Handshake:
        process = self._spawn()
        try:
            handshake = decode(process.receive(START_SECONDS + self._timeout), Handshake)
            check_keywords(handshake.keywords)
        except (ProcessError, ValueError) as error:
            self._stop()
            raise ProcessError(
                f"it sent no valid handshake: {error}{process.error_summary()}"
            ) from None
        if handshake.unavailable:
            raise UnavailableError(handshake.unavailable)
        if handshake.error:
            raise InputError(handshake.error)
        return handshake

    def ask(self, request: Request) -> Answer:
        keywords = self.start().keywords
        p, moments_only = request.data.shape[1], set(request.quantities) <= set(MOMENTS)
        if is_wide(request) and p >= self._too_wide.get(moments_only, math.inf):
            return Answer(unsupported=out_of_range(request))

        began = time.perf_counter()
        watch, failure = None, None
        try:
            self._workspace.check_open()
            self._exchange.remove_answer_files()
            question = self._exchange.write_request(request, keywords)
            process = self._process_for(question)
            began = time.perf_counter()
            watch = MemoryWatch(process, request, fresh=self._one_shot)
            reply = self._get_reply(process, question, watch)
            seconds = time.perf_counter() - began
            answer = self._exchange.read_answer(reply, request.quantities, seconds)
        except (ProcessError, OSError, ValueError) as error:
            if self._workspace.closed:
                self.close()  # again, for files that were being written meanwhile
                return Answer(error="was stopped")
            failure = error
            malformed = isinstance(error, ValueError) and watch
            lines = [f"bad answer: {error}" if malformed else str(error), *self._stop()]
            answer = Answer(error="\n".join(lines), seconds=time.perf_counter() - began)

        complaint = answer.refusal or answer.error or ""
        if complaint:
            check_room(complaint)
        too_large = watch and watch.caused_by_square_matrix(failure, complaint)
        if too_large or self._one_shot:
            self._stop()
        if too_large:
            if is_wide(request):
                self._too_wide[moments_only] = p
            return Answer(unsupported=out_of_range(request), seconds=answer.seconds)
        return answer

    def _process_for(self, question: Question) -> Process:
        if self._one_shot:
            self._exchange.store(question)
            process = self._spawn(question.folder)
            process.close_input()
            return process
        if self._process is None:
            self._start_process()
        assert self._process
        return self._process

    def _get_reply(self, process: Process, question: Question, watch: MemoryWatch) -> Reply:
        if self._one_shot:
            process.finish(self._timeout, watch)
            path = self._exchange.folder / "answer.json"
            if not path.is_file():
                raise ProcessError("it exited without writing answer.json")
            return decode(read_bytes(path, LINE_BYTES), Reply)
        process.send(msgspec.json.encode(question))
        reply = decode(process.receive(self._timeout, watch), Reply)
        if reply.id != question.id:
            raise ValueError(f"its id is {reply.id}, but the request's was {question.id}")
        return reply

    def keep(self, request: Request, folder: Path) -> str:
        return keep(self._source, self.start().keywords, request, folder, self._timeout)

    def script(self, request: Request, remarks: list[str]) -> tuple[str, str] | None:
        return script(self._source, self.start(), request, remarks)

    def close(self) -> None:
        self._workspace.close()
