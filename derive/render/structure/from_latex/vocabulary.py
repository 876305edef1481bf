"""What LaTeX's commands and environments look like in a report. `derive.read.flow` gives their arguments."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import TypeVar

from derive.render.maths.notation import commands
from derive.render.outline import Style

_Value = TypeVar("_Value")


def _each(names: str, value: _Value) -> dict[str, _Value]:
    return dict.fromkeys(commands(names), value)


_STYLES: Mapping[Style, tuple[str, str]] = {  # the commands that take an argument, and the switches
    "strong": ("textbf alert structure framesubtitle", "bf bfseries"),
    "emphasis": ("emph textit textsl", "em it itshape sl slshape"),
    "code": ("texttt", "tt ttfamily"),
    "underlined": ("underline uline", ""),
    "superscript": ("textsuperscript", ""),
    "subscript": ("textsubscript", ""),
}
STYLES = MappingProxyType({name: style for style, (names, _) in _STYLES.items() for name in commands(names)})
SWITCHES = MappingProxyType({name: style for style, (_, names) in _STYLES.items() for name in commands(names)})
PLAIN_SWITCHES = commands("rm normalfont upshape")

TITLING = commands("title subtitle author institute address email date")
DECLARATIONS = TITLING | commands(
    "documentclass newtheorem graphicspath numberwithin counterwithin "
    "setcounter stepcounter refstepcounter addtocounter"
)
COUNTER_STYLES = MappingProxyType({r"\arabic": "1", r"\alph": "a", r"\Alph": "A", r"\roman": "i", r"\Roman": "I"})
ITEMS = commands("item question part subpart subsubpart task")
FOOTNOTES = commands("footnote footnotetext marginpar sidenote")
REFERENCES = commands("ref eqref pageref nameref vref cref Cref autoref")
CITATIONS = commands("cite citep citet citealp citeauthor citeyear parencite textcite autocite footcite")
LINE_BREAKS = commands("\\ newline linebreak tabularnewline")
ROW_ENDS = commands("\\ tabularnewline")
RULES = commands("hline midrule cmidrule cline")
SECTION_COUNTERS = MappingProxyType(
    {rf"\{name}": name for name in ("chapter", "section", "subsection", "subsubsection")}
)
SIGNS: Mapping[str, str] = MappingProxyType(
    {r"\S": "§", r"\P": "¶", r"\dag": "†", r"\copyright": "©", r"\checkmark": "✓", r"\textbackslash": "\\"}
    | {r"\textendash": "–", r"\textemdash": "—", r"\textbullet": "•", r"\textdegree": "°", r"\textasciitilde": "~"}
    | {r"\textless": "<", r"\textgreater": ">", r"\pounds": "£", r"\and": " · ", r"\,": "\u202f", r"\OE": "Œ"}
    | {r"\aa": "å", r"\AA": "Å", r"\O": "Ø", r"\l": "ł", r"\L": "Ł", r"\enspace": " ", r"\hspace": " "}
    | _each("dots ldots textellipsis", "…")
    | _each("euro texteuro", "€")
    | _each("og guillemotleft", "«\xa0")
    | _each("fg guillemotright", "\xa0»")
    | _each("qed qedsymbol", " ∎")
    | _each("thanks", "")
)
# In pseudo-code, each of these starts a line, and says its own name unless it only starts a statement.
STATEMENTS = commands("State STATE Statex li zi")
KEYWORDS = re.compile(
    r"\\(?:Kw)?(?P<end>end)?(?P<word>for|forall|foreach|while|if|elsif|else|repeat|until|return|require|ensure|loop"
    r"|function|procedure|input|output|in|out|data|result)",
    re.IGNORECASE,
)

TABLE = re.compile(r"tabular[xy*]?|longtable|tabu")
FLOAT = re.compile(r"(?:wrap|sideways|margin|SC)?(figure|table|algorithm)\*?|long(table)")
SUBFLOAT = re.compile(r"sub(?:figure|table)")
PSEUDO_CODE = re.compile(r"algorithm(?:ic|2e)?\*?|codebox")
DRAWING = re.compile(r"tikzpicture|tikzcd|pgfpicture|pspicture|picture|circuitikz|forest")
CODE = re.compile(r"(?:[vV]erbatim|lstlisting|minted|alltt|Sinput|Soutput)\*?")
QUOTATION = re.compile(r"quote|quotation|verse|displayquote")
PANEL = re.compile(r"\w*(?:block|box)|mdframed|framed|shaded")
BULLETED = re.compile(r"\w*(?:itemize|description|compactitem)\w*\*?|list")
NUMBERED = re.compile(r"\w*enum\w*\*?|questions|(?:sub)*parts|tasks")
# The usual short names of theorems, for a file whose `\newtheorem` is in another.
THEOREM_NAMES: Mapping[str, str] = MappingProxyType(
    dict.fromkeys(("thm", "theo", "th"), "theorem")
    | dict.fromkeys(("defn", "def", "dfn", "defi"), "definition")
    | dict.fromkeys(("ex", "exo", "exer", "exr"), "exercise")
    | dict.fromkeys(("rem", "rmk", "rmq"), "remark")
    | dict.fromkeys(("prop", "prp"), "proposition")
    | dict.fromkeys(("pf", "prf"), "proof")
    | {"lem": "lemma", "cor": "corollary", "exm": "example", "sol": "solution", "soln": "solution"}
)
