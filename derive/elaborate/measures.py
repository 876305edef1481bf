"""What an integral is over, and the finite sum that stands for it where it is not worked out.

Each way of writing that sum keeps one more law of integrals, and holds for the true measure as well.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from derive import messages
from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.printing import term_latex
from derive.algebra.sizes import SCALAR
from derive.algebra.terms import Index, Term
from derive.elaborate import integrals
from derive.elaborate.conditions import side_of, truth
from derive.elaborate.context import Context
from derive.elaborate.domains import heed_convergence
from derive.elaborate.integrals import Limits
from derive.elaborate.kernels import ZERO, NoForm, line
from derive.elaborate.library import NAMED
from derive.elaborate.reading import Unreadable
from derive.elaborate.shapes import kind_of
from derive.elaborate.symbols import opaque
from derive.resolve import customs
from derive.resolve.names import (
    Name,
    arguments_of,
    call,
    free_stems,
    is_call,
    letter,
    name_of,
    names_in,
    other_case,
    stems_in,
    without_fonts,
)
from derive.syntax import tree
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, ONE, Node, bare, joined, parts_of, rewrite, walk

INFINITY = r"\infty"
_POSITIVE = facts.closure(["positive"])
_DELTA, _REALS = r"\delta", r"\mathbb{R}"
_ORDERS = ("<", ">", r"\le", r"\ge")
_ABOVE = letter(INFINITY)
_BELOW = Node("neg", (_ABOVE,))
Body = Callable[[], Term]


def integral(ctx: Context, node: Node) -> Term:
    if node.args[3] == EMPTY:
        completed = _with_variable(ctx, node)
        with suppress(Unreadable):  # what cannot be read may still be carried as a whole
            if completed is not None:
                return integral(ctx, completed)
        return opaque(ctx, node, messages.NO_DIFFERENTIAL)
    body = node.args[2]
    if _hides_its_variable(node):
        return opaque(ctx, node, messages.IS_INTEGRAL)
    if _sifting(ctx, node) != "no":
        body = rewrite(body, _with_delta_applied)
    return integrated(ctx, node, lambda: ctx.term(body))


def _hides_its_variable(node: Node) -> bool:
    """Whether the integrand may vary though it lacks the variable: that is a measure, as in `x dF`, or a part of it."""
    body, name = node.args[2], name_of(node.args[3])
    if name is None or not stems_in(body) or any(name_of(part) == name for part in walk(body)):
        return False
    is_measure = name.letter in customs.letters("measures")
    return is_measure or (
        bool(name.indices) and any(each.stem == name.stem and not each.indices for each in names_in(body))
    )


def _with_variable(ctx: Context, node: Node) -> Node | None:
    """The integral with the differential that it lacks, where only one letter can be meant."""
    lower, upper, body, _ = node.args
    *factors, sign, last = (ONE, ONE, *parts_of("product", body))
    named = lower.args[0] if lower.kind == "relation" else lower
    applied = [arguments_of(part)[0] for part in walk(body) if is_call(part)]
    candidates = {item for items in applied for item in items if item.kind == "name"}
    if sign.text == r"\partial" and name_of(last):
        body, candidates = joined("product", factors[2:] or [ONE]), {last}
    elif (upper == EMPTY or lower.kind == "relation") and name_of(named) and named in walk(body):
        candidates = {named}
    elif upper != EMPTY:
        bases = rewrite(body, lambda part: part.args[0] if part.kind == "sup" else None)
        letters = {"x"} if "x" in free_stems(body) else free_stems(bases) - {"e"}
        candidates = {letter(text) for text in letters - stems_in(lower, upper)}
    if len(candidates) != 1:
        return None
    variable = candidates.pop()
    ctx.reading.leave_open(messages.NO_DIFFERENTIAL)
    ctx.reading.assume(messages.BY_CUSTOM.format(rf"\int \cdot = \int \cdot \, d{latex(variable)}"))
    return node.with_args(lower, upper, body, variable)


def _range(node: Node) -> tuple[Node, Node]:
    """The two limits, or a set and nothing, or nothing at all for the whole space."""
    lower, upper, _, variable = node.args
    if upper != EMPTY:
        lower = lower.args[1] if lower.kind == "relation" and lower.text == "=" else lower
        upper = upper.args[1] if upper.kind == "relation" and upper.text == "=" else upper
        return without_fonts(lower), without_fonts(upper)
    if lower.text == r"\in" and without_fonts(lower.args[0]) == without_fonts(variable):
        lower = lower.args[1]
    if lower.kind == "group" and lower.text in "[(" and len(lower.args) == 2:
        return without_fonts(lower.args[0]), without_fonts(lower.args[1])
    if lower.text == _REALS or (lower.kind == "sup" and lower.args[0].text == _REALS):
        return _BELOW, _ABOVE
    if (name := name_of(lower)) and name.text in (_REALS + "^{+}", _REALS + "_{+}"):
        return tree.ZERO, _ABOVE
    is_own = without_fonts(lower) == without_fonts(variable) or lower.text == variable.text.upper() != ""
    return EMPTY if is_own else lower, EMPTY


def _is_whole(span: tuple[Node, Node]) -> bool:
    return span in ((EMPTY, EMPTY), (_BELOW, _ABOVE))


def _is_space_of(domain: Node, name: Name) -> bool:
    """As Theta is of theta, and a script X of x."""
    return domain.text in (other_case(name.letter), rf"\mathcal{{{name.letter.upper()}}}")


def _others(ctx: Context, node: Node) -> list[Node]:
    return [each for each in ctx.usage.binders if each.kind == "integral" and each.args[:3] != node.args[:3]]


def integrated(ctx: Context, node: Node, body: Body) -> Term:
    """The integral that `node` writes, but of `body`, which is built with the variable bound."""
    variable, measure = node.args[3], ""
    if variable.kind == "product" and variable.args[-1].kind == "group" and len(variable.args[-1].args) == 1:
        measure, variable = latex(variable.args[0]), variable.args[-1].args[0]
    is_square = variable.kind == "sup" and variable.args[1].text == "2"  # as in d\sigma^2
    variable = variable.args[0] if is_square else variable
    name = name_of(variable)
    if name is None or (is_square and kind_of(ctx, name) != "scalar"):
        return opaque(ctx, node, messages.NO_DIFFERENTIAL)

    def at(point: Term) -> Term:
        with ctx.binding({variable: t.power(point, t.HALF) if is_square else point}):
            return body()

    span = _range(node)
    if is_square and span == (EMPTY, EMPTY):
        span = tree.ZERO, _ABOVE
    beside = (each for each in _others(ctx, node) if each.args[3] == node.args[3])
    if _is_space_of(span[0], name) and span[1] == EMPTY and any(_is_whole(_range(each)) for each in beside):
        span = EMPTY, EMPTY
    if not measure and (value := _worked_out(ctx, node, name, span, at)) is not None:
        return value
    ctx.reading.leave_open(messages.IS_INTEGRAL)
    if ctx.varying:
        ctx.reading.assume(messages.UNDER_THE_INTEGRAL)
    if not measure and (value := _by_law(ctx, node, name, span, at)) is not None:
        return value
    if (condition := _condition(ctx, node, variable, span)) is None:
        return _carried(ctx, name, measure, span, at)

    def within(point: Term) -> Term:
        with ctx.binding({variable: point}):
            return t.mul((side_of if condition.text in _ORDERS else truth)(ctx, condition), body())

    return _carried(ctx, name, measure, (EMPTY, EMPTY), within)


def _limits(ctx: Context, span: tuple[Node, Node]) -> Limits | None:
    """None unless they are finite, or plainly infinite and in the usual order."""
    ends = list(zip(span, (_BELOW, _ABOVE), strict=True))
    if any(end == EMPTY or (INFINITY in stems_in(end) and end != far) for end, far in ends):
        return None
    lower, upper = (None if end == far else ctx.scalar(end, messages.NOT_SCALAR) for end, far in ends)
    return lower, upper


def _worked_out(
    ctx: Context, node: Node, name: Name, span: tuple[Node, Node], at: Callable[[Term], Term]
) -> Term | None:
    kind = kind_of(ctx, name)
    is_implied = span[1] == EMPTY and (span[0] == EMPTY or _is_space_of(span[0], name))
    if kind == "scalar" and _is_whole(span) and _sifting(ctx, node) in ("all", name.text):
        x = t.symbol(ctx.fresh_name(name.text), SCALAR)
        if (value := integrals.sifted(at(x), x, _DELTA + "#1,1")) is not None:
            ctx.reading.assume(messages.BY_CUSTOM.format(r"\int f(x) \delta(x - a) \, dx = f(a)"))
            return value
    is_indefinite = kind == "scalar" and node.args[0] == EMPTY and _is_free_elsewhere(ctx, node.args[3])
    is_known = (
        span[1] != EMPTY if kind == "scalar" and not is_implied else is_indefinite or _may_be_kernel(node.args[2])
    )
    if not (is_known and (kind == "scalar" or is_implied or _is_whole(span))):
        return None
    if kind not in ("scalar", "vector") or not ctx.reading.opts("evaluate", "", 0.9):
        return None
    x = t.symbol(ctx.fresh_name(name.text), ctx.shape_for(kind))
    body = at(x)
    if kind == "vector":
        value = integrals.over_vectors(body, x)
    elif is_indefinite:
        value = integrals.antiderivative(body, x, ctx.term(node.args[3]))
    else:
        limits = _implied_limits(ctx, node, body, x) if is_implied else _limits(ctx, span)
        value = integrals.closed_form(body, x, *limits) if limits else None
    if value is not None:
        ctx.reading.assume(messages.CONVERGES)
        heed_convergence(ctx.reading, ctx.variables, body, value)
        guessed = {
            each.letter for each, guess in ctx.guessed.items() if guess == "scalar" and each.stem in stems_in(node)
        }
        if kind == "scalar" and guessed & customs.letters("symmetric"):
            ctx.reading.doubt(messages.ONLY_FOR_NUMBERS)
    if is_implied:
        ctx.reading.leave_open(messages.IS_INTEGRAL)
    return value


def _is_free_elsewhere(ctx: Context, variable: Node) -> bool:
    """Whether the variable also stands outside every integral, as it does beside an indefinite one."""
    inside = {id(part) for each in ctx.usage.binders for part in walk(each)}
    return variable.kind == "name" and any(part == variable and id(part) not in inside for part in ctx.usage.parts)


def _may_be_kernel(body: Node) -> bool:
    return any(
        part.kind == "sup" or part.text == r"\exp" or part.text in customs.DISTRIBUTIONS or part.font == NAMED
        for part in walk(body)
    )


def _implied_limits(ctx: Context, node: Node, body: Term, x: Term) -> Limits | None:
    """Those of the kernel's distribution, or for a function that was defined, those of the integral beside it."""
    limits = integrals.support(body, x)
    spans = {_range(each) for each in _others(ctx, node) if each.args[3] == node.args[3]} - {(EMPTY, EMPTY)}
    if limits is None and len(spans) == 1 and ctx.reading.cited:
        limits = _limits(ctx, spans.pop())
    if limits:
        lower, upper = (
            far if end is None else term_latex(end) for end, far in zip(limits, (r"-\infty", INFINITY), strict=True)
        )
        ctx.reading.assume(messages.BY_CUSTOM.format(rf"\int = \int_{{{lower}}}^{{{upper}}}"))
    return limits


