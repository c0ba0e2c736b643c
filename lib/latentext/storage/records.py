"""Checks Snakemake's records where Snakemake itself would call a stale result up to date.

It looks at an input's content only if the file is newer than the output, and not at all if the input
is missing, as it is after a failed training. Without a record it trusts any output.
"""

import base64
import json
import re
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from latentext.errors import LatentextError
from latentext.storage.files import sha256

_GENERATION = re.compile(r"'generation (\d+)'")


@cache
def _checksum(file: str) -> str | None:
    return f"sha256:{sha256(Path(file))}" if Path(file).is_file() else None


class Records:
    """As they are when a run starts."""

    def __init__(self, state: Path = Path(".snakemake")) -> None:
        self.state = state
        self.generations: dict[str, str] = {}

    def _paths(self, kind: str) -> dict[str, Path]:
        """A record's path is its file's in base64, cut into parts where it would be too long."""
        folder = self.state / kind
        files = (path for path in folder.rglob("*") if path.is_file())
        return {re.sub("[@/]", "", path.relative_to(folder).as_posix()): path for path in files}

    @cached_property
    def _finished(self) -> dict[str, Path]:
        return self._paths("metadata")

    @cached_property
    def _started(self) -> dict[str, Path]:
        return self._paths("incomplete")

    def read(self, output: str) -> dict[str, Any] | None:
        try:
            return json.loads(self._finished[_encoded(output)].read_bytes())
        except (KeyError, OSError, ValueError):
            return None

    def changed_inputs(self, output: str) -> list[str]:
        """Those that have changed or gone since the job ran."""
        checksums = (self.read(output) or {}).get("input_checksums") or {}
        return [file for file, then in checksums.items() if _checksum(file) != then]

    def generation(self, output: str) -> str:
        """For a job's `params`: the recorded value, or the next one if an input has changed or gone."""
        if output not in self.generations:
            record, stale = self.read(output) or {}, bool(self.changed_inputs(output))
            last = next(filter(None, map(_GENERATION.fullmatch, record.get("params") or [])), None)
            self.generations[output] = f"generation {(int(last[1]) if last else 0) + stale}"
        return self.generations[output]

    def require(self, output: str) -> None:
        if _encoded(output) not in self._started and self.read(output) is None and Path(output).exists():
            raise LatentextError(
                f"{self.state / 'metadata'} has no record of {output}, so changes to its settings would go "
                "unnoticed; restore that folder too (a bare `dvc pull` does), or move those results away"
            )


def _encoded(output: str) -> str:
    return base64.urlsafe_b64encode(output.encode()).decode()
