"""The values of the integrals of a statistics course: of powers, and of Gamma, Beta and Gaussian kernels.

A value is written so that it is undefined wherever its integral diverges for want of a positive rate.
A limit that is None is infinite.
"""

from contextlib import suppress
from math import perm

from derive.algebra import facts
from derive.algebra import terms as t
from derive.algebra.calculus import along, degree, without_derivatives
from derive.algebra.terms import Index, Term
from derive.elaborate.kernels import (
    HIGHEST_MOMENT,
    ZERO,
    KernelTerm,
    NoForm,
    line,
    pieces,
    plus,
    positive_power,
    value_of,
    whole,
    zero_if_positive,
)

Limits = tuple[Term | None, Term | None]
_TWO = t.number(2)


def closed_form(body: Term, x: Term, lower: Term | None, upper: Term | None) -> Term | None:
    """The integral of `body` over the symbol `x`, or None if it is not of a known form."""
    start = None if lower is None else value_of(lower)
    end = ZERO if upper is None else upper
    is_positive = start is not None and start >= 0 and (stop := value_of(end)) is not None and stop >= 0
    with suppress(NoForm):
        found = pieces(body, _positive(x) if is_positive else x)
        return t.add(*(t.mul(piece.scale, _integral(piece, lower, upper)) for piece in found))
    if lower is not None:
        return None
    left = closed_form(t.substituted(body, {x.name: t.neg(x)}), x, t.neg(end), None)
    right = closed_form(body, x, ZERO, None) if upper is None else ZERO
    return None if left is None or right is None else t.add(left, right)


def _positive(x: Term) -> Term:
    return t.symbol(x.name, x.shape, facts.closure(["positive"]))


def support(body: Term, x: Term) -> Limits | None:
    """The range of the distribution whose kernel the body is."""
    with suppress(NoForm):
        found = {_support(piece) for piece in pieces(body, _positive(x))}
        has_modulus = any(part.function == "abs" and x.name in part.symbols for part in t.subterms(body))
        return found.pop() if len(found) == 1 and not has_modulus else None
    return None


def _support(piece: KernelTerm) -> Limits | None:
    if piece.complement != ZERO:
        return ZERO, t.UNIT
    if piece.curvature != ZERO:
        return (None, None) if value_of(piece.power) in range(HIGHEST_MOMENT + 1) else None
    return None if piece.is_monomial else (ZERO, None)


def _gamma(argument: Term) -> Term:
    """As the value of an integral, which diverges unless the argument is positive."""
    value = value_of(argument)
    if value is not None and value <= 0:
        raise NoForm
    return t.apply("gamma", argument)


def _integral(piece: KernelTerm, lower: Term | None, upper: Term | None) -> Term:
    above = plus(piece.power, t.UNIT)
    parts = ((piece.rate, t.UNIT), (piece.curvature, _TWO), (piece.stretch, piece.order))
    decays = [(rate, order) for rate, order in parts if rate != ZERO]
    if piece.complement != ZERO:
        if (lower, upper) != (ZERO, t.UNIT) or decays:
            raise NoForm
        other = plus(piece.complement, t.UNIT)
        return t.divide(t.mul(_gamma(above), _gamma(other)), _gamma(t.add(above, other)))
    if len(decays) == 1 and (lower, upper) == (ZERO, None):
        return _gamma_kernel(above, *decays[0])
    if piece.stretch != ZERO:
        raise NoForm
    if decays:
        return (_decay if piece.curvature == ZERO else _gaussian)(piece, lower, upper)
    exponent = value_of(above)
    if lower is None or (upper is None and (exponent is None or exponent >= 0)):
        raise NoForm
    if exponent is not None and exponent <= 0 and (start := value_of(lower)) is not None and start <= 0:
        raise NoForm  # the range may hold the pole at 0
    if exponent == 0 and upper is not None:
        return t.sub(t.apply("log", upper), t.apply("log", lower))
    ends = [ZERO if end is None or end.op == "zero" else t.power(end, above) for end in (upper, lower)]
    return t.divide(t.sub(*ends), above)


def _gamma_kernel(above: Term, rate: Term, order: Term) -> Term:
    """Of x^(above - 1) exp(rate x^order) over the positive numbers, by the substitution u = x^order."""
    shape, known = t.divide(above, order), value_of(order)
    width = t.apply("abs", order) if known is None else t.number(abs(known))
    return t.divide(t.mul(_gamma(shape), positive_power(t.neg(rate), t.neg(shape))), width)


def _decay(piece: KernelTerm, lower: Term | None, upper: Term | None) -> Term:
    if lower is None:
        raise NoForm
    far = zero_if_positive(t.neg(piece.rate)) if upper is None else _by_parts(piece, upper)
    return t.sub(far, _by_parts(piece, lower))


def _by_parts(piece: KernelTerm, end: Term) -> Term:
    """The antiderivative of a whole power times an exponential."""
    power = whole(piece.power)
    terms = (
        t.divide(
            t.mul(t.number((-1) ** lost * perm(power, lost)), t.power(end, t.number(power - lost))),
            t.power(piece.rate, t.number(lost + 1)),
        )
        for lost in range(power + 1)
    )
    return t.mul(t.apply("exp", t.mul(piece.rate, end)), t.add(*terms))


