"""Derivatives, in the layout that the reading takes."""

from collections.abc import Sequence

from derive import messages
from derive.algebra import terms as t
from derive.algebra.calculus import without_derivatives
from derive.algebra.terms import Term
from derive.elaborate.context import Context, shown
from derive.elaborate.grammar import DIFFERENTIAL
from derive.elaborate.indices import scripts_of
from derive.elaborate.library import INCREMENT, PULLED
from derive.elaborate.reading import Unreadable
from derive.elaborate.symbols import opaque
from derive.resolve.names import Name, arguments_of, bound_variables, is_call, name_of, names_in, stems_in
from derive.syntax.tree import Node, bare, is_zero, walk

_LAYOUTS = {
    None: ("mixed", "denominator", "numerator"),
    "numerator layout": ("mixed", "numerator"),
    "denominator layout": ("denominator",),
}


def derivative(ctx: Context, node: Node) -> Term:
    body_node, *written = node.args
    variables = [bare(each.args[0] if each.kind == "transpose" else each) for each in written]
    if _is_step_of_recurrence(bare(body_node), variables[0]):
        return opaque(ctx, node, messages.NOT_A_FUNCTION_OF.format(shown(body_node), shown(variables[0])))
    if not ctx.varying and _is_absent_expression(variables[0], body_node):
        return opaque(ctx, node, messages.NOT_A_VARIABLE.format(shown(variables[0])))
    is_pulled = node.text == PULLED
    outer, ctx.varying = ctx.varying, (*ctx.varying, *(name.stem for each in variables for name in names_in(each)))
    try:
        _shape_increments(ctx, body_node, variables)
        body = ctx.term(body_node.args[1] if is_pulled else body_node)
        by = [ctx.term(variable) for variable in variables]
    finally:
        ctx.varying = outer
    if is_pulled:
        result = _pulled_back(ctx, node, body, by[0])
    elif node.text == "'" and not by[0].is_scalar and ctx.unify(body.shape, by[0].shape):
        result = _entrywise_slope(ctx, body, by)
    else:
        result = body
        for variable, each in zip(variables, by, strict=True):
            if not result.symbols & each.symbols:
                ctx.reading.leave_open(messages.NOT_A_FUNCTION_OF.format(shown(body_node), shown(variable)))
                ctx.has_idle_derivative = True
                if any(part.op == "symbol" and "#" in part.name and part.args for part in t.subterms(result)):
                    if body.is_scalar and all(other.is_scalar for other in by) and _is_carried(ctx, node):
                        return opaque(ctx, node, messages.NOT_A_FUNCTION_OF.format(shown(body_node), shown(variable)))
                    ctx.reading.doubt(messages.NOT_A_FUNCTION_OF.format(shown(body_node), shown(variable)))
            result = _by(ctx, result, each, variable)
        result = _laid_out(ctx, result, body, by, written)
    increments = {symbol for each in by for symbol in each.symbols if INCREMENT in symbol}
    return t.rewritten(
        result,
        lambda term: (
            t.zero(term.shape)
            if term.op == "symbol" and term.name in increments
            else None
            if term.symbols & increments
            else term
        ),
    )


def _shape_increments(ctx: Context, body: Node, variables: Sequence[Node]) -> None:
    """An increment has the shape of what it is added to, so its kind needs no guess of its own."""
    stems = {stem for stem in stems_in(*variables) if INCREMENT in stem}
    parts = walk(body) if stems else []
    bound = stems_in(*(variable for part in parts for variable in bound_variables(part)))
    for part in parts:
        name = name_of(part.args[-1]) if part.kind == "add" else None
        if name and name.stem in stems and bound.isdisjoint(stems_in(part)) and not is_zero(part.args[0]):
            labels = _labels(ctx, name)
            if labels.isdisjoint(ctx.shapes):
                ctx.shapes.update(dict.fromkeys(labels, ctx.term(part.args[0]).shape))


def _labels(ctx: Context, name: Name) -> set[str]:
    """What the name's shape may be kept under: its own text, or that of its family."""
    return {name.text, scripts_of(ctx, name)[0]}


def _is_carried(ctx: Context, node: Node) -> bool:
    """Whether the statement only takes this derivative from one side to the other, so that its value is no matter."""
    return not ctx.varying and ctx.usage.parts.count(node) > 1


def _is_absent_expression(variable: Node, body: Node) -> bool:
    """As in the derivative of f(Az) by (Az)_k, which can be carried along but not worked out."""
    return (
        not name_of(variable)
        and len(list(names_in(variable))) > 1
        and not stems_in(body).isdisjoint(stems_in(variable))
    )


def _pulled_back(ctx: Context, node: Node, body: Term, variable: Term) -> Term:
    """The gradient of the inner product of the body with weights that are held fixed."""
    written, body_node = node.args[0].args
    through = name_of(bare(written).args[1]) if bare(written).kind == "derivative" else None
    if through and not ctx.scope.is_declared(through):  # it is the name of the body, so it needs no guess
        for label in _labels(ctx, through):
            ctx.shapes.setdefault(label, body.shape)
    weights = ctx.term(written)
    if weights.is_row and body.is_column:
        weights = t.transpose(weights)
    if not ctx.unify(weights.shape, body.shape):
        raise ctx.clash(messages.NO_INNER_PRODUCT, (written, weights), (body_node, body))
    if not body.symbols & variable.symbols:
        ctx.reading.doubt(messages.NOT_A_FUNCTION_OF.format(shown(body_node), shown(node.args[1])))
    held = t.symbol(ctx.fresh_name("g"), body.shape)
    slope = without_derivatives(_by(ctx, t.inner(held, body), variable, node.args[1]))
    return t.substituted(slope, {held.name: weights})


