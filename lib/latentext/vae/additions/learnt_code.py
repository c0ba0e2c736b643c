"""A trained part of z that holds a sentence's wording, and that counts only beside its own meaning.

- A token's vector is a trained map of the decoder's embedding of it.
- The *code* is the sum of a sentence's vectors, the end token's too. Each is turned a little further than the
  one before, and is a little smaller, so that the next token stands out however many follow it.
- The decoder subtracts what it has written, and matches the rest against every token's vector.
- The *seal* is a periodic function of the meaning. It stops fitting when the meaning is moved, and the code
  then fades. So a sentence's own z gives its very words, and any other point gives fluent text.
"""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from latentext.runtime.products import linear
from latentext.vae.latent import Gaussian
from latentext.vae.settings import LearntCodeSettings

AT_ONCE = 128
ROWS_AT_ONCE = 2048
SEAL_PAIRS = 16
CHANCE_FIT = 0.5
"""The cosine that unrelated seals hardly ever reach."""
LARGEST_REST = 1e4
"""After a wrong token the rest grows at each step. Long before this size it has stopped counting."""


class LearntCode(nn.Module):
    """A *reading* is [rows, size + 1]: the part of a code not yet written, then the trust in it."""

    centre: Tensor
    whitening: Tensor
    speeds: Tensor

    def __init__(
        self,
        settings: LearntCodeSettings,
        sizes: tuple[int, int],
        embeddings: Callable[[], Tensor],
        end_token: int,
        initial_log_variance: float,
    ) -> None:
        """`sizes` are those of z's two parts."""
        super().__init__()
        self.settings, self.embeddings, self.end_token = settings, embeddings, end_token
        (meaning_size, size), width = sizes, embeddings().shape[1]
        pairs = min(SEAL_PAIRS, size // 4)
        self.size = size - 2 * pairs
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("whitening", torch.eye(width))
        self.register_buffer("speeds", torch.linspace(0, settings.turn, self.size // 2), persistent=False)
        self.tokens = nn.Parameter(torch.empty(width, self.size))
        self.seal = nn.Parameter(torch.randn(meaning_size, pairs))
        self.log_scale = nn.Parameter(torch.tensor([math.log(settings.scale)]))
        self.log_variance = nn.Parameter(torch.tensor([float(initial_log_variance)]))
        self.log_sharpness = nn.Parameter(torch.tensor([-0.5]))
        self._all_vectors: Tensor | None = None
        self.match_all: Callable[[Tensor], Tensor] | None = None

    @torch.no_grad()
    def initialise(self) -> None:
        """Whitened embeddings under a rotation are about as far apart as random vectors."""
        embeddings = self.embeddings().float()
        self.centre.copy_(embeddings.mean(dim=0))
        variances, directions = torch.linalg.eigh(embeddings.T.cov().cpu().double())
        self.whitening.copy_(directions * (variances + 1e-3 * variances.mean()).rsqrt())
        self.tokens.copy_(nn.init.orthogonal_(torch.empty(self.tokens.shape)))

    def train(self, mode: bool = True) -> "LearntCode":
        if mode:
            self._all_vectors = None
        return super().train(mode)

    def vectors(self, tokens: Tensor | None = None) -> Tensor:
        """Of these tokens or of all, each with a mean square of 1."""
        if self._all_vectors is not None:
            return self._all_vectors if tokens is None else self._all_vectors[tokens]
        with torch.autocast(self.centre.device.type, enabled=False):
            embeddings = (self.embeddings() if tokens is None else self.embeddings()[tokens]).float()
            parts = embeddings.split(ROWS_AT_ONCE)  # which stay in the processor's cache
            onto = (self.whitening @ self.tokens).T
            found = torch.cat(
                [functional.rms_norm(linear(part - self.centre, onto), [self.size]) for part in parts]
            )
        if tokens is None and not self.training and not torch.is_grad_enabled():
            self._all_vectors = found
        return found

    def posterior(self, sentences: Sequence[list[int]], meanings: Tensor) -> Gaussian:
        parts = (sentences[start : start + AT_ONCE] for start in range(0, len(sentences), AT_ONCE))
        codes = torch.cat([self._code(part) for part in parts])
        mean = self.log_scale.exp() * torch.cat([codes, self._seal(meanings)], dim=1)
        return Gaussian(mean, self.log_variance.expand_as(mean))

    def start(self, codes: Tensor, meanings: Tensor) -> Tensor:
        """The reading before the first token. The seal's size tells by how much the part was weighed."""
        whole, seal = (codes / self.log_scale.exp()).split([self.size, codes.shape[1] - self.size], dim=1)
        weight = (2 * seal.square().mean(dim=1, keepdim=True) + 1e-12).sqrt()
        fit = functional.cosine_similarity(seal, self._seal(meanings))[:, None]
        trust = (((fit - CHANCE_FIT) / (1 - CHANCE_FIT)).clamp(min=0) * weight.clamp(max=1)) ** 3
        return torch.cat([(whole / weight).clamp(-LARGEST_REST, LARGEST_REST), trust], dim=1)

    def advance(self, readings: Tensor, written: Tensor) -> Tensor:
        return self._without(readings, self.vectors(written))

    def readings(self, first: Tensor, sentences: Sequence[list[int]]) -> Tensor:
        """Before each token of each sentence and after its last, end to end."""
        vectors, real = self._padded(sentences)
        steps = [first]
        for written in vectors.unbind(1)[:-1]:
            steps.append(self._without(steps[-1], written))
        return torch.stack(steps, dim=1)[real]

    def evidence(self, readings: Tensor, end: int, tokens: Tensor | None = None) -> Tensor:
        """What to add to the logits: each token's log-likelihood, if all later ones are taken for noise."""
        rest, trust = readings[:, :-1], readings[:, -1:]
        query = rest * (trust * self.log_sharpness.exp() / (rest.square().mean(dim=1, keepdim=True) + 1))
        if tokens is None and self.match_all:
            return self.match_all(query)
        return linear(query, self.vectors(tokens)).float()

    def _without(self, readings: Tensor, written: Tensor) -> Tensor:
        rest = turned(readings[:, :-1] - written, -self.speeds) / self.settings.decay
        return torch.cat([rest.clamp(-LARGEST_REST, LARGEST_REST), readings[:, -1:]], dim=1)

    def _code(self, sentences: Sequence[list[int]]) -> Tensor:
        vectors, real = self._padded(sentences)
        positions = torch.arange(real.shape[1], device=real.device)[:, None]
        sizes = real[..., None] * self.settings.decay**positions
        return (sizes * turned(vectors, positions * self.speeds)).sum(dim=1)

    def _padded(self, sentences: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """[sentences, longest + 1, size] with the end token, and which places are real."""
        device, width = self.centre.device, max(map(len, sentences)) + 1
        tokens = torch.tensor([[*each, *[self.end_token] * (width - len(each))] for each in sentences])
        distinct, places = tokens.to(device).unique(return_inverse=True)
        real = torch.arange(width) <= torch.tensor(list(map(len, sentences)))[:, None]
        return functional.embedding(places, self.vectors(distinct)), real.to(device)

    def _seal(self, meanings: Tensor) -> Tensor:
        """A move by `reach` turns each pair by about a radian."""
        with torch.autocast(meanings.device.type, enabled=False):
            angles = meanings @ functional.rms_norm(self.seal.T, self.seal.shape[:1]).T / self.settings.reach
        return torch.cat([angles.cos(), angles.sin()], dim=1)


def turned(vectors: Tensor, angles: Tensor) -> Tensor:
    (first, second), cosine, sine = vectors.chunk(2, dim=-1), angles.cos(), angles.sin()
    return torch.cat([first * cosine - second * sine, first * sine + second * cosine], dim=-1)