def _sifting(ctx: Context, node: Node) -> str:
    """The variable whose integrals a Dirac delta settles, or "all" or "no"."""
    if _DELTA not in stems_in(node.args[2]):
        return "no"
    applied = walk(rewrite(node.args[2], _with_delta_applied))
    if not any(is_call(part) and part.args[0].text == _DELTA for part in applied):
        return "no"
    variables = {name.text for each in ctx.usage.binders if each.kind == "integral" and (name := name_of(each.args[3]))}
    return ctx.reading.choose("evaluate", _DELTA, ["no", "all", *sorted(variables if len(variables) > 1 else ())], 0.8)


def _with_delta_applied(node: Node) -> Node | None:
    if node.kind != "product" or is_call(node):
        return None
    factors = [rewrite(factor, _with_delta_applied) for factor in node.args]
    for at, (first, second) in reversed(list(enumerate(pairwise(factors)))):
        if first.text == _DELTA and second.kind == "group":
            factors[at : at + 2] = [call(first, *second.args)]
    return joined("product", factors)


def _condition(ctx: Context, node: Node, variable: Node, span: tuple[Node, Node]) -> Node | None:
    """What picks the integral's set out of the whole space, where the statement has integrals over other sets."""
    domain = bare(span[0])
    if span[1] != EMPTY or all(_range(each) == span for each in _others(ctx, node)):
        return None
    if not stems_in(domain).isdisjoint(ctx.varying) or variable != node.args[3]:
        return None
    if domain.kind == "relation":
        is_plain = domain.args[0].kind != "relation" and domain.text in (*_ORDERS, r"\in", r"\notin")
        return domain if is_plain else None
    name = name_of(variable)
    is_part = name and name_of(domain) and not _is_space_of(domain, name) and name.stem not in stems_in(domain)
    return Node("relation", (variable, domain), r"\in") if is_part else None


