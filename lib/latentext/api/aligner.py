"""The public face of an aligner, trained here or opened from a folder."""

import os
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, TypeVar, get_args

from latentext.align import choosing
from latentext.align.counts.aligner import CountAligner, fit_counts
from latentext.align.counts.folder import restore_counts, write_counts
from latentext.align.folder import USERS_TEXT, StoredCounts, read_aligner, require_free
from latentext.align.links import Links, batches_of_pairs, links_of
from latentext.align.settings import (
    AUTO,
    DIRECTIONS,
    NAMED_ALIGNERS,
    Direction,
    SimilaritySettings,
    Symmetrization,
)
from latentext.align.symmetrize import POSITIONS, combine_lists
from latentext.data.build.pairs import is_alignable
from latentext.data.readers.ids import IdColumn
from latentext.data.readers.links import Alignment, Link
from latentext.data.readers.parallel import Pair, ParallelText, given_words, split_words
from latentext.data.readers.segmenting import PAIRS_CHECKED, Words, require_tokenised, segment
from latentext.data.readers.spacing import SpacingCheck
from latentext.errors import LatentextError
from latentext.runtime.cores import usable_cores
from latentext.storage.backbones import NotDownloaded, fetch
from latentext.storage.schema import suggestion

if TYPE_CHECKING:
    from collections.abc import Callable

    from latentext.align.embedalign.aligner import NeuralAligner
    from latentext.align.embedalign.folder import Selection

LEAST_TRANSLATION = 0.001
Sentence = str | Sequence[str]
_Side = TypeVar("_Side", bound=Sentence)


def alignable_text(pairs: Iterable[Pair], unit: str = "pair") -> ParallelText:
    """A pair with an empty side keeps its place, without words, and brings a warning."""
    empty = []

    def checked() -> Iterator[Pair]:
        for number, pair in enumerate(pairs, start=1):
            if is_alignable(pair, f"{unit} {number}"):
                yield pair
            else:
                empty.append(number)
                yield [], []

    text = ParallelText.of(checked())
    if empty:
        warnings.warn(f"{unit} {some_numbers(empty)}: an empty side, so no links", stacklevel=3)
    return text


def some_numbers(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:5])) + (f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else "")


def require_folder(model: str | os.PathLike[str], other_names: Sequence[str] = ()) -> None:
    """For a model that is no aligner's name, and may be a mistyped one."""
    if "/" not in str(model) and not Path(str(model)).exists():
        known = [AUTO, *NAMED_ALIGNERS, *other_names]
        raise LatentextError(f"the model '{model}' is not a folder; {suggestion(str(model), known)}")


def require_words(text: ParallelText) -> None:
    if not len(text.source.tokens):
        raise LatentextError("no pair has words on both sides; give parallel text to train on")


def require_threshold(threshold: float | None, name: str = "threshold") -> None:
    if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold < 1):
        raise LatentextError(f"the {name} is {threshold!r:.40}; give a number above 0 and below 1")


def _say(choice: str) -> None:
    print(f"model: {choice}", file=sys.stderr)


