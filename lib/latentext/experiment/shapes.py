"""A backbone's sizes, from its config alone."""

import math
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
import yaml

from latentext.storage.backbone_records import TINY
from latentext.storage.backbones import hub_file, split_revision
from latentext.vae.families import key_shape


class Shape(NamedTuple):
    weights: int
    """Without a head of its own."""
    embeddings: int
    layers: int
    width: int
    memory_slots: int


def config_of(name: str) -> Any:
    """transformers' config, or None if it cannot be had."""
    from transformers import AutoConfig

    local = Path(name).expanduser() / "config.json"
    if local.exists():
        return AutoConfig.from_pretrained(local)
    shipped = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    if sizes := shipped.get(split_revision(name)[0]):
        return AutoConfig.for_model(**sizes)
    file = None if name.startswith(TINY) else hub_file(name, "config.json")
    return file and AutoConfig.from_pretrained(file)


@cache
def shape_of(name: str) -> Shape | None:
    """None if the model's config cannot be had, or if it is no transformer."""
    from transformers import AutoModel

    if not (config := config_of(name)):
        return None
    if "text_config" in config.sub_configs:
        config = config.get_text_config()
    if "num_attention_heads" not in {*config.to_dict(), *config.attribute_map}:
        return None
    with torch.device("meta"):
        model = AutoModel.from_config(config)
    model = model.get_encoder() if {"encoder", "decoder"} <= dict(model.named_children()).keys() else model
    layers, width = config.num_hidden_layers, config.hidden_size
    slots = layers * math.prod(key_shape(config))
    return Shape(model.num_parameters(), model.get_input_embeddings().weight.numel(), layers, width, slots)
