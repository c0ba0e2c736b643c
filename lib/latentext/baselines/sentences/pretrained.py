"""Any Hugging Face model as a sentence encoder, and any of our encoders on text of any length."""

import bisect
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from latentext.align.hub_words import DEFAULT_MAX_TOKENS
from latentext.baselines.sentences.cache import Encoded
from latentext.storage.backbones import SAFE_LOADING, Backbone, loading
from latentext.vae.parts import Encoder

POOLINGS = ("mean", "cls", "pooler")


class TokenStates(Encoder):
    """All of `POOLINGS` side by side, because they cost one pass together."""

    def __init__(self, backbone: Backbone) -> None:
        from transformers import AutoModel, AutoTokenizer

        super().__init__()
        with loading(backbone) as folder:
            self.tokenizer = AutoTokenizer.from_pretrained(folder)
            model, loaded = AutoModel.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True, **SAFE_LOADING
            )
        # A pooler that the stored weights lack, as RoBERTa's do, has been filled with random numbers.
        self.has_pooler = not any("pooler" in key for key in loaded["missing_keys"])
        self.model = model.get_encoder() if hasattr(model, "encoder") and hasattr(model, "decoder") else model
        self.size = len(POOLINGS) * model.config.hidden_size
        positions = getattr(model.config, "max_position_embeddings", None) or DEFAULT_MAX_TOKENS
        self.max_tokens = min(positions, self.tokenizer.model_max_length)

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [len(tokens) for tokens in self.tokenizer(list(texts), verbose=False)["input_ids"]]

    def encode_equal_lengths(self, texts: Sequence[str]) -> Tensor:
        output = self.model(torch.tensor(self.tokenizer(list(texts))["input_ids"], device=self.model.device))
        states = output.last_hidden_state.float()
        pooler = output.get("pooler_output", states[:, 0]).float() if self.has_pooler else states[:, 0]
        return torch.cat([states.mean(dim=1), states[:, 0], pooler], dim=1)


def pooled(vectors: np.ndarray, pooling: str) -> np.ndarray:
    """One part of what `TokenStates` gave."""
    return np.split(vectors, len(POOLINGS), axis=1)[POOLINGS.index(pooling)]


@torch.no_grad()
def features(encoder: Encoder, texts: Sequence[str]) -> Encoded:
    """Of a text that is too long, the start is encoded. A text without tokens gets zeros."""
    lengths = np.array(encoder.lengths(texts))
    cut, vectors = lengths > encoder.max_tokens, np.zeros((len(texts), encoder.size), dtype=np.float32)
    rows = lengths.nonzero()[0].tolist()
    if fitting := [_start(encoder, texts[row]) if cut[row] else texts[row] for row in rows]:
        vectors[rows] = encoder(fitting).cpu().numpy()
    return Encoded(vectors, cut)


def cut_to_fit(encoder: Encoder, texts: Sequence[str]) -> list[str]:
    pairs = zip(texts, encoder.lengths(texts), strict=True)
    return [_start(encoder, text) if length > encoder.max_tokens else text for text, length in pairs]


def _start(encoder: Encoder, text: str) -> str:
    too_long = bisect.bisect_right(
        range(len(text)), encoder.max_tokens, key=lambda end: encoder.lengths([text[:end]])[0]
    )
    return text[: too_long - 1]
