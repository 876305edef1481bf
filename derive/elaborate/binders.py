"""Sums and products, and the way to the other operators that bind a variable.

A series is cut off at an unknown length. What holds for every length holds for the series, wherever that converges;
but a step may fail when cut off and still be true, so such a failure refutes nothing unless it can be repaired.
"""

from collections.abc import Callable, Sequence

from derive import messages
from derive.algebra import terms as t
from derive.algebra.sizes import ONE, Size, fixed, named
from derive.algebra.terms import Index, Term
from derive.elaborate.classes import counted_families, labelled_families, moving_limits, settle_binary_labels
from derive.elaborate.conditions import ONE_HOT, is_counted, truth
from derive.elaborate.context import Context, shown
from derive.elaborate.dots import ENDLESS, STACK
from derive.elaborate.indices import scripts_of
from derive.elaborate.limits import limit
from derive.elaborate.measures import INFINITY, integrated
from derive.elaborate.optima import optimum
from derive.elaborate.patterns import linear
from derive.elaborate.products import alike, product
from derive.elaborate.reaches import product_stopped
from derive.elaborate.reading import Unreadable
from derive.elaborate.series import matrix_series, series
from derive.elaborate.shapes import kind_of
from derive.elaborate.subscripts import listed_values, skips_values, tuple_under, with_plain_range, with_sample_index
from derive.elaborate.symbols import opaque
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
    names_in,
    stems_in,
    substituted,
)
from derive.syntax.tree import EMPTY, Node, parts_of, walk


def big(ctx: Context, node: Node) -> Term:
    if node.text not in (r"\sum", r"\prod", STACK):
        value = limit(ctx, node) if node.text in (r"\lim", r"\plim") else None
        return optimum(ctx, node) if value is None else value
    node = with_plain_range(node)
    if (stopped := product_stopped(ctx.reading, node)) is not node:
        return ctx.term(stopped)
    if not (bound_variables(node) or _implied_index(ctx, node.args[2])):
        node = with_sample_index(ctx, node)
    lower, upper, body = node.args
    if listed := listed_values(node):
        terms = [(body, ctx.term(substituted(body, {bound_variables(node)[0]: value}))) for value in listed]
        return t.add(*alike(ctx, terms, messages.CANNOT_ADD)) if node.text == r"\sum" else product(ctx, terms)
    variables = bound_variables(node) or (_implied_index(ctx, body) if lower == EMPTY else [])
    if _is_over_pairs(ctx, node):
        variables = list(lower.args)
    variables = variables or tuple_under(node)
    if not variables or not all(map(name_of, variables)) or skips_values(lower):
        return opaque(ctx, node, messages.UNKNOWN_RANGE.format(shown(node.with_args(lower, upper, EMPTY))))
    if node.text == r"\sum" and upper.text == INFINITY and len(variables) == 1 and lower.kind == "relation":
        total = matrix_series(ctx, body, variables[0], _start(node, variables[0]))
        if total is not None:
            ctx.reading.leave_open(messages.IS_SERIES)
            return total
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
    letters = sorted(text for text in below - inner if is_index_letter(letter(text)))
    free = [text for text in letters if letter(text) not in ctx.bound] or letters  # as in `\sum x_i \sum y_i`
    return [letter(free[0])] if len(free) == 1 or "i" in free[:1] else []


def over(ctx: Context, node: Node, variables: Sequence[Node], body: Callable[[], Term]) -> Term:
    """The sum, product or integral that `node` writes, but of `body`, which is built with the variables bound."""
    if node.kind == "integral":
        return integrated(ctx, node, body)
    variable, *others = variables
    name = name_of(variable) or Name(variable.text)
    size, value_at = _range(ctx, node, variable, name)
    index = Index(ctx.fresh_name(name.letter), size)
    with (
        ctx.binding({variable: value_at(index)}, {variable.text: index} if variable.kind == "name" else {}),
        ctx.binding(_tied(ctx, variable)),
    ):
        inner = over(ctx, node, others, body) if others else body()
        weight = t.UNIT if others else _conditions(ctx, node)
    if node.text == STACK:
        if inner.is_matrix:
            raise Unreadable(messages.UNKNOWN_PATTERN)
        return t.summed(index, t.mul(t.basis(index), t.transpose(inner) if inner.is_column else inner))
    if node.text == r"\sum":
        if node.args[1].text == INFINITY and weight is t.UNIT and (total := series(ctx, index, inner)) is not None:
            if _count_of_series(ctx) == 1 and node.font != ENDLESS:
                ctx.reading.gaps.pop(messages.IS_SERIES, None)
            return total
        return t.summed(index, t.mul(weight, inner))
    if not inner.is_scalar:
        raise ctx.clash(messages.NOT_SCALAR, (node.args[2], inner))
    return t.product_over(index, t.power(inner, weight))


def _count_of_series(ctx: Context) -> int:
    return sum(binder.args[1].text == INFINITY for binder in ctx.usage.binders)


