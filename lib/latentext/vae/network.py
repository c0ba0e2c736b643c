"""Puts the parts together for each kind of model."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from latentext.training.devices import multiplies_int8
from latentext.vae.description import Blueprint
from latentext.vae.latent import Gaussian, GaussianLayer
from latentext.vae.lstm import LstmDecoder, LstmEncoder, WordEmbedding
from latentext.vae.parts import Decoder, Encoder
from latentext.vae.settings import LlamaVaeSettings, LstmSettings


class Network(nn.Module):
    encoder: Encoder
    decoder: Decoder

    def __init__(self, blueprint: Blueprint, device: torch.device, dtype: torch.dtype) -> None:
        """Trained weights are float32; `dtype` is for the frozen decoder and for matrix products."""
        super().__init__()
        self.blueprint, self.device, self.dtype = blueprint, device, dtype
        settings = self.settings = blueprint.settings
        if isinstance(settings, LstmSettings):
            embedding = WordEmbedding(blueprint.vocabulary, settings.embedding_size)
            self.encoder, self.decoder = LstmEncoder(embedding, settings), LstmDecoder(embedding, settings)
        else:
            # Late, because transformers takes seconds to import and the LSTMs do without it.
            from latentext.vae.decoders import InjectedDecoder
            from latentext.vae.encoders import BertEncoder, SentenceTransformerEncoder

            if isinstance(settings, LlamaVaeSettings):
                self.encoder = SentenceTransformerEncoder(blueprint.backbones["encoder"])
                self.encoder.requires_grad_(settings.train_encoder)
            else:
                self.encoder = BertEncoder(blueprint.backbones["encoder"], settings.pooling)
                self.encoder.model.get_input_embeddings().requires_grad_(settings.tune_embeddings)
            self.decoder = InjectedDecoder(
                blueprint.backbones["decoder"], settings, blueprint.style_prefix, dtype, device
            )
        whiten = not isinstance(settings, LstmSettings) and settings.whiten
        self.latent = GaussianLayer(
            self.encoder.size, settings.meaning_size, settings.initial_log_variance, whiten
        )
        self.frozen_encoder = not any(parameter.requires_grad for parameter in self.encoder.parameters())
        # Noted now, because embeddings that train in the first epoch only are frozen again later.
        self._trained = [name for name, parameter in self.named_parameters() if parameter.requires_grad]
        self._trained += [f"latent.{name}" for name, _ in self.latent.named_buffers()]
        self.to(device)
        self.eval()

    def precision(self) -> torch.autocast:
        """Every forward pass runs inside this."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def use_int8(self, for_training: bool) -> bool:
        """If the settings ask for it and the device gains by it. Returns whether any layer changed."""
        wanted = (
            isinstance(self.settings, LlamaVaeSettings) and self.settings.int8 and not self.settings.four_bit
        )
        if not (wanted and multiplies_int8(self.device)):
            return False
        with self.precision():
            self.decoder.use_int8(for_training)  # type: ignore[operator]
        return not for_training or bool(self.decoder.fixed_layers)

    def posterior(self, texts: Sequence[str], features: Tensor) -> Gaussian:
        """From the encoder's features of the texts. The word code, if there is one, follows the meaning."""
        meaning, code = self.latent(features), self.decoder.word_code
        if code is None:
            return meaning
        words = code.posterior(self.decoder.tokenize(texts))
        return Gaussian(*(torch.cat(parts, dim=1) for parts in zip(meaning, words, strict=True)))

    def enter_epoch(self, epoch: int) -> None:
        """LlaMaVAE's word embeddings and head train in the first only."""
        if isinstance(self.settings, LlamaVaeSettings) and self.settings.tune_embeddings:
            for weight in self.decoder.embedding_weights():  # type: ignore[operator]
                weight.requires_grad_(epoch == 0)

    def trained_tensors(self) -> dict[str, Tensor]:
        """What a model folder holds. Shared weights appear once."""
        tensors = dict(self.named_parameters()) | dict(self.named_buffers())
        return {name: tensors[name].data for name in self._trained}

    def backbone_names(self) -> tuple[str, str]:
        if isinstance(self.settings, LstmSettings):
            return f"BiLSTM-{self.settings.hidden_size}", f"LSTM-{self.settings.hidden_size}"
        return self.blueprint.backbones["encoder"].name, self.blueprint.backbones["decoder"].name

    def fits(self, texts: list[str], at_once: int = 10_000) -> list[bool]:
        """Whether each text is within `max_tokens` and within the encoder's own limit."""
        fitting = []
        for start in range(0, len(texts), at_once):
            part = texts[start : start + at_once]
            for length, tokens in zip(self.encoder.lengths(part), self.decoder.tokenize(part), strict=True):
                fitting.append(length <= self.encoder.max_tokens and len(tokens) <= self.settings.max_tokens)
        return fitting
