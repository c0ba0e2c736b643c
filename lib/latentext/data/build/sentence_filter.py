"""Which sentences a corpus keeps: those within its lengths, once each."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from latentext.data.catalog.corpora import Dropped
from latentext.data.readers.sentences import clean, read_items
from latentext.data.settings import CorpusSettings
from latentext.metrics.words import split_words


class SentenceFilter:
    """Cleans sentences, and counts in `dropped` those it leaves out. Keeps a short hash of each."""

    def __init__(self, settings: CorpusSettings) -> None:
        self.settings = settings
        self.dropped: Counter[str] = Counter()
        self._seen: set[bytes] = set()

    def __call__(self, texts: Iterable[str | Dropped]) -> Iterator[str]:
        for text in texts:
            if isinstance(text, Dropped):
                self.dropped[text.reason] += 1
            elif reason := self._fault(sentence := clean(text)):
                self.dropped[reason] += 1
            else:
                yield sentence

    def _fault(self, sentence: str) -> str | None:
        words = len(split_words(sentence))
        if not sentence:
            return "blank"
        if words < self.settings.min_words:
            return f"under {self.settings.min_words} words"
        if words > self.settings.max_words:
            return f"over {self.settings.max_words} words"
        key = hashlib.blake2b(sentence.casefold().replace(" ", "").encode(), digest_size=12).digest()
        if key in self._seen:
            return "duplicate"
        self._seen.add(key)
        return None


def read_sentences(path: Path | str, settings: CorpusSettings) -> tuple[Iterator[str], Counter[str]]:
    """The sentences that a corpus gets from the file, and drop counts that fill as they are read."""
    keep = SentenceFilter(settings)
    return keep(text for _, text in read_items(path, settings)), keep.dropped
