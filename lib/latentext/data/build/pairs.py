"""Turn a parallel dataset or a user's files into a language pair's training text and gold links."""

import itertools
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from latentext.data.build.pair_settings import GoldSettings, PairSettings
from latentext.data.catalog.parallel import GOLD_SETS, LINKS_OUTSIDE, PARALLEL_CORPORA, GoldSplits
from latentext.data.readers.links import Annotation, LinkFile, read_links, require_equal_counts
from latentext.data.readers.parallel import (
    SEPARATOR,
    Pair,
    ParallelText,
    pair_line,
    read_known_pairs,
    read_pairs,
)
from latentext.data.store import DatasetFiles
from latentext.errors import LatentextError
from latentext.metrics.near_duplicates import nearly_repeated
from latentext.runtime.progress import progress
from latentext.storage.files import atomic_path, read_record, sha256, write_record, write_text

MAX_WORDS = 1000
"""On either side. An HMM's time grows with the cube of the length."""
LINES_AT_ONCE = 200_000
_SPLITS = ("train.txt", "validation.txt")


class Gold(NamedTuple):
    pairs: list[Pair]
    annotations: list[Annotation]


def unalignable(pair: Pair) -> str | None:
    if not (pair[0] and pair[1]):
        return "an empty side"
    return f"over {MAX_WORDS:,} words on a side" if max(map(len, pair)) > MAX_WORDS else None


def is_alignable(pair: Pair, where: str) -> bool:
    """A pair with an empty side has no links. One that is too long has some, so it cannot be passed over."""
    if (reason := unalignable(pair)) and all(pair):
        raise LatentextError(f"{where}: {reason}; split it into sentences, or remove it")
    return not reason


