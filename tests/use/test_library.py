import json
import shutil

import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence

import latentext
from latentext import CutOffWarning, LatentextError
from latentext.vae import inference
from training_support import SENTENCES, fit, save
from workflow_support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::latentext.CutOffWarning")
FOX, SEA, SING, OWLS = SENTENCES
STORED = sorted((ROOT / "tests/stored").glob("v*/models/*"))


@pytest.fixture(scope="module")
def model(model_folder):
    return latentext.load(model_folder)


def test_one_in_one_out_and_lists_likewise(model):
    assert model.encode(FOX).shape == (16,) and model.encode(iter(SENTENCES)).shape == (4, 16)
    assert model.reconstruct(FOX) == FOX and model.reconstruct(SENTENCES, beams=3) == SENTENCES
    assert model.encode([]).shape == (0, 16) and model.reconstruct([]) == model.decode([]) == []


def test_encode_gives_the_mean_unless_asked_to_sample(model):
    mean, log_variance = model.posterior(FOX)
    assert np.array_equal(model.encode(FOX), mean)
    draws = model.encode([FOX] * 2000, sample=True)
    np.testing.assert_allclose(draws.std(axis=0), np.exp(log_variance / 2), rtol=0.1)


def test_the_habits_of_sentence_transformers(model):
    from sentence_transformers.util import cos_sim

    plain, sizes = model.encode(SENTENCES * 3), []
    with model._autoencoder.network.encoder.lstm.register_forward_hook(
        lambda _, given, __: sizes.append(len(given[0]))
    ):
        unit = model.encode(SENTENCES * 3, batch_size=2, normalize_embeddings=True, convert_to_tensor=True)
    assert max(sizes) == 2
    torch.testing.assert_close(unit, torch.nn.functional.normalize(torch.tensor(plain)))
    expected = cos_sim(plain[:1], plain[:4])
    torch.testing.assert_close(model.similarity(unit[0], unit[:4]), expected)
    for sides in ((FOX, SENTENCES), (plain[0], iter(SENTENCES)), (np.array([FOX]), plain[:4].tolist())):
        np.testing.assert_allclose(model.similarity(*sides), expected, atol=1e-6)


def test_scores_equal_those_worked_out_from_the_parts(model):
    scores, (mean, log_variance) = model.score([FOX, "", SEA], samples=1), model.posterior([FOX, SEA])
    posterior, prior = Normal(torch.tensor(mean), torch.tensor(log_variance / 2).exp()), Normal(0, 1)
    assert scores.tokens.tolist() == [4, 0, 5] and np.isnan([part[1] for part in scores[:3]]).all()
    assert scores.kl[::2] == pytest.approx(kl_divergence(posterior, prior).sum(dim=1).numpy(), rel=1e-4)
    assert scores.loss[::2] == pytest.approx(model._autoencoder.score([FOX, SEA], mean).loss / [4, 5])
    # With so narrow a posterior, z hardly moves, and the ELBO is the loss at the mean plus the KL.
    elbo = model.score([FOX] * 400, samples=1).log_likelihood.mean()
    assert elbo == pytest.approx(-4 * scores.loss[0] - scores.kl[0], abs=0.5)
    assert model.score(FOX, samples=200).log_likelihood > elbo + 2
    assert model.score(FOX, samples=1) == pytest.approx(tuple(part[0] for part in scores), abs=1e-4)
    assert model.score([]).loss.shape == (0,)


@pytest.mark.parametrize("option", [{"top_k": 5}, {"top_p": 0.95}, {}])
def test_sampling_follows_its_seed(model, option):
    points = np.zeros((20, 16))
    first, again, other = (model.decode(points, temperature=3, seed=seed, **option) for seed in (1, 1, 2))
    assert first == again != other
    assert model.decode(points[:5], temperature=3, seed=1, **option) == first[:5]


@pytest.mark.parametrize("option", [{"top_k": 1}, {"top_p": 1e-6}])
def test_the_narrowest_sampling_is_greedy(model, option):
    assert model.reconstruct(SENTENCES, temperature=5, **option) == SENTENCES


def test_a_temperature_near_zero_is_greedy(model):
    assert model.reconstruct(SENTENCES, temperature=1e-40) == SENTENCES


def test_moves(model):
    for spherical in (False, True):
        path = model.interpolate(FOX, SEA, spherical=spherical)
        assert (len(path), path[0], path[-1]) == (11, FOX, SEA)
    assert [path[-1] for path in model.interpolate(FOX, [SEA, SING], steps=2)] == [SEA, SING]
    assert model.analogy(FOX, [SEA, OWLS], FOX) == [SEA, OWLS]
    assert model.shift(FOX, model.direction([SING], [FOX])) == SING
    assert model.traverse([FOX, SEA], count=3, radius=0) == [[FOX] * 3, [SEA] * 3]
    sweep = model.traverse(FOX, count=3, radius=1000, dimension=0)
    assert sweep[1] == FOX and set(sweep) != {FOX}
    assert model.sample(3, near=SEA) == [SEA] * 3 and len(set(model.sample(30))) > 1


def test_cutting_off_is_never_silent_and_points_at_the_caller(model):
    with pytest.warns(CutOffWarning) as caught:
        assert model.reconstruct([SEA, SING], max_tokens=2) == ["the sea", SING]
        model.traverse(SEA, count=1500, radius=0, max_tokens=2)
    assert [str(each.message).split(" sentences")[0] for each in caught] == ["1 of 2", "1500 of 1500"]
    assert {each.filename for each in caught} == {__file__}


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_a_blank_stays_blank(folder):
    model, blank = latentext.load(folder), " \u200b\n"
    assert model.reconstruct(["", FOX, blank]) == ["", model.reconstruct(FOX), ""]
    assert model.decode(model.encode("", sample=True)) == model.reconstruct("", beams=2) == ""
    assert model.shift("", np.ones(model.latent_size)) == ""
    assert model.traverse([FOX, ""], count=2)[1] == model.traverse("", count=2, dimension=0) == ["", ""]
    assert model.sample(2, near=blank, temperature=1) == ["", ""]
    assert np.array_equal(model.direction([SEA, ""], FOX), model.direction(SEA, FOX))


