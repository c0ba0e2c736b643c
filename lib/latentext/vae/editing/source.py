"""A sentence as the words that an edit may keep or drop."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from latentext.vae.parts import Decoder


class Piece(NamedTuple):
    token: int
    usual: float
    """Its log-probability in the source, under the source's own meaning."""


class Word(NamedTuple):
    """Most tokenizers spell a word in one way after a space, and in another at the start of a line."""

    inner: tuple[Piece, ...]
    opening: tuple[Piece, ...]


def source_words(decoder: Decoder, tokens: list[int], usual: Sequence[float]) -> list[Word]:
    """`usual` has a log-probability for each token and one for the end, which becomes the last word."""
    prefixes = [decoder.detokenize(tokens[:count]) for count in range(len(tokens) + 1)]
    starts = [at for at in range(len(tokens)) if not at or _starts_word(*prefixes[at - 1 : at + 2])]
    words = []
    for start, stop in pairwise([*starts, len(tokens)]):
        own = tuple(map(Piece, tokens[start:stop], usual[start:stop]))
        text = decoder.detokenize(tokens[start:stop])
        alone, before, after = decoder.tokenize([text, "a", f"a {text}"])
        other = (alone if start else after[len(before) :]) or tokens[start:stop]
        respelt = tuple(Piece(token, sum(usual[start:stop]) / len(other)) for token in other)
        words.append(Word(own, respelt) if start else Word(respelt, own))
    end = (Piece(decoder.end_token, usual[-1]),)
    return [*words, Word(end, end)]


def _starts_word(earlier: str, before: str, after: str) -> bool:
    """From the text up to the token before, up to this one, and with it."""
    if before == earlier or before.endswith("\ufffd"):  # after a bare space, or within a character's bytes
        return False
    return not (before[-1].isalnum() and after[len(before) :][:1].isalnum())
