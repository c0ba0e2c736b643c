"""The decoder architectures that injection is tested on. Light enough to check before any job."""

import json
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError
from latentext.storage.backbone_records import TINY
from latentext.storage.backbones import hub_file

DECODER_FAMILIES = ("llama", "mistral", "qwen2", "gpt2")


def check_decoder(name: str, config_file: Path) -> None:
    try:
        family = json.loads(config_file.read_text(encoding="utf-8")).get("model_type")
    except (OSError, ValueError):
        raise LatentextError(
            f"decoder '{name}' has no readable config.json; name a Hugging Face model"
        ) from None
    if family not in DECODER_FAMILIES:
        raise LatentextError(
            f"decoder '{name}' is a {family} model, which is not supported; "
            f"choose one of these types: {', '.join(DECODER_FAMILIES)}"
        )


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