def test_tensors_that_need_gradients_decode(model):
    fox, sea = torch.tensor(model.encode([FOX, SEA]), requires_grad=True)
    assert model.decode([fox, sea]) == [FOX, SEA] and model.decode([(fox.bfloat16(),)]) == [[FOX]]
    assert model.shift(FOX, sea - fox) == SEA


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.interpolate([FOX, SING, OWLS], SEA, steps=7, spherical=True, temperature=2),
        lambda model: model.traverse([FOX, SEA], count=7, radius=9, temperature=2),
        lambda model: model.traverse(FOX, count=7, radius=50, dimension=1),
        lambda model: model.sample(1, near=SENTENCES, temperature=3),
        lambda model: model.sample(8, temperature=2),
    ],
)
def test_a_series_made_in_pieces_equals_one_made_whole(model, monkeypatch, call):
    whole = call(model)
    monkeypatch.setattr("latentext.api.series.POINTS_AT_ONCE", 3)
    assert call(model) == whole


def test_huge_options_that_need_no_memory_work(model):
    assert model.reconstruct(FOX, max_tokens=10**12, top_k=10**12, temperature=0.01, seed=10**30) == FOX
    assert model.reconstruct(FOX, beams=5000, max_tokens=5) == FOX
    assert isinstance(model.reconstruct(FOX, temperature=1e300), str)


def test_an_output_that_never_ends_is_cut_whatever_max_tokens_says(model_folder, monkeypatch):
    model = latentext.load(model_folder)
    model._autoencoder.network.decoder.stop_tokens = [-1]
    monkeypatch.setattr(inference, "LONGEST_OUTPUT", 50)
    with pytest.warns(CutOffWarning, match="at 50 tokens"):
        model.reconstruct(FOX, max_tokens=10**9)


def test_a_large_vocabulary_allows_fewer_beams(model, monkeypatch):
    monkeypatch.setattr(inference, "BEAM_LOGITS", 100)
    with pytest.raises(LatentextError, match="at most 1,024 beams"):
        model.reconstruct(FOX, beams=5000)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.encode([FOX, None]), "sentence 2 is None"),
        (lambda model: model.encode({"text": [FOX]}), "give one column"),
        (lambda model: model.decode(np.zeros(3)), "have 16 numbers"),
        (lambda model: model.decode(np.full(16, np.nan)), "NaN"),
        (lambda model: model.decode(FOX), "`encode` makes them"),
        (lambda model: model.reconstruct(FOX, topk=2), "did you mean 'top_k'"),
        (lambda model: model.reconstruct(FOX, beams=2, top_k=2), "does not sample"),
        (lambda model: model.traverse(FOX, dimension=16), "from 0 to 15"),
        (lambda model: model.interpolate([FOX] * 2, [FOX] * 3), "2 and 3 sentences"),
        (lambda model: model.interpolate(FOX, " "), "the second sentence is blank"),
        (lambda model: model.analogy(FOX, SEA, [FOX, ""]), "sentence 2 of the third list is blank"),
        (lambda model: model.direction([""], [FOX]), "at least one sentence in each"),
        (lambda model: model.sample(10**9), "count: .* 10000000"),
        (lambda model: model.interpolate(FOX, SEA, steps=10**9), "steps: .* 10000000"),
        (lambda model: model.traverse([FOX] * 1000, count=10**6), "over the limit of 10,000,000"),
        (lambda model: model.reconstruct(FOX, beams=10**9), "beams: .* 10000"),
        (lambda model: model.score(FOX, samples=10**9), "samples: .* 100000"),
        (lambda model: model.encode(FOX, batch_size=0), "batch_size"),
        (lambda model: model.similarity(FOX, 3), "have 16 numbers"),
    ],
)
def test_bad_arguments_are_named(model, call, message):
    with pytest.raises(LatentextError, match=message):
        call(model)


def test_a_hub_id_loads(model_folder, tmp_path, monkeypatch):
    repository = tmp_path / "models--someone--toy"
    shutil.copytree(model_folder, repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert latentext.load("someone/toy").reconstruct(FOX) == FOX


@pytest.mark.parametrize("folder", STORED, ids=lambda p: f"{p.parts[-3]}-{p.name}")
def test_stored_models_still_give_what_they_gave(folder):
    """These folders stand for users' own. Add one for a new format; never rewrite one."""
    expected = json.loads((folder / "expected.json").read_text())
    model = latentext.load(folder)
    np.testing.assert_allclose(model.encode(expected["sentences"]), expected["vectors"], atol=1e-4)
    assert model.reconstruct(expected["sentences"]) == expected["outputs"]


def test_a_normalised_vector_is_not_decoded(model_folder):
    model = latentext.load(model_folder)
    with pytest.raises(LatentextError, match="normalised vector"):
        model.decode(model.encode(["a red fox", "the sea"], normalize_embeddings=True))
    assert len(model.decode(np.eye(2, model.latent_size))) == 2


def test_a_model_in_8_bits_scores_in_float32(tiny, tmp_path):
    backbones = {"encoder": tiny("sentence-t5"), "decoder": tiny("llama")}
    folder = save(fit("llamavae", backbones, 3, int8=True, tune_embeddings=False), tmp_path)
    assert latentext.load(folder).score("a red fox") == latentext.load(folder, exact=True).score("a red fox")
