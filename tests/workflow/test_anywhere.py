"""DVC, several processes, and a working directory outside the checkout, each on a small real DAG."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from latentext.experiment.forecast import read_plan
from latentext.experiment.overlays import read_layers
from latentext.experiment.project import initialise
from workflow_support import ROOT, build_here, plan, program_environment, run_workflow


def call(folder, *command, fails=False):
    identity = {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    environment = program_environment(DVC_SITE_CACHE_DIR=str(folder.parent / "dvc-site"), **identity)
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr


def outputs(log):
    """Of the jobs that ran or would run."""
    return set(re.findall(r"^    output: \S*?results/([^,\n]+)", log, re.MULTILINE))


@pytest.mark.slow
def test_after_a_pull_only_an_edited_model_reruns(tmp_path):
    if not shutil.which("dvc", path=program_environment()["PATH"]) or not shutil.which("git"):
        pytest.skip("needs git and the dvc extra")
    initialise(folder := tmp_path / "mon dépôt")
    small = {"results_dir": "results", "targets": ["table2"]}
    small["models"] = dict.fromkeys(["llamavae", "llamavae-plus", "optimus"])
    small["reconstruction"] = {"bleurt": {"checkpoint": "./none", "required": False}}
    values = read_layers([folder / "config.yaml", folder / "presets/smoke.yaml"], small)
    (folder / "presets/mine.yaml").write_text(yaml.safe_dump(json.loads(json.dumps(values))))
    stage = (folder / "dvc.yaml").read_text()
    assert "reproduce" in call(folder, "git", "init", "-q") + call(folder, "dvc", "stage", "list")
    (folder / "dvc.yaml").write_text(stage.replace("&tracked config.yaml", "&tracked presets/mine.yaml"))
    with (folder / ".dvc/config").open("a") as settings:
        settings.write(f"    remote = store\n['remote \"store\"']\n    url = {tmp_path / 'store'}\n")
    assert "table2.csv" in outputs(call(folder, "dvc", "repro"))
    call(folder, "git", "add", "-A")
    call(folder, "git", "commit", "-qm", "First")
    call(folder, "dvc", "push")

    call(tmp_path, "git", "clone", "-q", folder, clone := tmp_path / "clone")
    call(clone, "dvc", "pull", "results")  # they need nothing beside them
    assert "Nothing to be done" in call(clone, "dvc", "repro")
    log = call(clone, "dvc", "exp", "run", "-S", "presets/mine.yaml:models.aae.training.learning_rate=0.01")
    own = {"models/toy/aae/model.json", "reconstructions/toy/aae.json"}
    shared = {"scores/toy/reconstruction.json", "curves/toy.png", "table2.csv", "metrics.json", "report.html"}
    assert outputs(log) == own | shared
    assert list(clone.glob("results/superseded/models/toy/aae/model.json/*/weights.safetensors"))
    assert "models.aae.training.learning_rate" in call(clone, "dvc", "params", "diff")
    changed = call(clone, "dvc", "metrics", "diff")
    assert "table2.toy/aae.loss" in changed and "betavae" not in changed
    call(clone, "dvc", "plots", "diff")
    assert all(part in (clone / "dvc_plots/index.html").read_text() for part in ("bleu1", "toy.png"))


@pytest.fixture
def project(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "latentext.training.cpu_tuning.tune_process", lambda: None
    )  # it would outlast the test
    assert command("init", ".")[0] == 0


def test_plan_in_a_new_folder(project, command):
    found = json.loads(*command("plan", "everything", "--configfile", "presets/paper.yaml", "--json")[1])
    assert found["jobs"]["train_autoencoder"] >= 48 and found["jobs"]["train_embedalign"] > 50
    states = {each["name"]: each["state"] for each in found["datasets"]}
    assert (states["wordnet"], states["paranmt-5m"]) == ("download", "missing")


def test_plan_sees_an_edit_and_says_why(project, command, capsys):
    model, smoke = "results/smoke/models/toy/aae/model.json", ["--configfile", "presets/smoke.yaml"]
    build_here(read_plan([model], [Path("presets/smoke.yaml")]), model), capsys.readouterr()
    assert command("plan", model, *smoke)[1] == ["Nothing to be done."]
    Path("edit.yaml").write_text("models: {aae: {dropout: 0.2}}")
    found = json.loads(*command("plan", model, *smoke, "--configfile", "edit.yaml", "--json")[1])
    (aae,) = found["trainings"]
    assert (
        found["reasons"] == {model: "dropout has changed"}
        and min(aae["memory"], aae["disk"], aae["seconds"]) > 0
    )


@pytest.mark.slow
def test_a_failed_training_says_so_at_the_end_and_leaves_its_model_stale(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, reckless = (
        "results/smoke/models/toy/betavae/model.json",
        {"models": {"betavae": {"posterior_learning_rate": 1e6}}},
    )
    build_here(plan("smoke"), model)
    status, output = run_workflow(tmp_path, model, preset="smoke", overlay=reckless)
    assert status != 0 and output.count("error: toy/betavae: the loss or its gradient is not finite") == 2
    assert plan("smoke", reckless).pending([model]) and not plan("smoke").pending([model])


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
        "latentext/experiment/jobs/revisions.json",
        "latentext/metrics/bleurt_requirements.txt",
    }
    for pattern in (
        "Snakefile",
        "*.yaml",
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
    weights, found = Path("results/smoke/models/toy/llamavae-beta0.0/weights.safetensors"), []
    # A trained encoder, for its dropout.
    models = {
        "llamavae": {"train_encoder": True, "training": {"sentences": 96, "accumulation": 2}},
        "optimus": None,
    }
    build_here(
        plan("smoke", {"models": models}),
        "results/smoke/backbones/tiny%3Asentence-t5.json",
        "results/smoke/backbones/tiny%3Allama-gqa.json",
    )
    for processes in (1, 2):
        overlay = {"processes": processes, "models": models}
        status, output = run_workflow(tmp_path, weights, "--force", preset="smoke", overlay=overlay)
        assert status == 0 and f"models={processes}" in output and "sentences seen" in output, output
        found.append([weights.read_bytes(), weights.with_name("history.csv").read_bytes()])
    assert found[0] == found[1]
