"""`edit`, `shift`, `direction` and `paraphrase`, on a model that knows a small language."""

import copy
import json
from pathlib import Path

import numpy as np
import pytest
import torch

import latentext
from latentext import LatentextError
from latentext.vae.editing.sides import Sides
from latentext.vae.editing.writer import Writer
from training_support import SENTENCES

STORED = Path(__file__).parents[1] / "stored/v1"
THINGS = [f"{owner} {thing}" for owner in ("the", "my", "our") for thing in ("tea", "bed", "car", "room")]
GOOD, BAD = (
    [f"{thing} is {word} {time}" for thing in THINGS for time in ("now", "again")] for word in ("good", "bad")
)
TOWARD, AWAY = GOOD[:12], BAD[:12]
pytestmark = pytest.mark.usefixtures("swapping_writer")


@pytest.fixture(scope="module")
def folder():
    """An LSTM trained on GOOD + BAD. It is stored, since what training arrives at depends on rounding."""
    return STORED / "editing"


@pytest.fixture(scope="module")
def model(folder):
    loaded = latentext.load(folder)
    assert loaded.reconstruct(BAD) == BAD
    return loaded


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good.txt").write_text("\r\n".join(["", *TOWARD]), "utf-8-sig")
    Path("bad.csv").write_text("id,text\n" + "".join(f"1,{text}\n" for text in AWAY))
    return "--toward", "good.txt", "--away", "bad.csv"


@pytest.mark.parametrize("noise", [0, 1e-3], ids=["as stored", "disturbed far beyond rounding"])
def test_an_edit_changes_the_attribute_and_nothing_else(folder, noise):
    model, generator = latentext.load(folder), torch.Generator().manual_seed(0)
    for weight in model._autoencoder.network.parameters():
        weight.data *= 1 + noise * torch.randn(weight.shape, generator=generator)
    assert model.edit(BAD[12:], TOWARD, AWAY) == GOOD[12:]
    assert model.edit(GOOD[12:], TOWARD, AWAY, amount=-1) == BAD[12:]
    assert model.edit(BAD[12:], direction=model.direction(TOWARD, AWAY)) == GOOD[12:]
    assert model.edit(BAD[12:], TOWARD[::-1], AWAY[1:]) == GOOD[12:]  # unpaired
    assert model.edit(BAD[-1], GOOD[0], BAD[0]) == GOOD[-1]


def test_stock_praise_does_not_win_by_pleasing_the_classifier_more(folder, monkeypatch):
    def log_odds(self, texts, meanings):
        return np.array([50.0 * (text.count("good") - text.count("bad")) for text in texts])

    editor = (model := latentext.load(folder)).editor(model.attribute(TOWARD, AWAY))
    monkeypatch.setattr(Sides, "log_odds", log_odds)
    monkeypatch.setattr(Writer, "drafts", lambda *_: [{GOOD[-1]: -1.0, "good tea good bed good car": -1.0}])
    assert editor([BAD[-1]])[0].text == GOOD[-1]


def test_what_needs_no_edit_stays(model):
    assert model.edit([GOOD[-1], "", BAD[-1], " "], TOWARD, AWAY) == [GOOD[-1], "", GOOD[-1], " "]
    assert model.edit(BAD, TOWARD, AWAY, amount=0) == BAD
    assert model.edit([], TOWARD, AWAY) == []


def test_what_the_encoder_cannot_read_stays_and_stops_nothing(model, command, folder, files):
    lines = ["👍👍", BAD[-1], "今天 很好 不错 bad"]
    expected = [lines[0], GOOD[-1], lines[2]]
    assert model.edit(lines, TOWARD, AWAY) == expected
    Path("in.txt").write_text("\n".join(lines), "utf-8")
    _, printed, said = command("edit", folder, "in.txt", *files)
    assert printed == expected and "1 edited, 2 with no good edit" in said


def test_the_same_examples_in_another_order_are_refused(model):
    with pytest.raises(LatentextError, match="give ones that differ"):
        model.edit(BAD, GOOD, GOOD[::-1] + GOOD[:1])


