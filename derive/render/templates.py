"""Recovers the template and the parts of a message, which reaches a renderer already filled in."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_LONGEST = 5000  # matching backtracks, and a longer message is mostly formula anyway


class Part(NamedTuple):
    """What fills one slot. A slot between dollars holds LaTeX; any other may hold a message in its turn."""

    text: str
    is_latex: bool


class Filled(NamedTuple):
    template: str
    parts: tuple[Part, ...]


class Templates:
    """Templates whose slots are written `{}`."""

    def __init__(self, templates: Iterable[str]) -> None:
        specific_first = sorted(templates, key=lambda template: -len(template.replace("{}", "")))
        self._patterns = {template: _pattern(template) for template in specific_first}

    def match(self, message: str) -> Filled | None:
        """The most specific template that gives the message, if one does."""
        for template, pattern in self._patterns.items() if len(message) <= _LONGEST else ():
            if found := pattern.fullmatch(message):
                words = pattern.groupindex.values()
                return Filled(template, tuple(Part(text, at not in words) for at, text in enumerate(found.groups(), 1)))
        return None


def _pattern(template: str) -> re.Pattern[str]:
    """Each slot is a group, which has a name unless it holds LaTeX."""
    pattern, dollars = "", 0
    *leading, last = template.split("{}")
    for at, fixed in enumerate(leading):
        dollars += fixed.count("$")
        pattern += re.escape(fixed) + (r"([^$]*?)" if dollars % 2 else rf"(?P<words{at}>(?>\$[^$]*+\$|.)+?)")
    return re.compile(pattern + re.escape(last))


def filled(template: str, texts: Iterable[str]) -> str:
    """Unlike `str.format`, this leaves the braces of LaTeX alone."""
    return "".join(fixed + text for fixed, text in zip(template.split("{}"), [*texts, ""], strict=True))
