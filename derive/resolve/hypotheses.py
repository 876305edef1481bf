"""What can be known of a symbol, where it was said, and the append-only store that holds it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from derive.algebra.facts import Fact
from derive.algebra.sizes import Shape, Size
from derive.read.document import Span
from derive.resolve.names import MOMENTS, Name, arguments_of, innermost, is_call, names_in, stems_in
from derive.syntax.tree import Node

Kind = Literal["scalar", "vector", "row", "matrix"]
Trait = Literal[
    "introduced",  # a fresh "let": the letter is a new symbol from here on
    "general",  # said to be arbitrary, so no custom applies
    "quantified",  # "for every w": the conditions that tied it have ended
    "variable",  # something is taken "as a function of" it
    "described",  # in words that were not understood
    "complex",
    "singular",
    "unnormalised",
    "function",
    "random",
    "gaussian",
    "standard",  # of mean 0 and variance 1
    "fixed",
    "held",  # kept constant under derivatives, whatever its definition
    "independent",  # the members of the family are uncorrelated
    "identical",  # the members of the family have one distribution
    "data",  # a matrix of observations, which is not square
    "by rows",  # X^T X has been written, which suggests that the observations are its rows
    "of another array",  # it is a part of an array that does not have its letter
    "ones",
    "basis",
    "sigmoid",
    "entrywise",
    "integer",
    "matrix-valued",  # a function
]
# What custom takes some letters for. The language files have the words for each.
Meaning = Literal[
    "mean",
    "logistic",
    "gamma",
    "normal law",
    "identity",
    "delta",
    "basis",
    "symmetric",
    "circle",
    "euler",
    "least squares",
]
Origin = Literal[
    "stated",
    "derived",  # from a step that was verified
    "written",  # from one that was not
    "suspect",  # from one that was not, and that a small edit would repair
    "refuted",
    "guessed",
]


@dataclass(frozen=True)
class HasShape:
    name: Name
    kind: Kind
    rows: Size | None = None
    columns: Size | None = None
    square: bool = False


@dataclass(frozen=True)
class HasFact:
    name: Name
    fact: Fact
    denied: bool = False  # it is no longer assumed, if it was


@dataclass(frozen=True)
class HasRank:
    name: Name
    rank: Size


@dataclass(frozen=True)
class HasTrait:
    name: Name
    trait: Trait


@dataclass(frozen=True)
class Called:
    """The text has named it in words, which agree with these customary meanings and no others."""

    name: Name
    meanings: frozenset[Meaning]


@dataclass(frozen=True)
class HasLaw:
    """`subject | given ~ family(parameters)`. The subject is the name, or its square as in `\\sigma^2`."""

    name: Name
    subject: Node
    given: tuple[Node, ...]
    family: str  # a key of `customs.DISTRIBUTIONS`
    parameters: tuple[Node, ...]


@dataclass(frozen=True)
class IndependentGiven:
    """Two variables are independent once the others are known."""

    name: Name
    other: Name
    given: tuple[Name, ...]


@dataclass(frozen=True)
class Holds:
    """The members of a family are the rows or the columns of an array."""

    name: Name
    member: Name
    way: Literal["rows", "columns"]


@dataclass(frozen=True)
class Independent:
    names: tuple[Name, ...]


@dataclass(frozen=True)
class DependsOn:
    """It is said to be a function of these, though not which."""

    name: Name
    stems: frozenset[str]


@dataclass(frozen=True)
class Ranges:
    """An index runs from 1 to a size."""

    name: Name
    size: Size


@dataclass(frozen=True)
class Counted:
    """A family was listed from its first member to number `count`, as in `x_1, \\dots, x_n`."""

    name: Name
    count: Node


@dataclass(frozen=True)
class Convention:
    """A choice for the whole notation, such as "numerator layout". `names` are topics of the language files."""

    topic: str


@dataclass(frozen=True, eq=False, slots=True)
class Relation:
    """An equation or an inequality. A "definition" gives its left side a value; a "condition" holds at some points."""

    left: Node
    sign: str
    right: Node
    role: Literal["definition", "condition", "claim"]
    restricted: bool = False  # it has a side condition on its indices, such as i != j
    domain: tuple["Relation", ...] | None = None  # of a definition that holds only in part: the bounds that were read
    is_stationarity: bool = False  # it says that a derivative is zero, or follows from that
    is_identity: bool = False  # it holds by algebra alone, so using it adds nothing
    step: int | None = None  # the position of the step that it comes from
    mistake: int | None = None  # the position of the wrong step that it carries


@dataclass(frozen=True)
class Sized:
    """Prose gives the shape of a whole expression. That is a remark to be checked, and no hypothesis."""

    node: Node
    shape: Shape


Proposition = (
    Sized
    | HasShape
    | HasFact
    | HasRank
    | HasTrait
    | Called
    | HasLaw
    | Holds
    | Independent
    | IndependentGiven
    | DependsOn
    | Ranges
    | Counted
    | Convention
    | Relation
)


@dataclass(frozen=True, eq=False)
class Region:
    """A stretch of the document: a section, an exercise or a case. It ends when `Store.close` says so."""

    parent: "Region | None" = None
    is_own_matter: bool = False  # an exercise, an example or a theorem


@dataclass(frozen=True, eq=False, slots=True)
class Hypothesis:
    says: Proposition
    origin: Origin
    span: Span
    time: int  # counts hypotheses and endings, in reading order
    sentence: int  # the time at which its sentence began
    region: Region  # it is in force until this ends
    section: Region  # it is near until this ends

    @property
    def is_sound(self) -> bool:
        """Whether the author imposed it, or it was verified."""
        return self.origin in ("stated", "derived")


@dataclass
class Store:
    """Only ever appended to, so what was in force at an earlier time can always be looked up again."""

    time: int = 0
    by_stem: defaultdict[tuple[type, str], list[Hypothesis]] = field(default_factory=lambda: defaultdict(list))
    definitions: defaultdict[str, list[Hypothesis]] = field(default_factory=lambda: defaultdict(list))
    moments: defaultdict[str, list[Hypothesis]] = field(default_factory=lambda: defaultdict(list))
    defined: list[Hypothesis] = field(default_factory=list)  # the same definitions, whatever their stem
    assumed: dict[Hypothesis, str] = field(default_factory=dict)  # those that can be taken back, each with its cue
    resting: defaultdict[Hypothesis, list[Hypothesis]] = field(default_factory=lambda: defaultdict(list))  # its results
    withdrawn: dict[Hypothesis, list[tuple[int, Region]]] = field(default_factory=dict)  # from when, and for how long
    ended: dict[Region | Hypothesis, int] = field(default_factory=dict)
    sentences: list[int] = field(default_factory=list)  # the time at which each began
    obscure: list[int] = field(default_factory=list)  # the same, for each that was not understood
    used: dict[Hypothesis, int] = field(default_factory=dict)  # when each last served to verify a step
    first_seen: dict[str, int] = field(default_factory=dict)

    def add(
        self, says: Proposition, origin: Origin, span: Span, sentence: int, region: Region, section: Region
    ) -> Hypothesis:
        self.time += 1
        hypothesis = Hypothesis(says, origin, span, self.time, sentence, region, section)
        for stem in subjects_of(says):
            self.by_stem[type(says), stem].append(hypothesis)
        if isinstance(says, Relation) and (subject := _subject_of_moment(says)):
            self.moments[subject].append(hypothesis)
        return hypothesis

    def close(self, ending: Region | Hypothesis) -> None:
        self.time += 1
        self.ended.setdefault(ending, self.time)

    def close_results(self, hypothesis: Hypothesis) -> None:
        for result in self.resting.pop(hypothesis, ()):
            self.close(result)
            self.close_results(result)

    def withdraw(self, hypotheses: Iterable[Hypothesis], region: Region) -> None:
        """Takes them back until the region ends, with all that was derived from them."""
        waiting, done = list(hypotheses), set()
        while waiting:
            if (hypothesis := waiting.pop()) not in done:
                done.add(hypothesis)
                self.time += 1
                self.withdrawn.setdefault(hypothesis, []).append((self.time, region))
                waiting += self.resting.get(hypothesis, ())

    def see(self, name: Name) -> None:
        for text in {name.text, name.key} - self.first_seen.keys():
            self.time += 1
            self.first_seen[text] = self.time


def relations_among(hypotheses: Iterable[Hypothesis]) -> list[tuple[Relation, Hypothesis]]:
    """Those that state a relation, each after what it says."""
    return [(each.says, each) for each in hypotheses if isinstance(each.says, Relation)]


def _subject_of_moment(says: Relation) -> str | None:
    """The stem of the one symbol whose moment the equation works out."""
    left = says.left
    if not is_call(left) or innermost(left.args[0]).text not in MOMENTS or says.sign != "=" or says.is_identity:
        return None
    stems = {name.stem for item in arguments_of(left)[0] for name in names_in(item)}
    return stems.pop() if len(stems) == 1 and stems_in(says.right).isdisjoint(MOMENTS) else None


def subjects_of(says: Proposition) -> frozenset[str]:
    """The stems that it speaks of. Every relation and convention is also filed under the empty one."""
    match says:
        case Relation(left, _, right):
            return stems_in(left, right) | {""}
        case Independent(names):
            return frozenset(name.stem for name in names)
        case Holds(name, member):
            return frozenset((name.stem, member.stem))
        case Convention() | Sized():
            return frozenset([""])
        case _:
            return frozenset([says.name.stem])
