import pytest

from derive.read import read_text
from derive.read.document import Boundary, Formula, Heading


def structure(text, syntax):
    """`kind(` and `)` for the boundaries, around the first token of each formula."""
    shown = []
    for block in read_text(text, syntax=syntax).blocks:
        if isinstance(block, Boundary):
            shown.append("item" if block.kind == "item" else f"{block.kind}(" if block.opens else ")")
        elif isinstance(block, Formula):
            shown.append(block.tokens[0].text)
    return " ".join(shown)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\begin{lemma}[A] $a$\end{lemma}\begin{proof}$b$\end{proof}$c$", "statement( a ) proof( b ) c"),
        (r"\begin{exercise}$a$\begin{solution}$b$\end{exercise}$c$\end{solution}", "exercise( a solution( b ) ) c"),
        (r"\newtheorem{wk}[thm]{Worked Example}\begin{wk}$a$\end{wk}", "example( a )"),
        (r"\newtheorem*{law}{Law}\begin{law}$a$\end{law}", "statement( a )"),
        (r"\declaretheorem[style=x]{law}\begin{law}$a$\end{law}", "statement( a )"),
        (r"\newenvironment{why}{\begin{proof}}{\end{proof}}\begin{why}$a$\end{why}", "proof( a )"),
        (r"\def\bd{\begin{defn}}\def\ed{\end{defn}}\bd $a$ \ed $b$", "definition( a ) b"),
        (r"\newcommand{\s}[1]{\begin{answer}#1\end{answer}}\s{$a$} $b$", "solution( a ) b"),
        (r"\begin{frame}[t]{T}$a$\end{frame}\frame{$b$}$c$", "frame( a ) frame( b ) c"),
        (
            r"\begin{enumerate}\item $a$\begin{itemize}\item $b$\end{itemize}\item<2-> $c$\end{enumerate}",
            "item a b item c",
        ),
        (r"\begin{questions}\question[5] $a$\begin{parts}\part $b$\end{parts}\end{questions}", "item a item b"),
        (r"\begin{itemize}\item[(a)] $a$\item[Note] $b$\end{itemize}", "item a b"),
        (r"\part{One} $a$", "a"),
    ],
)
def test_latex_units(text, expected):
    assert structure(text, "latex") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("::: {#thm-one}\n$a$\n\n::: {.callout-note}\n$b$\n:::\n$c$\n:::\n$d$", "statement( a b c ) d"),
        ("::: {#def-one}\n$a$\n:::\n::: proof\n$b$\n:::", "definition( a ) proof( b )"),
        ("```{example, label='x'}\n$a$\n```\n$b$", "example( a ) b"),
        ("````{prf:proof}\n```{math}\na\n```\n````\n$b$", "proof( a ) b"),
        ("```{prf:axiom}\n$a$\n```", "statement( a )"),
        ("```{solution-start} one\n```\n$a$\n```{solution-end}\n```\n$b$", "solution( a ) b"),
        ("```{admonition} Exercise 2\n$a$\n```", "exercise( a )"),
        ("!!! example\n\n    $a$\n\n    $b$\n\n$c$", "example( a b ) c"),
        ("> [!theorem]\n> $a$\n\n$b$", "statement( a ) b"),
        ('<div class="proof">\n<div>$a$</div>$b$\n</div>\n$c$', "proof( a b ) c"),
        ("1. $a$\n   - $b$\n2) $c$\n\n(d) $d$", "item a b item c item d"),
        ("<ol><li>$a$</li></ol><ul><li>$b$</li></ul>", "item a b"),
    ],
)
def test_markdown_units(text, expected):
    assert structure(text, "markdown") == expected


@pytest.mark.parametrize(
    ("text", "syntax", "title", "level"),
    [
        ('<H2 id="a">The cost</H2>', "markdown", "The cost", 2),
        ("The cost $J$\n====", "markdown", "The cost $J$", 1),
        (r"\begin{frame}[fragile]{The cost}", "latex", "The cost", 4),
        (r"\frametitle<2>{The cost}", "latex", "The cost", 4),
    ],
)
def test_titles_are_headings(text, syntax, title, level):
    [heading] = [block for block in read_text(text, syntax=syntax).blocks if isinstance(block, Heading)]
    assert (heading.text, heading.level) == (title, level)
