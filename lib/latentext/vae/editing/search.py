"""A beam search that follows a source sentence, and leaves it where a moved meaning objects.

Each token is scored under two meanings, one moved toward an attribute and one away. Their difference is
what the token *tells*.

- Keeping a token costs what it has lost in log-probability, so a rare word stays as easily as a common one.
- A new token costs its whole surprise, less what it tells for the attribute.
- A token that tells against the attribute costs more, and each change has a price.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor

from latentext.vae.editing.source import Piece, Word, source_words
from latentext.vae.generation import allowed_logits
from latentext.vae.parts import Decoder


class Prices(NamedTuple):
    """In nats."""

    change: float = 1.0
    """For each place at which the source is left."""
    added_token: float = 1.0
    dropped_word: float = 2.0
    against: float = 2.0
    """For each nat that a token tells against the attribute, beyond `harmless`."""
    harmless: float = 1.0
    rebate: float = 0.5
    """For each nat that a new token tells for it."""
    telling: float = 3.0
    lost: float = 1.0
    mending: float = 5.0
    """The most that a word ahead is expected to cost, since it can be changed."""

    def of_token(self, toward: float, away: float, usual: float | None) -> float:
        """From its log-probabilities. A new token has no usual one."""
        against = self.against * max(away - toward - self.harmless, 0.0)
        if usual is None:
            return (
                against
                + self.added_token
                + max(-toward - self.rebate * min(max(toward - away, 0.0), self.telling), 0.0)
            )
        return against + self.lost * max(usual - toward, 0.0)


BEAMS = 4
NEW_TOKENS = 3
"""Tried at each place."""
LIKELY_TOKENS = 20
"""New tokens are chosen among these."""
LONGEST_DROP = 4
MOST_ADDED = 8
MARGIN = 7.0
"""A draft that is this many nats behind the best is given up."""


class Source(NamedTuple):
    words: list[Word]
    ahead: list[float]
    """What the words from each place on are expected to cost, so that drafts at different places compare."""


class Draft(NamedTuple):
    sentence: int
    cost: float = 0.0
    tokens: tuple[int, ...] = ()
    place: int = 0
    """The source's next word."""
    rest_of_word: tuple[Piece, ...] = ()
    added: int = 0
    changing: bool = False


def follow(
    decoder: Decoder, meanings: Tensor, sentences: Sequence[list[int]], prices: Prices
) -> list[list[Draft]]:
    """Each sentence's finished drafts, the cheapest first. There is at least one.

    `meanings` is [3, sentences, size]: moved toward the attribute, moved away, and unmoved.
    """
    losses = zip(*(decoder.token_losses(each, sentences) for each in meanings), strict=True)
    sources = [_source(decoder, *each, prices) for each in zip(sentences, losses, strict=True)]
    decoding, device = decoder.start(meanings[:2].flatten(0, 1)), meanings.device
    alive = [Draft(sentence) for sentence in range(len(sources))]
    finished: list[list[Draft]] = [[] for _ in sources]
    while alive:
        last = [draft.tokens[-1] if draft.tokens else decoder.start_token for draft in alive]
        logits = allowed_logits(decoder, decoding, torch.tensor(2 * last, device=device))
        scores = logits.log_softmax(dim=1).cpu().unflatten(0, (2, -1))  # [toward or away, drafts, tokens]
        kept = []
        for sentence, rows in groupby(enumerate(alive), lambda each: each[1].sentence):
            words = sources[sentence].words
            found = [
                (draft, row)
                for row, parent in rows
                for draft in _extensions(parent, scores[:, row], words, prices, decoder.stop_tokens)
            ]
            finished[sentence] += [draft for draft, _ in found if draft.place == len(words)]
            going = [each for each in found if each[0].place < len(words)]
            kept += _best(going, finished[sentence], sources[sentence].ahead)
        if kept:
            rows_kept = torch.tensor([row for _, row in kept], device=device)
            decoding.select(torch.cat([rows_kept, rows_kept + len(alive)]))
        alive = [draft for draft, _ in kept]
    return [sorted(drafts, key=lambda draft: draft.cost) for drafts in finished]


def _source(decoder: Decoder, tokens: list[int], losses: Sequence[Tensor], prices: Prices) -> Source:
    toward, away, usual = ((-each).tolist() for each in losses)
    costs, ahead = list(map(prices.of_token, toward, away, usual)), [0.0]
    words = source_words(decoder, tokens, usual)
    for place, word in reversed(list(enumerate(words))):
        own = [costs.pop() for _ in (word.inner if place else word.opening)]
        ahead.insert(0, ahead[0] + min(sum(own), prices.mending))
    return Source(words, ahead)


def _best(
    going: list[tuple[Draft, int]], finished: list[Draft], ahead: list[float]
) -> list[tuple[Draft, int]]:
    def outlook(draft: Draft) -> float:
        return draft.cost + ahead[draft.place]

    distinct: dict[tuple[tuple[int, ...], int], tuple[Draft, int]] = {}
    for draft, row in sorted(going, key=lambda each: outlook(each[0])):
        distinct.setdefault((draft.tokens, draft.place), (draft, row))
    best = list(distinct.values())[:BEAMS]
    most = min(map(outlook, [*finished, *(draft for draft, _ in best)])) + MARGIN
    return [(draft, row) for draft, row in best if outlook(draft) <= most]


def _extensions(
    draft: Draft, scores: Tensor, words: list[Word], prices: Prices, stops: list[int]
) -> Iterator[Draft]:
    def keeping(pieces: tuple[Piece, ...], place: int, price: float) -> Draft:
        token, usual = pieces[0]
        toward, away = scores[:, token].tolist()
        if toward > -torch.inf:  # what is never generated, as <unk> may be, is kept for nothing
            price += prices.of_token(toward, away, usual)
        return Draft(
            draft.sentence, draft.cost + price, (*draft.tokens, token), place, pieces[1:], draft.added
        )

    if draft.rest_of_word:
        yield keeping(draft.rest_of_word, draft.place, 0.0)
        return
    leaving = 0.0 if draft.changing else prices.change
    ahead = words[draft.place : draft.place + LONGEST_DROP + 1]
    spellings = [word.inner if draft.tokens else word.opening for word in ahead]
    for dropped, pieces in enumerate(spellings):
        yield keeping(pieces, draft.place + dropped + 1, dropped and leaving + dropped * prices.dropped_word)
    if draft.added < MOST_ADDED:
        likely = scores[0].topk(min(LIKELY_TOKENS, scores.shape[1])).indices
        new = [
            (draft.cost + leaving + prices.of_token(toward, away, None), token)
            for token, toward, away in zip(likely.tolist(), *scores[:, likely].tolist(), strict=True)
            if toward > -torch.inf and token != spellings[0][0].token and token not in stops
        ]
        for cost, token in sorted(new)[:NEW_TOKENS]:
            yield Draft(draft.sentence, cost, (*draft.tokens, token), draft.place, (), draft.added + 1, True)
