"""Runs of letters: operators, names of several letters, and prose."""

import re

from derive.syntax import spelling

KNOWN_WORD = re.compile("|".join(sorted({*spelling.OPERATORS, *spelling.WORDS} - {"TR"}, key=len, reverse=True)))


def operator_at_start(letters: str, *, is_applied: bool) -> str:
    """The operator that is typed without its backslash, as in `logx`. `true`, `supp` and `Pred` start with none."""
    if is_applied and (letters in spelling.SHORT_FUNCTIONS or letters in spelling.CAPITALISED):
        return letters
    known = KNOWN_WORD.match(letters)
    if known is None or letters == "cost":
        return ""
    rest = letters[known.end() :]
    is_word = rest.islower() and (len(rest) > 1 or known[0] in ("Pr", "sup", "inf", "lim", "dim", "ker"))
    return known[0] if KNOWN_WORD.fullmatch(rest) or (len(rest) < 3 and not is_word) else ""


def as_words(content: str) -> str:
    """Without nested formulas and markup, so that it can be printed again."""
    return re.sub(r"\\[A-Za-z]+|[\\${}^_#%&~]", " ", content)


def named(word: str) -> str:
    return (
        spelling.OPERATORS.get(word)
        or spelling.CAPITALISED.get(word)
        or spelling.WORDS.get(word)
        or rf"\mathrm{{{word}}}"
    )
