"""Against values that the official SentEval produced."""

import json
from pathlib import Path

import numpy as np
import pytest

from latentext.data.catalog.tasks import SIMILARITY_TASKS, TRANSFER_TASKS, similarity_task, transfer_task
from latentext.data.tasks import Task
from latentext.evaluation.spaces.senteval import TOOLKIT_NAMES
from latentext.evaluation.spaces.similarity import relatedness_targets
from spaces.support import HashedWords, local_files, score

STS, TRANSFER = (
    json.loads((Path(__file__).parents[1] / f"golden/senteval_{name}.json").read_text())
    for name in ("sts", "transfer")
)


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("latentext.metrics.bootstrap.RESAMPLES", 10)


def assert_correlations(values, golden, suffix=""):
    for name, tolerance in STS["absolute_tolerance"].items():
        assert values[name + suffix] / 100 == pytest.approx(golden[name], abs=tolerance)


def transfer_scores(name, folder, protocol):
    task = transfer_task(name, local_files(TRANSFER_TASKS[name], folder))
    return task, score(task, HashedWords(), protocol, folds=10).values


@pytest.mark.parametrize("name", STS["tasks"])
def test_sts_years(real_data, name):
    golden = STS["tasks"][name]
    task = similarity_task(name, local_files(SIMILARITY_TASKS[name], real_data))
    values = score(task, HashedWords()).values
    assert_correlations(values, golden["concatenated_not_in_toolkit"])
    assert_correlations(
        values, {key: each["wmean"] for key, each in golden["aggregate"].items()}, "_weighted"
    )
    for subset, wanted in golden["subsets"].items():
        examples = [each for each in task.splits["test"] if each.subset == subset]
        assert len(examples) == wanted["n"]
        assert_correlations(score(Task(name, "similarity", {"test": examples}), HashedWords()).values, wanted)


@pytest.mark.parametrize("name", STS["test_split_cosine_not_in_toolkit"])
def test_single_test_sets(real_data, name):
    golden = STS["test_split_cosine_not_in_toolkit"][name]
    task = similarity_task(name, local_files(SIMILARITY_TASKS[name], real_data))
    assert len(task.splits["test"]) == golden["n"]
    assert_correlations(score(task, HashedWords()).values, golden)


@pytest.mark.parametrize(
    "name",
    ["CR", "SICK-E", *(pytest.param(name, marks=pytest.mark.slow) for name in ("TREC", "MRPC", "SST"))],
)
def test_sklearn_protocol(real_data, name):
    golden = TRANSFER["sklearn_path"]["results"][TOOLKIT_NAMES[name]]
    task, values = transfer_scores(name, real_data, "sklearn")
    assert len(task.splits.get("test", task.splits["train"])) == golden["ntest"]
    assert values["accuracy"] == pytest.approx(golden["acc"], abs=0.3)
    assert values["validation_accuracy"] == pytest.approx(golden["devacc"], abs=0.3)
    assert values.get("f1") == pytest.approx(golden.get("f1"), abs=0.3)


def test_torch_entailment(real_data):
    golden = TRANSFER["torch_path"]["results"]["SICKEntailment"]
    _, values = transfer_scores("SICK-E", real_data, "linear")
    assert values["accuracy"] == pytest.approx(golden["acc"], abs=1.5)
    assert values["validation_accuracy"] == pytest.approx(golden["devacc"], abs=1.5)


@pytest.mark.slow
def test_torch_relatedness(real_data):
    golden = TRANSFER["torch_path"]["results"]["SICKRelatedness"]
    _, values = transfer_scores("SICK-R", real_data, "linear")
    found = [values[key] / 100 for key in ("pearson", "spearman", "validation_pearson")] + [values["mse"]]
    assert found == pytest.approx(
        [golden[key] for key in ("pearson", "spearman", "devpearson", "mse")], abs=0.01
    )


def test_relatedness_targets():
    cases = TRANSFER["relatedness_targets"]["cases"]
    found = relatedness_targets(np.array([case["score"] for case in cases], dtype=float))
    np.testing.assert_allclose(found, [case["target"] for case in cases], atol=1e-9)
