"""The sign of a Hessian from its form, and why a matrix that is inverted has an inverse."""

from collections.abc import Iterable, Iterator

from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.printing import is_family, member_name, term_latex
from derive.algebra.terms import Term
from derive.judge.decide import Undecided, decide
from derive.judge.proof.readback import are_equal
from derive.solve import curvature
from derive.solve.curvature import Sign
from derive.solve.draft import Draft
from derive.solve.monomials import Chain, Monomial, flipped, is_diag, multiplied_out, summands, with_diagonals
from derive.solve.naming import with_distinct_indices

_NOBODY = t.symbol("#", t.UNIT.shape)


def definiteness(matrix: Term) -> Sign | None:
    """Of a sum of products B^T M B. `strict` says that it is definite."""
    signs = [_of_product(monomial) for monomial in summands(matrix)]
    ways = {sign and sign.way for sign in signs}
    way = ways.pop() if len(ways) == 1 else None
    return Sign(way, any(sign and sign.strict for sign in signs)) if way else None


def _of_product(monomial: Monomial) -> Sign | None:
    scalar = curvature.sign_of(Monomial(monomial.coefficient, monomial.scalars).term(), _NOBODY)
    outer, middle = _halves(monomial.chain)
    if scalar is None or len(middle) > 1:
        return None
    inner = _of_letter(middle[0]) if middle else Sign(1, True)
    return inner and Sign(scalar.way * inner.way, scalar.strict and inner.strict and all(map(_is_one_to_one, outer)))


