"""Whether a flow beats ridge regression as a reverse dictionary, as the training entries grow."""

from pathlib import Path

import numpy as np
import torch
import typer
from safetensors.numpy import load_file

from latentext.data.dictionary import Dictionary
from latentext.errors import plain_errors
from latentext.experiment.config import Config
from latentext.experiment.overlays import read_layers
from latentext.flow.fit import Pairs, fit_flows
from latentext.flow.ridge import fit_ridge
from latentext.interfaces import Posterior
from latentext.metrics.bootstrap import mean_interval
from latentext.metrics.codwoe import vector_scores
from latentext.report.tables.writing import write_csv

SHARES = (1 / 16, 1 / 4, 1)


def main(model: Path, preset: Path, output: Path, kind: str = "contextual", split: str = "test") -> None:
    """MODEL is a folder RESULTS/flows/DICTIONARY/MODEL. PRESET has the flows' settings. OUTPUT gets a CSV."""
    torch.set_num_threads(1)
    config = Config.parse(read_layers([Path("config.yaml"), preset], {}))
    entries = Dictionary.read(model.parents[2] / "dictionaries" / model.parent.name / "dictionary.json")
    posterior, words = Posterior(**load_file(model / "posteriors.safetensors")), entries.vectors[kind]
    order, scored = np.random.default_rng(config.seed).permutation(entries.rows("train")), entries.rows(split)
    rows = []
    for share in SHARES:
        pairs = Pairs(words, posterior, order[: round(share * len(order))], entries.rows("validation"))
        ridge = fit_ridge(posterior.mean, words, pairs.train, pairs.validation)
        answers = {"ridge": ridge(posterior.mean[scored])}
        for name, settings in config.definitions.flows.items():
            networks, _ = fit_flows(pairs, settings, config.seed, torch.device("cpu"), name, ["reverse"])
            with torch.no_grad():
                answers[name] = (
                    networks["reverse"].eval().words_of(torch.tensor(posterior.mean[scored])).numpy()
                )
        scores = {name: vector_scores(words[scored], each) for name, each in answers.items()}
        for name, own in scores.items():
            row = {"entries": len(pairs.train), "method": name, "vectors": kind, "split": split}
            for score in ("rank", "mse"):
                low, high = mean_interval(own[score] - scores["ridge"][score], config.seed)
                row |= {score: own[score].mean(), f"{score}_gap_low": low, f"{score}_gap_high": high}
            rows.append(row)
        write_csv(output, rows)


if __name__ == "__main__":
    with plain_errors():
        typer.run(main)
