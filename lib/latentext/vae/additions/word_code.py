"""The fixed code of a sentence's tokens that some stored models have in z. It is read, and never trained.

Each token has a fixed random vector of signs. The code is the sum of a sentence's vectors, each turned by
an angle that grows with its position. The decoder subtracts what it has written and turns the rest back, so
the product with a token's vector is near 1 if that token is still to come about here, and near 0 if not.
"""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from latentext.vae.additions.learnt_code import AT_ONCE, turned
from latentext.vae.latent import Gaussian
from latentext.vae.settings import WordCodeSettings

GATE_WIDTH = 32


class WordCode(nn.Module):
    """A *reading* is [rows, size + 1]: the part of a code not yet written, then the whole code's power."""

    signs: Tensor
    speeds: Tensor

    def __init__(self, settings: WordCodeSettings, size: int, vocabulary_size: int) -> None:
        super().__init__()
        self.settings, self.size = settings, size
        self.register_buffer("signs", _signs(vocabulary_size, size), persistent=False)
        self.register_buffer("speeds", torch.linspace(0, settings.turn, size // 2), persistent=False)
        self.log_variance = nn.Parameter(torch.zeros(1))
        self.match_all: Callable[[Tensor], Tensor] = lambda rows: rows @ self.signs.T
        self.gate = nn.Sequential(nn.Linear(4, GATE_WIDTH), nn.GELU(), nn.Linear(GATE_WIDTH, 5))

    def vectors(self) -> Tensor:
        return self.signs

    def posterior(self, sentences: Sequence[list[int]], meanings: Tensor) -> Gaussian:
        parts = (sentences[start : start + AT_ONCE] for start in range(0, len(sentences), AT_ONCE))
        mean = self.settings.scale * torch.cat([self._terms(part)[0].sum(dim=1) for part in parts])
        return Gaussian(mean, self.log_variance.expand_as(mean))

    def start(self, codes: Tensor, meanings: Tensor) -> Tensor:
        """The reading before the first token."""
        whole = codes / self.settings.scale
        return torch.cat([whole, whole.square().mean(dim=1, keepdim=True)], dim=1)

    def advance(self, readings: Tensor, written: Tensor) -> Tensor:
        rest = turned(readings[:, :-1] - self.signs[written], -self.speeds)
        return torch.cat([rest, readings[:, -1:]], dim=1)

    def readings(self, first: Tensor, sentences: Sequence[list[int]]) -> Tensor:
        """Before each token of each sentence and after its last, end to end."""
        terms, lengths = self._terms(sentences)
        written = functional.pad(terms.cumsum(dim=1), (0, 0, 1, 0))  # [sentences, longest + 1, size]
        positions = torch.arange(written.shape[1], device=first.device)
        first = first[:, None].expand(-1, len(positions), -1)
        rest = turned(first[..., :-1] - written, -positions[:, None] * self.speeds)
        return torch.cat([rest, first[..., -1:]], dim=2)[positions <= lengths[:, None]]

    def evidence(self, readings: Tensor, end: int) -> Tensor:
        """What to add to the logits. `end` is the end token."""
        rest, whole = readings[:, :-1], readings[:, -1:]
        match = self.match_all(rest / self.size)
        with torch.autocast(match.device.type, enabled=False):
            match = match.float()
            power, best = rest.square().mean(dim=1, keepdim=True), match.amax(dim=1, keepdim=True)
            # Stored gates were trained with these very offsets.
            state = [(power + 0.5).log() - 1.5, 3 * best.clamp(max=1.2) - 1.8, (whole + 0.5).log() - 2.5]
            state.append(power / (whole + 0.5))
            steepness, threshold, slope, ending, trust = self.gate(torch.cat(state, dim=1)).split(1, dim=1)
            trust = (3 + 3 * trust).sigmoid()
            # It levels off, so that the language model chooses among the tokens that are surely there.
            steepness = 16 * (steepness / 2).exp()
            present = functional.logsigmoid((match - (0.6 + 0.2 * threshold)).mul_(steepness))
            evidence = present.mul_(trust).addcmul_(match, 3 * trust * slope)
            evidence[:, end, None] = trust * (3 * ending - 4 * best.clamp(max=1))
        return evidence

    def _terms(self, sentences: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """[sentences, longest, size], zero after a sentence's end; and the lengths."""
        device, longest = self.signs.device, max(map(len, sentences))
        lengths = torch.tensor([len(tokens) for tokens in sentences], device=device)
        padded = [tokens + [0] * (longest - len(tokens)) for tokens in sentences]
        positions = torch.arange(longest, device=device)
        signs = self.signs[torch.tensor(padded, dtype=torch.long, device=device)]
        terms = turned(signs, positions[:, None] * self.speeds)
        return terms * (positions < lengths[:, None])[..., None], lengths


def _signs(rows: int, size: int) -> Tensor:
    """From a hash, which no library's upgrade can change. Stored models depend on these very bits."""
    signs = torch.empty(rows, size)  # first, so that loading can refuse an absurd size
    stream = hashlib.shake_128(b"latentext word code").digest(-(-rows * size // 8))
    bits = np.unpackbits(np.frombuffer(stream, np.uint8), count=rows * size)
    return signs.copy_(torch.from_numpy(bits).reshape(rows, size)).mul_(2).sub_(1)
