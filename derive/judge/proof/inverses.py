"""Inverses and pseudo-inverses. Each is a new letter, with the rules that define it."""

from functools import partial

from derive.algebra.facts import Fact
from derive.algebra.sizes import Shape, Size
from derive.judge.proof.alphabet import (
    Indeterminate,
    Poly,
    Unsupported,
    constant,
    lone_word,
    minus,
    of_word,
    scalar_part,
)
from derive.judge.proof.matrices import Matrices

_INVERSE = "a matrix times its inverse is the identity"
PENROSE = "the Moore-Penrose conditions"
_INHERITED: frozenset[Fact] = frozenset(("positive definite", "positive semi-definite"))


class Inverses(Matrices):
    def inverse(self, poly: Poly, rows: Size) -> Poly:
        if not poly:
            raise Unsupported
        if not any(monomial.word for monomial in poly):
            return self.power(poly, -1)
        word = lone_word(poly)
        if word is None and len(poly) == 1 and not (only := next(iter(poly))).bound:
            scalar = self.product(constant(poly[only]), scalar_part(only))
            return self.product(self.power(scalar, -1), self.inverse(of_word(*only.word), rows))
        if word and len(word) > 1 and self.is_square(word):
            return self.product(*(self.inverse(of_word(letter), rows) for letter in reversed(word)))
        if part := self.lone_letter(poly):
            if "orthonormal columns" in part.facts:
                return of_word(part.transposed)
            if part.is_transpose:
                return self.transpose(self.inverse(of_word(part.transposed), rows))
            if part.kind == "inverse":
                return part.inside[0]
        return self._known_inverse(poly, rows) or self._new_inverse(poly, rows)

    def inverted(self, rows: Size) -> list[tuple[int, Poly]]:
        """Each letter of this size that is an inverse, with the matrix that it is the inverse of."""
        return [
            (letter, self.transpose(part.inside[0]) if part.is_transpose else part.inside[0])
            for letter, part in enumerate(self.parts[:])
            if part.kind == "inverse" and part.shape[0] == rows
        ]

    def _known_inverse(self, poly: Poly, rows: Size) -> Poly | None:
        """A multiple of a letter that there already is. So the first spelling of a sum stays as it was written."""
        leading = self.leading(poly)
        for letter, matrix in self.inverted(rows):
            if matrix == poly:
                return self.reduced((letter,))
            other = self.leading(matrix)
            if not (leading and other and leading[0] == other[0] and len(matrix) == len(poly)):
                continue
            if self.may_divide(leading[1]) and self.may_divide(other[1]):
                ratio = self.product(other[1], self.power(leading[1], -1))
                if self.product(ratio, poly) == matrix:
                    return self.product(ratio, self.reduced((letter,)))
        return None

    def _new_inverse(self, poly: Poly, rows: Size) -> Poly:
        flipped = self.transpose(poly)
        facts = original.facts & _INHERITED if (original := self.lone_letter(poly)) else frozenset()
        if all(self.is_diagonal(term.word) and not term.bound for term in poly):
            facts |= {"diagonal"}
        part = Indeterminate("inverse", None, (poly,), partial(self.inverse, rows=rows), facts, (rows, rows))
        letter = self.intern(part, symmetric=flipped == poly)[0]
        for each, matrix in {letter: poly, self.parts[letter].transposed: flipped}.items():
            for pair in ((of_word(each), matrix), (matrix, of_word(each))):
                self.impose(minus(self.product(*pair), constant(1)), _INVERSE)
        return of_word(letter)

    def pseudo_inverse(self, poly: Poly, shape: Shape) -> Poly:
        """`shape` is that of the result."""
        if not poly or poly == constant(1):
            return poly
        if part := self.lone_letter(poly):
            if part.is_transpose:
                return self.transpose(self.pseudo_inverse(of_word(part.transposed), (shape[1], shape[0])))
            if part.kind == "pinv":
                self.used[PENROSE] = None
                return part.inside[0]
        part = Indeterminate("pinv", None, (poly,), partial(self.pseudo_inverse, shape=shape), shape=shape)
        letter, is_new = self.intern(part, symmetric=shape[0] == shape[1] and self.transpose(poly) == poly)
        if is_new:
            self.is_continuous = False
            for one, other in ((poly, of_word(letter)), (of_word(letter), poly)):
                projector = self.product(one, other)
                self._impose_both_ways(minus(projector, self.transpose(projector)))
                self._impose_both_ways(minus(self.product(projector, one), one))
        return self.reduced((letter,))

    def _impose_both_ways(self, zero: Poly) -> None:
        self.impose(self.rebuilt(zero), PENROSE)
        self.impose(self.rebuilt(self.transpose(zero)), PENROSE)
