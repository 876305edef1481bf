"""Reads what encloses its parts: accents, roots, binomials, braces, matrices and cases. Tells broken numerals."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive import messages
from derive.syntax.lexemes import ParseError, is_words
from derive.syntax.marks import accented, label
from derive.syntax.tree import EMPTY, Node, core, joined

if TYPE_CHECKING:
    from derive.syntax.parser import Parser


def accent(parser: Parser, first: int) -> Node:
    return accented(parser.texts[first], parser.inside(parser.argument()), parser.span_from(first))


def root(parser: Parser, first: int) -> Node:
    if parser.take("["):
        return parser.make("root", first, joined("list", parser.enclosed(("]",))), parser.inside(parser.argument()))
    return parser.make("sqrt", first, parser.inside(parser.argument(), words_are_names=True))


def is_one_numeral(parser: Parser, factors: list[Node]) -> bool:
    """Whether the last factors are no product: `1 000`, `1'000`, `0.1\\bar{6}`, `1.5 e-3` or `2 x 3`."""
    before, last = factors[-2:]
    if last.kind == "number" and not last.font:
        is_cross = before.text == "x" and len(factors) > 2 and factors[-3].kind == "number"
        return before.kind == "number" or is_cross or (before.kind == "prime" and core(before).kind == "number")
    if before.kind != "number" or "." not in before.text or last.kind != "name":
        return False
    has_exponent = parser.texts[parser.at] in ("+", "-") and parser.texts[parser.at + 1].isdigit()
    return (last.text in ("e", "E") and has_exponent) or last.text.rstrip("}")[-1].isdigit()


def binomial(parser: Parser, first: int) -> Node:
    return parser.make("binomial", first, parser.inside(parser.argument()), parser.inside(parser.argument()))


def brace(parser: Parser, first: int) -> Node:
    if parser.texts[parser.at] == "[":  # the thickness of \underbracket
        parser.at = parser.closers.get(parser.at, parser.at) + 1
    lexemes = parser.argument()
    is_punctuated = len(lexemes) > 1 and lexemes[-1].text in (".", ",")
    body, note = parser.inside(lexemes[:-1] if is_punctuated else lexemes), EMPTY
    if parser.take("_", "^"):
        script = parser.argument()
        script = script[1:] if script and script[0].text in ("=", ":=", "=:", r"\equiv") else script
        note = label(parser, script) if script else EMPTY
    if body.kind == "add" and (parser.texts[first - 1] == "-" or parser.starts_factor()):
        raise parser.refusal(first)  # it may or may not be meant as a bracket
    return parser.make("brace", first, body, note)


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
