r"""Equations that the field takes for granted, such as `H = X (X^T X)^{-1} X^T`.

One is offered only for a name or a function that the document has not defined and that the statement does not set out
to find, and only if its value is in symbols that the statement already has.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from derive import messages
from derive.elaborate.library import LIBERTY, Library
from derive.elaborate.reading import Reading
from derive.elaborate.rules import matched
from derive.resolve.hypotheses import Counted, Meaning
from derive.resolve.names import (
    Name,
    bound_variables,
    head_name,
    innermost,
    is_call,
    is_moment,
    letter,
    name_of,
    names_in,
    operand,
    substituted,
    without_fonts,
)
from derive.resolve.shaping import shaped_formula
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, Node, bare, rewrite, walk

_WEIGHTS, _ERRORS = (r"\beta", r"\theta", "w"), (r"\epsilon", "u", "e")
# Each row is a name and its value. The letters a and b and the indices i and t stand for anything.
_EQUATIONS = (
    *(
        (name + script, rf"{rest} {x} \cdot ({x}^T {x})^{{-1}} {x}^T")
        for name, rest in (("H", ""), ("P", ""), ("M", "I -"))
        for script, x in (("", "X"), *((f"_{{{x}}}", x) for x in ("X", "X_1", "X_2", "Z")))
    ),
    *((rf"\hat{{{y}}}", rf"X \hat{{{w}}}") for w in _WEIGHTS for y in "yY"),
    *((rf"\hat{{{y}}}", f"H {y}") for y in "yY"),
    *((r"\hat{\beta}", f"(X^T X)^{{-1}} X^T {y}") for y in "yY"),
    *((y, f"X {w} + {e}") for w in _WEIGHTS for y in "yY" for e in _ERRORS),
    *(
        (f"{e}{i}", rf"{y}{i} - \hat{{{y}}}{i}")
        for e in ("e", "r", r"\hat{\epsilon}", r"\hat{u}", r"\hat{e}")
        for y in "yY"
        for i in ("", "_i")
    ),
    *((rf"\hat{{{y}}}_i", rf"\hat{{\beta}}_0 + \hat{{\beta}}_1 {x}_i") for x, y in ("xy", "XY", "xY")),
    *(
        (name.format(x=x, y=y), value.format(x=x, y=y))
        for x, y in ("xx", "xy", "yy", "XX", "XY", "YY")
        for name, value in (
            ("S_{{{x}{y}}}", r"\sum_i ({x}_i - \bar{{{x}}}) ({y}_i - \bar{{{y}}})"),
            ("s_{{{x}{y}}}", r"\frac{{1}}{{n - 1}} \sum_i ({x}_i - \bar{{{x}}}) ({y}_i - \bar{{{y}}})"),
        )
    ),
    *((f"s_{x}^2", rf"\frac{{1}}{{n - 1}} \sum_i ({x}_i - \bar{{{x}}})^2") for x in "xyXY"),
    *((n, f"{n}_{a} + {n}_{b}") for n in "nN" for a, b in ("12", "01")),
    *((rf"\rho_{{{x}{y}}}", rf"\frac{{\sigma_{{{x}{y}}}}}{{\sigma_{x} \sigma_{y}}}") for x, y in ("xy", "XY", "12")),
    *((rf"\Delta({x}_t)", f"{x}_t - {x}_{{t - 1}}") for x in "xyzXY"),
    *((f"{k}(a, b)", rf"{phi}(a)^T {phi}(b)") for k in ("K", "k", r"\kappa") for phi in (r"\phi", r"\Phi", r"\varphi")),
    ("B(a, b)", r"\frac{\Gamma(a) \Gamma(b)}{\Gamma(a + b)}"),
    *((f"f_{x}(a)", f"F_{x}'(a)") for x in "XYZ"),
    (r"\phi(a)", r"\Phi'(a)"),
    (r"\Phi(-a)", r"1 - \Phi(a)"),
)
_MEANINGS: dict[str, Meaning] = {
    **dict.fromkeys(("H", r"\hat{\beta}", r"\hat{y}", r"\hat{Y}"), "least squares"),
    **dict.fromkeys((r"\phi", r"\Phi"), "normal law"),
}
_FREE = frozenset(map(letter, ("a", "b", "i", "t")))
_ALWAYS_KNOWN = frozenset(("I", r"\Gamma"))
_COUNTS = ("n", "N")


@cache
def _customs() -> dict[str, list[tuple[Node, str]]]:
    """The patterns and their values in LaTeX, by the stem that each gives a value to."""
    found: dict[str, list[tuple[Node, str]]] = {}
    for name, value in _EQUATIONS:
        pattern = without_fonts(shaped_formula(name))
        found.setdefault(innermost(_head(pattern)).text, []).append((pattern, value))
    return found


def with_customs(reading: Reading, library: Library, sides: Sequence[Node]) -> list[Node]:
    """The sides, with customary values for their names if the reading takes them. Premises take none."""
    values = {
        node: value
        for node, value in (_values(*sides) if len(sides) == 2 else ())
        if _is_undefined(library, node) and not _has_more_parts(library, node, value)
    }
    values |= dict(_sample_means(library, sides))
    if not values or not reading.opts(LIBERTY, "equations", 0.8):
        return list(sides)
    for node, value in values.items():
        reading.assume(messages.BY_CUSTOM.format(f"{latex(node)} = {latex(value)}"))
        reading.leave_open(messages.MAY_BE_TIED.format(latex(node)))

    def valued(node: Node) -> Node | None:
        return operand(values[node]) if node in values else node if name_of(node) else None

    return [rewrite(side, valued) for side in sides]


def _sample_means(library: Library, sides: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """The bar of a listed random sample, in a statement that takes its moments and has no sum to show its range."""
    parts = [part for side in sides[:2] for part in walk(side)]
    if len(sides) > 2 or not any(map(is_moment, parts)) or any(part.kind == "big" for part in parts):
        return
    scope = library.scope
    for node in (part for part in parts if part.kind == "name" and part.text.startswith(r"\bar{")):
        stem = node.text[len(r"\bar{") : -1]
        count = next((says.count for says, each in scope.said(Counted, stem) if scope.is_near(each)), None)
        is_mean = scope.may_mean(Name(node.text), "mean") and _is_undefined(library, node)
        if count and is_mean and scope.trait(Name(stem, "_", (letter("i"),)), "random"):
            yield node, shaped_formula(rf"\frac{{1}}{{{count.text}}} \sum_{{i=1}}^{{{count.text}}} {stem}_i")


def _head(node: Node) -> Node:
    return node.args[0] if is_call(node) else node


def _is_undefined(library: Library, node: Node) -> bool:
    own = head_name(_head(node))
    assert own is not None
    rules = (*library.definitions(own.stem), *library.equations(own.stem))
    heads = (head for rule in rules if (head := head_name(rule.pattern)) and rule.label.endswith(">"))
    if (meaning := _MEANINGS.get(own.stem)) and not library.scope.may_mean(own, meaning):
        return False
    return not any(
        head.stem == own.stem and (head.key == own.key or not (head.indices and own.indices)) for head in heads
    )


def _has_more_parts(library: Library, node: Node, value: Node) -> bool:
    """Whether the document has split a count into other parts than the two of its customary value."""
    parts = (Name(node.text, "_", (Node("number", text=digit),)) for digit in "0123")
    return node.text in _COUNTS and any(library.scope.has_seen(part) and part not in names_in(value) for part in parts)


@lru_cache(maxsize=16)
def _values(left: Node, right: Node) -> list[tuple[Node, Node]]:
    found = []
    for side, other in ((left, right), (right, left)):
        for node in dict.fromkeys(_named_parts(side)):
            rows = _customs().get(innermost(_head(node)).text, [])
            is_sought = node is bare(side) and (side is left or not is_call(node))
            if rows and not is_sought and (is_call(node) or without_fonts(node) not in walk(without_fonts(other))):
                values = (_value(pattern, shaped_formula(value), node, side, other) for pattern, value in rows)
                found += [(node, value) for value in values if value][:1]
    return found


def _named_parts(node: Node) -> Iterator[Node]:
    """Its names, its powers of names and its calls."""
    if name_of(_head(node)) or (node.kind == "sup" and name_of(node.args[0])):
        yield node
    if not name_of(node):
        for arg in node.args[1:] if is_call(node) else node.args[2:] if node.kind == "big" else node.args:
            yield from _named_parts(arg)


def _value(pattern: Node, value: Node, node: Node, side: Node, other: Node) -> Node | None:
    """The value at the node, if the other side has its symbols. X and n may be on either side."""
    binding = matched(pattern, node, _FREE)
    if binding is None:
        return None
    value = substituted(value, binding)
    arguments = set(names_in(node.args[1])) if is_call(node) else set()
    needed = {name.key for name in names_in(value) if name not in arguments} - _ALWAYS_KNOWN
    ours, theirs = ({name.key for name in names_in(each)} for each in (side, other))
    if not needed <= theirs | (ours if is_call(node) else ours & {"X", *_COUNTS}) and node.text not in _COUNTS:
        return None
    if node.text in _COUNTS:  # it is the sum of two parts only if there are no others
        parts = {name.text for each in (side, other) for name in names_in(each) if name.stem == node.text}
        if parts != {node.text, *(name.text for name in names_in(value))}:
            return None
    return _spelt(value, side, other)


def _spelt(value: Node, side: Node, other: Node) -> Node | None:
    """The value in the statement's own fonts, with its sum over the whole range that the other side sums over."""
    fonts = {part.text: part for each in (side, other) for part in walk(each) if part.kind == "name"}
    model = next(filter(_is_whole_sum, walk(other)), None)
    if model is None and any(part.kind == "big" for part in walk(value)):
        return None

    def spelt(part: Node) -> Node | None:
        if part.kind == "big" and model:
            body = substituted(rewrite(part.args[2], spelt), {part.args[0]: bound_variables(model)[0]})
            return model.with_args(*model.args[:2], body)
        return fonts.get(part.text) if part.kind == "name" else None

    return rewrite(value, spelt)


def _is_whole_sum(node: Node) -> bool:
    if node.kind != "big" or node.text != r"\sum":
        return False
    lower, upper = node.args[:2]
    starts_at_one = lower.kind == "name" or (lower.text == "=" and lower.args[1].text == "1")
    return starts_at_one and (upper == EMPTY or upper.text in _COUNTS)
