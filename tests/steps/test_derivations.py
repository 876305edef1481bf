"""Whole arguments, in which a step rests on the definitions, conditions and solutions before it."""

import pytest

import derive

DATA = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^d$. "
COST = DATA + r"$X$ has full column rank, and $J(w) = \frac12 \|y - Xw\|^2$. "
SOLVED = (
    COST
    + r"""
$$\nabla J(w) = X^T X w - X^T y = 0$$
$$\hat w = (X^T X)^{-1} X^T y$$
"""
)
NOISY = r"""The model is $y = X\beta + \varepsilon$ with $\varepsilon \sim N(0, \sigma^2 I)$.
$S(\beta) = \|y - X\beta\|^2$.
$$\nabla S(\beta) = -2 X^T y + 2 X^T X \beta = 0$$
$$\hat\beta = (X^T X)^{-1} X^T y$$
Then $$\hat\beta = (X^T X)^{-1} X^T (X\beta + \varepsilon) = \beta + (X^T X)^{-1} X^T \varepsilon$$
$$E[\hat\beta] = \beta$$
"""
LIKELIHOOD = r"""Let $x_1, \dots, x_n$ be real numbers. The log-likelihood is
$$\log L(\mu, \sigma^2) = -\frac n2 \log(2\pi\sigma^2) - \frac{1}{2\sigma^2} \sum_{i=1}^n (x_i - \mu)^2$$
$$\frac{\partial \log L}{\partial \mu} = \frac1{\sigma^2} \sum_i (x_i - \mu) = 0
  \implies \hat\mu = \frac1n \sum_i x_i = \bar x$$
$$\frac{\partial \log L}{\partial \sigma^2} = -\frac{n}{2\sigma^2} + \frac1{2\sigma^4} \sum_i (x_i - \mu)^2 = 0$$
"""
COVARIANCE = r"$x, \mu_1, \mu_2 \in \mathbb{R}^d$. $\Sigma \in \mathbb{R}^{d \times d}$ is positive definite. "

