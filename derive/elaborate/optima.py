"""Claims about where an objective is least or greatest."""

from derive import messages
from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.terms import Term
from derive.elaborate.context import Context
from derive.elaborate.products import alike
from derive.elaborate.reading import Unreadable
from derive.resolve import customs
from derive.resolve.names import bound_variables, name_of, stems_in
from derive.syntax.tree import Node, bare, parts_of

ARG_OPTIMISERS = (r"\argmin", r"\argmax")
USUAL = customs.letters("variables")


def at_another_value(term: Term, labels: frozenset[str], mark: str) -> Term:
    """The term with a fresh copy of each of these symbols."""

    def copied(part: Term) -> Term | None:
        if part.symbols.isdisjoint(labels):
            return part
        if part.op != "symbol" or part.data.name not in labels:
            return None
        args = tuple(t.rewritten(arg, copied) for arg in part.args)
        return Term("symbol", part.shape, args, part.data._replace(name=f"{{{part.data.name}}}{mark}"))

    return t.rewritten(term, copied)


def claims(ctx: Context, left: Node, sign: str, right: Node) -> list[Claim] | None:
    """None unless a side is an argmin or an argmax that can be compared with the other."""
    first, second = bare(left), bare(right)
    if second.text in ARG_OPTIMISERS and first.text not in ARG_OPTIMISERS:
        first, second = second, first
    variables = bound_variables(first) if first.text in ARG_OPTIMISERS and sign == "=" else []
    if not variables or not all(map(name_of, variables)) or name_of(second):
        return None
    objective = _to_minimise(ctx, first)
    stems = stems_in(*variables)
    labels = frozenset(label for label, name in ctx.variables.items() if name.stem in stems)
    if objective.symbols.isdisjoint(labels) and not any(stem in ctx.usage.subscripts for stem in stems):
        raise Unreadable(messages.NO_VARIABLE)
    if second.text in ARG_OPTIMISERS:
        if stems_in(*bound_variables(second)) != stems or objective.symbols.isdisjoint(labels):
            return None
        other = _to_minimise(ctx, second)
        labels = frozenset(label for label, name in ctx.variables.items() if name.stem in stems)
        return _same_order(ctx, objective, other, labels) if objective != other else None
    variable = ctx.term(variables[0])
    if len(variables) > 1 or variable.op != "symbol" or variable.args:
        return None
    if variable.data.name not in objective.symbols:  # every point would be an optimum
        raise Unreadable(messages.NO_VARIABLE)
    if any(item.kind == "relation" and r"\mathbb{R}" not in stems_in(item) for item in parts_of("list", first.args[0])):
        ctx.reading.leave_open(messages.MAY_BE_CONSTRAINED)
    point = alike(ctx, [(variables[0], variable), (second, ctx.term(second))], messages.SIDES_DIFFER)[1]
    own = t.symbol(ctx.fresh_name(variable.data.name), variable.shape)
    slope = t.gradient(t.substituted(objective, {variable.data.name: own}), own, point)
    least = t.substituted(objective, {variable.data.name: point})
    return [Claim(slope, t.zero(slope.shape)), Claim(least, objective, "<=")]


def _to_minimise(ctx: Context, node: Node) -> Term:
    objective = ctx.scalar(node.args[2], messages.NOT_SCALAR)
    return objective if node.text == r"\argmin" else t.neg(objective)


def _same_order(ctx: Context, one: Term, other: Term, labels: frozenset[str]) -> list[Claim]:
    """One objective is a positive multiple of the other and a constant, perhaps after a log or a square."""
    change = ctx.reading.choose(
        "increasing map", "", ("none", "log left", "log right", "square left", "square right"), 0.7
    )
    if change != "none":
        side = one if change.endswith("left") else other
        is_negated = side.op == "mul" and side.args[0] == t.MINUS_ONE
        size = side.args[1] if is_negated else side
        if change.startswith("square") and not (size.op == "power" and size.args[1] == t.HALF) and size.data != "abs":
            raise Unreadable(messages.SAME_OPTIMUM)
        mapped = t.apply("log", size) if change.startswith("log") else t.power(size, t.number(2))
        mapped = t.neg(mapped) if is_negated else mapped
        one, other = (mapped, other) if change.endswith("left") else (one, mapped)
    ctx.reading.assume(messages.INCREASING_MAP)
    ctx.reading.leave_open(messages.SAME_OPTIMUM)
    (a, b), (c, d) = (
        [t.sub(side, at_another_value(side, labels, mark)) for side in (one, other)] for mark in ("'", "''")
    )
    return [Claim(t.mul(a, d), t.mul(c, b)), Claim(t.number(0), t.mul(a, b), "<=")]
