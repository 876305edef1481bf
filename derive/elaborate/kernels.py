"""Multiplies an expression in x out into pieces `c x^a (1 - x)^b exp(p x + q x^2 + r x^s)`."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import prod

from derive.algebra import terms as t
from derive.algebra.terms import Term

ZERO = t.number(0)
HIGHEST_MOMENT = 8
_MOST_TERMS = 60


class NoForm(Exception):
    """The expression is not of a form that is known."""


@dataclass(frozen=True)
class KernelTerm:
    """`scale x^power (1 - x)^complement exp(rate x + curvature x^2 + stretch x^order)`."""

    scale: Term = t.UNIT
    power: Term = ZERO
    complement: Term = ZERO
    rate: Term = ZERO
    curvature: Term = ZERO
    stretch: Term = ZERO
    order: Term = ZERO

    @property
    def exponents(self) -> tuple[Term, ...]:
        """What adds up when pieces are multiplied."""
        return self.power, self.complement, self.rate, self.curvature, self.stretch

    @property
    def is_monomial(self) -> bool:
        return self == KernelTerm(self.scale, self.power)

    def times(self, other: "KernelTerm") -> "KernelTerm":
        orders = {self.order, other.order} - {ZERO}
        if len(orders) > 1:
            raise NoForm
        return KernelTerm(times(self.scale, other.scale), *map(plus, self.exponents, other.exponents), *orders)

    def raised(self, exponent: Term) -> "KernelTerm":
        scale = t.UNIT if self.scale == t.UNIT else t.power(self.scale, exponent)
        return KernelTerm(scale, *[*(times(part, exponent) for part in self.exponents), self.order])


def value_of(term: Term) -> Fraction | None:
    """Of sums and products of numbers."""
    if term.op in ("zero", "number"):
        return term.value
    if term.symbols or term.op not in ("add", "mul"):
        return None
    values = [value for value in map(value_of, term.args) if value is not None]
    return None if len(values) < len(term.args) else Fraction(sum(values) if term.op == "add" else prod(values))


def folded(term: Term) -> Term:
    value = value_of(term)
    return term if value is None else t.number(value)


def plus(one: Term, other: Term) -> Term:
    return folded(t.add(one, other))


def times(one: Term, other: Term) -> Term:
    return folded(t.mul(one, other))


def whole(term: Term) -> int:
    value = value_of(term)
    if value is None or value.denominator != 1 or not 0 <= value <= HIGHEST_MOMENT:
        raise NoForm
    return int(value)


def positive_power(base: Term, exponent: Term) -> Term:
    return t.apply("exp", t.mul(exponent, t.apply("log", base)))


def zero_if_positive(term: Term) -> Term:
    """It has no value elsewhere, so adding it to a formula keeps every trial within the formula's domain."""
    logarithm = t.apply("log", term)
    return t.sub(logarithm, logarithm)


def pieces(term: Term, x: Term) -> list[KernelTerm]:
    """Roots and absolute values of the symbol `x` are taken only if it is positive."""
    name = x.name
    if not term.is_scalar:
        raise NoForm
    if name not in term.symbols:
        return [KernelTerm(folded(term))]
    match term.op:
        case "symbol" if term.name == name:
            return [KernelTerm(power=t.UNIT)]
        case "add":
            return [piece for arg in term.args for piece in pieces(arg, x)]
        case "mul":
            return _multiplied(pieces(term.args[0], x), pieces(term.args[1], x))
        case "inverse":
            return _raised(term.args[0], t.MINUS_ONE, x)
        case "power" if name not in term.args[1].symbols:
            return _raised(term.args[0], folded(term.args[1]), x)
        case "power" if name not in term.args[0].symbols:
            return [_exponential(t.mul(term.args[1], t.apply("log", term.args[0])), x)]
        case "map" if term.function == "exp":
            return [_exponential(term.args[0], x)]
        case "map" if term.function == "sqrt":
            return _raised(term.args[0], t.HALF, x)
        case "map" if term.function == "abs" and "positive" in x.facts:
            only, *others = pieces(term.args[0], x)
            if others or not only.is_monomial:
                raise NoForm
            return [replace(only, scale=t.apply("abs", only.scale))]
        case "sum":
            found = pieces(term.args[0], x)
            if any(term.index in part.indices for piece in found for part in (*piece.exponents, piece.order)):
                raise NoForm
            return [replace(piece, scale=t.summed(term.index, piece.scale)) for piece in found]
        case "prod":
            only, *others = pieces(term.args[0], x)
            if others or term.index in only.order.indices:
                raise NoForm
            totals = (t.summed(term.index, part) for part in only.exponents)
            return [KernelTerm(t.product_over(term.index, only.scale), *[*totals, only.order])]
        case _:
            raise NoForm


def _multiplied(first: list[KernelTerm], second: list[KernelTerm]) -> list[KernelTerm]:
    if len(first) * len(second) > _MOST_TERMS:
        raise NoForm
    return [one.times(other) for one in first for other in second]


def _raised(base: Term, exponent: Term, x: Term) -> list[KernelTerm]:
    found, value = pieces(base, x), value_of(exponent)
    is_whole = value is not None and value.denominator == 1
    if len(found) == 1:
        if not is_whole and found[0].power not in (ZERO, t.UNIT) and "positive" not in x.facts:
            raise NoForm  # the root of x^2 is not x
        return [found[0].raised(exponent)]
    if value not in range(HIGHEST_MOMENT + 1) and polynomial(base, x) == [t.UNIT, t.MINUS_ONE, ZERO]:
        return [KernelTerm(complement=exponent)]
    result = [KernelTerm()]
    for _ in range(whole(exponent)):
        result = _multiplied(result, found)
    return result


def polynomial(term: Term, x: Term) -> list[Term]:
    """The coefficients of a polynomial of degree 2 at most, from the constant up."""
    found = [ZERO] * 3
    for piece in pieces(term, x):
        degree = whole(piece.power)
        if degree > 2 or not piece.is_monomial:
            raise NoForm
        found[degree] = plus(found[degree], piece.scale)
    return found


def line(term: Term, x: Term) -> tuple[Term, Term]:
    """The intercept and the slope."""
    intercept, slope, curvature = polynomial(term, x)
    if curvature != ZERO:
        raise NoForm
    return intercept, slope


def _exponential(exponent: Term, x: Term) -> KernelTerm:
    result = KernelTerm()
    for piece in pieces(exponent, x):
        if not piece.is_monomial:
            raise NoForm
        usual = {
            ZERO: KernelTerm(t.apply("exp", piece.scale)),
            t.UNIT: KernelTerm(rate=piece.scale),
            t.number(2): KernelTerm(curvature=piece.scale),
        }
        result = result.times(usual.get(piece.power, KernelTerm(stretch=piece.scale, order=piece.power)))
    return result
