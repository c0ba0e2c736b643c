"""`latentext doctor`: whether a run can finish on this machine. It downloads no dataset and no weights."""

import os
import platform
import shutil
import subprocess
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from multiprocessing import TimeoutError as NoAnswer
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Literal, NamedTuple

import psutil
import torch
from huggingface_hub import constants as hub

from latentext.data.catalog.registry import dataset
from latentext.data.declaration import Dataset, Download
from latentext.data.download.fetch import download_folder, public_url, why_unreachable
from latentext.data.store import DatasetFiles, DataSettings, find_files, how_to_supply, shortfall
from latentext.errors import LatentextError
from latentext.experiment.config import Config
from latentext.experiment.forecast import awaited_datasets, training_estimates
from latentext.experiment.plan import Plan
from latentext.storage.backbone_records import TINY
from latentext.storage.backbones import download_size, fetch
from latentext.training.devices import choose_device, training_dtype

REQUEST_SECONDS = 8.0
ALL_REQUESTS_SECONDS = 30.0

Verdict = Literal["ok", "warning", "problem"]


class Finding(NamedTuple):
    verdict: Verdict
    """A problem stops the run. With a warning it finishes, but is slower or has empty cells."""
    subject: str
    text: str
    download_bytes: int = 0


Check = Callable[[], Finding]


