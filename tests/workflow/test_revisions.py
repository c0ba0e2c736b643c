"""A trainer that computes something else must say so, or users would keep models of the earlier code."""

import json
import os
from pathlib import Path

import pytest
import torch

from latentext.experiment.revisions import REVISIONS
from latentext.storage.files import sha256
from trainers import TRAINERS, UNINTERRUPTED, fingerprint
from workflow_support import ROOT, Workflow

RECORD = ROOT / "tests/golden/revisions.json"
RULES = {
    "train_autoencoder": ["llamavae", "optimus", "aae", "betavae"],
    "fine_tune": ["fine-tuning"],
    "train_flow": ["flow"],
    "train_embedalign": ["embedalign"],
    "train_counts": ["joint-hmm"],
    "train_representation": ["bayesian-skipgram", "skipgram", "elmo", "translation"],
    "train_stand_in_vectors": ["fasttext"],
}
BUILT = {
    "build_corpus": "corpora/toy/train.txt",
    "build_dictionary": "dictionaries/toy/vectors.safetensors",
    "build_pair": "pairs/toy/train.txt",
    "build_gold": "pairs/toy/gold.json",
}


def check(rule, values):
    recorded = json.loads(RECORD.read_text())
    if recorded.get(rule, {}).get("revision") != REVISIONS[rule] and os.environ.get("LATENTEXT_RECORD"):
        recorded[rule] = {"revision": REVISIONS[rule], "values": values}
        RECORD.write_text(
            "{\n" + ",\n".join(f' "{key}": {json.dumps(each)}' for key, each in recorded.items()) + "\n}\n"
        )
    assert recorded[rule]["revision"] == REVISIONS[rule], (
        "record it: LATENTEXT_RECORD=1 pytest -n0 " + __file__
    )
    assert values == pytest.approx(recorded[rule]["values"], rel=2e-3), (
        f"raise {rule} in experiment/revisions.py"
    )


@pytest.mark.parametrize("rule", RULES)
def test_a_trainer_computes_what_its_revision_did(rule, tiny, monkeypatch):
    monkeypatch.setattr("latentext.vae.fit.training_dtype", lambda _: torch.float32)  # on any processor
    check(
        rule, [value for name in RULES[rule] for value in fingerprint((TRAINERS | UNINTERRUPTED)[name](tiny))]
    )


def test_the_data_is_built_as_its_revision_built_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Workflow("smoke").build(*(f"results/smoke/{file}" for file in BUILT.values()))
    for rule, file in BUILT.items():
        check(rule, list(bytes.fromhex(sha256(Path("results/smoke", file))[:12])))
    assert {*RULES, *BUILT} == REVISIONS.keys()
