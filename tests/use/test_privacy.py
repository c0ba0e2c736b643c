"""No model folder and no upload holds the user's text or paths."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import latentext
from hub_support import COMMIT, local_hub
from latentext import LatentextError
from latentext.baselines.words.folder import StoredRepresentation
from latentext.baselines.words.settings import OwnSettings, PretrainedSettings
from latentext.storage.backbones import fetch
from latentext.vae.fit import fit_new
from training_support import RUN, SENTENCES, fit_toy_flow, settings_of

pytestmark = pytest.mark.filterwarnings("ignore::latentext.CutOffWarning")
ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/stored/v1"
TEXTS = (ROOT / "presets/smoke-sentences.txt").read_text().splitlines()
BACKBONES = {"encoder": "sentence-t5", "decoder": "llama-gqa"}
SMALL = {"budget": 8, "settings": {"latent_size": 48, "max_tokens": 40}}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with local_hub(monkeypatch, tmp_path / "cache") as hub:
        hub.repositories |= {f"maker/{role}": STORED / "backbones" / name for role, name in BACKBONES.items()}
        yield hub


def leaks(folder, *secrets):
    content = b"".join(file.read_bytes() for file in Path(folder).rglob("*") if file.is_file())
    return [secret for secret in ("secret", *secrets) if str(secret).encode() in content]


def old_model(name, **changes):
    """As the first release's `train` left one, on backbones from the Hub."""
    folder = shutil.copytree(STORED / "models" / name, Path("old"))
    record = json.loads((folder / "model.json").read_text()) | changes
    for role in record["backbones"]:
        record["backbones"][role] = {"name": f"maker/{role}", "revision": COMMIT, "path": None}
        record["training"][role] = f"maker/{role}"
    record["training"]["corpus"], record["settings"]["init_from"] = "secret.csv", "secret/start"
    (folder / "model.json").write_text(json.dumps(record))
    scores = {"format_version": 1, "data": "secret.csv", "examples": [{"sentence": "a secret"}]}
    (folder / "scores.json").write_text(json.dumps(scores))
    return latentext.load(folder)


def test_a_model_on_local_backbones_names_nothing_and_still_finds_them(tmp_path):
    shutil.copytree(STORED / "backbones", "project/secret")
    Path("secret.txt").write_text("\n".join(TEXTS))
    local = {role: tmp_path / "project/secret" / name for role, name in BACKBONES.items()}
    latentext.train("secret.txt", "secret/first", **local, **SMALL)
    model = latentext.train("secret.txt", "project/tuned", init_from=tmp_path / "secret/first", budget=8)
    model.save("copy")
    for folder in ("secret/first", "project/tuned", "copy"):
        assert leaks(folder, tmp_path.name, *TEXTS) == []

    expected = model.encode(TEXTS[:2])
    alone = shutil.copytree("project/tuned", "some/where/else")
    np.testing.assert_array_equal(latentext.load(alone).encode(TEXTS[:2]), expected)
    Path("project").rename("moved")
    np.testing.assert_array_equal(latentext.load("moved/tuned").encode(TEXTS[:2]), expected)
    with pytest.raises(LatentextError, match=r"put it at .*where/sentence-t5"):
        latentext.load(alone)
    shutil.copytree("moved/secret", "some/where", dirs_exist_ok=True)
    np.testing.assert_array_equal(latentext.load(alone).encode(TEXTS[:2]), expected)


def test_a_flow_and_a_direction_name_nothing(model_folder, tmp_path):
    folder = shutil.copytree(model_folder, tmp_path / "secret/model", ignore=shutil.ignore_patterns("flow"))
    Path("secret.txt").write_text("\n".join(SENTENCES[:2]))
    latentext.load(folder).attribute("secret.txt", SENTENCES[2:]).save(folder / "direction.json")
    fit_toy_flow(folder, folder / "flow")
    assert leaks(folder, tmp_path.name, *SENTENCES) == []


def test_a_representation_names_no_path(tmp_path):
    backbone = fetch(str(shutil.copytree(STORED / "backbones/llama-gqa", tmp_path / "secret/llama")))
    pretrained = PretrainedSettings(kind="pretrained", model=backbone.name)
    StoredRepresentation(settings=pretrained, backbone=backbone.as_record(Path("out"))).write(Path("out/a"))
    StoredRepresentation(settings=OwnSettings(kind="own", pair="p", file="secret/n.py")).write(Path("out/b"))
    assert leaks("out", tmp_path.name) == []


@pytest.mark.parametrize(
    ("sentences", "prefix"),
    [
        (["the soup was cold .", "we did n't like the staff ."], r"[a-z].* \."),
        (["Der Zug ist nicht gekommen.", "Die Suppe war sehr kalt."], "Die .*"),
    ],
)
def test_the_style_prefix_is_like_the_users_text_and_is_none_of_it(tiny, sentences, prefix):
    settings = settings_of("llamavae", style_prefix=1, tune_embeddings=False)
    backbones = {"encoder": tiny("sentence-t5"), "decoder": tiny("llama")}
    run = replace(RUN, sentences=sentences, validation=sentences)
    (chosen,) = fit_new(settings, backbones, run).network.blueprint.style_prefix
    assert re.fullmatch(prefix, chosen) and chosen not in sentences
    (chosen,) = fit_new(settings, backbones, replace(run, published=True)).network.blueprint.style_prefix
    assert chosen in sentences


def test_an_upload_is_private_and_replaces_nothing_unless_asked(hub):
    model, other = (latentext.load(STORED / name) for name in ("models/aae", "editing"))
    model.push_to_hub("me/mine", token="made-up")
    model.push_to_hub("me/open", private=False, token="made-up")
    assert hub.private == {"me/mine"}
    with pytest.raises(LatentextError, match="exists and is public"):
        other.push_to_hub("me/open", overwrite=True, token="made-up")
    with pytest.raises(LatentextError, match="overwrite=True"):
        other.push_to_hub("me/mine", token="made-up")
    assert latentext.load(hub.repositories["me/mine"]).reconstruct(SENTENCES) == model.reconstruct(SENTENCES)
    other.push_to_hub("me/mine", overwrite=True, token="made-up")
    assert latentext.load(hub.repositories["me/mine"]).reconstruct("my tea is bad now") == "my tea is bad now"


def test_an_old_folders_upload_leaks_nothing(hub):
    old_model("aae").push_to_hub("me/mine", token="made-up")
    assert leaks(hub.repositories["me/mine"]) == []
    assert {file.name for file in hub.repositories["me/mine"].iterdir()} >= {"model.json", "README.md"}


def test_an_old_model_that_needs_a_users_sentence_is_uploaded_only_after_fine_tuning(hub):
    with pytest.raises(LatentextError, match="one of your sentences"):
        old_model("llamavae", style_prefix=["a secret"]).push_to_hub("me/mine", token="made-up")
    assert "me/mine" not in hub.repositories
    latentext.train(TEXTS, "new", init_from="old", budget=8).push_to_hub("me/mine", token="made-up")
    assert leaks(hub.repositories["me/mine"], *TEXTS) == []
