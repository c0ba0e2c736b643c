"""Write Table 6 from the corpora's scores."""

from latentext.report.tables.table6 import write_table6

main = write_table6
