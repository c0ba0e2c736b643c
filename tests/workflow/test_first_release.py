"""Projects that earlier releases built, with the Snakefile and profiles from the first one's `init`."""

import os
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import latentext
from workflow_support import ROOT, Workflow

AAE, IBM1 = "results/models/toy/aae/model.json", "results/models/toy/ibm1/aligner.json"
LONGER = {"models": {"aae": {"training": {"sentences": 128}}}}
# Today the text would be split otherwise, to keep near-duplicates on one side.
SAME_TEXT = ("--allowed-rules", "train_autoencoder", "train_counts")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/stored/v1/project", tmp_path / "project"))
    shutil.copytree("metadata", ".snakemake/metadata")
    shutil.copytree("checkpoints", ".cache/checkpoints")


def trained(overlay=None, *flags):
    built = Workflow(None, overlay).build(AAE, IBM1, *flags or SAME_TEXT)
    return [name.split("/")[2] for name in built if name.startswith("models/")]


@pytest.mark.parametrize("keeps_records", [True, False])
def test_its_models_are_not_trained_again_on_the_same_text(keeps_records):
    shutil.rmtree(".snakemake" if not keeps_records else "metadata")
    assert trained() == [] and Workflow().pending(AAE, IBM1, *SAME_TEXT) == []


def test_a_model_whose_text_is_split_anew_is_kept_and_opens():
    vector = latentext.load(Path(AAE).parent).encode("the sea is cold")
    assert "aae" in trained(None, "--keep-going")
    kept = [
        latentext.load(folder) for folder in Path("results/store", AAE.removeprefix("results/")).iterdir()
    ]
    assert sorted((each.encode("the sea is cold") == vector).all() for each in kept) == [False, True]


@pytest.mark.slow
def test_a_model_that_is_superseded_comes_back():
    weights = Path(AAE).with_name("weights.safetensors").read_bytes()
    assert trained(LONGER) == ["aae"] and trained() == []
    assert Path(AAE).with_name("weights.safetensors").read_bytes() == weights


@pytest.mark.slow
def test_what_was_damaged_or_older_than_snakemakes_record_is_not_taken_over():
    os.truncate(Path(IBM1).with_suffix(".safetensors"), 100)
    description = Path(AAE).read_text(encoding="utf-8")
    Path(AAE).write_text(description.replace('"sentences": 64', '"sentences": 32'), encoding="utf-8")
    assert sorted(trained()) == ["aae", "ibm1"]


def test_its_interrupted_training_resumes():
    assert "resuming from" in Workflow().run("results/models/toy/betavae/model.json", *SAME_TEXT)


def test_the_second_releases_stamps_and_superseded_models_are_understood():
    shutil.rmtree("results"), shutil.rmtree(".snakemake")
    shutil.copytree(ROOT / "tests/stored/v1/stamped-results", "results")
    assert trained() == [] and trained(LONGER) == []


@pytest.mark.parametrize(
    "path",
    [
        "representations.base.WordNetwork",
        "evaluation.senteval.SentEvalAdapter",
        "data.declaration.Dataset",
        "workflow.SNAKEFILE",
    ],
)
def test_the_import_paths_that_its_manual_names(path):
    module, _, name = path.rpartition(".")
    assert name in vars(import_module(f"latentext.{module}"))
