"""Finding the implementation that a name, a file or a Python object stands for."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pca_conformance.core.documents import suggestion
from pca_conformance.core.errors import InputError
from pca_conformance.core.request import Answer, Implementation, Profile, Request
from pca_conformance.implementations.reference import Reference
from pca_conformance.workers import manifest
from pca_conformance.workers.launching import from_object
from pca_conformance.workers.manifest import LANGUAGES, Manifest, Source
from pca_conformance.workers.worker import Worker


def resolve(
    spec: str | Callable[..., Any], *, timeout: float = 60, method: str = "pca"
) -> Implementation:
    """`spec` is a name, `file:function`, `module:function`, a manifest, a function or a class.

    Nothing is run or fetched before `start`. `timeout` is in seconds per request. For another
    method, a name such as `sklearn` stands for that library's adapter of the method.
    """
    if not timeout > 0:
        raise InputError(f"the timeout must be a positive number of seconds, got {timeout}")
    if not isinstance(spec, str):
        return Worker(from_object(spec, getattr(spec, "__name__", type(spec).__name__)), timeout)
    if spec == "reference":
        return Reference(method)
    source = find(f"{spec}-{method}" if f"{spec}-{method}" in manifest.builtins() else spec)
    own = source.manifest.method or ("pca" if source.builtin else method)
    if own != method:
        raise InputError(f"{spec}: it computes {own}, and not {method}; give --method {own}")
    if source.manifest.file_language and not source.manifest.build:
        file = source.manifest.target[0]
        if not (source.folder / file).is_file():
            raise InputError(f"{spec}: there is no file {file}")
    return Worker(source, timeout)


def find(spec: str) -> Source:
    if spec in manifest.builtins():
        return manifest.builtin(spec)
    path = Path(spec)
    if path.suffix.lower() in (".yaml", ".yml"):
        return manifest.load(spec, path)
    place, _, name = spec.rpartition(":")
    is_module = all(part.isidentifier() for part in place.split("."))
    if name and (is_module or Path(place).suffix.lower() in LANGUAGES) and not path.is_file():
        return Source(spec, Manifest(function=spec), Path.cwd())
    if Path(file := spec.rstrip(":")).suffix.lower() in LANGUAGES:
        raise InputError(f"{spec}: name the function too, as in {file}:pca")
    points = manifest.entry_points()
    if spec in points:
        return manifest.registered(points[spec])
    if place or path.is_file():
        raise InputError(
            f"{spec}: expected FILE:NAME with a {', '.join(LANGUAGES)} file, or a YAML manifest"
        )
    names = ["reference", *manifest.builtins(), *points]
    raise InputError(f"unknown implementation {spec!r}{suggestion(spec, names)}")


class _JuliaWithFallback:
    """Julia runs through juliacall if that can start, and otherwise in a plain process."""

    def __init__(self, timeout: float) -> None:
        self._juliacall = resolve("juliacall", timeout=timeout)
        self._route = self._plain = resolve("julia", timeout=timeout)
        self._profile: Profile | None = None
        self.name, self.ledger = self._plain.name, self._plain.ledger

    def start(self) -> Profile:
        if self._profile is None:
            try:
                self._profile = self._juliacall.start()
                self._route = self._juliacall
                self.name, self.ledger = self._route.name, self._route.ledger
            except InputError as error:
                notice = f"Julia runs in a plain process, with the same results. {error}"
                self._profile = replace(self._plain.start(), notice=notice)
        return self._profile

    def ask(self, request: Request) -> Answer:
        self.start()
        return self._route.ask(request)

    def keep(self, request: Request, folder: Path) -> str:
        self.start()
        return self._route.keep(request, folder)

    def script(self, request: Request, remarks: list[str]) -> tuple[str, str] | None:
        return None  # Its code is a module of this package.

    def close(self) -> None:
        self._plain.close()  # first, or an interrupted start would fall back on it
        self._juliacall.close()


def defaults(*, timeout: float = 60, method: str = "pca") -> list[Implementation]:
    """Return the implementations of a default run: the reference, scikit-learn and Julia."""
    if method != "pca":
        names = [name for name in ("sklearn", "julia") if f"{name}-{method}" in manifest.builtins()]
        return [resolve(name, timeout=timeout, method=method) for name in ["reference", *names]]
    return [Reference(), resolve("sklearn", timeout=timeout), _JuliaWithFallback(timeout)]
