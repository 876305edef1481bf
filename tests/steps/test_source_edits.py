"""A repair is the least edit of the source, in the author's notation."""

import pytest

import derive

PREAMBLE = r"""
\newcommand{\inv}[1]{#1^{-1}} \newcommand{\T}{^\top} \newcommand{\tran}[1]{{#1}^\top} \newcommand{\half}{\frac{1}{2}}
\newcommand{\ip}[2]{#1^\top #2}
\newcommand{\norm}[1]{\left\|#1\right\|} \newcommand{\expanded}{= a^2 - 2ab + b^2}
Let $A, B \in \mathbb{R}^{n \times n}$ be invertible, $x, y \in \mathbb{R}^n$ and $a, b \in \mathbb{R}$.
"""


def document(formula):
    return PREAMBLE + rf"\begin{{align}}{formula}\end{{align}}"


def applied(text, repair):
    return text[: repair.span.start] + repair.latex + text[repair.span.end :]


@pytest.mark.parametrize(
    ("formula", "old", "new"),
    [
        (r"\inv{(AB)} = \inv{A}\inv{B}", r"\inv{A}\inv{B}", r"\inv{B}\inv{A}"),
        (r"\inv{(AB)} = \inv{B} A", " A", r" \inv{A}"),
        (r"(AB)\T = B\T A", " A", r" A\T"),
        (r"\tran{(AB)} = \tran{A} \tran B", r"\tran{A} \tran B", r"\tran B \tran{A}"),
        ("(a-b)^2 = a^2 \\label{eq:a} + 2ab % cross\n + b^2", "+ 2", "- 2"),
        ("(a+b)^2 &= a^2 \\nonumber \\\\\n &\\quad - 2ab + b^2", "- 2", "+ 2"),
        (r"\nabla_x \half \norm{x}^2 = \half x", r"\half x", "x"),
        ("(a+b)^2 = a^2+b^2", "+b^2", "+ b^2 + 2 a b"),
        ("(a+b)^2 = a^2+2ab+b^2 + a", " + a", ""),
        ("(a+b)^2 = b+a^2+2ab+b^2", "b+a", "a"),
        (r"(a+b)^2 = \underbrace{a^2 - 2ab}_{\text{first}} + b^2", "-", "+"),
        (r"\frac a4 + \frac a4 = \frac13 a", "3", "2"),
        (r"2 \frac{a}{b} = \dfrac{b}{2a}", "{b}{2a}", "{2a}{b}"),
        (r"\nabla_x \norm{Ax-y}^2 = 2A\T\bigl(Ax + y\bigr)", "+", "-"),
        (r"a(a+b) = \textcolor{red}{a} + ab", "{a}", "{a^2}"),
        (r"\norm{x+y}^2 = \ip{x}{x} + \ip{y}{y}", r"\ip{y}{y}", r"\ip{y}{y} + 2 x^\top y"),
        (r"\norm{x+y}^2 = \ip{x}{x} + \ip{x}{y} + \ip{y}{y}", r"\ip{x}{y}", r"2 \ip{x}{y}"),
        (r"\ip{x}{(-y)} = \ip{x}{y}", r"\ip{x}{y}", r"-\ip{x}{y}"),
        ("(a+b)² = a² − 2ab + b²", "−", "+"),
    ],
)
def test_only_the_mistake_changes(formula, old, new):
    (step,) = derive.check(document(formula), syntax="latex").steps
    repaired = applied(document(formula), step.repair)
    assert repaired == document(formula.replace(old, new))
    assert step.repair.is_certain and derive.check(repaired, syntax="latex").status == 0


def test_fix_is_the_whole_side_in_standard_latex():
    (step,) = derive.check(document(r"\inv{(AB)} = \inv{A}\inv{B}"), syntax="latex").steps
    assert step.fix == "B^{-1} A^{-1}"


def test_a_side_that_is_part_of_a_macro_is_not_edited():
    (step,) = derive.check(document(r"(a+b)^2 \expanded"), syntax="latex").steps
    assert step.fix == "a^2 + 2 a b + b^2" and not step.repair.fits and not step.repair.is_certain


def test_a_comment_is_not_removed_with_its_term():
    (step,) = derive.check(document("(a+b)^2 = a^2 + 2ab + b^2 + a % why?\n b"), syntax="latex").steps
    assert step.verdict == "wrong" and (not step.repair.fits or "% why?" in step.repair.latex)


def test_a_quoted_formula_keeps_its_marks():
    text = "Let $a, b$ be real numbers.\n\n> $$\n> (a+b)^2 = a^2\n> - 2ab + b^2\n> $$\n"
    (step,) = derive.check(text).steps
    assert applied(text, step.repair) == text.replace("-", "+")
