import pytest
import sympy

import derive
from derive.solve import solve

RIDGE = r"\frac12 \|y - X\alpha\|^2 + \frac{\lambda}{2} \alpha^T S \alpha"
LECTURE = r"Let $X \in \mathbb{R}^{n \times (d+1)}$ and $S = \begin{bmatrix} I_d & 0 \\ 0 & 0 \end{bmatrix}$."
LOGISTIC = r"-\sum_{i=1}^n [y_i \log \sigma(x_i^T w) + (1 - y_i) \log(1 - \sigma(x_i^T w))]"
NORMAL = r"(X^\top X)^{-1} X^\top y"


def solved(objective, wrt, given="", **options):
    found = solve(objective, wrt, given, cross_check=False, **options)
    assert derive.check(found.markdown).status == 0
    return found


@pytest.mark.parametrize("components", [False, True])
@pytest.mark.parametrize(
    ("objective", "wrt", "given", "solution"),
    [
        (r"\min_\alpha J(\alpha) = \frac12 \|y - X\alpha\|^2", r"\alpha", "", NORMAL),
        (r"$\sum_{i=1}^n (y_i - x_i^T w)^2$", "w", "", NORMAL),
        (r"\frac{1}{2m} \sum_{i=1}^m (\theta^T x^{(i)} - y^{(i)})^2", r"\theta", "", NORMAL),
        (r"\sum_{i=1}^n (y_i - \sum_{j=1}^d x_{ij} w_j)^2", "w", "", NORMAL),
        (RIDGE, r"\alpha", LECTURE, r"(X^\top X + \lambda S)^{-1} X^\top y"),
        (r"L = \frac1n \|y - Xw\|^2 + \lambda \|w\|^2", "w", "", r"(X^\top X + n \lambda I)^{-1} X^\top y"),
        (r"(y - Xw)^T W (y - Xw)", "w", "W is diagonal and positive definite", r"(X^\top W X)^{-1} X^\top W y"),
        (r"(y - Xb)^T \Sigma^{-1} (y - Xb)", "b", "", r"(X^\top \Sigma^{-1} X)^{-1} X^\top \Sigma^{-1} y"),
        (r"\|Ax - b\|^2 + \lambda \|x - x_0\|^2", "x", "", r"(A^\top A + \lambda I)^{-1} (A^\top b + \lambda x_0)"),
        (r"\|Y - XW\|_F^2", "W", "", r"(X^\top X)^{-1} X^\top Y"),
        (r"\|AXB - C\|_F^2", "X", "", r"(A^\top A)^{-1} A^\top C B^\top (B B^\top)^{-1}"),
        (r"\sum_{i=1}^n \|y_i - W x_i\|^2", "W", "", r"Y^\top X (X^\top X)^{-1}"),
        (r"\sum_{i=1}^n \|x_i - \mu\|^2", r"\mu", "", r"\frac{1}{n} \sum_{i=1}^{n} x_i"),
        (r"\sum_{i=1}^n (y_i - a x_i)^2", "a", "", r"\frac{\sum_{i=1}^{n} y_i x_i}{\sum_{i=1}^{n} x_i^2}"),
        (r"\|r\|^2", "w", "Let $r = y - Xw$.", NORMAL),
        (r"\|y - b \mathbf{1}\|^2", "b", r"$y \in \mathbb{R}^n$", r"\frac{1}{n} y^\top \mathbf{1}"),
        (r"x^T A x", "x", "A is positive definite", "0"),
        (r"a x^2 + b x + c", "x", "", r"-\frac{b}{2 a}"),
        (r"\|\mathbf{b} - \mathbf{x}\|^2", r"\mathbf{x}", "", r"\mathbf{b}"),
        (
            r"\sum_{i=1}^n c_i (y_i - x_i^T w)^2",
            "w",
            "",
            r"\left( \sum_{i=1}^{n} c_i x_i x_i^\top \right)^{-1} \sum_{i=1}^{n} c_i y_i x_i",
        ),
        (
            r"\|AX - B\|_F^2 + \|XC\|_F^2",
            "X",
            "",
            r"(I_m \otimes (A^\top A) + (C C^\top) \otimes I_d)^{-1} \operatorname{vec}(A^\top B)",
        ),
    ],
)
def test_closed_forms(objective, wrt, given, solution, components):
    found = solved(objective, wrt, given, components=components)
    assert (found.solution, found.nature) == (solution, "minimum")


