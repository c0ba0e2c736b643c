"""What one autoencoder makes of an attribute's test sentences, by a plain shift and by `edit`."""

from itertools import compress
from typing import Any

from latentext.evaluation.control.settings import ControlSettings
from latentext.evaluation.control.tasks import Sides, Task, first
from latentext.evaluation.reconstruction.outputs import decode_counting_cuts
from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.editor import edit, longest_source
from latentext.vae.inference import TrainedAutoencoder


def steer(model: TrainedAutoencoder, task: Task, settings: ControlSettings) -> list[dict[str, Any]]:
    """A record for each method and amount. A sentence that is too long for the model is left as it is."""
    lacking, having = (list(compress(side, model.fits(side))) for side in task.examples)
    if not (task.is_possible and having and lacking):
        return []
    attribute = Attribute.between(model.encode(having), model.encode(lacking), model.meaning_size, None)
    records = []
    for method, usual in (("shift", settings.shift_amount), ("edit", 1.0)):
        whole = _moved(model, task.sources, attribute, method, usual)
        records.append({"method": method, "amount": usual, "curve": False, "outputs": whole})
        for amount in (usual * multiple for multiple in settings.curve):
            sources = first(task.sources, settings.curve_sentences)
            outputs = whole if amount == usual else _moved(model, sources, attribute, method, amount)
            outputs = first(outputs, settings.curve_sentences)
            records.append({"method": method, "amount": amount, "curve": True, "outputs": outputs})
    return records


def _moved(
    model: TrainedAutoencoder, sources: Sides, attribute: Attribute, method: str, amount: float
) -> Sides:
    found = []
    for side, signed in zip(sources, (amount, -amount), strict=True):
        texts = list(compress(side, model.fits(side)))
        if method == "edit":
            sizes = map(len, model.network.decoder.tokenize(texts))
            texts = [text for text, size in zip(texts, sizes, strict=True) if size <= longest_source(model)]
            outputs = edit(model, texts, attribute, signed)
        else:
            outputs = decode_counting_cuts(model, model.encode(texts) + signed * attribute.direction)[0]
        by_text = dict(zip(texts, outputs, strict=True))
        found.append([by_text.get(text, text) for text in side])
    return found
