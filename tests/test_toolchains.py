"""Finding and fetching toolchains. Downloads here come from a local server of one tiny package."""

import hashlib
import io
import json
import os
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pca_conformance.core.errors import InputError, UnavailableError
from pca_conformance.implementations import catalogue, resolve, setup
from pca_conformance.toolchains import programs

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the package holds a shell script")

PACKAGE = "nodejs-1.0-0.tar.bz2"
SCRIPT = b"""#!/bin/sh\necho '{"protocol": 1, "version": "1.0"}'\n"""


def publish(folder):
    record = {"name": "nodejs", "version": "1.0", "build": "0", "build_number": 0, "depends": []}
    record |= {"subdir": "noarch", "noarch": "generic"}
    entry = {"_path": "bin/greeter", "path_type": "hardlink", "size_in_bytes": len(SCRIPT)}
    entry["sha256"] = hashlib.sha256(SCRIPT).hexdigest()
    files = {
        "bin/greeter": SCRIPT,
        "info/index.json": json.dumps(record).encode(),
        "info/paths.json": json.dumps({"paths": [entry], "paths_version": 1}).encode(),
    }
    folder.mkdir(parents=True)
    with tarfile.open(folder / PACKAGE, "w:bz2") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755
            archive.addfile(member, io.BytesIO(content))
    (folder / "repodata.json").write_text(json.dumps({"packages": {PACKAGE: record}}))


@pytest.fixture
def server(tmp_path, monkeypatch):
    """An empty channel and cache, and a manifest whose toolchain is the package's script."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if self.path.endswith(PACKAGE):
                server.downloading.set()
                server.proceed.wait(60)
            super().do_GET()

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path))
    server.asked, server.downloading, server.proceed = [], threading.Event(), threading.Event()
    server.proceed.set()
    server.publish = partial(publish, tmp_path / "channel/noarch")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    greeter = programs.Toolchain("Greeter", "greeter", "nodejs", ("GREETER",))
    monkeypatch.setitem(programs.TOOLCHAINS, "node", greeter)
    monkeypatch.setenv("PCA_CONFORMANCE_CHANNEL", f"http://127.0.0.1:{server.server_port}/channel")
    monkeypatch.setenv("PCA_CONFORMANCE_CACHE", "cache")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("PCA_CONFORMANCE_OFFLINE", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.yaml").write_text("{toolchain: node, command: [node]}")
    yield server
    server.proceed.set()
    server.shutdown()
    server.server_close()


def start(spec="m.yaml"):
    with closing(resolve(spec)) as implementation:
        return implementation.start()


def test_two_runs_at_once_share_one_download(server, monkeypatch):
    server.publish()
    with ThreadPoolExecutor() as pool:
        assert [profile.version for profile in pool.map(start, ["m.yaml"] * 2)] == ["1.0"] * 2
    assert sum(path.endswith(PACKAGE) for path in server.asked) == 1
    monkeypatch.setenv("PCA_CONFORMANCE_OFFLINE", "1")
    assert start().version == "1.0"


def test_a_failed_download_is_tried_again_only_by_setup(server):
    with pytest.raises(UnavailableError, match=r"could not install Greeter.*setup.*on PATH"):
        start()
    server.publish()
    server.asked.clear()
    with pytest.raises(UnavailableError, match="could not install Greeter"):
        start()
    assert not server.asked
    setup(["m.yaml"])
    assert start().version == "1.0"


def test_an_interrupted_download_is_neither_an_install_nor_a_failure(server):
    server.publish()
    server.proceed.clear()
    implementation = resolve("m.yaml")
    with ThreadPoolExecutor() as pool:
        starting = pool.submit(implementation.start)
        assert server.downloading.wait(30)
        implementation.close()
        assert "was stopped" in str(starting.exception())
    server.proceed.set()
    assert start().version == "1.0"


def test_a_program_that_was_deleted_is_fetched_again(server, tmp_path):
    server.publish()
    start()
    (tmp_path / "cache/installs/node/bin/greeter").unlink()
    assert start().version == "1.0"


def test_further_conda_packages_get_an_install_of_their_own(server, tmp_path):
    server.publish()
    (tmp_path / "more.yaml").write_text("{toolchain: node, command: [node], conda: [nodejs=1.0]}")
    assert start("more.yaml").version == "1.0"
    assert programs.find("node", ("nodejs=1.0",))
    assert not programs.find("node")


def test_a_conda_package_that_does_not_exist_spoils_no_other_install(server, tmp_path):
    server.publish()
    (tmp_path / "more.yaml").write_text("{toolchain: node, command: [node], conda: [absent]}")
    with pytest.raises(UnavailableError, match="could not install Greeter with absent"):
        start("more.yaml")
    assert start().version == "1.0"


@pytest.mark.parametrize("key", ["conda", "julia_packages"])
def test_packages_need_their_toolchain(key, tmp_path):
    (tmp_path / "m.yaml").write_text(f"{{command: [mine], {key}: [some]}}")
    with pytest.raises(InputError, match=f"{key}: .*toolchain"):
        resolve(str(tmp_path / "m.yaml"))


@pytest.fixture
def julia_manifest(tmp_path, monkeypatch):
    """A function that needs the package Tiny, which is in the folder `packages`."""
    (tmp_path / "packages").mkdir()
    (tmp_path / "packages/Tiny.jl").write_text("__precompile__(false); module Tiny end")
    (tmp_path / "port").mkdir()
    (tmp_path / "port/f.jl").write_text('using Tiny; library_versions = (Tiny="0.3",); f(X) = (;)')
    (tmp_path / "port/m.yaml").write_text("{function: 'f.jl:f', julia_packages: [Tiny]}")
    monkeypatch.setenv("PYTHON_JULIAPKG_OFFLINE", "yes")
    monkeypatch.chdir(tmp_path)
    return "port/m.yaml"


def test_the_users_julia_packages_are_found_from_the_working_folder(julia_manifest, monkeypatch):
    monkeypatch.setenv("JULIA_LOAD_PATH", f"packages{os.pathsep}")
    assert start(julia_manifest).version == "0.3"


def test_missing_julia_packages_are_named_with_both_cures(julia_manifest):
    with pytest.raises(UnavailableError, match=r"unset \w+_OFFLINE.*JULIA_PROJECT.*Tiny\.jl"):
        start(julia_manifest)


def test_offline_nothing_is_asked(server, monkeypatch):
    monkeypatch.setenv("PCA_CONFORMANCE_OFFLINE", "1")
    with pytest.raises(UnavailableError, match="PCA_CONFORMANCE_OFFLINE is set"):
        start()
    assert not server.asked


def test_the_users_own_comes_first(server, tmp_path, monkeypatch):
    own = tmp_path / "greeter"
    own.write_bytes(SCRIPT.replace(b"1.0", b"own"))
    own.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert start().version == "own"
    monkeypatch.setenv("GREETER", "absent")
    with pytest.raises(UnavailableError, match="GREETER is 'absent'"):
        start()
    assert not server.asked


def test_a_cache_that_cannot_be_written(server, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(UnavailableError, match="set PCA_CONFORMANCE_CACHE"):
        start()


def test_the_catalogue_gives_cures_and_fetches_nothing(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for setting in programs.TOOLCHAINS["julia"].variables:
        monkeypatch.delenv(setting, raising=False)
    entries = {entry.name: entry for entry in catalogue()}
    assert not entries["julia"].ready
    assert entries["julia"].status == "needs Julia: pca-conformance setup julia"
    assert entries["sklearn"].ready
    assert "std-divisor-n" in entries["sklearn"].conventions
    assert not server.asked
    assert not (tmp_path / "cache").exists()
