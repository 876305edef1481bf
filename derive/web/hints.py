"""Advice for a newcomer, on what the checker passes over in silence."""

import re

from derive.read.document import Document, Prose

# An equation with a script or a command on either side, or one that has a line to itself and holds no word.
_EQUATION = re.compile(r"^(?=.*=)(?:.*?(?:\^|\\[A-Za-z]|\b[A-Za-z]_\w\b)|(?!.*[^\W\d_]{4})\s*+[\w(].*=\s*+\S)")
_DELIMITED = re.compile(r"\$|\\[(\[]|\\(?:begin|end)\b|`|<|://|^\s*+%")
_LONGEST_LINE = 500


def line_without_dollars(document: Document) -> int | None:
    """The first line that looks like an equation, but was read as prose."""
    for block in document.blocks:
        if not isinstance(block, Prose) or "=" not in block.text:
            continue
        position = block.span.start
        for part in document.excerpt(block.span).split("\n"):
            start = document.text.rfind("\n", 0, position) + 1
            line = document.text[start : start + _LONGEST_LINE].partition("\n")[0]
            if _is_read_as_prose(part, block) and _EQUATION.match(line) and not _DELIMITED.search(line):
                return document.place(position).line
            position += len(part) + 1
    return None


def _is_read_as_prose(source: str, prose: Prose) -> bool:
    """A block of prose also spans the code and the comments within it, whose words it does not hold."""
    sign = re.search(r"\w*+ ?= ?\w*+", source[:_LONGEST_LINE])
    return sign is not None and sign[0].strip() in prose.text
