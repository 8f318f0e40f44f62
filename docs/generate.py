"""Rewrite the JSON Schemas, the plot and the generated tables of the docs, from live runs.

    python docs/generate.py [PART ...]

A table stands between `<!-- generated: PART -->` and `<!-- end generated -->`, on any page.
"""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import ddof_tables
import msgspec

from pca_conformance.documents import write_atomically
from pca_conformance.fixtures import FixtureFile
from pca_conformance.implementations import Manifest
from pca_conformance.ledger import Ledger
from pca_conformance.results import Report

DOCS = Path(__file__).parent
FORMATS = {"fixture": FixtureFile, "manifest": Manifest, "report": Report, "ledger": Ledger}


def schema(name: str) -> bytes:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    content = msgspec.json.encode(dialect | msgspec.json.schema(FORMATS[name]))
    return msgspec.json.format(content) + b"\n"


def schemas() -> dict[str, bytes]:
    return {f"schemas/{name}.json": schema(name) for name in FORMATS}


FILES: dict[str, Callable[[], dict[str, bytes]]] = {
    "schemas": schemas,
    "ddof-plot": lambda: {"ddof.svg": ddof_tables.plot()},
}
TABLES: dict[str, Callable[[], str]] = {
    "ddof-calls": ddof_tables.calls,
    "ddof-stages": ddof_tables.stages,
    "ddof-first-pixel": ddof_tables.first_pixel,
}


def rewrite(part: str) -> None:
    if part in FILES:
        for name, content in FILES[part]().items():
            write_atomically(DOCS / name, content)
        return
    table = TABLES[part]().strip()
    block = re.compile(rf"(<!-- generated: {part} -->).*?(<!-- end generated -->)", re.DOTALL)
    pages = {page: page.read_text("utf-8") for page in DOCS.glob("*.md")}
    marked = [page for page, text in pages.items() if block.search(text)]
    if not marked:
        raise SystemExit(f"no page has the markers of {part}")
    for page in marked:
        text = block.sub(lambda found: f"{found[1]}\n{table}\n{found[2]}", pages[page])
        write_atomically(page, text.encode())


if __name__ == "__main__":
    parts = [*FILES, *TABLES]
    parser = argparse.ArgumentParser(description="Rewrite the generated parts of the docs.")
    parser.add_argument("parts", nargs="*", default=parts, help=f"any of {', '.join(parts)}")
    chosen = parser.parse_args().parts
    if unknown := [part for part in chosen if part not in parts]:
        parser.error(f"unknown part {unknown[0]!r}; expected any of {', '.join(parts)}")
    for part in chosen:
        print(part)
        rewrite(part)
