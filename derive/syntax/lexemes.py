"""The units that the parser reads, and its errors."""

from collections.abc import Sequence
from typing import NamedTuple

from derive import messages
from derive.read.document import Span
from derive.syntax import spelling

MAX_NESTING = 60
UNDEFINED_FONT = "?"
UNREAD_FONT = "unread"  # of a lexeme that is the source of a part that cannot be read
LEFT_TRANSPOSE = "{}^t"
BEFORE_OPERAND = spelling.RELATIONS | spelling.ARROWS | spelling.OPENERS | spelling.BINARY | {*"+-&,;", "\\\\"}
_SOURCES = {r"\begin{array}": r"\begin{array}{c}", r"\end": r"\end{matrix}", r"\vect": r"\operatorname{vec}"}


class ParseError(Exception):
    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.span = span


class NestingError(ParseError):
    def __init__(self, span: Span) -> None:
        super().__init__(messages.TOO_DEEP.format(MAX_NESTING), span)


class Lexeme(NamedTuple):
    text: str
    start: int
    end: int
    font: str = ""
    gap: int = 0  # explicit space before it: 1 for a word space, 2 for a \quad


def is_words(text: str) -> bool:
    return text.startswith(r"\text{")


def words_in(text: str) -> str:
    return text[len(r"\text{") : -1]


def source_of(lexemes: Sequence[Lexeme]) -> str:
    """LaTeX that gives these lexemes again, whatever spacing and spelling they came from."""
    source: list[str] = []
    previous = "{"
    for text, _, _, font, _ in lexemes:
        is_tight = previous in ("{", "^", "_") or text in ("}", "^", "_") or text == "{"
        previous = text
        if font == UNDEFINED_FONT and (text.isalnum() or text in spelling.GREEK):
            font = r"\v"
        elif font == UNREAD_FONT:
            text = f"{{{text}}}"
        source += " " * (not is_tight), f"{font}{{{text}}}" if font.startswith("\\") else _SOURCES.get(text, text)
    return "".join(source)
