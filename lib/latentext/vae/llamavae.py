"""LlaMaVAE (Zhang et al., 2023): a sentence encoder, a Gaussian z, and a frozen language model.

- The encoder's sentence vector gives the mean and variance of z (`latent.GaussianLayer`).
- One linear map W turns z into a memory slot for each layer. The slot is both a key and a value, so a
  layer attends over [W(z); K] and [W(z); V] (`injection`). Nothing else carries z.
- The language model's layers never train. Its embeddings and head do, in the first epoch.
- The loss is the cross-entropy plus β max(λ, KL), with β rising in cycles (`objectives.CyclicalElbo`).
"""

from typing import Self

from latentext.vae.injection import Projection
from latentext.vae.language_model import LanguageModel, MemoryDecoder
from latentext.vae.network import Network, without_dropout
from latentext.vae.parts import Encoder
from latentext.vae.pretrained import frozen_language_model, sentence_encoder
from latentext.vae.settings import LlamaVaeSettings


class FrozenDecoder(MemoryDecoder):
    def __init__(
        self, pretrained: LanguageModel, settings: LlamaVaeSettings, first_injected: int = 0
    ) -> None:
        pretrained.model.requires_grad_(False)
        super().__init__(pretrained, settings, first_injected)
        self.memory = Projection(settings.meaning_size, self.memory_size, settings.latent_scale, bias=True)

    def train(self, mode: bool = True) -> Self:
        """The frozen model's dropout stays off."""
        super().train(mode)
        without_dropout(self.model, mode)
        return self


class LlamaVae(Network):
    settings: LlamaVaeSettings
    decoder: FrozenDecoder

    def build_encoder(self) -> Encoder:
        encoder = sentence_encoder(self.blueprint.backbones["encoder"], self.settings, self.device)
        return encoder.requires_grad_(self.settings.train_encoder)

    def build_decoder(self) -> FrozenDecoder:
        return FrozenDecoder(self.load_pretrained_decoder(), self.settings)

    def load_pretrained_decoder(self) -> LanguageModel:
        return frozen_language_model(
            self.blueprint.backbones["decoder"], self.settings, self.device, self.dtype
        )

    def enter_epoch(self, epoch: int) -> None:
        for weight in self.decoder.embedding_weights():
            weight.requires_grad_(self.settings.tune_embeddings and epoch == 0)
