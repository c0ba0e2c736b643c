"""Saving an aligner loses neither another model nor the training, and one aligner serves many threads."""

import errno
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import latentext
from latentext.align.embedalign.fit import fit_embedalign
from latentext.align.embedalign.folder import write_embedalign
from latentext.data.readers.parallel import pair_line
from latentext.evaluation.senteval import SentEvalAdapter
from latentext.storage.backbones import fetch
from parallel_support import CPU, cipher, language, small

STORED = Path(__file__).parents[1] / "stored/v1"
GOLD = cipher(200)
TEXT = "".join(map(pair_line, GOLD.pairs)).encode()


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr("latentext.api.aligner.fit_counts", lambda *_: pytest.fail("it trained"))


def stamp(folder):
    (folder / "aligner.stamp.json").write_text("{}")


def name_a_corpus(folder):
    record = json.loads((folder / "aligner.json").read_text())
    record["aligner"]["corpora"] = ["Hansards"]
    (folder / "aligner.json").write_text(json.dumps(record))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("words/embedalign2", None, "a trained EmbedAlign"),
        ("words/embedalign2", lambda folder: (folder / "aligner.json").unlink(), "damaged"),
        ("words/elmo", None, "a representation"),
        ("models/aae", None, "an autoencoder"),
        ("models/aae/flow", None, "a flow"),
        ("words/joint-hmm", stamp, "a result of the workflow"),
        ("words/joint-hmm", name_a_corpus, "a result of the workflow"),
    ],
)
def test_no_other_model_is_replaced(command, no_training, tmp_path, name, change, message):
    folder = shutil.copytree(STORED / name, tmp_path / "model")
    if change:
        change(folder)
    before = {file: file.read_bytes() for file in folder.glob("*.*")}
    assert message in command("align", "-", "--save", folder, "--overwrite", given=TEXT)[0]
    with pytest.raises(latentext.LatentextError, match=message):
        latentext.load_aligner(STORED / "words/joint-hmm").save(folder, overwrite=True)
    assert {file: file.read_bytes() for file in folder.glob("*.*")} == before


def test_ones_own_aligner_is_replaced_only_when_told(command, monkeypatch, tmp_path):
    def kind():
        return json.loads((folder / "aligner.json").read_text())["aligner"]["settings"]["kind"]

    folder = shutil.copytree(STORED / "words/joint-hmm", tmp_path / "mine")
    with monkeypatch.context() as patch:
        patch.setattr("latentext.api.aligner.fit_counts", lambda *_: pytest.fail("it trained"))
        assert "--overwrite" in command("align", "-", "--model", "ibm1", "--save", folder, given=TEXT)[0]
    other = latentext.train_aligner(GOLD.pairs, "ibm2")
    with pytest.raises(latentext.LatentextError, match="overwrite=True"):
        other.save(folder)
    assert kind() == "hmm"
    other.save(folder, overwrite=True)
    assert kind() == "ibm2"
    assert command("align", "-", "--model", "ibm1", "--save", folder, "--overwrite", given=TEXT)[0] == 0
    assert kind() == "ibm1"


def failing(code):
    def fail(*_):
        raise OSError(code, "refused")

    return fail


@pytest.mark.parametrize(
    ("function", "replacement", "message"),
    [
        ("os.fsync", failing(errno.EROFS), "read-only"),
        ("os.fsync", failing(errno.ENOSPC), "disk is full"),
        ("shutil.disk_usage", lambda _: SimpleNamespace(free=500), "disk is full"),
    ],
)
def test_a_bad_disk_is_found_before_training(
    command, no_training, monkeypatch, tmp_path, function, replacement, message
):
    monkeypatch.setattr(function, replacement)
    assert message in command("align", "-", "--save", tmp_path / "new/mine", given=TEXT)[0]
    assert not any(tmp_path.iterdir())


def test_the_links_are_printed_when_saving_fails(command, monkeypatch, tmp_path):
    monkeypatch.setattr(Path, "write_bytes", failing(errno.ENOSPC))
    status, lines, _ = command("align", "-", "--save", tmp_path / "mine", given=TEXT)
    assert "disk is full" in status and lines == command("align", "-", given=TEXT)[1] and len(lines) == 200


@pytest.mark.parametrize("name", ["joint-hmm", "embedalign2"])
def test_threads_share_one_aligner(name):
    def use(aligner, number):
        links = aligner.align(GOLD.pairs[number::16])
        return links, name == "embedalign2" and aligner.substitutes(GOLD.pairs[number][0], 0)

    alone, shared = (latentext.load_aligner(STORED / "words" / name) for _ in range(2))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(use, [shared] * 16, range(16))) == [use(alone, number) for number in range(16)]


def test_threads_share_a_senteval_adapter_whose_encoder_has_one_buffer():
    class Lengths:
        def encode(self, texts):
            self.buffer = texts
            time.sleep(0.005)
            return np.array([[len(text)] for text in self.buffer], np.float32)

    adapter = SentEvalAdapter(Lengths())
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda size: adapter.batcher(None, [["a" * size]]).item(), range(1, 17))
    assert list(found) == list(range(1, 17))


def test_a_sentence_to_substitute_in_has_a_limit(command):
    assert (
        "over 1,000 words"
        in command("substitute", STORED / "words/embedalign2", "w2 " * 1001 + "w1", "w1")[0]
    )


def test_an_aligners_folder_names_no_file_or_folder_of_the_users(command, tiny, tmp_path):
    private = tmp_path / "private-project"
    encoder = shutil.copytree(tiny("bert").folder(), private / "encoder")
    (private / "private-text.txt").write_bytes(TEXT)
    options = ["--model", "joint-hmm-bert", "--encoder", encoder, "--save", tmp_path / "counts"]
    assert command("align", private / "private-text.txt", *options)[0] == 0
    settings = small(inference="pretrained", encoder=str(encoder))
    fitted = fit_embedalign(settings, [language()], True, 0, CPU, "test", fetch(str(encoder)))
    write_embedalign(tmp_path / "neural", fitted, {"toy": "toy"}, 0)
    for folder in (tmp_path / "counts", tmp_path / "neural"):
        assert not any(b"private-" in file.read_bytes() for file in folder.iterdir())
        assert latentext.load_aligner(folder).align(GOLD.pairs[:1])[0]
