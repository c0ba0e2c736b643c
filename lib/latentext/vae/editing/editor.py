"""`edit`: a small change to a sentence that carries it to an attribute's other side.

The words that hold it back are found (`cues`), and the decoder proposes drafts that change them (`search`).
The drafts are encoded again, and the one is chosen that has gone far enough at the least cost. A sentence
that has not is edited once more, with its meaning moved further.
"""

from collections.abc import Sequence

import numpy as np
import torch

from latentext.runtime.progress import progress
from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.cues import words_with_cues
from latentext.vae.editing.search import MOST_ADDED, Draft, follow
from latentext.vae.inference import TrainedAutoencoder

# Positions along the direction. The two lists of examples have their means at -0.5 and 0.5.
ROUNDS = ((1.25, 0.15), (2.0, 0.3))
"""Where the meaning is moved to, and how near the goal a sentence has to be to stay as it is."""
OPPOSITE = -1.25
GOAL = 0.4
"""Going further earns a draft nothing."""
LEAST_GAIN = 0.05

NATS_FOR_A_STEP = 22.0
"""What a move by the whole direction is worth, against a draft's cost."""
OWN_SHARE = 0.7
"""Of the rest of a sentence's meaning. The source supplies its words, and all of it would insist on them."""
DRAFTS = 6
LONGEST_SOURCE = 128
AT_ONCE = 16


def longest_source(model: TrainedAutoencoder) -> int:
    """In the decoder's tokens. Each round needs room for new ones, and for a word spelt in more."""
    return min(LONGEST_SOURCE, model.network.decoder.max_tokens - (len(ROUNDS) + 1) * MOST_ADDED)


def edit(model: TrainedAutoencoder, texts: Sequence[str], attribute: Attribute, amount: float) -> list[str]:
    """A blank stays blank. A negative `amount` goes away from the attribute."""
    model.refuse_long_outputs(texts, longest_source(model), "editor")
    attribute, amount = attribute.reversed() if amount < 0 else attribute, abs(amount)
    sources = list(filter(None, dict.fromkeys(texts))) if amount else []
    edited, meanings = list(sources), model.encode(sources)[:, : model.meaning_size]
    middles = attribute.middles(meanings)
    starts = attribute.readings(meanings) - middles
    # Up to 1, the amount is the share of the way to the usual goal. More goes beyond it.
    goals = np.minimum(starts, 0) * max(1 - amount, 0) + GOAL * amount
    for landing, near_enough in ROUNDS:
        rows = np.flatnonzero(attribute.readings(meanings) - middles < goals - near_enough * min(amount, 1))
        for start in progress(range(0, len(rows), AT_ONCE), "editing", unit="batch"):
            part = rows[start : start + AT_ONCE]
            with model.working():
                own = [edited[row] for row in part]
                drafts = _drafts(
                    model, own, meanings[part], middles[part], attribute, landing * max(amount, 1)
                )
                for row, choice in zip(
                    part, _chosen(model, drafts, attribute, middles[part] + goals[part], amount), strict=True
                ):
                    if choice and attribute.readings(choice[1] - meanings[row]) > LEAST_GAIN:
                        edited[row], meanings[row] = choice
    by_source = dict(zip(sources, edited, strict=True))
    return [by_source.get(text, text) for text in texts]


def _drafts(
    model: TrainedAutoencoder,
    texts: list[str],
    meanings: np.ndarray,
    middles: np.ndarray,
    attribute: Attribute,
    landing: float,
) -> list[dict[str, float]]:
    """For each sentence, its drafts and their costs."""
    readings, direction = attribute.readings(meanings), attribute.direction[: model.meaning_size]
    centre = meanings if attribute.centre is None else attribute.centre
    softened = centre + OWN_SHARE * (meanings - centre)
    targets = np.stack([middles + landing, middles + OPPOSITE, readings])
    moved = softened + (targets - attribute.readings(softened))[..., None] * direction
    points = torch.tensor(moved, dtype=torch.float32, device=model.network.device)
    sources = words_with_cues(model, texts, points, readings, attribute)
    found = follow(model.network.decoder, points[0], points[1], sources)
    return [_written(model, text, drafts) for text, drafts in zip(texts, found, strict=True)]


def _written(model: TrainedAutoencoder, source: str, drafts: list[Draft]) -> dict[str, float]:
    costs: dict[str, float] = {}
    encoder = model.network.encoder
    for draft in drafts:
        text = model.network.decoder.detokenize(draft.tokens)
        if (
            len(costs) < DRAFTS
            and text not in ("", source)
            and encoder.lengths([text])[0] <= encoder.max_tokens
        ):
            costs.setdefault(text, draft.cost)
    return costs


def _chosen(
    model: TrainedAutoencoder,
    drafts: list[dict[str, float]],
    attribute: Attribute,
    goals: np.ndarray,
    amount: float,
) -> list[tuple[str, np.ndarray] | None]:
    """Each sentence's best draft, with its meaning. `goals` are readings of the probe."""
    encoded = model.encode([text for own in drafts for text in own])[:, : model.meaning_size]
    found: list[tuple[str, np.ndarray] | None] = []
    for own, goal, meanings in zip(
        drafts, goals, np.split(encoded, np.cumsum(list(map(len, drafts)))), strict=False
    ):
        merits = NATS_FOR_A_STEP * amount * np.minimum(attribute.readings(meanings), goal) - list(
            own.values()
        )
        found.append((list(own)[merits.argmax()], meanings[merits.argmax()]) if own else None)
    return found
