"""Smoothness of decoded paths, and of their control."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from latentext.metrics.mover import MoverDistance
from latentext.metrics.smoothness import path_scores
from latentext.storage.backbones import Backbone
from latentext.training.devices import choose_device


def open_distance(source: Path, static: bool, device: str) -> tuple[MoverDistance, str]:
    """From a word-vector file or a backbone's record, with its name for the table."""
    if static:
        from latentext.data.readers.word_vectors import load_word_vectors

        return MoverDistance.static(load_word_vectors(source)), f"static vectors of {source.name}"
    backbone = Backbone.read(source)
    return MoverDistance.contextual(backbone.folder(), choose_device(device)), backbone.name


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
