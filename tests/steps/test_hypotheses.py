"""How long a hypothesis lasts, which words state one, and what is evidence of a mistake."""

import pytest

import derive

SQUARE = "Let $A, B \\in \\mathbb{R}^{n \\times n}$ and $x \\in \\mathbb{R}^n$.\n\n"
NEEDS_SYMMETRY = "\n\n$$x^T A B x = x^T A^T B x$$\n"
HOLDS = ("proved", "tested")


def last(text):
    return derive.check(text).steps[-1]


@pytest.mark.parametrize(
    "words",
    [
        "Let $A$ be symmetric.",
        "Suppose that $A$ is symmetric.",
        "Let $A$ be symmetric.\n\n# Next",
        "If $A$ is symmetric, then",
    ],
)
def test_hypothesis_is_in_force_and_cited(words):
    step = last(SQUARE + words + NEEDS_SYMMETRY)
    assert step.verdict == "proved"
    assert 3 in [cited.line for cited in step.cites]


@pytest.mark.parametrize(
    "words",
    [
        "If $A$ is symmetric, the work is easy. We turn to the hard part.",
        "# One\n\nSuppose that $A$ is symmetric.\n\n# Two",
        "# Exercise 1\n\nLet $A$ be symmetric.\n\n# Exercise 2",
        "Let $A$ be symmetric.\n\nLet $A \\in \\mathbb{R}^{n \\times n}$ be any matrix.",
        "$A$ is not symmetric.",
        "$A$ has a symmetric part.",
        "Show that $A$ is symmetric.",
    ],
)
def test_hypothesis_has_ended_or_was_never_made(words):
    assert last(SQUARE + words + NEEDS_SYMMETRY).verdict in ("wrong", "unchecked")


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + "These matrices commute, so\n\n$$AB = BA$$",
        "The mean is $\\le 15$, but we concluded that it was $> 15$. Then $$1 + 1 = 2$$",
        "We observe $z = 1$ in some cases, and only $z = 0$ in others.",
        "$$(uv)' = uv' + u'v$$",
        "If $\\mathbf{A}$, $\\mathbf{X}$ are vectors or matrices, then\n\n"
        "$$\\mathbf{A} \\mathbf{X} = \\mathbf{A} I \\mathbf{X}$$",
    ],
)
def test_no_alarm(text):
    steps = derive.check(text).steps
    assert steps
    assert [step.source for step in steps if step.verdict == "wrong"] == []


MATHEMATICS = {
    "chain rule": (r"\frac{\partial f(x^2)}{\partial x} = ??? f'(x^2)", "2 x", "x"),
    "an index as a value": (r"\sum_{i=1}^n i = \frac{n (n ??? 1)}{2}", "+", "-"),
    "a count for a sum without limits": (r"\frac1n \sum_i (x_i + c) = \frac1n \sum_i x_i + ???", "c", "2 c"),
    "variance": (r"\mathbb{E}[(X - \mathbb{E}[X])^2] = \mathbb{E}[X^2] ??? \mathbb{E}[X]^2", "-", "+"),
    "sum rule": (r"2 p(x) = ??? \sum_z p(x \mid z) p(z)", "2", "3"),
    "complement": (r"2 P(X \ge a) = 2 ??? 2 P(X < a)", "-", "+"),
    "two classes": (r"2 P(x) = 2 P(x \mid y = 1) P(y = 1) ??? 2 P(x \mid y = 0) P(y = 0)", "+", "-"),
    "a Gamma integral": (r"\int_0^\infty x^2 \lambda e^{-\lambda x} dx = \frac{???}{\lambda^2}", "2", "3"),
    "an integral that is carried": (r"\int (f(x) - 2 g(x)) dx = \int f(x) dx ??? 2 \int g(x) dx", "-", "+"),
    "worked numbers": (r"\frac{2}{3} = ???", "0.667", "0.9"),
}


@pytest.mark.parametrize("name", MATHEMATICS)
def test_true_step_is_verified_and_its_near_miss_is_not(name):
    formula, true, false = MATHEMATICS[name]
    assert last(f"$$\n{formula.replace('???', true)}\n$$").verdict in HOLDS
    assert last(f"$$\n{formula.replace('???', false)}\n$$").verdict in ("wrong", "unchecked")


def test_e_is_a_function_where_its_argument_is_free_in_its_value():
    text = "$$E(\\mathbf w) = \\frac12 \\|\\mathbf t - \\Phi \\mathbf w\\|^2$$\n\n"
    assert last(text + "$$\\nabla E(\\mathbf w) = \\Phi^T \\Phi \\mathbf w - \\Phi^T \\mathbf t$$").verdict == "proved"


def test_the_value_of_an_example_does_not_reach_a_later_line_in_symbols():
    text = "Let $\\Sigma = I$.\n\n" + "Here is $x$ again. " * 5 + "\n\n"
    assert (
        last(text + "$$(x - m)^T \\Sigma^{-1} (x - m) = x^T \\Sigma^{-1} x - 2 x^T \\Sigma^{-1} m + m^T m$$").verdict
        == "unchecked"
    )
