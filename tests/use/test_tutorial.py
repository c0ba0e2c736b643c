"""Runs the tutorial's own blocks, with tiny models in place of the pretrained ones."""

import re
import subprocess

import pytest
import yaml

from latentext.storage.schema import merged
from workflow_support import ROOT, program_environment, read_rows

TINY = {"encoder": "tiny:sentence-t5", "decoder": "tiny:llama-gqa", "latent_size": 16}


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    tutorial = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", tutorial, re.MULTILINE | re.DOTALL)
    sentences = (ROOT / "presets/smoke-sentences.txt").read_text().splitlines()
    (tmp_path / "sentences.csv").write_text("id,text\n" + "".join(f"1,{text}\n" for text in sentences))
    for name in ("Snakefile", "config.yaml", "rules", "lib", "workflow_scripts", "profiles"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "run").write_text('#!/bin/sh\nexec "$@"\n')  # the tests already run in the environment
    (tmp_path / "run").chmod(0o755)

    outputs = []
    for language, text in blocks:
        if language == "yaml":
            small = {
                "models": {"llamavae": TINY | {"training": {"sentences": 48}}},
                "reconstruction": {"cosine_model": "tiny:sentence-t5"},
                "geometry": {"distance_model": "tiny:bert", "pairs": 2},
            }
            (tmp_path / "mine.yaml").write_text(yaml.safe_dump(merged(yaml.safe_load(text), small)))
        elif language in ("sh", "python"):
            command = ["bash" if language == "sh" else "python", *(["-e"] * (language == "sh")), "-c", text]
            done = subprocess.run(
                command, cwd=tmp_path, env=program_environment(), capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            outputs.append(done.stdout)
    assert outputs[0].splitlines() == sentences[:5]
    assert len(outputs[2].splitlines()) == 11
    for table in ("table1", "table2", "table6"):
        assert read_rows(tmp_path / f"results/mine/{table}.csv")[0]["corpus"] == "mine"
