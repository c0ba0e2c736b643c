"""What people align words for: projecting tags and labels, filtering pairs, and making a glossary."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from latentext.align.settings import AUTO, NAMED_ALIGNERS
from latentext.align.uses import filtering
from latentext.align.uses.labels import carry_labels
from latentext.align.uses.linked import FAINT, Linked, WordPair, words_in
from latentext.align.uses.tags import TaggedPair, has_markup
from latentext.align.uses.terms import Term, find_terms, function_words
from latentext.api.aligner import (
    Aligner,
    Sentence,
    require_folder,
    require_threshold,
    sentence_pairs,
    some_numbers,
    text_pairs,
)
from latentext.data.build.pairs import MAX_WORDS, is_alignable
from latentext.data.readers.bitext import Bitext
from latentext.data.readers.labelled import Label, checked_labels
from latentext.data.readers.parallel import ParallelText
from latentext.data.readers.segmenting import Words, plain_text, segment, spaced
from latentext.errors import LatentextError, warn_caller

Model = str | os.PathLike[str] | Aligner
"""An aligner, its folder, or the name of one to train on the text."""


def read_pairs(
    path: str | os.PathLike[str],
    target_path: str | os.PathLike[str] | None = None,
    *,
    columns: tuple[str, str] | None = None,
    encoding: str | None = None,
) -> list[tuple[str, str]]:
    """Sentences and their translations from lines, two files, TMX, XLIFF or a table.

    `columns` names the source's and the target's column, or their languages in TMX.
    """
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise LatentextError(f"columns is {columns!r:.40}; give two names, such as ('en', 'de')")
    bitext = Bitext(os.fspath(path), os.fspath(target_path) if target_path else None, columns, encoding)
    return [(source, target) for _, source, target in bitext.rows()]


def project(
    pairs: Iterable[tuple[str, str]], model: Model = AUTO, *, encoder: str | None = None, device: str = "auto"
) -> list[str]:
    """Each translation, with the inline tags and placeholders of its source."""
    given = list(text_pairs(pairs))
    escape = any(has_markup(source) for source, _ in given)
    tagged = [TaggedPair(*pair, f"segment {number}", escape) for number, pair in enumerate(given, start=1)]
    rows = [row for row, each in enumerate(tagged) if each.root.children]
    found = [each.translation for each in tagged]
    links = _linked([each.words() for each in tagged], rows, model, encoder, device)
    for row, linked in zip(rows, links, strict=True):
        found[row] = tagged[row].tagged(linked)
    _warn(
        [row for row in rows if tagged[row].emptied],
        "a tag is left empty, since nothing translates its words",
    )
    _warn([row for row in rows if tagged[row].crowded], "a placeholder may need a space beside it")
    return found


def project_labels(
    pairs: Iterable[tuple[Sentence, Sentence]],
    labels: Iterable[Sequence[Any]],
    model: Model = AUTO,
    *,
    encoder: str | None = None,
    device: str = "auto",
) -> list[list[Label]]:
    """For each pair, the source's `(start, end, label)` spans as they lie in the translation.

    They count characters in a string, and words in a list of words.
    """
    given, spans = list(sentence_pairs(pairs)), list(labels) if isinstance(labels, Iterable) else []
    if len(given) != len(spans):
        raise LatentextError(f"{len(given)} pairs have {len(spans)} lists of labels; give each pair one list")
    words = [(_split(source), _split(target)) for source, target in given]
    sources = []
    for number, ((source, _), (split, _), each) in enumerate(zip(given, words, spans, strict=True), start=1):
        checked = checked_labels(each, len(source), f"segment {number}")
        if not isinstance(source, str):
            checked = [
                Label(split.spans[start][0], split.spans[end - 1][1], name) for start, end, name in checked
            ]
        sources.append(checked)
    rows, found = [row for row, each in enumerate(sources) if each], list[list[Label]]([] for _ in given)
    for row, linked in zip(rows, _linked(words, rows, model, encoder, device), strict=True):
        for start, end, name in sorted(
            filter(None, carry_labels(linked, sources[row])), key=lambda each: each[:2]
        ):
            place = (start, end) if isinstance(given[row][1], str) else words_in(linked.target, start, end)
            found[row].append(Label(*place, name))
    _warn(
        [row for row in rows if len(found[row]) < len(sources[row])],
        "a label is left out, since nothing translates its words",
    )
    return found


def filter_pairs(
    pairs: Iterable[tuple[str, str]],
    model: Model = AUTO,
    *,
    cutoff: float | None = None,
    encoder: str | None = None,
    device: str = "auto",
) -> list[filtering.Verdict]:
    """For each pair, whether to `keep` it, the `reason` if not, and the `scores` of its two sides.

    `cutoff` is the score that both sides need. By default one is chosen for each side.
    """
    require_threshold(cutoff, "cut-off")
    given = list(text_pairs(pairs))
    words = [(segment(source), segment(target)) for source, target in given]
    lengths = ([len(side.words) for side in pair] for pair in words)
    faults = ["empty" if 0 in each else "too long" if max(each) > MAX_WORDS else None for each in lengths]
    rows = [row for row, pair in enumerate(words) if not (faults[row] or filtering.is_copy(pair))]
    translated, aligned = [words[row] for row in rows], set(rows)
    vocabulary = filtering.Vocabulary(translated)
    for row, (source, _) in enumerate(given):
        if not (faults[row] or row in aligned) and vocabulary.needs_translation(plain_text(source)):
            faults[row] = "untranslated"
    verdicts = [filtering.Verdict(not fault, fault, None) for fault in faults]
    if rows:
        translated += filtering.decoys(translated) if cutoff is None else []
        links = _linked(translated, range(len(translated)), model, encoder, device, filtering.DOUBT)
        judged, cutoffs = filtering.judge(np.array(list(map(filtering.measures, links))), len(rows), cutoff)
        print("cut-offs: {:g} for the source, {:g} for the translation".format(*cutoffs), file=sys.stderr)
        for row, verdict in zip(rows, judged, strict=True):
            verdicts[row] = verdict
    return verdicts


def glossary(
    pairs: Iterable[tuple[str, str]],
    model: Model = AUTO,
    *,
    max_words: int = 4,
    min_count: int = 2,
    encoder: str | None = None,
    device: str = "auto",
) -> list[Term]:
    """The source's terms of up to `max_words`, with each translation that they have `min_count` times."""
    if not all(isinstance(each, int) and each > 0 for each in (max_words, min_count)):
        raise LatentextError("give max_words and min_count as whole numbers above 0")
    given = [(plain_text(source), plain_text(target)) for source, target in text_pairs(pairs)]
    words = [(segment(source, markup=False), segment(target, markup=False)) for source, target in given]
    ignored = [function_words(pair[side] for pair in words) for side in (0, 1)]
    links = _linked(words, range(len(words)), model, encoder, device)
    return find_terms(given, links, ignored, max_words, min_count)


