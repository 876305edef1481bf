import inspect

import numpy as np
import pytest
from scipy.special import expit, softmax

import derive

DATA = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$, $w \in \mathbb{R}^d$ and $\lambda > 0$."
ROWS = DATA + r" Let $x_i^T$ be the rows of $X$."
SQUARE = r"Let $A, B \in \mathbb{R}^{d \times d}$ and $w \in \mathbb{R}^d$."
MULTI = r"Let $X \in \mathbb{R}^{n \times d}$, $W \in \mathbb{R}^{d \times k}$ and $Y \in \mathbb{R}^{n \times k}$."
normal = np.random.default_rng(0).standard_normal
X, y, w, W, Y, B = normal((6, 3)), normal(6), normal(3), normal((3, 2)), normal((6, 2)), normal((3, 3))
A, lam, inv = X.T @ X + np.triu(B), 0.3, np.linalg.inv
VALUES = {"X": X, "x": X, "y": y, "w": w, "W": W, "Y": Y, "A": A, "B": B, "lam": lam}
CASES = [
    (r"\|y - X w\|^2", "", (y - X @ w) @ (y - X @ w)),
    (r"J(w) = \frac{1}{n} \|y - X w\|^2 + \lambda \|w\|_1", DATA, np.mean((y - X @ w) ** 2) + lam * abs(w).sum()),
    (r"(X^T X + \lambda I)^{-1} X^T y", DATA, inv(X.T @ X + lam * np.eye(3)) @ X.T @ y),
    (r"\nabla_w J(w)", DATA + r" Let $J(w) = \|y - Xw\|^2 + \lambda w^T w$.", 2 * X.T @ (X @ w - y) + 2 * lam * w),
    (r"\nabla_w^2 \|y - Xw\|^2", DATA, 2 * X.T @ X),
    (r"\frac{\partial}{\partial w} (X w)", DATA, X),
    (r"\nabla_W \|Y - XW\|_F^2", MULTI, 2 * X.T @ (X @ W - Y)),
    (r"\sum_{i=1}^n x_i x_i^T", ROWS, X.T @ X),
    (r"\sum_{i=1}^n (y_i - w^T x_i)^2", r"Let $w, x_i \in \mathbb{R}^d$.", (y - X @ w) @ (y - X @ w)),
    (r"\nabla_w \sum_{i=1}^n \log(1 + e^{-y_i x_i^T w})", ROWS, -X.T @ (y * expit(-y * (X @ w)))),
    (r"\nabla_w \log \sum_{j=1}^d e^{w_j}", DATA, softmax(w)),
    (r"X^T (\sigma(X w) - y)", DATA, X.T @ (expit(X @ w) - y)),
    (r"X^T \operatorname{diag}(y) X", DATA, X.T * y @ X),
    (r"\sum_{i=1}^n \sum_{j=1}^d j X_{ij}", DATA, (X * [1, 2, 3]).sum()),
    (r"\mathbf{X} \mathbf{w}", r"Let $\mathbf{X} \in \mathbb{R}^{n \times d}$, $\mathbf{w} \in \mathbb{R}^d$.", X @ w),
    ("w_1 w_3", DATA, w[0] * w[2]),
    (r"\prod_{i=1}^n y_i", DATA, y.prod()),
    (r"\nabla_A \log \det A", SQUARE, inv(A).T),
    (r"\nabla_A \operatorname{tr}(A^{-1} B)", SQUARE, -(inv(A) @ B @ inv(A)).T),
    (r"\nabla_A \operatorname{tr}(A \otimes B)", SQUARE, np.trace(B) * np.eye(3)),
    (r"(A \otimes B) \operatorname{vec}(A \odot B)", SQUARE, np.kron(A, B) @ (A * B).T.ravel()),
    (r"\begin{pmatrix} A & w \\ w^T & 1 \end{pmatrix}", SQUARE, np.block([[A, w[:, None]], [w, 1]])),
    ("B^T A B " * 12 + "w", SQUARE, np.linalg.matrix_power(B.T @ A @ B, 12) @ w),
]


