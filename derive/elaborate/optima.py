"""The least or greatest value of an objective, and claims about where it is reached."""

from collections.abc import Callable

from derive import messages
from derive.algebra import terms as t
from derive.algebra.calculus import degree
from derive.algebra.claims import Claim
from derive.algebra.terms import Term
from derive.elaborate.context import Context
from derive.elaborate.integrals import vertex
from derive.elaborate.kernels import zero_if_positive
from derive.elaborate.products import alike
from derive.elaborate.reading import Unreadable
from derive.elaborate.symbols import named_term
from derive.resolve import customs
from derive.resolve.names import bound_variables, letter, name_of, other_case, stems_in, without_fonts
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, Node, bare, joined, parts_of, walk

ARG_OPTIMISERS = (r"\argmin", r"\argmax")
_MIRRORED = {r"\min": r"\max", r"\inf": r"\sup", r"\argmin": r"\argmax"}
_EXTREMES = (r"\min", r"\max", r"\inf", r"\sup")
USUAL = customs.letters("variables")


def at_another_value(term: Term, labels: frozenset[str], mark: str) -> Term:
    """The term with a fresh copy of each of these symbols."""

    def copied(part: Term) -> Term | None:
        if part.symbols.isdisjoint(labels):
            return part
        if part.op != "symbol" or part.name not in labels:
            return None
        args = tuple(t.rewritten(arg, copied) for arg in part.args)
        return Term("symbol", part.shape, args, part.symbol._replace(name=f"{{{part.name}}}{mark}"))

    return t.rewritten(term, copied)


def claims(ctx: Context, left: Node, sign: str, right: Node) -> list[Claim] | None:
    """None unless a side is an argmin or an argmax that can be compared with the other."""
    first, second = _joint(bare(left)), _joint(bare(right))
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
        ours, theirs = _constraints(first), _constraints(second)
        if ours and theirs and ours != theirs:
            return None
        other = _to_minimise(ctx, second)
        labels = frozenset(label for label, name in ctx.variables.items() if name.stem in stems)
        if objective == other or other.symbols.isdisjoint(labels):  # a constant has every point for optimum
            return None
        return _same_order(ctx, objective, other, labels)
    variable = ctx.term(variables[0])
    if len(variables) > 1 or variable.op != "symbol" or variable.args:
        return None
    if variable.name not in objective.symbols:  # every point would be an optimum
        raise Unreadable(messages.NO_VARIABLE)
    if _constraints(first) or variable.facts or next(ctx.scope.relations(variables[0].text), None):
        ctx.reading.leave_open(messages.MAY_BE_CONSTRAINED)
        if stems_in(second):
            ctx.reading.assume(messages.IS_FEASIBLE)
        else:
            ctx.reading.doubt(messages.IF_FEASIBLE)
    point = alike(ctx, [(variables[0], variable), (second, ctx.term(second))], messages.SIDES_DIFFER)[1]
    own = t.symbol(ctx.fresh_name(variable.name), variable.shape)
    slope = t.gradient(t.substituted(objective, {variable.name: own}), own, point)
    least = t.substituted(objective, {variable.name: point})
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
        if (
            change.startswith("square")
            and not (size.op == "power" and size.args[1] == t.HALF)
            and size.function != "abs"
        ):
            raise Unreadable(messages.SAME_OPTIMUM)
        mapped = t.apply("log", size) if change.startswith("log") else t.power(size, t.number(2))
        mapped = t.neg(mapped) if is_negated else mapped
        one, other = (mapped, other) if change.endswith("left") else (one, mapped)
    ctx.reading.assume(messages.INCREASING_MAP)
    ctx.reading.leave_open(messages.SAME_OPTIMUM)
    (a, b), (c, d) = (
        [t.sub(side, at_another_value(side, labels, mark)) for side in (one, other)] for mark in ("'", "''")
    )
    # With the 0 on the left, the second claim would be taken for one whose sides have both been wiped out.
    return [Claim(t.mul(a, d), t.mul(c, b)), Claim(t.neg(t.mul(a, b)), t.number(0), "<=")]


def _joint(node: Node) -> Node:
    """An optimum over a tuple, or several of one kind in a row, as one over a list."""
    if node.kind != "big" or node.text not in (*_EXTREMES, *ARG_OPTIMISERS):
        return node
    lower, upper, body = node.args
    items = list(lower.args if lower.kind == "list" or (lower.kind == "group" and lower.text == "(") else [lower])
    inner = _joint(bare(body))
    if inner.kind == "big" and inner.text == node.text in _EXTREMES and upper == inner.args[1] == EMPTY:
        items, body = [*items, *parts_of("list", inner.args[0])], inner.args[2]
    return node.with_args(joined("list", items), upper, body)


