"""The states that many candidates would have in one word's place, from one pass over the sentence.

The candidates are appended to the sentence, and each is given that word's position. Each attends to itself
and to the other words, which see only the original. A candidate then costs its own tokens and not a whole
sentence's.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from latentext.align.hub_words import HubWords, Piece, word_means

FIRST_POSITIONS = {"bert": 0, "roberta": 2, "xlm-roberta": 2, "mpnet": 2}
"""The kinds of model whose positions can be set."""
CANDIDATES_AT_ONCE = 256
CONTEXT = -1


def candidate_states(
    hub: HubWords, words: Sequence[str], position: int, candidates: Sequence[str]
) -> np.ndarray:
    """[1 + candidates, layers, size], the word itself first."""
    with hub.turn:
        sentence, others = (list(map(hub.subwords, each)) for each in (words, candidates))
        fits = sum(map(len, sentence)) + max(map(len, others), default=0) <= hub.room
        if fits and hub.model.config.model_type in FIRST_POSITIONS:
            starts = range(0, max(len(others), 1), CANDIDATES_AT_ONCE)
            parts = [
                _one_pass(hub, sentence, position, others[at : at + CANDIDATES_AT_ONCE]) for at in starts
            ]
            return np.concatenate([parts[0][:1], *(part[1:] for part in parts)])
    changed = ([*words[:position], word, *words[position + 1 :]] for word in [words[position], *candidates])
    return np.stack([hub.words([each])[0][position] for each in changed])


@torch.no_grad()
def _one_pass(hub: HubWords, sentence: Piece, position: int, candidates: Piece) -> np.ndarray:
    tokens = [*hub.opening, *(token for word in sentence for token in word), *hub.closing]
    start, length = len(hub.opening) + sum(map(len, sentence[:position])), len(tokens)
    places, owners = list(range(length)), [CONTEXT] * length
    owners[start : start + len(sentence[position])] = [0] * len(sentence[position])
    for number, word in enumerate(candidates, start=1):
        tokens += word
        places += range(start, start + len(word))
        owners += [number] * len(word)
    ids, place, owner = torch.tensor([tokens, places, owners], device=hub.model.device)
    sees = (owner == CONTEXT) | (owner == owner[:, None].clamp(min=0))  # [token, the token it attends to]
    with _relative_to(hub.model, place):
        output = hub.model(
            ids[None],
            attention_mask=sees.float().log()[None, None],
            position_ids=place[None] + FIRST_POSITIONS[hub.model.config.model_type],
            output_hidden_states=True,
        )
    states = torch.stack([output.hidden_states[layer][0] for layer in hub.layers], dim=1)
    return word_means(states[owner != CONTEXT], [sentence[position], *candidates]).cpu().numpy()


@contextmanager
def _relative_to(model: Any, places: Tensor) -> Iterator[None]:
    """MPNet takes its distances from the order of the tokens, whatever their `position_ids`."""
    if model.config.model_type != "mpnet":
        yield
        return
    buckets = model.encoder.relative_position_bucket(places - places[:, None])
    with model.encoder.relative_attention_bias.register_forward_pre_hook(lambda *_: (buckets,)):
        yield
