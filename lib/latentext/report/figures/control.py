"""Accuracy against BLEU, as the amount of a move grows."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from latentext.report.figures.writing import write_figure
from latentext.report.tables.layouts import Row
from latentext.report.tables.models import run_title

LINES = {"edit": "o-", "shift": "x:"}


def write_control_figure(path: Path, rows: Sequence[Row]) -> None:
    panels = [list(own) for _, own in groupby(rows, lambda row: (row["corpus"], row["attribute"]))]
    figure = Figure(figsize=(9, 4.2 * max(len(panels), 1)), layout="constrained")
    for place, own in enumerate(panels, start=1):
        _draw(figure.add_subplot(len(panels), 1, place), own)
    write_figure(path, figure)


def _draw(axis: Axes, rows: list[Row]) -> None:
    models = list(dict.fromkeys(row["name"] for row in rows if row["model"]))
    for (name, method), group in groupby(rows, lambda row: (row["name"], row["method"])):
        points = sorted(group, key=lambda row: row["amount"] or 0)
        bleu, accuracy = ([row[column] for row in points] for column in ("bleu", "accuracy"))
        if method in LINES:
            label = f"{run_title(points[0])}: {method}"
            axis.plot(bleu, accuracy, LINES[method], color=f"C{models.index(name)}", label=label)
        else:
            axis.plot(bleu, accuracy, "s", color="grey", markersize=4)
            axis.annotate(
                name, (bleu[0], accuracy[0]), (4, 2), textcoords="offset points", fontsize="x-small"
            )
    about = rows[0]
    axis.set(xlim=(0, None), ylim=(0, 102), xlabel=f"BLEU against {about['bleu_against']}", ylabel="accuracy")
    axis.set_title(f"{about['corpus']}, {about['attribute']}: the first {about['sentences']} sentences")
    if models:
        axis.legend(fontsize="x-small", loc="upper left", bbox_to_anchor=(1, 1))
