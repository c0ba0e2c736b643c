"""A Hub model whose files cannot be listed, as on some mirrors. As transformers does, we ask by name."""

import json
from pathlib import Path
from urllib.parse import quote

from latentext.errors import LatentextError
from latentext.storage.files import read_record, write_record

SMALL_FILES = (
    "config.json generation_config.json model.json modules.json config_sentence_transformers.json "
    "sentence_bert_config.json tokenizer.json tokenizer_config.json special_tokens_map.json "
    "added_tokens.json vocab.txt vocab.json merges.txt spiece.model spm.model tokenizer.model "
    "sentencepiece.bpe.model tekken.json"
)
WEIGHTS = (
    "model.safetensors model.safetensors.index.json pytorch_model.bin pytorch_model.bin.index.json "
    "weights.safetensors"
)
"""The first that exists is taken."""


def download_by_name(repository: str, revision: str | None) -> Path | None:
    """The snapshot's folder, or None if it has none of these files."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    found: dict[str, Path] = {}

    def get(file: str) -> bool:
        try:
            found[file] = Path(hf_hub_download(repository, file, revision=revision))
        except RemoteEntryNotFoundError:
            return False
        return True

    def get_module(prefix: str) -> None:
        for file in SMALL_FILES.split():
            get(prefix + file)
        weights = next((prefix + file for file in WEIGHTS.split() if get(prefix + file)), "")
        if weights.endswith(".json"):
            for shard in sorted(set(json.loads(found[weights].read_bytes())["weight_map"].values())):
                get(prefix + shard)

    get_module("")
    for module in json.loads(found["modules.json"].read_bytes()) if "modules.json" in found else []:
        if module["path"]:
            get_module(f"{module['path']}/")
    if not (snapshots := {path.parents[file.count("/")] for file, path in found.items()}):
        return None
    if len(snapshots) > 1:
        raise LatentextError("its files came from several commits")
    folder = snapshots.pop()
    for name in {revision, folder.name}:
        write_record(_list_file(repository, name), {"commit": folder.name, "files": list(found)})
    return folder


def cached_by_name(repository: str, revision: str | None) -> Path | None:
    """What `download_by_name` gave, if all of it is still in the cache."""
    from huggingface_hub import try_to_load_from_cache

    try:
        record = read_record(_list_file(repository, revision))
    except (LatentextError, OSError, ValueError):
        return None
    files = record["files"]
    paths = [try_to_load_from_cache(repository, file, revision=record["commit"]) for file in files]
    whole = all(isinstance(path, str) for path in paths)
    return Path(str(paths[0])).parents[files[0].count("/")] if whole else None


def _list_file(repository: str, revision: str | None) -> Path:
    from huggingface_hub import cached_assets_path

    return cached_assets_path("latentext", "files") / quote(
        f"{repository}@{revision or 'main'}.json", safe=""
    )
