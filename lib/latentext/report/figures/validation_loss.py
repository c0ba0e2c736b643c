"""Validation loss against sentences seen, for the pretrained autoencoders side by side."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from latentext.report.figures.writing import write_figure
from latentext.report.tables.models import is_ours, model_columns, paper_order, run_title, sentences_seen


def write_loss_figure(path: Path, histories: Sequence[Path]) -> None:
    """Our own recipe is left out: its code of the words makes its loss another measure."""
    runs = [model_columns(history.parent) | {"history": pd.read_csv(history)} for history in histories]
    runs = [
        run
        for run in sorted(runs, key=paper_order)
        if "validation_loss" in run["history"] and not is_ours(run)
    ]
    corpora = list(dict.fromkeys(run["corpus"] for run in runs))
    figure = Figure(figsize=(7, 4 * max(len(corpora), 1)), layout="constrained")
    for place, corpus in enumerate(corpora, start=1):
        axis = figure.add_subplot(len(corpora), 1, place)
        for index, run in enumerate(run for run in runs if run["corpus"] == corpus):
            checks, title = run["history"].dropna(subset="validation_loss"), run_title(run)
            seen = sentences_seen(run)[checks.index]
            axis.plot(seen, checks["validation_loss"], "o-", color=f"C{index}", label=title)
            if "validation_loss_shuffled" in checks:
                wrong = checks["validation_loss_shuffled"]
                axis.plot(seen, wrong, "x:", color=f"C{index}", label=f"{title}, wrong z")
        axis.set(xlim=(0, None), yscale="log", xlabel="sentences seen", title=corpus)
        axis.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
        axis.set_ylabel("validation loss, nats per token")
        axis.legend(fontsize="small")
    write_figure(path, figure)
