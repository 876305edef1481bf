"""`derive fit`: the lecture's models on a user's table.

A table flows one way: `derive.sheets` (file to rows), `header`, `table` (rows to columns of numbers),
`dataset` (columns to X and y), `evaluation`, and then `output` and `plot`, which only display.
"""
