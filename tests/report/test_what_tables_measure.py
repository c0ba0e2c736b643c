"""Tables from a few made-up outputs: near-duplicates, tasks that cannot be measured, and shared starts."""

import shutil

import pytest

from latentext.data.tasks import Task
from latentext.evaluation.reconstruction.outputs import Reconstructions
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.words.sentence_tasks import score_word_space
from latentext.metrics.bleu import bleu4_statistics, sentence_bleu1
from latentext.report.figures import curves
from latentext.report.tables.embedalign import write_word_table
from latentext.report.tables.models import model_columns, model_title, run_title
from latentext.report.tables.table2 import write_table2
from latentext.report.tables.writing import write_csv
from latentext.storage.files import read_record, write_record, write_text
from latentext.vae.fit import fit_further
from training_support import CPU, RUN, fit, save, settings_of
from workflow_support import read_rows

REPEATS = [f"the sun is a bright {word}" for word in ("star", "lamp", "ball")]
NOVEL = ["owls hunt at night", "we sing very loudly"]


def table2(results, model_folder, references):
    """The model gives near-duplicates back, and half of any other sentence."""
    outputs = [text if text in REPEATS else " ".join(text.split()[:2]) + " x y" for text in references]
    losses, count = [1.0 if text in REPEATS else 3.0 for text in references], len(references)
    run = Reconstructions(references, outputs, [1] * count, losses, [9.0] * count, losses, 1, 0, 0)
    run.write(results / "reconstructions/toy/aae.json")
    shutil.copytree(model_folder, results / "models/toy/aae")
    write_text(results / "corpora/toy/train.txt", "the sun is a bright light\n")
    write_record(results / "corpora/toy/corpus.json", {"dataset": None, "source": "a", "sizes": {"train": 1}})
    values = {
        name + ending: metric(references, texts).tolist()
        for name, metric in (("bleu1", sentence_bleu1), ("bleu4", bleu4_statistics))
        for ending, texts in (("", outputs), ("_shuffled", run.outputs_shuffled))
    }
    values["novel"] = [True] * count  # which older scores have
    about = {"cosine_model": "a", "bleurt_checkpoint": "b", "bleurt_missing": None}
    write_record(scores := results / "scores/toy/reconstruction.json", about | {"runs": {"aae": values}})
    write_table2(results / "table2.csv", results, [scores], "", 0)
    return read_record(results / "table2.json")


def test_table_2_leads_with_the_sentences_that_repeat_no_training_sentence(tmp_path, model_folder):
    table = table2(tmp_path, model_folder, REPEATS + NOVEL)
    (row,) = table["rows"]
    assert [row[key] for key in ("bleu1", "bleu1_high", "loss", "test_sentences")] == [0.5, 0.5, 3, 2]
    assert [row[key] for key in ("bleu1_all", "loss_all", "near_duplicates")] == pytest.approx([0.8, 1.8, 3])
    assert table["body"][0][1] == "0.50" and read_rows(tmp_path / "table2.csv")[0]["bleu1_all"] == "0.8"


def test_table_2_has_no_score_if_only_near_duplicates_are_left(tmp_path, model_folder):
    table = table2(tmp_path, model_folder, REPEATS)
    (row,) = table["rows"]
    assert (row["bleu1"], row["loss"], row["bleu1_all"]) == (None, None, 1) and "not measured" in row["notes"]
    assert table["body"][0][1:] == ["–"]


def test_embedaligns_probing_table_shows_an_empty_cell_and_why(tmp_path):
    task = Task("SOMO", "classification", {}, "X-PROBE", ["not measured: its labels"])
    (found,) = score_word_space([], [task], ClassifierSettings(), False, 0, CPU)
    results = [{"model": "elmo", "variant": "toy"} | found]
    write_word_table(tmp_path / "probing.csv", results, "")
    table = read_record(tmp_path / "probing.json")
    assert (table["header"], table["body"]) == ([["Model", "SOMO"]], [["elmo", "–"]])
    assert table["rows"][0]["notes"] == "not measured: its labels"


def test_beta_0_continues_from_a_start_like_any_other(tiny, tmp_path, monkeypatch):
    parts = {"encoder": tiny("sentence-t5"), "decoder": tiny("llama")}
    entry = settings_of("llamavae", betas=[0, 1], continuation={"sentences": 4})
    runs = {"llamavae-start": fit("llamavae", parts, 2)}
    start = save(runs["llamavae-start"], tmp_path / "llamavae-start")
    for beta in entry.betas:
        runs[f"llamavae-beta{beta}"] = fit_further(start, entry.continued_at(beta), RUN)
    rows = [model_columns(save(run, tmp_path / name)) for name, run in runs.items()]
    assert [row["sentences_seen"] for row in rows] == [8, 12, 12]
    assert {model_title(row) for row in rows} == {"LlaMaVAE"} and len(set(map(run_title, rows))) == 3

    for name, run in runs.items():
        write_csv(tmp_path / name / "history.csv", run.history)
    drawn = []
    monkeypatch.setattr(curves, "write_figure", lambda path, figure: drawn.extend(figure.axes))
    curves.write_loss_figure(tmp_path / "a.png", [tmp_path / name / "history.csv" for name in runs])
    assert [max(line.get_xdata()) for line in drawn[0].lines[::2]] == [8, 12, 12]
