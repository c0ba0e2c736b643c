"""Each faster way to compute a model, against the stock one."""

import copy
import json
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

import latentext
from latentext.runtime import products
from latentext.storage.backbones import fetch
from latentext.storage.tiny_backbones import DECODERS
from latentext.training import devices
from latentext.vae import pretrained
from latentext.vae.encoders import SentenceTransformerEncoder
from latentext.vae.fast import int8
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.lean import loading, t5
from training_support import SENTENCES, fit, save, untrained

FROZEN = {"tune_embeddings": False, "whiten": True, "style_prefix": 1, "pretrained_dropout": False}
needs_int8 = pytest.mark.skipif(not devices.int8_instructions(), reason="needs a CPU with AVX2")


def backbones(tiny, family="llama-gqa"):
    return {"encoder": tiny("sentence-t5"), "decoder": tiny(family)}


@pytest.fixture
def deep_encoder(tiny, tmp_path):
    import transformers

    folder = shutil.copytree(tiny("sentence-t5").folder(), tmp_path / "encoder")
    torch.manual_seed(0)
    transformers.T5EncoderModel(transformers.T5Config.from_pretrained(folder, num_layers=3)).save_pretrained(
        folder
    )
    return fetch(str(folder))


@needs_int8
@pytest.mark.parametrize("instructions", dict.fromkeys([devices.int8_instructions(), "avx2"]))
def test_an_int8_product_is_close_and_ignores_the_other_rows(instructions, monkeypatch):
    monkeypatch.setattr(int8, "int8_instructions", lambda: instructions)
    torch.manual_seed(0)
    weight, rows = torch.randn(40, 63), torch.randn(5, 63) * torch.tensor([[0], [1e-3], [1], [10], [1e4]])
    bias, scales = torch.randn(40), torch.rand(63) + 0.5
    for matrix, added in ((int8.Int8Matrix(weight), 0), (int8.Int8Matrix(weight, bias, scales), bias)):
        found, exact = matrix(rows) - added, rows @ weight.T
        assert ((found - exact).norm(dim=1) <= 0.03 * exact.norm(dim=1)).all()
        assert torch.equal(matrix(rows)[2:3], matrix(rows[2:3]))


def test_no_two_neighbouring_products_overflow_16_bits():
    torch.manual_seed(0)
    for weight in (torch.ones(3, 8), torch.rand(500, 64), torch.randn(500, 64)):
        pairs = int8._rounded(weight)[0].int().unflatten(1, (-1, 2))
        assert 255 * max(pairs.clamp(min=0).sum(2).max(), -pairs.clamp(max=0).sum(2).min()) < 2**15


@needs_int8
@pytest.mark.parametrize("family", DECODERS)
def test_an_int8_model_scores_as_in_float32(tiny, tmp_path, family):
    steered = {"injected_layers": 1, "residual_scale": 0.1, "adapter_size": 8, "learnt_code": {}}
    save(fit("llamavae", backbones(tiny, family), 10, int8=True, **FROZEN | steered), tmp_path)
    rounded, exact = TrainedAutoencoder(tmp_path, exact=False), TrainedAutoencoder(tmp_path)
    found, right = (model.score(SENTENCES, exact.encode(SENTENCES)).loss for model in (rounded, exact))
    assert found == pytest.approx(right, rel=0.03) and not np.array_equal(found, right)


@pytest.mark.parametrize("kind", ["llamavae", "optimus"])
def test_a_rounded_model_is_saved_and_copied_whole(tiny, tmp_path, kind):
    parts = backbones(tiny) if kind == "llamavae" else {"encoder": tiny("bert"), "decoder": tiny("gpt2")}
    model = latentext.load(
        save(
            fit(kind, parts, 2, int8=True, tune_embeddings=False, pretrained_dropout=False),
            tmp_path / "first",
        )
    )
    model.save(tmp_path / "second")
    first, second = ((tmp_path / each / "weights.safetensors").read_bytes() for each in ("first", "second"))
    assert first == second
    texts = [*SENTENCES, "a <|endoftext|> b"]
    assert np.array_equal(copy.deepcopy(model).score(texts).loss, model.score(texts).loss)


@pytest.mark.parametrize("family", ["llama", "llama-gqa"])
def test_lean_and_stock_models_learn_the_same_and_open_each_others_folders(
    tiny, deep_encoder, tmp_path, monkeypatch, family
):
    monkeypatch.setattr("latentext.vae.fit.training_dtype", lambda device: torch.float32)
    parts, settings = (
        {"encoder": deep_encoder, "decoder": tiny(family)},
        FROZEN | {"trained_encoder_layers": 1},
    )
    lean = fit("llamavae", parts, 4, **settings)
    assert lean.network.encoder.frozen_blocks == 2 and type(lean.network.decoder.model).__name__ == "Llama"
    by_lean = latentext.load(save(lean, tmp_path / "lean")).score(SENTENCES).loss
    for name in ("lean_encoder", "lean_decoder"):
        monkeypatch.setattr(pretrained, name, lambda *_: None)
    stock = fit("llamavae", parts, 4, **settings)
    assert [row["loss"] for row in lean.history] == pytest.approx(
        [row["loss"] for row in stock.history], rel=1e-3
    )
    assert lean.record.flops == stock.record.flops
    assert latentext.load(tmp_path / "lean").score(SENTENCES).loss == pytest.approx(by_lean, rel=1e-4)


