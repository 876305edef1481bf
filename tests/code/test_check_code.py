import numpy as np
import pytest

import derive

DATA = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$, $w \in \mathbb{R}^d$ and $\lambda > 0$."
SQUARES = r"\nabla_w \|y - X w\|^2"
SQUARE = r"Let $A \in \mathbb{R}^{n \times n}$ and $x \in \mathbb{R}^n$."


def in_place(X, y, w, /, verbose=False):
    y -= X @ w
    return -2 * X.T @ y


@pytest.mark.parametrize(
    ("formula", "given", "code"),
    [
        (SQUARES, DATA, lambda X, y, w: 2 * X.T @ (X @ w - y)),
        (SQUARES, "", in_place),
        (r"\sum_{i=1}^n w^T x_i", r"Let $w, x_i \in \mathbb{R}^d$.", lambda X, w: (X @ w).sum()),
        ("X^T (y - X (X^T X)^{-1} X^T y)", DATA, lambda X, y: X.T @ (y - X @ np.linalg.lstsq(X, y)[0])),  # always 0
        (r"\sigma(-8 a)", "", lambda a: 1 - 1 / (1 + np.exp(-8 * a))),  # it loses the digits of tiny values
        (SQUARES, DATA, lambda **values: (2 * values["X"].T @ (values["X"] @ values["w"] - values["y"]))[:, None]),
        (SQUARES, DATA, lambda X, y, w: (2 * X.T @ (X @ w - y)).astype("float32")),
        (r"(X^T X)^{-1} X^T y", DATA, lambda X, y: np.linalg.lstsq(X, y)[0]),
        (r"\frac{\lambda}{n} \|y\|", DATA, lambda y, lambda_, n: lambda_ * np.linalg.norm(y) / n),
        (r"\nabla_x x^T A x", SQUARE + " Suppose that $A$ is symmetric.", lambda A, x: 2 * A @ x),
        (r"\log \det A", "A is positive definite", lambda A: 2 * np.log(np.diag(np.linalg.cholesky(A))).sum()),
        ("|a - b|", "Let $a$ and $b$ be real numbers. Suppose that $a > b$.", lambda a, b: a - b),
        (r"\nabla_w \|w - 1\|_1", DATA, lambda w: np.where(w >= 1, 1, -1)),  # it may take either slope at the kink
        ("x^T x", r"Let $x \in \mathbb{R}^{100}$.", lambda x: x.reshape(10, 10).ravel() @ x),
    ],
)
def test_right_code_passes(formula, given, code):
    found = derive.check_code(formula, code, given=given)
    assert found.ok and found.trials == 20, found


def test_jax_code_runs_in_double_precision():
    jax = pytest.importorskip("jax")

    def gradient(X, y, w):
        return jax.grad(lambda w: ((y - X @ w) ** 2).sum())(w + 1e6) - 2e6 * X.T @ X.sum(axis=1)

    assert derive.check_code(SQUARES, jax.jit(gradient), given=DATA).ok


def test_a_mean_for_a_sum_is_named_with_the_smallest_input():
    def gradient(X, y, w):
        return 2 * X.T @ (X @ w - y) / len(y)

    found = derive.check_code(SQUARES, gradient, given=DATA)
    assert not found.ok and not found and "the code computes this with 1/n" in str(found)
    assert found.inputs["X"].shape == (2, 1)
    assert found.actual == gradient(**found.inputs) == found.expected / 2 != 0
    assert derive.check_code(found.computes, gradient, given=DATA).ok


@pytest.mark.parametrize(
    ("formula", "given", "code", "words"),
    [
        (SQUARES, DATA, lambda X, y, w: 2 * X.T @ (y - X @ w), "wrong sign"),
        (SQUARES, DATA, lambda X, y, w: X.T @ (X @ w - y), "with 1/2"),
        ("A x", SQUARE, lambda A, x: x @ A, "`A` should be transposed"),
        (r"X^T y + \lambda w", DATA, lambda X, y: X.T @ y, r"`\lambda w` should not be there"),
        (
            r"\nabla_w J(w)",
            DATA + r" Let $J(w) = y^T X w + \lambda w^T w$.",
            lambda X, y, w, lam: X.T @ y + lam * w,
            "{1}{2}",
        ),
    ],
)
def test_the_edit_that_matches_the_code_is_named(formula, given, code, words):
    found = derive.check_code(formula, code, given=given)
    assert not found.ok and words in found.message
    assert derive.check_code(found.computes, code, given=given).ok


@pytest.mark.parametrize(
    "code",
    [
        lambda X, y, w: 2.001 * X.T @ (X @ w - y),
        lambda X, y, w: 2 * X.T @ (X @ w - y[:, None]),
        lambda X, y, w: 2 * X.T @ (X @ w - y) * np.nan,
        lambda X, y, w: 2 * X[:4].T @ (X @ w - y)[:4],
        lambda X, y, w: None,
    ],
)
def test_wrong_code_fails_with_no_explanation_made_up(code):
    found = derive.check_code(SQUARES, code, given=DATA)
    assert not found.ok and found.computes is None and set(found.inputs) == {"X", "y", "w"}


def test_a_size_that_has_no_letter_is_lent_one():
    found = derive.check_code(SQUARES, lambda X, y, w: 2 * X.T @ (X @ w - y) / len(y))
    assert "with 1/n as a factor, where n is X.shape[0]" in found.message


def test_tiny_values_are_compared_too():
    assert not derive.check_code("10^{-30} a", lambda a: 2e-30 * a).ok


def test_a_fact_that_is_not_given_is_not_assumed():
    found = derive.check_code(r"\nabla_x x^T A x", lambda A, x: 2 * A @ x, given=SQUARE)
    assert not found.ok and found.inputs["A"].shape == (2, 2)


def test_what_the_code_raises_is_a_finding():
    found = derive.check_code(SQUARES, lambda X, y, w: 2 * X @ (X @ w - y), given=DATA)
    assert isinstance(found.error, ValueError) and "raises ValueError" in found.message


def test_bad_input():
    with pytest.raises(derive.InputError, match="takes `theta`"):
        derive.check_code(SQUARES, lambda X, y, theta: theta, given=DATA)
    with pytest.raises(derive.InputError, match="too few inputs"):
        derive.check_code(r"\log(-1 - a^2)", lambda a: a)
    with pytest.raises(derive.InputError, match="does not take `n`"):
        derive.check_code(r"\frac{1}{n} y^T y", lambda y: y @ y / len(y))
