"""Commands that set a working directory up, say what its config would cost, and tidy its results."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from latentext.cli.common import Json, show
from latentext.cli.files import Reading, require_file, with_reading
from latentext.errors import LatentextError

if TYPE_CHECKING:
    from latentext.experiment.estimates import Machine

Targets = Annotated[list[str] | None, Argument(help="As for snakemake; by default the config's.")]
Overlays = Annotated[
    list[Path] | None,
    Option(help="Changes to config.yaml. For several, repeat it here; snakemake takes them all after one."),
]


@with_reading
def init(
    reading: Reading,
    folder: Annotated[Path, Argument(help="A new or empty folder.")] = Path(),
    corpus: Annotated[
        Path | None, Option(metavar="FILE", help="Your sentences, in place of WordNet.")
    ] = None,
) -> None:
    """Write a working directory with a config, in which `snakemake` runs the workflow."""
    from latentext.workflow import initialise

    entry = {key: value for key, value in reading.items() if value}
    if corpus:
        require_file(path := str(corpus.expanduser().absolute()), **entry)
        entry = {"path": path, **entry}
    elif entry:
        raise LatentextError(f"--{min(entry)} says how to read a corpus; give --corpus FILE too")
    initialise(folder.expanduser(), entry)
    print(f"In {folder}, edit config.yaml and run: snakemake results/table2.csv", file=sys.stderr)


def plan(
    targets: Targets = None,
    configfile: Overlays = None,
    tflops: Annotated[
        float | None, Option(min=1e-6, help="One job's matrix-product rate; by default this machine's.")
    ] = None,
    measured: Annotated[
        Path | None, Option(help="What `python -m benchmarks.device` wrote on the machine that will train.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the jobs that would run, missing data, and the memory, disk and time of the trainings."""
    from latentext.experiment.plan import Plan

    planned = Plan(targets or [], configfile or [])
    config, jobs = planned.config, planned.pending
    if not jobs and not as_json:
        print("Nothing to be done.")
        return

    from latentext.experiment import forecast
    from latentext.experiment.estimates import Estimate

    machine, half = _machine(config.device, config.threads, tflops, measured)
    trainings = forecast.training_estimates(config, jobs, half)
    for each in trainings:
        method, each["seconds"] = each.pop("method"), None
        if "work" in each:
            estimate = Estimate(each["memory"], each["disk"], each.pop("work"), each.pop("overhead"))
            each["seconds"] = machine and machine.seconds(estimate, method)
    found = {
        "jobs": dict(Counter(job.rule for job in jobs)),
        "reasons": {
            job.output: job.reason or "an input may change"
            for job in jobs
            if job.kind == "train" and Path(job.output).exists()
        },
        "datasets": forecast.dataset_states(config, jobs),
        "backbones": forecast.backbone_states(jobs),
        "trainings": trainings,
        "tflops": machine and machine.tflops,
        "other_seconds": machine and forecast.other_seconds(config, jobs, machine),
    }
    print(json.dumps(found, ensure_ascii=False) if as_json else _as_text(found))


def _machine(
    name: str, threads: int, tflops: float | None, measured: Path | None
) -> "tuple[Machine | None, bool]":
    """None on a login node that plans for GPUs. The second value is whether training is in bfloat16."""
    import torch

    from latentext.experiment.estimates import Machine, product_rate
    from latentext.training.devices import choose_device, training_dtype

    if measured and tflops:
        raise LatentextError("--measured holds a rate already; leave out --tflops")
    if measured:
        machine = Machine.read(measured)
        return machine, machine.half
    try:
        device = choose_device(name)
        half, tflops = (
            training_dtype(device) == torch.bfloat16,
            tflops or product_rate(device, threads) / 1e12,
        )
    except LatentextError:
        half = True
    return Machine(device=name, tflops=tflops, half=half) if tflops else None, half


def clean(
    results: Annotated[Path, Argument(help="A results folder, with the presets' folders inside it.")] = Path(
        "results"
    ),
    remove: Annotated[bool, Option("--remove", help="Delete them. Otherwise they are only listed.")] = False,
    as_json: Json = False,
) -> None:
    """List the stored models and scores that no result uses, and remove them if asked."""
    from latentext.storage import store

    if not results.expanduser().is_dir():
        raise LatentextError(f"{results} is not a folder; name a results folder")
    versions, sizes = list(store.superseded(results.expanduser())), []
    for each, replaced in versions:
        made = each.stamp.finished if each.stamp else None
        sizes.append(size := sum(file.stat().st_size for file in each.folder.iterdir()))
        facts = {"folder": str(each.folder), "replaced": str(replaced), "bytes": size, "made": made}
        show(f"{size / 1e6:10,.1f} MB  {(made or 'no stamp')[:16]:16}  {each.folder}", as_json, **facts)
        if remove:
            store.remove(each)
    total = f"{len(versions)} superseded, {sum(sizes) / 1e6:,.1f} MB"
    ending = ": removed." if remove else ". Add --remove to delete them."
    print(total + ending if versions else "Nothing is superseded.", file=sys.stderr)


def stages(
    configfile: Overlays = None,
    check: Annotated[
        bool, Option("--check", help="Only say whether dvc.yaml still fits the config.")
    ] = False,
    strays: Annotated[
        bool, Option("--strays", help="Only look for files of yours that `dvc exp run` would delete.")
    ] = False,
    further_overlays: Annotated[list[Path] | None, Argument(hidden=True)] = None,
) -> None:
    """Write dvc.yaml's stages for the config's targets and your own files. Stages of yours stay."""
    from latentext.experiment.dvc_stages import check_stages, refuse_strays, write_stages

    if strays:
        refuse_strays()
    else:
        (check_stages if check else write_stages)([*(configfile or []), *(further_overlays or [])])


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
    lines = [
        f"Jobs: {sum(found['jobs'].values())}",
        *(f"  {count:4} {rule}" for rule, count in found["jobs"].items()),
    ]
    if found["reasons"]:
        lines += ["", "Trained before:", *(f"  {model}: {why}" for model, why in found["reasons"].items())]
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
        ]
        if found["tflops"]:
            lines.append(
                f"Starting the jobs, and Table 2's decoding, add {_duration(found['other_seconds'])}."
            )
        lines.append("These are rough, and leave out other scoring and the smaller trainers.")
        if unknown := len(trainings) - len(known):
            lines += [
                f"THEY ALSO LEAVE OUT {unknown} TRAININGS, whose backbone's config.json could not be had.",
            ]
    return "\n".join(lines)
