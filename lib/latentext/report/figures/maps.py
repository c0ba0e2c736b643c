"""Two-dimensional maps of test sentences, one panel for each model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from latentext.metrics.words import split_words
from latentext.report.figures.projection import flatten
from latentext.report.figures.writing import write_figure
from latentext.report.tables.writing import write_csv

COLUMNS = 4


def write_maps(path: Path, spaces: Mapping[str, tuple[Sequence[str], np.ndarray]], seed: int) -> None:
    """`spaces` has each model's sentences and their vectors. The CSV beside the figure names each point."""
    columns = min(len(spaces), COLUMNS)
    lines = -(-len(spaces) // columns)
    figure, rows = Figure(figsize=(3.6 * columns + 1, 3.4 * lines), layout="constrained"), []
    longest = max(len(split_words(text)) for sentences, _ in spaces.values() for text in sentences)
    for index, (name, (sentences, latents)) in enumerate(spaces.items(), start=1):
        points = flatten(latents, seed)
        axis = figure.add_subplot(lines, columns, index, title=name, xticks=[], yticks=[])
        lengths = [len(split_words(text)) for text in sentences]
        dots = axis.scatter(points[:, 0], points[:, 1], c=lengths, s=10, vmin=1, vmax=longest)
        rows += [
            {"name": name, "x": x, "y": y, "sentence": text}
            for text, (x, y) in zip(sentences, points, strict=True)
        ]
    figure.colorbar(dots, ax=figure.axes, label="words", shrink=0.6)
    write_csv(path.with_suffix(".csv"), rows)
    write_figure(path, figure)
