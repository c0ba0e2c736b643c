"""Links against the gold, and probing accuracy by layer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from latentext.data.build.pairs import Gold
from latentext.report.figures.writing import write_figure
from latentext.report.tables.layouts import Row
from latentext.report.tables.seeds import title

EXAMPLES = 2
READABLE_WORDS = 12
COLUMNS = 4


def write_alignments(path: Path, results: Sequence[Row], gold: Gold, pair: str) -> None:
    """Each model's first direction and seed, on the pairs whose length is nearest to a readable one."""
    models: dict[str, Row] = {}
    for each in results:
        if each["pair"] == pair:
            models.setdefault(f"{each['model'] if each['variant'] == pair else title(each)}", each)
    distances = [abs(len(target) - READABLE_WORDS) for _, target in gold.pairs]
    shown = np.argsort(distances, kind="stable")[:EXAMPLES]
    lines = -(-len(models) // COLUMNS)
    figure = Figure(figsize=(3.6 * COLUMNS, 3.6 * lines * len(shown)), layout="constrained")
    figure.suptitle("Dark: sure gold links. Light: possible ones. Dots: the model's.")
    for example, row in enumerate(shown):
        (source, target), (sure, possible) = gold.pairs[row], gold.annotations[row]
        shades = [
            [((i, j) in sure) + ((i, j) in possible) for j in range(len(target))] for i in range(len(source))
        ]
        for place, (name, result) in enumerate(models.items(), start=example * lines * COLUMNS + 1):
            axis = figure.add_subplot(
                lines * len(shown), COLUMNS, place, title=f"{name}, {result['direction']}"
            )
            axis.imshow(shades, cmap="Blues", vmin=0, vmax=3)
            links = np.array(result["links"][row]).reshape(-1, 2)
            axis.plot(links[:, 1], links[:, 0], "o", color="C1", markersize=5)
            axis.set_xticks(range(len(target)), target, rotation=90, fontsize="small", parse_math=False)
            axis.set_yticks(range(len(source)), source, fontsize="small", parse_math=False)
    write_figure(path, figure)


def write_layers(path: Path, results: Sequence[Row]) -> None:
    curves: dict[str, dict[str, list[Row]]] = {}
    for each in results:
        if each.get("layer") is not None:
            curves.setdefault(each["dataset"], {}).setdefault(each["model"], []).append(each)
    lines = max(1, -(-len(curves) // 3))
    figure = Figure(figsize=(11, 2.8 * lines + 0.6), layout="constrained")
    figure.suptitle(
        "Probing accuracy by layer. Dotted: the majority class." if curves else "No model has several layers."
    )
    for place, (task, models) in enumerate(curves.items(), start=1):
        axis = figure.add_subplot(lines, 3, place, title=task, xlabel="layer", ylabel="accuracy (%)")
        for name, rows in models.items():
            accuracies = np.array([each["values"]["accuracy"] for each in rows], dtype=float)
            layers, style = [each["layer"] for each in rows], "o--" if rows[0]["untrained"] else "o-"
            axis.plot(layers, accuracies, style, label=name, markersize=3)
        axis.axhline(rows[0]["values"]["accuracy_majority"] or 0, color="grey", linestyle=":")
        axis.locator_params(axis="x", integer=True)
        if place == 1:
            figure.legend(loc="outside lower center", ncols=5)
    write_figure(path, figure)
