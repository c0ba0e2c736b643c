"""Saving a model with its card, and sending it to the Hugging Face Hub."""

import tempfile
from pathlib import Path
from typing import Any

from latentext.api.card import SCORES_FILE, model_card
from latentext.errors import LatentextError, first_line
from latentext.storage.files import require_room, write_record, write_text
from latentext.storage.folder import AUTOENCODER
from latentext.vae.folder import write_model
from latentext.vae.inference import TrainedAutoencoder

CARD_FILE = "README.md"


def refuse_taken(folder: Path, *names: str) -> None:
    """In a folder without a model, a file that has one of our names is the user's."""
    for name in (AUTOENCODER.weights_file, SCORES_FILE, *names):
        if (folder / name).exists():
            raise LatentextError(f"{folder / name} exists, and would be lost; name a new folder")


def save(
    model: TrainedAutoencoder, facts: dict[str, Any], folder: Path, name: str, licence: str | None
) -> None:
    """It replaces no other model, and no card that may have been edited."""
    require_room(card := folder / CARD_FILE)
    if not (stored := (folder / AUTOENCODER.description_file).exists()):
        refuse_taken(folder, CARD_FILE)
    elif AUTOENCODER.read_description(folder).get("weights_sha256") != model.weights_sha256:
        raise LatentextError(f"{folder} holds another model, which would be lost; name a new folder")
    text = model_card(model.description, facts, name, licence)
    if card.exists() and licence and card.read_bytes() != text.encode():
        raise LatentextError(f"{card} exists, and would be lost; edit its licence there, or delete it")
    if not stored:
        write_model(folder, model.description, model.trained_tensors)
        if facts:
            write_record(folder / SCORES_FILE, facts)
    if not card.exists():
        write_text(card, text)


def push(
    model: TrainedAutoencoder, facts: dict[str, Any], repository: str, licence: str | None, **access: Any
) -> str:
    from huggingface_hub import CommitOperationAdd, HfApi

    if local := [each.name for each in model.description.blueprint.backbones.values() if each.path]:
        raise LatentextError(
            f"this model needs the folder '{local[0]}', which others do not have; "
            "put that on the Hub, and train with its id"
        )
    hub = HfApi(token=access["token"])
    with tempfile.TemporaryDirectory() as folder:
        try:
            name = hub.create_repo(repository, private=access["private"], exist_ok=True).repo_id
            if access["private"] and hub.model_info(name).private is False:
                raise LatentextError(
                    f"'{name}' exists and is public; make it private, or choose another name"
                )
            save(model, facts, Path(folder), name, licence)
            files = [CommitOperationAdd(file.name, file) for file in sorted(Path(folder).iterdir())]
            return hub.create_commit(name, files, commit_message="Add a latentext model").commit_url
        except LatentextError:
            raise
        except Exception as error:  # the client raises its transport's errors as well as its own
            raise LatentextError(
                f"'{repository}' could not be written on Hugging Face ({first_line(error)}); "
                "check the name, and run `hf auth login`"
            ) from None
