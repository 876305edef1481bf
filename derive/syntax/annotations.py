"""What a note on a relation sign, as in `\\overset{d}{=}`, makes of the relation."""

import re

_MARKUP = re.compile(
    r"\\(?:text\w*|math\w+|operatorname|mbox|rm|sf|tiny|small|script\w+|footnotesize)\b|\\\W|[{}$\s.~]"
)
_IN_LAW = r"[dDLpPa]|\\ell|law|loi|dist\w*|asy\w*|approx\w*|\\approx|\\sim"
# The first row whose sign and note fit gives the relation. Any other note is a reason, and leaves the sign as it is.
_RULES = [
    (signs.split(), re.compile(note), relation)
    for signs, note, relation in [
        (r"= \le \ge < > \equiv \approx", r".*\?.*", "=?"),
        ("=", r".*!.*|[Ss]et(?:to.*)?|want|must", "=!"),
        ("=", r"[Dd][eé]f(?:n|inition)?|\\Delta|\\triangle|\\vartriangle", ":="),
        ("=", r"\+|\+?(?:[cC]|const\w*|cst|cte)|upto.*", "=+"),
        ("=", r".*\\(?:to|rightarrow|longrightarrow)(?![a-z]{2}).*", r"\to"),
        ("=", rf"{_IN_LAW}|\\cdot|\\bullet", r"\approx"),
        ("=", r"\\propto|\\times", r"\propto"),
        (r"\sim", r"(?i)\\?iid", r"\sim_iid"),
        (r"\sim", r"a|as|asy\w*|app\w*|\\cdot|\\bullet|.*\\infty.*", r"\approx"),
    ]
]


def annotated(sign: str, note: str) -> str:
    """The relation that `sign` stands for under this note, which is LaTeX source."""
    plain = _MARKUP.sub("", note) or (r"\cdot" if "." in note else "")
    return next((relation for signs, pattern, relation in _RULES if sign in signs and pattern.fullmatch(plain)), sign)
