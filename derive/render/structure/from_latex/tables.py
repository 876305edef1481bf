"""The rows and cells of a `tabular`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest

from derive.read.document import TextRun
from derive.read.elements import Element, Item
from derive.render import outline as o
from derive.render.structure.from_latex.vocabulary import ROW_ENDS, RULES
from derive.render.structure.pieces import Piece, as_line

MAX_COLUMNS = 60

_REPEATED = re.compile(r"\*\{(\d{1,2})\}\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_COLUMN = re.compile(r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}|\[[^\]]*+\]|([A-Za-z])")
_TRIMMED_RULE = re.compile(r"\([lr]{1,2}\)")
_ALIGNMENTS: dict[str, o.Alignment] = {"c": "center", "r": "right", "s": "right"}


def table(element: Element, build: Callable[[Sequence[Item]], Iterable[Piece]]) -> Iterator[Piece]:
    """The table, after the captions and footnotes that stand within it. A rule under its first row makes a header."""
    alignments, rows, has_header = _alignments(element.last.source), list[tuple[o.Cell, ...]](), False
    for row in _rows(element.body or ()):
        has_header |= len(rows) == 1 and any(isinstance(item, Element) and item.name in RULES for item in row[0])
        cells: list[o.Cell] = []
        for items in row:
            pieces = list(build(items))
            yield from filter(_stands_apart, pieces)
            line = as_line(piece for piece in pieces if not _stands_apart(piece))
            cells.append(_cell(line, items, alignments[sum(cell.columns for cell in cells) :]))
        if any(cell.line for cell in cells):
            rows.append(tuple(cells))
    if rows:
        yield o.Table(tuple(rows), has_header and len(rows) > 1)


def _stands_apart(piece: Piece) -> bool:
    return isinstance(piece, o.Caption) or (isinstance(piece, o.Box) and piece.kind == "footnote")


def _cell(line: o.Line, items: Sequence[Item], alignments: Sequence[o.Alignment]) -> o.Cell:
    for item in items:
        if isinstance(item, Element) and item.name == r"\multicolumn" and len(item.arguments) == 3:
            count = item.arguments[0].source.strip()
            columns = int(count) if re.fullmatch("[1-9][0-9]?", count) else 1
            return o.Cell(line, [*_alignments(item.arguments[1].source), "left"][0], min(columns, MAX_COLUMNS))
    return o.Cell(line, alignments[0] if alignments else "left")


def _alignments(columns: str) -> list[o.Alignment]:
    columns = _REPEATED.sub(lambda found: found[2] * int(found[1]), columns[:1000])
    return [_ALIGNMENTS.get(letter.lower(), "left") for letter in _COLUMN.findall(columns) if letter]


def _rows(body: Sequence[Item]) -> list[list[list[Item]]]:
    rows: list[list[list[Item]]] = [[[]]]
    skipped = 0
    for item, following in zip_longest(body, body[1:]):
        if skipped:
            skipped -= 1
        elif isinstance(item, Element) and item.name in ROW_ENDS:
            rows.append([[]])
        elif isinstance(item, TextRun):
            first, *others = item.text.split("&")
            rows[-1][-1].append(item._replace(text=first))
            rows[-1] += ([item._replace(text=text)] for text in others)
        else:
            rows[-1][-1].append(item)
            # In `\cmidrule(lr){2-3}`, the round brackets and the group are its arguments.
            is_rule = isinstance(item, Element) and item.name in RULES
            skipped = 2 * bool(is_rule and isinstance(following, TextRun) and _TRIMMED_RULE.fullmatch(following.text))
    return rows
