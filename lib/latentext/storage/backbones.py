"""Pretrained models, named by a folder or a Hugging Face id, with an optional `@revision`."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError, first_line
from latentext.storage.files import read_record

# No pickled weights, and none of the exports that many repositories hold beside the model.
WANTED_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]
UNWANTED_FILES = ["onnx/*", "openvino/*", "coreml/*", "original/*", "consolidated*"]


@dataclass(frozen=True)
class Backbone:
    """One exact pretrained model: a Hub id at a commit, or a local folder."""

    name: str
    revision: str | None = None
    path: str | None = None

    def folder(self) -> Path:
        """Where its files are; a Hub model is downloaded first if the cache lacks it."""
        if self.path is None:
            return cached_folder(self.name, self.revision) or _download(self.name, self.revision)
        if not Path(self.path).is_dir():
            raise LatentextError(
                f"the pretrained model '{self.name}' is no longer at {self.path}; put it back"
            )
        return Path(self.path)

    def as_record(self, beside: Path) -> dict[str, Any]:
        """A local folder is also stored relative to `beside`, so that both can move together."""
        relative = {"relative_path": os.path.relpath(self.path, beside.resolve())} if self.path else {}
        return {**asdict(self), **relative}

    @classmethod
    def from_record(cls, record: dict[str, Any], beside: Path) -> "Backbone":
        path = record["path"]
        if path and (moved := beside.resolve() / record["relative_path"]).is_dir():
            path = str(moved.resolve())
        return cls(record["name"], record["revision"], path)

    @classmethod
    def read(cls, path: Path) -> "Backbone":
        return cls.from_record(read_record(path), path.parent)


def fetch(name: str, offline: bool = False) -> Backbone:
    """Resolve a name to one exact model. With `offline`, only folders and the cache are tried."""
    local = Path(name).expanduser()
    if local.is_dir():
        if not _has_weights(local):
            raise _no_weights(name)
        return Backbone(name, path=str(local.resolve()))
    repository, revision = split_revision(name)
    folder = cached_folder(repository, revision)
    if folder is None and offline:
        raise LatentextError(f"'{name}' is neither a folder nor in the Hugging Face cache")
    return Backbone(repository, revision=(folder or _download(repository, revision)).name)


def split_revision(name: str) -> tuple[str, str | None]:
    repository, _, revision = name.partition("@")
    return repository, revision or None


def cached_folder(repository: str, revision: str | None) -> Path | None:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            repository,
            revision=revision,
            allow_patterns=WANTED_FILES,
            ignore_patterns=UNWANTED_FILES,
            local_files_only=True,
        )
    except (OSError, ValueError):
        return None
    return Path(folder) if _has_weights(Path(folder)) else None


def hub_file(name: str, file: str) -> Path | None:
    """One small file of a Hub model, from the cache if it is there. None if it cannot be had."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    repository, revision = split_revision(name)
    try:
        if isinstance(cached := try_to_load_from_cache(repository, file, revision=revision), str):
            return Path(cached)
        # One short try first: without a network, the download itself would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(repository, file, revision=revision), timeout=3)
        return Path(hf_hub_download(repository, file, revision=revision))
    except Exception:  # the client raises its transport's errors as well as its own
        return None


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            repository, revision=revision, allow_patterns=WANTED_FILES, ignore_patterns=UNWANTED_FILES
        )
    except Exception as error:  # the client raises its transport's errors as well as its own
        # The reason can reach a table, which must not differ between runs.
        reason = re.sub(r"\.? *\(Request ID.*", "", first_line(error))
        raise LatentextError(
            f"'{repository}' is not a folder and could not be downloaded from Hugging Face "
            f"({reason}); check the name, run `hf auth login` if it is gated, or give a local folder"
        ) from None
    if not _has_weights(Path(folder)):
        raise _no_weights(repository)
    return Path(folder)


def _has_weights(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    if index.exists():
        shards = json.loads(index.read_text(encoding="utf-8"))["weight_map"].values()
        return all((folder / shard).exists() for shard in set(shards))
    return any(folder.glob("*.safetensors")) or any(folder.glob("0_*/*.safetensors"))


def _no_weights(name: str) -> LatentextError:
    return LatentextError(
        f"'{name}' has no complete .safetensors weights, and pickled ones are never loaded; "
        "name a revision that has them (NAME@REVISION) or a converted folder"
    )


@contextmanager
def loading(backbone: Backbone) -> Iterator[str]:
    """Yield the folder for `from_pretrained`, quietly, and name the model if its files are unusable."""
    from safetensors import SafetensorError
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = backbone.folder()
    try:
        yield str(folder)
    except (OSError, ValueError, SafetensorError) as error:
        raise LatentextError(
            f"cannot load '{backbone.name}' from {folder} ({first_line(error)}); "
            "restore its files or choose another"
        ) from None
