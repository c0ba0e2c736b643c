"""Write the table of disentanglement scores."""

from latentext.report.tables.disentanglement import write_disentanglement

main = write_disentanglement
