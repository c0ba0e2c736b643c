"""The report in a browser, and `latentext compare`."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from latentext.cli import app
from latentext.errors import LatentextError
from latentext.metrics.bootstrap import mean_interval
from latentext.report.page import write_report
from latentext.storage.files import write_record
from report_support import table2_rows, write_results
from workflow_support import read_rows

AWKWARD = "=1+1 50% R&D a_b <script>document.title='run'</script> </table> {{ 7 * 7 }}"


def report(folder, lead=0.1, **settings):
    source = folder / "reconstruction.json"
    write_record(source, {"references": [AWKWARD], "outputs": [AWKWARD + " again"]})
    rows = [
        row | {"cell_sources": [str(source)]}
        for row in table2_rows(lead, [AWKWARD, "wordnet"], published_bleu=0.83)
    ]
    write_results(write_results(folder, rows, text=AWKWARD), [], "table5", AWKWARD)
    write_report(folder, {"scale": AWKWARD, "report": {"other_seeds": []}, **settings}, ["my config.yaml"])
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("width", [375, 1280])
def test_the_page_is_whole_offline_fits_the_screen_and_keeps_text_as_text(tmp_path, width):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    address, requests = (report(tmp_path) / "report.html").as_uri(), []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": width, "height": 700}
        )
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert (
            requests == [address]
            and page.title() == "latentext report"
            and not page.locator("script").count()
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for place in (
            "#table2 th[colspan]",
            "#table2 p",
            "#table5 td",
            "#examples ~ details td + td",
            "strong",
        ):
            assert AWKWARD in page.locator(place).first.inner_text()
        assert "(0.83)" in page.locator("#table2 .grid td").first.inner_text()
        assert "control" not in page.locator("#table2 .grid").first.inner_text()
        assert "control" in page.locator("#table2 details .grid td").first.text_content()
        assert (
            page.locator("[id=table3] + dd")
            .text_content()
            .endswith("table3.csv --configfile 'my config.yaml'")
        )
        assert page.locator(".badge").first.bounding_box()["y"] < 600
        assert not page.locator("[id=table3]").is_visible() and not page.locator("[popover]:visible").count()

        page.locator("#table2 .scroll").first.evaluate("table => table.scrollLeft = 60")
        corner, name = (page.locator(f"#table2 .grid {part} th").first for part in ("thead", "tbody"))
        assert corner.bounding_box()["x"] == name.bounding_box()["x"]
        (cell := page.locator("#table2 .grid td > button").nth(2)).click()
        panel = page.locator("[popover]:visible")
        assert f"BLEU-1 {cell.inner_text()} (95%: " in panel.inner_text()
        below, above = sorted((each.bounding_box() for each in (cell, panel)), key=lambda box: -box["y"])
        assert above["y"] + above["height"] <= below["y"] + 1
        panel.locator("button").click()
        assert "Table 2" in page.locator("aside:visible").inner_text()
        page.keyboard.press("Escape"), page.keyboard.press("Escape")
        assert not panel.count()


def test_claims_csv_has_every_claim_and_no_formula(tmp_path):
    rows = read_rows(report(tmp_path) / "claims.csv")
    assert {row["verdict"] for row in rows} == {"supported", "no difference", "inconclusive", "not run"}
    assert AWKWARD in rows[0]["covers"] and not any(
        cell.startswith("=") for row in rows for cell in row.values()
    )
    printed = (tmp_path / "claims.md").read_text(encoding="utf-8")
    assert printed.count("| as published") == sum(bool(row["fidelity"]) for row in rows) == 2


def compare(*arguments):
    result = CliRunner().invoke(app, ["compare", *map(str, arguments)], catch_exceptions=False)
    return result.stdout


def test_compare_tells_a_real_change_from_noise(tmp_path):
    first, second = report(tmp_path / "a", seed=0), report(tmp_path / "b", seed=1)
    assert compare(first, first) == "The tables are the same.\n"
    before, after = table2_rows(0.1, ["wordnet"], [0.0, 1.0]), table2_rows(0.12, ["wordnet"], [0.0, 0.5])
    after[1] |= table2_rows(0, ["wordnet"], [0.1])[1] | {"name": "optimus-beta0.0", "decoder": "other"}
    after[1]["bleu1"] += 1e-4
    write_results(first, before), write_results(second, after), (second / "table5.json").unlink()
    lines = compare(first, second, "--all").splitlines()
    assert lines[0] == "seed: 0 -> 1" and lines[-1] == "1 scores differ beyond noise and 1 within it."
    assert lines[1].startswith("table2 llamavae-beta0.0/wordnet bleu1:") and lines[1].endswith(
        "+0.02], beyond noise"
    )
    assert {"table5: only in A", "table2 optimus-beta0.5/wordnet: only in B"} <= set(lines)
    assert "table2 optimus-beta0.0/wordnet decoder: openai-community/gpt2 -> other" in lines
    assert "within noise" not in compare(first, second)
    changes = [json.loads(line).get("change") for line in compare(first, second, "--json").splitlines()]
    assert changes.count("within noise") == changes.count("beyond noise") == 1


def test_compare_sees_the_columns_that_the_report_does_not_show(tmp_path):
    for name, share in (("a", 0.25), ("b", 0.75)):
        columns = {
            "cosine_model": name,
            "bleu1_shuffled": share,
            "exact_match": share,
            "cell_sources": [name],
        }
        columns |= mean_interval([share], 0).columns("exact_match")
        write_results(tmp_path / name, table2_rows(0.1, ["wordnet"], [0.0], **columns))
    assert compare(tmp_path / "a", tmp_path / "b").splitlines()[:4] == [
        "table2 llamavae-beta0.0/wordnet cosine_model: a -> b",
        "table2 llamavae-beta0.0/wordnet exact_match: 0.25 -> 0.75, +0.5 [+0.5, +0.5], beyond noise",
        "1 scores differ beyond noise and 0 within it.",
        "1 controls and other figures differ; --all lists them.",
    ]
    assert "bleu1_shuffled: 0.25 -> 0.75" in compare(tmp_path / "a", tmp_path / "b", "--all")


@pytest.mark.parametrize("row", [1, {"bleu1": "high"}, {"bleu1_draws": "AAAAAA=="}, {"bleu1_draws": 3}])
def test_compare_names_a_damaged_record(tmp_path, row):
    write_record(tmp_path / "table2.json", {"rows": [row]})
    with pytest.raises(LatentextError, match=r"table2\.json is not a table's record"):
        compare(tmp_path, tmp_path)


def test_compare_names_a_folder_without_results(tmp_path):
    with pytest.raises(LatentextError, match="has no table"):
        compare(tmp_path, tmp_path)
    with pytest.raises(LatentextError, match="is not a folder"):
        compare(tmp_path / "nope", tmp_path)
