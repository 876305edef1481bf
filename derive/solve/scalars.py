"""Algebra on numbers, or entry by entry, which SymPy does: cancelling, factoring and finding roots."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from derive.algebra import terms as t
from derive.algebra.sizes import SCALAR, Shape
from derive.algebra.terms import Index, Term
from derive.judge.proof.readback import are_equal
from derive.solve.monomials import Monomial, collected, factored, multiplied_out, shortest, summands, total

_MOST_OPERATIONS = 120  # in a formula that is factored
_HIGHEST_POWER = 12
_FUNCTIONS = {"exp": sympy.exp, "log": sympy.log}


class UntranslatableError(Exception):
    """SymPy has answered with something that no term stands for."""


class Formulas:
    """Terms of one shape, or scalars, as SymPy formulas and back. Any part that is no arithmetic is a symbol.

    With an `unknown`, sums are split into their terms, and its powers, logarithms and exponentials are opened.
    """

    def __init__(self, shape: Shape = SCALAR, unknown: Term | None = None) -> None:
        self.shape, self.unknown = shape, unknown
        self.atoms: dict[Term, Any] = {}

    def atom(self, part: Term) -> Any:
        if part not in self.atoms and part.op in ("mul", "sum", "trace"):
            alike = (other for other in self.atoms if (other.symbols, other.indices) == (part.symbols, part.indices))
            part = next((other for other in alike if are_equal(other, part)), part)
        return self.atoms.setdefault(part, sympy.Symbol(f"a{len(self.atoms):03}"))

    def _moves(self, part: Term) -> bool:
        return self.unknown is not None and not part.symbols.isdisjoint(self.unknown.symbols)

    def formula(self, part: Term) -> Any:
        args = part.args
        match part.op:
            case "number" | "zero":
                return sympy.Rational(part.value)
            case "ones":
                return sympy.S.One if part.shape == self.shape else self.atom(part)
            case "add":
                return sympy.Add(*map(self.formula, args))
            case "hadamard" | "mul" if part.op == "hadamard" or any(arg.is_scalar for arg in args):
                return sympy.Mul(*map(self.formula, args))
            case "inverse" | "map" if part.function == "reciprocal" or (part.op == "inverse" and part.is_scalar):
                return 1 / self.formula(args[0])
            case "power" if args[1].op == "number" and abs(args[1].value) <= _HIGHEST_POWER:
                is_kept = args[0].op == "add" and self.unknown is not None and not self._moves(args[0])
                return (self.atom(args[0]) if is_kept else self.formula(args[0])) ** sympy.Rational(args[1].value)
            case "map" if part.function in _FUNCTIONS and self._moves(part):
                return _FUNCTIONS[part.function](self.formula(args[0]))
            case "sum" if self.unknown is not None and part.is_scalar:
                return sympy.Add(*self._sums(part.index, self.formula(args[0])))
            case _:
                return self.atom(part)

    def _sums(self, index: Index, body: Any) -> Iterator[Any]:
        varying = [symbol for atom, symbol in self.atoms.items() if index in atom.indices]
        for summand in sympy.Add.make_args(sympy.expand(body, power_exp=False, log=False)):
            outside, inside = summand.as_independent(*varying, as_Add=False) if varying else (summand, 1)
            yield (
                outside * self.formula(t.size(index.size))
                if inside == 1
                else outside * self.atom(t.summed(index, self._term(inside)))
            )

    def term(self, value: Any) -> Term:
        """Raises NoTerm."""
        return self._spread(self._term(value))

    def _spread(self, part: Term) -> Term:
        return t.mul(part, t.ones(self.shape)) if part.is_scalar else part

    def _term(self, value: Any) -> Term:
        if value.is_Rational:
            return t.number(Fraction(value.p, value.q))
        if value.is_Add:
            parts = [
                self._term(arg)
                for arg in sorted(value.as_ordered_terms(), key=lambda arg: arg.could_extract_minus_sign())
            ]
            return t.add(*parts) if all(part.is_scalar for part in parts) else t.add(*map(self._spread, parts))
        if value.is_Mul:
            parts = sorted(
                map(self._term, value.args),
                key=lambda part: (not part.is_scalar, part.function == "reciprocal", part.op == "add"),
            )
            return reduce(t.hadamard, parts)
        if value.is_Pow and value.exp.is_Rational:
            base, times = self._term(value.base), abs(value.exp.p)
            if value.exp.q > 1:
                base = t.power(base, t.number(Fraction(1, value.exp.q))) if base.is_scalar else _root(base, value.exp.q)
            power = t.power(base, t.number(times)) if base.is_scalar else reduce(t.hadamard, [base] * times)
            return power if value.exp > 0 else t.inverse(power) if power.is_scalar else t.apply("reciprocal", power)
        if value.func is sympy.log:
            forms = (_with_complements(sympy.factor(value.args[0])), sympy.expand(value.args[0]))
            return t.apply("log", shortest(*map(self._term, forms)))
        if value.func is sympy.exp or value is sympy.E:
            return t.apply("exp", self._term(value.args[0] if value.args else sympy.S.One))
        if found := next((atom for atom, symbol in self.atoms.items() if symbol == value), None):
            return found
        raise UntranslatableError

    def forms(self, value: Any) -> list[Term]:
        """Factored, where that is quick, and as it stands."""
        product = sympy.factor(value) if sympy.count_ops(value) <= _MOST_OPERATIONS else value
        return [self.term(each) for each in (_with_complements(product), product, value)]


def _root(entries: Term, degree: int) -> Term:
    if degree != 2:
        raise UntranslatableError
    return t.apply("sqrt", entries)


def _with_complements(product: Any) -> Any:
    """(p - x) / (p - 1) as (x - p) / (1 - p), and then without a leading minus."""
    number, factors = product.as_coeff_mul()
    brackets = [each for each in factors if _is_difference(each)]
    turned = [
        each
        for each in brackets
        if each.as_base_exp()[0].as_coeff_Add()[0] == -1 and len(each.as_base_exp()[0].args) == 2
    ]
    others = [each for each in brackets if each not in turned]
    if (number < 0) != (len(turned) % 2 == 1):
        turned = turned + others[:1] if others or number > 0 else turned[:-1]
    number *= (-1) ** len(turned)
    kept = [_negated(each) if each in turned else each for each in factors]
    return sympy.Mul(*[number] * (number != 1), *kept, evaluate=False) if turned else product


def _is_difference(factor: Any) -> bool:
    base, exponent = factor.as_base_exp()
    return bool(base.is_Add and abs(exponent) == 1 and any(arg.could_extract_minus_sign() for arg in base.args))


def _negated(factor: Any) -> Any:
    return -factor if factor.is_Add else sympy.Pow(-factor.base, -1, evaluate=False)


def simplified(term: Term) -> Term:
    """The shortest of a few equal forms."""
    formulas = Formulas(term.shape)
    try:
        return shortest(*formulas.forms(formulas.formula(term)), term)
    except UntranslatableError:
        return term


def over_one_denominator(term: Term, unknown: Term) -> Term:
    formulas = Formulas(term.shape, unknown)
    return formulas.forms(formulas.formula(term))[0]


def grouped(monomials: Iterable[Monomial], shape: Shape) -> list[Monomial]:
    """One term for each product of matrices, whose scalars are added up and simplified."""
    groups: dict[Monomial, list[Term]] = {}
    for each in collected(monomials, shape):
        groups.setdefault(Monomial(chain=each.chain, indices=each.indices), []).append(
            Monomial(each.coefficient, each.scalars).term()
        )
    return [
        Monomial(scalar.coefficient, scalar.scalars, key.chain, key.indices + scalar.indices)
        for key, scalars in groups.items()
        for scalar in _as_one(simplified(t.add(*scalars)))
    ]


def _as_one(scalar: Term) -> list[Monomial]:
    parts = summands(scalar)
    return parts if len(parts) < 2 and not any(part.indices for part in parts) else [Monomial(scalars=(scalar,))]


def tidied(term: Term) -> Term:
    """The shortest form of a term into which others have been put."""
    term = t.rewritten(term, _undone)
    monomials = collected(multiplied_out(term, term.symbols), term.shape)
    if term.is_scalar:
        return shortest(simplified(term), simplified(total(monomials)))
    kept = collected(multiplied_out(term), term.shape)
    forms = [total(kept, term.shape), total(grouped(kept, term.shape), term.shape), factored(monomials, term.shape)]
    return shortest(*forms, total(monomials, term.shape), factored(grouped(monomials, term.shape), term.shape))


def _undone(term: Term) -> Term | None:
    """exp(-log K) as 1/K."""
    if term.function != "exp" or not term.is_scalar:
        return None
    logs = [part for part in t.subterms(term) if part.function == "log"]
    formulas = Formulas(SCALAR, Term("block", SCALAR, (term, *logs)))
    return formulas.term(sympy.exp(sympy.expand(_with_logs(formulas, term.args[0], logs)))) if logs else None


def _with_logs(formulas: Formulas, exponent: Term, logs: Sequence[Term]) -> Any:
    value = formulas.formula(exponent)
    return value.xreplace({formulas.atom(each): sympy.log(formulas.formula(each.args[0])) for each in logs})


def roots(equation: Term, unknown: Term, *, is_positive: bool) -> list[Term] | None:
    """Every zero of a scalar or entrywise equation. None if that takes more than one exp or log and square roots."""
    formulas = Formulas(equation.shape, unknown)
    try:
        value, variable = formulas.formula(equation), formulas.atom(unknown)
        moving = [
            symbol for atom, symbol in formulas.atoms.items() if atom != unknown and atom.symbols & unknown.symbols
        ]
        if value.has(*moving) or sympy.count_ops(value) > _MOST_OPERATIONS:
            return None
        z = sympy.Dummy(positive=True)
        for inner, outer in ((z, _same), (sympy.log(z), _log), (sympy.exp(z), sympy.exp), (z**2, _square)):
            above = sympy.numer(sympy.together(sympy.expand(value.xreplace({variable: inner}), log=False)))
            if above.is_polynomial(z):
                found = _zeros(sympy.factor(above), z, is_positive if inner is z else outer is not sympy.exp)
                return found and [shortest(*formulas.forms(outer(each))) for each in found]
    except (UntranslatableError, sympy.PolynomialError):
        return None
    return None


def _same(value: Any) -> Any:
    return value


def _square(value: Any) -> Any:
    return value**2


def _log(value: Any) -> Any:
    base, exponent = value.as_base_exp()
    return exponent * sympy.log(base)


def _zeros(product: Any, z: Any, is_positive: bool) -> list[Any] | None:
    found = []
    for factor in sympy.Mul.make_args(product):
        match sympy.Poly(factor.as_base_exp()[0], z).all_coeffs() if factor.has(z) else []:
            case []:
                pass
            case [a, b]:
                root = sympy.factor(-b / a)
                found += [root] * (not (is_positive and root.is_nonpositive))
            case [a, 0, c]:
                square = _with_complements(sympy.factor(-c / a))
                root = sympy.Pow(square, sympy.S.Half, evaluate=bool(square.is_number))
                found += [] if square.is_negative else [root] if is_positive else [root, -root]
            case _:
                return None
    return found


def where_zero(value: Term, equation: Term, unknown: Term) -> Term | None:
    """The value, factored, once the equation has been used to remove a sum of data from it."""
    formulas = Formulas(SCALAR, unknown)
    try:
        formula, above = formulas.formula(value), sympy.numer(sympy.together(formulas.formula(equation)))
        data = [
            symbol
            for atom, symbol in formulas.atoms.items()
            if atom.symbols and atom.symbols.isdisjoint(unknown.symbols)
        ]
        linear = [(each, above.diff(each)) for each in data if above.has(each) and not above.diff(each).has(each)]
        forms = [formulas.forms(formula.xreplace({each: -above.subs(each, 0) / slope}))[0] for each, slope in linear]
        return min(forms, key=lambda form: len(form.symbols), default=None)
    except UntranslatableError:
        return None


def like(term: Term, stand_ins: Mapping[Term, Term]) -> Term | None:
    """The stand-in of the term, or minus that of its negative."""
    for other, stand_in in stand_ins.items() if term.is_scalar and term.op in ("add", "symbol") else ():
        if term.symbols == other.symbols and (are_equal(term, other) or are_equal(term, t.neg(other))):
            return stand_in if are_equal(term, other) else t.neg(stand_in)
    return None
