"""Terms of one or several words, and the translations that their links point to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latentext.align.uses.linked import Linked, is_mark
from latentext.data.readers.segmenting import Span, Words

SURE = 0.4
LEAST_SHARE = 0.1
"""Of a term's occurrences. A rarer translation is most often a wrong link."""
_ALSO_ENGLISH = "can will may might must shall also just ll re ve don doesn isn"
"""Its list lacks the modal verbs, and has contractions whole."""
Key = tuple[str, ...]


class _Occurrence(NamedTuple):
    row: int
    spelling: tuple[str, str]


class Term(NamedTuple):
    term: str
    translation: str
    count: int  # type: ignore[assignment]
    """How often the term has this translation."""
    term_count: int
    """How often the term occurs."""
    example: str
    example_translation: str


def function_words(sentences: Iterable[Words]) -> set[str]:
    """The list of the language that fits the text best, if one does."""
    import stopwords

    counts = Counter(word.casefold() for each in sentences for word in each.words if word.isalpha())
    lists = [set(stopwords.get_stopwords(language)) for language in stopwords.AVAILABLE_LANGUAGES]
    best = max(lists, key=lambda words: sum(counts[word] for word in words))
    best.update(_ALSO_ENGLISH.split() if "the" in best else ())
    return best if sum(counts[word] for word in best) > counts.total() / 10 else set()


def find_terms(
    sentences: Sequence[tuple[str, str]],
    links: Iterable[Linked],
    ignored: Sequence[Collection[str]],
    max_words: int,
    min_count: int,
) -> list[Term]:
    """Commonest first. `ignored` has each side's function words, with which no term starts or ends."""
    totals, found = Counter[Key](), defaultdict[tuple[Key, Key], list[_Occurrence]](list)
    for row, linked in enumerate(links):
        sources, targets = map(_content_words, (linked.source, linked.target), ignored)
        sure = (linked.confidences >= SURE) & sources[:, None] & targets
        for span in _candidates(linked.source, sources, max_words):
            totals[key := _key(linked.source, span)] += 1
            if other := _translation(linked.target.words, targets, sure, span):
                spelling = (
                    _text(sentences[row][0], linked.source, span),
                    _text(sentences[row][1], linked.target, other),
                )
                found[key, _key(linked.target, other)].append(_Occurrence(row, spelling))
    common = [
        (key, each)
        for (key, _), each in found.items()
        if len(each) >= max(min_count, LEAST_SHARE * totals[key])
    ]
    # "Service Lightning" is no term if it is only ever a part of "Field Service Lightning".
    parts = {
        part
        for key, _ in common
        for part in (key[1:], key[:-1])
        if len(part) > 1 and totals[part] == totals[key]
    }
    terms = []
    for key, occurrences in common:
        if key not in parts:
            ((spelling, _),) = Counter(each.spelling for each in occurrences).most_common(1)
            # The shortest that shows the term among other words.
            examples = [sentences[each.row] for each in occurrences]
            example = min(examples, key=lambda pair: (len(pair[0]) < len(spelling[0]) + 15, len(pair[0])))
            terms.append(Term(*spelling, len(occurrences), totals[key], *example))
    return sorted(terms, key=lambda each: (-each.term_count, each.term.casefold(), -each.count))


def _key(side: Words, span: Span) -> Key:
    return tuple(word.casefold() for word in side.words[slice(*span)])


def _text(sentence: str, side: Words, span: Span) -> str:
    return sentence[side.spans[span[0]][0] : side.spans[span[1] - 1][1]]


def _hyphens(side: Words) -> set[int]:
    """The places of those that join two words, unlike a dash."""
    return {
        place
        for place in range(1, len(side.words) - 1)
        if side.words[place] == "-" and side.spans[place + 1][0] - side.spans[place - 1][1] == 1
    }


def _content_words(side: Words, ignored: Collection[str]) -> np.ndarray:
    """A function word or a lone small letter counts only beside a hyphen, as in sign-in and e-mail."""
    joined = {place + step for place in _hyphens(side) for step in (-1, 1)}
    return np.array(
        [
            word[0].isalpha()
            and (
                place in joined or (word.casefold() not in ignored and (len(word) > 1 or not word.islower()))
            )
            for place, word in enumerate(side.words)
        ],
        bool,
    )


def _candidates(side: Words, content: np.ndarray, max_words: int) -> Iterator[Span]:
    """Runs of content words. None starts or ends inside a hyphenated word."""
    hyphens = _hyphens(side)
    for start in np.flatnonzero(content).tolist():
        size = 0
        for place in range(start, len(content)):
            size += content[place]
            if start - 1 in hyphens or size > max_words or not (content[place] or place in hyphens):
                break
            if content[place] and place + 1 not in hyphens:
                yield start, place + 1


def _translation(words: Sequence[str], content: np.ndarray, sure: np.ndarray, span: Span) -> Span | None:
    """The target words that are linked to the span's words, and to no others (Och and Ney, 2004)."""
    inside = sure[slice(*span)]
    places = np.flatnonzero(inside.any(axis=0))
    if not (len(places) and inside[0].any() and inside[-1].any()):
        return None
    start, end = int(places[0]), int(places[-1]) + 1
    is_whole = content[start:end].sum() == len(places) and sure[:, start:end].sum() == inside.sum()
    return (
        (start, end)
        if is_whole and all(not is_mark(word) or word in "-'’" for word in words[start:end])
        else None
    )
