"""Where the workflow's files are, and a working directory that uses them."""

import json
import re
import shutil
from pathlib import Path

from latentext.errors import LatentextError
from latentext.experiment.dvc_stages import as_dependency, write_pipeline
from latentext.experiment.overlays import read_yaml
from latentext.runtime.installation import HOME
from latentext.storage.files import atomic_path, write_text

SNAKEFILE = str(HOME / "Snakefile")

_SNAKEFILE = """from latentext.workflow import SNAKEFILE


include: SNAKEFILE


rule all:
    default_target: True
    input:
        rules.default.input,
"""
_WRITTEN = {
    "Snakefile": _SNAKEFILE,
    ".gitignore": "/.cache/\n/.snakemake/\n/data/*\n!/data/*.dvc\n!/data/.gitkeep\n/dvc_plots/\n/results\n",
    "data/.gitkeep": "",
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
}


def initialise(folder: Path, corpus: dict[str, str] | None = None) -> None:
    """Nothing is written if any of the files is there already. `corpus` takes the default one's place."""
    copied = ["config.yaml", ".dvcignore"]
    copied += [
        path.relative_to(HOME).as_posix()
        for pattern in ("presets/*", "profiles/*/*")
        for path in sorted(HOME.glob(pattern))
    ]
    if folder.exists() and not folder.is_dir():
        raise LatentextError(f"{folder} is a file; name a folder")
    if taken := [name for name in [*copied, *_WRITTEN, "dvc.yaml"] if (folder / name).exists()]:
        raise LatentextError(f"{folder / taken[0]} exists, and would be overwritten; name a new folder")
    for name in copied:
        with atomic_path(folder / name) as temporary:
            shutil.copyfile(HOME / name, temporary)
    for name, text in _WRITTEN.items():
        write_text(folder / name, text)
    pipeline = read_yaml(HOME / "dvc.yaml")
    for stage in pipeline["stages"].values():  # the code stays in its installation
        stage["deps"] = [each for each in stage["deps"] if each.startswith(("results/", "data"))]
    pipeline["stages"]["data"]["deps"] += [as_dependency(corpus["path"], folder)] if corpus else []
    write_pipeline(folder / "dvc.yaml", pipeline)
    if corpus:
        section = f"corpora:\n  mine: {json.dumps(corpus, ensure_ascii=False)}\n"
        text = (folder / "config.yaml").read_text(encoding="utf-8")
        write_text(folder / "config.yaml", re.sub(r"(?m)^corpora:\n(  .*\n)+", lambda _: section, text))
