"""Whether a claim holds for every size. Failing to prove it says nothing."""

from collections.abc import Iterator

from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.terms import Term
from derive.budget import PROOF_WORK, Budget, Exhausted
from derive.judge.proof.alphabet import Poly, Unsupported
from derive.judge.proof.inverses import PENROSE
from derive.judge.proof.matrices import PREMISE
from derive.judge.proof.normal import Normaliser
from derive.judge.proof.squares import has_sign

_COMPLETION_ROUNDS = 4


def prove(claim: Claim) -> tuple[str, ...] | None:
    """The rules that a proof used, or None. The claim has no derivatives left in it."""
    if claim.relation == "=" and claim.left == claim.right:
        return ("expansion",)
    everything = list(t.subterms(*claim.terms))
    invertible = {term.args[0] for term in everything if term.op == "inverse"}
    is_continuous = not claim.premises and all(term.op != "pinv" for term in everything)
    for rules, goals in _routes(claim):
        ring = Normaliser(Budget(PROOF_WORK))
        ring.is_continuous, ring.invertible = is_continuous, invertible
        try:
            if all(_follows(ring, goal, claim) for goal in goals):
                return tuple(dict.fromkeys(("expansion", *rules, *ring.used)))
        except (Exhausted, Unsupported, RecursionError):
            continue
    return None


def _routes(claim: Claim) -> Iterator[tuple[tuple[str, ...], list[Term]]]:
    """Ways to the claim: the rules that each rests on, and the terms to be shown zero, or to have a sign."""
    left, right = claim.left, claim.right
    if claim.relation == "parallel":
        outer = t.mul(left, t.transpose(right)) if left.is_column else t.mul(t.transpose(left), right)
        if not left.is_matrix:
            yield (), [t.sub(outer, t.transpose(outer))]
        return
    if claim.relation != "=":
        if left.is_scalar:
            yield (), [t.sub(right, left)]
        return
    both_ways = ((left, right), (right, left))
    for side, other in both_ways:  # to show that B is the inverse of A, multiplying out is easier than rewriting
        if side.op == "inverse" and other.op != "inverse" and not side.is_scalar:
            yield (), [t.sub(t.mul(side.args[0], other), t.eye(side.shape[0]))]
    yield (), [t.sub(left, right)]
    for side, other in both_ways:
        if side.op == "pinv":
            yield (PENROSE,), _penrose_conditions(side.args[0], other)
        elif claim.premises and (peeled := _without_leading_inverse(side)):
            yield (), [t.sub(t.mul(peeled[0], other), peeled[1])]


def _penrose_conditions(matrix: Term, candidate: Term) -> list[Term]:
    """Only the pseudo-inverse meets all four."""
    conditions = []
    for one, other in ((matrix, candidate), (candidate, matrix)):
        projector = t.mul(one, other)
        conditions += [t.sub(t.mul(projector, one), one), t.sub(projector, t.transpose(projector))]
    return conditions


def _without_leading_inverse(term: Term) -> tuple[Term, Term] | None:
    """A and B, of a product A^-1 B."""
    if term.is_scalar or term.op not in ("inverse", "mul"):
        return None
    if term.op == "inverse":
        return term.args[0], t.eye(term.shape[0])
    first, second = term.args
    peeled = _without_leading_inverse(second if first.is_scalar else first)
    if peeled is None:
        return None
    return peeled[0], t.mul(first, peeled[1]) if first.is_scalar else t.mul(peeled[1], second)


def _follows(ring: Normaliser, goal: Term, claim: Claim) -> bool:
    is_inequality = claim.relation in ("<", "<=")

    def settled(poly: Poly) -> bool:
        return has_sign(ring, poly, strict=claim.relation == "<") if is_inequality else not ring.cleared(poly)[0]

    difference = ring.normal(goal)
    if settled(difference):
        return True
    if claim.premises:
        zeros = _premises_as_zeros(ring, claim)
        if not is_inequality and any(ring.is_multiple(difference, zero) for zero in _with_transposes(ring, zeros)):
            ring.used[PREMISE] = None
            return True
        for zero in zeros:
            ring.assume(ring.rebuilt(zero))
    for _ in range(_COMPLETION_ROUNDS):
        difference = ring.rebuilt(difference)
        if settled(difference):
            return True
        if not is_inequality:
            difference = ring.cleared_of_denominators(difference)
        if not ring.complete():
            break
    ring.splits_sums, ring.cache = True, {}
    return settled(ring.rebuilt(difference))


def _with_transposes(ring: Normaliser, polys: list[Poly]) -> Iterator[Poly]:
    yield from polys
    yield from map(ring.transpose, polys)


def _premises_as_zeros(ring: Normaliser, claim: Claim) -> list[Poly]:
    """The ring also learns the inverses by which one may cancel."""
    for term in t.subterms(*claim.terms):
        facts = term.facts if term.op == "symbol" else frozenset()
        if term.is_scalar and term.op == "inverse":
            ring.normal(term)
        elif term.is_matrix and "invertible" in facts:
            ring.normal(t.inverse(term))
        elif term.is_matrix and facts & {"full column rank", "full row rank"}:
            ring.normal(t.pinv(term))
    zeros = []
    for premise in claim.premises:
        zero = t.sub(*premise)
        if zero.is_scalar and len(zero.indices) == 1:  # it holds for every index, so the vector of them is zero
            (index,) = zero.indices
            zeros.append(t.summed(index, t.mul(zero, t.basis(index))))
        zeros.append(zero)
    return list(map(ring.normal, zeros))
