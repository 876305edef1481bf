"""A quadratic objective: its expansion, and the linear equation that a zero gradient is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from derive.algebra import terms as t
from derive.algebra.calculus import degree
from derive.algebra.printing import is_family, term_latex
from derive.algebra.sizes import SCALAR
from derive.algebra.terms import Term
from derive.judge.proof.readback import expanded
from derive.solve.monomials import (
    Chain,
    Monomial,
    collected,
    common_start,
    flipped,
    letters_of,
    multiplied_out,
    occurrences,
    reciprocal,
    total,
)


def expansion(objective: Term, variable: Term) -> list[Monomial] | None:
    """The objective multiplied out, or None unless it is at most quadratic in the variable."""
    term = objective if is_polynomial(objective, variable) else expanded(objective)  # a log may undo an exp
    return multiplied_out(term, variable.symbols) if term and is_polynomial(term, variable) else None


def is_polynomial(term: Term, variable: Term) -> bool:
    """Of degree two at most, and built from ordinary products alone."""
    if degree(term, variable.symbols) > 2:
        return False
    return all(_is_plain(monomial, variable) for monomial in multiplied_out(term, variable.symbols))


def _is_plain(monomial: Monomial, variable: Term) -> bool:
    letters = tuple(letters_of(monomial.scalars[position])[at] for position, at in occurrences(monomial, variable))
    letters = (*letters, *(letter for letter in monomial.chain if letter.symbols & variable.symbols))
    return all(letter in (variable, t.transpose(variable)) for letter in letters)


def order(monomial: Monomial, variable: Term) -> int:
    return len(list(occurrences(monomial, variable)))


def merged(monomials: Sequence[Monomial], variable: Term) -> list[Monomial]:
    """Like terms collected, in rising order. An inner product starts with the variable where it can."""

    def turned(scalar: Term) -> Term:
        letters = letters_of(scalar)
        is_entry = letters[0].indices and len(letters) <= 3
        if len(letters) == 1 or letters[-1] != variable or letters[0] == t.transpose(variable) or is_entry:
            return scalar
        return t.trace(t.mul(*flipped(letters)))

    oriented = [replace(monomial, scalars=tuple(map(turned, monomial.scalars))) for monomial in monomials]
    return sorted(collected(oriented), key=lambda monomial: order(monomial, variable))


def without_sums(monomials: Sequence[Monomial], variable: Term, stacks: dict[str, Term]) -> list[Monomial]:
    """Sums as matrix products. Families give way to their `stacks` only if every sum then goes."""

    def contracted(monomial: Monomial, values: dict[str, Term]) -> list[Monomial]:
        term = t.substituted(monomial.term(), values)
        short = expanded(term) if _has_sum(term) and not any(map(is_family, t.subterms(term))) else None
        return multiplied_out(short, variable.symbols) if short and not _has_sum(short) else [monomial]

    stacked = [part for monomial in monomials for part in contracted(monomial, stacks)]
    if any(monomial.indices for monomial in stacked):
        stacked = [part for monomial in monomials for part in contracted(monomial, {})]
    return merged(stacked, variable)


def _has_sum(term: Term) -> bool:
    return any(part.op == "sum" for part in t.subterms(term))


@dataclass(frozen=True)
class Linear:
    """`moving + constant`, where each of `moving` is linear in the variable."""

    variable: Term
    moving: list[Monomial]
    constant: list[Monomial]

    @property
    def term(self) -> Term:
        every = self.moving + self.constant
        is_concave = all(monomial.coefficient < 0 for monomial in self.moving)
        return total(self.constant + self.moving if is_concave else every, self.variable.shape)

    def in_chains(self) -> "Linear":
        return replace(self, moving=[_in_one_chain(each, self.variable) for each in self.moving])


def linear_form(term: Term, variable: Term) -> Linear | None:
    """The term multiplied out, or None unless it is at most linear in the variable."""
    if degree(term, variable.symbols) > 1:
        return None
    return split(multiplied_out(term, variable.symbols), variable)


def split(monomials: Sequence[Monomial], variable: Term) -> Linear | None:
    if not all(_is_plain(monomial, variable) for monomial in monomials):
        return None
    parts: tuple[list[Monomial], list[Monomial]] = [], []
    for monomial in collected(monomials, variable.shape):
        parts[all(each.symbols.isdisjoint(variable.symbols) for each in monomial.scalars + monomial.chain)].append(
            monomial
        )
    return Linear(variable, *parts)


def _in_one_chain(slope: Monomial, variable: Term) -> Monomial:
    """(x^T w) x as x x^T w, which shows the matrix that acts on w."""
    position = next((position for position, _ in occurrences(slope, variable)), None)
    after = next((at for at, letter in enumerate(slope.chain, 1) if letter.is_column), None)
    if position is None or after is None or slope.scalars[position].op != "mul":
        return slope
    letters = letters_of(slope.scalars[position])
    letters = letters if variable in letters else flipped(letters)
    return replace(slope.without(position), chain=slope.chain[:after] + letters + slope.chain[after:])


@dataclass(frozen=True)
class System:
    """`left unknown right = target`. The unknown is the variable, or its columns stacked."""

    left: Term
    right: Term
    target: Term
    is_stacked: bool = False

    def unknown(self, variable: Term) -> Term:
        return t.vec(variable) if self.is_stacked else variable

    def applied(self, variable: Term) -> Term:
        left, right = (t.UNIT if side.op == "eye" else side for side in (self.left, self.right))
        return t.mul(left, self.unknown(variable), right)

    @property
    def inverted(self) -> list[Term]:
        """What must have an inverse."""
        return [side for side in (self.left, self.right) if side.symbols or side.op not in ("eye", "number")]

    @property
    def solution(self) -> Term:
        left, right = (t.UNIT if side.op == "eye" else _inverse(side) for side in (self.left, self.right))
        plain = t.mul(left, self.target, right)
        short = None if any(side.op == "add" for side in self.inverted) else expanded(plain)
        is_simpler = short and not _has_sum(plain) and 3 * len(term_latex(short)) < 2 * len(term_latex(plain))
        return short if short and is_simpler else plain


def _inverse(side: Term) -> Term:
    """A scalar factor stays outside the inverse of a matrix, where it can cancel or be solved for."""
    if side.op == "mul" and not side.is_scalar and side.args[0].is_scalar and side.args[0].symbols:
        return t.mul(reciprocal(side.args[0]), _inverse(side.args[1]))
    return t.inverse(side)


def reduced(linear: Linear) -> tuple[Linear, list[Term]]:
    """Divided by the denominators of its first term, by a number that leaves no fraction, and by what all terms share.

    With those divisors that could be zero or singular.
    """
    first, every = linear.moving[0], linear.moving + linear.constant
    shared = Counter(
        scalar for scalar in first.scalars if not scalar.indices and scalar.symbols.isdisjoint(linear.variable.symbols)
    )
    denominators = [scalar for scalar in shared.elements() if scalar.op == "inverse"]
    for monomial in every:
        shared &= Counter(monomial.scalars)
    common = [
        scalar for scalar in shared.elements() if scalar.op != "inverse" and (linear.constant or scalar.op == "size")
    ]
    is_even = all((each.coefficient / first.coefficient).denominator == 1 for each in linear.constant)
    number = (
        1 / first.coefficient
        if is_even or (len(linear.moving) == 1 and first.chain)
        else Fraction(1 if first.coefficient > 0 else -1)
    )
    factor = Monomial(number, tuple(map(reciprocal, denominators + common)))
    linear = Linear(
        linear.variable, *([factor.times(each) for each in part] for part in (linear.moving, linear.constant))
    ).in_chains()
    start = _square_start(linear)
    parts = (
        [replace(each, chain=each.chain[len(start) :]) for each in part] for part in (linear.moving, linear.constant)
    )
    return Linear(linear.variable, *parts), [*common, *([t.mul(*start)] if start else [])]


def _square_start(linear: Linear) -> Chain:
    """The longest square product that every term starts with, as K is in the gradient of kernel ridge."""
    every = linear.moving + linear.constant
    start = common_start([each.chain[:-1] for each in every], every) if linear.constant else ()
    ends = [at for at, letter in enumerate(start, 1) if letter.is_matrix and letter.shape[1] == start[0].shape[0]]
    start = start[: max(ends, default=0)]
    return () if any(letter.symbols & linear.variable.symbols or not letter.is_matrix for letter in start) else start


def _around(monomial: Monomial, variable: Term) -> tuple[Monomial, Chain] | None:
    """L and R of L W R; None if the variable stands transposed, or under a trace."""
    if variable in monomial.scalars:
        return monomial.without(monomial.scalars.index(variable)), ()
    if variable not in monomial.chain:
        return None
    at = monomial.chain.index(variable)
    return replace(monomial, chain=monomial.chain[:at]), monomial.chain[at + 1 :]


def system_of(gradient: Linear, *, as_matrix: bool = False) -> System | None:
    """With `as_matrix`, a multiple of the identity is not shortened to a scalar."""
    variable = gradient.variable
    pairs = [pair for monomial in gradient.moving if (pair := _around(monomial, variable))]
    if len(pairs) < len(gradient.moving):
        return None
    down, across = ((size, size) for size in variable.shape)
    constant = sorted(gradient.constant, key=lambda each: each.coefficient > 0)
    target = total((monomial.scaled(-1) for monomial in constant), variable.shape)
    lefts, rights = [left for left, _ in pairs], [right for _, right in pairs]

    def common(chains: list[Chain]) -> Term | None:
        is_common = len(set(chains)) == 1 and not any(letter.indices for letter in chains[0])
        return t.mul(t.UNIT, *chains[0]) if is_common else None

    if right := common(rights):
        is_scalar = not as_matrix and not any(left.chain for left in lefts)
        shape = SCALAR if is_scalar else down
        return System(total(collected(lefts, shape), shape), right, target)
    if left := common([left.chain for left in lefts]):
        return System(left, total((replace(each, chain=right) for each, right in pairs), across), target)
    blocks = [
        replace(
            each, chain=(t.kron(Monomial(chain=flipped(right)).term(across), Monomial(chain=each.chain).term(down)),)
        )
        for each, right in pairs
    ]
    return System(total(blocks, blocks[0].chain[0].shape), t.UNIT, t.vec(target), is_stacked=True)
