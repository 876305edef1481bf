"""Rewrites an objective before it is differentiated: logarithms are split, and sums of entries become products."""

from functools import reduce

from derive.algebra import terms as t
from derive.algebra.printing import is_family
from derive.algebra.sizes import ONE
from derive.algebra.terms import Index, Term
from derive.solve.monomials import Chain, Monomial, collected, flipped, letters_of, multiplied_out, summands, total


def _is_positive(term: Term) -> bool:
    """By its form alone, wherever it has a value."""
    if term.op == "power":
        return term.args[1].op != "number" or term.args[1].value.denominator > 1
    if term.op in ("mul", "inverse", "sum", "transpose", "prod"):
        return all(map(_is_positive, term.args))
    return (
        term.op in ("ones", "pi", "size")
        or term.function == "exp"
        or term.function == "gamma"
        or (term.op == "number" and term.value > 0)
    )


def _factors(term: Term) -> list[Term]:
    if term.op == "mul" and any(arg.is_scalar for arg in term.args):
        return [factor for arg in term.args for factor in _factors(arg)]
    return [term]


def is_likelihood(objective: Term, moving: frozenset[str]) -> bool:
    """Whether it is a product of which the logarithm is simpler."""
    parts = [part for part in _factors(objective) if part.symbols & moving]
    has_exponent = any(part.function == "exp" or (part.op == "power" and part.args[1].op != "number") for part in parts)
    return any(part.op == "prod" for part in parts) or (has_exponent and len(parts) > 1)


def logarithm(term: Term) -> Term:
    """Split as far as its positive factors allow."""
    if term.function == "exp":
        return total(summands(term.args[0]), term.shape)
    if term.op == "prod":
        return t.summed(term.index, logarithm(term.args[0]))
    if term.op == "inverse" and term.is_scalar:
        return t.neg(logarithm(term.args[0]))
    if term.op == "power" and (_is_positive(term) or _is_positive(term.args[0])):
        return t.mul(term.args[1], logarithm(term.args[0]))
    factors = _factors(term)
    apart = [each for each in factors if _is_positive(each) or each.op == "prod"]
    if len(factors) < 2 or not any(each.symbols for each in apart):
        return t.apply("log", term) if term != t.UNIT else t.number(0)
    rest = t.mul(t.UNIT, *(each for each in factors if each not in apart))
    logs = [logarithm(each) for each in (rest, *apart)]
    return t.add(*(t.mul(each, t.ones(term.shape)) if each.is_scalar else each for each in logs))


def with_logs_split(objective: Term, moving: frozenset[str]) -> Term:
    def change(part: Term) -> Term | None:
        return (
            logarithm(t.rewritten(part.args[0], change)) if part.function == "log" and part.symbols & moving else None
        )

    split = t.rewritten(objective, change)
    return objective if split == objective else opened(split, moving)


def opened(term: Term, moving: frozenset[str]) -> Term:
    """With sums and brackets opened, but no square."""
    squares = {
        part: t.symbol(f"square#{at}", part.shape, args=[part])
        for at, part in enumerate(t.subterms(term))
        if _is_square(part)
    }
    back = {symbol: part for part, symbol in squares.items()}
    return t.rewritten(total(collected(multiplied_out(t.rewritten(term, squares.get), moving))), back.get)


def _is_square(term: Term) -> bool:
    if term.op == "power":
        return term.args[1] == t.number(2) and term.args[0].op == "add"
    return (
        term.op == "mul"
        and term.is_scalar
        and sum(t.transpose(each).op == "add" or each.op == "add" for each in t.factors(term)) > 1
    )


def with_sigmoids(objective: Term) -> Term:
    """1 / (1 + e^{-u}) as the sigmoid, and log(1 + e^u) as the function whose slope that is."""

    def exponent(term: Term) -> Term | None:
        ones = [arg for arg in term.args if arg == t.UNIT or arg.op == "ones"]
        powers = [arg.args[0] for arg in term.args if arg.function == "exp"]
        return powers[0] if term.op == "add" and len(term.args) == 2 and ones and powers else None

    def change(part: Term) -> Term | None:
        is_reciprocal = (part.op == "inverse" and part.is_scalar) or part.function == "reciprocal"
        if (is_reciprocal or part.function == "log") and (inner := exponent(part.args[0])):
            negated = total(multiplied_out(t.neg(inner)), inner.shape)
            return t.apply("sigmoid", negated) if is_reciprocal else t.apply("softplus", inner)
        return None

    return t.rewritten(objective, change)


def with_vectors(objective: Term, moving: frozenset[str]) -> Term:
    r"""A sum over the entries of a variable as an inner product: `\sum_k n_k \log p_k` is `n^T \log p`."""

    def change(part: Term) -> Term | None:
        if part.op != "sum" or not part.is_scalar:
            return None
        body = t.rewritten(part.args[0], change)
        column = _entries(body, part.index) if part.symbols & moving else None
        if column is None:
            return t.summed(part.index, body)
        return t.inner(*column.args) if column.op == "hadamard" else t.inner(t.ones(column.shape), column)

    return t.rewritten(objective, change)


def _entries(body: Term, index: Index) -> Term | None:
    """The vector whose entry at the index is the body, if the body is made of entries of vectors."""
    if index not in body.indices:
        return body
    letters = letters_of(body) if body.op == "mul" and not body.args[0].is_scalar else ()
    letters = (
        tuple(part for letter in letters for part in multiplied_out(letter)[0].chain) if _is_plain(letters) else letters
    )
    letters = flipped(letters) if letters[-1:] == (t.basis(index),) else letters
    if letters[:1] == (t.transpose(t.basis(index)),):
        column = t.mul(*letters[1:])
        return None if index in column.indices or any(map(is_family, t.subterms(column))) else column
    parts = [_entries(arg, index) for arg in body.args] if all(arg.is_scalar for arg in body.args) else [None]
    found = [part for part in parts if part]
    if len(found) < len(parts):
        return None
    match body.op:
        case "mul":
            return t.hadamard(*found)
        case "add":
            return t.add(*(t.mul(part, t.ones((index.size, ONE))) if part.is_scalar else part for part in found))
        case "map" | "inverse":
            return t.apply(body.function or "reciprocal", found[0])
        case "power" if found[1] in (t.number(2), t.number(3)):
            return reduce(t.hadamard, [found[0]] * int(found[1].value))
        case _:
            return None


def _is_plain(letters: Chain) -> bool:
    """Whether each letter multiplies out to a bare product."""
    parts = [multiplied_out(letter) for letter in letters]
    return all(len(each) == 1 and each[0] == Monomial(chain=each[0].chain) for each in parts)


def with_sums_of_one(objective: Term, names: frozenset[str]) -> Term:
    """Without the sum of the entries of those vectors, or members of those families, that add up to 1."""

    def change(part: Term) -> Term | None:
        if part.op == "sum" and (column := _entries(part.args[0], part.index) if part.is_scalar else None):
            return change(t.inner(t.ones(column.shape), column))
        if part.op != "mul" or not part.is_scalar or part.args[0].is_scalar:
            return None
        letters = [each.args[0] if each.op == "transpose" else each for each in t.factors(part)]
        others = [each for each in letters if each.op not in ("ones", "basis")]
        is_total = len(others) == 1 and others[0].op == "symbol" and others[0].name in names
        is_down = (
            any(each.op == "ones" and each.shape[0] == others[0].shape[0] for each in letters) if is_total else False
        )
        return t.UNIT if is_down and sum(each.op == "ones" for each in letters) == 1 else None

    return t.rewritten(objective, change)
