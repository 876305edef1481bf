"""SymPy's own work on matrix symbols of symbolic sizes.

It is sometimes silently wrong on matrix derivatives, so a result of this module counts only where it agrees with ours.
"""

from typing import Any

import sympy

from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.terms import Term
from derive.judge.proof.readback import are_equal
from derive.judge.sympy_terms import SYMPY_FAILURES, Inexpressible, expression

_MOST_TERMS = 400


def _expanded(value: Any, symmetric: list[Any]) -> Any:
    """Multiplied out, with one spelling for a trace and its transpose."""
    unturned = {matrix.T: matrix for matrix in symmetric}

    def opened(inner: Any) -> Any:
        return sympy.expand(inner.doit()).xreplace(unturned).doit()

    def oriented(inner: Any) -> Any:
        scalar, matrix = inner.as_coeff_mmul()
        factors = matrix.args if matrix.is_MatMul else (matrix,)
        turns = [sympy.MatMul(*factors[at:], *factors[:at]).doit() for at in range(len(factors))]
        spellings = [*turns, *(turn.T.doit().xreplace(unturned) for turn in turns)]
        return scalar * sympy.Trace(min(spellings, key=_brevity))

    value = opened(value).replace(sympy.Trace, lambda inner: sympy.Trace(opened(inner)).doit())
    return sympy.expand(value.replace(sympy.Trace, oriented).doit())


def _brevity(product: Any) -> tuple[int, str]:
    """Printed factor by factor, since SymPy rebuilds a product several times over in search of its sign."""
    text = "*".join(map(str, product.args if product.is_MatMul else (product,)))
    return len(text), text


def _multiplied_through(left: Term, right: Term) -> tuple[Term, Term]:
    """x = A^{-1} b as A x = b, since SymPy cannot cancel the inverse of a sum."""
    chain = t.factors(right)
    if right.op != "mul" or len(chain) < 2 or not are_equal(t.mul(*chain), right):
        return left, right
    if chain[0].op == "inverse":
        left, chain = t.mul(chain[0].args[0], left), chain[1:]
    if chain[-1].op == "inverse" and len(chain) > 1:
        left, chain = t.mul(left, chain[-1].args[0]), chain[:-1]
    return left, t.mul(*chain)


def _is_beyond(term: Term) -> bool:
    """SymPy can spend minutes in search of a closed form for a sum, or on a function of a matrix, and finds none."""
    return term.op in ("sum", "prod", "basis") or (
        term.op == "map" and any(not part.is_scalar for part in t.subterms(term))
    )


def reproduces(claim: Claim) -> bool:
    """Whether SymPy, on its own, finds the two sides equal, or their difference a multiple of a premise's."""
    parts = list(t.subterms(*claim.terms))
    if claim.relation != "=" or len(parts) > _MOST_TERMS or any(map(_is_beyond, parts)):
        return False
    solved = {left.name: right for left, right in claim.premises if left.op == "symbol"}
    claim = claim.mapped(lambda term: t.substituted(term, solved)) if solved else claim
    try:
        symmetric = _symmetric(claim)

        def gap(left: Term, right: Term) -> Any:
            return _expanded(expression(left) - expression(right), symmetric)

        if _is_zero(gap(claim.left, claim.right)):
            return True
        if solved or not claim.premises:
            return False
        goal = gap(*_multiplied_through(claim.left, claim.right))
        return any(_is_multiple(goal, gap(*premise)) for premise in claim.premises)
    except (Inexpressible, *SYMPY_FAILURES):
        return False


def _is_zero(value: Any) -> bool:
    if value.is_Matrix:
        return not any(_coefficients(value).values())
    return bool(value == 0 or (not value.has(sympy.Sum) and sympy.cancel(value) == 0))


def _coefficients(matrix: Any) -> dict[Any, Any]:
    """The scalar before each product of matrices."""
    found: dict[Any, Any] = {}
    for part in () if matrix.is_ZeroMatrix else matrix.args if matrix.is_MatAdd else (matrix,):
        scalar, product = part.as_coeff_mmul()
        found[product.doit()] = sympy.cancel(found.get(product.doit(), 0) + scalar)
    return found


def _is_multiple(goal: Any, zero: Any) -> bool:
    if not (goal.is_Matrix and zero.is_Matrix):
        return False
    ours, theirs = _coefficients(goal), _coefficients(zero)
    return ours.keys() == theirs.keys() and len({sympy.cancel(ours[key] / theirs[key]) for key in ours}) == 1


def _symmetric(claim: Claim) -> list[Any]:
    return [expression(symbol) for symbol in claim.symbols().values() if "symmetric" in symbol.facts]


def own_gradient(objective: Term, variable: Term, ours: Term) -> Any | None:
    """The gradient as SymPy finds it, provided that it equals `ours`."""
    claim = Claim(t.gradient(objective, variable, variable), ours)
    return _expanded(expression(claim.left), _symmetric(claim)) if reproduces(claim) else None


def own_solution(gradient: Any, variable: Term, ours: Term) -> Any | None:
    """The zero of SymPy's linear `gradient`, as SymPy solves for it, provided that it equals `ours`."""
    try:
        unknown, symmetric = expression(variable), _symmetric(Claim(variable, ours))
        if variable.is_scalar:
            roots = sympy.solve(gradient, unknown) if sympy.degree(gradient, unknown) == 1 else []
            return next((root for root in roots if _is_zero(_expanded(root - expression(ours), symmetric))), None)
        parts = _coefficients(gradient).items()
        moving = [(scalar, product) for product, scalar in parts if product.has(unknown)]
        if not moving or any(product.as_coeff_mmul()[1].args[-1] != unknown for _, product in moving):
            return None
        unit, zero = sympy.Identity(unknown.rows), sympy.ZeroMatrix(*unknown.shape)
        common = sympy.gcd_list([scalar.as_coeff_Mul()[0] for _, scalar in parts])
        matrix = sympy.MatAdd(*(scalar / common * product.subs(unknown, unit) for scalar, product in moving)).doit()
        target = sum((-scalar / common * product for product, scalar in parts if not product.has(unknown)), zero)
        left, right = _multiplied_through(variable, ours)
        gaps = (matrix * unknown - target, expression(left) - expression(right))
        is_same = _is_multiple(*(_expanded(gap, symmetric) for gap in gaps))
        return sympy.MatMul(sympy.Inverse(matrix), target.doit()) if is_same else None
    except (Inexpressible, sympy.PolynomialError, *SYMPY_FAILURES):
        return None
