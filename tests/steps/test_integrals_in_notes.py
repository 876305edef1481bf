"""Integrals, series, sums, dots, limits and optima as notes write them: each true step beside a near miss."""

import pytest

VERIFIED = ("proved", "tested")
NOT_PASSED = ("wrong", "unchecked")
POSITIVE = r"Let $a > 0$ and $b > 0$. "
MATRIX = r"Let $A \in \mathbb{R}^{n \times n}$ be positive definite and let $x, v \in \mathbb{R}^n$. "

# The setting, the claim up to its last side, a true last side and a false one.
STEPS = [
    # Kernels
    (POSITIVE, r"\int_0^\infty x^{-a-1} e^{-b/x} dx =", r"\Gamma(a) b^{-a}", r"\Gamma(a) b^{a}"),
    (POSITIVE, r"\int_0^\infty a x^{a-1} e^{-(x/b)^a} dx =", r"b^a", r"b"),
    (
        POSITIVE,
        r"\int_0^\infty (\sigma^2)^{-a-1} e^{-b/\sigma^2} d\sigma^2 =",
        r"\Gamma(a) b^{-a}",
        r"\Gamma(a) b^{-a} / 2",
    ),
    (POSITIVE, r"\int_{-\infty}^\infty e^{-|x|/b} dx =", "2 b", "b"),
    ("", r"\int_{-\infty}^\infty \sqrt{x^2} e^{-x^2} dx =", "1", "0"),
    ("", r"\int_0^c e^{-x^2} dx =", r"\frac{\sqrt{\pi}}{2} \operatorname{erf}(c)", r"\sqrt{\pi} \operatorname{erf}(c)"),
    ("", r"\int_c^\infty x e^{-x^2/2} dx =", r"e^{-c^2/2}", r"-e^{-c^2/2}"),
    (
        "",
        r"\int_{-\infty}^\infty \prod_{i=1}^n e^{-(y_i - \mu)^2} d\mu =",
        r"\sqrt{\pi / n} \exp(\frac{1}{n} (\sum_{i=1}^n y_i)^2 - \sum_{i=1}^n y_i^2)",
        r"\sqrt{\pi} \exp(\frac{1}{n} (\sum_{i=1}^n y_i)^2 - \sum_{i=1}^n y_i^2)",
    ),
    (
        MATRIX,
        r"\int \exp(-\frac{1}{2} x^T A x + v^T x) dx =",
        r"(2 \pi)^{n/2} \det(A)^{-1/2} \exp(\frac{1}{2} v^T A^{-1} v)",
        r"(2 \pi)^{n/2} \det(A)^{1/2} \exp(\frac{1}{2} v^T A^{-1} v)",
    ),
    (
        MATRIX,
        r"\int x x^T \exp(-\frac{1}{2} x^T A x) dx =",
        r"(2 \pi)^{n/2} \det(A)^{-1/2} A^{-1}",
        r"(2 \pi)^{n/2} \det(A)^{-1/2} A",
    ),
    # What an integral is over
    (POSITIVE, r"\int x^{a-1} e^{-b x} dx =", r"\Gamma(a) b^{-a}", r"\Gamma(a + 1) b^{-a}"),
    (
        POSITIVE,
        r"\int_\Theta \theta^a (1 - \theta)^b d\theta =",
        r"\frac{a! b!}{(a + b + 1)!}",
        r"\frac{a! b!}{(a + b)!}",
    ),
    ("", r"\int e^{-x^2} dx =", r"2 \int_0^\infty e^{-x^2} dx", r"\int_0^\infty e^{-x^2} dx"),
    ("Let $f(x) = 2 / x^3$. ", r"\int x f(x) dx =", r"\int_1^\infty 2 / x^2 dx", r"\int_1^\infty 2 / x^3 dx"),
    ("", r"\int (f(x) + c g(x)) =", r"\int f(x) + c \int g(x)", r"\int f(x) + \int g(x)"),
    ("", r"\int_{\mathcal{X}} 2 f(x) dx =", r"2 \int f(x) dx", r"2 \int_B f(x) dx"),
    ("", r"\int_{\mathbb{R}^+} e^{-x^2} dx =", r"\sqrt{\pi} / 2", r"\int_{\mathbb{R}} e^{-x^2} dx"),
    ("", r"\int g(x) \delta(x - c) dx =", "g(c)", "g(-c)"),
    ("", r"\int \int g(x) h(y) \delta(z - x - y) dx dy =", r"\int g(x) h(z - x) dx", r"\int g(x) h(z + x) dx"),
    (POSITIVE, r"\int_0^1 u^a (1 - u)^b =", r"\frac{a! b!}{(a + b + 1)!}", r"\frac{a! b!}{(a + b)!}"),
    ("", r"\int x e^{2 x} dx =", r"e^{2 x} (x / 2 - 1 / 4) + C", r"e^{2 x} (x / 2 + 1 / 4) + C"),
    # Laws of integrals
    ("", r"\int_a^b g(x) dx =", r"\int_a^c g(x) dx + \int_c^b g(x) dx", r"\int_a^c g(x) dx + \int_b^c g(x) dx"),
    ("", r"\int g(x) dx =", r"\int_{x > c} g(x) dx + \int_{x \le c} g(x) dx", r"\int_{x > c} g(x) dx"),
    ("", r"\int_B g(x) dx =", r"\int \mathbb{1}[x \in B] g(x) dx", r"\int \mathbb{1}[x \notin B] g(x) dx"),
    ("", r"\int_0^c g(x / 2) dx =", r"2 \int_0^{c/2} g(u) du", r"\int_0^{c/2} g(u) du"),
    (POSITIVE, r"\int x g(\frac{x - c}{b}) dx =", r"b \int (c + b u) g(u) du", r"\int (c + b u) g(u) du"),
    # Series
    ("", r"\sum_{k=1}^\infty k^3 \frac{c^k}{k!} =", r"e^c (c^3 + 3 c^2 + c)", r"e^c (c^3 + c)"),
    ("", r"\sum_{k=0}^\infty \frac{(-1)^k c^{2k+1}}{(2k+1)!} =", r"\sin c", r"\sinh c"),
    ("", r"\sum_{k=1}^\infty \frac{c^k}{k} =", r"-\log(1 - c)", r"\log(1 + c)"),
    ("", r"\sum_{k=0}^\infty \binom{a}{k} c^k =", r"(1 + c)^a", r"(1 - c)^a"),
    ("", r"\sum_{k=1}^\infty \frac{1}{k^2} =", r"\pi^2 / 6", r"\pi^2 / 8"),
    ("", r"\sum_{k=0}^\infty (-1/2)^k =", "2/3", r"2 \sum_{k=0}^\infty (-2)^k"),
    (MATRIX, r"\sum_{k=0}^\infty c^k A^k v =", r"(I - c A)^{-1} v", r"(I + c A)^{-1} v"),
    (
        "",
        r"\sum_{k=0}^\infty c^k r_{t+k} =",
        r"r_t + c \sum_{k=0}^\infty c^k r_{t+k+1}",
        r"r_t + \sum_{k=0}^\infty c^k r_{t+k+1}",
    ),
    # Dots
    (
        "",
        r"u_t + c u_{t-1} + c^2 u_{t-2} + \dots =",
        r"\sum_{j=0}^\infty c^j u_{t-j}",
        r"\sum_{j=1}^\infty c^j u_{t-j}",
    ),
    ("", r"1 - c + \frac{c^2}{2} - \frac{c^3}{6} + \dots =", r"e^{-c}", r"e^{c}"),
    ("", r"1 + c + c^2 + \dots =", r"\frac{1}{1 - c}", r"\frac{1}{1 + c}"),
    ("", r"c^n + \dots + c + 1 =", r"\sum_{k=0}^n c^k", r"\sum_{k=1}^n c^k"),
    ("", r"u_t + \dots + c^{n} u_{t-n} =", r"\sum_{k=0}^n c^k u_{t-k}", r"\sum_{k=0}^n c^k u_{t+k}"),
    ("", r"x_1 + \dots + x_j + \dots + x_n =", r"\sum_{i=1}^n x_i", r"x_j + \sum_{i=1}^n x_i"),
    ("", r"x_1 + \dots x_n + y_1 + \dots + y_n =", r"\sum_{i=1}^n (x_i + y_i)", r"\sum_{i=1}^n x_i y_i"),
    ("", r"(c^2 + \dots + c^2) / n =", r"c^2", r"n c^2"),
    (
        "",
        r"\det \begin{pmatrix} c_1 & & 0 \\ & \ddots & \\ 0 & & c_n \end{pmatrix} =",
        r"\prod_{i=1}^n c_i",
        r"\sum_{i=1}^n c_i",
    ),
    # What a sum is over
    (
        "",
        r"\sum_{j=1}^J \sum_{i=1}^{n_j} (x_{ij} - c_j) =",
        r"\sum_{j=1}^J \sum_{i=1}^{n_j} x_{ij} - \sum_{j=1}^J n_j c_j",
        r"\sum_{j=1}^J \sum_{i=1}^{n_j} x_{ij} - \sum_{j=1}^J c_j",
    ),
    ("", r"\sum_{k=1}^K \sum_{i: y_i = k} c_k =", r"\sum_{i} c_{y_i}", r"\sum_{k=1}^K c_k"),
    ("", r"\sum_{i: y_i = 1} x_i - \sum_{i: y_i = 0} x_i =", r"\sum_i (2 y_i - 1) x_i", r"\sum_i y_i x_i"),
    ("", r"\sum_{\{i \mid y_i = 1\}} 2 x_i =", r"2 \sum_{y_i = 1} x_i", r"2 \sum_i x_i"),
    ("", r"\sum_{y \in \{0, 1\}} c^y (1 - c)^{1 - y} y =", "c + 0", "1 - c"),
    ("", r"\sum_{i \in \{1, \dots, n\}} (x_i + 1) =", r"n + \sum_{i=1}^n x_i", r"1 + \sum_{i=1}^n x_i"),
    ("", r"\sum x (a + b y) =", r"a \sum x + b \sum x y", r"a \sum x + b \sum x \sum y"),
    ("", r"\sum_{(x, y) \in D} c (x - y) =", r"c \sum_{(x, y) \in D} (x - y)", r"c \sum_{(x, y) \in D} (y - x)"),
    ("", r"\sum_{k=1}^K \sum_{i \in C_k} x_i =", r"\sum_{i=1}^n x_i", r"K \sum_{i=1}^n x_i"),
    ("", r"\sum_{t=0}^T \sum_{k=t}^T c_k =", r"\sum_{k=0}^T (k + 1) c_k", r"\sum_{k=1}^T (k + 1) c_k"),
    ("", r"\sum_{t=2}^T \sum_{k=1}^t 1 =", r"T (T + 1) / 2 - 1", r"T (T + 1) / 2 - 2"),
    ("", r"\sum_{t=1}^T \sum_{k=1}^{t+1} 1 =", r"T (T + 3) / 2", r"T (T + 3) / 2 - 1"),
    ("", r"\sum_{t=0}^\infty \sum_{k=t}^\infty c_k =", r"\sum_{k=0}^\infty (k + 1) c_k", r"\sum_{k=0}^\infty k c_k"),
    # Limits
    ("", r"\lim_{x \to 0} \frac{e^x - 1 - x}{x^2} =", "1/2", "1"),
    ("", r"\lim_{h \to 0} \frac{(c + h)^2 - c^2}{h} =", "2 c", r"\lim_{h \to 0} \frac{(c + h)^2}{h}"),
    ("", r"\lim_{x \to 0} \frac{1 + x}{2 + x} =", "1/2", "1"),
    ("", r"\lim_{n \to \infty} (1 - c/n)^n =", r"e^{-c}", "1"),
    # Optima
    ("", r"\min_x (3 g(x) + c) =", r"c + 3 \min_x g(x)", r"c + 3 \max_x g(x)"),
    ("", r"\min_x \min_y g(x, y) =", r"\min_y \min_x g(x, y)", r"\min_y \max_x g(x, y)"),
    ("", r"\min_x (x^2 - 2 c x) =", "-c^2", r"\max_x (x^2 - 2 c x)"),
    (MATRIX, r"\min_x (x^T A x - 2 v^T x) =", r"-v^T A^{-1} v", r"-v^T A v"),
    ("", r"\arg\min_{(w, b)} (g(w, b) + c) =", r"\arg\min_{(w, b)} 2 g(w, b)", r"\arg\max_{(w, b)} g(w, b)"),
    ("", r"\arg\min_{w \in B} g(w) =", r"\arg\min_{w \in B} 2 g(w)", r"\arg\min_{w \in C} 2 g(w)"),
]


