"""From a config to rows, jobs and written tables."""

import csv
import re
from pathlib import Path

import pytest
import yaml

from latentext.baselines.word_vectors import MeanOfWords
from latentext.data.tasks import Example, Task
from latentext.errors import LatentextError
from latentext.evaluation.spaces.harness import score_job
from latentext.experiment.config import Config
from latentext.experiment.paths import Paths
from latentext.experiment.space_rows import row_groups, rows
from latentext.report.tables.sentence_spaces import write_space_table
from latentext.storage.files import read_record, write_record
from latentext.storage.schema import merged
from spaces.support import CPU

ROOT = Path(__file__).parents[2]
DEFAULT = yaml.safe_load((ROOT / "config.yaml").read_text(encoding="utf-8"))


def plan(spaces, folder=ROOT, **changes):
    config = Config.parse(merged(DEFAULT, changes) | {"sentence_spaces": spaces})
    return Paths(config, folder)


def row_names(planned, table):
    return [[row.name for row in job.rows] for job in row_groups(planned, table).values()]


def test_rows_over_one_frozen_network_share_a_job():
    encoders = {name: {"model": "bert", "pooling": name} for name in ("mean", "cls")}
    assert row_names(plan({"encoders": encoders}), "table3") == [
        ["mean", "cls"],
        ["llamavae-encoder", "llamavae-plus-beta0.0"],
        ["llamavae-beta0.0"],
        ["llamavae-beta1.0"],
        ["optimus-encoder"],
        ["optimus-beta0.0"],
        ["optimus-beta1.0"],
    ]


def test_a_trained_encoder_shares_nothing_and_a_model_can_be_left_out():
    planned = plan({"table4": {"without": ["optimus", "llamavae-plus"]}})
    assert row_names(planned, "table4") == [["llamavae-encoder"], ["llamavae-beta0.0"], ["llamavae-beta1.0"]]


def test_wikipedia_is_preferred_where_the_config_has_it():
    corpora = {"wiki": {"dataset": "wikipedia"}}
    assert "/wiki/llamavae-beta0.0/" in rows(plan({}, corpora=corpora), "table4")[1].autoencoder
    assert "/wordnet/" in rows(plan({"corpus": "wordnet"}, corpora=corpora), "table4")[1].autoencoder


@pytest.mark.parametrize(
    ("spaces", "message"),
    [
        ({"corpus": "wordnt"}, "sentence_spaces.corpus: 'wordnt' is not among the corpora; did you mean"),
        ({"table3": {"tasks": ["STSB"]}}, "did you mean 'STS-B'"),
        ({"table3": {"without": ["optimum"]}}, "table3.without: 'optimum' is not among the models"),
        ({"table3": {"betas": []}}, "table3: no encoder is left"),
        ({"encoders": {"x": {}}}, "encoders.x: give exactly one of"),
        ({"encoders": {"x": {"run": "llamavae-beta0.3"}}}, "encoders.x.run: 'llamavae-beta0.3' is not"),
        ({"encoders": {"majority": {"model": "bert"}}}, "rename it"),
        ({"encoders": {"x": {"vectors": "absent.txt"}}}, "sentence_spaces.encoders.x.vectors: "),
        ({"own_tasks": {"MR": {"path": "x", "column": "a", "label": "b"}}}, "name of a built-in task"),
    ],
)
def test_config_mistakes(spaces, message):
    with pytest.raises(LatentextError, match=re.escape(message)):
        planned = plan(spaces)
        row_groups(planned, "table3")


