"""A product that contradicts the way its own step uses the symbols, as `w A w` does beside `w^T B w`.

That needs no declaration and no repair that holds, so it is found in a step that has other faults or is not understood.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from derive.elaborate.claims import Statement
from derive.elaborate.elaborator import Elaborator
from derive.resolve.hypotheses import Store
from derive.resolve.names import names_in, stems_in
from derive.resolve.scope import Scope
from derive.steps.attempts import Attempt
from derive.steps.evidence import transposes_in
from derive.steps.looseness import has_loose_shapes
from derive.steps.repairs import edits_near
from derive.steps.search import Found, Search
from derive.syntax.tree import walk

_READINGS, _MOST_EDITS = 12, 24
_OF_LOOSE_SHAPE = ("derivative", "matrix", "unread", "words", "dots", "binary")  # authors lay these out as they please


def search_alone(statement: Statement) -> Search:
    """A search that knows nothing of the document."""
    return Search(Elaborator(Scope(Store(), 0), (statement.left, statement.right)))


def is_misshapen(found: Found) -> bool:
    """Whether no arrays fit the step, with or without the document, and one transposition or reordering makes them."""
    if not _only_clashes(found.failures):
        return False
    statement = replace(found.failures[0].statement, neighbours=())
    sides = (statement.left, statement.right)
    marks = [
        part for part in transposes_in(*sides) if part.kind != "prime" or any(each.bold for each in names_in(part))
    ]
    transposed = stems_in(*marks)
    parts = [part for side in sides for part in walk(side)]
    if not transposed or any(part.kind in _OF_LOOSE_SHAPE for part in parts) or has_loose_shapes(parts):
        return False
    search = search_alone(statement)
    alone = search.run(statement, most=_READINGS)
    if alone.holding or not _only_clashes(alone.failures):
        return False
    first, written = alone.failures[0], found.failures[0].clash
    if not (first.clash and written and first.clash.span == written.span):
        return False
    on_left = first.clash.span.start < statement.right.span.start
    edited = (
        replace(statement, left=edit.side) if on_left else replace(statement, right=edit.side)
        for edit in islice(edits_near(first, on_left), _MOST_EDITS)
        if edit.mistake != "index" and stems_in(edit.at) & transposed & first.clash.stems
    )
    return any(search.attempt(each, {}, screen_only=True).elaborated for each in edited)


def _only_clashes(failures: Sequence[Attempt]) -> bool:
    """Whether the first reading fails in a product, and only doubtful ones get past it."""
    first = failures[0].clash if failures else None
    return first is not None and first.is_product and all(each.clash or each.reading.doubts for each in failures)
