import io
import shutil
import subprocess

import pytest

import derive
from derive.render import latex
from derive.render.latex import escaping
from derive.render.latex.escaping import escape_text, safe_maths
from derive.render.outline import Figure, Note
from derive.render.report import write_report
from derive.web.texts import examples

needs_tex = pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no pdflatex")
ACTIVE = [
    r"\input{secret}",
    r"\immediate\write18{id}",
    r"\csname input\endcsname{secret}",
    r"\text{^^5cinput secret}",
    r"\text{\input{secret}}",
    r"\begin{input}{secret}\end{input}",
    r"\begin{array}{>{\input{secret}}c} 1 \end{array}",
    r"\catcode`\@=0 @input{secret}",
    r"x $ \input{secret} $",
    r"x} \end{document}",
    "x % y",
]
WOULD_NOT_COMPILE = ["a & b", r"a \\ b", "x^a^b", "x^a'", r"x\limits_i", r"\left( x", r"\left( a & b \right)", "#1"]


def compiled(folder, result, **options):
    """The text of the PDF."""
    write_report(result, folder / "report.tex", **options)
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    assert run.returncode == 0, run.stdout[-1500:]
    return subprocess.check_output(["pdftotext", "report.pdf", "-"], cwd=folder, text=True)


@pytest.mark.parametrize("formula", ACTIVE + WOULD_NOT_COMPILE)
def test_a_formula_outside_the_list_is_refused(formula):
    assert safe_maths(formula) is None


@pytest.mark.parametrize(
    ("formula", "written"),
    [
        (r"\frac12 \hat\bm\beta_\max", r"\frac{1}{2} \hat{\boldsymbol{\beta}}_{\max}"),
        (r"\sum\limits_i x_i'^2", r"\sum\limits_{i} x_{i}'^{2}"),
        (r"\text{50\% \'et\'e}", r"\text{50\% été}"),
        ("α ≤ 1", r"\alpha \le 1"),
    ],
)
def test_ordinary_formulas_pass(formula, written):
    assert safe_maths(formula) in (written, written.replace(r"\le", r"\leq"))


def test_two_carets_never_meet_to_spell_a_backslash():
    assert "^^" not in safe_maths("^^5cinput{secret}")


def test_text_is_escaped():
    assert (
        escape_text("\\a{$}^^5c\x1b 中")
        == r"\textbackslash{}a\{\$\}\textasciicircum{}\textasciicircum{}5c \codepoint{4E2D}"
    )


def test_mistakes_are_explained_on_the_spot_and_other_steps_in_the_appendix():
    text, _ = latex.render(derive.check(examples()[0]["text"]))
    body, appendix = text.split(r"\hypertarget{evidence}")
    assert r"\entry{Counterexample}" in body
    assert r"\entry{Counterexample}" not in appendix
    assert r"\verdict{proved}" in appendix


@needs_tex
@pytest.mark.parametrize(("lang", "word"), [("en", "Counterexample"), ("fr", "Contre-exemple")])
def test_the_examples_compile(tmp_path, lang, word):
    result = derive.check("\n\n".join(example["text"] for example in examples()))
    assert word in compiled(tmp_path, result, lang=lang)


@needs_tex
def test_nothing_that_an_author_wrote_runs(tmp_path):
    (tmp_path / "secret.tex").write_text("LEAKED")
    places = [
        "{}",
        "# {}",
        "${}$",
        "$${}$$",
        "$$x \\tag{{{}}}$$",
        "`{}`",
        "```\n{}\n```",
        "[a](https://example.org/{})",
    ]
    text = "\n\n".join(place.format(attack) for place in places for attack in ACTIVE + WOULD_NOT_COMPILE)
    shown = compiled(tmp_path, derive.check(text, path=r"\input{secret}.md"))
    assert "LEAKED" not in shown
    assert "Only formulas are judged" in shown


@needs_tex
def test_every_listed_command_and_every_character_compiles(tmp_path):
    formulas = [f"$ {command}{{a}}{{b}} $" for command in sorted(escaping._ALLOWED)]
    characters = " ".join(f"&#{code};" for code in [*range(33, 0x500), *range(0x2000, 0x2300)])
    nested = "".join("  " * depth + "- [item]\n" for depth in range(9))
    text = "\n\n".join([*formulas, characters, nested, "| [a] | b |\n|---|---|\n| * | $x$ |"])
    assert "U+0416" in compiled(tmp_path, derive.check(text))


@needs_tex
def test_figures_are_saved_as_pdf_and_included(tmp_path):
    from matplotlib.figure import Figure as Drawing

    drawing, saved = Drawing(), io.BytesIO()
    drawing.text(0.5, 0.5, "drawn")
    drawing.savefig(saved, format="pdf")
    inserts = {"plot": Figure("Residuals $e_i$", bytes, saved.getvalue), "jax": Note("JAX", ("agrees",), passed=True)}
    text = "<!-- insert: plot -->\n<!-- insert: jax -->\n<!-- argument -->\nClearly.\n<!-- end argument -->"
    shown = compiled(tmp_path, derive.check(text), inserts=inserts)
    assert all(words in shown for words in ("drawn", "Figure 1. Residuals", "agrees", "not machine-proved"))
