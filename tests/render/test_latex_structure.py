"""What a report keeps of a LaTeX document."""

import re

import pytest

import derive
from derive.read import read_text
from derive.render import html

CASES = {
    "references, before their labels too": (
        r"\newtheorem{thm}{Result}[section] \autoref{t} is used in Section~\ref{s}, by \eqref{e} and \ref{far}."
        r"\section{One}\section*{Aside}\section{Two}\label{s}\begin{thm}[Gauss]\label{t} So.\end{thm}"
        r"\begin{equation}1\label{e}\end{equation}",
        [
            "Result 2.1 is used in Section 2, by (1) and [far].",
            "1 One",
            "Aside",
            "2 Two",
            "Result 2.1 (Gauss). So.",
            "1",
            "(1)",
        ],
    ),
    "the rows that LaTeX numbers": (
        r"\begin{align} 5 \\ 6 \nonumber \\ 7 \tag{A} \\ 8 \label{b} \\ \end{align} \begin{align*} 9 \end{align*}"
        r"\begin{equation}\begin{aligned} 3 \\ 4 \text{ by \eqref{b}} \\ \end{aligned}\end{equation}",
        ["5", "(1)", "6", "7", "(A)", "8", "(2)", "9", "3", "4 by (2)", "(3)"],
    ),
    "a book": (
        r"\setcounter{chapter}{2}\chapter{A}\section{B}\begin{equation}0\end{equation}\appendix\chapter{C}",
        ["3 A", "3.1 B", "0", "(3.1)", "A C"],
    ),
    "theorems that share a counter": (
        r"\newtheorem{theorem}{Satz}\newtheorem{lemma}[theorem]{Hilfssatz}\newtheorem*{rem}{Note}"
        r"\begin{theorem}a\end{theorem}\begin{lemma}b\end{lemma}\begin{rem}c\end{rem}"
        r"\begin{proof}[Of it] d \end{proof}",
        ["Satz 1. a", "Hilfssatz 2. b", "Note. c", "Of it. d ∎"],
    ),
    "a table": (
        r"\begin{table}[htb]\caption[short]{Errors}\label{t}\begin{tabular}{l*{2}{r}}\toprule"
        r"{\bf A} & \multicolumn{2}{c}{B} \\ \cmidrule(lr){2-3} R\&D & 5\% & $1$ \\[2pt] \bottomrule\end{tabular}"
        r"\end{table} Table \ref{t}",
        ["Table 1. Errors", "A | B", "R&D | 5% | 1", "Table 1"],
    ),
    "figures": (
        r"\begin{figure}[h]\begin{subfigure}[b]{0.4\textwidth}\includegraphics[scale=2]{a/b}\caption{Left}\label{l}"
        r"\end{subfigure}\begin{tikzpicture}\draw (0,0);\end{tikzpicture}\caption{Both}\end{figure} \ref{l}",
        ["Picture not shown: b", "(a) Left", "Drawing not shown", "Figure 1. Both", "1a"],
    ),
    "a footnote follows its paragraph": (
        "One\\footnote{A note.} more.\n\nTwo.",
        ["One1 more.", "1 A note.", "Two."],
    ),
    "citations": (
        r"\cite[p.~3]{b,c} \citep[see][]{a}\begin{thebibliography}{9}\bibitem{a} First.\bibitem[Ga09]{b} Second."
        r"\end{thebibliography}",
        ["[Ga09, c, p. 3] [see 1]", "References", "[1] First.", "[Ga09] Second."],
    ),
    "code": (
        "Call \\verb|f(x_1)|.\n\\begin{lstlisting}[language=R]\n  a <- $b\n\\end{lstlisting}",
        ["Call f(x_1).", "a <- $b"],
    ),
    "labelled and lettered items": (
        r"\begin{description}\item[Bias] is\item[$1$] too\end{description}"
        r"\begin{enumerate}[(i)]\item a\item b\label{b}\end{enumerate}\ref{b}",
        ["Bias is", "1 too", "a", "b", "ii"],
    ),
    "an author's macros": (
        r"\newcommand{\fig}[1]{Figure~\ref{#1}}\newcommand{\term}[1]{\emph{#1}\index{#1}}\newcommand{\bit}{\begin{itemize}}"
        r"\newcommand{\exo}{\stepcounter{n}\vspace{1em}\textbf{Task \arabic{n}.}}\newcommand{\ix}[1]{\index{#1}}"
        r"\exo{} \exo{} A \term{norm}\ix{hidden}, \fig{f}.\bit\item b\end{itemize}",
        ["Task 1. Task 2. A norm, Figure [f].", "b"],
    ),
    "slides": (
        "\\documentclass{beamer}\\usetheme{x} no \\begin{document}\\section{S}\\begin{frame}[t]{Title}\n"
        r"\begin{block}{Idea} a \vskip 1em b \end{block}\end{frame}\end{document} no",
        ["S", "Title", "Idea", "a b"],
    ),
    "typography": (r"``\'Et\'e'' 1--2 --- \S 3\dots \textcolor{red}{ok}\\ next", ["“Été” 1–2 — § 3… ok", "next"]),
}


