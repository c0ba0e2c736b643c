"""The device benchmark on the CPU, and what `plan` makes of it."""

import json

import numpy as np
import pytest
import torch

from benchmarks.device import agreement
from benchmarks.device.__main__ import main
from latentext.experiment.shapes import shape_of
from latentext.vae import llamavae
from latentext.vae.injection import GrowingCache
from latentext.workflow import initialise
from training_support import untrained
from workflow_support import ROOT


@pytest.fixture
def folder(tmp_path, monkeypatch):
    initialise(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_it_passes_on_the_cpu_and_plan_follows_it(folder, tiny, command):
    models = dict.fromkeys(["llamavae-plus", "optimus", "aae", "laae", "daae", "betavae"])
    models["llamavae"] = {"encoder": tiny("sentence-t5").path, "decoder": tiny("llama").path, "betas": [0]}
    words = {"models": {"embedalign": {"vocabulary_size": 50, "training": {"batch_size": 4}}}}
    (preset := folder / "mine.yaml").write_text(json.dumps({"models": models, "embedalign": words}))
    main(output := folder / "measured.json", "cpu", [preset], steps=2)
    record = json.loads(output.read_text())
    rows = {row["check"]: row for row in record["checks"]}
    assert rows["llamavae-plus"]["same_outputs"] == 1 and rows["elmo"]["learning_gap"] == 0
    method = f"llamavae, {tiny('llama').path}, batches of 32"
    assert 0 < rows[method]["share_of_peak"] < 1

    def seconds():
        lines = command("plan", "results/table2.csv", "--configfile", preset, "--measured", output, "--json")[
            1
        ]
        return json.loads(lines[-1])["trainings"][0]["seconds"]

    before = seconds()
    record["machine"]["corrections"][method] *= 2
    output.write_text(json.dumps(record))
    assert seconds() == pytest.approx(2 * before)


@pytest.mark.parametrize("losses", [[2.0] * 6, [4, 4, 3.5, 3.5, 3, 3], [np.nan] * 6])
def test_a_device_that_learns_nothing_or_something_else_fails(losses):
    histories = iter([[2, 2, 1.5, 1.5, 1, 1], losses])
    found = agreement._compared(lambda device: [{"loss": each} for each in next(histories)], agreement.CPU)
    assert "failed" in found


def test_a_cache_that_forgets_z_fails(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(llamavae, "GrowingCache", lambda slots, prefix: GrowingCache({}, prefix))
    found = agreement._autoencoder(agreement.AUTOENCODERS["llamavae"], tiny, tmp_path, agreement.CPU)
    assert found["failed"].startswith("cache_gap")


@pytest.mark.parametrize(
    ("name", "weights"),
    [
        ("huggyllama/llama-7b", 6_738_415_616 - 32000 * 4096),
        ("TinyLlama/TinyLlama-1.1B-intermediate-step-1431k-3T", 1_100_048_384 - 32000 * 2048),
        ("HuggingFaceTB/SmolLM2-135M", 134_515_008),
        ("openai-community/gpt2", 124_439_808),
    ],
)
def test_shipped_shapes_have_the_published_counts_less_a_separate_head(name, weights):
    assert shape_of(name).weights == weights


def test_offline_the_paper_preset_is_planned_whole(folder, command):
    arguments = ["everything", "--configfile", ROOT / "presets/paper.yaml", "--tflops", "1e6", "--json"]
    trainings = json.loads(*command("plan", *arguments)[1])["trainings"]
    assert all(each["seconds"] and each["memory"] for each in trainings)
    # However fast the card, Python has to get through 570,000 steps.
    assert next(each["seconds"] for each in trainings if "en-fr/embedalign-" in each["model"]) > 3600


def test_an_lstm_stays_in_float32_off_the_cpu():
    network = untrained("aae", {}, dtype=torch.bfloat16)
    elsewhere = type(network)(network.blueprint, torch.device("meta"), torch.bfloat16)
    assert (network.dtype, elsewhere.dtype) == (torch.bfloat16, torch.float32)
