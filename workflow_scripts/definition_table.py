"""Write Table 8 or 9."""

from latentext.report.tables.definitions import write_definition_table

main = write_definition_table
