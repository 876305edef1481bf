"""Reads matrices and definitions by cases."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive import messages
from derive.syntax.lexemes import ParseError, is_words
from derive.syntax.tree import EMPTY, Node, joined

if TYPE_CHECKING:
    from derive.syntax.parser import Parser


def matrix(parser: Parser, first: int) -> Node:
    name = parser.texts[first][len(r"\begin{") : -1]
    outer = parser.fence, parser.integrand, parser.words_are_names
    parser.fence, parser.integrand, parser.words_are_names = (), None, False
    rows: list[Node] = []
    while not parser.take(r"\end"):
        start, cells = parser.at, [_cell(parser, name)]
        while parser.take("&"):
            cells.append(_cell(parser, name))
        if any(cell is not EMPTY for cell in cells):
            rows.append(parser.make("row", start, *cells))
        if not parser.take("\\\\") and parser.texts[parser.at] != r"\end":
            raise parser.refusal(parser.at)
    parser.fence, parser.integrand, parser.words_are_names = outer
    if not rows:
        raise ParseError(messages.ENDS_EARLY, parser.span_from(first))
    if name == "vmatrix":
        return parser.make("bars", first, parser.make("matrix", first, *rows, text="matrix"))
    return parser.make("matrix", first, *rows, text="cases" if "cases" in name else "bmatrix")


def _cell(parser: Parser, environment: str) -> Node:
    """One entry; in `cases`, words and commas separate its conditions."""
    parts: list[Node] = []
    while (text := parser.texts[parser.at]) not in ("&", "\\\\", r"\end", ""):
        if "cases" not in environment:
            node = parser.sum()
            parser.take(",", ".")
            return node
        if is_words(text):
            parts.append(parser.primary())
        elif not parser.take(",", ".", ";", ":"):
            end = parser.at
            while not is_words(parser.texts[end]) and parser.texts[end] not in ("&", "\\\\", r"\end", "", "."):
                end += 1
            end -= parser.texts[end - 1] == ","
            parts.append(parser.inside(parser.lexemes[parser.at : end]))
            parser.at = end
    return joined("list", parts) if parts else EMPTY
