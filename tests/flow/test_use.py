import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import latentext
from training_support import SENTENCES, WORDS
from workflow_support import ROOT


def test_words_to_definitions_and_back(flow_folder):
    flow = latentext.load_flow(flow_folder)
    assert flow.define(WORDS) == SENTENCES and flow.define("choir") == SENTENCES[2]
    assert [found[0][0] for found in flow.lookup(SENTENCES, count=2)] == WORDS
    assert flow.define_vectors(flow.vectors(SENTENCES[1])) == SENTENCES[1]
    assert flow.define([]) == flow.lookup([]) == []


def test_commands(command, flow_folder, tmp_path):
    assert command("define", flow_folder, "sea", "fox")[:2] == (0, [SENTENCES[1], SENTENCES[0]])
    assert command("lookup", flow_folder, SENTENCES[1], "-n", 1)[1] == ["sea\t1.000"]
    np.save(tmp_path / "words.npy", latentext.load_flow(flow_folder).vectors(SENTENCES))
    assert command("define", flow_folder, "--vectors", tmp_path / "words.npy")[1] == SENTENCES


def test_submissions_in_both_tracks(command, flow_folder, tmp_path):
    def submit(track, key, values):
        given = [{"id": f"en.{track}.{row}", key: value} for row, value in enumerate(values, start=1)]
        (tmp_path / "test.json").write_text(json.dumps(given))
        assert command("submit", flow_folder, tmp_path / "test.json", "-o", tmp_path / track)[0] == 0
        return json.loads((tmp_path / track).read_text())

    vectors = [item["sgns"] for item in submit("revdict", "gloss", SENTENCES)]
    expected = [{"id": f"en.defmod.{row}", "gloss": gloss} for row, gloss in enumerate(SENTENCES, start=1)]
    assert submit("defmod", "sgns", vectors) == expected


def test_bad_input_gets_one_line(command, flow_folder, tmp_path):
    assert (
        "'foxx' is not among this flow's 4 words; did you mean 'fox'?"
        in command("define", flow_folder, "foxx")[0]
    )
    for vectors, message in [
        (np.ones((2, 5)), "of 5 numbers; this flow takes 6"),
        (np.full(6, np.nan), "NaN"),
    ]:
        np.save(tmp_path / "words.npy", vectors)
        assert message in command("define", flow_folder, "--vectors", tmp_path / "words.npy")[0]
    assert "has no flow.json" in command("lookup", tmp_path, "a b")[0]
    alone = shutil.copytree(flow_folder, tmp_path / "alone")
    assert "copy the two together" in command("define", alone, "fox")[0]
    (alone / "flow.safetensors").write_bytes(b"")
    assert "missing or truncated" in command("define", alone, "fox")[0]


@pytest.mark.parametrize(
    "folder", [path.parent for path in sorted((ROOT / "tests/stored").rglob("flow.json"))]
)
def test_stored_flows_still_give_what_they_gave(folder):
    expected, flow = json.loads((folder / "expected.json").read_text()), latentext.load_flow(folder)
    np.testing.assert_allclose(flow.vectors(expected["sentences"]), expected["vectors"], atol=1e-3)
    assert flow.define(flow.words) == expected["definitions"]


def test_a_blank_definition_stays_blank(flow_folder):
    flow, given = latentext.load_flow(flow_folder), ["", SENTENCES[0], " \t"]
    assert flow.define_vectors(flow.vectors(iter(given))) == ["", SENTENCES[0], ""]
    assert flow.define_vectors(flow.vectors(" ")) == ""
    assert [[word for word, _ in found] for found in flow.lookup(given, 1)] == [[], [WORDS[0]], []]


def test_a_file_of_vectors_is_defined_in_parts(command, flow_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("latentext.api.flow.ROWS_AT_ONCE", 3)
    vectors = latentext.load_flow(flow_folder).vectors(SENTENCES * 2)
    np.save(tmp_path / "words.npy", vectors)
    assert command("define", flow_folder, "--vectors", tmp_path / "words.npy")[1] == SENTENCES * 2
    vectors[6, 0] = np.inf
    np.save(tmp_path / "words.npy", vectors)
    status, lines, _ = command("define", flow_folder, "--vectors", tmp_path / "words.npy")
    assert "word vector 7 " in status and not lines


def test_a_huge_count_gives_every_word(command, flow_folder):
    assert len(command("lookup", flow_folder, SENTENCES[1], "-n", 10**9)[1]) == len(WORDS)


def test_threads_share_one_flow(flow_folder):
    def use(flow, number):
        return flow.define(WORDS[number % 4], temperature=2, seed=number), flow.lookup(SENTENCES[number % 4])

    alone, shared = latentext.load_flow(flow_folder), latentext.load_flow(flow_folder)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(use, [shared] * 24, range(24))) == [use(alone, number) for number in range(24)]
