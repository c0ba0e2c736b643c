"""The splits that we make, against a comparison of every pair."""

import random
import unicodedata
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from latentext.data.build import pairs
from latentext.data.build.corpus import split_sentences
from latentext.data.build.dictionary_splits import split_by_word
from latentext.data.build.pair_settings import PairSettings
from latentext.data.build.task_sets import gather_tasks
from latentext.data.build.task_settings import TaskSet
from latentext.data.catalog.corpora import CORPORA
from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.data.dictionary import Entry
from latentext.data.download.fetch import fetch
from latentext.data.settings import CorpusSettings, DataSettings
from latentext.errors import LatentextError
from latentext.evaluation.control.settings import AttributeSettings
from latentext.evaluation.control.tasks import own_task
from latentext.evaluation.spaces.task_vectors import KnownVectors
from spaces.support import score


def word_set(text):
    return set("".join(each for each in text.lower() if unicodedata.category(each)[0] != "P").split())


def crossing(first, second):
    ones, others = (list(map(word_set, part)) for part in (first, second))
    return sum(10 * len(one & other) >= 7 * len(one | other) for one in ones for other in others)


def split(sentences, test=None, **settings):
    dropped = Counter()
    parts = split_sentences(list(sentences), test, CorpusSettings(path="a", **settings), dropped, "a")
    assert sum(map(len, parts.values())) + dropped.total() == len(sentences) + len(test or [])
    return parts, dropped.total()


def assert_apart(parts):
    assert [crossing(*pair) for pair in combinations(parts.values(), 2)] == [0, 0, 0]


def test_punctuation_tells_no_sentences_apart():
    parts, _ = split([f"Soup {number} cold{mark}" for number in range(40) for mark in (".", "!", " ?")])
    assert_apart(parts)


def families(count, size):
    return [f"a{n} b{n} c{n} d{n} e{n} member{member}" for n in range(count) for member in range(size)]


def chain(count):
    return [" ".join(f"w{word}" for word in range(start, start + 6)) for start in range(count)]


