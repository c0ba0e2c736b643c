"""model.json: what a model is and how it was trained. Reading it needs no torch."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError
from latentext.storage.backbones import Backbone, fetch, hub_file, split_revision
from latentext.storage.folder import AUTOENCODER
from latentext.storage.schema import Settings
from latentext.storage.whereabouts import last_name
from latentext.vae.settings import (
    LlamaVaeSettings,
    LstmSettings,
    ModelSettings,
    parse_model,
    require_trainable,
)

DESCRIPTION_FILE = AUTOENCODER.description_file
WEIGHTS_FILE = AUTOENCODER.weights_file
OWN_CORPUS = "the author's own sentences"
REQUIRED_KEYS = {
    "max_tokens",
    "latent_scale",
    "embedding_scale",
    "pooling",
    "scale",
    "turn",
    "decay",
    "reach",
}
"""Settings that change a model's answers but no weight's shape, so that a default would go unnoticed."""
REQUEST_FILE = "request.json"  # what `latentext train` was asked for
_HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+(@\S+)?")
_TRAINING_KEY = re.compile(
    "training|init_from|continuation|validation_sentences|max_tokens|initial_log_variance|whitening_ridge"
    "|sampled_vocabulary|gradient_checkpointing|int8|write_unknown|discriminator_size|meaning_noise"
    "|beta.*|kl_.*|.*(learning_rate|dropout|_weight)"
)
"""Settings that fine-tuning may change."""


@dataclass(frozen=True)
class Blueprint:
    """All that defines a network apart from its trained weights."""

    settings: ModelSettings
    backbones: dict[str, Backbone] = field(default_factory=dict)  # "encoder" and "decoder"
    style_prefix: list[str] = field(default_factory=list)
    vocabulary: list[str] = field(default_factory=list)
    private_prefix: bool = False
    """The style prefix may be a user's sentence, as in the folders that do not say otherwise."""
    without_prompt: bool = False
    """It was trained without its encoder's default prompt, as were those whose folders do not say."""


class TrainingRecord(Settings):
    """Counts include those of the model that this one continued from."""

    corpus: str
    encoder: str
    decoder: str
    seed: int
    precision: str
    sentences_seen: int
    tokens_seen: int
    flops: int
    sentences_too_long: int


@dataclass(frozen=True)
class Description:
    blueprint: Blueprint
    training: TrainingRecord


def find_model_folder(name: str) -> Path:
    """A folder, its model.json, or a Hub id, which is downloaded. The description has been checked."""
    folder = Path(name).expanduser()
    if folder.name == DESCRIPTION_FILE:
        folder = folder.parent
    elif _HUB_ID.fullmatch(name) and not Path(folder.parts[0]).exists():
        description = hub_file(name, DESCRIPTION_FILE)  # before any weights, which may be another kind's
        if description is None:
            raise LatentextError(
                f"'{name}' is not a folder, and no {DESCRIPTION_FILE} could be downloaded from Hugging Face "
                "under that id; check the name and the connection"
            )
        # Two files that are cached already are whole, since one holds the other's hash.
        folder = description.parent if description.with_name(WEIGHTS_FILE).exists() else fetch(name).folder()
    if (folder / REQUEST_FILE).exists() and not (folder / DESCRIPTION_FILE).exists():
        raise LatentextError(f"{folder} is not fully trained; repeat its `latentext train` command to finish")
    read_description(folder)
    return folder


def description_record(folder: Path, description: Description, weights_sha256: str) -> dict[str, Any]:
    blueprint = (description := without_paths(description)).blueprint
    return {
        "settings": blueprint.settings.model_dump(mode="json"),
        "backbones": {role: backbone.as_record(folder) for role, backbone in blueprint.backbones.items()},
        "training": description.training.model_dump(),
        "weights_sha256": weights_sha256,
        "style_prefix": blueprint.style_prefix,
        "private_prefix": blueprint.private_prefix,
        "without_prompt": blueprint.without_prompt,
        "vocabulary": blueprint.vocabulary,
    }


def without_paths(description: Description) -> Description:
    """Of each local folder that the settings and the training's record name, only the last name is left."""
    from huggingface_hub import try_to_load_from_cache

    blueprint, training = description.blueprint, description.training
    local = [role for role, backbone in blueprint.backbones.items() if backbone.path]
    names = {role: last_name(getattr(blueprint.settings, role)) for role in local}
    if start := blueprint.settings.init_from:
        repository, revision = split_revision(start)
        if not (
            _HUB_ID.fullmatch(start) and try_to_load_from_cache(repository, DESCRIPTION_FILE, None, revision)
        ):
            names["init_from"] = last_name(start.removesuffix(DESCRIPTION_FILE))
    return Description(
        replace(blueprint, settings=blueprint.settings.model_copy(update=names)),
        training.model_copy(update={role: last_name(getattr(training, role)) for role in local}),
    )


def read_description(folder: Path) -> Description:
    path, record = folder / DESCRIPTION_FILE, AUTOENCODER.read_description(folder)
    try:
        settings = parse_model(record["settings"], str(path))
        _require_keys(settings)
        roles = () if isinstance(settings, LstmSettings) else ("encoder", "decoder")
        backbones = {role: Backbone.from_record(record["backbones"][role], folder) for role in roles}
        prefix, vocabulary = list(record["style_prefix"]), list(record["vocabulary"])
        private, unprompted = record.get("private_prefix", bool(prefix)), record.get("without_prompt", True)
        blueprint = Blueprint(settings, backbones, prefix, vocabulary, private, unprompted)
        return Description(blueprint, TrainingRecord.parse(record["training"], str(path)))
    except KeyError as error:
        raise LatentextError(f"{path} lacks the key {error}; restore it or train again") from None
    except (TypeError, AttributeError, OverflowError) as error:
        raise LatentextError(
            f"{path} does not describe an autoencoder ({error}); restore it or train again"
        ) from None


def require_same_network(folder: Path, settings: ModelSettings) -> None:
    """For fine-tuning the model in `folder` under `settings`."""
    blueprint = read_description(folder).blueprint
    require_trainable(blueprint.settings, str(folder))
    stored, wanted = (_network_keys(each.model_dump()) for each in (blueprint.settings, settings))
    for role, backbone in blueprint.backbones.items():
        if backbone.path and role in wanted:
            stored[role], wanted[role] = last_name(stored[role]), last_name(wanted[role])
    for key in ("kind", *stored, *wanted):
        if stored.get(key) != wanted.get(key):
            raise LatentextError(
                f"{folder} has {key}: {json.dumps(stored.get(key))}, which fine-tuning cannot change to "
                f"{json.dumps(wanted.get(key))}; keep that value"
            )


def _network_keys(values: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _network_keys(value) if isinstance(value, dict) else value
        for key, value in values.items()
        if not _TRAINING_KEY.fullmatch(key)
    }


def _require_keys(settings: Settings) -> None:
    if missing := (REQUIRED_KEYS & type(settings).model_fields.keys()) - settings.model_fields_set:
        raise KeyError(min(missing))
    if isinstance(settings, LlamaVaeSettings) and (code := settings.word_code or settings.learnt_code):
        _require_keys(code)
