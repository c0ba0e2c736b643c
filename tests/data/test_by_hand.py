"""A set that only a person can fetch stops only its own rows."""

from pathlib import Path

import pytest

from latentext.errors import LatentextError
from latentext.storage.files import write_text
from latentext.storage.schema import merged
from workflow_support import AER, ALIGNERS, ROOT, Workflow, config, read_rows

GERMAN = {"path": str(ROOT / "presets/smoke-parallel.txt"), "dataset": None, "gold": {"dataset": "rwth"}}


def supply(folder):
    for name, text in {"en": "the cat\n", "de": "die katze\n", "alignmentDeEn.talp": "1-1 2-2\n"}.items():
        write_text(folder / "alignment-gold/DeEn" / name, text)
    write_text(folder / "paranmt/para-nmt-5m-processed.txt", "a cat\tthe cat\n")


def test_the_paper_preset_goes_round_them_and_retrains_nothing_once_they_come(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def everything():
        return Workflow("paper", {"data": {"local": str(tmp_path)}}).jobs("everything")

    before = everything()
    supply(tmp_path)
    after = everything()
    assert before.keys() < after.keys()
    added = [after[name] for name in after.keys() - before.keys()]
    assert {job.settings["name"] for job in added if job.rule == "fetch_dataset"} == {"rwth", "paranmt-5m"}
    assert {job.wildcards["variant"] for job in added if job.rule == "train_embedalign"} == {"en1-en2"}
    assert all(after[name] == job for name, job in before.items() if job.kind == "train")
    rows = before["embedalign/senteval.csv"].settings["not_run"]
    assert [(row["variant"], row["needs"]) for row in rows] == [("en1-en2", "paranmt-5m")]


def test_their_rows_say_how_to_supply_them_and_are_filled_in_later(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    overlay = merged(ALIGNERS, {"data": {"local": "local"}, "embedalign": {"pairs": {"german": GERMAN}}})
    overlay["targets"] = ["table1"]
    Workflow("smoke", overlay).build(AER)
    Workflow("smoke", overlay).build("results/report.html")
    for row in (rows := read_rows(AER)):
        assert bool(row["aer"]) == (row["pair"] != "german") != ("FOLDER/alignment-gold/DeEn" in row["notes"])
    assert {bool(row["aer"]) for row in rows} == {True, False}
    assert "rwth must be fetched by hand" in Path("results/report.html").read_text(encoding="utf-8")
    with pytest.raises(LatentextError, match="'rwth' is missing"):
        Workflow("smoke", overlay).build("results/embedalign/scores/aer/german/ibm1.json")

    supply(tmp_path / "local")
    computed = Workflow("smoke", overlay).build(AER)
    assert all("german" in name for name in computed if name.startswith("models/"))
    assert all(row["aer"] for row in read_rows(AER))


@pytest.mark.slow
def test_models_without_their_text_are_empty_rows_of_the_other_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (pair, *_), tables = config("smoke").embedalign.pairs, ["lexsub", "senteval"]
    words = {
        "seeds": 1,
        "pairs": {"para": {"dataset": "paranmt-5m"}},
        "models": {"embedalign": {"variants": [pair, "para"]}, "embedalign2": None},
        "representations": ALIGNERS["embedalign"]["representations"],
    }
    overlay = {"results_dir": "results", "targets": ["table1"], "embedalign": words}
    Workflow("smoke", overlay).build(*(f"results/embedalign/{name}.csv" for name in tables))
    Workflow("smoke", overlay).build("results/report.html")
    for name in tables:
        *others, last = read_rows(f"results/embedalign/{name}.csv")
        assert last["variant"] == "para" and "FOLDER/paranmt" in last["notes"]
        assert others and not any("by hand" in row["notes"] for row in others)
    assert Path("results/report.html").read_text(encoding="utf-8").count("paranmt-5m must be") >= 2
