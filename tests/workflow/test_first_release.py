"""A project that the first release built, with its Snakefile and profiles from that release's `init`."""

import os
import shutil
import subprocess
from importlib import import_module
from pathlib import Path

import pytest

from latentext.experiment.config import Config
from latentext.experiment.overlays import read_layers
from latentext.experiment.plan import Plan
from latentext.experiment.steps import Project
from workflow_support import ROOT, build_here, program_environment

AAE, IBM1 = "results/models/toy/aae/model.json", "results/models/toy/ibm1/aligner.json"
LONGER = {"models": {"aae": {"training": {"sentences": 128}}}}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/stored/v1/project", tmp_path / "project"))
    shutil.copytree("metadata", ".snakemake/metadata")
    shutil.copytree("checkpoints", ".cache/checkpoints")


def plan(overlay={}):  # noqa: B006
    return Plan(Project(Config.parse(read_layers([Path("config.yaml")], overlay))))


def pending(overlay={}):  # noqa: B006
    """Without what only waits for the parallel text, which today's reader has to read again."""
    planned = plan(overlay)
    return [
        node.step.name
        for node in planned.pending([AAE, IBM1])
        if node.step.name.startswith("train") and not planned.reason(node).startswith("pairs/")
    ]


def test_its_models_are_adopted_while_their_config_is_unchanged():
    assert pending() == [] and not list(Path("results").rglob("*.stamp.json"))
    assert pending(LONGER) == ["train_autoencoder"] and "train_autoencoder" in pending({"seed": 1})
    assert build_here(adopting := plan(), AAE, IBM1) == ["pairs/toy/pair.json", "pairs/toy/gold.json"]
    assert "made by other code" in adopting.note_on_other_code()
    shutil.rmtree(".snakemake")
    assert plan().pending([AAE, IBM1]) == []


def test_an_adopted_model_that_is_superseded_comes_back():
    weights = Path(AAE).with_name("weights.safetensors").read_bytes()
    assert build_here(plan(LONGER), AAE) and build_here(plan(), AAE) == []
    assert Path(AAE).with_name("weights.safetensors").read_bytes() == weights


def test_without_snakemakes_records_the_models_speak_for_themselves():
    shutil.rmtree(".snakemake")
    assert build_here(plan(), AAE, IBM1) == [
        "corpora/toy/corpus.json",
        "pairs/toy/pair.json",
        "pairs/toy/gold.json",
    ]
    assert pending() == [] and pending(LONGER) == ["train_autoencoder"]


def test_a_model_is_not_adopted_for_a_corpus_that_was_rebuilt_since():
    shutil.rmtree(".snakemake")
    sentences, hidden = Path("presets/smoke-sentences.txt"), Path("hidden")
    whole = sentences.read_text()
    sentences.write_text("\n".join(whole.splitlines()[:60]))
    build_here(plan(), "results/corpora/toy/corpus.json")
    assert "train_autoencoder" in pending() and "ibm1" not in str(build_here(plan(), IBM1))
    Path(AAE).with_suffix(".stamp.json").rename(hidden)  # as if it had been copied in afterwards
    assert pending() == ["train_autoencoder"]


def test_what_was_stale_or_damaged_then_is_not_adopted():
    os.truncate(Path(IBM1).with_suffix(".safetensors"), 100)
    with Path("results/corpora/toy/train.txt").open("a") as corpus:
        corpus.write("a sentence that the model never saw\n")
    assert pending() == ["train_autoencoder", "train_counts"]


def test_a_backup_that_is_older_than_snakemakes_record_is_not_taken_for_it():
    description = Path(AAE).read_text(encoding="utf-8")
    Path(AAE).write_text(description.replace('"sentences": 64', '"sentences": 32'), encoding="utf-8")
    assert pending() == ["train_autoencoder"]


def test_its_interrupted_training_resumes(capsys):
    build_here(plan(), "results/models/toy/betavae/model.json")
    assert "resuming from" in capsys.readouterr().err


@pytest.mark.parametrize(
    "path",
    [
        "representations.base.WordNetwork",
        "evaluation.senteval.SentEvalAdapter",
        "data.declaration.Dataset",
        "workflow.SNAKEFILE",
        "manual.main",
    ],
)
def test_the_import_paths_that_its_manual_names(path):
    module, _, name = path.rpartition(".")
    assert name in vars(import_module(f"latentext.{module}"))


@pytest.mark.slow
def test_its_snakefile_and_profiles_still_work():
    def snakemake(*arguments):
        done = subprocess.run(
            ["snakemake", *arguments], env=program_environment(), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    log = snakemake(AAE, "results/embedalign/aer.csv", "results/table1.csv")
    assert (
        "training again" not in log
        and "aligner.json: kept" in log
        and "made by other code" in log
        and Path("results/table1.md").exists()
    )
    assert "rule train_autoencoder" in snakemake(
        "--dry-run", "--workflow-profile", "slurm", "--config", "seed=1"
    )
