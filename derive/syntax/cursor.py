"""A place in a run of lexemes, with the steps that every rule of the parser takes."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from derive import messages
from derive.read.document import Span
from derive.syntax import spelling
from derive.syntax.brackets import partners, same_level
from derive.syntax.lexemes import MAX_NESTING, Lexeme, NestingError, ParseError, source_of
from derive.syntax.tree import Kind, Node

SCRIPT_SIGNS = frozenset({"_", "^", "'", r"\prime"})


def unread(lexemes: Sequence[Lexeme]) -> Node:
    start = lexemes[0].start
    return Node("unread", text=source_of(lexemes), span=Span(start, max(start, lexemes[-1].end)))


class Cursor:
    def __init__(self, lexemes: Sequence[Lexeme]) -> None:
        self.lexemes = lexemes
        self.texts = [lexeme.text for lexeme in lexemes] + ["", ""]
        self.at = 0

    @cached_property
    def closers(self) -> dict[int, int]:
        return partners(self.texts)

    def level(self, start: int) -> Iterator[int]:
        return same_level(self.texts, self.closers, start)

    def level_end(self, start: int) -> int:
        """Where the bracket that holds `start` closes."""
        return max((self.closers.get(at, at) + 1 for at in self.level(start)), default=start)

    def refusal(self, at: int) -> ParseError:
        """The error for a lexeme that cannot stand where it is."""
        if at >= len(self.lexemes):
            end = self.lexemes[-1].end if self.lexemes else 0
            return ParseError(messages.ENDS_EARLY, Span(end, end))
        text, start, end, *_ = self.lexemes[at]
        if text in spelling.CLOSERS or text in spelling.STRAYS.values():
            return ParseError(messages.UNBALANCED, Span(start, end))
        return ParseError(messages.UNKNOWN_SIGN.format(text), Span(start, end))

    def take(self, *texts: str) -> bool:
        found = self.texts[self.at] in texts
        self.at += found
        return found

    def expect(self, *texts: str) -> None:
        if not self.take(*texts):
            if not self.texts[self.at]:
                raise ParseError(messages.UNBALANCED, self.span_from(0))
            raise self.refusal(self.at)

    def span_from(self, first: int) -> Span:
        start = self.lexemes[first].start
        return Span(start, max(start, self.lexemes[self.at - 1].end))

    def make(self, kind: Kind, first: int, *args: Node, text: str = "") -> Node:
        return Node(kind, args, text, "", self.span_from(first))

    def unread(self, first: int) -> Node:
        return unread(self.lexemes[first : self.at])

    def argument(self) -> Sequence[Lexeme]:
        """The lexemes of the next braced argument."""
        start, depth = self.at, 0
        while True:
            text = self.texts[self.at]
            if not text:
                raise self.refusal(self.at)
            self.at += 1
            depth += (text == "{") - (text == "}")
            if not depth:
                return self.lexemes[start + 1 : self.at - 1]

    def scripts(self) -> tuple[list[Sequence[Lexeme]], list[Sequence[Lexeme]]]:
        """The subscripts and the superscripts that follow."""
        below: list[Sequence[Lexeme]] = []
        above: list[Sequence[Lexeme]] = []
        while (sign := self.texts[self.at]) in SCRIPT_SIGNS:
            self.at += 1
            (below if sign == "_" else above).append(self.argument() if sign in "_^" else [self.lexemes[self.at - 1]])
        if len(below) + len(above) > MAX_NESTING:
            raise NestingError(self.span_from(self.at - 1))
        return below, above
