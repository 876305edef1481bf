"""What a report keeps of a Markdown document or a notebook."""

import json

import pytest

import derive
from derive.read import read_text
from derive.render import html

CASES = {
    "footnotes": (
        "One[^b] two[^a] three^[Inline.]\n\n[^a]: First $1$.\n[^b]: Second.",
        ["One1 two2 three3", "3 Inline.", "2 First 1.", "1 Second."],
    ),
    "Quarto": (
        "See @eq-a, @thm-b and @fig-c.\n\n$$ 5 $$ {#eq-a}\n\n::: {#thm-b}\n## Gauss\nSo.\n:::\n\n"
        "![On $2$](c.png){#fig-c width=50%}\n\n::: {.callout-tip}\nRest.\n:::\n\n## End {-}",
        [
            "See Equation (1), Theorem 1 and Figure 1.",
            "5",
            "(1)",
            "Theorem 1 (Gauss). So.",
            "Picture not shown: c.png",
            "Figure 1. On 2",
            "Tip",
            "Rest.",
            "End",
        ],
    ),
    "bookdown": (
        "\\begin{equation} 5 (\\#eq:a) \\end{equation}\n\nBy \\@ref(eq:a) and \\@ref(fig:p).\n\n"
        '```{r p, echo=FALSE, fig.cap="A plot"}\nplot(x)\n```\n\n```{r}\nx <- 1\n```',
        ["5", "(1)", "By (1) and 1.", "Drawing not shown", "Figure 1. A plot", "x <- 1"],
    ),
    "MyST": (
        "```{math}\n:label: a\n5\n```\n\n% hidden\n\n```{note}\nBy {eq}`a`.\n```\n\n"
        "```{figure} b.png\n:name: b\nA plot\n```",
        ["5", "(1)", "Note", "By (1).", "Picture not shown: b.png", "Figure 1. A plot"],
    ),
    "LaTeX within": (
        "\\newpage\n\n\\textbf{Bold} \\eqref{a} C:\\temp\n\n$$ 5 \\label{a} $$\n\n"
        "\\begin{tabular}{ll} a & b \\\\ c & $1$ \\end{tabular}",
        ["Bold (1) C:\\temp", "5", "(1)", "a | b", "c | 1"],
    ),
    "HTML": (
        "<style>p {}</style>\n\n<h2>Head</h2>\n\n<table>\n<tr><th>a</th><th>b</th></tr>\n\n"
        "<tr><td colspan=2>$1$</td></tr>\n</table>",
        ["Head", "a | b", "1"],
    ),
    "hidden text": ("a %%no $1$%% b {::comment}no{:/} c {% raw %}", ["a b c"]),
    "callouts": ("> [!TIP] Rest.\n\n!!! note\n    Go.", ["Tip. Rest.", "Note", "Go."]),
    "code in a heading": ("## The `lm()` of $1$", ["The lm() of 1"]),
}


@pytest.mark.parametrize("name", CASES)
def test_what_the_reader_sees(shown, name):
    source, expected = CASES[name]
    assert shown(source) == expected


def test_scripts_and_alignment_are_kept():
    page = html.typeset_document(read_text("10<sup>-3</sup> H<sub>2</sub>O\n\n| a |\n|--:|\n| 1 |"))
    assert "10<sup>-3</sup> H<sub>2</sub>O" in page
    assert "<td class=to-right>1</td>" in page


def test_the_front_matter_gives_the_title_and_the_authors():
    front = '---\ntitle: "Notes"\nauthor:\n  - name: A\n    url: no\n  - name: B\ndate: "`r Sys.Date()`"\n---\n'
    assert "<h1>Notes</h1><p class=byline>A, B</p></header>" in html.render(derive.check(front + "# One"))


def test_an_included_file_stands_where_it_is_included(shown, tmp_path):
    (tmp_path / "main.qmd").write_text("first\n\n{{< include _part.qmd >}}\n\nthird")
    (tmp_path / "_part.qmd").write_text("second")
    assert shown(tmp_path / "main.qmd") == ["first", "second", "third"]


def test_a_notebook_keeps_its_code_and_outputs_but_for_those_tagged_for_removal(shown):
    cells = [
        {
            "cell_type": "code",
            "source": ["1 + 1"],
            "outputs": [{"data": {"text/plain": ["2"]}}, {"name": "stderr", "text": "no"}, 7],
        },
        {"cell_type": "markdown", "source": "Words"},
        {"cell_type": "code", "source": "no", "metadata": {"tags": ["remove-input"]}, "outputs": [{"text": "out"}]},
    ]
    assert shown(json.dumps({"cells": cells}), "notebook") == ["1 + 1", "2", "Words", "out"]


@pytest.mark.parametrize(("field", "is_front_matter"), [("Slug: em", True), ("Group: 4", False)])
def test_fields_without_a_fence_are_front_matter_only_if_they_are_pelicans(field, is_front_matter):
    page = html.render(derive.check(f"Title: On EM\n{field}\n\nSome text.\n", syntax="markdown"))
    assert ("<title>On EM</title>" in page, field not in page) == (is_front_matter, is_front_matter)
