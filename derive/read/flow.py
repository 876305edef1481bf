"""What the scanners meet, in order and with its markup. The checker reads the blocks; a report is made from this.

`\\emph{a $b$}` flows as `Markup` with one argument, then a `TextRun` and a `Formula` that lie within that argument.
`derive.read.elements` nests them.
"""

from collections.abc import Mapping
from types import MappingProxyType

from derive.read import commands

# The names of the marks that are no command
GROUP = "{"
HIDDEN = "hidden"  # a comment or a definition
INCLUDED = "included"  # the request for a file, which comes after the flow of that file


def _each(names: str, signature: str, template: str = "\\{}") -> dict[str, str]:
    return {template.format(name): signature for name in names.split()}


def _environments(names: str, signature: str) -> dict[str, str]:
    return _each(names, signature, "\\begin{{{}}}")


# The arguments of commands, as for `Source.arguments`. A capital marks text to show, even if the checker skips it.
SIGNATURES: Mapping[str, str] = MappingProxyType(
    dict(commands.HIDDEN_ARGUMENTS)
    | dict.fromkeys(commands.SECTION_LEVELS, "<soG")
    | dict.fromkeys((r"\item", r"\question", r"\subpart", r"\subsubpart", r"\task"), "<O")
    | _each(
        "title subtitle author date institute address email caption footnote footnotetext thanks marginpar sidenote",
        "soG",
    )
    | _each("textbf textit textsl emph texttt underline uline textsuperscript textsubscript alert", "<G")
    | _each("structure only uncover visible framesubtitle centerline", "<G")
    | _each("cite citep citet citealp citeauthor citeyear parencite textcite autocite footcite", "sOOg")
    | _each("bibitem", "Og")
    | _each("href captionof scalebox rotatebox raisebox", "goG")
    | _each("textcolor colorbox foreignlanguage", "ogG")
    | _each("hyperref makebox framebox", "ooG")
    | _each("subfloat subfigure", "OG")
    | _each("parbox", "ooogG")
    | _each("fcolorbox multicolumn", "ggG")
    | _each("resizebox", "sggG")
    | _each("multirow", "ogmoG")
    | _each("texorpdfstring", "Gg")
    | _each("includegraphics", "<sog")
    | _each("lstinline", "og")
    | _each("mintinline fontsize setcounter numberwithin counterwithin setbeamercolor setkeys", "ogg")
    | _each("newtheorem", "sgoGo")
    | _each("documentclass cline cmidrule rowcolor cellcolor columncolor captionsetup pagenumbering vref", "og")
    | _each("addbibresource newcounter newlength linespread tikzset pgfplotsset selectlanguage", "og")
    | _each("markright lhead chead rhead lfoot cfoot rfoot fancyhead fancyfoot fancyhf setbeamertemplate", "og")
    | _each("tikzstyle", "g=o")
    | _each("stepcounter refstepcounter arabic alph Alph roman Roman", "g")
    | _each("markboth", "gg")
    | _each("usefont", "gggg")
    | _each("toprule midrule bottomrule addlinespace footnotemark pagebreak printbibliography tableofcontents", "so")
    | _environments("tabular longtable tabu", "og")
    | _environments("tabular* tabularx tabulary", "gog")
    | _environments("minipage subfigure subtable column", "ooog")
    | _environments("wrapfigure wraptable", "ogog")
    | _environments("multicols multicols* spacing thebibliography adjustbox otherlanguage minted", "og")
    | _environments("block alertblock exampleblock vbframe", "<oG")
    | _environments("frame", "<ooG")
    | _environments("list", "gg")
    | _environments("document center flushleft flushright quote quotation abstract verbatim small footnotesize", "")
)
# Any other environment may have an option, such as the name of a theorem.
ENVIRONMENT_SIGNATURE = "<O"
