"""What is put to the judge."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from derive.algebra.sizes import Size
from derive.algebra.terms import Term, has_derivative, subterms

Comparison = Literal["=", "<=", "<", "parallel"]


class Equation(NamedTuple):
    left: Term
    right: Term


@dataclass(frozen=True, slots=True)
class Claim:
    """`left relation right`, for all sizes and values that meet the premises and the symbols' own facts.

    "parallel" says that each side is a multiple of the other.
    """

    left: Term
    right: Term
    relation: Comparison = "="
    premises: tuple[Equation, ...] = ()
    unknowns: frozenset[str] = frozenset()  # the symbols that the premises are about
    bounds: tuple[Size, ...] = ()  # each is at least 0
    abbreviations: tuple[Term, ...] = ()  # subterms that the author gave a name, and may treat as plain symbols

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.left, self.right, *(side for premise in self.premises for side in premise))

    @property
    def has_derivative(self) -> bool:
        return has_derivative(self.left, self.right)

    def symbols(self) -> dict[str, Term]:
        """The free symbols, by name, in order of appearance."""
        roots = self.terms
        free = frozenset().union(*(root.symbols for root in roots))
        found = [term for term in subterms(*roots) if term.op == "symbol" and term.name in free]
        # A function's derivative has its name, but may have another shape.
        return {term.name: term for term in (*found, *(each for each in found if not each.symbol.by))}

    def mapped(self, change: Callable[[Term], Term]) -> "Claim":
        premises = tuple(Equation(change(left), change(right)) for left, right in self.premises)
        return replace(self, left=change(self.left), right=change(self.right), premises=premises)
