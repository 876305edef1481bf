"""One step before it is judged: its two sides, where it stands, and what the lines before it came to."""

from dataclasses import dataclass, field

from derive.elaborate.claims import Statement
from derive.read.document import Span
from derive.resolve.hypotheses import Hypothesis
from derive.resolve.names import size_of
from derive.resolve.passages import Passage
from derive.resolve.scope import Scope
from derive.results import Mistake, Role, Verdict
from derive.steps.attempts import Attempt, Premises
from derive.steps.repairs import Fix

_LEAST_PROMINENT = 13  # nodes


@dataclass(frozen=True)
class Link:
    statement: Statement
    passage: Passage
    scope: Scope
    span: Span
    place: int  # in its chain, from 0
    before: "Finding | None" = None  # of the link before it in the chain
    premises: tuple[Premises, ...] = ()
    previous: Hypothesis | None = None  # the equation just before, which an arrow or "so" would draw it from
    excluded: frozenset[Hypothesis] = frozenset()  # equations that it must not rest on, such as those of its own chain
    has_zero_end: bool = False  # its chain starts or ends with 0, so a common factor may have been dropped from it
    follows_failure: bool = False  # the last claim before it failed too, in much the same symbols
    unchecked_before: int = 0  # steps of the document
    unknowns: frozenset[str] = frozenset()  # the variables of the derivatives that were set to zero

    @property
    def is_prominent(self) -> bool:
        """Whether it is displayed, or too long to be an aside."""
        return self.passage.display or size_of(self.statement.left) + size_of(self.statement.right) >= _LEAST_PROMINENT


@dataclass(frozen=True, slots=True)
class Finding:
    """What `policy` made of a link."""

    role: Role
    verdict: Verdict
    reason: str
    attempt: Attempt | None = None
    hint: str | None = None
    mistake: Mistake | None = None
    fix: Fix | None = None
    defines: bool = False  # from here on, its left side has its right side for value
    is_backwards: bool = False  # or the other way round
    is_usable: bool = True  # later steps may rest on it
    failures: tuple[Attempt, ...] = field(default=(), repr=False)

    @property
    def holds(self) -> bool:
        return self.verdict in ("proved", "tested", "slip")
