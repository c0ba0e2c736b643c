"""provenance.json: the jobs behind the tables, from the stamps beside their outputs."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from latentext.storage.files import read_record
from latentext.storage.stamps import Hashes, Stamp, stamps_by_output

FILES_LISTED = 4


class Lineage:
    """A job goes by the name of its log file, and a file by its name in the results folder."""

    def __init__(self, results: Path) -> None:
        self.results, self.hashes, self.stamps = results, Hashes(), stamps_by_output(results)
        self.jobs: dict[str, dict[str, Any]] = {}

    def as_named(self, source: str, table: str) -> str:
        """A row's `cell_sources` are paths under the folder that its table was made in."""
        stamp = self.stamps.get(f"{table}.csv")
        return source.removeprefix(f"{Path(stamp.results) if stamp else self.results}/")

    def maker(self, name: str) -> str | None:
        """The job that wrote a file. It and all before it are added to `jobs`."""
        if not (stamp := self.stamps.get(name)):
            return None
        if (log := str(self.results / stamp.log)) not in self.jobs:
            self.jobs[log] = self._job(stamp)
        return log

    def behind(self, names: Iterable[str]) -> list[str]:
        """Every job that the files depend on, each after those that it needs."""
        ordered: dict[str, None] = {}

        def visit(job: str | None) -> None:
            if job is not None and job not in ordered:
                for earlier in self.jobs[job]["after"]:
                    visit(earlier)
                ordered[job] = None

        for name in names:
            visit(self.maker(name))
        return list(ordered)

    def _job(self, stamp: Stamp) -> dict[str, Any]:
        output = self.results / stamp.output
        now = {name: self.hashes.of_input(self.results, name) for name in stamp.inputs}
        changed = [name for name, then in stamp.inputs.items() if now[name] not in (then, None)]
        changed += [
            n for n, then in stamp.outputs.items() if self.hashes.of(self.results / n) not in (then, None)
        ]
        own = [file for file, then in stamp.own_files.items() if self.hashes.of(file) not in (then, None)]
        return {
            "rule": stamp.rule,
            "output": str(output),
            "command": f"{stamp.rule} {json.dumps(stamp.settings, ensure_ascii=False)}",
            "seed": stamp.settings.get("seed", stamp.settings.get("group", {}).get("seed")),
            "code": stamp.code,
            "version": stamp.version,
            "finished": stamp.finished,
            "seconds": stamp.seconds,
            "after": list(dict.fromkeys(filter(None, map(self.maker, stamp.inputs)))),
            "changed_inputs": [*(str(self.results / name) for name in changed), *own],
            **sources(self.results, stamp),
        }


def sources(results: Path, stamp: Stamp) -> dict[str, dict[str, str | None]]:
    """The checksums of the data that a job took in from outside, and the revisions of pretrained models."""
    output = results / stamp.output
    data: dict[str, str | None] = {
        file: content and f"sha256:{content}" for file, content in stamp.own_files.items()
    }
    backbones = {}
    if stamp.rule == "fetch_dataset" and output.is_file():
        data |= _dataset_checksums(read_record(output))
    elif stamp.rule.endswith("_backbone") and output.is_file():
        backbone = read_record(output)
        backbones[backbone["name"]] = backbone.get("revision") or backbone.get("path")
    return {"data": data, "backbones": backbones}


def _dataset_checksums(dataset: dict[str, Any]) -> dict[str, str]:
    hashes = {
        f"{dataset['name']}/{name}": facts["sha256"] for name, facts in dataset.get("files", {}).items()
    }
    if len(hashes) > FILES_LISTED:
        joined = "".join(hashes[name] for name in sorted(hashes))
        hashes = {f"{dataset['name']}, {len(hashes):,} files": hashlib.sha256(joined.encode()).hexdigest()}
    return {name: f"sha256:{digest}" for name, digest in hashes.items()}
