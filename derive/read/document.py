"""A document as the checker sees it: prose, headings and formulas, each with its place in the source."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from derive.read.project import Project

if TYPE_CHECKING:
    from derive.read.definitions import Table


class Span(NamedTuple):
    """Half-open offsets into `Document.text`."""

    start: int
    end: int

    def holds(self, inner: "Span") -> bool:
        """Whether the other lies within this one, and is not empty."""
        return self.start <= inner.start < inner.end <= self.end


class Token(NamedTuple):
    """One TeX token: a command with its backslash, a single character, or " " for a run of white space.

    A token from a macro's body has the span of the whole call; one from an argument keeps its own.
    """

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Prose:
    """Running text without its markup. A blank line, or the start of a list item, is two newlines."""

    text: str
    span: Span


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    span: Span


@dataclass(frozen=True)
class Formula:
    """Mathematics with its macros expanded. `span` includes the delimiters, and `tokens` do not.

    Environments such as `align` stay in `tokens`. `problem` says why the formula cannot be used, if it cannot.
    """

    tokens: tuple[Token, ...]
    display: bool
    span: Span
    problem: str | None = None


@dataclass(frozen=True)
class Directive:
    """An invisible comment, `derive: skip`, `derive: resume` or `derive: assume PROSE`."""

    action: Literal["skip", "resume", "assume"]
    blocks: tuple[Prose | Formula, ...]
    span: Span


UnitKind = Literal["statement", "definition", "example", "exercise", "solution", "proof", "frame", "item"]


@dataclass(frozen=True)
class Boundary:
    """The start or the end of a theorem, a proof, a slide or the like. `span` is the markup that shows it.

    Units nest: an end always belongs to the latest start that is still open, and a unit that the author left open has
    none. An "item", of a numbered list or an exam, has only a start. The title of a unit follows as a `Heading`.
    """

    kind: UnitKind
    opens: bool
    span: Span


Block = Prose | Heading | Formula | Directive | Boundary


class TextRun(NamedTuple):
    """A scrap of text, with the author's own quotes and spaces. Two newlines end a paragraph."""

    text: str
    span: Span


class Markup(NamedTuple):
    """A command, the edge of an environment, or a group. `meaning` is what an author's macro expands to."""

    name: str
    span: Span
    arguments: tuple[Span, ...] = ()
    meaning: str | None = None


Flowing = TextRun | Markup | Formula | Directive | Heading


@dataclass(frozen=True)
class Listing:
    """A notebook's code cell. Each output has its text, or else a picture in base 64."""

    cell: int
    language: str
    source: str
    outputs: tuple[tuple[Literal["text", "picture"], str], ...]


@dataclass(frozen=True)
class Part:
    """A stretch of `Document.text` that is one file, or one notebook cell (counted from 1)."""

    start: int
    path: str
    cell: int | None = None
    attachments: tuple[tuple[str, str], ...] = ()  # a cell's pictures: each name, and its content in base 64


class Place(NamedTuple):
    """A 1-based position within a part."""

    path: str
    cell: int | None
    line: int
    column: int


@dataclass(frozen=True)
class Document:
    """`text` is every part, one after another, each starting on a new line; `blocks` are in reading order."""

    path: str
    syntax: Literal["markdown", "latex", "notebook"]
    text: str
    parts: tuple[Part, ...]
    blocks: tuple[Block, ...]
    borrowed: tuple[str, ...] = ()  # the files that were opened only for their macros
    packages: tuple[str, ...] = ()  # those for which derive's own definitions were used
    flow: tuple[Flowing, ...] = field(default=(), repr=False, kw_only=True)  # see `derive.read.flow`
    listings: tuple[Listing, ...] = field(default=(), repr=False, kw_only=True)
    project: Project | None = field(default=None, repr=False, compare=False, kw_only=True)  # if it is a file
    macros: "Table" = field(default_factory=dict, repr=False, compare=False, kw_only=True)  # as they stand at the end

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n"):
            starts.append(starts[-1] + len(line) + 1)
        return starts

    def place(self, offset: int) -> Place:
        part = self.parts[bisect_right(self.parts, offset, key=lambda part: part.start) - 1]
        row = bisect_right(self._line_starts, offset)
        first_row = bisect_right(self._line_starts, part.start)
        return Place(part.path, part.cell, row - first_row + 1, offset - self._line_starts[row - 1] + 1)

    def excerpt(self, span: Span) -> str:
        return self.text[span.start : span.end]
