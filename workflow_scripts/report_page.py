"""Write the report, the verdicts and the provenance."""

from latentext.report.page import write_report

main = write_report
