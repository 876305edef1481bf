"""Notation that authors also use in another sense than derive gives it. A step in it is never accused."""

import re
from collections.abc import Container, Sequence
from itertools import pairwise, permutations

from derive import messages
from derive.elaborate.calls import has_order_of_growth
from derive.resolve import customs, lexicon
from derive.resolve.names import innermost, is_call, name_of, size_of, stems_in
from derive.steps import clarity, evidence
from derive.steps.attempts import Attempt
from derive.steps.links import Link
from derive.steps.rounding import has_decimals
from derive.syntax.tree import ONE, Node, bare, is_percentage, parts_of, walk

_NUMBER_SETS = (r"\mathbb{R}", r"\mathbb{N}", r"\mathbb{Z}")
_OPERAND_BEFORE, _OPERAND_AFTER = (
    re.compile(r"(?:(?<![§\d])\d+|\w *[-+*/×]) *$"),
    re.compile(r"§\d+ +(?:[-+*/×] *)?[\d%]"),
)
_OF_ANGLES = (r"\sin", r"\cos", r"\tan", r"\cot", r"\sec", r"\csc", r"\arcsin", r"\arccos", r"\arctan")


def may_mean_otherwise(link: Link, failure: Attempt) -> bool:
    """Whether the step has such notation. `failure` is the reading under which it fails."""
    parts = _parts(link)
    return (
        any(test(link, failure) for test in _OF_THE_STEP)
        or any(test(parts) for test in _OF_ALL_PARTS)
        or any(test(part) for test in _OF_ONE_PART for part in parts)
    )


def _parts(link: Link) -> list[Node]:
    return [*walk(link.statement.left), *walk(link.statement.right)]


def _is_of_other_arithmetic(link: Link, failure: Attempt) -> bool:
    """As a congruence is, or matrices that are row equivalent."""
    words = link.passage.lead + " " + link.passage.trail
    return link.statement.sign == r"\equiv" or lexicon.mentions(words, "other arithmetic")


def _goes_on_outside_the_dollars(link: Link, failure: Attempt) -> bool:
    passage = link.passage
    return not passage.display and bool(_OPERAND_BEFORE.search(passage.lead) or _OPERAND_AFTER.match(passage.trail))


def _may_multiply_otherwise(link: Link, failure: Attempt) -> bool:
    """Whether a product, in the step or in an equation that it uses, may be entrywise or apply an operator."""
    cited = [part for says, _ in failure.relations for part in walk(says.right)]
    return any(_may_be_entrywise(part) or _may_be_operator(part, failure) for part in (*_parts(link), *cited))


def _may_be_another_norm(link: Link, failure: Attempt) -> bool:
    return messages.IS_FROBENIUS in failure.reading.assumes and not clarity.is_understood(link)


def has_loose_shapes(parts: Sequence[Node]) -> bool:
    """Whether a tuple is among the parts. It may be a row, a column, or the indices of an entry."""
    called = [part.args[1] for part in parts if is_call(part) and stems_in(part.args[1])]
    return any(part.kind == "group" and len(part.args) > 1 and part not in called for part in parts)


def _is_in_passing(link: Link, failure: Attempt) -> bool:
    """Amid words that were not understood, whether it stands in running text and is no calculation in decimals."""
    if link.passage.display or link.passage.chain.members[0].sign or clarity.is_understood(link):
        return False
    if not (clarity.is_wordy(link) or failure.relations) and stems_in(link.statement.right):
        return not evidence.is_declared(link, failure)  # a few unread words do not undo a declaration
    has_parts_of_one = any(part.kind == "frac" or part.text == "/" or "." in part.text for part in _parts(link))
    return not (has_parts_of_one and evidence.is_constant(failure))


def _joins_no_values(link: Link, failure: Attempt) -> bool:
    """Whether the sign joins orders of growth, sets, sizes, labels of equations, or the values of two cases."""
    sides, parts = (link.statement.left, link.statement.right), _parts(link)
    return (
        all(part.kind in ("number", "neg", "matrix", "row", "group") for part in parts)
        or any(map(has_order_of_growth, sides))
        or any(arg.text in _NUMBER_SETS for part in parts if part.kind == "binary" for arg in part.args)
        or any(map(_cites_equations, sides))
        or (_is_size(sides[1]) and sum(map(_is_size, walk(sides[0]))) > 1)
    )


