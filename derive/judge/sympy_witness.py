"""What SymPy makes of a claim, by the most general means that work. Nothing here decides a verdict.

It tries matrix symbols of symbolic sizes, then explicit matrices of symbols at small sizes, then numbers.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import sympy
from flint import ctx

from derive import messages
from derive.algebra import terms as t
from derive.algebra.claims import Claim
from derive.algebra.facts import GENERIC, closure
from derive.algebra.printing import member_name, shown
from derive.algebra.terms import Term
from derive.budget import EVALUATION_WORK, Budget, Exhausted
from derive.judge import drawing, numbers
from derive.judge.decide import prepared
from derive.judge.numbers import Undefined
from derive.judge.sizing import NoSizes
from derive.judge.sympy_entries import DIGITS, Entries, filled, inverse
from derive.judge.sympy_matrices import reproduces
from derive.judge.sympy_terms import SYMPY_FAILURES, Inexpressible, expressed
from derive.judge.sympy_zero import is_zero
from derive.judge.trials import Trial, Trials

_WORK = 1_500_000  # products of two monomials
_SIZES_TRIED = 6
_PALETTES = (drawing.GENERIC, drawing.POSITIVE, drawing.SMALL_POSITIVE)
_TOLERANCE = sympy.Float(10) ** (-DIGITS // 2)
# A symbol with any other fact, such as orthogonality, is given numbers that have it.
_SYMBOLIC = GENERIC | closure(["positive definite", "diagonal", "between 0 and 1", "negative"])
_SYMBOLIC |= {"skew-symmetric", "upper triangular", "lower triangular"}
_FAILURES = (Inexpressible, Undefined, ZeroDivisionError, *SYMPY_FAILURES)


def sides(claim: Claim) -> tuple[Any, Any] | None:
    left, right = expressed(claim.left), expressed(claim.right)
    return None if left is None or right is None else (left, right)


def opinion(claim: Claim, *, holds: bool = True) -> tuple[bool | None, str]:
    """Whether SymPy agrees that the claim holds, or that it fails, and how it knows. None if it was not tried."""
    if holds and not claim.premises and reproduces(claim):
        return True, messages.SYMPY_AGREES
    with ctx.workprec(numbers.PRECISION):
        try:
            agrees, detail = _at_small_sizes(claim, holds)
        except (Exhausted, RecursionError):
            agrees, detail = None, messages.SYMPY_TOO_LARGE
        except NoSizes:
            agrees, detail = None, messages.SYMPY_NO_POINT
        except _FAILURES:
            agrees, detail = None, messages.SYMPY_NO_FORM
    if agrees is None and holds and claim.premises and reproduces(claim):
        return True, messages.SYMPY_AGREES
    return agrees, messages.SYMPY_NOT_TRIED.format(detail) if agrees is None else detail


def _at_small_sizes(claim: Claim, holds: bool) -> tuple[bool | None, str]:
    if claim.relation == "parallel":
        raise Inexpressible
    ready, solved = prepared(claim)
    trials = Trials(ready, Budget(EVALUATION_WORK), also=claim.terms)
    assumptions = {"real": True} if trials.is_piecewise or trials.is_inequality else {}
    found = (each for each in _trials(trials) if each and each.agrees == holds)
    entries = None
    for trial in islice(found, _SIZES_TRIED):
        failing = dict(trial.point.positions)
        entries = Entries(trial.point, lambda each: each.facts <= _SYMBOLIC, Budget(_WORK), solved, assumptions)
        try:
            if holds and (detail := _on_symbols(claim, entries, trials.unknowns[0])):
                return True, detail
        except ZeroDivisionError:
            continue  # at these sizes the premises have many solutions
        except (Exhausted, *_FAILURES):
            pass
        break
    if entries is None:
        return None, messages.SYMPY_NO_POINT
    entries = replace(entries, is_symbolic=lambda _: False, budget=Budget(_WORK))
    positions = entries.positions(claim.left.indices | claim.right.indices) if holds else [failing]
    values = ([entries.value(side, at).flat for side in (claim.left, claim.right)] for at in positions)
    if all(_numbers_hold(claim, *pair) for both in values for pair in zip(*both, strict=True)) != holds:
        return False, messages.SYMPY_DISAGREES
    return True, messages.SYMPY_AT_A_POINT if holds else messages.SYMPY_REFUTES


def _trials(trials: Trials) -> Iterator[Trial | None]:
    """First at the smallest sizes above 1 at which no oblong matrix is square."""
    oblong = {term.shape for term in t.subterms(*trials.claim.terms) if term.shape[0] != term.shape[1]}
    wanted = (
        sizes
        for sizes in trials.sizing.smallest_first()
        if 1 not in sizes.values() and all(rows.at(sizes) != columns.at(sizes) for rows, columns in oblong)
    )
    for sizes in islice(wanted, _SIZES_TRIED if trials.unknowns else 0):
        yield next(filter(None, (trials.at(sizes, palette, trials.unknowns[0]) for palette in _PALETTES)), None)
    for largest in (3, 4, 3) if trials.unknowns else ():
        yield trials.generic(largest)


def _on_symbols(claim: Claim, entries: Entries, unknowns: tuple[Term, ...]) -> str | None:
    """The evidence, if SymPy shows the claim for all values of the entries."""
    symbols = [each for name, each in claim.symbols().items() if name not in entries.solved]
    fixed = [each for each in symbols if not entries.is_symbolic(each)]
    if symbols and fixed == symbols:
        return None
    is_solved = bool(unknowns)
    solution = _solution(claim, entries, unknowns) if is_solved else {}
    for at in entries.positions(claim.left.indices | claim.right.indices):
        for gap in (entries.value(claim.right, at) - entries.value(claim.left, at)).flat:
            gap = gap.xreplace(solution)
            has_sign = claim.relation != "=" and (gap.is_positive if claim.relation == "<" else gap.is_nonnegative)
            if not (has_sign or (claim.relation != "<" and is_zero(gap, entries.budget))):
                return None
    sizes = ", ".join(f"{_size_name(name)} = {size}" for name, size in entries.point.sizes.items())
    if sizes:
        detail = (messages.SYMPY_SOLVES if is_solved else messages.SYMPY_ON_ENTRIES).format(sizes)
    else:
        detail = messages.SYMPY_SOLVES_ON_SYMBOLS if is_solved else messages.SYMPY_ON_SYMBOLS
    names = ", ".join(member_name(shown(each.name), "i") for each in fixed)
    return messages.SYMPY_SOME_VALUES.format(detail, names) if fixed else detail


def _size_name(name: str) -> str:
    return f"m_{{{name[1:]}}}" if name[0] == "?" else name


def _solution(claim: Claim, entries: Entries, unknowns: tuple[Term, ...]) -> dict[Any, Any]:
    """Solves the premises, which are affine in the unknowns, for as many of their entries as there are equations."""
    gaps = [t.sub(*each) for each in claim.premises if each.left.op != "symbol" or each.left.name not in entries.solved]
    residuals = [each for gap in gaps for at in entries.positions(gap.indices) for each in entries.value(gap, at).flat]
    cells = (
        cell for each in unknowns for at in entries.positions(each.indices) for cell in entries.value(each, at).flat
    )
    variables = [cell for cell in dict.fromkeys(cells) if cell.is_Symbol][: len(residuals)]
    if not variables:
        raise Inexpressible
    residuals = residuals[: len(variables)]
    origin = dict.fromkeys(variables, sympy.S.Zero)
    slopes = entries.slopes(residuals, variables)
    matrix = filled(slopes.shape, lambda *cell: slopes[cell].xreplace(origin))
    roots = inverse(matrix) @ np.array([-each.xreplace(origin) for each in residuals], dtype=object)
    return dict(zip(variables, roots, strict=True))


def _numbers_hold(claim: Claim, left: Any, right: Any) -> bool:
    """Exactly for rationals, and otherwise to half of the digits that are computed."""
    if left.is_Rational and right.is_Rational:
        gap = right - left
    else:
        left, right = (side.evalf(DIGITS) for side in (left, right))
        if not (left.is_Number and right.is_Number and left.is_finite and right.is_finite):
            raise Inexpressible
        gap = 0 if abs(right - left) <= _TOLERANCE * (1 + abs(left)) else right - left
        if gap == 0 and claim.relation == "<":
            raise Inexpressible
    return bool(gap == 0 if claim.relation == "=" else gap > 0 if claim.relation == "<" else gap >= 0)
