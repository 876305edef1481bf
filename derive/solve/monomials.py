"""Products, as they are multiplied out by hand: the author's letters, order and sums are kept.

The judge's normal form would reach the result at once, but could show none of the lines between.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise, takewhile

from derive.algebra import terms as t
from derive.algebra.facts import closure
from derive.algebra.printing import is_family, shown, term_latex
from derive.algebra.sizes import ONE, SCALAR, Shape
from derive.algebra.terms import Index, Term
from derive.errors import InputError
from derive.judge.proof.readback import INDEX_LETTERS, are_equal

Chain = tuple[Term, ...]
MOST_MONOMIALS = 150
DIAG = r"\operatorname{diag}"
ROOT = "^{1/2}"


@dataclass(frozen=True)
class Monomial:
    """A sum, over `indices`, of scalars times a chain of matrices. The empty chain is 1, or the identity."""

    coefficient: Fraction = Fraction(1)
    scalars: tuple[Term, ...] = ()
    chain: Chain = ()
    indices: tuple[Index, ...] = ()

    def term(self, shape: Shape = SCALAR) -> Term:
        powers = [_raised(scalar, count) for scalar, count in Counter(self.scalars).items()]
        powers.sort(key=lambda power: power.op == "trace" or (power.op == "mul" and len(t.factors(power)) > 2))
        inside = [power for power in powers if not power.indices.isdisjoint(self.indices)]
        body = t.mul(t.UNIT, *inside, *(self.chain or [t.eye(shape[0])]))
        for index in reversed(self.indices):
            body = t.summed(index, body)
        number = t.UNIT if self.coefficient == 1 else t.number(self.coefficient)
        return t.mul(number, *(power for power in powers if power not in inside), body)

    def scaled(self, factor: Fraction | int) -> "Monomial":
        return replace(self, coefficient=self.coefficient * factor)

    def without(self, position: int) -> "Monomial":
        return replace(self, scalars=self.scalars[:position] + self.scalars[position + 1 :])

    def times(self, other: "Monomial") -> "Monomial":
        left = self._apart_from(other)
        right = other._apart_from(left)
        closed, chain = _closed(_joined(left.chain, right.chain))
        scalars = _cancelled(left.scalars + right.scalars + closed)
        return Monomial(left.coefficient * right.coefficient, scalars, chain, left.indices + right.indices)

    def summed(self, index: Index) -> "Monomial":
        if any(index in part.indices for part in self.scalars + self.chain):
            return replace(self, indices=(index, *self.indices))
        return Monomial(scalars=(t.size(index.size),)).times(self)

    def _letters(self) -> set[str]:
        parts = self.scalars + self.chain
        return {shown(index.name) for part in parts for index in part.indices}.union(*(part.symbols for part in parts))

    def _apart_from(self, other: "Monomial") -> "Monomial":
        """With its sums over letters that the other does not use."""
        theirs = other._letters()
        free = (letter for letter in INDEX_LETTERS if letter not in theirs | self._letters())
        moves = {old: Index(next(free, old.name + "'"), old.size) for old in self.indices if shown(old.name) in theirs}
        picks = {old: t.basis(new) for old, new in moves.items()}
        scalars, chain = (
            tuple(t.substituted(part, {}, picks) for part in parts) for parts in (self.scalars, self.chain)
        )
        return Monomial(self.coefficient, scalars, chain, tuple(moves.get(index, index) for index in self.indices))


def total(monomials: Iterable[Monomial], shape: Shape = SCALAR) -> Term:
    return t.add(t.zero(shape), *(monomial.term(shape) for monomial in monomials))


def _raised(scalar: Term, count: int) -> Term:
    if scalar.op == "inverse":
        return t.inverse(t.power(scalar.args[0], t.number(count)))
    return t.power(scalar, t.number(count))


def reciprocal(scalar: Term) -> Term:
    return scalar.args[0] if scalar.op == "inverse" else t.inverse(scalar)


def _cancelled(scalars: Sequence[Term]) -> tuple[Term, ...]:
    kept: list[Term] = []
    for scalar in scalars:
        if reciprocal(scalar) in kept:
            kept.remove(reciprocal(scalar))
        else:
            kept.append(scalar)
    return tuple(kept)


def diag(column: Term) -> Term:
    """A letter that prints as diag(c). `with_diagonals` gives it its value."""
    return t.symbol(DIAG, (column.shape[0],) * 2, closure(["diagonal"]), [column])


def is_diag(term: Term) -> bool:
    return term.op == "symbol" and term.name == DIAG


def with_diagonals(term: Term) -> Term:
    return t.rewritten(term, lambda part: t.diagonal_matrix(with_diagonals(part.args[0])) if is_diag(part) else None)


def squared_root(root: Term) -> Term | None:
    """W, if the term is W^{1/2}."""
    if root.op != "symbol" or not root.name.endswith(ROOT):
        return None
    return t.symbol(root.name.removesuffix(ROOT), root.shape, root.facts)


def _joined(left: Chain, right: Chain) -> Chain:
    """The product of two chains, less what cancels or merges where they meet."""
    if not (left and right):
        return left + right
    last, first = left[-1], right[0]
    if last.is_matrix and reciprocal(last) == first:
        return _joined(left[:-1], right[1:])
    merged = None
    if last == first:
        merged = squared_root(last) or (
            last.op == "inverse" and (whole := squared_root(last.args[0])) and t.inverse(whole)
        )
    if is_diag(last) and (is_diag(first) or first.op == "ones"):
        merged = diag(t.hadamard(last.args[0], first.args[0])) if is_diag(first) else last.args[0]
    elif is_diag(first) and t.transpose(last).op == "ones":
        merged = t.transpose(first.args[0])
    return _joined(_joined(left[:-1], (merged,)), right[1:]) if merged else left + right


def is_symmetric(matrix: Term) -> bool:
    if matrix.op == "symbol":
        return "symmetric" in matrix.facts
    return matrix.is_matrix and matrix.op != "transpose" and are_equal(matrix, t.transpose(matrix))


def flipped(chain: Chain) -> Chain:
    """The chain of the transposed product."""
    return tuple(letter if is_symmetric(letter) else t.transpose(letter) for letter in reversed(chain))


def _closed(chain: Chain) -> tuple[tuple[Term, ...], Chain]:
    """The inner products within a chain, each from a row to a column, and what is left."""
    start = None
    for at, letter in enumerate(chain):
        start = at if letter.is_row else start
        if letter.is_column and start is not None:
            others, rest = _closed(chain[:start] + chain[at + 1 :])
            counts = letter.op == "ones" and chain[start:at] == (t.transpose(letter),)
            return (t.size(letter.shape[0]) if counts else t.mul(*chain[start : at + 1]), *others), rest
    return (), chain


def letters_of(scalar: Term) -> Chain:
    """The chain of an inner product or a trace; any other scalar is its own letter."""
    return tuple(t.factors(scalar.args[0] if scalar.op == "trace" else scalar))


def summands(term: Term) -> list[Monomial]:
    """The terms of the outermost addition. Their scalar factors are set apart, but squares stay as they are."""
    if term.op == "add":
        return [monomial for arg in term.args for monomial in summands(arg)]
    return [_factors(term)] if term.op != "zero" else []


def _factors(term: Term) -> Monomial:
    if term.op == "sum":
        return _factors(term.args[0]).summed(term.index)
    if term.op == "mul" and any(arg.is_scalar for arg in term.args):
        return _factors(term.args[0]).times(_factors(term.args[1]))
    is_whole = term.is_scalar and term.op not in ("number", "inverse")
    return Monomial(scalars=(term,)) if is_whole else multiplied_out(term)[0]


def _traced(monomial: Monomial, whole: Term) -> Monomial:
    chain = monomial.chain
    row = next((at for at, letter in enumerate(chain) if letter.shape[0] == ONE), None)
    if row is not None:
        return replace(monomial, chain=()).times(Monomial(chain=chain[row:] + chain[:row]))
    scalar = t.trace(t.mul(*chain)) if chain else t.size(whole.shape[0])
    return replace(monomial, scalars=(*monomial.scalars, scalar), chain=())


def multiplied_out(term: Term, moving: frozenset[str] = frozenset()) -> list[Monomial]:
    """Brackets are opened only where they hold one of the symbols `moving`, and like terms are left apart."""

    def parts(position: int) -> list[Monomial]:
        return multiplied_out(term.args[position], moving)

    opens = not moving.isdisjoint(term.symbols)
    match term.op:
        case "zero" | "eye":
            return [Monomial()] * (term.op == "eye")
        case "number":
            return [Monomial(term.value)]
        case "add" if opens:
            return [monomial for position in range(len(term.args)) for monomial in parts(position)]
        case "mul":
            return _product(parts(0), parts(1))
        case "transpose":
            return [replace(monomial, chain=flipped(monomial.chain)) for monomial in parts(0)]
        case "power" if term.args[1] == t.number(2) and (opens or term.args[0].op == "symbol"):
            return _product(parts(0), parts(0))
        case "map" if term.function == "reciprocal" and term.is_scalar:
            return multiplied_out(t.inverse(term.args[0]), moving)
        case "inverse" if term.is_scalar and len(inner := parts(0)) == 1 and not inner[0].indices:
            return [Monomial(1 / inner[0].coefficient, tuple(map(reciprocal, inner[0].scalars)))]
        case "hadamard" if term.is_column and sum(not moving.isdisjoint(arg.symbols) for arg in term.args) == 1:
            at = int(moving.isdisjoint(term.args[0].symbols))
            return _product(multiplied_out(diag(term.args[1 - at])), parts(at))
        case "symbol" if is_diag(term) and len(inner := multiplied_out(term.args[0])) == 1 and not inner[0].indices:
            column = t.mul(*inner[0].chain)
            return [replace(inner[0], chain=() if column.op == "ones" else (diag(column),))]
        case "trace":
            return [_traced(monomial, term.args[0]) for monomial in parts(0)]
        case "sum" if opens:
            return [monomial.summed(term.index) for monomial in parts(0)]
        case _:
            return [Monomial(scalars=(term,)) if term.is_scalar else Monomial(chain=(term,))]


def _product(left: list[Monomial], right: list[Monomial]) -> list[Monomial]:
    if len(left) * len(right) > MOST_MONOMIALS:
        raise InputError(f"the objective has over {MOST_MONOMIALS} terms once multiplied out: name some of its parts")
    return [first.times(second) for first in left for second in right]


def collected(monomials: Iterable[Monomial], shape: Shape = SCALAR) -> list[Monomial]:
    """With like terms merged, each under the spelling that came first."""
    merged: dict[Term, Monomial] = {}
    for monomial in monomials:
        unit = replace(monomial, coefficient=Fraction(1)).term(shape)
        key = next((other for other in merged if other.symbols == unit.symbols and are_equal(other, unit)), unit)
        first = merged.get(key, monomial.scaled(0))
        merged[key] = replace(first, coefficient=first.coefficient + monomial.coefficient)
    return [monomial for monomial in merged.values() if monomial.coefficient]


def occurrences(monomial: Monomial, variable: Term) -> Iterator[tuple[int, int]]:
    """Which scalar holds the variable, and at which of its letters."""
    for position, scalar in enumerate(monomial.scalars):
        for at, letter in enumerate(letters_of(scalar)):
            if letter.symbols & variable.symbols:
                yield position, at


def shortest(*forms: Term) -> Term:
    """The first of those that take the fewest characters, where 1 - p is worth a minus sign more than p - 1."""
    return min(
        forms, key=lambda form: len(text := term_latex(form)) + 4 * len(re.findall(r" - (?:1|\\mathbf\{1\})\)", text))
    )


def factored(monomials: Sequence[Monomial], shape: Shape = SCALAR) -> Term:
    """The sum, with the scalars and the outer matrices that all its terms share taken out of a bracket."""
    if len(monomials) < 2:
        return total(monomials, shape)
    first = monomials[0]
    if first.indices and all(each.indices == first.indices for each in monomials):
        bodies = [replace(each, indices=(), chain=_with_members(each.chain)) for each in monomials]
        return t.summed_over(first.indices, factored(bodies, shape))
    scalars = Counter(scalar for scalar in first.scalars if scalar.indices.isdisjoint(first.indices))
    for each in monomials:
        scalars &= Counter(each.scalars)
    before = common_start([each.chain for each in monomials], monomials)
    after = common_start([each.chain[len(before) :][::-1] for each in monomials], monomials)[::-1]
    is_even = all(abs(each.coefficient) == abs(first.coefficient) for each in monomials)
    number = abs(first.coefficient) if is_even else Fraction(1)
    number *= -1 if all(each.coefficient < 0 for each in monomials) else 1
    inside = [
        Monomial(
            each.coefficient / number,
            tuple((Counter(each.scalars) - scalars).elements()),
            each.chain[len(before) : len(each.chain) - len(after)],
            each.indices,
        )
        for each in monomials
    ]
    inside.sort(key=lambda each: each.coefficient < 0)
    bracket = total(inside, (before[-1].shape[1] if before else shape[0], after[0].shape[0] if after else shape[1]))
    return t.mul(Monomial(number, tuple(scalars.elements())).term(), *before, bracket, *after)


def _with_members(chain: Chain) -> Chain:
    """With each member of a family as one letter."""
    for at, (left, right) in enumerate(pairwise(chain)):
        if (is_family(left) and right.op == "basis") or (
            is_family(t.transpose(right)) and t.transpose(left).op == "basis"
        ):
            member = (
                t.mul(left, right) if is_family(left) else t.transpose(t.mul(t.transpose(right), t.transpose(left)))
            )
            return (*chain[:at], member, *_with_members(chain[at + 2 :]))
    return chain


def common_start(chains: Sequence[Chain], monomials: Sequence[Monomial]) -> Chain:
    """The letters that the chains all start with, short of any that a sum runs over or that is a family."""
    bound = {index for each in monomials for index in each.indices}
    columns = zip(*chains, strict=False)
    shared = takewhile(lambda letters: len(set(letters)) == 1 and bound.isdisjoint(letters[0].indices), columns)
    return tuple(
        takewhile(
            lambda letter: not (is_family(letter) or is_family(t.transpose(letter))), (each[0] for each in shared)
        )
    )
