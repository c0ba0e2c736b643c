"""`edit`: a small change that carries a sentence to an attribute's other side.

The editor first makes pairs of before and after from the examples. The writer is shown those, and drafts
changes to each sentence. The autoencoder's encoder chooses the draft that moves most nearly as the pairs do.
"""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from scipy.special import log_expit

from latentext.errors import CutOffWarning, LatentextError
from latentext.vae.editing.attribute import Attribute
from latentext.vae.editing.changes import Edited, Rewrite, by_sentence, safe_drafts, words
from latentext.vae.editing.sides import Sides, held_out_accuracy
from latentext.vae.editing.writer import Pairs, Writer

# The five tuned constants. The last four make a draft's score. An edit is made if it scores above zero.
CUE_WEIGHTS = (0, 0, 1, 1, 2, 4)  # one draft each; at 0 the writer has its own way
DIRECTION_WEIGHT = 21.0  # on the cosine between the change of meaning and the pairs' direction
PROGRESS_WEIGHT = 6.0  # on the gain in the classifier's log-probability, which levels off past the boundary
SIGNAL_POWER = 8  # so that progress counts only where the sides lie far apart
WORD_PRICE = 0.5  # in nats of the draft's log-probability
PAIRS, STUDIED = 12, 32
PLAIN_PAIRS = (  # they show only what a small edit looks like
    ("The dog sleeps in a basket by the door.", "The dogs sleep in a basket by the door."),
    ("Anna ate an apple at 9, and went home.", "Anna ate a pear at 9, and went home."),
    ("It's a very long way to Leeds!", "It's a long way to Leeds!"),
    ("where is your old bike ?", "where is your old red bike ?"),
)


class Editor:
    """Edits texts towards one attribute, by an amount of zero or more. To go back, reverse the attribute."""

    def __init__(self, writer: Writer, attribute: Attribute) -> None:
        self._writer, self._direction = writer, attribute.direction[: writer.autoencoder.meaning_size]
        if not attribute.direction.any() or (attribute.away and set(attribute.away) == set(attribute.toward)):
            raise LatentextError("the two sets of examples are the same; give ones that differ")
        away, toward = (attribute.away, attribute.toward) if attribute.away else self._imagined()
        texts, has = [*away, *toward], np.repeat([False, True], [len(away), len(toward)])
        self._sides = Sides(writer, texts, meanings := writer.meanings(texts)[0], has)
        self.accuracy = held_out_accuracy(writer, texts, meanings, has) if away[1:] and toward[1:] else None
        self.pairs = _varied(_given_pairs(away, toward)) or self._make_pairs(away, toward)
        self._prompt = writer.prompt([*PLAIN_PAIRS, *self.pairs[::-1]][-PAIRS:])

    def __call__(self, texts: Sequence[str], amount: float = 1.0) -> list[Edited]:
        def edits(sentences: list[str]) -> Iterator[Rewrite]:
            legible = self._writer.autoencoder.can_read(sentences)
            already = legible & self._sides.has(sentences, self._writer.meanings(sentences)[0])
            best = self._best(list(compress(sentences, legible & ~already)), CUE_WEIGHTS, amount)
            for text, has in zip(sentences, already, strict=True):
                score, draft = best.get(text, (None, text))
                left: Rewrite = ("already" if has else "unsure", score, text)
                yield ("edited", score, draft) if score and score > 0 else left

        return by_sentence(texts, self._writer.fits, edits)

    def _best(self, texts: list[str], weights: Sequence[int], amount: float) -> dict[str, tuple[float, str]]:
        """The score and text of each sentence's best draft. A negative `amount` wants the other side."""
        writer, sides, sign = self._writer, self._sides, np.sign(amount)
        found = writer.drafts(self._prompt, texts, [weight * amount * sides.cues for weight in weights])
        options = []
        for source, own in zip(texts, found, strict=True):
            for draft, likelihood in own.items():
                for safe, size in safe_drafts(source, draft, writer.is_common):
                    options.append((source, safe, likelihood - WORD_PRICE * size))
        sources, drafts, merits = zip(*options, strict=True) if options else ((), (), ())
        (before, z_before), (after, z_after) = writer.meanings(sources), writer.meanings(drafts)
        odds = sign * sides.log_odds(sources, before), sign * sides.log_odds(drafts, after)
        progress = log_expit(odds[1]) - log_expit(odds[0])
        lengths = np.linalg.norm(z_after - z_before, axis=1).clip(min=1e-9) * np.linalg.norm(self._direction)
        cosines = sign * (z_after - z_before) @ self._direction / lengths
        gains = DIRECTION_WEIGHT * cosines + PROGRESS_WEIGHT * sides.signal**SIGNAL_POWER * progress
        scored = zip((merits + abs(amount) * gains).tolist(), drafts, sources, strict=True)
        return {source: (score, draft) for score, draft, source in sorted(compress(scored, progress > 0))}

    def _make_pairs(self, away: Sequence[str], toward: Sequence[str]) -> Pairs:
        """The best edits of the examples, either way. Their direction is free of the examples' topics."""
        self._prompt, found = self._writer.prompt(PLAIN_PAIRS), []
        for side, sign in ((away, 1), (toward, -1)):
            fitting = [text for text in dict.fromkeys(side) if text and self._writer.fits(text)]
            best = self._best(sorted(fitting, key=_unusual_length)[:STUDIED], (2, 2), sign)
            found += [(score, (old, new) if sign > 0 else (new, old)) for old, (score, new) in best.items()]
        if pairs := _varied([pair for _, pair in sorted(found, reverse=True)]):
            before, after = (self._writer.meanings(side)[1] for side in zip(*pairs, strict=True))
            self._direction = (after - before).mean(axis=0)
        return pairs

    def _imagined(self) -> tuple[Sequence[str], Sequence[str]]:
        """Examples for a bare direction: draws from the prior, moved each way and decoded."""
        model = self._writer.autoencoder
        draws = np.random.default_rng(0).normal(size=(96, model.meaning_size))
        points = np.concatenate([draws - self._direction, draws + self._direction])
        with warnings.catch_warnings(action="ignore", category=CutOffWarning):
            texts = model.decode(np.pad(points, [(0, 0), (0, model.latent_size - model.meaning_size)]))
        texts = [text if self._writer.fits(text) else "" for text in texts]
        return texts[: len(draws)], texts[len(draws) :]


def _given_pairs(away: Sequence[str], toward: Sequence[str]) -> Pairs:
    """Two lists are pairs if, on most lines, more words stay than change."""
    lines = zip(away, toward, strict=False)
    alike = [(old, new) for old, new in lines if len(words(old) & words(new)) >= len(words(old) - words(new))]
    are_pairs = len(away) == len(toward) and len(alike) > len(away) / 2
    return sorted(alike, key=lambda pair: _unusual_length(pair[0])) if are_pairs else []


def _unusual_length(text: str) -> int:
    """Sentences of about seven words are quick to edit, and long enough to show what stays."""
    return abs(len(text.split()) - 7)


def _varied(pairs: Pairs) -> Pairs:
    """The first ones, with no change more than twice."""
    seen, kept = Counter[frozenset[str]](), []
    for old, new in dict.fromkeys(pairs):
        seen[change := words(old) ^ words(new)] += 1
        if old != new and (seen[change] <= 2 or not change):  # word order and punctuation change no word
            kept.append((old, new))
    return kept[:PAIRS]