def build_pair(settings: PairSettings, sources: Sequence[Path], folder: Path, seed: int) -> str:
    """Write train.txt, validation.txt and pair.json. The text is never held whole."""
    if settings.dataset:
        corpus, files = PARALLEL_CORPORA[settings.dataset], DatasetFiles.read(sources[0])
        description, hashes, languages = files.source, files.hashes, corpus.tokenize
    else:
        description, languages = " and ".join(path.name for path in sources), settings.tokenize
        hashes = {path.name: sha256(path) for path in sources}

    def usable(dropped: Counter[str]) -> Iterator[Pair]:
        target = sources[1] if settings.target_path else None
        pairs = (
            corpus.pairs(files)
            if settings.dataset
            else read_pairs(sources[0], target, settings.encoding, False)
        )
        for pair in progress(pairs, f"reading {folder.name}", unit=" pairs"):
            marked = any(SEPARATOR in " ".join(side) for side in pair)
            if reason := f"'{SEPARATOR}' in the text" if marked else unalignable(pair):
                dropped[reason] += 1
            else:
                yield pair

    dropped = Counter[str]()
    total = sum(1 for _ in usable(dropped))
    if total < 2:
        raise LatentextError(f"{description}: {total} usable pairs are too few to train on; add more")
    held_out = max(1, min(settings.validation_size, total // 10))
    size = min(settings.train_size or total, total - held_out)
    drawn = random.Random(seed).sample(range(total), held_out + size)
    is_validation = dict.fromkeys(drawn, False) | dict.fromkeys(drawn[:held_out], True)

    chosen = (pair for row, pair in enumerate(usable(Counter())) if row in is_validation)
    validation: list[str] = []
    with atomic_path(folder / "train.txt") as path, path.open("w", encoding="utf-8", newline="") as train:
        for row, pair in zip(sorted(drawn), _tokenized(chosen, languages), strict=True):
            (validation.append if is_validation[row] else train.write)(pair_line(pair).lower())
    apart = _apart_from(folder / "train.txt", validation) or validation  # training needs some
    if repeats := len(validation) - len(apart):
        dropped["a near-duplicate in training"] = repeats
    write_text(folder / "validation.txt", "".join(apart))
    sample = f"{size:,} of {total:,} pairs" if size + held_out < total else f"{size:,} pairs"
    # Models' folders repeat the source, so it does not name a user's files.
    name = description if settings.dataset else folder.name
    record = {"source": f"{name}, {sample}", "dataset": settings.dataset, "train_pairs": size}
    write_record(folder / "pair.json", record | {"dropped": dropped, "seed": seed, "hashes": hashes})
    reasons = ", ".join(f"{count:,} with {reason}" for reason, count in dropped.items())
    return f"{record['source']}; dropped: {reasons or 'none'}"


def _apart_from(train: Path, validation: list[str]) -> list[str]:
    with train.open(encoding="utf-8", newline="\n") as lines:
        while part := list(itertools.islice(lines, LINES_AT_ONCE)):
            validation = list(itertools.compress(validation, ~nearly_repeated(validation, part)[0]))
    return validation


def _tokenized(pairs: Iterable[Pair], languages: tuple[str, str] | None) -> Iterable[Pair]:
    if languages is None:
        return pairs
    from sacremoses import MosesTokenizer

    first, second = (MosesTokenizer(language) for language in languages)
    return (
        (first.tokenize(" ".join(source), escape=False), second.tokenize(" ".join(target), escape=False))
        for source, target in pairs
    )


def build_gold(settings: GoldSettings, sources: Sequence[Path], record: Path) -> None:
    """`sources` are the dataset's record, or the user's text files and then the links."""
    if settings.dataset:
        files = DatasetFiles.read(sources[0])
        description, splits = files.source, GOLD_SETS[settings.dataset](files)
    else:
        description, splits = sources[-1].name, _own_gold(settings, sources)
    stored = {}
    for split, (pairs, links) in splits.items():
        require_equal_counts([(f"the text of {description}", len(pairs)), (links.path, len(links.sentences))])
        outside = links.out_of_range((len(source), len(target)) for source, target in pairs)
        if len(outside) > LINKS_OUTSIDE.get(settings.dataset or "", 0):
            raise LatentextError(
                f"{outside[0]} ({len(outside):,} such); check 'base' and 'reverse', or correct the link"
            )
        stored[split] = [
            [*map(" ".join, pair), sorted(gold.sure), sorted(gold.possible)]
            for pair, gold in zip(pairs, links.annotations(), strict=True)
        ]
    write_record(record, {"source": description, "dataset": settings.dataset, "splits": stored})


def _own_gold(settings: GoldSettings, sources: Sequence[Path]) -> GoldSplits:
    pairs = list(read_pairs(sources[0], sources[1] if settings.target_path else None, settings.encoding))
    pairs = list(itertools.dropwhile(lambda pair: not any(pair), reversed(pairs)))[::-1]
    layout = settings.format, settings.base, settings.reverse
    links = read_links(sources[-1], *layout, len(pairs), settings.links_encoding, "`links_encoding`")
    require_equal_counts([(sources[0], len(pairs)), (sources[-1], len(links.sentences))])
    for number, pair in enumerate(pairs, start=1):
        if reason := unalignable(pair):
            raise LatentextError(f"{sources[0]}, line {number}: {reason}; remove the pair and its links")
    if (cut := settings.validation_size) >= len(pairs):
        raise LatentextError(
            f"{sources[0]}: its {len(pairs):,} pairs leave none to score; lower validation_size"
        )
    parts = {"validation": slice(cut), "test": slice(cut, None)}
    return {name: (pairs[part], LinkFile(links.path, links.sentences[part])) for name, part in parts.items()}


def read_splits(folder: Path) -> tuple[ParallelText, ParallelText]:
    """A pair's training and validation text."""
    train, validation = (ParallelText.of(read_known_pairs(folder / name)) for name in _SPLITS)
    return train, validation


def whole_text(folder: Path, gold: Path | None) -> ParallelText:
    """All of a pair's text, and last its gold pairs'. Count-based aligners learn from what they align."""
    extra = [split.pairs for split in read_gold(gold).values()] if gold else []
    return ParallelText.of(itertools.chain(*(read_known_pairs(folder / name) for name in _SPLITS), *extra))


def read_gold(record: Path) -> dict[str, Gold]:
    """The splits that have pairs: "test", and perhaps "validation"."""
    return {
        split: Gold(
            [(source.split(" "), target.split(" ")) for source, target, _, _ in rows],
            [Annotation(*(frozenset(map(tuple, links)) for links in row[2:])) for row in rows],
        )
        for split, rows in read_record(record)["splits"].items()
        if rows
    }
