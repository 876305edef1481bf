"""Reads CSV, TSV and workbooks: `grids` gives the rows of a file, and `cells` the number that a cell holds."""
