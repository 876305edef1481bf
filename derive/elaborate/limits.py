"""Limits: worked out at a point and for powers and exponentials at infinity, and otherwise carried by their algebra."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from derive import messages
from derive.algebra import terms as t
from derive.algebra.calculus import along
from derive.algebra.sizes import SCALAR
from derive.algebra.terms import Term
from derive.elaborate.context import Context
from derive.elaborate.domains import heed_convergence, stays_below_one
from derive.elaborate.kernels import ZERO, KernelTerm, NoForm, folded, pieces, value_of, zero_if_positive
from derive.resolve import customs
from derive.resolve.names import (
    Name,
    bound_variables,
    is_moment,
    name_of,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import ONE, Node, bare, walk

_DISCONTINUOUS = ("sign", "is_zero", "is_positive")
_ASYMPTOTES = {"erf": t.UNIT, "tanh": t.UNIT, "sigmoid": t.UNIT, "atan": t.mul(t.HALF, t.PI)}
_SPECIAL_VALUES: dict[tuple[str, object], int] = {
    ("exp", 0): 1,
    ("cos", 0): 1,
    ("sin", 0): 0,
    ("tan", 0): 0,
    ("log", 1): 0,
}
_MOST_DERIVATIVES = 3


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
    target = lower.args[1] if lower.kind == "relation" else lower
    may_be_negative = target.text == "0" or target.kind == "neg"
    point = t.symbol(name.text + label, SCALAR, frozenset([] if may_be_negative else ["positive"]))
    with ctx.binding({variables[0]: point}):
        value = ctx.term(body)
    if any(part.function in _DISCONTINUOUS for part in t.subterms(value)):
        return None
    moving = {text for text in value.symbols if text in ctx.variables and _may_move(name, ctx.variables[text])}
    if way == "value" and not moving and lower.kind == "relation":
        with suppress(NoForm):
            found = _worked_out(ctx, value, point, target)
            for base in _unbounded_bases(ctx, body, name) if target.text == r"\infty" else ():
                ctx.reading.doubt(messages.IF_POWERS_VANISH.format(latex(base)))
            return found
    ctx.reading.assume(messages.LIMITS_EXIST)
    ctx.reading.leave_open(messages.IS_LIMIT)

    def moved(part: Term) -> Term | None:
        if part.op != "symbol" or part.name not in moving:
            return None
        return Term("symbol", part.shape, part.args, part.symbol._replace(name=part.name + label))

    return t.rewritten(value, moved)


def _unbounded_bases(ctx: Context, body: Node, variable: Name) -> Iterator[Node]:
    """The bases under a growing exponent, unless the text bounds them in a way that makes their powers vanish."""
    powers = (part.args for part in walk(body) if part.kind == "sup" and variable.stem in stems_in(*part.args[1:]))
    for base, exponent, *_ in powers:
        stems = stems_in(base) - {"e"}
        if stems and variable.stem not in stems:
            shrinking = Node("frac", (ONE, base)) if bare(exponent).kind == "neg" else base
            if not stays_below_one(ctx.scope, shrinking):
                yield base


def _is_nested(ctx: Context, node: Node) -> bool:
    """Whether it stands within an operator that a limit need not commute with."""
    outer = (part for part in ctx.usage.parts if part.kind in ("big", "integral", "derivative") or (is_moment(part)))
    return any(inner is node for part in outer for inner in walk(part)[1:])


def _may_move(variable: Name, name: Name) -> bool:
    """Data and estimates change with the size of the sample, though they do not show it."""
    is_parameter = name.stem == name.letter and name.letter not in customs.letters("random")
    return variable.text in customs.letters("counts") and not (is_parameter and not name.is_capital)


def _worked_out(ctx: Context, value: Term, x: Term, target: Node) -> Term:
    if target.text == r"\infty":
        found = _limit(value, x)
        heed_convergence(ctx.reading, ctx.variables, value, found)
        ctx.reading.assume(messages.LIMITS_EXIST)
        return found
    target = target.args[0] if target.kind == "pinv" else target  # from above
    if r"\infty" in stems_in(target) or x.name not in value.symbols:
        raise NoForm
    found = _at_point(value, x, ctx.scalar(target, messages.NOT_SCALAR))
    ctx.reading.leave_open(messages.IS_LIMIT)
    return found


def _is_continuous(term: Term, x: Term) -> bool:
    """Whether its own operator is, wherever it has a value."""
    if term.op == "power":  # 0^0 has a value, but is no limit
        base, exponent = term.args
        return x.name not in exponent.symbols or (base.op in ("number", "symbol") and base != x)
    return term.op not in ("symbol", "pinv", "gradient", "derivative") or term == x or x.name not in term.symbols


def _at_point(term: Term, x: Term, point: Term) -> Term:
    """By continuity, or by l'Hopital's rule where the term is a quotient whose divisor vanishes."""
    name = x.name
    above, below = term, t.UNIT
    if term.op == "mul" and term.args[1].op == "inverse" and term.args[1].is_scalar:
        above, below = term.args[0], term.args[1].args[0]
    is_quotient = _simplified(t.substituted(below, {name: point})) == ZERO
    for part in t.subterms(term):
        is_kink = part.function in ("abs", "relu", "sqrt") and name in part.symbols
        is_root = part.op == "power" and name in part.args[0].symbols and value_of(part.args[1]) is None
        if (is_quotient and (is_kink or is_root)) or not (
            _is_continuous(part, x) or (is_quotient and part.op == "symbol")
        ):
            raise NoForm
    remainders: list[Term] = []
    for order in range(_MOST_DERIVATIVES + 1):
        top, bottom = (t.substituted(part, {name: point}) for part in (above, below))
        if _simplified(bottom) != ZERO:
            return t.add(t.divide(top, bottom), *remainders)
        remainders.append(t.mul(t.symbol(f"#infinite{order}{name}", SCALAR), top))  # it spoils the value unless it is 0
        above, below = (along(part, name, t.UNIT) for part in (above, below))
    raise NoForm


def _simplified(term: Term) -> Term:
    """Enough to show that the usual divisors vanish."""
    if term.op not in ("add", "mul", "map", "power") or not term.is_scalar:
        return term
    args = [_simplified(arg) for arg in term.args]
    if term.op == "map":
        known = _SPECIAL_VALUES.get((term.function, value_of(args[0])))
        return term if known is None else t.number(known)
    if term.op == "power":
        return ZERO if args[0] == ZERO and (value_of(args[1]) or 0) > 0 else term
    if term.op == "add" and args[1:] == [t.neg(args[0])]:
        return ZERO
    return folded(t.add(*args) if term.op == "add" else t.mul(*args))


def _limit(term: Term, x: Term) -> Term:
    if x.name not in term.symbols:
        return term
    with suppress(NoForm):
        leading, degree = _leading(term, x)
        if degree <= 0:
            return ZERO if degree else leading
    with suppress(NoForm):
        return t.add(*map(_vanished, pieces(term, x)))
    if term.op == "power" and x.name in term.args[1].symbols:
        return _compounded(term.args[0], term.args[1], x)
    if term.function in _ASYMPTOTES and term.args[0] == x:
        return _ASYMPTOTES[term.function]
    if not _is_continuous(term, x):
        raise NoForm
    return term.with_args(tuple(_limit(arg, x) for arg in term.args))


def _compounded(base: Term, exponent: Term, x: Term) -> Term:
    """(1 + u)^n tends to the exponential of the limit of n u, where u tends to 0."""
    if base.op != "add" or t.UNIT not in base.args:
        raise NoForm
    at = base.args.index(t.UNIT)
    small = t.add(*base.args[:at], *base.args[at + 1 :])
    if _leading(small, x)[1] >= 0:
        raise NoForm
    return t.apply("exp", _limit(t.mul(exponent, small), x))


def _leading(term: Term, x: Term) -> tuple[Term, Fraction]:
    """The coefficient and the degree of the part that grows fastest. Raises NoForm where such parts may cancel."""
    if x.name not in term.symbols or term == x:
        return (t.UNIT, Fraction(1)) if term == x else (term, Fraction(0))
    exponent = Fraction(-1) if term.op == "inverse" else value_of(term.args[1]) if term.op == "power" else None
    if not term.is_scalar or (exponent is None and term.op not in ("add", "mul")):
        raise NoForm
    parts = [_leading(arg, x) for arg in term.args]
    if exponent is not None:
        return t.power(parts[0][0], t.number(exponent)), parts[0][1] * exponent
    if term.op == "mul":
        return t.mul(parts[0][0], parts[1][0]), parts[0][1] + parts[1][1]
    degree = max(each for _, each in parts)
    fastest = [leading for leading, each in parts if each == degree]
    if len(fastest) > 1:
        raise NoForm
    return fastest[0], degree


def _vanished(piece: KernelTerm) -> Term:
    """Of a constant, or of a piece that decays. The zero is undefined where the piece grows instead."""
    if piece == KernelTerm(piece.scale):
        return piece.scale
    rate = piece.rate if piece.curvature.op == "zero" else piece.curvature
    if rate.op == "zero" or piece.stretch != ZERO or piece.complement.op != "zero":
        raise NoForm
    return zero_if_positive(t.neg(rate))
