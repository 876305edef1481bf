import json

import pytest

from derive.read import read_text


@pytest.mark.parametrize(
    "hidden",
    [
        "~~so $x=1$~~",
        "~~$x ~~ y$ and $$z$$~~",
        "<s>$x=1$</s>",
        '<DEL class="old">\n\n$$x=1$$\n\n</DEL>',
        "%% $x=1$ %%",
        "%%\n\n$$x=1$$\n\n%%",
        "% $x=1$",
        "{::comment}\n$$x=1$$\n{:/comment}",
        "[//]: # ($x=1$)",
    ],
)
def test_struck_and_hidden_markdown_is_dropped(sketch, hidden):
    assert sketch(f"$a$\n\n{hidden}\n\n$b$") == ["$a$", "$b$"]


@pytest.mark.parametrize("opener", ["~~", "so ~~ ", "<s>", "5 %% 2", "%% a remark\n", "{::comment}"])
def test_an_unclosed_mark_hides_no_formula(sketch, opener):
    blocks = sketch(f"{opener}$a$\n\n$b$ ~~c~~ and 7 %% 2")
    assert [block for block in blocks if "$" in block] == ["$a$", "$b$"]


@pytest.mark.parametrize("text", [r"\sout{so $x=1$}", r"\st{$x$}", r"\def\old#1{\sout{#1}}\old{$x$}"])
def test_struck_latex_is_dropped(sketch, text):
    assert sketch(f"$a$ {text} $b$", "latex") == ["$a$", "$b$"]


def test_an_authors_own_st_strikes_nothing(sketch):
    assert sketch(r"\def\st{such that}\st {$a$}", "latex") == ["such that", "$a$"]


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ('<script type="math/tex">a</script>', ["$a$"]),
        ('<script type="math/tex; mode=display">% <![CDATA[\na<b %]]></script>', ["$$a<b$$"]),
        ("<d-math block>a</d-math>", ["$$a$$"]),
        ("```{math}\n:label: one\n\na = b\n\nc = d\n\n```", ["$$a=b$$", "$$c=d$$"]),
        ("```{math} a = b\n```", ["$$a=b$$"]),
        (":::{math}\n\\begin{split}a\n\n=b\\end{split}\n:::", [r"$$\begin{split}a=b\end{split}$$"]),
        ("```math\na\n\n= b\n```", ["$$a=b$$"]),
        (r"\\[ \\alpha \\\\ \\beta \\]", [r"$$\alpha\\\beta$$"]),
        (r"$$a\\b$$", [r"$$a\\b$$"]),
    ],
)
def test_other_homes_of_mathematics(sketch, text, blocks):
    assert sketch(text) == blocks


def test_a_latex_cell_is_read_in_place():
    cells = [{"cell_type": "code", "source": source} for source in ("'$x$'", "%%latex\n\\[a\\]")]
    document = read_text(json.dumps({"cells": cells}), path="a.ipynb")
    [formula] = document.blocks
    assert document.place(formula.span.start)[1:3] == (2, 2)


@pytest.mark.parametrize(
    ("text", "syntax"),
    [
        ("\\newcommand{\\a}{\\frac{x}\n\n$$a=b$$\n\nstray }", "markdown"),
        ("\\newcommand{\\a}{\\frac{x}\n\\begin{document}$$a=b$$ stray }", "latex"),
        ("\\label{one\n\n$$a=b$$ stray }", "latex"),
        ("\\sout{one\n\n\\section{The next section of the notes} $$a=b$$ stray }", "latex"),
        ("\\def\\a{\\ifx ab}\\a $$a=b$$", "latex"),
    ],
)
def test_a_forgotten_brace_swallows_nothing(sketch, text, syntax):
    assert "$$a=b$$" in sketch(text, syntax)
