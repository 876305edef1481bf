"""Unknown functions, the chain rule, and the document's equations in other forms than they were given in."""

import pytest

import derive


def d(top: str, bottom: str) -> str:
    return rf"\frac{{\partial {top}}}{{\partial {bottom}}}"


Z, W, A = r"\mathbf{z}", r"\mathbf{W}", r"\mathbf{a}"
EIGEN = r"Suppose $B v_i = \lambda_i v_i$."

# Each row has what is said before, a left side, a right side that equals it, and one that does not.
STEPS = {
    "a function that cancels its inverse": ("", "3 G(G^{-1}(u))", "3 u", "3 G(u)"),
    "the inverse of a defined function": ("Let $g(t) = a + 2 t$.", "4 g^{-1}(u)", "2 (u - a)", "2 (u + a)"),
    "an inverse that has two branches": ("Let $g(t) = t^2$.", "g^{-1}(u) + g^{-1}(u)", "2 g^{-1}(u)", r"2 \sqrt{u}"),
    "a slope at a point": (
        "",
        r"\frac{d}{dt} g(h(t))",
        r"\frac{dg}{dh}(h(t)) \frac{dh}{dt}(t)",
        r"\frac{dg}{dt}(t) \frac{dh}{dt}(t)",
    ),
    "arguments that are dropped": ("", r"\frac{d}{dt} \log g(t)", r"\frac{g'}{g}", r"\frac{g}{g'}"),
    "a gradient whose variable another shows": (
        "",
        r"\nabla \exp(\eta^T u - a(\eta))",
        r"\exp(\eta^T u - a(\eta)) (u - \nabla a(\eta))",
        r"\exp(\eta^T u - a(\eta)) (u + \nabla a(\eta))",
    ),
    "a raised letter that numbers a layer": (
        r"Let $a_j^l = g(z_j^l)$.",
        d("C", "a_j^l") + d("a_j^l", "z_j^l"),
        d("C", "a_j^l") + "g'(z_j^l)",
        d("C", "a_j^l") + "g(z_j^l)",
    ),
    "the chain rule from layer to layer": (
        "",
        d("C", "z_j^l"),
        r"\sum_k" + d("C", "z_k^{l+1}") + d("z_k^{l+1}", "z_j^l"),
        d("C", "z_k^{l+1}") + d("z_k^{l+1}", "z_j^l"),
    ),
    "the chain rule through a matrix": (
        rf"Let ${Z} = {W} {A}$.",
        d("L", Z) + d(Z, W),
        d("L", Z) + A + "^T",
        A + d("L", Z) + "^T",
    ),
    "layers in square brackets": (
        "Let $z^{[l]} = W^{[l]} a^{[l-1]} + b^{[l]}$.",
        d("L", "z^{[2]}") + d("z^{[2]}", "a^{[1]}"),
        "(W^{[2]})^T" + d("L", "z^{[2]}"),
        "(W^{[1]})^T" + d("L", "z^{[2]}"),
    ),
    "one step of a recurrence": ("Let $s_t = a s_{t-1} + b x_t$.", "2" + d("s_t", "s_{t-1}"), "2 a", "2 b"),
    "every output depends on every input": (
        "",
        d("y_i", "z_i") + r"+ 2 \sum_{j \ne i}" + d("y_j", "z_i"),
        r"2 \sum_j" + d("y_j", "z_i") + "-" + d("y_i", "z_i"),
        d("y_i", "z_i"),
    ),
    "all the parameters under one letter": (
        r"Let $\ell(a, b) = (a x - b)^2$.",
        r"\nabla_b \ell(\theta)",
        "2 (b - a x)",
        "2 (a x - b)",
    ),
    "weights that are left unwritten": (r"Let $h_w(x) = w^T x$.", "(y - h(x))^2", "(y - w^T x)^2", "(y + w^T x)^2"),
    "a subscript that differentiates": ("Let $g(u, v) = u^3 v$.", "2 g_u(u, v)", "6 u^2 v", "2 u^3 v"),
    "a function that was defined at a sample": ("Let $g(x_i) = a + b x_i$.", "2 g(u)", "2 a + 2 b u", "2 a + b u"),
    "a value at each sample": ("Let $z = w^T x$.", r"\sum_i y_i z_i", r"\sum_i y_i w^T x_i", r"\sum_i w^T x_i"),
    "a point that is no entry": ("Let $g(x) = c^T (x - x_0)$.", "2 g(x_0 + v)", "2 c^T v", "2 c^T x_0"),
    "the last member of a family": (r"Let $s_t = \sum_{j=1}^t u_j$.", "2 s_T", r"2 \sum_{j=1}^T u_j", "2 u_T"),
    "an equation with its name on the right": (
        r"Suppose $g(u) g(v) = Q(u, v)$.",
        r"\sum_j b_j Q(x_j, v)",
        r"\sum_j b_j g(x_j) g(v)",
        r"\sum_j b_j g(x_j)^2",
    ),
    "a transposed equation": (EIGEN, "v_j^T B^T c", r"\lambda_j v_j^T c", "v_j^T c"),
    "an equation spread over a sum": (EIGEN, r"B \sum_i c_i v_i", r"\sum_i c_i \lambda_i v_i", r"\sum_i c_i v_i"),
    "an equation under a sum": (EIGEN, r"\sum_i c_i B v_i", r"\sum_i c_i \lambda_i v_i", r"\sum_i \lambda_i v_i"),
    "a sum of functions": ("", "2 (f + g)(u)", "2 f(u) + 2 g(u)", "2 f(u) + g(u)"),
    "a composition": ("Let $f(t) = t^2$ and $g(t) = t + 1$.", r"2 (f \circ g)(u)", "2 (u + 1)^2", "2 (u^2 + 1)"),
    "a number rounded down": ("", r"3 \lfloor 15 / 2 \rfloor", "21", "24"),
}
CUSTOMS = {
    "the hat matrix": ("(I - H) v", "v - X (X^T X)^{-1} X^T v", "v - X X^T v"),
    "the linear model": ("X^T y", r"X^T (X \beta + \epsilon)", r"X^T (X \beta - \epsilon)"),
    "residuals": (r"\sum_i e_i^2", r"\sum_i (y_i - \hat y_i)^2", r"\sum_i (y_i + \hat y_i)^2"),
    "the sample variance": (r"2 \sum_{i=1}^n (x_i - \bar x)^2", "2 (n - 1) s_x^2", "2 n s_x^2"),
    "two groups": (r"\frac{n_1 a}{n} + \frac{n_2 a}{n}", "a", "2 a"),
    "the beta function": (r"\frac{B(a, b + 1)}{B(a, b)}", r"\frac{b}{a + b}", r"\frac{a}{a + b}"),
    "a kernel": (r"\sum_j c_j K(x_j, u)", r"\sum_j c_j \phi(x_j)^T \phi(u)", r"\sum_j c_j \phi(u)^T \phi(u)"),
    "the normal distribution function": (r"\Phi(c) - \Phi(-c)", r"2 \Phi(c) - 1", r"2 \Phi(c)"),
    "a density": (r"\frac{d}{du} F_X(3 u)", "3 f_X(3 u)", "f_X(3 u)"),
}


