"""Sweeps, and the examples of docs/extending.md as a user would copy them."""

import json
import re
from functools import reduce
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import sentence_chrf

from latentext.errors import LatentextError
from latentext.evaluation.reconstruction.outputs import Reconstructions
from latentext.evaluation.reconstruction.own import reconstruct_with, score_with
from latentext.experiment.config import Config
from latentext.experiment.early_checks import check_early
from latentext.experiment.paths import Paths
from latentext.storage.schema import merged
from latentext.storage.sweeps import LISTS, swept_values, unswept, with_sweeps
from workflow_support import ROOT, Workflow, config, read_rows

RATES = {"models": {"aae": {"training": {"learning_rate": [0.001, 0.003]}}}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def documented(*files):
    """Writes these files of the manual, and gives their config."""
    page, overlays = (ROOT / "docs/extending.md").read_text("utf-8"), []
    for file in files:
        code, settings = re.search(
            rf"`{file}`.*?```python\n(.*?)```\s*```yaml\n(.*?)```", page, re.S
        ).groups()
        Path(file).write_text(code)
        overlays.append(yaml.safe_load(settings))
    return reduce(merged, overlays)


@pytest.mark.slow
def test_a_sweep_and_the_users_files_reach_every_format_of_their_tables():
    only_aae = {"models": dict.fromkeys(["llamavae", "llamavae-plus", "optimus", "betavae"])}
    only_aae |= {"reconstruction": {"bleurt": {"checkpoint": "./none", "required": False}}}
    only_aae |= {"sentence_spaces": {"encoders": dict.fromkeys(config("smoke").sentence_spaces.encoders)}}
    mine = Workflow(
        "smoke", reduce(merged, [only_aae, RATES, documented("chrf.py", "nearest.py", "letters.py")])
    )
    mine.build("default", "results/smoke/table3.csv")

    rows = read_rows(table := Path("results/smoke/table2.csv"))
    assert [(row["model"], row["training.learning_rate"]) for row in rows] == [
        ("aae", "0.001"),
        ("aae", "0.003"),
        ("own", ""),
    ]
    assert rows[0]["loss"] != rows[1]["loss"] and not rows[2]["loss"] and rows[2]["beats_control"] == "True"
    pairs = read_rows("results/smoke/reconstructions/toy/nearest.csv")
    scores = [sentence_chrf(pair["reconstruction"], [pair["sentence"]]).score for pair in pairs]
    assert float(rows[2]["chrf"]) == pytest.approx(sum(scores) / len(scores), abs=1e-3)
    for file in (table.with_suffix(".md"), table.with_suffix(".tex"), table.with_name("report.html")):
        text = file.read_text("utf-8").replace("\\", "")
        assert all(
            each in text for each in ("chrf", f"{float(rows[2]['chrf']):.2f}", "training.learning_rate")
        )
    assert "chrf" in json.loads(table.with_name("metrics.json").read_text())["table2"]["toy/own/nearest"]
    assert float(read_rows("results/smoke/table3.csv")[0]["spearman"]) > 0

    Path("chrf.py").write_text(Path("chrf.py").read_text().replace(".score", ".score / 100"))
    assert mine.build(table) == ["scores/toy/metrics/chrf.json", "table2.csv"]
    assert float(read_rows(table)[2]["chrf"]) == pytest.approx(float(rows[2]["chrf"]) / 100, abs=1e-4)


def test_every_kind_of_entry_can_be_swept():
    swept = config(
        models={
            "optimus": {"decoder": ["a/b-c", "d"], "training": {"adam_betas": [[0.9, 0.99], [0.5, 0.9]]}}
        },
        definitions={"flows": {"paper": {"hidden_size": [8, 16]}}},
        embedalign={"models": {"embedalign": {"kl_weight": [0.1, 1]}}},
        sentence_spaces={"encoders": {"bert-mean": {"pooling": ["mean", "cls"]}}},
    )
    optimus = {name: each for name, each in swept.models.items() if unswept(name) == "optimus"}
    assert len({(each.decoder, each.training.adam_betas) for each in optimus.values()}) == 4
    assert all(swept_values(name)["decoder"] == each.decoder for name, each in optimus.items())
    assert swept.definitions.flows["paper+hidden_size~16"].hidden_size == 16
    assert swept.embedalign.methods["embedalign2+kl_weight~1"].kl_weight == 1
    assert swept.embedalign.methods["embedalign2-no-gate"].kl_weight == 0.1
    assert swept.sentence_spaces.encoders["bert-mean+pooling~cls"].pooling == "cls"


def test_no_key_of_an_entry_that_takes_a_list_is_taken_for_a_sweep():
    schema = Config.model_json_schema()["$defs"]

    def lists_under(part):
        for name in set(re.findall(r"#/\$defs/(\w+)", json.dumps(part))):
            for key, field in schema[name].get("properties", {}).items():
                yield from [key] * ('"array"' in json.dumps(field))
                yield from lists_under(field)

    sections = [Config.model_json_schema()["properties"]["models"]]
    sections += [
        schema["WordSettings"]["properties"][key] for key in ("models", "aligners", "representations")
    ]
    sections += [schema["DefinitionSettings"]["properties"]["flows"]]
    sections += [schema["SentenceSpaceSettings"]["properties"]["encoders"]]
    assert set(lists_under(sections)) == LISTS


@given(
    st.lists(
        st.floats(allow_nan=False, allow_infinity=False) | st.integers(), min_size=1, max_size=3, unique=True
    ),
    st.sampled_from(["", "-beta0.1", "-beta1.0+seed2", "-seed0", "-start", "-start+seed1", "-encoder"]),
)
def test_a_runs_name_gives_back_its_swept_values(values, ending):
    for name, entry in with_sweeps({"a-b": {"c": {"d": values}, "e": [True, False]}}).items():
        found = swept_values(name + ending)
        assert float(found["c.d"]) == float(entry["c"]["d"]) and json.loads(found["e"]) is entry["e"]
        assert unswept(name + ending) == "a-b" + ending


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"dropout": []}, "aae.dropout is an empty list"),
        ({"dropout": [0.1, 0.1]}, "same value twice"),
        ({"dropout": [0.1, 7]}, "models.aae.dropout: input should be less than 1, not 7"),
        ({"dropout": [0.1] * 40, "hidden_size": [8] * 40}, "more than 1,000"),
    ],
)
def test_a_faulty_sweep_is_refused(entry, message):
    with pytest.raises(LatentextError, match=message):
        config(models={"aae": entry})


