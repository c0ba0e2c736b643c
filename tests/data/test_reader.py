import bz2
import csv
import gzip
import io
import json
import lzma
import sys
import tracemalloc
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentext.data.build.dictionary_files import dictionary_from_files
from latentext.data.build.sentence_filter import read_sentences
from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.data.readers.lines import read_lines, read_text
from latentext.data.readers.sentences import clean, read_columns, read_items
from latentext.data.readers.word_vectors import load_word_vectors
from latentext.data.settings import CorpusSettings, FileSettings
from latentext.errors import LatentextError

SENTENCES = ["The café opens, they say.", '"Hello," she said — it’s naïve.', "NA", "007", "€5; no more"]


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def zipped(content, *names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet(**columns):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), buffer)
    return buffer.getvalue()


ROWS = [["id", "Text"], *enumerate(SENTENCES)]
TEXT = "\n".join(SENTENCES)
CSV = table(ROWS)
JSONL = "\n".join(json.dumps({"id": 1, "text": sentence}) for sentence in SENTENCES)
SAME = {
    "plain.txt": TEXT,
    "mac.txt": TEXT.replace("\n", "\r"),
    "colours.txt": f"\x1b[32m{TEXT}\x1b[0m",
    "marked.txt": TEXT.encode("utf-8-sig"),
    "sheet.txt": table([["Review ID", "Text", "Stars"], *([*row, 2] for row in ROWS[1:])], "\t"),
    "titled-sheet.txt": "Reviews of May\n\n" + table([["Review ID", "Text"], *ROWS[1:]], "\t"),
    "commas.txt": table([["Review ID", "Text"], *ROWS[1:]]),
    "one-column.txt": table([["Text"], *([sentence] for sentence in SENTENCES)], "\t"),
    "plain.csv": CSV,
    "semicolons.csv": table(ROWS, ";"),
    "excel.csv": "sep=;\n" + table(ROWS, ";"),
    "title.csv": "Text\nExported on Monday, at noon\n\n" + CSV,
    "one-column.csv": "sentence\n" + TEXT,
    "no-header.csv": table([sentence] for sentence in SENTENCES),
    "quoted.tsv": table(ROWS, "\t"),
    "unquoted.tsv": "\n".join(f"{number}\t{text}" for number, text in ROWS),
    "plain.jsonl": JSONL,
    "no-suffix": JSONL,
    "a.csv.gz": gzip.compress(CSV.encode("utf-8-sig")),
    "a.jsonl.bz2": bz2.compress(JSONL.encode()),
    "a.txt.xz": lzma.compress(TEXT.encode()),
    "unpacked-by-a-browser.csv.gz": CSV,
    "gzip-by-another-name.csv": gzip.compress(CSV.encode()),
    "a.zip": zipped(CSV, "a.csv", "__MACOSX/._a.csv"),
    "a.parquet": parquet(id=range(5), text=SENTENCES),
    "a.parquet.gz": gzip.compress(parquet(anything=SENTENCES)),
}


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def texts(path, **settings):
    return [text for _, text in read_items(path, FileSettings(**settings))]


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_reads_the_same(save, name):
    assert texts(save(name, SAME[name])) == SENTENCES


