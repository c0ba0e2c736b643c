"""Write Table 1 from the corpora's records."""

from latentext.report.tables.table1 import write_table1

main = write_table1
