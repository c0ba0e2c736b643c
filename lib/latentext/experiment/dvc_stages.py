"""dvc.yaml: a stage for each phase that the config's targets need, with what its jobs read and write."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from latentext.errors import LatentextError
from latentext.experiment.job import Job
from latentext.experiment.overlays import read_yaml
from latentext.experiment.plan import Plan
from latentext.runtime.installation import HOME
from latentext.storage.files import write_text
from latentext.storage.stamps import stamp_path, stamps_by_output

FILE = Path("dvc.yaml")
HEADER = "# `latentext stages` writes these from the config's targets; see docs/dvc.md.\n"
SECTIONS = {
    "data": [],
    "pretrain": ["models"],
    "reconstruction": ["reconstruction", "scale"],
    "sentence_spaces": ["sentence_spaces", "scale"],
    "geometry": ["geometry", "scale"],
    "control": ["control", "geometry", "scale"],
    "definitions": ["definitions", "scale"],
    "embedalign": ["embedalign", "scale"],
    "report": [],
}
"""Each file of rules/, and the parts of the config that it reads besides the seeds."""


def wanted_stages(overlays: Sequence[Path]) -> dict[str, Any]:
    plan, files = Plan([], overlays), [Path("config.yaml"), *overlays]
    results = plan.config.results_dir
    rules = {
        name: re.findall(r"(?m)^rule (\w+):", (HOME / f"rules/{name}.smk").read_text("utf-8"))
        for name in SECTIONS
    }
    phases = {
        name: jobs for name in SECTIONS if (jobs := [job for job in plan.jobs if job.rule in rules[name]])
    }
    owners = {file: name for name, jobs in phases.items() for job in jobs for file in _written(job)}
    outs = {file: _widest_folder(file, results, owners) for file in owners}
    config_flag = f" --configfile {shlex.join(map(str, overlays))}" * bool(overlays)
    snakemake = 'snakemake --workflow-profile "\\${LATENTEXT_PROFILE:-default}"' + config_flag
    stages: dict[str, Any] = {}
    for name, jobs in phases.items():
        inputs = [file for job in jobs for each in job.inputs.values() for file in each]
        deps = {outs.get(file, as_dependency(file)) for file in inputs if owners.get(file) != name}
        code = (
            ["lib/latentext/experiment/revisions.py"] if name == "pretrain" else ["lib", "workflow_scripts"]
        )
        deps |= {each for each in [f"rules/{name}.smk", *code] if Path(each).exists()}
        keys = [*SECTIONS[name], "seed", "seeds"]
        own = sorted({outs[file] for file in owners if owners[file] == name})
        commands = [" ".join([snakemake, "--omit-from", *_next_rules(plan, phases, name)])]
        if name == "data":
            folders = ["data", *(each for each in outs.values() if each not in owners)]
            making = shlex.join(["mkdir", "-p", *sorted(set(folders))])
            commands = [_stages_command(overlays, "--check"), making, *commands]
        stages[name] = {
            "cmd": [snakemake] if name == "report" else commands,
            "deps": sorted(deps | ({"data"} if name in ("data", "report") else set())),
            "params": [{str(file): found} for file in files if (found := _keys(file, name, keys)) != []],
            # Without `persist`, DVC would delete these before each run.
            "outs": [{each: {"persist": True}} for each in own],
        }
    plots: list[Any] = [f"{results}/curves"] * (f"{results}/curves" in outs.values())
    if (table2 := f"{results}/table2.csv") in outs:
        plots.insert(0, {"Table 2": {"template": "bar_horizontal", "x": "bleu1", "y": {table2: "name"}}})
    return {"stages": stages, "metrics": [f"{results}/metrics.json"], "plots": plots}


def _stages_command(overlays: Sequence[Path], *flags: str) -> str:
    configs = (word for each in overlays for word in ("--configfile", str(each)))
    return shlex.join(["latentext", "stages", *flags, *configs])


def _next_rules(plan: Plan, phases: dict[str, list[Job]], phase: str) -> list[str]:
    """Where the later phases begin. `--until` would skip a named rule that needs another."""
    later = {
        job.output: job for name in list(phases)[list(phases).index(phase) + 1 :] for job in phases[name]
    }
    first = (job for job in later.values() if not any(each.output in later for each in plan.before(job)))
    return sorted({job.snakemake_rule for job in first})


def _written(job: Job) -> list[str]:
    return [*job.outputs, str(stamp_path(job.output))]


def _widest_folder(file: str, results: str, owners: dict[str, str]) -> str:
    """Whole folders where one phase fills them, so that a further model or corpus changes no stage."""
    for folder in reversed(Path(file).relative_to(results).parents[:-1]):
        if {owners[each] for each in owners if each.startswith(f"{results}/{folder}/")} == {owners[file]}:
            return f"{results}/{folder}"
    return file


def as_dependency(file: str, folder: Path = Path()) -> str:
    """All of data/ is one dependency, so that a further file there changes no stage."""
    path, top = Path(file).absolute(), folder.absolute()
    inside = path.relative_to(top) if path.is_relative_to(top) else path
    return "data" if inside.parts[0] == "data" else str(inside)


def _keys(file: Path, phase: str, keys: list[str]) -> list[str] | None:
    """None stands for the whole file. The report shows all of it, and the first stage checks for new keys."""
    if phase in ("data", "report"):
        return None
    return [key for key in read_yaml(file) if key in keys]


def write_stages(overlays: Sequence[Path]) -> None:
    wanted, present = wanted_stages(overlays), read_yaml(FILE) if FILE.exists() else {}
    theirs = {
        name: each for name, each in present.get("stages", {}).items() if name not in (*SECTIONS, "reproduce")
    }
    write_pipeline(FILE, present | wanted | {"stages": wanted["stages"] | theirs})


def write_pipeline(path: Path, pipeline: dict[str, Any]) -> None:
    text = yaml.safe_dump(pipeline, sort_keys=False, default_flow_style=None, width=110, allow_unicode=True)
    write_text(path, HEADER + text)


def check_stages(overlays: Sequence[Path]) -> None:
    """A stage that lacked a dependency would be skipped when it should run."""
    present = read_yaml(FILE).get("stages", {})
    wanted = wanted_stages(overlays)["stages"]
    faults = [
        f"its stage {name} is no longer needed" for name in SECTIONS if name in present and name not in wanted
    ]
    for name, stage in wanted.items():
        for part in ("deps", "outs"):
            lacking = [each for each in stage[part] if each not in present.get(name, {}).get(part, [])]
            faults += [f"its stage {name} lacks {each if part == 'deps' else min(each)}" for each in lacking]
        tracked = _tracked_keys(present.get(name, {}))
        lacking = sorted(
            key for key in _tracked_keys(stage) if key not in tracked and (key[0], "") not in tracked
        )
        faults += [f"its stage {name} lacks {key or file}" for file, key in lacking]
    if faults:
        fix = _stages_command(overlays)
        raise LatentextError(f"dvc.yaml does not fit the config: {faults[0]}; run `{fix}`")


def _tracked_keys(stage: dict[str, Any]) -> set[tuple[str, str]]:
    """Each with its file. An empty key stands for all."""
    files = (each for each in stage.get("params", []) if isinstance(each, dict))
    return {(file, key) for each in files for file, keys in each.items() for key in keys or [""]}


def refuse_strays() -> None:
    """`dvc exp run` empties the stages' folders, and the store gives back only what the workflow made."""
    stages = read_yaml(FILE).get("stages", {}) if FILE.exists() else {}
    outs = (out for name in SECTIONS for out in stages.get(name, {}).get("outs", []))
    for folder in (Path(out if isinstance(out, str) else min(out)) for out in outs):
        if folder.name not in ("models", "flows"):
            continue
        ours = {folder.parent / name for name in stamps_by_output(folder.parent)}
        ours |= set(map(stamp_path, ours))
        if strays := [file for file in folder.rglob("[!.]*") if file.is_file() and file not in ours]:
            raise LatentextError(
                f"DVC would delete {min(strays)}, which this workflow did not make; move it out of {folder}"
            )
