"""The exact value of each operator."""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from math import isqrt
from typing import assert_never

from flint import arb, fmpq, fmpq_mat

from derive.algebra import terms as t
from derive.algebra.facts import ENTRYWISE
from derive.algebra.functions import FUNCTIONS
from derive.algebra.sizes import SCALAR, Shape
from derive.algebra.terms import Index, Term
from derive.budget import LARGEST_NUMBER_BITS, Budget, TooLarge
from derive.judge import numbers
from derive.judge.numbers import Undefined, Value

Key = tuple[str, tuple[tuple[float, ...], ...]]  # a symbol's name, and the arguments that it is taken at

_GROWING = frozenset(("number", "mul", "hadamard", "kron", "inverse", "pinv", "det", "power", "prod"))
_ENTRY_BY_ENTRY = frozenset(("symbol", "map", "hadamard", "kron", "vec", "block"))
_INDICATORS = ("is_zero", "is_positive")
_SHORT = 256  # bits
_PRODUCTS_AN_OPERATION = 64  # of short numbers


class Point:
    """Sizes, indices and symbols, all given values. A symbol gets its value from `draw` when first needed."""

    def __init__(self, sizes: dict[str, int], draw: Callable[[Term, int, int], Value], budget: Budget) -> None:
        self.sizes = sizes
        self.draw = draw
        self.budget = budget
        self.values: dict[Key, Value] = {}
        self.positions: dict[Index, int] = {}
        self._done: defaultdict[frozenset[str], dict[object, Value]] = defaultdict(dict)  # by the symbols of each term
        self._extents: dict[Shape, tuple[int, int]] = {SCALAR: (1, 1)}
        self._shapes: dict[Key, Shape] = {}
        self._bits = 0  # of the longest number so far, by which further work is weighed

    def assign(self, key: Key, value: Value) -> None:
        self.values[key] = value
        for symbols in [symbols for symbols in self._done if key[0] in symbols]:
            del self._done[symbols]

    def dimensions(self, term: Term) -> tuple[int, int]:
        found = self._extents.get(term.shape)
        if found is None:
            found = self._extents[term.shape] = term.shape[0].at(self.sizes), term.shape[1].at(self.sizes)
        return found

    def value(self, term: Term) -> Value:
        key = (term, *map(self.positions.__getitem__, term.indices)) if term.indices else term
        done = self._done[term.symbols]
        result = done.get(key)
        if result is None:
            self.budget.spend(1 if term.is_scalar and self._bits < _SHORT else self._work(term))
            result = done[key] = self._rule(term, term.args)
            if term.op in _GROWING and (bits := numbers.height(result)) > self._bits:
                self._bits = bits
                if bits > LARGEST_NUMBER_BITS:
                    raise TooLarge
        return result

    def _work(self, term: Term) -> int:
        """The operations that the term's own operator takes. They are charged before any memory is taken."""
        rows, columns = self.dimensions(term)
        products = rows * columns
        if term.op == "symbol" and term.facts - ENTRYWISE and min(rows, columns) > 1:
            side = max(rows, columns)  # it is drawn, and its facts confirmed, by elimination
            return 1 + _weighed(products * _PRODUCTS_AN_OPERATION // 2, self._bits) + _weighed(side**3, side**2)
        if term.op in _ENTRY_BY_ENTRY:
            products *= _PRODUCTS_AN_OPERATION // 2
        elif term.op == "mul" and not term.args[1].is_scalar:
            products *= self.dimensions(term.args[0])[1]
        return 1 + _weighed(products, self._bits)

    def _eliminated(self, term: Term) -> Value:
        """The operand of an inverse or a determinant. Elimination makes its numbers longer with each row."""
        operand = self.value(term)
        rows = max(self.dimensions(term))
        bits = numbers.height(operand) * (rows if numbers.is_exact(operand) else 1)
        if bits > LARGEST_NUMBER_BITS:
            raise TooLarge
        self.budget.spend(_weighed(rows**3, bits))
        return operand

    def _rule(self, term: Term, args: tuple[Term, ...]) -> Value:
        value = self.value
        match term.op:
            case "mul":
                if args[0].function in _INDICATORS and args[0].is_scalar and not value(args[0]):
                    return value(t.zero(term.shape))  # what an indicator leaves out need have no value
                product = numbers.times(value(args[0]), value(args[1]))
                return product[0, 0] if term.is_scalar and not args[0].is_scalar else product
            case "add":
                return _total([value(arg) for arg in args])
            case "transpose":
                return value(args[0]).transpose()
            case "symbol":
                name, _, by = term.symbol
                key = (name + "".join(f"'{at}" for at in by) if by else name, tuple(map(self._argument, args)))
                if self._shapes.setdefault(key, term.shape) != term.shape:
                    raise Undefined  # one unknown was read with two shapes
                if key not in self.values:
                    self.values[key] = self.draw(term, *self.dimensions(term))
                elif numbers.dimensions(self.values[key]) != self.dimensions(term):
                    raise Undefined  # or it was solved for under the other shape
                return self.values[key]
            case "number":
                return fmpq(term.value.numerator, term.value.denominator)
            case "basis":
                return numbers.identity(term.index.size.at(self.sizes), 1, self.positions[term.index])
            case "position":
                pick = args[0]
                return fmpq(1 + (self.positions[pick.index] if pick.op == "basis" else value(pick).entries().index(1)))
            case "sum":
                return _total(self._each(term))
            case "prod":
                return reduce(numbers.times, self._each(term))
            case "inverse":
                return numbers.inverse(self._eliminated(args[0]))
            case "power":
                return numbers.power(value(args[0]), value(args[1]))
            case "map":
                if formula := FUNCTIONS[term.function].formula:
                    return value(formula(args[0]))
                return numbers.entrywise(lambda entry: numbers.primitive(term.function, entry), value(args[0]))
            case "size":
                return fmpq(term.size.at(self.sizes))
            case "pi":
                return arb.pi()
            case "zero":
                return fmpq(0) if term.is_scalar else fmpq_mat(*self.dimensions(term))
            case "eye":
                return numbers.identity(*self.dimensions(term))
            case "ones":
                return fmpq_mat([[1]] * self.dimensions(term)[0])
            case "select":
                return numbers.identity(*self.dimensions(term), term.size.at(self.sizes))
            case "trace":
                square = value(args[0])
                return _total([square[at, at] for at in range(square.nrows())])
            case "det":
                return self._eliminated(args[0]).det()
            case "pinv":
                return numbers.pseudo_inverse(self._eliminated(args[0]))
            case "hadamard":
                return numbers.entrywise(numbers.times, value(args[0]), value(args[1]))
            case "kron":
                left, right = (numbers.table(value(arg)) for arg in args)
                return self._filled(term, [a * b for row in left for other in right for a in row for b in other])
            case "vec":
                return self._filled(term, numbers.entries(value(args[0]).transpose()))
            case "block":
                bands = [zip(*(numbers.table(value(cell)) for cell in row), strict=True) for row in t.block_rows(term)]
                return self._filled(term, [entry for band in bands for line in band for part in line for entry in part])
            case "gradient" | "derivative":
                raise Undefined  # `without_derivatives` comes first
            case _:
                assert_never(term.op)

    def _argument(self, term: Term) -> tuple[float, ...]:
        pick = term.args[0] if term.op == "position" else term
        return (self.positions[pick.index] + 1.0,) if pick.op == "basis" else numbers.fingerprint(self.value(term))

    def _each(self, term: Term) -> list[Value]:
        index, count = term.index, term.index.size.at(self.sizes)
        self.budget.spend(count * self._work(term) // 4)
        outer, parts = self.positions.get(index, 0), []
        for position in range(count):
            self.positions[index] = position
            parts.append(self.value(term.args[0]))
        self.positions[index] = outer
        return parts

    def _filled(self, term: Term, entries: list[Value]) -> Value:
        return numbers.matrix(*self.dimensions(term), entries)


def _weighed(products: int, bits: int) -> int:
    """Multiplying numbers that are k times as long costs about k^1.5 times as much."""
    length = 1 + bits // _SHORT
    return products * length * isqrt(length) // _PRODUCTS_AN_OPERATION


def _total(parts: list[Value]) -> Value:
    result = parts[0]
    for part in parts[1:]:
        if type(result) is not type(part):
            result, part = numbers.alike(result, part)
        result = result + part
    return result
