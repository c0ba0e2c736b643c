"""The learnt code: it gives back any sentence, fades when the meaning moves, and is all trained."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import latentext
from latentext.vae.additions.learnt_code import LearntCode
from latentext.vae.settings import LearntCodeSettings
from training_support import SENTENCES, fit, save, untrained

VOCABULARY, END, MEANING = 500, 0, 64
PLUS = {"latent_size": 640, "learnt_code": {"share": 0.9}, "train_encoder": False, "tune_embeddings": False}
PLUS |= {"initial_log_variance": -12, "posterior_learning_rate": 1e-4}
sentences = st.lists(st.lists(st.integers(1, VOCABULARY - 1), max_size=60), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def code():
    torch.manual_seed(0)
    embeddings = 3 + torch.randn(VOCABULARY, 400) * torch.linspace(0.5, 4, 400)
    made = LearntCode(LearntCodeSettings(), (MEANING, 384), lambda: embeddings, END, -8)
    made.initialise()
    return made.eval().requires_grad_(False)


def meanings(count):
    return torch.randn(count, MEANING, generator=torch.Generator().manual_seed(1))


def backbones(tiny):
    return {"encoder": tiny("sentence-t5"), "decoder": tiny("llama-gqa")}


@given(sentences, st.sampled_from([0.5, 1, 3]))
def test_the_code_alone_gives_back_any_tokens_however_it_is_weighed(code, tokens, weight):
    own = meanings(len(tokens))
    first = code.start(weight * code.posterior(tokens, own).mean, own)
    forced = code.readings(first, tokens).split([len(each) + 1 for each in tokens])
    for reading, expected, sentence in zip(first[:, None], forced, tokens, strict=True):
        for token, same in zip([*sentence, END], expected, strict=True):
            assert code.evidence(reading, END).argmax() == token
            assert torch.allclose(reading[0], same, atol=1e-4)
            reading = code.advance(reading, torch.tensor([token]))


def test_the_code_fades_as_the_meaning_moves(code):
    own, step = meanings(200), torch.nn.functional.normalize(torch.ones(MEANING), dim=0)
    codes = code.posterior([[1, 2, 3]] * 200, own).mean
    trust = [code.start(codes, own + far * step)[:, -1].mean().item() for far in (0, 0.5, 2, 10)]
    assert trust[0] == pytest.approx(1) and trust[1] > 0.8 > 0.4 > trust[2] > 0.01 > trust[3]
    assert not code.evidence(code.start(0 * codes, own), END).any()


def test_a_long_run_of_wrong_tokens_stays_finite(code):
    own = meanings(1)
    reading = code.start(code.posterior([[1]], own).mean, own)
    for _ in range(2000):
        reading = code.advance(reading, torch.tensor([7]))
    assert code.evidence(reading, END).abs().max() < 0.1


def test_the_kl_term_moves_every_coordinate(tiny):
    network = untrained("llamavae", backbones(tiny), **PLUS)
    network.initialise()
    before = network.posterior(SENTENCES, features := network.encoder(SENTENCES))
    before.kl().sum().backward()
    torch.optim.Adam([weight for weight in network.parameters() if weight.grad is not None], 0.01).step()
    after = network.posterior(SENTENCES, features)
    assert all((one != other).any(dim=0).all() for one, other in zip(before, after, strict=True))
    assert (after.kl() < before.kl()).float().mean() > 0.8


@pytest.mark.filterwarnings("ignore::latentext.CutOffWarning")
def test_a_stored_model_writes_what_it_never_saw_and_only_with_its_words(tiny, tmp_path):
    trained = fit("llamavae", backbones(tiny), 30, **PLUS)
    model, unseen = latentext.load(save(trained, tmp_path)), ["dog bites man", "man bites dog"]
    assert model.reconstruct(unseen) == unseen
    assert model.parts == {"meaning": slice(0, 64), "words": slice(64, 640)}
    alone = model.weigh(model.encode(unseen), words=0)
    assert not alone[:, 64:].any() and np.array_equal(alone[:, :64], model.encode(unseen)[:, :64])
    assert not set(model.decode(alone)) & set(unseen)
