"""The commands and the code in the README and the docs run, page by page.

A comment on the line before a block can say `file: NAME` (write it), `exit: N` or `not run: WHY`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- ([a-z ]+): ([^\n]*?) -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)


def steps(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [b for b in blocks if b[0] == "file" or (b[0] != "not run" and b[2] in ("sh", "python"))]


@pytest.mark.parametrize("page", [page for page in PAGES if steps(page)], ids=lambda p: p.name)
def test_the_page_runs(page, tmp_path):
    env = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    }
    earlier = ""  # a page's Python blocks build on each other
    for directive, value, language, code in steps(page):
        if directive == "file":
            (tmp_path / value).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / value).write_text(code, "utf-8")
            continue
        earlier += code * (language == "python")
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", earlier]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == (int(value) if directive == "exit" else 0), (
            code + done.stdout + done.stderr
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []
