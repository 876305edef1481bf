"""The values of the integrals and series of a statistics course: powers, Gamma, Beta, Gaussian, geometric, exponential.

An integrand is multiplied out into terms `c x^a (1 - x)^b exp(p x + q x^2)`, each of which has a known integral.
A value is written so that it is undefined wherever its integral diverges for want of a positive rate.
"""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import comb

from derive import messages
from derive.algebra import terms as t
from derive.algebra.terms import Index, Term
from derive.elaborate.context import Context

_ZERO, _TWO = t.number(0), t.number(2)
_MOST_TERMS = 60
_HIGHEST_MOMENT = 8


class _NoForm(Exception):
    """The integrand is not of the form that is known."""


@dataclass(frozen=True)
class _Piece:
    """`scale x^power (1 - x)^complement exp(rate x + curvature x^2) / x!^factorials`."""

    scale: Term = t.UNIT
    power: Term = _ZERO
    complement: Term = _ZERO
    rate: Term = _ZERO
    curvature: Term = _ZERO
    factorials: int = 0

    def times(self, other: "_Piece") -> "_Piece":
        return _Piece(
            t.mul(self.scale, other.scale),
            _plus(self.power, other.power),
            _plus(self.complement, other.complement),
            _plus(self.rate, other.rate),
            _plus(self.curvature, other.curvature),
            self.factorials + other.factorials,
        )

    def raised(self, exponent: Term) -> "_Piece":
        if self.factorials and exponent != t.MINUS_ONE:
            raise _NoForm
        power, complement, rate, curvature = (
            _times(part, exponent) for part in (self.power, self.complement, self.rate, self.curvature)
        )
        return _Piece(t.power(self.scale, exponent), power, complement, rate, curvature, -self.factorials)


def _value(term: Term) -> Fraction | None:
    return Fraction(0) if term.op == "zero" else term.data if term.op == "number" else None


def _plus(one: Term, other: Term) -> Term:
    a, b = _value(one), _value(other)
    return t.add(one, other) if a is None or b is None else t.number(a + b)


def _times(one: Term, other: Term) -> Term:
    a, b = _value(one), _value(other)
    return t.mul(one, other) if a is None or b is None else t.number(a * b)


def _pieces(term: Term, x: Term) -> list[_Piece]:
    name = x.data.name
    if name not in term.symbols:
        if not term.is_scalar:
            raise _NoForm
        return [_Piece(term)]
    match term.op:
        case "symbol" if term == x:
            return [_Piece(power=t.UNIT)]
        case "add":
            return [piece for arg in term.args for piece in _pieces(arg, x)]
        case "mul":
            return _multiplied(_pieces(term.args[0], x), _pieces(term.args[1], x))
        case "inverse":
            return _raised(term.args[0], t.MINUS_ONE, x)
        case "power" if name not in term.args[1].symbols:
            return _raised(term.args[0], term.args[1], x)
        case "power" if name not in term.args[0].symbols:
            return _exponential(t.mul(term.args[1], t.apply("log", term.args[0])), x)
        case "map" if term.data == "exp":
            return _exponential(term.args[0], x)
        case "map" if term.data == "sqrt":
            return _raised(term.args[0], t.HALF, x)
        case "map" if term.data == "gamma" and _polynomial(term.args[0], x)[:2] == [t.UNIT, t.UNIT]:
            return [_Piece(factorials=-1)]
        case _:
            raise _NoForm


def _multiplied(first: list[_Piece], second: list[_Piece]) -> list[_Piece]:
    if len(first) * len(second) > _MOST_TERMS:
        raise _NoForm
    return [one.times(other) for one in first for other in second]


def _raised(base: Term, exponent: Term, x: Term) -> list[_Piece]:
    pieces, whole = _pieces(base, x), _value(exponent)
    if len(pieces) == 1:
        return [pieces[0].raised(exponent)]
    if whole is not None and whole.denominator == 1 and 0 < whole <= _HIGHEST_MOMENT:
        result = pieces
        for _ in range(int(whole) - 1):
            result = _multiplied(result, pieces)
        return result
    if _polynomial(base, x) == [t.UNIT, t.MINUS_ONE, _ZERO]:
        return [_Piece(complement=exponent)]
    raise _NoForm


def _polynomial(term: Term, x: Term) -> list[Term]:
    """The coefficients of a polynomial of degree 2 at most, from the constant up."""
    found = [_ZERO] * 3
    for piece in _pieces(term, x):
        degree = _value(piece.power)
        if degree not in (0, 1, 2) or piece != _Piece(piece.scale, piece.power):
            raise _NoForm
        found[int(degree or 0)] = _plus(found[int(degree or 0)], piece.scale)
    return found


def _exponential(exponent: Term, x: Term) -> list[_Piece]:
    constant, rate, curvature = _polynomial(exponent, x)
    return [_Piece(t.UNIT if constant.op == "zero" else t.apply("exp", constant), rate=rate, curvature=curvature)]


def _positive_power(base: Term, exponent: Term) -> Term:
    return t.apply("exp", t.mul(exponent, t.apply("log", base)))


def _gamma(argument: Term) -> Term:
    return t.apply("gamma", argument)


def _whole(term: Term) -> int:
    value = _value(term)
    if value is None or value.denominator != 1 or not 0 <= value <= _HIGHEST_MOMENT:
        raise _NoForm
    return int(value)


def _integral(piece: _Piece, lower: Term | None, upper: Term | None) -> Term:
    """A limit that is None is infinite."""
    above = _plus(piece.power, t.UNIT)
    if piece.factorials:
        raise _NoForm
    if piece.complement.op != "zero":
        if (lower, upper, piece.rate, piece.curvature) != (_ZERO, t.UNIT, _ZERO, _ZERO):
            raise _NoForm
        other = _plus(piece.complement, t.UNIT)
        return t.divide(t.mul(_gamma(above), _gamma(other)), _gamma(t.add(above, other)))
    if piece.curvature.op != "zero":
        return _gaussian(piece, lower, upper)
    if piece.rate.op != "zero":
        return _decay(piece, lower, upper)
    exponent = _value(above)
    if lower is None or (upper is None and (exponent is None or exponent >= 0)):
        raise _NoForm
    if exponent is not None and exponent <= 0 and (start := _value(lower)) is not None and start <= 0:
        raise _NoForm  # the range may hold the pole at 0
    if exponent == 0 and upper is not None:
        return t.sub(t.apply("log", upper), t.apply("log", lower))
    ends = [_ZERO if end is None or end.op == "zero" else t.power(end, above) for end in (upper, lower)]
    return t.divide(t.sub(*ends), above)


def _decay(piece: _Piece, lower: Term | None, upper: Term | None) -> Term:
    if lower == _ZERO and upper is None:
        above = _plus(piece.power, t.UNIT)
        return t.mul(_gamma(above), _positive_power(t.neg(piece.rate), t.neg(above)))
    if lower is None:
        raise _NoForm
    degree = _whole(piece.power)

    def antiderivative(end: Term) -> Term:
        terms = []
        for lost in range(degree + 1):
            falling = Fraction((-1) ** lost * comb(degree, lost))
            for factor in range(1, lost + 1):
                falling *= factor
            terms.append(
                t.divide(
                    t.mul(t.number(falling), t.power(end, t.number(degree - lost))),
                    t.power(piece.rate, t.number(lost + 1)),
                )
            )
        return t.mul(t.apply("exp", t.mul(piece.rate, end)), t.add(*terms))

    if upper is None:  # the root is there only to require a negative rate
        return t.mul(
            t.neg(antiderivative(lower)), t.divide(_positive_power(t.neg(piece.rate), t.UNIT), t.neg(piece.rate))
        )
    return t.sub(antiderivative(upper), antiderivative(lower))


def _gaussian(piece: _Piece, lower: Term | None, upper: Term | None) -> Term:
    if upper is None and lower == _ZERO and piece.rate.op == "zero":
        half = _times(_plus(piece.power, t.UNIT), t.HALF)
        return t.mul(t.HALF, _gamma(half), _positive_power(t.neg(piece.curvature), t.neg(half)))
    if lower is not None or upper is not None:
        raise _NoForm
    variance = t.inverse(t.mul(t.number(-2), piece.curvature))
    mean = t.mul(piece.rate, variance)
    moments = [t.UNIT, mean]
    for order in range(2, _whole(piece.power) + 1):
        moments.append(t.add(t.mul(mean, moments[-1]), t.mul(t.number(order - 1), variance, moments[-2])))
    mass = t.mul(t.power(t.mul(_TWO, t.PI, variance), t.HALF), t.apply("exp", t.mul(t.HALF, mean, piece.rate)))
    return t.mul(mass, moments[_whole(piece.power)])


