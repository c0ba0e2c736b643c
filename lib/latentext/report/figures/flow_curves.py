"""Figure 6: the flows' losses during training."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from latentext.report.figures.writing import write_figure


def write_flow_curves(path: Path, histories: Sequence[Path]) -> None:
    """Each history is RUN/FLOW/VECTORS/TABLE/history.csv. A row of panels for each run and flow."""
    groups: dict[str, list[Path]] = {}
    for history in histories:
        groups.setdefault(", ".join(history.parts[-5:-3]), []).append(history)
    figure = Figure(figsize=(11, 3 * max(len(groups), 1)), layout="constrained")
    for row, (title, files) in enumerate(groups.items()):
        axes = [figure.add_subplot(len(groups), 2, 2 * row + column) for column in (1, 2)]
        for colour, file in enumerate(files):
            for axis, (direction, steps) in zip(axes, pd.read_csv(file).groupby("direction"), strict=False):
                # A median, because dropout makes a rare batch's loss larger by orders of magnitude.
                smooth = steps["loss"].rolling(max(len(steps) // 30, 7), min_periods=1, center=True).median()
                axis.plot(steps["step"], smooth, color=f"C{colour}", label=file.parts[-3])
                if "validation_loss" in steps:
                    axis.plot(steps["step"], steps["validation_loss"], "o", color=f"C{colour}", markersize=4)
                axis.set(
                    title=f"{title}: {direction}", xlabel="step", ylabel="median loss (dots: validation)"
                )
        axes[0].legend(fontsize="small")
    write_figure(path, figure)
