"""Takes over the results and checkpoints of the first release, which wrote no stamps.

It kept what it knew in Snakemake's records, and in the description inside each model folder.
"""

import base64
import hashlib
import json
import shlex
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from latentext.experiment.jobs.freshness import changed_keys, stamp_for
from latentext.experiment.jobs.job import Job, flat_files
from latentext.experiment.jobs.revisions import FIRST
from latentext.storage.stamps import Hashes, Stamp

VERSION = "0.1.0 at 0c619ec"
_RECORDS = Path(".snakemake/metadata")
_SELF_DESCRIBING = (
    "train_autoencoder",
    "train_counts",
    "train_embedalign",
    "train_flow",
    "train_representation",
)


def adopted_stamp(job: Job, earlier: list[Stamp | None], hashes: Hashes) -> Stamp | None:
    """The stamp that the first release would have left, if it made these outputs and they are whole.

    `earlier` are the stamps of the jobs that make the inputs.
    """
    now, record = stamp_for(job, hashes), _record(job)
    description = _read_json(Path(job.output)) if job.output.endswith(".json") else {}
    weights = [
        description[key]
        for key in ("weights_sha256", "arrays_sha256", "vectors_sha256")
        if key in description
    ]
    if None in now.outputs.values() or not set(weights) <= set(now.outputs.values()):
        return None
    recorded = _recorded_settings(job, record) if record else None
    described = _described_settings(job, description) if job.rule in _SELF_DESCRIBING else None
    # A restored backup can be older than Snakemake's record of it.
    if recorded and not (
        described and next(changed_keys(recorded, recorded | described, job.at_default), None)
    ):
        checksums = record["input_checksums"]
        changed = {file for file in checksums if checksums[file] != f"sha256:{hashes.of(file)}"}
        settings, seconds = recorded, record["endtime"] - record["starttime"]
    elif described and all(stamp is None or stamp.version == VERSION for stamp in earlier):
        # No later release has touched its inputs, so they are still those that it was made from.
        changed, settings, seconds = set(), job.settings | described, None
    else:
        return None
    written = datetime.fromtimestamp(Path(job.output).stat().st_mtime, UTC).isoformat(timespec="seconds")
    return now.model_copy(
        update={
            "settings": settings,
            "inputs": now.inputs | {job.name(file): None for file in changed if job.name(file) in now.inputs},
            "own_files": now.own_files | {file: None for file in changed if file in now.own_files},
            "computation": job.computation and FIRST,
            "code": "unknown",
            "version": VERSION,
            "finished": written,
            "seconds": seconds,
        }
    )


def _read_json(path: Path) -> dict[str, Any]:
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def _record(job: Job) -> dict[str, Any]:
    """A record's path is its file's in base64, cut into parts where it would be too long."""
    name = base64.urlsafe_b64encode(job.output.encode()).decode()
    *folders, last = (name[start : start + 254] for start in range(0, len(name), 254))
    record = _read_json(_RECORDS.joinpath(*(f"@{each}" for each in folders), last))
    whole = record.get("starttime") and not record.get("incomplete")
    return record if whole and "python -m workflow_scripts." in (record.get("shellcmd") or "") else {}


def _recorded_settings(job: Job, record: dict[str, Any]) -> dict[str, Any]:
    """Each was an option of the command, or else one of the rule's `params`."""
    words = shlex.split(record["shellcmd"])
    options = dict(pairwise(words)) | dict(word.split("=", 1) for word in words if "=" in word)
    found: dict[str, Any] = {}
    for key, value in job.settings.items():
        if key == "_own_code":
            found[key] = (
                value if Path(job.options["own_file"]).stat().st_mtime < record["starttime"] else None
            )
        elif key.startswith("_"):
            listed = repr(tuple(value) if isinstance(value, list) else value) in record["params"]
            found[key] = value if listed else None
        elif isinstance(value, bool):
            found[key] = f"--{key}" in words
        elif f"--{key}" in options:
            found[key] = options[f"--{key}"] if isinstance(value, str) else json.loads(options[f"--{key}"])
    return found