def _carried(ctx: Context, name: Name, measure: str, span: tuple[Node, Node], at: Callable[[Term], Term]) -> Term:
    """Over points and weights of the range's own."""
    kind = kind_of(ctx, name)
    if EMPTY in span:
        domain = latex(without_fonts(span[0])) + latex(span[1]) * (span[1] != EMPTY)
        args = [ctx.bound[letter(stem)] for stem in sorted(stems_in(*span) - {name.stem}) if letter(stem) in ctx.bound]
    else:
        domain = ",".join(latex(end) if INFINITY in stems_in(end) else "." for end in span)
        args = [ctx.scalar(end, messages.NOT_SCALAR) for end in span if INFINITY not in stems_in(end)]
    label = f"integral {measure} {'' if _is_whole(span) else domain} {kind} {name.stem if kind != 'scalar' else ''}"
    shape = ctx.shapes.setdefault(label, ctx.shape_for(kind))
    index = Index(ctx.fresh_name("q"), ctx.range_of("integral"))
    place = [t.position(index), *args]
    point = t.symbol(f"point#{label}", shape, _POSITIVE if span[0] == tree.ZERO else frozenset(), place)
    return t.summed(index, t.mul(t.symbol(f"weight#{label}", SCALAR, _POSITIVE, place), at(point)))


