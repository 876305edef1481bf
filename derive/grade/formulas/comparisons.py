"""Questions about terms: whether two are equal, which the judge answers, and how one is written."""

from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from math import prod

from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.printing import BOUND
from derive.algebra.terms import Term
from derive.judge.decide import Proved, Sampled, decide


@lru_cache(maxsize=2048)  # the same few comparisons come up in most submissions
def holds(claim: Claim) -> bool:
    """Whether the judge proves the claim, or finds it true in every trial."""
    return _is_well_formed(claim) and isinstance(decide(claim), Proved | Sampled)


def _is_well_formed(claim: Claim) -> bool:
    """Whether the sides have one shape, and so has each name. Terms from different lines may disagree on that."""
    shapes = {(part.name, part.shape) for part in t.subterms(*claim.terms) if part.op == "symbol"}
    free = frozenset().union(*(term.symbols for term in claim.terms))
    return claim.left.shape == claim.right.shape and sum(name in free for name, _ in shapes) == len(free)


def free_symbols(*terms: Term) -> dict[str, Term]:
    free = frozenset().union(*(term.symbols for term in terms))
    return {part.name: part for part in t.subterms(*terms) if part.op == "symbol" and part.name in free}


def slope(scalar: Term, variable: Term) -> Term:
    """The gradient of `scalar` by the symbol `variable`, at that symbol. It is not worked out."""
    name = variable.name
    bound = t.symbol(f"{name}{BOUND}goal", variable.shape)
    return t.gradient(t.substituted(scalar, {name: bound}), bound, variable)


def shaped_like(term: Term, model: Term) -> Term | None:
    """The term as an array of the model's shape: itself, its transpose, or the vector of which it is one entry."""
    if len(term.indices) == 1 and term.is_scalar and model.is_column:
        (index,) = term.indices
        return t.summed(index, t.mul(term, t.basis(index))) if index.size == model.shape[0] else None
    return next((each for each in (term, t.transpose(term)) if each.shape == model.shape and not term.indices), None)


def skeleton(term: Term) -> Hashable:
    """The same for terms that are written alike, but for brackets, the order of a sum, and the names of indices."""
    if term.op in ("add", "mul"):
        parts = [skeleton(part) for part in _flattened(term)]
        return term.op, tuple(sorted(parts, key=repr) if term.op == "add" else parts)
    label = term.name.partition(BOUND)[0] if term.op == "symbol" else None if term.op in ("sum", "basis") else term.data
    return term.op, label, tuple(map(skeleton, term.args))


def _flattened(term: Term) -> Iterator[Term]:
    for arg in term.args:
        yield from _flattened(arg) if arg.op == term.op else (arg,)


def summands(term: Term) -> list[Term]:
    """The terms of a sum, also of one that is multiplied by a number."""
    if term.op == "add":
        return [part for arg in term.args for part in summands(arg)]
    if term.op == "mul" and term.args[0].is_scalar and not term.args[0].symbols:
        return [t.mul(term.args[0], part) for part in summands(term.args[1])]
    return [term]


def length(term: Term) -> int:
    """How many terms there are once the brackets are multiplied out, and before any cancel."""
    if term.op == "add":
        return sum(map(length, term.args))
    return prod(map(length, term.args)) if term.op in ("mul", "hadamard", "transpose", "sum") else 1


def formal(terms: Iterable[Term]) -> list[Term]:
    """With each inverse an unrelated matrix and every fact forgotten, so that only rearranging keeps terms equal."""
    inverses: dict[Hashable, Term] = {}

    def change(term: Term) -> Term | None:
        if term.op in ("inverse", "pinv") and not term.is_scalar and not term.indices:
            return inverses.setdefault(skeleton(term), t.symbol(f"inverse {len(inverses)}", term.shape))
        return t.symbol(term.name, term.shape, args=term.args) if term.op == "symbol" else None

    return [t.rewritten(term, change) for term in terms]
