import codecs
import csv

import numpy as np
import pytest

import latentext
from latentext.align.uses.linked import Linked
from latentext.align.uses.terms import find_terms
from latentext.data.readers.segmenting import segment
from parallel_support import cipher

GOOD = [tuple(map(" ".join, pair)) for pair in cipher(300, 7).pairs]
FAULTS = {
    "mismatched": ("w1 w2 w3 w4", "tw7 tw8 tw9 tw10"),
    "truncated": ("w1 w2 w3 w4 w5 w6", "tw2 tw1"),
    "source truncated": ("w1 w2", "tw2 tw1 tw3 tw4 tw5 tw6"),
    "untranslated": ("=Please try it again", "=please try it again."),
    "empty": ("w1", "<b/>"),
    "too long": ("w1 " * 1001, "tw1"),
}


@pytest.mark.parametrize("good", [GOOD, GOOD[:5]], ids=["chosen cut-offs", "usual cut-offs"])
def test_each_fault_has_its_reason_and_good_pairs_stay(saved, good):
    verdicts = latentext.filter_pairs([*FAULTS.values(), *good], saved)
    assert [each.reason for each in verdicts] == [*FAULTS, *[None] * len(good)]


def test_a_copy_stays_if_it_has_nothing_to_translate(saved):
    kept, dropped = ["Acme", "user_id", "HTTP 404", "online"], ["Save", "footers", "保存します。"]
    pairs = [(each, each) for each in kept + dropped] + [("Save it online", "Online speichern")]
    verdicts = latentext.filter_pairs(pairs, saved)
    assert [
        pair[0] for pair, each in zip(pairs, verdicts, strict=True) if each.reason == "untranslated"
    ] == dropped


def test_two_files_keep_their_lines_and_nothing_is_replaced(command, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = [GOOD[0], FAULTS["untranslated"], GOOD[1]]
    for name, side in zip("ab", zip(*pairs, strict=True), strict=True):
        (tmp_path / name).write_text("".join(f"id{row}\t{each}\n" for row, each in enumerate(side)))
    arguments = ["filter", "a", "b", "--model", saved, "-o", "c", "-o", "d", "--dropped", "e"]
    assert "kept 2 of 3 pairs; dropped: 1 untranslated" in command(*arguments)[2]
    assert (tmp_path / "d").read_text() == f"id0\t{GOOD[0][1]}\nid2\t{GOOD[1][1]}\n"
    (row,) = csv.DictReader((tmp_path / "e").read_text().splitlines())
    assert (row["line"], row["reason"], row["source"]) == ("2", "untranslated", "'=Please try it again")
    assert "c exists" in command(*arguments)[0]
    assert "the input" in command(*arguments[:6], "a", "-o", "f", "--overwrite")[0]
    assert "-o once for each" in command(*arguments[:7])[0]


def test_a_glossary_has_whole_terms_and_no_function_words(command):
    terms = {"annual report": "jaarlijks rapport", "report": "rapport", "file": "bestand", "crew": "team"}
    verbs = {"Open": "Open", "Print": "Print", "Delete": "Verwijder"}
    pairs = [
        (f"{verb} the <b>{term}</b>.", f"{other} het {word}.")
        for verb, other in verbs.items()
        for term, word in terms.items()
    ]
    text = "".join(f"{one}\t{other}\n" for one, other in pairs * 5)
    rows = {row["term"]: row for row in csv.DictReader(command("glossary", "-", given=text.encode())[1])}
    assert {term: row["translation"] for term, row in rows.items()} == terms | verbs | {"annual": "jaarlijks"}
    assert (rows["report"]["count"], rows["report"]["term_count"]) == ("30", "30")
    assert (rows["file"]["example"], rows["file"]["example_translation"]) == (
        "Open the file.",
        "Open het bestand.",
    )


def test_a_glossary_file_is_one_that_excel_reads(command, tmp_path):
    terms = {"file": "Datei", "size": "Größe"}
    lines = [f"The {term}{mark}\tDie {word}{mark}\n" for term, word in terms.items() for mark in ".?!"]
    arguments, text = ("glossary", "-", "-o", path := tmp_path / "terms.csv"), "".join(lines * 5).encode()
    assert command(*arguments, given=text)[:2] == (0, [])
    assert path.read_bytes().startswith(codecs.BOM_UTF8 + b"term,")
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert {row["term"]: row["translation"] for row in rows} == terms
    assert "terms.csv exists" in command(*arguments, given=text)[0]


def test_terms_end_with_hyphenated_words_and_at_a_dash():
    sides = "the e-mail address - sign-in", "die E-Mail-Adresse - Anmeldung"
    links = np.zeros((9, 8))
    links[[1, 3, 4, 6, 8], [1, 3, 5, 7, 7]] = 1
    terms = find_terms([sides], [Linked(*map(segment, sides), links)], [{"the", "in"}, {"die"}], 4, 1)
    assert {each.term: each.translation for each in terms} == {
        "e-mail address": "E-Mail-Adresse",
        "address": "Adresse",
        "sign-in": "Anmeldung",
    }
