"""What each tab of the explorer computes from its fields. Each answer starts by naming its inputs."""

import math
from typing import NamedTuple

import numpy as np

from latentext.api.series import usual_radius
from latentext.cli.explorer.drawing import labelled, marked_edits, note, sentence_map, sentence_table
from latentext.cli.explorer.models import OfferedModels
from latentext.data.readers.sentences import clean
from latentext.errors import LatentextError
from latentext.report.figures.projection import flatten

STEPS = 10
NEIGHBOURS = 8
NO_MODEL = "nothing"


class Answers(NamedTuple):
    offered: OfferedModels

    def path(self, first: str, second: str, source: str, target: str, shape: str) -> list[str]:
        """A view for each position of the slider."""
        source, target = _filled(source, target)
        paths = {
            label: self.offered.model(name).interpolate(
                source, target, steps=STEPS, spherical=shape == "spherical"
            )
            for label, name in self._chosen(first, second).items()
        }
        positions = [f"{step / STEPS:.1f}" for step in range(STEPS + 1)]
        return [
            note(f"The {shape} path from “{source}” to “{target}”.", "inputs")
            + labelled({f"{label}, at {position}": path[step] for label, path in paths.items()})
            + sentence_table(positions, paths, step)
            for step, position in enumerate(positions)
        ]

    def edit(self, first: str, second: str, source: str, toward: str, away: str, amount: float) -> str:
        (source,), sides = (
            _filled(source),
            [list(filter(clean, side.splitlines())) for side in (toward, away)],
        )
        if not all(sides):
            raise LatentextError("both boxes need examples; type at least one sentence in each")
        edits = {
            label: self.offered.model(name).edit(source, *sides, amount=amount, details=True)
            for label, name in self._chosen(first, second).items()
        }
        like, unlike = (f"“{side[0]}”" + f" and {len(side) - 1} more" * (len(side) > 1) for side in sides)
        about = f"“{source}”, moved by {amount:g} toward {like}, away from {unlike}."
        return note(about, "inputs") + marked_edits(edits)

    def neighbours(self, first: str, second: str, source: str, radius: str, dimension: str, seed: str) -> str:
        (source,), found = _filled(source), {}
        reach = _number(radius, "the radius is a number of 0 or more, such as 10; empty is automatic")
        swept = _whole(dimension, "the dimension is a whole number from 0; empty resamples them all")
        draws = _whole(seed, "the seed is a whole number of 0 or more, such as 1") or 0
        for label, name in self._chosen(first, second).items():
            model = self.offered.model(name)
            used = usual_radius(model._autoencoder, swept) if reach is None else reach
            found[f"{label}, radius {used:.3g}"] = model.traverse(
                source, count=NEIGHBOURS, radius=used, dimension=swept, seed=draws
            )
        how = f"with seed {draws}" if swept is None else f"along dimension {swept}"
        rows = [str(row + 1) for row in range(NEIGHBOURS)]
        return note(f"Around “{source}”, {how}.", "inputs") + sentence_table(rows, found)

    def map(self, first: str, second: str, source: str, target: str) -> str:
        own = _filled(source, target)
        parts = [note(f"1 is “{own[0]}”. 2 is “{own[1]}”.", "inputs")]
        for label, name in self._chosen(first, second).items():
            sentences, vectors = self.offered.background(name)
            points = flatten(np.concatenate([vectors, self.offered.model(name).encode(own)]))
            parts.append(sentence_map(label, [*sentences, *own], points, len(own)))
        return "".join(parts)

    def definition(self, flow: str, word: str) -> str:
        return labelled({f"“{word}”, by {self.offered.label(flow)}": self.offered.flow(flow).define(word)})

    def words(self, flow: str, definition: str) -> str:
        if not clean(definition):
            raise LatentextError("the definition is blank; type some words")
        words, cosines = zip(*self.offered.flow(flow).lookup(definition), strict=True)
        table = sentence_table([f"{cosine:.2f}" for cosine in cosines], {"Word": list(words)})
        return note(f"For “{definition}”, by {self.offered.label(flow)}.", "inputs") + table

    def _chosen(self, first: str, second: str) -> dict[str, str]:
        return {self.offered.label(name): name for name in (first, second) if name != NO_MODEL}


def _filled(*sentences: str) -> list[str]:
    for place, sentence in zip(("first", "second"), sentences, strict=False):
        if not clean(sentence):
            raise LatentextError(f"the {place} sentence is blank; type some words")
    return list(map(clean, sentences))


def _number(typed: str | None, rule: str) -> float | None:
    if not (typed or "").strip():
        return None
    try:
        if 0 <= (number := float(str(typed))) < math.inf:
            return number
    except ValueError:
        pass
    raise LatentextError(rule)


def _whole(typed: str | None, rule: str) -> int | None:
    if (number := _number(typed, rule)) and not number.is_integer():
        raise LatentextError(rule)
    return None if number is None else int(number)
