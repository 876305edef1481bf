"""What a check returns. These are plain values: renderers display them, and decide nothing."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from derive.algebra.claims import Claim
    from derive.read.document import Document, Span

Verdict = Literal["proved", "tested", "given", "slip", "wrong", "unchecked"]
Mistake = Literal[
    "sign", "factor", "transpose", "order", "missing-term", "extra-term", "shape", "inverse", "index", "other"
]
Role = Literal["link", "consequence", "definition", "condition", "declaration", "remark"]
Grid = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Counterexample:
    """Values, by LaTeX name, on which the two sides differ. A number is a 1 x 1 grid."""

    values: dict[str, Grid]
    left: Grid
    right: Grid


@dataclass(frozen=True)
class Repair:
    """Verified LaTeX to put in place of `span`, which is one side of a step. Only the text at `changed` differs."""

    span: Span
    latex: str
    changed: Span | None = None  # None if all of it does
    standard: str | None = None  # the same side without the author's macros, if it is not `latex` itself
    fits: bool = True  # false if no edit of the source was found to give this side, so that none may be made
    is_certain: bool = False  # it mends one named slip, and neither replaces the side nor copies the other


@dataclass(frozen=True)
class CrossCheck:
    """What an independent system made of a step."""

    system: Literal["JAX", "SymPy"]
    agrees: bool | None  # None where the system could not compute it
    detail: str


@dataclass(frozen=True)
class Citation:
    """A line that states a hypothesis which a verdict used."""

    path: str
    cell: int | None
    line: int


@dataclass(frozen=True)
class Step:
    """One link of a chain, or one equation. In its sentences, LaTeX stands between dollars."""

    path: str
    cell: int | None
    line: int
    end_line: int
    span: Span
    source: str
    role: Role
    verdict: Verdict
    reason: str
    hint: str | None = None  # what the author can add to have the step checked
    reading: str = ""  # the whole claim as it was understood, in LaTeX
    assumes: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    follows: int | None = None  # the line of the mistake that this step carries
    mistake: Mistake | None = None
    fault: Span | None = None  # the least text that shows the mistake
    repair: Repair | None = None
    counterexample: Counterexample | None = None
    cross_checks: tuple[CrossCheck, ...] = ()
    rests_on: tuple[int, ...] = ()  # positions in `Result.steps` of the earlier steps that this one continues or uses
    cites: tuple[Citation, ...] = ()
    claim: Claim | None = field(default=None, repr=False, compare=False)

    @property
    def fix(self) -> str | None:
        return (self.repair.standard or self.repair.latex) if self.repair else None

    @property
    def sympy(self) -> tuple[Any, Any] | None:
        """The two sides as SymPy expressions, or None where SymPy cannot express them."""
        from derive.judge.sympy_witness import sides  # SymPy is slow to import

        return sides(self.claim) if self.claim else None


@dataclass(frozen=True)
class SymbolInfo:
    """How a symbol was understood, as in `("X", "an $n \\times d$ matrix, full column rank")`."""

    latex: str
    meaning: str


@dataclass(frozen=True)
class Result:
    document: Document = field(repr=False)
    steps: tuple[Step, ...]
    symbols: tuple[SymbolInfo, ...] = ()

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(step.verdict for step in self.steps)

    @property
    def status(self) -> int:
        """The exit status of `derive check`: 1 if a step is wrong, 3 if one is unchecked or none was found."""
        counts = self.counts
        if counts["wrong"]:
            return 1
        return 3 if counts["unchecked"] or not (counts["proved"] or counts["tested"] or counts["slip"]) else 0
