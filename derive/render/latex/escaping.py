"""The gate between an author and TeX. Text is escaped; a formula passes only if every command in it is listed here."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from html import unescape
from types import MappingProxyType

from derive.read.commands import ACCENTS
from derive.render.maths import notation
from derive.render.maths.mathml import to_mathml
from derive.render.maths.notation import UnprintableError, commands, join_tokens, plain_dialect, split_tokens

MAX_COLUMNS = 60

_DELIMITERS = commands(
    "backslash langle lbrace lbrack lceil lfloor lvert lVert rangle rbrace rbrack rceil rfloor rvert rVert vert Vert "
    "{ } |"
) | frozenset("()[]|./<>")
_SIZES = commands("big bigl bigm bigr Big Bigl Bigm Bigr bigg biggl biggr Bigg Biggl Biggr left middle right")
_OPERATORS = commands(
    "arccos arcsin arctan arg bigcap bigcup bigodot bigoplus bigotimes bigvee bigwedge coprod cos cosh cot coth csc "
    "deg det dim exp gcd hom iiint iint inf int ker lg lim liminf limsup ln log max min oint Pr prod sec sin sinh sum "
    "sup tan tanh"
)
_SYMBOLS = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho "
    "sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "aleph angle approx ast asymp because blacksquare blacktriangleright bot Box bullet cap cdot cdots checkmark circ "
    "colon coloneqq cong cup dagger ddots diamond div doteq dots downarrow ell emptyset equiv exists "
    "forall ge geq geqslant gets gg gtrsim hbar iff Im imath impliedby implies in infty intercal jmath land ldots le "
    "leftarrow Leftarrow leftrightarrow Leftrightarrow leq leqslant lesssim ll lnot longleftarrow Longleftarrow "
    "longleftrightarrow Longleftrightarrow longmapsto longrightarrow Longrightarrow lor mapsto mid models mp nabla ne "
    "neg neq nexists ni notin odot ominus oplus oslash otimes parallel partial perp pm prec preceq prime propto Re "
    "rightarrow Rightarrow setminus sim simeq square star subset subseteq subsetneq succ succeq supset supseteq "
    "therefore times to top triangle triangleq uparrow varnothing vdots vee wedge"
)
_SPACES = commands("! , : ; > enspace quad qquad thinspace") | {"\\ ", "~"}
_FONT_SWITCHES = commands("bf cal it rm sf")
_ALLOWED = (
    (_DELIMITERS | _OPERATORS | _SYMBOLS | _SPACES | notation.ONE_ARGUMENT | notation.TWO_ARGUMENTS | notation.STYLES)
    | commands("# $ % & _ bmod not")
    | _FONT_SWITCHES
)
_MATRICES = ("bmatrix", "Bmatrix", "matrix", "pmatrix", "vmatrix", "Vmatrix")
_COLUMNS = MappingProxyType(
    {**dict.fromkeys((*_MATRICES, "aligned", "array"), MAX_COLUMNS), "cases": 2, "gathered": 1, "subarray": 1}
)
_ESCAPES = MappingProxyType(
    {
        **{sign: "\\" + sign for sign in "#$%&_{}"},
        **{sign: "{" + sign + "}" for sign in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "`": r"\textasciigrave{}",
    }
)
_TYPOGRAPHY = frozenset("ŒœŁłıŠšŽžČčŘřĆćŃńŚśŹźŻżĘęĄąĞğŞşŐőŰűŸ‘’“”„–—…•€")


def escape_text(text: str) -> str:
    """Any text, as LaTeX that prints it. A character that pdflatex has no glyph for prints as its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if character.isspace():
        return "~" if character in "\u00a0\u202f" else " "
    if unicodedata.category(character)[0] == "C" or unicodedata.name(character, "").startswith("VARIATION"):
        return ""
    if character <= "\u00ff" or character in _TYPOGRAPHY:
        return character
    if character in _commands_by_glyph():
        return rf"\ensuremath{{{_commands_by_glyph()[character]}}}"
    plainer = unicodedata.normalize("NFKC", character)
    return escape_text(plainer) if plainer != character else rf"\codepoint{{{ord(character):04X}}}"


@cache
def _commands_by_glyph() -> Mapping[str, str]:
    drawn = {name: re.sub("<[^>]*>", "", to_mathml(name) or "") for name in sorted(_SYMBOLS | commands("sum prod int"))}
    found = {unescape(glyph): name for name, glyph in drawn.items()}
    return {
        **found,
        "−": "-",
        "‖": r"\|",
        "∎": r"\blacksquare",
        "·": r"\cdot",
        "ℝ": r"\mathbb{R}",
        **dict.fromkeys("▶►", r"\blacktriangleright"),
    }


