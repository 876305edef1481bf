"""The parts of an outline that come from the reader's blocks, whatever the syntax of the source."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from derive.read.document import Block, Boundary, Directive, Formula, Heading, Prose
from derive.render import outline as o
from derive.render.evidence import line_of
from derive.render.maths.rows import lay_out, source_of
from derive.results import Result

Piece = o.Inline | o.Node


class Pieces:
    """Hands each step to the formula that it lies in. The others, which lie in prose, are `loose`."""

    def __init__(self, result: Result) -> None:
        self._document = result.document
        formulas = sorted(_formulas(result.document.blocks), key=lambda formula: formula.span)
        self._steps: dict[int, list[o.Numbered]] = defaultdict(list)
        self.loose: list[o.Numbered] = []
        for number, step in enumerate(result.steps, 1):
            at = bisect_right(formulas, step.span.start, key=lambda formula: formula.span.start) - 1
            inside = at >= 0 and step.span.start < formulas[at].span.end
            (self._steps[formulas[at].span.start] if inside else self.loose).append(o.Numbered(number, step))

    def __iter__(self) -> Iterator[tuple[Block, Piece]]:
        """Each block with what shows it. The blocks within a title are folded into that title."""
        blocks, at = [block for block in self._document.blocks if not isinstance(block, Boundary)], 0
        while at < len(blocks):
            block, end = blocks[at], at + 1
            if isinstance(block, Heading):
                while end < len(blocks) and block.span.start <= blocks[end].span.start < block.span.end:
                    end += 1
                yield block, o.Title(block.level, self._line(blocks[at + 1 : end]) or line_of(block.text))
            else:
                yield block, self._piece(block)
            at = end

    def _piece(self, block: Prose | Formula | Directive) -> Piece:
        if isinstance(block, Prose):
            return o.Text(block.text)
        if isinstance(block, Directive):
            return o.Assumed(self._line(block.blocks)) if block.action == "assume" else o.Switch(block.action)
        steps = tuple(self._steps[block.span.start])
        if block.problem:
            return o.Unread(self._document.excerpt(block.span), steps)
        return lay_out(block, steps) if block.display else o.Maths(source_of(block.tokens), steps, block.span)

    def _line(self, blocks: Iterable[Block]) -> o.Line:
        return as_line(self._piece(block) for block in blocks if not isinstance(block, Heading | Boundary))


def _formulas(blocks: Iterable[Block]) -> Iterator[Formula]:
    for block in blocks:
        if isinstance(block, Formula):
            yield block
        elif isinstance(block, Directive):
            yield from _formulas(block.blocks)


def as_line(pieces: Iterable[Piece]) -> o.Line:
    """For a title or a table's cell, where nothing can stand apart."""
    line: list[o.Inline] = []
    for piece in pieces:
        if isinstance(piece, o.Inline):
            line.append(piece)
        elif isinstance(piece, o.Display):
            line.append(o.Maths(piece.latex, piece.steps))
        elif isinstance(piece, o.Unread):
            line += [o.Text(piece.source, frozenset({"code"})), o.Maths("", piece.steps)]
        elif isinstance(piece, o.Title | o.Assumed | o.Paragraph):
            line += piece.line
    return _trimmed(line)


def as_nodes(pieces: Iterable[Piece | None]) -> tuple[o.Node, ...]:
    """Gather the runs of inline pieces into paragraphs. None ends a paragraph."""
    nodes: list[o.Node] = []
    run: list[o.Inline] = []
    for piece in (*pieces, None):
        if isinstance(piece, o.Inline):
            run.append(piece)
            continue
        if line := _trimmed(run):
            nodes.append(o.Paragraph(line))
        run = []
        if piece:
            nodes.append(piece)
    return tuple(nodes)


def _trimmed(line: list[o.Inline]) -> o.Line:
    def blank(item: o.Inline) -> bool:
        return isinstance(item, o.LineBreak) or (isinstance(item, o.Text) and not item.text.strip())

    filled = [at for at, item in enumerate(line) if not blank(item)]
    kept = line[filled[0] : filled[-1] + 1] if filled else []
    if kept and isinstance(kept[0], o.Text):
        kept[0] = replace(kept[0], text=kept[0].text.lstrip())
    if kept and isinstance(kept[-1], o.Text):
        kept[-1] = replace(kept[-1], text=kept[-1].text.rstrip())
    return tuple(kept)
