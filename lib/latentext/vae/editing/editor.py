"""`edit`: the smallest change to a sentence that carries it to an attribute's other side.

The search proposes drafts. Each is encoded again, and the one is chosen that has gone far enough for the
fewest changes. A sentence that has not is searched again, with its meaning moved further.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import torch

from latentext.runtime.progress import progress
from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.search import MOST_ADDED, Prices, follow
from latentext.vae.inference import TrainedAutoencoder


class Attempt(NamedTuple):
    landing: float
    """The position that the meaning is moved to. The examples' mean is at 0.5."""
    prices: Prices


ATTEMPTS = (Attempt(1.25, Prices()), Attempt(2.0, Prices(against=3, dropped_word=3, mending=7)))
OPPOSITE_LANDING = -1.25
DRAFTS = 5
"""Encoded again, from each attempt."""
GOAL = 0.35
"""A draft at this position has gone far enough."""
WORDS_FOR_A_STEP = 30.0
"""So many changed words are worth a move by the whole direction."""
WORDS_FOR_A_NAT = 0.2
LONGEST_SOURCE = 256
AT_ONCE = 20


class _Choice(NamedTuple):
    merit: float
    position: float
    text: str


def longest_source(model: TrainedAutoencoder) -> int:
    """In the decoder's tokens. There has to be room for new ones, and for a word spelt in more."""
    return min(LONGEST_SOURCE, model.network.decoder.max_tokens - 2 * MOST_ADDED)


def edit(model: TrainedAutoencoder, texts: Sequence[str], attribute: Attribute, amount: float) -> list[str]:
    """A blank stays blank. A negative `amount` goes away from the attribute."""
    model.refuse_long_outputs(texts, longest_source(model), "editor")
    attribute, edited = attribute.reversed() if amount < 0 else attribute, {}
    distinct = sorted(filter(None, dict.fromkeys(texts)), key=len) if amount else []
    for start in progress(range(0, len(distinct), AT_ONCE), "editing", unit="batch"):
        part = distinct[start : start + AT_ONCE]
        with model.working():
            edited |= dict(zip(part, _edit_batch(model, part, attribute, abs(amount)), strict=True))
    return [edited.get(text, text) for text in texts]


def _edit_batch(
    model: TrainedAutoencoder, texts: list[str], attribute: Attribute, amount: float
) -> list[str]:
    meanings, goal = model.encode(texts)[:, : model.meaning_size], _goal(amount)
    starts = attribute.positions(meanings, meanings)
    best = [_Choice(_progress(start, amount), start, text) for start, text in zip(starts, texts, strict=True)]
    for landing, prices in ATTEMPTS:
        if not (rows := [row for row, choice in enumerate(best) if choice.position < goal]):
            break
        sources = [texts[row] for row in rows]
        steps = [
            amount * landing - starts[rows],
            np.minimum(OPPOSITE_LANDING - starts[rows], 0),
            0 * starts[rows],
        ]
        moved = meanings[rows] + np.stack(steps)[..., None] * attribute.direction[: model.meaning_size]
        drafts = _drafts(model, sources, moved, prices)
        for row, choices in zip(
            rows, _weighed(model, sources, meanings[rows], drafts, attribute, amount), strict=True
        ):
            best[row] = max([best[row], *choices], key=lambda choice: choice.merit)
    return [choice.text for choice in best]


def _goal(amount: float) -> float:
    return GOAL * amount


def _progress(position: float, amount: float) -> float:
    return WORDS_FOR_A_STEP * amount * min(position, _goal(amount))


def _drafts(
    model: TrainedAutoencoder, texts: list[str], meanings: np.ndarray, prices: Prices
) -> list[list[str]]:
    decoder, encoder, found = model.network.decoder, model.network.encoder, []
    points = torch.tensor(meanings, dtype=torch.float32, device=model.network.device)
    for text, drafts in zip(texts, follow(decoder, points, decoder.tokenize(texts), prices), strict=True):
        written = dict.fromkeys(decoder.detokenize(draft.tokens) for draft in drafts)
        new = [each for each in written if each and each != text][:DRAFTS]
        found.append(
            [each for each, size in zip(new, encoder.lengths(new), strict=True) if size <= encoder.max_tokens]
        )
    return found


def _weighed(
    model: TrainedAutoencoder,
    texts: list[str],
    meanings: np.ndarray,
    drafts: list[list[str]],
    attribute: Attribute,
    amount: float,
) -> list[list[_Choice]]:
    rows = [row for row, own in enumerate(drafts) for _ in own]
    flat = [draft for own in drafts for draft in own]
    encoded = model.encode(flat)[:, : model.meaning_size]
    surprises = _surprises(model, [*texts, *flat], np.concatenate([meanings, encoded]))
    choices: list[list[_Choice]] = [[] for _ in texts]
    positions = attribute.positions(encoded, meanings[rows])
    for row, draft, position, surprise in zip(rows, flat, positions, surprises[len(texts) :], strict=True):
        price = _changes(texts[row], draft) + WORDS_FOR_A_NAT * max(surprise - surprises[row], -3)
        choices[row].append(_Choice(_progress(position, amount) - price, position, draft))
    return choices


def _surprises(model: TrainedAutoencoder, texts: list[str], meanings: np.ndarray) -> list[float]:
    """Under half of its own meaning, a sentence is judged more by its grammar than by its subject."""
    decoder, halves = model.network.decoder, torch.tensor(meanings / 2, device=model.network.device)
    return [float(losses.sum()) for losses in decoder.token_losses(halves, decoder.tokenize(texts))]


def _changes(source: str, draft: str) -> float:
    """The words changed, and a half for each place."""
    steps = SequenceMatcher(None, source.split(), draft.split(), autojunk=False).get_opcodes()
    return sum(
        0.5 + max(stop - start, end - first) for kind, start, stop, first, end in steps if kind != "equal"
    )
