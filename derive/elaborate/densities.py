"""The densities of the usual distributions, and the tails of a normal variable."""

from collections.abc import Sequence
from typing import NamedTuple

from derive import messages
from derive.algebra import terms as t
from derive.algebra.calculus import degree
from derive.algebra.sizes import Size, named
from derive.algebra.terms import Term
from derive.elaborate import laws, supports
from derive.elaborate.context import Context, shown
from derive.elaborate.products import alike, square
from derive.resolve import customs
from derive.resolve.customs import Distribution
from derive.resolve.declarations import may_be_deviation, node_of, with_parameters
from derive.resolve.names import Name, name_of, names_in
from derive.resolve.scope import Scope
from derive.syntax.tree import Node, walk


class Normal(NamedTuple):
    variable: Term
    mean: Term
    variance: Term


def density(ctx: Context, distribution: Distribution, node: Node) -> Term | None:
    """The density that `N(x | m, S)` or the like names, or None if it is not written at a point."""
    found = supports.point_and_parameters(distribution, node)
    if found is None or not supports.writes_out(ctx.reading):
        return None
    point, parameters = found
    if distribution.gaussian:
        return _normal(ctx, point, *parameters)
    meant = supports.convention(ctx.reading, distribution)
    if meant.density is None or supports.is_outside(meant, parameters, point):
        return None
    value = with_parameters(meant, meant.density, parameters, point)
    if len(customs.conventions(distribution)) > 1:
        if next(ctx.scope.definitions(node.args[0].text), None):
            return None  # the text has chosen its convention
        ctx.reading.assume(messages.BY_CUSTOM.format(f"{shown(node)} = {shown(value)}"))
        ctx.reading.leave_open(messages.NOT_AN_IDENTITY)
    return ctx.term(value)


def _normal(ctx: Context, point: Node, mean: Node, covariance: Node) -> Term:
    gap = t.sub(*alike(ctx, [(point, ctx.term(point)), (mean, ctx.term(mean))], messages.CANNOT_ADD))
    spread = square(ctx, covariance, ctx.term(covariance))
    if not (gap.is_scalar or gap.is_column) or spread.op == "zero":
        raise ctx.clash(messages.NOT_A_VECTOR, (point, gap))
    if spread.is_scalar and may_be_deviation(covariance):
        ctx.reading.leave_open(messages.MAY_BE_DEVIATION.format(shown(covariance)))
    if spread.is_scalar and not gap.is_scalar and (name := name_of(covariance)) and name.is_capital:
        ctx.reading.doubt(messages.ONLY_FOR_NUMBERS)
    if spread.is_scalar:
        spread = t.mul(spread, t.eye(gap.shape[0]))
    elif not ctx.sizes.unify(spread.shape[0], gap.shape[0]):
        raise ctx.clash(messages.CANNOT_MULTIPLY, (covariance, spread), (point, gap))
    exponent = t.mul(t.neg(t.HALF), t.mul(t.transpose(gap), t.inverse(spread), gap))
    volume = t.mul(t.power(t.mul(t.number(2), t.PI), _dimension(ctx, gap.shape[0])), t.det(spread))
    return t.mul(t.power(volume, t.neg(t.HALF)), t.apply("exp", exponent))


def _dimension(ctx: Context, size: Size) -> Term:
    """Where it is not stated, the one count that the statement has outside any sum may be the dimension."""
    counts = sorted(ctx.usage.bare & customs.letters("counts") - ctx.usage.sizes - ctx.usage.subscripts)
    if len(counts) != 1 or not ctx.sizes.resolve(size).is_open or ctx.scope.is_declared(Name(counts[0])):
        return t.size(size)
    ctx.reading.assume(messages.IS_SIZE.format(counts[0]))
    if counts[0] in ctx.variables:
        return ctx.scalar(node_of(Name(counts[0])), messages.NOT_SCALAR)
    ctx.usage.sizes.add(counts[0])
    ctx.sizes.unify(size, named(counts[0]))
    return t.size(size)


def normal_variable(ctx: Context, bounds: Sequence[Node]) -> Normal | None:
    """The one random variable of some inequalities, if it is normal. Beside Phi, Z is so by custom."""
    scope, reading = ctx.scope, ctx.reading
    names = {name for bound in bounds for name in names_in(bound)}
    random = [name for name in names if scope.trait(name, "random") or name.text == "Z"]
    if len(random) != 1 or not _speaks_of_normals(ctx) or not reading.opts("density", "", 0.9):
        return None
    node = next(part for bound in bounds for part in walk(bound) if name_of(part) == random[0])
    if law := laws.law_of(reading, node, ()):
        if not law.distribution.gaussian:
            return None
        law.cite(reading)
        return Normal(ctx.term(node), *map(ctx.term, law.parameters))
    if stated := scope.trait(random[0], "standard") and scope.trait(random[0], "gaussian"):
        reading.cite(stated)
    elif _is_standard_by_custom(scope, random[0]):
        reading.assume(messages.BY_CUSTOM.format(r"Z \sim \mathcal{N}(0, 1)"))
    else:
        return None
    return Normal(ctx.term(node), t.number(0), t.UNIT)


def _is_standard_by_custom(scope: Scope, name: Name) -> bool:
    """Z is, unless something was said of it other than that it is a standardised variable."""
    is_free = not (scope.trait(name, "random") or scope.trait(name, "described"))
    return name.text == "Z" and is_free and all(says.right.kind == "frac" for says, _ in scope.definitions("Z"))


def _speaks_of_normals(ctx: Context) -> bool:
    has_phi = any(part.text == r"\erf" for part in ctx.usage.parts)
    return has_phi or any(ctx.scope.trait(name, "gaussian") for name in ctx.usage.names)


def tail(ctx: Context, law: Normal, gap: Term) -> Term | None:
    """The probability that the gap is positive, if it is linear in the variable."""
    if not all(term.is_scalar for term in (*law, gap)) or law.variable.op != "symbol":
        return None
    if degree(gap, frozenset([law.variable.name])) != 1:
        return None
    one, zero, centre = (t.rewritten(gap, {law.variable: value}.get) for value in (t.UNIT, t.number(0), law.mean))
    slope = t.sub(one, zero)
    spread = t.apply("sqrt", t.mul(t.number(2), slope, slope, law.variance))
    return t.mul(t.HALF, t.add(t.UNIT, t.apply("erf", t.divide(centre, spread))))
