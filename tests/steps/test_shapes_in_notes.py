"""Notation and guessed shapes as notes have them: each true step beside a near miss."""

import pytest

VERIFIED = ("proved", "tested")
NOT_PASSED = ("wrong", "unchecked")
VECTORS = r"Let $u, v \in \mathbb{R}^n$. "
CUBIC = r"Let $g(x) = x^3$. "
EARLIER = r"$$\|y - z\|^2 = y^T y - 2 y^T z + z^T z$$ Later, "

# The setting, the claim up to its last side, a true last side and a false one.
RULES = [
    ("", r"{3 \choose 3} .5^3 =", "0.125", "125"),
    ("", r"Ln(a b) =", "Ln(a) + Ln(b)", "Ln(a) Ln(b)"),
    ("", r"\frac{5}{2} =", r"2\frac{1}{2}", r"2\frac{1}{3}"),
    ("", r"\exp^{a + b} =", r"e^a e^b", r"e^a + e^b"),
    ("", r"\int_0^1 (2x - 3x^2) dx = x^2 - x^3 \Big]_0^1 =", "0", "1"),
    ("", r"10 \pm 2 \times 1.5 =", "(7, 13)", "(8, 12)"),
    ("", r"10 \pm 1.96 \times 1.5 =", "(7.1, 12.9)", "(8.1, 13.2)"),
    ("", r"P(A \text{ and } B) + P(\neg A) =", r"P(B \mid A) P(A) + 1 - P(A)", r"P(B) P(A) + 1 - P(A)"),
    ("", r"\max(0, 1 - a) =", "[1 - a]_+", "[a - 1]_+"),
    ("", r"(a - b)^+ - (b - a)^+ =", "a - b", "|a - b|"),
    ("", r"\langle 2 x + 3 \rangle_{p(x)} =", r"2 \langle x \rangle_{p(x)} + 3", r"2 \langle x \rangle_{p(x)}"),
    ("", r"\langle A, B \rangle_F =", r"\operatorname{tr}(A^T B)", r"\operatorname{tr}(A B)"),
    ("", r"(x_{1_1} + x_{1_2})^2 - x_{1_2}^2 =", r"x_{1_1} (x_{1_1} + 2 x_{1_2})", r"3 x_{1_1}^2"),
    ("", r"(\bA \bB)^T + \bI \bA =", r"\bB^T \bA^T + \bA", r"\bA^T \bB^T + \bA"),
    ("", r"\bA (\bB + \bC) =", r"\bA \bB + \bA \bC", r"\bB \bA + \bA \bC"),
    ("", r"(\bb{A} \bb{B})^T =", r"\bb{B}^T \bb{A}^T", r"\bb{A}^T \bb{B}^T"),
    (CUBIC, r"\frac{d^2 g}{dx^2}(x) =", "6 x", "6 x^2"),
    (CUBIC, r"\frac{\partial g}{\partial x}(x_0) =", "3 x_0^2", "3 x^2 x_0"),
    (CUBIC, r"\frac{dg}{dx}(2) =", "12", "6"),
    (r"Let $y = x^2$. ", r"\frac{dy}{dx} (x + 1) =", "2 x^2 + 2 x", "2 x + 1"),
    (r"Let $f(x, y) = x^2 y$. ", r"\frac{\partial f}{\partial y}(x, y) =", "x^2", "2 x y"),
    (VECTORS, r"u \cdot v^T + 1 =", "u^T v + 1", "u^T u + 1"),
    (VECTORS, r"u^T \cdot v^T =", "u^T v", "2 u^T v"),
    (VECTORS, r"(u \cdot v^T) u =", "(v^T u) u", "(u^T u) v"),
    (EARLIER, r"(y - w^T x)^2 =", "y^2 - 2 y w^T x + (w^T x)^2", "y^2 + (w^T x)^2"),
    (EARLIER, r"\frac{1}{z} (z + y z) =", "1 + y", "y"),
    ("", r"(Y_i - \mathbf{X}_i^T b) \mathbf{X}_i =", r"\mathbf{X}_i (Y_i - b^T \mathbf{X}_i)", r"\mathbf{X}_i Y_i"),
    (
        "",
        r"\mathbf{C}_0 + \mathbf{C}_1 (\mathbf{C}_0 + \mathbf{C}_1 \mathbf{y}) =",
        r"\mathbf{C}_0 + \mathbf{C}_1 \mathbf{C}_0 + \mathbf{C}_1^2 \mathbf{y}",
        r"\mathbf{C}_0 + \mathbf{C}_0 \mathbf{C}_1 + \mathbf{C}_1^2 \mathbf{y}",
    ),
]


@pytest.mark.parametrize(("setting", "claim", "true", "false"), RULES, ids=[rule[1] for rule in RULES])
def test_a_true_step_is_verified_and_its_near_miss_is_not(judged, setting, claim, true, false):
    earlier = len(judged(setting))
    assert judged(f"{setting}$${claim} {true}$$")[earlier:][-1].verdict in VERIFIED
    assert judged(f"{setting}$${claim} {false}$$")[earlier:][-1].verdict in NOT_PASSED


@pytest.mark.parametrize(
    "text",
    [
        r"$$1 - 2^{-12} = 0.\underbrace{999}_{3}755859375$$",
        r"$$\frac{1}{3} = 0.\overline{3}$$",
        r"$$0.75 = 3 \text{ out of } 4$$",
        r"$$2^10 = 1024$$",
        r"$$1.5 \times 4 = (1 + 0.5).4$$",
        VECTORS + r"$$u \cdot v^T = \sum_{i=1}^n u_i v_i$$",
    ],
)
def test_an_odd_spelling_is_not_accused(assert_not_accused, text):
    assert_not_accused(text)


@pytest.mark.parametrize(
    "claim",
    [
        r"A \mathbf{x} + \mathbf{b} = \mathbf{x} A + \mathbf{b}",
        r"(y - X w)^T (y - X w) = y y - 2 w X y + w X X w",
        r"(x - m)(x - m)^T + (y - c) = (x - m)^T (x - m) + (y - c)",
        r"(x - m)^T S^{-1} (x - m) = S^{-1} (x - m)^T (x - m)",
        r"\|A x + b\|^2 = \|x A + b\|^2",
        r"\mathbf{W} \mathbf{x}_i + \mathbf{b}_i = \mathbf{x}_i \mathbf{W} + \mathbf{b}_i",
        r"(X^T X)^{-1} X^T y + B w = X^T y (X^T X)^{-1} + w B",
    ],
)
def test_mending_kinds_does_not_hide_an_ill_shaped_step(verdicts, claim):
    assert verdicts(f"$${claim}$$") in NOT_PASSED
