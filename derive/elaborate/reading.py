"""A reading: the choices that settle what is ambiguous, and all that was assumed on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from derive import messages
from derive.read.document import Span
from derive.resolve.hypotheses import Hypothesis
from derive.resolve.names import Name
from derive.resolve.scope import Scope


class Choice(NamedTuple):
    topic: str
    subject: str = ""


class Offer(NamedTuple):
    """The options of a choice, the likeliest first, and what it costs to take another."""

    options: tuple[str, ...]
    cost: float


Choices = Mapping[Choice, str]
PREMISES = Choice("premises")
MOMENTS_USED = Choice("moments")


class Unreadable(Exception):
    """The statement has no meaning that can be put to the judge, under this reading."""


class Clash(Exception):
    """Shapes do not fit. `stems` are the symbols whose shapes, if they were guessed, may be to blame."""

    def __init__(
        self, message: str, span: Span, stems: frozenset[str], template: str = "", *, fits_as_row: bool = False
    ) -> None:
        super().__init__(message)
        self.fits_as_row = fits_as_row  # a vector stands before a matrix, as in `x W`
        self.has_scalar = r"$1 \times 1$" in message or template in (messages.NOT_SCALAR, messages.DIVIDES_BY_ARRAY)
        self.is_internal = template != messages.SIDES_DIFFER  # it lies within one side
        self.is_product = template in (messages.CANNOT_MULTIPLY, messages.NOT_SQUARE)
        self.wants_square = template == messages.NOT_SQUARE
        self.is_of_arrays = template in (messages.SIDES_DIFFER, messages.DIVIDES_BY_ARRAY) or (
            template == messages.CANNOT_ADD and not self.has_scalar
        )
        self.span = span
        self.stems = stems


@dataclass
class Reading:
    """Filled in while one statement is elaborated under the choices that were `taken`."""

    scope: Scope
    taken: Choices
    offers: dict[Choice, Offer] = field(default_factory=dict)
    assumes: dict[str, None] = field(default_factory=dict)
    cited: dict[Hypothesis, None] = field(default_factory=dict)
    doubts: dict[str, None] = field(default_factory=dict)  # why a pass would be no more than a hint
    gaps: dict[str, None] = field(default_factory=dict)  # why a failure would prove nothing
    folded: dict[Choice, Name] = field(default_factory=dict)  # defined names, by the choice that would unfold each
    unshared: frozenset[str] = frozenset()  # the keys of the names that are written on one side only
    sizes: set[str] = field(default_factory=set)  # the letters that were read as sizes
    slip: tuple[str, str] | None = None  # the name that is written, and the one that it is read as
    _asked: dict[Choice, str | None] = field(default_factory=dict)

    def option(self, choice: Choice) -> str | None:
        """The option that was taken, if any. The choice is not offered."""
        taken = self._asked[choice] = self.taken.get(choice)
        return taken

    def choose(self, topic: str, subject: str, options: Sequence[str], cost: float = 1) -> str:
        choice = Choice(topic, subject)
        if len(options) > 1 and choice not in self.offers:
            self.offers[choice] = Offer(tuple(options), cost)
        taken = self.option(choice)
        return taken if taken is not None and taken in options else options[0]

    def opts(self, topic: str, subject: str = "", cost: float = 1, *, usually: bool = False) -> bool:
        """A choice between yes and no."""
        return self.choose(topic, subject, ("yes", "no") if usually else ("no", "yes"), cost) == "yes"

    def assume(self, message: str) -> None:
        self.assumes[message] = None

    def cite(self, hypothesis: Hypothesis) -> None:
        self.cited[hypothesis] = None

    def doubt(self, message: str) -> None:
        self.doubts[message] = None

    def leave_open(self, message: str) -> None:
        self.gaps[message] = None

    def continued(self) -> "Reading":
        """A reading for one further stage. It starts with the notes that a stage may look at."""
        return Reading(self.scope, self.taken, cited=dict(self.cited), gaps=dict(self.gaps), slip=self.slip)

    def would_choose_as(self, other: "Reading") -> bool:
        """Whether the other takes the same option for each choice that this one was asked."""
        return list(map(other.taken.get, self._asked)) == list(self._asked.values())

    def take_in(self, stage: "Reading") -> None:
        """Adds the notes of a reading that continued this one, or one like it."""
        self.offers = self.offers | stage.offers | self.offers  # the first offer of a choice stands
        self.assumes |= stage.assumes
        self.doubts |= stage.doubts
        self.folded |= stage.folded
        self.cited, self.gaps, self.slip, self.sizes = dict(stage.cited), dict(stage.gaps), stage.slip, stage.sizes
