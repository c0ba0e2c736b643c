"""The explorer in a real browser. EXPLORER_SCREENSHOTS names a folder to keep pictures in."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from training_support import SENTENCES, WORDS

sync_api = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
pytest.importorskip("gradio", reason="needs the explorer extra")
BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not BROWSER, reason="needs chromium on PATH")]
FOX, SEA, SING, OWLS = SENTENCES


@pytest.fixture
def address(model_folder, flow_folder, tmp_path):
    for name in ("first", "second"):
        shutil.copytree(model_folder, tmp_path / "results/models/toy" / name)
    (tmp_path / "results/corpora/toy").mkdir(parents=True)
    (tmp_path / "results/corpora/toy/test.txt").write_text("\n".join(SENTENCES))
    command = [sys.executable, "-m", "latentext.cli", "explore"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def test_the_explorer(address):
    assert address.startswith("http://127.0.0.1:")
    expect, elsewhere = sync_api.expect, []
    expect.set_options(timeout=60_000)
    with sync_api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page(
            viewport={"width": 1200, "height": 950}
        )
        page.set_default_timeout(60_000)
        page.route(
            lambda url: not url.startswith(address),
            lambda route: (elsewhere.append(route.request.url), route.abort()),
        )

        def picture(name):
            if folder := os.environ.get("EXPLORER_SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{name}.png")

        page.goto(address)
        page.get_by_label("First sentence", exact=True).fill(OWLS)
        page.get_by_label("Second sentence").fill(SEA)
        page.get_by_label("Compare with").click()
        page.get_by_role("option", name="toy/second").click()
        page.get_by_role("button", name="Decode the path").click()
        expect(page.locator("#path tr").nth(1).locator("td")).to_have_text(["0.0", OWLS, OWLS])
        page.get_by_label("range slider for Position").fill("1")
        expect(page.get_by_label("Sentence at this position")).to_have_value(f"{SEA}\n{SEA}")
        assert page.locator("#path b").count() == 0
        picture("interpolate")

        page.get_by_role("tab", name="Traverse").click()
        page.get_by_role("button", name="Find neighbours").click()
        expect(page.locator("#neighbours tr")).to_have_count(9)
        picture("traverse")

        page.get_by_label("First sentence", exact=True).fill(" ")
        page.get_by_role("button", name="Find neighbours").click()
        expect(page.get_by_text("the first sentence is blank").first).to_be_visible()
        page.get_by_label("First sentence", exact=True).fill(OWLS)

        markup = "<img src=x onerror=\"document.title='ran'\">"
        page.get_by_label("Second sentence").fill(markup)
        page.get_by_role("tab", name="Map").click()
        page.get_by_role("button", name="Draw the map").click()
        expect(page.locator("#map text")).to_have_text([OWLS, markup] * 2)
        assert page.locator("#map img").count() == 0 and page.title() == "latentext explorer"
        picture("map")

        page.get_by_role("tab", name="Dictionary").click()
        page.get_by_label("Word to define").fill("sea")
        page.get_by_role("button", name="Define").click()
        expect(page.get_by_label("Its definition")).to_have_value(SEA)
        page.get_by_label("Definition to look up").fill(OWLS)
        page.get_by_role("button", name="Find words").click()
        expect(page.locator("#words tr").nth(1).locator("td")).to_have_text(["1.00", WORDS[3]])
        picture("dictionary")
    assert elsewhere == []
