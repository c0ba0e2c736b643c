"""provenance.json: the jobs behind the tables, from the records that Snakemake made when it ran them."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from latentext.storage.files import read_record
from latentext.storage.records import Records

FILES_LISTED = 4


class Lineage:
    """A job goes by the name of its log file."""

    def __init__(self, records: Records) -> None:
        self.records, self.jobs = records, dict[str, dict[str, Any]]()
        self.makers: dict[str, str | None] = {}

    def maker(self, file: str) -> str | None:
        """The job that wrote a file. It and all before it are added to `jobs`."""
        if file not in self.makers:
            record = self.records.read(file)
            name = self.makers[file] = (record.get("log") or [file])[0] if record else None
            if record and name and name not in self.jobs:
                self.jobs[name] = self._job(file, record)
        return self.makers[file]

    def behind(self, files: Iterable[str]) -> list[str]:
        """Every job that the files depend on, each after those that it needs."""
        ordered: dict[str, None] = {}

        def visit(name: str | None) -> None:
            if name is not None and name not in ordered:
                for earlier in self.jobs[name]["after"]:
                    visit(earlier)
                ordered[name] = None

        for file in files:
            visit(self.maker(file))
        return list(ordered)

    def _job(self, file: str, record: dict[str, Any]) -> dict[str, Any]:
        makers = {each: self.maker(each) for each in record.get("input") or []}
        command = (record.get("shellcmd") or "").rpartition(" 2>&1")[0]
        seed = re.search(r" --seed (\d+)", command)
        digests = (re.fullmatch(r"'([0-9a-f]{16})'", each) for each in record.get("params") or [])
        checksums = record.get("input_checksums") or {}
        job = {
            "rule": record["rule"],
            "output": file,
            "command": command[max(command.find("python -m"), 0) :],
            "seed": int(seed[1]) if seed else None,
            "code": next((found[1] for found in digests if found), None),
            "seconds": record["endtime"] - record["starttime"] if record.get("starttime") else None,
            "after": list(dict.fromkeys(filter(None, makers.values()))),
            "data": {each: checksums.get(each) for each, maker in makers.items() if maker is None},
            "backbones": {},
            "changed_inputs": [each for each in self.records.changed_inputs(file) if Path(each).exists()],
        }
        if record["rule"] == "fetch_dataset" and Path(file).is_file():
            job["data"] |= _dataset_checksums(read_record(Path(file)))
        elif record["rule"].endswith("_backbone") and Path(file).is_file():
            backbone = read_record(Path(file))
            job["backbones"][backbone["name"]] = backbone.get("revision") or backbone.get("path")
        return job


def _dataset_checksums(dataset: dict[str, Any]) -> dict[str, str]:
    hashes = {
        f"{dataset['name']}/{name}": facts["sha256"] for name, facts in dataset.get("files", {}).items()
    }
    if len(hashes) > FILES_LISTED:
        joined = "".join(hashes[name] for name in sorted(hashes))
        hashes = {f"{dataset['name']}, {len(hashes):,} files": hashlib.sha256(joined.encode()).hexdigest()}
    return {name: f"sha256:{digest}" for name, digest in hashes.items()}
