import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentext.data.build.pair_settings import GoldSettings, PairSettings
from latentext.data.build.pairs import build_gold, build_pair, read_gold
from latentext.data.catalog.parallel import PARALLEL_CORPORA
from latentext.data.catalog.registry import dataset
from latentext.data.download.fetch import fetch
from latentext.data.readers.parallel import ParallelText, pair_line, read_pairs
from latentext.data.settings import DataSettings
from latentext.errors import LatentextError
from workflow_support import Workflow, read_rows

SENTENCE = st.lists(st.text("aé\u00a0\u2028я.<", min_size=1, max_size=4).map("x{}".format), max_size=5)


@given(st.lists(st.tuples(SENTENCE, SENTENCE), max_size=6))
def test_pairs_survive_a_file_and_the_arrays(tmp_path_factory, pairs):
    path = tmp_path_factory.mktemp("pairs") / "text"
    path.write_text("".join(map(pair_line, pairs)), encoding="utf-8")
    text = ParallelText.of(read_pairs(path))
    assert [(text.source.words(row), text.target.words(row)) for row in range(len(text.source))] == pairs


def test_own_files_are_tokenised_sampled_and_split(tmp_path):
    (tmp_path / "en").write_text("".join(f"It's No. {n}, Sir.\n" for n in range(50)) + "alone\na ||| b\n")
    (tmp_path / "fr").write_text("".join(f"C'est le {n}!\n" for n in range(50)) + "\nc\n")
    settings = PairSettings(path="en", target_path="fr", tokenize=("en", "fr"), train_size=20)
    build_pair(settings, [tmp_path / "en", tmp_path / "fr"], tmp_path / "out", 0)
    train, validation = (
        (tmp_path / f"out/{name}.txt").read_text().splitlines() for name in ("train", "validation")
    )
    assert (len(train), len(validation), len({*train, *validation})) == (20, 5, 25)
    assert set(train) < {f"it 's no. {n} , sir . ||| c' est le {n} !" for n in range(50)}
    record = json.loads((tmp_path / "out/pair.json").read_text())
    assert record["source"] == "out, 20 of 50 pairs" and sum(record["dropped"].values()) == 2


def test_gold_in_the_wrong_direction_is_refused(tmp_path):
    (tmp_path / "text").write_text("a b c ||| d\n" * 3)
    (tmp_path / "links").write_text("0-0 0-2\n" * 3)
    files, own = [tmp_path / "text", tmp_path / "links"], {"path": "text", "links": "links"}
    with pytest.raises(LatentextError, match=r"links, line 1: .* check 'base' and 'reverse'"):
        build_gold(GoldSettings(**own), files, tmp_path / "gold.json")
    build_gold(GoldSettings(**own, reverse=True, validation_size=1), files, tmp_path / "gold.json")
    gold = read_gold(tmp_path / "gold.json")
    assert len(gold["validation"].pairs) == 1 and gold["test"].annotations[1].sure == {(0, 0), (2, 0)}


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (
            "europarl-de",
            {"europarl-v7/europarl-v7.de-en.en": "A b\n", "europarl-v7/europarl-v7.de-en.de": "C\n"},
        ),
        ("paranmt-5m", {"paranmt/para-nmt-5m-processed.txt": "A b\tC\t0.7\n"}),
        ("hansards", {"hansards/training/x.e.1.e": "A b \n", "hansards/training/x.e.1.f": "C \n"}),
    ],
)
def test_the_official_layouts(tmp_path, name, files):
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    found = fetch(dataset(name), DataSettings(local=str(tmp_path)))
    assert list(PARALLEL_CORPORA[name].pairs(found)) == [(["A", "b"], ["C"])]


@pytest.mark.parametrize(
    ("name", "pairs", "first"),
    [
        ("comtrans-de", 33334, "Resumption"),
        ("comtrans-fr", 33334, "Resumption"),
        ("paranmt-sample", 10000, None),
    ],
)
def test_real_corpora_have_english_first(real_data, name, pairs, first):
    found = list(PARALLEL_CORPORA[name].pairs(fetch(dataset(name), DataSettings(local=str(real_data)))))
    assert len(found) == pairs and first in (None, found[0][0][0])


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("hansards-gold", {"validation": (37, 338), "test": (447, 4038)}), ("bicici", {"test": (100, 1233)})],
)
def test_real_gold(real_data, tmp_path, name, sizes):
    fetch(dataset(name), DataSettings(local=str(real_data))).write(tmp_path / "files.json")
    build_gold(GoldSettings(dataset=name), [tmp_path / "files.json"], tmp_path / "gold.json")
    splits = read_gold(tmp_path / "gold.json").items()
    assert {
        split: (len(gold.pairs), sum(len(each.sure) for each in gold.annotations)) for split, gold in splits
    } == sizes


def test_the_xl_wa_preset_scores_its_test_pairs(real_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = {
        "pairs": dict.fromkeys(["en-it", "en-nl", "en-ru", "en-hu", "en-et"]),
        "aligners": dict.fromkeys(["diagonal", "joint-hmm-bert", "joint-hmm-labse"]),
    }
    table = "results/xl-wa/embedalign/aer.csv"
    Workflow("xl-wa", {"data": {"local": str(real_data)}, "embedalign": words}).build(table)
    row = read_rows(table)[0]
    assert (row["pair"], row["test_pairs"]) == ("en-es", "245") and 20 < float(row["aer"]) < 35
