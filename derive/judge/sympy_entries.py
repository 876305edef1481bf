"""Terms as explicit matrices of SymPy expressions, at small sizes. SymPy takes every derivative, entry by entry."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import Any, assert_never

import numpy as np
import sympy
from sympy.matrices.utilities import dotprodsimp

from derive.algebra import terms as t
from derive.algebra.functions import FUNCTIONS
from derive.algebra.terms import Index, Term
from derive.budget import Budget
from derive.judge import numbers
from derive.judge.sympy_terms import Inexpressible, primitive, slopes_of_parts
from derive.judge.values import Point

Array = Any  # a two-dimensional NumPy array of SymPy expressions
DIGITS = 60
_ENTRY_WORK = 20  # building one expression, against one product of two monomials
_LARGEST_INVERSE = 4  # of symbols: its size grows as a factorial


@dataclass(frozen=True)
class Entries:
    """A symbol that `is_symbolic` is a matrix of SymPy symbols; any other has the value that `point` gives it."""

    point: Point
    is_symbolic: Callable[[Term], bool]
    budget: Budget
    solved: Mapping[str, Term]
    assumptions: Mapping[str, bool]  # of every SymPy symbol
    bound: Mapping[str, Array] = field(default_factory=dict)
    _done: dict[tuple[Any, ...], Array] = field(default_factory=dict, init=False)

    def positions(self, indices: frozenset[Index]) -> Iterator[dict[Index, int]]:
        """Every value of some free indices."""
        ordered = sorted(indices)
        for values in product(*(range(index.size.at(self.point.sizes)) for index in ordered)):
            yield dict(zip(ordered, values, strict=True))

    def value(self, term: Term, at: Mapping[Index, int]) -> Array:
        key = (term, *(at[index] for index in term.indices))
        if key not in self._done:
            self.budget.spend(_ENTRY_WORK * prod(self.point.dimensions(term)))
            self._done[key] = self._rule(term, at)
        return self._done[key]

    def _rule(self, term: Term, at: Mapping[Index, int]) -> Array:
        shape = self.point.dimensions(term)

        def arg(position: int) -> Array:
            return self.value(term.args[position], at)

        match term.op:
            case "symbol":
                return self._symbol(term, at)
            case "number":
                return filled(shape, lambda *_: sympy.Rational(term.value.numerator, term.value.denominator))
            case "pi":
                return filled(shape, lambda *_: sympy.pi)
            case "size" | "zero" | "ones" | "eye" | "basis" | "select" | "position":
                return self._numbers(term, at)
            case "add":
                return sum(map(arg, range(1, len(term.args))), arg(0))
            case "mul" | "hadamard":
                if term.args[0].is_scalar and arg(0)[0, 0] == 0:  # what an indicator leaves out need have no value
                    return self.value(t.zero(term.shape), at)
                is_entrywise = term.op == "hadamard" or any(side.is_scalar for side in term.args)
                return arg(0) * arg(1) if is_entrywise else arg(0) @ arg(1)
            case "transpose":
                return arg(0).T
            case "inverse":
                return inverse(arg(0))
            case "pinv":
                if not all(entry.is_Rational for entry in arg(0).flat):
                    raise Inexpressible
                return np.array(sympy.Matrix(arg(0)).pinv().tolist(), dtype=object)
            case "power":
                return arg(0) ** arg(1)
            case "trace":
                return filled(shape, lambda *_: np.trace(arg(0)))
            case "det":
                return filled(shape, lambda *_: _determinant(sympy.Matrix(arg(0))))
            case "map":
                formula = FUNCTIONS[term.function].formula
                return self.value(formula(term.args[0]), at) if formula else _each(primitive(term.function), arg(0))
            case "kron":
                return np.kron(arg(0), arg(1))
            case "vec":
                return arg(0).T.reshape(shape)
            case "block":
                return np.block([[self.value(cell, at) for cell in row] for row in t.block_rows(term)])
            case "sum" | "prod":
                parts = [self.value(term.args[0], {**at, **own}) for own in self.positions(frozenset([term.index]))]
                return _each(sympy.Add if term.op == "sum" else sympy.Mul, *parts)
            case "gradient" | "derivative":
                return self._derivative(term, at).reshape(shape)
            case _:
                assert_never(term.op)

    def _numbers(self, term: Term, at: Mapping[Index, int]) -> Array:
        self.point.positions.update(at)
        return np.array([list(map(_number, row)) for row in numbers.table(self.point.value(term))], dtype=object)

    def _symbol(self, term: Term, at: Mapping[Index, int]) -> Array:
        name, facts = term.name, term.facts
        if name in self.bound:
            return self.bound[name]
        if name in self.solved:
            return self.value(self.solved[name], at)
        arguments = [
            sympy.expand(entry) for arg in term.args for entry in self.value(arg, at).flat if self._fits(entry)
        ]
        is_moving = any(argument.free_symbols for argument in arguments)
        if term.symbol.by or (is_moving and not self.is_symbolic(term)):
            raise Inexpressible
        if not self.is_symbolic(term):
            return self._numbers(term, at)

        def entry(row: int, column: int) -> Any:
            above, below = row < column, row > column
            if (above and facts & {"diagonal", "lower triangular"}) or (
                below and facts & {"diagonal", "upper triangular"}
            ):
                return sympy.S.Zero
            if "skew-symmetric" in facts and not above:
                return -entry(column, row) if below else sympy.S.Zero
            if below and "symmetric" in facts:
                return entry(column, row)
            known = {**self.assumptions, **({"positive": True} if "positive" in facts and self.assumptions else {})}
            label = f"{name}[{row},{column}]"
            return (
                sympy.Function(label, **known)(*arguments)
                if is_moving
                else sympy.Symbol(f"{label}{arguments}", **known)
            )

        return filled(self.point.dimensions(term), entry)

    def _fits(self, expression: Any, walks: int = 1) -> bool:
        """Charges for walks over the expression, which repeats each part that is shared."""
        for _ in sympy.preorder_traversal(expression):
            self.budget.spend(walks * (_ENTRY_WORK // 4))
        return True

    def slopes(self, entries: Sequence[Any], variables: Sequence[Any]) -> Array:
        """The Jacobian, by SymPy."""
        found = [
            [sympy.Add(*slopes_of_parts(entry, each)) for each in variables]
            for entry in entries
            if self._fits(entry, len(variables))
        ]
        return np.array(found, dtype=object)

    def _derivative(self, term: Term, at: Mapping[Index, int]) -> Array:
        body, variable, *others = term.args
        label = f"{variable.name}#{len(self.bound)}"
        own = filled(self.point.dimensions(variable), lambda *cell: sympy.Symbol(f"{label}{cell}", **self.assumptions))
        inner = replace(self, bound={**self.bound, variable.name: own}).value(body, at)
        slopes = self.slopes(list(inner.flat), list(own.flat))
        moved = dict(zip(own.flat, self.value(others[0], at).flat, strict=True))
        slopes = _each(
            lambda slope: slope.subs(moved) if slope.has(sympy.Derivative) else slope.xreplace(moved), slopes
        )
        return slopes if term.op == "gradient" else slopes @ self.value(others[1], at).reshape(-1, 1)


def filled(shape: tuple[int, int], entry: Callable[[int, int], Any]) -> Array:
    return np.array([[entry(row, column) for column in range(shape[1])] for row in range(shape[0])], dtype=object)


def _each(function: Callable[..., Any], *arrays: Array) -> Array:
    return filled(arrays[0].shape, lambda *cell: function(*(array[cell] for array in arrays)))


def _number(value: numbers.Value) -> Any:
    if numbers.is_exact(value):
        return sympy.Rational(int(value.p), int(value.q))
    return sympy.Float(value.mid().str(DIGITS, radius=False), DIGITS)


def _determinant(matrix: Any) -> Any:
    if all(entry.is_Number for entry in matrix):
        return matrix.det()
    if matrix.rows > _LARGEST_INVERSE:
        raise Inexpressible
    with dotprodsimp(False):
        return matrix.det(method="laplace")


def inverse(array: Array) -> Array:
    """By cofactors, which leaves the entries unexpanded."""
    matrix = sympy.Matrix(array)
    determinant = _determinant(matrix)
    if determinant == 0:
        raise Inexpressible
    if all(entry.is_Rational for entry in matrix):
        return np.array(matrix.inv().tolist(), dtype=object)

    def cofactor(row: int, column: int) -> Any:
        return (-1) ** (row + column) * _determinant(matrix.minor_submatrix(column, row)) if matrix.rows > 1 else 1

    return filled(array.shape, lambda *cell: cofactor(*cell) / determinant)
