"""Whatever reaches a table, or a flow's training, is computed in float32."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from latentext.data.dictionary import Dictionary, Entry
from latentext.flow.fine_tuning import fine_tune
from latentext.flow.settings import FineTuning
from latentext.report.tables.models import model_columns
from latentext.vae.inference import TrainedAutoencoder
from training_support import CPU, SENTENCES, fit, save


@pytest.fixture(scope="module")
def with_int8(tiny, tmp_path_factory):
    parts = {"encoder": tiny("sentence-t5"), "decoder": tiny("llama")}
    return save(fit("llamavae", parts, 2, int8=True, tune_embeddings=False), tmp_path_factory.mktemp("model"))


def without_int8(folder: Path, copy: Path) -> TrainedAutoencoder:
    description = shutil.copytree(folder, copy) / "model.json"
    record = json.loads(description.read_text())
    record["settings"]["int8"] = False
    description.write_text(json.dumps(record))
    return TrainedAutoencoder(copy, "cpu")


def test_the_setting_int8_changes_no_score_and_no_row(with_int8, tmp_path):
    model, plain = TrainedAutoencoder(with_int8, "cpu"), without_int8(with_int8, tmp_path / with_int8.name)
    latents = plain.encode(SENTENCES)
    np.testing.assert_allclose(model.encode(SENTENCES), latents, atol=1e-5)
    assert model.score(SENTENCES, latents).loss == pytest.approx(plain.score(SENTENCES, latents).loss)
    assert model_columns(with_int8)["recipe"] == model_columns(tmp_path / with_int8.name)["recipe"]


def test_scores_are_in_float32_where_answers_are_in_bfloat16(with_int8, monkeypatch):
    monkeypatch.setattr("latentext.vae.inference.inference_dtype", lambda device: torch.bfloat16)
    monkeypatch.setattr("latentext.vae.inference.speed_up", lambda network, exact: None)  # as on a GPU
    assert TrainedAutoencoder(with_int8, "cpu").network.dtype == torch.float32
    assert TrainedAutoencoder(with_int8, "cpu", exact=False).network.dtype == torch.bfloat16


def test_a_flow_learns_from_unrounded_posteriors(with_int8, tmp_path):
    splits = ["train", "train", "validation", "test"]
    entries = [Entry(text, None, None, text, split) for text, split in zip(SENTENCES, splits, strict=True)]
    file = tmp_path / "tuned/posteriors.safetensors"
    fine_tune(with_int8, Dictionary("toy", entries, {}, {}, {}), "toy", FineTuning(sentences=2), file, 0, CPU)
    plain = without_int8(file.parent, tmp_path / "plain")
    np.testing.assert_allclose(load_file(file)["mean"], plain.encode(SENTENCES), atol=1e-5)