def _described_settings(job: Job, description: dict[str, Any]) -> dict[str, Any]:
    about = description.get("aligner") or description.get("representation") or description
    told: dict[str, Any] = {
        key: about[key] for key in ("settings", "seed") if key in about and key in job.settings
    }
    if "training" in about:
        told["seed"] = about["training"]["seed"]
    return told if "settings" in told else {}


# The digest of each trainer's code, and its arguments. A checkpoint was keyed by these and by its inputs.
_COMMANDS = {
    "train_autoencoder": (
        "1ac17d76741a523f",
        "--settings {settings} --seed {seed} --train {train} --validation {validation}"
        " --description {description} --history {history} --device {parent} {encoder} {decoder}",
    ),
    "fine_tune": (
        "1016ef91503bb5e7",
        "--model {model} --dictionary {dictionary} --settings {settings} --posteriors {posteriors}"
        " --seed {seed} --device",
    ),
    "train_flow": (
        "95ad14620c081e25",
        "--dictionary {dictionary} --posteriors {posteriors} --settings {settings} --history {history}"
        " --seed {seed} --device",
    ),
    "train_counts": (
        "0f6fe27508d346d4",
        "--settings {settings} --pair {pair} --history {history} --threads"
        " --gold={gold} --backbone={backbone}",
    ),
    "train_embedalign": (
        "4e41c9065cb31b0d",
        "--settings {settings} {translate} --seed {seed} --history {history} --device",
    ),
    "train_word_vectors": (
        "9e4ec11577aab2c7",
        "--train {train} --vectors {vectors} --replaces {replaces} --size {size}"
        " --epochs {epochs} --seed {seed}",
    ),
    "train_representation": (
        "",
        "--settings {settings} --seed {seed} --description {description} --device {pair}",
    ),
}
_NETWORKS = {
    "skipgram": "1365ec840d84dc0e",
    "bayesian-skipgram": "17d11cf2099bbfe7",
    "translation": "e22e42ac52d64646",
    "elmo": "544c7560a263c30f",
}


def _as_first_written(job: Job) -> Any:
    """An autoencoder's settings less the keys that came later, if those are at their defaults."""
    if job.script != "train_autoencoder":
        return job.settings.get("settings")
    settings = dict(job.settings["settings"])
    if settings["kind"] == "llamavae":  # it alone had these, and in last place
        settings |= {key: settings.pop(key) for key in ("sampled_vocabulary", "word_code")}
    later = ["init_from", "leading_space", "pretrained_dropout", "trained_encoder_layers", "learnt_code"]
    later += ["sampled_vocabulary"] * (settings["kind"] == "optimus")
    unset = {key for key in later if f"settings.{key}" in job.at_default}
    return {key: value for key, value in settings.items() if key not in unset}


def checkpoint_key(job: Job) -> str | None:
    """The key that the first release gave this job's checkpoints, if its trainer computed the same."""
    if job.computation != FIRST or not Path(job.checkpoints).is_dir():
        return None
    code, command = _COMMANDS[job.script]
    values = dict.fromkeys(("parent", "encoder", "decoder"), "") | job.outputs | job.settings | job.inputs
    values["settings"] = to_json(_as_first_written(job)).decode()
    values["translate"] = "--translate" if values.get("translate") else "--no-translate"
    filled = (word.format(**values) for word in command.split())
    arguments, inputs = (
        [each for each in filled if each and not each.endswith("=None")],
        list(flat_files(job.inputs | {"_backbone_files": None})),
    )
    if job.script == "train_embedalign":
        texts = iter(job.inputs["_text"])
        inputs = [file for pair in job.inputs["pairs"] for file in (pair, next(texts), next(texts))]
        inputs += job.inputs["golds"]
        arguments += inputs
    code = code or _NETWORKS.get(job.settings["settings"]["kind"], "")
    return hashlib.sha256(repr([arguments, code, list(map(Hashes().of, inputs))]).encode()).hexdigest()
