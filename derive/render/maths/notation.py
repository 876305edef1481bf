"""Rewrites an author's formula in the plain dialect that math-core and pdflatex both read.

Every argument gains braces, synonyms take their usual name, and labels and colours go. Nothing here says that a
formula is safe to run: see `latex.escaping`.
"""

import re
from collections.abc import Iterable, Sequence
from types import MappingProxyType

from derive.read.commands import ACCENTS

# math-core recurses without a bound of its own, and overflows the stack on a few thousand levels.
MAX_DEPTH = 40
MAX_TOKENS = 4000

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")


def commands(names: str) -> frozenset[str]:
    """The commands with these space-separated names."""
    return frozenset("\\" + name for name in names.split())


ONE_ARGUMENT = commands(
    "acute bar boldsymbol boxed breve check ddddot dddot ddot dot grave hat hphantom mathbb mathbf mathbin mathcal "
    "mathclose mathfrak mathit mathop mathopen mathord mathrel mathring mathrm mathscr mathsf mathtt mod "
    "operatorname overbrace overleftarrow overline overrightarrow phantom pmod sqrt tilde underbrace underline vec "
    "vphantom widehat widetilde xleftarrow xrightarrow"
)
TWO_ARGUMENTS = commands("binom dbinom dfrac frac overset stackrel tbinom tfrac underset")
STYLES = commands("displaystyle scriptscriptstyle scriptstyle textstyle")
# Each text command, and the alphabet that stands in for it around a symbol, as in \textbf{\beta}.
TEXT = MappingProxyType(
    {r"\text": "", r"\textbf": r"\boldsymbol", r"\textit": "", r"\textrm": "", r"\textsf": "", r"\texttt": ""}
)
_SIZES = frozenset(rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "m", "r"))
_NO_BRACKET = re.compile(r"\w|\\(?![lr](?:angle|brace|brack|ceil|floor|[vV]ert)|[vV]ert|backslash|\w*arrow)[A-Za-z]+")
_REPEATED_COLUMN = re.compile(r"\*\{(\d{1,2})\}\{([lcr|]{1,4})\}")
_POINTS = MappingProxyType({"mm": 2.8, "cm": 28, "in": 72, "em": 10, "ex": 4.3})
_ACCENT_WITH_SCRIPT = re.compile(r" ?\\(?:(?:wide)?(?:hat|tilde)|bar|vec|d*dot|check|breve|acute|grave)\{.*['^_]")
_OPTIONAL_FIRST = commands("sqrt xleftarrow xrightarrow")
_DEFINITIONS = commands("def edef gdef xdef let newcommand providecommand renewcommand DeclareMathOperator")
_DROPPED = commands(
    "allowbreak boldmath centering displaybreak footnotesize hfill large Large nobreak noindent nonumber normalsize "
    "medskip notag null pause protect qedhere relax scriptsize small tiny"
) | {"\\/"}
_DROPPED_WITH_ARGUMENT = commands("color label mspace textcolor vspace")
_UNWRAPPED = commands("bbox ensuremath lefteqn mathclap mathllap mathrlap shoveleft shoveright smash")
_TEXT_ESCAPES = frozenset("\\" + mark for mark in " ,;!&%#_${}")
SYNONYMS = MappingProxyType(
    {
        r"\bm": r"\boldsymbol",
        r"\pmb": r"\boldsymbol",
        r"\bold": r"\mathbf",
        r"\Bbb": r"\mathbb",
        r"\mathbbm": r"\mathbb",
        r"\mathds": r"\mathbb",
        r"\hdots": r"\dots",
        r"\lt": "<",
        r"\gt": ">",
    }
)
_RENAMED = MappingProxyType(
    {
        **SYNONYMS,
        **dict.fromkeys(commands("emph hbox intertext mbox shortintertext textnormal textsc textup"), r"\text"),
        **dict.fromkeys(commands("eqref ref"), r"\text"),
        **dict.fromkeys(commands("dotsb dotsc"), r"\dots"),
        r"\mathnormal": r"\mathit",
        r"\space": "\\ ",
        r"\widebar": r"\overline",
        r"\nicefrac": r"\tfrac",
        r"\centernot": r"\not",
        r"\arrowvert": r"\vert",
        r"\Arrowvert": r"\Vert",
        r"\textbraceleft": r"\{",
        r"\textbraceright": r"\}",
        r"\xlongrightarrow": r"\xrightarrow",
        r"\cfrac": r"\dfrac",
        r"\cr": "\\\\",
        r"\newline": "\\\\",
        r"\sp": "^",
        r"\sb": "_",
    }
)
_SPELLED_OUT = MappingProxyType(
    {
        **{"\\" + name: rf"\operatorname{{{name}}}" for name in ("diag", "rank", "sign", "tr", "Tr", "Var", "Cov")},
        **{rf"\arg{name}": rf"\operatorname*{{arg\,{name}}}" for name in ("min", "max")},
        **{"\\" + name: rf"\mathbb{{{name}}}" for name in "RNZ"},
    }
)
_ENVIRONMENTS = MappingProxyType(
    {
        **dict.fromkeys(("align", "eqnarray", "flalign", "split"), "aligned"),
        **dict.fromkeys(("gather", "multline", "multlined", "equation", "displaymath"), "gathered"),
        "dcases": "cases",
        "smallmatrix": "matrix",
    }
)


