"""What the two routes to Julia need besides Julia."""

import os
import sys
from importlib import metadata, resources
from pathlib import Path

from pca_conformance.errors import UnavailableError
from pca_conformance.implementations import cache
from pca_conformance.implementations.process import Workspace
from pca_conformance.implementations.toolchains import Tool

COMPILE_SECONDS = 900


def juliapkg_offline() -> bool:
    return os.environ.get("PYTHON_JULIAPKG_OFFLINE") == "yes"


def module_environment(tool: Tool, workspace: Workspace) -> dict[str, str]:
    """Compile our module into the cache, once, and say where `load.jl` is and finds it."""
    shipped = resources.files("pca_conformance.julia")
    sources = {f.name: f.read_bytes() for f in shipped.iterdir() if f.name.endswith(".jl")}

    def compile_module(folder: Path) -> None:
        print("Compiling the Julia module, once", file=sys.stderr)
        # A copy, since Julia compiles anew for each path that a module is found at.
        for name, content in sources.items():
            (folder / name).write_bytes(content)
        command = [tool.executable, "--startup-file=no", str(folder / "load.jl")]
        workspace.run(command, COMPILE_SECONDS, env=tool.env)

    name = f"julia-module-{cache.key(sorted(sources.items()), Path(tool.executable).resolve())}"
    folder = cache.provide(name, "the Julia module", compile_module, workspace, download=False)
    return {"PCA_CONFORMANCE_JULIA_LOAD": str(folder / "load.jl")}


def _project_name(tool: Tool) -> str:
    return f"juliacall-{cache.key(metadata.version('juliacall'), Path(tool.executable).resolve())}"


def _given_project() -> str | None:
    return os.environ.get("PYTHON_JULIACALL_PROJECT")


def _in_depot() -> bool:
    depots = os.environ.get("JULIA_DEPOT_PATH", "").split(os.pathsep)
    return any(Path(d or Path.home() / ".julia", "packages", "PythonCall").is_dir() for d in depots)


def juliacall_ready(tool: Tool) -> bool:
    return bool(_given_project()) or cache.is_ready(_project_name(tool))


def juliacall_obstacle(tool: Tool) -> str:
    """Why PythonCall.jl cannot be had, as far as is known without trying."""
    if juliacall_ready(tool):
        return ""
    if (cache.offline() or juliapkg_offline()) and not _in_depot():
        setting = "PCA_CONFORMANCE_OFFLINE" if cache.offline() else "PYTHON_JULIAPKG_OFFLINE"
        return f"PythonCall.jl is not installed; unset {setting} to have it fetched"
    return cache.recent_failure(_project_name(tool))


def juliacall_environment(tool: Tool, workspace: Workspace) -> dict[str, str]:
    """Point juliacall at this same Julia, and at a project that has PythonCall.jl.

    Left to itself, juliapkg may fetch a second Julia, and asks the network again after a failure.
    """
    offline = cache.offline() or juliapkg_offline()

    def install(project: Path) -> None:
        print("Getting PythonCall.jl for juliacall, once", file=sys.stderr)
        # Any name keeps PythonCall from loading CondaPkg; the Python that runs is the worker's.
        (project / "LocalPreferences.toml").write_text('[PythonCall]\nexe = "python"\n')
        script = 'import Pkg; Pkg.add(name="PythonCall", version=ARGS[1]); Pkg.precompile()'
        command = [tool.executable, "--startup-file=no", f"--project={project}", "-e", script]
        env = tool.env | {"JULIA_PYTHONCALL_EXE": sys.executable}
        if offline:
            env["JULIA_PKG_OFFLINE"] = "true"
        workspace.run([*command, metadata.version("juliacall")], COMPILE_SECONDS, env=env)

    if obstacle := juliacall_obstacle(tool):
        raise UnavailableError(obstacle)
    project = _given_project() or cache.provide(
        _project_name(tool), "PythonCall.jl", install, workspace, download=not cache.offline()
    )
    return {
        "PYTHON_JULIACALL_EXE": tool.executable,
        "PYTHON_JULIACALL_PROJECT": str(Path(project).absolute()),
        "PYTHON_JULIACALL_STARTUP_FILE": "no",
        "PYTHON_JULIACALL_HANDLE_SIGNALS": "yes",
    }
