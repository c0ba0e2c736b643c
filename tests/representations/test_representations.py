import random
import re
from functools import cache

import numpy as np
import pytest
import torch
from pydantic import TypeAdapter

from latentext.align.hub_words import HubWords
from latentext.baselines.words.bayesian import divergences
from latentext.baselines.words.encoders import NetworkEncoder, PretrainedEncoder
from latentext.baselines.words.fit import fit_network
from latentext.baselines.words.folder import open_representation, write_fitted
from latentext.baselines.words.kinds import network_class
from latentext.baselines.words.settings import PretrainedSettings, RepresentationSettings
from latentext.data.readers.parallel import ParallelText
from latentext.data.tasks import Example, Task
from latentext.errors import LatentextError
from latentext.evaluation.spaces.harness import score_task
from latentext.evaluation.spaces.scalar_mix import MixedLayers
from latentext.evaluation.spaces.settings import ClassifierSettings
from latentext.evaluation.words.sentence_tasks import sentence_vectors
from parallel_support import CPU
from workflow_support import ROOT

KINDS = ["skipgram", "bayesian-skipgram", "translation", "elmo"]
SENTENCES = [["a1", "a2", "a3"], ["b1", "a2"], ["b2", "b3", "b4", "b5", "new"], ["b1", "a2", "a5"], []]


def topics(count, seed):
    """Each sentence counts upwards in one of many alphabets."""
    generator, pairs = random.Random(seed), []
    for _ in range(count):
        topic, start = generator.choice("abcdefghijklmnopqrst"), generator.randint(0, 4)
        words = [f"{topic}{number}" for number in range(start, start + generator.randint(3, 6))]
        pairs.append((words, [word.upper() for word in words[1:]]))
    return ParallelText.of(pairs)


@cache
def fitted(kind, untrained=False, file=None):
    entry = {"kind": kind, "pair": "toy", "size": 16} | ({"file": str(file)} if file else {})
    entry |= (
        {"epochs": 20}
        if kind == "skipgram"
        else {"training": {"epochs": 2, "batch_size": 16, "learning_rate": 0.01}}
    )
    settings = TypeAdapter(RepresentationSettings).validate_python(entry)
    return fit_network(
        network_class(kind, file), settings, (topics(600, 0), topics(60, 1)), 0, CPU, kind, untrained
    )


@pytest.fixture
def encoder(request, tiny):
    if request.param in KINDS:
        return NetworkEncoder(fitted(request.param).network, fitted(request.param).vocabulary, CPU)
    return PretrainedEncoder(
        PretrainedSettings(kind="pretrained", model="tiny"), tiny(request.param), CPU, False
    )


every_encoder = pytest.mark.parametrize("encoder", [*KINDS, "bert", "gpt2", "openai-gpt"], indirect=True)


@pytest.mark.parametrize("kind", KINDS)
def test_training_beats_the_untrained_start_on_held_out_text(kind):
    assert fitted(kind).validation_loss < 0.85 * fitted(kind, untrained=True).validation_loss


@torch.no_grad()
def test_neither_direction_of_the_language_model_sees_its_target():
    network, source = fitted("elmo").network, torch.tensor([[5, 6, 7, 8, 9]])
    for place in range(5):
        changed = source.index_fill(1, torch.tensor([place]), 20)
        ahead, back = (
            (network.predicting_states(source) != network.predicting_states(changed)).any(dim=3)[0].tolist()
        )
        assert ahead == [word > place for word in range(5)] and back == [word < place for word in range(5)]


@every_encoder
def test_other_sentences_and_their_padding_change_nothing(encoder):
    for words, together in zip(SENTENCES, encoder.encode_words(SENTENCES), strict=True):
        assert len(together.mean) == len(words)
        assert together.mean == pytest.approx(encoder.encode_words([words])[0].mean, abs=1e-4)
    texts = [" ".join(words) for words in SENTENCES]
    alone = np.concatenate([sentence_vectors(encoder, [text]) for text in texts])
    assert sentence_vectors(encoder, texts) == pytest.approx(alone, abs=1e-4) and not alone[-1].any()


@torch.no_grad()
def test_padding_the_translation_changes_no_loss():
    network, source, target = (
        fitted("translation").network,
        torch.tensor([[5, 6], [7, 8]]),
        torch.tensor([[4, 0, 0], [9, 3, 2]]),
    )
    alone = network.loss(source[:1], target[:1, :1])[0] + network.loss(source[1:], target[1:])[0]
    assert network.loss(source, target) == (pytest.approx(alone.item(), abs=1e-4), 4)


