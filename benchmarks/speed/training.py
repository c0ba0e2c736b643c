"""One short training, by whichever library is first on the path. Loading and validation are not timed."""

import sys
import time
from pathlib import Path

import torch

from latentext.data.build.corpus import read_split
from latentext.experiment.estimates import product_rate
from latentext.experiment.plan import read_config
from latentext.storage.backbones import fetch
from latentext.storage.schema import merged
from latentext.training.cpu_tuning import tune_process
from latentext.vae.fit import Fitting, fit_network, new_network
from latentext.vae.settings import parse_model


def main(corpus: Path, name: str, sentences: int) -> None:
    tune_process()
    values = read_config().runs[name].settings.model_dump(mode="json")
    settings = parse_model(merged(values, {"training": {"sentences": sentences, "validations": 0}}))
    train, validation = read_split(corpus / "train.txt"), read_split(corpus / "validation.txt")[:96]
    run = Fitting(name, corpus.name, train[:10_000], validation[:2], 0, torch.device("cpu"))
    network = new_network(settings, {role: fetch(values[role]) for role in ("encoder", "decoder")}, run)
    start = time.process_time()
    flops = fit_network(network, settings.training, run).record.flops
    seconds = time.process_time() - start
    with torch.no_grad(), network.precision():
        means = network.posterior(validation, network.encoder(validation)).mean
        targets = network.decoder.tokenize(validation)
        loss = network.decoder.sentence_losses(means, targets).sum() / sum(len(each) + 1 for each in targets)
    share = flops / seconds / product_rate(run.device, threads=1)
    print(
        f"{sentences / seconds:.1f} sentences a second, {share:.0%} of the peak, validation loss {loss:.3f}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
