"""The real writer, with a tiny encoder."""

import pytest

import latentext
from latentext.storage.backbones import fetch
from latentext.vae.options import WRITER
from workflow_support import ROOT


@pytest.mark.slow
def test_the_writer_does_as_the_pairs_do_and_keeps_all_else():
    try:
        fetch(WRITER, offline=True)
    except latentext.LatentextError:
        pytest.skip(f"needs {WRITER} in the Hugging Face cache")
    before = ["my tea is bad now", "our car is bad again", "the bed is bad now", "my room is bad again"]
    after = [text.replace("bad", "good") for text in before]
    model = latentext.load(ROOT / "tests/stored/v1/editing")
    line = "Tom’s  tea is bad at 9 😀. The room is bad again!"
    assert model.edit(line, after, before) == line.replace("bad", "good")