def arguments(function):
    return {name: VALUES[name] for name in inspect.signature(function).parameters}


@pytest.mark.parametrize(("formula", "given", "expected"), CASES, ids=[case[0][:40] for case in CASES])
def test_value_with_numpy_and_under_jit(formula, given, expected):
    function = derive.function(formula, given=given)
    np.testing.assert_allclose(function(**arguments(function)), expected, rtol=1e-9, atol=1e-12, strict=True)
    jax = pytest.importorskip("jax")
    with jax.enable_x64(True):
        np.testing.assert_allclose(jax.jit(function)(**arguments(function)), expected, rtol=1e-9, atol=1e-12)


def test_jax_differentiates_it_where_a_naive_sigmoid_overflows():
    jax = pytest.importorskip("jax")
    cost = derive.function(r"y^T \sigma(X w)", given=DATA)
    for at in (w, 1000 * w):
        p = expit(X @ at)
        slope = jax.grad(lambda w: cost(X=X, y=y, w=w))(at)
        np.testing.assert_allclose(slope, X.T @ (y * p * (1 - p)), atol=1e-5)


def test_sums_and_diagonals_build_no_square_of_the_sample_size():
    tall, ones = np.ones((300_000, 2)), np.ones(300_000)
    for formula in (r"\nabla_w \frac12 \sum_{i=1}^n (x_i^T w)^2", r"X^T \operatorname{diag}(y) X w"):
        assert derive.function(formula, given=ROWS)(X=tall, y=ones, w=[1, 2]).tolist() == [900_000] * 2


def test_names():
    function = derive.function(r"\alpha \hat{y} + w_0 + \lambda")
    assert str(inspect.signature(function)) == "(*, alpha, y_hat, w_0, lam)"
    assert function(alpha=2, y_hat=3, w0=4, lambda_=5) == function(alpha=2, y_hat=3, w_0=4, **{"lambda": 5}) == 15


def test_types_columns_and_sizes():
    product = derive.function("X w", given=DATA)
    assert product(X=X.astype("float32"), w=w.astype("float32"), lam=0.5).dtype == np.float32
    assert product(X=[[1, 2]], w=[[3], [4]]).tolist() == [11.0]
    assert derive.function(r"\sum_{i=1}^n i")(n=4) == 10
    assert not np.shares_memory(derive.function("w", given=DATA)(w=w), w)


@pytest.mark.parametrize(
    ("values", "error", "message"),
    [
        ({"X": X}, TypeError, "`w` is missing"),
        ({"X": X, "w": w, "z": 1}, TypeError, "`z` is unknown"),
        ({"X": X.T, "w": w}, derive.InputError, r"`w` has the shape \(3,\), where the formula needs \(6,\)"),
        ({"X": w, "w": w}, derive.InputError, "`X` has the shape"),
        ({"X": X, "w": w, "n": 5}, derive.InputError, "`X` has the shape"),
        ({"X": X, "w": 1j * w}, derive.InputError, "real numbers"),
    ],
)
def test_bad_arguments(values, error, message):
    with pytest.raises(error, match=message):
        derive.function("X w", given=DATA)(**values)


@pytest.mark.parametrize(
    "formula",
    [
        *("", "X (w", "w X", "w > 0", "f(w)", r"\nabla_w J", "y_i", r"\int_0^1 t^2 dt", r"\mathbb{E}[w]", "w" * 5000),
        *(r"\sum_{k=1}^\infty 2^{-k}", r"\min_w \|w\|", "(X^T X)^{1/2}", "A^{1/2} w", "__import__('os').getcwd()"),
    ],
    ids=lambda formula: formula[:30],
)
def test_what_has_no_value_is_refused(formula):
    with pytest.raises(derive.InputError):
        derive.function(formula, given=DATA)
