"""The gradient of any objective, from the outside in, so that it keeps the functions that the author wrote.

`derive.algebra.calculus` goes from the inside out, which suits a proof but leaves nothing that one could read.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from graphlib import TopologicalSorter
from typing import Any

import sympy

from derive.algebra import terms as t
from derive.algebra.functions import FUNCTIONS
from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.errors import InputError
from derive.solve.monomials import Chain, collected, flipped, summands, total


def gradient(objective: Term, variable: Term, tidy: Callable[[Term], Term] = lambda term: term) -> Term:
    """`tidy` is applied to the derivative by each inner expression, before the chain goes on."""

    def moves(term: Term) -> bool:
        return variable.data.name in term.symbols

    graph = {term: [arg for arg in term.args if moves(arg)] for term in t.subterms(objective) if moves(term)}
    shares: dict[Term, list[Term]] = {objective: [t.UNIT]}
    for term in reversed(list(TopologicalSorter(graph).static_order())):
        if term == variable or term not in shares:
            continue
        outer = tidy(t.add(*shares[term]))
        for arg, share in _shares(term, outer) if outer.op != "zero" else ():
            if moves(arg):
                shares.setdefault(arg, []).insert(0, _summed_down(share, term, arg))
    parts = summands(t.add(t.zero(variable.shape), *map(tidy, shares.get(variable, ()))))
    return total(collected(parts, variable.shape), variable.shape)


def _summed_down(share: Term, whole: Term, part: Term) -> Term:
    """A part that lacks an index takes its share from every value of that index."""
    inner = whole.indices | ({whole.data} if whole.op == "sum" else set())
    for index in sorted(inner - part.indices):
        share = total((monomial.summed(index) for monomial in summands(share)), share.shape)
    return share


def _flip(term: Term) -> Term:
    """The transpose, taken inside every product and bracket."""

    def turned(chain: Chain) -> Chain:
        return tuple(_flip(letter) if letter.op == "add" else flipped((letter,))[0] for letter in reversed(chain))

    return total((replace(each, chain=turned(each.chain)) for each in summands(term)), (term.shape[1], term.shape[0]))


def _shares(term: Term, outer: Term) -> Iterator[tuple[Term, Term]]:
    """The derivative by each argument, given `outer`, the derivative by the term."""
    args = term.args
    match term.op:
        case "add" | "sum":
            yield from ((arg, outer) for arg in reversed(args))
        case "mul" if args[0].is_scalar or args[1].is_scalar:
            for arg, other in (args[::-1], args):
                yield arg, t.inner(other, outer) if arg.is_scalar and not other.is_scalar else t.mul(other, outer)
        case "mul":
            yield args[1], t.mul(_flip(args[0]), outer)
            yield args[0], t.mul(outer, _flip(args[1]))
        case "hadamard":
            yield from ((arg, t.hadamard(outer, other)) for arg, other in (args[::-1], args))
        case "transpose":
            yield args[0], _flip(outer)
        case "trace":
            yield args[0], t.mul(outer, t.eye(args[0].shape[0]))
        case "inverse":
            yield args[0], t.neg(t.mul(_flip(term), outer, _flip(term)))
        case "det":
            yield args[0], t.mul(outer, term, _flip(t.inverse(args[0])))
        case "power" if args[0].op == "power" and args[0].args[1] == t.HALF and args[1].op == "number":  # of a norm
            yield (
                args[0].args[0],
                t.mul(outer, t.number(args[1].data / 2), t.power(args[0], t.number(args[1].data - 2))),
            )
        case "power":
            base, exponent = args
            lower = t.number(exponent.data - 1) if exponent.op == "number" else t.sub(exponent, t.UNIT)
            slope = t.inverse(term) if exponent == t.HALF else t.power(base, lower)
            yield base, t.mul(outer, exponent, slope)
            yield exponent, t.mul(outer, term, t.apply("log", base))
        case "map":
            yield args[0], t.hadamard(outer, FUNCTIONS[term.data].slope(args[0]))
        case _:
            raise InputError(f"no rule is known here for the gradient of {term_latex(term)}")


def simplified(term: Term) -> Term:
    """The shortest of a few equal forms. Entry by entry it is a quotient of polynomials, which SymPy can cancel."""
    atoms: dict[Term, Any] = {}

    def formula(part: Term) -> Any:
        match part.op:
            case "number":
                return sympy.Rational(part.data)
            case "ones" if part.shape == term.shape:
                return sympy.S.One
            case "add":
                return sympy.Add(*map(formula, part.args))
            case "hadamard" | "mul" if part.op == "hadamard" or any(arg.is_scalar for arg in part.args):
                return sympy.Mul(*map(formula, part.args))
            case "inverse" | "map" if part.data == "reciprocal" or (part.op == "inverse" and part.is_scalar):
                return 1 / formula(part.args[0])
            case _:
                return atoms.setdefault(part, sympy.Symbol(f"a{len(atoms):03}"))

    def rebuilt(value: Any) -> Term:
        if value.is_Rational:
            return t.number(Fraction(value.p, value.q))
        if value.is_Add:
            parts = [rebuilt(arg) for arg in sorted(value.args, key=lambda arg: arg.could_extract_minus_sign())]
            return t.add(*parts) if all(part.is_scalar for part in parts) else t.add(*map(spread, parts))
        if value.is_Mul:
            return reduce(t.hadamard, sorted(map(rebuilt, value.args), key=lambda part: not part.is_scalar))
        if value.is_Pow:
            base = rebuilt(value.base)
            times = abs(int(value.exp))
            power = t.power(base, t.number(times)) if base.is_scalar else reduce(t.hadamard, [base] * times)
            return power if value.exp > 0 else t.apply("reciprocal", power)
        return next(atom for atom, name in atoms.items() if name == value)

    def spread(part: Term) -> Term:
        return t.mul(part, t.ones(term.shape)) if part.is_scalar else part

    written = formula(term)
    factored = sympy.factor(written)
    if factored == 0:
        return t.zero(term.shape)
    forms = [spread(rebuilt(form)) for form in (_without_minus(factored), factored, written)]
    return min([*forms, term], key=lambda form: len(term_latex(form)))


def _without_minus(product: Any) -> Any:
    """-(a - b) c as (b - a) c."""
    number, factors = product.as_coeff_mul()
    bracket = next(
        (factor for factor in factors if factor.is_Add and any(a.could_extract_minus_sign() for a in factor.args)), None
    )
    if number > 0 or bracket is None:
        return product
    return sympy.Mul(-number, *(-factor if factor is bracket else factor for factor in factors), evaluate=False)