def _split(sentence: Sentence) -> Words:
    return segment(sentence, markup=False) if isinstance(sentence, str) else spaced(sentence)


def _linked(
    pairs: Sequence[WordPair],
    rows: Sequence[int],
    model: Model,
    encoder: str | None,
    device: str,
    doubt: float = 1.0,
) -> Iterator[Linked]:
    """The pairs in `rows`, aligned. A model that is trained here learns from all."""

    def text_of(rows: Iterable[int]) -> ParallelText:
        sides = ((row, (pairs[row][0].words, pairs[row][1].words)) for row in rows)
        return ParallelText.of(
            pair if is_alignable(pair, f"segment {row + 1}") else ([], []) for row, pair in sides
        )

    wanted = text_of(rows)
    if not (words := len(wanted.source.tokens) + len(wanted.target.tokens)):
        yield from (Linked(*pairs[row], np.zeros([len(side.words) for side in pairs[row]])) for row in rows)
        return
    if isinstance(model, str) and (model == AUTO or model in NAMED_ALIGNERS):
        short = [row for row, pair in enumerate(pairs) if max(len(side.words) for side in pair) <= MAX_WORDS]
        whole = wanted if len(rows) == len(pairs) else text_of(short)
        model = Aligner._train(model, whole, "union", True, None, device, encoder, to_align=words)
    elif encoder:
        raise LatentextError("a trained aligner keeps its encoder; leave the encoder out")
    elif not isinstance(model, Aligner):
        require_folder(model)
        model = Aligner._open(Path(model), None, None, device)
    for row, found in zip(rows, model._details(wanted, "union", FAINT, doubt), strict=True):
        confidences = np.zeros([len(side.words) for side in pairs[row]])
        if found.links:
            confidences[tuple(zip(*found.links, strict=True))] = found.confidences
        yield Linked(*pairs[row], confidences)


def _warn(rows: Sequence[int], problem: str) -> None:
    if rows:
        warn_caller(UserWarning(f"segment {some_numbers([row + 1 for row in rows])}: {problem}"))
