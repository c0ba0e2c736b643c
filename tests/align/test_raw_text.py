"""Text as people write it, and the files that they keep it in."""

import gzip
import html
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import latentext
from latentext.data.readers.segmenting import segment

PAIRS = [("w1 w2, w3.", "tw2 tw1, tw3."), ("w4 & w5", "")]
TMX = """<?xml version="1.0" encoding="{}"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-US"/><body>
<tu><tuv xml:lang="de-DE"><seg>tw2 tw1, tw3.</seg></tuv>{}
<tuv xml:lang="EN-us"><seg>w1 <bpt i="1">{{\\b </bpt>w2, w3<ept i="1">}}</ept>.</seg></tuv></tu>
<tu><tuv xml:lang="en-US"><seg>w4 &amp;
 w5</seg></tuv></tu></body></tmx>"""
FILES = {
    "a.tmx": TMX.format("utf-8", "").encode(),
    "region.tmx": TMX.format("utf-8", "").replace('srclang="en-US"', 'srclang="en"').encode(),
    "a.tmx.txt": b"w1 w2, w3.\ttw2 tw1, tw3.\nw4 & w5\t\n",
    "wide.tmx": TMX.format("utf-16", "").encode("utf-16"),
    "a.tmx.gz": gzip.compress(TMX.format("utf-8", "").encode()),
    "one.xlf": b"""<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file><body><group>
<trans-unit id="1"><source>w1<x id="1"/><g id="2">w2</g>, w3.</source><target>tw2 tw1, tw3.</target>
<alt-trans><target>no</target></alt-trans></trans-unit></group>
<trans-unit id="2"><source>w4 &amp; w5</source></trans-unit></body></file></xliff>""",
    "two.xliff": b"""<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0"><file id="f">
<unit id="1"><segment><source>w1 <pc id="1">w2</pc>, w3.</source><target>tw2 tw1, tw3.</target></segment>
</unit><unit id="2"><segment><source>w4 &amp; w5</source></segment></unit></file></xliff>""",
    "a.txt": b"w1 w2, w3. ||| tw2 tw1, tw3.\r\nw4 & w5 |||\r\n",
    "a.csv": b'id;de;en\n1;"tw2 tw1,\ntw3.";w1 w2, w3.\n2;;w4 & w5\n',
}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann's e-mail costs 3.5%.", "Ann ' s e - mail costs 3.5 % ."),
        ("😀 面包师卖面包。", "😀 面包师 卖 面包 。"),
        ("値を検索します", "値 を 検索 し ます"),
        ('<a href="x>y">caf&eacute;</a>&nbsp;{user.name} %1$s, 1 < 2', "café {user.name} %1$s , 1 < 2"),
    ],
)
def test_words(text, words):
    assert segment(text).words == words.split()


@given(st.lists(st.sampled_from([*"ab é\u0301😀.'<>&面包 ก\t", "&amp;", "<b>", "{0}"])).map("".join))
def test_each_span_holds_its_word(text):
    words, spans = segment(text)
    assert (
        words == [unicodedata.normalize("NFC", "".join(html.unescape(text[a:b]).split())) for a, b in spans]
        or "<b>" in text
    )
    assert [place for span in spans for place in span] == sorted(place for span in spans for place in span)


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_pairs_and_is_filtered_into_itself(name, tmp_path, command, saved):
    (path := tmp_path / name).write_bytes(FILES[name])
    columns = ("en", "de") if name == "a.csv" else None
    options = ["--model", saved, *(["--columns", *columns] if columns else [])]
    assert latentext.read_pairs(path, columns=columns) == PAIRS
    with pytest.warns(UserWarning, match="2: an empty side"):
        assert command("align", path, "--raw", *options)[1] == ["0-1 1-0 2-2 3-3 4-4", ""]
    kept = tmp_path / f"kept-{name}"
    assert command("filter", path, "-o", kept, "--cutoff", 0.2, *options)[0] == 0
    assert latentext.read_pairs(kept, columns=columns) == PAIRS[:1]
    assert kept.read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


def test_an_empty_row_of_a_table_keeps_its_place(tmp_path):
    (path := tmp_path / "a.csv").write_text("id,en,de\n1,w1,tw1\n2,,\n3,w3,tw3\n")
    assert latentext.read_pairs(path, columns=("en", "de")) == [("w1", "tw1"), ("", ""), ("w3", "tw3")]


def test_a_memory_of_three_languages_needs_two_named(tmp_path):
    (path := tmp_path / "a.tmx").write_text(TMX.format("utf-8", '<tuv xml:lang="fr"><seg>un</seg></tuv>'))
    with pytest.raises(latentext.LatentextError, match="has the languages de-de, fr, en-us; name two"):
        latentext.read_pairs(path)
    assert latentext.read_pairs(path, columns=("fr", "de"))[0] == ("un", "tw2 tw1, tw3.")
    path.write_bytes(FILES["a.tmx"].replace(b"de-DE", b"en-GB"))
    with pytest.raises(latentext.LatentextError, match="has the languages en-gb, en-us; name two"):
        latentext.read_pairs(path, columns=("en", "fr"))
    path.write_bytes(FILES["a.tmx"][:-20])
    with pytest.raises(latentext.LatentextError, match="not a complete XML file"):
        latentext.read_pairs(path)


def test_spans_count_the_characters_as_given(command, saved):
    source, target = "<b>w1</b>  w2. 😀", "tw2 tw1."
    (line,) = command(
        "align", "-", "--raw", "--json", "--model", saved, given=f"{source} ||| {target}".encode()
    )[1]
    (found,), printed = latentext.load_aligner(saved).details([(source, target)], raw=True), json.loads(line)
    assert found.spans[:3] == [((3, 5), (4, 7)), ((11, 13), (0, 3)), ((13, 14), (7, 8))]
    assert printed == json.loads(json.dumps({"source": source, "target": target} | found._asdict()))


def test_text_that_is_not_tokenised_is_refused(command):
    given = b"a , b . ||| ab , cd .\nab cd ||| Hello, world!\nab ||| Good night.\n"
    assert "line 2: the target is not tokenised, so 'Hello,'" in command("align", "-", given=given)[0]
    assert command("align", "-", "--tokenized", given=given)[0] == 0
    assert command("align", "-", "--tokenized", given="a b c ||| 面包师卖面包".encode())[0] == 0
    assert command("align", "-", given=b"Mr. Li , of Acme Inc. ||| Herr Li , von Acme Inc.\n")[0] == 0
    with pytest.raises(latentext.LatentextError, match=r"pair 1: the source is not tokenised.*raw=True"):
        latentext.train_aligner([("Good night.", "x")])
    assert latentext.train_aligner([(["night."], ["x"])]).align([(["night."], ["x"])]) == [[(0, 0)]]
