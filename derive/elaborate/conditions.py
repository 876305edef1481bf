"""Conditions, as terms that are 1 where they hold and 0 elsewhere."""

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.sizes import ONE, SCALAR
from derive.algebra.terms import Index, Term
from derive.elaborate.context import Context, shown
from derive.elaborate.indices import index_value, scripts_of
from derive.elaborate.reading import Unreadable
from derive.elaborate.symbols import opaque
from derive.resolve.names import Name, bound_variables, is_index_letter, name_of, stems_in
from derive.syntax.tree import Node, bare, walk

_ZERO_OR_ONE = facts.closure(["0 or 1"])
ONE_HOT = facts.closure(["one 1 in each row"])
_CLASSES = ("C", r"\mathcal{C}")


def truth(ctx: Context, node: Node) -> Term:
    """1 where a condition holds, and 0 elsewhere. One that is not understood is an unknown that is 0 or 1."""
    node = bare(node)
    if node.kind == "list" or node.text in (r"\wedge", r"\cap"):
        return t.mul(*(truth(ctx, part) for part in node.args))
    if node.kind != "relation":
        return _unknown_truth(ctx, node, [])
    left, right = node.args
    earlier = t.UNIT
    if node.text == ":":
        return t.mul(truth(ctx, left) if left.kind == "relation" else t.UNIT, truth(ctx, right))
    if left.kind == "relation":
        before = left.args[0] if left.text == ":" else left  # the i of `i: y_i = k` is no condition
        earlier, left = truth(ctx, before) if before.kind == "relation" else t.UNIT, left.args[1]
    if right.kind == "relation":
        raise Unreadable(messages.UNKNOWN_CONDITION.format(shown(node)))
    if node.text in (r"\in", r"\notin"):
        inside = _membership(ctx, left, right)
        return t.mul(earlier, inside if node.text == r"\in" else t.sub(t.UNIT, inside))
    if node.text not in ("=", r"\ne", "<", ">", r"\le", r"\ge"):
        return _unknown_truth(ctx, node, [])
    one, other = _operand(ctx, left), _operand(ctx, right)
    if not (one.is_scalar and other.is_scalar):
        return _unknown_truth(ctx, node, [one, other])
    if node.text in ("=", r"\ne"):
        holds = ctx.equals(one, other)
    else:
        holds = t.apply("is_positive", t.sub(one, other) if node.text in (">", r"\le") else t.sub(other, one))
    return t.mul(earlier, holds if node.text in ("=", "<", ">") else t.sub(t.UNIT, holds))


def _membership(ctx: Context, member: Node, group: Node) -> Term:
    values = [_operand(ctx, part) for part in (member.args if member.kind == "group" else [member])]
    is_interval = group.kind == "group" and group.text == "[" and len(group.args) == 2
    if is_interval and len(values) == 1 and values[0].is_scalar and _is_in_reach(group):
        ends = zip(group.args, (r"\ge", r"\le"), strict=True)
        return t.mul(*(truth(ctx, Node("relation", (member, end), sign)) for end, sign in ends))
    index = _class_index(ctx, member, group)
    if index is None:
        return _unknown_truth(ctx, group, values)
    summed = shown(group.args[1])
    ctx.reading.leave_open(messages.UNKNOWN_CONDITION.format(shown(group)))
    ctx.reading.assume(messages.BY_CUSTOM.format(rf"\sum_{{{summed}}} [{shown(member)} \in {shown(group)}] = 1"))
    pick = t.symbol(f"{group.args[0].text}#class", (ONE, index.size), ONE_HOT, values)
    return t.mul(pick, t.basis(index))


def _is_in_reach(interval: Node) -> bool:
    """Whether random trials fall both inside and outside it."""
    numbers = {part.text for part in walk(interval) if part.kind == "number"}
    return numbers <= {"0", "1", "2"} and r"\infty" not in stems_in(interval)


def side_of(ctx: Context, inequality: Node) -> Term:
    """As an unknown, which holds exactly where the opposite inequality fails, and at many of the points tried."""
    one, other = (ctx.scalar(side, messages.NOT_SCALAR) for side in inequality.args)
    excess = t.sub(one, other) if inequality.text in (">", r"\le") else t.sub(other, one)
    holds = t.symbol("is positive#", SCALAR, _ZERO_OR_ONE, [excess])
    return holds if inequality.text in ("<", ">") else t.sub(t.UNIT, holds)


def _class_index(ctx: Context, member: Node, group: Node) -> Index | None:
    """The k of `i \\in C_k`, where the classes are taken to part the sample that another sum is over."""
    if group.kind != "sub" or len(group.args) != 2 or group.args[0].text not in _CLASSES:
        return None
    over_sample = (each for each in ctx.usage.binders if each.args[0].text in ("=", member.text))
    is_parted = group.args[1] in ctx.bound and any(member in bound_variables(each) for each in over_sample)
    return ctx.indices.get(group.args[1].text) if is_parted and ctx.reading.opts("range", "classes", 1) else None


def is_counted(ctx: Context, value: Term, limit: Node) -> Term:
    """Whether a value is among those up to a limit such as n_j, of which nothing is known."""
    return _unknown_truth(ctx, limit, [value])


def _operand(ctx: Context, node: Node) -> Term:
    is_index = (
        node.kind == "name"
        and (is_index_letter(node) or node.text in ctx.usage.subscripts)
        and not ctx.scope.is_declared(Name(node.text))
    )
    return index_value(ctx, node) if is_index else ctx.term(node)


def _unknown_truth(ctx: Context, node: Node, args: list[Term]) -> Term:
    """Whether the `args` are in the set that the node names, or else whether the node holds."""
    ctx.reading.leave_open(messages.UNKNOWN_CONDITION.format(shown(node)))
    name = name_of(node)
    if name and args:
        if (other := _complement(ctx, node, name)) is not None:
            return t.sub(t.UNIT, _unknown_truth(ctx, other, args))
        text, scripts = scripts_of(ctx, name)
        return t.symbol(rf"\mathbb{{1}}_{{{text}}}", SCALAR, _ZERO_OR_ONE, [*scripts, *args])
    unknown = opaque(ctx, node, messages.UNKNOWN_CONDITION.format(shown(node)))
    ctx.variables[unknown.name + " holds"] = Name(unknown.name)
    return t.symbol(unknown.name + " holds", SCALAR, _ZERO_OR_ONE, [*unknown.args, *args])


def _complement(ctx: Context, node: Node, name: Name) -> Node | None:
    """The first of two classes, if the node is the second and the text has said that there are two."""
    if len(name.indices) != 1 or name.indices[0].text not in ("2", "0") or not ctx.scope.convention("two classes"):
        return None
    first = node.with_args(node.args[0], name.indices[0].with_text("1"))
    ctx.reading.assume(messages.TWO_CLASSES.format(shown(first), name.text))
    return first