@every_encoder
def test_only_contextual_vectors_change_with_context(encoder, request):
    first, second = (each.mean[1] for each in encoder.encode_words([SENTENCES[0], SENTENCES[3]]))
    assert np.allclose(first, second, atol=1e-5) == (request.node.callspec.params["encoder"] == "skipgram")


@pytest.mark.parametrize(
    ("encoder", "measure"), [("skipgram", "add"), ("bayesian-skipgram", "kl")], indirect=["encoder"]
)
def test_their_own_measures_prefer_the_topic(encoder, measure):
    scores = encoder.substitute_scores(["c3", "c4", "c5", "c6"], 1, ["d4", "c5", "k4"])
    assert list(scores) == [measure] and scores[measure].argmax() == 1


def test_the_spherical_divergence_equals_torchs():
    torch.manual_seed(0)
    first, second = torch.randn(3, 5), torch.randn(2, 5)
    normals = [
        torch.distributions.Normal(each[..., :-1], (each[..., -1:] / 2).exp())
        for each in (first[:, None], second)
    ]
    assert divergences(first, second) == pytest.approx(
        torch.distributions.kl_divergence(*normals).sum(dim=2), abs=1e-4
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_folder_gives_the_same_vectors(kind, tmp_path):
    write_fitted(tmp_path / "representation.json", fitted(kind), "toy", False)
    opened = open_representation(tmp_path / "representation.json", CPU)
    before = NetworkEncoder(fitted(kind).network, fitted(kind).vocabulary, CPU)
    assert np.array_equal(*(each.encode_words(SENTENCES)[2].mean for each in (opened, before)))


@torch.no_grad()
def test_a_hub_models_words_are_its_subwords_means(tiny):
    from transformers import AutoModel, AutoTokenizer

    folder = tiny("bert").folder()
    tokens = AutoTokenizer.from_pretrained(folder)("ab c", return_tensors="pt")
    states = (
        AutoModel.from_pretrained(folder)(**tokens, output_hidden_states=True).hidden_states[1][0].numpy()
    )
    words = HubWords(tiny("bert"), CPU, [1])
    assert words.words([["ab", "c"]])[0][:, 0] == pytest.approx(
        np.stack([states[1:3].mean(axis=0), states[3]]), abs=1e-5
    )
    assert words.at_token([["ab", "c"]], 0)[0, 0] == pytest.approx(states[0], abs=1e-5)
    assert words.words([["abc"] * 300])[0].shape == (300, 1, 32)  # longer than its positions
    with pytest.raises(LatentextError, match="has layers 0 to 2"):
        HubWords(tiny("bert"), CPU, [3])


def test_the_mix_finds_the_useful_layer_from_each_folds_training_examples(monkeypatch):
    generator, texts = np.random.default_rng(0), [f"s{number}" for number in range(120)]
    layers = generator.normal(size=(120, 3, 6)).astype(np.float32)
    labels = (layers[:, 1, 0] > 0).astype(int).astype(str).tolist()
    task = Task(
        "t",
        "classification",
        {"train": [Example((text,), label) for text, label in zip(texts, labels, strict=True)]},
    )
    mixed, shown, adapted = MixedLayers(texts, layers), [], MixedLayers.adapted
    monkeypatch.setattr(
        MixedLayers, "adapted", lambda self, seen: shown.append(set(seen)) or adapted(self, seen)
    )
    (scores,) = score_task(task, mixed, ClassifierSettings(protocols=["sklearn"], folds=3))
    assert scores.values["accuracy"] > 90 and all(weights[1] > 0.8 for weights in mixed.learnt)
    assert list(map(len, shown)) == [80] * 3 and not set.intersection(*shown)


def test_the_manuals_own_representation_trains(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text("utf-8"), re.DOTALL)
    (code,) = [each for each in examples if "class Network" in each]
    (file := tmp_path / "mine.py").write_text(code)
    assert fitted("own", file=file).validation_loss < fitted("own", True, file).validation_loss
    write_fitted(tmp_path / "representation.json", fitted("own", file=file), "toy", False)
    with pytest.raises(LatentextError, match="only through the config"):
        open_representation(tmp_path / "representation.json", CPU)
    opened = open_representation(tmp_path / "representation.json", CPU, own_file=file)
    assert sentence_vectors(opened, ["a1 a2"]).shape == (1, 1, 16)
