"""The files that a table's or a group's name stands for."""

from collections.abc import Collection, Iterable
from pathlib import Path

from latentext.errors import LatentextError
from latentext.experiment.config import GROUPS, TABLES, Config
from latentext.experiment.paths import Paths
from latentext.experiment.word_files import WordFiles

EXAMPLE_TABLES = ["table5", "table7", "table10", "table11", "table12"]


def files(words: WordFiles, names: Iterable[str]) -> list[str]:
    found = []
    for name in names:
        if name in GROUPS:
            found += files(words, _members(words, name))
        else:
            found += words.paths.table(name) if name in TABLES else [words.paths.result(name)]
    return list(dict.fromkeys(found))


def _members(words: WordFiles, group: str) -> list[str]:
    config = words.paths.config
    if group == "embedalign":
        tables = [name for name in ("aer", "lexsub", "senteval") if words.scores(name)]
        pairs = [pair for pair in config.embedalign.gold_pairs if not words.lacking_dataset(pair, pair)]
        figures = [f"alignments/{pair}.png" for pair in pairs if "aer" in tables]
        return [
            f"embedalign/{name}"
            for name in tables + ["ablation"] * bool(config.embedalign.ablation) + figures
        ]
    compared = (
        ["lexsub", "senteval", "sts", "probing", "layers.png"] if config.embedalign.representations else []
    )
    maps = [f"maps/{corpus}.{suffix}" for corpus in config.corpora for suffix in ("png", "csv")]
    return {
        "reconstruction": ["table2", "bleu-by-kl.png", "validation-loss.png"],
        "sentence_spaces": ["table3", "table4", "transfer"],
        "geometry": ["table6", *EXAMPLE_TABLES, *maps],
        "definitions": ["table8", "table9"],
        "representations": [f"embedalign/{name}" for name in compared],
        "everything": ["table1", "disentanglement", "control", *(each for each in GROUPS if each != group)],
    }[group]


def named_in(paths: Paths, words: Collection[str]) -> list[str]:
    """The tables and groups among the words of a command."""
    return [name for name in (*GROUPS, *TABLES) if not {name, *paths.table(name)}.isdisjoint(words)]


def of_other_seeds(config: Config) -> list[str]:
    """The records of the tables in the folders of `report.other_seeds`."""
    folders = [Path(folder).expanduser() for folder in config.report.other_seeds]
    for folder in folders:
        if not folder.is_dir() or folder.resolve() == Path(config.results_dir).resolve():
            raise LatentextError(
                f"config: report.other_seeds: '{folder}' is not another run's results folder; build it first"
            )
    return [str(file) for folder in folders for name in TABLES if (file := folder / f"{name}.json").is_file()]
