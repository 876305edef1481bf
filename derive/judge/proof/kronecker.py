"""Kronecker products and vec. Both are linear, so each letter holds single words, and neighbouring letters merge.

For these rules vec(u v^T) is the Kronecker product of the columns v and u, and is only ever held as a vec.
"""

from functools import partial

from derive.algebra.sizes import ONE, SCALAR, Shape, Size
from derive.judge.proof.alphabet import (
    Indeterminate,
    NormalProduct,
    Poly,
    Word,
    constant,
    of_monomial,
    of_word,
    scalar_part,
)
from derive.judge.proof.determinants import Determinants

_RULES = "rules of the Kronecker product and vec"
Factor = tuple[Poly, Shape]


def _turned(shape: Shape) -> Shape:
    return shape[1], shape[0]


class Kronecker(Determinants):
    def kron(self, left: Factor, right: Factor) -> Poly:
        (first, outer), (second, inner) = left, right
        self.used[_RULES] = None
        if SCALAR in (outer, inner) or outer[1] == inner[0] == ONE:
            return self.product(first, second)
        if outer[0] == inner[1] == ONE:
            return self.product(second, first)
        if outer[1] == inner[1] == ONE:
            return self.vec(self.product(second, self.transpose(first)), (inner[0], outer[0]))
        if outer[0] == inner[0] == ONE:
            return self.transpose(self.vec(self.product(self.transpose(second), first), (inner[1], outer[1])))

        def of_pair(one: NormalProduct, other: NormalProduct) -> Poly:
            letter = self._kron_of_words(one.word, other.word, outer, inner)
            return self.product(scalar_part(one), scalar_part(other), letter)

        def of_first(one: NormalProduct) -> Poly:
            return self.each(second, partial(of_pair, one), self.indices(of_monomial(one)))

        return self.each(first, of_first, self.indices(second))

    def _kron_of_words(self, first: Word, second: Word, outer: Shape, inner: Shape) -> Poly:
        if not first and not second:
            return constant(1)
        flipped = (self.flipped(first), self.flipped(second))
        is_transpose = flipped < (first, second)
        is_symmetric = flipped == (first, second)
        if is_transpose:
            (first, second), outer, inner = flipped, _turned(outer), _turned(inner)

        def make(one: Poly, other: Poly) -> Poly:
            return self.kron((one, outer), (other, inner))

        shape = (outer[0].times(inner[0]), outer[1].times(inner[1]))
        part = Indeterminate("kron", (outer, inner), (of_word(*first), of_word(*second)), make, shape=shape)
        return self.reduced((self.intern(part, symmetric=is_symmetric)[0] + is_transpose,))

    def vec(self, poly: Poly, shape: Shape) -> Poly:
        """`shape` is that of the matrix."""
        self.used[_RULES] = None
        if ONE in shape:
            return poly if shape[1] == ONE else self.transpose(poly)

        def of_term(term: NormalProduct) -> Poly:
            stacked = (shape[0].times(shape[1]), ONE)
            part = Indeterminate("vec", shape, (of_word(*term.word),), partial(self.vec, shape=shape), shape=stacked)
            return self.product(scalar_part(term), self.reduced((self.intern(part, symmetric=False)[0],)))

        return self.each(poly, of_term)

    def _factors_of(self, part: Indeterminate) -> tuple[Factor, Factor]:
        first, second = (
            (self.transpose(poly), _turned(shape)) if part.is_transpose else (poly, shape)
            for poly, shape in zip(part.inside, part.data, strict=True)
        )
        return first, second

    def _square_factors(self, part: Indeterminate | None) -> list[tuple[Poly, Size]] | None:
        """The factors and their sizes, of a Kronecker product of square matrices."""
        if part is None or part.kind != "kron" or any(rows != columns for rows, columns in part.data):
            return None
        return [(poly, shape[0]) for poly, shape in self._factors_of(part)]

    def adjacent(self, first: int, second: int) -> Poly | None:
        left, right = self.parts[first], self.parts[second]
        if left.kind == right.kind == "kron":
            return self._mixed_product(left, right)
        if left.kind == "kron" and right.kind == "vec" and not right.is_transpose:
            return self._kron_times_vec(left, right)
        if left.kind == "vec" and left.is_transpose and right.kind == "kron":
            column = self._kron_times_vec(self.parts[right.transposed], left)
            return None if column is None else self.transpose(column)
        if (
            left.kind == right.kind == "vec"
            and left.is_transpose
            and not right.is_transpose
            and left.data == right.data
        ):
            return self.trace(self.product(self.transpose(left.inside[0]), right.inside[0]), left.data[1])
        return super().adjacent(first, second)

    def _mixed_product(self, left: Indeterminate, right: Indeterminate) -> Poly | None:
        pairs = list(zip(self._factors_of(left), self._factors_of(right), strict=True))
        if any(before[1] != after[0] for (_, before), (_, after) in pairs):
            return None
        first, second = ((self.product(a, b), (before[0], after[1])) for (a, before), (b, after) in pairs)
        return self.kron(first, second)

    def _kron_times_vec(self, kron: Indeterminate, vec: Indeterminate) -> Poly | None:
        """(B (x) A) vec(X) = vec(A X B^T)."""
        (after, outer), (before, inner) = self._factors_of(kron)
        if vec.data != (inner[1], outer[1]):
            return None
        return self.vec(self.product(before, vec.inside[0], self.transpose(after)), (inner[0], outer[0]))

    def trace_of_word(self, word: Word, rows: Size) -> Poly:
        if factors := self._square_factors(self.lone_letter(of_word(*word))):
            return self.product(*(self.trace(*factor) for factor in factors))
        return super().trace_of_word(word, rows)

    def inverse(self, poly: Poly, rows: Size) -> Poly:
        if factors := self._square_factors(self.lone_letter(poly)):
            first, second = ((self.inverse(factor, size), (size, size)) for factor, size in factors)
            return self.kron(first, second)
        return super().inverse(poly, rows)

    def det(self, poly: Poly, rows: Size) -> Poly:
        if factors := self._square_factors(self.lone_letter(poly)):
            (first, n), (second, m) = factors
            powers = self.raised(self.det(first, n), self.size(m)), self.raised(self.det(second, m), self.size(n))
            return self.product(*powers)
        return super().det(poly, rows)
