import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentext.baselines.dictionary_vectors import with_vectors
from latentext.data.build.dictionary_files import dictionary_from_files
from latentext.data.build.dictionary_splits import split_by_word
from latentext.data.build.wordnet_dictionary import select_entries
from latentext.data.catalog.corpora import Synset
from latentext.data.catalog.dictionaries import DictionarySettings
from latentext.data.dictionary import Dictionary, Entry
from latentext.errors import LatentextError
from training_support import CPU

OWN = DictionarySettings(path="any", vectors=["sgns"], test_size=3, validation_size=3)
WORDNET_SETTINGS = DictionarySettings(dataset="wordnet", context_model="any", max_words=10)


def items(count, split="train"):
    return [
        {"id": f"ru.{split}.{row}", "gloss": f"значение {split} {row}", "sgns": [row, 0.5]}
        for row in range(count)
    ]


def read(tmp_path, encoding="utf-8", **splits):
    for split, content in splits.items():
        (tmp_path / f"{split}.json").write_text(json.dumps(content, ensure_ascii=False), encoding)
    files = {split: tmp_path / f"{split}.json" for split in splits}
    return dictionary_from_files(OWN.model_copy(update={"encoding": encoding}), files, {}, "mine", 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_official_train_and_dev_files_need_no_words(tmp_path, encoding):
    read(tmp_path, encoding, train=items(20), test=items(3, "dev")).write(tmp_path / "dictionary.json")
    found = Dictionary.read(tmp_path / "dictionary.json")
    assert sorted(found.glosses("test")) == [item["gloss"] for item in items(3, "dev")]
    assert [int(entry.gloss.split()[-1]) for entry in found.entries] == found.vectors["sgns"][:, 0].tolist()
    assert len(found.rows("train")) == 17 and found.word_vectors("sgns")[0] == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sgns": [1, 2, 3]}, "id 'ru.train.5': 'sgns' has 3 numbers; give 2"),
        ({"sgns": [1, float("nan")]}, "id 'ru.train.5': 'sgns' holds NaN"),
        ({"sgns": [1, "2"]}, "not a list of numbers"),
        ({"sgns": None}, "no 'sgns' vector"),
        ({"id": "ru.train.1"}, "items 2 and 6 have the id 'ru.train.1'"),
        ({"gloss": " "}, "no 'gloss'"),
    ],
)
def test_a_bad_item_is_named(tmp_path, change, message):
    content = items(20)
    content[5] |= change
    with pytest.raises(LatentextError, match=f"train.json.*{message}"):
        read(tmp_path, train=content)


def test_a_table_with_word_vectors(tmp_path):
    rows = "".join(f"W{row};means {row}\n" for row in range(21))
    (tmp_path / "words.csv").write_text(f"Word;Gloss\n{rows}W1;means 1\nW2;\n")
    (tmp_path / "mine.vec").write_text("".join(f"w{row} {row} 1\n" for row in range(20)))
    settings = DictionarySettings(path="any", vector_files={"mine": "any"})
    found = dictionary_from_files(
        settings, {"train": tmp_path / "words.csv"}, {"mine": tmp_path / "mine.vec"}, "", 0
    )
    assert [int(entry.word[1:]) for entry in found.entries] == found.vectors["mine"][:, 0].tolist()
    assert found.dropped == {"without a word or gloss": 1, "duplicate": 1, "without a word vector": 1}


@given(st.integers(0, 10**6))
def test_no_word_or_gloss_is_in_two_splits(seed):
    pairs = np.random.default_rng(seed).integers(60, size=(100, 2))
    entries = [Entry(str(row), f"w{word}", None, f"g{gloss}") for row, (word, gloss) in enumerate(pairs)]
    seen = {f"g{number}" for number in range(30)}
    splits = split_by_word(entries, OWN, seed, Counter(), "", seen)
    for field in ("word", "gloss"):
        owners = {(getattr(entries[row], field), split) for row, split in splits.items()}
        assert len(owners) == len(dict(owners))
    assert not seen & {entries[row].gloss for row, split in splits.items() if split != "train"}


def made_up_synsets():
    words = [first + second for first in "bcdfg" for second in ("at", "it", "ot", "ut")]
    synsets = [
        Synset((word,), "noun", f"sense {sense} of {row}", ())
        for row, word in enumerate(words)
        for sense in "12"
    ]
    return synsets + [
        Synset(("Other",), "noun", f"{start} {word}", ()) for word in words for start in ("a", "the", "one")
    ]


def test_wordnets_vectors_come_from_no_gloss_of_its_words():
    synsets = made_up_synsets()
    usable = [synset.definition for synset in synsets if synset.lemmas == ("Other",)]
    synsets.append(Synset(("Synonym", "bat"), "verb", "a further sense", ("with an example",)))
    synsets += [Synset(("Copy",), "noun", f"this Sense 1 of {row} is quoted", ()) for row in range(20)]
    entries, text, _ = select_entries(synsets, WORDNET_SETTINGS, (), 0)
    assert len({entry.word for entry in entries}) == 20 and text == usable


def test_each_kind_of_vector_belongs_to_its_word(tiny):
    selection = select_entries(made_up_synsets(), WORDNET_SETTINGS, (), 0)
    found = with_vectors(selection, WORDNET_SETTINGS.kinds, tiny("bert"), 0, CPU)
    for vectors in found.vectors.values():
        pairs = {(entry.word, vector.tobytes()) for entry, vector in zip(found.entries, vectors, strict=True)}
        assert (
            np.isfinite(vectors).all()
            and len(pairs) == len(dict(pairs)) == len(np.unique(vectors, axis=0)) == 20
        )


def test_the_real_trial_split(real_data):
    files = {"train": real_data / "codwoe/trial-data_all/en.trial.complete.json"}
    found = dictionary_from_files(DictionarySettings(dataset="codwoe-trial"), files, {}, "", 0)
    assert len(found.entries) >= 198 and [each.shape[1] for each in found.vectors.values()] == [256] * 3


def test_training_entries_that_repeat_a_test_item_are_counted(tmp_path):
    found = read(tmp_path, train=items(20), test=items(3))
    assert found.repeated_in_training() == len(set(found.glosses("test")) & set(found.glosses("train"))) > 0
    assert read(tmp_path, train=items(20), test=items(3, "dev")).repeated_in_training() == 0