def _constraints(node: Node) -> set[Node]:
    items = map(without_fonts, parts_of("list", node.args[0]))
    return {item for item in items if not (name_of(item) or _is_real(item))}


def _is_real(item: Node) -> bool:
    space = item.args[1] if item.text == r"\in" and name_of(item.args[0]) else EMPTY
    return (space.args[0] if space.kind == "sup" else space).text == r"\mathbb{R}"


def optimum(ctx: Context, node: Node) -> Term:
    """A limit or an optimum is an unknown function of its body, unless the body is a quadratic."""
    node = _joint(node)
    lower, upper, body = node.args
    ctx.reading.leave_open(messages.IS_LIMIT if node.text in (r"\lim", r"\plim") else messages.MINIMUM_VALUE)
    value = ctx.term(body)
    variables = bound_variables(node)
    shape = value.shape
    if node.text in ARG_OPTIMISERS and len(variables) == 1 and (name := name_of(variables[0])):
        shape = named_term(ctx, name, variables[0]).shape
    sign = node.text
    if sign in _MIRRORED and value.is_scalar:  # the least of f is minus the greatest of -f
        sign, value = _MIRRORED[sign], t.neg(value)
    outer = [ctx.bound[letter(stem)] for stem in sorted(stems_in(lower, upper)) if letter(stem) in ctx.bound]
    items = [latex(without_fonts(item)) for item in parts_of("list", lower)]
    is_unordered = node.text in _EXTREMES and all(
        item.kind == "relation" or item in variables for item in parts_of("list", lower)
    )
    label = f"{sign}#{', '.join(sorted(items) if is_unordered else items)} {latex(without_fonts(upper))}"

    def unknown(objective: Term) -> Term:
        return t.symbol(label, shape, args=[objective, *outer])

    if node.text not in _EXTREMES or not value.is_scalar:
        return unknown(value)
    result = _greatest(ctx, node, value, unknown)
    return result if sign == node.text else t.neg(result)


def _greatest(ctx: Context, node: Node, value: Term, unknown: Callable[[Term], Term]) -> Term:
    labels = _shown_variables(ctx, node, value)
    if not labels:
        return unknown(value)
    symbols = {part.name: part for part in t.subterms(value) if part.op == "symbol" and part.name in labels}
    is_quadratic = (
        not _constraints(node)
        and node.args[1] == EMPTY
        and degree(value, labels) == 2
        and {ctx.variables[label].text for label in labels}
        == {name.text for name in map(name_of, bound_variables(node)) if name}
        and all((each.is_scalar or each.is_column) and not each.args and not each.facts for each in symbols.values())
    )
    if is_quadratic and ctx.reading.opts("evaluate", "quadratic", 0.9):
        for _, variable in sorted(symbols.items()):
            value = _peak(value, variable)
        return value
    if sum(each.text in _EXTREMES for each in ctx.usage.binders) < 2 or not ctx.reading.opts("evaluate", "optimum", 1):
        return unknown(value)
    # Any constant and any positive factor may be taken out, and these two leave the same of all that differ by such.
    base, other = (at_another_value(value, labels, mark) for mark in ("#base", "#other"))
    scale = t.apply("abs", t.sub(other, base))
    return t.add(base, t.mul(scale, unknown(t.divide(t.sub(value, base), scale))))


def _peak(quadratic: Term, variable: Term) -> Term:
    """It has no value where the quadratic is seen to curve upwards."""
    hessian, point = vertex(quadratic, variable)
    return t.add(t.substituted(quadratic, {variable.name: point}), zero_if_positive(t.neg(t.trace(hessian))))


def _shown_variables(ctx: Context, node: Node, value: Term) -> frozenset[str]:
    """The symbols that the optimum is over; none unless the value plainly depends on them in no other way."""
    stems = {name.stem for name in map(name_of, bound_variables(node)) if name}
    names = {label: ctx.variables[label] for label in value.symbols if label in ctx.variables}
    labels = frozenset(label for label, name in names.items() if name.stem in stems)
    others = {name.stem for label, name in names.items() if label not in labels}
    scripts = stems_in(
        *(each for part in walk(node.args[2]) if part.kind in ("sub", "sample") for each in part.args[1:])
    )
    is_hidden = (
        not stems.isdisjoint(scripts | set(map(other_case, others)) | _defined_through(ctx, others))
        or any(stem in other for other in others if "#" in other for stem in stems)
        or value.has_derivative
    )
    return frozenset() if is_hidden or {names[label].stem for label in labels} != stems else labels


def _defined_through(ctx: Context, stems: set[str]) -> set[str]:
    found, waiting = set(stems), list(stems)
    while waiting:
        reached = stems_in(*(says.right for says, _ in ctx.scope.definitions(waiting.pop()))) - found
        found |= reached
        waiting += reached
    return found
