"""Housekeeping on a results folder: what reruns afterwards, and what is kept."""

import json
import os
import shutil
from pathlib import Path

import pytest

import latentext
from latentext.errors import LatentextError
from latentext.experiment.jobs import revisions
from latentext.experiment.jobs.freshness import changed_keys
from latentext.report.comparison import setting_changes
from latentext.storage.files import sha256, write_text
from latentext.storage.schema import merged
from latentext.storage.stamps import Stamp
from workflow_support import AER, ALIGNERS, ROOT, build_here, plan

MODEL = Path("results/models/toy/ibm1")
TRAINING, SCORING = "models/toy/ibm1/aligner.json", "embedalign/scores/aer/toy/ibm1.json"
AFTER_TRAINING = [TRAINING, SCORING, "embedalign/aer.csv"]


def planned(iterations=2, forced=(), **changes):
    budget = {"embedalign": {"aligners": {"ibm1": {"iterations": iterations}}}}
    return plan("smoke", merged(merged(ALIGNERS, budget), changes), forced)


def build(*arguments, **changes):
    now = planned(*arguments, **changes)
    return build_here(now, now.project.path("embedalign/aer.csv"))


@pytest.fixture(autouse=True)
def built(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert TRAINING in build() and build() == []


def test_a_stamp_says_what_made_its_outputs():
    stamp = Stamp.read(MODEL / "aligner.stamp.json")
    assert stamp.settings["settings"]["iterations"] == 2 and stamp.seconds > 0 and stamp.finished
    assert stamp.inputs["pairs/toy/train.txt"] == sha256(Path("results/pairs/toy/train.txt"))
    assert stamp.outputs["models/toy/ibm1/aligner.safetensors"] == sha256(MODEL / "aligner.safetensors")
    pair = Stamp.read(Path("results/pairs/toy/pair.stamp.json"))
    assert pair.settings["seed"] == 0 and pair.version.startswith("0.")
    assert list(pair.own_files.values()) == [sha256(ROOT / "presets/smoke-parallel.txt")]


def test_a_restored_backup_is_judged_by_itself():
    shutil.copytree("results", "backup")
    assert build(3) == AFTER_TRAINING
    shutil.rmtree("results")
    shutil.copytree("backup", "results")
    assert build(2) == [] and build(3) == AFTER_TRAINING


def test_a_colleagues_folder_is_current_under_any_name_and_at_any_time(tmp_path, monkeypatch):
    shutil.copytree("results", "elsewhere/theirs")
    monkeypatch.chdir(tmp_path / "elsewhere")
    for number, file in enumerate(Path("theirs").rglob("*.*")):
        os.utime(file, (number * 1e8 % 3e9,) * 2)
    assert build(results_dir="theirs") == []


@pytest.mark.parametrize("name", ["aligner.safetensors", "aligner.json", "aligner.stamp.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda file: os.truncate(file, 20)], ids=["deleted", "cut"])
def test_a_damaged_model_is_trained_again_and_its_scores_are_kept(name, damage):
    table = Path(AER).read_bytes()
    damage(MODEL / name)
    assert build() == [TRAINING, "embedalign/aer.csv"] and Path(AER).read_bytes() == table


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: os.truncate(file, 20)], ids=["deleted", "cut"])
def test_a_damaged_history_comes_back_without_training(damage):
    history = (MODEL / "history.csv").read_bytes()
    damage(MODEL / "history.csv")
    assert build() == ["embedalign/aer.csv"] and (MODEL / "history.csv").read_bytes() == history


@pytest.mark.parametrize(
    "name", ["config.json", "1_Pooling/config.json", "2_Dense/model.safetensors", "vocab.txt"]
)
def test_any_file_of_a_local_backbone_counts(name):
    shutil.copytree(ROOT / "tests/stored/v1/backbones/sentence-t5", "mine")
    Path("mine/vocab.txt").touch()
    mine = {"embedalign": {"aligners": {"ibm1": {"similarity": {"model": "./mine"}}}}}
    assert build_here(planned(**mine), f"results/{TRAINING}") and not planned(**mine).pending(
        [f"results/{TRAINING}"]
    )
    with Path("mine", name).open("ab") as file:
        file.write(b" ")
    assert TRAINING in build_here(planned(**mine), f"results/{TRAINING}")


def test_a_model_that_was_overwritten_is_noticed_and_kept(command):
    latentext.train_aligner([("a b", "c d")], "ibm1").save("mine")
    for file in Path("mine").iterdir():
        shutil.copy(file, MODEL)
    assert TRAINING in build()
    (kept,) = Path("results/superseded/models").rglob("aligner.safetensors")
    assert kept.read_bytes() == Path("mine/aligner.safetensors").read_bytes()


def test_a_model_stays_until_its_replacement_exists_and_comes_back_without_training(monkeypatch):
    weights, table = (MODEL / "aligner.safetensors").read_bytes(), Path(AER).read_bytes()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            "workflow_scripts.train_counts.fit_counts", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt)
        )
        build(3)
    assert (MODEL / "aligner.safetensors").read_bytes() == weights and build(2) == []
    assert build(3) == AFTER_TRAINING and Path(AER).read_bytes() != table
    assert build(2) == ["embedalign/aer.csv"] and Path(AER).read_bytes() == table
    assert build(3) == ["embedalign/aer.csv"]


