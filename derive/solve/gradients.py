"""Gradients and Hessians that keep the functions that the author wrote.

The rules of differentiation are those of `derive.algebra.calculus`, which gives the change in the objective along a
direction. That is linear in the direction, and is transposed here, from the outside in, to leave the gradient.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from graphlib import TopologicalSorter

from derive.algebra import terms as t
from derive.algebra.calculus import along
from derive.algebra.terms import Term
from derive.errors import InputError
from derive.solve.monomials import Chain, Monomial, collected, flipped, summands, total
from derive.solve.quadratic import linear_form, system_of

Tidy = Callable[[Term], Term]


def _direction(variable: Term) -> Term:
    return t.symbol("direction#", variable.shape)


def _shares(objective: Term, variable: Term, tidy: Tidy) -> list[Monomial]:
    """A term for each place where the variable stands."""
    direction = _direction(variable)
    change = along(objective, variable.name, direction)

    def moves(term: Term) -> bool:
        return direction.name in term.symbols

    graph = {term: [arg for arg in term.args if moves(arg)] for term in t.subterms(change) if moves(term)}
    found: dict[Term, list[Term]] = {change: [t.UNIT]}
    for term in reversed(list(TopologicalSorter(graph).static_order())):
        if term == direction or term not in found:
            continue
        outer = tidy(_without_identities(t.add(*found[term])))
        for arg, share in _transposed(term, outer, moves) if outer.op != "zero" else ():
            found.setdefault(arg, []).insert(0, _summed_down(share, term, arg))
    parts = found.get(direction, [])
    is_entrywise = any(part.op == "hadamard" for part in parts)
    return summands(t.add(t.zero(variable.shape), *map(tidy, [t.add(*parts)] if is_entrywise else parts)))


def gradient(objective: Term, variable: Term, tidy: Tidy = lambda term: term) -> Term:
    """The gradient of a scalar. `tidy` is applied to the derivative by each inner expression, as the chain goes."""
    return total(collected(_shares(objective, variable, tidy), variable.shape), variable.shape)


def hessian(slope: Term, variable: Term) -> Term | None:
    """From the gradient by a scalar or a vector. None if it is no sum of matrix products."""
    direction = _direction(variable)
    linear = linear_form(along(slope, variable.name, direction), direction)
    system = system_of(linear.in_chains(), as_matrix=True) if linear and linear.moving else None
    return system.left if system and not system.is_stacked and system.right == t.UNIT else None


def _without_identities(term: Term) -> Term:
    """The share of a trace brings one in."""
    return total(summands(term), term.shape) if any(part.op == "eye" for part in t.subterms(term)) else term


def _summed_down(share: Term, whole: Term, part: Term) -> Term:
    """A part that lacks an index takes its share from every value of that index."""
    inner = whole.indices | ({whole.index} if whole.op == "sum" else set())
    for index in sorted(inner - part.indices):
        share = total((monomial.summed(index) for monomial in summands(share)), share.shape)
    return share


def _flip(term: Term) -> Term:
    """The transpose, taken inside every product and bracket."""

    def turned(chain: Chain) -> Chain:
        return tuple(map(inside, reversed(chain)))

    def inside(letter: Term) -> Term:
        is_opened = letter.op in ("add", "sum") and not letter.is_column
        return _flip(letter) if is_opened else flipped((letter,))[0]

    if term.op == "add" and term.is_column:
        return t.transpose(term)
    return total((replace(each, chain=turned(each.chain)) for each in summands(term)), (term.shape[1], term.shape[0]))


def _transposed(term: Term, outer: Term, moves: Callable[[Term], bool]) -> Iterator[tuple[Term, Term]]:
    """The share of each argument that holds the direction, given `outer`, the share of the term."""
    args = term.args
    match term.op:
        case "add" | "sum":
            yield from ((arg, outer) for arg in reversed(args) if moves(arg))
        case "mul" | "hadamard":
            arg, other = args if moves(args[0]) else args[::-1]
            if term.op == "hadamard":
                yield arg, t.hadamard(outer, other)
            elif arg.is_scalar or other.is_scalar:
                yield arg, t.inner(other, outer) if not other.is_scalar else t.mul(other, outer)
            else:
                yield arg, t.mul(outer, _flip(other)) if moves(args[0]) else t.mul(_flip(other), outer)
        case "transpose":
            yield args[0], _flip(outer)
        case "trace":
            yield args[0], t.mul(outer, t.eye(args[0].shape[0]))
        case _:
            raise InputError("no rule is known here for a gradient through blocks, vec or a Kronecker product")