def test_a_model_remembers_its_last_four_attributes_and_can_be_copied(folder):
    model = latentext.load(folder)
    attributes = [model.attribute(good, bad) for good, bad in zip(GOOD[:5], BAD, strict=False)]
    editors = list(map(model.editor, attributes[:4]))
    assert list(map(model.editor, attributes[3::-1])) == editors[::-1]
    model.editor(attributes[4])
    assert model.editor(attributes[0]) is editors[0] and model.editor(attributes[3]) is not editors[3]
    assert copy.deepcopy(model).edit(BAD[-1], direction=attributes[0]) == GOOD[-1]


def test_pairs_are_shown_to_the_writer_and_otherwise_made_from_the_examples(model):
    given, made = (model.editor(model.attribute(TOWARD, away)) for away in (AWAY, BAD[13:]))
    assert given.pairs == list(zip(AWAY, TOWARD, strict=True))[:2] and given.accuracy == 1
    assert made.pairs and all(new == old.replace("bad", "good") for old, new in made.pairs)
    assert model.editor(model.attribute(GOOD[::2], GOOD[1::2][1:] + GOOD[:1])).pairs != made.pairs


def test_the_command_keeps_bytes_marks_changes_and_counts_outcomes(command, folder, files):
    line = f" my  tea is\tbad now! {GOOD[-1]}! my car is my car! " + "tea " * 300
    Path("in.txt").write_text(line + "\r\n")
    Path("pairs.csv").write_text(
        "after,before\n" + "".join(f"{text},{text.replace('good', 'bad')}\n" for text in TOWARD)
    )
    _, lines, said = command("edit", folder, "in.txt", *files)
    assert (
        lines == [line.replace("bad", "good")] == command("edit", folder, "in.txt", "--pairs", "pairs.csv")[1]
    )
    assert "1 edited" in said and "1 too long" in said and "100% are put on the right side" in said
    assert command("edit", folder, "in.txt", *files, "--diff")[1] == [line.replace("bad", "[-bad-]{+good+}")]
    first, second, third, _ = json.loads(*command("edit", folder, "in.txt", *files, "--json")[1])["sentences"]
    assert first["score"] > 0 and first["changes"] == [{"start": 12, "end": 15, "old": "bad", "new": "good"}]
    assert second["outcome"] == "already" and not third["changes"]


def test_a_draft_that_the_writer_finds_unlikely_is_not_taken(model, monkeypatch):
    monkeypatch.setattr(Writer, "drafts", lambda self, prompt, texts, _: [{GOOD[-1]: -99.0} for _ in texts])
    edited = model.edit(BAD[-1], TOWARD, AWAY, details=True)
    ((outcome, score, changes),) = edited.sentences
    assert edited.text == BAD[-1] and outcome == "unsure" and score < 0 and not changes


def test_the_commands_give_a_line_for_each_line_with_examples_or_a_saved_direction(command, folder, files):
    given, expected = f"{BAD[-1]}\n\n{BAD[-3]}\n".encode(), [GOOD[-1], "", GOOD[-3]]
    assert command("direction", folder, *files, "-o", "good.json")[:2] == (0, [])
    for name in ("edit", "shift"):
        for source in (files, ("--direction", "good.json")):
            assert command(name, folder, "-", *source, given=given)[:2] == (0, expected)
    Path("in.csv").write_text('text\n"my tea\nis bad now"\n')
    assert command("edit", folder, "in.csv", *files)[1] == ["my tea is good now"]


def test_examples_may_be_files_and_a_mistyped_one_is_no_sentence(model, folder, files, command):
    assert model.edit(BAD[-1], "good.txt", Path("bad.csv")) == GOOD[-1]
    assert command("edit", folder, BAD[-1], *files, "--column", "text")[1] == [GOOD[-1]]
    with pytest.raises(LatentextError, match=r"god\.txt does not exist"):
        model.edit(BAD[-1], "god.txt", "bad.csv")
    with pytest.raises(LatentextError, match="name another file"):
        model.attribute(TOWARD, AWAY).save("good.txt")


