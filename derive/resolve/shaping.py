"""Puts a parsed expression into the form that hypotheses and rewrites are matched in. The text it prints is the same."""

from derive.resolve.names import CALL, EXPECTATION, VARIANCE, index_run, innermost, name_of
from derive.syntax.derivatives import as_derivative
from derive.syntax.tree import POSTFIX, Node, joined

_SPELLINGS = {r"\mathbb{V}": VARIANCE, r"\mathbb{P}": "P", r"\mathcal{P}": "P", r"\mathrm{Prob}": "P"}


def shaped(node: Node) -> Node:
    """Braces are dropped, each name and the bracket after it are paired as a possible call, and E has one spelling."""
    if node.kind == "brace":
        body = shaped(node.args[0])
        return Node("group", (body,), "(", span=node.span) if body.kind in ("add", "neg") else body
    if node.kind == "name":
        return node.with_text(_SPELLINGS[node.text]) if node.text in _SPELLINGS else node
    if not node.args or node.text == CALL:
        return node
    if node.text == "/" and any(part.text == r"\partial" for part in node.args[0].args[:1]):
        node = as_derivative(*node.args, node.span) or node
    if node.kind == "sub" and (name := name_of(node)) and name.stem == innermost(node).text:
        return node.with_args(node.args[0], *(index for script in node.args[1:] for index in index_run(script)))
    args = [shaped(arg) for arg in node.args]
    if node.kind != "product":
        return node.with_args(*args)
    factors = [part for arg in args for part in (arg.args if arg.kind == "product" and not arg.text else [arg])]
    return joined("product", _paired(factors))


def _paired(factors: list[Node]) -> list[Node]:
    paired: list[Node] = []
    for at, factor in enumerate(factors):
        before, bracket = paired[-1] if paired else None, innermost(factor)
        if before is not None and bracket.kind == "group" and _may_be_function(before):
            if innermost(before).text == "E" and before.kind != "prime":
                before = with_innermost(before, innermost(before).with_text(EXPECTATION))
            pair = Node("product", (before, bracket), CALL, span=joined("product", [before, bracket]).span)
            paired[-1] = with_innermost(factor, pair)
        elif before is not None and _is_bare_operator(before):  # E x^2 reaches to the end of the product
            rest = joined("product", _paired(factors[at:]))
            head = with_innermost(before, innermost(before).with_text(EXPECTATION))
            bracket = Node("group", (rest,), "[", span=rest.span)
            return [*paired[:-1], Node("product", (head, bracket), CALL, span=joined("product", [before, rest]).span)]
        else:
            paired.append(factor)
    return paired


def _may_be_function(node: Node) -> bool:
    """A name, perhaps with primes, a label or a power: f, f', h_\\theta, g^{-1}; but not x^T."""
    while node.kind in ("prime", "sup") and not name_of(node):
        node = node.args[0]
    return name_of(node) is not None or (node.kind == "number" and node.text == "1" and node.font != "")


def _is_bare_operator(node: Node) -> bool:
    base = innermost(node)
    return base.text == EXPECTATION or (base.text == "E" and base.font == r"\mathrm")


def with_innermost(node: Node, new: Node) -> Node:
    return node.with_args(with_innermost(node.args[0], new), *node.args[1:]) if node.kind in POSTFIX else new
