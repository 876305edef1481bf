import json
import re
from base64 import b64encode
from dataclasses import replace
from hashlib import sha256
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import derive
from derive.errors import InputError
from derive.read import read_file, read_text
from derive.render import html
from derive.render.maths.mathml import to_mathml
from derive.render.outline import Figure, Note
from derive.results import Result
from derive.steps import check_document

SQUARE = r"Let $A \in \mathbb{R}^{n \times n}$ and $B \in \mathbb{R}^{n \times n}$." + "\n\n"
FAULTY = SQUARE + r"$$ (AB)^\top = A^\top B^\top $$"
ATTACK = '<script>alert(1)</script><img src=x onerror="alert(1)">'


class Elements(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def typeset(text, **how):
    return html.typeset_document(read_text(text, **how))


def rows(text):
    """The visible text of each row's formula, and the word in its margin."""
    found = re.findall(
        r"<div class=formula>(.*?)</div>(<span class=tag>.*?</span>)?"
        r'(?:<details[^>]*><summary><span class="badge (\w+))?',
        html.typeset(derive.check(text)),
    )
    return [(Elements(formula + tag).text, verdict) for formula, tag, verdict in found]


def test_each_row_has_the_verdict_of_its_own_step():
    chain = r"\begin{align*} (A+B)^\top &= A^\top + B^\top \\[2pt] &= A^\top - B^\top \end{align*}"
    assert [verdict for _, verdict in rows(SQUARE + chain)] == ["proved", "wrong"]


def test_a_chain_on_one_line_is_cut_into_a_row_a_step():
    assert rows(SQUARE + "$$ A + A = 2A = 3A $$") == [("A+A=2A", "proved"), ("=3A", "wrong")]


def test_a_step_over_two_rows_is_judged_where_it_ends():
    chain = r"\begin{align} A(A+B) &= AA \\ &\quad + AB \tag{7} \end{align}"
    assert rows(SQUARE + chain) == [("A(A+B)=AA", ""), ("+AB(7)", "proved")]


def test_a_step_that_carries_a_mistake_is_not_shown_as_proved():
    result = derive.check(FAULTY)
    carrying = replace(result.steps[-1], verdict="proved", follows=1)
    page = html.render(replace(result, steps=(carrying,)))
    assert '<span class="badge carried"><i aria-hidden=true>↳</i>carries line 1</span>' in page
    assert '<div class="row proved"' not in page
    assert "1 carries a mistake" in page


def test_the_rows_of_a_matrix_stay_together():
    assert len(rows(r"$$ M = \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix} $$")) == 1


def test_a_mistake_shows_its_counterexample_and_repair_and_the_summary_links_to_it():
    result = derive.check(FAULTY)
    page = html.render(result)
    anchor = f"step-{len(result.steps)}"
    assert "1 step is wrong." in page
    assert f'href="#{anchor}"' in page
    evidence = page[page.index(f'id="{anchor}"') :]
    assert "Counterexample" in evidence
    assert "<mtable" in evidence
    assert result.steps[-1].fix in Elements(evidence).text
    assert "<details class=verdicts open>" in page


def test_the_policy_admits_exactly_the_embedded_styles():
    page = html.render(derive.check(FAULTY))
    css = re.search("<style>(.*?)</style>", page, re.DOTALL)[1]
    assert f"'sha256-{b64encode(sha256(css.encode()).digest()).decode()}'" in page
    assert "default-src 'none'" in page
    assert re.findall(r"url\((\w+):", css) == ["data"]


def test_pages_can_share_one_stylesheet():
    page = html.page("A <b>", html.typeset(derive.check(FAULTY)), stylesheet_url="../derive.css")
    assert '<link rel="stylesheet" href="../derive.css">' in page
    assert "<title>A &lt;b&gt;</title>" in page
    assert len(page) < len(html.stylesheet()) / 10


def test_jupyter_gets_styles_that_stay_inside_the_result():
    view = derive.check(FAULTY)._repr_html_()
    css = re.sub(r"/\*.*?\*/", "", re.search("<style>(.*?)</style>", view, re.DOTALL)[1], flags=re.DOTALL)
    groups = [group.strip() for group in re.findall(r"([^{};]+)\{", re.sub(r"\([^()]*\)", "", css))]
    selectors = [each.strip() for group in groups if not group.startswith("@") for each in group.split(",")]
    assert selectors
    assert all(selector.startswith(".derive") for selector in selectors)
    assert "html" not in Elements(view).tags


@pytest.mark.parametrize(
    "template",
    ["{}", "# {}", "`{}`", "```\n{}\n```", "$x = {}$", r"$$\text{{{}}} = 1$$", r"$$x = 1 \tag{{{}}}$$", "$$ x = {}"],
)
@pytest.mark.parametrize("syntax", ["markdown", "latex"])
def test_an_authors_html_stays_text(template, syntax):
    page = Elements(html.render(derive.check(template.format(ATTACK), path=ATTACK, syntax=syntax)))
    assert "h1" in page.tags and not page.tags & {"script", "img"}
    assert not [name for name, _ in page.attributes if name.startswith("on")]


def test_only_web_links_are_live_and_no_image_is_loaded():
    page = Elements(
        typeset("[a](javascript:alert(1)) [b](https://example.org/) ![c](https://example.org/c.png) [d](/x)")
    )
    assert [value for name, value in page.attributes if name == "href"] == [
        "https://example.org/",
        "https://example.org/c.png",
    ]
    assert "img" not in page.tags


def test_markdown_structure_is_kept():
    page = typeset(
        "## Part $x$\n\n- *one*\n- **two** `c`\n\n3. three\n\n> quote\n\n| a | $|b|$ |\n|---|---|\n| 1 | 2 |\n"
    )
    assert {"h2", "ul", "ol", "em", "strong", "code", "blockquote", "table", "math"} <= Elements(page).tags
    assert "<ol start=3>" in page
    assert page.count("<th>") == 2


def test_comments_front_matter_and_macro_definitions_are_not_shown():
    text = "---\ntitle: Notes\n---\n$\\newcommand{\\v}{\\mathbf{v}}$\n\n<!-- a\n\nb -->\nSee <!-- c -->$\\v$."
    assert Elements(typeset(text)).text.strip() == "See 𝐯."
    assert "<h1>Notes</h1>" in html.render(derive.check(text))


def test_latex_structure_is_kept():
    page = typeset(
        r"\newcommand{\ls}{least squares}\section{One} The \ls{} fit is \emph{very} good, \textbf{if $x$ is}."
        r"\begin{enumerate}\item first \begin{itemize}\item inner\end{itemize}\item second\end{enumerate} End",
        syntax="latex",
    )
    assert "The least squares fit is <em>very</em> good, <strong>if </strong>" in page
    assert re.sub(r"</?p>|\n", "", page).endswith(
        "<ol start=1><li>first<ul><li>inner</li></ul></li><li>second</li></ol>End</article>"
    )


def test_included_files_and_notebook_cells_appear_in_reading_order(tmp_path):
    (tmp_path / "main.tex").write_text(r"first \input{part} third")
    (tmp_path / "part.tex").write_text(r"\emph{second}")
    assert Elements(html.typeset_document(read_file(tmp_path / "main.tex"))).text.split() == [
        "first",
        "second",
        "third",
    ]
    cells = [{"cell_type": "markdown", "source": source} for source in (SQUARE, "$$ A + A = 3A $$")]
    assert "cell 2, line 1" in html.render(derive.check(json.dumps({"cells": cells}), syntax="notebook"))


@pytest.mark.parametrize(
    "latex",
    [
        r"\begin{split} a &= b \end{split}",
        r"\mbox{if $x$ is} \mathbbm{1}",
        r"\textbf{\beta}",
        r"\sum_{\substack{i \\ j}}",
        r"\mathop{\rm argmin}\limits_w",
        r"\bigl. f \bigr|_0 \Big x \rule[-1ex]{0.5pt}{2ex}",
        r"\begin{array}{*{3}{c}} 1 \end{array}",
        r"x \label{eq:a} \nonumber",
    ],
)
def test_common_latex_that_math_core_lacks_is_typeset(latex):
    assert to_mathml(latex).startswith("<math")


@pytest.mark.parametrize(
    "latex", [r"\nosuch{x}", "{" * 20_000 + "x" + "}" * 20_000, r"\hat" * 900 + " x", r"\def\a{\a\a}\a", "x^", "}"]
)
def test_a_formula_that_cannot_be_typeset_is_shown_as_source(latex):
    assert html.sentence(f"${latex}$").startswith("<code class=source>")


def test_inserts_and_arguments_stand_where_the_comments_are():
    text = (
        "before\n<!-- insert: plot -->\n<!-- argument -->\nClearly.\n<!-- end argument -->\n<!-- insert: jax -->\nafter"
    )
    inserts = {
        "plot": Figure("The $y$ axis", lambda: b"<svg/>", bytes),
        "jax": Note("JAX", ("error $0$",), passed=True),
    }
    page = html.render(Result(read_text(text), ()), inserts=inserts)
    landmarks = ["<p>before", b64encode(b"<svg/>").decode(), "not machine-proved", "Clearly.", "</i>JAX", "<p>after"]
    assert sorted(landmarks, key=page.index) == landmarks


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="choose en or fr"):
        html.render(derive.check(FAULTY), lang="de")


