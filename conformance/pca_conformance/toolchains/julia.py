"""Installing what Julia needs here: our own module, PythonCall.jl, and a manifest's packages."""

import os
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from importlib import metadata, resources
from pathlib import Path

from pca_conformance.core.errors import UnavailableError
from pca_conformance.toolchains import cache
from pca_conformance.toolchains.commands import CommandRunner
from pca_conformance.toolchains.programs import Tool

COMPILE_SECONDS = 900
# The packages go into Julia's depot, usually ~/.julia, which the user may delete at any time.
# So the script lists their folders in a file.
INSTALL_SCRIPT = """
import Pkg
{add}
Pkg.precompile()
folders = [package.source for package in values(Pkg.dependencies())]
write(ARGS[1], join(filter(isdir, folders), '\\n'))
"""
# If Julia finds every package, this lists the environments in which it looks, by their full paths.
FIND_SCRIPT = """
found = all(name -> !isnothing(Base.find_package(name)), ARGS[2:end])
write(ARGS[1], found ? join(abspath.(Base.load_path()), '\\n') : "")
"""


def offline_setting() -> str:
    """Return the name of the variable that forbids downloads from Julia's servers, if any."""
    if cache.offline():
        return "PCA_CONFORMANCE_OFFLINE"
    return "PYTHON_JULIAPKG_OFFLINE" if os.environ.get("PYTHON_JULIAPKG_OFFLINE") == "yes" else ""


def module_environment(tool: Tool, runner: CommandRunner) -> dict[str, str]:
    """Compile our module into the cache, once. Return the variable that locates `load.jl`."""
    shipped = resources.files("pca_conformance.julia")
    sources = {f.name: f.read_bytes() for f in shipped.iterdir() if f.name.endswith(".jl")}

    def compile_module(folder: Path) -> list[Path]:
        print("Compiling the Julia module, once", file=sys.stderr)
        # The sources are copied, because Julia compiles a module again for each new path.
        for name, content in sources.items():
            (folder / name).write_bytes(content)
        command = [tool.executable, "--startup-file=no", str(folder / "load.jl")]
        runner.run(command, COMPILE_SECONDS, env=tool.env)
        return [folder / name for name in sources]

    name = f"julia-module-{cache.key(sorted(sources.items()), Path(tool.executable).resolve())}"
    folder = cache.provide(name, "the Julia module", compile_module, runner, download=False)
    return {"PCA_CONFORMANCE_JULIA_LOAD": str(folder / "load.jl")}


def _add_packages(
    project: Path, add: str, arguments: Sequence[str], tool: Tool, runner: CommandRunner
) -> list[Path]:
    """Run the Julia statement `add` in a project, and return the folders of its packages."""
    listing = project / "package-folders.txt"
    command = [tool.executable, "--startup-file=no", f"--project={project}"]
    command += ["-e", INSTALL_SCRIPT.format(add=add), str(listing), *arguments]
    # A load path of the user's may leave out the project, or Pkg itself.
    env = tool.env | {"JULIA_LOAD_PATH": os.pathsep.join(["@", "@stdlib"])}
    env["JULIA_PYTHONCALL_EXE"] = sys.executable
    if offline_setting():
        env["JULIA_PKG_OFFLINE"] = "true"
    runner.run(command, COMPILE_SECONDS, env=env)
    return [Path(os.fsdecode(line)) for line in listing.read_bytes().splitlines()]


def packages_title(packages: tuple[str, ...]) -> str:
    return " and ".join(f"{package}.jl" for package in packages)


def packages_name(packages: tuple[str, ...], tool: Tool) -> str:
    executable = Path(tool.executable).resolve()
    return f"julia-packages-{cache.key(sorted(packages), executable, _depots())}"


def _user_load_path(packages: tuple[str, ...], tool: Tool, runner: CommandRunner) -> list[str]:
    """Return the user's load path, if a Julia that starts in this folder finds all the packages."""
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "load-path.txt")
        command = [tool.executable, "--startup-file=no", "-e", FIND_SCRIPT, str(listing), *packages]
        runner.run(command, COMPILE_SECONDS, Path.cwd(), tool.env)
        return [os.fsdecode(line) for line in listing.read_bytes().splitlines()]


