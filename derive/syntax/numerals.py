"""Numbers as people group and punctuate them."""

import re
from collections.abc import Sequence

_SPACE = r"(?:\\[,;: ]|~) ?"
_COMMA = r"\{,\}|,\\! ?"
_NUMBER = re.compile(
    rf"(?P<exponent>\d+(?:\.\d+)?[eE][-+]?\d+)"
    rf"|(?P<spaced>[1-9]\d{{0,2}}(?:{_SPACE}\d{{3}}(?!\d))+(?:(?:\.|\{{,\}})\d+)?)"
    rf"|(?P<grouped>[1-9]\d{{0,2}}(?:(?:{_COMMA}|,)\d{{3}}(?!\d))+(?:\.\d+)?)"
    rf"|(?P<decimal>\d+\{{[,.]\}}\d+)"
    r"|(?P<french>0,\d{2,}(?![\d,])|\d+,0\d+(?![\d,]))"
    r"|\d*(?:\.\d+)*"
)
_PARTS = frozenset([*"0123456789.,{}eE+-~ ", r"\,", r"\;", r"\:", "\\ ", r"\!"])
_DIGITS = frozenset("0123456789.")


def read_number(texts: Sequence[str], at: int, *, in_brackets: bool) -> tuple[str, int, bool]:
    """The number that starts at `at`, how many tokens it takes, and whether its value is certain.

    `texts` must end with an empty text. `3{,}142` is a thousand times larger in English than in French, and `2e-3` may
    be a difference, so these are uncertain and come back as written. In brackets, a bare comma separates two items.
    """
    end = at
    while texts[end] in _PARTS and (end - at < 40 or texts[end] in _DIGITS):
        end += 1
    source = "".join(texts[at:end])
    match = _NUMBER.match(source)
    written, form = (match[0], match.lastgroup) if match else (texts[at], None)
    if in_brackets and form in ("grouped", "french") and re.search(r",[1-9]", written):
        written, form = written.partition(",")[0], None
    length = len(written) - written.count("\\")
    if form == "exponent":
        return written, length, False
    if form == "grouped":
        is_certain = written.count(",") > 1 or "." in written or written.endswith("00")
        return re.sub(r"[^\d.]", "", written) if is_certain else written, length, is_certain
    digits = re.sub(r"[^\d.]", "", re.sub(r"(?<!\\),", ".", written)) if form else written
    return "0" + digits if digits.startswith(".") else digits, length, True
