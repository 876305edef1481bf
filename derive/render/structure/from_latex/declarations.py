"""What a LaTeX document says about its own numbering, its theorems and the folders of its pictures."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from derive.read import units
from derive.read.document import UnitKind
from derive.read.elements import Element, Item
from derive.render import outline as o
from derive.render.structure.from_latex.vocabulary import SECTION_COUNTERS
from derive.render.structure.numbering import Numbering

_WITHIN_CHAPTERS = ("section", "equation", "figure", "table")


class Theorem(NamedTuple):
    title: str
    counter: str | None


class Declarations:
    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self._numbered_depth = 3  # as LaTeX's `secnumdepth`
        self._has_chapters = False
        self.theorems: dict[str, Theorem] = {}
        self.picture_folders: list[str] = []

    def take(self, element: Element, line_of: Callable[[Sequence[Item]], o.Line]) -> None:
        sources = [argument.source.strip() for argument in element.arguments]
        match element.name, sources:
            case r"\documentclass", [_, "beamer"]:
                self._numbered_depth = -1
            case r"\graphicspath", [*_, folders]:
                self.picture_folders += re.findall(r"\{([^{}]*+)\}", folders)
            case r"\numberwithin" | r"\counterwithin", [_, counter, parent]:
                self._numbering.parents[counter] = parent
            case r"\setcounter", [_, counter, value] if re.fullmatch(r"-?[0-9]{1,4}", value):
                self._numbering.counts[counter] = int(value)
                self._numbered_depth = int(value) if counter == "secnumdepth" else self._numbered_depth
            case r"\stepcounter" | r"\refstepcounter", [*_, counter]:
                self._numbering.advance(counter, "")
            case r"\addtocounter", [*_, counter, value] if re.fullmatch(r"-?[0-9]{1,4}", value):
                self._numbering.counts[counter] += int(value)
            case r"\newtheorem", [star, name, shared, written, parent]:
                title = o.plain_text(line_of(element.arguments[3].content)) or written
                used = self.theorems[shared].counter if shared in self.theorems else shared or name
                self.theorems[name] = Theorem(title, None if star else used)
                self._numbering.parents |= {name: parent} if parent else {}

    def kind_of(self, environment: str) -> UnitKind | None:
        if theorem := self.theorems.get(environment):
            return units.kind_titled(theorem.title) or units.kind_named(environment) or "statement"
        return units.kind_named(environment)

    def section_counter(self, command: str) -> str | None:
        """None if such a section has no number. The first chapter makes the document number as a book does."""
        if command == r"\chapter" and not self._has_chapters:
            self._has_chapters, self._numbered_depth = True, min(self._numbered_depth, 2)
            self._numbering.parents = dict.fromkeys(_WITHIN_CHAPTERS, "chapter") | self._numbering.parents
        return (
            SECTION_COUNTERS[command] if command in list(SECTION_COUNTERS)[: max(self._numbered_depth + 1, 0)] else None
        )

    def start_appendix(self) -> None:
        counter = "chapter" if self._has_chapters else "section"
        self._numbering.counts[counter], self._numbering.styles[counter] = 0, "A"