@pytest.mark.parametrize(
    ("objective", "wrt", "gradient"),
    [
        (LOGISTIC, "w", r"\sum_{i=1}^{n} (\sigma(x_i^\top w) - y_i) x_i"),
        (r"-y^T \log \sigma(Xw) - (1 - y)^T \log(1 - \sigma(Xw))", "w", r"X^\top (\sigma(X w) - y)"),
        (r"\|y - Xw\|^2 + \lambda \|w\|_1", "w", r"2 X^\top (X w - y) + \lambda \operatorname{sign}(w)"),
        (r"\log \det A - \operatorname{tr}(S A)", "A", r"(A^{-1})^\top - S^\top"),
        (r"\|y - X\beta\|^3", "beta", r"3 \|y - X \beta\| X^\top (X \beta - y)"),
        (r"(a^T w - 1)^2", "w", r"2 a a^\top w - 2 a"),
    ],
)
def test_gradients_without_a_closed_form(objective, wrt, gradient):
    found = solved(objective, wrt)
    assert (found.gradient, found.solution, found.nature) == (gradient, None, None)
    assert found.conclusion.startswith("No closed form was found")


@pytest.mark.parametrize(
    ("objective", "given", "nature"),
    [
        (r"b^T x - \frac12 x^T A x", "A is positive definite", "maximum"),
        (r"x^T A x + b^T x", "A is symmetric", "undetermined"),
        (r"x^T A x + b^T x", "", "undetermined"),
        (r"\|b - A x\|^2 - \lambda \|x\|^2", r"\lambda > 0", "undetermined"),
        (r"\|b - A x\|^2 + \lambda \|x\|^2", r"\lambda < 0", "undetermined"),
        (r"x^T \begin{bmatrix} 1 & 2 \\ 2 & 1 \end{bmatrix} x + b^T x", "", "saddle"),
        (r"x^T \begin{bmatrix} 2 & 1 \\ 1 & 2 \end{bmatrix} x + b^T x", "", "minimum"),
        (r"x^T \begin{bmatrix} 1 & 1 \\ 1 & 1 \end{bmatrix} x", "", None),
        (r"\|x - \frac1d \mathbf{1} \mathbf{1}^T x\|^2", r"$x \in \mathbb{R}^d$", None),
        (r"\|y - Ax\|^2", r"$A \in \mathbb{R}^{n \times d}$ with $n < d$", None),
        (r"x^T x - x^T x", "", None),
        (r"c^T x", "", None),
    ],
)
def test_a_minimum_is_claimed_only_where_the_hessian_shows_one(objective, given, nature):
    assert solved(objective, "x", given).nature == nature


def test_what_was_inferred_or_needed_is_stated():
    assumes = solved(r"\|y - Xw\|^2", "w").assumes
    assert {r"$X \in \mathbb{R}^{n \times d}$", "$X$ has full column rank"} <= set(assumes)
    ridge = solved(r"\|y - Xw\|^2 + \lambda \|w\|^2", "w").assumes
    assert r"$\lambda > 0$" in ridge
    assert not any("rank" in clause or "invertible" in clause for clause in ridge)


def test_symmetry_is_never_assumed():
    assert solved("x^T A x", "x").gradient == r"A x + A^\top x"


def test_the_route_by_components_has_index_sums():
    steps = solved(r"\frac12 \|y - Xw\|^2", "w", components=True).steps
    assert r"-p_i + \frac{1}{2} \sum_{j=1}^{d} (M_{ij} + M_{ji}) w_j" in [step.right for step in steps]


def test_sympy_and_jax_reproduce_the_lecture():
    found = solve(RIDGE, r"\alpha", LECTURE)
    agreeing = {(step.purpose, check.system) for step in found.steps for check in step.cross_checks if check.agrees}
    assert {("working", "SymPy"), ("gradient", "SymPy"), ("solution", "SymPy"), ("gradient", "JAX")} <= agreeing
    assert found.sympy_solution.shape == (sympy.Symbol("d", integer=True, positive=True) + 1, 1)
    assert "<math" in found._repr_html_()


def test_a_wrong_line_is_never_shown(monkeypatch):
    from derive.algebra import terms as t
    from derive.solve import gradients, quadratic

    monkeypatch.setattr(quadratic.System, "solution", property(lambda system: system.target))
    assert solved(r"\|y - Xw\|^2", "w").solution is None
    monkeypatch.setattr(gradients, "along", lambda root, name, direction: t.zero(root.shape))
    with pytest.raises(derive.InputError, match="could not verify the gradient"):
        solve(r"\|y - Xw\|^2", "w")


def test_a_scalar_stays_outside_an_inverse():
    assert solved(r"\mu^T w - \frac{\gamma}{2} w^T \Sigma w", "w").solution == r"\frac{1}{\gamma} \Sigma^{-1} \mu"
    found = solved("c^T x", "x", "A is symmetric positive definite", subject_to="x^T A x = 1")
    assert (found.solution, found.nature) == (r"-\frac{1}{\sqrt{c^\top A^{-1} c}} A^{-1} c", "minimum")