def _halves(chain: Chain) -> tuple[Chain, Chain]:
    """B and M of B^T M B."""
    count = next(
        (at for at in range(len(chain) // 2) if flipped(chain[at : at + 1])[0] != chain[-1 - at]), len(chain) // 2
    )
    return chain[len(chain) - count :], chain[count : len(chain) - count]


def _of_letter(letter: Term) -> Sign | None:
    if is_diag(letter):
        return curvature.sign_of(letter.args[0], _NOBODY)
    if letter.op == "symbol":
        is_semidefinite = curvature.has(letter, "positive semi-definite")
        return Sign(1, curvature.has(letter, "positive definite")) if is_semidefinite else None
    inner = (
        definiteness(letter.args[0] if letter.op == "inverse" else letter) if letter.op in ("inverse", "add") else None
    )
    return inner and Sign(inner.way, inner.strict or letter.op == "inverse")


def _is_one_to_one(letter: Term) -> bool:
    if letter.op == "transpose":
        return curvature.has(letter.args[0], "full row rank")
    return letter.op == "inverse" or curvature.has(letter, "full column rank") or curvature.has(letter, "invertible")


def assumed_sign(draft: Draft, matrix: Term, unknowns: Iterable[Term]) -> Sign | None:
    """The definiteness, once any weights of unstated sign have been assumed positive, if that gives it one."""
    matrix = _with_facts(draft, matrix)
    sign = definiteness(matrix)
    if sign is None:
        weights = [each for each in curvature.unsigned(matrix, _NOBODY) if each not in unknowns]
        weights = [each for each in weights if each.name not in draft.named]
        if sign := definiteness(curvature.as_positive(matrix, weights)):
            for weight in weights[::-1]:  # only those that are needed
                fewer = [each for each in weights if each != weight]
                if found := definiteness(curvature.as_positive(matrix, fewer)):
                    weights, sign = fewer, found
            assume_positive(draft, weights)
    return sign


def _with_facts(draft: Draft, term: Term) -> Term:
    """With what is assumed of its symbols, and with those that the objective divides by as nonzero."""
    below = [part.args[0] for part in t.subterms(draft.problem.objective) if part.op == "inverse" and part.is_scalar]
    factors = [each for part in below for each in multiplied_out(part)[0].scalars if each.op == "symbol"]
    nonzero = {each.name: t.symbol(each.name, each.shape, each.facts | {"nonzero"}) for each in factors}
    return curvature.as_positive(t.substituted(term, nonzero), draft.positive)


def has_poles(draft: Draft, term: Term, variable: Term) -> bool:
    """Whether it divides by something of the variable that is not known to keep one sign."""
    divisors = [part.args[0] for part in t.subterms(term) if part.op == "inverse" or part.function == "reciprocal"]
    divisors += [
        part.args[0]
        for part in t.subterms(term)
        if part.op == "power" and part.args[1].op == "number" and part.args[1].value < 0
    ]
    moving = (curvature.as_positive(each, draft.positive) for each in divisors if each.symbols & variable.symbols)
    return not all((sign := definiteness(each)) and sign.strict for each in moving)


def assume_positive(draft: Draft, symbols: Iterable[Term]) -> None:
    for symbol in symbols:
        draft.positive.append(symbol)
        if is_family(symbol):
            draft.assume(f"${member_name(symbol.name, 'i')} > 0$")
        else:
            draft.assume(
                f"${term_latex(symbol)} > 0$"
                if symbol.is_scalar
                else f"every entry of ${term_latex(symbol)}$ is positive"
            )


def is_singular(draft: Draft, matrix: Term) -> bool:
    """Whether the judge finds no values at which it has an inverse."""
    inverse = t.inverse(with_diagonals(draft.written_out(matrix)))
    claim, failures = (
        Claim(inverse, inverse, bounds=draft.problem.bounds),
        (Undecided("no sizes"), Undecided("no point")),
    )
    return decide(claim, quick=True) in failures and decide(claim) in failures


def inverted(term: Term) -> Iterator[Term]:
    """What the term needs the inverse of, the innermost first."""
    return reversed(list(dict.fromkeys(part.args[0] for part in t.subterms(term) if part.op == "inverse")))


def justify_inverse(draft: Draft, matrix: Term) -> None:
    """Says why the matrix has an inverse, and assumes what that needs."""
    known = _with_facts(draft, matrix)
    sign, text = definiteness(known), term_latex(with_distinct_indices(draft.written_out(matrix), draft.taken))
    if any(are_equal(matrix, other) for other in draft.inverted):
        return
    draft.inverted.append(matrix)
    if matrix.is_scalar:
        is_nonzero = (sign and sign.strict) or curvature.has(matrix, "nonzero") or not matrix.symbols
        draft.assume(None if is_nonzero else rf"${text} \ne 0$")
        return
    if matrix.op == "inverse" or not matrix.symbols or curvature.has(matrix, "invertible"):
        return
    shown = f"The matrix ${term_latex(matrix)}$ has an inverse"
    if factor := _gram_factor(known):
        rank = "column" if factor.op != "transpose" else "row"
        name = term_latex(factor if rank == "column" else factor.args[0])
        draft.assume(None if _is_one_to_one(factor) else f"${name}$ has full {rank} rank")
        remark = f"{shown}, since ${name}$ has full {rank} rank: it is then positive definite."
    elif sign and sign.strict:
        side = "positive" if sign.way > 0 else "negative"
        part = next(each for each in summands(known) if (own := _of_product(each)) and own.strict)
        reason = (
            f"it is {side} definite"
            if matrix.op != "add"
            else f"${term_latex(part.term(matrix.shape))}$ is {side} definite, and the rest is {side} semi-definite"
        )
        remark = f"{shown}, since {reason}."
    else:
        draft.assume(f"${text}$ is invertible")
        remark = f"{shown} by assumption."
    draft.remarks.append(remark)


def _gram_factor(matrix: Term) -> Term | None:
    """The B of B^T M B, where M is definite and B is a symbol of the problem."""
    (monomial, *others), sign = summands(matrix), definiteness(matrix)
    outer, middle = _halves(monomial.chain)
    inner = _of_letter(middle[0]) if len(middle) == 1 else Sign(1, True)
    if others or len(outer) != 1 or not (sign and sign.way > 0 and inner and inner.strict):
        return None
    symbol = outer[0].args[0] if outer[0].op == "transpose" else outer[0]
    return (
        outer[0]
        if symbol.op == "symbol" and symbol.is_matrix and not is_family(symbol) and r"\tilde" not in symbol.name
        else None
    )
