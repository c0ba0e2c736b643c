"""Training, and the faults that other implementations have had."""

import functools
import warnings

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import latentext
from latentext.errors import LatentextError
from latentext.storage.tiny_backbones import DECODERS
from latentext.training.batches import plan_batches
from latentext.training.loop import train
from latentext.training.objective import Objective
from latentext.training.settings import TrainingSettings
from latentext.vae.fit import Fitting, fit_further, fit_new
from latentext.vae.latent import Gaussian
from latentext.vae.llamavae import cyclical_beta, thresholded_kl
from training_support import CPU, RUN, SENTENCES, fit, save, settings_of, untrained

FROZEN = {"train_encoder": False, "tune_embeddings": False, "whiten": True, "style_prefix": 1}


def backbones(tiny, kind, decoder="llama-gqa"):
    if kind == "llamavae":
        return {"encoder": tiny("sentence-t5"), "decoder": tiny(decoder)}
    return {"encoder": tiny("bert"), "decoder": tiny("gpt2")} if kind == "optimus" else {}


@pytest.mark.parametrize("kind", ["llamavae", "optimus", "betavae", "aae", "laae", "daae"])
def test_each_model_overfits_a_few_sentences(tiny, tmp_path, kind):
    sentences = ["a fox", "the sea", "we sing"]
    # A frozen random decoder gives a tiny memory little to steer; one long epoch lets its head train too.
    run = Fitting("test", "toy", sentences * 200, sentences, 0, CPU)
    settings = settings_of(
        kind, 600 if kind == "laae" else 150, **({"whiten": True} if kind in ("llamavae", "optimus") else {})
    )
    model = latentext.load(save(fit_new(settings, backbones(tiny, kind), run), tmp_path))
    # Exact text also shows that decoding stops at the end token.
    assert model.reconstruct(sentences) == sentences
    # Dropout left on, or a sampled z, would change these.
    assert np.array_equal(model.encode(sentences), model.encode(sentences))
    assert not any(module.training for module in model._autoencoder.network.modules())


@pytest.mark.parametrize(
    ("family", "changes"), [*((family, {}) for family in DECODERS), ("llama", FROZEN), ("gpt2", FROZEN)]
)
def test_frozen_weights_stay_unchanged_and_unsaved(tiny, tmp_path, family, changes):
    parts = backbones(tiny, "llamavae", family)
    trained = fit("llamavae", parts, steps=3, **changes)
    # Frozen weights are rounded to bfloat16 on processors that multiply it.
    fresh = untrained("llamavae", parts, dtype=trained.network.dtype, **changes)
    before = dict(fresh.named_parameters())
    after = dict(trained.network.named_parameters())
    changed = {name for name, weight in after.items() if not torch.equal(weight, before[name].to(weight))}
    saved = set(load_file(save(trained, tmp_path) / "weights.safetensors"))
    assert "decoder.memory.weight" in changed and changed <= saved
    in_decoder = {name for name in saved if name.startswith("decoder.model.")}
    assert all(
        any(part in name for part in ("embed_tokens", "embed_in", "wte", "lm_head")) for name in in_decoder
    )
    assert bool(in_decoder & changed) == any(name.startswith("encoder.") for name in changed) == (not changes)


def test_embeddings_train_in_the_first_epoch_only(tiny):
    options = {"train_encoder": False, "training": {"schedule": "constant"}}
    one, three = (
        fit("llamavae", backbones(tiny, "llamavae"), steps, **options).network.decoder for steps in (1, 3)
    )
    assert torch.equal(one.head()[0], three.head()[0])
    assert not torch.equal(one.memory.weight, three.memory.weight)


def test_optimus_trains_both_backbones(tiny):
    parts = backbones(tiny, "optimus")
    before = dict(untrained("optimus", parts).named_parameters())
    after = fit("optimus", parts, steps=3).network.named_parameters()
    assert [
        name for name, weight in after if torch.equal(weight, before[name]) and "key.bias" not in name
    ] == []


def test_continuing_starts_from_the_saved_model_and_adds_the_kl_term(tiny, tmp_path):
    first = fit("llamavae", backbones(tiny, "llamavae"), steps=40, **FROZEN)
    further = {"betas": [1], "continuation": {"sentences": 160}, "beta_cycles": 1, "beta_hold": 0}
    second = fit_further(save(first, tmp_path), settings_of("llamavae", **FROZEN, **further), RUN)
    assert second.record.sentences_seen == 320 and second.record.flops > first.record.flops
    assert second.history[0]["loss"] == pytest.approx(first.history[-1]["loss"], abs=0.2)
    assert second.history[-1]["beta"] == 1 and second.history[-1]["kl"] < 0.9 * first.history[-1]["kl"]