SCRAPS = [
    "$",
    "$$",
    "a = b",
    "=",
    r"\\",
    "&",
    "{",
    "}",
    "\n",
    "\n\n",
    "    ",
    "# ",
    "- ",
    "> ",
    "|",
    "|-|\n",
    "`",
    "```",
]
SCRAPS += [
    "[",
    "](",
    ")",
    "<!--",
    "-->",
    r"\item ",
    r"\textbf{",
    r"\begin{itemize}",
    r"\begin{align}",
    r"\end{align}",
    "%",
]
SCRAPS += [
    r"\footnote{",
    r"\title{",
    r"\label{",
    r"\begin{tabular}{l}",
    r"\end{tabular}",
    r"\begin{proof}[",
    "![",
    "[^a]",
]
SCRAPS += [":::", "<table><tr><td>", "</table>", r"\begin{document}", r"\caption{", "]"]
SCRAPS += [r"\left(", r"\right)", r"\tag", r"\section{", "derive: assume ", "\ue000", "1", " word "]


@given(st.lists(st.sampled_from(SCRAPS), max_size=30), st.sampled_from(["markdown", "latex"]))
def test_every_step_is_shown_exactly_once(scraps, syntax):
    result = check_document(read_text("x " + "".join(scraps), syntax=syntax))
    ids = [value for name, value in Elements(html.typeset(result)).attributes if name == "id" and "step" in value]
    assert sorted(ids) == sorted(f"step-{number + 1}" for number in range(len(result.steps)))


@pytest.mark.parametrize(
    ("latex", "like"), [(r"\hat{\mbox{\boldmath $\beta$}}", r"\hat{\boldsymbol{\beta}}"), (r"\log{p}", r"\log p")]
)
def test_an_older_spelling_is_typeset_as_the_usual_one(latex, like):
    assert re.sub("</?mrow>", "", to_mathml(latex)) == re.sub("</?mrow>", "", to_mathml(like))


def test_a_file_that_starts_at_a_subsection_counts_from_one():
    page = html.render(derive.check(r"\subsection{A} a \subsubsection{B} b \subsection{C} c", syntax="latex"))
    assert re.findall(r">([\d.]+)\u2002", page) == ["1", "1.1", "2"]


def test_a_function_in_the_window_title_is_not_raw_latex():
    assert "<title>On log p</title>" in html.render(derive.check("# On $\\log p$\n\nText.", syntax="markdown"))
