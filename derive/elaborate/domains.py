"""Stated bounds, tried in numbers: those of a definition, as in "f(x) = x for x > 0", and those of a symbol."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import inf, prod
from operator import ge, gt, le, lt, ne

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.terms import Term
from derive.elaborate.reading import Reading
from derive.resolve import customs
from derive.resolve.declarations import node_of, number_in
from derive.resolve.hypotheses import Relation, relations_among
from derive.resolve.names import Name, bound_variables, is_index_letter, names_in, stems_in, substituted, without_fonts
from derive.resolve.scope import Scope
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, ONE, ZERO, Node, bare, walk

_COMPARISONS = {"<": lt, r"\le": le, ">": gt, r"\ge": ge, r"\ne": ne}
_BOUNDS = {
    "non-negative": (r"\ge", ZERO),
    "nonzero": (r"\ne", ZERO),
    "negative": ("<", ZERO),
    "between 0 and 1": ("<", ONE),
}
_SIZES = [Node("number", text=text) for text in ("0.001", "0.5", "0.999", "1", "1.001", "2", "1000")]
_SPREAD = (ZERO, *_SIZES, *(Node("neg", (size,)) for size in _SIZES))
_MOST_LETTERS = 2


def is_broken(bound: Relation, binding: Mapping[Node, Node], *, may_touch: bool = False) -> bool:
    """Whether the bound fails in numbers at these arguments. With `may_touch`, its end counts as within it."""
    left, right = (_value(substituted(side, binding)) for side in (bound.left, bound.right))
    holds = _COMPARISONS.get(bound.sign)
    if left is None or right is None or holds is None:
        return False
    return not (holds(left, right) or (may_touch and left == right))


def heed_bounds(
    reading: Reading, bounds: Sequence[Relation], arguments: Mapping[Node, Node], integrals: Sequence[Node], of: Node
) -> None:
    """Has the reading list what the function `of` takes for granted at these arguments, or doubt it if unlikely."""
    unknown = messages.UNKNOWN_RANGE.format(latex(of))
    for parameter, argument in arguments.items():
        for integral in (each for each in integrals if stems_in(*each.args[3:]) & stems_in(argument)):
            reading.leave_open(unknown)
            ends = ({parameter: end} for end in integral.args[:2])
            is_beyond = any(is_broken(bound, end, may_touch=True) for end in ends for bound in bounds)
            if is_beyond or not bounds or EMPTY in integral.args[:2]:
                reading.doubt(unknown)
        if stems_in(argument) and bare(argument).kind == "neg":
            reading.doubt(unknown)
        elif stems_in(argument) and without_fonts(argument) != parameter:
            reading.assume(messages.IS_IN_DOMAIN.format(latex(argument), latex(of)))


def heed_restrictions(reading: Reading, sides: Sequence[Node]) -> None:
    """Doubts a reading that uses an equation of some indices within sums that run over all of them."""
    cited = [says for says, _ in relations_among(reading.cited) if says.restricted]
    sums = [part for side in sides for part in walk(side) if part.kind == "big"] if cited else []
    for says in cited:
        indices = {index for name in names_in(says.left) for index in name.indices if is_index_letter(index)}
        over = [each for each in sums if not indices.isdisjoint(bound_variables(each))]
        bound = {variable for each in over for variable in bound_variables(each)}
        if indices and indices <= bound and all(_is_plain_range(each) for each in over):
            reading.doubt(messages.IF_FOR_EVERY_INDEX)


def _is_plain_range(total: Node) -> bool:
    """As in a sum over i, or from i = 1."""
    lower = total.args[0]
    return lower.kind == "name" or (lower.text == "=" and lower.args[1].text == "1")


def stays_below_one(scope: Scope, node: Node) -> bool:
    """Whether its size is below 1 at each of a spread of values of its letters that meets what is stated of them."""
    points = _allowed_points(scope, list(dict.fromkeys(names_in(node))))
    values = [_value(substituted(node, point)) for point in points]
    return bool(values) and all(value is not None and abs(value) < 1 for value in values)


def heed_convergence(reading: Reading, variables: Mapping[str, Name], body: Term, value: Term) -> None:
    """Doubts the `value` of a series, an integral or a limit of `body`, if the text allows values at which it diverges.

    It converges where the logarithms and Gamma functions that the working brought in have positive arguments. Of a
    letter that nothing is said of, that is assumed.
    """
    scope, written = reading.scope, set(t.subterms(body))
    brought = [part for part in t.subterms(value) if part.function in ("log", "gamma") and part not in written]
    inner = set(t.subterms(*(part.args[0] for part in brought)))  # the base of a power is taken for its size
    for part in (each for each in brought if each not in inner):
        names = {label: variables[label] for label in sorted(part.symbols) if label in variables}
        if not names or not all(_has_stated_range(scope, name) for name in names.values()):
            continue
        points = _allowed_points(scope, list(dict.fromkeys(names.values())))
        numbers = ({label: _value(point[_letter(name)]) for label, name in names.items()} for point in points)
        if any((_worth(part.args[0], each) or 0) < 0 for each in numbers):
            reading.doubt(messages.IF_IT_CONVERGES.format(", ".join(name.text for name in names.values())))


def _has_stated_range(scope: Scope, name: Name) -> bool:
    is_count = name.text in customs.letters("counts") or scope.trait(name, "integer")
    return not is_count and (scope.is_declared(name) or bool(_stated_bounds(scope, name)))


def _stated_bounds(scope: Scope, name: Name) -> list[Relation]:
    known = facts.closure(scope.facts(name)) & _BOUNDS.keys()
    written = [says for says, each in scope.relations(name.stem) if each.is_sound and says.sign in _COMPARISONS]
    return written + [Relation(node_of(name), *_BOUNDS[fact], "condition") for fact in known]


def _allowed_points(scope: Scope, names: Sequence[Name]) -> list[dict[Node, Node]]:
    """Those of a spread of values that meet the stated bounds. There are none for more than two letters."""
    if len(names) > _MOST_LETTERS:
        return []
    bounds = [bound for name in names for bound in _stated_bounds(scope, name)]
    points = (dict(zip(map(_letter, names), values, strict=True)) for values in product(_SPREAD, repeat=len(names)))
    return [point for point in points if not any(is_broken(bound, point) for bound in bounds)]


def _letter(name: Name) -> Node:
    return without_fonts(node_of(name))


def _worth(term: Term, numbers: Mapping[str, float | None]) -> float | None:
    """Of a rational function of scalar symbols."""
    if term.op in ("symbol", "number"):
        return numbers.get(term.name) if term.op == "symbol" else float(term.value)
    values = [value for arg in term.args if (value := _worth(arg, numbers)) is not None]
    if len(values) < len(term.args):
        return None
    match term.op, values:
        case "add", _:
            return sum(values)
        case "mul", _:
            return prod(values)
        case "inverse", [value] if value:
            return 1 / value
        case "power", [base, 2]:
            return base * base
        case _:
            return None


def _value(node: Node) -> float | None:
    """Of plain arithmetic."""
    node = bare(node)
    if not node.args:
        return inf if node.text == r"\infty" else None if (number := number_in(node)) is None else float(number)
    values = [value for arg in node.args if (value := _value(arg)) is not None]
    if len(values) < len(node.args):
        return None
    match node.kind, values:
        case "neg", [value]:
            return -value
        case "bars", [value]:
            return abs(value)
        case "add", _:
            return sum(values)
        case "product", _:
            return prod(values)
        case "sup", [base, 2]:
            return base * base
        case kind, [above, below] if below and (kind == "frac" or node.text == "/"):
            return above / below
        case _:
            return None
