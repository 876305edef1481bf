"""LaTeX to tokens, with Unicode mathematics and Markdown's escapes put into plain TeX."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate
from sys import intern

from derive.read.document import Token
from derive.read.glyphs import COMBINING, SUBSCRIPTS, SUPERSCRIPTS, spell

# A group of words within mathematics. The depth is fixed, so that a failed match costs little.
WORDS_GROUP = (
    r"\\(?:text(?:rm|it|bf|sf|tt|up|normal)?|[mhf]box|(?:short)?intertext|tag\*?)\s*+"
    r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
)
_WORDS = re.compile(WORDS_GROUP)
_SPACE = r"(?:\s++|%[^\n]*+|&nbsp;|\(\\\#eq:[\w:/-]*+\))++"
_ESCAPE = r"\\\\\\\\|\\\\\\(?=\s|\Z)|\\[_*\s]|&(?:lt|gt|amp|\#39|\#124);"
_GLYPH = rf"[{SUPERSCRIPTS}]++|[{SUBSCRIPTS}]++|[^\\][{COMBINING}]++"
_PIECE = re.compile(rf"\\[A-Za-z]++|{_SPACE}|{_ESCAPE}|{_GLYPH}|\\?.", re.DOTALL)
_IRREGULAR = re.compile(r"[^ -$&-~]|  |\\[_* #]|\\\\\\|&[\w#]++;")  # without these, each piece is a token already
_AT_NAME = re.compile(r"\\[A-Za-z@]{1,60}")
_new_token = partial(tuple.__new__, Token)  # twice as fast as the constructor


def tokenize(latex: str, offset: int = 0) -> tuple[Token, ...]:
    """The tokens of `latex`, placed as if it began at `offset`. A comment counts as white space."""
    pieces = _PIECE.findall(latex)
    bounds = list(accumulate(map(len, pieces), initial=offset))
    tokens = map(_new_token, zip(map(intern, pieces), bounds, bounds[1:], strict=False))
    return tuple(_normalised(tokens, latex, offset) if _IRREGULAR.search(latex) else tokens)


def _normalised(pieces: Iterable[Token], latex: str, offset: int) -> Iterator[Token]:
    word_groups = _WORDS.finditer(latex)
    words_start = words_end = 0
    for piece in pieces:
        text, start, end = piece
        if len(text) == 1 and " " <= text <= "~" and text != "%":
            yield piece
        elif text[0] == "\\":
            yield piece if text[1:].isalpha() else Token(_unescaped(text), start, end)
        elif text[0].isspace() or text.startswith(("%", "&nbsp;", "(\\#")):
            yield Token(" ", start, end)
        elif text.isascii():
            yield Token(html.unescape(text), start, end)
        else:
            while words_end <= start - offset:
                group = next(word_groups, None)
                words_start, words_end = group.span() if group else (len(latex), len(latex))
            yield from (Token(each, start, end) for each in spell(text, in_words=words_start <= start - offset))


def _unescaped(command: str) -> str:
    return command[1] if command[1] in "_*" else "\\ " if command[1].isspace() else command[:2]


def with_at_as_letter(tokens: Iterable[Token]) -> list[Token]:
    """The tokens as a package sees them, where a name such as `\\my@name` is one command."""
    merged: list[Token] = []
    for token in tokens:
        last = merged[-1].text if merged else ""
        if _AT_NAME.fullmatch(last) and (token.text == "@" or ("@" in last and token.text.isalpha())):
            merged[-1] = Token(last + token.text, merged[-1].start, token.end)
        else:
            merged.append(token)
    return merged


def joined(tokens: Iterable[Token]) -> str:
    """The tokens run together, for looking at names and words. It is not always valid TeX."""
    return "".join(token.text for token in tokens)


def trimmed(tokens: Iterable[Token]) -> tuple[Token, ...]:
    """Without white space at either end, and with one token for each run of it."""
    kept: list[Token] = []
    previous = " "
    for token in tokens:
        if token.text != " " or previous != " ":
            kept.append(token)
        previous = token.text
    return tuple(kept[:-1] if previous == " " else kept)