def antiderivative(body: Term, x: Term, point: Term) -> Term | None:
    """The one that has no constant term, at a point."""
    with suppress(NoForm):
        return t.add(*(t.mul(piece.scale, _antiderivative(piece, point)) for piece in pieces(body, x)))
    return None


def _antiderivative(piece: KernelTerm, point: Term) -> Term:
    above = plus(piece.power, t.UNIT)
    if piece.is_monomial:
        return t.apply("log", point) if above == ZERO else t.divide(t.power(point, above), above)
    if piece != KernelTerm(piece.scale, piece.power, rate=piece.rate):
        raise NoForm
    return _by_parts(piece, point)


def _gaussian(piece: KernelTerm, lower: Term | None, upper: Term | None) -> Term:
    """Each moment comes from the two below it, by parts."""
    variance = t.inverse(t.mul(t.number(-2), piece.curvature))
    mean = t.mul(piece.rate, variance)
    mass = t.mul(t.power(t.mul(_TWO, t.PI, variance), t.HALF), t.apply("exp", t.mul(t.HALF, mean, piece.rate)))
    width = t.power(t.mul(_TWO, variance), t.HALF)

    def share(end: Term | None, far: Term) -> Term:
        return far if end is None else t.apply("erf", t.divide(t.sub(end, mean), width))

    def edge(end: Term | None, power: int) -> Term:
        if end is None:
            return ZERO
        height = t.apply("exp", t.mul(end, t.add(piece.rate, t.mul(piece.curvature, end))))
        return t.mul(t.power(end, t.number(power)), height)

    moments = [ZERO, t.mul(t.HALF, mass, t.sub(share(upper, t.UNIT), share(lower, t.MINUS_ONE)))]
    for power in range(whole(piece.power)):
        rest = t.add(t.mul(t.number(power), moments[-2]), t.sub(edge(lower, power), edge(upper, power)))
        moments.append(t.add(t.mul(mean, moments[-1]), t.mul(variance, rest)))
    return moments[-1]


def over_vectors(body: Term, x: Term) -> Term | None:
    """The integral over all columns `x` of a quadratic times the exponential of a quadratic."""
    name = x.name
    factor, exponent = _with_exponent(body, name)
    if degree(exponent, frozenset([name])) != 2 or degree(factor, frozenset([name])) > 2:
        return None
    curvature, mean = vertex(exponent, x)
    covariance = t.neg(t.inverse(curvature))
    index = Index(f"j{name}", x.shape[0])
    spread = t.summed(index, along(along(factor, name, t.basis(index)), name, t.mul(covariance, t.basis(index))))
    at_mean = t.mul(t.apply("exp", exponent), t.add(factor, t.mul(t.HALF, spread)))
    return t.mul(t.power(t.det(t.mul(_TWO, t.PI, covariance)), t.HALF), t.substituted(at_mean, {name: mean}))


def vertex(quadratic: Term, x: Term) -> tuple[Term, Term]:
    """The Hessian of a quadratic in the symbol `x`, and its stationary point."""
    origin = t.zero(x.shape)
    slope = without_derivatives(t.gradient(quadratic, x, x))
    hessian = without_derivatives(t.gradient(slope, x, origin))
    return hessian, t.neg(t.mul(t.inverse(hessian), t.substituted(slope, {x.name: origin})))


def _with_exponent(term: Term, name: str) -> tuple[Term, Term]:
    """The term as a factor and the exponent of an exponential."""
    if name in term.symbols and term.is_scalar and term.function == "exp":
        return t.UNIT, term.args[0]
    if name not in term.symbols or term.op not in ("mul", "prod"):
        return term, ZERO
    factors, exponents = zip(*(_with_exponent(arg, name) for arg in term.args), strict=True)
    if term.op == "mul":
        return t.mul(*factors), t.add(*exponents)
    return t.product_over(term.index, factors[0]), t.summed(term.index, exponents[0])


def sifted(body: Term, x: Term, delta: str) -> Term | None:
    """The integral over the whole line, if the body has the function named `delta` of a line in `x` as a factor."""
    found = _without_spike(body, x, delta)
    if found is None:
        inner = sifted(body.args[0], x, delta) if body.op == "sum" else None
        return None if inner is None else body.with_args((inner,))
    rest, intercept, slope = found
    value = t.substituted(rest, {x.name: t.neg(t.divide(intercept, slope))})
    return value if value_of(slope) in (1, -1) else t.divide(value, t.apply("abs", slope))


def _without_spike(term: Term, x: Term, delta: str) -> tuple[Term, Term, Term] | None:
    """The other factors, then the intercept and the slope of the line."""
    if term.op == "symbol" and term.name == delta and term.is_scalar and x.name in term.symbols:
        with suppress(NoForm):
            return t.UNIT, *line(term.args[0], x)
    for at, arg in enumerate(term.args if term.op in ("mul", "sum") else ()):
        found = _without_spike(arg, x, delta)
        if found and (term.op == "mul" or term.index not in found[1].indices | found[2].indices):
            return term.with_args((*term.args[:at], found[0], *term.args[at + 1 :])), *found[1:]
    return None
