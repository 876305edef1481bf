"""What eliminating an intercept leaves: means, which get their names, and brackets of centred data."""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.algebra import terms as t
from derive.algebra.calculus import degree
from derive.algebra.printing import is_family
from derive.algebra.sizes import Shape
from derive.algebra.terms import Term
from derive.solve.draft import Draft
from derive.solve.monomials import Monomial, collected, flipped, letters_of, multiplied_out, total
from derive.solve.naming import split_family, symbols


def _names(unknowns: Sequence[Term]) -> frozenset[str]:
    return frozenset().union(*(each.symbols for each in unknowns))


def with_means(draft: Draft, value: Term, unknowns: Sequence[Term]) -> Term:
    """The value, with a bar for each mean of data in it. It is left alone unless it is made of means."""
    moving = _names(unknowns)
    parts = [_as_mean(each, moving) for each in collected(multiplied_out(value, value.symbols), value.shape)]
    found = [part for part in parts if part]
    if len(found) < len(parts):
        return value
    bars: dict[Term, Term] = {}
    for _, mean, _ in found:
        if mean not in bars:
            letter = split_family(symbols(mean)[0].name)[0]
            bar = t.symbol(draft.fresh(rf"\bar{{{_small(letter, mean)}}}", "m", "c"), mean.shape)
            bars[mean] = draft.define("Name the mean", bar, mean)
    monomials = [rest.times(multiplied_out(_applied(factor, bars[mean]))[0]) for rest, mean, factor in found]
    return total(sorted(monomials, key=lambda each: each.coefficient < 0), value.shape)


def _small(letter: str, mean: Term) -> str:
    """The mean of the rows of X is an x, and that of a bold y is not bold."""
    found = re.fullmatch(r"(\\\w+\{)?([A-Za-z])\}?", letter)
    if found is None:
        return letter
    return f"{found[1]}{found[2].lower()}}}" if found[1] and not mean.is_scalar else found[2].lower()


def _applied(factor: Term, bar: Term) -> Term:
    return t.mul(t.transpose(bar), t.transpose(factor)) if factor.is_row and bar.is_column else t.mul(factor, bar)


def _as_mean(monomial: Monomial, moving: frozenset[str]) -> tuple[Monomial, Term, Term] | None:
    """Of c (1/n) sum_i M x_i: the rest c, the mean of the x_i, and the unknown M that acts on it."""
    count = next((each for each in monomial.scalars if each.op == "inverse" and each.args[0].op == "size"), None)
    parts = [*((each, letters_of(each)) for each in monomial.scalars), (None, monomial.chain)]
    data = [
        (scalar, letters)
        for scalar, letters in parts
        if any(each.op != "inverse" and each.symbols - moving for each in letters)
    ]
    if count is None or len(data) != 1 or len(monomial.indices) > 1:
        return None
    scalar, letters = data[0]
    if scalar and (letters[-1].symbols & moving or not any(letters[-1].op == kind for kind in ("ones", "basis"))):
        letters = flipped(letters)
    acting = [each for each in letters if each.symbols & moving]
    own = letters[len(acting) :]
    size = monomial.indices[0].size if monomial.indices else own[-1].shape[0] if own and own[-1].op == "ones" else None
    if size != count.args[0].data or len(own) != 2 or own[0].symbols & moving:
        return None
    inner = t.mul(*(flipped(own) if t.mul(*own).is_scalar and not is_family(own[0]) else own))
    scalars = list(monomial.scalars)
    for each in filter(None, (count, scalar)):
        scalars.remove(each)
    rest = Monomial(monomial.coefficient, tuple(scalars), monomial.chain if scalar else ())
    return rest, t.mul(count, t.summed_over(monomial.indices, inner)), t.mul(t.UNIT, *acting)


def regrouped(draft: Draft, objective: Term, unknowns: Sequence[Term]) -> Term:
    """With each bracket that is linear in the unknowns written as a constant and one multiple of each."""
    done: dict[Term, Term] = {}

    def change(part: Term) -> Term | None:
        if part.op != "add" or part is objective or part.symbols.isdisjoint(_names(unknowns)):
            return None
        if part not in done:
            done[part] = _by_unknown(draft, part, unknowns) or part
        return done[part]

    return t.rewritten(objective, change)


def _by_unknown(draft: Draft, bracket: Term, unknowns: Sequence[Term]) -> Term | None:
    if degree(bracket, _names(unknowns)) > 1:
        return None
    rest = sorted(collected(multiplied_out(bracket, _names(unknowns)), bracket.shape), key=_complexity)
    groups = []
    for unknown in unknowns:
        moving = [each for each in rest if unknown.symbols <= each.term(bracket.shape).symbols]
        factors = [side for each in moving if (side := _without(each, unknown))]
        if len(factors) < len(moving) or len({is_before for _, is_before in factors}) > 1:
            return None
        rest = [each for each in rest if each not in moving]
        groups += [(unknown, [each for each, _ in factors], factors[0][1])] if factors else []
    parts = []
    for unknown, monomials, is_before in groups:
        shape = (bracket.shape[0], unknown.shape[0]) if is_before else (unknown.shape[1], bracket.shape[1])
        way, factor = _signed(draft, monomials, bracket.shape if unknown.is_scalar else shape)
        parts.append((way, t.mul(factor, unknown) if is_before and not unknown.is_scalar else t.mul(unknown, factor)))
    parts += [_signed(draft, rest, bracket.shape)] if rest else []
    return t.add(*(part if way > 0 else t.neg(part) for way, part in sorted(parts, key=lambda each: -each[0])))


def _signed(draft: Draft, monomials: Sequence[Monomial], shape: Shape) -> tuple[int, Term]:
    """The sign of the first term, and the sum without that sign."""
    way = 1 if monomials[0].coefficient > 0 else -1
    return way, _named(draft, [each.scaled(way) for each in monomials], shape)


def _complexity(monomial: Monomial) -> tuple[bool, int]:
    """The data come first, and then what is taken off them."""
    parts = monomial.scalars + monomial.chain
    return any(name.startswith(r"\bar") for part in parts for name in part.symbols), len(parts)


def _without(monomial: Monomial, unknown: Term) -> tuple[Monomial, bool] | None:
    """The factor of the unknown, and whether it stands before it."""
    if unknown in monomial.scalars:
        return monomial.without(monomial.scalars.index(unknown)), True
    if monomial.chain[:1] == (unknown,) and len(monomial.chain) > 1:
        return replace(monomial, chain=monomial.chain[1:]), False
    if monomial.chain[-1:] == (unknown,):
        return replace(monomial, chain=monomial.chain[:-1]), True
    for at, scalar in enumerate(monomial.scalars):
        for letters in (letters_of(scalar), flipped(letters_of(scalar))):
            if letters[-1] == unknown and scalar.op == "mul":
                return replace(monomial.without(at), chain=monomial.chain + letters[:-1]), True
    return None


def _named(draft: Draft, monomials: Sequence[Monomial], shape: Shape) -> Term:
    """The sum. One that is a whole array gets a tilde, and a row is written as a transposed column."""
    value = total(monomials, shape)
    if value.is_row:
        return t.transpose(total((replace(each, chain=flipped(each.chain)) for each in monomials), shape[::-1]))
    if value.op != "add" or value.indices or value.is_scalar:
        return value
    name = draft.fresh(rf"\tilde{{{symbols(value)[0].name}}}", *("ZUC" if value.is_matrix else "zuc"))
    return draft.define("Name what is left of the data", t.symbol(name, shape), value)
