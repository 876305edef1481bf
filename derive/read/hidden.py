"""Where Markdown that is hidden from readers, or struck out, ends."""

import re

from derive.read.source import Source

PARAGRAPH_END = r"\n[ \t>]*+\n"
# Formulas and code are stepped over, since `~~` within them is something else.
_STRIKE_END = re.compile(
    rf"\$\$[^$]{{1,2000}}+\$\$|\$[^$\n]{{1,500}}+\$|`[^`\n]{{1,500}}+`|(?P<closer>(?<![\s~])~~(?!~))|(?P<stop>{PARAGRAPH_END})"
)
_OBSIDIAN_IN_PARAGRAPH = re.compile(rf"(?P<closer>%%)|{PARAGRAPH_END}")
_OBSIDIAN_BLOCK = re.compile(r"(?P<closer>%%[ \t]*+$)|%%", re.MULTILINE)


def struck_end(source: Source, start: int, limit: int) -> int:
    """Just past the `~~` that closes the one before `start`; or `start`, if none in the paragraph does."""
    position = start
    while not source.text[start : start + 1].isspace() and (found := source.search(_STRIKE_END, position, limit)):
        position = found.end()
        if found.lastgroup:
            return position if found["closer"] else start
    return start


def obsidian_comment_end(source: Source, start: int, limit: int, *, starts_line: bool) -> int | None:
    """Just past the `%%` that closes the one before `start`. Only a comment on lines of its own may span paragraphs."""
    for pattern in (_OBSIDIAN_IN_PARAGRAPH, _OBSIDIAN_BLOCK)[: 1 + starts_line]:
        if (found := source.search(pattern, start, limit)) and found["closer"]:
            return found.end()
    return None
