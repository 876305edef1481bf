"""Removes the commands that only colour, box, move or reveal a formula. Of a slide, the last overlay is read."""

import re
from collections.abc import Sequence

from derive.read.document import Token
from derive.syntax import spelling

_SLIDES = re.compile(r"<([\w\s,+.()|@:-]*)>")
_LENGTH = re.compile(r" ?-?[\d.]+ ?(?:mu|pt|em|ex|cm|mm|in)")
_OFFSETS = re.compile(r"(?:\([-\d., ]+\)){2}")
_LOOKAHEAD = 30  # tokens
_COMMANDS = frozenset({*spelling.DECORATIONS, *spelling.KERNS})


def argument_end(texts: Sequence[str], at: int, opener: str = "{", closer: str = "}") -> int:
    """Where the argument that starts at `at` ends: after its closer, or after one token if it has no opener."""
    at = after_space(texts, at)
    depth = 0
    for end in range(at, len(texts)):
        depth += (texts[end] == opener) - (texts[end] == closer)
        if depth <= 0:
            return end + (depth == 0)
    return len(texts)


def after_space(texts: Sequence[str], at: int) -> int:
    while at < len(texts) and texts[at] == " ":
        at += 1
    return at


def undecorated(tokens: Sequence[Token]) -> Sequence[Token]:
    """The tokens that the reader sees. What a decoration wraps stays, in its braces."""
    texts = [token.text for token in tokens]
    if _COMMANDS.isdisjoint(texts):
        return tokens
    overlays = {at: _overlay(texts, at + 1) for at, text in enumerate(texts) if text in spelling.DECORATIONS}
    last = max((int(slide) for spec, _ in overlays.values() for slide in re.findall(r"\d+", spec)), default=1)
    hidden: set[int] = set()
    for start, command in enumerate(texts):
        if start in hidden or command not in _COMMANDS:
            continue
        if command in spelling.KERNS:
            hidden.update(range(start, _match_end(_LENGTH, texts, start + 1)))
            continue
        spec, at = overlays[start]
        at += texts[at : at + 1] == ["*"]
        if command in spelling.WITH_OPTIONS and texts[at : at + 1] == ["["]:
            at = argument_end(texts, at, "[", "]")
        is_shown = command not in (r"\only", r"\alt") or _covers(spec, last)
        for _ in range(spelling.DECORATIONS[command] + (not is_shown)):
            at = argument_end(texts, at)
        if command == r"\tikzmarkin":
            at = _match_end(_OFFSETS, texts, at)
        hidden.update(range(start, at))
        if command == r"\alt" and is_shown:
            other = argument_end(texts, at)
            hidden.update(range(other, argument_end(texts, other)))
    return [token for at, token in enumerate(tokens) if at not in hidden]


def _match_end(pattern: re.Pattern[str], texts: Sequence[str], at: int) -> int:
    """Where a match from `at` ends, or `at`. The pattern must match only tokens of one character."""
    match = pattern.match("".join(texts[at : at + _LOOKAHEAD]))
    return at + (match.end() if match else 0)


def _overlay(texts: Sequence[str], at: int) -> tuple[str, int]:
    """The slides in a `<2->` at this place, and where it ends."""
    if texts[at - 1] not in spelling.WITH_SLIDES:
        return "", at
    start = after_space(texts, at)
    end = _match_end(_SLIDES, texts, start)
    return ("".join(texts[start + 1 : end - 1]), end) if end > start else ("", at)


def _covers(spec: str, last: int) -> bool:
    slides = re.findall(r"\d+", spec)
    return not slides or bool(re.search(r"-\s*($|[,|])", spec)) or max(map(int, slides)) == last
