"""Saving a model with its card, and sending it to the Hugging Face Hub."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from latentext.api.card import SCORES_FILE, model_card
from latentext.errors import LatentextError, first_line
from latentext.storage.files import require_room, sha256, write_record, write_text
from latentext.storage.folder import AUTOENCODER
from latentext.vae.description import OWN_CORPUS, REQUEST_FILE, Description, without_paths
from latentext.vae.folder import write_model
from latentext.vae.inference import TrainedAutoencoder

CARD_FILE = "README.md"
HISTORY_FILE = "history.csv"
LOCK_FILE = ".latentext.lock"
TOLD_TO = "name a new folder, or replace it with --overwrite (in Python, overwrite=True)"


def refuse_taken(folder: Path, *names: str) -> None:
    """In a folder without a model, a file that has one of our names is the user's."""
    for name in (AUTOENCODER.weights_file, SCORES_FILE, *names):
        if (folder / name).exists():
            raise LatentextError(f"{folder / name} exists, and would be lost; {TOLD_TO}")


def another_model(folder: Path) -> LatentextError:
    return LatentextError(f"{folder} holds another model, which would be lost; {TOLD_TO}")


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """A paused process keeps the lock, and a killed one loses it."""
    lock = FileLock(folder / LOCK_FILE, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise LatentextError(
            f"a training, perhaps paused, is writing to {folder}; let it finish, or name a new folder"
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / LOCK_FILE).unlink()
        lock.release()


def clear_model(folder: Path) -> None:
    """Removes what describes a model that is about to be replaced. A README that is no card stays."""
    if (folder / AUTOENCODER.description_file).exists():
        for name in (REQUEST_FILE, SCORES_FILE, HISTORY_FILE):
            (folder / name).unlink(missing_ok=True)
        if (card := folder / CARD_FILE).is_file() and b"library_name: latentext" in card.read_bytes():
            card.unlink()


def save(
    model: TrainedAutoencoder,
    facts: dict[str, Any],
    folder: Path,
    name: str,
    licence: str | None,
    overwrite: bool = False,
) -> None:
    """Without `overwrite`, it replaces no other model, and no card that may have been edited."""
    require_room(card := folder / CARD_FILE)
    description = _shareable(model.description, facts)
    text = model_card(description, facts, name, licence)
    with sole_writer(folder):
        stored = (folder / AUTOENCODER.description_file).exists()
        same = stored and _holds(folder, model.weights_sha256)
        if not overwrite:
            if not stored:
                refuse_taken(folder, CARD_FILE)
            elif not same:
                raise another_model(folder)
            elif card.exists() and licence and card.read_bytes() != text.encode():
                raise LatentextError(
                    f"{card} exists, and would be lost; edit its licence there, or {TOLD_TO}"
                )
        if not same:
            clear_model(folder)
            write_model(folder, description, model.trained_tensors)
            write_record(folder / SCORES_FILE, facts)
        if overwrite or not card.exists():
            write_text(card, text)


def _holds(folder: Path, weights_sha256: str | None) -> bool:
    try:
        described = AUTOENCODER.read_description(folder).get("weights_sha256")
        return described == weights_sha256 == sha256(folder / AUTOENCODER.weights_file)
    except (LatentextError, OSError):
        return False


def _shareable(description: Description, facts: dict[str, Any]) -> Description:
    """Only a published dataset is named, and only its sentences are known not to be the user's."""
    description = without_paths(description)
    blueprint, training = description.blueprint, description.training
    if "data" not in facts:
        training = training.model_copy(update={"corpus": OWN_CORPUS})
    elif not blueprint.settings.init_from:
        blueprint = replace(blueprint, private_prefix=False)
    return Description(blueprint, training)


def push(
    model: TrainedAutoencoder,
    facts: dict[str, Any],
    repository: str,
    licence: str | None,
    private: bool,
    overwrite: bool,
    token: str | None,
) -> str:
    from huggingface_hub import CommitOperationAdd, HfApi

    blueprint = _shareable(model.description, facts).blueprint
    if local := [each.name for each in blueprint.backbones.values() if each.path]:
        raise LatentextError(
            f"this model needs the folder '{local[0]}', which others do not have; "
            "put that on the Hub, and train with its id"
        )
    if blueprint.private_prefix:
        raise LatentextError(
            "an earlier release trained this model to need one of your sentences, so it is not uploaded; "
            "`latentext train FILE --from MODEL -o NEW` gives one that needs none"
        )
    hub = HfApi(token=token)
    with tempfile.TemporaryDirectory() as folder:
        try:
            name = hub.create_repo(repository, private=private, exist_ok=True).repo_id
            about = hub.model_info(name)
            if private and not about.private:
                raise LatentextError(
                    f"'{name}' exists and is public; choose another name, or pass private=False"
                )
            save(model, facts, Path(folder), name, licence)
            files = {file.name: file for file in sorted(Path(folder).glob("[!.]*"))}
            if (taken := files.keys() & {each.rfilename for each in about.siblings or []}) and not overwrite:
                raise LatentextError(
                    f"'{name}' already has a {min(taken)}; choose another name, or pass overwrite=True"
                )
            added = [CommitOperationAdd(*each) for each in files.items()]
            return hub.create_commit(name, added, commit_message="Add a latentext model").commit_url
        except LatentextError:
            raise
        except Exception as error:  # the client raises its transport's errors as well as its own
            raise LatentextError(
                f"'{repository}' could not be written on Hugging Face ({first_line(error)}); "
                "check the name, and run `hf auth login`"
            ) from None
