import os
import warnings

import pytest
import torch
import transformers

import latentext
from latentext.runtime.gpus import claim_gpus
from latentext.training.batches import plan_batches
from latentext.training.loop import train
from latentext.training.objective import Objective
from latentext.training.settings import TrainingSettings
from latentext.vae.llamavae import FrozenDecoder
from latentext.vae.stock import load_language_model
from training_support import SENTENCES, fit, save
from workflow_support import config


class Regression(Objective):
    def __init__(self, averages):
        super().__init__()
        torch.manual_seed(0)
        self.layer, self.points, self.averages = torch.nn.Linear(3, 1), torch.randn(23, 3), averages

    def loss(self, batch, done):
        errors = (self.layer(self.points[batch.rows]) - 1).square()
        return errors.mean() if self.averages else errors.sum(), {"loss": errors.mean().item()}

    def validation_loss(self):
        return 0.0


@pytest.mark.parametrize("averages", [False, True])
def test_accumulated_parts_equal_the_whole_batch(averages):
    found = []
    for parts in (1, 4):  # the last batch has fewer rows than parts
        settings, objective = (
            TrainingSettings(epochs=3, batch_size=10, learning_rate=0.1, accumulation=parts),
            Regression(averages),
        )
        history = train(objective, plan_batches(23, settings, 0), settings, "test")
        found.append([*objective.layer.weight[0].tolist(), *(step["loss"] for step in history)])
    assert found[0] == pytest.approx(found[1], abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "encoder", "decoder"), [("llamavae", "sentence-t5", "llama"), ("optimus", "bert", "gpt2")]
)
def test_gradient_checkpointing_keeps_less_and_changes_nothing(tiny, kind, encoder, decoder):
    weights, kept = [], []
    for checkpointing in (False, True):
        sizes = []
        with torch.autograd.graph.saved_tensors_hooks(
            lambda each, sizes=sizes: sizes.append(each.numel()) or each, lambda each: each
        ):
            trained = fit(
                kind,
                {"encoder": tiny(encoder), "decoder": tiny(decoder)},
                3,
                gradient_checkpointing=checkpointing,
            )
        weights.append(trained.network.decoder.memory.weight.detach())
        kept.append(sum(sizes))
    assert weights[0].any() and torch.allclose(*weights, atol=1e-6) and kept[1] < 0.8 * kept[0]


def test_a_four_bit_decoder_trains_and_opens_again(tiny, tmp_path):
    pytest.importorskip("bitsandbytes", reason="needs the four-bit extra")
    trained = fit("llamavae", {"encoder": tiny("sentence-t5"), "decoder": tiny("llama")}, 40, four_bit=True)
    assert trained.network.decoder.model.model.layers[0].mlp.up_proj.weight.dtype == torch.uint8
    assert trained.history[-1]["loss"] < 0.75 * trained.history[0]["loss"]
    with warnings.catch_warnings(action="ignore"):
        assert len(latentext.load(save(trained, tmp_path)).reconstruct(SENTENCES)) == 4


def test_the_paper_presets_model_has_the_papers_shapes(tiny, monkeypatch):
    """LLaMA-7B's published sizes, on the meta device."""
    sizes = {
        "hidden_size": 4096,
        "intermediate_size": 11008,
        "num_hidden_layers": 32,
        "num_attention_heads": 32,
    }
    llama = transformers.LlamaConfig(
        vocab_size=32000, max_position_embeddings=2048, tie_word_embeddings=False, **sizes
    )

    def without_weights(_, dtype, attn_implementation, **__):
        return transformers.AutoModelForCausalLM.from_config(
            llama, dtype=dtype, attn_implementation=attn_implementation
        )

    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", without_weights)
    monkeypatch.setattr("latentext.vae.stock.check_behaviour", lambda *_: None)  # it needs weights
    settings = config("paper").models["llamavae"]
    with torch.device("meta"):
        decoder = FrozenDecoder(load_language_model(tiny("llama"), torch.bfloat16), settings)
        slots = decoder.inject(torch.empty(5, settings.latent_size))
    assert [slot.shape for slot in slots.values()] == [(5, 32, 128)] * 32
    assert decoder.memory.weight.shape == (128 * 32 * 32, 768)
    frozen = [weight for weight in decoder.parameters() if not weight.requires_grad]
    assert sum(weight.numel() for weight in frozen) == pytest.approx(6.476e9, rel=1e-3)
    assert [weight.shape for weight in decoder.embedding_weights() if weight.requires_grad] == [
        (32002, 4096)
    ] * 2


def test_parallel_jobs_get_different_gpus(tmp_path, monkeypatch):
    def claim(count):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5,GPU-a/b")
        return claim_gpus(count, tmp_path), os.environ["CUDA_VISIBLE_DEVICES"]

    claims = [claim(count) for count in (1, 2, 1)]
    assert [visible for _, visible in claims] == ["3", "5,GPU-a/b", "3"]
    claims[1][0][0].release()
    assert claim(1)[1] == "5"
