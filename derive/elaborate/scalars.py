"""The symbols that an expression shows to be numbers, by where they stand."""

from collections.abc import Sequence

from derive.elaborate.letters import key_of
from derive.resolve import customs
from derive.resolve.names import innermost, is_call, name_of
from derive.syntax.tree import Node, bare, once_a_node, parts_of, walk


@once_a_node
def shown_scalars(node: Node) -> frozenset[str]:
    """The keys of those that divide, stand in an exponent or a limit, or are added to a number or an inner product."""
    keys: set[str | None] = set()
    for place in (bare(each) for part in walk(node) for each in _places(part)):
        factors = parts_of("product", place) if not is_call(place) else (place,)
        if all(each.kind != "transpose" for each in factors):
            keys.update(key_of(each.args[0] if each.kind == "sup" and not name_of(each) else each) for each in factors)
    return frozenset(filter(None, keys))


def _places(node: Node) -> Sequence[Node]:
    """The parts of the node that must be numbers."""
    if node.kind in ("factorial", "binomial"):
        return node.args
    if node.kind == "frac" or (node.kind == "binary" and node.text == "/"):
        return node.args[1:]
    if node.kind == "sup" and not name_of(node):
        exponent = node.args[1]
        return [each for each in walk(exponent) if name_of(each)] if _is_arithmetic(exponent) else [exponent]
    if node.kind == "call" and node.text == r"\log" and (name := name_of(bare(node.args[0]))):
        return node.args[:1] if not name.bold and innermost(bare(node.args[0])).text.isupper() else ()
    if node.kind == "big":
        return node.args[1:2]
    if node.kind != "add":
        return ()
    terms = [term.args[0] if term.kind == "neg" else term for term in node.args]
    if any(bare(term).kind == "number" and term.text != "0" for term in node.args):
        return [term for term, written in zip(terms, node.args, strict=True) if not is_call(written)]
    return [term for term in terms if _is_small(term)] if any(map(_is_inner_product, terms)) else ()


def _is_small(node: Node) -> bool:
    """Whether it is a name that is not written as a matrix or a bold vector is."""
    name = name_of(node)
    return name is not None and not name.bold and (not name.is_capital or name.letter in customs.letters("responses"))


def _is_inner_product(node: Node) -> bool:
    """As `w^T x` and `x^T A x` are, and a norm."""
    if innermost(node).kind in ("norm", "inner"):
        return True
    if node.kind != "product" or node.args[0].kind != "transpose":
        return False
    ends = name_of(node.args[0].args[0]), name_of(node.args[-1])
    return all(name is not None and not name.is_capital for name in ends)


def _is_arithmetic(node: Node) -> bool:
    """Whether it only adds and divides plain letters and numbers, as the exponent `(n - K) / 2` does."""
    is_operation = node.kind in ("add", "neg", "frac", "group") or node.text == "/"
    return all(map(_is_arithmetic, node.args)) if is_operation else node.kind in ("name", "number") and not node.font
