"""Fine-tunes an aligner's encoder on the links of which that aligner is sure."""

import re
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from latentext.align.counts.aligner import CountAligner
from latentext.align.counts.similarity import compared_layer
from latentext.align.hub_words import HubWords
from latentext.align.links import links_of
from latentext.data.readers.links import Link
from latentext.data.readers.parallel import Pair, ParallelText
from latentext.errors import LatentextError
from latentext.training.batches import Batch, plan_batches
from latentext.training.devices import choose_device, own_random_state
from latentext.training.loop import train
from latentext.training.objective import Objective
from latentext.training.settings import TrainingSettings

CONFIDENT = 0.9
MAX_WORDS = 60
TUNED_LAYERS = 2
"""Those just below the compared states. The aligner's folder has to hold them."""
SHARPNESS = 20.0
TRAINING = TrainingSettings(epochs=1, batch_size=8, learning_rate=1e-4, warmup=0.1, validations=0)


class Example(NamedTuple):
    pair: Pair
    links: list[Link]


class LinkedWords(Objective):
    """Each linked word has to find its partner among the other side's words, by their cosines."""

    averages = True

    def __init__(self, encoder: HubWords, examples: list[Example]) -> None:
        super().__init__()
        self.encoder, self.model, self.examples = encoder, encoder.model, examples

    def loss(self, batch: Batch, done: float) -> tuple[Tensor, dict[str, float]]:
        examples = [self.examples[row] for row in batch.rows]
        states = self.encoder.word_tensors([side for each in examples for side in each.pair])
        units, losses = [nn.functional.normalize(each[:, 0]) for each in states], []
        for source, target, each in zip(units[::2], units[1::2], examples, strict=True):
            scores = SHARPNESS * source @ target.T
            both_ways = scores.log_softmax(dim=0) + scores.log_softmax(dim=1)
            losses.append(-both_ways[tuple(torch.tensor(each.links).T)].mean())
        loss = torch.stack(losses).mean()
        return loss, {"loss": loss.item()}

    def validation_loss(self) -> float:
        raise AssertionError("one pass over the aligner's own links has nothing to validate on")


def tune_encoder(aligner: CountAligner, text: ParallelText, lower_case: bool, seed: int, label: str) -> None:
    """`text` is as it was written. From now on, the aligner uses the tuned weights."""
    settings = aligner.settings.similarity
    assert settings and aligner.backbone
    examples = _confident(aligner, text, lower_case, settings.tuning_pairs, seed)
    if not examples:
        raise LatentextError(
            f"no pair of at most {MAX_WORDS} words a side has a confident link to tune the encoder on; "
            "give more text, or do not tune"
        )
    layer = compared_layer(settings, aligner.backbone)
    device = choose_device(aligner.device)
    encoder = HubWords(aligner.backbone, device, [layer], trainable=True)
    for name, weight in encoder.model.named_parameters():
        block = re.search(r"(?:^|\.)(\d+)\.", name)
        weight.requires_grad_(bool(block and layer - TUNED_LAYERS <= int(block[1]) < layer))
    tuned = {name: weight for name, weight in encoder.model.named_parameters() if weight.requires_grad}
    if not tuned:
        raise LatentextError(f"'{settings.model}' has no layers of its own to tune; name a model like BERT")
    with own_random_state(device), torch.enable_grad():
        torch.manual_seed(seed)
        train(LinkedWords(encoder, examples), plan_batches(len(examples), TRAINING, seed), TRAINING, label)
    aligner.use_tuned({name: weight.detach().cpu().numpy() for name, weight in tuned.items()})


def _confident(
    aligner: CountAligner, text: ParallelText, lower_case: bool, pairs: int, seed: int
) -> list[Example]:
    lengths = np.maximum(text.source.lengths, text.target.lengths)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero((lengths > 0) & (lengths <= MAX_WORDS)))
    written = ParallelText.of((text.source.words(row), text.target.words(row)) for row in rows[:pairs])
    known = written.lower_cased() if lower_case else written
    choices = aligner.choose(known, "intersection", CONFIDENT, written)
    source, target = written if aligner.settings.encoder_leads else known
    return [
        Example((source.words(row), target.words(row)), links)
        for row, links in enumerate(links_of(written, choices, "intersection").by_pair())
        if links
    ]
