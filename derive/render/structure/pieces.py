"""What the outlines of LaTeX and of Markdown share: formulas with their steps, and the gathering of paragraphs."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from derive.read.document import Block, Directive, Formula, Prose, Span
from derive.render import outline as o
from derive.render.maths.rows import lay_out, source_of
from derive.results import Result

Piece = o.Inline | o.Node | None  # None ends a paragraph

_SPACES = re.compile(r" *\xa0 *|[ \t\n]+")


class Steps:
    """Hands out each step once: with the formula that it lies in, or else at its place in the prose."""

    def __init__(self, result: Result) -> None:
        self._document = result.document
        formulas = sorted(formulas_of(result.document.blocks), key=lambda formula: formula.span)
        self._formulas = {formula.span: formula for formula in formulas}
        self._in_formula: dict[Span, list[o.Numbered]] = defaultdict(list)
        self._in_prose: list[o.Numbered] = []
        for number, step in enumerate(result.steps, 1):
            at = bisect_right(formulas, step.span.start, key=lambda formula: formula.span.start) - 1
            inside = at >= 0 and step.span.start < formulas[at].span.end
            (self._in_formula[formulas[at].span] if inside else self._in_prose).append(o.Numbered(number, step))
        self._unclaimed, self._all_in_prose = dict(self._in_formula), tuple(self._in_prose)
        self._directives = {block.span for block in result.document.blocks if isinstance(block, Directive)}

    def formula(self, formula: Formula) -> Piece:
        return self._piece(formula, tuple(self._unclaimed.pop(formula.span, ())))

    def _piece(self, formula: Formula, steps: o.Steps) -> Piece:
        if self._formulas.get(formula.span, formula).problem:
            return o.Unread(self._document.excerpt(formula.span), steps)
        return lay_out(formula, steps) if formula.display else o.Maths(source_of(formula.tokens), steps, formula.span)

    def directive(self, directive: Directive) -> Piece:
        """Nothing for one that the check did not obey, as in a student's work."""
        if directive.span not in self._directives:
            return o.Text("")
        if directive.action != "assume":
            return o.Switch(directive.action)
        return o.Assumed(
            as_line(o.Text(each.text) if isinstance(each, Prose) else self.formula(each) for each in directive.blocks)
        )

    def in_prose(self, span: Span) -> list[o.Maths]:
        """A mark for each step that starts within this stretch of prose."""
        found = [each for each in self._in_prose if span.start <= each.step.span.start < span.end]
        if found:
            self._in_prose = [each for each in self._in_prose if each not in found]
        return [o.Maths("", (each,)) for each in found]

    def remaining(self, nodes: Iterable[o.Node]) -> Iterator[Piece]:
        """The steps that are not among `nodes`, since they stand in a drawing, a title or the like."""
        shown = {each.number for each in o.steps_in(tuple(item for node in nodes for item in _flattened(node)))}
        for span, steps in self._in_formula.items():
            if missing := tuple(each for each in steps if each.number not in shown):
                yield from (self._piece(self._formulas[span], missing), None)
        yield from (o.Maths("", (each,)) for each in self._all_in_prose if each.number not in shown)


def formulas_of(blocks: Iterable[Block]) -> Iterator[Formula]:
    for block in blocks:
        if isinstance(block, Formula):
            yield block
        elif isinstance(block, Directive):
            yield from formulas_of(block.blocks)


def styled(pieces: Iterable[Piece], *styles: o.Style, link: str | None = None) -> Iterator[Piece]:
    for piece in pieces:
        if isinstance(piece, o.Text):
            piece = o.Text(piece.text, piece.styles | set(styles), piece.link or link)
        yield piece


def absent(words: str, link: str | None = None) -> o.Text:
    return o.Text(words, frozenset({"absent"}), link)


def as_line(pieces: Iterable[Piece]) -> o.Line:
    """For a title or a table's cell, where nothing can stand apart."""
    return _trimmed([item for piece in pieces for item in _flattened(piece)])


def _flattened(piece: Piece) -> Iterator[o.Inline]:
    parts: Iterable[Iterable[Piece]] = ()
    match piece:
        case o.Display():
            yield o.Maths(piece.latex, piece.steps)
        case o.Unread(source, steps):
            yield from (o.Text(source, frozenset({"code"})), o.Maths("", steps))
        case o.Code(text):
            yield o.Text(text, frozenset({"code"}))
        case o.Title(_, line) | o.Assumed(line) | o.Paragraph(line) | o.Caption(line):
            parts = [line]
        case o.Quote(nodes) | o.Reasoning(nodes):
            parts = [nodes]
        case o.Box():
            parts = [piece.run_in()]
        case o.Items(_, items):
            parts = [(o.LineBreak(), o.Text("• "), *item) for item in items]
        case o.Table(rows):
            parts = [(o.LineBreak(), *(item for cell in row for item in (*cell.line, o.Text(" ")))) for row in rows]
        case None | o.Separator() | o.Placed():
            yield o.Text(" ")
        case _:
            yield piece
    for part in parts:
        yield from (item for each in (*part, None) for item in _flattened(each))


def as_nodes(pieces: Iterable[Piece]) -> tuple[o.Node, ...]:
    """Gather the runs of inline pieces into paragraphs. A footnote waits for the end of its paragraph."""
    nodes: list[o.Node] = []
    run: list[o.Inline] = []
    footnotes: list[o.Node] = []
    for piece in (*pieces, None):
        if isinstance(piece, o.Inline):
            run.append(piece)
        elif isinstance(piece, o.Box) and piece.kind == "footnote":
            footnotes.append(piece)
        else:
            if line := _trimmed(run):
                nodes.append(o.Paragraph(line))
            run = []
            if not isinstance(piece, o.Display):
                nodes, footnotes = nodes + footnotes if footnotes else nodes, []
            if piece:
                nodes.append(piece)
    return tuple(nodes)


def _trimmed(line: list[o.Inline]) -> o.Line:
    """With neighbouring texts of one look joined, single spaces, and nothing blank at either end."""
    joined: list[o.Inline] = []
    for look, run in groupby(line, lambda item: (item.styles, item.link) if isinstance(item, o.Text) else None):
        if look is None or "absent" in look[0]:
            joined += run
        elif text := _SPACES.sub(lambda space: space[0].strip(" \t\n") or " ", o.plain_text(tuple(run))):
            joined.append(o.Text(unicodedata.normalize("NFC", text), *look))
    filled = [at for at, item in enumerate(joined) if not _is_blank(item)]
    first, last = (filled[0], filled[-1]) if filled else (len(joined), len(joined))
    kept = joined[first : last + 1]
    if kept and isinstance(kept[0], o.Text):
        kept[0] = replace(kept[0], text=kept[0].text.lstrip())
    if kept and isinstance(kept[-1], o.Text):
        kept[-1] = replace(kept[-1], text=kept[-1].text.rstrip())
    return (*(item for item in (*joined[:first], *joined[last + 1 :]) if isinstance(item, o.Anchor)), *kept)


def _is_blank(item: o.Inline) -> bool:
    return isinstance(item, o.LineBreak | o.Anchor) or (isinstance(item, o.Text) and not item.text.strip())
