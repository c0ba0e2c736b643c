"""What an encoder is given: its default prompt, and no text that it cannot read."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

import latentext
from latentext import LatentextError
from latentext.evaluation.spaces import row_encoders
from latentext.evaluation.spaces.rows import Row, Source
from latentext.storage.backbones import fetch
from latentext.storage.files import write_record
from latentext.vae.fit import fit_new
from training_support import CPU, RUN, SENTENCES, fit, save, settings_of

STORED = Path(__file__).parents[1] / "stored/v1"
CHINESE = ["今天的晚饭很好吃", "飞机因为大雪取消了"]


def row_vectors(folder, kind, file, texts=SENTENCES, **row):
    row = Row(name="row", source=Source(kind=kind, file=str(file)), **row)
    return row_encoders.RowEncoder(row, folder, CPU)(texts).vectors


def record_of(backbone, folder):
    write_record(folder / "backbone.json", backbone.as_record(folder))
    return folder / "backbone.json"


@pytest.fixture
def prompted(tmp_path):
    """A copy of the stored folders, in which the encoder has a default prompt."""
    encoder = shutil.copytree(STORED, tmp_path / "v1") / "backbones/sentence-t5"
    config = {"prompts": {"same": "a small red bird : "}, "default_prompt_name": "same"}
    (encoder / "config_sentence_transformers.json").write_text(json.dumps(config))
    return fetch(str(encoder))


def test_an_encoders_default_prompt_applies(prompted, tiny, tmp_path):
    expected, record = SentenceTransformer(prompted.path).encode(SENTENCES), record_of(prompted, tmp_path)
    np.testing.assert_allclose(row_vectors(tmp_path, "sentence-transformers", record), expected, atol=1e-5)
    trained = fit("llamavae", {"encoder": prompted, "decoder": tiny("llama")}, train_encoder=False)
    model = latentext.load(save(trained, tmp_path / "model"))
    np.testing.assert_allclose(model._autoencoder.network.encoder(SENTENCES), expected, atol=1e-5)


def test_a_model_that_was_trained_without_the_prompt_goes_on_without_it(prompted, tmp_path):
    folder, record = tmp_path / "v1/models/llamavae", record_of(prompted, tmp_path)
    expected = json.loads((folder / "expected.json").read_text())
    texts, file = expected["sentences"], str(folder / "model.json")
    latentext.load(folder).save(tmp_path / "copy")
    for found in (
        latentext.load(tmp_path / "copy").encode(texts),
        row_vectors(tmp_path, "sentence-transformers", record, texts, autoencoder=file),
    ):
        np.testing.assert_allclose(found, expected["vectors"], atol=1e-4)


@pytest.mark.parametrize("kind", ["llamavae", "optimus"])
def test_a_tables_row_needs_no_decoder(tiny, tmp_path, kind):
    encoder, decoder = map(tiny, ("sentence-t5", "llama") if kind == "llamavae" else ("bert", "gpt2"))
    decoder = fetch(str(shutil.copytree(decoder.path, tmp_path / "decoder")))
    file = save(fit(kind, {"encoder": encoder, "decoder": decoder}, 3), tmp_path / "model") / "model.json"
    expected = latentext.load(file).encode(SENTENCES)
    shutil.rmtree(decoder.path)
    found = row_vectors(tmp_path, "autoencoder", file, autoencoder=str(file))
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("name", ["llamavae", "llamavae-learnt-code", "aae"])
def test_text_that_the_encoder_cannot_read_is_refused(name):
    model = latentext.load(STORED / "models" / name)
    for call in (model.similarity, model.direction, model.interpolate):
        with pytest.raises(LatentextError, match=r"cannot read '今天.*multilingual-MiniLM"):
            call(*CHINESE)
    for call in (model.encode, model.posterior, model.score, model.reconstruct, model.paraphrase):
        with pytest.raises(LatentextError, match="cannot read 'Το "):
            call(["a red fox", "Το φαγητό ήταν καλό"])
    for mixed in ("iPhone 很好用", "我买了MacBook Pro", "Samsung Galaxy 정말 좋아요"):
        with pytest.raises(LatentextError, match="cannot read"):
            model.encode(mixed)
    assert np.isfinite(model.encode(["the sea is 海 here", "señor", "42 ?"])).all()


@pytest.mark.parametrize("name", ["encode", "reconstruct", "score", "paraphrase"])
def test_a_command_names_the_line_that_it_cannot_read(name, command, tmp_path):
    (file := tmp_path / "in.txt").write_text(f"a red fox\n{CHINESE[0]}\n", "utf-8")
    output = ["-o", tmp_path / "out.npy"] if name == "encode" else []
    status, lines, _ = command(name, STORED / "models/llamavae-learnt-code", file, *output)
    assert "in.txt, line 2: this model's encoder cannot read" in status and "multilingual-MiniLM" in status
    assert not lines and not (tmp_path / "out.npy").exists()


def test_a_corpus_or_task_that_the_encoder_cannot_read_is_refused(tiny, tmp_path):
    backbones = {"encoder": tiny("bert"), "decoder": tiny("gpt2")}
    with pytest.raises(LatentextError, match="cannot read 2 of 2 sentences"):
        fit_new(settings_of("optimus"), backbones, replace(RUN, sentences=CHINESE))
    with pytest.raises(LatentextError, match="cannot read 2 of 2 sentences"):
        row_vectors(tmp_path, "token-states", record_of(tiny("bert"), tmp_path), CHINESE, pooling="mean")


def test_an_lstm_reads_the_script_that_it_was_trained_on(tmp_path):
    trained = fit_new(settings_of("aae"), {}, replace(RUN, sentences=CHINESE, validation=CHINESE))
    assert np.isfinite(latentext.load(save(trained, tmp_path)).encode("晚饭 取消")).all()
