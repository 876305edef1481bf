"""Functions at their arguments: those that have a fixed meaning, and those that are unknown."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, prod

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.functions import FUNCTIONS
from derive.algebra.sizes import ONE, SCALAR
from derive.algebra.terms import Term
from derive.elaborate import derivatives, moments, probability
from derive.elaborate.conditions import truth
from derive.elaborate.context import Context, shown
from derive.elaborate.densities import density
from derive.elaborate.grammar import DIFFERENTIAL
from derive.elaborate.indices import scripts_of
from derive.elaborate.products import power, square
from derive.elaborate.shapes import kind_of
from derive.elaborate.symbols import opaque
from derive.resolve import customs
from derive.resolve.names import MOMENTS, Name, arguments_of, innermost, is_call, name_of, without_estimate
from derive.syntax.tree import Node, bare, walk

_RENAMED = {r"\arctan": "atan"}
_INDICATORS = (r"\mathbb{1}", r"\mathbb{I}", "I", "1", r"\mathcal{I}", r"\chi", r"\delta")

_ORDERS_OF_GROWTH = ("O", "o", r"\mathcal{O}")


def has_order_of_growth(node: Node) -> bool:
    return any(
        is_call(part) and (name := name_of(part.args[0])) and name.stem in _ORDERS_OF_GROWTH for part in walk(node)
    )


def operator(ctx: Context, node: Node) -> Term:
    """`\\log x`, `\\operatorname{tr} A` and the like."""
    sign, inner = node.text, bare(node.args[0])
    if sign in (r"\min", r"\max") and inner.kind == "group":
        return _extreme(ctx, node, inner)
    if inner.kind in ("group", "list", "given"):
        return opaque(ctx, node, messages.IS_A_LIST)
    argument = ctx.term(inner)
    name = _RENAMED.get(sign, sign[1:])
    if name in FUNCTIONS:
        if argument.is_matrix and name in ("exp", "log"):
            raise ctx.clash(messages.NOT_SCALAR, (inner, argument))
        if name == "sign" and argument.symbols:  # conventions differ at 0, so it has no value there
            ctx.reading.assume(messages.HAS_FACT.format(shown(inner), "nonzero"))
        value = t.apply(name, argument)
        return t.divide(value, _log_of_base(ctx, node)) if name == "log" else value
    if sign in (r"\tr", r"\det"):
        return (t.trace if sign == r"\tr" else t.det)(square(ctx, inner, argument))
    if sign == r"\vect":
        return t.vec(argument)
    if sign == r"\diag" and not argument.is_matrix:
        return t.diagonal_matrix(t.transpose(argument) if argument.is_row else argument)
    if sign == r"\diag":
        rows = square(ctx, inner, argument).shape[0]
        kept = t.hadamard(argument, t.eye(rows))
        return kept if ctx.reading.opts("diag", "", 1) else t.mul(kept, t.ones((rows, ONE)))
    if sign in (r"\softmax", r"\logsumexp") and argument.is_column:
        total = t.inner(t.ones(argument.shape), t.apply("exp", argument))
        return t.divide(t.apply("exp", argument), total) if sign == r"\softmax" else t.apply("log", total)
    if sign in (r"\floor", r"\ceil") and (exact := _rational(argument)) is not None:
        return t.number(floor(exact) if sign == r"\floor" else ceil(exact))
    ctx.reading.leave_open(messages.UNDEFINED_FUNCTION.format(name))
    return t.symbol(sign + "#", SCALAR, args=[argument])


def _rational(term: Term) -> Fraction | None:
    """The value of sums, products and quotients of numbers."""
    if term.op == "number":
        return term.value
    values = [value for arg in term.args if (value := _rational(arg)) is not None]
    if len(values) < len(term.args) or term.op not in ("add", "mul", "inverse"):
        return None
    if term.op == "inverse":
        return 1 / values[0] if values[0] else None
    return sum(values, Fraction()) if term.op == "add" else prod(values, start=Fraction(1))


def _log_of_base(ctx: Context, node: Node) -> Term:
    if len(node.args) > 1:
        return t.apply("log", ctx.scalar(node.args[1], messages.NOT_SCALAR))
    if ctx.usage.names and ctx.scope.convention("other base", "natural base") == "other base":
        return _of_any_base(ctx)
    base = ctx.reading.choose("log", "", ("e", "10", "2"), 2) if not ctx.usage.names else "e"
    if base != "e":
        ctx.reading.assume(messages.LOG_BASE.format(base))
    return t.UNIT if base == "e" else t.apply("log", t.number(int(base)))


def _of_any_base(ctx: Context) -> Term:
    """Where the text has named a base, `\\ln` may stand beside `\\log`. So a step must hold in every base."""
    if ctx.reading.opts("log", "natural", 0.5):
        ctx.reading.doubt(messages.IF_LOG_IS_NATURAL)
        return t.UNIT
    ctx.reading.leave_open(messages.IF_LOG_IS_NATURAL)
    return t.symbol("#base", SCALAR, facts.closure(["positive"]))


def _extreme(ctx: Context, node: Node, group: Node) -> Term:
    if any(item.kind in ("dots", "relation", "given") for item in group.args):
        return opaque(ctx, node, messages.MINIMUM_VALUE)
    result, *others = (ctx.scalar(item, messages.NOT_SCALAR) for item in group.args)
    for other in others:
        gap = t.apply("abs", t.sub(result, other))
        result = t.mul(t.HALF, t.add(result, other, gap if node.text == r"\max" else t.neg(gap)))
    return result


def applied(ctx: Context, node: Node) -> Term:
    """A name at its arguments."""
    head, group = node.args
    if innermost(head).text in MOMENTS:
        return moments.moment(ctx, node)
    if head.text == DIFFERENTIAL:
        return derivatives.differential(ctx, node)
    if head.kind == "sup" and not name_of(head) and head.args[1].text == "2":
        return power(ctx, node, applied(ctx, node.with_args(head.args[0], group)), t.number(2), node)
    if head.text in _INDICATORS and all(item.kind == "relation" for item in group.args):
        return t.mul(*(truth(ctx, item) for item in group.args))
    name = name_of(head)
    if name is None:
        if not name_of(innermost(head)):
            return opaque(ctx, node, messages.UNDEFINED_FUNCTION.format(shown(head)))
        name = Name(shown(head))
    distribution = None if name.indices else customs.DISTRIBUTIONS.get(name.stem)
    if distribution and (value := density(ctx, distribution, node)) is not None:
        return value
    if probability.is_probability(ctx, name, node):
        return probability.probability(ctx, name, node)
    main, given = arguments_of(node)
    if any(item.kind in ("dots", "words") for item in main + given):
        items = [item for item in main + given if item.kind not in ("dots", "words")]
        return _unknown(
            ctx,
            replace(name, stem=name.stem + "".join(item.text or "." for item in main + given if item not in items)),
            items,
            len(main),
        )
    if len(main) == 1 and not given and not name.indices and (known := _customary(ctx, name)):
        return known(ctx.term(main[0]))
    return _unknown(ctx, name, [*main, *given], len(main))


def _customary(ctx: Context, name: Name) -> Callable[[Term], Term] | None:
    reading, scope = ctx.reading, ctx.scope
    defined = [says.right for says, _ in scope.definitions(name.stem) if is_call(says.left)]
    defined = [value for value in defined if value.kind != "number"]  # a number is its value at one point
    if name.stem == r"\Gamma" and all(map(_is_eulers, defined)) and scope.may_mean(name, "gamma"):
        return lambda argument: t.apply("gamma", argument)
    if defined and not scope.trait(name, "sigmoid"):
        return None
    stated = scope.trait(name, "sigmoid")
    if stated:
        reading.cite(stated)
    elif not (name.stem == r"\sigma" and scope.may_mean(name, "logistic")) or not reading.opts(
        "sigmoid",
        "",
        1.5,
        usually=bool(scope.convention("sigmoid")) or any(part.text in ("e", r"\exp") for part in ctx.usage.parts),
    ):
        return None
    reading.assume(messages.IS_SIGMOID.format(name.text))
    return lambda argument: t.apply("sigmoid", argument)


def _is_eulers(value: Node) -> bool:
    """Whether a definition of Gamma is one of the usual function: an integral, a factorial or its recurrence."""
    return any(part.kind in ("integral", "factorial") or part.text == r"\Gamma" for part in walk(value))


def _unknown(ctx: Context, name: Name, items: list[Node], count: int) -> Term:
    reading = ctx.reading
    reading.leave_open(messages.UNDEFINED_FUNCTION.format(name.text))
    if name.stem in _ORDERS_OF_GROWTH:
        reading.leave_open(messages.ORDER_OF_GROWTH)
    text, scripts = scripts_of(ctx, name)
    for at, index in enumerate(name.indices):  # the theta of h_theta(x) is an argument, where the statement has it too
        if (
            index.kind == "name"
            and index.text in ctx.usage.bare
            and r"\cdot" not in text
            and index.text not in ctx.usage.sizes
        ):
            scripts.append(ctx.term(name.indices[at]))
    args = [
        truth(ctx, item)
        if item.kind == "relation" and item.text != "="
        else ctx.term(item.args[1] if item.kind == "relation" else item)
        for item in items
    ]
    label = f"{text}#{count},{len(args)}" + "".join(shown(item.args[0]) for item in items if item.kind == "relation")
    if len(args) == 1 and not args[0].is_scalar and name.letter in customs.letters("activations") | {r"\Phi"}:
        is_stated = bool(ctx.scope.trait(name, "entrywise")) or name.letter == r"\sigma" or ctx.usage.has_entrywise
        if reading.opts("entrywise", name.stem, 1.2, usually=is_stated):
            reading.assume(messages.IS_ENTRYWISE.format(name.text))
            indices, down, across = t.unit_entries(args[0].shape, ctx.fresh_name("e"))
            entry = t.symbol(label, SCALAR, args=[*scripts, t.mul(t.transpose(down), args[0], across)])
            return t.summed_over(indices, t.mul(entry, t.mul(down, t.transpose(across))))
    if label not in ctx.shapes:
        ctx.shapes[label] = ctx.shape_for(kind_of(ctx, name, "()"))
    for at, arg in enumerate(args):
        if arg.op != "zero" and not ctx.unify(ctx.shapes.setdefault(f"{label}@{at}", arg.shape), arg.shape):
            raise ctx.clash(messages.OTHER_SHAPE_OF_ARGUMENT, (items[at], arg))
    is_estimate = without_estimate(name.stem) != name.stem and "*" not in name.stem
    if ctx.usage.has_moments and (is_estimate or (name.is_capital and name.letter in customs.letters("random"))):
        ctx.variables[label] = name  # Y(1) may be a random variable, and so may a fitted function
    return t.symbol(label, ctx.shapes[label], args=[*scripts, *args])
