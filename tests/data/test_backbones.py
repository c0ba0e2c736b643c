import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download, snapshot_download
from safetensors.torch import load_file

from hub_support import COMMIT, local_hub
from latentext.errors import LatentextError
from latentext.storage.backbone_records import folder_digest
from latentext.storage.backbones import Backbone, fetch
from latentext.storage.pickled_weights import file_names

STORED = Path(__file__).parents[1] / "stored/v1/backbones"
NAME = "someone/model"
PARTS = [
    ["config.json", "model.safetensors"],
    ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"],
]


@pytest.fixture
def published(tmp_path):
    return shutil.copytree(STORED / "sentence-t5", tmp_path / "published")


@pytest.fixture
def hub(monkeypatch, tmp_path, published):
    with local_hub(monkeypatch, tmp_path / "cache") as hub:
        hub.repositories[NAME] = published
        yield hub


def pickle_weights(folder):
    for path in list(folder.rglob("*.safetensors")):
        torch.save(load_file(path), path.with_name("pytorch_model.bin"))
        path.unlink()


@pytest.mark.parametrize("files", PARTS)
@pytest.mark.parametrize("get", [lambda: fetch(NAME), lambda: Backbone(NAME, COMMIT)], ids=["new", "stored"])
def test_a_partial_cache_is_completed(hub, published, files, get):
    for file in files:
        hf_hub_download(NAME, file)
    assert file_names(get().folder()) == file_names(published)


@pytest.mark.parametrize("files", PARTS)
def test_a_partial_cache_is_refused_offline(hub, files):
    for file in files:
        hf_hub_download(NAME, file)
    hub.go_offline()
    for attempt in (lambda: fetch(NAME), lambda: fetch(NAME, offline=True), Backbone(NAME, COMMIT).folder):
        with pytest.raises(LatentextError, match=r"only part of|nor whole"):
            attempt()


def test_a_file_deleted_from_a_whole_cache_is_noticed(hub):
    (fetch(NAME).folder() / "2_Dense/config.json").unlink()
    hub.go_offline()
    with pytest.raises(LatentextError, match="2_Dense/config"):
        fetch(NAME)


def test_what_the_first_release_cached_needs_no_hub(hub, published):
    torch.save({}, published / "pytorch_model.bin")
    cached = snapshot_download(NAME, allow_patterns=["*.json", "*.safetensors", "*.txt", "*.model"])
    hub.asked.clear()
    assert fetch(NAME) == Backbone(NAME, COMMIT)
    assert (fetch(NAME).folder(), hub.asked) == (Path(cached), [])


def test_a_folder_without_its_tokenizer_is_refused(published):
    (published / "tokenizer.json").unlink()
    with pytest.raises(LatentextError, match="save its tokenizer"):
        fetch(str(published))


@pytest.mark.parametrize("pickled", ["", "2_Dense"])
def test_pickled_weights_are_converted_once(hub, published, monkeypatch, pickled):
    pickle_weights(published / pickled)
    folder = fetch(NAME).folder()
    assert file_names(folder) == file_names(STORED / "sentence-t5")
    for file in ("model.safetensors", "2_Dense/model.safetensors"):
        torch.testing.assert_close(load_file(folder / file), load_file(STORED / "sentence-t5" / file))
    hub.go_offline()
    monkeypatch.delattr(torch, "load")
    assert fetch(NAME).folder() == folder


def test_pickled_shards_with_tied_weights_load(hub, tmp_path):
    folder = shutil.copytree(STORED / "llama-gqa", tmp_path / "llama")
    weights = transformers.AutoModelForCausalLM.from_pretrained(folder).state_dict()
    weights["lm_head.weight"] = weights["model.embed_tokens.weight"]
    (folder / "model.safetensors").unlink()
    shards = {name: f"pytorch_model-0000{1 + ('layers' in name)}-of-00002.bin" for name in weights}
    for shard in set(shards.values()):
        torch.save({name: weights[name] for name in weights if shards[name] == shard}, folder / shard)
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps({"metadata": {}, "weight_map": shards}))
    loaded = transformers.AutoModelForCausalLM.from_pretrained(fetch(str(folder)).folder())
    torch.testing.assert_close(loaded.state_dict(), weights)


def test_replaced_pickled_weights_are_another_model(hub, published, tmp_path):
    pickle_weights(published)
    digest = folder_digest(str(published), tmp_path / "record.json")
    fetch(str(published)).folder()
    torch.save({"other": torch.ones(1)}, published / "pytorch_model.bin")
    assert list(load_file(fetch(str(published)).folder() / "model.safetensors")) == ["other"]
    assert folder_digest(str(published), tmp_path / "record.json") != digest


def test_a_pickles_code_is_never_run(hub, published, tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    pickle_weights(published)
    torch.save({"weight": Touches()}, published / "pytorch_model.bin")
    with pytest.raises(LatentextError, match="never run"):
        fetch(NAME).folder()
    assert not (tmp_path / "ran").exists()