@pytest.mark.parametrize(("setting", "claim", "true", "false"), STEPS, ids=[step[1] for step in STEPS])
def test_step_is_verified_and_its_near_miss_is_not(verdicts, setting, claim, true, false):
    assert verdicts(f"{setting}$${claim} {true}$$") in VERIFIED
    assert verdicts(f"{setting}$${claim} {false}$$") in NOT_PASSED


@pytest.mark.parametrize(
    "claim",
    [
        r"\int_0^\infty x^{-3/2} e^{-x} dx = -2 \sqrt{\pi}",
        r"\int_{-\infty}^\infty e^{-x} dx = 0",
        r"\int_{-\infty}^1 x^{-2} dx = -1",
        r"\int_{x > 100} g(x) dx = \int_{x > 200} g(x) dx",
        r"\int_0^1 g(x) \delta(x - c) dx = g(c)",
        r"\int \mathcal{N}(x | W z, \Psi) \mathcal{N}(z | 0, \Sigma) dz = \mathcal{N}(x | 0, \Psi + W \Sigma W)",
        r"\sum_{k=0}^\infty (-1)^k = 1/2",
        r"1 + c + c^3 + c^4 + \dots = \frac{1}{1 - c}",
        r"x_n + x_{n-2} + \dots + x_1 = \sum_{i=1}^n x_i",
        r"\sum x y = x \sum y",
        r"\lim_{x \to 0} \frac{|x|}{x} = 1",
        r"\lim_{x \to 0} g(x) = g(0)",
        r"\min_{x > 1} x^2 = 0",
        r"\min_{x, y} (x^2 - y^2) = 0",
    ],
)
def test_formula_is_not_used_beyond_its_domain(verdicts, claim):
    assert verdicts(f"$${claim}$$") in NOT_PASSED
