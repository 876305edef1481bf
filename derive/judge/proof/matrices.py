"""Assumptions, blocks and premises as rewrite rules, and their completion to a bounded depth."""

from functools import partial

from derive.algebra.facts import GENERIC, Fact, closure
from derive.algebra.sizes import NONE, ONE, Shape, Size, total
from derive.algebra.terms import Symbol
from derive.budget import Budget
from derive.judge.proof.alphabet import (
    Indeterminate,
    NormalProduct,
    Poly,
    Word,
    accumulate,
    constant,
    minus,
    of_word,
    order,
)
from derive.judge.proof.scalars import Scalars

_LONGEST_OVERLAP = 10
PREMISE = "the earlier equation"
# The values that have any of these facts fill an open set of a linear space, which holds the identity or the ones.
_OPEN: frozenset[Fact] = GENERIC | closure(["positive definite", "diagonal", "between 0 and 1"])


class Matrices(Scalars):
    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.nonzero: set[int] = set()  # atoms that the author divides by
        self.is_continuous = True  # premises and pseudo-inverses make a claim turn on special points
        self._overlapped: set[tuple[Word, Word]] = set()

    def symbol(self, symbol: Symbol, shape: Shape, *indices: Poly) -> Poly:
        facts = symbol.facts
        make = partial(self.symbol, symbol, shape) if indices else None
        part = Indeterminate("symbol", symbol, indices, make, facts, shape)
        if shape == (ONE, ONE):
            return self.atom(part)
        letter, new = self.intern(part, symmetric="symmetric" in facts)
        if new:
            self._add_facts(letter, facts)
        return self.reduced((letter,))

    def _add_facts(self, letter: int, facts: frozenset[Fact]) -> None:
        part = self.parts[letter]
        flipped = part.transposed
        if "skew-symmetric" in facts:
            self.add_rule((flipped,), accumulate({}, of_word(letter), -1), "skew-symmetry")
        if "orthonormal columns" in facts or "unit norm" in facts:
            self.add_rule((flipped, letter), constant(1), "orthonormality")
        if "orthonormal rows" in facts or ("orthonormal columns" in facts and part.shape[0] == part.shape[1]):
            self.add_rule((letter, flipped), constant(1), "orthonormality")
        if "idempotent" in facts:
            for each in (letter, flipped):
                self.add_rule((each, each), of_word(each), "idempotence")
        if "one 1 in each row" in facts:
            down, across = map(self.ones, part.shape)
            self.add_rule((letter, across), of_word(down), "each sample is in one class")
            self.add_rule((across + 1, flipped), of_word(down + 1), "each sample is in one class")
        if "centred" in facts or ("sums to one" in facts and part.ends):
            ones = self.ones(part.shape[0])
            for word in ((ones + 1, letter), (flipped, ones)):
                self.add_rule(word, constant("centred" not in facts), "the stated sum of the entries")

    def select(self, offset: Size, shape: Shape) -> Poly:
        letter, new = self.intern(Indeterminate("select", offset, shape=shape), symmetric=False)
        if new:
            whole = shape[0]
            blocks = {
                number: (part.data, part.data.plus(part.shape[1]))
                for number, part in enumerate(self.parts)
                if part.kind == "select" and not part.is_transpose and part.shape[0] == whole
            }
            self.add_rule((letter + 1, letter), constant(1), "block multiplication")
            start, end = blocks[letter]
            disjoint = [
                other
                for other, (first, last) in blocks.items()
                if first.minus(end).never_negative or start.minus(last).never_negative
            ]
            for other in disjoint:
                for word in ((letter + 1, other), (other + 1, letter)):
                    self.add_rule(word, {}, "block multiplication")
            tiling = [*disjoint, letter]
            tiles = {blocks[each][0] for each in tiling} | {whole} == {blocks[each][1] for each in tiling} | {NONE}
            if tiles and total(self.parts[each].shape[1] for each in tiling) == whole:
                rest = constant(1)
                for other in disjoint:
                    rest = minus(rest, of_word(other, other + 1))
                self.add_rule((letter, letter + 1), rest, "block multiplication")
        return of_word(letter)

    def leading(self, poly: Poly) -> tuple[Word, Poly] | None:
        """The greatest word and its scalar coefficient, unless that word stands under a sum."""
        word = max((monomial.word for monomial in poly if not monomial.bound), key=order, default=())
        if not word or any(monomial.bound and len(monomial.word) >= len(word) for monomial in poly):
            return None
        return word, {NormalProduct((), term.atoms): value for term, value in poly.items() if term.word == word}

    def may_divide(self, scalar: Poly) -> bool:
        """A continuous identity that holds wherever a generic scalar is not 0 holds everywhere."""
        return all(
            self.is_nonzero(atom) or (self.is_continuous and self._is_generic(self.parts[atom]))
            for atom in self.factor_atoms(scalar)
        )

    def is_nonzero(self, atom: int) -> bool:
        return atom in self.nonzero or not self.parts[atom].facts.isdisjoint(("positive", "nonzero", "-1 or 1"))

    def _is_generic(self, part: Indeterminate) -> bool:
        """Whether its zeros are nowhere dense. Those of n - 1, |x| - x, a label and a Kronecker delta are not."""
        members = [member for poly in part.inside for monomial in poly for member in self.members(monomial)]
        if part.kind in ("word", "trace"):
            return all(letter.kind == "ones" or self._is_generic(letter) for letter in members)
        if part.kind == "poly":
            whole = all(exponent == int(exponent) for monomial in part.inside[0] for _, exponent in monomial.atoms)
            return whole and all(atom.kind == "symbol" and not atom.inside and atom.facts <= _OPEN for atom in members)
        return part.kind == "symbol" and part.facts <= _OPEN

    def factor_atoms(self, scalar: Poly) -> list[int]:
        return list(self._factors(scalar)[1])

    def impose(self, zero: Poly, name: str) -> bool:
        """Make a rule of an equation between matrices. Says whether there was one to make."""
        leading = self.leading(zero)
        if leading is None or not self.may_divide(leading[1]):
            return False
        rest = {monomial: -value for monomial, value in zero.items() if monomial.word != leading[0]}
        self.add_rule(leading[0], self.product(self.power(leading[1], -1), rest), name)
        return True

    def assume(self, zero: Poly) -> None:
        """Make rules of a premise, or failing that the value of one of its atoms."""
        zero = self.cleared_of_denominators(zero)
        if any(monomial.word for monomial in zero):
            self.impose(zero, PREMISE)
            self.impose(self.rebuilt(self.transpose(zero)), PREMISE)
            return
        powers = [power for monomial in zero for power in monomial.atoms]
        for atom in sorted({atom for atom, _ in powers}, key=lambda atom: (self.parts[atom].kind != "symbol", -atom)):
            part = self.parts[atom]
            with_it = {term: value for term, value in zero.items() if (atom, 1) in term.atoms}
            linear = all(exponent == 1 for other, exponent in powers if other == atom)
            nested = any(self._mentions(other, atom) for other, _ in powers)
            if linear and not nested and part.kind != "size" and not any(i.name[0] == "#" for i in part.indices):
                coefficient = self._shifted(with_it, atom, -1)
                if self.may_divide(coefficient):
                    self.replaced[atom] = self.product(self.power(coefficient, -1), minus(with_it, zero))
                    self.cache = {}
                    return

    def is_multiple(self, poly: Poly, zero: Poly) -> bool:
        """Whether `poly` is a scalar times `zero`. This needs no division, so it serves where no rule could be made."""
        poly, zero = self.cleared_of_denominators(poly), self.cleared_of_denominators(zero)
        if not zero or len(poly) != len(zero):
            return False
        first = next(iter(zero))
        for monomial, coefficient in poly.items():
            if (monomial.word, monomial.bound) == (first.word, first.bound):
                powers = dict(monomial.atoms)
                for atom, exponent in first.atoms:
                    powers[atom] = powers.get(atom, 0) - exponent
                if all(exponent >= 0 or self.is_nonzero(atom) for atom, exponent in powers.items()):
                    multiple = self.product(constant(coefficient / zero[first]), self._of_atoms(powers), zero)
                    if multiple == poly:
                        return True
        return False

    def cleared_of_denominators(self, poly: Poly) -> Poly:
        numerator, powers = self.cleared(poly)
        return self.product(numerator, self._of_atoms({atom: power for atom, power in powers.items() if power > 0}))

    def _mentions(self, outer: int, atom: int) -> bool:
        inner = [other for poly in self.parts[outer].inside for monomial in poly for other, _ in monomial.atoms]
        return atom in inner or any(self._mentions(other, atom) for other in inner)

    def complete(self) -> bool:
        """One round of Buchberger's algorithm: where two rules overlap, the two results are equal. Says if it grew."""
        grew = False
        words = sorted(self.rules, key=order)
        self.budget.spend(len(words) ** 2 // 4)
        for first in words:
            for second in words:
                if (first, second) in self._overlapped:
                    continue
                self._overlapped.add((first, second))
                for before, after, trailing in _overlaps(first, second):
                    one = self.between((), self.rules[first][0], after)
                    other = self.between(before, self.rules[second][0], trailing)
                    names = (self.rules[first][1], self.rules[second][1])
                    grew |= self.impose(self.rebuilt(minus(one, other)), PREMISE if PREMISE in names else names[0])
        return grew


def _overlaps(first: Word, second: Word) -> list[tuple[Word, Word, Word]]:
    """Each (u, v, w) for which first v = u second w, with the two words sharing letters."""
    found: list[tuple[Word, Word, Word]] = []
    for at in range(len(first)):
        shared = first[at : at + len(second)]
        if shared == second[: len(shared)] and (at or first != second) and at + len(second) <= _LONGEST_OVERLAP:
            found.append((first[:at], second[len(shared) :], first[at + len(second) :]))
    return found
