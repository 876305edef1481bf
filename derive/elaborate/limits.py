"""Limits: worked out where they are of powers and exponentials at infinity, and otherwise carried by their algebra."""

from derive import messages
from derive.algebra import terms as t
from derive.algebra.sizes import SCALAR
from derive.algebra.terms import Term
from derive.elaborate.context import Context
from derive.elaborate.integrals import at_infinity
from derive.resolve import customs
from derive.resolve.names import MOMENTS, Name, bound_variables, innermost, is_call, name_of, without_fonts
from derive.syntax.printer import latex
from derive.syntax.tree import Node, walk

_DISCONTINUOUS = ("sign", "is_zero", "is_positive")


def limit(ctx: Context, node: Node) -> Term | None:
    """None unless the reading looks inside the limit.

    A limit of sums and products is that of their parts. So is the value at one unknown point, which stands for it.
    """
    lower, _, body = node.args
    variables = bound_variables(node)
    name = name_of(variables[0]) if len(variables) == 1 else None
    way = ctx.reading.choose("limit", "", ("carried", "algebra", "value"), 0.9) if name else "carried"
    if name is None or way == "carried" or name.text in ctx.usage.sizes or _is_nested(ctx, node):
        return None
    label = f"#{latex(without_fonts(lower))}"
    point = t.symbol(name.text + label, SCALAR, frozenset(["positive"]))
    with ctx.binding({variables[0]: point}):
        value = ctx.term(body)
    if any(part.op == "map" and part.data in _DISCONTINUOUS for part in t.subterms(value)):
        return None
    moving = {text for text in value.symbols if text in ctx.variables and _may_move(name, ctx.variables[text])}
    is_far = lower.kind == "relation" and lower.args[1].text == r"\infty"
    if way == "value" and is_far and not moving and (worked := at_infinity(value, point)) is not None:
        ctx.reading.assume(messages.CONVERGES)
        return worked
    ctx.reading.assume(messages.LIMITS_EXIST)
    ctx.reading.leave_open(messages.IS_LIMIT)

    def moved(part: Term) -> Term | None:
        if part.op != "symbol" or part.data.name not in moving:
            return None
        return Term("symbol", part.shape, part.args, part.data._replace(name=part.data.name + label))

    return t.rewritten(value, moved)


def _is_nested(ctx: Context, node: Node) -> bool:
    """Whether it stands within an operator that a limit need not commute with."""
    outer = (
        part
        for part in ctx.usage.parts
        if part.kind in ("big", "integral", "derivative") or (is_call(part) and innermost(part.args[0]).text in MOMENTS)
    )
    return any(inner is node for part in outer for inner in walk(part)[1:])


def _may_move(variable: Name, name: Name) -> bool:
    """Data and estimates change with the size of the sample, though they do not show it."""
    is_parameter = name.stem == name.letter and name.letter not in customs.letters("random")
    return variable.text in customs.letters("counts") and not (is_parameter and not name.is_capital)
