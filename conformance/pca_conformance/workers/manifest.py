"""A manifest says how to run an implementation, and which conventions it declares."""

import re
import shlex
from dataclasses import dataclass
from importlib import metadata, util
from pathlib import Path
from typing import Literal

from msgspec import Struct

from pca_conformance.core.documents import read_yaml, suggestion
from pca_conformance.core.errors import InputError, UnavailableError
from pca_conformance.core.request import KEYWORDS
from pca_conformance.workers.arrays import DType

Command = str | tuple[str | int | float, ...]
ADAPTERS = Path(__file__).parent.parent / "adapters"
LANGUAGES = {
    ".py": "python",
    ".jl": "julia",
    ".r": "r",
    ".m": "octave",
    ".js": "javascript",
    ".cjs": "javascript",
    ".mjs": "javascript",
}
# A Windows path starts with C:\, .\, ..\, {here}\ or \\server\. One whose backslashes are already
# doubled is left to the shell's rules.
_PATH_START = r"(?:[A-Za-z]:|\.\.?|\{here\}|\\\\[\w.-]+)\\(?!\\)"
_COMMAND_PART = re.compile(
    rf"""
      (?P<path> "{_PATH_START}[^"]*" | (?<![^\s=]){_PATH_START}[^\s"']* | \\[\w.] )
    | '[^']*'
    | "(?:\\.|[^"\\])*"
    | \\.
    """,
    re.VERBOSE | re.DOTALL,
)


class Manifest(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """An implementation to check: a command that speaks the protocol, or a function."""

    format: Literal[1] = 1
    about: str = ""
    method: str = ""
    language: str = ""
    version: str | float = ""
    command: Command = ()
    function: str = ""
    mode: Literal["persistent", "one-shot"] = "persistent"
    build: Command = ()
    dtypes: tuple[DType, ...] = ("float64",)
    order: Literal["C", "F", "any"] = "C"
    keywords: tuple[str, ...] | None = None
    conventions: tuple[str, ...] = ()
    formulas: dict[str, str] = {}
    toolchain: Literal["julia", "r", "octave", "node"] | None = None
    conda: tuple[str, ...] = ()
    julia_packages: tuple[str, ...] = ()
    npm: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    extra: str = ""
    env: dict[str, str | int | float] = {}

    def __post_init__(self) -> None:
        if bool(split_command(self.command)) == bool(self.function):
            raise ValueError("give either `command` or `function`")
        if self.function and not all(self.target):
            raise ValueError(f"function: expected FILE:NAME or MODULE:NAME, got {self.function!r}")
        if self.function and self.mode == "one-shot":
            raise ValueError("mode: one-shot is for a `command`, not a `function`")
        if self.conda and not self.toolchain and self.file_language in (None, "python"):
            raise ValueError("conda: its packages are fetched with a `toolchain`, so name one")
        if self.julia_packages and "julia" not in (self.toolchain, self.file_language):
            raise ValueError("julia_packages: it needs a .jl function, or `toolchain: julia`")
        split_command(self.build)  # an open quote is a ValueError
        check_keywords(self.keywords or ())

    @property
    def target(self) -> tuple[str, str]:
        """The function's file or module, and its name."""
        place, _, name = self.function.rpartition(":")
        return place, name

    @property
    def file_language(self) -> str | None:
        """The language of the function's file; None for a command or a Python module."""
        return LANGUAGES.get(Path(self.target[0]).suffix.lower())


@dataclass(frozen=True)
class Source:
    """A manifest, and where it came from."""

    name: str
    manifest: Manifest
    folder: Path
    """The folder from which the manifest's relative paths start."""
    ledger: Path | None = None
    pickled: bytes | None = None
    """A Python object, which takes the place of the manifest's function."""

    @property
    def builtin(self) -> bool:
        return self.folder == ADAPTERS

    @property
    def loop(self) -> "Source | None":
        """The program that serves a function of a language other than Python."""
        language = self.manifest.file_language
        if language in (None, "python"):
            return None
        return load(language, ADAPTERS / "loops" / f"{language}.yaml")

    @property
    def program(self) -> Manifest:
        """The manifest that says what is run, and which arrays it reads."""
        return (self.loop or self).manifest

    @property
    def language(self) -> str:
        manifest = self.manifest
        by_file = manifest.function and (manifest.file_language or "python")
        by_toolchain = "javascript" if manifest.toolchain == "node" else manifest.toolchain
        return manifest.language or by_file or by_toolchain or ""


def split_command(command: Command) -> list[str]:
    """Split a line as a POSIX shell would, except that Windows paths keep their backslashes."""
    if not isinstance(command, str):
        return [str(word) for word in command]
    return shlex.split(_COMMAND_PART.sub(_escape_path, command))


def _escape_path(part: re.Match[str]) -> str:
    return part[0].replace("\\", "\\\\") if part["path"] else part[0]


def check_keywords(keywords: tuple[str, ...]) -> None:
    for keyword in keywords:
        if keyword not in KEYWORDS:
            raise ValueError(f"unknown keyword {keyword!r}{suggestion(keyword, list(KEYWORDS))}")


def load(name: str, path: Path, ledger: Path | None = None) -> Source:
    shipped = ledger if ledger and ledger.is_file() else None
    return Source(name, read_yaml(path, Manifest), path.absolute().parent, shipped)


def builtins() -> list[str]:
    return sorted(path.stem for path in ADAPTERS.glob("*.yaml") if "." not in path.stem)


def builtin(name: str) -> Source:
    ledger = "julia" if name == "juliacall" else name  # one module, by two routes
    return load(name, ADAPTERS / f"{name}.yaml", ADAPTERS / f"{ledger}.known.yaml")


def entry_points() -> dict[str, metadata.EntryPoint]:
    found = metadata.entry_points(group="pca_conformance.implementations")
    return {point.name: point for point in found}


def registered(point: metadata.EntryPoint) -> Source:
    """Read another package's entry point, `module:name` or `package:manifest.yaml`."""
    if not point.attr:
        raise InputError(f"{point.name}: its entry point {point.value!r} is not MODULE:NAME")
    if not point.attr.endswith(".yaml"):
        manifest = Manifest(function=f"{point.module}:{point.attr}", about=point.value)
        return Source(point.name, manifest, Path.cwd())
    top, *below = point.module.split(".")
    package = util.find_spec(top)
    if not package or not package.submodule_search_locations:
        raise UnavailableError(f"{point.name}: the package {top} is missing; install it again")
    path = Path(next(iter(package.submodule_search_locations)), *below, point.attr)
    return load(point.name, path, path.with_suffix(".known.yaml"))
