"""Takes over the results and checkpoints of the first release, which wrote no stamps.

It kept its jobs' commands in Snakemake's records and in provenance.json, and settings in each model's folder.
"""

import base64
import hashlib
import json
import shlex
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from latentext.experiment.job import Job, changed_keys
from latentext.storage.stamps import Hashes, Stamp

VERSION = "0.1.0 at 0c619ec"
FIRST = "revision 1"


def adopted_stamp(job: Job, stamps: Mapping[str, Stamp], hashes: Hashes) -> Stamp | None:
    """The stamp that the first release would have left, if it made these outputs and they are whole."""
    now, description = job.wanted(hashes, stamps), _read_json(Path(job.output))
    written = datetime.fromtimestamp(Path(job.output).stat().st_mtime, UTC).isoformat(timespec="seconds")
    networks = job.inputs.get("network", [])
    changed = {file for file in networks if Path(file).stat().st_mtime > Path(job.output).stat().st_mtime}
    if stamp := stamps.get(now.output):  # the second release knew a user's network by a digest of its own
        settings = {key: value for key, value in stamp.settings.items() if key != "_own_code"}
        own_files = {file: None if file in changed else hashes.of(file) for file in networks}
        return stamp.model_copy(update={"settings": settings, "own_files": own_files})
    weights = {value for key, value in description.items() if key.endswith("s_sha256")}
    if None in now.outputs.values() or not weights <= set(now.outputs.values()):
        return None
    record, described = _record(job), _described_settings(job, description)
    recorded = _recorded_settings(job, record) if record else {}
    # A restored backup can be older than Snakemake's record of it.
    agrees = recorded and not next(changed_keys(recorded, recorded | described, job.at_default), None)
    if agrees and "input_checksums" in record:
        changed |= {
            file for file, then in record["input_checksums"].items() if then != f"sha256:{hashes.of(file)}"
        }
    elif job.kind != "train" or not (agrees or described):
        return None
    elif any(stamps[name].version != VERSION for name in now.inputs if name in stamps):
        return None  # a later release has touched its inputs
    return now.model_copy(
        update={
            "settings": recorded if agrees else job.settings | described,
            "inputs": now.inputs | {job.name(file): None for file in changed if job.name(file) in now.inputs},
            "own_files": now.own_files | {file: None for file in changed if file in now.own_files},
            "computation": now.computation and FIRST,
            "code": "unknown",
            "version": VERSION,
            "finished": written,
        }
    )


def _read_json(path: Path) -> dict[str, Any]:
    try:
        found = json.loads(path.read_bytes()) if path.suffix != ".bin" else {}
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def _record(job: Job) -> dict[str, Any]:
    """A record's path is its file's in base64, cut into parts where it would be too long."""
    name = base64.urlsafe_b64encode(job.output.encode()).decode()
    *folders, last = (name[start : start + 254] for start in range(0, len(name), 254))
    record = _read_json(Path(".snakemake/metadata", *(f"@{each}" for each in folders), last))
    if not record.get("incomplete") and "python -m workflow_scripts." in (record.get("shellcmd") or ""):
        return record
    reported = _read_json(Path(job.results, "provenance.json")).get("jobs", {}).values()
    commands = [each["command"] for each in reported if each["output"].endswith(f"/{job.name(job.output)}")]
    return {"shellcmd": commands[0], "params": []} if commands and commands[0].startswith("python") else {}


def _recorded_settings(job: Job, record: dict[str, Any]) -> dict[str, Any]:
    """Each was an option of the command, or else one of the rule's `params`."""
    words = shlex.split(record["shellcmd"])
    options = dict(pairwise(words)) | dict(word.split("=", 1) for word in words if "=" in word)
    found: dict[str, Any] = {}
    for key, value in job.settings.items():
        if key.startswith("_"):
            listed = repr(tuple(value) if isinstance(value, list) else value) in record["params"]
            found[key] = value if listed else None
        elif isinstance(value, bool):
            found[key] = f"--{key}" in words
        elif f"--{key}" in options:
            found[key] = options[f"--{key}"] if isinstance(value, str) else json.loads(options[f"--{key}"])
    return found


def _described_settings(job: Job, description: dict[str, Any]) -> dict[str, Any]:
    about = description.get("aligner") or description.get("representation") or description
    if job.kind != "train" or "settings" not in about:
        return {}
    told = {key: about[key] for key in ("settings", "seed") if key in about and key in job.settings}
    if job.rule == "fine_tune":
        then, start = (
            each["settings"]["training"] for each in (about, _read_json(Path(*job.inputs["model"])))
        )
        scale = round(then["learning_rate"] / start["learning_rate"], 12)
        told["settings"] = {"sentences": then["sentences"], "epochs": then["epochs"], "rate_scale": scale}
    return told | ({"seed": about["training"]["seed"]} if "training" in about else {})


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
    "train_stand_in_vectors": (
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
    if job.rule != "train_autoencoder":
        return job.settings.get("settings")
    settings = dict(job.settings["settings"])
    if settings["kind"] == "llamavae":  # it alone had these, and in last place
        settings |= {key: settings.pop(key) for key in ("sampled_vocabulary", "word_code")}
    later = ["init_from", "leading_space", "pretrained_dropout", "trained_encoder_layers", "learnt_code"]
    later += ["sampled_vocabulary"] * (settings["kind"] == "optimus")
    unset = {key for key in later if f"settings.{key}" in job.at_default}
    return {key: value for key, value in settings.items() if key not in unset}


def checkpoint_key(job: Job, wanted: Stamp) -> str | None:
    """The key that the first release gave this job's checkpoints, if its trainer computed the same."""
    if wanted.computation != FIRST or not Path(job.checkpoints).is_dir():
        return None
    code, command = _COMMANDS[job.rule]
    values = {role: next(iter(files), "") for role, files in job.inputs.items()} | job.settings
    values = (
        {Path(file).stem: file for file in job.outputs}
        | dict.fromkeys(["description", "vectors"], job.output)
        | values
    )
    values["settings"] = to_json(_as_first_written(job)).decode()
    values["translate"] = "--translate" if values.get("translate") else "--no-translate"
    arguments = [each for word in command.split() if (each := word.format(**values)) and each[-1] != "="]
    inputs = [
        file for role, files in job.inputs.items() if role not in ("tokenizers", "network") for file in files
    ]
    if job.rule == "train_embedalign":
        texts = iter(job.inputs["text"])
        inputs = [file for pair in job.inputs["pairs"] for file in (pair, next(texts), next(texts))]
        inputs += job.inputs["golds"]
        arguments += inputs
    code = code or _NETWORKS.get(job.settings["settings"]["kind"], "")
    return hashlib.sha256(repr([arguments, code, list(map(Hashes().of, inputs))]).encode()).hexdigest()
