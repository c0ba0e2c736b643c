"""Draw BLEU against KL."""

from latentext.report.figures.bleu_by_kl import write_kl_figure

main = write_kl_figure
