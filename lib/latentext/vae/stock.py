"""A causal language model as transformers builds it, with our attention plugged in."""

from importlib.util import find_spec
from typing import Any

import torch
from transformers import (
    AttentionInterface,
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    BitsAndBytesConfig,
)

from latentext.errors import LatentextError
from latentext.storage.backbones import SAFE_LOADING, Backbone, loading
from latentext.vae.compatibility import check_architecture, check_behaviour
from latentext.vae.families import check_decoder
from latentext.vae.injection import attend_in_context
from latentext.vae.language_model import LanguageModel

ATTENTION = "latentext"
AttentionInterface.register(ATTENTION, attend_in_context)


def load_language_model(
    backbone: Backbone, dtype: torch.dtype, four_bit_on: torch.device | None = None
) -> LanguageModel:
    check_decoder(backbone.name, backbone.folder() / "config.json")
    options = {} if four_bit_on is None else _four_bit_options(dtype, four_bit_on)
    with loading(backbone) as folder:
        check_architecture(backbone.name, AutoConfig.from_pretrained(folder, trust_remote_code=False))
        tokenizer = AutoTokenizer.from_pretrained(folder)
        model = AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, attn_implementation=ATTENTION, **SAFE_LOADING, **options
        )
    for parameter in model.parameters():
        if parameter.ndim == 1:  # norms and biases, which meet the float32 residual stream
            parameter.data = parameter.data.float()
    for layer in model.modules():
        # On such a CPU, bitsandbytes would repack a layer at its first use, into a form that cannot train.
        if hasattr(layer, "support_avx512bf16_for_cpu"):
            layer.support_avx512bf16_for_cpu = False
    check_behaviour(backbone.name, model)
    plain = tokenizer.backend_tokenizer
    plain.no_padding()
    plain.no_truncation()
    return LanguageModel(model, plain, tokenizer.all_special_ids, tokenizer.bos_token_id)


def _four_bit_options(dtype: torch.dtype, device: torch.device) -> dict[str, Any]:
    if not find_spec("bitsandbytes"):
        raise LatentextError("four_bit needs bitsandbytes; run `./run pip install bitsandbytes`")
    config = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=dtype)
    return {"quantization_config": config, "device_map": {"": device}}