@pytest.mark.parametrize("size", [2, 5, 20])
def test_groups_stay_whole_and_nothing_is_lost(size):
    parts, lost = split(sentences := families(400 // size, size))
    assert_apart(parts)
    assert ([len(part) for part in parts.values()], lost) == ([320, 40, 40], 0)
    assert parts == split(sentences)[0] != split(sentences, seed=1)[0]


def test_a_giant_group_trains_if_others_can_be_held_out():
    parts, lost = split(chain(300) + families(50, 2))
    assert_apart(parts)
    assert set(chain(300)) < set(parts["train"]) and (len(parts["test"]), lost) == (40, 0)


def test_one_giant_group_is_cut_and_empties_no_split():
    parts, lost = split(chain(400), test_size=20, validation_size=20)
    assert_apart(parts)
    assert len(parts["test"]) == len(parts["validation"]) == 20 and 0 < lost <= 80


def test_where_cutting_costs_much_default_sizes_shrink_and_stated_ones_are_refused():
    rows = [f"a{n // 100} b{n // 10 % 10} c{n % 10} and some other words" for n in range(1000)]
    parts, lost = split(rows)  # each has 27 near-duplicates
    assert_apart(parts)
    assert lost <= 250 and 2 <= len(parts["test"]) < 100 and len(parts["validation"]) >= 2
    with pytest.raises(LatentextError, match="lower or remove test_size"):
        split(rows, test_size=100)


def test_sentences_that_all_repeat_each_other_can_still_be_trained_on():
    assert [len(part) for part in split(families(1, 100))[0].values()] == [80, 10, 10]


def test_a_published_test_list_stays_and_validation_is_apart():
    sentences = families(100, 3)
    parts, _ = split(sentences[100:] + sentences[:100:3], published := sentences[1:100:3])
    assert sorted(parts["test"]) == sorted(published) and not crossing(parts["validation"], parts["train"])


def test_an_attributes_own_files_are_split_alike(tmp_path):
    (file := tmp_path / "a.txt").write_text("\n".join(families(50, 2)))
    task = own_task([file, file], AttributeSettings(having="a", lacking="a"), "test", 0)
    assert len(task.sources[0]) == 10 and not crossing(task.sources[0], task.examples[0])


def test_a_dictionarys_glosses_stay_apart_and_off_the_autoencoders_corpus():
    entries = [Entry(text, f"w{row}", None, text) for row, text in enumerate(chain(100) + families(50, 2))]
    seen = [text.replace("member0", "seen") for text in families(40, 1)]
    splits = split_by_word(entries, DictionarySettings(path="a", vectors=["sgns"]), 0, Counter(), "", seen)
    parts = {
        part: [entries[row].gloss for row in splits if splits[row] == part] for part in set(splits.values())
    }
    assert_apart(parts)
    assert len(held := parts["test"] + parts["validation"]) == 40 and not crossing(held, seen)


def test_validation_pairs_repeat_no_training_pair(tmp_path, monkeypatch):
    monkeypatch.setattr(pairs, "LINES_AT_ONCE", 30, raising=False)
    lines = [f"{text} ||| x" for text in families(10, 10)] + [f"one{n} ||| un{n}" for n in range(100)]
    (file := tmp_path / "a.txt").write_text("\n".join(lines))
    pairs.build_pair(PairSettings(path=file.name), [file], tmp_path, 0)
    train, validation = (
        (tmp_path / f"{part}.txt").read_text().splitlines() for part in ("train", "validation")
    )
    assert len(train) == 180 and validation and not crossing(validation, train)


def test_folds_of_ones_own_task_reward_no_memory(tmp_path):
    """Each family has a direction of its own, which says nothing of another's label."""
    texts = families(20, 4)
    rows = "".join(f"{text},c{row // 4 % 2}\n" for row, text in enumerate(texts))
    (file := tmp_path / "mine.csv").write_text(f"text,label\n{rows}")
    own = {"mine": {"path": file.name, "column": "text", "label": "label"}}
    (task,) = gather_tasks(
        TaskSet(table="transfer", builtin=[], own=own, probes="", sizes={}, seed=0), [file]
    )
    encoder = KnownVectors(texts, np.eye(20, dtype=np.float32).repeat(4, axis=0))
    assert score(task, encoder, folds=5).values["accuracy"] <= 50


@pytest.mark.parametrize(("shortest", "longest"), [(0, 4), (5, 12), (30, 60)])
def test_the_search_finds_what_brute_force_does(shortest, longest):
    from latentext.metrics.near_duplicates import NearDuplicates

    draw, texts = random.Random(0), []
    for _ in range(30):
        words = [f"{draw.choice('aA')}{draw.randrange(200)}" for _ in range(draw.randint(shortest, longest))]
        texts += [" ".join([*(each for each in words if draw.random() < 0.85), "."]) for _ in range(5)]
    index = NearDuplicates(texts)
    for row, text in enumerate(texts):
        near = [other for other, each in enumerate(texts) if other != row and crossing([text], [each])]
        assert index.of(row).tolist() == near


def test_text_without_spaces_has_near_duplicates_too():
    one = ["".join(chr(0x4E00 + 20 * row + place) for place in range(12)) for row in range(50)]
    parts, _ = split([text + ending for text in one for ending in "吗呢"])
    assert set(Counter(text[:-1] for text in parts["test"]).values()) == {2}


def test_the_real_worldtree(real_data):
    corpus = CORPORA["worldtree"]
    texts = corpus.sentences(fetch(corpus.dataset, DataSettings(local=str(real_data))))
    parts, lost = split(sorted({" ".join(text.split()) for text in texts if isinstance(text, str)}))
    assert not lost and len(parts["test"]) > 890 and not crossing(parts["test"][:200], parts["train"])
