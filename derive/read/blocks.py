"""Gathers what a scanner finds into blocks, joining scraps of prose."""

import re
import unicodedata

from derive.read import limits, units
from derive.read.document import Block, Boundary, Directive, Flowing, Formula, Heading, Prose, Span, UnitKind

PARAGRAPH = "\n\n"
_SPACE = re.compile(r"\s{2,}+|[^\S ]")
_TYPOGRAPHY = re.compile("[‘’“”‐‑–−]")  # editors swap these in, and words must match either way


class Blocks:
    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self.flow: list[Flowing] = []
        self._scraps: list[str] = []
        self._start = self._end = 0
        self._open: list[tuple[str, UnitKind | None]] = []  # environments, divs and fences, outermost first

    def write(self, text: str, span: Span) -> None:
        """Add to the prose. Only `PARAGRAPH` may hold a newline."""
        if not self._scraps:
            self._start = span.start
        self._scraps.append(text)
        self._end = span.end

    def add(self, block: Formula | Heading | Directive | Boundary) -> None:
        self.end_prose()
        self._blocks.append(block)

    def enter(self, name: str, kind: UnitKind | None, span: Span) -> None:
        """Start an environment. One that has a kind is a unit."""
        if len(self._open) < limits.NESTED_ENVIRONMENTS:
            self._open.append((name, kind))
            if kind:
                self.add(Boundary(kind, True, span))

    def leave(self, name: str, span: Span) -> None:
        """End the latest environment of this name, if any is open, and those left open within it."""
        names = [each for each, _ in self._open]
        while name in names:
            if kind := self._open.pop()[1]:
                self.add(Boundary(kind, False, span))
            if names.pop() == name:
                break

    def in_numbered_list(self) -> bool:
        for name, _ in reversed(self._open):
            if units.NUMBERED_LIST.fullmatch(name):
                return True
            if units.OTHER_LIST.fullmatch(name):
                break
        return False

    def end_prose(self) -> None:
        if text := "".join(self._scraps):
            text = _SPACE.sub(lambda space: PARAGRAPH if "\n" in space[0] else " ", text)
            text = _TYPOGRAPHY.sub(lambda mark: "'" if mark[0] in "‘’" else '"' if mark[0] in "“”" else "-", text)
            self._blocks.append(Prose(unicodedata.normalize("NFC", text), Span(self._start, self._end)))
        self._scraps.clear()

    def discard_content(self) -> None:
        """Forget a preamble, but for its directives."""
        self._scraps.clear()
        self._open.clear()
        self._blocks = [block for block in self._blocks if isinstance(block, Directive)]

    def finish(self) -> tuple[Block, ...]:
        """The blocks. Mere white space is kept only after a formula, where it may part it from what follows."""
        self.end_prose()
        kept: list[Block] = []
        previous: Block | None = None
        for block in self._blocks:
            blank = isinstance(block, Prose) and block.text.isspace()
            if not blank or (previous and not isinstance(previous, Heading)):
                kept.append(block)
                previous = previous if isinstance(block, Boundary) else block
        while kept and isinstance(kept[-1], Prose) and kept[-1].text.isspace():
            kept.pop()
        if kept and isinstance(last := kept[-1], Prose):
            kept[-1] = Prose(last.text.rstrip(), last.span)
        return tuple(kept)
