"""An aligner's folder: aligner.json, and its arrays in safetensors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from latentext.align.settings import CountSettings, EmbedAlignSettings
from latentext.errors import LatentextError
from latentext.storage.folder import ALIGNER, KINDS
from latentext.storage.schema import Settings

ALIGNER_FILE = ALIGNER.description_file
USERS_TEXT = "the user's text"
"""The corpus of an aligner that was trained outside the workflow."""


class _Stored(Settings):
    corpora: list[str]
    """What it was trained on, for a table's row."""
    source_vocabulary: list[str]
    target_vocabularies: list[list[str]]


class StoredCounts(_Stored):
    family: Literal["counts"] = "counts"
    settings: CountSettings
    lower_case: bool = True
    similarity_model: dict[str, Any] | None = None
    """A backbone's record."""
    training_words: NonNegativeInt = 0


class StoredEmbedAlign(_Stored):
    family: Literal["embedalign"] = "embedalign"
    settings: EmbedAlignSettings
    pairs: list[str]
    """The name of each of `corpora`, and so of each target language."""
    seed: int
    pairs_seen: int
    pairs_too_long: int
    validation_loss: float
    encoder_model: dict[str, Any] | None = None
    """A backbone's record."""


class _Record(Settings):
    arrays_sha256: str
    aligner: Annotated[StoredCounts | StoredEmbedAlign, Field(discriminator="family")]


def write_aligner(
    folder: Path, about: StoredCounts | StoredEmbedAlign, arrays: Mapping[str, np.ndarray]
) -> None:
    record = about.model_dump(mode="json")
    ALIGNER.write(folder, lambda weights: {"arrays_sha256": weights, "aligner": record}, arrays)


def read_aligner(place: Path) -> tuple[Path, StoredCounts | StoredEmbedAlign, dict[str, np.ndarray]]:
    """The folder, its description and its arrays. `place` may also be the aligner.json."""
    folder = ALIGNER.find(place)
    record = _Record.parse(ALIGNER.read_description(folder), str(folder / ALIGNER_FILE))
    return folder, record.aligner, ALIGNER.read_weights(folder, record.arrays_sha256)


def require_free(folder: Path, overwrite: bool) -> None:
    """With `overwrite`, a count-based aligner that a user saved may be replaced. No other model ever is."""

    def refusal(reason: str) -> LatentextError:
        return LatentextError(f"{folder} {reason}, which saving would replace; name a new folder")

    if folder.is_file():
        raise refusal("is a file")
    if any(folder.glob("*.stamp.json")):
        raise refusal("holds a result of the workflow")
    present = [
        kind
        for kind in KINDS
        if any((folder / name).exists() for name in (kind.description_file, kind.weights_file))
    ]
    if others := [kind.owner for kind in present if kind != ALIGNER]:
        raise refusal(f"is the folder of {others[0]}")
    if not present:
        return
    try:
        earlier = _Record.parse(ALIGNER.read_description(folder)).aligner
    except LatentextError:
        raise refusal("holds a damaged or newer aligner") from None
    if isinstance(earlier, StoredEmbedAlign):
        raise refusal("holds a trained EmbedAlign")
    if earlier.corpora != [USERS_TEXT]:
        raise refusal("holds a result of the workflow")
    if not overwrite:
        raise LatentextError(
            f"{folder} holds an aligner; name a new folder, or replace it with --overwrite (overwrite=True)"
        )


def about_embedalign(models: Sequence[StoredEmbedAlign]) -> dict[str, Any]:
    """What a table says about one model, or about several whose vectors are concatenated."""
    first, settings = models[0], models[0].settings
    parts = [
        {"bilstm": "BiLSTM", "bow": "bag of words", "pretrained": f"frozen {settings.encoder}"}[
            settings.inference
        ],
        f"{settings.prior} prior" if first.target_vocabularies else "source side only",
        *(["sentence latent"] if settings.sentence_latent else []),
        *(["collocation gate"] if settings.gate and first.target_vocabularies else []),
        *settings.departures(),
        *([f"{len(models)} models concatenated"] if len(models) > 1 else []),
    ]
    return {
        "corpus": " + ".join(corpus for about in models for corpus in about.corpora),
        "recipe": ", ".join(parts),
        "pairs_seen": sum(about.pairs_seen for about in models),
        "objective": "best negative bound, nats per source word",
        "validation_loss": first.validation_loss if len(models) == 1 else None,
    }
