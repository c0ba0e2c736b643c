"""What MTEB and sentence-transformers' evaluators ask of a model, besides `encode` and `similarity`."""

from collections.abc import Callable
from typing import Any

from torch.utils.data import DataLoader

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
