import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, BertForMaskedLM

from latentext.baselines.sentences import cache
from latentext.baselines.sentences.bert_flow import FlowLikelihood, through_fitted_flow
from latentext.baselines.sentences.cache import Encoded, VectorCache
from latentext.baselines.sentences.settings import FlowSettings
from latentext.errors import LatentextError
from latentext.evaluation.spaces.row_encoders import RowEncoder
from latentext.evaluation.spaces.rows import Row, Source
from latentext.metrics.correlation import cosines
from latentext.storage.backbones import fetch
from latentext.storage.files import write_record
from latentext.vae.inference import TrainedAutoencoder
from spaces.support import CPU, HashedWords
from training_support import SENTENCES, fit, save

TEXTS = ["the sea is cold", "", "we sing", "owls hunt at night", "we sang"]


def source_of(kind, backbone, folder):
    write_record(folder / "backbone.json", backbone.as_record(folder))
    return Source(kind=kind, file=str(folder / "backbone.json"))


def encode(folder, source, texts=TEXTS, **row):
    return RowEncoder(Row(name="row", source=source, **row), folder, CPU)(texts)


def cached(folder, encoder):
    return VectorCache(
        folder, "key", lambda texts: Encoded(encoder.encode(texts), np.zeros(len(texts))), "row"
    )


def test_the_cache_encodes_each_sentence_once_across_runs(tmp_path):
    encoder = HashedWords()
    cached(tmp_path, encoder)(["b c", "a", "b c", ""])
    texts = ["1", "a", "1.0", "", "A", "a"]
    np.testing.assert_allclose(
        cached(tmp_path, encoder)(texts).vectors, HashedWords().encode(texts), rtol=1e-6
    )
    assert sorted(encoder.asked) == ["", "1", "1.0", "A", "a", "b c"]


def test_the_cache_keeps_finished_chunks_and_no_nan(tmp_path, monkeypatch):
    class Failing:
        def encode(self, texts):
            return np.full((1, 64), np.nan if texts == ["bad"] else 1.0)

    monkeypatch.setattr(cache, "SENTENCES_AT_ONCE", 1)
    with pytest.raises(LatentextError, match="'bad' holds NaN"):
        cached(tmp_path, Failing())(["a", "bad"])
    cached(tmp_path, encoder := HashedWords())(["a", "bad"])
    assert encoder.asked == ["bad"]


def test_a_damaged_cache_says_what_to_do(tmp_path):
    store = cached(tmp_path, HashedWords())
    store.path.write_text("not a database" * 20)
    with pytest.raises(LatentextError, match="delete it"):
        store(["a"])


def test_poolings_are_those_of_a_padded_and_truncated_batch(tiny, tmp_path):
    folder, texts = tiny("bert").path, [*TEXTS, "a b " * 200]
    batch = AutoTokenizer.from_pretrained(folder)(texts, padding=True, truncation=True, return_tensors="pt")
    output, mask = AutoModel.from_pretrained(folder)(**batch), batch["attention_mask"][..., None]
    wanted = {
        "mean": (output.last_hidden_state * mask).sum(1) / mask.sum(1),
        "cls": output.last_hidden_state[:, 0],
        "pooler": output.pooler_output,
    }
    for pooling, vectors in wanted.items():
        found = encode(tmp_path, source_of("token-states", tiny("bert"), tmp_path), texts, pooling=pooling)
        np.testing.assert_allclose(found.vectors, vectors.detach(), atol=1e-4)
        assert found.cut.tolist() == [False] * len(TEXTS) + [True]


def test_a_missing_pooler_is_not_made_up(tiny, tmp_path):
    BertForMaskedLM.from_pretrained(tiny("bert").path).save_pretrained(tmp_path / "model")
    AutoTokenizer.from_pretrained(tiny("bert").path).save_pretrained(tmp_path / "model")
    source = source_of("token-states", fetch(str(tmp_path / "model")), tmp_path)
    first, pooler = (encode(tmp_path, source, pooling=each).vectors for each in ("cls", "pooler"))
    np.testing.assert_array_equal(first, pooler)


@pytest.mark.parametrize("kind", ["llamavae", "optimus", "betavae"])
def test_an_autoencoders_row_is_its_posterior_mean(tiny, tmp_path, kind):
    names = {"llamavae": ("sentence-t5", "llama"), "optimus": ("bert", "gpt2"), "betavae": ()}[kind]
    backbones = dict(zip(("encoder", "decoder"), map(tiny, names), strict=False))
    frozen = {"train_encoder": False, "whiten": True} if kind == "llamavae" else {}
    file = str(save(fit(kind, backbones, steps=3, **frozen), tmp_path / "model") / "model.json")
    source = Source(kind="autoencoder", file=file)
    if frozen:
        source = source_of("sentence-transformers", backbones["encoder"], tmp_path)
    texts = [*SENTENCES, ""]
    wanted = TrainedAutoencoder(tmp_path / "model", "cpu").encode(texts)
    np.testing.assert_allclose(encode(tmp_path, source, texts, autoencoder=file).vectors, wanted, atol=1e-4)


def test_the_flows_likelihood_follows_from_its_jacobian():
    torch.manual_seed(0)
    points = 3 * torch.randn(50, 4) + 1
    objective = FlowLikelihood(points, points, FlowSettings(blocks=2))
    for parameter in filter(torch.is_floating_point, objective.parameters()):
        parameter.data += 0.1 * torch.randn_like(parameter)
    jacobian = torch.autograd.functional.jacobian(lambda point: objective.flow(point[None])[0][0], points[0])
    wanted = objective.flow(points[:1])[0].square().sum() / 2 - jacobian.slogdet()[1]
    assert objective.negative_log_likelihood(points[:1]).item() == pytest.approx(wanted.item() / 4, abs=1e-4)


def test_a_fitted_flow_removes_a_shared_direction_and_repeats():
    generator = np.random.default_rng(0)
    points = (generator.normal(size=(600, 8)) + 3 * generator.normal(size=(600, 1)) + 10).astype(np.float32)
    settings = FlowSettings(training={"epochs": 10, "batch_size": 64, "learning_rate": 0.01})
    mapped = through_fitted_flow(points, settings, 0, CPU, "flow")
    assert abs(cosines(mapped[:300], mapped[300:]).mean()) < 0.1
    # Standardising alone would leave correlations of 0.9.
    assert np.abs(np.corrcoef(mapped.T) - np.eye(8)).max() < 0.3
    np.testing.assert_array_equal(mapped, through_fitted_flow(points, settings, 0, CPU, "flow"))


def test_a_flow_survives_constant_vectors():
    assert np.isfinite(through_fitted_flow(np.zeros((20, 4), "f4"), FlowSettings(), 0, CPU, "flow")).all()
