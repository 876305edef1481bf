"""The normal form of each operator."""

from collections.abc import Callable
from typing import assert_never

from derive.algebra import terms as t
from derive.algebra.functions import FUNCTIONS
from derive.algebra.terms import Term
from derive.budget import Budget
from derive.judge.proof import blocks
from derive.judge.proof.alphabet import Indeterminate, Poly, Unsupported, accumulate, constant, of_word
from derive.judge.proof.kronecker import Kronecker


class Normaliser(Kronecker):
    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self._done: dict[Term, Poly] = {}
        self._fresh = 0
        self.invertible: set[Term] = set()  # what the claim inverts, anywhere

    def normal(self, term: Term) -> Poly:
        result = self._done.get(term)
        if result is None:
            self.budget.spend()
            result = self._done[term] = self._rule(term, term.args)
        return result

    def _rule(self, term: Term, args: tuple[Term, ...]) -> Poly:
        normal = self.normal
        match term.op:
            case "mul":
                return self.product(normal(args[0]), normal(args[1]))
            case "add":
                total: Poly = {}
                for arg in args:
                    accumulate(total, normal(arg))
                return total
            case "symbol":
                return self.symbol(term.symbol, term.shape, *map(normal, args))
            case "transpose":
                return self.transpose(normal(args[0]))
            case "number":
                return constant(term.value)
            case "basis":
                return of_word(self.basis(term.index))
            case "sum":
                return self.summed([term.index], normal(args[0]))
            case "prod":
                return self.product_over(term.index, normal(args[0]))
            case "position":
                return self._position(normal(args[0]))
            case "inverse":
                inverse = self.inverse(normal(args[0]), term.shape[0])
                if term.is_scalar:
                    self.nonzero.update(self.factor_atoms(inverse))
                return inverse
            case "power":
                return self.raised(normal(args[0]), normal(args[1]))
            case "map":
                if formula := FUNCTIONS[term.function].formula:
                    return normal(formula(args[0]))
                return self._entrywise(term, lambda entry: self.function(term.function, entry))
            case "hadamard":
                return self._entrywise(term, self.product)
            case "trace":
                return self.trace(normal(args[0]), args[0].shape[0])
            case "det":
                if args[0].op == "block" and (formula_by_blocks := blocks.determinant(args[0], self.invertible)):
                    self.used["the determinant of a block matrix"] = None
                    return normal(formula_by_blocks)
                return self.det(normal(args[0]), args[0].shape[0])
            case "size":
                return self.size(term.size)
            case "pi":
                return self.atom(Indeterminate("pi", facts=frozenset(["positive"])))
            case "zero" | "eye":
                return constant(term.op == "eye")
            case "ones":
                return of_word(self.ones(term.shape[0]))
            case "select":
                return self.select(term.size, term.shape)
            case "block":
                return normal(blocks.placed(term))
            case "pinv":
                if formula_for_rank := _full_rank_pinv(args[0]):
                    return normal(formula_for_rank)
                return self.pseudo_inverse(normal(args[0]), term.shape)
            case "kron":
                return self.kron((normal(args[0]), args[0].shape), (normal(args[1]), args[1].shape))
            case "vec":
                return self.vec(normal(args[0]), args[0].shape)
            case "gradient" | "derivative":
                raise Unsupported  # `without_derivatives` comes first
            case _:
                assert_never(term.op)

    def _position(self, pick: Poly) -> Poly:
        return self.atom(Indeterminate("position", None, (pick,), self._position, frozenset(["positive"])))

    def _entrywise(self, term: Term, combine: Callable[..., Poly]) -> Poly:
        self._fresh += 1
        indices, down, across = t.unit_entries(term.shape, f"~{self._fresh}")
        entry = combine(*(self.normal(t.mul(t.transpose(down), arg, across)) for arg in term.args))
        placed = self.product(entry, self.normal(t.mul(down, t.transpose(across))))
        return self.summed(indices, placed)


def _full_rank_pinv(matrix: Term) -> Term | None:
    facts = matrix.facts if matrix.op == "symbol" else frozenset()
    flipped = t.transpose(matrix)
    if "invertible" in facts:
        return t.inverse(matrix)
    if "full column rank" in facts:
        return t.mul(t.inverse(t.mul(flipped, matrix)), flipped)
    return t.mul(flipped, t.inverse(t.mul(matrix, flipped))) if "full row rank" in facts else None
