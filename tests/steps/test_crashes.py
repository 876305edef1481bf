"""Inputs on which benchmarks/fuzz_checker.py once raised an exception. None of them is a true claim."""

import pytest

FOUND = [
    r"Let $B \in \mathbb{R}^{d \times d}$. $$(A B)^T = \mathcal{N}(x|\mu,\Sigma)^T B^T$$",
    r"Let $A \in \mathbb{R}^{n \times d}$. $$(ABC)^T = A^T = 2 (x_i + b) = 2 x_i + b B^100 C^T$$",
    r"$$\nabla N(T; \mu, x) = x$$",
    r"$$\nabla \ln N(\begin{bmatrix} x^T & \end{bmatrix}; \mu, (i)) = x$$",
]


@pytest.mark.parametrize("text", FOUND)
def test_nonsense_is_wrong_or_unchecked(verdicts, text):
    found = set(verdicts(text).split())
    assert found and found <= {"wrong", "unchecked"}


@pytest.mark.parametrize(
    "text",
    [
        r"Let $\mu = E[X]$. We have $E[X] = \mu$, and $\mathrm{Var}(X) = \sigma^2$. \[v = E[X^2] - \mu^2 = \sigma^2\]",
        r"\[s = \sum_{j=1}^n x_j = x_1 + x_2 + \dots + \dots + x_n\]",
    ],
    ids=["a mean that is defined by itself", "dots twice over"],
)
def test_no_reading_goes_round_in_a_circle(judged, text):
    assert judged(text)[-1].verdict == "proved"
