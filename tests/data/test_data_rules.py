"""What reruns, on the real workflow."""

import json
import os
from pathlib import Path

import pytest

from latentext.storage.files import write_text
from workflow_support import run_workflow


def snakemake(folder, corpora, *options, **environment):
    targets = [f"out/corpora/{name}/corpus.json" for name in corpora]
    overlay = {"results_dir": "out", "corpora": corpora}
    return run_workflow(folder, *targets, *options, overlay=overlay, **environment)


@pytest.mark.slow
def test_only_changed_data_reruns(tmp_path):
    corpora = {"wiki": {"dataset": "wikipedia"}, "mine": {"path": "it's mine.txt"}}
    local = str(tmp_path / "local data")
    files = [Path(local, "wikipedia/leipzig/eng_wikipedia_2016_9-sentences.txt"), tmp_path / "it's mine.txt"]

    def build_from(count):
        for file in files:
            write_text(file, "".join(f"{i}\tsentence {i}\n" for i in range(count)))
            os.utime(file, (count, count))  # Older than any result.
        status, output = snakemake(tmp_path, corpora, LATENTEXT_DATA=local)
        assert status == 0, output
        records = [tmp_path / f"out/corpora/{name}/corpus.json" for name in corpora]
        return [json.loads(record.read_text())["sentences"] for record in records]

    assert build_from(9) == [9, 9]
    assert build_from(12) == [12, 12]
    files[0].touch()
    assert "Nothing to be done" in snakemake(tmp_path, corpora, "-n", LATENTEXT_DATA=local)[1]
    assert "Nothing to be done" in snakemake(tmp_path, corpora, "-n")[1]


def test_a_missing_file_stops_before_any_job(tmp_path):
    status, output = snakemake(tmp_path, {"mine": {"path": "absent.csv"}})
    assert status != 0
    assert "corpora.mine.path" in output and "absent.csv does not exist" in output
    assert "Traceback" not in output and not (tmp_path / "out").exists()
