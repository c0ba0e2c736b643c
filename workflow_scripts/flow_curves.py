"""Draw Figure 6 for one dictionary."""

from latentext.report.figures.flow_curves import write_flow_curves

main = write_flow_curves
