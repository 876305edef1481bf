"""The text of one file or cell, and the ways of looking ahead in it."""

import re
from functools import cached_property

from derive.errors import InputError
from derive.read import limits
from derive.read.document import Span

# No group lasts past a `stop`, so a forgotten brace cannot pair with a stray one far below.
_BRACE = re.compile(r"\\[^\n]|[{}]|(?P<stop>\n[ \t]*+(?=\n))")
_BRACE_OR_COMMENT = re.compile(
    r"(?P<stop>\n(?=\n\\(?:chapter|section)\*?\{[^#]{20}|\\begin\{document\}))|\\[^\n]|[{}]|%[^\n]*+"
)
_GAP = re.compile(r"[ \t]*+(?:%[^\n]*+)?+(?:\n[ \t]*+(?:%[^\n]*+\n[ \t]*+){0,20}+)?+")
_ARGUMENTS = (
    ("s", re.compile(r"\*")),
    ("<", re.compile(r"<[\w+.,|:()@ -]{1,40}>")),
    ("=", re.compile(r"=")),
    ("o", re.compile(r"\[(?:[^\[\]{}]|\{[^{}]{0,200}+\}){0,300}+\]")),
    ("p", re.compile(r"[^{}\n]{1,80}+")),
    ("m", re.compile(r"\\[A-Za-z@]++|\\?[^\s{}$]")),
)


class Source:
    """Positions here count from the start of `text`, which lies at `offset` in the document."""

    def __init__(self, text: str, offset: int, *, has_comments: bool) -> None:
        self.text = text
        self.offset = offset
        self.has_comments = has_comments
        self._lookahead_left = limits.LOOKAHEAD_PASSES * len(text) + 1_000_000

    def span(self, start: int, end: int) -> Span:
        return Span(start + self.offset, end + self.offset)

    def search(self, pattern: re.Pattern[str], start: int, end: int) -> re.Match[str] | None:
        """Search at a price, so that no heap of unclosed delimiters makes reading quadratic."""
        found = pattern.search(self.text, start, end)
        self._lookahead_left -= (found.end() if found else end) - start
        if self._lookahead_left < 0:
            raise InputError(f"too many unclosed delimiters: the limit is {limits.LOOKAHEAD_PASSES} passes over a file")
        return found

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) if end < 0 else end

    def group_end(self, position: int) -> int | None:
        """Just past the brace that closes the one at `position`."""
        return self._group_ends.get(position)

    def arguments(self, position: int, signature: str) -> tuple[list[tuple[int, int]], int]:
        """The range of each argument, without its brackets, and where the last ends. An absent one is empty.

        In `signature`, g is a group, m a group or one token, o an option in square brackets, s a star,
        = an equals sign, < the slides that beamer shows it on, and p the parameters of a `\\def`.
        """
        ranges = []
        for kind in signature:
            gap = _GAP.match(self.text, position)
            start = gap.end() if gap else position
            end = self.group_end(start) if kind in "gm" else None
            bracketed = end is not None or kind == "o"
            for letter, pattern in _ARGUMENTS:
                if end is None and letter == kind and (found := pattern.match(self.text, start)):
                    end = found.end()
            ranges.append((position, position) if end is None else (start + bracketed, end - bracketed))
            position = end or position
        return ranges, position

    @cached_property
    def _group_ends(self) -> dict[int, int]:
        ends = {}
        opened: list[int] = []
        for found in (_BRACE_OR_COMMENT if self.has_comments else _BRACE).finditer(self.text):
            if found["stop"]:
                opened.clear()
            elif found[0] == "{":
                opened.append(found.start())
            elif found[0] == "}" and opened:
                ends[opened.pop()] = found.end()
        return ends
