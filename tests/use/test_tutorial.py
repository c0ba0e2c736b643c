"""Runs the tutorial's own commands and its notebook, with tiny models in place of the pretrained ones."""

import re
import subprocess
from pathlib import Path

import nbformat
import pytest

from workflow_support import ROOT, program_environment


@pytest.fixture
def options(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sentences = (ROOT / "presets/smoke-sentences.txt").read_text().splitlines()
    Path("sentences.csv").write_text("id,text\n" + "".join(f"1,{text}\n" for text in sentences))
    for name, word in (("good.txt", "young"), ("bad.txt", "old")):
        Path(name).write_text("\n".join(text for text in sentences if word in text))
    return {"encoder": tiny("sentence-t5").name, "decoder": tiny("llama-gqa").name, "budget": 64}


@pytest.mark.slow
def test_the_tutorial(options):
    (commands,) = re.findall(
        r"^```sh\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.M | re.S
    )
    flags = " ".join(f"--{key} '{value}'" for key, value in options.items())
    writer = f"--writer '{options['decoder']}'"
    # The tests already run in the environment.
    Path("run").write_text(f'#!/bin/sh\n[ "$2" = train ] && exec "$@" {flags}\nexec "$@" {writer}\n')
    Path("run").chmod(0o755)
    done = subprocess.run(
        ["bash", "-ec", commands], env=program_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0 and "held-out sentences" in done.stderr, done.stderr
    assert len(commands.splitlines()) == 2 and done.stdout.count("\n") == 1 and done.stdout.strip()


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
