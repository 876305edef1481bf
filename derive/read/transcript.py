"""A Word or PDF file, written out as Markdown so that it can be read like any other document."""

import re
from bisect import bisect_right
from dataclasses import dataclass, fields, replace
from typing import NamedTuple
from unicodedata import normalize

from derive.errors import InputError
from derive.read.assembly import assemble
from derive.read.document import Document, Formula, Part, Span

_MARKUP = re.compile(r"[\\`*_$<#|~%&{]")
_LINK = re.compile(r"\](?=[(:\[])")  # a bracket cannot be escaped, since \[ opens a formula
_BLOCK_START = re.compile(r"[-+=>:!]")


class Band(NamedTuple):
    """A band across a page of a PDF, in points from the page's top, and where its text starts in the transcript."""

    start: int
    page: int  # from 1
    top: float
    bottom: float


@dataclass(frozen=True, kw_only=True)
class Transcript(Document):
    """`text` is what we read, and not what the author typed. What could not be read is a formula with a `problem`."""

    may_be_misread: bool  # the file holds only the look of its formulas, or is known to lose parts of them
    regions: tuple[Band, ...]

    def region(self, span: Span) -> Band | None:
        """The band that holds `span`, on the page where it starts."""
        first, last = (bisect_right(self.regions, at, key=lambda each: each.start) for at in (span.start, span.end - 1))
        if not first:
            return None
        found = [
            each for each in self.regions[first - 1 : max(first, last)] if each.page == self.regions[first - 1].page
        ]
        return found[0]._replace(top=min(each.top for each in found), bottom=max(each.bottom for each in found))


class TranscriptWriter:
    """Takes a document piece by piece, in reading order. Prose is escaped, so that it cannot hide or be a formula."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._problems: dict[int, str] = {}
        self._regions: list[Band] = []
        self._pages: dict[int, int] = {}

    def markup(self, text: str) -> None:
        if text:
            self._pieces.append(normalize("NFC", text))
            self._length += len(self._pieces[-1])

    def prose(self, text: str) -> None:
        text = _MARKUP.sub(r"\\\g<0>", _LINK.sub("] ", re.sub(r"[\s\ufeff]+", " ", text)))
        if self._is_at_line_start():
            text = text.lstrip()
            text = "\\" + text if _BLOCK_START.match(text) else text
        elif self._pieces[-1].endswith("$") and text[:1].isdigit():  # Markdown would take the dollar for a price
            text = " " + text
        self.markup(text)

    def formula(self, latex: str, *, display: bool = False, problem: str | None = None) -> None:
        if display:
            self.line_break()
        elif self._pieces and self._pieces[-1].endswith("$"):
            self.markup(" ")
        if problem:
            self._problems[self._length] = problem
        self.markup(f"$${latex}$$\n" if display else f"${' '.join(latex.split())}$")

    def unread(self, problem: str) -> None:
        """Stand in for something that may hold mathematics, so that it is reported as unchecked."""
        self.formula(r"\ldots", display=True, problem=problem)

    def line_break(self) -> None:
        self.markup("" if self._is_at_line_start() else "\n")

    def paragraph_break(self) -> None:
        self.line_break()
        self.markup("\n" if self._pieces and not "".join(self._pieces[-2:]).endswith("\n\n") else "")

    def start_region(self, page: int, top: float, bottom: float, *, ahead: int = 0) -> None:
        """Say where on the page the next piece is, from `ahead` characters into it. A new page starts a new line."""
        if page not in self._pages:
            self.line_break()
            self._pages[page] = self._length
        self._regions.append(Band(self._length + ahead, page, top, bottom))

    def _is_at_line_start(self) -> bool:
        return not self._pieces or self._pieces[-1].endswith("\n")

    def finish(self, path: str, *, may_be_misread: bool) -> Transcript:
        """Each page is a part, named as a link to it would be: `work.pdf#page=2`. Raises InputError."""
        text = "".join(self._pieces)
        if not text.strip():
            raise InputError("the document is empty")
        read = assemble(text, path, "markdown", None)
        blocks = tuple(
            replace(each, problem=self._problems[each.span.start])
            if isinstance(each, Formula) and each.span.start in self._problems
            else each
            for each in read.blocks
        )
        if self._problems.keys() - {each.span.start for each in blocks if isinstance(each, Formula)}:
            raise InputError("its formulas could not be told from its text")
        parts = (*read.parts, *(Part(start, f"{path}#page={page}") for page, start in self._pages.items()))
        read = replace(read, parts=parts, blocks=blocks)
        common = {each.name: getattr(read, each.name) for each in fields(read)}
        return Transcript(**common, may_be_misread=may_be_misread, regions=tuple(self._regions))
