"""Pretrained models, named by a folder or a Hugging Face id, with an optional `@revision`."""

import json
import os
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from latentext.errors import LatentextError, first_line
from latentext.storage.files import read_record
from latentext.storage.pickled_weights import needed_pickles, without_pickles
from latentext.storage.unlisted import cached_by_name, download_by_name
from latentext.storage.whereabouts import concealed, followed, last_name

# None of the exports that many repositories hold beside the model.
WANTED_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]
UNWANTED_FILES = ["onnx/*", "openvino/*", "coreml/*", "original/*", "consolidated*"]
VOCABULARIES = ["tokenizer.json", "tekken.json", "vocab.*", "*.model"]
SAFE_LOADING: dict[str, Any] = {"use_safetensors": True, "use_kernels": False}
"""For `from_pretrained`. On a GPU, it would otherwise download and run code, and fail without a network."""

BUILDING = threading.RLock()
"""Held while a network is built, because transformers then changes torch's defaults for all threads."""


class NotDownloaded(LatentextError):
    @property
    def problem(self) -> str:
        """Without the fix, for a caller that knows a better one."""
        return str(self).rpartition("; ")[0]


class _UnknownRevision(NotDownloaded):
    """The Hub has no file at that revision."""


@dataclass(frozen=True)
class Backbone:
    """One exact pretrained model: a Hub id at a commit, or a local folder."""

    name: str
    revision: str | None = None
    path: str | None = None

    def folder(self) -> Path:
        """Where its files are; a Hub model is downloaded first if the cache lacks it."""
        if self.path is None:
            snapshot = cached_folder(self.name, self.revision) or _download(self.name, self.revision)
            return without_pickles(snapshot)
        if not Path(self.path).is_dir():
            raise LatentextError(
                f"the pretrained model '{self.name}' is no longer where it was; put it at {self.path}"
            )
        return without_pickles(Path(self.path))

    def as_record(self, beside: Path) -> dict[str, Any]:
        """For a model's folder, which may be shared, so the record spells out no path.

        A local folder is also stored relative to `beside`, so that both can move together.
        """
        if not self.path:
            return asdict(self)
        places = {"path": self.path, "relative_path": os.path.relpath(self.path, beside.resolve())}
        return asdict(self) | {"name": last_name(self.name)} | {k: concealed(v) for k, v in places.items()}

    @classmethod
    def from_record(cls, record: dict[str, Any], beside: Path) -> "Backbone":
        """A local folder that is in neither of its places is expected next to `beside`."""
        if not record["path"]:
            return cls(record["name"], record["revision"])
        start = beside.resolve()
        found = followed(record["relative_path"], start) or followed(record["path"], start)
        return cls(record["name"], record["revision"], str(found or start.parent / last_name(record["name"])))

    @classmethod
    def read(cls, path: Path) -> "Backbone":
        return cls.from_record(read_record(path), path.parent)


def fetch(name: str, offline: bool = False) -> Backbone:
    """Resolve a name to one exact model. With `offline`, only folders and the cache are tried."""
    local = Path(name).expanduser()
    if local.is_dir():
        _check_folder(name, local)
        return Backbone(name, path=str(local.resolve()))
    repository, revision = split_revision(name)
    pin = None if revision else pinned_commits().get(repository)
    folder = cached_folder(repository, revision or pin)
    if folder is None and offline:
        raise LatentextError(f"'{name}' is neither a folder nor complete in the Hugging Face cache")
    folder = folder or (_download_pinned(repository, pin) if pin else _download(repository, revision))
    return Backbone(repository, revision=folder.name)


@cache
def pinned_commits() -> dict[str, str | None]:
    """For the models that the config, the presets and the defaults name."""
    return yaml.safe_load(Path(__file__).with_name("backbone_commits.yaml").read_bytes())


def split_revision(name: str) -> tuple[str, str | None]:
    repository, _, revision = name.partition("@")
    return repository, revision or None


def cached_folder(repository: str, revision: str | None) -> Path | None:
    """The model's snapshot, if the cache's list of the repository's files shows that it is whole.

    `from_pretrained` caches single files and no list. Without its tokenizer or its `modules.json`,
    such a snapshot would load as another model.
    """
    from huggingface_hub import get_cached_repo_tree, snapshot_download
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    folder: str | Path | None
    try:
        listed = [file.path for file in get_cached_repo_tree(repository, revision=revision)]
        folder = snapshot_download(repository, revision=revision, local_files_only=True, **wanted(listed))
    except (OSError, ValueError, CachedRepoTreeNotFoundError):
        if (folder := cached_by_name(repository, revision)) is None:
            return None
    return Path(folder) if _has_weights(Path(folder)) else None


def wanted(listed: Sequence[str]) -> dict[str, Any]:
    """The Hub client's filters for a repository with these files."""
    return {"allow_patterns": WANTED_FILES + needed_pickles(listed), "ignore_patterns": UNWANTED_FILES}


