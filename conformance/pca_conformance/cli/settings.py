"""The `[tool.pca-conformance]` table of a project's pyproject.toml."""

import os
import tomllib
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, structs

from pca_conformance.core import documents
from pca_conformance.core.errors import InputError

_PATHS = ("data", "fixtures", "json", "junit", "html", "markdown", "baseline", "known", "keep")


class Settings(Struct, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    """Defaults for the options of `run`. None means that the table does not set it."""

    implementations: list[str] | None = None
    method: str | None = None
    k: str | None = None
    all: bool | None = None
    data: str | None = None
    columns: list[str] | None = None
    fixtures: str | None = None
    declare: list[str] | None = None
    timeout: Annotated[float, Meta(gt=0)] | None = None
    json: str | None = None
    junit: str | None = None
    html: str | None = None
    markdown: str | None = None
    baseline: str | None = None
    known: str | None = None
    keep: str | None = None


def read_settings(start: Path) -> Settings:
    """Read the settings of the nearest pyproject.toml, in the folder `start` or above it.

    Paths are written relative to that file, and returned as seen from the working directory.
    """
    start = start.resolve()
    for folder in (start, *start.parents):
        if (path := folder / "pyproject.toml").is_file():
            return _relocate(documents.validate(path, _table(path), Settings), folder)
    return Settings()


def _table(path: Path) -> object:
    try:
        tools = tomllib.loads(documents.read_bytes(path).decode("utf-8-sig")).get("tool")
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    if not isinstance(tools, dict):
        return {}
    if "pca_conformance" in tools:  # ignoring it would run the defaults, and pass
        raise InputError(f"{path}: write [tool.pca-conformance], not [tool.pca_conformance]")
    return tools.get("pca-conformance", {})


def _relocate(settings: Settings, folder: Path) -> Settings:
    if folder == Path.cwd():
        return settings
    root = Path(os.path.relpath(folder)) if Path.cwd().is_relative_to(folder) else folder
    moved: dict[str, object] = {
        key: str(root / value)
        for key in _PATHS
        if (value := getattr(settings, key)) and value != "-"
    }
    if settings.implementations:
        moved["implementations"] = [
            (root / spec).as_posix() if _names_file(spec, folder) else spec
            for spec in settings.implementations
        ]
    return structs.replace(settings, **moved)


def _names_file(spec: str, folder: Path) -> bool:
    """A manifest and `file:name` name a file. A built-in name and `module:name` do not."""
    file = Path(spec.rpartition(":")[0] or spec)
    return bool(file.suffix) and (folder / file).is_file()
