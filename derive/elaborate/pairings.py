"""Two notations that custom ties together, such as a density and its areas, or an array and its entries.

Each rewrites the one as the other, if the reading takes that liberty. It may verify a step, and never accuses one.
"""

from collections.abc import Callable, Sequence
from functools import partial

from derive import messages
from derive.elaborate.library import LIBERTY
from derive.elaborate.reading import Reading
from derive.resolve.names import (
    bound_variables,
    call,
    has_two_indices,
    innermost,
    is_call,
    is_index_letter,
    letter,
    name_of,
    stems_in,
    without_fonts,
)
from derive.resolve.shaping import with_innermost
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, MINUS_ONE, ONE, ZERO, Node, bare, bracketed, once_a_node, rewrite, walk

_INFINITY = letter(r"\infty")
_REACHED = {"<": r"\le", r"\le": r"\le", ">": r"\ge", r"\ge": r"\ge"}


def with_pairs_tied(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    heads = frozenset[Node]().union(*map(_heads, sides))
    sides = [
        rewrite(side, partial(_as_entry_of_inverse, reading)) if _inverts_an_entry(side) else side for side in sides
    ]
    if any(head.kind == "sub" and head.args[0] in heads for head in heads):
        sides = _offered(reading, "entries", sides, lambda node: _as_entry(node, heads))
    stems = {innermost(head).text for head in heads}
    if "f" in stems and not stems.isdisjoint("PF"):
        tied = _offered(reading, "areas", sides, lambda node: _as_area(reading, node))
        is_of_one = len({stem for stem in stems_in(*sides) if stem.isupper()} - {"P", "F"}) == 1
        sides = [rewrite(side, _without_atoms) for side in tied] if tied is not sides and is_of_one else tied
    return sides


@once_a_node
def _heads(side: Node) -> frozenset[Node]:
    return frozenset(without_fonts(part.args[0]) for part in walk(side) if is_call(part))


def _offered(reading: Reading, subject: str, sides: list[Node], change: Callable[[Node], Node | None]) -> list[Node]:
    changes = {part: value for side in sides for part in walk(side) if (value := change(part))}
    if not changes or not reading.opts(LIBERTY, subject, 0.7):
        return sides
    for part, value in changes.items():
        reading.assume(messages.BY_CUSTOM.format(f"{latex(part)} = {latex(bare(value))}"))
    return [rewrite(side, changes.get) for side in sides]


def _as_entry(node: Node, heads: frozenset[Node]) -> Node | None:
    r"""`\phi_j(x)` as entry j of `\phi(x)`."""
    head = node.args[0] if is_call(node) else EMPTY
    is_member = head.kind == "sub" and len(head.args) == 2 and is_index_letter(head.args[1])
    if not is_member or without_fonts(head.args[0]) not in heads:
        return None
    return head.with_args(bracketed(node.with_args(head.args[0], node.args[1])), head.args[1])


@once_a_node
def _inverts_an_entry(side: Node) -> bool:
    return any(map(_is_inverted_entry, walk(side)))


def _is_inverted_entry(node: Node) -> bool:
    return node.kind == "sup" and node.args[1] == MINUS_ONE and has_two_indices(node.args[0])


def _as_entry_of_inverse(reading: Reading, node: Node) -> Node | None:
    """`A^{-1}_{ij}` of a declared A is that. `A_{ij}^{-1}` may also be a reciprocal, or the inverse of a block."""
    whole = name_of(node.args[0].args[0]) if _is_inverted_entry(node) else None
    if whole is None or not whole.is_capital:
        return None
    entry, exponent = node.args
    if not (exponent.span.start < entry.args[1].span.start and reading.scope.is_declared(whole)):
        reading.leave_open(messages.UNCLEAR_SUPERSCRIPT.format(latex(node)))
        if not reading.opts("entry", "of the inverse", 1):
            return None
    return entry.with_args(bracketed(node.with_args(entry.args[0], exponent)), *entry.args[1:])


def _as_area(reading: Reading, node: Node) -> Node | None:
    """The integral of f between two limits, as the rise of F. Neither may have been given a value."""
    body = bare(node.args[2]) if node.kind == "integral" and EMPTY not in node.args[:2] else EMPTY
    if not is_call(body) or innermost(body.args[0]).text != "f" or not name_of(body.args[0]):
        return None
    variables = bound_variables(node)
    if list(body.args[1].args) != variables or not stems_in(body.args[0]).isdisjoint(stems_in(*variables)):
        return None
    if any(next(reading.scope.definitions(stem), None) for stem in "fF"):
        return None

    def below(limit: Node) -> Node:
        if _INFINITY not in walk(limit):
            return call(with_innermost(body.args[0], letter("F")), limit)
        return ZERO if limit.kind == "neg" else ONE

    return bracketed(Node("add", (below(node.args[1]), Node("neg", (below(node.args[0]),)))))


def _without_atoms(node: Node) -> Node | None:
    """A bound on a variable that has a density, as F takes it: an upper one is reached, and a lower one is not."""
    if node.kind != "relation" or node.text not in _REACHED:
        return None
    left, right = (rewrite(arg, _without_atoms) for arg in node.args)
    names = (name_of(left.args[1] if left.kind == "relation" else left), name_of(right))
    is_before, is_after = (name is not None and name.is_capital and not name.indices for name in names)
    sign, is_rising = node.text, node.text in ("<", r"\le")
    if is_before != is_after:
        sign = _REACHED[sign] if is_before == is_rising else "<" if is_rising else ">"
    return node.with_args(left, right).with_text(sign)
