"""A checked document, laid out but in no format yet. The HTML, Markdown and LaTeX writers each walk this tree."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from derive.read.document import Span
from derive.results import Step, Verdict

Style = Literal["emphasis", "strong", "code", "struck"]
# How a step is shown: as its verdict, or as "carried" if it holds only relative to an earlier mistake.
Tone = Verdict | Literal["carried"]
# The order in which tones are listed, and in which they claim a margin that several steps share.
TONES: tuple[Tone, ...] = ("wrong", "slip", "unchecked", "carried", "tested", "proved", "given")
FINDINGS = TONES[:3]


def tone_of(step: Step) -> Tone:
    return "carried" if step.follows and step.verdict not in FINDINGS else step.verdict


@dataclass(frozen=True)
class Numbered:
    """A step with its position in `Result.steps`, counted from 1."""

    number: int
    step: Step


Steps = tuple[Numbered, ...]


def gravest(steps: Iterable[Numbered]) -> Tone:
    return min((tone_of(each.step) for each in steps), key=TONES.index)


@dataclass(frozen=True)
class Text:
    text: str
    styles: frozenset[Style] = frozenset()
    link: str | None = None


@dataclass(frozen=True)
class Maths:
    """A formula within a line. With no `latex`, it only marks the place of steps that lie in prose."""

    latex: str
    steps: Steps = ()
    span: Span | None = field(default=None, compare=False)


@dataclass(frozen=True)
class LineBreak:
    pass


@dataclass(frozen=True)
class Switch:
    """An invisible directive, which only the Markdown keeps."""

    action: Literal["skip", "resume"]


Inline = Text | Maths | LineBreak | Switch
Line = tuple[Inline, ...]


def steps_in(*lines: Line) -> Steps:
    return tuple(step for line in lines for item in line if isinstance(item, Maths) for step in item.steps)


def plain_text(line: Line) -> str:
    """For places that take no markup, such as a window's title."""
    parts = (item.text if isinstance(item, Text) else item.latex if isinstance(item, Maths) else "" for item in line)
    return "".join(parts)


@dataclass(frozen=True)
class Term:
    """A stretch of a row that never breaks across lines. It is `faulty` if it holds the mistake."""

    latex: str
    faulty: bool = False


@dataclass(frozen=True)
class Row:
    """One line of a display. Rows align where `left` meets `right`; `steps` are those that end here."""

    left: tuple[Term, ...]
    right: tuple[Term, ...]
    steps: Steps = ()
    tag: str = ""
    span: Span | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Display:
    """`latex` is the whole formula as the checker saw it, with its macros expanded."""

    latex: str
    rows: tuple[Row, ...]

    @property
    def steps(self) -> Steps:
        return tuple(step for row in self.rows for step in row.steps)


@dataclass(frozen=True)
class Paragraph:
    line: Line


@dataclass(frozen=True)
class Title:
    level: int
    line: Line


@dataclass(frozen=True)
class Items:
    """A list, numbered from `start` unless that is None."""

    start: int | None
    items: tuple[tuple["Node", ...], ...]


@dataclass(frozen=True)
class Quote:
    nodes: tuple["Node", ...]


@dataclass(frozen=True)
class Argument:
    """Reasoning in prose, shown as not machine-proved."""

    nodes: tuple["Node", ...]


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Table:
    """The first row is the header."""

    rows: tuple[tuple[Line, ...], ...]


@dataclass(frozen=True)
class Rule:
    pass


@dataclass(frozen=True)
class Assumed:
    """What an `assume` directive tells the checker. A report shows it, since the verdicts rest on it."""

    line: Line


@dataclass(frozen=True)
class Unread:
    """The source of a formula that the reader could not use, such as one that is never closed."""

    source: str
    steps: Steps


@dataclass(frozen=True)
class Figure:
    """A picture made by our own code, never by an author. In `caption`, LaTeX stands between dollars.

    `svg` and `pdf` draw it, and only the one that the output needs is called: `pdf` for LaTeX, otherwise `svg`.
    """

    caption: str
    svg: Callable[[], bytes]
    pdf: Callable[[], bytes]


@dataclass(frozen=True)
class Note:
    """Computed remarks under a title, a line each, with LaTeX between dollars. The checker never reads them.

    `passed` adds a tick or a cross to the title.
    """

    title: str
    lines: tuple[str, ...]
    passed: bool | None = None

    @property
    def tone(self) -> Verdict | None:
        """The verdict whose sign the title borrows."""
        return None if self.passed is None else "proved" if self.passed else "wrong"


Insert = Figure | Note


@dataclass(frozen=True)
class Placed:
    """An insert, under the name by which the document called for it."""

    name: str
    insert: Insert


def side_file(stem: str, name: str, extension: str) -> str:
    """The file that holds a figure, under a name that needs no quoting in LaTeX or in a link."""
    return re.sub(r"[^A-Za-z0-9-]", "-", f"{stem}-{name}") + "." + extension


Node = Paragraph | Title | Display | Items | Quote | Argument | Code | Table | Rule | Assumed | Unread | Placed
