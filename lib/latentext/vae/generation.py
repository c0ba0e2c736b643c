"""Batched, cached generation for any decoder. A sentence leaves the batch when it ends."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from latentext.errors import LatentextError
from latentext.vae.parts import Decoder, Decoding


class Generated(NamedTuple):
    tokens: list[int]
    ended: bool  # false if it was cut at the limit


def greedy(decoder: Decoder, latents: Tensor, max_tokens: int) -> list[Generated]:
    return _generate(decoder, latents, max_tokens, lambda logits, rows: _argmax(logits))


def sample(
    decoder: Decoder,
    latents: Tensor,
    max_tokens: int,
    generators: Sequence[np.random.Generator],
    temperature: float,
    top_k: int | None,
    top_p: float | None,
) -> list[Generated]:
    """With a generator of its own, a sentence ignores the others."""

    def choose(logits: Tensor, rows: Tensor) -> Tensor:
        logits, tokens = logits.topk(min(top_k or logits.shape[1], logits.shape[1]), dim=1)
        probabilities = ((logits - logits[:, :1]) / min(max(temperature, 1e-30), 1e30)).softmax(dim=1)
        if top_p is not None:
            probabilities = probabilities * (probabilities.cumsum(dim=1) - probabilities < top_p)
        cumulative = probabilities.cumsum(dim=1)
        uniforms = cumulative.new_tensor([[generators[row].random()] for row in rows.tolist()])
        chosen = torch.searchsorted(cumulative, uniforms * cumulative[:, -1:])
        return tokens.gather(1, chosen)[:, 0]

    return _generate(decoder, latents, max_tokens, choose)


class _Hypothesis(NamedTuple):
    sentence: int
    log_probability: float
    tokens: list[int]


def beam_search(decoder: Decoder, latents: Tensor, max_tokens: int, beams: int) -> list[Generated]:
    """Each sentence's beam narrows as hypotheses end. The best log-probability per token wins."""
    decoding, stops = decoder.start(latents), set(decoder.stop_tokens)
    alive = [_Hypothesis(sentence, 0.0, []) for sentence in range(len(latents))]
    finished: list[list[tuple[float, Generated]]] = [[] for _ in alive]
    for step in range(max_tokens + 1):
        last = [each.tokens[-1] if each.tokens else decoder.start_token for each in alive]
        logits = allowed_logits(decoder, decoding, torch.tensor(last, device=latents.device))
        best = _best_extensions(alive, logits, [beams - len(hypotheses) for hypotheses in finished])
        alive, parents = [], []
        for parent, hypothesis in best:
            sentence, total, tokens = hypothesis
            ended = tokens[-1] in stops
            if ended or step == max_tokens:
                finished[sentence].append(
                    (total / len(tokens), Generated(tokens if ended else tokens[:-1], ended))
                )
            else:
                alive.append(hypothesis)
                parents.append(parent)
        if not alive:
            break
        decoding.select(torch.tensor(parents, device=latents.device))
    return [max(hypotheses, key=lambda scored: (scored[1].ended, scored[0]))[1] for hypotheses in finished]


def _best_extensions(
    alive: list[_Hypothesis], logits: Tensor, room: list[int]
) -> list[tuple[int, _Hypothesis]]:
    """As many for each sentence as it has room for, each after the row of the hypothesis that it extends."""
    width = min(max(room), logits.shape[1])
    scores, choices = (part.cpu() for part in logits.log_softmax(dim=1).topk(width, dim=1))
    totals = scores + torch.tensor([[each.log_probability] for each in alive], dtype=torch.float64)
    best = []
    for sentence, group in groupby(range(len(alive)), lambda row: alive[row].sentence):
        rows = list(group)
        values, cells = totals[rows].flatten().topk(min(room[sentence], len(rows) * width))
        tokens = choices[rows].flatten()[cells]
        for total, cell, token in zip(values.tolist(), cells.tolist(), tokens.tolist(), strict=True):
            parent = rows[cell // width]
            best.append((parent, _Hypothesis(sentence, total, [*alive[parent].tokens, token])))
    return best


def _generate(
    decoder: Decoder, latents: Tensor, max_tokens: int, choose: Callable[[Tensor, Tensor], Tensor]
) -> list[Generated]:
    decoding = decoder.start(latents)
    stops = torch.tensor(decoder.stop_tokens, dtype=torch.long, device=latents.device)
    rows = torch.arange(len(latents), device=latents.device)
    tokens = torch.full_like(rows, decoder.start_token)
    sentences: list[list[int]] = [[] for _ in rows]
    for _ in range(max_tokens + 1):
        tokens = choose(allowed_logits(decoder, decoding, tokens), rows)
        for row, token in zip(rows.tolist(), tokens.tolist(), strict=True):
            sentences[row].append(token)
        going = (~torch.isin(tokens, stops)).nonzero()[:, 0]
        if len(going) < len(rows):
            rows, tokens = rows[going], tokens[going]
            if not len(rows):
                break
            decoding.select(going)
    cut = set(rows.tolist())
    return [
        Generated(found[:-1] if row in cut else found, row not in cut) for row, found in enumerate(sentences)
    ]


def _argmax(logits: Tensor) -> Tensor:
    """NumPy's is vectorised, and many times faster than torch's on a CPU."""
    return torch.from_numpy(logits.detach().numpy().argmax(axis=1)) if logits.is_cpu else logits.argmax(dim=1)


def allowed_logits(decoder: Decoder, decoding: Decoding, tokens: Tensor) -> Tensor:
    logits = decoding.next_logits(tokens)
    if logits[:, 0].isnan().any():
        raise LatentextError("a latent vector is so large that the decoder overflows; scale it down")
    logits[:, decoder.banned_tokens] = -torch.inf
    return logits
