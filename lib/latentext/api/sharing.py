"""Saving a model with its card, and sending it to the Hugging Face Hub."""

import tempfile
from pathlib import Path
from typing import Any

from latentext.api.card import SCORES_FILE, model_card
from latentext.errors import LatentextError, first_line
from latentext.storage.files import write_record, write_text
from latentext.storage.folder import AUTOENCODER
from latentext.vae.folder import write_network
from latentext.vae.inference import TrainedAutoencoder

CARD_FILE = "README.md"


def save(
    model: TrainedAutoencoder, facts: dict[str, Any], folder: Path, name: str, licence: str | None
) -> None:
    """It replaces no other model, and no README but a card of its own."""
    card, stored = folder / CARD_FILE, (folder / AUTOENCODER.description_file).exists()
    if stored and AUTOENCODER.read_description(folder).get("weights_sha256") != model.weights_sha256:
        raise LatentextError(f"{folder} holds another model, which would be lost; name a new folder")
    if card.exists() and not card.read_bytes().startswith(b"---\nlibrary_name: latentext"):
        raise LatentextError(f"{card} is no card of ours, and would be lost; name a new folder")
    if not stored:
        with model.working():
            write_network(folder, model.network, model.description.training)
        if facts:
            write_record(folder / SCORES_FILE, facts)
    write_text(card, model_card(model.description, facts, name, licence))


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
