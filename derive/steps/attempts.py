"""One reading of a statement with its outcome, and the premises that a reading may take."""

from dataclasses import dataclass
from functools import cached_property

from derive.algebra.claims import Claim
from derive.elaborate.claims import Elaborated, Statement
from derive.elaborate.reading import Clash, Reading, Unreadable
from derive.judge.decide import Outcome, Proved, Refuted, Sampled
from derive.resolve.hypotheses import Hypothesis, Relation, relations_among


@dataclass(frozen=True)
class Premises:
    """Relations that a statement may follow from, the stems that they are solved for, and the cost of using them."""

    hypotheses: tuple[Hypothesis, ...]
    unknowns: frozenset[str]
    cost: float


@dataclass(eq=False)
class Attempt:
    """One reading of a statement, and what the judge made of it."""

    statement: Statement
    reading: Reading
    elaborated: Elaborated | None
    outcome: Outcome | Clash | Unreadable
    cost: float = 0

    @property
    def holds(self) -> bool:
        return isinstance(self.outcome, Proved | Sampled)

    @property
    def is_all_zero(self) -> bool:
        """Whether it holds with both sides at zero."""
        return isinstance(self.outcome, Proved | Sampled) and self.outcome.both_zero

    @property
    def clash(self) -> Clash | None:
        return self.outcome if isinstance(self.outcome, Clash) else None

    @property
    def claim(self) -> Claim | None:
        if isinstance(self.outcome, Refuted) and self.elaborated and len(self.elaborated.claims) > 1:
            return self.outcome.trials.claim
        return self.elaborated.claims[0] if self.elaborated else None

    @cached_property
    def one_sided(self) -> frozenset[str]:
        """The symbols that one side has, and neither the other side nor a premise."""
        if self.claim is None:
            return frozenset()
        left, right, *others = (term.symbols for term in self.claim.terms)
        if others:
            return (left | right).difference(*others)
        return left ^ right

    @property
    def relations(self) -> list[tuple[Relation, Hypothesis]]:
        return relations_among(self.reading.cited)
