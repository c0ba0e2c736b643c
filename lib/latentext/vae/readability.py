"""Text in a script that an encoder lacks becomes its unknown token, so that all such sentences look alike."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from latentext.errors import LatentextError
from latentext.vae.parts import Encoder

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FEWEST_WORDS = 3
WIDE_LETTER = 5
"""A Chinese, Japanese or Korean character says about as much as a word of so many Latin letters."""
STRAY_SHARE = 0.2
"""Of a corpus or a task. So many unreadable sentences are noise, and more are its language."""


def unreadable(encoder: Encoder, texts: Sequence[str]) -> list[bool]:
    """Whether most of each text's letters are unknown, or lie in words that have an unknown one."""
    unknown = _unknown(encoder, [each for each in set().union(*texts) if _is_letter(each)])
    return [not unknown.isdisjoint(text) and _mostly_lost(text, unknown) for text in texts]


def refuse_unreadable(encoder: Encoder, texts: Sequence[str], places: Sequence[str] = ()) -> None:
    """`places` has, for each text, the start of its error message."""
    if any(lost := unreadable(encoder, texts)):
        row = lost.index(True)
        raise LatentextError(
            f"{places[row] if places else ''}this model's encoder cannot read {texts[row][:40]!r}; "
            f"use a model with a multilingual encoder, such as {MULTILINGUAL}"
        )


def refuse_unreadable_corpus(encoder: Encoder, texts: Sequence[str], label: str) -> None:
    if sum(lost := unreadable(encoder, texts)) > max(STRAY_SHARE * len(texts), 1):
        raise LatentextError(
            f"{label}: the encoder cannot read {sum(lost):,} of {len(texts):,} sentences, such as "
            f"{texts[lost.index(True)][:40]!r}; name a multilingual one, such as {MULTILINGUAL}"
        )


def _mostly_lost(text: str, unknown: set[str]) -> bool:
    words = [letters for word in text.split() if (letters := list(filter(_is_letter, word)))]
    # One rare character spoils neither a lone word nor a sentence without spaces.
    if len(words) >= FEWEST_WORDS:
        lost = sum(_size(word) for word in words if not unknown.isdisjoint(word))
    else:
        lost = _size(letter for letter in text if letter in unknown)
    return 2 * lost > sum(map(_size, words))


def _size(letters: Iterable[str]) -> int:
    return sum(
        WIDE_LETTER if letter.isalpha() and unicodedata.east_asian_width(letter) == "W" else 1
        for letter in letters
    )


def _unknown(encoder: Any, letters: Collection[str]) -> set[str]:
    if not (tokenizer := getattr(encoder, "tokenizer", None)):  # an LSTM, which has a list of words
        scripts = set(map(_script, set().union(*encoder.embedding.words)))
        return {letter for letter in letters if _script(letter) not in scripts}

    def written_back(letter: str) -> str:
        tokens = tokenizer.encode(letter, add_special_tokens=False)
        return tokenizer.decode(getattr(tokens, "ids", tokens), skip_special_tokens=True)

    return {letter for letter in letters if not written_back(letter).strip()}


def _is_letter(character: str) -> bool:
    """Or a picture, such as an emoji."""
    return character.isalpha() or unicodedata.category(character) == "So"


def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0]
