"""Installing a toolchain: `python -m pca_conformance.toolchains.fetch NAME PREFIX [PACKAGE...]`.

It runs in a process of its own, so that a download can be stopped at any moment. Progress goes to
standard error, which is the user's; the reason for a failure goes to standard output.
"""

import asyncio
import os
import sys

import rattler
from rattler.exceptions import SolverError

from pca_conformance.toolchains import cache, julia
from pca_conformance.toolchains.programs import TOOLCHAINS


async def _from_conda(name: str, prefix: str, packages: tuple[str, ...]) -> None:
    toolchain, downloads = TOOLCHAINS[name], cache.folder("downloads")
    channel = os.environ.get("PCA_CONFORMANCE_CHANNEL") or "conda-forge"
    records = await rattler.solve(
        [channel],
        [toolchain.conda_package, *toolchain.usual_packages, *packages],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    title = toolchain.title_with(packages)
    print(f"Getting {title} ({megabytes:.0f} MB), once, into {prefix}", file=sys.stderr)
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=sys.stderr.isatty())


def _install(name: str, prefix: str, *packages: str) -> None:
    try:
        asyncio.run(_from_conda(name, prefix, packages))
    except SolverError:  # there is no build for this platform
        if name != "julia" or packages or julia.offline_setting():
            raise
        from juliapkg.compat import Compat
        from juliapkg.install_julia import best_julia_version, install_julia

        install_julia(best_julia_version(Compat.parse("1.10"))[1], prefix)


if __name__ == "__main__":
    status = 0
    try:
        _install(*sys.argv[1:])
    except Exception as error:
        print(f"{type(error).__name__}: {' '.join(str(error).split())}")
        status = 1
    sys.stdout.flush()
    os._exit(status)  # rattler's threads can crash an interpreter that is shutting down
