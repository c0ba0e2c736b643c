import json
import shutil
import socket
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from data.mirror_support import local_mirror
from hub_support import local_hub
from latentext.data.catalog import registry
from latentext.data.declaration import Download
from latentext.experiment import doctor, shapes
from latentext.storage.backbones import fetch
from latentext.storage.files import write_text
from latentext.workflow import initialise
from workflow_support import ROOT

MODEL = "results/models/wordnet/llamavae-beta0.0/model.json"
MODELS = {"llamavae": {"encoder": "our/encoder", "decoder": "our/decoder"}}


@pytest.fixture
def world(tmp_path, monkeypatch, command):
    """A project whose datasets have two sources on a local mirror, and whose models are on a local Hub."""
    initialise(tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    shapes.shape_of.cache_clear()
    with local_mirror() as mirror, local_hub(monkeypatch, tmp_path / "cache") as hub:

        def point_at(address):
            sources = tuple((Download(f"{address}/{each}"),) for each in ("first", "second"))
            moved = [replace(each, sources=each.sources and sources) for each in registry.datasets().values()]
            monkeypatch.setattr(registry, "MODULES", [SimpleNamespace(DATASETS=moved)])

        def examine(target=MODEL, **overlay):
            """The exit status, and each subject's verdict and text."""
            write_text(tmp_path / "mine.yaml", json.dumps({"models": MODELS, "device": "cpu"} | overlay))
            status, lines, _ = command("doctor", target, "--configfile", tmp_path / "mine.yaml", "--json")
            return status, {
                each["subject"]: f"{each['verdict']}: {each['text']}" for each in json.loads(lines[0])
            }

        point_at(mirror.url)
        mirror.files["/second"] = b"data"
        hub.repositories["our/encoder"] = ROOT / "tests/stored/v1/backbones/sentence-t5"
        hub.repositories["our/decoder"] = ROOT / "tests/stored/v1/backbones/llama-gqa"
        yield SimpleNamespace(mirror=mirror, hub=hub, examine=examine, point_at=point_at)
    shapes.shape_of.cache_clear()


def test_a_run_that_can_finish_passes_and_nothing_large_is_downloaded(world, tmp_path):
    status, found = world.examine()
    assert status == 0 and all(each.startswith("ok") for each in found.values())
    subjects = {
        "software",
        "device",
        "memory",
        "disk",
        "dataset wordnet",
        "model our/encoder",
        "model our/decoder",
    }
    assert found.keys() == subjects
    assert found["dataset wordnet"].endswith("/second") and torch.__version__ in found["software"]
    assert not [*tmp_path.rglob("*.safetensors"), *tmp_path.glob("project/data/[!.]*")]


def test_what_is_here_needs_no_server(world, tmp_path):
    for name in world.hub.repositories:
        fetch(name)
    write_text(tmp_path / "local/wordnet/data.noun", "a part")
    world.hub.go_offline()
    world.mirror.files.clear()
    status, found = world.examine(data={"local": str(tmp_path / "local")})
    assert status == 0 and "partial" in found["dataset wordnet"]
    assert found["model our/decoder"] == "ok: in the Hugging Face cache"


def test_each_thing_out_of_reach_is_named_with_its_fix(world):
    world.mirror.files["/second"] = b"<!DOCTYPE html>Sign in"
    world.hub.gated.add("our/decoder")
    del world.hub.repositories["our/encoder"]
    status, found = world.examine()
    assert status == 1 and "HTTP 404" in found["dataset wordnet"] and "HTML page" in found["dataset wordnet"]
    assert found["dataset wordnet"].startswith("problem") and "FOLDER/wordnet" in found["dataset wordnet"]
    for name in ("our/encoder", "our/decoder"):
        assert found[f"model {name}"].startswith("problem") and "hf auth login" in found[f"model {name}"]


def test_an_optional_model_and_a_set_that_needs_a_person_only_warn(world):
    scoring = {"cosine_model": "our/encoder", "bleurt": {"checkpoint": "our/bleurt"}}
    status, found = world.examine(
        "results/table2.csv", models=MODELS | {"optimus": None}, reconstruction=scoring
    )
    assert status == 0 and found["model our/bleurt"].startswith("warning: its cells")
    words = {"pairs": {"en-de": {"gold": {"dataset": "rwth"}}}, "aligners": {"joint-hmm-bert": None}}
    status, found = world.examine("results/embedalign/aer.csv", embedalign=words)
    assert status == 0 and found["dataset rwth"].startswith("warning: its rows")


def test_a_silent_server_does_not_hold_it_up(world, monkeypatch):
    monkeypatch.setattr(doctor, "ALL_REQUESTS_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        world.point_at(f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert world.examine()[1]["dataset wordnet"].startswith("problem: no answer in time")


def test_too_little_memory_or_disk_and_an_unusable_device_are_problems(world, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=1e8))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e7))
    status, found = world.examine()
    assert status == 1 and found["memory"].startswith("problem") and found["disk"].startswith("problem")
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert world.examine(device="cuda:63")[1]["device"].startswith("problem: device 'cuda:63'")


def test_the_last_line_gives_the_verdict(world, command):
    world.mirror.files.clear()
    status, lines, _ = command("doctor", "results/table1.csv")
    assert (status, lines[-1]) == (1, "The run cannot finish. Fix: dataset wordnet.")