def test_the_lean_encoder_equals_the_stock_one_at_any_distance_and_when_its_memory_is_full(deep_encoder):
    texts = ["", "a b", "b c", "x " * 200, "y z " * 100]
    lean, stock = (
        loading.lean_encoder(deep_encoder).requires_grad_(False),
        SentenceTransformerEncoder(deep_encoder),
    )
    expected = stock.eval()(texts).detach()
    assert lean.lengths(texts) == stock.lengths(texts)
    lean.remember_frozen_blocks()
    for lean.room in (0, 1000, t5.REMEMBERED_BYTES, 0):
        torch.testing.assert_close(lean(texts), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("kind", "file", "change"),
    [
        ("llama", "config.json", {"hidden_act": "gelu"}),
        (
            "llama",
            "config.json",
            {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}},
        ),
        (
            "sentence-t5",
            "1_Pooling/config.json",
            {"pooling_mode_mean_tokens": False, "pooling_mode_cls_token": True},
        ),
        ("sentence-t5", "2_Dense/config.json", {"activation_function": "torch.nn.modules.activation.Tanh"}),
    ],
)
def test_a_model_that_computes_otherwise_stays_stock(tiny, tmp_path, kind, file, change):
    backbone = fetch(str(shutil.copytree(tiny(kind).folder(), tmp_path / "model")))
    load = (
        loading.lean_encoder
        if kind == "sentence-t5"
        else lambda each: loading.lean_decoder(each, torch.float32)
    )
    assert load(backbone) is not None
    path = backbone.folder() / file
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert load(backbone) is None


def test_an_encoder_that_trains_with_dropout_keeps_it(tiny):
    encoder = untrained("llamavae", backbones(tiny)).train().encoder
    assert not torch.equal(encoder(SENTENCES), encoder(SENTENCES))


def test_checkpointing_stays_on_without_dropout(tiny):
    network = untrained("llamavae", backbones(tiny), gradient_checkpointing=True, pretrained_dropout=False)
    for mode in (True, False):
        assert [layer.training for layer in network.train(mode).decoder.stock_layers()] == [mode] * 2


def test_other_parts_or_a_broken_cache_leave_the_stock_model(tiny, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny("sentence-t5").folder(), tmp_path / "model")
    pooling = {
        "word_embedding_dimension": 32,
        "pooling_mode_mean_tokens": True,
        "pooling_mode_max_tokens": True,
    }
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    assert loading.lean_encoder(fetch(str(folder))) is None
    monkeypatch.setattr(
        loading, "cached_assets_path", partial(loading.cached_assets_path, assets_dir=folder / "config.json")
    )
    assert loading.lean_encoder(tiny("sentence-t5")) is None


def test_a_second_load_imports_no_transformers(tiny, tmp_path):
    folder = save(fit("llamavae", backbones(tiny), 1, int8=True, learnt_code={}, **FROZEN), tmp_path)
    program = "import sys, latentext; latentext.load(sys.argv[1]).reconstruct('a'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, folder], capture_output=True, text=True, check=True)
    assert not {"transformers", "sentence_transformers", "numba", "sklearn"} & set(done.stdout.split())


@pytest.mark.parametrize("rows", [0, 3, 301])
def test_faster_layers_and_their_gradients_equal_torchs(rows):
    from transformers.pytorch_utils import Conv1D

    torch.manual_seed(0)
    stock = nn.Sequential(nn.Linear(130, 257), Conv1D(140, 257))
    faster = products.for_inference(copy.deepcopy(stock))
    inputs = torch.randn(rows, 260)[:, ::2].requires_grad_()
    found, exact = (
        (output := model(inputs), *torch.autograd.grad(output.square().sum(), inputs))
        for model in (faster, stock)
    )
    torch.testing.assert_close(found, exact, atol=1e-5, rtol=1e-4)
    with torch.no_grad():
        torch.testing.assert_close(faster(inputs), exact[0], atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("family", DECODERS)
def test_which_sentences_fit_is_what_tokenising_each_would_give(tiny, family):
    network = untrained("llamavae", backbones(tiny, family), max_tokens=12, leading_space=True)
    texts = [(unit * 20)[:length] for unit in ("~", "a b", "é", "😍") for length in range(20)]
    expected = [len(tokens) <= 12 for tokens in network.decoder.tokenize(texts)]
    assert network.fits(texts) == expected and set(expected) == {True, False}
