import functools
import json
import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import latentext
from training_support import SENTENCES
from workflow_support import ROOT

FOX, SEA, SING, OWLS = SENTENCES


@pytest.mark.parametrize("arguments", [["--help"], ["reconstruct", "--help"], ["corpus", "-"]])
def test_no_torch_without_a_model(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "latentext.cli", *arguments]
    done = subprocess.run(command, input="a line", capture_output=True, text=True, check=True)
    assert done.stdout and "| latentext.cli" in done.stderr and "torch" not in done.stderr


def test_reconstruct_gives_a_line_for_each_line(command, model_folder):
    given = f"\ufeff{FOX}\r\n\r\n{SEA}\r\n{FOX}".encode()
    assert command("reconstruct", model_folder, "-", given=given)[:2] == (0, [FOX, "", SEA, FOX])
    lines = command("reconstruct", model_folder, "-", "--json", given=given)[1]
    assert json.loads(lines[2]) == {"line": 3, "input": SEA, "text": SEA}


def test_encode_then_decode(command, model_folder, tmp_path):
    (tmp_path / "in.csv").write_text("id;Text\n" + "".join(f"1;{text}\n" for text in SENTENCES), "utf-16")
    assert command(
        "encode", model_folder, tmp_path / "in.csv", "--encoding=utf-16", "-o", tmp_path / "z.npy"
    )[:2] == (0, [])
    assert np.load(tmp_path / "z.npy").shape == (4, 16)
    assert command("decode", model_folder, tmp_path / "z.npy")[:2] == (0, SENTENCES)
    command(
        "encode",
        model_folder,
        "-",
        "-o",
        tmp_path / "z.npy",
        "--overwrite",
        given=f"{FOX}\n\n{SEA}\n".encode(),
    )
    assert command("decode", model_folder, tmp_path / "z.npy")[1] == [FOX, "", SEA]


def test_a_sentence_can_stand_in_for_a_file(command, model_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("reconstruct", model_folder, OWLS)[:2] == (0, [OWLS])
    assert command("reconstruct", model_folder, "")[:2] == (0, [""])
    assert "taken as a sentence" in command("reconstruct", model_folder, "fox")[2]
    vector = json.loads(command("encode", model_folder, FOX)[1][0])["vector"]
    command("encode", model_folder, FOX, "-o", "z.npy")
    assert np.load("z.npy").tolist() == [vector] == [latentext.load(model_folder).encode(FOX).tolist()]
    for mistyped in ("in.txt", "my sentences.CSV", "data/in", "./my sentences", "in.en"):
        assert command("reconstruct", model_folder, mistyped)[0].startswith("error: ")
    (tmp_path / FOX).write_text(SEA)
    assert command("reconstruct", model_folder, FOX)[1] == [SEA]


def test_score_gives_the_librarys_numbers(command, model_folder, monkeypatch):
    monkeypatch.setattr("latentext.cli.files.DECODED_AT_ONCE", 2)
    expected, given = latentext.load(model_folder).score([FOX, SEA], samples=3), f"{FOX}\n\n{SEA}\n".encode()
    first, blank, second = command("score", model_folder, "-", "--samples", 3, given=given)[1]
    found = np.array([first.split("\t"), second.split("\t")], float)
    assert not blank and pytest.approx(np.array(expected[:3]), abs=1e-3) == found.T
    line = json.loads(command("score", "sentences", model_folder, FOX, "--json", "--samples", 3)[1][0])
    assert [line[name] for name in expected._fields] == pytest.approx(np.array(expected)[:, 0], abs=1e-3)
    assert "alignment error rate" in " ".join(command("score", "aer", "--help")[1])


def test_a_pickled_array_is_refused(command, model_folder, tmp_path):
    np.save(tmp_path / "z.npy", np.array([{}], dtype=object))
    assert "not a .npy file of numbers" in command("decode", model_folder, tmp_path / "z.npy")[0]


def test_steering(command, model_folder):
    assert command("interpolate", model_folder, FOX, SEA, "--steps", 1)[:2] == (0, [FOX, SEA])
    assert command("analogy", model_folder, FOX, SING, FOX)[1] == [SING]
    assert command("traverse", model_folder, SEA, "-n", 2, "--radius", 0)[1] == [SEA, SEA]
    assert command("sample", model_folder, "-n", 1, "--near", OWLS, "--json")[1] == [
        json.dumps({"text": OWLS})
    ]


def test_corpus_counts_what_it_drops(command, tmp_path):
    (tmp_path / "in.csv").write_text("Export\n\nid,body\n1,NA\n2,007\n3,na\n4,\n5,a b c\n")
    status, lines, errors = command("corpus", tmp_path / "in.csv", "--column", "Body", "--max-words", 2)
    assert (status, lines) == (0, ["NA", "007"])
    assert "kept 2" in errors and "1 duplicate" in errors and "1 over 2 words" in errors


def test_a_column_number_does_not_misread_a_header(command):
    def read(text, column):
        return command("corpus", "-", "--column", column, given=text.encode())

    assert read(",0,1\n0,a b,c d\n1,e f,g h\n", 1)[1] == ["c d", "g h"]
    assert "looks like a header" in read("id,text\n1,a b\n2,c d\n", 2)[0]


def test_a_piped_table_is_told_by_its_header(command):
    assert command("corpus", "-", given=b"id,text\n1,a b\n2,c d\n")[1] == ["a b", "c d"]


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def zero_the_end(folder):
    path = folder / "weights.safetensors"
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))


