"""Which jobs an edit of the code reruns, by the plan's own digests."""

import functools
import re
import shutil

import pytest

from latentext.experiment.jobs import revisions
from latentext.runtime.installation import PACKAGE
from latentext.storage import code_digest
from latentext.storage.code_digest import reached_digest
from workflow_support import plan

AUTOENCODERS = {"train_autoencoder", "fine_tune"}
TRAINERS = AUTOENCODERS | {"train_flow", "train_counts", "train_embedalign", "train_representation"}
TRAINERS |= {"train_stand_in_vectors"}


def forget():
    code_digest.forget_code()
    revisions.code_digest.cache_clear()


@pytest.fixture(scope="module")
def rerun_by(tmp_path_factory):
    """Gives the rules whose jobs compute something else after an edit of a copy of the package."""
    ignored = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(PACKAGE, tmp_path_factory.mktemp("copy") / "latentext", ignore=ignored)

    def computations():
        forget()
        planned = plan("smoke")
        nodes = planned.behind(planned.nodes_of(["everything"]))
        return {node: planned.job(node).computation for node in nodes}

    def edit(*changes):
        texts = {file: (package / file).read_text(encoding="utf-8") for file, _, _ in changes}
        for file, old, new in changes:
            edited, count = re.subn(old, new, (package / file).read_text(encoding="utf-8"))
            assert count, old
            (package / file).write_text(edited, encoding="utf-8")
        after = computations()
        for file, text in texts.items():
            (package / file).write_text(text, encoding="utf-8")
        return {node.step.name for node in before if before[node] != after[node]}

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(package.parent)
        patch.setattr(revisions, "reached_digest", functools.partial(reached_digest, package=package))
        before = computations()
        yield edit
    forget()


def test_tables_messages_and_names_retrain_nothing(rerun_by):
    rules = rerun_by(
        ("report/tables/writing.py", r"\.6g", ".7g"),
        ("metrics/bootstrap.py", r"2\.5, 97\.5", "5, 95"),
        ("training/loop.py", r"\b_clip\b", "_limit_gradients"),
        ("training/loop.py", r"\bseen\b", "so_far"),
        ("training/loop.py", "is not finite at", "has diverged at"),
        ("training/batches.py", "Which examples each step sees", "Other words"),
        ("errors.py", r"\bfirst_line\b", "complaint"),
    )
    assert "table2" in rules and not rules & TRAINERS


def test_an_edit_reruns_what_reaches_it(rerun_by):
    assert rerun_by(("vae/latent.py", r"done \* cycles % 1", "done * cycles % 2")) == AUTOENCODERS


def test_a_reader_is_part_of_what_is_built_with_it(rerun_by):
    assert {"build_pair", "build_gold"} <= rerun_by(("data/readers/parallel.py", r"\(s\|seg\)", "(s)"))


def test_the_metric_that_chooses_a_checkpoint_is_part_of_its_trainer(rerun_by):
    assert rerun_by(("metrics/aer.py", r"\b100\b", "10")) & TRAINERS == {"train_embedalign"}


def test_the_vector_cache_depends_on_the_reader_of_word_vectors(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "latentext", ignore=shutil.ignore_patterns("__pycache__"))
    encoders, reader = package / "evaluation/spaces/row_encoders.py", package / "data/readers/word_vectors.py"
    assert "reached_digest([Path(__file__)])" in encoders.read_text(encoding="utf-8")
    before = reached_digest([encoders], package=package)
    reader.write_text(reader.read_text(encoding="utf-8").replace("binary=", "binary=not "), encoding="utf-8")
    code_digest.forget_code()
    assert reached_digest([encoders], package=package) != before


BEFORE = """
from math import floor as whole
def check(size):
    if size < 0:
        raise ValueError(f"{size} is negative")
class Model:
    rate = 1
    def _half(self, x):
        return x / 2
    def main(self, a, b):
        check(a)
        total = self._half(a) - b
        return whole(total)
"""


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("check", "refuse", False),
        ("_half", "_halved", False),
        ("total", "found", False),
        ("is negative", "is below zero", False),
        ("    rate = 1", '    """New."""\n    rate = 1  # a comment', False),
        ("        check(a)", "        print(b)\n        check(a)", False),
        ("rate = 1", "rate = 2", True),
        ("        check(a)", "        print(check(b))\n        check(a)", True),
        ("size < 0", "size < 1", True),
        ("import floor", "import ceil", True),
        ("(a) - b", "(b) - a", True),
        ("self, a, b", "self, b, a", True),
    ],
)
def test_what_counts(tmp_path, old, new, counts):
    (tmp_path / "a.py").write_text(BEFORE)
    (tmp_path / "b.yaml").write_text("an overlay, which is no part of a user's code")
    (tmp_path / "b.py").write_text(BEFORE.replace(old, new))
    assert (reached_digest([tmp_path / "a.py"]) != reached_digest([tmp_path / "b.py"])) == counts
