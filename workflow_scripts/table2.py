"""Write Table 2 from the corpora's scores."""

from latentext.report.tables.table2 import write_table2

main = write_table2
