"""Solves one equation, a gradient that is to be zero, for one unknown."""

from dataclasses import dataclass, replace

from derive.algebra import terms as t
from derive.algebra.terms import Term
from derive.solve import quadratic
from derive.solve.definiteness import is_singular
from derive.solve.draft import Draft
from derive.solve.monomials import Monomial, collected, multiplied_out, reciprocal, total
from derive.solve.quadratic import Linear, System


@dataclass(frozen=True)
class Root:
    """`cancelled` must have inverses. `linear` is the equation, where that is linear in the unknown."""

    value: Term
    cancelled: tuple[Term, ...] = ()
    linear: Linear | None = None
    system: System | None = None
    scale: Term | None = None  # c, where a move V from the root changes the equation by c U^{-1} V U^{-1}
    is_one_of_two: bool = False  # its negative is a root too


def isolate(draft: Draft, equation: Term, unknown: Term) -> Root | None:
    """None unless exactly one solution is found, or one and its negative."""
    if linear := quadratic.linear_form(equation, unknown):
        return linear_root(draft, linear)
    if unknown.is_matrix:
        return _cleared_of_inverses(draft, equation, unknown)
    from derive.solve import scalars  # it needs SymPy, which is slow to import

    is_positive = unknown in draft.positive or "positive" in unknown.facts
    forms = equation, total(multiplied_out(equation, unknown.symbols), equation.shape)
    match next(filter(None, (scalars.roots(form, unknown, is_positive=is_positive) for form in forms)), None):
        case [only]:
            return Root(only)
        case [one, other] if (
            unknown not in draft.problem.variables and scalars.simplified(t.add(one, other)).op == "zero"
        ):
            return Root(one, is_one_of_two=True)
        case _:
            return None


def linear_root(draft: Draft, linear: Linear) -> Root | None:
    if not linear.moving:
        return None
    reduced, cancelled = quadratic.reduced(linear)
    system = quadratic.system_of(reduced)
    if system is None or any(is_singular(draft, side) for side in system.inverted):
        return None
    return Root(system.solution, tuple(cancelled), linear, system)


def _cleared_of_inverses(draft: Draft, equation: Term, unknown: Term) -> Root | None:
    """A covariance is multiplied in from both sides, and a precision is solved for its inverse."""
    parts = multiplied_out(equation, unknown.symbols)
    side = Monomial(chain=(unknown,))
    linear = quadratic.split(collected((side.times(each).times(side) for each in parts), unknown.shape), unknown)
    if (
        linear
        and linear.constant
        and quadratic.linear_form(linear.term, unknown)
        and (root := linear_root(draft, linear))
    ):
        scales = [each for each in linear.moving if each.chain == (unknown,)]
        scale = total(replace(each, chain=()) for each in scales) if scales == linear.moving else None
        return Root(root.value, (root.value,), scale=scale)
    stand_in = t.symbol("inverse#", unknown.shape)
    swapped = t.rewritten(
        equation,
        lambda part: (
            stand_in
            if part == t.inverse(unknown)
            else t.transpose(stand_in)
            if part == t.transpose(t.inverse(unknown))
            else None
        ),
    )
    linear = quadratic.linear_form(swapped, stand_in) if swapped.symbols.isdisjoint(unknown.symbols) else None
    root = linear_root(draft, linear) if linear and linear.constant else None
    if not (linear and root):
        return None
    is_plain = all(each.chain == (stand_in,) for each in linear.moving)
    scale = total(replace(each, chain=()).scaled(-1) for each in linear.moving) if is_plain else None
    return Root(reciprocal(root.value), scale=scale)
