"""Runs the tutorial's notebook, with tiny models in place of the pretrained ones."""

from pathlib import Path

import nbformat
import pytest

from workflow_support import ROOT


@pytest.fixture
def options(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sentences = (ROOT / "presets/smoke-sentences.txt").read_text().splitlines()
    Path("sentences.csv").write_text("id,text\n" + "".join(f"1,{text}\n" for text in sentences))
    Path("docs").symlink_to(ROOT / "docs")
    return {"encoder": tiny("sentence-t5").name, "decoder": tiny("llama-gqa").name, "budget": 64}


@pytest.mark.filterwarnings("ignore::latentext.CutOffWarning")
def test_the_notebook(options, swapping_writer, capsys):
    notebook, names = nbformat.read(ROOT / "docs/tutorial.ipynb", 4), {}
    nbformat.validate(notebook)
    first, *others = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    exec(first, names)
    names["options"] |= options
    for source in others:
        exec(source, names)
    assert capsys.readouterr().out.count("\n") == 2 + 11 and Path("my-model/README.md").exists()
