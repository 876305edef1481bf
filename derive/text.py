"""Users' text, made safe and short enough for one line."""

import os
import re
from collections.abc import Sequence

# Control characters, line separators, direction marks and overrides, and the surrogates of undecodable file names.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
MATHS = re.compile(r"(?<![\\$])\$(?![\s$])((?:[^$\\]|\\.)++)\$", re.DOTALL)
_LONGEST = 60
_MOST_LISTED = 12


def printable(text: str) -> str:
    """One line that cannot drive a terminal, or reorder what it shows."""
    return _UNSAFE.sub(lambda found: " " if found[0] in "\t\n" else "\ufffd", text)


def unmarked(message: str, quote: str = "") -> str:
    """A message with `quote` in place of the dollars around its LaTeX. A dollar that stands alone is kept."""
    return MATHS.sub(lambda found: f"{quote}{found[1]}{quote}", message)


def shown(text: str) -> str:
    """As `printable`, and cut short if it is long."""
    spaced = " ".join(text.split())
    short = spaced if len(spaced) <= _LONGEST else spaced[: _LONGEST - 3] + "..."
    return printable(short)


def first_few(items: Sequence[str]) -> str:
    """The first items with commas between them, and how many more there are."""
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def shared_length(one: str, other: str) -> int:
    """How many characters the two texts have in common at their start."""
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071  # characters are what is wanted
