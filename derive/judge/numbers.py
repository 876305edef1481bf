"""Exact rationals, and balls that are sure to hold the true value. No tolerance enters here unnamed."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from derive.budget import LARGEST_EXPONENT, LARGEST_NUMBER_BITS, TooLarge

PRECISION = 448
AGREEMENT_BITS = 200  # a ball around zero counts as agreement only if it is this narrow
_LARGEST_ARGUMENT = 10**6

Value = Any  # fmpq or arb for a scalar term; fmpq_mat or arb_mat for any other
_EXACT = (fmpq, fmpq_mat)
_MATRICES = (fmpq_mat, arb_mat)


class Undefined(Exception):
    """The term has no value at this point, as with a singular matrix or the log of a negative number."""


def matrix(rows: int, columns: int, entries: Sequence[Value]) -> Value:
    return (arb_mat if any(type(entry) is arb for entry in entries) else fmpq_mat)(rows, columns, entries)


def identity(rows: int, columns: int | None = None, offset: int = 0) -> Value:
    columns = rows if columns is None else columns
    result = fmpq_mat(rows, columns)
    for column in range(columns):
        result[column + offset, column] = 1
    return result


def entries(value: Value) -> list[Value]:
    return value.entries() if isinstance(value, _MATRICES) else [value]


def dimensions(value: Value) -> tuple[int, int]:
    return (value.nrows(), value.ncols()) if isinstance(value, _MATRICES) else (1, 1)


def table(value: Value) -> list[list[Value]]:
    return value.tolist() if isinstance(value, _MATRICES) else [[value]]


def entrywise(function: Callable[..., Value], *values: Value) -> Value:
    if not isinstance(values[0], _MATRICES):
        return function(*values)
    return matrix(*dimensions(values[0]), list(map(function, *map(entries, values))))


def is_exact(value: Value) -> bool:
    return type(value) in _EXACT


def height(value: Value) -> int:
    """The bits of the longest numerator or denominator."""
    if type(value) is fmpq:
        return value.height_bits()
    return max(map(fmpq.height_bits, value.entries())) if type(value) is fmpq_mat else PRECISION


def alike(left: Value, right: Value) -> tuple[Value, Value]:
    """Both exact, or both balls."""
    if (type(left) in _EXACT) == (type(right) in _EXACT):
        return left, right
    return _ball(left), _ball(right)


def _ball(value: Value) -> Value:
    if not is_exact(value):
        return value
    return arb_mat(value) if isinstance(value, _MATRICES) else arb(value)


def minus(left: Value, right: Value) -> Value:
    left, right = alike(left, right)
    return left - right


def times(left: Value, right: Value) -> Value:
    if type(left) is not type(right):
        left, right = alike(left, right)
    return left * right


def sign(value: Value) -> int:
    """The sign of a scalar; a ball that holds zero must be narrow enough to be taken for it."""
    if value > 0 or value < 0:
        return 1 if value > 0 else -1
    if type(value) is arb and not (value.is_finite() and value.rad() < arb(2) ** -AGREEMENT_BITS):
        raise Undefined
    return 0


def is_zero(value: Value) -> bool:
    if type(value) is fmpq_mat:
        return not value
    return not any(sign(entry) for entry in entries(value))


def inverse(value: Value) -> Value:
    if not isinstance(value, _MATRICES):
        if not sign(value):
            raise Undefined
        return 1 / value
    try:
        return value.inv()
    except ZeroDivisionError:
        raise Undefined from None


def pseudo_inverse(value: Value) -> Value:
    """From a rank factorisation C F, as F^T (C^T A F^T)^-1 C^T."""
    if not is_exact(value):
        raise Undefined
    reduced, rank = value.rref()
    if not rank:
        return value.transpose()
    rows = reduced.tolist()[:rank]
    pivots = [next(at for at, entry in enumerate(row) if entry) for row in rows]
    columns = value.transpose().tolist()
    left, right = fmpq_mat([columns[at] for at in pivots]), fmpq_mat(rows).transpose()
    return right * (left * value * right).inv() * left


def power(base: Value, exponent: Value) -> Value:
    if not abs(exponent) <= LARGEST_EXPONENT:
        raise TooLarge
    if type(exponent) is fmpq and exponent.q == 1:
        if type(base) is fmpq and base.height_bits() * abs(exponent) > LARGEST_NUMBER_BITS:
            raise TooLarge
        return (base if exponent >= 0 else inverse(base)) ** abs(int(exponent.p))
    if sign(base) < 0 or (not sign(base) and not exponent > 0):
        raise Undefined
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q == 2 and base.p.is_square() and base.q.is_square():
        return power(fmpq(base.p.isqrt(), base.q.isqrt()), exponent * 2)
    if sign(base):
        return arb(base) ** arb(exponent)
    # A ball around zero may hold a tiny positive number, so its root is no exact zero.
    return fmpq(0) if base == 0 else arb(0, (base.abs_upper() ** arb(exponent)).abs_upper())


def primitive(name: str, value: Value) -> Value:
    """One of the primitive functions, at a scalar."""
    if name == "reciprocal":
        return inverse(value)
    if name == "sqrt":
        return power(value, fmpq(1, 2))
    if name == "abs":
        return abs(value)
    if name == "sign":
        return fmpq(sign(inverse(value)))  # it has no value at 0, where it would be the slope of a kink
    if name in ("is_zero", "is_positive"):
        return fmpq(int(sign(value) == (name == "is_positive")))
    if name == "gamma" and type(value) is fmpq and value.q == 1 and 0 < value <= LARGEST_EXPONENT:
        return fmpq(math.factorial(int(value.p) - 1))
    if name == "log" and sign(value) <= 0:
        raise Undefined
    if name in ("exp", "sin", "cos", "gamma") and not abs(value) < _LARGEST_ARGUMENT:
        raise Undefined
    result = getattr(arb(value), name)()
    if not result.is_finite():
        raise Undefined
    return fmpq(result.unique_fmpz()) if type(value) is fmpq and result.is_exact() and result.is_integer() else result


def fingerprint(value: Value) -> tuple[float, ...]:
    """The same for equal values, whether they are exact or balls. It tells the arguments of a function apart."""
    floats = (
        float(entry) if type(entry) is arb or entry.height_bits() < 1000 else float(arb(entry))
        for entry in entries(value)
    )
    return tuple(0.0 if abs(each) < 1e-100 else each for each in floats)


def written(value: Value) -> str:
    """A rational in full, or the first digits of a ball."""
    if type(value) is fmpq:
        return str(value)
    return str(value.mid().str(6, radius=False)) if sign(value) else "0"
