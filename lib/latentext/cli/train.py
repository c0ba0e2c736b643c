"""The command that trains one model."""

from pathlib import Path
from typing import Annotated

from typer import Option

from latentext.cli.common import Device
from latentext.cli.files import File, Reading, require_file, with_reading


@with_reading
def train(
    file: File,
    reading: Reading,
    output: Annotated[Path, Option("--output", "-o", help="The model's folder.")],
    init_from: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="Fine-tune this folder or Hub id, with its own settings."),
    ] = None,
    encoder: Annotated[
        str | None, Option(help="A sentence-transformers model: a Hub id or a folder.")
    ] = None,
    decoder: Annotated[str | None, Option(help="A causal language model: a Hub id or a folder.")] = None,
    budget: Annotated[int | None, Option(help="Sentences to see, repeats included. Default: 4,000.")] = None,
    epochs: Annotated[int | None, Option(help="The most passes over the sentences.")] = None,
    seed: Annotated[int, Option(help="The random seed, for the first weights and the sentences' order.")] = 0,
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="YAML with further keys of a model, as in config.yaml.")
    ] = None,
    max_words: Annotated[int, Option(help="Drop longer sentences.")] = 40,
    live_curves: Annotated[
        bool, Option("--live-curves", help="Write FOLDER/tensorboard as it trains.")
    ] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the model in the folder, once the new one is trained.")
    ] = False,
    device: Device = "auto",
) -> None:
    """Train an autoencoder on the sentences of FILE, and score it. The same command resumes it."""
    from latentext.api.training_options import training_options
    from latentext.experiment.overlays import read_yaml

    choices = {
        "init_from": init_from,
        "encoder": encoder,
        "decoder": decoder,
        "budget": budget,
        "epochs": epochs,
    }
    choices |= {"seed": seed, "device": device, "live_curves": live_curves, "overwrite": overwrite}
    options = training_options(
        output, {**choices, "settings": settings and read_yaml(settings)}, {**reading, "max_words": max_words}
    )
    if file != "-":
        require_file(file, **reading)

    from latentext.api import training

    training.train(file, options)