@pytest.mark.parametrize(
    ("code", "message"), [("def scores(): pass", "must define `score`"), ("def (", "line 1")]
)
def test_a_faulty_file_stops_the_run_before_any_job(code, message):
    Path("mine.py").write_text(code)
    with pytest.raises(LatentextError, match=message):
        check_early(Paths(config("smoke", reconstruction={"metrics": {"mine": {"file": "mine.py"}}}), ROOT))


@pytest.mark.parametrize("answer", ["0.5", "[0.5]", "[0.5, None]", "['a', 'b']", "[[1], [2]]"])
def test_a_metric_has_to_give_a_number_for_each_sentence(answer):
    Path("mine.py").write_text(f"def score(references, outputs): return {answer}")
    run = Reconstructions(["a", "b"], ["a", "c"], [], [], [], [], 0, 0, 0)
    with pytest.raises(LatentextError, match="one finite number for each of 2"):
        score_with(Path("mine.py"), "mine", {"run": run})


def test_an_autoencoder_has_to_give_a_text_for_each_vector():
    documented("nearest.py")
    sentences = ["red fox", "blue bird", "green frog"]
    assert reconstruct_with(Path("nearest.py"), sentences, ["a frog", "a fox"]).outputs == sentences[::-2]
    Path("nearest.py").write_text(Path("nearest.py").read_text().replace("self.sentences[row]", "row"))
    with pytest.raises(LatentextError, match="one text for each vector"):
        reconstruct_with(Path("nearest.py"), sentences, sentences)
