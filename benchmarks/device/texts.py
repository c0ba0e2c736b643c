"""Random text, in which a word is one token to the tiny tokenizers."""

import random
import string

from latentext.align.embedalign.fit import Language
from latentext.data.readers.parallel import ParallelText


def sentences(count: int, words: int, seed: int = 0) -> list[str]:
    generator = random.Random(seed)
    return [" ".join(generator.choices(string.ascii_lowercase, k=words)) for _ in range(count)]


def wordy_sentences(count: int, words: int, vocabulary: int) -> list[str]:
    """For models that take their vocabulary from the text. Each word occurs, if there is room."""
    numbers = [f"w{place % vocabulary}" for place in range(count * words)]
    random.Random(0).shuffle(numbers)
    return [" ".join(numbers[start : start + words]) for start in range(0, len(numbers), words)]


def language(count: int, words: int, vocabulary: int) -> Language:
    pairs = [(text.split(), text.split()[::-1]) for text in wordy_sentences(count, words, vocabulary)]
    return Language(ParallelText.of(pairs), ParallelText.of(pairs[:4]))
