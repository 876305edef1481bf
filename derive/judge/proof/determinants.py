"""Determinants: of products always, and of sums once the plain normal form has not sufficed."""

from functools import partial

from derive.algebra.facts import Fact
from derive.algebra.sizes import ONE, Size
from derive.judge.proof.alphabet import (
    Indeterminate,
    Poly,
    accumulate,
    constant,
    lone_word,
    minus,
    of_word,
    scalar_part,
)
from derive.judge.proof.inverses import Inverses

_OF_THE_DETERMINANT: dict[Fact, Fact] = {"positive determinant": "positive", "orthogonal": "-1 or 1"}


class Determinants(Inverses):
    splits_sums = False  # a split sum is no longer what the author wrote, so this is a last resort

    def det(self, poly: Poly, rows: Size) -> Poly:
        if not poly or rows == ONE:
            return poly
        word = lone_word(poly)
        if word is None and len(poly) == 1 and not (only := next(iter(poly))).bound:
            scalar = self.product(constant(poly[only]), scalar_part(only))
            return self.product(self.raised(scalar, self.size(rows)), self.det(of_word(*only.word), rows))
        if word is not None and len(word) != 1 and self.is_square(word):
            self.used["the determinant of a product"] = None
            return self.product(constant(1), *(self.det(of_word(letter), rows) for letter in word))
        facts: frozenset[Fact] = frozenset()
        if part := self.lone_letter(poly):
            if part.kind == "inverse":
                return self.power(self.det(part.inside[0], rows), -1)
            facts = frozenset(_OF_THE_DETERMINANT[fact] for fact in part.facts if fact in _OF_THE_DETERMINANT)
        if (
            self.splits_sums
            and len(poly) > 1
            and (split := self._by_sylvester(poly, rows) or self._by_lemma(poly, rows))
        ):
            return split
        either = min(poly, self.transpose(poly), key=sorted)
        return self.atom(Indeterminate("det", rows, (either,), partial(self.det, rows=rows), facts))

    def _by_sylvester(self, poly: Poly, rows: Size) -> Poly | None:
        """det(c I_n + U V) = c^(n-m) det(c I_m + V U), towards the least turn of the word."""
        with_words = [monomial for monomial in poly if monomial.word]
        if len(with_words) != 1 or with_words[0].bound:
            return None
        (monomial,) = with_words
        word = monomial.word
        shift = {term: value for term, value in poly.items() if not term.word}
        turns = [each[at:] + each[:at] for each in (word, self.flipped(word)) for at in range(len(word))]
        least = min(turns, key=lambda turn: (not self.parts[turn[0]].starts, turn))
        inner = self.parts[least[0]].shape[0]
        if least in (word, self.flipped(word)) or (inner != rows and not self.may_divide(shift)):
            return None
        self.used["Sylvester's determinant identity"] = None
        turned = accumulate(dict(shift), self.product(scalar_part(monomial), self.reduced(least)), poly[monomial])
        return self.product(self.raised(shift, self.size(rows.minus(inner))), self.det(turned, inner))

    def _by_lemma(self, poly: Poly, rows: Size) -> Poly | None:
        """det(A + B) = det(A) det(I + A^-1 B), for an A whose inverse is already assumed."""
        for letter, matrix in self.inverted(rows):
            if len(matrix) < len(poly) and matrix.items() <= poly.items():
                self.used["the matrix determinant lemma"] = None
                update = self.product(of_word(letter), minus(poly, matrix))
                return self.product(self.det(matrix, rows), self.det(accumulate(constant(1), update), rows))
        return None
