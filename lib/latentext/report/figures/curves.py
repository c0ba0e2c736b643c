"""The autoencoders' curves during training."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from latentext.report.figures.writing import write_figure
from latentext.report.tables.layouts import Row
from latentext.report.tables.models import is_ours, model_columns, model_title, paper_order, run_title

PANELS = {"loss": "loss per token (dots: validation)", "kl": "KL per sentence", "beta": "β"}


def write_curves(path: Path, histories: Sequence[Path]) -> None:
    """A row for each model with several values of beta, and one for all the others."""
    groups: dict[str, list[Row]] = {}
    for run in _runs(histories):
        title = model_title(run) if run["model"] in ("llamavae", "optimus") else "LSTMs"
        groups.setdefault(title, []).append(run)
    figure = Figure(figsize=(13, 3.2 * len(groups)), layout="constrained")
    grid = figure.subplots(len(groups), len(PANELS), squeeze=False)
    for axes, (title, members) in zip(grid, groups.items(), strict=True):
        for index, run in enumerate(members):
            history, colour = run["history"], f"C{index}"
            for axis, column in zip(axes, PANELS, strict=True):
                if column in history:
                    window = 1 if column == "beta" else max(len(history) // 30, 1)
                    smooth = history[column].rolling(window, min_periods=1, center=True).mean()
                    axis.plot(history["seen"], smooth, color=colour, label=run_title(run))
            if "validation_loss" in history:
                axes[0].plot(history["seen"], history["validation_loss"], "o", color=colour)
        for axis, label in zip(axes, PANELS.values(), strict=True):
            axis.set(xlabel="sentences seen", title=f"{title}: {label}")
        axes[1].set_yscale("symlog")
        axes[0].legend(fontsize="small")
    write_figure(path, figure)


def write_loss_figure(path: Path, histories: Sequence[Path]) -> None:
    """Our own recipe is left out: its code of the words makes its loss another measure."""
    runs = [run for run in _runs(histories) if "validation_loss" in run["history"] and not is_ours(run)]
    corpora = list(dict.fromkeys(run["corpus"] for run in runs))
    figure = Figure(figsize=(7, 4 * max(len(corpora), 1)), layout="constrained")
    for place, corpus in enumerate(corpora, start=1):
        axis = figure.add_subplot(len(corpora), 1, place)
        for index, run in enumerate(run for run in runs if run["corpus"] == corpus):
            checks, title = run["history"].dropna(subset="validation_loss"), run_title(run)
            axis.plot(checks["seen"], checks["validation_loss"], "o-", color=f"C{index}", label=title)
            if "validation_loss_shuffled" in checks:
                wrong = checks["validation_loss_shuffled"]
                axis.plot(checks["seen"], wrong, "x:", color=f"C{index}", label=f"{title}, wrong z")
        axis.set(xlim=(0, None), yscale="log", xlabel="sentences seen", title=corpus)
        axis.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
        axis.set_ylabel("validation loss, nats per token")
        axis.legend(fontsize="small")
    write_figure(path, figure)


def _runs(histories: Sequence[Path]) -> list[Row]:
    runs = []
    for file in histories:
        run, history = model_columns(file.parent), pd.read_csv(file)
        # A continued run starts where its parent stopped.
        history["seen"] = history["sentences"] + run["sentences_seen"] - history["sentences"].iloc[-1]
        runs.append(run | {"history": history})
    return sorted(runs, key=paper_order)
