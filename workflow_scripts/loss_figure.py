"""Draw validation loss against sentences seen."""

from latentext.report.figures.curves import write_loss_figure

main = write_loss_figure
