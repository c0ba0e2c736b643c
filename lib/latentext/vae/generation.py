"""Batched, cached generation for any decoder. A sentence leaves the batch when it ends."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from latentext.errors import LatentextError
from latentext.vae.parts import Decoder, Decoding


class Generated(NamedTuple):
    tokens: list[int]
    ended: bool  # false if it was cut at the limit


def greedy(decoder: Decoder, latents: Tensor, max_tokens: int) -> list[Generated]:
    return _generate(decoder, latents, max_tokens, lambda logits, rows, step: _argmax(logits))


def sample(
    decoder: Decoder,
    latents: Tensor,
    max_tokens: int,
    uniforms: Tensor,
    temperature: float,
    top_k: int | None,
    top_p: float | None,
) -> list[Generated]:
    """`uniforms` is [sentences, max_tokens + 1]: with its own draws, a sentence ignores the others."""

    def choose(logits: Tensor, rows: Tensor, step: int) -> Tensor:
        logits, tokens = logits.topk(min(top_k or logits.shape[1], logits.shape[1]), dim=1)
        probabilities = ((logits - logits[:, :1]) / max(temperature, 1e-30)).softmax(dim=1)
        if top_p is not None:
            probabilities = probabilities * (probabilities.cumsum(dim=1) - probabilities < top_p)
        cumulative = probabilities.cumsum(dim=1)
        chosen = torch.searchsorted(cumulative, uniforms[rows, step, None] * cumulative[:, -1:])
        return tokens.gather(1, chosen)[:, 0]

    return _generate(decoder, latents, max_tokens, choose)


def beam_search(decoder: Decoder, latents: Tensor, max_tokens: int, beams: int) -> list[Generated]:
    """Each sentence's beam narrows as hypotheses end. The best log-probability per token wins."""
    decoding = decoder.start(latents)
    stops = set(decoder.stop_tokens)
    alive: list[tuple[int, float, list[int]]] = [(sentence, 0.0, []) for sentence in range(len(latents))]
    finished: list[list[tuple[float, Generated]]] = [[] for _ in alive]
    for step in range(max_tokens + 1):
        last = [tokens[-1] if tokens else decoder.start_token for _, _, tokens in alive]
        logits = _allowed_logits(decoder, decoding, torch.tensor(last, device=latents.device))
        scores, choices = logits.log_softmax(dim=1).topk(min(beams, logits.shape[1]), dim=1)
        candidates = [
            (sentence, total + score, [*tokens, token], row)
            for row, (sentence, total, tokens) in enumerate(alive)
            for score, token in zip(scores[row].tolist(), choices[row].tolist(), strict=True)
        ]
        room = [beams - len(hypotheses) for hypotheses in finished]
        alive, parents = [], []
        for sentence, total, tokens, row in sorted(candidates, key=lambda candidate: -candidate[1]):
            if not room[sentence]:
                continue
            room[sentence] -= 1
            ended = tokens[-1] in stops
            if ended or step == max_tokens:
                finished[sentence].append(
                    (total / len(tokens), Generated(tokens if ended else tokens[:-1], ended))
                )
            else:
                alive.append((sentence, total, tokens))
                parents.append(row)
        if not alive:
            break
        decoding.select(torch.tensor(parents, device=latents.device))
    return [max(hypotheses, key=lambda scored: (scored[1].ended, scored[0]))[1] for hypotheses in finished]


def _generate(
    decoder: Decoder, latents: Tensor, max_tokens: int, choose: Callable[[Tensor, Tensor, int], Tensor]
) -> list[Generated]:
    decoding = decoder.start(latents)
    stops = torch.tensor(decoder.stop_tokens, device=latents.device)
    rows = torch.arange(len(latents), device=latents.device)
    tokens = torch.full_like(rows, decoder.start_token)
    sentences: list[list[int]] = [[] for _ in rows]
    for step in range(max_tokens + 1):
        tokens = choose(_allowed_logits(decoder, decoding, tokens), rows, step)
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


def _allowed_logits(decoder: Decoder, decoding: Decoding, tokens: Tensor) -> Tensor:
    logits = decoding.next_logits(tokens)
    if logits[:, 0].isnan().any():
        raise LatentextError("a latent vector is so large that the decoder overflows; scale it down")
    logits[:, decoder.banned_tokens] = -torch.inf
    return logits
