"""Where a formula ends, including one whose closing delimiter was forgotten."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from derive.read.document import Token
from derive.read.source import Source
from derive.read.tokens import WORDS_GROUP, joined, trimmed

_DISPLAYS = (
    r"(?:equation|align|alignat|xalignat|flalign|gather|multline|eqnarray|displaymath|math|dmath|IEEEeqnarray|empheq)"
    r"\*?"
)
_INNER = r"aligned|alignedat|gathered|split|cases|array|[pbBvV]?matrix"
OPENER = re.compile(rf"\$\$?|\\[(\[]|\\begin ?\{{(?:{_DISPLAYS}|{_INNER})\}}")
_UNESCAPED_OPENER = re.compile(rf"(?<!\\)(?:{OPENER.pattern})")
_NESTABLE = re.compile(rf"\\begin\{{(?:{_INNER})\}}")
_MAX_NESTING = 4

_BLANK = r"\n[ \t>]*+(?=\n)"
_LANDMARK = (
    rf"(?P<words>{WORDS_GROUP})|(?P<blank>{_BLANK})|\$\$?|\\\\[)\]]"
    r"|\\(?:begin|end) ?\{[A-Za-z*]{1,40}\}|\\[A-Za-z]++|\\[^\n]"
)
_LANDMARKS = re.compile(_LANDMARK)
_LANDMARKS_AND_COMMENTS = re.compile(_LANDMARK + r"|(?P<comment>%[^\n]*+)")
_RECOVERY = re.compile(rf"{_BLANK}|\$\$|(?<!\\)\\[(\[]|\\begin\{{{_DISPLAYS}\}}|\\(?:item|(?:sub)*section)\b")

# The start of a sentence: two words, one capitalised word, or Chinese or Japanese.
_SENTENCE = r"[^\W\d_][a-zà-ÿ']++[,:]?[ ]++[a-zà-ÿ$]{2}|[A-Z][a-zà-ÿ]{2,}+[ ,:.*\n]|[\u3040-\u9fff]"
_PROSE = rf"(?:#{{1,6}} |(?:[-*+] |\d+\. )?[*_]{{0,2}}(?:{_SENTENCE}))"
_PROSE_AHEAD = re.compile(rf"[\s>]{{0,200}}+{_PROSE}")
_PROSE_LINE = re.compile(rf"\n[ \t>]*+{_PROSE}")
_DISPLAY_AHEAD = re.compile(r"[\s>]{0,200}+\$\$(?![ \t.,]*+(?:\n[ \t>]*+)?(?:\n|\Z))")
_AMOUNT = re.compile(r" ?\d[\d,.]*+[kKMB]?(?:[\s,.;:)/*-]|\Z)")
_MATHS_SIGN = re.compile(r"[\\^_=]")
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2}")
_LEANS_ON = re.compile(r"[A-Za-z0-9\\(\[|α-ωΑ-Ω]")
_ENDS_IN_WORDS = re.compile(r"(?:\s[^\W\d_]{2,}+[,.:]?|[,.:])\s+[^\W\d_]{2,}+[,.:]?\s\(?\Z")


class Ending(NamedTuple):
    content_end: int
    end: int
    closed: bool = True


def closer_of(opener: str) -> str:
    return opener.replace("(", ")").replace("[", "]").replace(r"\begin", r"\end")


def holds_delimiter(latex: str) -> bool:
    """Whether this opens or closes a formula."""
    return bool(OPENER.search(latex.replace(r"\end", r"\begin").replace(r"\]", r"\[")))


def is_display(opener: str) -> bool:
    return opener not in ("$", r"\(", r"\\(", r"\begin{math}")


def find_ending(source: Source, opener: str, start: int, limit: int, meaning: Callable[[str], str]) -> Ending:
    """The end of the formula whose content begins at `start`. `meaning` sees through macros such as `\\ee`."""
    closer = closer_of(opener)
    landmarks = _LANDMARKS_AND_COMMENTS if source.has_comments else _LANDMARKS
    depth = 1
    position = start
    while found := source.search(landmarks, position, limit):
        position = found.end()
        if found.lastgroup == "blank":
            if not is_display(opener) or (opener == "$$" and _starts_afresh(source.text, position)):
                break
            continue
        mark = "" if found.lastgroup else meaning(found[0].replace(" ", ""))
        if opener == "$" and mark.startswith("$") and (mark == found[0] or mark.count("$") % 2):
            return _dollar_ending(source.text, start, found.start())
        if mark == closer or (mark.endswith(closer) and mark != found[0] and opener not in mark):
            if opener == "$$" and (prose := _swallowed_prose(source.text, start, found.start())):
                return Ending(prose, prose, closed=False)
            depth -= 1
            if not depth:
                return Ending(found.start(), position)
        elif mark == opener:
            depth += 1
            if depth > _MAX_NESTING or not _NESTABLE.match(opener):
                break
    stop = source.search(_RECOVERY, start, limit)
    end = stop.start() if stop else limit
    return Ending(end, end, closed=False)


def split_at_formulas(tokens: Sequence[Token]) -> Iterator[tuple[str, Sequence[Token]]]:
    """The formulas of a macro's expansion, each with its opener, and the words between them, with none."""
    text = joined(tokens)
    starts = list(accumulate((len(token.text) for token in tokens), initial=0))

    def between(start: int, end: int) -> Sequence[Token]:
        return tokens[bisect_left(starts, start) : bisect_left(starts, end)]

    position = 0
    while opening := _UNESCAPED_OPENER.search(text, position):
        opener, closer = opening[0], closer_of(opening[0])
        closing = text.find(closer, opening.end())
        if closing < 0:
            break
        yield "", between(position, opening.start())
        position = closing + len(closer)
        content = (
            between(opening.start(), position) if opener.startswith(r"\begin") else between(opening.end(), closing)
        )
        if trimmed(content):
            yield opener, content
    yield "", between(position, len(text))


