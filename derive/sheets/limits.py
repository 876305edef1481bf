"""The largest tables that are read. The limit on a file's bytes is that of every reader."""

CELLS = 30_000_000
COLUMNS = 5_000
UNPACKED_BYTES = 500_000_000  # of a workbook
HEADER_ROWS = 100  # the header is sought among this many rows that are not empty
