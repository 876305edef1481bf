import json
import re

import pytest
from markdown_it import MarkdownIt

import derive
from derive.render import markdown
from derive.render.outline import Figure, Note
from derive.web.texts import examples

SQUARE = r"Let $A \in \mathbb{R}^{n \times n}$ and $B \in \mathbb{R}^{n \times n}$." + "\n\n"
DOCUMENTS = {
    **{example["name"]: (example["text"], "markdown") for example in examples()},
    "latex with macros": (
        r"\newcommand{\T}{^\top}\begin{document}\section{One}" + SQUARE + r"\begin{enumerate}\item \emph{First},"
        r"\begin{align} (AB)\T &= B\T A\T \\ &= A\T B\T \end{align}"
        r"\item Then $A + A = 2A$.\end{enumerate}\end{document}",
        "latex",
    ),
    "skipped": (
        SQUARE + "<!-- derive: skip -->\n$$ AB = BA $$\n\n$$ A = 2A $$\n<!-- derive: resume -->\n$$ A + A = 2A $$",
        "markdown",
    ),
    "skipped within a line": (
        SQUARE + "So $A + A = 2A$, not <!-- derive: skip -->$A + A = 3A$\n\nor $AB = BA$.<!-- derive: resume -->",
        "markdown",
    ),
    "dollars within text": (SQUARE + r"\[ A + A = 2A \quad \text{where $B + B = 3B$} \]", "latex"),
    "caption of a chunk": (SQUARE + '```{r, fig.cap="$A = 2A$"}\n```\n\n$$ A + A = 2A $$', "markdown"),
    "assumed": (SQUARE + "<!-- derive: assume $A$ is symmetric -->\n$$ (AB)^T = B^T A $$", "markdown"),
    "never closed": (SQUARE + "$$ A + A = 2A\n\nAnd then we have\n\n$$ B + B = 2B $$", "markdown"),
    "quoted and listed": (SQUARE + "> 1. So\n>    $$ A + A = 3A $$\n> 2. and $B + B = 2B$", "markdown"),
    "table": ("Let $x \\in \\mathbb{R}^n$.\n\n| a |\n|---|\n| $\\|x\\|^2 = x^T x$ |", "markdown"),
    "prose that looks like markup": (SQUARE + r"It costs \$5 [or] `$A = 2A$` a\_b. $$A + A = 2A$$", "markdown"),
    "notebook": (
        json.dumps({"cells": [{"cell_type": "markdown", "source": each} for each in (SQUARE, "$$ AB = BA $$")]}),
        "notebook",
    ),
}


def verdicts(result):
    return [step.verdict for step in result.steps]


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_report_checks_again_with_the_same_verdicts(name, lang):
    text, syntax = DOCUMENTS[name]
    result = derive.check(text, syntax=syntax)
    report, _ = markdown.render(result, lang=lang)
    assert set(verdicts(result)) - {"given"}
    assert verdicts(derive.check(report, syntax="markdown")) == verdicts(result)


def test_evidence_follows_its_formula():
    report, _ = markdown.render(derive.check(SQUARE + r"$$ (AB)^\top = A^\top B^\top $$"))
    after = report[report.index("```math") :]
    assert "<details open><summary>× wrong</summary>" in after
    assert re.search(r"\*Counterexample\*: .*\\begin\{bmatrix\}", after)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)> ![a](https://example.org/a.png) \\![b](https://example.org)",
        "$x`$ <img src=x> $`y$",
        "$$ ``` <img src=x> $$",
        "$$ x = <img src=x>",
        "<!-- derive: assume a --!> <img src=x> -->",
        "```\n<img src=x>\n```",
    ],
)
@pytest.mark.parametrize("syntax", ["markdown", "latex"])
def test_an_authors_html_stays_text(text, syntax):
    report, _ = markdown.render(derive.check(text, path="<img src=x>", syntax=syntax))
    shown = re.sub(r"<!--.*?--!?>", "", MarkdownIt("commonmark").render(report), flags=re.DOTALL)
    assert "&lt;img" in shown and not re.search("<(script|img)", shown)


def test_commands_that_a_viewer_would_act_on_are_disarmed():
    report, _ = markdown.render(derive.check(r"See $\href{javascript:alert(1)}{x}$."))
    assert r"\href" not in report and "See " in report


def test_figures_are_side_files_and_notes_are_not_checked():
    text = (
        SQUARE
        + "<!-- insert: plot -->\n<!-- insert: note -->\n<!-- argument -->\nSo $A + A = 2A$.\n<!-- end argument -->"
    )
    inserts = {"plot": Figure("Here $A = 2A$", lambda: b"<svg/>", bytes), "note": Note("JAX", ("$AB = BA$",))}
    result = derive.check(text)
    report, side_files = markdown.render(result, inserts=inserts, stem="my course")
    assert side_files == {"my-course-plot.svg": b"<svg/>"}
    assert "![Figure 1](my-course-plot.svg)" in report
    assert "not machine-proved" in report
    assert verdicts(derive.check(report)) == verdicts(result)
