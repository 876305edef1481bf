"""Results as text for people and for programs. Renderers display, and decide nothing.

`diagnostics` has the outputs of `derive check`. A report goes through three stages:

1. `structure` turns a result into the tree of `outline`, with the sentences of `evidence` in a `language`.
2. `html`, `latex` and `markdown` each write that tree, with `maths` for its formulas.
3. `report` chooses the writer, and saves the files.
"""
