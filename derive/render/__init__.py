"""Results as text for people and for programs. Renderers display, and decide nothing.

`terminal`, `github` and `json_format` print a result. A report goes through three stages: `structure` turns a result
into the tree of `outline`, with the sentences of `evidence` and `words`; `html`, `markdown` and `latex` write that
tree, with `maths` for its formulas; `report` saves it.
"""
