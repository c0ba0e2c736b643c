"""Draw the training curves of one corpus."""

from latentext.report.figures.curves import write_curves

main = write_curves
