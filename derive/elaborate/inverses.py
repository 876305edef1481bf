"""Inverse functions: they cancel against the function, and are worked out where its definition can be undone."""

from typing import TYPE_CHECKING

from derive.elaborate.library import Surroundings
from derive.resolve.names import head_name, is_call, name_of, operand, stems_in, without_fonts
from derive.syntax.tree import MINUS_ONE, Node, bare, bracketed, joined, once_a_node, walk

if TYPE_CHECKING:
    from derive.elaborate.rewriting import Rewriter

_UNDONE_BY = {r"\exp": r"\log", r"\log": r"\exp"}


def _function_inverted(node: Node) -> Node | None:
    """The g of `g^{-1}(y)`."""
    head = node.args[0] if is_call(node) and len(node.args[1].args) == 1 else None
    return without_fonts(head.args[0]) if head and head.kind == "sup" and head.args[1] == MINUS_ONE else None


@once_a_node
def has_inverse(node: Node) -> bool:
    return _function_inverted(node) is not None or any(map(has_inverse, node.args))


def inverted(rewriter: "Rewriter", node: Node, place: Surroundings) -> Node | None:
    """The value of a call of `g^{-1}`, or of `g(g^{-1}(y))`."""
    if not has_inverse(node) or len(node.args[1].args) != 1:
        return None
    function, inner = _function_inverted(node), bare(node.args[1].args[0])
    if is_call(inner) and without_fonts(node.args[0]) == _function_inverted(inner):
        return operand(rewriter.visit(inner.args[1].args[0], place))
    name = name_of(function) if function else None
    if name is None:
        return None
    library = rewriter.library
    for rule in (*library.definitions(name.stem), *library.equations(name.stem)):
        if len(rule.parameters) != 1 or rule.pattern.args[0] != function or rule in place.active:
            continue
        parameter = rule.parameters[0]
        value = _solved(rule.value, parameter, operand(inner)) if parameter in rule.variables else None
        is_alone = head_name(parameter) and sum(part.text == parameter.text for part in walk(rule.value)) == 1
        if value is not None and is_alone and rewriter.reading.opts("use", rule.label + "inverse", 0.7):
            rewriter.reading.cite(rule.hypothesis)
            return bracketed(rewriter.visit(value, place))
    return None


def _solved(side: Node, unknown: Node, value: Node) -> Node | None:
    """The unknown of `side = value`, where it occurs once and each operation around it is one to one."""
    side = bare(side)
    if without_fonts(side) == unknown:
        return value
    at = next((at for at, arg in enumerate(side.args) if unknown.text in stems_in(arg)), None)
    if at is None or is_call(side):
        return None
    others = [operand(arg) for other, arg in enumerate(side.args) if other != at]
    if side.kind == "add":
        undone = Node("add", (value, *(Node("neg", (other,)) for other in others)))
    elif side.kind == "neg":
        undone = Node("neg", (value,))
    elif side.kind == "product":
        undone = Node("frac", (value, joined("product", others)))
    elif side.kind == "frac":
        undone = Node("frac", (others[0], value)) if at else Node("product", (value, others[0]))
    elif side.kind == "call" and side.text in _UNDONE_BY and not others:
        undone = Node("call", (value,), _UNDONE_BY[side.text])
    elif side.kind == "sup" and side.args[0].text == "e" and at:
        undone = Node("call", (value,), r"\log")
    else:
        return None
    return _solved(side.args[at], unknown, bracketed(undone))
