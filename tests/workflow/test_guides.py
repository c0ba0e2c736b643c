"""Runs the commands of the README and the guides, in order, on the smoke preset's tiny models."""

import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
import yaml

from latentext.experiment.overlays import read_layers
from latentext.storage.tiny_backbones import build_tiny
from latentext.workflow import initialise
from workflow_support import ROOT, call, program_environment, warm_start

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::latentext.CutOffWarning")]

# A later guide may use what an earlier one built.
GUIDES = "README tutorial data training editing reproduce library configure scaling alignment dvc extending"
NOT_RUN = {
    "./run pytest": "it is running",
    "benchmarks.device|--measured": "it needs a GPU; see test_device.py",
    "--workflow-profile slurm": "it needs a cluster; see tests/slurm/run",
    "latentext doctor": "it asks the datasets' servers; see test_doctor.py",
    "latentext explore|tensorboard": "it serves until it is stopped; see test_explorer.py",
    "latentext lookup|latentext substitute": "test_smoke.py trains its model, and other tests run it",
}
# A folder takes the place of the pretrained model that has its name.
PRETRAINED = {
    "sentence-transformers/sentence-t5-base": "sentence-t5",
    "sentence-transformers/LaBSE": "bert",
    "HuggingFaceTB/SmolLM2-135M": "llama-gqa",
    "HuggingFaceTB/SmolLM2-360M": "llama-gqa",
}
# The smoke preset under the default's names, and with no more models than the guides use.
AS_THE_DEFAULT = {
    "results_dir": "results",
    "corpora": {"toy": None, "wordnet": {"inherit": False, "path": "data/sentences.txt"}},
    "models": {"llamavae": {"betas": [1.0], "continuation": None}, "optimus": None, "betavae": None},
    "reconstruction": {"bleurt": {"checkpoint": "./none", "required": False}},
}
# A preset takes hours on real models, so it is only planned, and against the real config.
RUN = """#!/bin/bash
if [[ "$*" = *presets/* ]]; then cd ../shipped && exec "$@" --dry-run; fi
"$@"
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    if not shutil.which("dvc", path=program_environment()["PATH"]) or not shutil.which("git"):
        pytest.skip("needs git and the dvc extra")
    top = tmp_path_factory.mktemp("guides")
    initialise(top / "shipped"), initialise(top / "clone")
    with chdir(top / "clone"), pytest.MonkeyPatch.context() as patch:
        for key in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
            patch.setenv(f"GIT_{key}", "test")
        patch.setenv("DVC_SITE_CACHE_DIR", str(top / "dvc-site"))
        patch.setenv("BASH_ENV", warm_start()["BASH_ENV"])
        for name, kind in PRETRAINED.items():
            build_tiny(kind, Path(name))
        sentences = Path(shutil.copy("presets/smoke-sentences.txt", "data/sentences.txt")).read_text()
        Path("sentences.csv").write_text(f"text\n{sentences}")
        shutil.copytree(ROOT / "docs/examples", "docs/examples")
        layers = read_layers([Path("config.yaml"), Path("presets/smoke.yaml")], AS_THE_DEFAULT)
        Path("config.yaml").write_text(yaml.safe_dump(layers, sort_keys=False))
        Path("run").write_text(RUN), Path("run").chmod(0o755)
        call("bash", "-ec", "latentext stages; git init -q; git add -A; git commit -qm First")
        yield


def commands(language, text):
    """Each with the output that the page shows for it."""
    if language == "sh":
        return [(line, "") for line in text.splitlines()]
    return re.findall(r"(?ms)^\$ ([^\n]*)\n(.*?)(?=^\$ |\Z)", text) if language == "console" else []


@pytest.mark.parametrize("name", GUIDES.split())
def test_a_guide(project, name):
    page = (ROOT / ("README.md" if name == "README" else f"docs/{name}.md")).read_text("utf-8")
    variables, names, ran = "", {}, 0
    for language, file, text in re.findall(r'(?ms)^```(\w+)(?: title="(.*?)")?\n(.*?)^```', page):
        if file:
            Path(file).write_text(text)
        elif language == "python":
            exec(text, names)
        for line, shown in commands(language, text):
            if re.fullmatch(r"[A-Z]+=\S+", line):
                variables += f"{line}; "
            elif not re.search("|".join(NOT_RUN), line):
                shell = ["bash", "-eo", "pipefail", "-c", variables + line]
                pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
                done = subprocess.run(shell, env=program_environment(), text=True, **pipes)
                assert done.returncode == 0 and (done.stdout or not shown), f"{line}\n{done.stdout}"
                if re.match("cat docs/|./run latentext corpus|.* --dry-run$", line) and shown:
                    assert shown in done.stdout, line  # no model has a part in these
                ran += 1
    assert ran
