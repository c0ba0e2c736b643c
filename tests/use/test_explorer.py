"""The explorer in a real browser. EXPLORER_SCREENSHOTS names a folder to keep pictures in."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from training_support import SENTENCES, WORDS

sync_api = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
pytest.importorskip("gradio", reason="needs the explorer extra")
BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not BROWSER, reason="needs chromium on PATH")]
FOX, SEA, SING, OWLS = SENTENCES
MARKUP = "<img src=x onerror=\"document.title='ran'\">"
expect = sync_api.expect
# The real command, whose paths wait while a file named `hold` exists.
SERVER = """
import os, time
from latentext import Model, cli
def held(*arguments, real=Model.interpolate, **options):
    print(arguments[1], file=open("asked", "a"), flush=True)
    while os.path.exists("hold"):
        time.sleep(0.05)
    return real(*arguments, **options)
Model.interpolate = held
from editing_support import use_swapping_writer
use_swapping_writer(setattr, "writer")
cli.main()
"""


@pytest.fixture(scope="module")
def folder(model_folder, flow_folder, tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer")
    shutil.copytree(tiny("llama-gqa").folder(), folder / "writer")
    shutil.copy(Path(__file__).parents[1] / "editing_support.py", folder)
    for name in ("first", "second"):
        shutil.copytree(model_folder, folder / "results/models/toy" / name)
    (folder / "results/corpora/toy").mkdir(parents=True)
    (folder / "results/corpora/toy/test.txt").write_text("\n".join([*SENTENCES, "red sea", "cold night"]))
    return folder


@pytest.fixture(scope="module")
def visit(folder):
    """Gives a new page, at a desktop's width or a phone's."""
    expect.set_options(timeout=60_000)
    command, elsewhere = [sys.executable, "-c", SERVER, "explore"], []
    with (
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
        sync_api.sync_playwright() as playwright,
    ):
        try:
            address = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
            browser = playwright.chromium.launch(executable_path=BROWSER)

            def opened(width):
                page = browser.new_page(viewport={"width": width, "height": 950}, has_touch=width < 500)
                page.set_default_timeout(60_000)
                page.route(
                    lambda url: not url.startswith(address),
                    lambda route: (elsewhere.append(route.request.url), route.abort()),
                )
                page.goto(address)
                first(page).fill(OWLS)
                page.get_by_label("Second sentence").fill(SEA)
                return page

            yield opened
        finally:
            server.terminate()
    assert elsewhere == []


@pytest.fixture(scope="module")
def desktop(visit):
    return visit(1200)


@pytest.fixture
def page(desktop, folder):
    """One page serves most tests, since loading it takes longer than they do."""
    first(desktop).fill(OWLS)
    desktop.get_by_label("Second sentence").fill(SEA)
    yield desktop
    (folder / "hold").unlink(missing_ok=True)


def first(page):
    return page.get_by_label("First sentence", exact=True)


def tab(page, name):
    if not (button := page.get_by_role("tab", name=name)).is_visible():  # a phone has it in a menu
        page.locator(".overflow-menu > button").click()
        button = page.locator(".overflow-dropdown").get_by_role("button", name=name)
    button.click()


def press(page, name):
    page.get_by_role("button", name=name).click()


def compare_with(page, name):
    page.get_by_label("Compare with").click()
    page.get_by_role("option", name=name).click()


def picture(page, name):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("EXPLORER_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}-{page.viewport_size['width']}.png", full_page=True)


def test_the_slider_starts_a_first_decode_and_keeps_the_spinner(page, folder):
    (folder / "hold").touch()
    for position in ("0.2", "1"):
        page.get_by_label("range slider for Position").fill(position)
        expect(page.locator("#path .busy")).to_be_visible()
    page.wait_for_timeout(500)
    expect(page.locator("#path .busy")).to_be_visible()
    (folder / "hold").unlink()
    expect(page.locator("#path .labelled span")).to_have_text([SEA])


def test_enter_during_a_decode_is_not_dropped(page, folder):
    (folder / "hold").touch()
    for sentence in (FOX, SING):
        first(page).fill(sentence)
        first(page).press("Enter")
        expect(page.locator("#path .busy")).to_be_visible()
    (folder / "hold").unlink()
    expect(page.locator("#path .inputs")).to_contain_text(f"from “{SING}” to “{SEA}”")
    expect(page.locator("#path tr").nth(1).locator("td")).to_have_text(["0.0", SING])


def test_a_change_or_an_error_takes_the_old_answer_away(page):
    for change in (lambda: first(page).fill(FOX), lambda: compare_with(page, "second")):
        press(page, "Decode the path")
        expect(page.locator("#path table")).to_be_visible()
        change()
        expect(page.locator("#path table")).to_have_count(0)
    first(page).fill(" ")
    first(page).press("Enter")
    expect(page.locator("#path")).to_have_text("The first sentence is blank; type some words.")
    compare_with(page, "nothing")


def test_enter_runs_the_open_tab_and_the_radius_is_shown_or_explained(page, folder):
    asked = (folder / "asked").read_text() if (folder / "asked").exists() else ""
    tab(page, "Traverse")
    first(page).fill("cold night")
    first(page).press("Enter")
    expect(page.locator("#neighbours th").last).to_have_text("first, radius 2")
    assert not asked or (folder / "asked").read_text() == asked
    for label, wrong, message in (
        ("Radius", "-1", "radius is a number of 0"),
        ("Seed", "1.5", "seed is a whole"),
    ):
        page.get_by_label(label).fill(wrong)
        page.get_by_label(label).press("Enter")
        expect(page.locator("#neighbours .problem")).to_contain_text(message)
        page.get_by_label(label).fill("")


@pytest.mark.parametrize("width", [1200, 375])
def test_every_tab_with_two_models(visit, model_folder, width):
    page = visit(width)
    expect(page.get_by_label("Model", exact=True)).to_have_value("first")
    compare_with(page, "second")
    press(page, "Decode the path")
    expect(page.locator("#path tr").nth(1).locator("td")).to_have_text(["0.0", OWLS, OWLS])
    expect(page.locator("#path small")).to_have_text(["first, at 0.5", "second, at 0.5"])
    assert page.locator("#path b").count() == 0
    picture(page, "interpolate")

    tab(page, "Edit")
    first(page).fill(source := "<b> owls hunt at night")  # a word that touches a tag is never edited
    page.get_by_label("Toward").fill("<b> red sea hunt at night")
    page.get_by_label("Away from").fill(source)
    press(page, "Edit the first sentence")
    expect(page.locator("#edit .labelled")).to_have_count(2)
    expect(page.locator("#edit small").first).to_contain_text("first: score")
    expect(page.locator("#edit del").first).to_have_text("owls")
    expect(page.locator("#edit ins").first).to_have_text("red sea")
    assert page.locator("#edit b").count() == 0
    picture(page, "edit")

    tab(page, "Traverse")
    press(page, "Find neighbours")
    expect(page.locator("#neighbours tr")).to_have_count(9)
    picture(page, "traverse")

    page.get_by_label("Second sentence").fill(MARKUP)
    tab(page, "Map")
    press(page, "Draw the map")
    expect(page.locator("#map .own .dot")).to_have_text(["1", "2"] * 2)
    expect(page.locator("#map .inputs")).to_contain_text(MARKUP)
    assert page.locator("#map img").count() == 0 and page.title() == "latentext explorer"
    dot, said = page.locator("#map .dot").nth(2), page.locator("#map .said:visible")
    dot.tap() if width < 500 else dot.hover()
    expect(said).to_have_text([SING])
    area, words = page.locator(".map").first.bounding_box(), said.bounding_box()
    assert words["y"] >= area["y"] + area["height"] + 9
    assert said.evaluate("each => parseFloat(getComputedStyle(each).fontSize)") >= 12
    picture(page, "map")

    tab(page, "Dictionary")
    page.get_by_label("Word to define").fill("sea")
    press(page, "Define")
    expect(page.locator("#definition span")).to_have_text(SEA)
    page.get_by_label("Definition to look up").fill(OWLS)
    press(page, "Find words")
    expect(page.locator("#words tr").nth(1).locator("td")).to_have_text(["1.00", WORDS[3]])
    picture(page, "dictionary")
