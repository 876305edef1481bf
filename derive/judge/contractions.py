"""Products, traces and sums of terms as one `einsum`.

A basis vector or an identity only says that two axes are one. So `\\sum_i e_i^T X` builds no identity matrix, and a
chain of products is multiplied in the cheapest order.
"""

from dataclasses import dataclass
from functools import lru_cache
from string import ascii_letters

from derive.algebra import terms as t
from derive.algebra.sizes import ONE, Size
from derive.algebra.terms import Index, Term

Axis = int | None  # None for the rows or columns of a value that has only one

_MOST_OPERATORS = 14  # past this, a factor is computed on its own


@dataclass(frozen=True)
class Contraction:
    """In `subscripts`, a term has an axis for each free index, in order, then those of its shape that are not 1."""

    subscripts: str
    operands: tuple[Term, ...]


@lru_cache(maxsize=1024)
def contraction_of(term: Term) -> Contraction:
    """The term is a product, a transpose, a trace, a sum or a basis vector."""
    network = _Network()
    indices = {index: network.axis(index.size) for index in sorted(term.indices)}
    row, column = map(network.axis, term.shape)
    network.add(term, row, column, indices)
    return network.closed([*indices.values(), row, column])


class _Network:
    def __init__(self) -> None:
        self.operators = 0
        self.sizes: list[Size] = []
        self.same_as: list[int] = []
        self.operands: list[tuple[Term, list[Axis]]] = []

    def axis(self, size: Size) -> Axis:
        if size == ONE:
            return None
        self.sizes.append(size)
        self.same_as.append(len(self.same_as))
        return self.same_as[-1]

    def add(self, term: Term, row: Axis, column: Axis, indices: dict[Index, Axis]) -> None:
        args = term.args
        self.operators += term.op in ("mul", "hadamard", "trace", "sum")
        match term.op if self.operators <= _MOST_OPERATORS or not args else None:
            case "mul" if args[0].is_scalar or args[1].is_scalar:
                for arg in args:
                    self.add(arg, *((None, None) if arg.is_scalar else (row, column)), indices)
            case "mul":
                inner = self.axis(args[0].shape[1])
                self.add(args[0], row, inner, indices)
                self.add(args[1], inner, column, indices)
            case "hadamard":
                for arg in args:
                    self.add(arg, row, column, indices)
            case "transpose":
                self.add(args[0], column, row, indices)
            case "trace":
                diagonal = self.axis(args[0].shape[0])
                self.add(args[0], diagonal, diagonal, indices)
            case "sum":
                self.add(args[0], row, column, indices | {term.index: self.axis(term.index.size)})
            case "basis" | "eye":
                other = indices[term.index] if term.op == "basis" else column
                if row is not None and other is not None:
                    self.same_as[self._root(row)] = self._root(other)
            case _:
                self.operands.append((term, [*(indices[index] for index in sorted(term.indices)), row, column]))

    def closed(self, result: list[Axis]) -> Contraction:
        """`einsum` can neither repeat an axis in its result nor range over one that no operand has."""
        kept: list[Axis] = []
        for axis in (self._root(each) for each in result if each is not None):
            if axis in kept:
                copy = self.axis(self.sizes[axis])
                self.operands.append((t.eye(self.sizes[axis]), [axis, copy]))
                kept.append(copy)
            else:
                kept.append(axis)
        used = {self._root(axis) for _, axes in self.operands for axis in axes if axis is not None}
        idle = sorted(set(map(self._root, self.same_as)) - used)
        self.operands += [(t.ones((self.sizes[axis], ONE)), [axis]) for axis in idle]
        operands = self.operands or [(t.UNIT, [])]
        inputs = ",".join(self._letters(axes) for _, axes in operands)
        return Contraction(f"{inputs}->{self._letters(kept)}", tuple(term for term, _ in operands))

    def _letters(self, axes: list[Axis]) -> str:
        return "".join(ascii_letters[self._root(axis)] for axis in axes if axis is not None)

    def _root(self, axis: int) -> int:
        return axis if self.same_as[axis] == axis else self._root(self.same_as[axis])
