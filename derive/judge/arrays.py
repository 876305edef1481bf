"""The value of each operator in floating point, with NumPy or with JAX.

A value has one axis for each of its term's free indices, in sorted order, then its rows and its columns. A sum is thus
one operation on an array, and never a loop.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from importlib import import_module
from itertools import product
from math import pi
from typing import Any, assert_never

import numpy as np

from derive.algebra import terms as t
from derive.algebra.functions import FUNCTIONS
from derive.algebra.sizes import ONE
from derive.algebra.terms import Term
from derive.judge import numbers
from derive.judge.contractions import contraction_of
from derive.judge.values import Point

Array = Any  # of NumPy or of JAX

_SPECIAL = {"erf": "erf", "gamma": "gamma", "digamma": "digamma", "sigmoid": "expit", "logit": "logit"}
_SMALL = 2000  # products; below this, finding an order for them costs more than it saves


class Arrays:
    """`library` is `numpy` or `jax.numpy`. `symbol` gives the entries of a symbol, in the order of a value's axes."""

    def __init__(self, library: Any, sizes: Mapping[str, int], symbol: Callable[[Term], Array], dtype: Any) -> None:
        self.library = library
        self.sizes = sizes
        self.symbol = symbol
        self.dtype = dtype
        self._done: dict[Term, Array] = {}

    def value(self, term: Term) -> Array:
        if term not in self._done:
            self._done[term] = self._rule(term, term.args).reshape(self.extents(term))
        return self._done[term]

    def extents(self, term: Term) -> tuple[int, ...]:
        return tuple(size.at(self.sizes) for size in (*(index.size for index in sorted(term.indices)), *term.shape))

    def differentiated(self, term: Term) -> Array:
        raise NotImplementedError("derivatives are to be taken before a term is evaluated")

    def _rule(self, term: Term, args: tuple[Term, ...]) -> Array:
        xp = self.library

        def arg(position: int) -> Array:
            return self._aligned(args[position], term)

        match term.op:
            case "symbol":
                return self.symbol(term)
            case "number" | "pi" | "size":
                number = pi if term.op == "pi" else term.size.at(self.sizes) if term.op == "size" else term.value
                return xp.asarray(float(number), self.dtype)
            case "zero" | "ones":
                return xp.full(self.extents(term), term.op == "ones", self.dtype)
            case "eye" | "select":
                return xp.eye(
                    *self.extents(term), k=-term.size.at(self.sizes) if term.op == "select" else 0, dtype=self.dtype
                )
            case "position" if args[0].op == "basis":
                return xp.arange(1, 1 + self.extents(term)[0], dtype=self.dtype)
            case "position":
                return (1 + xp.argmax(arg(0), axis=-2)).astype(self.dtype)
            case "add":
                return sum(map(arg, range(1, len(args))), arg(0))
            case "mul" | "hadamard" | "transpose" | "trace" | "sum" | "basis":
                return self._contracted(term)
            case "prod" if term.index in args[0].indices:
                return self.value(args[0]).prod(axis=sorted(args[0].indices).index(term.index))
            case "prod":
                return arg(0) ** term.index.size.at(self.sizes)
            case "inverse":
                return 1 / arg(0) if term.is_scalar else xp.linalg.inv(arg(0))
            case "pinv" | "det":
                return getattr(xp.linalg, term.op)(arg(0))
            case "power":
                return arg(0) ** (int(args[1].value) if args[1].op == "number" and args[1].value % 1 == 0 else arg(1))
            case "map":
                return self._mapped(term.function, args[0])
            case "kron":
                return arg(0)[..., :, None, :, None] * arg(1)[..., None, :, None, :]
            case "vec":
                return xp.swapaxes(arg(0), -1, -2)
            case "block":
                return xp.block([[self.spread(cell, term) for cell in row] for row in t.block_rows(term)])
            case "gradient" | "derivative":
                return self.differentiated(term)
            case _:
                assert_never(term.op)

    def _aligned(self, part: Term, whole: Term) -> Array:
        """With an axis of length 1 for each index that only the whole has."""
        if part.indices == whole.indices:
            return self.value(part)
        places = (slice(None) if index in part.indices else None for index in sorted(whole.indices))
        return self.value(part)[tuple(places)]

    def spread(self, part: Term, whole: Term) -> Array:
        shape = (*self.extents(whole)[:-2], *self.extents(part)[-2:])
        return self.library.broadcast_to(self._aligned(part, whole), shape)

    def _contracted(self, term: Term) -> Array:
        contraction = contraction_of(term)
        operands = [self.value(each).squeeze(_unit_axes(each)) for each in contraction.operands]
        if self.library is not np:
            return self.library.einsum(contraction.subscripts, *operands)
        order = _order(contraction.subscripts, tuple(each.shape for each in operands))
        return np.einsum(contraction.subscripts, *operands, optimize=order)

    def _mapped(self, name: str, operand: Term) -> Array:
        """By the library's own function where it has one, since those do not overflow on the way."""
        xp = self.library
        if name == "log" and operand.op == "det":
            sign, logarithm = xp.linalg.slogdet(self.value(operand.args[0]))
            return xp.log(sign) + logarithm
        value = self.value(operand)
        if name in _SPECIAL:
            return getattr(import_module("scipy.special" if xp is np else "jax.scipy.special"), _SPECIAL[name])(value)
        if name in ("is_zero", "is_positive"):
            return (value == 0 if name == "is_zero" else value > 0).astype(self.dtype)
        if name == "softplus":
            return xp.logaddexp(0, value)
        formula = FUNCTIONS[name].formula
        return self.value(formula(operand)) if formula and not hasattr(np, name) else getattr(xp, name)(value)


def rounded(term: Term, point: Point) -> Array:
    """The exact value of a term at a point, for every value of its indices, in float64."""
    indices, outer, tables = sorted(term.indices), dict(point.positions), []
    extents = [index.size.at(point.sizes) for index in indices]
    for positions in product(*map(range, extents)):
        point.positions.update(zip(indices, positions, strict=True))
        tables.append([[float(entry) for entry in row] for row in numbers.table(point.value(term))])
    point.positions.update(outer)
    return np.reshape(tables, (*extents, *point.dimensions(term)))


@lru_cache(maxsize=1024)
def _unit_axes(term: Term) -> tuple[int, ...]:
    sizes = (*(index.size for index in sorted(term.indices)), *term.shape)
    return tuple(axis for axis, size in enumerate(sizes) if size == ONE)


@lru_cache(maxsize=1024)
def _order(subscripts: str, shapes: Sequence[tuple[int, ...]]) -> Any:
    """The order in which NumPy is to multiply, or False if that does not matter."""
    letters = subscripts.partition("->")[0].replace(",", "")
    extents = dict(zip(letters, (extent for shape in shapes for extent in shape), strict=True))
    if np.prod([*extents.values()], dtype=float) < _SMALL:
        return False
    stand_ins = (np.broadcast_to(0.0, shape) for shape in shapes)
    return np.einsum_path(subscripts, *stand_ins, optimize=("greedy", 2**60))[0]
