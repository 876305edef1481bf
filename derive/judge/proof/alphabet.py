"""The parts of a normal form.

A polynomial maps monomials to rational coefficients. A monomial is a sum, over its bound indices, of a product of
commuting scalar atoms and one word of non-commuting letters. The empty word is 1, or the identity.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from derive.algebra.facts import Fact
from derive.algebra.sizes import ONE, Shape
from derive.algebra.terms import Index
from derive.budget import Budget

Word = tuple[int, ...]
Exponent = int | Fraction
Atoms = tuple[tuple[int, Exponent], ...]


class NormalProduct(NamedTuple):
    word: Word = ()
    atoms: Atoms = ()
    bound: tuple[Index, ...] = ()


Poly = dict[NormalProduct, fmpq]
UNIT = NormalProduct()


class Unsupported(Exception):
    """The normal form has no place for this term."""


@dataclass(slots=True)
class Indeterminate:
    """A letter or an atom. `make(*inside)` builds it again, as it must be once indices or rules have changed."""

    kind: str
    data: Any = None
    inside: tuple[Poly, ...] = ()
    make: Callable[..., Poly] | None = None
    facts: frozenset[Fact] = frozenset()
    shape: Shape = (ONE, ONE)
    indices: frozenset[Index] = frozenset()
    height: int = 0  # how deeply sums nest inside it
    transposed: int = -1
    is_transpose: bool = False
    starts: bool = False  # a row vector, which may start a scalar
    ends: bool = False  # a column vector, which may end one


def frozen(poly: Poly) -> tuple[tuple[NormalProduct, str], ...]:
    return tuple(sorted((monomial, str(coefficient)) for monomial, coefficient in poly.items()))


def order(word: Word) -> tuple[int, Word]:
    """Rules rewrite towards shorter words, then earlier letters."""
    return len(word), word


def constant(value: int | Fraction | fmpq) -> Poly:
    exact = fmpq(value.numerator, value.denominator)
    return {UNIT: exact} if exact else {}


def of_word(*letters: int) -> Poly:
    return {NormalProduct(letters): fmpq(1)}


def of_monomial(monomial: NormalProduct) -> Poly:
    return {monomial: fmpq(1)}


def scalar_part(monomial: NormalProduct) -> Poly:
    return {NormalProduct((), monomial.atoms): fmpq(1)}


def lone_word(poly: Poly) -> Word | None:
    """The word, if the polynomial is one word and nothing else."""
    word = next(iter(poly)).word if len(poly) == 1 else None
    return word if word is not None and poly == of_word(*word) else None


def of_atom(atom: int, exponent: Exponent = 1) -> Poly:
    return {NormalProduct((), ((atom, exponent),)): fmpq(1)}


def accumulate(total: Poly, poly: Poly, times: fmpq | int = 1) -> Poly:
    for monomial, coefficient in poly.items():
        value = total.get(monomial, 0) + coefficient * times
        if value:
            total[monomial] = value
        else:
            total.pop(monomial, None)
    return total


def minus(left: Poly, right: Poly) -> Poly:
    return accumulate(dict(left), right, -1)


class Alphabet:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.parts: list[Indeterminate] = []
        self.known: dict[object, int] = {}
        self.used: dict[str, None] = {}  # the kinds of rule that were applied, in order
        self._bases: dict[Index, int] = {}

    def intern(self, part: Indeterminate, *, symmetric: bool = True) -> tuple[int, bool]:
        """The part's number, and whether it is new. A letter that is not symmetric is followed by its transpose."""
        key = (part.kind, part.data, part.shape, *map(frozen, part.inside))
        if key in self.known:
            return self.known[key], False
        number = self.known[key] = len(self.parts)
        for poly in part.inside:
            part.indices |= self.indices(poly)
            part.height = max([part.height, *(self.height(monomial) + bool(monomial.bound) for monomial in poly)])
        rows, columns = part.shape
        part.starts, part.ends = rows == ONE, columns == ONE
        part.transposed = number + (not symmetric)
        self.parts.append(part)
        if not symmetric:
            twin = Indeterminate(
                part.kind, part.data, part.inside, part.make, part.facts, (columns, rows), part.indices
            )
            twin.height, twin.transposed, twin.is_transpose = part.height, number, True
            twin.starts, twin.ends = part.ends, part.starts
            self.parts.append(twin)
        return number, True

    def basis(self, index: Index) -> int:
        number = self._bases.get(index)
        if number is None:
            part = Indeterminate("basis", index, shape=(index.size, ONE), indices=frozenset([index]))
            number = self._bases[index] = self.intern(part, symmetric=False)[0]
        return number

    def members(self, monomial: NormalProduct) -> list[Indeterminate]:
        return [self.parts[number] for number in (*monomial.word, *(atom for atom, _ in monomial.atoms))]

    def indices(self, poly: Poly) -> frozenset[Index]:
        return frozenset(
            index
            for monomial in poly
            for part in self.members(monomial)
            for index in part.indices
            if index not in monomial.bound
        )

    def height(self, monomial: NormalProduct) -> int:
        return max((part.height for part in self.members(monomial)), default=0)

    def flipped(self, word: Word) -> Word:
        return tuple(self.parts[letter].transposed for letter in reversed(word))

    def lone_letter(self, poly: Poly) -> Indeterminate | None:
        word = lone_word(poly)
        return self.parts[word[0]] if word and len(word) == 1 else None

    def is_delta(self, part: Indeterminate) -> bool:
        """Whether the atom is e_i^T e_j."""
        return part.kind == "word" and all(self.parts[letter].kind == "basis" for letter in part.data)

    def is_square(self, word: Word) -> bool:
        return all(self.parts[letter].shape[0] == self.parts[letter].shape[1] for letter in word)

    def is_diagonal(self, word: Word) -> bool:
        """Diagonal letters, or E E^T for the columns E that pick out a block."""
        if len(word) == 2 and self.parts[word[0]].kind == "select" and not self.parts[word[0]].is_transpose:
            return word == self.flipped(word)
        return all("diagonal" in self.parts[letter].facts for letter in word)
