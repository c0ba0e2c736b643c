"""`seeds`: every table's row is the mean of separate runs with those seeds."""

import statistics
from pathlib import Path

import pytest

from latentext.report.tables.layouts import LAYOUTS
from latentext.report.tables.reading import read_tables
from workflow_support import Workflow, read_rows

LSTM = dict.fromkeys(["llamavae", "llamavae-plus", "optimus", "betavae"]) | {
    "aae": {"training": {"sentences": 192}}
}


def test_table_2_has_the_mean_and_deviation_of_separate_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, single = "results/smoke/table2.csv", []
    for seed in (1, 0):
        Workflow("smoke", {"models": LSTM, "seed": seed}).build(table)
        single += read_rows(table)
    built = Workflow("smoke", {"models": LSTM, "seeds": 2}).build(table)
    assert not [file for file in built if file.endswith("model.json")]  # the store has both
    (row,), losses = read_rows(table), [float(each["loss"]) for each in single]
    assert (row["name"], row["seeds"], row["sentences_seen"]) == ("aae", "2", "192")
    assert float(row["loss"]) == pytest.approx(statistics.mean(losses), rel=1e-5)
    assert float(row["loss_std"]) == pytest.approx(statistics.stdev(losses), abs=1e-4) != 0
    assert float(row["loss_low"]) < float(row["loss"]) < float(row["loss_high"])
    assert (
        f"{float(row['loss']):.2f} ± {float(row['loss_std']):.2f}"
        in Path(table).with_suffix(".md").read_text()
    )


@pytest.mark.slow
def test_every_table_of_autoencoders_has_one_row_for_all_seeds(tmp_path, monkeypatch):
    names = ["table3", "table6", "table8", "control", "disentanglement"]
    models = dict.fromkeys(["llamavae-plus", "optimus", "aae", "betavae"])
    models["llamavae"] = {
        "betas": [1.0],
        "continuation": None,
        "training": {"sentences": 32},
        "max_tokens": 30,
    }
    overlay = {"seeds": 2, "models": models, "definitions": {"flows": {"ridge-start": None}}}
    overlay["sentence_spaces"] = {"encoders": dict.fromkeys(["glove", "bert-mean", "bert-cls", "bert-flow"])}
    monkeypatch.chdir(tmp_path)
    Workflow("smoke", overlay).build(*(f"results/smoke/{name}.csv" for name in names))
    tables = read_tables(tmp_path / "results/smoke")
    for name in names:
        rows = [row for row in tables[name]["rows"] if "beta1" in str(row["name"])]
        assert {(row["name"], row["seeds"]) for row in rows} == {("llamavae-beta1.0", 2)}, name
        assert len({LAYOUTS[name].key(row) for row in rows}) == len(rows)
        assert "±" in (tmp_path / f"results/smoke/{name}.md").read_text(), name
