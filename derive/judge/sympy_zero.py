"""Whether a SymPy expression is zero, by SymPy's polynomials and within a limit on work.

`sympy.cancel` has no such limit, and its greatest common divisors can take minutes on a dozen symbols.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import sympy
from sympy.core.exprtools import decompose_power
from sympy.polys.rings import PolyRing

from derive.budget import Budget, Exhausted

Quotient = tuple[Any, Counter[Any]]  # a polynomial, and the factors that it is divided by
_LONGEST_ARGUMENT = 400  # parts of an argument that is multiplied out
_LONGEST_REMAINDER = 200  # terms that get a second look, once roots have been multiplied together


def is_zero(value: Any, budget: Budget) -> bool:
    """False where that was not shown. Raises ZeroDivisionError if it divides by zero, and Exhausted."""
    remainder = _numerator(value, budget)
    if (
        remainder
        and len(remainder) <= _LONGEST_REMAINDER
        and not all(each.is_Symbol for each in remainder.ring.symbols)
    ):
        remainder = _numerator(remainder.as_expr(), budget)
    return not remainder


def _is_arithmetic(value: Any) -> bool:
    return bool(value.is_Add or value.is_Mul or (value.is_Pow and value.exp.is_Integer))


def _is_short(value: Any) -> bool:
    return all(count < _LONGEST_ARGUMENT for count, _ in enumerate(sympy.preorder_traversal(value)))


def _spelt_one_way(value: Any) -> Any:
    """A function's value, with exponentials and logarithms split as far as they go."""
    if value.is_Atom or not _is_short(value):
        return value
    if isinstance(value, sympy.log):
        inner = sympy.factor_terms(sympy.together(sympy.expand(value.args[0])))
        return sympy.expand_log(sympy.log(inner), force=True, factor=True)
    if not value.is_Pow:
        return sympy.expand(value)
    base, exponent = map(sympy.expand, value.args)
    if exponent.is_Rational and not 0 < exponent < 1:
        return sympy.Mul(base ** (exponent // 1), base ** (exponent % 1), evaluate=False)
    return sympy.expand_power_exp(base**exponent)


def _numerator(value: Any, budget: Budget) -> Any:
    if value in (sympy.nan, sympy.zoo):
        raise ZeroDivisionError
    generators: dict[Any, None] = {}
    spelt = cache(_spelt_one_way)

    def folded(leaf: Callable[[Any], Any], join: Callable[[Any, list[Any]], Any]) -> Any:
        @cache
        def visit(part: Any, is_spelt: bool) -> Any:
            if _is_arithmetic(part):
                return join(part, [visit(arg, is_spelt) for arg in (part.args[:1] if part.is_Pow else part.args)])
            return leaf(part) if is_spelt else visit(spelt(part), True)

        return visit(value, False)

    def note(part: Any) -> None:
        if part in (sympy.nan, sympy.zoo) or part.is_Float:
            raise ZeroDivisionError
        if not part.is_Rational:
            generators[decompose_power(part)[0]] = None

    folded(note, lambda *_: None)
    ring = PolyRing([*generators] or [sympy.Dummy()], sympy.QQ)
    named = dict(zip(ring.symbols, ring.gens, strict=True))

    def times(left: Any, right: Any) -> Any:
        budget.spend(len(left) * len(right))
        return left * right

    def raised(quotient: Quotient, exponent: int) -> Quotient:
        above, below = quotient
        if abs(exponent) > budget.left:
            raise Exhausted
        if exponent < 0:
            if not above:
                raise ZeroDivisionError
            factors = Counter([] if above.is_ground else [above.monic()])
            above, below = reduce(times, below.elements(), ring(1 / above.LC)), factors
        return reduce(times, [above] * abs(exponent)), Counter(
            {key: count * abs(exponent) for key, count in below.items()}
        )

    def leaf(part: Any) -> Quotient:
        if part.is_Rational:
            return ring(part), Counter()
        base, exponent = decompose_power(part)
        return raised((named[base], Counter()), exponent)

    def join(part: Any, args: list[Quotient]) -> Quotient:
        if part.is_Pow:
            return raised(args[0], int(part.exp))
        if part.is_Mul:
            return reduce(times, (above for above, _ in args)), sum((below for _, below in args), Counter())
        common: Counter[Any] = reduce(Counter.__or__, (below for _, below in args))
        return sum((reduce(times, (common - below).elements(), above) for above, below in args), ring.zero), common

    return folded(leaf, join)[0]
