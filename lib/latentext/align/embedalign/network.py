"""EmbedAlign and EmbedAlign-2: a Gaussian for each source word, which generates it and its translations.

x has m source words, y has n target words, and position 0 of x is NULL. The equations' numbers are those of
the slides on EmbedAlign-2. EmbedAlign is the same without the sentence's latent s and without collocation.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from latentext.align.embedalign.marginals import PRIORS, posteriors
from latentext.align.embedalign.softmax import WordSoftmax
from latentext.align.settings import EmbedAlignSettings
from latentext.data.readers.parallel import NULL
from latentext.vae.latent import Gaussian

CELL_GAIN, HEAD_GAIN = 2.0, 1.5
"""Above 1, to make up for the LSTM's half-open gates."""


class Terms(NamedTuple):
    """Equation 5 with its signs turned, for each pair."""

    source: Tensor  # -log p(x | z)
    target: Tensor  # -log p(y | x, z)
    word_kl: Tensor  # the sum of KL(q(z_i | x) || p(z | s))
    sentence_kl: Tensor  # KL(q(s | x) || N(0, I))


class EmbedAlign(nn.Module):
    """All source sentences of a batch have one length, and come without their NULL.

    `read` is what the inference network takes: the source's word numbers, or a pretrained encoder's states.
    """

    def __init__(self, settings: EmbedAlignSettings, source_words: int, target_words: Sequence[int]) -> None:
        super().__init__()
        self.settings, sparse, states = settings, bool(settings.table_learning_rate), settings.embedding_size
        if settings.inference == "pretrained":
            states = settings.latent_size
            self.null_state = nn.Parameter(torch.zeros(states))
            self.word_heads: GaussianHeads = CorrectingHeads(settings, states)
        else:
            self.embeddings = word_table(source_words, settings.embedding_size, sparse)
            if settings.inference == "bilstm":
                self.lstm = nn.LSTM(states, settings.hidden_size, batch_first=True, bidirectional=True)
                states = settings.hidden_size
            self.word_heads = GaussianHeads(settings, states, settings.latent_size)
            if settings.orthogonal_start:
                _start_orthogonally(self)
        if settings.sentence_latent:
            self.sentence_heads = GaussianHeads(settings, states, settings.sentence_size)
            self.word_prior = nn.Linear(settings.sentence_size, 2 * settings.latent_size)
            nn.init.zeros_(self.word_prior.weight)
        self.source_words = WordSoftmax(source_words, settings.latent_size, sparse)
        self.translators = nn.ModuleList(Translator(settings, words) for words in target_words)

    def states(self, read: Tensor) -> Tensor:
        """[pairs, 1 + m, size]"""
        if self.settings.inference == "pretrained":
            return torch.cat([self.null_state.expand(len(read), 1, -1), read], dim=1)
        states = self.embeddings(_with_null(read))
        if self.settings.inference == "bow":
            return states
        ahead, back = self.lstm(states)[0].chunk(2, dim=2)
        return ahead + back

    def encode(self, read: Tensor) -> Gaussian:
        """q(z_i | x) for each word: [pairs, 1 + m, latent]"""
        return self.word_heads(self.states(read))

    def forward(self, source: Tensor, target: Tensor | None, language: int, read: Tensor) -> Terms:
        """From one sample of every latent. Without `target`, the source is all that is generated."""
        # Encode. Equation 4: q(s, z) = q(s) Π q(z_i).
        states = self.states(read)
        words = self.word_heads(states)
        latents, nothing = words.sample(), states.new_zeros(len(source))  # z: [pairs, 1 + m, latent]
        word_kl, sentence_kl = words.kl(), nothing
        if self.settings.sentence_latent:
            sentence = self.sentence_heads(states.mean(dim=1))  # q(s): [pairs, sentence size]
            # Equation 2: S ~ N(0, I), and Z_i ~ N(μ(s), σ²(s)).
            prior = Gaussian(*self.word_prior(sentence.sample())[:, None].chunk(2, dim=2))
            word_kl, sentence_kl = gaussian_kl(words, prior), sentence.kl().sum(dim=1)

        # Decode. Each z_i generates its own word, and all of them the target.
        classes = self.settings.support if self.training else None
        support = self.source_words.support(_with_null(source), classes, self.settings.min_negatives)
        translated = nothing if target is None else self.translators[language](latents, target)  # Equation 3
        own = support.own_words(latents)  # log p(x_i | z_i): [pairs, 1 + m]
        return Terms(-own.sum(dim=1), -translated, word_kl.sum(dim=(1, 2)), sentence_kl)

    def loss(self, terms: Terms, done: float) -> tuple[Tensor, float]:
        """Equation 5, summed over the pairs, and the weight on its words' KL at this share of the run."""
        ramp = self.settings.kl_ramp
        weight = self.settings.kl_weight * (min(done / ramp, 1) if ramp else 1) ** self.settings.kl_power
        source, target, word_kl, sentence_kl = map(torch.sum, terms)
        return source + target + weight * word_kl + sentence_kl, weight

    @torch.no_grad()
    def link_posteriors(self, read: Tensor, target: Tensor, language: int = 0) -> Tensor:
        """[pairs, n, 1 + m], from the latents' means and the alignment prior."""
        translator = self.translators[language]
        assert isinstance(translator, Translator)
        return posteriors(translator.prior, *translator.scores(self.encode(read).mean, target))


