"""Listing the implementations that have names, and installing what they need."""

import contextlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata

from pca_conformance.core.errors import InputError, UnavailableError
from pca_conformance.implementations.resolving import defaults, find, resolve
from pca_conformance.toolchains import cache, julia, programs
from pca_conformance.workers import manifest
from pca_conformance.workers.launching import missing_modules
from pca_conformance.workers.manifest import Source

DISTRIBUTIONS = {
    "sklearn": ["scikit-learn"],
    "cv2": ["opencv-python-headless", "opencv-python"],
    "faiss": ["faiss-cpu", "faiss-gpu", "faiss"],
}


@dataclass(frozen=True)
class CatalogEntry:
    name: str
    language: str
    about: str
    ready: bool
    status: str
    """Its version or its path if it is ready, and otherwise how to make it ready."""
    conventions: tuple[str, ...] = ()


def _version(module: str) -> str:
    for name in DISTRIBUTIONS.get(module, [module]):
        with contextlib.suppress(metadata.PackageNotFoundError):
            return metadata.version(name)
    return "installed"


def _status(source: Source) -> str:
    """Return the version or the path, or raise UnavailableError with what is missing."""
    if cure := missing_modules(source.manifest):
        raise UnavailableError(cure)
    status = next(map(_version, source.manifest.modules), "")
    cure = f"pca-conformance setup {source.name}"
    if name := source.program.toolchain:
        toolchain, conda = programs.TOOLCHAINS[name], source.manifest.conda
        if not (tool := programs.find(name, conda)):
            raise UnavailableError(f"needs {toolchain.title_with(conda)}: {cure}")
        packages = source.manifest.julia_packages
        if packages and not cache.is_ready(julia.packages_name(packages, tool)):
            title = julia.packages_title(packages)
            raise UnavailableError(f"needs {title}, unless your Julia project has them: {cure}")
        if name == "julia" and source.program.function and not julia.juliacall_ready(tool):
            raise UnavailableError(julia.juliacall_problem(tool) or f"needs PythonCall.jl: {cure}")
        pattern = f"conda-meta/{toolchain.conda_package.partition('>')[0]}-[0-9]*.json"
        records = cache.folder(programs.install_name(name, conda)).glob(pattern) if tool.env else ()
        versions = (f"{toolchain.title} {record.name.split('-')[-2]}" for record in records)
        status = status or next(versions, tool.executable)
    if packages := source.manifest.npm:
        status = ", ".join(packages)
        if not cache.is_ready(programs.npm_name(packages)):
            raise UnavailableError(f"needs {status}: {cure}")
    return status or "installed"


def _entry(source: Source) -> CatalogEntry:
    try:
        ready, status = True, _status(source)
    except UnavailableError as error:
        ready, status = False, str(error)
    about, conventions = source.manifest.about, source.manifest.conventions
    return CatalogEntry(source.name, source.language, about, ready, status, conventions)


def catalogue() -> list[CatalogEntry]:
    """List every implementation that has a name, without starting or fetching anything."""
    about = "pca_reference, on NumPy alone"
    entries = [CatalogEntry("reference", "python", about, True, _version("pca-conformance"))]
    entries += [_entry(manifest.builtin(name)) for name in manifest.builtins()]
    taken = {entry.name for entry in entries}
    for name, point in sorted(manifest.entry_points().items()):
        if name not in taken:
            try:
                entries.append(_entry(manifest.registered(point)))
            except InputError as error:  # one broken package does not hide the others
                entries.append(CatalogEntry(name, "", point.value, False, str(error)))
    return entries


def _method_of(name: str) -> str:
    return "pca" if name == "reference" else find(name).manifest.method or "pca"


def setup(names: Sequence[str]) -> None:
    """Install and start these implementations, or the defaults. Failed downloads are retried."""
    implementations = [resolve(name, method=_method_of(name)) for name in names] or defaults()
    cache.forget_failures()
    for implementation in implementations:
        with contextlib.closing(implementation):
            if notice := implementation.start().notice:
                print(notice, file=sys.stderr)
