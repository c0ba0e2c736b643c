"""DVC, several processes, and a working directory outside the checkout, each on a small real DAG."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from latentext.experiment.dvc_stages import wanted_stages
from latentext.workflow import initialise
from workflow_support import ROOT, Workflow, call, computed, program_environment, warm_start

# Two tiny LSTMs, over the smoke preset.
SMALL = """results_dir: results
corpora: {toy: {path: data/mine.txt}}
models: {llamavae: null, llamavae-plus: null, optimus: null, betavae: {training: {sentences: 96}}}
reconstruction: {bleurt: {checkpoint: ./none, required: false}}
"""


def test_the_shipped_stages_are_those_of_the_shipped_config(tmp_path, monkeypatch):
    for name in ("Snakefile", "config.yaml", "rules", "lib", "workflow_scripts", "profiles"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    assert wanted_stages([]) == yaml.safe_load((ROOT / "dvc.yaml").read_text("utf-8"))
    assert not [
        file
        for file in [ROOT / "config.yaml", *ROOT.glob("presets/*.yaml")]
        if "<<" in file.read_text("utf-8")
    ]


@pytest.mark.slow
def test_dvc_loses_nothing_and_reruns_only_what_changed(tmp_path, monkeypatch):
    if not shutil.which("dvc", path=program_environment()["PATH"]) or not shutil.which("git"):
        pytest.skip("needs git and the dvc extra")
    for key in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.setenv(f"GIT_{key}", "test")
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "dvc-site"))
    monkeypatch.setenv("BASH_ENV", warm_start()["BASH_ENV"])
    initialise(folder := tmp_path / "mon dépôt")
    monkeypatch.chdir(folder)
    shutil.copy("presets/smoke-sentences.txt", "data/mine.txt"), Path("small.yaml").write_text(SMALL)
    overlays, unasked = ["presets/smoke.yaml", "small.yaml"], "results/models/toy/diagonal/aligner.json"
    call("snakemake", "default", unasked, "--configfile", *overlays)
    call("latentext", "stages", "--configfile", *overlays), call("latentext", "stages", "--strays")
    call("git", "init", "-q"), call("dvc", "remote", "add", "-d", "store", tmp_path / "remote")
    call("git", "add", "-A"), call("git", "commit", "-qm", "First")

    files = {file for top in ("data", "results") for file in Path(top).rglob("*.*")}
    log = call("dvc", "exp", "run", "-S", "small.yaml:models.betavae.training.sentences=64")
    assert [name for name in computed(log) if name.startswith("models/")] == ["models/toy/betavae/model.json"]
    assert all(file.exists() for file in files) and "models.betavae.training" in call("dvc", "params", "diff")
    assert "up to date" in call("dvc", "repro") and "table2.toy/aae.loss" in call("dvc", "metrics", "show")
    call("git", "add", "-A"), call("git", "commit", "-qm", "Second"), call("dvc", "push")
    with Path("data/mine.txt").open("a") as corpus:
        corpus.write("one more sentence\n")
    assert "modified:           data" in call("dvc", "status")

    call("git", "clone", "-q", folder, tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    shutil.copy("presets/smoke-sentences.txt", "data/mine.txt"), call("dvc", "pull")
    assert "up to date" in call("dvc", "status")
    assert "Nothing to be done" in call("snakemake", "--dry-run", "--configfile", *overlays)


@pytest.fixture
def project(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("init", ".")[0] == 0


def test_stages_that_miss_a_new_key_are_refused(project, command):
    assert command("stages", "--check")[0] == 0
    Path("config.yaml").write_text(Path("config.yaml").read_text("utf-8") + "seeds: 2\n", "utf-8")
    assert "lacks seeds" in command("stages", "--check")[0]


def test_a_users_file_among_the_models_is_found(project, command):
    assert command("stages", "--strays")[0] == 0
    Path("results/models/mine").mkdir(parents=True), Path("results/models/mine/model.json").touch()
    assert "would delete results/models/mine/model.json" in command("stages", "--strays")[0]


def test_plan_in_a_new_folder(project, command):
    found = json.loads(*command("plan", "everything", "--configfile", "presets/paper.yaml", "--json")[1])
    assert found["jobs"]["train_autoencoder"] >= 48 and found["jobs"]["train_embedalign"] > 50
    states = {each["name"]: each["state"] for each in found["datasets"]}
    assert (states["wordnet"], states["paranmt-5m"]) == ("download", "missing")


def test_plan_sees_an_edit_and_says_why(project, command):
    model, smoke = "results/smoke/models/toy/aae/model.json", ["--configfile", "presets/smoke.yaml"]
    Workflow("smoke").build(model)
    assert command("plan", model, *smoke)[1] == ["Nothing to be done."]
    Path("edit.yaml").write_text("models: {aae: {dropout: 0.2}}")
    found = json.loads(*command("plan", model, *smoke, "--configfile", "edit.yaml", "--json")[1])
    (aae,) = found["trainings"]
    assert (
        found["reasons"] == {model: "dropout has changed"}
        and min(aae["memory"], aae["disk"], aae["seconds"]) > 0
    )


def test_init_overwrites_nothing(command, tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    assert "would be overwritten" in command("init", tmp_path)[0]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_wheel_holds_the_workflow(tmp_path):
    import zipfile

    from hatchling.builders.wheel import WheelBuilder

    names = zipfile.ZipFile(
        next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))
    ).namelist()
    wanted = {
        "latentext/report/published.yaml",
        "latentext/metrics/bleurt_requirements.txt",
    }
    for pattern in (
        "Snakefile",
        "*.yaml",
        "environment.yml",
        ".dvcignore",
        "rules/*.*",
        "presets/*",
        "profiles/*/*",
        "workflow_scripts/*.py",
    ):
        wanted |= {f"latentext_workflow/{path.relative_to(ROOT)}" for path in ROOT.glob(pattern)}
    assert wanted <= set(names) and not any("__pycache__" in name for name in names)


@pytest.mark.slow
def test_two_processes_match_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    weights, found = Path("results/smoke/models/toy/llamavae-start/weights.safetensors"), []
    # A trained encoder, for its dropout.
    models = {
        "llamavae": {"train_encoder": True, "training": {"sentences": 96, "accumulation": 2}},
        "optimus": None,
    }
    for processes in (1, 2):
        overlay = {"processes": processes, "models": models}
        output = Workflow("smoke", overlay).run(weights, "--force")
        assert f"gpu={processes}" in output and "sentences seen" in output, output
        found.append([weights.read_bytes(), weights.with_name("history.csv").read_bytes()])
    assert found[0] == found[1]
