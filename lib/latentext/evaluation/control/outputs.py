"""What one autoencoder makes of an attribute's test sentences, by a plain shift and by `edit`."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import compress
from typing import Any

import numpy as np

from latentext.evaluation.control.settings import ControlSettings
from latentext.evaluation.control.tasks import Sides, Task, first
from latentext.evaluation.reconstruction.outputs import decode_counting_cuts
from latentext.storage.backbones import Backbone
from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.editor import Editor
from latentext.vae.editing.writer import Writer
from latentext.vae.inference import TrainedAutoencoder

Move = Callable[[list[str], float], list[str]]
"""Of one side's sentences, by an amount."""


def steer(
    model: TrainedAutoencoder, writer: Backbone | None, task: Task, settings: ControlSettings
) -> list[dict[str, Any]]:
    """A record for each method and amount. Without a `writer`, it only shifts."""
    lacking, having = (tuple(compress(side, model.fits(side))) for side in task.examples)
    if not (task.is_possible and having and lacking):
        return []
    direction = model.encode(having).mean(axis=0) - model.encode(lacking).mean(axis=0)
    attribute = Attribute(direction, lacking, having)
    ways = attribute, attribute.reversed()
    shifts = [partial(_shifted, model, way.direction) for way in ways]
    records = _records("shift", shifts, settings.shift_amount, task, settings)
    if writer:
        loaded = Writer(writer, model)
        records += _records("edit", [_editing(loaded, way) for way in ways], 1.0, task, settings)
    return records


def _records(
    method: str, moves: Sequence[Move], usual: float, task: Task, settings: ControlSettings
) -> list[dict[str, Any]]:
    def moved(sources: Sides, amount: float) -> Sides:
        return [side and move(side, amount) for move, side in zip(moves, sources, strict=True)]

    whole, few = moved(task.sources, usual), settings.curve_sentences
    records = [{"method": method, "amount": usual, "curve": False, "outputs": whole}]
    for amount in (usual * multiple for multiple in settings.curve):
        outputs = first(whole, few) if amount == usual else moved(first(task.sources, few), amount)
        records.append({"method": method, "amount": amount, "curve": True, "outputs": outputs})
    return records


def _shifted(model: TrainedAutoencoder, direction: np.ndarray, side: list[str], amount: float) -> list[str]:
    """A sentence that is too long for the model is left as it is."""
    texts = list(compress(side, model.fits(side)))
    outputs = decode_counting_cuts(model, model.encode(texts) + amount * direction)[0]
    by_text = dict(zip(texts, outputs, strict=True))
    return [by_text.get(text, text) for text in side]


def _editing(writer: Writer, attribute: Attribute) -> Move:
    """An editor is slow to set up, so a direction that is not tested gets none."""
    editor = cache(lambda: Editor(writer, attribute))
    return lambda side, amount: [each.text for each in editor()(side, amount)]
