"""Tags, placeholders and labels, carried into a translation."""

import json
import re
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import latentext
from latentext.align.uses.linked import Linked
from latentext.align.uses.tags import TaggedPair


def tagged(source, translation, links):
    """`links` are written as `0-1 2-3:0.5`."""
    pair = TaggedPair(source, translation, "here", True)
    words = pair.words()
    confidences = np.zeros([len(side.words) for side in words])
    for i, j, value in re.findall(r"(\d+)-(\d+):?([\d.]*)", links):
        confidences[int(i), int(j)] = float(value or 1)
    return pair.tagged(Linked(*words, confidences))


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ('<b>w1</b> <a href="x?a=1&amp;b">w2</a> w3.', '<a href="x?a=1&amp;b">tw2</a> <b>tw1</b> tw3.'),
        ("w1 w2 <i>w3 <b>w4</b></i>, w5", "tw2 tw1 <i>tw3 <b>tw4</b></i>, tw5"),
        ("<p>w1 w2<br>w3</p><!-- x -->", "<p>tw2 tw1<br> tw3</p><!-- x -->"),
        ("w1 w2 <b>{name}</b>, w3", "tw2 tw1 <b>{name}</b>, tw3"),
        ("w1 w2 %s w3", "tw2 tw1 %s tw3"),
        (
            '<bpt i="1">&lt;b&gt;</bpt>w1<ept i="1">&lt;/b&gt;</ept> w2',
            'tw2 <bpt i="1">&lt;b&gt;</bpt>tw1<ept i="1">&lt;/b&gt;</ept>',
        ),
        ('<bx id="1"/>w1 w2 w3', '<bx id="1"/>tw2 tw1 tw3'),
    ],
)
def test_tags_follow_their_words(saved, source, wanted):
    translation = re.sub(r"<(bpt|ept).*?</\1>|<[^>]*>|{name}|%s", "", wanted)
    assert latentext.project([(source, translation)], saved) == [wanted]


@pytest.mark.parametrize(
    ("source", "wanted", "links"),
    [
        ("<b>Parliament</b> votes", "Das <b>Parlament</b> stimmt", "0-0:0.6 0-1 1-2"),
        ("<b>Email</b> it", "<b>E-Mail</b> es", "0-0:0.6 0-1:0.5 0-2 1-3"),
        ("Click <b>Save</b>", "<b>[保存]</b> を", "0-3 1-1"),
        ("See [<b>Save</b>]", "[<b>保存</b>] を", "1-0 2-1 3-2"),
        ("Use <b>Next</b>", "Mit <b>Next</b> (Weiter)", "0-0 1-1 1-3:0.8"),
        ("H<sub>2</sub>O boils", "H<sub>2</sub>O kocht", "0-0 1-0 2-0 3-1"),
        ("<b>Go</b><i>Now</i>", "<b>Geh</b><i>Jetzt</i>", "0-0 1-1"),
        ("A: <b>Guests wait.</b>", "A: <b>Die Gäste warten.</b>", "0-0 1-1 2-3 3-4 4-5"),
        ("Hi <ph>&lt;br/&gt;</ph>you", "Hallo <ph>&lt;br/&gt;</ph>du", "0-0 1-1"),
        ("Hi <ph>you</ph>", "Hallo <ph>du</ph>", "0-0 1-1"),
        ("<b>{n}</b> for {language}", "Für {Sprache} <b>{n}</b>", "0-2 1-0 2-1"),
    ],
)
def test_edges(source, wanted, links):
    assert tagged(source, re.sub("<[^>]*>|&lt;br/&gt;", "", wanted), links) == wanted


TEXTS = st.lists(st.sampled_from([*"aB .,[]()é\u0301面😀", "word ", "&amp;", "  "]), max_size=8).map("".join)
SEGMENTS = st.recursive(
    TEXTS | st.sampled_from(["<x/>", "{0}", "<!--c-->"]),
    lambda inner: (
        st.lists(inner, max_size=4).map("".join)
        | inner.map("<b>{}</b>".format)
        | inner.map('<i a=">">{}</i>'.format)
    ),
)


@settings(max_examples=400)
@given(
    SEGMENTS, st.lists(TEXTS | st.sampled_from(["&", "&no;", "< ", "]]>"])).map("".join), st.integers(0, 99)
)
def test_any_links_give_well_formed_output_with_each_tag_once_and_the_same_text(source, translation, seed):
    pair, random = TaggedPair(source, translation, "here", True), np.random.default_rng(seed)
    shape = [len(side.words) for side in pair.words()]
    output = pair.tagged(Linked(*pair.words(), random.random(shape) * (random.random(shape) < 0.3)))
    before, after = (ElementTree.fromstring(f"<r>{each}</r>") for each in (source, output))
    assert "".join(after.itertext()).replace("{0}", "") == translation.replace("&amp;", "&")

    def shape_of(element):
        return element.tag, sorted(map(shape_of, element))

    assert shape_of(before) == shape_of(after)
    assert all(source.count(each) == output.count(each) for each in ("{0}", "<!--c-->"))


def test_only_markup_is_escaped_and_nothing_is_lost(saved):
    assert latentext.project([("w1 {0}", "tw1 & {0}")], saved) == ["tw1 & {0}"]
    with pytest.warns(UserWarning, match="segment 2: a tag is left empty"):
        found = latentext.project([("w1", "tw1 & <Enter>"), ("w1 <b>w2</b>", "")], saved)
    assert found == ["tw1 &amp; &lt;Enter>", "<b></b>"]
    with pytest.warns(UserWarning, match="segment 1: a placeholder may need a space"):
        assert latentext.project([("w1 w2 w3 {0} w4", "tw2 tw1 tw3 tw4")], saved) == ["tw2 tw1 tw3 {0}tw4"]
    with pytest.warns(UserWarning, match="segment 1: a placeholder may need a space"):
        latentext.project([("w1 w2 w3 <b>{0}</b> w4", "tw2 tw1 tw3 tw4")], saved)
    assert latentext.project([("w1 &own;", "&own;&nbsp;F&E;")], saved) == ["&own;&nbsp;F&amp;E;"]