def packages_environment(
    packages: tuple[str, ...], tool: Tool, runner: CommandRunner
) -> dict[str, str]:
    """Let Julia load these packages: the user's own, or else those of a project in the cache."""
    title, name = packages_title(packages), packages_name(packages, tool)

    def install(project: Path) -> list[Path]:
        print(f"Getting {title}, once", file=sys.stderr)
        return _add_packages(project, "Pkg.add(ARGS[2:end])", packages, tool, runner)

    if load_path := _user_load_path(packages, tool, runner):
        # "@" keeps a project that the command itself activates.
        return {"JULIA_LOAD_PATH": os.pathsep.join([*load_path, "@"])}
    cure = f"or set JULIA_PROJECT to a project that has {title}"
    if (setting := offline_setting()) and not all(map(_in_depot, packages)):
        raise UnavailableError(f"it needs Julia packages; unset {setting} to fetch them, {cure}")
    try:
        project = cache.provide(name, title, install, runner, download=not setting)
    except UnavailableError as error:
        raise UnavailableError(f"{error}; {cure}") from None
    # An empty entry stands for Julia's default load path.
    return {"JULIA_LOAD_PATH": f"{project}{os.pathsep}{os.environ.get('JULIA_LOAD_PATH', '')}"}


def _project_name(tool: Tool) -> str:
    version, executable = metadata.version("juliacall"), Path(tool.executable).resolve()
    return f"juliacall-{cache.key(version, executable, _depots())}"


def _depots() -> list[str]:
    depots = os.environ.get("JULIA_DEPOT_PATH", "").split(os.pathsep)
    return [str(Path(depot or "~/.julia").expanduser()) for depot in depots]


def _user_project() -> str | None:
    return os.environ.get("PYTHON_JULIACALL_PROJECT")


def _in_depot(package: str) -> bool:
    return any(Path(depot, "packages", package).is_dir() for depot in _depots())


def _user_project_problem(project: Path) -> str:
    """Say what the user's own project lacks, if anything. Such a project is never changed."""
    if not project.exists():
        return f"PYTHON_JULIACALL_PROJECT is {project}, which does not exist"
    try:
        packages = tomllib.loads((project / "Manifest.toml").read_text("utf-8"))["deps"]
        downloaded = "git-tree-sha1" in packages["PythonCall"][0]
    except (OSError, ValueError, LookupError):
        return ""  # Julia has other ways to find a package, and will say if they fail
    if downloaded and not _in_depot("PythonCall"):
        cure = f'julia --project="{project}" -e "import Pkg; Pkg.instantiate()"'
        return f"the packages of PYTHON_JULIACALL_PROJECT are not installed; run {cure}"
    return ""


def juliacall_ready(tool: Tool) -> bool:
    if project := _user_project():
        return not _user_project_problem(Path(project))
    return cache.is_ready(_project_name(tool))


def juliacall_problem(tool: Tool) -> str:
    """Say why PythonCall.jl cannot be installed, as far as that is known without trying."""
    if project := _user_project():
        return _user_project_problem(Path(project))
    if juliacall_ready(tool):
        return ""
    if (setting := offline_setting()) and not _in_depot("PythonCall"):
        return f"PythonCall.jl is not installed; unset {setting} to have it fetched"
    return cache.recent_failure(_project_name(tool))


def juliacall_environment(tool: Tool, runner: CommandRunner) -> dict[str, str]:
    """Point juliacall at this same Julia, and at a project that has PythonCall.jl.

    Left to itself, juliapkg may fetch a second Julia, and asks the network again after a failure.
    """

    def install(project: Path) -> list[Path]:
        print("Getting PythonCall.jl for juliacall, once", file=sys.stderr)
        # From 0.9.33, any name here saves the time of loading CondaPkg. The worker's Python runs.
        (project / "LocalPreferences.toml").write_text('[PythonCall]\nexe = "python"\n')
        add = 'Pkg.add(name="PythonCall", version=ARGS[2])'
        return _add_packages(project, add, [metadata.version("juliacall")], tool, runner)

    if problem := juliacall_problem(tool):
        raise UnavailableError(problem)
    project = _user_project() or cache.provide(
        _project_name(tool), "PythonCall.jl", install, runner, download=not cache.offline()
    )
    return {
        "PYTHON_JULIACALL_EXE": tool.executable,
        "PYTHON_JULIACALL_PROJECT": str(Path(project).absolute()),
        "PYTHON_JULIACALL_STARTUP_FILE": "no",
        "PYTHON_JULIACALL_HANDLE_SIGNALS": "yes",
    }
