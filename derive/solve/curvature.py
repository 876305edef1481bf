"""What the second derivative of a quadratic shows about its stationary point."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from math import prod
from random import Random
from typing import NamedTuple

from derive.algebra import terms as t
from derive.algebra.calculus import degree
from derive.algebra.facts import closure
from derive.algebra.terms import Term
from derive.budget import EVALUATION_WORK, Budget
from derive.judge import numbers
from derive.judge.drawing import GENERIC, Drawer
from derive.judge.values import Point
from derive.solve.monomials import Chain, Monomial, flipped, is_diag, letters_of, multiplied_out


class Sign(NamedTuple):
    """`strict` says that the value is 0 only where the variable is."""

    way: int
    strict: bool


_POSITIVE = Sign(1, True)


def leading_part(term: Term, variable: Term) -> Term:
    """The terms of highest degree, with the squares left as they were written."""
    if not term.symbols & variable.symbols:
        return term
    if term.op != "add":
        return term.with_args(tuple(leading_part(arg, variable) for arg in term.args))
    highest = degree(term, variable.symbols)
    kept = [leading_part(arg, variable) for arg in term.args if degree(arg, variable.symbols) == highest]
    return t.add(*kept)


def tidied_squares(term: Term) -> Term:
    """Without the minus that a residual leaves inside a square or a quadratic form."""

    def change(part: Term) -> Term | None:
        is_square = part.op == "power" and part.args[1] == t.number(2)
        if is_square or (part.op == "mul" and part.args[0] == t.transpose(part.args[1]) and not part.args[1].is_scalar):
            base = part.args[0 if is_square else 1]
            (only, *others) = multiplied_out(base)
            if only.coefficient < 0 and not others:
                base = only.scaled(-1).term(base.shape)
                return t.power(base, t.number(2)) if is_square else t.mul(t.transpose(base), base)
        elif (
            part.op == "mul"
            and part.is_scalar
            and not part.args[0].is_scalar
            and len(same := multiplied_out(part)) == 1
        ):
            return same[0].term()
        return None

    return t.rewritten(term, change)


def sign_of(term: Term, variable: Term) -> Sign | None:
    """The sign of a scalar for every value of the variable, where its form and its symbols' facts show one."""
    match term.op:
        case "number":
            return Sign(1 if term.value > 0 else -1, True)
        case "size" | "pi":
            return _POSITIVE if term.op == "pi" or term.size.never_negative else None
        case "symbol":
            return _sign_by_facts(term)
        case "add" if _is_complement(term):
            return _POSITIVE
        case "add":
            signs = [sign_of(arg, variable) for arg in term.args]
            ways = {sign and sign.way for sign in signs}
            way = ways.pop() if len(ways) == 1 else None
            return Sign(way, any(sign and sign.strict for sign in signs)) if way else None
        case "inverse":
            inner = sign_of(term.args[0], variable)
            return inner and Sign(inner.way, True)
        case "sum":
            return sign_of(term.args[0], variable)
        case "power" if term.args[1] in (t.number(2), t.HALF):
            return Sign(1, _is_nonzero(term.args[0], variable))
        case "map" if term.function in ("exp", "sigmoid"):
            return _POSITIVE
        case "ones":
            return _POSITIVE
        case "map" if term.function == "reciprocal":
            inner = sign_of(term.args[0], variable)
            return inner and Sign(inner.way, True)
        case "hadamard" | "mul" if not term.is_scalar:
            if term.args[0] == term.args[1]:
                return Sign(1, bool((inner := sign_of(term.args[0], variable)) and inner.strict))
            left, right = (sign_of(arg, variable) for arg in term.args)
            is_entrywise = term.op == "hadamard" or any(arg.is_scalar for arg in term.args)
            return Sign(left.way * right.way, left.strict and right.strict) if left and right and is_entrywise else None
        case "power" if (inner := sign_of(term.args[0], variable)) and inner.way > 0:
            return inner
        case "mul" | "trace":
            monomials = multiplied_out(term)
            return _sign_of_product(monomials[0], variable) if monomials else None
        case _:
            return None


def _is_complement(term: Term) -> bool:
    """Whether it is 1 - p, for a p that lies between 0 and 1."""
    if len(term.args) != 2 or not (term.args[0] == t.UNIT or term.args[0].op == "ones"):
        return False
    rest = term.args[1]
    share = rest.args[1] if rest.op == "mul" and rest.args[0] == t.MINUS_ONE else t.UNIT
    return share.function == "sigmoid" or has(share, "between 0 and 1")


def _sign_by_facts(symbol: Term) -> Sign | None:
    facts = symbol.facts
    if "negative" in facts:
        return Sign(-1, True)
    return Sign(1, "positive" in facts) if "non-negative" in facts else None


