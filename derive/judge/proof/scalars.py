"""Quotients, roots, exp and log of scalars.

A "poly" atom is a polynomial raised to a negative or fractional power. A "log" atom is the log of an absolute value,
which agrees with the log wherever that is defined, and splits over every product.
"""

from fractions import Fraction
from math import floor

from flint import fmpq

from derive.algebra.facts import Fact, closure
from derive.algebra.terms import Index
from derive.budget import LARGEST_NUMBER_BITS
from derive.judge.proof.alphabet import (
    UNIT,
    Atoms,
    Exponent,
    Indeterminate,
    NormalProduct,
    Poly,
    Unsupported,
    accumulate,
    constant,
    minus,
    of_atom,
    of_monomial,
)
from derive.judge.proof.factoring import factored
from derive.judge.proof.sums import Sums

_LARGEST_FACTORED = 10**12
_HIGHEST_POWER = 100


def _rational(value: fmpq) -> Exponent:
    return int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))


def _rank(monomial: NormalProduct) -> tuple[Exponent, Atoms, NormalProduct]:
    return sum(exponent for _, exponent in monomial.atoms), monomial.atoms[::-1], monomial


class Scalars(Sums):
    def never_negative(self, poly: Poly) -> bool:
        return all(
            coefficient > 0 and not monomial.word and all(self._never_negative(*power) for power in monomial.atoms)
            for monomial, coefficient in poly.items()
        )

    def always_positive(self, poly: Poly) -> bool:
        return self.never_negative(poly) and any(
            all(exponent < 0 or "positive" in self.parts[atom].facts for atom, exponent in monomial.atoms)
            for monomial in poly
        )

    def _never_negative(self, atom: int, exponent: Exponent = 1) -> bool:
        return exponent % 2 != 1 or not self.parts[atom].facts.isdisjoint(("positive", "non-negative"))

    def _compound(self, poly: Poly) -> int:
        facts: frozenset[Fact] = frozenset()
        if self.never_negative(poly):
            facts = frozenset(["positive" if self.always_positive(poly) else "non-negative"])
        return self.intern(Indeterminate("poly", None, (poly,), dict, facts))[0]

    def _of_atoms(self, powers: dict[int, Exponent]) -> Poly:
        atoms = tuple(sorted(power for power in powers.items() if power[1]))
        tidied = self.tidy(atoms)
        return {NormalProduct((), atoms): fmpq(1)} if tidied is None else tidied

    def tidy(self, atoms: Atoms) -> Poly | None:
        for atom, exponent in atoms:
            part = self.parts[atom]
            if part.kind == "poly":
                if exponent >= 1:
                    return self._with(atoms, {atom: -1}, part.inside[0])
                if exponent <= -1 and (split := self._partial_fraction(atoms, atom)) is not None:
                    return split
            elif exponent >= 2 and exponent == floor(exponent):
                if self.is_delta(part) or "0 or 1" in part.facts or "-1 or 1" in part.facts:
                    return self._with(atoms, {atom: -2 if "-1 or 1" in part.facts else -1}, constant(1))
                if part.kind == "abs":
                    return self._with(atoms, {atom: -2}, self.power(part.inside[0], 2))
                if part.data == "cos":
                    sine = self.function("sin", part.inside[0])
                    return self._with(atoms, {atom: -2}, minus(constant(1), self.product(sine, sine)))
        return None

    def _with(self, atoms: Atoms, changes: dict[int, Exponent], factor: Poly) -> Poly:
        powers = dict(atoms)
        for atom, change in changes.items():
            powers[atom] = powers.get(atom, 0) + change
        self.budget.spend()
        return self.product(self._of_atoms(powers), factor)

    def _partial_fraction(self, atoms: Atoms, denominator: int) -> Poly | None:
        """For P = m + r, rewrite m / P as 1 - r / P; and for P = c + r, 1 / (r P) by way of c = P - r."""
        poly = self.parts[denominator].inside[0]
        if len(poly) < 2 or any(monomial.bound for monomial in poly):
            return None
        powers = dict(atoms)
        lead = max(poly, key=_rank)
        divides = all(powers.get(atom, 0) >= exponent > 0 for atom, exponent in lead.atoms)
        if not divides and len(poly) == 2 and UNIT in poly and len(lead.atoms) == 1:
            divides = powers.get(lead.atoms[0][0], 0) <= -lead.atoms[0][1]
            lead = UNIT
        if not divides:
            return None
        without = {atom: -exponent for atom, exponent in lead.atoms}
        total = accumulate({}, self._with(atoms, {**without, denominator: 1}, constant(1)), 1 / poly[lead])
        for monomial, coefficient in poly.items():
            if monomial != lead:
                changes = dict(without)
                for atom, exponent in monomial.atoms:
                    changes[atom] = changes.get(atom, 0) + exponent
                accumulate(total, self._with(atoms, changes, constant(1)), -coefficient / poly[lead])
        return total

    def _shifted(self, poly: Poly, atom: int, change: Exponent) -> Poly:
        def shift(term: NormalProduct) -> Poly:
            return self._with(term.atoms, {atom: change}, {NormalProduct(term.word): fmpq(1)})

        return self.each(poly, shift, self.parts[atom].indices)

    def cleared(self, poly: Poly) -> tuple[Poly, dict[int, Exponent]]:
        """A polynomial with no denominator and no common atom, and the powers of atoms that were taken out of it."""
        taken: dict[int, Exponent] = {}
        while poly:
            self.budget.spend(len(poly))
            tables = [dict(monomial.atoms) for monomial in poly]
            bound = {index for monomial in poly for index in monomial.bound}
            atoms = {atom for table in tables for atom in table if self.parts[atom].indices.isdisjoint(bound)}
            lowest = {atom: min(table.get(atom, 0) for table in tables) for atom in atoms}
            last = max((atom for atom in atoms if lowest[atom]), default=None)
            if last is None:
                break
            poly = self._shifted(poly, last, -lowest[last])
            taken[last] = taken.get(last, 0) + lowest[last]
        return poly, taken

    def _factors(self, poly: Poly) -> tuple[fmpq, dict[int, Exponent]]:
        poly, powers = self.cleared(poly)
        if not poly:
            raise Unsupported
        if list(poly) == [UNIT]:
            return poly[UNIT], powers
        content, factors = factored(poly)
        for factor, multiplicity in factors:
            scale = factor[min(factor, key=_rank)]
            atom = self._compound(accumulate({}, factor, 1 / scale))
            powers[atom] = powers.get(atom, 0) + multiplicity
            content *= scale**multiplicity
        return content, powers

    def power(self, poly: Poly, exponent: Exponent) -> Poly:
        if exponent == 1 or (not poly and exponent > 0):
            return poly
        whole = exponent == floor(exponent)
        bits = max((value.height_bits() for value in poly.values()), default=0)
        if not -_HIGHEST_POWER <= exponent <= _HIGHEST_POWER or bits * abs(floor(exponent)) > LARGEST_NUMBER_BITS:
            raise Unsupported
        if whole and exponent >= 0:
            return self.product(constant(1), *[poly] * int(exponent))
        self.used["scalar algebra"] = None
        content, powers = self._factors(poly)
        if whole:
            result = constant(content ** int(exponent))
        else:
            signed = [atom for atom, power in powers.items() if not self._never_negative(atom, power)]
            if content < 0 or len(signed) > 1:
                return self._of_atoms({self._compound(poly): exponent})
            result = self.product(constant(1), *(self._of_atoms({p: k * exponent}) for p, k in self._primes(content)))
        for atom, power in powers.items():
            if not whole and power % 2 == 0 and not self._never_negative(atom):
                atom = self._abs_atom(atom)
            result = self.product(result, self._of_atoms({atom: power * exponent}))
        return result

    def _primes(self, value: fmpq) -> list[tuple[int, int]]:
        if max(abs(value.p), value.q) > _LARGEST_FACTORED:
            raise Unsupported
        powers = [*abs(value.p).factor(), *((prime, -times) for prime, times in value.q.factor())]
        return [(self._compound(constant(int(prime))), int(times)) for prime, times in powers]

    def _plain(self, atom: int) -> Poly:
        return self.parts[atom].inside[0] if self.parts[atom].kind == "poly" else of_atom(atom)

    def _abs_atom(self, atom: int) -> int:
        return self.intern(
            Indeterminate("abs", None, (self._plain(atom),), self.absolute, frozenset(["non-negative"]))
        )[0]

    def absolute(self, poly: Poly) -> Poly:
        if self.never_negative(poly):
            return poly
        content, powers = self._factors(poly)
        factors = [
            self._of_atoms({atom if self._never_negative(atom, power) else self._abs_atom(atom): power})
            for atom, power in powers.items()
        ]
        return self.product(constant(abs(content)), *factors)

    def log(self, poly: Poly) -> Poly:
        self.used["rules of exp and log"] = None
        content, powers = self._factors(poly)
        total: Poly = {}
        for atom, power in (*powers.items(), *self._primes(content)):
            part = self.parts[atom]
            if part.kind in ("exp", "abs"):
                logarithm = part.inside[0] if part.kind == "exp" else self.log(part.inside[0])
            elif part.kind == "sign":
                continue
            elif part.kind == "raised":
                logarithm = self.product(part.inside[1], self.log(part.inside[0]))
            else:
                logarithm = self.atom(Indeterminate("log", None, (self._plain(atom),), self.log))
            accumulate(total, logarithm, constant(power).get(UNIT, 0))
        return total

    def exp(self, poly: Poly) -> Poly:
        self.used["rules of exp and log"] = None
        result = constant(1)
        for monomial, coefficient in poly.items():
            only = self.parts[monomial.atoms[0][0]] if len(monomial.atoms) == 1 and not monomial.bound else None
            if only and only.kind == "log" and monomial.atoms[0][1] == 1:
                factor = self.power(self.absolute(only.inside[0]), _rational(coefficient))
            else:
                # x^a is held as exp(a log x), and is 0 where x is.
                logs = [part.inside[0] for part in self.members(monomial) if part.kind == "log"]
                sign: Fact = "positive" if all(map(self.always_positive, logs)) else "non-negative"
                part = Indeterminate("exp", None, (of_monomial(monomial),), self.exp, frozenset([sign]))
                factor = of_atom(self.intern(part)[0], _rational(coefficient))
            result = self.product(result, factor)
        return result

    def raised(self, base: Poly, exponent: Poly) -> Poly:
        """A power whose exponent may be symbolic."""
        if list(exponent) in ([], [UNIT]):
            return self.power(base, _rational(exponent.get(UNIT, fmpq(0))))
        if base and self.never_negative(base):
            return self.exp(self.product(exponent, self.log(base)))
        # A negative base has only whole powers, so only whole numbers may be split off the exponent.
        whole = {
            term: times
            for term, times in exponent.items()
            if times.q == 1 and not term.bound and all(self._is_whole(*power) for power in term.atoms)
        }
        factors = [
            self.power(self._raised_atom(base, of_monomial(term)), int(times.p)) for term, times in whole.items()
        ]
        rest = minus(exponent, whole)
        return self.product(*factors, self._raised_atom(base, rest) if rest else constant(1))

    def _is_whole(self, atom: int, exponent: Exponent) -> bool:
        part = self.parts[atom]
        return (
            exponent > 0
            and exponent == floor(exponent)
            and (part.kind in ("size", "position") or "0 or 1" in part.facts)
        )

    def _raised_atom(self, base: Poly, exponent: Poly) -> Poly:
        return (
            base if exponent == constant(1) else self.atom(Indeterminate("raised", None, (base, exponent), self.raised))
        )

    def function(self, name: str, poly: Poly) -> Poly:
        """A primitive function at a scalar."""
        match name:
            case "exp":
                return self.exp(poly)
            case "log":
                return self.log(poly)
            case "abs":
                return self.absolute(poly)
            case "reciprocal" | "sqrt":
                return self.power(poly, -1 if name == "reciprocal" else Fraction(1, 2))
            case "sign":
                return self.product(self.absolute(poly), self.power(poly, -1))
            case "is_zero" | "is_positive" if list(poly) in ([], [UNIT]):
                return constant(not poly if name == "is_zero" else poly.get(UNIT, 0) > 0)
            case _:
                if name == "is_zero":
                    poly = accumulate({}, poly, 1 / poly[max(poly, key=_rank)])
                facts = closure(["0 or 1"] if name in ("is_zero", "is_positive") else [])
                return self.atom(
                    Indeterminate("function", name, (poly,), lambda inside: self.function(name, inside), facts)
                )

    def product_over(self, index: Index, body: Poly) -> Poly:
        """The size of a product is exp of a sum of logs. Its sign is an atom, unless no factor is negative."""
        self.used["the log of a product is a sum of logs"] = None
        size = self.exp(self.summed([index], self.log(body)))
        if self.never_negative(body):
            return size
        return self.product(size, self._sign_of_product(self.summed([index], self.function("parity", body))))

    def _sign_of_product(self, parities: Poly) -> Poly:
        return self.atom(Indeterminate("sign", None, (parities,), self._sign_of_product, closure(["-1 or 1"])))