def _by_law(ctx: Context, node: Node, name: Name, span: tuple[Node, Node], at: Callable[[Term], Term]) -> Term | None:
    """A sum under which ranges may be split, or else one under which a linear substitution may be made."""
    found = [each for each in ctx.usage.binders if each.kind == "integral"]
    spans = {(_BELOW, _ABOVE) if _is_whole(each) else each for each in map(_range, found)}
    is_nested = any(part.kind == "integral" for each in found for part in walk(each.args[2]))
    is_renamed = len(found) == 2 and not is_nested and found[0].args[3] != found[1].args[3]
    ends = [end for each in spans for end in each]
    if EMPTY in ends or (len(spans) < 2 and not is_renamed) or kind_of(ctx, name) != "scalar":
        return None
    laws = ["none", *["split"] * (len(set(ends)) < len(ends)), *["substitution"] * (not is_nested)]
    law = ctx.reading.choose("range", "integrals", laws, 1)
    span = (_BELOW, _ABOVE) if _is_whole(span) else span
    if law == "split":
        return t.sub(*(_up_to(ctx, end, at) for end in reversed(span)))
    limits = _limits(ctx, span) if law == "substitution" else None
    return _standardised(ctx, limits, at) if limits else None


def _up_to(ctx: Context, end: Node, at: Callable[[Term], Term]) -> Term:
    """The integral from one unknown place, the same for all."""
    index = Index(ctx.fresh_name("q"), ctx.range_of("integral"))
    is_far = INFINITY in stems_in(end)
    label = "integral up to " + latex(end) * is_far
    place = [t.position(index)] if is_far else [t.position(index), ctx.scalar(end, messages.NOT_SCALAR)]
    weight, point = (t.symbol(f"{part}#{label}", SCALAR, args=place) for part in ("weight", "point"))
    return t.summed(index, t.mul(weight, at(point)))


def _standardised(ctx: Context, limits: Limits, at: Callable[[Term], Term]) -> Term:
    """As an integral over [0, 1] or over the positive numbers, taken in both directions where that can be done."""
    lower, upper = limits
    index = Index(ctx.fresh_name("q"), ctx.range_of("integral"))
    is_finite = lower is not None and upper is not None
    label, place = f"standard integral {is_finite}", [t.position(index)]
    weight = t.symbol(f"weight#{label}", SCALAR, _POSITIVE, place)
    u = t.symbol(f"point#{label}", SCALAR, facts.closure(["between 0 and 1"]) if is_finite else _POSITIVE, place)
    x = t.symbol(ctx.fresh_name("x"), SCALAR)
    body = at(x)
    if lower is not None and upper is not None:
        scale = t.sub(upper, lower)
        points = [t.add(lower, t.mul(scale, u)), t.sub(upper, t.mul(scale, u))]
    else:
        centre, slope = _inner_line(body, x)
        scale = t.inverse(t.apply("abs", slope))
        points = [t.add(lower or centre, t.mul(scale, u))] * (upper is None)
        points += [t.sub(upper or centre, t.mul(scale, u))] * (lower is None)
    return t.summed(index, t.mul(scale, weight, t.add(*(t.substituted(body, {x.name: each}) for each in points))))


def _inner_line(body: Term, x: Term) -> tuple[Term, Term]:
    """The root and the slope of the first line in `x` that an unknown function is applied to."""
    for part in t.subterms(body):
        for argument in part.args if part.op == "symbol" else ():
            with suppress(NoForm):
                intercept, slope = line(argument, x)
                if slope != ZERO and argument.indices <= body.indices and argument.symbols <= body.symbols:
                    return t.neg(t.divide(intercept, slope)), slope
    return ZERO, t.UNIT