class UnprintableError(Exception):
    """A formula that cannot be typeset, and is shown as source instead."""


def split_tokens(latex: str) -> list[str]:
    return [" " if token.isspace() else token for token in _TOKEN.findall(latex)]


def join_tokens(tokens: Iterable[str]) -> str:
    """LaTeX that reads back as these tokens: a command never runs into the letter after it."""
    joined: list[str] = []
    for token in filter(None, tokens):
        if joined and len(joined[-1]) > 1 and token[0].isalpha() and _ENDS_IN_COMMAND.search(joined[-1]):
            joined.append(" ")
        joined.append("\\ " if token[0] == "\\" and token[1:].isspace() else token)
    return "".join(joined)


def plain_dialect(latex: str) -> str:
    """Raises `UnprintableError` if the formula is too long, too deep or unbalanced, or defines a command."""
    tokens = split_tokens(_REPEATED_COLUMN.sub(lambda found: found[2] * int(found[1]), latex))
    if len(tokens) > MAX_TOKENS:
        raise UnprintableError
    return _Rewriter(tokens, 0).formula()


def _points(length: str) -> float:
    """Roughly. A length that is not a number and a unit is taken as 1 em."""
    found = re.fullmatch(r" ?(-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)) ?([a-z]{2}) ?", length)
    return float(found[1]) * _POINTS.get(found[2], 1) if found else _POINTS["em"]


def _space(length: str) -> str:
    return r"\quad" if _points(length) > 6 else r"\," if _points(length) > 0 else ""


def _rule(width: float, height: float) -> str:
    """Authors draw the columns and the rows of a matrix with thin rules."""
    return "" if min(width, height) <= 0 else r"\vert" if height > width else r"\text{—}"


