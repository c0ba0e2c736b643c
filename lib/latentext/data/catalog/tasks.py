"""Reads the built-in tasks from their datasets' own formats. Text is not tokenised here."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

from latentext.data.catalog import sentence_tasks as declared
from latentext.data.readers.lines import read_lines
from latentext.data.store import DatasetFiles
from latentext.data.tasks import SPLITS, Example, Splits, Task, split_without_leaks
from latentext.errors import LatentextError

SIMILARITY_TASKS = {"STS-B": "stsb", "SICK-R": "sick", **{name: name.lower() for name in declared.STS_YEARS}}
TRANSFER_TASKS = {
    **{name: name.lower() for name in (*declared.TWO_FILE_TASKS, "SST", "TREC", "MRPC")},
    **{"SICK-E": "sick", "SICK-R": "sick", "STS14": "sts14"},
}
"""Both map a task to its dataset."""
ENTAILMENT_CLASSES = {"CONTRADICTION": "0", "NEUTRAL": "1", "ENTAILMENT": "2"}  # in SentEval's order
PROBE_SPLITS = {"tr": "train", "va": "validation", "te": "test"}


def similarity_task(name: str, files: DatasetFiles) -> Task:
    if name == "STS-B":
        test = _read(files.path("sts-test.csv"), lambda cells: _scored(cells[5], cells[6], cells[4]))
    elif name == "SICK-R":
        test = _read(files.path(declared.SICK_FILES["test"]), _sick_relatedness, header=True)
    else:
        test = _sts_year(declared.STS_YEARS[name], files)
    return Task(name, "similarity", {"test": test}, files.source)


def transfer_task(name: str, files: DatasetFiles) -> Task:
    if name in declared.STS_YEARS:
        return similarity_task(name, files)
    if name in declared.TWO_FILE_TASKS:
        # Blank lines stay, as in SentEval: leaving them out would change every fold.
        examples = [
            Example((_spaced(line),), label)
            for file, label in zip(declared.TWO_FILE_TASKS[name], "10", strict=True)
            for _, line in read_lines(files.path(file), "latin-1")
        ]
        return Task(name, "classification", {"train": examples}, files.source)
    names, parse = {
        "SST": (declared.SST_FILES, _sentence_then_label),
        "TREC": (declared.TREC_FILES, _trec),
        "MRPC": (declared.MRPC_FILES, _mrpc),
        "SICK-E": (declared.SICK_FILES, _sick_entailment),
        "SICK-R": (declared.SICK_FILES, _sick_relatedness),
    }[name]
    header, encoding = name not in ("SST", "TREC"), "latin-1" if name == "TREC" else None
    splits = {split: _read(files.path(file), parse, header, encoding) for split, file in names.items()}
    return Task(name, "relatedness" if name == "SICK-R" else "classification", splits, files.source)


def probing_task(name: str, files: DatasetFiles, seed: int) -> Task:
    stem = declared.PROBES[name]
    paths = files.paths(f"{stem}/*.txt" if files.name == "xprobe" else f"{stem}.txt")
    if not paths:
        return Task(name, "classification", {}, files.source, [f"not run: the data have no {stem}"])
    if files.name == "xprobe":
        validation, test = (
            _read(files.path(f"{stem}/{part}.txt"), _sentence_then_label) for part in ("va", "te")
        )
        made, note = split_without_leaks(validation, test, seed)
        return Task(name, "classification", made, files.source, [note])
    splits: Splits = {split: [] for split in SPLITS}
    for example in _read(paths[0], _probe):
        splits[example.subset].append(example._replace(subset=""))
    for split, examples in splits.items():
        if not examples:
            raise LatentextError(f"{paths[0]} has no {split} examples; get a complete copy")
    return Task(name, "classification", splits, files.source)


def _sts_year(year: declared.StsYear, files: DatasetFiles) -> list[Example]:
    subsets = [each for each in year.subsets.split() if set(year.files(each)) <= files.files.keys()]
    # With no whole subset in a partial copy, asking for the first one names the missing file.
    return [example for each in subsets or year.subsets.split() for example in _sts_subset(year, each, files)]


def _sts_subset(year: declared.StsYear, subset: str, files: DatasetFiles) -> Iterator[Example]:
    pairs_path, scores_path = map(files.path, year.files(subset))
    pairs, scores = list(read_lines(pairs_path)), list(read_lines(scores_path))
    if not pairs or len(pairs) != len(scores):
        raise LatentextError(
            f"{pairs_path} has {len(pairs)} lines and {scores_path.name} has {len(scores)}; restore both"
        )
    for (number, pair), (_, score) in zip(pairs, scores, strict=True):
        if score.strip():
            try:
                first, second = pair.split("\t")[:2]
                yield _scored(first, second, score)._replace(subset=subset)
            except ValueError:
                raise LatentextError(
                    f"{pairs_path}, line {number}: expected two sentences, and a score in "
                    f"{scores_path.name}; restore both files"
                ) from None


def _read(
    path: Path, parse: Callable[[list[str]], Example], header: bool = False, encoding: str | None = None
) -> list[Example]:
    """Cells are split at tabs, with no quoting: these files hold unbalanced quotes."""
    examples = []
    for number, line in read_lines(path, encoding):
        if line.strip() and not (header and number == 1):
            try:
                examples.append(parse(line.split("\t")))
            except (ValueError, LookupError):
                raise LatentextError(
                    f"{path}, line {number}: not in this dataset's format; restore the file"
                ) from None
    if not examples:
        raise LatentextError(f"{path} holds no examples; restore the file")
    return examples


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _scored(first: str, second: str, score: str) -> Example:
    if not math.isfinite(float(score)):
        raise ValueError(score)
    return Example((_spaced(first), _spaced(second)), float(score))


def _sentence_then_label(cells: list[str]) -> Example:
    sentence, label = cells
    return Example((_spaced(sentence),), label.strip())


def _probe(cells: list[str]) -> Example:
    split, label, *_, sentence = cells
    return Example((_spaced(sentence),), label, PROBE_SPLITS[split])


def _trec(cells: list[str]) -> Example:
    label, question = " ".join(cells).split(" ", 1)
    # SentEval's script removes these from the official files.
    return Example((_spaced(question.replace("`", "").replace("'", "")),), label[: label.index(":")])


def _mrpc(cells: list[str]) -> Example:
    return Example((_spaced(cells[3]), _spaced(cells[4])), str(int(cells[0])))


def _sick_relatedness(cells: list[str]) -> Example:
    return _scored(cells[1], cells[2], cells[3])


def _sick_entailment(cells: list[str]) -> Example:
    return Example((_spaced(cells[1]), _spaced(cells[2])), ENTAILMENT_CLASSES[cells[4].strip()])
