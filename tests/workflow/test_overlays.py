"""Overlays as people save them, and commands as they mistype them."""

import json
import shlex

import pytest

from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.early_checks import check_early
from latentext.experiment.overlays import check_command, read_layers, read_yaml
from latentext.experiment.paths import Paths
from workflow_support import ROOT, config

CASES = ROOT / "tests/cases/config"


def refusal(*arguments):
    with pytest.raises(SystemExit) as ending:
        check_command(list(map(str, arguments)))
    assert "\n" not in ending.value.code
    return ending.value.code


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("duplicate-key", ", lines 9 and 16: 'models' is there twice"),
        ("tab-indent", ", line 5: indented with a tab"),
        ("nbsp-after-key", ", line 1: a no-break space"),
        ("self-alias", ", line 1: this anchor's alias stands inside it"),
        ("many-aliases", "its aliases stand for over 100,000 values"),
        ("utf16", ", line 1: a NUL byte, so not UTF-8 text"),
        ("cp1252", "not UTF-8 text; save it as UTF-8"),
    ],
)
def test_a_faulty_overlay_is_refused_in_one_line(name, message):
    line = refusal("-n", "--configfile", CASES / f"{name}.yaml")
    assert line.startswith(f"error: {CASES / name}.yaml") and message in line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: {b: 1,\n  b: 2}", "lines 1 and 2: 'b' is there twice"),
        ("seed: [1", "not a config in YAML (expected"),
        ("- 1", "holds no keys"),
        ("seed: !!python/object:os.x 1", "line 1: not a config"),
        ("seed: 2024-13-45", "not a config"),
        ("a: " + "[" * 700, "not a config"),
        ("# nothing", "sets no key"),
        ("models:\n\xa0\xa0aae: null", "line 2: a no-break space"),
    ],
)
def test_other_faults_of_those_kinds(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
    assert message in refusal(f"--configfile={tmp_path}/mine.yaml")


def test_an_overlay_may_be_json_with_tabs(tmp_path):
    clean = {"scale": "café run", "models": {"aae": None}}
    (tmp_path / "tabs.json").write_text(json.dumps(clean, indent="\t"))
    assert read_yaml(tmp_path / "tabs.json") == clean


def test_null_on_the_command_line_removes_an_entry():
    typed = {"models": {"optimus": "null", "aae": {"training": {"sentences": "50"}}}}
    models = Config.parse(read_layers([ROOT / "config.yaml"], typed)).models
    assert "optimus" not in models and models["aae"].training.sentences == 50


def test_overlays_merge_as_snakemakes_do():
    from snakemake.utils import update_config

    for preset in ("smoke", "cpu-long", "gpu"):
        files = [ROOT / "config.yaml", ROOT / f"presets/{preset}.yaml"]
        base, overlay = (json.loads(json.dumps(read_yaml(file))) for file in files)
        theirs = json.loads(json.dumps(overlay))
        update_config(theirs, base), update_config(theirs, overlay)
        ours = Config.parse(read_layers(files))
        assert ours.model_dump_json() == Config.parse(theirs).model_dump_json()


def test_an_entry_can_start_afresh_and_a_later_overlay_still_merges_into_it():
    fresh = config("paper", models={"llamavae": {"betas": [0.0]}}).models["llamavae"]
    assert (fresh.betas, fresh.word_code, fresh.decoder) == ([0.0], None, "huggyllama/llama-7b")


@pytest.mark.parametrize(
    "target", ["results/smoke/table2.csv", "everything", "results/models/a/b/model.json"]
)
def test_a_target_after_configfile_says_what_to_type(target):
    smoke = str(ROOT / "presets/smoke.yaml")
    line = refusal("--cores", "8", "--configfile", smoke, target)
    assert line.endswith(f"type: snakemake {shlex.join([target, '--cores', '8', '--configfile', smoke])}")


def test_a_presets_target_without_its_preset_says_what_to_type(monkeypatch):
    monkeypatch.chdir(ROOT)
    with pytest.raises(
        LatentextError, match=r"snakemake -n results/smoke/table2\.csv --configfile presets/smoke"
    ):
        check_early(Paths(config(), ROOT), ["-n", "results/smoke/table2.csv"])
    with pytest.raises(LatentextError, match=r"ask for results/smoke/table2\.csv"):
        check_early(Paths(config("smoke"), ROOT), ["results/table2.csv"])


def test_other_ways_to_name_a_target(monkeypatch):
    monkeypatch.chdir(ROOT)
    with pytest.raises(LatentextError, match=r"ask for results/table1\.csv"):
        check_early(Paths(config(), ROOT), [f"{ROOT}/results/table1.csv"])


def test_another_configs_table_is_not_called_current(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/table2.stamp.json").touch()
    with pytest.raises(LatentextError, match="add the --configfile that it was made with"):
        check_early(Paths(config("smoke"), ROOT), ["mine/table2.csv"])
