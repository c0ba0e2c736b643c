"""Commands check their whole input first, read each file by its own options, and replace nothing unasked."""

import json
from pathlib import Path

import numpy as np
import pytest

from training_support import SENTENCES

STORED = Path(__file__).parents[1] / "stored/v1"
EXAMPLES = ["--toward", "toward.txt", "--away", "away.txt"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("toward.txt").write_text("\n".join(SENTENCES[:2]))
    Path("away.txt").write_text("\n".join(SENTENCES[2:]))
    Path("pairs.txt").write_text("a b ||| c d\na ||| c\n")
    Path("test.json").write_text(json.dumps([{"id": "en.revdict.1", "gloss": SENTENCES[0]}]))


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("encode MODEL toward.txt -o", "out.npy"),
        ("direction MODEL --toward toward.txt --away away.txt -o", "out.json"),
        ("submit FLOW test.json -o", "out.json"),
        ("align pairs.txt --model joint-hmm --table", "out.txt"),
        ("align pairs.txt -p", "out.txt"),
    ],
)
def test_an_output_is_replaced_only_when_told(command, model_folder, flow_folder, line, output):
    arguments = [{"MODEL": model_folder, "FLOW": flow_folder}.get(word, word) for word in line.split()]
    assert command(*arguments, output)[0] == 0
    written = Path(output).read_bytes()
    Path(output).write_bytes(written + b" ")
    status, lines, _ = command(*arguments, output)
    assert f"{output} exists" in status and "--overwrite" in status and not lines
    assert Path(output).read_bytes() == written + b" "
    assert command(*arguments, output, "--overwrite")[0] == 0
    assert Path(output).read_bytes() == written


def test_a_file_that_appears_during_the_work_is_kept(command, model_folder, monkeypatch):
    def encode(*_):
        Path("out.npy").write_text("another run's")
        return np.zeros((2, 16))

    monkeypatch.setattr("latentext.vae.inference.TrainedAutoencoder.encode", encode)
    assert "out.npy exists" in command("encode", model_folder, "toward.txt", "-o", "out.npy")[0]
    assert Path("out.npy").read_text() == "another run's"


@pytest.mark.parametrize(
    ("last", "message"), [(b"a " * 300, "302 tokens"), (b"caf\x8e", "not UTF-8")], ids=["long", "bytes"]
)
@pytest.mark.parametrize(
    "line",
    [
        "encode in.txt -o z.npy",
        "encode - -o z.npy",
        "encode in.txt --json",
        "reconstruct in.txt",
        "score in.txt",
    ],
)
def test_the_last_line_is_checked_before_the_first_is_encoded(command, monkeypatch, line, last, message):
    monkeypatch.setattr(
        "latentext.vae.inference.TrainedAutoencoder.encode", lambda *_: pytest.fail("encoded")
    )
    Path("in.txt").write_bytes(given := b"short\n" * 1100 + last)
    name, *rest = line.split()
    status, lines, _ = command(name, STORED / "models/llamavae", *rest, given=given)
    assert f"line 1101: {message}" in status and not lines


def test_the_last_vector_is_checked_before_the_first_is_decoded(command, model_folder):
    np.save("z.npy", np.r_[np.ones((100, 16)), np.full((1, 16), np.nan)])
    status, lines, _ = command("decode", model_folder, "z.npy")
    assert "row 101" in status and not lines


@pytest.mark.parametrize("name", ["edit", "shift"])
def test_the_inputs_options_are_not_the_examples(command, model_folder, swapping_writer, name):
    Path("in.txt").write_text(SENTENCES[2])
    expected = command(name, model_folder, "in.txt", *EXAMPLES)[1]
    Path("in.csv").write_text(f"id;body\n1;{SENTENCES[2]}\n", "utf-16")
    start = [name, model_folder, "in.csv", "--column", "body", "--delimiter", ";", "--encoding", "utf-16"]
    tables = ["--toward", "toward.tsv", "--away", "away.txt"]
    Path("toward.tsv").write_text("id\ttext\n" + "".join(f"1\t{text}\n" for text in SENTENCES[:2]))
    assert command(*start, *tables)[:2] == (0, expected)

    Path("toward.tsv").write_text(Path("toward.tsv").read_text().replace("text", "review", 1))
    assert "--example-column" in command(*start, *tables)[0]
    assert command(*start, *tables, "--example-column", "review")[:2] == (0, expected)
