"""Sums, products, integrals, limits and optima.

An integral is a weighted sum over a few unknown points. What holds for all such sums holds for the integral, wherever
that exists; but a step may fail for them and still be true, so such a failure refutes nothing unless it can be
repaired. A series is cut off at an unknown length, on the same terms.
"""

from collections.abc import Callable, Sequence

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.sizes import ONE, SCALAR, Size, named
from derive.algebra.terms import Index, Term
from derive.elaborate.context import Context, shown
from derive.elaborate.dots import STACK
from derive.elaborate.integrals import closed_form, series
from derive.elaborate.limits import limit
from derive.elaborate.reading import Unreadable
from derive.elaborate.symbols import index_value, kind_of, named_term, opaque, scripts_of
from derive.resolve import customs
from derive.resolve.declarations import size_in
from derive.resolve.hypotheses import Ranges
from derive.resolve.names import (
    Name,
    bound_variables,
    innermost,
    is_index_letter,
    letter,
    name_of,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, Node, bare, parts_of, walk

_ZERO_OR_ONE = facts.closure(["0 or 1"])
_POSITIVE = facts.closure(["positive"])
INFINITY = r"\infty"


def big(ctx: Context, node: Node) -> Term:
    lower, upper, body = node.args
    if node.text not in (r"\sum", r"\prod", STACK):
        value = limit(ctx, node) if node.text in (r"\lim", r"\plim") else None
        return _probed(ctx, node) if value is None else value
    variables = bound_variables(node) or (_implied_index(ctx, body) if lower == EMPTY else [])
    if _is_over_pairs(ctx, node):
        variables = list(lower.args)
    if not variables or not all(map(name_of, variables)):
        return opaque(ctx, node, messages.UNKNOWN_RANGE.format(shown(node.with_args(lower, upper, EMPTY))))
    return over(ctx, node, variables, lambda: ctx.term(body))


def _is_over_pairs(ctx: Context, node: Node) -> bool:
    """Whether `i < j` under a sum binds j as well, as it does where nothing else could give j a value."""
    lower = node.args[0]
    if (
        lower.kind != "relation"
        or lower.text not in ("<", ">", r"\ne", r"\le")
        or not all(map(is_index_letter, lower.args))
    ):
        return False
    other = lower.args[1]
    inside = sum(part == other for part in walk(node))
    is_bound_too = other.text in ctx.usage.bound
    is_alone = is_bound_too or inside == ctx.usage.parts.count(other)
    return (
        other not in ctx.bound
        and other.text in stems_in(node.args[2])
        and other.text not in ctx.usage.sizes
        and is_alone
    )


def _implied_index(ctx: Context, body: Node) -> list[Node]:
    """The one index that a sum with no subscript can be over."""
    inner = {variable.text for part in walk(body) for variable in bound_variables(part)}
    below = {stem for part in walk(body) if part.kind in ("sub", "sample") for stem in stems_in(*part.args[1:])}
    free = sorted(text for text in below - inner if is_index_letter(letter(text)) and letter(text) not in ctx.bound)
    return [letter(free[0])] if len(free) == 1 or "i" in free[:1] else []


def over(ctx: Context, node: Node, variables: Sequence[Node], body: Callable[[], Term]) -> Term:
    """The sum, product or integral that `node` writes, but of `body`, which is built with the variables bound."""
    if node.kind == "integral":
        return _integral(ctx, node, body)
    variable, *others = variables
    name = name_of(variable) or Name(variable.text)
    size, value_at = _range(ctx, node, variable, name)
    index = Index(ctx.fresh_name(name.letter), size)
    with ctx.binding({variable: value_at(index)}, {variable.text: index} if variable.kind == "name" else {}):
        inner = over(ctx, node, others, body) if others else body()
        weight = t.UNIT if others else _conditions(ctx, node)
    if node.text == STACK:
        if inner.is_matrix:
            raise Unreadable(messages.UNKNOWN_PATTERN)
        return t.summed(index, t.mul(t.basis(index), t.transpose(inner) if inner.is_column else inner))
    if node.text == r"\sum":
        if node.args[1].text == INFINITY and weight is t.UNIT and (total := series(ctx, index, inner)) is not None:
            if sum(binder.args[1].text == INFINITY for binder in ctx.usage.binders) == 1:
                ctx.reading.gaps.pop(messages.IS_SERIES, None)
            return total
        return t.summed(index, t.mul(weight, inner))
    if not inner.is_scalar:
        raise ctx.clash(messages.NOT_SCALAR, (node.args[2], inner))
    return t.product_over(index, t.power(inner, weight))


def _start(node: Node, variable: Node) -> Node | None:
    """The a of `i = a`, also in `i, j = a`."""
    items = parts_of("list", node.args[0])
    at = next((at for at, item in enumerate(items) if variable in walk(item)), 0)
    found = next((item for item in items[at:] if item.kind == "relation"), None)
    if (
        found
        and found.text == "="
        and found.args[0].kind != "relation"
        and bound_variables(node.with_args(found, EMPTY, EMPTY))
    ):
        return found.args[1] if found.args[0] in bound_variables(node) or found.args[0].kind == "product" else None
    return None


def _is_fixed(ctx: Context, limit: Node) -> bool:
    """Whether a limit is a size, rather than something that moves with an enclosing sum."""
    size = size_in(limit)
    return size is not None and not any(
        letter(stem) in ctx.bound or (stem in ctx.indices and stem not in ctx.usage.sizes) for stem in stems_in(limit)
    )


def _range(ctx: Context, node: Node, variable: Node, name: Name) -> tuple[Size, Callable[[Index], Term]]:
    """How many values the variable takes, and each of them."""
    first, last = _start(node, variable), node.args[1]
    if (
        last == EMPTY
        and first is None
        and not (variable.kind == "name" and (variable.text in ctx.usage.subscripts or is_index_letter(variable)))
    ):
        label = "sum " + name.letter.rstrip("'")
        shape = ctx.shapes.setdefault(label, ctx.shape_for(kind_of(ctx, name)))
        ctx.reading.leave_open(messages.UNKNOWN_VALUES.format(name.text))
        return ctx.range_of(label), lambda index: t.symbol(f"{name.letter}#values", shape, args=[t.position(index)])
    start = size_in(first) if first is not None and _is_fixed(ctx, first) else ONE
    offset = t.size((start or ONE).minus(ONE))
    if last.text == INFINITY or (first is not None and INFINITY in stems_in(first)):
        ctx.reading.leave_open(messages.IS_SERIES)
        if first is not None and (INFINITY in stems_in(first) or not _is_fixed(ctx, first)):
            raise Unreadable(messages.UNKNOWN_RANGE.format(shown(node.with_args(*node.args[:2], EMPTY))))
        length = ctx.range_of(INFINITY)
        size = length if ctx.reading.opts("series", "", 1) else length.minus((start or ONE).minus(ONE))
    elif last != EMPTY and _is_fixed(ctx, last):
        size = (size_in(last) or ONE).minus(start or ONE).plus(ONE)
        if size.constant is not None and size.constant < 2:
            raise Unreadable(messages.UNKNOWN_RANGE.format(shown(node.with_args(*node.args[:2], EMPTY))))
    else:
        size = _usual_range(ctx, variable, last)
        size = size.minus((start or ONE).minus(ONE))
    return size, lambda index: t.add(t.position(index), offset)


def place_counts(ctx: Context) -> None:
    """Settles the count of the ones, and of each sum without limits, before that letter can be met as a mere number."""
    counts = [text for text in customs.in_order("counts")[:4] if text in ctx.usage.bare - ctx.usage.subscripts]
    has_ones = any(part.text == r"\mathbb{1}" or (part.text == "1" and part.font) for part in ctx.usage.parts)
    if has_ones and len(counts) == 1 and ctx.reading.opts("range", "ones", 1, usually=counts[0] in ("n", "N")):
        ctx.usage.sizes.add(counts[0])
        ctx.ranges["ones"] = named(counts[0])
    for binder in ctx.usage.binders:
        if binder.kind == "big" and binder.text in (r"\sum", r"\prod") and binder.args[1] == EMPTY:
            for variable in filter(is_index_letter, bound_variables(binder) or _implied_index(ctx, binder.args[2])):
                _usual_range(ctx, variable, EMPTY)


def _usual_range(ctx: Context, variable: Node, last: Node) -> Size:
    """The range of an index that has no upper limit of its own: that of the sums beside it, or an unknown one."""
    outer = next(
        (
            ctx.indices[stem].size
            for stem in sorted(stems_in(last))
            if stem in ctx.indices and last.kind in ("name", "add")
        ),
        None,
    )
    if outer:
        return outer
    _, limit = ctx.usage.limits.get(variable.text, (None, EMPTY))
    if last == EMPTY and limit != EMPTY and _is_fixed(ctx, limit) and limit.text != INFINITY:
        return size_in(limit) or ONE
    stem = variable.text.rstrip("'")
    counts = [
        text
        for text in customs.in_order("counts")
        if text in ctx.usage.bare and text not in ctx.usage.subscripts and text not in ctx.variables
    ]
    stated = next((says.size for says, _ in ctx.scope.said(Ranges, stem)), None)
    counts.sort(key=lambda text: stated != named(text))
    options = (
        [*counts[:1], "open", *counts[1:2]]
        if counts and (stated == named(counts[0]) or counts[0] in ("n", "N")) and stem in ("i", "n", "t")
        else ["open", *counts[:2]]
    )
    chosen = ctx.reading.choose("range", stem, options, 1)
    if chosen == "open":
        if counts:
            ctx.reading.leave_open(messages.UNPLACED_SIZE.format(counts[0]))
        return ctx.range_of(ctx.usage.range_label(stem))
    ctx.usage.sizes.add(chosen)
    ctx.reading.assume(messages.RUNS_TO.format(variable.text, chosen))
    return named(chosen)


def _conditions(ctx: Context, node: Node) -> Term:
    """1 for the values that a sum takes in, and 0 for those that its subscript or a moving limit leaves out."""
    lower, upper, _ = node.args
    variables = bound_variables(node)
    weights = []
    for item in parts_of("list", lower):
        if item.kind != "relation":
            continue
        if item.text == "=" and item.args[0].kind != "relation" and _start(node, variables[-1]) is item.args[1]:
            if not _is_fixed(ctx, item.args[1]):
                weights += [truth(ctx, Node("relation", (variable, item.args[1]), r"\ge")) for variable in variables]
        else:
            weights.append(truth(ctx, item))
    if upper != EMPTY and upper.text != INFINITY and not _is_fixed(ctx, upper):
        is_index = upper.kind in ("name", "add") and not stems_in(upper).isdisjoint(ctx.indices)
        weights += [
            truth(ctx, Node("relation", (variable, upper), r"\le" if is_index else r"\in")) for variable in variables
        ]
    return t.mul(t.UNIT, *weights)


def truth(ctx: Context, node: Node) -> Term:
    """1 where a condition holds, and 0 elsewhere. One that is not understood is an unknown that is 0 or 1."""
    node = bare(node)
    if node.kind == "list" or node.text in (r"\wedge", r"\cap"):
        return t.mul(*(truth(ctx, part) for part in node.args))
    if node.kind != "relation":
        return _unknown_truth(ctx, node, [])
    left, right = node.args
    earlier = t.UNIT
    if left.kind == "relation":
        earlier, left = truth(ctx, left) if node.text != ":" else t.UNIT, left.args[1]
    if node.text == ":":
        return t.mul(earlier, truth(ctx, right))
    if right.kind == "relation":
        raise Unreadable(messages.UNKNOWN_CONDITION.format(shown(node)))
    if left.text == ":":
        left = left.args[1]
    if node.text in (r"\in", r"\notin"):
        inside = _unknown_truth(
            ctx, right, [_operand(ctx, part) for part in (left.args if left.kind == "group" else [left])]
        )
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
    ctx.variables[unknown.data.name + " holds"] = Name(unknown.data.name)
    return t.symbol(unknown.data.name + " holds", SCALAR, _ZERO_OR_ONE, [*unknown.args, *args])


def _complement(ctx: Context, node: Node, name: Name) -> Node | None:
    """The first of two classes, if the node is the second and the text has said that there are two."""
    if len(name.indices) != 1 or name.indices[0].text not in ("2", "0") or not ctx.scope.convention("two classes"):
        return None
    first = node.with_args(node.args[0], name.indices[0].with_text("1"))
    ctx.reading.assume(messages.TWO_CLASSES.format(shown(first), name.text))
    return first


def memberships(ctx: Context) -> list[Node]:
    """Each `i \\in C` of the statement, under a sum or in a case."""
    return [part for part in ctx.usage.parts if part.text == r"\in" and name_of(part.args[0])]


def class_size(ctx: Context, group: Node) -> Term:
    """How many members a set has, where the statement sums over it."""
    variable = next(each.args[0] for each in memberships(ctx) if innermost(each.args[1]).text == innermost(group).text)
    counted = Node("big", (Node("relation", (variable, group), r"\in"), EMPTY, EMPTY), r"\sum")
    return over(ctx, counted, [variable], lambda: t.UNIT)


def integral(ctx: Context, node: Node) -> Term:
    return _integral(ctx, node, lambda: ctx.term(node.args[2]))


def _integral(ctx: Context, node: Node, body: Callable[[], Term]) -> Term:
    lower, upper, _, variable = node.args
    measure = ""
    if variable.kind == "product" and variable.args[-1].kind == "group" and len(variable.args[-1].args) == 1:
        measure, variable = latex(variable.args[0]), variable.args[-1].args[0]
    name = name_of(variable)
    if name is None:
        return opaque(ctx, node, messages.NO_DIFFERENTIAL)
    lower = lower.args[1] if lower.kind == "relation" and lower.text == "=" else lower
    kind = kind_of(ctx, name)
    has_limits = upper != EMPTY and lower != EMPTY
    limits = (
        [None if INFINITY in stems_in(limit) else ctx.scalar(limit, messages.NOT_SCALAR) for limit in (lower, upper)]
        if has_limits
        else []
    )
    if kind == "scalar" and has_limits and not measure and ctx.reading.opts("evaluate", "", 0.9):
        point = t.symbol(ctx.fresh_name(name.text), SCALAR)
        with ctx.binding({variable: point}):
            value = (
                closed_form(ctx, body(), point, *limits)
                if (lower.kind == "neg") == (limits[0] is None) or limits[0] is not None
                else None
            )
        if value is not None:
            return value
    if has_limits:
        domain = (
            ""
            if limits == [None, None] and lower.kind == "neg" and upper.kind != "neg"
            else ",".join(
                latex(limit) if term is None else "." for limit, term in zip((lower, upper), limits, strict=True)
            )
        )
    else:
        domain = (
            ""
            if lower == EMPTY
            or without_fonts(lower) == without_fonts(variable)
            or r"\mathbb{R}" in stems_in(lower)
            or lower.text == variable.text.upper()
            else latex(without_fonts(lower))
        )
    args = (
        [term for term in limits if term is not None]
        if has_limits
        else [ctx.bound[letter(stem)] for stem in sorted(stems_in(lower) - {name.stem}) if letter(stem) in ctx.bound]
    )
    label = f"integral {measure} {domain} {kind} {name.stem if kind != 'scalar' else ''}"
    shape = ctx.shapes.setdefault(label, ctx.shape_for(kind))
    index = Index(ctx.fresh_name("q"), ctx.range_of("integral"))
    at = [t.position(index), *args]
    is_positive = bool(limits) and limits[0] is not None and limits[0].op == "zero"
    ctx.reading.leave_open(messages.IS_INTEGRAL)
    if ctx.varying:
        ctx.reading.assume(messages.UNDER_THE_INTEGRAL)
    with ctx.binding({variable: t.symbol(f"point#{label}", shape, _POSITIVE if is_positive else frozenset(), at)}):
        return t.summed(index, t.mul(t.symbol(f"weight#{label}", SCALAR, _POSITIVE, at), body()))


def _probed(ctx: Context, node: Node) -> Term:
    """A limit or an optimum is an unknown function of its body: it is carried along, but not worked out."""
    lower, upper, body = node.args
    ctx.reading.leave_open(messages.IS_LIMIT if node.text in (r"\lim", r"\plim") else messages.MINIMUM_VALUE)
    value = ctx.term(body)
    variables = [name_of(variable) for variable in bound_variables(node)]
    shape = value.shape
    if node.text in (r"\argmin", r"\argmax") and len(variables) == 1 and variables[0]:
        shape = named_term(ctx, variables[0], bound_variables(node)[0]).shape
    sign = node.text
    if sign in (r"\min", r"\inf", r"\argmin") and value.is_scalar:  # the least of f is minus the greatest of -f
        sign, value = {r"\min": r"\max", r"\inf": r"\sup", r"\argmin": r"\argmax"}[sign], t.neg(value)
    outer = [ctx.bound[letter(stem)] for stem in sorted(stems_in(lower, upper)) if letter(stem) in ctx.bound]
    label = f"{sign}#{latex(without_fonts(lower))} {latex(without_fonts(upper))}"
    result = t.symbol(label, shape, args=[value, *outer])
    return t.neg(result) if node.text in (r"\min", r"\inf") and value.is_scalar else result
