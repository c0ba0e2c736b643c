"""DVC, several processes, and a working directory outside the checkout, each on a small real DAG."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml

from latentext.storage.schema import merged
from workflow_support import ROOT, program_environment, run_workflow

TABLE = "results/table2.csv"


def call(folder, *command, fails=False):
    identity = {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    environment = program_environment(DVC_SITE_CACHE_DIR=str(folder.parent / "dvc-site"), **identity)
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout + done.stderr


def outputs(log):
    """Of the jobs that ran or would run."""
    return set(re.findall(r"^    output: results/([^,\n]+)", log, re.MULTILINE))


@pytest.fixture(scope="module")
def pushed(tmp_path_factory):
    """A repository with two tiny LSTMs, built by `dvc repro` and pushed to a folder."""
    if not shutil.which("dvc", path=program_environment()["PATH"]) or not shutil.which("git"):
        pytest.skip("needs git and the dvc extra")
    top = tmp_path_factory.mktemp("dvc")
    call(top, "latentext", "init", folder := top / "mon dépôt")
    default, smoke = (
        yaml.safe_load((folder / name).read_text("utf-8")) for name in ("config.yaml", "presets/smoke.yaml")
    )
    small = {"results_dir": "results", "targets": ["table2"], "models": {"llamavae": None, "optimus": None}}
    small["reconstruction"] = {"bleurt": {"checkpoint": "./none", "required": False}}
    (folder / "config.yaml").write_text(
        yaml.safe_dump(json.loads(json.dumps(merged(merged(default, smoke), small))))
    )
    call(folder, "git", "init", "-q")
    call(folder, "dvc", "remote", "add", "-d", "store", top / "store")
    assert "table2.csv" in outputs(call(folder, "dvc", "repro"))
    call(folder, "git", "add", "-A")
    call(folder, "git", "commit", "-qm", "First")
    call(folder, "dvc", "push")
    return folder


@pytest.fixture
def clone(pushed, tmp_path):
    call(tmp_path, "git", "clone", "-q", pushed, "clone")
    return tmp_path / "clone"


def test_after_a_pull_only_an_edited_model_reruns(clone):
    call(clone, "dvc", "pull")
    assert "Nothing to be done" in call(clone, "snakemake", TABLE)
    assert "Nothing to be done" in call(clone, "dvc", "repro")

    log = call(clone, "dvc", "exp", "run", "-S", "config.yaml:models.aae.training.learning_rate=0.01")
    own = {"models/toy/aae/model.json", "reconstructions/toy/aae.json"}
    assert outputs(log) == own | {
        "scores/toy/reconstruction.json",
        "curves/toy.png",
        "table2.csv",
        "metrics.json",
        "report.html",
    }
    assert "models.aae.training.learning_rate" in call(clone, "dvc", "params", "diff")
    changed = call(clone, "dvc", "metrics", "diff")
    assert "table2.toy/aae.loss" in changed and "betavae" not in changed
    call(clone, "dvc", "plots", "diff")
    assert all(part in (clone / "dvc_plots/index.html").read_text() for part in ("bleu1", "toy.png"))


def test_results_without_their_records_are_not_called_up_to_date(clone):
    call(clone, "dvc", "pull", "results")
    assert "has no record of results/table2.csv" in call(clone, "snakemake", TABLE, fails=True)


def test_deleting_the_models_hides_no_edit_and_plan_sees_it(clone):
    call(clone, "dvc", "pull")
    assert call(clone, "latentext", "plan").strip() == "Nothing to be done."
    shutil.rmtree(clone / "results/models")
    (clone / "edit.yaml").write_text("models: {aae: {dropout: 0.2}}")
    plan = json.loads(call(clone, "latentext", "plan", TABLE, "--configfile", "edit.yaml", "--json"))
    (aae,) = (each for each in plan["trainings"] if each["model"] == "toy/aae")
    assert plan["jobs"]["table2"] == 1 and min(aae["memory"], aae["disk"], aae["seconds"]) > 0


def test_a_failed_training_leaves_no_table_up_to_date(clone):
    call(clone, "dvc", "pull")
    (clone / "edit.yaml").write_text("models: {betavae: {posterior_learning_rate: 1.0e+6}}")
    assert "not finite" in call(clone, "snakemake", TABLE, "--configfile", "edit.yaml", fails=True)
    again = outputs(call(clone, "snakemake", TABLE, "--dry-run", "--configfile", "edit.yaml"))
    assert {
        "models/toy/betavae/model.json",
        "table2.csv",
    } <= again and "models/toy/aae/model.json" not in again


def test_a_changed_input_counts_whatever_its_time_and_a_backup_does_not(clone):
    call(clone, "dvc", "pull")
    shutil.copy(clone / TABLE, clone / "results/table2_old.csv")
    scores = clone / "results/scores/toy/reconstruction.json"
    scores.write_text(scores.read_text() + "\n")
    for file in (clone / "results").rglob("*.*"):
        os.utime(file, (1e9, 1e9))
    assert outputs(call(clone, "snakemake", TABLE)) == {"table2.csv"}
    assert "Nothing to be done" in call(clone, "snakemake", TABLE)


def test_plan_in_a_new_folder(tmp_path):
    call(tmp_path, "latentext", "init", ".")
    plan = json.loads(
        call(tmp_path, "latentext", "plan", "everything", "--configfile", "presets/paper.yaml", "--json")
    )
    assert plan["jobs"]["train_autoencoder"] >= 48 and plan["jobs"]["train_embedalign"] > 50
    states = {each["name"]: each["state"] for each in plan["datasets"]}
    assert (states["wordnet"], states["paranmt-5m"]) == ("download", "missing")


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
    wanted = {"latentext/report/published.yaml", "latentext/metrics/bleurt_requirements.txt"}
    for pattern in (
        "Snakefile",
        "*.yaml",
        ".dvcignore",
        "rules/*",
        "presets/*",
        "profiles/*/*",
        "workflow_scripts/*.py",
    ):
        wanted |= {f"latentext_workflow/{path.relative_to(ROOT)}" for path in ROOT.glob(pattern)}
    assert wanted <= set(names) and not any("__pycache__" in name for name in names)


def test_two_processes_match_one(tmp_path):
    target, found = "results/smoke/models/toy/llamavae-beta0.0/weights.safetensors", []
    # A trained encoder, for its dropout.
    model = {"train_encoder": True, "training": {"sentences": 96, "accumulation": 2}}
    for processes in (1, 2):
        overlay = {"processes": processes, "models": {"llamavae": model, "optimus": None}}
        status, output = run_workflow(tmp_path, target, "--forcerun", target, preset="smoke", overlay=overlay)
        assert status == 0 and f"models={processes}" in output, output
        found.append(
            [
                (tmp_path / target).with_name(name).read_bytes()
                for name in ("weights.safetensors", "history.csv")
            ]
        )
    assert found[0] == found[1]
