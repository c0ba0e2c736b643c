"""What reconstruction costs in nats: Table 2's BLEU against its KL."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from latentext.report.figures.writing import write_figure
from latentext.report.tables.models import TITLES

PANELS = {"bleu1": "BLEU-1", "bleu4": "BLEU-4"}


def write_kl_figure(path: Path, table2: Path) -> None:
    corpora = pd.read_csv(table2, dtype={"corpus": str}).sort_values("kl").groupby("corpus")
    figure = Figure(figsize=(10, 3.6 * len(corpora)), layout="constrained")
    grid = figure.subplots(len(corpora), len(PANELS), squeeze=False)
    for axes, (corpus, rows) in zip(grid, corpora, strict=True):
        for axis, (score, title) in zip(axes, PANELS.items(), strict=True):
            # Without a KL term, the KL is whatever the variance started as.
            penalised = rows[(rows["beta"] != 0) & rows["kl"].notna()]
            for index, (kind, runs) in enumerate((penalised if len(penalised) else rows).groupby("model")):
                name, colour = TITLES[str(kind)], f"C{index}"
                axis.plot(runs["kl"], runs[score], "o:", color=colour, mfc="none", label=f"{name}, mean z")
                if f"{score}_sampled" in runs:
                    sampled = runs[f"{score}_sampled"]
                    axis.plot(runs["kl"], sampled, "o-", color=colour, label=f"{name}, sampled z")
            for control, style in (("retrieval", "--"), ("shuffled", ":")):
                if (column := f"{score}_{control}") in rows:
                    axis.axhline(rows[column].mean(), color="grey", linestyle=style, label=control)
            axis.set(xlim=(0, None), ylim=(0, 1.02), xlabel="KL, nats a sentence", title=f"{corpus}: {title}")
        axes[0].legend(fontsize="small")
    write_figure(path, figure)
