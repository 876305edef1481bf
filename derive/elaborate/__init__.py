"""From what the author wrote to claims for the judge, under one reading of every ambiguity. It judges nothing.

A statement passes through three stages, each of which may offer choices that the search can take another way:

1. `grammar` settles what is a function, what a prime means and how far an operator reaches.
2. `rewriting` applies those of the document's own equations that the reading uses.
3. `expressions` builds terms, with shapes that were stated or that `usage` suggests.

`claims.read` runs them.
"""
