"""Which jobs an edit of the library reruns."""

import shutil

import pytest

from latentext.storage import code_digest as provenance
from workflow_support import ROOT

TRAINERS = {"train_autoencoder", "fine_tune", "train_flow", "train_counts", "train_embedalign"}
TRAINERS |= {"train_representation", "train_word_vectors"}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    ignored = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(provenance.PACKAGE, tmp_path_factory.mktemp("copy") / "latentext", ignore=ignored)


@pytest.fixture
def rerun_by(package, monkeypatch):
    monkeypatch.setattr(provenance, "PACKAGE", package)

    def digests():
        provenance._parse.cache_clear()
        return {
            script.stem: provenance.reached_digest(
                [script], ("metrics/", "report/") if script.stem in TRAINERS else ()
            )
            for script in (ROOT / "workflow_scripts").glob("*.py")
        }

    def edit(file, old, new):
        text, before = (package / file).read_text(encoding="utf-8"), digests()
        assert old in text
        (package / file).write_text(text.replace(old, new, 1), encoding="utf-8")
        after = digests()
        (package / file).write_text(text, encoding="utf-8")
        return {script for script in before if before[script] != after[script]}

    yield edit
    provenance._parse.cache_clear()


@pytest.mark.parametrize(
    ("edit", "scripts"),
    [
        (("vae/latent.py", "# [sentences, latent]", "# other words"), set()),
        (("vae/latent.py", "From the standard normal", "Other words"), set()),
        (("vae/latent.py", "done * cycles % 1", "done * cycles % 2"), {"train_autoencoder", "fine_tune"}),
        (
            ("training/settings.py", "return min(limit", "return max(limit"),
            TRAINERS - {"train_counts", "train_word_vectors"} | {"score_sentence_spaces"},
        ),
        (("metrics/gap.py", "-each[1]", "each[1]"), {"score_substitution"}),
        (("align/hmm.py", "1e-15", "1e-14"), {"train_counts", "score_alignment"}),
    ],
)
def test_an_edit_reruns_what_reaches_it(rerun_by, edit, scripts):
    assert rerun_by(*edit) == scripts


@pytest.mark.parametrize(
    "edit",
    [
        ("report/tables.py", ".6g", ".7g"),
        ("report/published.yaml", "0.21", "0.22"),
        ("metrics/bootstrap.py", "2.5, 97.5", "5, 95"),
        ("vae/settings.py", "whitened features", "white features"),
    ],
)
def test_tables_and_metrics_retrain_nothing(rerun_by, edit):
    assert "table2" in (scripts := rerun_by(*edit)) and not scripts & TRAINERS


def test_adding_a_docstring_changes_no_digest(tmp_path):
    digests = set()
    for number, text in enumerate(["", '    """New."""\n']):
        (folder := tmp_path / str(number)).mkdir()
        (folder / "script.py").write_text(f"class A:\n{text}    size = 1\n{text}")
        digests.add(provenance.reached_digest([folder / "script.py"]))
    assert len(digests) == 1
