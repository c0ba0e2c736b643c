"""What a decoder's config says about it. Light enough to check before any job; compatibility.py goes on."""

import json
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError
from latentext.storage.backbone_records import TINY
from latentext.storage.backbones import hub_file

CAUSAL_ENDINGS = ("ForCausalLM", "LMHeadModel")
ACCEPTED_WITHOUT_A_HEAD = ("llama", "mistral", "qwen2", "gpt2")
"""Stored models may name a checkpoint of these whose config names no causal class."""


def unsupported(name: str, family: str | None, reason: str) -> LatentextError:
    return LatentextError(
        f"decoder '{name}' is a {family} model, which is not supported ({reason}); "
        "choose a causal language model such as Llama, Qwen3 or GPT-2"
    )


def check_decoder(name: str, config_file: Path) -> None:
    try:
        config = json.loads(config_file.read_text(encoding="utf-8"))
        family, classes = config.get("model_type"), config.get("architectures") or []
    except (OSError, ValueError, AttributeError):
        raise LatentextError(
            f"decoder '{name}' has no readable config.json; name a Hugging Face model"
        ) from None
    causal = any(str(each).endswith(CAUSAL_ENDINGS) for each in classes)
    # With a text_config, it is a language model that also reads pictures, as the larger Gemma 3 do.
    if not (causal or "text_config" in config or family in ACCEPTED_WITHOUT_A_HEAD):
        raise unsupported(name, family, "its config.json names no causal language model")


def key_shape(config: Any) -> tuple[int, int]:
    """The heads and head size of a layer's keys, which not every family's transformers config names."""
    named, heads = config.to_dict(), config.num_attention_heads
    return named.get("num_key_value_heads") or heads, named.get("head_dim") or config.hidden_size // heads


def check_path_early(key: str, name: str) -> None:
    if name.startswith((".", "/", "~")) and not Path(name).expanduser().is_dir():
        raise LatentextError(f"config: {key}: '{name}' is not a folder; correct the path")


def check_decoder_early(name: str) -> None:
    """Before any job, from the config.json alone. One that is out of reach now is checked when it loads."""
    local = Path(name).expanduser()
    if local.is_dir():
        check_decoder(name, local / "config.json")
    elif not name.startswith(TINY) and (config_file := hub_file(name, "config.json")):
        check_decoder(name, config_file)
