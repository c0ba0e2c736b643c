"""What Snakemake's command line asks for, where a Snakefile has no other way to know."""

import os
from argparse import ArgumentParser
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, Self

from latentext.experiment.job import Job
from latentext.experiment.overlays import read_layers, read_yaml
from latentext.storage.schema import merged


class Command(NamedTuple):
    config_files: list[Path]
    words: set[str]
    """Those that follow no flag of ours. The targets are among them."""
    forced: set[str]
    forces_all: bool
    stops_early: bool

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> Self:
        parser = ArgumentParser(add_help=False, allow_abbrev=False)
        for flags in ("--configfile --configfiles", "--forcerun -R", "--until -U --omit-from -O"):
            parser.add_argument(*flags.split(), nargs="*", default=[])
        # The last switches are there so that `-nF` can be read.
        for flags in ("--forceall -F", "--force -f", "-n -p -k"):
            parser.add_argument(*flags.split(), action="store_true")
        given, rest = parser.parse_known_args(arguments)
        forced = set(map(os.path.normpath, given.forcerun))
        words = set(map(os.path.normpath, rest))
        files = list(map(Path, given.configfile))
        return cls(
            files,
            words | forced,
            forced | words if given.force else forced,
            given.forceall,
            bool(given.until),
        )

    def overlays(self, folder: Path) -> list[Path]:
        return [file for file in self.config_files if file.resolve() != (folder / "config.yaml").resolve()]

    def layered_config(self, folder: Path, given: dict[str, Any]) -> dict[str, Any]:
        """`given` is Snakemake's merge of the overlays and `--config`, which knows no `inherit: false`."""
        typed = _without(given, reduce(merged, map(read_yaml, self.config_files), {}))
        return read_layers([folder / "config.yaml", *self.overlays(folder)], typed)

    def forces(self, job: Job) -> bool:
        return self.forces_all or not self.forced.isdisjoint([job.snakemake_rule, *job.outputs])


def _without(values: dict[str, Any], known: Any) -> dict[str, Any]:
    known = known if isinstance(known, dict) else {}
    differing = {key: value for key, value in values.items() if key not in known or known[key] != value}
    return {
        key: _without(value, known.get(key)) if isinstance(value, dict) else value
        for key, value in differing.items()
    }
