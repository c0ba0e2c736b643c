import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentext.align.links import Choices, links_of
from latentext.data.build.pair_settings import GoldSettings
from latentext.data.build.pairs import build_gold, read_gold
from latentext.data.readers.links import read_links
from latentext.data.readers.parallel import ParallelText, read_pairs
from latentext.errors import LatentextError

GOLD = [({(0, 0), (1, 2)}, {(0, 0), (1, 2), (2, 1)}), (set(), set()), ({(1, 0)}, {(1, 0)})]


@pytest.fixture
def write(tmp_path):
    def to(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding, newline="")
        return tmp_path / name

    return to


@pytest.fixture
def answers(real_data):
    folder = real_data.parent / "reference" / "aer"
    if not folder.is_dir():
        pytest.skip("needs fast_align's links in reference/aer, beside the data folder")
    return folder


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.txt", "0-0 1-2 2?1\n\n1-0\n", {}),
        ("a.txt", "\ufeff0-0\t1-2  2p1 \r\n\r\n1-0\r\n\r\n", {}),
        ("a.txt", "0\t0-0 1-2 2?1\n1\t\n2\t1-0\n", {}),
        ("a.txt", "s1\t0-0 1-2 2?1\ns2\ns3\t1-0\n", {}),
        ("a.talp", "1-1 2-3 3p2\n\n2-1", {}),
        ("a.txt", "1-1 3-2 2p3\n\n1-2", {"base": 1, "reverse": True}),
        ("a.wa", "0001 1 1 S\n0001 2 3\n0001 3 2 P 0.5\n\n0003 2 1 S\n", {}),
        ("a.wa", "3 1 0 S\n1 0 0 S\n1 1 2 S\n1 2 1 P\n", {"base": 0}),
    ],
)
def test_formats_agree(write, name, text, options):
    assert read_links(write(name, text), sentences=3, **options).annotations() == GOLD


def test_position_0_is_null_only_when_the_base_says_so(write):
    path = write("a", "1 1 1 S\n1 0 2 S\n")
    with pytest.raises(LatentextError, match=r"line 2: .*NULL"):
        read_links(path)
    assert read_links(path, base=1).annotations() == [({(0, 0)}, {(0, 0)})]
    assert read_links(path, base=0).annotations() == [({(1, 1), (0, 2)},) * 2]


def test_files_in_opposite_directions_get_no_score_until_the_direction_is_stated(command, write):
    files = write("gold", "0-1 1-2\n" * 10), write("mine", "1-0 2-1\n" * 10)
    status, lines, _ = command("score", "aer", *files)
    assert "opposite directions" in status and not lines
    assert command("score", "aer", *files, "--reverse-gold")[1][0] == "aer\t0.00"
    assert command("score", "aer", *files, "--no-reverse-gold")[1][0] == "aer\t100.00"


def test_one_gold_link_outside_its_sentence_is_refused(command, write, tmp_path):
    text, gold = write("text", "a ||| b\nc ||| d\n"), write("gold", "0-0\n0-0 0-1\n")
    assert "gold, line 2" in command("score", "aer", gold, write("mine", "0-0\n0-0\n"), "--text", text)[0]
    with pytest.raises(LatentextError, match="gold, line 2"):
        build_gold(GoldSettings(path="text", links="gold"), [text, gold], tmp_path / "gold.json")


def test_each_file_of_links_has_its_own_encoding(command, write, tmp_path):
    gold, mine = write("gold", "0-0\n"), write("mine", "0-0\n", "utf-16")  # as PowerShell's > writes it
    assert "--predicted-encoding" in command("score", "aer", gold, mine)[0]
    assert command("score", "aer", gold, mine, "--predicted-encoding", "utf-16")[1][0] == "aer\t0.00"
    assert command("score", "aer", mine, gold, "--gold-encoding", "utf-16")[1][0] == "aer\t0.00"
    assert command("atools", "-c", "invert", "-i", mine, "--encoding", "utf-16")[1] == ["0-0"]
    settings = GoldSettings(path="text", links="mine", links_encoding="utf-16")
    build_gold(settings, [write("text", "é ||| b\n"), mine], tmp_path / "gold.json")
    assert read_gold(tmp_path / "gold.json")["test"].annotations[0].sure == {(0, 0)}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a", "0-0\n0-0 1_1\n", "line 2: '1_1' is not a link"),
        ("a", "1\t0-0\n10\t0-0\n2\t0-0\n", "line 3: the id 2 follows 10"),
        ("a", "0-0\n1_1\t0-0\n", "line 2: an id and tab"),
        ("a", "1 1 1 S\n1 1\n", "line 2: .* is not a NAACL link"),
        ("a.talp", "1-1\n0-1\n", "line 2: position 0"),
        ("a", "1-1 2-2\n" * 10, "seems to count from 1"),
    ],
)
def test_bad_links_name_their_line(write, name, text, message):
    with pytest.raises(LatentextError, match=message):
        read_links(write(name, text))