@pytest.mark.parametrize(
    ("pair", "message"),
    [({"en": "w1", "de": "tw1"}, "pair 1 is not a source"), (("w1", "tw1 \ud83d"), "pair 1 is not valid")],
)
def test_what_is_no_pair_of_texts_is_refused(saved, pair, message):
    for use in (latentext.project, latentext.filter_pairs, latentext.glossary):
        with pytest.raises(latentext.LatentextError, match=message):
            use([pair], saved)
    with pytest.raises(latentext.LatentextError, match=message):
        latentext.project_labels([pair], [[]], saved)


@pytest.fixture
def project(command, saved, tmp_path):
    def call(source, translation, *options):
        (tmp_path / "source").write_text(source)
        return command(
            "project", tmp_path / "source", "-", "--model", saved, *options, given=translation.encode()
        )[:2]

    return call


@pytest.mark.parametrize(
    "translation",
    [
        "tw2 tw1 tw3 tw4.\ntw5\n\n",
        "tw2\ntw1\ntw3\ntw4\n.\n\ntw5\n",
        "tw2 O\ntw1 O\ntw3 O\ntw4 O\n. O\n\ntw5 O",
    ],
)
@pytest.mark.parametrize("tags", ["B-A O B-B I-B", "I-A O I-B I-B", "S-A O B-B E-B"])
def test_conll(project, translation, tags):
    rows = "".join(f"w{number} NN {tag}\n" for number, tag in enumerate(tags.split(), start=1))
    source = f"-DOCSTART- -X- O\n\n# id = 1\n{rows}. . O\n\nw5 NN O\n"
    assert project(source, translation) == (
        0,
        ["tw2\tO", "tw1\tB-A", "tw3\tB-B", "tw4\tI-B", ".\tO", "", "tw5\tO", ""],
    )


@pytest.mark.parametrize("sentences", [1, 2])
def test_a_chinese_line_is_a_sentence_and_not_a_word(project, sentences):
    lines = project("w1 O\nw2 O\n\n" * sentences, "面包师卖面包\n" * sentences)[1]
    assert lines == ["面包师\tO", "卖\tO", "面包\tO", ""] * sentences


def test_a_source_with_nothing_to_carry_is_not_passed_over(project, command):
    with pytest.warns(UserWarning, match="has no tag or placeholder"):
        assert project("w1 PER\n", "tw1\n") == (0, ["tw1"])
    assert "reads no TMX or XLIFF" in command("project", "a.xlf", "-")[0]


def test_json_moves_every_list_of_spans_with_their_other_fields(project):
    span = {"start": 0, "end": 2, "label": "A", "id": "Q1", "text": "w1"}
    record = {"text": "w1 w2 w3", "spans": [], "labels": ["news"]}
    source = record | {"entities": [span | {"token_start": 0}], "label": [[6, 8, "B"]]}
    (line,) = project(json.dumps(source), "tw2 tw1 tw3")[1]
    assert json.loads(line) == record | {
        "text": "tw2 tw1 tw3",
        "entities": [span | {"start": 4, "end": 7, "text": "tw1"}],
        "label": [[8, 11, "B"]],
    }


def test_json_keeps_its_shape_and_nested_spans(project):
    objects = {"id": 7, "text": "w1 w2 w3", "spans": [{"start": 0, "end": 2, "label": "A"}]}
    (line,) = project(json.dumps(objects), '{"text": "tw2 tw1 tw3"}')[1]
    assert json.loads(line) == {
        "id": 7,
        "text": "tw2 tw1 tw3",
        "spans": [{"start": 4, "end": 7, "label": "A"}],
    }
    (line,) = project('{"text": "w1 w2 w3", "label": [[0, 5, "A"], [3, 5, "B"]]}', "tw2 tw1 tw3")[1]
    assert json.loads(line)["label"] == [[0, 3, "B"], [0, 7, "A"]]


def test_a_label_without_a_translation_is_left_out(saved):
    pairs = [(["w1", "w2", "w3", "w9"], "tw2 tw1 tw3")]
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert latentext.project_labels(pairs, [[(0, 1, "A"), (3, 4, "B")]], saved) == [[(4, 7, "A")]]
    assert "segment 1: a label is left out" in str(caught[0].message)


@pytest.mark.parametrize(
    ("source", "translation", "message"),
    [
        ("w1\n<b>w1\n", "a\nb\n", "segment 2: <b> is never closed"),
        ("<b><i>w1</b></i>", "a", "</b> closes no tag that is open there"),
        ("<b>w1</b>", "<b>a</b>", "the translation already has <b>"),
        ("w1\nw2\n", "a\n", "has 2 segments and standard input has 1"),
        ("w1 O\nw2 O\nw3 PER\n", "a b c", "line 3: 'PER' is not a tag"),
        ('{"text": "w1", "spans": [[0, 9, "A"]]}', "a", "line 1: [0, 9, 'A'] is not a span"),
        ('{"text": "w1"}', "a", "no line has a list of spans"),
        ('{"text": "w1", "id": "\\ud83d"}', "a", "line 1 is not valid Unicode"),
        ('[{"text": "w1"}]', "a", "one JSON object on each line"),
    ],
)
def test_mistakes_get_one_line(project, source, translation, message):
    status, lines = project(source, translation)
    assert message in status and not lines
