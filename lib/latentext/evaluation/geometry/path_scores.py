"""Smoothness and fluency of decoded paths, and their controls."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from latentext.metrics.fluency import Fluency
from latentext.metrics.mover import MoverDistance
from latentext.metrics.smoothness import path_scores
from latentext.storage.backbone_records import why_missing
from latentext.storage.backbones import Backbone, loading
from latentext.storage.files import read_record
from latentext.training.devices import choose_device


def open_distance(source: Path, static: bool, device: str) -> tuple[MoverDistance, str]:
    """From a word-vector file or a backbone's record, with its name for the table."""
    if static:
        from latentext.data.readers.word_vectors import load_word_vectors

        return MoverDistance.static(load_word_vectors(source)), f"static vectors of {source.name}"
    backbone = Backbone.read(source)
    return MoverDistance.contextual(backbone.folder(), choose_device(device)), backbone.name


def open_fluency(record: Path, device: str) -> tuple[Fluency | None, str]:
    """From an optional backbone's record, with its name for the table."""
    if why_missing(record):
        return None, f"empty, because {read_record(record)['name']} could not be had"
    backbone = Backbone.read(record)
    with loading(backbone) as folder:
        return Fluency(folder, choose_device(device)), backbone.name


def path_losses(paths: Sequence[Sequence[str]], fluency: Fluency | None) -> list[dict[str, list[float]]]:
    """Nats and tokens of each path's ends, and of its other distinct sentences."""
    if fluency is None:
        return [{} for _ in paths]
    fluency.losses([sentence for path in paths for sentence in path])  # in full batches
    found = []
    for path in paths:
        ends = [path[0], path[-1]]
        parts = {
            "end_losses": ends,
            "inner_losses": [text for text in dict.fromkeys(path) if text not in ends],
        }
        found.append({name: fluency.losses(texts).sum(axis=0).tolist() for name, texts in parts.items()})
    return found


def score_paths(paths: Sequence[Sequence[str]], distance: MoverDistance) -> list[dict[str, Any]]:
    distance.prepare(sentence for path in paths for sentence in path)
    return [asdict(path_scores(path, distance)) for path in paths]


def shuffled_paths(paths: Sequence[Sequence[str]]) -> list[list[str]]:
    """The control: each path keeps its ends, and takes each step between them from a different other path."""
    if len(paths) < 2:
        return []
    return [
        [
            path[0],
            *(
                paths[(row + 1 + step % (len(paths) - 1)) % len(paths)][step]
                for step in range(1, len(path) - 1)
            ),
            path[-1],
        ]
        for row, path in enumerate(paths)
    ]


def matched_paths(paths: Sequence[Sequence[str]]) -> list[list[str]]:
    """A stricter control, with as many sentences as each path and changing where it does.

    Each sentence that is not one of the path's ends gives way to one from another path.
    """
    matched = []
    for path, unrelated in zip(paths, shuffled_paths(paths), strict=False):
        stand_ins = {path[0]: path[0], path[-1]: path[-1]}
        matched.append([stand_ins.setdefault(*pair) for pair in zip(path, unrelated, strict=True)])
    return matched
