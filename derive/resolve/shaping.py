"""Puts a parsed expression into the form that hypotheses and rewrites are matched in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from derive.resolve import customs
from derive.resolve.names import (
    CALL,
    EXPECTATION,
    MOMENTS,
    VARIANCE,
    arguments_of,
    index_run,
    innermost,
    is_call,
    name_of,
    stems_in,
)
from derive.syntax.derivatives import as_derivative
from derive.syntax.parser import parse_latex
from derive.syntax.tree import EMPTY, POSTFIX, Node, bare, joined

_SPELLINGS = {r"\mathbb{V}": VARIANCE, r"\mathbb{P}": "P", r"\mathcal{P}": "P", r"\mathrm{Prob}": "P"}


@lru_cache(maxsize=512)
def shaped_formula(formula: str) -> Node:
    """The shaped tree of one of our own formulas, which must parse."""
    return shaped(parse_latex(formula))


def shaped(node: Node, *, e_is_function: bool = False) -> Node:
    """Braces are dropped, each name and the bracket after it are paired as a possible call, and E has one spelling.

    With `e_is_function`, E(w) is no expectation.
    """
    if node.kind == "brace":
        body = shaped(node.args[0], e_is_function=e_is_function)
        return Node("group", (body,), "(", span=node.span) if body.kind in ("add", "neg") else body
    if node.kind == "name":
        return node.with_text(_SPELLINGS[node.text]) if node.text in _SPELLINGS else node
    if not node.args or node.text == CALL:
        return node
    if series := _series(node):
        return shaped(series, e_is_function=e_is_function)
    if average := _average(node):
        return shaped(average, e_is_function=e_is_function)
    if node.kind == "pinv" and (name := name_of(node.args[0])) and not name.is_capital:  # x^+ is the next x
        return with_innermost(node.args[0], innermost(node).with_text(f"{innermost(node).text}^{{{node.text}}}"))
    if node.text == "/" and any(part.text == r"\partial" for part in node.args[0].args[:1]):
        node = as_derivative(node.args[0], node.args[1], node.span) or node
    if node.kind == "sub" and (name := name_of(node)) and name.stem == innermost(node).text:
        return node.with_args(node.args[0], *(index for script in node.args[1:] for index in index_run(script)))
    args = [shaped(arg, e_is_function=e_is_function) for arg in node.args]
    if node.kind != "product":
        return node.with_args(*args)
    factors = [part for arg in args for part in (arg.args if arg.kind == "product" and not arg.text else [arg])]
    return joined("product", _paired(factors, e_is_function))


def _series(node: Node) -> Node | None:
    """The limit of partial sums, as the series that it defines."""
    if node.kind != "big" or node.text != r"\lim" or node.args[0].text != r"\to":
        return None
    (count, end), total = node.args[0].args, bare(node.args[2])
    is_partial = total.kind == "big" and total.text == r"\sum" and total.args[1] == count and count.kind == "name"
    if not is_partial or end.text != r"\infty" or count.text in stems_in(total.args[0], total.args[2]):
        return None
    return replace(total, args=(total.args[0], end, total.args[2]), span=node.span)


def _average(node: Node) -> Node | None:
    """`\\langle f \\rangle_{p(x)}` as an expectation. Without a distribution, the brackets may be anything."""
    if node.kind != "sub" or node.args[0].kind != "inner" or len(node.args[0].args) != 1:
        return None
    body, law = node.args[0].args[0], node.args[1]
    is_applied = law.kind == "product" and law.args[-1].kind == "group"
    if body.kind == "given" or not (is_applied or innermost(law).text in ("p", "q", "P", "Q")):
        return None
    head = node.with_args(Node("name", text=EXPECTATION, span=node.span), *node.args[1:])
    return Node("product", (head, Node("group", (body,), "[", span=node.span)), span=node.span)


def _paired(factors: list[Node], e_is_function: bool) -> list[Node]:
    paired: list[Node] = []
    for at, factor in enumerate(factors):
        before, bracket = paired[-1] if paired else None, innermost(factor)
        if (
            before is not None
            and bracket.kind == "group"
            and (_may_be_function(before) or _is_indicator(before, bracket))
        ):
            is_function = bracket.text == "(" and (e_is_function or len(bracket.args) > 1)  # as an energy E(v, h) is
            if innermost(before).text == "E" and before.kind != "prime" and not is_function:
                before = with_innermost(before, innermost(before).with_text(EXPECTATION))
            pair = Node("product", (before, bracket), CALL, span=joined("product", [before, bracket]).span)
            paired[-1] = with_innermost(factor, pair)
        elif before is not None and _is_transposed_mean(before, bracket):
            mean = _paired([before.args[0], bracket], e_is_function)[0]
            paired[-1] = with_innermost(factor, replace(before, args=(mean,), span=mean.span))
        elif before is not None and _is_bare_operator(before, bracket):  # E x^2 reaches to the end of the product
            rest = joined("product", _paired(factors[at:], e_is_function))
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


def _is_indicator(node: Node, bracket: Node) -> bool:
    return node.kind == "number" and node.text == "1" and all(item.kind == "relation" for item in bracket.args)


def _is_transposed_mean(node: Node, bracket: Node) -> bool:
    """`E^T[X]`, for `E[X]^T`."""
    is_mean = innermost(node).text == EXPECTATION or (innermost(node).text == "E" and bracket.text == "[")
    return node.kind == "transpose" and bracket.kind == "group" and is_mean


def _is_bare_operator(node: Node, operand: Node) -> bool:
    base = innermost(node)
    is_plainly = base.font == r"\mathrm" or (node is base and operand.kind == "norm")
    return base.text == EXPECTATION or (base.text == "E" and is_plainly)


def shows_e_as_function(nodes: Sequence[Node], reach: Callable[[Node], frozenset[str]]) -> bool:
    """E(w) is an error or an energy where w is free in its value, or where it is differentiated by w."""
    first, *values = (shaped(node, e_is_function=True) for node in nodes)
    applied = bare(first.args[0]) if first.kind == "derivative" else first
    if (
        not is_call(applied)
        or innermost(applied.args[0]).text != "E"
        or applied.args[1].text != "("
        or arguments_of(applied)[1]
    ):
        return False
    arguments = [name_of(item) for item in arguments_of(applied)[0]]
    if not all(
        name
        and name.letter not in customs.letters("random") - {"W"}
        and not name.stem.startswith((r"\hat", r"\bar", r"\tilde"))
        for name in arguments
    ):
        return False
    own = stems_in(applied.args[1])
    if first.kind == "derivative":
        return first.args[1] == EMPTY or not own.isdisjoint(stems_in(first.args[1]))
    return len(values) > 0 and not own.isdisjoint(reach(values[0])) and stems_in(values[0]).isdisjoint(("E", *MOMENTS))


def with_innermost(node: Node, new: Node) -> Node:
    return node.with_args(with_innermost(node.args[0], new), *node.args[1:]) if node.kind in POSTFIX else new