def _is_step_of_recurrence(body: Node, variable: Node) -> bool:
    """As in the derivative of s_t by s_{t-1}, which is not that of one free variable by another."""
    ours, theirs = name_of(body), name_of(variable)
    if not (ours and theirs and ours.key == theirs.key and ours != theirs):
        return False
    return any(index.kind == "add" for index in (*ours.indices, *theirs.indices))


def _entrywise_slope(ctx: Context, body: Term, by: list[Term]) -> Term:
    """The prime of a function that acts on each entry."""
    for each in by:
        step = t.symbol(ctx.fresh_name("h"), t.UNIT.shape)
        moved = t.substituted(body, {each.name: t.add(each, t.mul(step, t.ones(each.shape)))})
        body = t.gradient(moved, step, t.number(0))
    return body


def _laid_out(ctx: Context, result: Term, body: Term, by: list[Term], written: list[Node]) -> Term:
    if len(by) > 1 or by[0].is_scalar:
        return result
    stated = ctx.scope.convention("numerator layout", "denominator layout")
    if written[0].kind == "transpose":
        return t.transpose(result) if body.is_scalar else result
    if body.is_scalar and by[0].is_matrix:
        return (
            t.transpose(result) if stated == "numerator layout" and ctx.reading.opts("layout", "matrix", 1) else result
        )
    layout = ctx.reading.choose(
        "layout",
        "",
        _LAYOUTS[stated] + (("numerator",) if body.is_scalar and stated == "denominator layout" else ()),
        1,
    )
    return t.transpose(result) if layout == ("numerator" if body.is_scalar else "denominator") else result


def _by(ctx: Context, body: Term, variable: Term, node: Node) -> Term:
    """The gradient by a symbol, by one member or entry of it, or by an expression in one symbol."""
    if body.is_row and not variable.is_scalar:
        body = t.transpose(body)
    if variable.is_row and not body.is_scalar:
        raise Unreadable(messages.TENSOR_DERIVATIVE)
    if not (body.is_scalar or variable.is_scalar or (body.is_column and variable.is_column)):
        raise Unreadable(messages.TENSOR_DERIVATIVE)
    own = t.symbol(ctx.fresh_name(shown(node)), variable.shape)
    if variable.op == "symbol" and not variable.args:
        return t.gradient(t.substituted(body, {variable.name: own}), own, variable)
    if variable.op == "symbol":

        def moved(term: Term) -> Term | None:
            if term.op != "symbol" or term.name != variable.name:
                return None
            return t.add(term, t.mul(t.UNIT, *map(ctx.equals, term.args, variable.args), own))

        return t.gradient(t.rewritten(body, moved), own, t.zero(own.shape))
    symbols = [term for term in t.subterms(variable) if term.op == "symbol"]
    if len(set(symbols)) != 1:
        raise Unreadable(messages.NOT_A_VARIABLE.format(shown(node)))
    array = symbols[0]
    if name_of(node):  # an entry, a row or a column: `variable` is linear in the array, and picks it out
        probe = t.symbol(ctx.fresh_name("a"), array.shape)
        picked = t.rewritten(variable, lambda term: probe if term == array else None)
        step = (
            t.gradient(t.inner(own, picked), probe, t.zero(array.shape))
            if not variable.is_scalar
            else t.mul(own, t.gradient(picked, probe, t.zero(array.shape)))
        )
        step = without_derivatives(step)

        def shifted(term: Term) -> Term | None:
            if term.op != "symbol" or term.name != array.name:
                return None
            return t.add(term, t.mul(t.UNIT, *map(ctx.equals, term.args, array.args), step))

        return t.gradient(t.rewritten(body, shifted), own, t.zero(own.shape))
    if variable.is_scalar and array.is_scalar:
        return t.divide(_by(ctx, body, array, node), _by(ctx, variable, array, node))
    if variable.op == "inverse" and variable.args[0] == array and not array.args:
        return t.gradient(t.substituted(body, {array.name: t.inverse(own)}), own, variable)
    raise Unreadable(messages.NOT_A_VARIABLE.format(shown(node)))


def differential(ctx: Context, node: Node) -> Term:
    """`d(...)`: the change in an expression as each symbol that has a differential of its own moves."""
    body = ctx.term(node.args[1])
    moving = {
        name.text: item
        for part in ctx.usage.parts
        if is_call(part) and part.args[0].text == DIFFERENTIAL
        for item in arguments_of(part)[0]
        if (name := name_of(item)) and name.stem in stems_in(node.args[1])
    }
    total = t.zero(body.shape)
    for text, item in moving.items():
        variable = ctx.term(item)
        if variable.op != "symbol" or variable.args:
            raise Unreadable(messages.NOT_A_VARIABLE.format(text))
        own = t.symbol(ctx.fresh_name(text), variable.shape)
        step = t.symbol(f"d{text}", variable.shape, variable.facts & {"symmetric"})
        total = t.add(total, t.derivative(t.substituted(body, {variable.name: own}), own, variable, step))
    if not moving:
        raise Unreadable(messages.NO_VARIABLE)
    return total