def is_literal_dollar(text: str, start: int, ending: Ending) -> bool:
    """Whether the Markdown dollar just before `start` is money or code."""
    content = text[start : min(ending.content_end, start + 500)]
    after = text[ending.end : ending.end + 1]
    if not ending.closed:
        return bool(_AMOUNT.match(content)) or not _MATHS_SIGN.search(content.partition("\n")[0])
    before = text[max(start - 2, 0) : start - 1]
    if (before + after).isascii() and before.isalnum() and after.isalpha() and "\\" not in content:  # data$x = data$y
        return content[:1].isalpha()
    if _MATHS_SIGN.search(content):
        return False
    if _AMOUNT.match(content) and after.isdigit():
        return True
    if content == content.strip() or not _WORD.search(content):
        return False
    return bool(
        _LEANS_ON.match(after) or _AMOUNT.match(content) or text[max(start - 3, 0) : start - 1].strip().isdigit()
    )


def _dollar_ending(text: str, start: int, dollar: int) -> Ending:
    """A dollar that follows words and leans on what comes next opens a formula: the one before it was left open."""
    tail = text[max(start, dollar - 60) : dollar]
    if _LEANS_ON.match(text, dollar + 1) and _ENDS_IN_WORDS.search(tail):
        return Ending(dollar, dollar, closed=False)
    return Ending(dollar, dollar + 1)


def _starts_afresh(text: str, position: int) -> bool:
    """Whether prose, or a new display, follows a blank line."""
    if display := _DISPLAY_AHEAD.match(text, position):
        return not _PROSE_AHEAD.match(text, display.end())
    return bool(_PROSE_AHEAD.match(text, position))


def _swallowed_prose(text: str, start: int, dollars: int) -> int | None:
    """Where a line of prose begins within a display, if the dollars that seem to close it open another."""
    if text[dollars - 1] not in " \n" or not _DISPLAY_AHEAD.match(text, dollars):
        return None
    prose = _PROSE_LINE.search(text, start, dollars)
    if prose is None or "\\text" in text[start : prose.start()] or _PROSE_AHEAD.match(text, dollars + 2):
        return None
    return prose.start()