class Aligner:
    """Links words with their translations. `train_aligner` and `load_aligner` give one, which threads may
    share."""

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
        encoder: str | None = None,
        tune: int = 0,
        to_align: int | None = None,
    ) -> Self:
        """`to_align` is the number of words that will be aligned, if not all will be."""
        if name == AUTO:
            if encoder is None and not tune:
                return cls._choose(text, lower_case, threads, device, to_align)
            name = choosing.WITH_ENCODER
            _say(f"{name}, with the encoder's options as given")
        if name not in NAMED_ALIGNERS:
            raise LatentextError(f"there is no aligner '{name}'; {suggestion(name, [AUTO, *NAMED_ALIGNERS])}")
        settings = NAMED_ALIGNERS[name]
        if settings.iterations or tune:
            require_words(text)
        if encoder is not None or tune:
            if not settings.similarity:
                raise LatentextError(f"'{name}' uses no encoder; choose a model such as joint-hmm-labse")
            if not isinstance(tune, Integral) or isinstance(tune, bool) or tune < 0:
                raise LatentextError(f"tune is {tune!r:.40}; give a number of pairs, such as 1000")
            given = settings.similarity.model_dump() | {"tuning_pairs": tune}
            given |= {} if encoder is None else {"model": encoder}
            settings = settings.model_copy(update={"similarity": SimilaritySettings.parse(given, "encoder")})
        backbone = fetch(settings.similarity.model) if settings.similarity else None
        counts = fit_counts(
            settings, text.lower_cased() if lower_case else text, direction, threads or usable_cores()
        )
        counts.backbone, counts.device = backbone, device
        if tune:
            from latentext.align.counts.tuning import tune_encoder

            tune_encoder(counts, text, lower_case, 0, "tuning the encoder")
        return cls(counts, lower_case)

    @classmethod
    def _choose(
        cls, text: ParallelText, lower_case: bool, threads: int | None, device: str, words: int | None
    ) -> Self:
        """An encoder, unless it would take too long or does not know the languages."""
        require_words(text)
        words = len(text.source.tokens) + len(text.target.tokens) if words is None else words
        best, plain = choosing.WITH_ENCODER, choosing.WITHOUT_ENCODER
        if words > choosing.MOST_ENCODED_WORDS:
            _say(f"{plain}, since an encoder is slow on {words:,} words; --model {best} makes fewer errors")
            return cls._train(plain, text, "union", lower_case, threads, device)
        _say(f"{best}, the best for {words:,} words; --model {plain} is faster, but needs far more text")
        try:
            chosen = cls._train(best, text, "union", lower_case, threads, device)
        except NotDownloaded as error:
            raise LatentextError(
                f"{error.problem}; run this once with access to the Hub (1.9 GB), give a copy's folder "
                f"with --encoder, or use --model {plain}, which needs no download"
            ) from None
        counts = chosen._counts
        if counts and not choosing.understands(counts, text):
            _say(f"{plain} after all, since the encoder finds few translations in a sample of this text")
            chosen._counts = replace(counts, settings=NAMED_ALIGNERS[plain], backbone=None)
        return chosen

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
        self,
        pairs: Iterable[tuple[Sentence, Sentence]],
        direction: Direction | None = None,
        threshold: float | None = None,
        *,
        raw: bool = False,
    ) -> list[list[Link]]:
        """For each pair, its (source position, target position) links, counted from 0.

        `threshold` is the confidence that a link needs. A higher one trades recall for precision.
        `raw` text is split into words here. The direction is by default the one that suits the model.
        """
        batches = self._links(alignable_text(word_pairs(pairs, raw)), direction, threshold)
        return [links for _, batch in batches for links in batch.by_pair()]

    def details(
        self,
        pairs: Iterable[tuple[Sentence, Sentence]],
        direction: Direction | None = None,
        threshold: float | None = None,
        *,
        raw: bool = False,
    ) -> list[Alignment]:
        """As `align`, with each link's confidence and words, and each pair's score.

        For `raw` text, each link also has its words' character spans.
        """
        if not raw:
            return list(self._details(alignable_text(word_pairs(pairs)), direction, threshold))
        split = [(segment(source), segment(target)) for source, target in text_pairs(pairs)]
        text = alignable_text((source.words, target.words) for source, target in split)
        found = self._details(text, direction, threshold)
        return [with_spans(each, *sides) for each, sides in zip(found, split, strict=True)]

    def _details(
        self, text: ParallelText, direction: Direction | None, threshold: float | None, doubt: float = 1.0
    ) -> Iterator[Alignment]:
        for rows, batch in self._links(text, direction, threshold, True, doubt):
            columns = rows, batch.by_pair(), batch.confidences_by_pair(), batch.scores.round(4).tolist()
            for row, links, confidences, score in zip(*columns, strict=True):
                source, target = (side.words(row) for side in text)
                yield Alignment(links, confidences, [(source[i], target[j]) for i, j in links], score)

    def _links(
        self,
        text: ParallelText,
        direction: Direction | None,
        threshold: float | None,
        scored: bool = False,
        doubt: float = 1.0,
    ) -> Iterator[tuple[range, Links]]:
        if direction is None:
            direction = self._counts.settings.usual_direction if self._counts else "forward"
        if direction not in DIRECTIONS:
            raise LatentextError(
                f"there is no direction '{direction}'; {suggestion(direction, list(DIRECTIONS))}"
            )
        require_threshold(threshold)
        known = text.lower_cased() if self._lower_case else text
        if self._neural:
            choices = self._neural("aer").choose(known, direction, threshold)
        else:
            assert self._counts is not None
            both = scored and len(self._counts.ways) == 2  # a score needs both sides' words
            choices = self._counts.choose(
                known, "union" if both else direction, threshold, text, scored, doubt
            )
        return ((rows, links_of(text, choices, direction, rows)) for rows in batches_of_pairs(text))

    def translations(
        self, direction: Literal["forward", "reverse"] = "forward", least: float = LEAST_TRANSLATION
    ) -> dict[str, dict[str, float]]:
        """Each source word's translations, likeliest first, or in reverse each target word's."""
        table: dict[str, dict[str, float]] = {}
        for word, translation, probability in self._translations(direction, least):
            table.setdefault(word, {})[translation] = probability
        return table

    def _translations(
        self, direction: str, least: float = LEAST_TRANSLATION
    ) -> Iterator[tuple[str, str, float]]:
        if self._counts is None or not self._counts.settings.iterations:
            raise LatentextError("this aligner has no table of translations; use one such as joint-hmm")
        if direction not in self._counts.ways:
            raise LatentextError(f"there is no table for '{direction}'; choose forward or reverse")
        return self._counts.translations(direction, least)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write it to a folder. `overwrite` lets it replace an aligner that was saved there before."""
        if self._counts is None:
            raise LatentextError("an EmbedAlign model is saved already; copy its folder")
        place = Path(folder).expanduser()
        require_free(place, overwrite)
        write_counts(place, self._counts, USERS_TEXT, self._lower_case)

    def substitutes(
        self, sentence: Sentence, position: int, candidates: Sequence[str] | None = None, by: str = "kl"
    ) -> list[tuple[str, float]]:
        """Candidates for the word at `position`, best first, each with its KL or cosine."""
        if self._neural is None:
            raise LatentextError("a count-based aligner has no word vectors; name an EmbedAlign model")

        from latentext.evaluation.words.substitution import ranked_substitutes

        model = self._neural("bound")
        words = [word.lower() for word in _words(sentence, "the sentence")]
        return ranked_substitutes(model, model.source_vocabulary, words, position, candidates, by)


def symmetrize(
    forward: Iterable[Collection[Link]],
    reverse: Iterable[Collection[Link]],
    method: Symmetrization = "grow-diag-final-and",
) -> list[list[Link]]:
    """Combine two aligners' (source, target) links for the same pairs."""
    if method not in (methods := list(get_args(Symmetrization))):
        raise LatentextError(f"there is no method '{method}'; {suggestion(method, methods)}")
    first, second = list(forward), list(reverse)
    if len(first) != len(second):
        raise LatentextError(f"the lists have {len(first)} and {len(second)} pairs; make them equal")
    for link in (link for links in (*first, *second) for link in links):
        positions = link if isinstance(link, Collection) else ()
        if len(positions) != 2 or not all(
            isinstance(each, Integral) and 0 <= each < POSITIONS for each in positions
        ):
            raise LatentextError(
                f"{link!r:.40} is not a link; give each pair a list of (source, target) positions"
            )
    return combine_lists(first, second, method)


