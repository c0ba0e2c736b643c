"""Parallel text as other aligners and spreadsheets save it, and text that is not split into words."""

import csv
from pathlib import Path

import pytest

import latentext
from latentext.data.build.pair_settings import PairSettings
from latentext.data.build.pairs import build_pair
from latentext.data.readers.parallel import read_pairs
from latentext.errors import LatentextError

CASES = Path(__file__).parents[1] / "cases/parallel"


@pytest.fixture
def read(tmp_path):
    def read(*texts, suffix=".txt"):
        paths = [tmp_path / f"{name}{suffix}" for name in "ab"[: len(texts)]]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return [tuple(map(" ".join, pair)) for pair in read_pairs(*paths)]

    return read


def test_an_id_and_a_tab_are_no_word(command):
    links = "\n".join(command("align", CASES / "numbered.en", CASES / "numbered.nl")[1]).encode()
    for gold in ("numbered.gold", "numbered-ids.gold"):
        assert command("score", "aer", CASES / gold, "-", given=links)[1][0] == "aer\t0.00"


@pytest.mark.parametrize(
    "texts",
    [
        ["0\ta b ||| c\n1\t1990 ||| 1990\n"],
        ["0\ta b ||| 0\tc\n1\t1990 ||| 1\t1990\n"],
        ["doc-1\ta b\tc\ndoc-2\t1990\t1990\n"],
        ["7\ta b\n8\t1990\n", "c\n1990\n"],
        ["en1\ta b\nen2\t1990\n", "nl1\tc\nnl2\t1990\n"],
        ["a b\t|||\tc\n1990\t|||\t1990\n"],
        ["a\tb ||| c\n1990 ||| 1990\n"],
        ["a b\tc\t\n1990\t1990\t\n"],
    ],
)
def test_every_layout_gives_the_same_words(read, texts):
    assert read(*texts) == [("a b", "c"), ("1990", "1990")]


def test_a_numbered_sentence_may_be_empty(read):
    assert read("1\t\tc\n2\ta\tb\n") == read("1\t\n2\ta\n", "1\tc\n2\tb\n") == [("", "c"), ("a", "b")]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a b ||| c\n0\td e ||| f\n"], "line 2: an id and tab"),
        (["0\ta b ||| c\nd e ||| f\n"], "line 2: no id and tab"),
        (["1\ta\n2\tb\n", "1\tc\n3\td\n"], "line 2: the target's id is 3"),
        (["1\ta b\t0.9\n", "c\n"], "line 1: a tab starts another column, '0.9'"),
        (["Genesis 1:1\tIn the beginning\n", "c\n"], "line 1: a tab starts another column"),
        (["0\tthe baker sells bread\n"], "line 1: the first column is an id"),
        (["a b\tc d\t0-0 1-1\n"], "line 1: 2 tabs"),
    ],
)
def test_columns_that_would_shift_the_links_are_refused(read, texts, message):
    with pytest.raises(LatentextError, match=message):
        read(*texts)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_spreadsheets_quotes_are_no_part_of_a_word(read, tmp_path, quoting):
    def saved(rows):
        with (tmp_path / "sheet").open("w", newline="") as file:
            csv.writer(file, delimiter="\t", quoting=quoting).writerows(rows)
        return (tmp_path / "sheet").read_text()

    pairs = [('he said " yes " , twice', "hij zei ja"), ('" no "', '" nee " !'), ('a 5" nail', '"')]
    assert read(saved(pairs)) == pairs
    assert read(*(saved([pair[side]] for pair in pairs) for side in (0, 1)), suffix=".tsv") == pairs
    assert read(saved([(' say " yes " ', "ja")])) == [('say " yes "', "ja")]


def test_quotation_marks_that_are_words_stay(read):
    pairs = [('" yes "', '" ja , " zei hij'), ('" open', 'dicht "')]
    assert read("".join(f"{source}\t{target}\n" for source, target in pairs), suffix=".tsv") == pairs


def test_text_without_spaces_is_refused_wherever_it_comes_in(command, tmp_path):
    path, cause = CASES / "unsegmented.txt", " 1: the target has no spaces between its words"
    for options in ([], ["--model", "fast_align"]):
        status, lines, _ = command("align", path, *options)
        assert f"unsegmented.txt, line{cause}" in status and not lines
    with pytest.raises(LatentextError, match=cause):
        build_pair(PairSettings(path="text"), [path], tmp_path, 0)
    with pytest.raises(LatentextError, match=cause):
        latentext.train_aligner(line.split("|||") for line in path.read_text("utf-8").splitlines())


@pytest.mark.parametrize(
    "words",
    [
        "孩子 喝 牛奶 。",
        "我 爱 你",
        "子供 は コンピューター を 使い ます 。",
        "เด็ก ดื่ม นม ทุก วัน",
        "ក្មេង ផឹក ទឹកដោះគោ",
    ],
)
def test_each_script_is_read_once_it_is_split(read, words):
    assert read(f"{words} ||| one two three") == [(words, "one two three")]
    with pytest.raises(LatentextError, match="the source has no spaces"):
        read(f"{words.replace(' ', '')} ||| one two three")


def test_a_long_name_or_a_stray_line_is_not_refused(read):
    assert len(read("china ||| 中华人民共和国\n" + "i love you ||| 我 爱 你\n" * 4)) == 5
    assert len(read("a b ||| 孩子喝牛奶。\n" + "a b ||| c d\n" * 200)) == 201


def test_a_spreadsheets_one_column_loses_its_quotes(read):
    assert read('"a ""b"", c"\n', '" d "\n') == [('a "b", c', '" d "')]


@pytest.mark.parametrize("text", ["1,the cat\n", "id;text\n", '"a, b",c\n'])
def test_columns_between_commas_are_refused(read, text):
    with pytest.raises(LatentextError, match="line 1: a comma or semicolon"):
        read(text, text, suffix=".csv")
    assert read('"a,b"\n', "1,000, c\n", suffix=".csv") == [("a,b", "1,000, c")]


def test_an_id_with_letters_is_no_sentence(read):
    with pytest.raises(LatentextError, match="the first column is an id"):
        read("s1\tthe cat\n")


@pytest.mark.parametrize("form", ["{}\r\n", "7\t{}", "<s snum=1> {} </s>"])
def test_python_reads_a_line_as_the_command_does(form):
    pairs = [("the cat", "le chat"), ("the dog", "le chien"), ("cat", "chat")]
    lines = [tuple(map(form.format, pair)) for pair in pairs]
    aligner = latentext.train_aligner(lines)
    assert aligner.details(lines) == latentext.train_aligner(pairs).details(pairs)
    with pytest.raises(LatentextError, match="makes one from files"):
        aligner.align(CASES / "numbered.en")
