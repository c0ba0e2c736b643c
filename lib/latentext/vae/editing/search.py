"""A beam search that follows a source sentence, and leaves it at the words that are cues.

Each token is scored under two meanings, one moved toward an attribute and one away. Their difference is what
the token *tells*. Keeping a cue is dear and dropping it is cheap; for any other word it is the reverse.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

import torch
from torch import Tensor

from latentext.vae.editing.source import Piece, Word
from latentext.vae.generation import allowed_logits
from latentext.vae.parts import Decoder

# Prices, in nats.
CHANGE = 1.5
"""For each place at which the source is left."""
NEW_TOKEN = 1.0
DROPPED_WORD = 3.5
KEPT_CUE = 10.0
MENDED_CUE = 6.0
"""The most that a cue ahead is expected to cost, since it can be changed."""
MARGIN = 6.0
"""A draft that is this far behind the best is given up."""

BEAMS = 6
LIKELY_TOKENS = 30
NEW_TOKENS = 4
"""The cheapest of the likely ones are tried at each place."""
LONGEST_CHANGE = 3
"""New tokens in a row, and dropped words."""
JOINT = 2
"""So many kept tokens after a change pay what they have lost in log-probability, which keeps the grammar."""
SCOPE = 4
"""So many tokens after a change, a cue may have stopped being one, as "good" does after "not"."""
MOST_ADDED = 12


class Draft(NamedTuple):
    sentence: int
    cost: float = 0.0
    tokens: tuple[int, ...] = ()
    place: int = 0
    """The source's next word."""
    rest_of_word: tuple[Piece, ...] = ()
    since_change: int = SCOPE
    new_in_a_row: int = 0
    added: int = 0


def price_of_new(toward: float, away: float, opens_change: bool) -> float:
    """Its surprise, less some of what it tells for the attribute, or plus what it tells against it."""
    tells = toward - away
    rebate = 0.7 * min(max(tells, 0.0), 3.0) - CHANGE if opens_change else 0.0
    return NEW_TOKEN - toward - rebate + 2 * max(-tells - 0.5, 0.0)


def price_of_kept(toward: float, away: float, usual: float, cue: float, since_change: int) -> float:
    if toward == -torch.inf:  # never generated, as <unk> may be
        return KEPT_CUE * cue
    still_against = min(max((away - toward + 0.5) / 2, 0.0), 1.0) if since_change < SCOPE else 1.0
    return KEPT_CUE * cue * still_against + max(usual - toward, 0.0) * (since_change < JOINT)


def follow(
    decoder: Decoder, toward: Tensor, away: Tensor, sources: Sequence[list[Word]]
) -> list[list[Draft]]:
    """Each sentence's finished drafts, the cheapest first. There is at least one."""
    decoding, device = decoder.start(torch.cat([toward, away])), toward.device
    alive = [Draft(sentence) for sentence in range(len(sources))]
    finished: list[list[Draft]] = [[] for _ in sources]
    while alive:
        last = [draft.tokens[-1] if draft.tokens else decoder.start_token for draft in alive]
        logits = allowed_logits(decoder, decoding, torch.tensor(2 * last, device=device))
        scores = logits.log_softmax(dim=1).cpu().unflatten(0, (2, -1))  # [toward or away, drafts, tokens]
        kept = []
        for sentence, rows in groupby(enumerate(alive), lambda each: each[1].sentence):
            words = sources[sentence]
            found = [
                (draft, row)
                for row, parent in rows
                for draft in _extensions(parent, scores[:, row], words, decoder.stop_tokens)
            ]
            finished[sentence] += [draft for draft, _ in found if draft.place == len(words)]
            kept += _best([each for each in found if each[0].place < len(words)], finished[sentence], words)
        if kept:
            rows_kept = torch.tensor([row for _, row in kept], device=device)
            decoding.select(torch.cat([rows_kept, rows_kept + len(alive)]))
        alive = [draft for draft, _ in kept]
    return [sorted(drafts, key=lambda draft: draft.cost) for drafts in finished]


def _best(
    going: list[tuple[Draft, int]], finished: list[Draft], words: list[Word]
) -> list[tuple[Draft, int]]:
    expected = [min(KEPT_CUE * word.cue, MENDED_CUE) for word in words]
    ahead = list(accumulate(reversed(expected), initial=0.0))[::-1]

    def outlook(draft: Draft) -> float:
        """With the cues still to come, so that drafts at different places compare."""
        being_mended = 0.7 * expected[draft.place] if draft.new_in_a_row else 0.0
        return draft.cost + ahead[draft.place] - being_mended

    distinct: dict[tuple[tuple[int, ...], int], tuple[Draft, int]] = {}
    for draft, row in sorted(going, key=lambda each: outlook(each[0])):
        distinct.setdefault((draft.tokens, draft.place), (draft, row))
    best = list(distinct.values())[:BEAMS]
    most = min(map(outlook, [*finished, *(draft for draft, _ in best)])) + MARGIN
    return [(draft, row) for draft, row in best if outlook(draft) <= most]


def _extensions(draft: Draft, scores: Tensor, words: list[Word], stops: list[int]) -> Iterator[Draft]:
    def keeping(pieces: tuple[Piece, ...], place: int, price: float, cue: float, since_change: int) -> Draft:
        (token, usual), (toward, away) = pieces[0], scores[:, pieces[0].token].tolist()
        cost = draft.cost + price + price_of_kept(toward, away, usual, cue, since_change)
        return Draft(
            draft.sentence, cost, (*draft.tokens, token), place, pieces[1:], since_change + 1, 0, draft.added
        )

    if draft.rest_of_word:
        yield keeping(draft.rest_of_word, draft.place, 0.0, 0.0, draft.since_change)
        return
    ahead = words[draft.place : draft.place + LONGEST_CHANGE + 1]
    spellings = [word.inner if draft.tokens else word.opening for word in ahead]
    yield keeping(spellings[0], draft.place + 1, 0.0, ahead[0].cue, draft.since_change)
    price = 0.0 if draft.new_in_a_row else CHANGE
    for dropped in range(1, len(ahead)):
        price += DROPPED_WORD * (1 - ahead[dropped - 1].cue)
        yield keeping(spellings[dropped], draft.place + dropped + 1, price, ahead[dropped].cue, 0)
    if draft.new_in_a_row < LONGEST_CHANGE and draft.added < MOST_ADDED:
        likely = scores[0].topk(min(LIKELY_TOKENS, scores.shape[1])).indices
        new = [
            (draft.cost + price_of_new(toward, away, not draft.new_in_a_row), token)
            for token, toward, away in zip(likely.tolist(), *scores[:, likely].tolist(), strict=True)
            if toward > -torch.inf and token != spellings[0][0].token and token not in stops
        ]
        for cost, token in sorted(new)[:NEW_TOKENS]:
            tokens = (*draft.tokens, token)
            yield Draft(
                draft.sentence, cost, tokens, draft.place, (), 0, draft.new_in_a_row + 1, draft.added + 1
            )
