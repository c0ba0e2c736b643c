"""Loads a backbone: in its lean form where a CPU has one, and as transformers builds it otherwise."""

import torch

from latentext.storage.backbones import Backbone
from latentext.vae.encoders import SentenceTransformerEncoder
from latentext.vae.language_model import LanguageModel
from latentext.vae.lean.loading import lean_decoder, lean_encoder
from latentext.vae.parts import Encoder
from latentext.vae.settings import LlamaVaeSettings


def sentence_encoder(backbone: Backbone, settings: LlamaVaeSettings, device: torch.device) -> Encoder:
    needs_stock = settings.train_encoder and settings.pretrained_dropout
    lean = lean_encoder(backbone) if device.type == "cpu" and not needs_stock else None
    return SentenceTransformerEncoder(backbone) if lean is None else lean


def frozen_language_model(
    backbone: Backbone, settings: LlamaVaeSettings, device: torch.device, dtype: torch.dtype
) -> LanguageModel:
    needs_stock = settings.four_bit or settings.gradient_checkpointing or settings.tune_embeddings
    return language_model(backbone, device, dtype, needs_stock, settings.four_bit)


def language_model(
    backbone: Backbone,
    device: torch.device,
    dtype: torch.dtype,
    needs_stock: bool = False,
    four_bit: bool = False,
) -> LanguageModel:
    if device.type == "cpu" and not needs_stock and (lean := lean_decoder(backbone, dtype)):
        return lean
    from latentext.vae.stock import load_language_model  # late, because transformers takes seconds to import

    return load_language_model(backbone, dtype, device if four_bit else None)
