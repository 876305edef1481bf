"""Cuts an equation down to the parts in which its sides differ, so that what they share need not be understood.

Equal parts make equal wholes, but unequal parts need not make unequal ones: the cut equation can never refute.
"""

from collections import Counter
from functools import reduce

from derive import messages
from derive.elaborate.dependence import has_derivative
from derive.elaborate.library import Library
from derive.elaborate.reading import Reading
from derive.resolve.names import bound_variables, is_call, name_of, stems_in, without_fonts
from derive.syntax.tree import ZERO, Node, bare, joined, parts_of

Pair = tuple[Node, Node]


def differing_parts(reading: Reading, library: Library, left: Node, right: Node) -> list[Node]:
    """The sides themselves, unless the reading takes a pair of their parts."""
    levels = _levels(library, (left, right))
    if not levels:
        return [left, right]
    options = ["whole", *dict.fromkeys(map(str, (len(levels) - 1, 0)))]
    chosen = reading.choose("parts", "", options, 1.2)
    if chosen == "whole":
        return [left, right]
    pair, is_within = levels[int(chosen)]
    reading.leave_open(messages.WITHIN_A_PART if is_within else messages.IN_PART)
    return list(pair)


def _levels(library: Library, pair: Pair) -> list[tuple[Pair, bool]]:
    """Ever smaller pairs, and whether each lies within a function or an operator."""
    found: list[tuple[Pair, bool]] = []
    is_within = False
    while inner := _without_shared(*pair) or _inside(library, *pair):
        is_within |= _without_shared(*pair) is None and bare(pair[0]).kind not in ("neg", "frac")
        pair = inner
        found.append((pair, is_within))
    return found


def _without_shared(left: Node, right: Node) -> Pair | None:
    """Without the terms that both sides have, or the factors that both start or end with."""
    left, right = bare(left), bare(right)
    if "add" in (left.kind, right.kind):
        ours, theirs = (Counter(parts_of("add", side)) for side in (left, right))
        shared = Counter({term: count for term, count in (ours & theirs).items() if term.kind != "dots"})
        rests = [list((terms - shared).elements()) for terms in (ours, theirs)]
        return (_sum(rests[0]), _sum(rests[1])) if shared and any(rests) else None
    first, second = _factors(left), _factors(right)
    count = len(first)
    for end in (0, -1):
        while min(len(first), len(second)) > 1 and first[end] == second[end] and _is_value(first[end]):
            del first[end], second[end]
    return (_product(left, first), _product(right, second)) if len(first) < count else None


def _factors(node: Node) -> list[Node]:
    """With dots and crosses only where a derivative shows them to join the links of a chain."""
    if node.kind == "binary" and node.text in (r"\cdot", r"\times") and has_derivative(node):
        return [factor for arg in node.args for factor in _factors(arg)]
    return list(node.args) if node.kind == "product" and not is_call(node) else [node]


def _product(whole: Node, factors: list[Node]) -> Node:
    if whole.kind != "binary":
        return joined("product", factors)
    return reduce(lambda first, second: Node("binary", (first, second), r"\cdot", span=whole.span), factors)


def _is_value(factor: Node) -> bool:
    """Dots, and a sign that was not read, may act on what follows them."""
    return factor.kind not in ("dots", "unread", "words")


def _sum(terms: list[Node]) -> Node:
    return joined("add", terms) if terms else ZERO


def _inside(library: Library, left: Node, right: Node) -> Pair | None:
    """The one argument in which two like nodes differ."""
    left, right = bare(left), bare(right)
    if (left.kind, left.text, len(left.args)) != (right.kind, right.text, len(right.args)) or name_of(left):
        return None
    apart = [at for at, pair in enumerate(zip(left.args, right.args, strict=True)) if pair[0] != pair[1]]
    if len(apart) != 1 or left.kind in ("derivative", "evaluated", "add") or (is_call(left) and not apart[0]):
        return None
    bound = stems_in(*bound_variables(left))
    if (left.kind in ("big", "integral") and apart != [2]) or library.bears_on(bound):
        return None  # what is said of a free letter is not said of a bound one
    pair = left.args[apart[0]], right.args[apart[0]]
    return None if without_fonts(pair[0]) == without_fonts(pair[1]) else pair
