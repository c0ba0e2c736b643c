"""Takes every trainer and decoder through a device, with random weights. It needs no network and no data.

python -m benchmarks.device OUTPUT.json [--device cuda] [--preset presets/gpu.yaml ...]
"""

import tempfile
import warnings
from pathlib import Path
from typing import Annotated, Any

import torch
import typer

from benchmarks.device import agreement, sizes
from latentext.errors import CutOffWarning, LatentextError, first_line, plain_errors
from latentext.experiment.estimates import Machine, product_rate
from latentext.storage.files import write_record
from latentext.training.devices import choose_device, training_dtype

PRESETS = [Path("presets/gpu.yaml"), Path("presets/paper.yaml")]


def main(
    output: Path,
    device: str = "auto",
    preset: Annotated[list[Path] | None, typer.Option(help="By default gpu.yaml and paper.yaml.")] = None,
    steps: Annotated[int, typer.Option(min=1, help="Timed, for each of the presets' methods.")] = 10,
) -> None:
    warnings.simplefilter("ignore", CutOffWarning)
    place = choose_device(device)
    name = torch.cuda.get_device_name(place) if place.type == "cuda" else place.type
    tflops = product_rate(place, torch.get_num_threads()) / 1e12
    machine = Machine(device=name, tflops=tflops, half=training_dtype(place) == torch.bfloat16)
    print(f"{name}: {tflops:.2f} TFLOP/s in {training_dtype(place)}", flush=True)
    rows: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as folder:
        checks = agreement.checks(Path(folder), place) | sizes.checks(
            preset or PRESETS, Path(folder), place, machine, steps
        )
        for label, check in checks.items():
            try:
                found = check()
            except Exception as error:  # so that one run shows every fault
                found = {"failed": f"{type(error).__name__}: {first_line(error)}"}
            shown = (
                f"{key} {each:.3g}" if isinstance(each, float) else f"{key} {each}"
                for key, each in found.items()
            )
            print(f"{label}: {', '.join(shown)}", flush=True)
            rows.append({"check": label, **found})
            corrections = {row["check"]: row["correction"] for row in rows if "correction" in row}
            write_record(
                output, {"machine": machine.model_dump() | {"corrections": corrections}, "checks": rows}
            )
    if failed := [row["check"] for row in rows if "failed" in row]:
        raise LatentextError(f"these failed on {name}: {'; '.join(failed)}")


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