def _leaves_its_point_unwritten(link: Link, failure: Attempt) -> bool:
    """Whether its chain is evaluated at a point, and only one of its sides says so."""
    statement = link.statement
    head, left, right = (
        any(part.kind == "evaluated" and part.args[2].kind == "empty" for part in walk(node))
        for node in (statement.head or statement.left, statement.left, statement.right)
    )
    return head and right and not left


def _is_annotated(link: Link, failure: Attempt) -> bool:
    """As `2.5 (0.3)` is, by its standard error or its share."""
    *figures, last = parts_of("product", link.statement.right)
    is_figure = last.kind == "group" and (has_decimals(last) or is_percentage(bare(last))) and size_of(bare(last)) < 4
    return is_figure and [figure.kind for figure in figures] == ["number"] and bare(last).kind != "add"


def _may_group_thousands(parts: Sequence[Node]) -> bool:
    """As `1.500 + 500` does in much of Europe: every point has three digits after it, and some are needless zeros."""
    pointed = [part.text for part in parts if part.kind == "number" and "." in part.text]
    return all(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) for text in pointed) and any(
        text.endswith("00") for text in pointed
    )


def _cites_equations(side: Node) -> bool:
    """As `(1) + (2)` does. Between factors, such brackets are needed."""
    if side.kind == "group":
        return side.text == "(" and len(side.args) == 1 and side.args[0].text.isdigit()
    return side.kind in ("add", "neg", "frac") and all(map(_cites_equations, side.args))


def _is_size(node: Node) -> bool:
    return node.text == r"\times" and all(arg.kind in ("number", "name") for arg in node.args)


def _may_be_in_degrees(parts: Sequence[Node]) -> bool:
    angles = (part.args[0] for part in parts if part.kind == "call" and part.text in _OF_ANGLES)
    return any(not stems_in(angle) for angle in angles) and all(part.text != r"\pi" for part in parts)


def _may_be_in_bits(link: Link, failure: Attempt) -> bool:
    """Whether a decimal is worked out from logarithms of numbers, whose base is not written."""
    parts = _parts(link)
    logs = (part for part in parts if part.kind == "call" and part.text == r"\log" and len(part.args) == 1)
    return any(not stems_in(each) for each in logs) and has_decimals(*parts) and clarity.is_wordy(link)


def _may_be_by_parts(parts: Sequence[Node]) -> bool:
    """Whether the variable of each of two integrals is a factor in the other, as in `\\int u dv` and `\\int v du`."""
    pairs = {(bare(part.args[2]), part.args[3]) for part in parts if part.kind == "integral" and len(part.args) > 3}
    return any(body != variable and (variable, body) in pairs for body, variable in pairs)


def _may_be_cross_product(parts: Sequence[Node]) -> bool:
    """Whether a letter stands before one `\\times` and after another, with no numbers about."""
    crosses = [part for part in parts if part.text == r"\times" and part.kind == "binary"]
    pairs = [[stems_in(arg) for arg in part.args] for part in crosses if all(map(_is_of_letters, part.args))]
    return any(one[0] & other[1] for one, other in permutations(pairs, 2))


def _is_of_letters(node: Node) -> bool:
    return all(map(name_of, (term.args[0] if term.kind == "neg" else term for term in parts_of("add", bare(node)))))


def _has_own_inner_product(link: Link, failure: Attempt) -> bool:
    stated = (says for says, each in link.scope.relations() if each.origin == "stated" and says.left.kind == "inner")
    is_used = any(part.kind == "inner" for part in _parts(link))
    return is_used and any(stems_in(says.left) <= stems_in(says.right) for says in stated)


def _has_imaginary_factor(node: Node) -> bool:
    """Whether i multiplies an inner product, which is then conjugate in one of its arguments."""
    return node.kind == "product" and node.args[0].text == "i" and node.args[-1].kind == "inner"


def _may_be_entrywise(node: Node) -> bool:
    """Whether it multiplies arrays that are written out as code does: by a star, by a power, or by dots in a row."""
    if node.kind == "sup":
        return node.args[0].kind == "matrix" and node.args[1].kind == "number"
    if node.kind != "binary" or node.args[1].kind != "matrix":
        return False
    first = node.args[0]
    is_third = first.kind == "binary" and all(arg.kind == "matrix" and len(arg.args[0].args) == 1 for arg in first.args)
    return is_third or (node.text == "*" and first.kind == "matrix")