def hub_file(name: str, file: str) -> Path | None:
    """One small file of a Hub model, from the cache if it is there. None if it cannot be had."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    repository, revision = split_revision(name)
    revision = revision or pinned_commits().get(repository)
    try:
        if isinstance(cached := try_to_load_from_cache(repository, file, revision=revision), str):
            return Path(cached)
        # One short try first: without a network, the download itself would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(repository, file, revision=revision), timeout=3)
        return Path(hf_hub_download(repository, file, revision=revision))
    except Exception:  # the client raises its transport's errors as well as its own
        return None


def download_size(name: str, seconds: float) -> int:
    """The bytes that `fetch` would download, once the Hub has agreed to send the weights."""
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.utils import filter_repo_objects

    repository, revision = split_revision(name)
    try:
        about = HfApi().model_info(repository, revision=revision, timeout=seconds, files_metadata=True)
        sizes = {file.rfilename: file.size or 0 for file in about.siblings or []}
        files = list(filter_repo_objects(sizes, **wanted(list(sizes))))
        if weights := [file for file in files if file.endswith((".safetensors", ".bin"))]:
            # A gated repository lists its files to anyone.
            get_hf_file_metadata(hf_hub_url(repository, weights[0], revision=revision), timeout=seconds)
    except Exception as error:  # the client raises its transport's errors as well as its own
        raise _not_downloaded(repository, error) from None
    if not weights:
        raise _no_weights(repository)
    return sum(sizes[file] * (2 if file.endswith(".bin") else 1) for file in files)  # a pickle is converted


def _download_pinned(repository: str, commit: str) -> Path:
    """A mirror may hold only the main branch, and so may the cache of a machine without a network."""
    try:
        return _download(repository, commit)
    except _UnknownRevision:
        folder = cached_folder(repository, None) or _download(repository, None)
    except LatentextError:
        if (cached := cached_folder(repository, None)) is None:
            raise
        folder = cached
    if folder.name != commit:
        warnings.warn(
            f"'{repository}' is not available at commit {commit}, so {folder.name} is used and recorded; "
            f"to insist on a commit, name it as {repository}@COMMIT",
            stacklevel=2,
        )
    return folder


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import get_cached_repo_tree, snapshot_download

    try:
        # Out of reach of the Hub, this returns whatever the cache has. The list of files is then missing.
        commit = Path(snapshot_download(repository, revision=revision, **wanted([]))).name
        listed = [file.path for file in get_cached_repo_tree(repository, revision=commit)]
        folder = Path(snapshot_download(repository, revision=commit, **wanted(listed)))
    except Exception as error:  # the client raises its transport's errors as well as its own
        folder = _download_unlisted(repository, revision, error)
    if not _has_weights(folder):
        raise _no_weights(repository)
    return folder


def _download_unlisted(repository: str, revision: str | None, listing_error: Exception) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import CachedRepoTreeNotFoundError, HfHubHTTPError, RemoteEntryNotFoundError

    refusal = _not_downloaded(repository, listing_error)
    try:
        with suppress(RemoteEntryNotFoundError):  # one short try first, as in `hub_file`
            get_hf_file_metadata(hf_hub_url(repository, "config.json", revision=revision))
        if folder := download_by_name(repository, revision):
            return folder
    except HfHubHTTPError as error:
        refusal = _not_downloaded(repository, error)
        if error.response.status_code not in (403, 404):
            raise refusal from None
    except Exception:
        if isinstance(listing_error, CachedRepoTreeNotFoundError):
            raise LatentextError(
                f"the Hugging Face cache may hold only part of '{repository}', and the Hub could not be "
                "reached to complete it; run this once with access to the Hub, or give a folder with the "
                "whole model"
            ) from None
        raise refusal from None
    raise _UnknownRevision(str(refusal))


def _check_folder(name: str, folder: Path) -> None:
    """transformers makes up a vocabulary where it finds none, and every word is then unknown."""
    if not _has_weights(folder):
        raise _no_weights(name)
    tokenizer = folder / "tokenizer_config.json"
    reads_characters = tokenizer.exists() and re.search(rb"ByT5|Canine", tokenizer.read_bytes())
    if not reads_characters and not any(any(folder.rglob(pattern)) for pattern in VOCABULARIES):
        raise LatentextError(
            f"'{name}' has no tokenizer.json, vocab.txt or the like; save its tokenizer there"
        )


def _has_weights(folder: Path) -> bool:
    for pattern, whole in (
        ("*.safetensors", "model.safetensors"),
        ("pytorch_model*.bin", "pytorch_model.bin"),
    ):
        if any(folder.glob(pattern)) or any(folder.glob(f"0_*/{pattern}")):
            index = folder / f"{whole}.index.json"
            shards = json.loads(index.read_bytes())["weight_map"].values() if index.exists() else []
            return all((folder / shard).exists() for shard in set(shards))
    return False


def _not_downloaded(repository: str, error: Exception) -> LatentextError:
    # The reason can reach a table, which must not differ between runs.
    reason = re.sub(r"\.? *\(Request ID.*", "", first_line(error))
    return NotDownloaded(
        f"'{repository}' is not a folder and could not be downloaded from Hugging Face "
        f"({reason}); check the name, run `hf auth login` if it is gated, or give a local folder"
    )


def _no_weights(name: str) -> LatentextError:
    return LatentextError(
        f"'{name}' has no complete weights in .safetensors or pytorch_model.bin; "
        "restore them, or name a revision that has them (NAME@REVISION)"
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
        with BUILDING:
            yield str(folder)
    except (OSError, ValueError, SafetensorError) as error:
        raise LatentextError(
            f"cannot load '{backbone.name}' from {folder} ({first_line(error)}); "
            "restore its files or choose another"
        ) from None