@pytest.fixture(scope="module")
def last_step(tiny):
    """Of a short run. One with the usual settings is made twice, and must repeat exactly."""

    def run(kind, **changes):
        common = {"beta_cycles": 1, "beta_hold": 0} if kind == "llamavae" else {}
        return fit(kind, backbones(tiny, kind), steps=3, **common, **changes).history[-1]

    @functools.cache
    def usual(kind):
        first = run(kind)
        assert first == run(kind)
        return first

    return lambda kind, **changes: run(kind, **changes) if changes else usual(kind)


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("aae", {"adversarial_weight": 5}),
        ("aae", {"discriminator_size": 7}),
        ("aae", {"log_variance_weight": 1}),
        ("aae", {"word_dropout": 0.5}),
        ("aae", {"dropout": 0.5}),
        ("aae", {"posterior_learning_rate": 1e-5}),
        ("aae", {"training": {"weight_decay": 1}}),
        ("aae", {"training": {"warmup": 0.9}}),
        ("aae", {"training": {"adam_betas": [0.1, 0.2]}}),
        ("aae", {"training": {"clip_norm": None}}),
        ("betavae", {"beta": 2}),
        ("betavae", {"beta_ramp": 1}),
        ("llamavae", {"betas": [3]}),
        ("llamavae", {"latent_scale": 0.1}),
        ("llamavae", {"encoder_learning_rate": 0.1}),
        ("llamavae", {"decoder_learning_rate": 0.1}),
        ("llamavae", {"injected_layers": 1}),
        ("llamavae", {"residual_scale": 0.1}),
        ("llamavae", {"adapter_size": 4}),
        ("llamavae", {"sampled_vocabulary": 8}),
        ("optimus", {"pooling": "mean"}),
        ("optimus", {"embedding_scale": 0.1}),
    ],
    ids=str,
)
def test_no_option_is_accepted_and_ignored(last_step, kind, change):
    assert last_step(kind, **change) != last_step(kind)


def test_gradients_are_clipped_after_they_exist():
    class Steep(Objective):
        def __init__(self):
            super().__init__()
            self.weight = torch.nn.Parameter(torch.zeros(1))

        def loss(self, batch, done):
            # Unclipped, Adam's first step would be the whole rate. Clipped to its epsilon, it is half.
            return 1000 * self.weight.sum(), {"loss": 0.0}

        def validation_loss(self):
            return 0.0

    settings, objective = TrainingSettings(sentences=1, learning_rate=1, clip_norm=1e-8), Steep()
    train(objective, plan_batches(1, settings, 0), settings, "test")
    assert objective.weight.item() == pytest.approx(-0.5, abs=0.01)


def test_each_epoch_is_a_new_shuffle_of_all_examples():
    lengths = np.arange(50) % 3
    plan = plan_batches(50, TrainingSettings(epochs=2, batch_size=8), 0, lengths)
    first, second = (
        np.concatenate([rows for rows, epoch in plan if epoch == each]).tolist() for each in (0, 1)
    )
    assert sorted(first) == sorted(second) == list(range(50)) != first != second
    assert all(len(set(lengths[rows])) == 1 for rows, _ in plan)


def test_an_lstm_can_be_kept_from_writing_unk(tmp_path):
    for allowed in (True, False):
        model = latentext.load(save(fit("aae", steps=60, vocabulary_size=2, write_unknown=allowed), tmp_path))
        with warnings.catch_warnings(action="ignore"):
            assert ("<unk>" in " ".join(model.reconstruct(SENTENCES))) == allowed


def test_a_diverging_run_says_what_to_change():
    with pytest.raises(LatentextError, match="lower the learning rate"):
        fit("betavae", steps=20, posterior_learning_rate=1e6)


def test_the_gaussian_takes_a_log_variance():
    torch.manual_seed(0)
    normal = torch.distributions.Normal(torch.full((20_000, 1), 2.0), 3.0)
    gaussian = Gaussian(normal.mean, normal.variance.log())
    assert gaussian.sample().std() == pytest.approx(3, rel=0.02)
    torch.testing.assert_close(
        gaussian.kl(), torch.distributions.kl_divergence(normal, torch.distributions.Normal(0, 1))
    )


def test_kl_threshold_and_beta_schedule():
    kl = torch.tensor([[0.25, 3.0], [0.25, 0.25]])
    assert thresholded_kl(kl, 1, "dimension").tolist() == [4, 2]
    assert thresholded_kl(kl, 1, "total").tolist() == [3.25, 1]
    assert [cyclical_beta(step / 16, 0.5, 2, 0.5, 0.25) for step in range(16)] == [
        0,
        0,
        0,
        0,
        0,
        0.25,
        0.5,
        0.5,
    ] * 2


def test_the_encoder_equals_sentence_transformers_on_the_sentence_t5_layout(tiny):
    from sentence_transformers import SentenceTransformer

    from latentext.vae.encoders import SentenceTransformerEncoder

    expected = SentenceTransformer(str(tiny("sentence-t5").folder()), device="cpu").encode(SENTENCES)
    found = SentenceTransformerEncoder(tiny("sentence-t5")).eval()(SENTENCES).detach().numpy()
    assert found.shape == (4, 24)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["llamavae", "optimus"])
def test_a_language_model_is_refused_as_an_encoder(tiny, kind):
    with pytest.raises(LatentextError, match=r"^'.*gpt2.*' is not (a sentence|an) encoder: .*$"):
        fit(kind, {"encoder": tiny("gpt2"), "decoder": tiny("gpt2")})


def test_a_language_model_can_encode_by_its_mean(tiny, tmp_path):
    trained = fit("optimus", {"encoder": tiny("gpt2"), "decoder": tiny("gpt2")}, 10, pooling="mean")
    assert trained.history[-1]["loss"] < trained.history[0]["loss"]
    assert latentext.load(save(trained, tmp_path)).reconstruct("") == ""  # which has no token at all
