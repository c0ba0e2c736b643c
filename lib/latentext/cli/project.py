"""Commands that set a working directory up, and say what its config would cost."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from latentext.cli.common import Json
from latentext.errors import LatentextError


def init(folder: Annotated[Path, Argument(help="A new or empty folder.")]) -> None:
    """Write a working directory with a config, in which `snakemake` runs the workflow."""
    from latentext.experiment.project import initialise

    initialise(folder.expanduser())
    print(f"In {folder}, edit config.yaml and run: snakemake results/table2.csv", file=sys.stderr)


def plan(
    targets: Annotated[list[str] | None, Argument(help="As for snakemake; by default the config's.")] = None,
    configfile: Annotated[list[Path] | None, Option(help="Laid over config.yaml. May be repeated.")] = None,
    tflops: Annotated[
        float | None, Option(min=1e-6, help="One job's matrix-product rate; by default this machine's.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the jobs that would run, missing data, and the memory, disk and time of the trainings."""
    from latentext.experiment import forecast as planning

    config = planning.read_config(configfile or [])
    jobs = planning.pending_jobs(targets or [], configfile or [])

    import torch

    from latentext.experiment.estimates import product_rate
    from latentext.training.cpu_tuning import tune_process
    from latentext.training.devices import choose_device, training_dtype

    tune_process()  # as the jobs do
    try:
        device = choose_device(config.device)
        half, rate = training_dtype(device) == torch.bfloat16, product_rate(device, config.threads)
    except LatentextError:  # a login node, planning for GPUs
        half, rate = True, None
    rate = tflops * 1e12 if tflops else rate
    trainings = planning.training_estimates(config, jobs, half)
    for each in trainings:
        work = each.pop("work", None)
        each["seconds"] = work / rate if work and rate else None
    found = {
        "jobs": dict(Counter(rule for rule, _ in jobs)),
        "datasets": planning.dataset_states(config, jobs),
        "backbones": planning.backbone_states(jobs),
        "trainings": trainings,
        "tflops": rate and rate / 1e12,
    }
    print(json.dumps(found, ensure_ascii=False) if as_json else _as_text(found))


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    size, unit = next(
        each
        for each in [(86400, "days"), (3600, "h"), (60, "min")]
        if seconds >= 2 * each[0] or each[0] == 60
    )
    return f"{seconds / size:.1f} {unit}"


def _as_text(found: dict[str, Any]) -> str:
    if not found["jobs"]:
        return "Nothing to be done."
    lines = [
        f"Jobs: {sum(found['jobs'].values())}",
        *(f"  {count:4} {rule}" for rule, count in found["jobs"].items()),
    ]
    if needed := [each for each in found["datasets"] + found["backbones"] if each["state"] != "present"]:
        lines += ["", "Not on this machine:"]
    for each in needed:
        detail = each.get("supply") or (f"up to {each['bytes'] / 1e9:.1f} GB" if each.get("bytes") else "")
        lines.append(f"  {each['state']:12}{each['name']}{f': {detail}' if detail else ''}")
    if trainings := found["trainings"]:
        width = max(len(each["model"]) for each in trainings)
        lines += ["", f"{'Trainings':{width + 2}}   memory      disk  time"]
        known = [each for each in trainings if "memory" in each]
        for each in trainings:
            sizes = (
                f"{each['memory'] / 1e9:6.1f} GB {each['disk'] / 1e9:6.2f} GB"
                if each in known
                else "  a backbone is unreachable;"
            )
            lines.append(f"  {each['model']:{width}}{sizes}  {_duration(each['seconds'])}")
        time = (
            _duration(sum(each["seconds"] for each in known))
            if found["tflops"]
            else "unknown (give --tflops)"
        )
        lines += [
            "",
            f"Largest: {max((each['memory'] for each in known), default=0) / 1e9:.1f} GB of memory. "
            f"Together: {sum(each['disk'] for each in known) / 1e9:.1f} GB of disk and {time}, one at a time"
            + (f" at {found['tflops']:.2f} TFLOP/s." if found["tflops"] else "."),
            "These are rough, and leave out scoring and the smaller trainers.",
        ]
        if unknown := len(trainings) - len(known):
            lines += [
                f"THEY ALSO LEAVE OUT {unknown} TRAININGS, whose backbone's config.json could not be had.",
            ]
    return "\n".join(lines)
