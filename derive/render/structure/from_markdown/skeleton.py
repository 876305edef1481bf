"""The source without what the reader has already understood: formulas, directives, LaTeX and hidden text."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count
from types import MappingProxyType

from derive.read.document import Directive, Formula, Span
from derive.read.elements import Element, Item, elements
from derive.read.flow import GROUP, HIDDEN, INCLUDED, SIGNATURES
from derive.render import outline as o
from derive.render.structure.from_latex.builder import Builder
from derive.render.structure.from_latex.vocabulary import LINE_BREAKS, SIGNS
from derive.render.structure.pieces import Piece
from derive.render.structure.setting import Setting

STAND_IN = re.compile("\ue000(\\d+)\ue001")

_RESERVED = MappingProxyType({0xE000: "\ufffd", 0xE001: "\ufffd"})
# An equation's label, as bookdown and MyST write it within the formula, and as Quarto, MyST and d2l do after it.
_INNER_LABEL = re.compile(r"\(\\#(eq:[\w:/-]++)\)|^[ \t]*+:(?:label|name):[ \t]*+(\S++)", re.MULTILINE)
_LABEL_AFTER = re.compile(
    r"\s{0,3}\{ ?#(eq[\w:-]++) ?\}|[ \t]\(([A-Za-z]++[_:-][\w:-]++)\)$|\s{0,3}:eqlabel:`([^`\n]++)`", re.MULTILINE
)
_LAYOUT = re.compile(
    r"\\(?:newpage|clearpage|(?:big|med|small)skip|(?:no)?indent|centering|[hv]fill|pause|q?quad|tiny|small|[a-z]+size|[lL]arge)"
)

Lifted = Callable[[], Iterable[Piece]]


class Skeleton:
    """A stand-in is built when it is placed, so that equations and figures are numbered in reading order."""

    def __init__(self, setting: Setting) -> None:
        self._setting, self._document = setting, setting.document
        self._source = self._document.text.translate(_RESERVED)
        self._latex = Builder(setting)
        self.include: Lifted = tuple
        found = dict(self._lifted(elements(self._document)))
        prose = setting.steps.in_prose(Span(0, len(self._source) + 1))
        marks = [(Span(*[mark.steps[0].step.span.end] * 2), partial(tuple, [mark])) for mark in prose]
        self._stretches = sorted([*found.items(), *marks], key=lambda each: each[0])
        self._unplaced = {number: lifted for number, (_, lifted) in enumerate(self._stretches) if lifted}
        self._spare_numbers = count(len(self._stretches))

    def text(self, span: Span) -> str:
        written, position = [], span.start
        first, last = (bisect_left(self._stretches, edge, key=lambda each: each[0].start) for edge in span)
        for number in range(first, last):
            (start, end), lifted = self._stretches[number]
            # Markdown sees no end of emphasis between punctuation and a stand-in, though it would before a dollar.
            gap = " " * (bool(lifted) and self._source.endswith((")**", ":**", ".**"), 0, start))
            written += [self._source[position:start], gap, f"\ue000{number}\ue001" if lifted else ""]
            position = max(position, end)
        return "".join([*written, self._source[position : span.end]])

    def stand_in(self, piece: Piece) -> str:
        number = next(self._spare_numbers)
        self._unplaced[number] = partial(tuple, [piece])
        return f"\ue000{number}\ue001"

    def place(self, number: int) -> Iterable[Piece]:
        return self._unplaced.pop(number, tuple)()

    def unplaced(self) -> Iterator[Piece]:
        """What markdown-it dropped, such as a formula in a link's address, if it has a verdict."""
        for piece in chain.from_iterable(map(self.place, list(self._unplaced))):
            if not isinstance(piece, o.Text) and (not isinstance(piece, o.Maths) or piece.steps):
                yield piece

    def _lifted(self, items: Sequence[Item]) -> Iterator[tuple[Span, Lifted | None]]:
        """With None for a stretch that is not shown."""
        for item in items:
            if isinstance(item, Formula):
                yield self._formula(item)
            elif isinstance(item, Directive):
                yield item.span, partial(self._latex.pieces, [item])
            elif not isinstance(item, Element):
                continue
            elif item.name == INCLUDED:
                yield self._whole_fence(item.span), lambda: self.include()
            elif item.name == HIDDEN or _LAYOUT.fullmatch(item.name):
                yield item.span, None
            elif self._is_latex(item):
                yield item.span, partial(self._latex.pieces, [item])
            else:
                yield from self._lifted(item.children)

    def _is_latex(self, element: Element) -> bool:
        """Whether it is surely LaTeX, which Pandoc passes on. Any other backslash is text."""
        if element.environment:
            return element.is_closed and element.environment != "document"
        has_arguments = element.name in SIGNATURES and element.name != GROUP and bool(element.last.source)
        is_sign = element.name[1:].isalpha() and (element.name in SIGNS or element.name in LINE_BREAKS)
        return has_arguments or is_sign or element.meaning is not None

    def _formula(self, formula: Formula) -> tuple[Span, Lifted]:
        span, labels = formula.span, list[str]()
        if formula.display or self._source.startswith("$$", span.start):
            labels = ["".join(found) for found in _INNER_LABEL.findall(self._document.excerpt(span))]
            if after := _LABEL_AFTER.match(self._source, span.end):
                span, labels = Span(span.start, after.end()), [*labels, after[after.lastindex or 0]]
            if labels or any(token.text in (r"\label", r"\tag") for token in formula.tokens):
                formula = replace(formula, display=True)  # even within a line of text
        return span, partial(self._setting.formula, formula, labels)

    def _whole_fence(self, span: Span) -> Span:
        """A file can be included by an empty fence, of which the reader marks only the first line."""
        rest = re.compile(r"(?:\n:.*+)*+\s*+[`:~]{3,}").match(self._source, span.end)
        return Span(span.start, rest.end()) if rest and self._source[span.start] in "`:~" else span
