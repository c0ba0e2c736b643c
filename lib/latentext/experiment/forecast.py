"""`latentext plan`: what a config would run and need, from Snakemake's dry run."""

import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import yaml

from latentext.data.catalog.corpora import CORPORA
from latentext.data.catalog.parallel import PARALLEL_CORPORA
from latentext.data.catalog.registry import dataset
from latentext.data.readers.lines import read_lines, read_text
from latentext.data.store import find_files
from latentext.errors import LatentextError, first_line
from latentext.experiment.config import Config
from latentext.report.published import published
from latentext.storage.files import read_record
from latentext.storage.schema import merged

USUAL_WORDS = 10


def read_config(overlays: Sequence[Path]) -> Config:
    if not Path("Snakefile").exists():
        raise LatentextError(
            "there is no Snakefile here; go to a clone, or to a folder from `latentext init`"
        )
    values: Any = {}
    for path in [Path("config.yaml"), *overlays]:
        try:
            values = merged(values, yaml.safe_load(read_text(path)) or {})
        except yaml.YAMLError as error:
            place = getattr(error, "problem_mark", None)
            raise LatentextError(
                f"{path}{f', line {place.line + 1}' if place else ''}: "
                f"not YAML ({first_line(error)}); correct it"
            ) from None
    return Config.parse(values)


def pending_jobs(targets: Sequence[str], overlays: Sequence[Path]) -> list[tuple[str, Path]]:
    """Each job that would run: its rule, and its first output."""
    command = [sys.executable, "-m", "snakemake", *targets, "--dry-run", "--cores", "1"]
    done = subprocess.run(
        command + (["--configfile", *map(str, overlays)] if overlays else []), capture_output=True, text=True
    )
    if done.returncode:
        lines = [line.strip() for line in (done.stdout + done.stderr).splitlines() if line.strip()]
        ours = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        raise LatentextError(
            ours[0] if ours else f"Snakemake cannot plan this ({' '.join(lines[-2:])}); check the targets"
        )
    listed = re.findall(
        r"^(?:local)?rule (\w+):\n(?:    input: .*\n)?    output: (.*?)(?:, |$)", done.stdout, re.MULTILINE
    )
    return [(rule, Path(output)) for rule, output in listed]


def dataset_states(config: Config, jobs: Sequence[tuple[str, Path]]) -> list[dict[str, Any]]:
    states, local = [], config.data.local_folder()
    for wanted in (dataset(file.stem) for rule, file in jobs if rule == "fetch_dataset"):
        places = [
            Path(config.data.dir).expanduser() / "downloads" / wanted.name,
            *([local / wanted.folder] if local else []),
        ]
        state = (
            "present"
            if any(find_files(wanted, place) for place in places)
            else "download"
            if wanted.sources
            else "missing"
        )
        supply = f"put {', '.join(wanted.files)} in $LATENTEXT_DATA/{wanted.folder}; see {wanted.homepage}"
        states.append({"name": wanted.name, "state": state, "supply": supply if state == "missing" else None})
    return states


def backbone_states(jobs: Sequence[tuple[str, Path]]) -> list[dict[str, Any]]:
    from latentext.experiment.estimates import shape_of
    from latentext.storage.backbones import fetch

    states = []
    for name in dict.fromkeys(unquote(file.stem) for rule, file in jobs if rule.endswith("_backbone")):
        try:
            if not name.startswith("tiny:"):
                fetch(name, offline=True)
            state, size = "present", 0
        except LatentextError:
            shape = shape_of(name)
            state, size = ("download", 4 * shape.weights) if shape else ("unreachable", 0)
        states.append({"name": name, "state": state, "bytes": size})
    return states


def _lines(path: str) -> int:
    return sum(1 for _ in read_lines(path, "latin-1")) if Path(path).is_file() else 1


def _corpus_size(config: Config, name: str) -> tuple[int, float]:
    """Training sentences and their mean length. Before the corpus is built, the paper's or the file's."""
    corpus, record = config.corpora[name], Path(config.results_dir, "corpora", name, "corpus.json")
    if record.exists():
        built = read_record(record)
        return built["sizes"]["train"], built["mean_words"]
    usual = min(USUAL_WORDS, (corpus.min_words + corpus.max_words) / 2)
    if not corpus.dataset:
        return _lines(corpus.path or ""), usual
    sizes = {row["corpus"]: row["sentences"] for row in published("table1")}
    return sizes.get(CORPORA[corpus.dataset].paper_name, 50_000), usual


def training_estimates(config: Config, jobs: Sequence[tuple[str, Path]], half: bool) -> list[dict[str, Any]]:
    """For the autoencoders and EmbedAlign. A model whose backbone cannot be reached has no figures."""
    from latentext.experiment.estimates import autoencoder_estimate, embedalign_estimate

    found, words = [], config.embedalign
    for rule, file in jobs:
        if rule in ("train_autoencoder", "train_first_autoencoder"):
            (settings, parent), (size, length) = (
                config.runs[file.parent.name],
                _corpus_size(config, file.parts[-3]),
            )
            further = getattr(settings, "continuation", None) if parent else None
            estimate = autoencoder_estimate(
                settings, further.sentences if further else settings.training.budget(size), length, half
            )
        elif rule == "train_embedalign":
            variant, method = (
                words.variant(file.parts[-3]),
                words.methods[file.parent.name.rpartition("-seed")[0]],
            )
            pairs = [words.pairs[name] for name in variant.pairs]
            size = sum(
                each.train_size
                or (PARALLEL_CORPORA[each.dataset].size if each.dataset else _lines(each.path or ""))
                for each in pairs
            )
            estimate = embedalign_estimate(
                method, method.training.budget(size), len(pairs) * variant.translate
            )
        else:
            continue
        found.append({"model": "/".join(file.parts[-3:-1]), **(estimate._asdict() if estimate else {})})
    return found