class _Rewriter:
    def __init__(self, tokens: Sequence[str], depth: int) -> None:
        self._unread = list(reversed(tokens))
        self._depth = depth

    def formula(self) -> str:
        written = []
        while self._unread:
            written.append(self._atom())
        return join_tokens(written)

    def _nested(self, tokens: Sequence[str]) -> str:
        self._deepen(0)
        latex = _Rewriter(tokens, self._depth + 1).formula()
        return "{" + latex + "}" if r"\over" in tokens or r"\choose" in tokens else latex  # else ambiguous in \frac

    def _deepen(self, levels: int) -> None:
        self._depth += levels
        if self._depth > MAX_DEPTH:
            raise UnprintableError

    def _atom(self) -> str:
        token = self._unread.pop()
        token = _RENAMED.get(token, token)
        if token == "}" or token in _DEFINITIONS:
            raise UnprintableError
        if token == "{":
            group = self._nested(self._until("{", "}"))
            # TeX takes the braces off an accent, so that its script would meet the script of the group.
            return "{" + "{}" * bool(_ACCENT_WITH_SCRIPT.match(group)) + group + "}"
        if token in ("^", "_"):
            return token + self._argument()
        if token in ONE_ARGUMENT or token in TWO_ARGUMENTS:
            return self._command(token)
        if token in TEXT:
            return self._text(token, self._raw_argument())
        if token in (r"\begin", r"\end"):
            return self._environment(token)
        if token in _UNWRAPPED:
            self._optional()
            return self._argument()
        if token == r"\substack":
            return r"{\begin{subarray}{c}" + self._nested(self._raw_argument()) + r"\end{subarray}}"
        if token in _DROPPED_WITH_ARGUMENT or token in (r"\hspace", r"\tag"):
            self._take("*")
            argument = "".join(self._raw_argument())
            return _space(argument) if token == r"\hspace" else ""
        if token == r"\rule":
            self._optional()
            return _rule(_points("".join(self._raw_argument())), _points("".join(self._raw_argument())))
        if token in _SIZES and (self._take(".") or not self._unread or _NO_BRACKET.fullmatch(self._unread[-1])):
            return ""
        if token == "\\\\":
            if self._unread[-1:] == ["["]:
                self._optional()
            return "\\\\{}" if self._take("[", keep=True) or self._take("*", keep=True) else token
        self._deepen((token == r"\left" or token in STYLES) - (token == r"\right"))
        return "" if token in _DROPPED else _SPELLED_OUT.get(token, token)

    def _command(self, name: str) -> str:
        if name in (r"\operatorname", r"\mathop"):
            return self._operator(name)
        option = self._optional() if name in _OPTIONAL_FIRST else None
        head = name + (f"[{self._nested(option)}]" if option else "")
        return head + self._argument() + (self._argument() if name in TWO_ARGUMENTS else "")

    def _operator(self, command: str) -> str:
        """math-core puts limits only under a plain name, and takes no font within one."""
        has_limits = self._take("*") or command == r"\mathop"
        argument = self._argument()
        name = re.sub(r"\\(?:mathrm|operatorname|rm|text)\b|[{}]|\\(?=arg|min|max)", "", argument).strip()
        if re.fullmatch(r"(?:[A-Za-z ]|\\,)+", name):
            return rf"\operatorname{'*' * has_limits}{{{name}}}"
        self._take(r"\limits")
        return r"\mathop" + argument

    def _environment(self, command: str) -> str:
        name = "".join(self._raw_argument()).rstrip("*")
        name = _ENVIRONMENTS.get(name, name)
        self._deepen(1 if command == r"\begin" else -1)
        if command == r"\begin" and name in ("aligned", "array", "gathered") and self._unread[-1:] == ["["]:
            self._optional()
        return f"{command}{{{name}}}" + "{}" * (name in ("aligned", "gathered") and self._unread[-2:] == ["[", " "])

    def _text(self, command: str, tokens: Sequence[str]) -> str:
        """Words, with any mathematics among them taken out of the text command."""
        inner = _Rewriter(tokens, self._depth + 1)
        inner._deepen(0)
        parts: list[str] = []
        words: list[str] = []
        is_bold = r"\boldmath" in tokens[:2] and inner._take(r"\boldmath") and inner._take("$", keep=True)
        while inner._unread:
            token = inner._unread[-1]
            if token == "$":
                inner._unread.pop()
                maths = inner._nested(inner._until("", "$"))
                maths = rf"\boldsymbol{{{maths}}}" if is_bold else maths
            elif token in ("_", "&", "#", "%"):
                words.append("\\" + inner._unread.pop())
                continue
            elif token[0] == "\\" and token not in ACCENTS and token not in _TEXT_ESCAPES:
                maths = f"{TEXT[command]}{{{inner._atom()}}}"
            else:
                words.append(inner._unread.pop())
                continue
            parts += [f"{command}{{{join_tokens(words)}}}" if words else "", maths]
            words = []
        return join_tokens([*parts, f"{command}{{{join_tokens(words)}}}" if words or not parts else ""])

    def _argument(self) -> str:
        if self._take("{"):
            return "{" + self._nested(self._until("{", "}")) + "}"
        if not self._unread or self._unread[-1] in (r"\over", r"\choose"):
            raise UnprintableError
        self._deepen(1)
        atom = self._atom()
        self._deepen(-1)
        return "{" + atom + "}"

    def _raw_argument(self) -> list[str]:
        if self._take("{"):
            return self._until("{", "}")
        if not self._unread:
            raise UnprintableError
        return [self._unread.pop()]

    def _optional(self) -> list[str] | None:
        return self._until("[", "]") if self._take("[") else None

    def _take(self, token: str, *, keep: bool = False) -> bool:
        """Whether `token` comes next, after any space. It is consumed, unless `keep`."""
        while self._unread[-1:] == [" "]:
            self._unread.pop()
        found = self._unread[-1:] == [token]
        if found and not keep:
            self._unread.pop()
        return found

    def _until(self, opener: str, closer: str) -> list[str]:
        inside: list[str] = []
        level = 1
        while self._unread:
            token = self._unread.pop()
            level += (token == opener) - (token == closer)
            if level == 0:
                return inside
            inside.append(token)
        raise UnprintableError
