"""Finding the program of a toolchain. The user's own is preferred to conda-forge's."""

import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from pca_conformance.core.errors import UnavailableError
from pca_conformance.toolchains import cache
from pca_conformance.toolchains.commands import CommandRunner, ProcessError


@dataclass(frozen=True)
class Toolchain:
    title: str
    program: str
    conda_package: str
    variables: tuple[str, ...]
    """The environment variables that can name the program."""
    usual_packages: tuple[str, ...] = ()
    """The makers' own installer includes these, and conda-forge's package does not."""

    def title_with(self, packages: tuple[str, ...]) -> str:
        return f"{self.title} with {' and '.join(packages)}" if packages else self.title


_JULIACALL_VARIABLES = ("PYTHON_JULIACALL_EXE", "PYTHON_JULIAPKG_EXE")
TOOLCHAINS = {
    "julia": Toolchain(
        "Julia", "julia", "julia>=1.10", ("PCA_CONFORMANCE_JULIA", *_JULIACALL_VARIABLES)
    ),
    "r": Toolchain("R", "Rscript", "r-base>=4", ("PCA_CONFORMANCE_RSCRIPT",), ("r-mass",)),
    "octave": Toolchain("Octave", "octave-cli", "octave", ("PCA_CONFORMANCE_OCTAVE",)),
    "node": Toolchain("Node.js", "node", "nodejs", ("PCA_CONFORMANCE_NODE",)),
}


@dataclass(frozen=True)
class Tool:
    executable: str
    env: dict[str, str] = field(default_factory=dict)


def _in_prefix(name: str, prefix: Path) -> Tool | None:
    parts = ("bin", "", "Scripts", "Library/bin") if sys.platform == "win32" else ("bin",)
    path = os.pathsep.join(str(prefix / part) for part in parts)
    executable = shutil.which(TOOLCHAINS[name].program, path=path)
    env = {"PATH": path + os.pathsep + os.environ.get("PATH", os.defpath)}
    if name == "octave":
        env["OCTAVE_HOME"] = str(prefix)
    return Tool(executable, env) if executable else None


def install_name(name: str, packages: tuple[str, ...]) -> str:
    """Further conda packages get their own copy of the toolchain, so the plain one stays small."""
    packages += TOOLCHAINS[name].usual_packages
    return f"{name}-{cache.key(*sorted(packages))}" if packages else name


def find(name: str, packages: tuple[str, ...] = ()) -> Tool | None:
    """Return the program if it is already on this machine. Nothing is fetched.

    A fetched program must have these conda packages. The user's own is taken as it is.
    """
    toolchain = TOOLCHAINS[name]
    for variable in toolchain.variables:
        if value := os.environ.get(variable):
            if not (chosen := shutil.which(value)):
                raise UnavailableError(f"{variable} is {value!r}, which is not a program")
            return Tool(str(Path(chosen).absolute()))
    if own := shutil.which(toolchain.program):
        return Tool(str(Path(own).absolute()))
    install = install_name(name, packages)
    return _in_prefix(name, cache.folder(install)) if cache.is_ready(install) else None


def provide(name: str, runner: CommandRunner, packages: tuple[str, ...] = ()) -> Tool:
    toolchain = TOOLCHAINS[name]
    title = toolchain.title_with(packages)

    def fetch(prefix: Path) -> list[Path]:
        command = [sys.executable, "-P", "-m", "pca_conformance.toolchains.fetch"]
        command += [name, str(prefix), *packages]
        runner.run(command, cache.DOWNLOAD_SECONDS, Path.cwd(), terminal=True)
        if not (fetched := _in_prefix(name, prefix)):
            raise ProcessError(f"its package has no {toolchain.program}")
        return [Path(fetched.executable)]

    if tool := find(name, packages):
        return tool
    try:
        prefix = cache.provide(install_name(name, packages), title, fetch, runner, download=True)
    except UnavailableError as error:
        raise UnavailableError(f"{error}; or put your own {toolchain.program} on PATH") from None
    if tool := _in_prefix(name, prefix):
        return tool
    raise UnavailableError(f"{title} is damaged; remove {prefix} to have it fetched again")


def npm_name(packages: tuple[str, ...]) -> str:
    return f"npm-{cache.key(*sorted(packages))}"


def npm_environment(packages: tuple[str, ...], runner: CommandRunner) -> dict[str, str]:
    def install(prefix: Path) -> list[Path]:
        node = provide("node", runner)
        npm = shutil.which("npm", path=node.env.get("PATH"))
        if not npm:
            raise UnavailableError("it needs npm, which is not on PATH; install it")
        command = [npm, "install", "--ignore-scripts", "--no-audit", "--no-fund"]
        command += ["--prefix", str(prefix), "--", *packages]
        runner.run(command, cache.DOWNLOAD_SECONDS, prefix, node.env)
        return list(prefix.glob("node_modules/*"))

    what = " and ".join(packages)
    prefix = cache.provide(npm_name(packages), what, install, runner, download=True)
    paths = [str(prefix / "node_modules"), os.environ.get("NODE_PATH")]
    return {"NODE_PATH": os.pathsep.join(filter(None, paths))}
