"""Training EmbedAlign on no, one or several target languages."""

import copy
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from latentext.align.embedalign.aligner import NeuralAligner
from latentext.align.embedalign.network import EmbedAlign, Terms
from latentext.align.embedalign.pretrained import FrozenEncoder, neural_aligner
from latentext.align.embedalign.softmax import WordSoftmax
from latentext.align.links import links_of
from latentext.align.settings import EmbedAlignSettings
from latentext.data.build.pairs import Gold
from latentext.data.readers.parallel import FIRST_WORD, NULL, ParallelText, Side, commonest
from latentext.errors import LatentextError
from latentext.metrics.aer import alignment_scores, link_counts
from latentext.storage.backbones import Backbone
from latentext.training.batches import Batch, equal_length_batches, plan_batches
from latentext.training.devices import own_random_state
from latentext.training.loop import train
from latentext.training.objective import Objective


class Language(NamedTuple):
    """One parallel corpus. All share their source language."""

    train: ParallelText
    validation: ParallelText
    gold: Gold | None = None
    """Validation pairs with links."""


class _Numbered(NamedTuple):
    source: Side
    target: Side
    readable: Side
    """The source, for the inference network."""


class _NumberedLanguage(NamedTuple):
    train: _Numbered
    validation: _Numbered
    gold: Gold | None


class Fitted(NamedTuple):
    model: NeuralAligner
    """At the best validation bound."""
    best_aligning: EmbedAlign | None
    """At the best validation AER, if there were gold links."""
    history: list[dict[str, float]]
    too_long: int


