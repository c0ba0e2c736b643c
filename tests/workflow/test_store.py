"""What reruns after an edit, a copy or an accident, and that no model is lost."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import chdir
from pathlib import Path

import pytest

import latentext
from latentext.errors import LatentextError
from latentext.experiment.job import changed_keys
from latentext.report.comparison import setting_changes
from latentext.storage.files import sha256, write_text
from latentext.storage.schema import merged
from latentext.storage.stamps import Stamp
from workflow_support import AER, ALIGNERS, ROOT, Workflow, computed, program_environment, started

MODEL = Path("results/models/toy/ibm1")
WEIGHTS = MODEL / "aligner.safetensors"
TRAINING, SCORING, TABLE = (
    "models/toy/ibm1/aligner.json",
    "embedalign/scores/aer/toy/ibm1.json",
    "embedalign/aer.csv",
)
TRAINED = f"results/{TRAINING}"


def workflow(iterations=2, **changes):
    budget = {"embedalign": {"aligners": {"ibm1": {"iterations": iterations}}}}
    return Workflow("smoke", merged(merged(ALIGNERS, budget), changes))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("built")):
        assert TRAINING in workflow().build(AER)
    return folder


@pytest.fixture(autouse=True)
def copy(original, tmp_path, monkeypatch):
    """As a colleague would get it: without Snakemake's records."""
    shutil.copytree(original / "results", tmp_path / "results")
    monkeypatch.chdir(tmp_path)


def test_a_stamp_says_what_made_its_outputs():
    stamp = Stamp.read(MODEL / "aligner.stamp.json")
    assert stamp.settings["settings"]["iterations"] == 2 and stamp.seconds > 0 and stamp.finished
    assert stamp.inputs["pairs/toy/train.txt"] == sha256(Path("results/pairs/toy/train.txt"))
    assert stamp.outputs["models/toy/ibm1/aligner.safetensors"] == sha256(WEIGHTS)
    pair = Stamp.read(Path("results/pairs/toy/pair.stamp.json"))
    assert list(pair.own_files.values()) == [sha256(ROOT / "presets/smoke-parallel.txt")]


def test_a_folder_is_current_under_any_name_and_with_any_times():
    Path("results").rename("theirs")
    for number, file in enumerate(Path("theirs").rglob("*.*")):
        os.utime(file, (number * 7e8 % 3e9,) * 2)
    assert workflow(results_dir="theirs", threads=2).pending(f"theirs/{TABLE}") == []


def test_an_edit_reruns_what_uses_it_and_going_back_trains_nothing(command):
    table, weights = Path(AER).read_bytes(), WEIGHTS.read_bytes()
    log = workflow(3).run(AER)
    assert started(log) == computed(log) == [TRAINING, SCORING, TABLE] and Path(AER).read_bytes() != table
    assert f"{TRAINED}: iterations has changed" in log and "Forced" not in log
    listed = {each["replaced"]: each["folder"] for each in map(json.loads, command("clean", "--json")[1])}
    assert listed.keys() == {TRAINED, f"results/{SCORING}"}
    assert Path(listed[TRAINED], WEIGHTS.name).read_bytes() == weights
    assert latentext.load_aligner(listed[TRAINED]).align([("w1", "tw1")])
    assert workflow(2).build(AER) == [TABLE] and Path(AER).read_bytes() == table
    assert (
        "removed" in command("clean", "--remove")[2] and len(list(Path("results").rglob(WEIGHTS.name))) == 2
    )


@pytest.mark.slow
def test_a_restored_backup_is_judged_by_itself(original):
    assert workflow(3).build(TRAINED) == [TRAINING]
    assert setting_changes(original / "results", Path("results")) == [("models/toy/ibm1.iterations", 2, 3)]
    shutil.rmtree("results")
    shutil.copytree(original / "results", "results")
    assert workflow(2).pending(AER) == [] and TRAINING in workflow(3).pending(AER)


def test_the_same_settings_under_a_second_name_train_nothing():
    printed = workflow(embedalign={"aligners": {"printed": {"like": "ibm1"}}})
    assert printed.build("results/models/toy/printed/aligner.json") == []
    assert Path("results/models/toy/printed/aligner.safetensors").read_bytes() == WEIGHTS.read_bytes()


def test_a_row_that_the_config_no_longer_has_is_noticed_without_snakemakes_records():
    both = workflow(embedalign={"aligners": {"printed": {"like": "ibm1"}}})
    both.build(AER), shutil.rmtree(".snakemake")
    assert workflow().pending(AER) == [TABLE]


@pytest.mark.parametrize("name", ["aligner.safetensors", "history.csv", "aligner.stamp.json"])
def test_a_damaged_model_comes_back_from_the_store(name):
    whole = (MODEL / name).read_bytes()
    os.truncate(MODEL / name, 20), os.utime(MODEL / name, (1, 1))
    log = workflow().run(TRAINED)
    assert (started(log), computed(log), (MODEL / name).read_bytes()) == ([TRAINING], [], whole)