def test_the_score_command(command, write):
    gold, text = write("gold", "0-0 1-2 2?1\n\n1-0\n"), write("text", "a b c ||| d e f\na ||| b\na b ||| c\n")
    status, lines, _ = command(
        "score", "aer", gold, write("mine", "0-0 2-1 2-2\n\n\n"), "--json", "--text", text
    )
    found = json.loads(lines[0])
    assert status == 0 and found["pairs"] == 3
    assert [found[name] for name in ("aer", "precision", "recall")] == pytest.approx([50, 200 / 3, 100 / 3])
    assert command("score", "aer", gold, "-", given=b"\n\n\n")[1] == [
        "aer\t100.00",
        "precision\tundefined",
        "recall\t0.00",
    ]
    assert "mine ends after sentence pair 2" in command("score", "aer", gold, write("mine", "0-0\n0-0\n"))[0]
    assert "mine, line 3: " in command("score", "aer", gold, write("mine", "0-0\n\n0-1\n"), "--text", text)[0]


def test_a_pair_without_naacl_links_shifts_nothing_and_the_gold_comes_first(command, write):
    gold = write("gold", "1 1 1 S\n3 2 2 P\n")
    assert "ends after sentence pair 2" in command("score", "aer", gold, write("mine", "0-0\n1-1\n"))[0]
    assert command("score", "aer", gold, write("mine", "0-0\n\n1-1\n\n"))[1][0] == "aer\t0.00"
    assert "name the gold file first" in command("score", "aer", write("mine", "0-0\n\n1-1\n"), gold)[0]
    assert len(read_links(write("trial", "1001 1 1\n1004 1 1\n")).sentences) == 2


def test_the_official_scorers_values(command, real_data, answers):
    rows = list(csv.DictReader((answers / "expected.tsv").open(), delimiter="\t"))
    assert len(rows) == 4
    for row in rows:
        gold = real_data / "hansards/answers/test.wa.nonullalign"
        found = json.loads(command("score", "aer", gold, answers / row.pop("file"), "--json")[1][0])
        for name, value in row.items():
            assert found[name] == (
                pytest.approx(100 * float(value), abs=1e-4) if "." in value else int(value)
            )


@pytest.mark.parametrize(("direction", "name"), [("intersection", "intersect"), ("grow-diag-final-and",) * 2])
def test_symmetrising_equals_atools(real_data, answers, direction, name):
    def links(name):
        return [
            sorted(each.sure) for each in read_links(answers / f"fast_align.{name}.pharaoh").annotations()
        ]

    pairs = read_pairs(real_data / "hansards/test/test.e", real_data / "hansards/test/test.f", "latin-1")
    text = ParallelText.of(pairs)
    forward, reverse = (np.full(len(side.tokens), -1) for side in text.swapped())
    for row, (ahead, back) in enumerate(zip(links("forward"), links("reverse"), strict=True)):
        for i, j in ahead:
            forward[text.target.offsets[row] + j] = i
        for i, j in back:
            reverse[text.source.offsets[row] + i] = j
    assert links_of(text, Choices(forward, reverse), direction).by_pair() == links(name)


@given(st.data(), st.integers(1, 6), st.integers(1, 6))
def test_symmetrised_links_lie_between_intersection_and_union(data, m, n):
    forward = data.draw(st.lists(st.integers(-1, m - 1), min_size=n, max_size=n))
    reverse = data.draw(st.lists(st.integers(-1, n - 1), min_size=m, max_size=m))
    ahead, back = (
        {(i, j) for j, i in enumerate(forward) if i >= 0},
        {(i, j) for i, j in enumerate(reverse) if j >= 0},
    )
    text, choices = ParallelText.of([(["a"] * m, ["b"] * n)]), Choices(np.array(forward), np.array(reverse))

    def links(direction):
        return set(links_of(text, choices, direction).by_pair()[0])

    assert [links(each) for each in ("forward", "reverse", "intersection", "union")] == [
        ahead,
        back,
        ahead & back,
        ahead | back,
    ]
    grown = links("grow-diag-final-and")
    assert ahead & back <= grown <= ahead | back
    assert all(any(i == k or j == other for k, other in grown) for i, j in ahead | back)
