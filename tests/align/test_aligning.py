"""`latentext align`, `substitute` and their Python functions."""

import json

import numpy as np
import pytest

import latentext
from latentext.align.counts.aligner import fit_counts
from latentext.align.eflomal import eflomal_choices
from latentext.align.embedalign.folder import write_embedalign
from latentext.align.links import links_of
from latentext.align.settings import CountSettings
from latentext.data.readers.parallel import ParallelText, pair_line
from parallel_support import cipher, fit_small
from workflow_support import ROOT

GOLD = cipher(200)
LINES = [" ".join(f"{i}-{j}" for i, j in sorted(each.sure)) for each in GOLD.annotations]
TEXT = "".join(map(pair_line, GOLD.pairs))


@pytest.fixture(scope="module")
def neural(tmp_path_factory):
    folder = tmp_path_factory.mktemp("neural")
    write_embedalign(folder, fit_small(marks=("t", "u"), inference="bow"), {"x-t": "one", "x-u": "other"}, 0)
    return folder


@pytest.mark.parametrize(
    "options", [[], ["--reverse"], ["--symmetrize", "intersect"], ["--model", "diagonal"]]
)
def test_one_line_of_links_for_each_line(command, options):
    given = f"w1 ||| \n\n{TEXT}"
    with pytest.warns(UserWarning) as caught:
        status, lines, _ = command("align", "-", *options, given=given.encode())
    assert status == 0 and lines == ["", "", *LINES]
    assert [str(each.message)[:24] for each in caught] == ["line 1, 2: an empty side"]


def test_two_files_tabs_and_windows_files_give_the_same(command, tmp_path):
    for name, side in zip("st", zip(*GOLD.pairs, strict=True), strict=True):
        (tmp_path / name).write_text(
            "\r\n".join(" ".join(words).upper() for words in side), "utf-16", newline=""
        )
    assert command("align", tmp_path / "s", tmp_path / "t", "--encoding", "utf-16")[1] == LINES
    assert command("align", "-", given=TEXT.replace(" ||| ", "\t").encode())[1] == LINES


def test_fast_aligns_flags_and_stray_carriage_returns(command):
    given = TEXT.replace("\n", "\r\r\n").replace(" ", "\r", 1).encode()
    assert command("align", "-i", "-", "-d", "-o", "-v", given=given)[1] == LINES


def test_a_saved_aligner_aligns_new_text(command, tmp_path):
    assert command("align", "-", "--save", tmp_path / "mine", given=TEXT.encode())[1] == LINES
    given = b"w3 w9 new w4 ||| tw9 tw3 neu tw4\n"
    assert command("align", "-", "--model", tmp_path / "mine", given=given)[1] == ["0-1 1-0 2-2 3-3"]
    assert latentext.load_aligner(tmp_path / "mine").align([("W3 w9", ["tw9", "tw3"])], "union") == [
        [(0, 1), (1, 0)]
    ]

    (tmp_path / "mine/aligner.safetensors").write_bytes(b"cut")
    assert "missing or truncated" in command("align", "-", "--model", tmp_path / "mine", given=given)[0]
    (tmp_path / "mine/aligner.json").write_text('{"format_version": 99}')
    assert "upgrade latentext" in command("align", "-", "--model", tmp_path / "mine", given=given)[0]


def test_training_from_python():
    assert latentext.train_aligner(GOLD.pairs, "ibm2").align(GOLD.pairs[:1], "reverse") == [
        sorted(GOLD.annotations[0].sure)
    ]
    with pytest.raises(latentext.LatentextError, match="pair 1 is not a source and a target"):
        latentext.train_aligner(["a ||| b"])


@pytest.mark.parametrize(
    ("options", "given", "message"),
    [
        ([], "a ||| b\nc d\n", "standard input, line 2: 0 '|||'"),
        ([], "a ||| b ||| 0.5\n", "line 1: 2 '|||'"),
        pytest.param([], "a ||| b\n" + "a " * 1001 + "||| b\n", "line 2: over 1,000 words", id="long"),
        (["--model", "ibm"], "", "did you mean 'ibm"),
        (["--reverse", "--symmetrize", "union"], "", "leave --reverse out"),
        (["--save", ROOT / "tests"], "", "holds no aligner"),
        (["--encoding", "latin-99"], "", "unknown encoding"),
        ([ROOT / "LICENSE"], "a\n", "LICENSE, line 3: - has ended before it"),
    ],
)
def test_mistakes_get_one_line(command, options, given, message):
    status, lines, _ = command("align", "-", *options, given=given.encode())
    assert message in status and not lines


def test_embedalign_aligns_in_its_direction_and_languages(command, neural):
    given = b"w3 w9 w4 ||| uw9 uw3 uw4\n"
    assert command("align", "-", "--model", neural, "--pair", "x-u", given=given)[1] == ["0-1 1-0 2-2"]
    assert "name the pair: x-t or x-u" in command("align", "-", "--model", neural, given=given)[0]
    assert "one direction" in command("align", "-", "--model", neural, "--pair", "x-u", "-r", given=given)[0]


def test_substitutes(command, neural):
    status, lines, _ = command("substitute", neural, "w1 w2 w3", "W2", "w5", "w2", "w7", "--json")
    ranked = list(map(json.loads, lines))
    assert status == 0 and ranked[0] == {"word": "w2", "kl": 0} and 0 < ranked[1]["kl"] <= ranked[2]["kl"]
    assert len(command("substitute", neural, "w1 w2", "w2", "--by", "cosine")[1]) == 10
    assert "--occurrence" in command("substitute", neural, "w1 w1", "w1")[0]
    with pytest.raises(latentext.LatentextError, match="does not know zebra"):
        latentext.load_aligner(neural).substitutes("w1 w2", 0, ["zebra"])


def test_similarities_decide_between_unknown_words(tiny):
    similarity = {"model": "tiny", "layer": 1, "weight": 7, "neutral": -1}
    aligner = fit_counts(
        CountSettings(kind="ibm1", similarity=similarity), ParallelText.of(GOLD.pairs), "union"
    )
    aligner.backbone, aligner.device = tiny("bert"), "cpu"
    text = ParallelText.of(
        [([], []), (["one", "two", "three", "four", "five"], ["six", "seven", "eight", "nine"])]
    )
    cosines, choices = aligner.similarities.cosines(text, range(2))[1], aligner.choose(text, "union")
    assert cosines.shape == (4, 5) and np.abs(cosines).max() <= 1
    assert choices.forward.tolist() == cosines.argmax(axis=1).tolist()
    assert choices.reverse.tolist() == cosines.argmax(axis=0).tolist()


def test_eflomal_is_read_in_our_direction():
    pytest.importorskip("eflomal", reason="needs the eflomal extra")
    pairs = [(source, ["filler", *target]) for source, target in cipher(2000).pairs]
    choices = eflomal_choices(ParallelText.of(pairs), 10)
    links = links_of(ParallelText.of(pairs[-10:]), choices, "intersection").by_pair()
    assert sum((1, 1) in each and (0, 2) in each for each in links) >= 8
