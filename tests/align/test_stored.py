"""Folders written at format version 1 keep giving what they gave then."""

import json

import pytest

import latentext
from latentext.baselines.words.folder import open_representation
from parallel_support import CPU
from workflow_support import ROOT

STORED = ROOT / "tests/stored/v1/words"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED["links"])
def test_aligners(name):
    (links,) = latentext.load_aligner(STORED / name).align([("w3 w9 w4 w1", "tw9 tw3 tw4 tw1")])
    assert [list(map(list, links))] == EXPECTED["links"][name]


def test_substitutes():
    found = latentext.load_aligner(STORED / "embedalign2").substitutes("w1 w2", 0, ["w3", "w4"])
    assert dict(found) == pytest.approx(EXPECTED["substitutes"], abs=1e-3)


@pytest.mark.parametrize("kind", EXPECTED["vectors"])
def test_representations(kind):
    (states,) = open_representation(STORED / kind / "representation.json", CPU).encode_words([["w1", "w2"]])
    assert states.mean[0] == pytest.approx(EXPECTED["vectors"][kind], abs=1e-5)
