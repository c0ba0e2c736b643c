"""Loss, KL and beta during training."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from latentext.report.figures.writing import write_figure
from latentext.report.tables.models import model_columns, model_title, paper_order, run_title, sentences_seen

PANELS = {"loss": "loss per token (dots: validation)", "kl": "KL per sentence", "beta": "β"}


def write_curves(path: Path, histories: Sequence[Path]) -> None:
    """A row for each model with several values of beta, and one for all the others."""
    runs = [model_columns(history.parent) | {"history": pd.read_csv(history)} for history in histories]
    groups: dict[str, list[dict]] = {}
    for run in sorted(runs, key=paper_order):
        groups.setdefault(
            model_title(run) if run["model"] in ("llamavae", "optimus") else "LSTMs", []
        ).append(run)
    figure = Figure(figsize=(13, 3.2 * len(groups)), layout="constrained")
    grid = figure.subplots(len(groups), len(PANELS), squeeze=False)
    for axes, (title, members) in zip(grid, groups.items(), strict=True):
        for index, run in enumerate(members):
            history, colour = run["history"], f"C{index}"
            seen = sentences_seen(run)
            for axis, column in zip(axes, PANELS, strict=True):
                if column in history:
                    window = 1 if column == "beta" else max(len(history) // 30, 1)
                    smooth = history[column].rolling(window, min_periods=1, center=True).mean()
                    axis.plot(seen, smooth, color=colour, label=run_title(run))
            if "validation_loss" in history:
                axes[0].plot(seen, history["validation_loss"], "o", color=colour)
        for axis, label in zip(axes, PANELS.values(), strict=True):
            axis.set(xlabel="sentences seen", title=f"{title}: {label}")
        axes[1].set_yscale("symlog")
        axes[0].legend(fontsize="small")
    write_figure(path, figure)
