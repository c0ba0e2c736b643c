"""Turn a dataset or a user's file into train, validation and test splits."""

import random
from collections import Counter
from pathlib import Path

from latentext.data.build.holding_out import hold_out
from latentext.data.build.sentence_filter import SentenceFilter
from latentext.data.catalog.corpora import CORPORA
from latentext.data.readers.sentences import read_items
from latentext.data.settings import CorpusSettings
from latentext.data.store import DatasetFiles
from latentext.errors import LatentextError
from latentext.metrics.words import split_words
from latentext.runtime.progress import progress
from latentext.storage.files import atomic_path, sha256, write_record

DEFAULT_HELD_OUT = 1000


def read_split(path: Path) -> list[str]:
    """The sentences are in random order, so the first N are a random sample."""
    with Path(path).open(encoding="utf-8") as lines:
        return [line.removesuffix("\n") for line in lines]


def configured_file(key: str, written: str, workflow_folder: Path) -> Path:
    """A file that the config names: in the working directory, or else beside the workflow."""
    path = Path(written).expanduser()
    for candidate in (path, workflow_folder / path):
        if candidate.is_file():
            return candidate
    problem = "is a folder" if path.is_dir() else "does not exist"
    raise LatentextError(f"config: {key}: {path.absolute()} {problem}; name a file")


def build_corpus(settings: CorpusSettings, source: Path, folder: Path) -> dict[str, int]:
    """Write the splits and corpus.json. `source` is the user's file, or the dataset's record."""
    keep = SentenceFilter(settings)
    own_test = None
    if settings.dataset:
        corpus, files = CORPORA[settings.dataset], DatasetFiles.read(source)
        description, partial, hashes = files.source, files.partial, files.hashes
        if corpus.test_sentences:
            # Read first, so that a sentence in both lists leaves the training one.
            own_test = list(keep(corpus.test_sentences(files)))
        texts = corpus.sentences(files)
    else:
        description, partial, hashes = source.name, False, {source.name: sha256(source)}
        texts = (text for _, text in read_items(source, settings))
    sentences = list(keep(progress(texts, f"reading {folder.name}", unit=" lines")))
    splits = split_sentences(sentences, own_test, settings, keep.dropped, settings.dataset or str(source))

    for part, lines in splits.items():
        with (
            atomic_path(folder / f"{part}.txt") as path,
            path.open("w", encoding="utf-8", newline="") as file,
        ):
            file.writelines(f"{line}\n" for line in lines)
    sizes = {part: len(lines) for part, lines in splits.items()}
    words = sum(len(split_words(line)) for lines in splits.values() for line in lines)
    record = {
        "source": description + _length_note(settings, keep.dropped),
        "dataset": settings.dataset,
        "partial": partial,
        "sentences": sum(sizes.values()),
        "sizes": sizes,
        "mean_words": round(words / sum(sizes.values()), 4),
        "dropped": dict(sorted(keep.dropped.items())),
        "seed": settings.seed,
        "hashes": hashes,
    }
    write_record(folder / "corpus.json", record)
    return sizes


def split_sentences(
    train: list[str], test: list[str] | None, settings: CorpusSettings, dropped: Counter[str], label: str
) -> dict[str, list[str]]:
    """A published `test` list is kept. The splits that are made here share no near-duplicates."""
    generator = random.Random(settings.seed)
    generator.shuffle(train)
    usual = max(1, min(DEFAULT_HELD_OUT, len(train) // 10))
    validation_size = settings.validation_size or usual
    test_size = (settings.test_size or usual) if test is None else 0
    if len(train) <= validation_size + test_size or test == []:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.items()) or "none"
        raise LatentextError(
            f"{label}: {len(train):,} usable sentences (dropped: {reasons}) are too few to hold out "
            f"{validation_size + test_size:,} and train; add sentences, or change validation_size, "
            "test_size, min_words or max_words"
        )
    drawn, validation, rest = hold_out(train, [test_size, validation_size])
    if lost := len(train) - len(drawn) - len(validation) - len(rest):
        dropped["nearly repeating a held-out sentence"] = lost
    asked = {"test_size": (test_size, drawn), "validation_size": (validation_size, validation)}
    for key, (size, found) in asked.items():
        if getattr(settings, key) and len(found) < size:
            raise LatentextError(
                f"{label}: so many sentences nearly repeat each other that only {len(found):,} of {size:,} "
                f"can be held out apart from training; lower or remove {key}"
            )
    if test is None:
        test = drawn
    else:
        generator.shuffle(test)
        if settings.test_size and settings.test_size < len(test):
            dropped["beyond test_size"] = len(test) - settings.test_size
            test = test[: settings.test_size]
    return {"train": rest, "validation": validation, "test": test}


def _length_note(settings: CorpusSettings, dropped: Counter[str]) -> str:
    if not any(reason.endswith(" words") for reason in dropped):
        return ""
    if settings.min_words == 1:
        return f", up to {settings.max_words} words"
    return f", {settings.min_words} to {settings.max_words} words"
