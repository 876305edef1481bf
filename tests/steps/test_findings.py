"""What a wrong step is told: the kind of mistake, a counterexample and a repair, once."""

from fractions import Fraction

import numpy as np
import pytest

SQUARE = r"Let $A, B \in \mathbb{R}^{n \times n}$ and $x, z \in \mathbb{R}^n$. "
DATA = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^d$. "
MISTAKES = [
    ("sign", DATA + r"$$\nabla_w \frac12 \|y - Xw\|^2 = X^T X w + X^T y$$"),
    ("factor", DATA + r"$$\nabla_w \|w\|^2 = w$$"),
    ("transpose", DATA + r"$$\nabla_w (y^T X w) = X y$$"),
    ("transpose", SQUARE + r"$$\nabla_x (z^T A x) = A z$$"),
    ("order", SQUARE + r"$$(AB)^T = A^T B^T$$"),
    ("order", "Let $A$ and $B$ be matrices. $$AB = BA$$"),
    ("missing-term", r"$$(x + y)^2 = x^2 + y^2$$"),
    ("extra-term", DATA + r"$$\nabla_w \frac12 \|Xw\|^2 = X^T X w + X^T y$$"),
    ("inverse", SQUARE + r"$A$ is positive definite. $$\nabla_A \log \det A = A$$"),
    ("index", SQUARE + r"$$(Ax)_i = \sum_j A_{ji} x_j$$"),
    ("other", r"$$2 + 2 = 5$$"),
    ("other", r"Let $X \in \mathbb{R}^{n \times n}$. $$d(X^2) = 2 X dX$$"),
]


def exact(grid):
    return np.array([[Fraction(entry) for entry in row] for row in grid])


@pytest.mark.parametrize(("mistake", "text"), MISTAKES)
def test_mistake_is_named(judged, mistake, text):
    assert [(step.verdict, step.mistake) for step in judged(text)] == [("wrong", mistake)]


@pytest.mark.parametrize("text", [text for _, text in MISTAKES])
def test_repaired_document_holds(judged, verdicts, text):
    (step,) = judged(text)
    span = step.repair.span
    assert verdicts(text[: span.start] + step.fix + text[span.end :]) == "proved"


def test_counterexample_to_commuting_can_be_checked_by_hand(judged):
    (step,) = judged("Let $A$ and $B$ be matrices. $$AB = BA$$")
    example = step.counterexample
    a, b = exact(example.values["A"]), exact(example.values["B"])
    assert a.shape == b.shape == (2, 2)
    assert (a @ b).tolist() == exact(example.left).tolist() != exact(example.right).tolist() == (b @ a).tolist()


def test_counterexample_meets_the_assumptions(judged):
    (step,) = judged(SQUARE + "$A$ is positive definite. $$A x = x$$")
    a = exact(step.counterexample.values["A"]).astype(float)
    assert (a == a.T).all() and np.linalg.eigvalsh(a).min() > 0


def test_letters_that_may_be_numbers_are_not_accused(verdicts):
    assert verdicts("$$AB = BA$$") == "unchecked"


@pytest.mark.parametrize("claim", ["X w + w = w + X w", "X X w = X (X w)", "X^T X = X X^T", "y^T X w = X w"])
def test_clashing_shapes_are_wrong(verdicts, claim):
    assert verdicts(f"{DATA}$${claim}$$") == "wrong"


def test_faulty_entry_is_named(judged):
    (step,) = judged(
        r"$$\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \begin{pmatrix} 1 & 0 \\ 1 & 1 \end{pmatrix}"
        r" = \begin{pmatrix} 3 & 2 \\ 8 & 4 \end{pmatrix}$$"
    )
    assert step.verdict == "wrong" and "row 2, column 1" in step.reason


def test_fault_is_the_least_text_that_shows_it(judged):
    text = DATA + r"$$\nabla_w \frac12 \|y - Xw\|^2 = X^T X w + X^T y$$"
    (step,) = judged(text)
    assert text[step.fault.start : step.fault.end].lstrip("+ ") == "X^T y"


def test_one_mistake_in_a_chain_gives_one_finding(judged):
    steps = judged(
        DATA
        + r"""
\begin{align}
\|y - Xw\|^2 &= (y - Xw)^T (y - Xw) \\
  &= y^T y + 2 y^T X w + w^T X^T X w \\
  &= \|y + Xw\|^2
\end{align}"""
    )
    assert [(step.line, step.verdict) for step in steps] == [(3, "proved"), (4, "wrong"), (5, "proved")]


def test_solution_of_a_wrong_gradient_carries_the_mistake(judged):
    steps = judged(
        DATA
        + r"""$X$ has full column rank, and $J(w) = \frac12 \|y - Xw\|^2$.
$$\nabla J(w) = X^T X w + X^T y$$
Setting the gradient to zero gives
$$w = -(X^T X)^{-1} X^T y$$"""
    )
    assert [(step.line, step.verdict, step.follows) for step in steps] == [(2, "wrong", None), (4, "proved", 2)]


def test_a_lone_formula_heads_the_chain_that_the_next_paragraph_continues(judged):
    steps = judged("$$a + a = 2a$$\n\n$(b + 1)^2$\n\n$= b^2 + 2b + 1$")
    assert [(step.verdict, step.reading) for step in steps[1:]] == [("proved", "(b + 1)^2 = b^2 + 2 b + 1")]


@pytest.mark.parametrize(
    ("step", "fix"),
    [
        (r"3^2 + 4^2 + \frac{172}{9} + 3^2 = \frac{622}{9}", r"\frac{478}{9}"),
        (r"\frac{(19 - 16)(1 + 1) + (8 - 16)(3 + 1)}{2} = -28", "-13"),
    ],
)
def test_a_wrong_answer_is_mended_by_its_value_and_not_by_a_chance_edit(judged, step, fix):
    assert [each.fix for each in judged(f"$${step}$$")] == [fix]