class Translator(nn.Module):
    """Generates one target language from the source words' latents."""

    def __init__(self, settings: EmbedAlignSettings, words: int) -> None:
        super().__init__()
        self.settings, sparse = settings, bool(settings.table_learning_rate)
        self.words = WordSoftmax(words, settings.latent_size, sparse)
        self.prior = PRIORS[settings.prior]()
        if settings.gate:
            self.previous = word_table(words, settings.hidden_size, sparse)
            self.gate = nn.Linear(settings.hidden_size, 1)
            nn.init.constant_(self.gate.bias, 2.0)  # or collocation, the easier to learn, takes over at once
            self.collocations = WordSoftmax(words, settings.hidden_size, sparse)

    def forward(self, latents: Tensor, target: Tensor) -> Tensor:
        """log p(y | x, z) for each pair. The prior sums out each word's link a_j, in Equation 3:

        p(y_j | x, z) = p(c_j = 0) p(y_j | y_j-1) + p(c_j = 1) Σ p(a_j | m, n) p(y_j | z_a_j)
        """
        return self.prior(*self.scores(latents, target))

    def scores(self, latents: Tensor, target: Tensor) -> tuple[Tensor, Tensor | None, Tensor]:
        """What the functions of `marginals` take. `target` is [pairs, n], padded with NULL."""
        sampling = (self.settings.support if self.training else None, self.settings.min_negatives)
        is_word = target != NULL
        # log p(y_j | z_i): [pairs, n, 1 + m]
        scores, other = self.words.support(target, *sampling).every_pair(latents), None
        if self.settings.gate:
            previous = self.previous(nn.functional.pad(target[:, :-1], (1, 0), value=NULL)[is_word]).tanh()
            opened = nn.functional.logsigmoid(-self.gate(previous)[:, 0])
            log_share = math.log(self.settings.gate_limit) + opened  # log p(c_j = 0)
            follows = self.collocations.support(target[is_word], *sampling).own_words(previous)
            blank, log_rest = latents.new_zeros(target.shape), (-log_share.clamp(max=-1e-6).expm1()).log()
            other = blank.masked_scatter(is_word, follows + log_share)
            scores = scores + blank.masked_scatter(is_word, log_rest)[:, :, None]
        return scores, other, is_word.sum(dim=1)


class GaussianHeads(nn.Module):
    def __init__(self, settings: EmbedAlignSettings, inputs: int, outputs: int) -> None:
        super().__init__()
        hidden = settings.hidden_size
        self.mean = nn.Sequential(nn.Linear(inputs, hidden), nn.Linear(hidden, outputs))
        last = nn.Linear(hidden, outputs)
        nn.init.constant_(last.bias, settings.initial_log_variance)
        self.log_variance = nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), last)

    def forward(self, states: Tensor) -> Gaussian:
        return Gaussian(self.mean(states), self.log_variance(states))


class CorrectingHeads(GaussianHeads):
    """The mean starts as the state itself."""

    def __init__(self, settings: EmbedAlignSettings, size: int) -> None:
        super().__init__(settings, size, size)
        for weight in self.mean[-1].parameters():
            nn.init.zeros_(weight)

    def forward(self, states: Tensor) -> Gaussian:
        return Gaussian(states + self.mean(states), self.log_variance(states))


def word_table(words: int, size: int, sparse: bool) -> nn.Embedding:
    table = nn.Embedding(words, size, sparse=sparse)
    nn.init.xavier_uniform_(table.weight)
    return table


@torch.no_grad()
def _start_orthogonally(network: EmbedAlign) -> None:
    for name, weight in network.named_parameters():
        if name.startswith("word_heads.mean.") and name.endswith("weight"):
            nn.init.orthogonal_(weight, HEAD_GAIN)
        elif name.startswith("lstm.weight_ih"):
            _, _, cell, _ = weight.chunk(4)
            nn.init.orthogonal_(cell, CELL_GAIN)


def gaussian_kl(first: Gaussian, second: Gaussian) -> Tensor:
    """KL(first || second), per dimension."""
    shift = (first.mean - second.mean) * (-0.5 * second.log_variance).exp()
    return Gaussian(shift, first.log_variance - second.log_variance).kl()


def _with_null(source: Tensor) -> Tensor:
    return nn.functional.pad(source, (1, 0), value=NULL)