def with_spans(alignment: Alignment, source: Words, target: Words) -> Alignment:
    spans = [(source.spans[i], target.spans[j]) for i, j in alignment.links]
    return alignment._replace(spans=spans, tokens=(source.words, target.words))


def _numbered(pairs: Iterable[tuple[Sentence, Sentence]]) -> Iterator[tuple[int, tuple[Sentence, Sentence]]]:
    if isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise LatentextError("give a list of (source, target); `latentext.read_pairs` makes one from files")
    for number, pair in enumerate(pairs, start=1):
        if isinstance(pair, str | Mapping | Set) or not isinstance(pair, Collection) or len(pair) != 2:
            raise LatentextError(
                f"pair {number} is not a source and a target; give a list of (source, target)"
            )
        yield number, pair


def sentence_pairs(pairs: Iterable[tuple[Sentence, Sentence]]) -> Iterator[tuple[Sentence, Sentence]]:
    for number, pair in _numbered(pairs):
        source, target = (side if isinstance(side, str) else _words(side, f"pair {number}") for side in pair)
        yield _encodable(source, number), _encodable(target, number)


def text_pairs(pairs: Iterable[tuple[Sentence, Sentence]]) -> Iterator[tuple[str, str]]:
    for number, (source, target) in _numbered(pairs):
        if not (isinstance(source, str) and isinstance(target, str)):
            raise LatentextError(f"pair {number} is not two strings; give raw text as it was written")
        yield _encodable(source, number), _encodable(target, number)


def _encodable(sentence: _Side, number: int) -> _Side:
    """Text that was cut by its length in UTF-16 can end in half an emoji."""
    try:
        "".join(sentence).encode()
    except UnicodeError:
        raise LatentextError(f"pair {number} is not valid Unicode; repair or remove it") from None
    return sentence


def word_pairs(pairs: Iterable[tuple[Sentence, Sentence]], raw: bool = False) -> Iterator[Pair]:
    """A list of words is taken as it is. Unless it is `raw`, text must be tokenised."""
    if raw:
        yield from ((segment(source).words, segment(target).words) for source, target in text_pairs(pairs))
        return
    checks = SpacingCheck("pair", "source"), SpacingCheck("pair", "target")
    columns, number = (IdColumn("the sources"), IdColumn("the targets")), 0
    first: list[Pair] = []
    for number, pair in _numbered(pairs):
        words = [
            given_words(column, number, side) if isinstance(side, str) else _words(side, f"pair {number}")
            for column, side in zip(columns, pair, strict=True)
        ]
        for side, check in enumerate(checks):
            if isinstance(pair[side], str):
                check.add(number, words[side], words[1 - side])
        if number <= PAIRS_CHECKED:
            first.append((words[0], words[1]) if all(isinstance(side, str) for side in pair) else ([], []))
        yield words[0], words[1]
    for check in checks:
        check.finish(number)
    require_tokenised(first, "pair", "pass raw=True, or give lists of words")


def _words(sentence: Sentence, name: str) -> list[str]:
    if isinstance(sentence, str):
        return split_words(sentence.rstrip("\r\n"))
    words = list(sentence) if isinstance(sentence, Iterable) else [sentence]
    if not all(isinstance(word, str) for word in words):
        raise LatentextError(f"{name} has {sentence!r:.40}; give text or a list of words")
    return words