def last_step(before: str, left: str, right: str) -> derive.Step:
    return derive.check(f"{before} Then $${left} = {right}$$").steps[-1]


@pytest.mark.parametrize(("before", "left", "right", "near_miss"), STEPS.values(), ids=STEPS)
def test_step_is_verified_and_its_near_miss_is_not(before: str, left: str, right: str, near_miss: str) -> None:
    assert last_step(before, left, right).verdict in ("proved", "tested")
    assert last_step(before, left, near_miss).verdict in ("unchecked", "wrong")


@pytest.mark.parametrize(("left", "right", "near_miss"), CUSTOMS.values(), ids=CUSTOMS)
def test_custom_is_cited_and_never_accuses(left: str, right: str, near_miss: str) -> None:
    step = last_step("", left, right)
    assert step.verdict in ("proved", "tested")
    assert any(each.startswith("by custom") for each in step.assumes)
    assert last_step("", left, near_miss).verdict == "unchecked"


def test_definition_overrides_custom() -> None:
    assert last_step("Let $H = X X^T$.", "(I - H) v", "v - X (X^T X)^{-1} X^T v").verdict in ("unchecked", "wrong")


@pytest.mark.parametrize(
    ("before", "left", "right"),
    [
        ("Suppose $2 x = g(x)$.", "3 g(u)", "6 u"),
        ("We count $$n_1 + n_2 + n_3 > 0$$", r"\frac{n_1 a}{n} + \frac{n_2 a}{n}", "a"),
        (r"Let $L(y \mid a, b) = a y + b$.", r"2 L(y \mid a)", "2 (a y + b)"),
    ],
    ids=["a point is no definition", "a third group", "a density with fewer conditions"],
)
def test_equation_is_not_stretched(before: str, left: str, right: str) -> None:
    assert last_step(before, left, right).verdict in ("wrong", "unchecked")
