"""The public face of an aligner, trained here or opened from a folder."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from latentext.align.counts.aligner import CountAligner, fit_counts
from latentext.align.counts.folder import restore_counts, write_counts
from latentext.align.folder import USERS_TEXT, StoredCounts, holds_own_aligner, read_aligner
from latentext.align.links import Links, links_of
from latentext.align.settings import DIRECTIONS, NAMED_ALIGNERS, Direction
from latentext.data.build.pairs import unalignable
from latentext.data.readers.parallel import Pair, ParallelText, split_words
from latentext.errors import LatentextError
from latentext.runtime.cores import usable_cores
from latentext.storage.backbones import fetch
from latentext.storage.schema import suggestion

if TYPE_CHECKING:
    from collections.abc import Callable

    from latentext.align.embedalign.aligner import NeuralAligner
    from latentext.align.embedalign.folder import Selection

Sentence = str | Sequence[str]


def alignable_text(pairs: Iterable[Pair], unit: str = "pair") -> ParallelText:
    """A pair that cannot be aligned keeps its place, without words, and brings a warning."""
    skipped = defaultdict(list)

    def checked() -> Iterator[Pair]:
        for number, pair in enumerate(pairs, start=1):
            if reason := unalignable(pair):
                skipped[reason].append(number)
            yield ([], []) if reason else pair

    text = ParallelText.of(checked())
    for reason, numbers in skipped.items():
        more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
        warnings.warn(f"{unit} {', '.join(map(str, numbers[:5]))}{more}: {reason}, so no links", stacklevel=3)
    return text


class Aligner:
    def __init__(self, counts: CountAligner | None, lower_case: bool = True) -> None:
        """Use `latentext.train_aligner` or `latentext.load_aligner`."""
        self._counts, self._lower_case = counts, lower_case
        self._neural: Callable[[Selection], NeuralAligner] | None = None

    @classmethod
    def _train(
        cls,
        name: str,
        text: ParallelText,
        direction: Direction,
        lower_case: bool,
        threads: int | None,
        device: str,
    ) -> Self:
        if name not in NAMED_ALIGNERS:
            raise LatentextError(f"there is no aligner '{name}'; {suggestion(name, list(NAMED_ALIGNERS))}")
        if not len(text.source.tokens):
            raise LatentextError("no pair has words on both sides; give parallel text to train on")
        settings = NAMED_ALIGNERS[name]
        backbone = fetch(settings.similarity.model) if settings.similarity else None
        counts = fit_counts(settings, text, direction, threads or usable_cores())
        counts.backbone, counts.device = backbone, device
        return cls(counts, lower_case)

    @classmethod
    def _open(cls, place: Path, pair: str | None, threads: int | None, device: str) -> Self:
        folder, about, arrays = read_aligner(place.expanduser())
        if isinstance(about, StoredCounts):
            counts = restore_counts(folder, about, arrays)
            counts.threads, counts.device = threads or usable_cores(), device
            return cls(counts, about.lower_case)
        if pair is not None and pair not in about.pairs:
            raise LatentextError(f"{folder} was not trained on '{pair}'; {suggestion(pair, about.pairs)}")

        from latentext.align.embedalign.folder import restore_embedalign

        @cache
        def neural(selection: "Selection") -> "NeuralAligner":
            if selection == "aer" and pair is None and len(about.target_vocabularies) > 1:
                raise LatentextError(
                    f"{folder} knows several languages; name the pair: {' or '.join(about.pairs)}"
                )
            return restore_embedalign(folder, about, arrays, selection, device, pair)

        opened = cls(None)
        opened._neural = neural
        return opened

    def align(
        self, pairs: Iterable[tuple[Sentence, Sentence]], direction: Direction = "forward"
    ) -> list[list[tuple[int, int]]]:
        """For each pair, its (source position, target position) links, counted from 0."""
        if direction not in DIRECTIONS:
            raise LatentextError(
                f"there is no direction '{direction}'; {suggestion(direction, list(DIRECTIONS))}"
            )
        return self._links(alignable_text(word_pairs(pairs, self._lower_case)), direction).by_pair()

    def _links(self, text: ParallelText, direction: Direction) -> Links:
        model = self._neural("aer") if self._neural else self._counts
        assert model is not None
        return links_of(text, model.choose(text, direction), direction)

    def save(self, folder: str | os.PathLike[str]) -> None:
        if self._counts is None:
            raise LatentextError("an EmbedAlign model is saved already; copy its folder")
        place = Path(folder).expanduser()
        replaces = holds_own_aligner(place)
        write_counts(place, self._counts, USERS_TEXT, self._lower_case)
        if replaces:
            warnings.warn(f"replaced the aligner that was saved in {place} before", stacklevel=2)

    def substitutes(
        self, sentence: Sentence, position: int, candidates: Sequence[str] | None = None, by: str = "kl"
    ) -> list[tuple[str, float]]:
        """Candidates for the word at `position`, best first, each with its KL or cosine."""
        if self._neural is None:
            raise LatentextError("a count-based aligner has no word vectors; name an EmbedAlign model")

        from latentext.evaluation.words.substitution import ranked_substitutes

        model = self._neural("bound")
        return ranked_substitutes(
            model, model.source_vocabulary, _words(sentence, True), position, candidates, by
        )


def word_pairs(pairs: Iterable[tuple[Sentence, Sentence]], lower_case: bool) -> Iterator[Pair]:
    for number, pair in enumerate(pairs, start=1):
        if isinstance(pair, str) or len(pair) != 2:
            raise LatentextError(
                f"pair {number} is not a source and a target; give a list of (source, target)"
            )
        yield _words(pair[0], lower_case), _words(pair[1], lower_case)


def _words(sentence: Sentence, lower_case: bool) -> list[str]:
    words = split_words(sentence) if isinstance(sentence, str) else sentence
    return [word.lower() for word in words] if lower_case else list(words)