def closed_form(ctx: Context, body: Term, x: Term, lower: Term | None, upper: Term | None) -> Term | None:
    """The integral of `body` over the symbol `x`, or None if it is not of a known form. An infinite limit is None."""
    try:
        value = t.add(*(t.mul(piece.scale, _integral(piece, lower, upper)) for piece in _pieces(body, x)))
    except _NoForm:
        return None
    ctx.reading.assume(messages.CONVERGES)
    return value


def series(ctx: Context, index: Index, body: Term) -> Term | None:
    """The sum of `body` over all positions of the index, if the reading evaluates series and this one is known."""
    if not body.is_scalar or not ctx.reading.opts("evaluate", "", 0.9):
        return None
    x = t.symbol(ctx.fresh_name("k"), body.shape)
    shifted = t.rewritten(body, lambda term: _from_zero(term, index, x))
    try:
        if index in shifted.indices:
            return None
        value = t.add(*map(_series, _pieces(shifted, x)))
    except _NoForm:
        return None
    ctx.reading.assume(messages.CONVERGES)
    return value


def _from_zero(term: Term, index: Index, x: Term) -> Term | None:
    """The term in a variable that counts from 0."""
    if term == t.position(index):
        return t.add(x, t.UNIT)
    if term.op == "add" and term.args[0] == t.position(index) and len(term.args) == 2 and term.args[1].op == "number":
        return t.add(x, t.number(term.args[1].data + 1))
    return None


def _series(piece: _Piece) -> Term:
    degree = _whole(piece.power)
    if piece.complement.op != "zero" or piece.curvature.op != "zero" or degree > 2 or piece.factorials not in (0, 1):
        raise _NoForm
    ratio = t.apply("exp", piece.rate)
    if piece.factorials:
        return t.mul(piece.scale, t.apply("exp", ratio), [t.UNIT, ratio, t.mul(ratio, t.add(ratio, t.UNIT))][degree])
    if piece.rate.op == "zero":
        raise _NoForm
    above = [t.UNIT, ratio, t.mul(ratio, t.add(ratio, t.UNIT))][degree]
    return t.mul(piece.scale, above, _positive_power(t.sub(t.UNIT, ratio), t.number(-degree - 1)))


def at_infinity(term: Term, x: Term) -> Term | None:
    """The limit as the symbol `x` grows, or None if it is not finite or not of a known form."""
    try:
        return _limit(term, x)
    except _NoForm:
        return None


def _limit(term: Term, x: Term) -> Term:
    if x.data.name not in term.symbols:
        return term
    with suppress(_NoForm):
        leading, degree = _leading(term, x)
        if degree <= 0:
            return _ZERO if degree else leading
    with suppress(_NoForm):
        return t.add(*map(_vanished, _pieces(term, x)))
    is_continuous = term.op in ("add", "mul") or (term.op == "map" and term.data == "exp")
    if not is_continuous:
        raise _NoForm
    return term.with_args(tuple(_limit(arg, x) for arg in term.args))


def _leading(term: Term, x: Term) -> tuple[Term, Fraction]:
    """The coefficient and the degree of the part that grows fastest. Raises _NoForm where such parts may cancel."""
    if x.data.name not in term.symbols or term == x:
        return (t.UNIT, Fraction(1)) if term == x else (term, Fraction(0))
    exponent = Fraction(-1) if term.op == "inverse" else _value(term.args[1]) if term.op == "power" else None
    if not term.is_scalar or (exponent is None and term.op not in ("add", "mul")):
        raise _NoForm
    parts = [_leading(arg, x) for arg in term.args]
    if exponent is not None:
        return t.power(parts[0][0], t.number(exponent)), parts[0][1] * exponent
    if term.op == "mul":
        return t.mul(parts[0][0], parts[1][0]), parts[0][1] + parts[1][1]
    degree = max(each for _, each in parts)
    fastest = [leading for leading, each in parts if each == degree]
    if len(fastest) > 1:
        raise _NoForm
    return fastest[0], degree


def _vanished(piece: _Piece) -> Term:
    """Of a constant, or of a piece that decays. The zero is undefined where the piece grows instead."""
    if piece == _Piece(piece.scale):
        return piece.scale
    rate = piece.rate if piece.curvature.op == "zero" else piece.curvature
    if rate.op == "zero" or piece.factorials or piece.complement.op != "zero":
        raise _NoForm
    logarithm = t.apply("log", t.neg(rate))
    return t.sub(logarithm, logarithm)
