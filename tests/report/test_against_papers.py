"""published.yaml, cell by cell against the sources' text, where that lies beside the real data."""

import os
import re
from pathlib import Path

import pytest

from latentext.report.published import published

PAPERS = Path(os.environ.get("LATENTEXT_TEST_DATA") or "missing/data").absolute().parent / "papers"
pytestmark = pytest.mark.skipif(
    not (PAPERS / "llamavae.txt").exists(),
    reason="needs the papers' text in ../papers beside LATENTEXT_DATA",
)
PRINTED_ORDER = ["worldtree", "wordnet", "wikipedia", "wiktionary"]


def printed(file, start, end, separator="\t"):
    """The numbers of each line between two phrases. Of a pair such as accuracy/F1, the first."""
    text = (PAPERS / file).read_text(encoding="utf-8")
    lines = text[(first := text.index(start)) : text.index(end, first)].splitlines()
    cells = (
        [re.fullmatch(r" *(-?[\d.,]*\d)( ± [\d.]+|/[\d.]+)? *", cell) for cell in line.split(separator)]
        for line in lines
    )
    return [
        numbers for line in cells if (numbers := [float(cell[1].replace(",", "")) for cell in line if cell])
    ]


def numbers(row):
    return [value for value in row.values() if isinstance(value, float | int)]


@pytest.mark.parametrize(
    ("table", "start"),
    [
        ("table1", "Num sents."),
        ("table3", "Dataset\tSTS-B"),
        ("table4", "Properties\tSentLen"),
        ("table8", "Published in (Mickus"),
        ("table9", "Table 8: CODWOE"),
    ],
)
def test_tables_with_a_row_for_each_line(table, start):
    assert list(map(numbers, published(table))) == printed("llamavae.txt", start, f"Table {table[5:]}: ")


@pytest.mark.parametrize(
    ("table", "start"),
    [("table2", "Baseline\tbeta\tWorldTree\t\t"), ("table6", "Baseline\tbeta\tWorldTree\tWordnet")],
)
def test_tables_with_corpora_side_by_side(table, start):
    lines = {}
    for row in sorted(published(table), key=lambda row: PRINTED_ORDER.index(row["corpus"])):
        beta = [] if row["beta"] is None else [row["beta"]]
        lines.setdefault((row["model"], row["beta"]), beta).extend(numbers(row | {"beta": None}))
    assert list(lines.values()) == printed("llamavae.txt", start, f"Table {table[5:]}: ")


def test_the_slides_tables():
    def slides(start, end):
        return printed("embedalign-slides.txt", start, end, "|")

    aer = [row["aer"] for row in published("aer")]
    assert [aer[:2], aer[2:4], aer[6:8]] == slides("| Model | AER", "Lexical Substitution")[-3:]
    fractions = slides("| FASTALIGN", "| Model | MR")[-2:]
    assert fractions == [[round(each / 100, 2) for each in pair] for pair in (aer[4:6], aer[8:])]
    assert [[row["gap"]] for row in published("lexsub")] == slides("| Model | GAP", "Sentence Evaluation")[
        -6:
    ]

    text = (PAPERS / "embedalign-slides.txt").read_text(encoding="utf-8")
    headers = {
        tuple(re.findall(r"[\w-]+", line))[1:]
        for line in text.splitlines()
        if re.match(r"\| Model +\| MR", line)
    }
    lines = slides("| Model | MR", "We modify alignment")
    for row in published("senteval"):
        correlations = {task: row[task] and round(row[task] / 100, 4) for task in ("SICK-R", "STS14")}
        orders = [[value for task in header if (value := (row | correlations)[task])] for header in headers]
        assert any(order in lines for order in orders), row
