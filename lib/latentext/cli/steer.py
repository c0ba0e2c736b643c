"""Commands that take their sentences as arguments."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from latentext.cli.common import Device, Json, ModelPath, load, show, with_decoding
from latentext.errors import LatentextError
from latentext.vae.options import DecodingOptions, Movement


def _not_a_file(sentence: str | None) -> str | None:
    if sentence and os.path.isfile(sentence) and Path(sentence).suffix:  # noqa: PTH113 - is_file may raise
        raise LatentextError(f"{sentence} is a file, and this command takes a sentence; give one in quotes")
    return sentence


Sentence = Annotated[str, Argument(help="A sentence, in quotes.", callback=_not_a_file)]
Count = Annotated[int, Option("--count", "-n", help="How many sentences.")]


@with_decoding
def interpolate(
    model: ModelPath,
    source: Sentence,
    target: Sentence,
    decoding: DecodingOptions,
    steps: Annotated[int, Option(help="The path has one sentence more than this.")] = 10,
    spherical: Annotated[bool, Option("--spherical", help="Follow the arc instead of the line.")] = False,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print the sentences whose vectors lie on the line from SOURCE's to TARGET's."""
    Movement.parse({"steps": steps}, "options")
    loaded = load(model, device)._autoencoder

    from latentext.api.series import path

    for step, sentence in enumerate(path(loaded, source, target, steps, spherical).streamed(decoding)):
        show(sentence, as_json, position=step / steps)


@with_decoding
def traverse(
    model: ModelPath,
    sentence: Sentence,
    decoding: DecodingOptions,
    count: Count = 10,
    radius: Annotated[
        float | None,
        Option(help="How far to go. Default: about half the root of the latent size, or 3 in a sweep."),
    ] = None,
    dimension: Annotated[int | None, Option(help="Sweep this dimension alone, counted from 0.")] = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print sentences whose vectors lie near that of SENTENCE."""
    Movement.parse({"count": count, "radius": radius, "dimension": dimension}, "options")
    loaded = load(model, device)._autoencoder

    from latentext.api.series import neighbours

    for found in neighbours(loaded, sentence, count, radius, dimension, decoding.seed).streamed(decoding):
        show(found, as_json)


@with_decoding
def analogy(
    model: ModelPath,
    a: Sentence,
    b: Sentence,
    c: Sentence,
    decoding: DecodingOptions,
    amount: Annotated[float, Option(help="Multiplies B - A.")] = 1.0,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print what is to C as B is to A."""
    show(load(model, device).analogy(a, b, c, amount=amount, **dict(decoding)), as_json)


@with_decoding
def sample(
    model: ModelPath,
    decoding: DecodingOptions,
    count: Count = 10,
    near: Annotated[
        str | None, Option(help="Draw from this sentence's posterior.", callback=_not_a_file)
    ] = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Print sentences decoded from random vectors, which are drawn from the prior."""
    Movement.parse({"count": count}, "options")
    loaded = load(model, device)._autoencoder

    from latentext.api.series import draws

    for sentence in draws(loaded, count, near, decoding.seed).streamed(decoding):
        show(sentence, as_json)
