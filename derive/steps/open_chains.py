"""A chain as far as it has been followed."""

from dataclasses import dataclass, field
from typing import NamedTuple

from derive.read.document import Span
from derive.resolve.hypotheses import Hypothesis, Origin
from derive.resolve.passages import Passage
from derive.resolve.scope import Scope
from derive.steps.links import Finding, Link
from derive.syntax.tree import Node


@dataclass(frozen=True, slots=True)
class Expression:
    """One member of a chain. `step` is the position in `Result.steps` of the step that it ends, if it ends one."""

    node: Node | None
    sign: str
    span: Span
    scope: Scope
    passage: Passage
    step: int | None = None


class Judged(NamedTuple):
    link: Link
    finding: Finding
    at: int  # the position of its entry


@dataclass
class OpenChain:
    """A chain so far. It may run over several formulas."""

    members: list[Expression]
    last: Judged | None = None
    own: list[Hypothesis] = field(default_factory=list)
    latest: Hypothesis | None = None  # relates its first member to its last
    sign: str = "="  # the relation between those two
    mistake: int | None = None
    origin: Origin = "derived"
    is_condition: bool = False
    rests_on: list[Hypothesis] = field(default_factory=list)