def _is_nonzero(scalar: Term, variable: Term) -> bool:
    if scalar == variable or scalar.op == "inverse" or (scalar.op == "symbol" and "nonzero" in scalar.facts):
        return True
    sign = None if scalar.symbols & variable.symbols else sign_of(scalar, variable)
    return bool(sign and sign.strict)


def _sign_of_product(monomial: Monomial, variable: Term) -> Sign | None:
    signs: list[Sign | None] = [sign_of(t.number(monomial.coefficient), variable)]
    for scalar, count in Counter(monomial.scalars).items():
        if count % 2 == 0:
            signs.append(Sign(1, _is_nonzero(scalar, variable)))
        elif scalar.op in ("mul", "trace"):
            signs.append(_sign_of_chain(letters_of(scalar), variable))
        else:
            signs.append(sign_of(scalar, variable))
    known = [sign for sign in signs if sign]
    if len(known) < len(signs):
        return None
    return Sign(prod(sign.way for sign in known), all(sign.strict for sign in known))


def _sign_of_chain(chain: Chain, variable: Term) -> Sign | None:
    """B^T M B is never negative if M is not. Under a trace, the chain may start anywhere."""
    weights = [letter for letter in chain if letter.op != "basis" and t.transpose(letter).op != "basis"]
    if len(chain) == 2 and len(weights) == 1:  # an entry of a vector
        vector = weights[0] if weights[0].is_column else t.transpose(weights[0])
        return _sign_by_facts(vector) if vector.op == "symbol" else None
    half = len(chain) // 2
    for turn in range(1 if chain[0].is_row else len(chain)):
        turned = chain[turn:] + chain[:turn]
        middle, outer = turned[half : len(chain) - half], turned[len(chain) - half :]
        if turned[:half] == flipped(outer) and all(has(letter, "positive semi-definite") for letter in middle):
            is_definite = all(has(letter, "positive definite") for letter in middle)
            return Sign(1, is_definite and _keeps_nonzero(outer, variable))
    return None


def has(matrix: Term, fact: str) -> bool:
    if matrix.op == "inverse":
        return has(matrix.args[0], "positive semi-definite")
    if is_diag(matrix):
        sign = sign_of(matrix.args[0], matrix)
        return sign is not None and sign.way > 0 and (sign.strict or fact == "positive semi-definite")
    if matrix.op != "symbol":
        return False
    facts = matrix.facts
    is_projection = {"symmetric", "idempotent"} <= facts
    return fact in facts | (closure(["positive semi-definite"]) if is_projection else frozenset())


def _keeps_nonzero(chain: Chain, variable: Term) -> bool:
    """Whether the chain is 0 only if the variable, at its end, is."""
    if not chain or chain[-1] not in (variable, t.transpose(variable)):
        return len(chain) == 1 and chain[0].op == "ones"
    return all(
        letter.op in ("inverse", "ones") or has(letter, "full column rank") or has(letter, "invertible")
        for letter in chain[:-1]
    )


def eigenvalue_signs(matrix: Term) -> list[int] | None:
    """Of a symmetric matrix of numbers. Its eigenvalues are real, so Descartes' rule counts them exactly."""
    if matrix.shape[0].constant is None:
        return None
    value = Point({}, Drawer(Random(0), GENERIC), Budget(EVALUATION_WORK)).value(matrix)
    if not numbers.is_exact(value):
        return None
    coefficients = value.charpoly().coeffs()
    positive = sum(a * b < 0 for a, b in pairwise(filter(None, coefficients)))
    zero = next(at for at, coefficient in enumerate(coefficients) if coefficient)
    return [1] * positive + [0] * zero + [-1] * (len(coefficients) - 1 - positive - zero)


def best_sign(forms: Iterable[Term], variable: Term) -> Sign | None:
    """The most that any of these equal forms shows."""
    signs = [sign for form in forms if (sign := sign_of(form, variable))]
    return max(signs, key=lambda sign: sign.strict, default=None)


def unsigned(form: Term, variable: Term) -> list[Term]:
    """The scalars and vectors of weights in it, of which no sign was stated."""
    parts = list(t.subterms(form))
    entries = [t.factors(part) for part in parts if part.op == "mul" and part.is_scalar]
    weights = [pair[1] for pair in entries if len(pair) == 2 and t.transpose(pair[0]).op == "basis"]
    weights += [each for part in parts if is_diag(part) for each in t.subterms(part.args[0]) if each.is_column]
    candidates = [part for part in parts if part.op == "symbol" and (part.is_scalar or part in weights)]
    return [part for part in dict.fromkeys(candidates) if part != variable and not _sign_by_facts(part)]


def as_positive(form: Term, symbols: Iterable[Term]) -> Term:
    facts = closure(["positive"])
    return t.substituted(form, {each.name: t.symbol(each.name, each.shape, facts | each.facts) for each in symbols})
