"""A checked document, laid out but in no format yet. The HTML, Markdown and LaTeX writers each walk this tree."""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from derive.read.document import Span, UnitKind
from derive.results import Step, Verdict

# "absent" is for words that stand in for what the report cannot show, such as a picture that was not found.
Style = Literal["emphasis", "strong", "code", "struck", "underlined", "superscript", "subscript", "absent"]
Alignment = Literal["left", "center", "right"]
# How a step is shown: as its verdict, or as "carried" if it holds only relative to an earlier mistake.
Tone = Verdict | Literal["carried"]
# The order in which tones are listed, and in which they claim a margin that several steps share.
TONES: tuple[Tone, ...] = ("wrong", "slip", "unchecked", "carried", "tested", "proved", "given")
MISTAKES, FINDINGS = TONES[:2], TONES[:3]

_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"))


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
    """`link` is a web address, or "#" and the name of an `Anchor`."""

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


@dataclass(frozen=True)
class Anchor:
    """What a reference leads to. Its name holds only letters, digits and hyphens."""

    name: str


@dataclass(frozen=True)
class Image:
    """The content of a picture file. `points` is its natural width, if it has one."""

    extension: Literal["png", "jpg", "svg"]
    content: bytes = field(repr=False)
    points: float | None = None

    @property
    def name(self) -> str:
        """For a copy beside the report. No other content has it, so saving a report replaces no other picture."""
        return f"picture-{hashlib.sha256(self.content).hexdigest()[:12]}.{self.extension}"


@dataclass(frozen=True)
class Picture:
    """An author's picture. `share` is the part of the text's width that it takes, if the author chose one."""

    image: Image
    description: str
    share: float | None = None


Inline = Text | Maths | LineBreak | Switch | Anchor | Picture
Line = tuple[Inline, ...]


def steps_in(*lines: Line) -> Steps:
    return tuple(step for line in lines for item in line if isinstance(item, Maths) for step in item.steps)


def is_pictures(line: Line) -> bool:
    """Whether the line holds pictures, or the words that stand in for them, and nothing else."""
    shown = [item for item in line if isinstance(item, Picture | Maths) or plain_text((item,)).strip()]
    return bool(shown) and all(
        isinstance(item, Picture) or (isinstance(item, Text) and "absent" in item.styles) for item in shown
    )


def plain_text(line: Line) -> str:
    """The words, and the LaTeX of the formulas."""
    parts = (item.text if isinstance(item, Text) else item.latex if isinstance(item, Maths) else "" for item in line)
    return "".join(parts)


@dataclass(frozen=True)
class Segment:
    """A stretch of a row that never breaks across lines. It is `faulty` if it holds the mistake."""

    latex: str
    faulty: bool = False


@dataclass(frozen=True)
class Row:
    """One line of a display. Rows align where `left` meets `right`; `steps` are those that end here."""

    left: tuple[Segment, ...]
    right: tuple[Segment, ...]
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
    """A list, numbered from `start` unless that is None. `style` is as for `numeral`."""

    start: int | None
    items: tuple[tuple["Node", ...], ...]
    style: str = "1"


def numeral(number: int, style: str) -> str:
    """`style` is the first numeral: "1", "a", "A", "i" or "I". Digits are used past the range of the others."""
    written = str(number)
    if style in "aA" and 0 < number <= 26:
        written = chr(ord("a") + number - 1)
    elif style in "iI" and 0 < number < 400:
        written = ""
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            written += letters * count
    return written.upper() if style.isupper() else written


@dataclass(frozen=True)
class Quote:
    nodes: tuple["Node", ...]


@dataclass(frozen=True)
class Reasoning:
    """Reasoning in prose, shown as not machine-proved."""

    nodes: tuple["Node", ...]


@dataclass(frozen=True)
class Code:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Cell:
    line: Line
    alignment: Alignment = "left"
    columns: int = 1


@dataclass(frozen=True)
class Table:
    """A table of the author's. There is at least one row, and the rows may differ in length."""

    rows: tuple[tuple[Cell, ...], ...]
    has_header: bool = True

    @property
    def width(self) -> int:
        return max(sum(cell.columns for cell in row) for row in self.rows)

    @property
    def steps(self) -> Steps:
        return steps_in(*(cell.line for row in self.rows for cell in row))


@dataclass(frozen=True)
class Caption:
    line: Line


@dataclass(frozen=True)
class Box:
    """A theorem, a proof, a footnote or the like. `is_heading` says that the checker takes its title for a heading."""

    kind: UnitKind | Literal["aside", "footnote"]
    title: Line
    nodes: tuple["Node", ...]
    is_heading: bool = False

    def run_in(self) -> tuple["Node", ...]:
        """The nodes, with the title at the start of the first paragraph."""
        if not self.title:
            return self.nodes
        match self.nodes:
            case (Paragraph(line), *rest):
                return (Paragraph((*self.title, Text(" "), *line)), *rest)
        return (Paragraph(self.title), *self.nodes)


@dataclass(frozen=True)
class Separator:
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


Node = (
    Paragraph
    | Title
    | Display
    | Items
    | Quote
    | Reasoning
    | Code
    | Table
    | Caption
    | Box
    | Separator
    | Assumed
    | Unread
    | Placed
)
