"""Turning a manifest into a command that is ready to run."""

import inspect
import json
import os
import shutil
import sys
import threading
from dataclasses import dataclass
from importlib import util
from pathlib import Path
from typing import Any, Literal

import msgspec

from pca_conformance.core.errors import InputError, UnavailableError
from pca_conformance.toolchains import julia, programs
from pca_conformance.toolchains.commands import ProcessError
from pca_conformance.workers import julia_first
from pca_conformance.workers.arrays import DTYPES
from pca_conformance.workers.manifest import Command, Manifest, Source, split_command
from pca_conformance.workers.process import Workspace

BUILD_SECONDS = 1800
THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_PICKLING = threading.Lock()


@dataclass(frozen=True)
class Launch:
    command: list[str]
    cwd: Path
    env: dict[str, str]


class LoadInstructions(msgspec.Struct):
    """What the Python worker is to load."""

    kind: Literal["file", "module", "pickle"]
    place: str
    name: str
    path: list[str]
    modules: tuple[str, ...]
    builtin: bool


def from_object(target: Any, name: str) -> Source:
    """Pickle a Python object for a worker, together with the path that finds its imports."""
    import cloudpickle

    # pytest can import a test module that no other process would find, so that is pickled whole.
    module = inspect.getmodule(target)
    top = module.__name__.partition(".")[0] if module else "__main__"
    finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
    by_value = top != "__main__" and not any(finder.find_spec(top, None) for finder in finders)
    with _PICKLING:
        if by_value:
            cloudpickle.register_pickle_by_value(module)
        try:
            pickled = cloudpickle.dumps(target)
        except Exception as error:
            raise InputError(f"{name} cannot be sent to a worker process: {error}") from None
        finally:
            if by_value:
                cloudpickle.unregister_pickle_by_value(module)
    path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    manifest = Manifest(function="pickle:target", env={"PYTHONPATH": path})
    return Source(name, manifest, Path.cwd(), pickled=pickled)


def array_format(source: Source) -> Manifest:
    """Return the manifest whose `dtypes` and `order` apply. Python takes the data as it is."""
    program = source.program
    if program.function:
        return msgspec.structs.replace(program, dtypes=DTYPES, order="any")
    return program


def missing_modules(manifest: Manifest) -> str:
    """Say how to install a Python module that is needed and missing, if there is one."""
    missing = [name for name in manifest.modules if not util.find_spec(name.partition(".")[0])]
    if not missing:
        return ""
    cure = f"pip install 'pca-conformance[{manifest.extra}]'" if manifest.extra else "install it"
    return f"it needs the Python module {missing[0]}; {cure}"


def prepare(source: Source, workspace: Workspace) -> Launch:
    """Fetch and build whatever the implementation needs, and return how to start it."""
    manifest, loop = source.manifest, source.loop
    program = loop or source
    if cure := missing_modules(manifest):
        raise UnavailableError(cure)

    env: dict[str, str] = {}
    if source.builtin and os.environ.keys().isdisjoint(THREAD_SETTINGS):
        # Built-ins run side by side, and are several times slower if BLAS threads wait for a core.
        env = dict.fromkeys(THREAD_SETTINGS, str(max(1, (os.cpu_count() or 1) // 3)))
    command = _expand(program.manifest.command, program.folder)
    if name := program.manifest.toolchain:
        tool = programs.provide(name, workspace, manifest.conda)
        env |= tool.env
        command = [tool.executable, *command[1:]]
        if name == "julia" and program.manifest.function:
            env |= julia.juliacall_environment(tool, workspace)
        if name == "julia" and (loop or source.builtin):
            env |= julia.module_environment(tool, workspace)
        if name == "julia" and manifest.julia_packages:
            env |= julia.packages_environment(manifest.julia_packages, tool, workspace)
    if manifest.npm:
        env |= programs.npm_environment(manifest.npm, workspace)
    for each in (program, source):
        for key, value in each.manifest.env.items():
            env[key] = str(value).replace("{here}", str(each.folder))

    if build := _expand(manifest.build, source.folder):
        try:
            workspace.run(_locate(build, source.folder, env), BUILD_SECONDS, source.folder, env)
        except ProcessError as failure:
            raise InputError(f"the build failed: {failure}") from None

    if loop:
        file, function = manifest.target
        command += [str(source.folder / file), function]
    elif manifest.function:
        instructions = load_instructions(source, workspace.folder)
        path = workspace.folder / "instructions.json"
        # Unlike msgspec, the json module keeps a path that is not UTF-8.
        path.write_text(json.dumps(msgspec.to_builtins(instructions)))
        command = [*_python_worker(manifest), str(path)]
    cwd = workspace.folder if source.builtin else source.folder
    return Launch(_locate(command, source.folder, env), cwd, env)


def _python_worker(manifest: Manifest) -> list[str]:
    python = [sys.executable, "-P", "-u", "-X", "faulthandler"]
    if "juliacall" in manifest.modules:
        return [*python, julia_first.__file__]
    return [*python, "-m", "pca_conformance.workers.serve"]


def _expand(command: Command, here: Path) -> list[str]:
    return [word.replace("{here}", str(here)) for word in split_command(command)]


def _locate(command: list[str], here: Path, env: dict[str, str]) -> list[str]:
    """Give the command's program its full path, because Windows would not look in `here`."""
    first, *rest = command
    is_path = Path(first).name != first
    found = shutil.which(str(here / first) if is_path else first, path=env.get("PATH"))
    if found:
        return [str(Path(found).absolute()), *rest]
    if not (here / first).is_file():
        raise UnavailableError(f"cannot find the program {first}; install it, or correct its path")
    cure = "make it executable, or name its interpreter" if is_path else f"write ./{first}"
    raise InputError(f"cannot run {first}; {cure}")


def load_instructions(source: Source, scratch: Path) -> LoadInstructions:
    place, name = source.manifest.target
    path = [str(Path(entry).absolute()) for entry in sys.path]
    kind: Literal["file", "module", "pickle"]
    if source.pickled:
        kind, place = "pickle", str(scratch / "target.pickle")
        Path(place).write_bytes(source.pickled)
        path = str(source.manifest.env["PYTHONPATH"]).split(os.pathsep)
    elif source.manifest.file_language:
        kind, place = "file", str(source.folder / place)
        if not source.builtin:  # last, so that a neighbor called numpy.py hides nothing
            path += [str(Path(place).parent), str(source.folder)]
    else:
        kind = "module"
        path.insert(0, str(source.folder))
    return LoadInstructions(kind, place, name, path, source.manifest.modules, source.builtin)
