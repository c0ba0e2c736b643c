import csv
import json
from dataclasses import replace

import pytest

from latentext.data.build.corpus import build_corpus, read_split
from latentext.data.catalog.corpora import CORPORA, Synset, read_explanations, read_synsets
from latentext.data.download.fetch import fetch
from latentext.data.settings import CorpusSettings, DataSettings
from latentext.errors import LatentextError
from latentext.report.tables.table1 import write_table1
from latentext.storage.files import read_record, write_text

PARTS = ("train", "validation", "test")


def splits(folder):
    return {part: read_split(folder / f"{part}.txt") for part in PARTS}


def build_own(folder, lines, **settings):
    write_text(folder / "own.txt", "\n".join(lines))
    build_corpus(CorpusSettings(path="own.txt", **settings), folder / "own.txt", folder)
    return splits(folder)


def build_dataset(folder, name, local):
    files = fetch(replace(CORPORA[name].dataset, sources=()), DataSettings(local=str(local)))
    files.write(folder / "dataset.json")
    build_corpus(CorpusSettings(dataset=name), folder / "dataset.json", folder)
    return files


def build_made_up(folder, name, contents):
    for file, text in contents.items():
        write_text(folder / CORPORA[name].dataset.folder / file, text)
    files = build_dataset(folder, name, folder)
    return files, {sentence for part in splits(folder).values() for sentence in part}


def test_splits_are_disjoint_shuffled_and_seeded(tmp_path):
    lines = [f"sentence {number}" for number in range(20)]
    repeated = [*lines, "SENTENCE  3", "sentence 1 9", "word " * 41]
    parts = build_own(tmp_path / "a", repeated)
    assert [len(parts[part]) for part in PARTS] == [16, 2, 2]
    assert sorted(line for part in parts.values() for line in part) == sorted(lines)
    assert parts["train"] != sorted(parts["train"], key=lines.index)
    assert parts == build_own(tmp_path / "b", repeated) != build_own(tmp_path / "c", repeated, seed=1)
    record = read_record(tmp_path / "a/corpus.json")
    assert record["dropped"] == {"duplicate": 2, "over 40 words": 1}
    assert (record["source"], record["mean_words"]) == ("own.txt, up to 40 words", 2)


def test_stated_sizes_are_exact_or_refused(tmp_path):
    assert [len(part) for part in build_own(tmp_path, "abcdefgh", test_size=5).values()] == [2, 1, 5]
    with pytest.raises(LatentextError, match="8 usable sentences"):
        build_own(tmp_path, "abcdefgh", test_size=7)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "exactly one"),
        ({"dataset": "wordnt"}, "did you mean 'wordnet'"),
        ({"dataset": "wordnet", "column": "a"}, "applies to a 'path'"),
        ({"path": "a", "min_words": 50}, "above max_words"),
        ({"path": "a", "encoding": "klingon"}, "unknown encoding"),
    ],
)
def test_bad_settings(values, message):
    with pytest.raises(LatentextError, match=message):
        CorpusSettings.parse(values)


def test_wordnet_glosses_lose_their_examples(tmp_path):
    glosses = [
        'many; plenty; "cats galore"; "food galore" - Anon  ',
        'a word (as in: "go")',
        'big: "a big dog"',
    ]
    lines = [f"00000001 00 s 02 galore(ip) 0 a_lot 1 000 | {gloss}" for gloss in glosses]
    files, sentences = build_made_up(tmp_path, "wordnet", {"data.adj": "\n".join(["  1 licence", *lines])})
    assert sentences == {"many; plenty", 'a word (as in: "go")', "big"}
    examples = ("cats galore", "food galore")
    assert next(read_synsets(files)) == Synset(("galore", "a lot"), "adjective", "many; plenty", examples)


def test_worldtree_rows_lose_their_notes(tmp_path):
    rows = "A\t[FILL] is\t[SKIP] DEP\t[SKIP] UID\t\nice\tis \t\t1\t\nold\tis\tyes\t2\nair\t\t\t3\nsun\tis"
    assert build_made_up(tmp_path, "worldtree", {"A.tsv": rows})[1] == {"ice is", "air", "sun is"}


def test_the_authors_split_is_kept(tmp_path):
    lists = {
        "explanations_tr.txt": "a & O\nb & O\nIce melts & O V",
        "explanations_te.txt": "ice melts & ARG1 V",
    }
    files, sentences = build_made_up(tmp_path, "worldtree-explanations", lists)
    assert (splits(tmp_path)["test"], sentences) == (["ice melts"], {"a", "b", "ice melts"})
    assert list(read_explanations(files, "test")) == [("ice melts", ("ARG1", "V"))]


def test_wiktionary_senses_lose_labels_markup_and_pointers(tmp_path):
    senses = [
        "(slang, (US)) A cat.",
        "H<sub>2</sub>O &amp; salt",
        "A form of rule.",
        "(rare) plural of x",
        "{{x}}",
    ]
    entry = {"etymologies": [{"partsOfSpeech": [{"senses": [{"sense": sense} for sense in senses]}]}]}
    _, sentences = build_made_up(tmp_path, "wiktionary", {"a/ab.json": json.dumps({"ab": entry})})
    assert sentences == {"A cat.", "H2O & salt", "A form of rule."}


def test_table1_sets_sizes_beside_the_papers(tmp_path):
    build_own(tmp_path / "mine", "abcd")
    build_made_up(
        tmp_path / "wiki", "wikipedia", {"eng_wikipedia_2016_3-sentences.txt": '1\t"a b\n2\tc\n3\td e f'}
    )
    write_table1(tmp_path / "table1.csv", [tmp_path / "mine/corpus.json", tmp_path / "wiki/corpus.json"])
    rows = {row["corpus"]: row for row in csv.DictReader((tmp_path / "table1.csv").read_text().splitlines())}
    assert {name: (row["sentences"], row["published_sentences"]) for name, row in rows.items()} == {
        "mine": ("4", ""),
        "wiki": ("3", "1500323"),
        "worldtree": ("", "11430"),
        "wordnet": ("", "93699"),
        "wiktionary": ("", "464243"),
    }
    assert "stand-in" in rows["wiki"]["source"] and "partial" in rows["wiki"]["source"]
    assert "not in the config" in rows["wordnet"]["notes"]
    assert "1,500,323" in (tmp_path / "table1.md").read_text()


@pytest.mark.parametrize(("name", "entries"), [("worldtree", 9727), ("worldtree-explanations", 15440)])
def test_every_entry_of_the_real_worldtree_is_accounted_for(tmp_path, real_data, name, entries):
    build_dataset(tmp_path, name, real_data)
    record = read_record(tmp_path / "corpus.json")
    assert record["sentences"] + sum(record["dropped"].values()) == entries
    assert not record["partial"]
