"""What holds for every kind of stored folder."""

import errno
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import latentext
from latentext.baselines.words.folder import open_representation
from latentext.errors import LatentextError
from latentext.storage.folder import ALIGNER, AUTOENCODER, FLOW, KINDS, REPRESENTATION
from parallel_support import CPU

STORED = Path(__file__).parents[1] / "stored/v1"
OPENERS = {
    AUTOENCODER: latentext.load,
    FLOW: latentext.load_flow,
    ALIGNER: lambda folder: latentext.load_aligner(folder).align([("w1", "tw1")]),
    REPRESENTATION: lambda folder: open_representation(folder / "representation.json", CPU),
}
FOLDERS = ["models/aae", "models/aae/flow", "words/embedalign2", "words/joint-hmm", "words/elmo"]


@pytest.fixture
def copy_of(tmp_path):
    def copy(name):
        folder = shutil.copytree(STORED, tmp_path / "v1") / name
        return folder, next(kind for kind in KINDS if (folder / kind.description_file).exists())

    return copy


def refusal(kind, folder):
    with pytest.raises(LatentextError) as caught:
        OPENERS[kind](folder)
    assert "\n" not in str(caught.value) and str(folder) in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("name", FOLDERS)
def test_a_half_replaced_or_truncated_folder_is_refused(copy_of, name):
    folder, kind = copy_of(name)
    weights, description = folder / kind.weights_file, folder / kind.description_file
    shutil.copy(STORED / "words/skipgram/representation.safetensors", weights)
    assert "another model's" in refusal(kind, folder)
    weights.write_bytes((STORED / name / kind.weights_file).read_bytes()[:-4])
    assert "missing or truncated" in refusal(kind, folder)
    weights.unlink()
    assert "missing or truncated" in refusal(kind, folder)
    description.write_bytes(description.read_bytes()[:-9])
    assert "truncated" in refusal(kind, folder)


def edited(folder, kind, original, keys, value):
    record = entry = json.loads(original)
    *parents, last = keys.split(".")
    for key in parents:
        entry = entry[key]
    if value is None:
        del entry[last]
    else:
        entry[last] = value
    (folder / kind.description_file).write_text(json.dumps(record))
    return folder


@pytest.mark.parametrize(
    ("name", "sizes", "needed"),
    [
        (
            "models/aae",
            "settings.hidden_size settings.latent_size",
            "vocabulary settings.hidden_size training",
        ),
        ("models/llamavae-word-code", "settings.latent_size settings.adapter_size", "backbones.decoder"),
        ("models/aae/flow", "latent_size word_size settings.blocks settings.hidden_size", "words settings"),
        ("words/embedalign2", "aligner.settings.latent_size", "arrays_sha256 aligner.settings.hidden_size"),
        ("words/joint-hmm", "", "aligner.source_vocabulary"),
        (
            "words/elmo",
            "representation.settings.size representation.settings.layers",
            "representation.vocabulary representation.weights_sha256",
        ),
    ],
)
def test_a_wrong_size_or_a_missing_key_is_refused(copy_of, name, sizes, needed):
    folder, kind = copy_of(name)
    original = (folder / kind.description_file).read_text()
    for keys in sizes.split():
        for size in (200, 10**12, 10**30):
            assert "does not fit" in refusal(kind, edited(folder, kind, original, keys, size))
    for keys in needed.split():
        assert refusal(kind, edited(folder, kind, original, keys, None))


def write(folder, number):
    FLOW.write(folder, lambda weights: {"hash": weights}, {"array": np.full((3, 2), number).T})


def read(folder):
    return FLOW.read_weights(folder, FLOW.read_description(folder)["hash"])["array"].tolist()


def test_writing_again_leaves_hard_links_with_the_earlier_model(tmp_path):
    write(tmp_path / "model", 1)
    (tmp_path / "kept").mkdir()
    for file in (tmp_path / "model").iterdir():
        (tmp_path / "kept" / file.name).hardlink_to(file)
    write(tmp_path / "model", 2)
    assert (read(tmp_path / "kept"), read(tmp_path / "model")) == ([[1] * 3] * 2, [[2] * 3] * 2)


@pytest.mark.parametrize("failing", [FLOW.description_file, FLOW.weights_file])
def test_a_full_disk_leaves_the_earlier_model_whole(tmp_path, monkeypatch, failing):
    write(tmp_path, 1)
    write_bytes = Path.write_bytes

    def fill_the_disk(path, content):
        write_bytes(path, content)
        if path.name.endswith(failing):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(LatentextError, match="disk is full"):
        write(tmp_path, 2)
    assert read(tmp_path) == [[1] * 3] * 2 and len(list(tmp_path.iterdir())) == 2


def test_a_vocabulary_that_does_not_fit_the_table_is_refused(copy_of):
    folder, kind = copy_of("words/joint-hmm")
    original = (folder / kind.description_file).read_text()
    assert "does not fit" in refusal(
        kind, edited(folder, kind, original, "aligner.source_vocabulary", ["w1"])
    )
