import pytest

import latentext
from parallel_support import cipher


@pytest.fixture(scope="module", autouse=True)
def every_text_is_large():
    """So the plain command counts, and downloads no encoder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("latentext.align.choosing.MOST_ENCODED_WORDS", 0)
        yield


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """An aligner's folder. It knows that w3 is tw3, and that punctuation stays."""
    pairs = [([*one, mark], [*other, mark]) for mark in ".," for one, other in cipher(200).pairs]
    latentext.train_aligner(pairs + cipher(200, 1).pairs, "joint-hmm").save(
        folder := tmp_path_factory.mktemp("saved")
    )
    return folder
