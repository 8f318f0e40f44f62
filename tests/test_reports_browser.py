"""The HTML report of a real run, in a real browser."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), ""
)
pytestmark = pytest.mark.skipif(not BROWSER, reason="chromium is not on PATH")

POPULATION = """
def moments(x):
    return {"mean": x.mean(axis=0), "std": x.std(axis=0)}
"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("html")
    (folder / "mine.py").write_text(POPULATION)
    command = [sys.executable, "-m", "pca_conformance", "run", "reference", "mine.py:moments"]
    run = subprocess.run([*command, "-k", "lfw", "--html", "r.html"], cwd=folder, check=False)
    assert run.returncode == 1
    return (folder / "r.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
def test_a_click_on_a_cell_opens_the_cause_and_the_cure(browser, url, scheme, width):
    page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 700})
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(url)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
    expect(page.locator("#margins svg.chart")).to_have_count(2)
    expect(page.locator("#scree svg.chart")).to_be_visible()
    assert page.locator("#pictures img").first.evaluate("image => image.naturalWidth") == 25

    dialog = page.get_by_role("dialog")
    expect(dialog).to_have_count(0)
    page.get_by_role("button", name="convention").click()
    expect(dialog).to_contain_text("Cause: std-divisor-n")
    expect(dialog).to_contain_text("--declare std-divisor-n")
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_have_count(0)
    assert (requests, complaints) == ([url], [])