# Each argument has a gap, ???, with a true and a false way to fill it.
ARGUMENTS = {
    "normal equations": (COST + r"$$\nabla J(w) = X^T X w - X^T y = 0$$ $$w = ??? X^T y$$", "(X^T X)^{-1}", "X^T X"),
    "guess and verify": (
        COST + r"I claim that the minimiser is $\hat w = (X^T X)^{-1} X^T y$. The cost is convex, with "
        r"$$\nabla J(w) = X^T X w - X^T y$$ and $$\nabla J(\hat w) = X^T X (X^T X)^{-1} X^T y - X^T y = ???$$",
        "0",
        "2 X^T y",
    ),
    "completing the square": (
        COST + r"Let $\hat w = (X^T X)^{-1} X^T y$. $$J(w) - J(\hat w) = \frac12 w^T X^T X w - w^T X^T y "
        r"+ \frac12 \hat w^T X^T X \hat w = ??? \|X(w - \hat w)\|^2$$",
        r"\frac12",
        "2",
    ),
    "a condition for equality defines nothing": (
        SOLVED + r"$$J(w) - J(\hat w) = \frac12 \|X(w - \hat w)\|^2 = ??? (w - \hat w)^T X^T X (w - \hat w)$$ "
        r"with equality iff $w = \hat w$.",
        r"\frac12",
        "2",
    ),
    "a variable and its optimum in one step": (
        SOLVED + r"Let $r = y - X \hat w$. $$\|r + X(\hat w - w)\|^2 = \|r\|^2 ??? \|X(\hat w - w)\|^2$$",
        "+",
        "-",
    ),
    "the cost at the optimum": (
        SOLVED + r"Let $H = X (X^T X)^{-1} X^T$. Then $$J(\hat w) = \frac12 y^T (I ??? H) y$$",
        "-",
        "+",
    ),
    "a gradient after the model": (
        DATA + r"The model is $y = Xw + \varepsilon$. Let $J(w) = \frac12 \|y - Xw\|^2$. "
        r"$$\nabla J(w) = X^T X w ??? X^T y$$",
        "-",
        "+",
    ),
    "variance of the estimator": (
        NOISY + r"$$Var(\hat\beta) = (X^T X)^{-1} X^T Var(y) X (X^T X)^{-1} = \sigma^2 ???$$",
        "(X^T X)^{-1}",
        "X^T X",
    ),
    "maximum likelihood": (LIKELIHOOD + r"$$\hat\sigma^2 = ??? \sum_i (x_i - \hat\mu)^2$$", r"\frac1n", r"\frac2n"),
    "a derivative by the root of a variable": (
        LIKELIHOOD + r"$$\frac{\partial \log L}{\partial \sigma} = -\frac{n}{\sigma} + ??? \sum_i (x_i - \mu)^2$$",
        r"\frac1{\sigma^3}",
        r"\frac1{2\sigma^3}",
    ),
    "a supposed value": (COVARIANCE + r"Suppose $\Sigma = I$. $$x^T \Sigma^{-1} x = ??? \|x\|^2$$", "", "2"),
    "a supposed value within a definition": (
        COVARIANCE + r"$p(x \mid \omega_k) = \mathcal{N}(x \mid \mu_k, \Sigma)$. Suppose $\Sigma = I$. "
        r"$$\log\frac{P(\omega_1 \mid x)}{P(\omega_2 \mid x)} = -\frac12 \|x - \mu_1\|^2 ??? \frac12 \|x - \mu_2\|^2 "
        r"+ \log\frac{P(\omega_1)}{P(\omega_2)}$$",
        "+",
        "-",
    ),
    "a family of functions": (
        COVARIANCE + r"$g_k(x) = -\frac12 (x - \mu_k)^T \Sigma^{-1} (x - \mu_k) + \log P(\omega_k)$, and "
        r"$\pi_k = P(\omega_k)$. $$g_1(x) - g_2(x) = (\mu_1 ??? \mu_2)^T \Sigma^{-1} x "
        r"- \frac12 \mu_1^T \Sigma^{-1} \mu_1 + \frac12 \mu_2^T \Sigma^{-1} \mu_2 + \log\frac{\pi_1}{\pi_2}$$",
        "-",
        "+",
    ),
    "a family of names": (
        r"Write $\pi_k = P(\omega_k)$. $$\log\frac{P(\omega_1)}{P(\omega_2)} = \log\frac???$$",
        r"{\pi_1}{\pi_2}",
        r"{\pi_2}{\pi_1}",
    ),
    "a definition written backwards": (
        DATA + r"$W$ is $n \times n$ positive definite. There is an invertible $C$ with $C^T C = W$. "
        r"$$\alpha = (X^T C^T C X)^{-1} X^T C^T C y = (X^T W X)^{-1} X^T ??? y$$",
        "W",
        "W^{-1}",
    ),
    "QR": (
        r"Let $X = QR$ be the thin QR factorisation, with $Q^T Q = I$ and $R$ invertible. "
        r"Then $H = QR (R^T R)^{-1} R^T Q^T = ??? Q Q^T$.",
        "",
        "2",
    ),
    "SVD": (
        r"Let $X = U D V^T$ where $U^T U = V^T V = V V^T = I$ and $D$ is diagonal. "
        r"$$X^T X + \lambda I = V (??? + \lambda I) V^T$$",
        "D^2",
        "D",
    ),
    "identities of two sizes": (
        DATA + r"Let $\lambda > 0$. With few examples, it is cheaper to invert on the other side: "
        r"$$(X^T X + \lambda I)^{-1} X^T = X^T (X X^T ??? \lambda I)^{-1}$$",
        "+",
        "-",
    ),
    "a sigmoid named in words": (
        DATA + r"$\sigma$ is the logistic sigmoid, and $x \in \mathbb{R}^d$. $$J(w) = \log \sigma(w^T x)$$ "
        r"$$\nabla J(w) = (1 ??? \sigma(w^T x)) x$$",
        "-",
        "+",
    ),
    "the reciprocal of a vector": (
        DATA + r"$\sigma$ is the sigmoid. $$(-y) \odot \frac{1}{\sigma(Xw)} = ??? y \odot \frac{1}{\sigma(Xw)}$$",
        "-",
        "",
    ),
    "a square that is no matrix": (
        DATA + r"Along any $v \in \mathbb{R}^d$ the curvature is a square: $$v^T X^T X v = ??? \|Xv\|^2$$",
        "",
        "2",
    ),
    "entries with unusual indices": (
        r"Let $A \in \mathbb{R}^{n \times n}$. Then "
        r"$$A_{ij} A_{kl} A_{mp} A_{qr} A_{st} = ??? A_{qr} A_{ij} A_{kl} A_{mp}$$",
        "A_{st}",
        "A_{ts}",
    ),
    "the error in terms of the correlation": (
        r"Let $y, z \in \mathbb{R}^n$, with means $\bar y$ and $\bar z$. "
        r"Let $s_y = \sqrt{\frac1n \sum_i (y_i - \bar y)^2}$, $s_z = \sqrt{\frac1n \sum_i (z_i - \bar z)^2}$, "
        r"$r = \frac{\frac1n \sum_i (y_i - \bar y)(z_i - \bar z)}{s_y s_z}$ and "
        r"$\mathrm{MSE}(z) = \frac1n \|y - z\|^2$. Then "
        r"$$\mathrm{MSE}(z) = (\bar y - \bar z)^2 + (s_y - s_z)^2 + 2 s_y s_z (1 ??? r)$$",
        "-",
        "+",
    ),
    "the inverse of a sum": (
        r"Let $x_1, \dots, x_n, w, r \in \mathbb{R}^d$ and $c \in \mathbb{R}^n$. "
        r"$$(\sum_i c_i x_i x_i^T) w = r \iff w = ??? (\sum_i c_i x_i x_i^T)^{-1} r$$",
        "",
        "-",
    ),
    "the pooled covariance kept as a symbol": (
        COVARIANCE + r"Let $\delta = \mu_1 - \mu_2$ and $p, q \in \mathbb{R}$. $$(\Sigma + p q \delta \delta^T) "
        r"\Sigma^{-1} \delta = (1 ??? p q \delta^T \Sigma^{-1} \delta) \delta$$",
        "+",
        "-",
    ),
}
# Here a premise ties the symbols together, and a mistake may be left unchecked.
TIED = {
    "variance of the estimator",
    "a square that is no matrix",
    "a supposed value",
    "a supposed value within a definition",
    "SVD",
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_sound_argument_holds(verdicts, name):
    text, true, _ = ARGUMENTS[name]
    assert set(verdicts(text.replace("???", true)).split()) in ({"proved"}, {"proved", "tested"}, {"tested"})


@pytest.mark.parametrize("name", ARGUMENTS)
def test_planted_mistake_is_the_only_finding(verdicts, name):
    text, _, false = ARGUMENTS[name]
    findings = [each for each in verdicts(text.replace("???", false)).split() if each not in ("proved", "tested")]
    assert findings == ["wrong"] or (name in TIED and findings == ["unchecked"])


@pytest.mark.parametrize(
    ("text", "role"),
    [
        (DATA + "Let $r = y - Xw$.", "definition"),
        (DATA + r"$$J(w) := \|y - Xw\|^2$$", "definition"),
        (SOLVED + r"Define the fitted values by $$\hat y = X \hat w$$", "definition"),
        (COVARIANCE + r"$$w^T = (\mu_1 - \mu_2)^T \Sigma^{-1}$$", "definition"),
        (DATA + "Suppose that $X^T y = 0$.", "condition"),
        (COST + r"Set the gradient to zero: $$\nabla J(w) = 0$$", "condition"),
    ],
)
def test_definitions_and_conditions_are_given(text, role):
    step = derive.check(text).steps[-1]
    assert (step.verdict, step.role) == ("given", role)


def test_definition_may_follow_its_use(verdicts):
    assert verdicts(DATA + r"$$\|y - Xw\|^2 = r^T r$$ where $r = y - Xw$.") == "proved"
    assert verdicts(DATA + r"$$\|y - Xw\|^2 = r^T r$$ where $r = y + Xw$.") == "wrong"


def test_lost_hat_is_a_slip(judged):
    (step,) = judged(DATA + r"Let $\hat y = X w$. Then $$\hat y^T \hat y = y^T X w$$")
    assert step.verdict == "slip" and r"\hat" in step.reason


def test_step_names_the_steps_it_rests_on():
    steps = derive.check(SOLVED).steps
    assert "condition" in [steps[at].role for at in steps[-1].rests_on]


def test_equation_whose_only_solution_is_zero_is_not_accused(verdicts):
    text = DATA + r"$X$ has full column rank. $J(w) = \|Xw\|^2$. $$\nabla J(\hat w) = 0 \iff X^T X \hat w = 0$$"
    assert verdicts(text) in ("proved", "unchecked")


def test_penalty_without_the_bias_is_proved(verdicts):
    text = r"""Let $X \in \mathbb{R}^{n \times (d+1)}$, $y \in \mathbb{R}^n$, $a \in \mathbb{R}^{d+1}$, $\lambda > 0$.
Let $S = \begin{bmatrix} I_d & 0 \\ 0 & 0 \end{bmatrix}$ and $J(a) = \|y - Xa\|^2 + \lambda a^T S a$.
$$\nabla J(a) = 0 \iff (X^T X + \lambda S) a = X^T y$$"""
    assert verdicts(text) == "proved"


def test_size_in_digits_matches_a_written_matrix(verdicts):
    rows = r" \\ ".join(" & ".join(str(int(j >= i)) for j in range(40)) for i in range(40))
    assert verdicts(rf"Let $M = \begin{{bmatrix}} {rows} \end{{bmatrix}}$. $$M^{{-1}} M = I_{{40}}$$") == "proved"
