"""What a change of a dataset reruns."""

import os
from pathlib import Path

from latentext.storage.files import read_record, write_text
from workflow_support import Workflow

CORPORA = {"wiki": {"dataset": "wikipedia"}, "mine": {"path": "it's mine.txt", "format": "text"}}
TARGETS = [f"results/corpora/{name}/corpus.json" for name in CORPORA]


def test_only_changed_data_reruns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LATENTEXT_DATA", local := str(tmp_path / "local data"))
    files = [Path(local, "wikipedia/leipzig/eng_wikipedia_2016_9-sentences.txt"), tmp_path / "it's mine.txt"]

    def build():
        return Workflow(overlay={"corpora": CORPORA}).build(*TARGETS)

    for count in (9, 12):
        for file in files:
            write_text(file, "".join(f"{i}\tsentence {i}\n" for i in range(count)))
            os.utime(file, (count, count))  # older than any result
        build()
        assert [read_record(Path(target))["sentences"] for target in TARGETS] == [count, count]
    files[0].touch()
    assert build() == []
    monkeypatch.delenv("LATENTEXT_DATA")
    assert build() == []