@pytest.mark.parametrize(
    ("name", "column"), [("plain.txt", None), ("a.csv.gz", "text"), ("a.zip", None), ("a.parquet", None)]
)
def test_standard_input(monkeypatch, save, name, column):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(save(name, SAME[name]).read_bytes())))
    assert texts("-", column=column) == SENTENCES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,body\n1,a\n", "which of 'id', 'body'"),
        ("a.csv", "text,Sentence\na,b\n", "all fit"),
        ("a.csv", "review\ngood\n", "header or a sentence"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3: 3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quoted cell"),
        ("a.csv", "a,x\nb,x\nc,x\nd,x\ne,text\nf,x\n", "cannot tell"),
        ("a.jsonl", '{"id": 1}\n{"id": 2, "text": "a"}', "line 1: cannot tell"),
        ("a.jsonl", '{"text": "a"}\n{"id": 2}', "line 2: no column 'text'"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2: not JSON"),
        ("a.json", '[\n{"text": "a"}\n]', "line 1: a JSON array"),
        ("a.jsonl", '{"text": ["a"]}', "list or object"),
        ("a.jsonl", '{"text": "\\ud83d"}', "not valid Unicode"),
        ("a.txt", "ok\nПривет мир".encode("cp1251"), "line 2: not UTF-8"),
        ("a.txt", "1\tThe soup was cold.\n2\tIt was late.\n", "cannot tell.*give its number"),
        ("a.txt", "Review ID\tBody\n1\tThe soup was cold.\n", "which of 'Review ID', 'Body'"),
        ("a.tsv", "id\ttext\n1\ta\n2\tb\tc\n", "line 3: 3 cells"),
        ("a.txt", "é\n".encode() + "é".encode("cp1252"), "line 2: .*save it as UTF-8"),
        ("a.txt", f"{TEXT}\n".encode() * 999 + TEXT.encode("cp1252"), "line 4996: not UTF-8"),
        ("a.txt", TEXT.encode() + TEXT.encode("cp1252"), "save .* as UTF-8"),
        ("a.txt", b"%PDF-1.4\n", "PDF"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not UTF-8 text"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:10] + b"\xff" * 40, "damaged"),
        ("a.txt", "a\nb\0", "line 2: a NUL byte"),
        ("a.txt", "a" * 1_000_001, "1,000,000 characters"),
        ("a.txt.gz", gzip.compress(TEXT.encode())[:-12], "truncated"),
        ("a.parquet", SAME["a.parquet"][:-20], "truncated"),
        ("a.zip", zipped("a", "a.txt", "b.txt"), "2 files"),
        ("a.xlsx", zipped("a", "[Content_Types].xml"), "save it as CSV"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_an_ambiguous_or_damaged_file_is_named_with_the_cause(save, name, content, message):
    with pytest.raises(LatentextError, match=f"{name}.*{message}"):
        texts(save(name, content))


@pytest.mark.parametrize("encoding", ["mac-roman", "cp1252", "utf-16", "utf-16-be", "utf-32"])
def test_another_encoding_is_read_when_named_and_never_guessed(save, encoding):
    lines = ["We walked to the old town.", "The café was closed, so we went home again."]
    path, line = save("a.txt", "\n".join(lines).encode(encoding)), 1 if "utf" in encoding else 2
    assert texts(path, encoding=encoding) == lines
    with pytest.raises(LatentextError, match=rf"a\.txt, line {line}: .*not UTF-8 .*--encoding"):
        texts(path)


def test_bytes_outside_the_named_encoding_are_refused_at_their_line(save):
    with pytest.raises(LatentextError, match="line 5: not utf-16"):
        texts(save("a.txt", TEXT.encode("utf-16")[:-1]), encoding="utf-16")
    with pytest.raises(LatentextError, match="line 2: not cp1252"):
        texts(save("a.txt", b"a\n\x81"), encoding="cp1252")


@pytest.mark.parametrize(
    "text", ["Text, images and sound.\nAll is well.", "\tAn indented line\n\tand another", "a\tb\nc d\ne f"]
)
def test_prose_is_no_table(save, text):
    assert texts(save("a.txt", text)) == [" ".join(line.split()) for line in text.splitlines()]


def test_rows_without_a_header_may_have_extra_columns(save):
    rows = [["1", '"Go," he said.', "b"], ["2", '"Oh, no!', 'Yes!"', "x", "y"], ["3", '"Quoted."', "d", "x"]]
    path = save("a.csv", "\n".join(map("\t".join, [*rows, ["4", "e", "f"]])))
    assert [cells for _, cells in read_columns(path, ["1", "2", "3"])][:3] == [row[:3] for row in rows]


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_the_official_sts_benchmark_reads_as_ones_own_table(real_data, split):
    path = real_data / f"sts/stsbenchmark/sts-{split}.csv"
    rows = [line.split("\t")[4:7] for line in path.read_bytes().decode().split("\n") if line]
    assert [cells for _, cells in read_columns(path, ["5", "6", "7"])] == [
        list(map(clean, row)) for row in rows
    ]


def test_word_vectors_and_dictionaries_in_another_encoding(save):
    with pytest.raises(LatentextError, match=r"v\.txt, line 2: not UTF-8"):
        load_word_vectors(save("v.txt", "tea 1 2\ncafé 3 4\n".encode("cp1252")))
    items = [{"id": number, "gloss": f"café {number}", "sgns": [1]} for number in range(9)]
    path = save("a.json", json.dumps(items, ensure_ascii=False).encode("mac-roman"))
    settings = DictionarySettings(path="a.json", vectors=["sgns"], encoding="mac-roman")
    entries = dictionary_from_files(settings, {"train": path}, {}, "mine", 0).entries
    assert {entry.gloss for entry in entries} == {item["gloss"] for item in items}


def test_settings_resolve_ambiguity(save):
    assert texts(save("a.txt", "Привет мир".encode("cp1251")), encoding="cp1251") == ["Привет мир"]
    assert texts(save("a.tsv", "1\ta\n2\tb\n3\tc"), column=2) == ["a", "b", "c"]
    assert texts(save("a.csv", "id,text\n1,a"), format="text") == ["id,text", "1,a"]


def test_unbalanced_quotes_in_a_tsv_do_not_join_rows(save):
    assert texts(save("a.tsv", 'id\ttext\n1\t"a\n2\tb"\n3\t"c\n')) == ['"a', 'b"', '"c']


def test_items_keep_blanks_repeats_and_line_numbers(save):
    assert list(read_items(save("a.txt", "a\n\na\u2028b\na\n"))) == [(1, "a"), (2, ""), (3, "a b"), (4, "a")]
    assert list(read_items(save("a.csv", 'id,text\n1,"a\nb"\n\n2,c'))) == [(2, "a b"), (4, ""), (5, "c")]


def test_columns_come_as_written_in_the_order_asked(save):
    in_csv = save("a.csv", "Word A;Score\n007;1.50\n;\nNA;2")
    in_json = save("a.jsonl", '\n{"word_a": "007", "score": 1.50}\n\n{"score": 2, "word_a": "NA"}')
    for path in (in_csv, in_json):
        assert list(read_columns(path, ["score", "word_a"])) == [(2, ["1.50", "007"]), (4, ["2", "NA"])]


def test_sentences_count_what_is_dropped(save):
    path = save("a.txt", "a b\n\nA  B\nx\na b c d\nc d")
    sentences, dropped = read_sentences(path, CorpusSettings(path="a", min_words=2, max_words=3))
    assert list(sentences) == ["a b", "c d"]
    assert dropped == {"blank": 1, "duplicate": 1, "under 2 words": 1, "over 3 words": 1}


@given(st.lists(st.text('ab é",;\n|'), min_size=1), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, cells, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(table([["id", "text"], *enumerate(cells)], delimiter).encode())
    assert texts(path) == [" ".join(cell.split()) for cell in cells]


@given(st.text())
def test_cleaning_gives_one_stable_line(text):
    assert clean(clean(text)) == clean(text)
    assert len(clean(text).splitlines()) <= 1


def test_memory_does_not_grow_with_the_file(save):
    path = save("a.csv", "id,text\n" + f'1,"{"word, " * 100}"\n' * 5000)
    tracemalloc.start()
    count = sum(1 for _ in read_items(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 5000
    assert peak < path.stat().st_size / 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_whole_text_has_no_limit_on_its_lines(save, encoding):
    text = " ".join(SENTENCES * 20_000) + "\n"
    assert read_text(save("a.yaml", text.encode(encoding))) == text


@given(
    st.lists(st.text("ab é中", max_size=9)),
    st.integers(4080, 4100),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_lines_are_whole_wherever_a_block_ends(tmp_path_factory, lines, padding, end, encoding):
    path, lines = tmp_path_factory.getbasetemp() / "blocks.txt", ["x" * padding, *lines]
    path.write_bytes("".join(line + end for line in lines).encode(encoding))
    assert list(read_lines(path, encoding)) == list(enumerate(lines, 1))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,review,stars\n1,The soup was cold.,2\n2,Good bread.,5\n", "cannot tell which"),
        ("1;The soup, sadly, was cold.\n2;Good bread.\n3;Never again.\n", "cannot tell which"),
        (json.dumps(SENTENCES), "a JSON array"),
        (json.dumps([{"text": each} for each in SENTENCES], indent=1), "a JSON array"),
    ],
)
def test_a_table_without_its_suffix_is_not_read_as_sentences(save, content, message):
    with pytest.raises(LatentextError, match=message):
        texts(save("a.txt", content))


def test_prose_with_commas_and_brackets_is_no_table(save):
    prose = ['["sic"] it costs 1,000 euros', "cheap, he said", "well, well", "no , thanks"]
    assert texts(save("a.txt", "\n".join(prose))) == prose