@pytest.fixture
def build(tmp_path):
    (tmp_path / "words.txt").write_text("east 1 0\nnorth 0 1\nwest -1 0\n")

    def build(table, tasks, encoders, **settings):
        encoders = {name: {"vectors": "words.txt", **more} for name, more in encoders.items()}
        planned = plan({"encoders": encoders, table: {"betas": [], **settings}}, tmp_path)
        (job,) = row_groups(planned, table).values()
        write_record(tmp_path / "scores.json", score_job(job, tasks, tmp_path / "cache", CPU))
        path = tmp_path / f"{table}.csv"
        write_space_table(path, table, tasks, [tmp_path / "scores.json"], list(encoders), "small run")
        rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
        found = {(row["model"], row["dataset"], row["protocol"]): row for row in rows}
        details = read_record(path.with_suffix(".json"))["details"]
        return found, "\n".join([path.with_suffix(".md").read_text(encoding="utf-8"), *details])

    return build


PAIRS = [Example(("east", other), gold) for other, gold in (("west", 1.0), ("north", 3.0), ("east", 2.0))]
WAYS = [Example((f"{way} {row}",), way) for row in range(10) for way in ("east", "east", "east", "west")]


def test_table3(build):
    tasks = [Task("STS-B", "similarity", {"test": PAIRS}), Task("flat", "similarity", {"test": PAIRS[:1]})]
    rows, printed = build("table3", tasks, {"glove": {}, "flowed": {"flow": {"blocks": 1}}})
    row = rows["glove", "STS-B", "cosine"]
    assert (row["spearman"], row["spearman_weighted"], row["test_examples"]) == ("50.0", "50.0", "3")
    assert (row["encoder"], row["published_spearman"], row["notes"]) == ("words.txt", "58.02", "small run")
    assert re.search(r"\| glove ‡ +\| 50\.00†? \(58\.02\)", printed)
    for key, reason in {("glove", "flat"): "no correlation", ("flowed", "STS-B"): "a flow needs 20"}.items():
        assert rows[*key, "cosine"]["spearman"] == ""
        assert reason in rows[*key, "cosine"]["notes"]
        assert reason in printed


def test_table4_states_samples_and_what_was_not_run(build):
    tense = Task("Tense", "classification", dict.fromkeys(("train", "validation", "test"), WAYS))
    tasks = [
        tense.sampled({"test": 20}, 0),
        Task("TopConst", "classification", {}, notes=["not run: no data"]),
    ]
    rows, printed = build("table4", tasks, {"fasttext": {}}, protocols=["mlp", "sklearn"], hidden_sizes=[2])
    row = rows["fasttext", "Tense", "sklearn"]
    assert (row["accuracy"], row["accuracy_majority"], row["test_examples"]) == ("100.0", "75.0", "20")
    assert rows["majority", "Tense", "majority"]["accuracy"] == "75.0"
    assert (row["published_accuracy"], rows["fasttext", "Tense", "mlp"]["published_accuracy"]) == ("", "89.1")
    assert "subsampled to 20 of 40 test examples" in row["notes"]
    assert "subsampled to 20 of 40 test examples" in printed
    absent = [(row["accuracy"], row["notes"]) for row in rows.values() if row["dataset"] == "TopConst"]
    assert absent == [("", "small run; not run: no data")] * 3
    assert re.search(r"\| fasttext, sklearn ‡ +\| \*\*100\.0\*\* ", printed) and "not run: no data" in printed


def test_a_sentence_is_encoded_once_for_all_rows_tasks_and_tables(build, monkeypatch):
    asked, encode = [], MeanOfWords.encode
    monkeypatch.setattr(MeanOfWords, "encode", lambda self, texts: asked.extend(texts) or encode(self, texts))
    tasks = [Task("pairs", "similarity", {"test": PAIRS}), Task("ways", "classification", {"train": WAYS})]
    build("table3", tasks[:1], {"one": {}, "two": {}})
    rows, _ = build("transfer", tasks, {"one": {}, "two": {}}, protocols=["sklearn"], folds=2)
    assert sorted(asked) == sorted(tasks[0].sentences() + tasks[1].sentences())
    assert rows["two", "pairs", "cosine"]["spearman"] == "50.0"
    assert rows["two", "ways", "sklearn"]["accuracy"] == "100.0"
