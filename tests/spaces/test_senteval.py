"""The bridge to the official toolkit, against a stub: the toolkit cannot be installed from an index."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from latentext.data.catalog.tasks import TRANSFER_TASKS, transfer_task
from latentext.data.tasks import Example, Task
from latentext.errors import LatentextError
from latentext.evaluation.senteval import SentEvalAdapter
from latentext.evaluation.spaces.harness import score_task
from latentext.evaluation.spaces.senteval import load_toolkit, run_toolkit
from latentext.evaluation.spaces.settings import ClassifierSettings
from spaces.support import HashedWords, local_files

REVIEWS = [Example((f"café {row}",), str(1 - row // 4)) for row in range(8)]


def stub(evaluate):
    return SimpleNamespace(
        SE=lambda params, batcher, prepare: SimpleNamespace(eval=lambda name: evaluate(name, params))
    )


def test_prepare_and_batcher_encode_each_sentence_once():
    adapter = SentEvalAdapter(encoder := HashedWords())
    adapter.prepare({}, [["a", "b"], [], ["a", "b"]])
    found = adapter.batcher({}, [[], ["c"], ["a", "b"]])
    np.testing.assert_array_equal(found, HashedWords().encode(["", "c", "a b"]))
    assert encoder.asked == ["a b", "", "c"]


@pytest.mark.parametrize(
    ("name", "splits"),
    [
        ("CR", {"train": REVIEWS}),
        ("TREC", {"train": REVIEWS, "test": REVIEWS[:2]}),
        ("SST", {"train": REVIEWS, "validation": REVIEWS[:1], "test": REVIEWS[:2]}),
        ("MRPC", {"train": [Example(("a b", "c"), "1")], "test": [Example(("d", "é"), "0")]}),
        (
            "SICK-E",
            {
                each: [Example((each, "b"), str(at))]
                for at, each in enumerate(("train", "validation", "test"))
            },
        ),
    ],
)
def test_the_toolkit_is_given_files_that_read_back_as_the_task(name, splits):
    def read_back(_, params):
        folder = Path(params["task_path"])
        (folder / "downstream").rename(folder / ("sts" if name == "SICK-E" else "transfer"))
        return transfer_task(name, local_files(TRANSFER_TASKS[name], folder))

    assert run_toolkit(stub(read_back), Task(name, "classification", splits), HashedWords()).splits == splits


def test_only_the_sklearn_protocol_of_its_own_tasks_goes_to_the_toolkit():
    calls = []

    def evaluate(name, params):
        calls.append((name, params["usepytorch"], params["kfold"]))
        return {"acc": 62.5, "devacc": 50.0, "ntest": 8}

    settings = ClassifierSettings(protocols=["sklearn", "linear"], folds=2)
    official, _, _, _ = (
        scores
        for name in ("CR", "mine")
        for scores in score_task(
            Task(name, "classification", {"train": REVIEWS}), HashedWords(), settings, toolkit=stub(evaluate)
        )
    )
    assert calls == [("CR", False, 2)]
    assert official.values["accuracy_low"] < official.values["accuracy"] == 62.5
    assert official.notes == ["scored by the official SentEval toolkit"]


def test_a_folder_without_the_toolkit(tmp_path):
    with pytest.raises(LatentextError, match=re.escape(f"sentence_spaces.senteval: {tmp_path} has no")):
        load_toolkit(str(tmp_path))
