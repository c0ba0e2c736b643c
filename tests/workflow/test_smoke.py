"""Every job of the smoke preset, built once."""

import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest

from latentext.errors import LatentextError
from latentext.report.page import write_report
from latentext.report.tables.layouts import LAYOUTS
from latentext.report.tables.reading import read_tables
from latentext.storage.files import read_record, sha256
from report_support import training_data
from workflow_support import ROOT, Workflow, read_rows

pytestmark = pytest.mark.slow
TABLE2 = "results/smoke/table2.csv"
COLUMNS = "corpus model beta encoder decoder sentences_seen bleu1 bleu4 bleurt cosine loss kl"
COLUMNS += " bleu1_shuffled loss_shuffled notes"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("it's a workflow")):
        Workflow("smoke").build("everything")
    return folder


def test_table_2(built):
    rows = read_rows(built / TABLE2)
    assert [row["name"] for row in rows] == [
        "optimus-beta0.0",
        "llamavae-beta0.0",
        "llamavae-beta1.0",
        "llamavae-plus-beta0.0",
        "aae",
        "betavae",
    ]
    for row in rows:
        assert all(row[column] for column in COLUMNS.split() if column != "beta")
        assert "smoke test" in row["notes"] and float(row["train_tflop"]) > 0
        assert float(row["loss_low"]) <= float(row["loss"]) <= float(row["loss_high"])
        assert ("DOES NOT YET BEAT" in row["notes"]) == (row["beats_control"] == "False")
        assert ("not independent" in row["notes"]) == (row["model"] == "llamavae")
    assert (built / "results/smoke/curves/toy.png").read_bytes().startswith(b"\x89PNG")


def test_table_2_agrees_with_the_readable_reconstructions(built):
    from nltk.translate.bleu_score import sentence_bleu

    for row in read_rows(built / TABLE2):
        pairs = read_rows(built / f"results/smoke/reconstructions/toy/{row['name']}.csv")
        scores = [
            sentence_bleu([pair["sentence"].split()], pair["reconstruction"].split(), (1,)) for pair in pairs
        ]
        assert float(row["bleu1"]) == pytest.approx(sum(scores) / len(scores), abs=1e-4)


@pytest.mark.parametrize(
    "name", [*(f"table{n}" for n in (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)), "disentanglement", "control"]
)
def test_every_table_has_rows_and_printed_tables(built, name):
    assert read_rows(built / f"results/smoke/{name}.csv")
    assert "| ---" in (built / f"results/smoke/{name}.md").read_text()
    assert r"\begin{tabular}" in (built / f"results/smoke/{name}.tex").read_text()


@pytest.mark.parametrize("name", ["aer", "lexsub", "senteval", "ablation", "sts", "probing"])
def test_the_slides_tables_have_rows_and_printed_tables(built, name):
    rows = read_rows(built / f"results/smoke/embedalign/{name}.csv")
    assert all("smoke test" in row["notes"] and (row["corpus"] or row["model"] == "random") for row in rows)
    assert "embedalign2" in {row["model"] for row in rows}
    assert r"\begin{tabular}" in (built / f"results/smoke/embedalign/{name}.tex").read_text()


def test_the_slides_tables_have_their_controls(built):
    rows = read_rows(built / "results/smoke/embedalign/aer.csv")
    assert all(
        float(row["aer"]) < 10 < float(row["aer_control"]) for row in rows if row["model"] == "joint-hmm"
    )
    models = {row["model"] for row in read_rows(built / "results/smoke/embedalign/lexsub.csv")}
    assert models == {"random", "embedalign2", "elmo", "elmo-untrained", "gpt"}
    probes = read_rows(built / "results/smoke/embedalign/probing.csv")
    assert [row["layer"] for row in probes if row["model"] == "elmo"] == ["", "0", "1", "2"]
    for figure in ("alignments/toy", "layers"):
        assert (built / f"results/smoke/embedalign/{figure}.png").read_bytes().startswith(b"\x89PNG")


def test_tables_8_and_9_have_their_controls(built):
    controls = {"ridge", "nearest-neighbour", "mean-vector", "shuffled-glosses", "constant-gloss"}
    for table, on_test in [("table8", False), ("table9", True)]:
        rows = {row["model"]: row for row in read_rows(built / f"results/smoke/{table}.csv")}
        assert rows.keys() == {"llamavae", *controls}
        assert all(("TRAINED ON ITS TEST ITEMS" in row["notes"]) == on_test for row in rows.values())
        # Retrieval finds the very item exactly when it was trained on.
        assert (float(rows["nearest-neighbour"]["mse"]) == 0) == on_test
        steps = read_rows(
            built / f"results/smoke/flows/toy/llamavae-beta1.0/paper/random/{table}/history.csv"
        )
        assert int(steps[0]["sentences"]) == (40 if on_test else 32)  # one batch holds all that it trains on


