"""Word Mover's Distance with exact transport, over MoverScore's contextual vectors or static ones."""

import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial.distance import cdist

from latentext.errors import LatentextError
from latentext.metrics.codwoe import unit_rows
from latentext.metrics.words import split_words
from latentext.runtime.progress import progress
from latentext.storage.backbones import SAFE_LOADING, Backbone, loading

if TYPE_CHECKING:
    import torch

PUNCTUATION = frozenset(string.punctuation)


class MoverDistance:
    """`distance(a, b)`, from 0 to 2: the least cost of moving a's unit token vectors onto b's.

    Vectors are kept for the object's lifetime, so each distinct sentence is embedded once.
    """

    def __init__(self, embed: Callable[[Sequence[str]], Iterable[np.ndarray]]) -> None:
        """`embed` gives each sentence's usable tokens as a [tokens, width] array."""
        self._embed = embed
        self._vectors: dict[str, np.ndarray] = {}

    @classmethod
    def contextual(cls, folder: Path | str, device: "torch.device | str" = "cpu") -> "MoverDistance":
        """MoverScore's distance, over the last layer of the BERT-like model in `folder`."""
        return cls(_ContextualVectors(Path(folder), device))

    @classmethod
    def static(cls, vectors: Mapping[str, np.ndarray]) -> "MoverDistance":
        """Each word is looked up as written, then in lower case, then dropped."""

        def look_up(sentence: str) -> np.ndarray:
            words = (word if word in vectors else word.lower() for word in split_words(sentence))
            return np.array([vectors[word] for word in words if word in vectors], np.float32)

        return cls(lambda sentences: map(look_up, sentences))

    def prepare(self, sentences: Iterable[str]) -> None:
        """Embed sentences in batches, ahead of the calls that would embed them two at a time."""
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self._vectors]
        if new:
            units = (unit_rows(vectors).astype(np.float32) for vectors in self._embed(new))
            self._vectors.update(zip(new, units, strict=True))

    def __call__(self, first: str, second: str) -> float:
        import ot

        if first == second:
            return 0.0
        self.prepare([first, second])
        source, target = self._vectors[first], self._vectors[second]
        if not len(source) or not len(target):
            # A sentence without tokens sits at the origin, which keeps the triangle inequality.
            return float(len(source) != len(target))
        return float(
            ot.emd2(ot.unif(len(source)), ot.unif(len(target)), cdist(source, target), numItermax=10**7)
        )

    def distances(self, firsts: Sequence[str], seconds: Sequence[str]) -> np.ndarray:
        self.prepare([*firsts, *seconds])
        return np.array([self(*pair) for pair in zip(firsts, seconds, strict=True)], float)


def mover_scores(distances: np.ndarray) -> dict[str, np.ndarray]:
    """MoverScore on the scale of its PyPI release, and on that of its later source."""
    return {"one_minus_d": 1 - distances, "inverse_one_plus_d": 1 / (1 + distances)}


class _ContextualVectors:
    def __init__(self, folder: Path, device: "torch.device | str") -> None:
        import torch
        from transformers import AutoModel, AutoTokenizer

        from latentext.runtime.products import for_inference

        with loading(Backbone(str(folder), path=str(folder))) as path:
            self.tokenizer = AutoTokenizer.from_pretrained(path)
            model, report = AutoModel.from_pretrained(
                path, dtype=torch.float32, output_loading_info=True, **SAFE_LOADING
            )
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise LatentextError(
                f"{folder} lacks the weight {missing[0]}; restore it or choose another model"
            )
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise LatentextError(f"{folder} has no tokenizer files; restore them or choose another model")
        self.model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(device).eval()
        for_inference(self.model)
        self.limit = min(
            self.tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512)
        )

    def __call__(self, sentences: Sequence[str]) -> list[np.ndarray]:
        import torch

        # It is kept there because that file can import nothing of ours.
        from latentext.metrics.bleurt_engine import token_batches

        encoded = self.tokenizer(list(sentences))["input_ids"]
        for index, ids in enumerate(encoded):
            if len(ids) > self.limit:
                raise LatentextError(
                    f"the sentence that starts {sentences[index][:40]!r} has {len(ids)} tokens and the model "
                    f"for Word Mover's Distance reads {self.limit}; shorten it"
                )

        vectors = [np.empty((0, 0), np.float32)] * len(sentences)
        for batch in progress(token_batches(list(map(len, encoded))), "token vectors"):
            with torch.inference_mode():
                inputs = torch.tensor([encoded[index] for index in batch], device=self.model.device)
                states = self.model(input_ids=inputs).last_hidden_state.cpu().numpy()
            for index, state in zip(batch, states, strict=True):
                pieces = self.tokenizer.convert_ids_to_tokens(encoded[index])
                # As in MoverScore, [CLS] and [SEP] carry mass; continuations and punctuation do not.
                vectors[index] = state[["##" not in piece and piece not in PUNCTUATION for piece in pieces]]
        return vectors