def from_the_future(folder):
    record = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(record | {"format_version": 99}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "does not exist"),
        (lambda folder: (folder / "model.json").unlink(), "has no model.json"),
        (lambda folder: (folder / "weights.safetensors").unlink(), "missing or truncated"),
        (lambda folder: halve(folder / "weights.safetensors"), "missing or truncated"),
        (lambda folder: halve(folder / "model.json"), "model.json"),
        (zero_the_end, "damaged or another model's"),
        (from_the_future, "99"),
    ],
)
def test_a_damaged_model_gets_one_line(command, model_folder, tmp_path, damage, message):
    folder = shutil.copytree(model_folder, tmp_path / "model")
    damage(folder)
    error, lines, _ = command("sample", folder)
    assert error.startswith(f"error: {folder}") and message in error and "\n" not in error and not lines


@pytest.mark.parametrize(
    ("name", "keys", "value"),
    [
        ("aae", ["settings", "latent_size"], 10**9),
        ("aae", ["settings", "hidden_size"], 10**6),
        ("aae", ["settings", "embedding_size"], 10**30),
        ("aae", ["vocabulary"], None),
        ("aae", ["settings", "kind"], None),
        ("llamavae", ["settings", "latent_size"], 10**9),
        ("llamavae", ["settings", "latent_scale"], None),
        ("llamavae", ["backbones", "decoder"], None),
        ("llamavae-word-code", ["settings", "adapter_size"], 10**9),
        ("llamavae-word-code", ["settings", "word_code", "turn"], None),
    ],
    ids=str,
)
def test_a_huge_size_or_a_missing_key_gets_one_line(command, tmp_path, name, keys, value):
    (tmp_path / "backbones").symlink_to(ROOT / "tests/stored/v1/backbones")
    folder = shutil.copytree(ROOT / "tests/stored/v1/models" / name, tmp_path / "models" / name)
    record = json.loads((folder / "model.json").read_text())
    section = functools.reduce(dict.get, keys[:-1], record)
    section[keys[-1]] = value
    if value is None:
        del section[keys[-1]]
    (folder / "model.json").write_text(json.dumps(record))
    error, lines, _ = command("sample", folder)
    assert error.startswith(f"error: {folder}") and "\n" not in error and not lines
    assert ("does not fit" if value else keys[-1]) in error


def test_a_long_series_is_printed_as_it_comes_and_an_absurd_one_refused(command, model_folder, monkeypatch):
    for arguments in (["sample", "-n"], ["traverse", FOX, "-n"], ["interpolate", FOX, SEA, "--steps"]):
        name, *rest = arguments
        assert "equal to 10000000" in command(name, model_folder, *rest, 10**9)[0]
        with monkeypatch.context() as patch:
            patch.setattr("latentext.cli.steer.show", lambda *_, **__: sys.exit("the first line"))
            assert command(name, model_folder, *rest, 10**7)[0] == "the first line"


def test_long_lines_are_never_cut_silently(command, tmp_path):
    model, file = ROOT / "tests/stored/v1/models/llamavae", tmp_path / "in.txt"
    file.write_text("short\n" + "a " * 40)
    status, lines, _ = command("reconstruct", model, file)
    assert "line 2: 40 tokens, and this command takes 30" in status and not lines
    assert len(command("reconstruct", model, file, "--max-tokens", 45)[1]) == 2
    with pytest.raises(latentext.LatentextError, match="has 40 tokens and the model takes 30"):
        latentext.load(model).reconstruct("a " * 40)
    file.write_text("short\n" + "a " * 300)
    assert "line 2: 302 tokens" in command("encode", model, file, "-o", tmp_path / "z.npy")[0]
    assert "has 302 tokens and the encoder takes 256" in command("traverse", model, "a " * 300)[0]
    assert not (tmp_path / "z.npy").exists()


def test_encoding_holds_no_more_for_a_longer_file(command, model_folder, tmp_path):
    def peak(lines):
        (tmp_path / "in.txt").write_text(f"{FOX}\n" * lines)
        tracemalloc.start()
        command("encode", model_folder, tmp_path / "in.txt", "-o", tmp_path / "z.npy", "--overwrite")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert len(np.load(tmp_path / "z.npy")) == lines
        return most

    assert peak(3_000) * 1.3 > peak(12_000)


def test_a_files_name_is_no_sentence(command, model_folder):
    file = ROOT / "docs/examples/small.txt"
    for name, *rest in (["interpolate", FOX], ["traverse"], ["analogy", FOX, SEA], ["sample", "--near"]):
        assert "small.txt is a file" in command(name, model_folder, *rest, file)[0]