@pytest.mark.parametrize("name", CASES)
def test_what_the_reader_sees(shown, name):
    source, expected = CASES[name]
    assert shown(source, "latex") == expected


def test_a_reference_links_to_its_label_and_only_web_addresses_are_live():
    page = html.typeset_document(
        read_text(r"\ref{s} \href{https://example.org/a\_b}{a} \url{file:///x} \section{S}\label{s}", syntax="latex")
    )
    inner, outer = re.findall('href="(.*?)"', page)
    assert f'id="{inner[1:]}"' in page
    assert outer == "https://example.org/a_b"


def test_the_title_and_the_authors_head_the_page_and_formulas_are_never_raw():
    sections = "".join(rf"\section{{On $\beta_{at}$}}" for at in range(5))
    source = rf"\title{{$R^2$ and $\hat\beta$\\Notes}}\author{{A \and B\thanks{{no}}}}\begin{{document}}{sections}"
    page = html.render(derive.check(source, syntax="latex"))
    assert "<title>R² and β̂</title>" in page
    assert re.findall("<p class=byline>(.*?)</p>", page) == ["Notes", "A · B"]
    assert re.search("<nav.*</nav>", page)[0].count("<math>") == 5


@pytest.mark.parametrize("place", [r"\begin{picture}(1,1)\put(0,0){%s}\end{picture}", r"\subtitle{%s}"])
def test_a_step_outside_the_running_text_still_has_its_verdict(place):
    result = derive.check("Let $a$ be a scalar. " + place % "$a + a = 3a$", syntax="latex")
    assert 'class="evidence wrong"' in html.typeset(result)


@pytest.mark.parametrize("opening", ["{", r"\emph{", r"\begin{itemize}\item", r"\footnote{", r"\begin{tabular}{l}"])
def test_deep_nesting_keeps_the_text(shown, opening):
    assert "core" in " ".join(shown(opening * 2000 + " core" + "}" * 2000, "latex"))


def test_works_are_cited_from_the_projects_bibtex(shown, tmp_path):
    (tmp_path / "refs.bib").write_text(
        r"""@book{ab, author={Ann M{\"u}ller and Bob van Berg}, title={{L}east Squares}, year=2009, publisher={Press}}
        @book{ab, title={Again}} @book{uncited, title={No}} @article{broken, title = {x"""
    )
    (tmp_path / "a.tex").write_text(r"\cite{ab,broken,other}")
    (tmp_path / "a.md").write_text("[@ab; @other] me@ab")
    listed = ["References", "Ann Müller, Bob van Berg (2009). Least Squares. Press"]
    assert shown(tmp_path / "a.tex") == ["[Müller & van Berg 2009, broken, other]", *listed]
    assert shown(tmp_path / "a.md") == ["[Müller & van Berg 2009; @other] me@ab", *listed]
