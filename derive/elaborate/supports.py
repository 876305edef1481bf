"""A named density such as `Gamma(x | a, b)`: its convention, its support, and its sums and integrals."""

from collections.abc import Sequence

from derive import messages
from derive.elaborate import dots
from derive.elaborate.reading import Choice, Reading, Unreadable
from derive.elaborate.samples import conditional
from derive.resolve import customs
from derive.resolve.customs import Distribution
from derive.resolve.declarations import number_in, with_parameters
from derive.resolve.names import (
    arguments_of,
    bound_variables,
    is_call,
    name_of,
    stems_in,
    without_fonts,
)
from derive.syntax.printer import latex
from derive.syntax.tree import EMPTY, ONE, Node, bare, bracketed, joined, rewrite, walk

BY_LAW = Choice("density", "law")
_INFINITY = r"\infty"


def writes_out(reading: Reading) -> bool:
    """Whether the reading replaces the name of a density by its formula."""
    return reading.option(BY_LAW) == "yes" or reading.opts("density", "", 0.9)


def convention(reading: Reading, distribution: Distribution) -> Distribution:
    rows = customs.conventions(distribution)
    return rows[-1] if len(rows) > 1 and reading.opts("density", distribution.names[0], 0.5) else rows[0]


def point_and_parameters(distribution: Distribution, node: Node) -> tuple[Node, tuple[Node, ...]] | None:
    """Of `N(x | m, S)`, which a normal density may also write with commas alone."""
    main, given = arguments_of(node)
    if distribution.gaussian and not given:
        main, given = main[:1], main[1:]
    return (main[0], given) if len(main) == 1 and len(given) == len(distribution.parameters) else None


def is_outside(distribution: Distribution, parameters: Sequence[Node], point: Node) -> bool:
    """Whether the point is a number at which the density is plainly 0."""
    value = number_in(point)
    least, most = map(number_in, support_of(distribution, parameters))
    return value is not None and ((least is not None and value < least) or (most is not None and value > most))


def support_of(distribution: Distribution, parameters: Sequence[Node]) -> list[Node]:
    return [with_parameters(distribution, end, parameters) for end in distribution.support]


def _over_support(reading: Reading, node: Node, binders: Sequence[Node]) -> Node | None:
    """A sum or an integral with a named density as a factor runs over its support. Of the density alone, it is 1."""
    variables, factors = bound_variables(node), dots.factors(node.args[2])
    if len(variables) != 1 or (node.kind == "big" and node.text != r"\sum"):
        return None
    variable = without_fonts(variables[0])
    for factor in filter(is_call, factors):
        distribution = customs.DISTRIBUTIONS.get(factor.args[0].text)
        found = point_and_parameters(distribution, factor) if distribution else None
        if not (distribution and found) or without_fonts(found[0]) != variable or not writes_out(reading):
            continue
        if distribution.discrete != (node.kind == "big") or stems_in(variable) & stems_in(*found[1]):
            continue
        meant = convention(reading, distribution)
        support = support_of(meant, found[1])
        limits = _limits(node, meant, found[1])
        if limits is None:
            return None
        ends = zip(limits, support, strict=True)
        if not distribution.discrete and any(ours != end and stems_in(ours) & stems_in(end) for ours, end in ends):
            raise Unreadable(messages.UNKNOWN_RANGE.format(latex(factor)))  # it may lie on either side of that end
        others = list(factors)
        others.remove(factor)
        if limits == support and stems_in(variable).isdisjoint(stems_in(*others)):
            return Node("group", (joined("product", others) if others else ONE,), "(")
        if limits == support and distribution.gaussian and (rest := _convolved(variable, found[1], others)):
            return rest
        is_loose = node.args[1] == EMPTY and sum(each.args[:2] == node.args[:2] for each in binders) > 1
        lower = Node("relation", (variables[0], limits[0]), "=") if node.kind == "big" else limits[0]
        return None if is_loose else node.with_args(lower, limits[1], *node.args[2:])
    return None


def _convolved(variable: Node, parameters: Sequence[Node], factors: Sequence[Node]) -> Node | None:
    """The integral of `N(y | z, S) N(z | m, V)` over z is `N(y | m, S + V)`."""
    moving = [factor for factor in factors if stems_in(variable) & stems_in(factor)]
    other = customs.DISTRIBUTIONS.get(moving[0].args[0].text) if len(moving) == 1 and is_call(moving[0]) else None
    found = point_and_parameters(other, moving[0]) if other and other.gaussian else None
    if found is None:
        return None
    point, (mean, spread) = found
    fixed = [each for each in (point, mean) if without_fonts(each) != variable]
    if len(fixed) != 1 or stems_in(variable) & stems_in(*fixed, spread):
        return None
    total = conditional(moving[0].args[0], fixed, [parameters[0], Node("add", (spread, parameters[1]))])
    return bracketed(joined("product", [total if factor is moving[0] else factor for factor in factors]))


def misses_support(reading: Reading, binder: Node, variable: Node) -> bool:
    """Whether the limits leave out values that the named distribution of the variable has."""
    name = name_of(variable)
    for says, _ in reading.scope.laws(name.stem)[:1] if name and binder.args[1] != EMPTY else ():
        meant = convention(reading, customs.DISTRIBUTIONS[says.family])
        return _limits(binder, meant, says.parameters) != support_of(meant, says.parameters)
    return False


def _limits(node: Node, distribution: Distribution, parameters: Sequence[Node]) -> list[Node] | None:
    """The limits, with the end of the support for one that is missing or lies beyond it. None over a named set."""
    lower, upper = node.args[:2]
    if upper == EMPTY:
        return support_of(distribution, parameters) if lower in (EMPTY, *bound_variables(node)) else None
    if lower.kind == "relation" and lower.text != "=":
        return None
    least, most = support_of(distribution, parameters)
    lower = lower.args[1] if lower.kind == "relation" else lower

    def confined(limit: Node) -> Node:
        if _INFINITY in stems_in(limit):
            return least if bare(limit).kind == "neg" else most
        value, bound = number_in(limit), number_in(least)
        is_below = value is not None and bound is not None and value < bound
        return (least if is_below else most) if is_outside(distribution, parameters, limit) else limit

    return [confined(lower), confined(upper)]


def over_supports(reading: Reading, sides: Sequence[Node]) -> list[Node]:
    binders = [part for side in sides for part in walk(side) if part.kind in ("integral", "big")]

    def confined(node: Node) -> Node | None:
        if node.kind not in ("integral", "big"):
            return None
        inner = node.with_args(*node.args[:2], rewrite(node.args[2], confined), *node.args[3:])
        return _over_support(reading, inner, binders) or inner

    return [rewrite(side, confined) for side in sides] if binders else list(sides)
