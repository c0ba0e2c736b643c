"""A sentence as the words that an edit may keep or drop."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from latentext.vae.parts import Decoder

_WITHIN_A_WORD = re.compile(r"[\w'’]{2}")


class Piece(NamedTuple):
    token: int
    usual: float
    """Its log-probability in the source, under the source's own meaning."""


class Word(NamedTuple):
    """Most tokenizers spell a word in one way after a space, and in another at the start of a line."""

    inner: tuple[Piece, ...]
    opening: tuple[Piece, ...]
    span: slice
    """Among the source's tokens."""
    cue: float = 0.0
    """From 0 to 1: how much it holds the sentence on the wrong side of the attribute."""


def source_words(decoder: Decoder, tokens: list[int], usual: Sequence[float]) -> list[Word]:
    """`usual` has a log-probability for each token and one for the end, which becomes the last word."""
    prefixes = [decoder.detokenize(tokens[:count]) for count in range(len(tokens) + 1)]
    starts = [at for at in range(len(tokens)) if not at or _starts_word(*prefixes[at - 1 : at + 2])]
    words = []
    for start, stop in pairwise([*starts, len(tokens)]):
        span = slice(start, stop)
        own, text = tuple(map(Piece, tokens[span], usual[span])), decoder.detokenize(tokens[span])
        alone, before, after = decoder.tokenize([text, "a", f"a {text}"])
        other = (alone if start else after[len(before) :]) or tokens[span]
        respelt = (
            own
            if other == tokens[span]
            else tuple(Piece(each, sum(usual[span]) / len(other)) for each in other)
        )
        words.append(Word(own, respelt, span) if start else Word(respelt, own, span))
    end = (Piece(decoder.end_token, usual[-1]),)
    return [*words, Word(end, end, slice(len(tokens), None))]


def spelt(decoder: Decoder, words: Sequence[Word]) -> str:
    spellings = (word.inner if place else word.opening for place, word in enumerate(words))
    return decoder.detokenize([piece.token for pieces in spellings for piece in pieces])


def _starts_word(earlier: str, before: str, after: str) -> bool:
    """From the text up to the token before, up to this one, and with it."""
    if before == earlier or before.endswith("\ufffd"):  # after a bare space, or within a character's bytes
        return False
    return not _WITHIN_A_WORD.match(after, len(before) - 1)
