"""What LaTeX's commands and environments mean in running text."""

import re
from collections.abc import Mapping
from types import MappingProxyType


def _each(names: str, value: str) -> dict[str, str]:
    return {f"\\{name}": value for name in names.split()}


SECTION_LEVELS: Mapping[str, int] = MappingProxyType(
    {
        r"\part": 1,
        r"\chapter": 1,
        r"\addchap": 1,
        r"\section": 2,
        r"\addsec": 2,
        r"\subsection": 3,
        r"\subsubsection": 4,
        r"\frametitle": 4,
        r"\paragraph": 5,
        r"\minisec": 5,
        r"\subparagraph": 6,
    }
)
STATEMENT_LEVEL = 6

# Commands whose arguments, given as for `Source.arguments`, are not prose.
HIDDEN_ARGUMENTS: Mapping[str, str] = MappingProxyType(
    _each("label ref eqref cref Cref autoref pageref nameref url index href color textcolor colorbox", "sog")
    | _each("cite citep citet citeauthor parencite textcite nocite bibitem", "soog")
    | _each("includegraphics vspace hspace pagestyle thispagestyle bibliography bibliographystyle", "sog")
    | _each("geometry hypersetup graphicspath usetikzlibrary usetheme theoremstyle lstset tcbset", "og")
    | _each("lstinputlisting verbatiminput phantom hphantom vphantom author date title", "og")
    | _each("setlength addtolength setcounter addtocounter numberwithin rule", "omg")
    | _each("definecolor addcontentsline", "ggg")
    | _each("multicolumn resizebox", "gg")
    | _each("hyperref", "o")
)
TEXT: Mapping[str, str] = MappingProxyType(
    _each("par newpage clearpage bigskip medskip", "\n\n")
    | _each("quad qquad newline linebreak hfill footnote , ; : \\", " ")
    | _each("dots ldots textellipsis", "...")
    | _each("og fg", '"')
    | {f"\\{character}": character for character in " $%&#_{}*"}
    | {r"\oe": "œ", r"\ae": "æ", r"\ss": "ß", r"\o": "ø", r"\i": "i", r"\LaTeX": "LaTeX", r"\TeX": "TeX"}
)
ACCENTS: Mapping[str, str] = MappingProxyType(
    {r"\'": "\u0301", r"\`": "\u0300", r"\^": "\u0302", r"\"": "\u0308", r"\~": "\u0303", r"\c": "\u0327"}
)
EXAM_ITEMS = frozenset({r"\question", r"\titledquestion", r"\part", r"\subpart", r"\subsubpart", r"\task"})
STRUCK_OUT = frozenset({r"\sout", r"\xout", r"\st", r"\textst", r"\deleted"})

NOT_PROSE = re.compile(r"(?:[vV]erbatim|lstlisting|minted|comment|alltt|tikzpicture|filecontents|Sinput|Soutput)\*?")
STATEMENT = re.compile(
    r"(?:ex|exo|exer|exercise|exercice|problem|probl[eè]me|prob|homeworkProblem|question|example|exemple"
    r"|theorem|th[eé]or[eè]me|thm|lemma|lemme|lem|proposition|prop|corollary|corollaire|cor|claim)\*?",
    re.IGNORECASE,
)
ENVIRONMENT_ARGUMENTS: Mapping[str, str] = MappingProxyType(
    {"tabular": "og", "tabularx": "gg", "longtable": "og", "minipage": "og", "multicols": "g", "column": "og"}
    | dict.fromkeys(("figure", "figure*", "table", "table*", "enumerate", "itemize", "tcolorbox"), "o")
)
