"""How a plan declares a step. Each step becomes a Snakemake rule of its name."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from latentext.data.build.corpus import configured_file
from latentext.experiment.config import Config

TABLE_SUFFIXES = ("csv", "md", "tex", "json")


class Kind(Enum):
    FETCH = "fetch"
    """Finds or downloads something, so it runs where Snakemake does. No change of code repeats it."""
    PREPARE = "prepare"
    """Makes the input of trainings."""
    TRAIN = "train"
    """Resumes from checkpoints, and leaves its earlier model in place until it has the new one."""
    SCORE = "score"
    REPORT = "report"
    """Quick, so it runs where Snakemake does. It may describe anything that its inputs came from."""


class Work(NamedTuple):
    """What one job depends on. A key is an argument of the step's script, unless it starts with `_`."""

    inputs: Mapping[str, Any] = {}
    """Files: one, None, a list, or a mapping from roles."""
    settings: Mapping[str, Any] = {}
    options: Mapping[str, Any] = {}
    """Arguments that change no result."""
    code: tuple[Path, ...] = ()
    """Modules that the script finds by name, and so does not reach by imports."""
    processes: int = 1
    threaded: bool = False
    """Whether it can use `threads` although it runs no model."""
    priority: int | None = None
    """In place of the step's."""
    waits_for: tuple[str, ...] = ()
    """Files to build first, which count only if `shows` matches them."""
    shows: tuple[str, ...] = ()
    """Patterns of files in the results folder that count if they exist, and are not built for this job."""


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    kind: Kind
    outputs: Mapping[str, str]
    """Patterns under the results folder, by the script's argument. The stamp lies beside the first."""
    log: str
    work: Callable[..., Work]
    """Takes the `Project` and the wildcards."""
    script: str
    """The module of workflow_scripts/ whose `main` does the work."""
    choices: Callable[[Config], Mapping[str, Iterable[str]]]
    """The values that wildcards can take. Any other takes a file name."""
    runs_model: bool
    """Then it gets `threads`, and counts towards `parallel_models`."""
    priority: int

    @property
    def wildcards(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", next(iter(self.outputs.values())))


def step(
    kind: Kind,
    outputs: Mapping[str, str],
    log: str,
    choices: Callable[[Config], Mapping[str, Iterable[str]]] = lambda _: {},
    script: str | None = None,
    runs_model: bool = False,
    priority: int = 0,
) -> Callable[[Callable[..., Work]], Step]:
    """Declare the step that has the decorated function's name, as does its script unless another is given."""
    return lambda work: Step(
        work.__name__, kind, outputs, log, work, script or work.__name__, choices, runs_model, priority
    )


def table(name: str, argument: str = "path") -> dict[str, str]:
    """The outputs of a table: its CSV, twins and record."""
    return {argument if end == "csv" else f"{argument}_{end}": f"{name}.{end}" for end in TABLE_SUFFIXES}


@dataclass(frozen=True, eq=False)
class Project:
    """What a plan may know: the config, where things lie, and what the command asked for."""

    config: Config
    folder: Path = Path()
    """Of config.yaml. The files that the config names are looked for there too."""
    overlays: tuple[Path, ...] = ()
    asked: frozenset[str] = field(default_factory=frozenset)

    def path(self, name: str) -> str:
        return f"{self.config.results_dir}/{name}"

    def files(self, of: Step, **wildcards: str) -> list[str]:
        return [self.path(pattern.format(**wildcards)) for pattern in of.outputs.values()]

    def file(self, of: Step, output: str | None = None, /, **wildcards: str) -> str:
        """One of a step's outputs; by default the first, which stands for the others."""
        return self.path(of.outputs[output or next(iter(of.outputs))].format(**wildcards))

    def table_files(self, name: str) -> list[str]:
        return list(map(self.path, table(name).values()))

    @cache  # noqa: B019 (a program has one or two projects)
    def own_file(self, key: str, written: str | None) -> str | None:
        """Where the file under a config key is; None if the key is unset."""
        return str(configured_file(key, written, self.folder)) if written else None