def safe_maths(latex: str) -> str | None:
    """The formula, fit to stand between dollars; None if it holds anything that might run or might not compile."""
    if to_mathml(latex) is None:
        return None
    try:
        return join_tokens(_vet_tokens(iter(split_tokens(plain_dialect(latex)))))
    except UnprintableError:
        return None


@dataclass
class _Group:
    """An open brace, `\\left` or environment. `scripts` are those that the last symbol in it already has."""

    closer: str
    columns: int = 0
    column: int = 1
    scripts: str = ""
    operator: bool = False


def _require(condition: bool) -> None:
    if not condition:
        raise UnprintableError


def _vet_tokens(tokens: Iterator[str]) -> Iterator[str]:
    groups, previous = [_Group("")], ""
    for token in tokens:
        if token == " ":
            yield token
            continue
        token = token if token.isascii() else _commands_by_glyph().get(token, token)
        group = groups[-1]
        _require(previous not in _SIZES or token in _DELIMITERS)
        _track_scripts(group, token, previous)
        if token in notation.TEXT:
            token += "{" + _words(_take_group(tokens)) + "}"
        elif token == r"\begin":
            token = _begin(tokens, groups)
        elif token in ("{", r"\left"):
            groups.append(_Group("}" if token == "{" else r"\right"))
        elif token in ("}", r"\right", r"\end"):
            token += "{" + "".join(_take_group(tokens)) + "}" if token == r"\end" else ""
            _require(groups.pop().closer == token)
        elif token in ("&", "\\\\"):
            group.column = group.column + 1 if token == "&" else 1
            _require(group.column <= group.columns)
        elif token == r"\hline":
            _require(group.closer == r"\end{array}" and previous.startswith(("\\\\", r"\begin")))
        elif token == r"\middle":
            _require(group.closer == r"\right")
        elif token in (r"\over", r"\choose"):
            _require(group.closer in ("", "}"))
        elif token in (r"\limits", r"\nolimits"):
            _require(group.operator)
        else:
            printable = len(token) == 1 and token.isascii() and token.isprintable() and token not in "\\#$%"
            _require(printable or token in _ALLOWED or token in _SIZES or token == r"\mathbb{R}")
        if previous == r"\dots" and token == r"\boldsymbol":  # amsmath looks ahead, and trips over this
            yield "{}"
        previous = token
        yield token
    _require(len(groups) == 1 and previous not in _SIZES)


def _track_scripts(group: _Group, token: str, previous: str) -> None:
    """TeX stops at a second superscript, which primes count as unless they come first, and at misplaced limits."""
    if token in ("^", "_", "'"):
        script = "_" if token == "_" else "^"
        _require(script not in group.scripts or (previous == "'" and script == "^"))
        group.scripts += script
    elif token == "{" and previous in ("^", "_", r"\mathop", r"\operatorname", "*"):
        pass
    elif token not in (r"\limits", r"\nolimits", "*") and token not in _FONT_SWITCHES:
        group.scripts = ""
        group.operator = token in _OPERATORS or token in (r"\mathop", r"\operatorname")
    elif token == "*" and previous != r"\operatorname":
        group.scripts, group.operator = "", False


def _begin(tokens: Iterator[str], groups: list[_Group]) -> str:
    name = "".join(_take_group(tokens))
    _require(name in _COLUMNS)  # \begin{NAME} runs the command \NAME
    columns, layout = _COLUMNS[name], ""
    if name in ("array", "subarray"):
        layout = "".join(_take_group(tokens)).replace(" ", "")
        _require(re.fullmatch(r"\|*([lcr]\|*)+" if name == "array" else "[lc]", layout) is not None)
        columns, layout = len(layout.replace("|", "")), "{" + layout + "}"
    groups.append(_Group(rf"\end{{{name}}}", columns))
    return rf"\begin{{{name}}}{layout}"


def _take_group(tokens: Iterator[str]) -> list[str]:
    _require(next((token for token in tokens if token != " "), "") == "{")
    inside: list[str] = []
    depth = 1
    for token in tokens:
        depth += (token == "{") - (token == "}")
        if depth == 0:
            return inside
        inside.append(token)
    raise UnprintableError


def _words(tokens: list[str]) -> str:
    text, accent = "", ""
    for token in tokens:
        if token in ACCENTS:
            accent = ACCENTS[token]
        elif token not in ("{", "}") and not (accent and token == " "):
            text += (" " if token in _SPACES else token.removeprefix("\\")) + accent
            accent = ""
    return escape_text(text)