def test_every_call_takes_a_file_in_the_same_way(model, files):
    Path("good.txt").write_text("\n".join(TOWARD))
    for names in (("good.txt", "bad.csv"), (Path("good.txt"), Path("bad.csv"))):
        np.testing.assert_array_equal(model.direction(*names), model.direction(TOWARD, AWAY))
    with pytest.raises(LatentextError, match=r"god\.txt does not exist"):
        model.direction("god.txt", "bad.csv")
    assert model.reconstruct(Path("bad.csv")) == AWAY
    assert model.similarity(Path("bad.csv"), AWAY).diagonal() == pytest.approx(1)


def test_a_direction_replaces_another_only_if_told_to(model, tmp_path):
    (attribute := model.attribute(TOWARD, AWAY)).save(file := tmp_path / "good.json")
    with pytest.raises(LatentextError, match="overwrite=True"):
        attribute.reversed().save(file)
    assert model.shift(BAD[-1], file) == GOOD[-1]
    attribute.reversed().save(file, overwrite=True)
    assert model.shift(GOOD[-1], file) == BAD[-1]


def test_a_direction_belongs_to_its_model(model, model_folder, tmp_path):
    model.attribute(TOWARD, AWAY).save(tmp_path / "good.json")
    assert model.shift(BAD[-1], tmp_path / "good.json") == GOOD[-1]
    with pytest.raises(LatentextError, match=r"good\.json was found with another model"):
        latentext.load(model_folder).edit(SENTENCES, direction=tmp_path / "good.json")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["edit", "a b", "--toward", "good.txt"], "give both --toward"),
        (["edit", "a b", "--toward", "good.txt", "--away", "none.txt"], "none.txt"),
        (["edit", "a b", "--toward", "good.txt", "--away", "blank.txt"], "blank.txt has no sentence"),
        (["edit", "a b", "--toward", "good.txt", "--away", "good.txt"], "give ones that differ"),
        (["edit", "a b", "--direction", "other.json"], "other.json does not hold a direction"),
        (["edit", "a b", "--toward", "good.txt", "--away", "bad.csv", "--amount", "nan"], "amount"),
        (["edit", "a b", "--pairs", "bad.csv"], "after"),
        (["edit", "a b", "--toward", "good.txt", "--away", "bad.csv", "--writer", ""], "the writer is ''"),
        (["shift", "long.txt", "--toward", "good.txt", "--away", "bad.csv"], "long.txt, line 2: 300 tokens"),
        (["direction", "--toward", "good.txt", "--away", "bad.csv", "-o", "other.json"], "name another file"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(command, folder, files, arguments, message):
    contents = {
        "blank.txt": "\n \n",
        "other.json": '{"format_version": 1}',
        "long.txt": "tea\n" + "tea " * 300,
    }
    for name, content in contents.items():
        Path(name).write_text(content)
    status = command(arguments[0], folder, *arguments[1:])[0]
    assert status.startswith("error: ") and message in status and "\n" not in status
    assert Path("other.json").read_text() == contents["other.json"]


def test_a_paraphrase_has_other_words_and_the_same_numbers(command, folder, model):
    texts, expected = [" owls  is bad", "", "my tea is 7"], [" red sea  is bad", "", "my tea is 7"]
    assert model.paraphrase(texts) == expected
    assert command("paraphrase", folder, "-", given="\n".join(texts).encode())[:2] == (0, expected)


def test_the_parts_of_an_old_word_code_model_have_names_and_weights(model):
    old = latentext.load(STORED / "models/llamavae-word-code")
    z, words = old.encode("a red fox"), old.parts["words"]
    assert np.allclose(old.weigh(z, words=0.5, meaning=2), np.r_[2 * z[: words.start], z[words] / 2])
    with pytest.raises(LatentextError, match="no part 'words'; choose from meaning"):
        model.weigh(model.encode("tea"), words=0)


def test_a_stored_direction_is_still_the_one_between_its_examples():
    model = latentext.load(folder := STORED / "models/llamavae-learnt-code")
    stored, fresh = model._attribute(folder / "direction.json"), model.attribute(SENTENCES[:2], SENTENCES[2:])
    np.testing.assert_allclose(stored.direction, fresh.direction, atol=1e-3)
    assert model.edit("my tea is 7", direction=folder / "direction.json") in ("my tea is 7", "my bed is 7")


def test_a_stored_direction_of_the_second_format_edits(model):
    assert model.edit(BAD[12:], direction=STORED.parent / "v2/direction.json") == GOOD[12:]
