"""`python -m oracle` rewrites the certified values; with `--check` it only compares."""

import argparse
import json
import sys
from typing import Any

from oracle import certify, reductions
from pca_conformance.core.documents import write_atomically
from pca_conformance.fixtures import builtin_fixtures
from pca_conformance.fixtures.loading import CERTIFIED, corpus_of
from pca_conformance.methods import METHODS


def _render(tree: Any, depth: int = 0) -> str:
    """JSON with one line to a quantity, so that a diff shows what changed."""
    if depth == 3 or not tree:
        return json.dumps(tree, separators=(",", ":"))
    lines = [
        f"{' ' * (depth + 1)}{json.dumps(key)}: {_render(tree[key], depth + 1)}" for key in tree
    ]
    return "{\n" + ",\n".join(lines) + "\n" + " " * depth + "}"


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m oracle", description=__doc__)
    parser.add_argument("--check", action="store_true", help="exit 1 if they are not current")
    check = parser.parse_args(arguments).check
    stale = []
    for method in METHODS:
        path = CERTIFIED if method == "pca" else corpus_of(method) / CERTIFIED.name
        trees = {
            each.name: certify(each) if method == "pca" else reductions.certify(each, method)
            for each in builtin_fixtures(method)
        }
        text = _render(trees) + "\n"
        if not check:
            write_atomically(path, text.encode())
        stored, fresh = json.loads(path.read_bytes()), json.loads(text)
        stale += [name for name in stored | fresh if stored.get(name) != fresh.get(name)]
    if stale:
        print(f"not current: {', '.join(stale)}. Run python -m oracle", file=sys.stderr)
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
