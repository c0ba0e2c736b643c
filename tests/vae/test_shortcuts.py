"""The codes of the words, and each way of doing less arithmetic against the plain computation."""

import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch

import latentext
from latentext.errors import LatentextError
from latentext.vae.additions.word_code import WordCode
from latentext.vae.fast import lower_layers
from latentext.vae.fast.sampled_softmax import Sampler
from latentext.vae.settings import WordCodeSettings
from training_support import SENTENCES, fit, untrained
from workflow_support import config

STORED = Path(__file__).parents[1] / "stored/v1"
UPPER = {"train_encoder": False, "tune_embeddings": False, "whiten": True, "injected_layers": 1}
UPPER |= {"style_prefix": 1, "residual_scale": 0.1, "adapter_size": 8}


def backbones(tiny, family="llama-gqa"):
    return {"encoder": tiny("sentence-t5"), "decoder": tiny(family)}


def random_sentences(seed, count=6):
    random = np.random.default_rng(seed)
    return [random.integers(1, 300, length).tolist() for length in random.integers(0, 12, count)]


@pytest.mark.parametrize("seed", range(5))
def test_a_reading_is_the_code_of_the_rest_of_the_sentence(seed):
    code, sentences = WordCode(WordCodeSettings(), 64, 300), random_sentences(seed)
    codes = code.posterior(sentences, None).mean
    rests = [tokens[start:] for tokens in sentences for start in range(len(tokens) + 1)]
    found = code.readings(code.start(codes, None), sentences)
    torch.testing.assert_close(
        found[:, :-1], code.start(code.posterior(rests, None).mean, None)[:, :-1], atol=1e-4, rtol=0
    )
    stepwise = []
    for row, tokens in enumerate(sentences):
        stepwise.append(code.start(codes[[row]], None))
        for token in tokens:
            stepwise.append(code.advance(stepwise[-1], torch.tensor([token])))
    torch.testing.assert_close(torch.cat(stepwise), found, atol=1e-4, rtol=0)


def test_without_a_turn_the_code_is_a_bag_of_words():
    for turn in (0.0, 0.6):
        first, second = (
            WordCode(WordCodeSettings(turn=turn), 64, 9).posterior([[1, 2, 3], [3, 1, 2]], None).mean
        )
        assert torch.allclose(first, second) == (turn == 0)


def test_the_signs_that_stored_models_need_never_change():
    signs = WordCode(WordCodeSettings(), 8, 3).signs
    assert np.packbits(signs.numpy() > 0).tobytes().hex() == "6b1e78"


def test_a_stored_word_code_decodes_alike_in_any_batch_and_scores_alike_in_8_bits(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "v1") / "models/llamavae-word-code"
    exact = latentext.load(folder)
    vectors = exact.encode(SENTENCES)
    with warnings.catch_warnings(action="ignore"):
        assert exact.decode(vectors) == [
            exact.decode(each) for each in vectors
        ]  # although batches are sorted
    record = json.loads((folder / "model.json").read_text())
    record["settings"]["int8"] = True
    (folder / "model.json").write_text(json.dumps(record))
    rounded = latentext.load(folder).score(SENTENCES).loss
    assert rounded == pytest.approx(exact.score(SENTENCES).loss, rel=0.1, abs=0.1)


def test_every_way_to_train_a_word_code_names_the_learnt_one(tiny, tmp_path):
    for train in (
        lambda: config(models={"llamavae-plus": {"word_code": {}}}),
        lambda: latentext.train(SENTENCES, tmp_path / "new", settings={"word_code": {}}),
        lambda: latentext.train(SENTENCES, tmp_path / "new", init_from=STORED / "models/llamavae-word-code"),
        lambda: fit("llamavae", backbones(tiny), word_code={}),
    ):
        with pytest.raises(LatentextError, match=r"^.*word_code.*cannot be trained.*learnt_code.*$"):
            train()
    assert not (tmp_path / "new").exists()
    assert config(models={"llamavae-plus": {"word_code": None}}).models == config().models


@pytest.mark.parametrize(("scale", "turn"), [(0.16, 0.8), (0.5, 0.0), (2.0, 3.0)])
def test_the_code_is_the_scaled_sum_of_turned_signs(scale, turn):
    """Written with complex numbers, whose product with exp(i angle) is the turn."""
    code, tokens = WordCode(WordCodeSettings(scale=scale, turn=turn), 8, 9), [4, 1, 4, 7]
    signs, speeds = code.signs[:, :4].numpy() + 1j * code.signs[:, 4:].numpy(), np.linspace(0, turn, 4)
    expected = scale * sum(signs[token] * np.exp(1j * place * speeds) for place, token in enumerate(tokens))
    np.testing.assert_allclose(
        code.posterior([tokens], None).mean[0], [*expected.real, *expected.imag], atol=1e-5
    )


@pytest.mark.parametrize("weight", [0, 0.3])
def test_the_further_loss_is_the_weighted_one_of_a_decoder_without_the_code(tiny, weight):
    code = {"share": 0.5, "meaning_weight": weight, "meaning_noise": 0}
    coded, plain = (
        untrained("llamavae", backbones(tiny), tune_embeddings=False, **changes).decoder
        for changes in ({"learnt_code": code}, {"latent_size": 8})
    )
    coded.word_code.initialise()
    plain.memory.weight = torch.nn.init.normal_(coded.memory.weight, std=0.2)
    latents, targets = torch.randn(len(SENTENCES), 16), coded.tokenize(SENTENCES)
    whole, further = coded.training_losses(latents, targets)
    torch.testing.assert_close(whole, coded.sentence_losses(latents, targets).sum())
    torch.testing.assert_close(further, weight * plain.sentence_losses(latents[:, :8], targets).sum())


def test_the_code_learns_at_its_own_rate(tiny):
    """Adam's first step moves a weight by the rate."""
    trained = fit(
        "llamavae", backbones(tiny), 1, learnt_code={"learning_rate": 0.25}, **UPPER
    ).network.decoder
    assert abs(trained.word_code.log_sharpness.item() + 0.5) == pytest.approx(0.25, rel=1e-3)
    assert trained.memory.weight.abs().max().item() == pytest.approx(0.01, rel=1e-3)


def test_remembered_lower_layers_change_nothing_but_the_compute(tiny, monkeypatch):
    remembered = fit("llamavae", backbones(tiny), 5, **UPPER)
    monkeypatch.setattr(lower_layers, "STATE_BYTES", 1000)
    plain = fit("llamavae", backbones(tiny), 5, **UPPER)
    torch.testing.assert_close(
        remembered.network.trained_tensors(), plain.network.trained_tensors(), atol=1e-3, rtol=0
    )
    assert remembered.record.flops < plain.record.flops
    assert remembered.network.state_dict().keys() == plain.network.state_dict().keys()  # the layers are back


def test_the_sampled_softmax_has_the_whole_ones_sum_on_average():
    torch.manual_seed(0)
    logits, targets, sums = torch.randn(200), torch.tensor([150, 3, 150, 77]), []
    sampler = Sampler([[5, 5, 6], [7]], 200, common=20)
    for _ in range(400):
        tokens, correction, columns = sampler.draw(targets)
        assert torch.equal(tokens[columns], targets) and len(set(tokens.tolist())) == len(tokens) < 40
        sums.append((logits[tokens] + correction).exp().sum())
    assert np.mean(sums) == pytest.approx(logits.exp().sum().item(), rel=0.05)