def test_a_model_that_was_put_in_an_outputs_place_is_kept():
    latentext.train_aligner([("a b", "c d")], "ibm1").save("mine")
    shutil.copytree("mine", MODEL, dirs_exist_ok=True), shutil.rmtree("results/store")
    assert workflow().build(TRAINED) == [TRAINING]
    assert sha256(Path("mine", WEIGHTS.name)) in map(sha256, Path("results/store").rglob(WEIGHTS.name))


@pytest.mark.slow
def test_only_the_content_of_the_users_data_counts():
    text, file = (ROOT / "presets/smoke-parallel.txt").read_text(), Path("it's data{x}.txt")
    mine = workflow(embedalign={"pairs": {"toy": {"path": str(file)}}})
    write_text(file, text.replace("\n", "\r\n"))
    assert mine.build(TRAINED) == ["pairs/toy/pair.json"]
    write_text(file, text.replace(" ||| ", " more ||| ")), os.utime(file, (1, 1))
    assert TRAINING in mine.build(TRAINED)


@pytest.mark.slow
def test_any_file_of_a_local_backbone_counts():
    shutil.copytree(ROOT / "tests/stored/v1/backbones/sentence-t5", "mine")
    mine = workflow(embedalign={"aligners": {"ibm1": {"similarity": {"model": "./mine"}}}})
    assert TRAINING in mine.build(TRAINED) and not mine.pending(TRAINED)
    for file in map(Path, ["mine/1_Pooling/config.json", "mine/2_Dense/model.safetensors"]):
        file.write_bytes((whole := file.read_bytes()) + b" ")
        assert TRAINING in mine.pending(TRAINED)
        file.write_bytes(whole)


def test_forcing_trains_again_once():
    assert workflow().build(TRAINED, "--forcerun", "train_counts") == [TRAINING]
    WEIGHTS.unlink()
    assert workflow().build(TRAINED) == []


def test_a_model_of_an_earlier_revision_is_trained_again():
    shutil.rmtree("results/store")
    stamp = Stamp.read(file := MODEL / "aligner.stamp.json")
    stamp.model_copy(update={"computation": "revision 0"}).write(file)
    assert workflow().build(TRAINED) == [TRAINING]


@pytest.mark.slow
def test_the_report_marks_a_table_whose_inputs_have_changed():
    workflow(3).build(TRAINED), workflow(targets=["table1"]).build("results/report.html")
    page = Path("results/report.html").read_text(encoding="utf-8")
    assert (
        f"behind it: {TRAINED}. Build it again" in page and sha256(ROOT / "presets/smoke-gold.links") in page
    )


@pytest.mark.slow
def test_an_interrupted_or_killed_training_resumes_and_a_second_run_is_refused():
    weights, long = sha256(WEIGHTS), workflow(10**7, checkpoints={"seconds": 0.2})

    def stop_training_with(number, meanwhile=lambda: None):
        pipes, start = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}, time.time()
        with subprocess.Popen(
            long.command(AER), env=program_environment(), start_new_session=True, **pipes
        ) as run:
            while run.poll() is None and not any(
                each.stat().st_mtime > start for each in Path(".cache").rglob("1-*")
            ):
                time.sleep(0.1)
            try:
                meanwhile()
            finally:
                os.killpg(run.pid, number)
            return run.communicate()[0]

    def second_run():
        assert "cannot be locked" in workflow().run(AER, fails=True)

    assert "Traceback" not in stop_training_with(signal.SIGINT, second_run)
    assert "resuming from" in stop_training_with(signal.SIGKILL)
    workflow().run("--unlock")
    assert workflow().build(TRAINED) == [] and sha256(WEIGHTS) == weights


def test_a_key_that_a_release_adds_changes_nothing_at_its_default():
    then, now = {"settings": {"rate": 1}}, {"settings": {"rate": 1, "added": 5}}
    assert list(changed_keys(then, now, ["settings.added"])) == []
    assert list(changed_keys(then, now, [])) == ["settings.added"]
    assert list(changed_keys({"settings": {"added": 4}}, {"settings": {"added": 5}}, ["settings.added"]))


def test_a_stamp_from_a_later_release_is_refused():
    write_text(MODEL / "aligner.stamp.json", '{"format_version": 2}')
    with pytest.raises(LatentextError, match="upgrade latentext"):
        workflow().pending(AER)


def test_a_models_folder_does_not_say_where_it_was_made(tmp_path):
    place = tmp_path / "secret"
    workflow(results_dir=str(place)).build(f"{place}/{TRAINING}")
    assert not any(b"secret" in file.read_bytes() for file in (place / TRAINING).parent.iterdir())
    assert workflow(results_dir=str(place)).pending(f"{place}/{TRAINING}") == []