def _may_be_identity(link: Link, failure: Attempt) -> bool:
    """Whether shapes clash at a 1 that may stand for the identity matrix, or at an I that may stand for 1."""
    clash, parts = failure.clash, _parts(link)
    if clash is None:
        return False
    if clash.is_product:
        return "I" in clash.stems and any(
            each.text == "I" for part in parts if part.kind == "product" for each in part.args[1:-1]
        )
    return clash.has_scalar and any(ONE in part.args for part in parts if part.kind == "add")


def _may_be_operator(node: Node, failure: Attempt) -> bool:
    """Whether a letter that was read as a factor may act on what follows, as in `D(2x)` and `\\Sigma_j x_j`."""
    if node.text == r"\partial" and node.kind == "name":
        return True
    operators = customs.letters("operators")
    if is_call(node):
        return _factor_before_bracket(node, failure) in operators
    pairs = pairwise(node.args if node.kind == "product" else ())
    return any(_may_act_on(first, second, failure) for first, second in pairs)


def _may_act_on(first: Node, second: Node, failure: Attempt) -> bool:
    if first.text in ("D", r"\Delta"):
        return is_call(second)
    name, guessed = name_of(first), failure.elaborated.guessed if failure.elaborated else {}
    if name is None or not any(each.stem == name.stem and kind == "scalar" for each, kind in guessed.items()):
        return False
    return name.stem == r"\Gamma" or (name.stem in (r"\Sigma", r"\Pi") and bool(name.indices))


def _may_stop_at_a_dot(node: Node) -> bool:
    """As in `\\nabla (y - A x) \\cdot r`, where the derivative may be of the bracket alone, in either layout."""
    is_gradient = node.kind == "derivative" and node.text == r"\nabla"
    return is_gradient and node.args[0].text == r"\cdot" and node.args[0].args[0].kind == "group"


def _may_be_one_function(link: Link, failure: Attempt) -> bool:
    """Whether one letter, read as a factor, stands before a bracket on each side, and the two differ.

    The brackets must be needless, unless the text is obscure and nothing shows the letter to have a value.
    """
    sides = (link.statement.left, link.statement.right)
    parts = _parts(link)
    heads = [part.args[0] for part in parts if is_call(part)]
    is_unknown = clarity.is_wordy(link) and not evidence.transposes_in(*sides)
    only_heads = {
        name.stem
        for head in heads
        if is_unknown and (name := name_of(head)) and parts.count(head) == heads.count(head)
        if not (link.scope.is_stated(name) or name.stem in customs.letters("coefficients"))
    }
    ours, theirs = (
        {part: letter for part in walk(side) if (letter := _factor_before_bracket(part, failure, only_heads))}
        for side in sides
    )
    is_own = any(ours[one] in theirs.values() for one in ours.keys() - theirs)
    return is_own or any(theirs[other] in ours.values() for other in theirs.keys() - ours)


def _factor_before_bracket(node: Node, failure: Attempt, suspects: Container[str] = ()) -> str | None:
    """The letter, if it was read as multiplying a bracket. One that holds a sum counts only after the `suspects`."""
    if not is_call(node) or failure.claim is None or evidence.transposes_in(node.args[1]):
        return None
    letter = innermost(node.args[0]).text
    if bare(node.args[1]).kind in ("add", "neg") and letter not in suspects:
        return None
    if letter in suspects and (name := name_of(node.args[0])):
        return letter if not failure.claim.symbols().keys().isdisjoint((name.key, name.text)) else None
    symbol = failure.claim.symbols().get(letter)
    return letter if symbol is not None and not symbol.args else None


# A further loose notation is one more row in one of these.
_OF_THE_STEP = (
    _is_of_other_arithmetic,
    _is_in_passing,
    _goes_on_outside_the_dollars,
    _joins_no_values,
    _may_be_one_function,
    _may_be_identity,
    _leaves_its_point_unwritten,
    _is_annotated,
    _has_own_inner_product,
    _may_be_in_bits,
    _may_multiply_otherwise,
    _may_be_another_norm,
)
_OF_ALL_PARTS = (_may_be_in_degrees, _may_group_thousands, _may_be_by_parts, _may_be_cross_product)
_OF_ONE_PART = (_has_imaginary_factor, _may_stop_at_a_dot)
