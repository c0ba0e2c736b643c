"""An aligner's folder: aligner.json, and its arrays in safetensors."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from latentext.align.settings import CountSettings, EmbedAlignSettings
from latentext.errors import LatentextError
from latentext.storage.files import atomic_path, read_record, sha256, write_arrays, write_record
from latentext.storage.schema import Settings

FORMAT_VERSION = 1
ALIGNER_FILE = "aligner.json"
ARRAYS_FILE = "aligner.safetensors"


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


class StoredEmbedAlign(_Stored):
    family: Literal["embedalign"] = "embedalign"
    settings: EmbedAlignSettings
    pairs: list[str]
    """The name of each of `corpora`, and so of each target language."""
    seed: int
    pairs_seen: int
    pairs_too_long: int
    validation_loss: float


class _Record(Settings):
    format_version: int
    arrays_sha256: str
    aligner: Annotated[StoredCounts | StoredEmbedAlign, Field(discriminator="family")]


def write_aligner(
    folder: Path, about: StoredCounts | StoredEmbedAlign, arrays: Mapping[str, np.ndarray]
) -> None:
    # Both are written before either replaces an older one, which a full disk would otherwise leave in halves.
    with atomic_path(folder / ARRAYS_FILE) as temporary:
        record = {"arrays_sha256": write_arrays(temporary, arrays), "aligner": about.model_dump(mode="json")}
        write_record(folder / ALIGNER_FILE, record, FORMAT_VERSION)


def read_aligner(place: Path) -> tuple[Path, StoredCounts | StoredEmbedAlign, dict[str, np.ndarray]]:
    """The folder, its description and its arrays. `place` may also be the aligner.json."""
    from safetensors.numpy import load_file

    folder = place.parent if place.name == ALIGNER_FILE else place
    path, arrays = folder / ALIGNER_FILE, folder / ARRAYS_FILE
    if not path.is_file():
        problem = f"has no {ALIGNER_FILE}" if folder.exists() else "does not exist"
        raise LatentextError(
            f"{folder} {problem}; name an aligner's folder, such as results/models/en-fr/embedalign-seed0"
        )
    record = _Record.parse(read_record(path, FORMAT_VERSION), str(path))
    if not arrays.is_file() or sha256(arrays) != record.arrays_sha256:
        raise LatentextError(f"{arrays} is missing or damaged; copy the aligner's folder again or retrain it")
    return folder, record.aligner, load_file(arrays)


def about_embedalign(models: Sequence[StoredEmbedAlign]) -> dict[str, Any]:
    """What a table says about one model, or about several whose vectors are concatenated."""
    first, settings = models[0], models[0].settings
    parts = [
        {"bilstm": "BiLSTM", "bow": "bag of words"}[settings.inference],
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
