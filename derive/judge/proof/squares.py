"""Signs. A scalar is not negative if, once some squares have been taken from it, no negative term is left."""

from typing import NamedTuple

from derive.judge.proof.alphabet import (
    Atoms,
    NormalProduct,
    Poly,
    Word,
    accumulate,
    constant,
    minus,
    of_monomial,
    of_word,
)
from derive.judge.proof.scalars import Scalars


class _Square(NamedTuple):
    """The monomial `weight * root^T middle root`, where the weight is not negative and the middle is semi-definite."""

    root: NormalProduct
    weight: Atoms
    middle: Word


def has_sign(ring: Scalars, poly: Poly, *, strict: bool) -> bool:
    """Whether the scalar is shown to be at least 0, or with `strict` above 0."""
    is_plainly = ring.always_positive if strict else ring.never_negative
    if is_plainly(poly):
        return True
    numerator, powers = ring.cleared(poly)
    if is_plainly(of_monomial(NormalProduct((), tuple(powers.items())))) and is_plainly(_less_squares(ring, numerator)):
        return True
    if not any(monomial.bound for monomial in poly):
        return False
    bodies: dict[object, Poly] = {}  # of the sums over the same indices
    for monomial, coefficient in poly.items():
        bodies.setdefault(monomial.bound, {})[NormalProduct(monomial.word, monomial.atoms)] = coefficient
    return all(has_sign(ring, body, strict=strict) for body in bodies.values())


def _less_squares(ring: Scalars, poly: Poly) -> Poly:
    """Completes one square after another. What is returned is never more than the polynomial."""
    for _ in range(len(poly)):
        if ring.never_negative(poly):
            break
        squares = [(square, value) for term, value in poly.items() if value > 0 and (square := _as_square(ring, term))]
        for square, coefficient in squares:
            root = of_monomial(square.root)
            for other, _ in squares:
                if other != square and _are_alike(ring, square, other):
                    crossed = _inner(ring, square, of_monomial(square.root), of_monomial(other.root))
                    for term, value in list(crossed.items())[:1]:
                        accumulate(root, of_monomial(other.root), poly.get(term, 0) / (2 * coefficient * value))
            if len(root) > 1:
                ring.used["a square is not negative"] = None
                poly = minus(poly, ring.product(constant(coefficient), _inner(ring, square, root, root)))
                break
        else:
            break
    return poly


def _as_square(ring: Scalars, monomial: NormalProduct) -> _Square | None:
    if monomial.bound or any(exponent < 0 or exponent != int(exponent) for _, exponent in monomial.atoms):
        return None
    halves = tuple((atom, int(exponent) // 2) for atom, exponent in monomial.atoms if exponent >= 2)
    odd = [atom for atom, exponent in monomial.atoms if exponent % 2]
    if not ring.never_negative(of_monomial(NormalProduct((), tuple((atom, 1) for atom in odd)))):
        return None
    for atom in odd:
        word = ring.parts[atom].data if ring.parts[atom].kind == "word" else ()
        half = len(word) // 2
        middle = word[half : len(word) - half]
        is_definite = all("positive semi-definite" in ring.parts[letter].facts for letter in middle)
        if word and word == ring.flipped(word) and is_definite:
            return _Square(
                NormalProduct(word[-half:], halves), tuple((other, 1) for other in odd if other != atom), middle
            )
    return _Square(NormalProduct((), halves), tuple((atom, 1) for atom in odd), ())


def _are_alike(ring: Scalars, first: _Square, second: _Square) -> bool:
    """Whether the two roots can be added, under one weight."""
    rows = [[ring.parts[letter].shape[0] for letter in square.root.word[:1]] for square in (first, second)]
    return (first.weight, first.middle) == (second.weight, second.middle) and rows[0] == rows[1]


def _inner(ring: Scalars, square: _Square, left: Poly, right: Poly) -> Poly:
    weight = of_monomial(NormalProduct((), square.weight))
    return ring.product(weight, ring.transpose(left), of_word(*square.middle), right)