class LowerBound(Objective):
    best_aer: Tensor

    def __init__(self, model: NeuralAligner, languages: Sequence[Language]) -> None:
        super().__init__()
        self.model, self.network, self.settings = model, model.network, model.network.settings
        self.languages = [
            _NumberedLanguage(
                self._numbered(each.train, number), self._numbered(each.validation, number), each.gold
            )
            for number, each in enumerate(languages)
        ]
        short = [
            np.maximum(*(side.lengths for side in each.train)) <= self.settings.max_words
            for each in languages
        ]
        # [examples, 2]: the language, and the pair's row in it
        self.examples = np.concatenate(
            [np.insert(np.argwhere(kept), 0, n, axis=1) for n, kept in enumerate(short)]
        )
        self.too_long = sum(map(len, short)) - len(self.examples)
        self.best_aligning = None
        if model.target_vocabularies and any(each.gold for each in languages):
            self.best_aligning = copy.deepcopy(self.network).requires_grad_(False)
        self.register_buffer("best_aer", torch.tensor(math.inf))

    def _numbered(self, text: ParallelText, language: int) -> _Numbered:
        targets = self.model.target_vocabularies
        target = text.target.renumbered(targets[language]) if targets else text.target
        readable = self.model.readable(text.source)
        return _Numbered(readable.renumbered(self.model.source_vocabulary), target, readable)

    def batch_keys(self) -> np.ndarray:
        """Equal for examples of one language and source length."""
        lengths = [
            each.train.source.lengths[self.examples[self.examples[:, 0] == n, 1]]
            for n, each in enumerate(self.languages)
        ]
        return np.concatenate(lengths) * len(self.languages) + self.examples[:, 0]

    def start_at_frequencies(self) -> None:
        def counts(side: Side) -> Tensor:
            return torch.from_numpy(np.bincount(side.tokens, minlength=side.types))

        sources = torch.stack([counts(each.train.source) for each in self.languages]).sum(dim=0)
        sources[NULL] = len(self.examples)
        self.network.source_words.start_at(sources)
        for translator, each in zip(self.network.translators, self.languages, strict=False):
            for module in translator.modules():
                if isinstance(module, WordSoftmax):
                    module.start_at(counts(each.train.target))

    def _terms(self, text: _Numbered, rows: np.ndarray, language: int) -> Terms:
        source, target = (torch.from_numpy(side.padded(rows)).to(self.best_aer.device) for side in text[:2])
        read = self.model.read(text.readable, rows)
        return self.network(source, target if self.model.target_vocabularies else None, language, read)

    def loss(self, batch: Batch, done: float) -> tuple[Tensor, dict[str, float]]:
        language, rows = int(self.examples[batch.rows[0], 0]), self.examples[batch.rows, 1]
        terms = self._terms(self.languages[language].train, rows, language)
        total, weight = self.network.loss(terms, done)
        source, target, word_kl, sentence_kl = map(torch.sum, terms)
        words = self.languages[language].train.source.offsets
        size = int(words[rows[0] + 1] - words[rows[0]] + 1) * len(rows)
        figures = {"loss": (source + target).item() / size, "kl": (word_kl + sentence_kl).item() / size}
        # Not over len(rows): a length's last, small batch would then count as much as a full one.
        return total / self.settings.training.batch_size, figures | {"kl_weight": weight}

    def validation_loss(self) -> float:
        """The negative bound for each source word, under the full softmax and with the whole KL term."""
        total, words = 0.0, 0
        with own_random_state(self.best_aer.device):
            torch.manual_seed(0)  # the same noise at every check
            for language, each in enumerate(self.languages):
                for rows in equal_length_batches(each.validation.source.lengths.tolist(), 32):
                    terms = self._terms(each.validation, np.array(rows), language)
                    total += torch.stack(terms).sum().item()
                words += len(each.validation.source.tokens) + len(each.validation.source)
        return total / words

    def validation_figures(self) -> dict[str, float]:
        if self.best_aligning is None:
            return {}
        counts = []
        for language, gold in enumerate(each.gold for each in self.languages):
            if gold:
                text, self.model.language = ParallelText.of(gold.pairs), language
                links = links_of(text, self.model.choose(text), "forward")
                counts.append(link_counts(links.by_pair(), gold.annotations))
        self.model.language, aer = 0, alignment_scores(np.concatenate(counts))["aer"] or 0.0
        if aer < self.best_aer:
            self.best_aer.fill_(aer)
            self.best_aligning.load_state_dict(self.network.state_dict())
        return {"validation_aer": aer}

    def other_state(self) -> dict[str, Tensor]:
        return {"best_aer": self.best_aer, **(self.best_aligning.state_dict() if self.best_aligning else {})}

    def parameter_groups(self) -> list[dict[str, Any]]:
        tables = [
            each.weight for each in self.network.modules() if isinstance(each, nn.Embedding) and each.sparse
        ]
        priors = [weight for name, weight in self.network.named_parameters() if ".prior." in name]
        taken = {*tables, *priors}
        return [
            {"params": [weight for weight in self.network.parameters() if weight not in taken]},
            {
                "params": priors,
                "lr": self.settings.prior_learning_rate or self.settings.training.learning_rate,
            },
            {"params": tables, "lr": self.settings.table_learning_rate, "sparse": True},
        ]


def fit_embedalign(
    settings: EmbedAlignSettings,
    languages: Sequence[Language],
    translate: bool,
    seed: int,
    device: torch.device,
    label: str,
    backbone: Backbone | None = None,
) -> Fitted:
    """Without `translate`, only the source side is generated: the slides' EN. `backbone` is the `encoder`."""
    encoder = FrozenEncoder(settings, backbone, device) if backbone else None
    if encoder:
        settings = settings.model_copy(update={"latent_size": encoder.hub.size})
    torch.manual_seed(seed)
    sources = commonest([each.train.source for each in languages], settings.vocabulary_size)
    targets = [commonest([each.train.target], settings.vocabulary_size) for each in languages if translate]
    network = EmbedAlign(settings, FIRST_WORD + len(sources), [FIRST_WORD + len(words) for words in targets])
    objective = LowerBound(neural_aligner(network, sources, targets, 0, encoder), languages)
    if not len(objective.examples):
        raise LatentextError(
            f"{label}: every pair has a side over {settings.max_words} words; raise max_words"
        )
    objective.start_at_frequencies()
    training = settings.training
    batches = plan_batches(len(objective.examples), training, seed, objective.batch_keys().tolist())
    history = train(objective.to(device), batches, training, label)
    return Fitted(objective.model, objective.best_aligning, history, objective.too_long)