def _tied(ctx: Context, variable: Node) -> dict[Node, Term]:
    """The values of the sizes and the labels of classes that have this variable in their subscripts."""
    values: dict[Node, Term] = {}
    for member, binder in counted_families(ctx, variable):
        own = bound_variables(binder)[0]
        index = Index(ctx.fresh_name("i"), _usual_range(ctx, own, member))
        values[member] = t.summed(index, is_counted(ctx, t.position(index), member))
    for member, binder in labelled_families(ctx, variable):
        own = bound_variables(binder)[0]
        size, value_at = _range(ctx, binder, own, Name(own.text))
        index = Index(ctx.fresh_name("k"), size)
        text, scripts = scripts_of(ctx, name_of(member) or Name(""))
        pick = t.symbol(f"{text}#class", (ONE, size), ONE_HOT, scripts)
        values[member] = t.mul(pick, t.summed(index, t.mul(value_at(index), t.basis(index))))
    return values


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
    start = _least_value(ctx, first)
    offset = t.size((start or ONE).minus(ONE))
    if last.text == INFINITY or (first is not None and INFINITY in stems_in(first)):
        ctx.reading.leave_open(messages.IS_SERIES)
        if first is not None and (INFINITY in stems_in(first) or start is None):
            raise Unreadable(messages.UNKNOWN_RANGE.format(shown(node.with_args(*node.args[:2], EMPTY))))
        size = _length_of_series(ctx, node, variable, start or ONE)
    elif last != EMPTY and _is_fixed(ctx, last):
        size = (size_in(last) or ONE).minus(start or ONE).plus(ONE)
        if size.constant is not None and size.constant < 2:
            raise Unreadable(messages.UNKNOWN_RANGE.format(shown(node.with_args(*node.args[:2], EMPTY))))
    else:
        size, greatest = _usual_range(ctx, variable, last), _extreme(ctx, last, is_greatest=True)
        size = size if greatest is None or size.minus(greatest).never_negative else greatest
        size = size.minus((start or ONE).minus(ONE))
    return size, lambda index: t.add(t.position(index), offset)


def _least_value(ctx: Context, first: Node | None) -> Size | None:
    """Where a range starts. One whose start moves is counted from 1, unless it can start lower."""
    if first is None or _is_fixed(ctx, first):
        return ONE if first is None else size_in(first)
    least = _extreme(ctx, first, is_greatest=False)
    return ONE if least is not None and least.minus(ONE).never_negative else least


def _extreme(ctx: Context, limit: Node, *, is_greatest: bool) -> Size | None:
    """Of a limit that moves with the enclosing sums, over all their values."""
    written = size_in(limit)
    if written is None or any(name.indices for name in names_in(limit)):
        return None
    total = fixed(0)
    for texts, count in written.terms:
        size = ONE
        for text in texts:
            value = ctx.bound.get(letter(text))
            if text in ctx.indices:
                shift = value.args[1] if value is not None and value.op == "add" else t.number(0)
                end = ctx.indices[text].size if (count > 0) == is_greatest else ONE
                size = size.times(end.plus(shift.size if shift.op == "size" else fixed(int(shift.value))))
            elif value is None:
                size = size.times(named(text))
            else:
                return None
        total = total.plus(size, count)
    return total


def _length_of_series(ctx: Context, node: Node, variable: Node, start: Size) -> Size:
    """Series stop at the same index, or at the same subscript in their terms, or after as many terms."""
    ways = ("index", "subscript", "length")[: 3 if _count_of_series(ctx) > 1 else 1]
    way, length = ctx.reading.choose("series", "", ways, 1), ctx.range_of(INFINITY)
    if way == "length":
        return length
    scripts = [
        script
        for kinds in (("sub", "sample"), ("sup",))
        for part in walk(node.args[2])
        if part.kind in kinds and way == "subscript"
        for script in part.args[1:]
    ]
    moving = (form for form in map(linear, scripts) if form and form.get(variable.text) in (1, -1))
    lead = next((form.get("", 0) * form[variable.text] for form in moving), 0)
    return length.minus(start).plus(fixed(1 - lead))


def place_counts(ctx: Context) -> None:
    """Settles the count of the ones, and of each sum without limits, before that letter can be met as a mere number."""
    settle_binary_labels(ctx)
    ctx.usage.sizes.difference_update(name.text for name, _ in moving_limits(ctx))
    counts = [text for text in customs.in_order("counts")[:4] if text in ctx.usage.bare - ctx.usage.subscripts]
    has_ones = any(part.text == r"\mathbb{1}" or (part.text == "1" and part.font) for part in ctx.usage.parts)
    if has_ones and len(counts) == 1 and ctx.reading.opts("range", "ones", 1, usually=counts[0] in ("n", "N")):
        ctx.usage.sizes.add(counts[0])
        ctx.ranges["ones"] = named(counts[0])
    for binder in ctx.usage.binders:
        if binder.kind == "big" and binder.text in (r"\sum", r"\prod") and binder.args[1] == EMPTY:
            variables = bound_variables(with_plain_range(binder)) or _implied_index(ctx, binder.args[2])
            for variable in filter(is_index_letter, variables or bound_variables(with_sample_index(ctx, binder))):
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


def memberships(ctx: Context) -> list[Node]:
    """Each `i \\in C` of the statement, under a sum or in a case."""
    return [part for part in ctx.usage.parts if part.text == r"\in" and name_of(part.args[0])]


def class_size(ctx: Context, group: Node) -> Term:
    """How many members a set has, where the statement sums over it."""
    variable = next(each.args[0] for each in memberships(ctx) if innermost(each.args[1]).text == innermost(group).text)
    counted = Node("big", (Node("relation", (variable, group), r"\in"), EMPTY, EMPTY), r"\sum")
    return over(ctx, counted, [variable], lambda: t.UNIT)
