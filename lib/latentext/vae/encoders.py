"""A pretrained sentence encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from latentext.errors import LatentextError
from latentext.storage.backbones import SAFE_LOADING, Backbone, loading
from latentext.vae.parts import Encoder


class SentenceTransformerEncoder(Encoder):
    """Any sentence-transformers model, with its default prompt, pooling, dense and normalising modules."""

    def __init__(self, backbone: Backbone) -> None:
        from sentence_transformers import SentenceTransformer

        super().__init__()
        with loading(backbone) as folder:
            _refuse_pickled_modules(Path(folder))
            options = {"dtype": torch.float32, **SAFE_LOADING}
            self.model = SentenceTransformer(
                folder, device="cpu", local_files_only=True, model_kwargs=options
            )
        tokenizer = self.model.tokenizer
        if callable(tokenizer) and tokenizer.pad_token is None:
            raise LatentextError(
                f"'{backbone.name}' is not a sentence encoder: like a model that writes text, it has no "
                "padding token; name a sentence-transformers model or one like BERT"
            )
        self.prompt = self.model.prompts.get(self.model.default_prompt_name) or ""
        self.size = self.model.get_embedding_dimension()
        self.max_tokens = self.model.max_seq_length

    @property
    def tokenizer(self) -> Any:
        return self.model.tokenizer

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return token_counts(self.tokenizer, [self.prompt + text for text in texts])

    def encode_equal_lengths(self, texts: Sequence[str]) -> Tensor:
        inputs = self.model.preprocess(list(texts), prompt=self.prompt or None)
        if "input_ids" in inputs and not inputs["input_ids"].numel():  # blank, and with no special token
            return torch.zeros(len(texts), self.size, device=self.model.device)
        inputs = {
            key: value.to(self.model.device) if torch.is_tensor(value) else value
            for key, value in inputs.items()
        }
        return self.model(inputs)["sentence_embedding"]


def token_counts(tokenizer: Any, texts: Sequence[str], at_once: int = 10_000) -> list[int]:
    """By the bare tokenizer where there is one, which takes half the time. Static models have no other."""
    if hasattr(tokenizer, "backend_tokenizer"):
        tokenizer = tokenizer.backend_tokenizer
        tokenizer.no_truncation()  # transformers sets both anew for each call of its own
        tokenizer.no_padding()
    counts: list[int] = []
    for start in range(0, len(texts), at_once):
        part = list(texts[start : start + at_once])
        if callable(tokenizer):
            counts += map(len, tokenizer(part, truncation=False, verbose=False)["input_ids"])
        else:
            counts += map(len, tokenizer.encode_batch_fast(part))
    return counts


def _refuse_pickled_modules(folder: Path) -> None:
    """sentence-transformers would fall back to the pickle for a module such as 2_Dense."""
    for pickled in folder.glob("*/pytorch_model.bin"):
        if not pickled.with_name("model.safetensors").exists():
            raise LatentextError(
                f"{pickled} is a pickle, which is never loaded; convert it to model.safetensors"
            )
