"""The sums of the usual series: geometric, exponential, logarithmic, binomial and trigonometric.

Each is a power series, and a factor k in its terms comes from differentiating it by its ratio.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import factorial

from derive import messages
from derive.algebra import terms as t
from derive.algebra.calculus import along
from derive.algebra.sizes import SCALAR
from derive.algebra.terms import Index, Term
from derive.elaborate.context import Context
from derive.elaborate.domains import heed_convergence
from derive.elaborate.dots import factors
from derive.elaborate.kernels import NoForm, line, pieces, plus, times, value_of, whole, zero_if_positive
from derive.elaborate.products import product, square
from derive.resolve.names import stems_in
from derive.syntax.tree import Node

_MOST_TERMS = 30
Factor = tuple[str, Fraction, Term]  # what is done to a line in k, then the slope and the intercept of that line


@dataclass(frozen=True)
class _Summand:
    """`scale k^degree (sign ratio)^k`, times its other factors."""

    scale: Term = t.UNIT
    degree: int = 0
    ratio: Term = t.UNIT
    sign: int = 1
    others: tuple[Factor, ...] = ()

    def times(self, other: "_Summand") -> "_Summand":
        return _Summand(
            times(self.scale, other.scale),
            self.degree + other.degree,
            times(self.ratio, other.ratio),
            self.sign * other.sign,
            self.others + other.others,
        )


def series(ctx: Context, index: Index, body: Term) -> Term | None:
    """The sum of `body` over all positions of the index, if the reading evaluates series and this one is known."""
    if not body.is_scalar or not ctx.reading.opts("evaluate", "", 0.9):
        return None
    k = t.symbol(ctx.fresh_name("k"), SCALAR)  # it counts from 0
    shifted = t.rewritten(body, lambda term: t.add(k, t.UNIT) if term == t.position(index) else None)
    if index in shifted.indices:
        return None
    try:
        value = t.add(*map(_total, _summands(shifted, k)))
    except NoForm:
        return None
    ctx.reading.assume(messages.CONVERGES)
    heed_convergence(ctx.reading, ctx.variables, body, value)
    return value


def _summands(term: Term, k: Term) -> list[_Summand]:
    if not term.is_scalar:
        raise NoForm
    if k.name not in term.symbols:
        return [_Summand(term)]
    with suppress(NoForm):
        found = pieces(term, k)
        if all(piece.is_monomial for piece in found):
            return [_Summand(piece.scale, whole(piece.power)) for piece in found]
    match term.op:
        case "add":
            return [each for arg in term.args for each in _summands(arg, k)]
        case "mul":
            first, second = (_summands(arg, k) for arg in term.args)
            if len(first) * len(second) > _MOST_TERMS:
                raise NoForm
            return [one.times(other) for one in first for other in second]
        case "inverse":
            return [_reciprocal(term.args[0], k)]
        case "power" if k.name not in term.args[0].symbols:
            return [_geometric(term.args[0], term.args[1], k)]
        case "map" if term.function == "exp":
            intercept, slope = line(term.args[0], k)
            return [_Summand(t.apply("exp", intercept), ratio=t.apply("exp", slope))]
        case "map" if term.function == "gamma":
            return [_of_line("gamma", term.args[0], k)]
        case _:
            raise NoForm


def _geometric(base: Term, exponent: Term, k: Term) -> _Summand:
    intercept, slope = line(exponent, k)
    if base == t.MINUS_ONE and slope == t.UNIT:
        return _Summand(t.power(base, intercept), sign=-1)
    return _Summand(t.power(base, intercept), ratio=t.power(base, slope))


def _of_line(kind: str, argument: Term, k: Term) -> _Summand:
    intercept, slope = line(argument, k)
    if slope.op != "number":
        raise NoForm
    return _Summand(others=((kind, slope.value, intercept),))


def _reciprocal(term: Term, k: Term) -> _Summand:
    if k.name not in term.symbols:
        return _Summand(t.inverse(term))
    if term.op == "mul":
        return _reciprocal(term.args[0], k).times(_reciprocal(term.args[1], k))
    if term.function == "gamma":
        return _of_line("over gamma", term.args[0], k)
    if term.op == "power" and k.name not in term.args[0].symbols:
        return _geometric(term.args[0], t.neg(term.args[1]), k)
    if term.op == "power" and term.args[1] == t.number(2):
        return _of_line("over square", term.args[0], k)
    return _of_line("over", term, k)


def _total(summand: _Summand) -> Term:
    ratio = times(t.number(summand.sign), summand.ratio)
    r = t.symbol("#ratio", SCALAR)
    value, has_radius = _power_series(summand, r)
    for _ in range(summand.degree):
        value = t.mul(r, along(value, r.name, t.UNIT))
    kinds = [kind for kind, _, _ in summand.others]
    is_alternating_harmonic = value_of(ratio) == -1 and not summand.degree and kinds == ["over"]
    if has_radius and not is_alternating_harmonic:
        value = t.add(value, zero_if_positive(t.sub(t.UNIT, t.mul(r, r))))
    return t.mul(summand.scale, t.substituted(value, {r.name: ratio}))


def _power_series(summand: _Summand, r: Term) -> tuple[Term, bool]:
    """The sum of r^k times the other factors, and whether it needs |r| < 1."""
    rest = t.sub(t.UNIT, r)
    match sorted(summand.others, key=lambda factor: factor[:2]):
        case []:
            return t.inverse(rest), True
        case [("over gamma", 1, start)]:
            return _tail(t.apply("exp", r), r, start, factorial), False
        case [("over gamma", 2, start)]:
            skipped, odd = divmod(whole(plus(start, t.MINUS_ONE)), 2)
            root = t.power(t.mul(t.number(summand.sign), r), t.HALF)
            wave = t.apply(("cos", "sin")[odd] + "h" * (summand.sign > 0), root)
            total = t.divide(wave, root) if odd else wave
            return _tail(total, r, t.number(skipped + 1), lambda k: factorial(2 * k + odd)), False
        case [("over", 1, start)]:
            return _tail(t.neg(t.divide(t.apply("log", rest), r)), r, start, lambda k: k + 1), True
        case [("over square", 1, start)] if replace(summand, scale=t.UNIT, others=()) == _Summand():
            return _tail(t.divide(t.mul(t.PI, t.PI), t.number(6)), t.UNIT, start, lambda k: (k + 1) ** 2), False
        case [("over gamma", -1, top), ("over gamma", 1, t.UNIT)]:
            return t.divide(t.power(t.add(t.UNIT, r), t.sub(top, t.UNIT)), t.apply("gamma", top)), True
        case [("gamma", 1, top), ("over gamma", 1, t.UNIT)]:
            return t.mul(t.apply("gamma", top), t.power(rest, t.neg(top))), True
        case _:
            raise NoForm


def _tail(total: Term, r: Term, start: Term, divisor: Callable[[int], int]) -> Term:
    """The series of r^k / divisor(k), whose sum is `total`, from its term number `start` on and without their r's."""
    skipped = whole(plus(start, t.MINUS_ONE))
    head = (t.divide(t.power(r, t.number(k)), t.number(divisor(k))) for k in range(skipped))
    return t.mul(t.add(total, *map(t.neg, head)), t.power(r, t.number(-skipped)))


