"""What MTEB and sentence-transformers' evaluators ask of a model, besides `encode`."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.utils.data import DataLoader

from latentext.api.inputs import Texts, checked_vectors
from latentext.errors import LatentextError
from latentext.vae.inference import TrainedAutoencoder

_WITHOUT_EFFECT = {
    "show_progress_bar",
    "convert_to_numpy",
    "task_metadata",
    "hf_split",
    "hf_subset",
    "prompt_type",
}


class _NoCardData:
    def set_evaluation_metrics(self, *_: Any) -> None:
        """An evaluator notes its scores for a card that sentence-transformers would write."""


class Evaluable:
    _autoencoder: TrainedAutoencoder
    encode: Callable[..., Any]
    similarity_fn_name = "cosine"
    model_card_data = _NoCardData()

    def encode_query(self, texts: Any, **options: Any) -> Any:
        """Queries and documents are encoded alike."""
        return self.encode(texts, **options)

    encode_document = encode_query

    def similarity(self, first: Texts | ArrayLike, second: Texts | ArrayLike) -> Any:
        """[first, second] cosines between vectors or sentences. A tensor if one was given, else an array.

        Two single NumPy vectors give one number, as MTEB expects.
        """
        left, right = self._sides(first, second)
        if all(isinstance(side, np.ndarray) and side.shape == left.shape[1:] for side in (first, second)):
            return left[0] @ right[0]
        tensors = [side for side in (first, second) if isinstance(side, torch.Tensor)]
        return torch.tensor(left @ right.T, device=tensors[0].device) if tensors else left @ right.T

    def similarity_pairwise(self, first: Texts | ArrayLike, second: Texts | ArrayLike) -> Any:
        """The cosine of each vector or sentence with the one at its place on the other side."""
        left, right = self._sides(first, second)
        if len(left) != len(right):
            raise LatentextError(f"the lists have {len(left)} and {len(right)} entries; make them equal")
        cosines = (left * right).sum(axis=1)
        return torch.tensor(cosines, device=first.device) if isinstance(first, torch.Tensor) else cosines

    @property
    def mteb_model_meta(self) -> Any:
        """MTEB keeps results by name and revision, so the revision is the weights' hash."""
        try:
            from mteb.models import ModelMeta
        except ImportError:
            raise AttributeError("mteb_model_meta needs MTEB; run `pip install mteb`") from None
        model = self._autoencoder
        about = {"name": f"latentext/{model.network.settings.kind}", "revision": model.weights_sha256}
        return ModelMeta.create_empty(
            about | {"embed_dim": model.latent_size, "similarity_fn_name": "cosine"}
        )

    def _sides(self, *given: Any) -> list[np.ndarray]:
        """Unit rows. Vectors may be shorter than z, as with `truncate_dim`, if both sides' are."""
        sizes = {each.shape[-1:] if isinstance(each, np.ndarray | torch.Tensor) else () for each in given}
        shared = sizes.pop() if len(sizes) == 1 else ()
        size = min(filter(None, [*shared, self._autoencoder.latent_size]))
        return [unit_rows(self._rows(each, size)) for each in given]

    def _rows(self, given: Any, size: int) -> np.ndarray:
        """[rows, size], from sentences or from vectors."""
        given = list(given) if isinstance(given, Iterator) else given
        has_text = isinstance(given, str | os.PathLike) or (
            np.iterable(given) and isinstance(next(iter(given), 0), str)
        )
        vectors = self.encode(given) if has_text else checked_vectors(given, size)
        return vectors.reshape(-1, vectors.shape[-1])


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


def is_from_mteb(texts: Any, options: dict[str, Any]) -> bool:
    """It hands its sentences over in batches. The options of any evaluator are checked."""
    if options.get("precision") not in (None, "float32"):
        raise LatentextError(
            f"encode: vectors are float32, not {options['precision']}; leave `precision` out"
        )
    prompts = {key for key in ("prompt", "prompt_name") if not options.get(key)}
    if unknown := options.keys() - _WITHOUT_EFFECT - prompts - {"precision"}:
        raise TypeError(f"encode() got an unexpected keyword argument '{min(unknown)}'")
    return isinstance(texts, DataLoader) and "task_metadata" in options
