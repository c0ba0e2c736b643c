import json
import re
import shutil
from pathlib import Path

import pytest
import torch
import transformers
import yaml
from huggingface_hub import hf_hub_download, snapshot_download
from safetensors.torch import load_file

from hub_support import COMMIT, local_hub
from latentext.errors import LatentextError
from latentext.storage import backbones
from latentext.storage.backbone_records import folder_digest
from latentext.storage.backbones import Backbone, fetch
from latentext.storage.pickled_weights import file_names

ROOT = Path(__file__).parents[2]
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
        with pytest.raises(LatentextError, match=r"only part of|nor complete"):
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


@pytest.mark.parametrize("revisions", [{"main", COMMIT}, {"main"}], ids=["no listing", "only main"])
@pytest.mark.parametrize("pickled", [False, True])
def test_a_model_loads_where_its_listing_is_a_404(hub, published, revisions, pickled):
    hub.lists, hub.revisions = False, revisions
    if pickled:
        pickle_weights(published)
    assert file_names(fetch(NAME).folder()) == file_names(STORED / "sentence-t5")
    hub.go_offline()
    assert fetch(NAME, offline=True) == Backbone(NAME, COMMIT)
    (backbones.cached_folder(NAME, COMMIT) / "2_Dense/config.json").unlink()
    with pytest.raises(LatentextError, match="only part of"):
        Backbone(NAME, COMMIT).folder()


def test_shards_load_without_a_listing(hub, tmp_path):
    model = transformers.AutoModelForCausalLM.from_pretrained(STORED / "llama-gqa")
    model.save_pretrained(folder := tmp_path / "sharded", max_shard_size="20KB")
    hub.lists, hub.repositories[NAME] = False, folder
    assert len(list(folder.glob("*.safetensors"))) > 1
    assert file_names(fetch(NAME).folder()) == file_names(folder)


def test_a_bare_name_gets_its_pinned_commit(hub, monkeypatch):
    monkeypatch.setitem(backbones.pinned_commits(), NAME, COMMIT)
    hub.revisions = {COMMIT}
    assert fetch(NAME) == fetch(NAME, offline=True) == Backbone(NAME, COMMIT)
    assert backbones.hub_file(NAME, "config.json").parent.name == COMMIT


def test_a_mirror_without_the_pinned_commit_gives_its_own_and_says_so(hub, monkeypatch):
    monkeypatch.setitem(backbones.pinned_commits(), NAME, pin := "a" * 40)
    with pytest.warns(UserWarning, match=f"{COMMIT} is used"):
        assert fetch(NAME) == Backbone(NAME, COMMIT)
    with pytest.raises(LatentextError, match="could not be downloaded"):
        fetch(f"{NAME}@{pin}")


def test_every_shipped_name_has_a_pin():
    key = r"\b(?:encoder|decoder|checkpoint|classifier|rival|writer|\w*model)"
    name = r"([A-Za-z][\w-]*/[\w.-]+)"
    shipped = set()
    for file in (ROOT / "config.yaml", *ROOT.glob("presets/*.yaml")):
        shipped |= set(re.findall(rf"{key}: {name}\s", yaml.safe_dump(yaml.safe_load(file.read_text()))))
    for file in ROOT.glob("lib/**/*.py"):
        shipped |= set(re.findall(rf'{key}: str(?: \| None)? = (?:Field\(\s*)?"{name}"', file.read_text()))
    pins = backbones.pinned_commits()
    assert {"HuggingFaceTB/SmolLM2-360M", "Elron/bleurt-base-512"} < shipped
    unpinned = {each for each in shipped if not re.fullmatch("[0-9a-f]{40}", pins.get(each) or "")}
    assert unpinned == {"Elron/bleurt-base-512"}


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


def test_encoders_and_decoders_download_no_kernels(tiny, monkeypatch):
    from latentext.align.hub_words import HubWords
    from latentext.baselines.sentences.pretrained import TokenStates
    from latentext.metrics.fluency import Fluency
    from latentext.metrics.mover import MoverDistance
    from latentext.vae.encoders import SentenceTransformerEncoder
    from latentext.vae.optimus import BertEncoder
    from latentext.vae.stock import load_language_model

    bert, gpt2, t5, cpu = tiny("bert"), tiny("gpt2"), tiny("sentence-t5"), torch.device("cpu")
    asked = []
    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)
    monkeypatch.setattr(
        transformers.PreTrainedModel, "set_use_kernels", lambda _, use, *rest: asked.append(use)
    )
    transformers.AutoModel.from_pretrained(bert.folder())
    assert asked.pop(), "transformers no longer uses them unasked"
    TokenStates(bert), MoverDistance.contextual(bert.folder(), cpu), SentenceTransformerEncoder(t5)
    Fluency(gpt2.folder(), cpu), load_language_model(gpt2, torch.float32)
    HubWords(bert, cpu), BertEncoder(bert, "mean")
    assert asked == [False] * 7