def test_the_report_shows_every_table_and_says_that_a_smoke_test_is_not_as_published(built):
    page = (built / "results/smoke/report.html").read_text(encoding="utf-8")
    assert all(f'<section id="{name}">' in page for name in LAYOUTS) and "with their commands" not in page
    assert page.count("data:image/png") == sum(
        "store" not in each.parts for each in built.glob("results/**/*.png")
    )
    assert set(re.findall(r'(?:href="#|popovertarget=")([^"]+)"', page)) <= set(
        re.findall(r' id="([^"]+)"', page)
    )
    claims = read_rows(built / "results/smoke/claims.csv")
    judged = [row for row in claims if row["effect"]]
    assert len(judged) >= 5 and "smoke test" in page
    assert all(row["fidelity"] in ("scaled down", "another method") and row["effect_low"] for row in judged)


def test_printed_tables_have_few_short_notes(built):
    for name, table in read_tables(built / "results/smoke").items():
        assert len(table["notes"]) <= 5 and all(len(note) <= 240 for note in table["notes"]), name


def test_each_command_that_the_report_gives_is_for_a_table_built_here(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("results/smoke").mkdir(parents=True)
    shutil.copy(built / "results/smoke/table1.json", "results/smoke")
    write_report(Path("results/smoke"), {"scale": "", "report": {"other_seeds": []}}, ["presets/smoke.yaml"])
    pattern = r"<code>snakemake --cores 8 (\S+) --configfile presets/smoke.yaml</code>"
    targets = re.findall(pattern, Path("results/smoke/report.html").read_text(encoding="utf-8"))
    assert len(targets) == len(LAYOUTS) - 1
    assert all((built / target).is_file() for target in targets)


def test_each_row_has_a_key_of_its_own(built):
    for name, table in read_tables(built / "results/smoke").items():
        keys = [LAYOUTS[name].key(row) for row in table["rows"]]
        assert not LAYOUTS[name].scores or len(set(keys)) == len(keys), name


def test_a_cell_leads_to_its_own_model_and_data(built):
    page = (built / "results/smoke/report.html").read_text(encoding="utf-8")
    (entry,) = re.findall(r"Table 2: reconstruction · [^<]*/llamavae-beta1.0<.*?</aside>", page, re.DOTALL)
    assert "train/toy/llamavae-start<" in entry and "optimus" not in entry and "tiny:llama-gqa" in entry
    assert sha256(ROOT / "presets/smoke-sentences.txt") in entry and "<dt>Seed<dd>0" in entry
    jobs = read_record(built / "results/smoke/provenance.json")["jobs"]
    training = jobs["results/smoke/logs/train/toy/llamavae-beta1.0.log"]
    assert '"kl_threshold": 1.0' in training["command"] and training["code"] and training["seconds"] > 0


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_every_tex_table_compiles(built, tmp_path):
    tables = [(built / f"results/smoke/{name}.tex").read_text(encoding="utf-8") for name in LAYOUTS]
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text(
        start + "\\clearpage\n".join(tables) + r"\end{document}", encoding="utf-8"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]


def test_the_claims_tests_have_the_training_data_that_the_workflow_writes(built):
    assert {row["training_data"] for row in read_rows(built / TABLE2)} == {
        training_data("smoke-sentences.txt")
    }


def test_a_renamed_folder_is_current_and_an_edit_retrains_one_model(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(built / "results/smoke", "theirs", copy_function=shutil.copy)
    assert Workflow("smoke", {"results_dir": "theirs"}).pending("everything") == [
        "report.html"
    ]  # it names the folder
    edited = Workflow("smoke", {"results_dir": "theirs", "models": {"llamavae": {"kl_threshold": 0.5}}})
    trainings = [name for name in edited.pending("theirs/table2.csv") if name.startswith("models/")]
    assert trainings == ["models/toy/llamavae-beta1.0/model.json"]


def test_the_same_seed_gives_the_same_model(built, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "copy"))
    weights = "results/smoke/models/toy/llamavae-beta1.0/weights.safetensors"
    assert Workflow("smoke").build(weights, "--force") == ["models/toy/llamavae-beta1.0/model.json"]
    assert Path(weights).read_bytes() == (built / weights).read_bytes()


def test_missing_bleurt_is_explained_and_filled_in_later(built, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "copy"))

    def build(required):
        overlay = {"reconstruction": {"bleurt": {"checkpoint": "./bleurt", "required": required}}}
        return Workflow("smoke", overlay).build(TABLE2)

    with pytest.raises(LatentextError, match=r"'\./bleurt' is not a folder"):
        build(required=True)
    build(required=False)
    assert all(not row["bleurt"] and "BLEURT is empty" in row["notes"] for row in read_rows(TABLE2))

    shutil.copytree(tiny("bleurt").folder(), "bleurt")
    assert build(required=False)[1:] == ["scores/toy/reconstruction.json", "table2.csv"]
    now, before = ([float(row["bleurt"]) for row in read_rows(each / TABLE2)] for each in (Path(), built))
    assert now == pytest.approx(before, abs=1e-4)
