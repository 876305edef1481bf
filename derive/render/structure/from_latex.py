"""The outline of a LaTeX document: the reader's prose, with the lists and emphasis that its source shows."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise
from types import MappingProxyType
from typing import Literal, NamedTuple

from derive.errors import InputError
from derive.read import read_text
from derive.read.document import Document, Formula, Prose
from derive.read.source import Source
from derive.render import outline as o
from derive.render.structure.pieces import Piece, Pieces, as_nodes
from derive.results import Result

MAX_LIST_NESTING = 12

_MARKUP = re.compile(
    r"\\(?P<style>textbf|emph|textit|texttt)\s*+(?=\{)|\\(?P<edge>begin|end)\{(?P<list>itemize|enumerate|description)\}"
    r"|(?P<item>\\item)\b(?:\[(?P<label>[^\]\[$\\{}]{1,80})\])?(?P<own_label>(?=\s*\[))?|\\.|%[^\n]*+"
)
_STYLES: Mapping[str, o.Style] = MappingProxyType(
    {"textbf": "strong", "emph": "emphasis", "textit": "emphasis", "texttt": "code"}
)
_PIN = "\ue000"


class _Mark(NamedTuple):
    offset: int
    event: Literal["style", "unstyle", "bullets", "numbers", "item", "labelled", "unlist", "piece"]
    style: o.Style = "strong"
    piece: o.Inline | None = None


def outline_latex(result: Result) -> tuple[o.Node, ...]:
    document, pieces = result.document, Pieces(result)
    starts = [part.start for part in document.parts]
    loose = [_Mark(each.step.span.end, "piece", piece=o.Maths("", (each,))) for each in pieces.loose]
    pending = [
        deque(sorted([*_marks(document, start, end), *(m for m in loose if start <= m.offset < end)], key=_offset))
        for start, end in pairwise([*starts, len(document.text) + 1])
    ]
    builder = _Builder()
    for block, piece in pieces:
        marks = pending[bisect_right(starts, block.span.start) - 1]
        while marks and marks[0].offset <= block.span.start:
            builder.apply(marks.popleft())
        inside = []
        while marks and marks[0].offset < block.span.end:
            inside.append(marks.popleft())
        if isinstance(block, Prose):
            cuts = [0, *_positions(document, block, inside), len(block.text)]
            for (start, end), mark in zip(pairwise(cuts), [*inside, None], strict=True):
                builder.write(block.text[start:end])
                builder.apply(mark)
        else:
            builder.add(piece)
            for mark in inside:
                builder.apply(mark)
    for marks in pending:
        for mark in marks:
            builder.apply(mark)
    return builder.finish()


def stated_title(text: str) -> str | None:
    found = re.search(r"^[^%\n]*?\\title\b", text, re.MULTILINE)
    if not found:
        return None
    [_, (start, end)], _ = Source(text, 0, has_comments=True).arguments(found.end(), "og")
    return " ".join(_prose_of(text[start:end]).split())


def _offset(mark: _Mark) -> int:
    return mark.offset


def _marks(document: Document, start: int, end: int) -> Iterator[_Mark]:
    text = document.text[start:end]
    source = Source(text, start, has_comments=True)
    for found in _MARKUP.finditer(text, max(text.find(r"\begin{document}"), 0)):
        after = start + found.end()
        if found["style"] and (closer := source.group_end(found.end())):
            yield _Mark(after + 1, "style", _STYLES[found["style"]])
            yield _Mark(start + closer - 1, "unstyle", _STYLES[found["style"]])
        elif found["edge"] == "end":
            yield _Mark(start + found.start(), "unlist")
        elif found["edge"]:
            yield _Mark(start + found.start(), "numbers" if found["list"] == "enumerate" else "bullets")
        elif found["item"]:
            label = o.Text(found["label"] + " ", frozenset({"strong"})) if found["label"] else None
            yield _Mark(after, "labelled" if label or found["own_label"] is not None else "item", piece=label)


def _prose_of(latex: str) -> str:
    try:
        blocks = read_text(latex, syntax="latex").blocks
    except InputError:
        return ""
    shown = (block for block in blocks if isinstance(block, Prose | Formula))
    return "".join(
        each.text if isinstance(each, Prose) else "$" + "".join(token.text for token in each.tokens) + "$"
        for each in shown
    )


def _positions(document: Document, prose: Prose, marks: list[_Mark]) -> list[int]:
    """Where the marks fall in the prose, found by reading its source again with a pin at each."""
    if not marks:
        return []
    cuts = [prose.span.start, *map(_offset, marks), prose.span.end]
    parts = _prose_of(_PIN.join(document.text[start:end] for start, end in pairwise(cuts))).split(_PIN)
    if len(parts) != len(marks) + 1:  # a pin fell where the reader does not look, as in verbatim text
        return [len(prose.text)] * len(marks)
    # The two readings differ in their spaces and in the author's macros, so match them word by word.
    words = [list(re.finditer(r"\w+|\S", text)) for text in (*parts, prose.text)]
    real = words.pop()
    matcher = SequenceMatcher(None, [word[0] for part in words for word in part], [word[0] for word in real])
    matched = {a + k: b + k for a, b, size in matcher.get_matching_blocks() for k in range(size)}
    positions, count, position = [], 0, 0
    for mark, part in zip(marks, words, strict=False):
        known = [matched[at] for at in range(count, count + len(part)) if at in matched]
        count += len(part)
        position = real[known[-1]].end() if known else position
        if mark.event == "style":
            position += len(prose.text[position:]) - len(prose.text[position:].lstrip())
        positions.append(position)
    return positions


@dataclass
class _OpenList:
    around: list[Piece | None]
    start: int | None
    items: list[tuple[o.Node, ...]] = field(default_factory=list)
    labelled: bool = False  # by the author, so that it needs no bullets


class _Builder:
    def __init__(self) -> None:
        self._styles: list[o.Style] = []
        self._flow: list[Piece | None] = []
        self._lists: list[_OpenList] = []

    def add(self, piece: Piece) -> None:
        self._flow.append(piece)

    def write(self, text: str) -> None:
        text = text.replace("---", "—").replace("--", "–")
        for at, paragraph in enumerate(text.split("\n\n")):
            after_label = bool(self._lists) and len(self._flow) == 1 and isinstance(self._flow[0], o.Text)
            self._flow += [None] * (at > 0 and not after_label)
            self._flow += [o.Text(paragraph, frozenset(self._styles))] if paragraph else []

    def apply(self, mark: _Mark | None) -> None:
        match mark:
            case _Mark(_, "style", style):
                self._styles.append(style)
            case _Mark(_, "unstyle", style) if style in self._styles:
                self._styles.remove(style)
            case _Mark(_, "bullets" | "numbers" as kind) if len(self._lists) < MAX_LIST_NESTING:
                self._lists.append(_OpenList(self._flow, 1 if kind == "numbers" else None))
                self._flow = []
            case _Mark(_, "item" | "labelled" as kind) if self._lists:
                self._end_item()
                self._lists[-1].labelled |= kind == "labelled"
            case _Mark(_, "unlist") if self._lists:
                self._end_list()
        if mark and mark.piece:
            self._flow.append(mark.piece)

    def finish(self) -> tuple[o.Node, ...]:
        while self._lists:
            self._end_list()
        return as_nodes(self._flow)

    def _end_item(self) -> None:
        if nodes := as_nodes(self._flow):
            self._lists[-1].items.append(nodes)
        self._flow = []

    def _end_list(self) -> None:
        self._end_item()
        ended = self._lists.pop()
        self._flow = ended.around
        self._flow.append(None)
        if ended.labelled:
            self._flow += [node for item in ended.items for node in item]
        elif ended.items:
            self._flow.append(o.Items(ended.start, tuple(ended.items)))
