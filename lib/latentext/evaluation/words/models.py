"""Opens the models of the EmbedAlign tables, and says what their rows say about them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from latentext.align.embedalign.folder import Selection, restore_embedalign, restore_encoder
from latentext.align.folder import ALIGNER_FILE, StoredEmbedAlign, about_embedalign, read_aligner
from latentext.baselines.words.folder import StoredRepresentation, open_representation
from latentext.baselines.words.settings import PretrainedSettings
from latentext.interfaces import TokenEncoder

NOT_PUBLISHED = "trained here, not the published checkpoint"


class WordModel(NamedTuple):
    encoders: list[TokenEncoder]
    """Several are concatenated. An empty list means that the model is missing, and `about` says why."""
    about: dict[str, Any]


def open_word_model(
    files: Sequence[Path],
    selection: Selection,
    device: torch.device,
    every_layer: bool,
    own_file: Path | None,
    untrained: bool = False,
) -> WordModel:
    """`untrained` asks for an EmbedAlign's pretrained encoder alone."""
    if files[0].name == ALIGNER_FILE:
        stored = [read_aligner(file) for file in files]
        models = [
            (folder, about, arrays) for folder, about, arrays in stored if isinstance(about, StoredEmbedAlign)
        ]
        if untrained and (encoder := restore_encoder(models[0][0], models[0][1], str(device))):
            return WordModel(
                [encoder],
                {
                    "corpus": "its own pretraining text",
                    "recipe": f"{encoder.backbone.name}, layer {encoder.hub.layers[0]}",
                    "note": "control: the model's encoder, before any translation",
                },
            )
        encoders = [restore_embedalign(*model, selection, str(device)) for model in models]
        return WordModel(list(encoders), about_embedalign([about for _, about, _ in models]))
    about = StoredRepresentation.read(files[0])
    settings = about.settings
    layer = settings.layer if isinstance(settings, PretrainedSettings) else settings.scored_layer()
    recipe = "scalar mix of layers" if layer == "mix" else "top layer" if layer == -1 else f"layer {layer}"
    if isinstance(settings, PretrainedSettings):
        row = {
            "corpus": "its own pretraining text",
            "recipe": f"{settings.model}, {recipe}, {settings.pooling} pooling",
        }
        if missing := (about.backbone or {}).get("missing"):
            return WordModel([], row | {"note": f"not run: {missing}"})
    else:
        row = {
            "corpus": about.corpus or "",
            "recipe": f"{settings.kind}, size {settings.size}, {recipe}",
            "note": "control: the same model before training" if about.untrained else NOT_PUBLISHED,
        }
    held_out = {"objective": about.objective, "validation_loss": about.validation_loss}
    return WordModel([open_representation(files[0], device, every_layer, own_file)], row | held_out)
