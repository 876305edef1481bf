"""From a normal form back to a term: how a result is shown once it has been expanded and collected."""

from fractions import Fraction

from derive.algebra import terms as t
from derive.algebra.calculus import without_derivatives
from derive.algebra.printing import shown
from derive.algebra.sizes import Shape, named
from derive.algebra.terms import Index, Term
from derive.budget import PROOF_WORK, Budget, Exhausted
from derive.judge.proof.alphabet import Exponent, NormalProduct, Poly, Unsupported
from derive.judge.proof.normal import Normaliser

INDEX_LETTERS = "ijklmpqrs"


def expanded(term: Term) -> Term | None:
    """An equal term, multiplied out with like terms collected; None if the normal form cannot hold it."""
    ring = Normaliser(Budget(PROOF_WORK))
    try:
        taken = {shown(index.name) for index in term.indices} | term.symbols
        return _Reader(ring, taken).poly(ring.normal(without_derivatives(term)), term.shape)
    except (Exhausted, Unsupported, RecursionError, t.IllShaped):  # the form forgets the shapes of arguments
        return None


def are_equal(first: Term, second: Term) -> bool:
    """Whether the two have one normal form. If not, they may still be equal."""
    gap = expanded(t.sub(first, second)) if first.shape == second.shape else None
    return gap is not None and gap.op == "zero"


class _Reader:
    def __init__(self, ring: Normaliser, taken: set[str]) -> None:
        self.ring = ring
        self.taken = taken
        self.renamed: dict[Index, Index] = {}

    def poly(self, poly: Poly, shape: Shape = t.UNIT.shape) -> Term:
        terms = [
            t.mul(t.number(Fraction(int(value.p), int(value.q))), self.monomial(monomial, shape))
            for monomial, value in poly.items()
        ]
        return t.add(t.zero(shape), *terms)

    def monomial(self, monomial: NormalProduct, shape: Shape) -> Term:
        outer = self.renamed
        in_use = self.taken | {index.name for index in outer.values()}
        letters = [letter for letter in INDEX_LETTERS if letter not in in_use]
        if len(letters) < len(monomial.bound):
            raise Unsupported
        named_anew = zip(monomial.bound, letters, strict=False)
        self.renamed = outer | {index: Index(letter, index.size) for index, letter in named_anew}
        scalars = [self.raised(atom, exponent) for atom, exponent in monomial.atoms]
        word = t.mul(*map(self.part, monomial.word)) if monomial.word else t.eye(shape[0])
        term = t.mul(t.UNIT, *scalars, word)
        for index in reversed(monomial.bound):
            term = t.summed(self.renamed[index], term)
        self.renamed = outer
        return term

    def raised(self, atom: int, exponent: Exponent) -> Term:
        power = t.power(self.part(atom), t.number(abs(exponent)))
        return power if exponent > 0 else t.inverse(power)

    def part(self, number: int) -> Term:
        part = self.ring.parts[number]
        if part.is_transpose:
            return t.transpose(self.part(part.transposed))
        match part.kind:
            case "symbol":
                return Term("symbol", part.shape, tuple(map(self.poly, part.inside)), part.data)
            case "position":
                return Term("position", part.shape, (self.poly(part.inside[0]),))
            case "size":
                return t.size(named(part.data))
            case "pi":
                return t.PI
            case "ones":
                return t.ones(part.shape)
            case "basis":
                return t.basis(self.renamed.get(part.data, part.data))
            case "select":
                return t.select(part.data, part.shape[1], part.shape[0])
            case "word" | "poly":
                return self.poly(part.inside[0])
            case "trace":
                return t.trace(self.poly(part.inside[0]))
            case "det":
                return t.det(self.poly(part.inside[0], (part.data, part.data)))
            case "inverse":
                return t.inverse(self.poly(part.inside[0], part.shape))
            case "exp" | "log" | "abs" | "function" if part.data != "parity":
                return t.apply(part.data or part.kind, self.poly(part.inside[0]))
            case "raised":
                return t.power(*map(self.poly, part.inside))
            case _:
                raise Unsupported
