"""The target sentence's likelihood, with the alignments summed out exactly.

Every function takes `scores`, the [pairs, target words, 1 + source words] log-probabilities of each
target word from each position, NULL first, and `other`, the [pairs, target words] log-probabilities
of the collocation component, or None. The gate's share is already in both.
"""

import torch
from torch import Tensor, nn

from latentext.align.counts.hmm import MAX_JUMP

MAX_OFFSET = 50
_LEAST = 1e-30


class UniformPrior(nn.Module):
    """IBM1."""

    def log_prior(self, scores: Tensor, lengths: Tensor) -> Tensor:
        return scores.new_zeros(scores.shape[2]).log_softmax(dim=0)

    def forward(self, scores: Tensor, other: Tensor | None, lengths: Tensor) -> Tensor:
        """The log-likelihood of each pair, whose first `lengths` target words are real."""
        words = (scores + self.log_prior(scores, lengths)).logsumexp(dim=2)
        if other is not None:
            words = torch.logaddexp(words, other)
        return (words * _real(words, lengths)).sum(dim=1)


class JumpPrior(UniformPrior):
    """IBM2: one weight for each offset i - floor(j m / n), and one for NULL."""

    def __init__(self) -> None:
        super().__init__()
        self.logits = nn.Embedding.from_pretrained(torch.zeros(2 * MAX_OFFSET + 2, 1), freeze=False)

    def log_prior(self, scores: Tensor, lengths: Tensor) -> Tensor:
        (_, n, width), device = scores.shape, scores.device
        distinct, which = lengths.unique(return_inverse=True)
        centres = torch.arange(1, n + 1, device=device) * (width - 1) // distinct[:, None]
        events = (torch.arange(width, device=device) - centres[:, :, None]).clamp(-MAX_OFFSET, MAX_OFFSET)
        events[:, :, 0] = MAX_OFFSET + 1
        return self.logits(events + MAX_OFFSET)[..., 0].log_softmax(dim=2).index_select(0, which)


class HmmPrior(nn.Module):
    """Each link depends on the last one. A word from NULL or from collocation leaves that in place."""

    def __init__(self) -> None:
        super().__init__()
        self.logits = nn.Embedding.from_pretrained(torch.zeros(2 * MAX_JUMP + 1, 1), freeze=False)
        self.null_logit = nn.Parameter(torch.tensor(-2.0))

    def transitions(self, m: int) -> Tensor:
        """[state, source word], where state 0 comes before any link. The rest of each row is NULL's."""
        places = torch.arange(m + 1, device=self.null_logit.device)
        jumps = (places[1:] - places[:, None]).clamp(-MAX_JUMP, MAX_JUMP)
        return self.logits(jumps + MAX_JUMP)[..., 0].softmax(dim=1) * torch.sigmoid(-self.null_logit)

    def forward(self, scores: Tensor, other: Tensor | None, lengths: Tensor) -> Tensor:
        staying = scores[:, :, 0] + nn.functional.logsigmoid(self.null_logit)
        if other is not None:
            staying = torch.logaddexp(staying, other)
        peaks = torch.maximum(scores.amax(dim=2), staying).detach()
        linking = nn.functional.pad((scores[:, :, 1:] - peaks[:, :, None]).exp(), (1, 0))
        moves = nn.functional.pad(self.transitions(scores.shape[2] - 1), (1, 0))
        states, totals = torch.zeros_like(scores[:, 0]), []
        states[:, 0] = 1
        for link, stay in zip(linking.unbind(1), (staying - peaks).exp().unbind(1), strict=True):
            states = (states @ moves) * link + states * stay[:, None]
            totals.append(states.sum(dim=1).clamp(min=_LEAST))
            states = states / totals[-1][:, None]
        return ((torch.stack(totals, dim=1).log() + peaks) * _real(peaks, lengths)).sum(dim=1)


PRIORS: dict[str, type[nn.Module]] = {"uniform": UniformPrior, "jump": JumpPrior, "hmm": HmmPrior}


def posteriors(prior: nn.Module, scores: Tensor, other: Tensor | None, lengths: Tensor) -> Tensor:
    """Shaped as `scores`. Column 0 holds all that is no link: NULL and collocation."""
    with torch.enable_grad():
        # The derivative of a log-likelihood by a log-factor is that factor's posterior.
        scores = scores.detach().requires_grad_()
        (found,) = torch.autograd.grad(prior(scores, other, lengths).sum(), scores)
    found[:, :, 0] = 1 - found[:, :, 1:].sum(dim=2)
    return found


def _real(words: Tensor, lengths: Tensor) -> Tensor:
    return torch.arange(words.shape[1], device=words.device) < lengths[:, None]
