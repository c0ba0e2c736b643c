"""fast_align's and atools' command lines, against what those programs printed."""

import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

import latentext

GOLDEN = json.loads((Path(__file__).parents[1] / "golden/fast_align.json").read_text())
TEXT = "\n".join(GOLDEN["text"]).encode()


def assert_same_lines(found, wanted):
    (links, scores), (wanted_links, wanted_scores) = (
        zip(*(line.rsplit("|||", 1) for line in lines), strict=True) for lines in (found, wanted)
    )
    assert links == wanted_links
    assert list(map(float, scores)) == pytest.approx(list(map(float, wanted_scores)), abs=1e-3)


def probabilities(table):
    return {tuple(line.split("\t")[:2]): float(line.split("\t")[2]) for line in table.splitlines()}


@pytest.mark.parametrize("flags", GOLDEN["fast_align"])
def test_links_scores_tables_and_forced_alignment(command, tmp_path, flags):
    wanted, table = GOLDEN["fast_align"][flags], tmp_path / "table"
    status, lines, errors = command("align", "-i", "-", "-s", "-p", table, *flags.split(), given=TEXT)
    assert status == 0 and all(line in errors for line in wanted["said"])
    assert_same_lines(lines, wanted["lines"])
    assert probabilities(table.read_text()) == pytest.approx(probabilities(wanted["table"]), abs=1e-3)
    table.write_text(wanted["table"])
    forced = command("align", "-i", "-", "-f", table, "-m", 1.2, *flags.split(), given=TEXT)[1]
    assert_same_lines(forced[:4], wanted["forced"])


def test_long_and_joined_flags(command):
    wanted = [line.split(" |||")[0] for line in GOLDEN["fast_align"]["-d -o -v"]["lines"]]
    long = ["--input", "-", "--favor_diagonal", "--optimize_tension", "--variational_bayes", "--iterations=5"]
    assert command("align", *long, "-b", 9, given=TEXT)[1] == wanted
    assert command("align", "-", "-dov", "--model", "fast_align", given=TEXT)[1] == wanted


def test_a_pair_without_words_fails_any_filter(command):
    with pytest.warns(UserWarning, match="line 1: an empty side"):
        assert command("align", "-i", "-", "-s", given=b"a ||| \n" + TEXT)[1][0] == " ||| -inf"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-I", 10**9], "iterations: input should be less than or equal to 10000"),
        (["-q", 1], "p0"),
        (["-s", "--model", "joint-hmm"], "--table and --scores stand for -p and -s"),
        (["-N", "--symmetrize", "union"], "leave one out"),
        (["-f", __file__], "line 1: this is not 'SOURCE TARGET LOG-PROBABILITY'"),
        (["-p", "."], "is a folder or the input"),
    ],
)
def test_mistakes_get_one_line(command, options, message):
    status, lines, _ = command("align", "-i", "-", *options, given=TEXT)
    assert message in status and not lines


@pytest.fixture
def link_files(tmp_path):
    for name, lines in zip("ab", GOLDEN["links"], strict=True):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
    return tmp_path / "a", tmp_path / "b"


@pytest.mark.parametrize("name", GOLDEN["atools"])
def test_atools(command, link_files, name):
    second = [] if name in ("convert", "invert", "display") else ["-j", link_files[1]]
    assert (
        command("atools", "-i", link_files[0], *second, "-c", name)[1] == GOLDEN["atools"][name].splitlines()
    )


def parsed(lines):
    return [[tuple(map(int, link.split("-"))) for link in line.split()] for line in lines]


def test_symmetrising_in_python_and_from_alternating_lines(command):
    wanted = GOLDEN["atools"]["grow-diag-final"].splitlines()
    assert latentext.symmetrize(*map(parsed, GOLDEN["links"]), "grow-diag-final") == parsed(wanted)
    given = "".join(
        f"a ||| b ||| {one} ||| -3.5\n{other}\n" for one, other in zip(*GOLDEN["links"], strict=True)
    )
    assert command("atools", "-i", "-", "-j", "-", "-c", "grow-diag-final", given=given.encode())[1] == wanted
    for wrong in ([[(0, -1)]], [[3]], [[], []]):
        with pytest.raises(latentext.LatentextError, match=r"is not a link|make them equal"):
            latentext.symmetrize(wrong, [[]])


def test_atools_refuses_files_that_do_not_match(command, link_files):
    options = ["atools", "-i", link_files[0], "-j", "-", "-c", "union"]
    assert "- ends before pair 2" in command(*options, given=b"0-0\n")[0]
    assert "line 1: '0-99999999999' is not a link" in command(*options, given=b"0-99999999999\n")[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "question", "answer"),
    [
        ("align -i - -f table", "été ||| summer\n", "été ||| summer ||| 0-0 ||| "),
        ("atools -i - -j - -c union", "0-0\n1-1\n", "0-0 1-1\n"),
    ],
)
def test_each_line_is_answered_before_the_next_comes(tmp_path, arguments, question, answer):
    (tmp_path / "table").write_text("été\tsummer\t-0.1\n", encoding="utf-8")
    program = [sys.executable, "-m", "latentext.cli", *arguments.split()]
    environment = os.environ | {"PYTHONPATH": str(Path(latentext.__file__).parents[1])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(program, cwd=tmp_path, env=environment, encoding="utf-8", **pipes) as process:
        for _ in range(2):
            print(question, end="", file=process.stdin, flush=True)
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline().startswith(answer)
