"""Which lexemes are inside which brackets."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from derive.syntax import spelling

_ROUND = ("(", "[")
_OPENERS_OF = {
    ")": _ROUND,
    "]": _ROUND,
    r"\}": (r"\{",),
    r"\rangle": (r"\langle",),
    r"\rVert": (r"\lVert",),
    r"\rvert": (r"\lvert",),
    r"\rfloor": (r"\lfloor",),
    r"\rceil": (r"\lceil",),
    r"\right|": (r"\left.",),
    "}": ("{",),
    r"\end": spelling.TABLES,
}
_WALLS = frozenset({"{", *spelling.TABLES})
_SEARCHED = 8  # unclosed brackets that a closer may pass on the way to its own


def partners(texts: Sequence[str]) -> dict[int, int]:
    """The place of each opener's closer. A bracket that has no partner is left out."""
    found: dict[int, int] = {}
    opened: list[int] = []
    for at, text in enumerate(texts):
        if text in spelling.OPENERS:
            opened.append(at)
        elif text in _OPENERS_OF:
            for level in range(len(opened) - 1, -1, -1):
                opener = texts[opened[level]]
                if opener in _OPENERS_OF[text]:
                    found[opened[level]] = at
                    del opened[level:]
                    break
                if text != "}" and (opener in _WALLS or len(opened) - level > _SEARCHED):
                    break
    return found


def depths(texts: Sequence[str]) -> list[int]:
    """How deep each lexeme lies. A bracket is as deep as what surrounds it."""
    changes = [0] * len(texts)
    for opener, closer in partners(texts).items():
        changes[opener + 1] += 1
        changes[closer] -= 1
    return list(accumulate(changes))


def same_level(texts: Sequence[str], closers: dict[int, int], at: int) -> Iterator[int]:
    """The places from `at` to the end of the bracket that holds it. Of an inner bracket, only the opener is given."""
    while at < len(texts) and texts[at] and texts[at] not in spelling.CLOSERS:
        yield at
        at = closers.get(at, at) + 1
