"""Probability as notes write it. Each true step stands beside a near miss that must not pass."""

import pytest

BELL = r"\frac{1}{\sqrt{2 \pi \sigma^2}} \exp\left(-\frac{(%s)^2}{2 \sigma^2}\right)"
REGRESSION = r"Let $y_i \mid x_i \sim \mathcal{N}(b x_i, \sigma^2)$. "
NOISE = r"Let $y_i = a + b x_i + \epsilon_i$, where $\epsilon_i \sim N(0, \sigma^2)$. "
HIERARCHY = r"Let $x \sim N(\mu, \sigma^2)$ and $\mu \sim N(m, \sigma^2)$. "
CLASSES = r"Let $x \mid y = 0 \sim N(a, \sigma^2)$ and $x \mid y = 1 \sim N(b, \sigma^2)$. "
SAMPLE = r"Let $x_1, \dots, x_n$ be i.i.d. "
TEST = r"Suppose $P(D) = 0.2$, $P(T \mid D) = 0.9$ and $P(T^c \mid D^c) = 0.7$. "

# The setting, a step with a gap, what makes it true, and what makes it false.
STEPS = {
    "a law at another index": (REGRESSION, r"2 p(y_j \mid x_j, b) = 2 " + BELL % "y_j - b x_???", "j", "i"),
    "a law under a sum": (
        REGRESSION,
        r"\sum_{i=1}^n \log p(y_i \mid x_i; b) = \sum_{i=1}^n \log " + BELL % "y_i ??? b x_i",
        "-",
        "+",
    ),
    "additive noise": (NOISE, r"2 p(y_i \mid x_i, a, b) = 2 " + BELL % "y_i - a ??? b x_i", "-", "+"),
    "a posterior is not its prior": (HIERARCHY, r"2 p(\mu ???) = 2 " + BELL % r"\mu - m", "", r"\mid x"),
    "a marginal is not a conditional": (HIERARCHY, r"2 p(x ???) = 2 " + BELL % r"x - \mu", r"\mid \mu", ""),
    "the law of each class": (CLASSES, r"2 p(x \mid y = ???) = 2 " + BELL % "x - a", "0", "1"),
    "another value of the parameter": (
        r"Let $x \sim \text{Poisson}(\lambda)$. ",
        r"2 p(x \mid \hat\lambda) = 2 \frac{e^{-???} ???^x}{x!}",
        r"\hat\lambda",
        r"\lambda",
    ),
    "two letters are two densities": (
        r"Let $x \sim N(0, 1)$. ",
        r"\sqrt{2\pi} p(x) = ???",
        "e^{-x^2/2}",
        r"\sqrt{2\pi} f(x)",
    ),
    "a rate": (r"Let $X \sim \text{Exp}(\lambda)$. ", r"2 f_X(t) = 2 \lambda e^{-???}", r"\lambda t", r"t / \lambda"),
    "a scale": (
        r"Let $X \sim \text{Gamma}(a, b)$. ",
        r"\Gamma(a) f(x) = b^{???} x^{a - 1} e^{-x / b}",
        "-a",
        "a",
    ),
    "the support of an integral": (
        r"Let $X \sim \text{Exp}(\lambda)$. ",
        r"\int_{-\infty}^\infty g(x) f_X(x) dx = \int_{???}^\infty g(x) \lambda e^{-\lambda x} dx",
        "0",
        r"-\infty",
    ),
    "limits beyond the support": (r"Let $X \sim U(0, 1)$. ", r"\int_0^2 f_X(x) dx = ???", "1", "2"),
    "the support of a sum": (
        r"Let $X \sim Bin(n, p)$. ",
        r"\sum_k k^2 P(X = k) = \sum_{k=???}^n k^2 \binom{n}{k} p^k (1 - p)^{n - k}",
        "0",
        "2",
    ),
    "a density integrates to one": ("", r"\int c \, \mathcal{N}(x \mid m, ???) dx = c", "v", "x"),
    "commas in a normal density": ("", r"2 N(x, m, \sigma^2) = 2 " + BELL % "x ??? m", "-", "+"),
    "the dimension of a normal density": (
        "",
        r"2 \mathcal{N}(y; \mu, \Sigma) = 2 (2\pi)^{-???} |\Sigma|^{-1/2} "
        r"\exp(-\frac12 (y - \mu)^T \Sigma^{-1} (y - \mu))",
        "n/2",
        "n",
    ),
    "the symmetry of Phi": ("", r"1 - \Phi(-a) = ???", r"\Phi(a)", r"-\Phi(a)"),
    "the slope of Phi": ("", r"\frac{d}{da} \Phi(2a) = ??? \phi(2a)", "2", ""),
    "a standard normal": ("", r"2 P(a < Z < b) = 2 \Phi(b) ??? 2 \Phi(a)", "-", "+"),
    "a normal tail": (
        r"Let $X \sim N(\mu, \sigma^2)$. ",
        r"1 - P(X > c) = \Phi(\frac{c - \mu}{???})",
        r"\sigma",
        r"\sigma^2",
    ),
    "the beta function": ("", r"\frac{B(a + 1, b)}{B(a, b)} = \frac{???}{a + b}", "a", "b"),
    "a distribution function": ("", r"2 P(a < X ??? b) = 2 F_X(b) - 2 F_X(a)", r"\le", "<"),
    "an interval turned round": ("", r"2 P(-c < X - m < c) = 2 P(X - c < m < X ??? c)", "+", "+ 2"),
    "three ordered variables": ("", r"1 + P(X < Y < ???) = P(X < Y) + P(Y < ???)", "X + 1", "Z"),
    "a difference of events": ("", r"P(A \setminus B) + P(A \cap B) = ???", "P(A)", "P(B)"),
    "events side by side": ("", r"1 - P(\bar{A} \bar{B}) = P(A) + P(??? B)", r"\bar{A}", "A"),
    "total probability": ("", r"2 P(B) = 2 P(B \mid A) P(A) + 2 P(B \mid A^c) P(???)", r"\neg A", "A"),
    "events in words": ("", r"2 P(A \text{ or } B) = 2 P(A) + 2 P(B) ??? 2 P(A \text{ and } B)", "-", "+"),
    "stated values": (
        TEST,
        r"P(T \mid D) P(D) + P(T \mid \neg D) P(\neg D) = 0.9 \cdot 0.2 + ??? \cdot 0.8",
        "0.3",
        "0.7",
    ),
    "independent bounds": (
        "Let $X$ and $Y$ be independent. ",
        r"2 P(X \le a, ??? \le b) = 2 P(X \le a) P(??? \le b)",
        "Y",
        "W",
    ),
    "conditional independence": (r"Suppose $X \perp Y \mid Z$. ", r"2 p(x \mid y, z) = 2 p(x \mid ???)", "z", "y"),
    "densities that name their variables": ("", r"2 f_{X,Y}(x, y) = 2 f_{X|Y}(x \mid y) ???", "f_Y(y)", "f_X(x)"),
    "a prior with the likelihood's letter": ("", r"f(x \mid t) f(t) = f(t \mid x) f(???)", "x", "t"),
    "a sum by cases": (
        "",
        r"\sum_s p(r \mid s) p(s) = p(r \mid s = 0) p(s = 0) + p(r \mid s = 1) p(s = ???)",
        "1",
        "0",
    ),
    "runs": ("", r"2 p(x_{1:t}) = 2 p(x_t \mid x_{1:t-1}) p(x_{1:???})", "t-1", "t-2"),
    "runs with dots": (
        "",
        r"2 p(x_1, x_2, \dots, x_n) = 2 p(x_1) p(x_???, \dots, x_n \mid x_1)",
        "2",
        "3",
    ),
    "the chain rule": (
        "",
        r"2 p(x_1, \dots, x_n) = 2 \prod_{i=1}^n p(x_i \mid ???)",
        r"x_1, \dots, x_{i-1}",
        "x_{i-1}",
    ),
    "an independent sample": (
        SAMPLE,
        r"2 \log p(???_1, \dots, ???_n \mid \theta) = 2 \sum_{i=1}^n \log p(???_i \mid \theta)",
        "x",
        "z",
    ),
    "independence ends under a condition": (
        SAMPLE,
        r"2 p(x_{1:n} \mid ???) = 2 \prod_{i=1}^n p(x_i \mid ???)",
        r"\theta",
        "s",
    ),
    "parameters listed in part": ("", r"2 p(x, y; \mu, \phi) = 2 p(x \mid y; \mu) p(y; ???)", r"\phi", r"\hat\phi"),
    "parameters that tell densities apart": ("", r"2 p_\theta(x, z) = 2 p_\theta(x \mid z) ???", "p(z)", r"p_\phi(z)"),
    "the chain rule of entropy": ("", r"H(X, Y) - H(X) = H(???)", r"Y \mid X", r"X \mid Y"),
    "mutual information": (
        "",
        r"\sum_x \sum_y p(x, y) \log \frac{p(x, y)}{p(x) p(y)} = H(X) - H(???)",
        r"X \mid Y",
        r"Y \mid X",
    ),
    "cross-entropy": ("", r"H(p, q) - H(p) = D_{KL}(???)", r"p \| q", r"q \| p"),
    "the entropy of a density": ("", r"-\mathbb{E}_{q(z)}[\log q(z)] = H(???(z))", "q", "p"),
    "a sum over some of the values": ("", r"\sum_{k=0}^{???} P(X = k) = 1", r"\infty", "3"),
    "an integral up to a point": ("", r"\int_{-\infty}^{???} p(x) dx = 1", r"\infty", "a"),
    "a sum over less than the support": (
        r"Let $X \sim \text{Poisson}(m)$. ",
        r"\sum_{k=???}^\infty P(X = k) = 1",
        "0",
        "1",
    ),
    "a sum over an event": ("", r"\sum_{x \in ???} p(x) = 1", r"\mathcal{X}", "A"),
    "two classes": (
        "There are two classes. ",
        r"2 p(x) = 2 p(x \mid C_1) p(C_1) + 2 p(x \mid C_???) p(C_???)",
        "2",
        "3",
    ),
    "a sum over classes": ("", r"2 p(x) = 2 \sum_k p(x \mid ???_k) p(???_k)", "C", "y"),
    "a sum over listed values": ("", r"2 p(x) = 2 \sum_k p(x \mid Z = z_k) p(Z = z_???)", "k", "1"),
    "a prior with its own letter": (
        "",
        r"\pi(\theta \mid y) \int f(y \mid \theta) \pi(\theta) d\theta = f(y \mid \theta) ???",
        r"\pi(\theta)",
        r"\pi(\theta \mid y)",
    ),
    "an exponential tail": (r"Let $X \sim \text{Exp}(\lambda)$. ", r"1 - P(X ??? t) = e^{-\lambda t}", r"\le", ">"),
    "two tails": ("", r"1 - P(|Z| > a) = ??? \Phi(a) - 1", "2", ""),
    "a normal convolution": ("", r"\int N(y \mid z, a) N(z \mid m, b) dz = N(y \mid m, a ??? b)", "+", ""),
    "the density of a whole sample": (
        r"Let $X_1, \dots, X_n \overset{iid}{\sim} N(\mu, 1)$. ",
        r"(2\pi)^{???} p(x \mid \mu) = \exp(-\frac12 \sum_{i=1}^n (x_i - \mu)^2)",
        "n/2",
        "1/2",
    ),
    "a joint density lists its factors' parameters": (
        "",
        r"2 p(x \mid y, \mu, \sigma) p(y \mid \mu) = 2 p(x, y \mid ???)",
        r"\mu, \sigma",
        r"\sigma",
    ),
    "angle brackets": ("", r"\langle 2 x + 1 \rangle_{p(x)} = 2 \langle x \rangle_{p(x)} + ???", "1", "2"),
}


@pytest.mark.parametrize(("setting", "step", "true", "false"), STEPS.values(), ids=STEPS)
def test_step_is_verified_and_its_near_miss_is_not(verdicts, setting, step, true, false):
    assert verdicts(f"{setting}Then $${step.replace('???', true)}$$") in ("proved", "tested")
    assert verdicts(f"{setting}Then $${step.replace('???', false)}$$") in ("unchecked", "wrong", "slip")
