"""Our side of the benchmark."""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch

from latentext.experiment.estimates import product_rate
from latentext.storage.backbones import fetch
from latentext.storage.schema import merged
from latentext.vae.fit import Fitting, fit_network, new_network
from latentext.vae.folder import write_network
from latentext.vae.inference import TrainedAutoencoder
from latentext.vae.settings import parse_model


def main(job: dict[str, Any]) -> dict[str, Any]:
    budget = {"sentences": None, "epochs": job["epochs"], "batch_size": job["batch_size"], "validations": 0}
    settings = parse_model(merged(job["settings"], {"training": budget}))
    run = Fitting("benchmark", "benchmark", job["train"], job["validation"], 0, torch.device("cpu"))
    network = new_network(settings, {role: fetch(job[role]) for role in ("encoder", "decoder")}, run)
    start = time.process_time()
    record = fit_network(network, settings.training, run).record
    training_seconds = time.process_time() - start

    with tempfile.TemporaryDirectory() as folder:
        write_network(Path(folder), network, record)
        del network
        stored = sum(file.stat().st_size for file in Path(folder).iterdir())
        model = TrainedAutoencoder(Path(folder), "cpu", exact=False)
    means, decoding_seconds = model.encode(job["validation"]), {}
    for model.batch_size in job["decoding_batches"]:
        start = time.process_time()
        outputs = model.decode(means)
        decoding_seconds[model.batch_size] = time.process_time() - start
    return {
        "training_seconds": training_seconds,
        "decoding_seconds": decoding_seconds,
        "checkpoint_bytes": stored,
        "outputs": outputs,
        "precision": record.precision,
        # The peak is a floating-point one.
        "share_of_peak": None
        if "int8" in record.precision
        else record.flops / training_seconds / product_rate(run.device, threads=1),
    }


if __name__ == "__main__":
    print(json.dumps(main(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))))
