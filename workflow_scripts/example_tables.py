"""Write Tables 5, 7 and 10 to 12."""

from latentext.report.tables.examples import write_example_tables

main = write_example_tables
