"""LaTeX files and fragments."""

import re
from types import MappingProxyType

from derive.read.blocks import PARAGRAPH
from derive.read.delimiters import Ending
from derive.read.preamble import false_branch_end
from derive.read.scanner import SourceScanner

_INNER_DIRECTIVE = re.compile(r"(?<!\\)%[ \t]*+derive[ \t]*+:[ \t]*+(resume)?[^\n]*+", re.IGNORECASE)
_CHUNK_END = re.compile(r"^@", re.MULTILINE)
_SHOWN = MappingProxyType({"\n": " ", "~": "\xa0", "&": "&", "``": "“", "''": "”"})


class LatexScanner(SourceScanner):
    landmarks = re.compile(
        r"""
          (?P<verbatim>\\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z\s{\[])(?P<code>[^\n]{0,300}?)(?P=fence))
        | (?P<command>\\(?:[A-Za-z]++|[^\n])?)
        | (?P<dollars>\$\$?)
        | (?P<comment>%[^\n]*+(?:\n[ \t]*+(?=[^\n]))?)
        | (?P<blank>\n(?:[ \t]*+\n)++)
        | (?P<chunk>^<<[^\n]{0,300}>>=)
        | (?P<space>[\n~&])
        | (?P<quote>``|'')
        | (?P<group>\{) | \}
        """,
        re.VERBOSE | re.MULTILINE,
    )

    def landmark(self, found: re.Match[str]) -> int:
        start, end = found.span()
        match found.lastgroup:
            case "command":
                return self.marked_command(found[0], start, end)
            case "dollars":
                return self.open_formula(found[0], start, end)
            case "comment":
                line_end = min(self.source.line_end(start), end)
                self.comment((start, line_end), start, line_end)
            case "blank":
                self.write(PARAGRAPH, start, end)
            case "chunk":
                return self.skip_past(_CHUNK_END, end)
            case "verbatim":
                self.mark(r"\verb", start, end, found.span("code"))
            case "group":
                self.mark_group(start)
            case "space":
                self.write(" ", start, end, _SHOWN[found[0]])
            case "quote":
                self.write('"', start, end, _SHOWN[found[0]])
        return end

    def command(self, name: str, start: int, end: int) -> int:
        if name == r"\iffalse":
            return false_branch_end(self.source, end, self.limit)
        return super().command(name, start, end)

    def environment(self, command: str, name: str, start: int, end: int) -> int:
        if name != "document" or self.in_aside:
            return super().environment(command, name, start, end)
        if command == r"\end":
            return self.limit
        if self.source.offset == 0:
            self.blocks.discard_content()
        return end

    def delimited(self, opener: str, start: int, content: int, ending: Ending, *, display: bool) -> int:
        """A directive within a formula applies to all of it."""
        directives = list(_INNER_DIRECTIVE.finditer(self.text, content, ending.content_end))
        for before in (found for found in directives if not found[1]):
            self.comment(before.span(), *before.span())
        super().delimited(opener, start, content, ending, display=display)
        for after in (found for found in directives if found[1]):
            self.comment(after.span(), *after.span())
        return ending.end
