"""The state of building the terms of one statement: its sizes, the variables that are bound, the symbols so far."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from derive.algebra import terms as t
from derive.algebra.facts import Fact
from derive.algebra.sizes import ONE, Shape, Size, Unifier, shape_latex
from derive.algebra.terms import Index, Term
from derive.elaborate.library import INCREMENT
from derive.elaborate.reading import Choice, Clash, Reading
from derive.elaborate.usage import Usage
from derive.resolve.hypotheses import Holds, Hypothesis, Kind
from derive.resolve.names import Name, names_in, without_fonts
from derive.resolve.scope import Scope
from derive.syntax.printer import latex
from derive.syntax.tree import Node, walk

REFIT = Choice("refit")


@dataclass(frozen=True)
class StatedMoment:
    """`operator[subject | condition] = value`, where the index letters of the subject range freely."""

    operator: str
    subject: Node
    condition: frozenset[str]
    value: Node
    ground: Hypothesis | str  # what states it, or the custom that is assumed

    def cite(self, reading: Reading) -> None:
        if isinstance(self.ground, str):
            reading.assume(self.ground)
        else:
            reading.cite(self.ground)


@dataclass
class Context:
    reading: Reading
    usage: Usage
    build: Callable[["Context", Node], Term]
    moments: Sequence[StatedMoment] = ()
    sizes: Unifier = field(default_factory=Unifier)
    bound: dict[Node, Term] = field(default_factory=dict)  # by the variable without its fonts
    indices: dict[str, Index] = field(default_factory=dict)  # by letter, bound or free
    ranges: dict[str, Size] = field(default_factory=dict)  # by what is summed over, where it has no limits
    shapes: dict[str, Shape] = field(default_factory=dict)
    variables: dict[str, Name] = field(default_factory=dict)  # the symbols that are no functions, by their own name
    guessed: dict[Name, Kind] = field(default_factory=dict)  # the symbols whose kind nobody stated here
    abbreviations: list[Term] = field(default_factory=list)  # the values of the defined names
    lines: list[Holds] = field(default_factory=list)  # the families that were taken for rows or columns, unstated
    varying: tuple[str, ...] = ()  # the stems that the enclosing derivatives are by
    facts: dict[str, frozenset[Fact]] = field(default_factory=dict)
    roots: dict[str, Term] = field(default_factory=dict)  # by the name of the matrix
    from_zero: dict[tuple[Term, int], bool] = field(default_factory=dict)  # how each axis of an array is numbered
    has_idle_derivative: bool = False  # something is differentiated by a variable that it does not show
    count: int = 0
    identities: list[Size] = field(default_factory=list)  # the sizes of those that are written without one

    def __post_init__(self) -> None:
        if self.reading.option(REFIT) and not self.reading.slip:  # a slip is not alleged on mended guesses
            self.usage.refit()

    def offer_refit(self, cost: float) -> None:
        """Offers one move that mends all the guessed kinds, unless some were already chosen singly."""
        if all(choice.topic not in ("kind", "refit") for choice in self.reading.taken) and self.usage.mending:
            self.reading.opts(*REFIT, cost)

    @property
    def scope(self) -> Scope:
        return self.reading.scope

    def term(self, node: Node) -> Term:
        return self.build(self, node)

    def fresh_name(self, text: str) -> str:
        self.count += 1
        return f"{text}#{self.count}"

    def range_of(self, label: str) -> Size:
        if label not in self.ranges:
            self.ranges[label] = self.sizes.fresh()
        return self.ranges[label]

    @contextmanager
    def binding(self, values: Mapping[Node, Term], indices: Mapping[str, Index] | None = None) -> Iterator[None]:
        """Gives these variables values, and these letters indices, for the length of the block."""
        outer = self.bound, self.indices
        self.bound = {**self.bound, **{without_fonts(variable): value for variable, value in values.items()}}
        own = {variable.text: value.args[0].index for variable, value in values.items() if value.op == "position"}
        hidden = {variable.text for variable in values}
        self.indices = {
            **{text: index for text, index in self.indices.items() if text not in hidden},
            **own,
            **(indices or {}),
        }
        try:
            yield
        finally:
            free = {text: index for text, index in self.indices.items() if text not in hidden and text not in outer[1]}
            self.bound, self.indices = outer[0], {**outer[1], **free}

    @contextmanager
    def unbinding(self, letters: set[str]) -> Iterator[None]:
        """Makes these letters free symbols again, for the length of the block."""
        bound, hidden = self.bound, {text: self.indices.pop(text) for text in letters & self.indices.keys()}
        self.bound = {variable: value for variable, value in bound.items() if variable.text not in letters}
        try:
            yield
        finally:
            self.bound, self.indices = bound, {**self.indices, **hidden}

    @contextmanager
    def without_moment(self, stated: StatedMoment) -> Iterator[None]:
        """For the length of the block. Its value may lead back to it, as where mu is defined as the mean."""
        moments, self.moments = self.moments, [each for each in self.moments if each is not stated]
        try:
            yield
        finally:
            self.moments = moments

    def unify(self, first: Shape, second: Shape) -> bool:
        return all(self.sizes.unify(one, other) for one, other in zip(first, second, strict=True))

    def shape_text(self, term: Term) -> str:
        return shape_latex((self.sizes.resolve(term.shape[0]), self.sizes.resolve(term.shape[1])))

    def clash(self, message: str, *parts: tuple[Node, Term]) -> Clash:
        """The message takes each part's text and shape in turn."""
        self.offer_refit(0.05)
        filled = [text for node, term in parts for text in (shown(node), self.shape_text(term))]
        stems = frozenset(name.stem for node, _ in parts for name in names_in(node))
        stems |= {part.text for node, _ in parts for part in walk(node) if part.kind == "unread"}
        first, last = parts[0][1], parts[-1][1]
        is_as_long = self.sizes.resolve(first.shape[0]) == self.sizes.resolve(last.shape[0])
        fits_as_row = first.is_column and not last.is_column and is_as_long
        return Clash(message.format(*filled), parts[-1][0].span, stems, message, fits_as_row=fits_as_row)

    def scalar(self, node: Node, message: str) -> Term:
        term = self.term(node)
        if not term.is_scalar:
            raise self.clash(message, (node, term))
        return term

    def equals(self, left: Term, right: Term) -> Term:
        """1 where two values are equal. Two indices are taken to share their range, if they can."""
        if left.op == right.op == "position" and self.sizes.unify(left.args[0].shape[0], right.args[0].shape[0]):
            return t.UNIT if left == right else t.mul(t.transpose(left.args[0]), right.args[0])
        if left.is_scalar and right.is_scalar:
            return t.equals(left, right)
        gap = t.sub(left, right)
        return t.equals(t.inner(gap, gap), t.number(0))

    def shape_for(self, kind: Kind) -> Shape:
        rows = ONE if kind in ("scalar", "row") else self.sizes.fresh()
        return rows, ONE if kind in ("scalar", "vector") else self.sizes.fresh()


def shown(node: Node) -> str:
    """The node's text, without the marks of increments."""
    return latex(node).replace(INCREMENT, "_")