def test_clean_lists_superseded_models_and_removes_them_when_asked(command, capsys):
    capsys.readouterr()
    assert command("clean") == (0, [], "Nothing is superseded.\n")
    size = (MODEL / "aligner.safetensors").stat().st_size
    build(3), capsys.readouterr()
    listed = [json.loads(line) for line in command("clean", "--json")[1]]
    (model,) = (each for each in listed if each["replaced"] == str(MODEL / "aligner.json"))
    assert model["bytes"] > size and latentext.load_aligner(model["folder"]).align([("w1", "tw1")])
    assert "Add --remove" in command("clean")[2] and Path(model["folder"]).exists()
    assert "removed" in command("clean", "results", "--remove")[2] and not Path("results/superseded").exists()
    assert build(3) == [] and build(2) == AFTER_TRAINING
    assert "is not a folder" in command("clean", "nope")[0]


def test_only_the_content_of_the_users_data_counts():
    text = (ROOT / "presets/smoke-parallel.txt").read_text()
    mine = {"embedalign": {"pairs": {"toy": {"path": "data{x}.txt"}}}}
    write_text(Path("data{x}.txt"), text)
    assert build(**mine) == ["pairs/toy/pair.json", "embedalign/aer.csv"]
    write_text(Path("data{x}.txt"), text.replace("\n", "\r\n"))
    assert build(**mine) == ["pairs/toy/pair.json", "embedalign/aer.csv"]
    write_text(Path("data{x}.txt"), text.replace(" ||| ", " more ||| "))
    os.utime("data{x}.txt", (1, 1))
    assert TRAINING in build(**mine)


def test_forcing_trains_again_once():
    assert build(forced=[str(MODEL / "aligner.safetensors")]) == [TRAINING, "embedalign/aer.csv"]
    assert build() == []


def test_other_code_retrains_only_if_it_computes_something_else(monkeypatch):
    entry, real = revisions.recorded()["train_counts"], revisions.code_digest
    monkeypatch.setattr(revisions, "code_digest", lambda *a: "new" if a[0] == "train_counts" else real(*a))
    assert planned().pending([AER])  # nobody has judged the edit
    monkeypatch.setitem(entry, "code", "new")
    assert not (vouched := planned()).pending([AER]) and "made by other code" in vouched.note_on_other_code()
    build_here(planned(targets=["embedalign/aer"]), "results/report.html")
    assert "Made by other code than today's: results/models/toy/" in Path("results/report.html").read_text(
        "utf-8"
    )
    monkeypatch.setitem(entry, "revision", entry["revision"] + 1)
    assert TRAINING in build()


def test_the_report_reads_stamps_and_marks_a_table_whose_inputs_have_changed():
    def page():
        build_here(planned(targets=["table1"]), "results/report.html")
        return Path("results/report.html").read_text(encoding="utf-8")

    assert "Out of date" not in page() and sha256(ROOT / "presets/smoke-gold.links") in page()
    assert "Made by other code" not in page()
    build_here(planned(3), str(MODEL / "aligner.json"))
    Path("results/report.html").unlink()
    assert f"behind it: {MODEL}/aligner.json. Build it again" in page()


def test_compare_reads_the_settings_that_jobs_ran_with():
    build(3, results_dir="other", seed=1)
    changes = setting_changes(Path("results"), Path("other"))
    assert changes == [("seed", 0, 1), ("models/toy/ibm1.iterations", 2, 3)]


def test_a_key_that_a_release_adds_changes_nothing_at_its_default():
    then, now = {"settings": {"rate": 1}}, {"settings": {"rate": 1, "added": 5}}
    assert list(changed_keys(then, now, ["settings.added"])) == []
    assert list(changed_keys(then, now, [])) == ["settings.added"]
    assert list(changed_keys({"settings": {"added": 4}}, {"settings": {"added": 5}}, ["settings.added"]))


def test_a_stamp_from_a_later_release_is_refused():
    write_text(MODEL / "aligner.stamp.json", '{"format_version": 2}')
    with pytest.raises(LatentextError, match="upgrade latentext"):
        build()