def examine(plan: Plan) -> list[Finding]:
    config, jobs = plan.config, plan.pending
    datasets, models = _dataset_checks(plan), _model_checks(plan)
    deadline = time.monotonic() + ALL_REQUESTS_SECONDS
    # Its threads, unlike an executor's, do not keep the program alive while a name server is silent.
    with ThreadPool(max(1, len(datasets) + len(models))) as pool:
        started = {subject: pool.apply_async(check) for subject, check in (datasets | models).items()}
        answers = {}
        for subject, answer in started.items():
            try:
                answers[subject] = answer.get(max(0, deadline - time.monotonic()))
            except NoAnswer:
                answers[subject] = Finding(
                    "problem", subject, "no answer in time; check the network or proxy"
                )

    device, about_device = _device(config)
    half = training_dtype(device) == torch.bfloat16 if device else True
    trainings = training_estimates(config, jobs, half)
    results = (Path(config.results_dir), sum(each.get("disk", 0) for each in trainings))
    downloads = [
        (Path(config.data.dir), sum(answers[subject].download_bytes for subject in datasets)),
        (Path(hub.HF_HUB_CACHE), sum(answers[subject].download_bytes for subject in models)),
    ]
    return [
        _software(),
        about_device,
        *_memory(device, {each["model"]: each.get("memory") for each in trainings}),
        *_disks([results, *((folder.expanduser(), size) for folder, size in downloads if size)]),
        *answers.values(),
        *map(_awaited, awaited_datasets(jobs)),
    ]


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def _software() -> Finding:
    build = f"for CUDA {torch.version.cuda}" if torch.version.cuda else "without CUDA"
    text = f"Python {platform.python_version()}, torch {torch.__version__} {build}"
    if not shutil.which("nvidia-smi"):
        return Finding("ok", "software", f"{text}, no NVIDIA driver")
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        listed = subprocess.run(query, capture_output=True, text=True, timeout=REQUEST_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        return Finding(
            "warning", "software", f"{text}; `nvidia-smi` fails, so repair the driver to use a GPU"
        )
    gpu, _, driver = listed.stdout.partition("\n")[0].rpartition(", ")
    return Finding("ok", "software", f"{text}, driver {driver} on {gpu}")


def _device(config: Config) -> tuple[torch.device | None, Finding]:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            device = choose_device(config.device)
    except LatentextError as error:
        if shutil.which("sbatch") and "SLURM_JOB_ID" not in os.environ:
            return None, Finding("warning", "device", f"{error}. On a cluster, check a GPU node with srun")
        return None, Finding("problem", "device", str(error))
    if caught:
        return device, Finding("warning", "device", str(caught[-1].message))
    return device, Finding("ok", "device", f"{device}, training in {training_dtype(device)}")


def _memory(device: torch.device | None, needs: dict[str, float | None]) -> Iterator[Finding]:
    if unknown := [model for model, size in needs.items() if size is None]:
        text = (
            f"unknown for {len(unknown)} trainings, such as {unknown[0]}, whose config.json could not be had"
        )
        yield Finding("warning", "memory", text)
    if not (known := [(size, model) for model, size in needs.items() if size is not None]):
        return
    size, model = max(known)
    text = f"the largest training, {model}, needs about {_gigabytes(size)}"
    if device is None:
        yield Finding("warning", "memory", text)
        return
    total = torch.cuda.mem_get_info(device)[1] if device.type == "cuda" else psutil.virtual_memory().total
    text += f" of {_gigabytes(total)}"
    fix = "raise its training.accumulation, set gradient_checkpointing or four_bit, or use a larger device"
    yield Finding("ok", "memory", text) if size <= total else Finding("problem", "memory", f"{text}; {fix}")


def _disks(needs: Sequence[tuple[Path, float]]) -> Iterator[Finding]:
    """Folders on one file system share its free space."""
    disks = defaultdict(list)
    for folder, size in needs:
        existing = next(each for each in (folder.absolute(), *folder.absolute().parents) if each.exists())
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            yield Finding(
                "problem", "disk", f"{folder} cannot be written; change its rights, or name another"
            )
        disks[existing.stat().st_dev].append((folder, size, shutil.disk_usage(existing).free))
    for folders, sizes, (free, *_) in (zip(*each, strict=True) for each in disks.values()):
        text = f"{', '.join(map(str, folders))}: at least {_gigabytes(sum(sizes))} of {_gigabytes(free)} free"
        if sum(sizes) < free:
            yield Finding("ok", "disk", text)
        else:
            yield Finding("problem", "disk", f"{text}; free some, or move results_dir, data.dir or HF_HOME")


def _dataset_checks(plan: Plan) -> dict[str, Check]:
    """Of the sets that are still to be fetched or read."""
    checks: dict[str, Check] = {}
    for job in (each for pending in plan.pending for each in (pending, *plan.before(pending))):
        if job.rule == "fetch_dataset":
            subject = f"dataset {job.settings['name']}"
            checks[subject] = (
                partial(_new_dataset, subject, dataset(job.settings["name"]), plan.config.data)
                if job.reason
                else partial(_recorded_dataset, subject, Path(job.output))
            )
    return checks


def _recorded_dataset(subject: str, record: Path) -> Finding:
    try:
        return Finding("ok", subject, f"in {DatasetFiles.read(record).root}")
    except LatentextError as error:
        return Finding("problem", subject, str(error))


def _new_dataset(subject: str, wanted: Dataset, places: DataSettings) -> Finding:
    if (local := places.local_folder()) and find_files(wanted, folder := local / wanted.folder):
        if lacking := shortfall(wanted, folder):
            return Finding("warning", subject, f"the copy in {folder} is partial: {lacking}")
        return Finding("ok", subject, f"in {folder}")
    if not shortfall(wanted, folder := download_folder(wanted, places)):
        return Finding("ok", subject, f"in {folder}")
    faults = []
    for source in wanted.sources:
        if not (fault := _source_fault(source)):
            # An archive lies beside its files for a while.
            return Finding("ok", subject, f"from {public_url(source[0].url)}", 3 * wanted.expected_bytes // 2)
        faults.append(fault)
    return Finding("problem", subject, "; ".join(["not here", *faults, how_to_supply(wanted)]))


def _source_fault(source: Sequence[Download]) -> str | None:
    """A source's files come from one or two places, so its first and last stand for all."""
    for download in dict.fromkeys([source[0], source[-1]]):
        if reason := why_unreachable(download, REQUEST_SECONDS):
            return f"{public_url(download.url)} ({reason})"
    return None


def _model_checks(plan: Plan) -> dict[str, Check]:
    """A trained model needs its backbones too, so those behind finished jobs count."""
    jobs = [job for job in plan.behind(plan.pending) if "backbone" in job.wildcards]
    required = {job.settings["name"] for job in jobs if job.rule == "fetch_backbone"}
    names = dict.fromkeys(job.settings["name"] for job in jobs)
    return {
        f"model {name}": partial(_model, f"model {name}", name, name in required)
        for name in names
        if not name.startswith(TINY)
    }


def _model(subject: str, name: str, required: bool) -> Finding:
    try:
        return Finding("ok", subject, f"in {fetch(name, offline=True).path or 'the Hugging Face cache'}")
    except LatentextError as error:
        fault = error
    if not Path(name).expanduser().is_dir():
        try:
            size = download_size(name, REQUEST_SECONDS)
            return Finding("ok", subject, f"{_gigabytes(size)} from Hugging Face", size)
        except LatentextError as error:
            fault = error
    if required:
        return Finding("problem", subject, str(fault))
    return Finding("warning", subject, f"its cells will stay empty: {fault}")


def _awaited(name: str) -> Finding:
    return Finding("warning", f"dataset {name}", f"its rows will stay empty; {how_to_supply(dataset(name))}")
