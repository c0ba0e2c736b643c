"""Decoders that no list names: each works as its stock model does, or is refused in one line."""

import shutil

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from latentext.errors import LatentextError
from latentext.storage.backbones import fetch
from latentext.storage.tiny_backbones import DECODERS
from latentext.vae.injection import PrefixRecorder
from latentext.vae.llamavae import FrozenDecoder
from latentext.vae.stock import load_language_model
from training_support import settings_of

SIZES = {"vocab_size": 283, "hidden_size": 32, "num_hidden_layers": 2, "initializer_range": 0.2}
LAYERS = SIZES | {"num_attention_heads": 4, "num_key_value_heads": 4, "intermediate_size": 32}
PICTURES = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
PICTURES |= {"image_size": 16, "patch_size": 8}


@pytest.fixture
def random_model(tiny, tmp_path):
    def build(family, options):
        torch.manual_seed(0)
        AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **options)).save_pretrained(tmp_path)
        for file in tiny("llama").folder().glob("tokenizer*"):
            shutil.copy(file, tmp_path)
        return fetch(str(tmp_path))

    return build


def assert_equals_stock(backbone):
    """With no slot in its attention, the decoder must be the model that transformers runs by itself."""
    decoder = FrozenDecoder(load_language_model(backbone, torch.float32), settings_of("llamavae")).eval()
    stock = AutoModelForCausalLM.from_pretrained(backbone.folder(), attn_implementation="eager")
    tokens, positions = torch.arange(50, 59)[None], torch.arange(9)[None]
    found = decoder.logits(decoder.run(tokens, positions, PrefixRecorder(), None))
    torch.testing.assert_close(found[..., :-2], stock(tokens).logits, atol=1e-4, rtol=0)
    assert decoder.sentence_losses(torch.zeros(2, 16), [[50, 51], [52]]).isfinite().all()


@pytest.mark.parametrize("family", DECODERS)
def test_each_family_equals_its_stock_model_and_is_accepted_in_bfloat16(tiny, family):
    assert_equals_stock(tiny(family))
    assert load_language_model(tiny(family), torch.bfloat16).model.lm_head.weight.dtype == torch.bfloat16


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("gemma3", {"text_config": LAYERS, "vision_config": PICTURES, "mm_tokens_per_image": 4}),
        ("mixtral", LAYERS | {"num_local_experts": 3}),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_other_decoders_work(random_model, family, options):
    assert_equals_stock(random_model(family, options))


@pytest.mark.parametrize(
    ("family", "options", "reason"),
    [
        ("mamba", SIZES, "does not let us replace its attention"),
        ("bloom", SIZES | {"n_head": 4}, "does not let us replace its attention"),
        ("bert", LAYERS, "looks ahead"),
        ("gemma2", LAYERS | {"head_dim": 8}, "a cap"),
        ("granite", LAYERS | {"logits_scaling": 8.0}, "its logits are more than"),
        ("lfm2", LAYERS | {"layer_types": ["conv", "full_attention"]}, "not each of its layers"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_model_that_cannot_work_gets_one_line(random_model, family, options, reason):
    with pytest.raises(LatentextError, match=f"^decoder '.*' is a {family} model, .*{reason}.*$"):
        load_language_model(random_model(family, options), torch.float32)


@pytest.mark.parametrize("kind", ["bert", "sentence-t5"])
def test_an_encoder_is_refused_from_its_config_alone(tiny, kind):
    with pytest.raises(LatentextError, match="names no causal language model"):
        load_language_model(tiny(kind), torch.float32)