def matrix_series(ctx: Context, body: Node, variable: Node, start: Node | None) -> Term | None:
    """The geometric series of a matrix, where every other factor is constant or the same power of a scalar."""
    parts = factors(body)
    moving = [part for part in parts if variable.text in stems_in(part)]
    if (
        start is None
        or start.text not in ("0", "1")
        or not ctx.usage.is_linear
        or any(
            part.kind != "sup" or part.args[1] != variable or variable.text in stems_in(part.args[0]) for part in moving
        )
        or not ctx.reading.opts("evaluate", "", 0.9)
    ):
        return None
    bases = [(part, ctx.term(part.args[0])) for part in moving]
    arrays = [(part, base) for part, base in bases if not base.is_scalar]
    if len(arrays) != 1 or not arrays[0][1].is_matrix or not arrays[0][1].symbols:
        return None
    place, matrix = arrays[0]
    square(ctx, place, matrix)
    ratio = t.mul(*(base for _, base in bases))
    total = t.inverse(t.sub(t.eye(matrix.shape[0]), ratio))
    total = total if start.text == "0" else t.mul(ratio, total)
    ctx.reading.assume(messages.CONVERGES)
    kept = [part for part in parts if part is place or part not in moving]
    return product(ctx, [(part, total if part is place else ctx.term(part)) for part in kept])
