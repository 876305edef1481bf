"""Moments as notes write them. Each true step stands beside a near miss."""

import pytest

import derive

VERIFIED = ("proved", "tested")
NOT_PASSED = ("wrong", "unchecked")
SAMPLE = r"Let $X_1, \dots, X_n$ be "
SUM = r"\mathrm{Var}(\sum_{i=1}^n X_i) + 1"
NOISE = r"\mathrm{Var}(\sum_{i=1}^n a_i \epsilon_i) + 1"
PAIR = r"\mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y)"
SWAP = r"x^T A y = y^T A x"

# The setting, the left side, a true right side and a false one.
RULES = [
    ("", r"\mathrm{SD}(3X + b)", r"3 \mathrm{SD}(X)", r"9 \mathrm{SD}(X)"),
    ("", r"Corr(2X, Y) + 1", r"Corr(X, Y) + 1", r"2 Corr(X, Y) + 1"),
    (
        "",
        r"E[(\hat\theta - \theta)^2]",
        r"\text{Bias}^2(\hat\theta) + \mathrm{Var}(\hat\theta)",
        r"\text{Bias}(\hat\theta) + \mathrm{Var}(\hat\theta)",
    ),
    ("", r"\mathrm{Cov}(X, Y)", r"E[XY] - \mu_X \mu_Y", r"E[XY] + \mu_X \mu_Y"),
    ("", r"\mathrm{Var}(X - Y)", r"\sigma_X^2 + \sigma_Y^2 - 2 \sigma_{XY}", r"\sigma_X^2 + \sigma_Y^2"),
    ("", r"E(X - a)^2", r"E[X^2] - 2 a E[X] + a^2", r"E[X^2] - a E[X] + a^2"),
    ("", r"E[(X - a)^2]", r"E[(a - X)^2]", r"E[X - a]^2"),
    ("", r"\mathbb{V}_p[2X]", r"4 \mathbb{V}_p[X]", r"2 \mathbb{V}_p[X]"),
    ("Write $V(X)$ for the variance.", "V(2X + 1)", "4 V(X)", "2 V(X)"),
    (
        "",
        r"2 \mathrm{Var}(x)",
        r"\frac{2}{n} \sum_{i=1}^n (x_i - \bar{x})^2",
        r"\frac{2}{n} \sum_{i=1}^n (x_i + \bar{x})^2",
    ),
    ("", r"E_X[E_{Y|X}[Y]]", "E[Y]", r"E_{Y|X}[Y]"),
    ("", r"E_D[(g^{D}(x) + 1)^2]", r"E_D[g^{D}(x)^2] + 2 E_D[g^{D}(x)] + 1", r"(g^{D}(x) + 1)^2"),
    ("", r"\sum_x x P(X = x) \sum_y y P(Y = y)", "E[X] E[Y]", "E[XY]"),
    ("", r"\sum_x (x - E[X])^2 P(X = x)", r"\mathrm{Var}(X)", "E[X^2]"),
    ("", r"\mathrm{Cov}(Gu + \epsilon, u)", r"\mathrm{Cov}(Gu, u) + \mathrm{Cov}(\epsilon, u)", r"\mathrm{Cov}(Gu, u)"),
    (SAMPLE + r"i.i.d. with standard deviation $s$.", SUM, "n s^2 + 1", "n s + 1"),
    (SAMPLE + r"$n$ independent draws from $N(m, v)$.", SUM, "n v + 1", "n m + 1"),
    (SAMPLE + r"i.i.d. Bernoulli($p$).", SUM, "n p (1 - p) + 1", "n p + 1"),
    (SAMPLE + r"a random sample of size $n$ from a population with variance $v$.", SUM, "n v + 1", "n^2 v + 1"),
    (SAMPLE + "i.i.d. variables.", SUM, r"n \mathrm{Var}(X) + 1", r"n^2 \mathrm{Var}(X) + 1"),
    (
        SAMPLE + "i.i.d. variables.",
        r"\mathrm{Var}(\sum_{i=1}^n f(X_i)) + 1",
        r"n \mathrm{Var}(f(X)) + 1",
        r"n^2 \mathrm{Var}(f(X)) + 1",
    ),
    (
        SAMPLE + "i.i.d. variables.",
        r"\mathrm{Var}(\sum_{i=1}^n X_i^2) + 1",
        r"n E[X_1^4] - n E[X_1^2]^2 + 1",
        r"n E[X_1^4] - n E[X_1]^4 + 1",
    ),
    (r"We estimate the population mean $\mu$.", r"2 \sum_{i=1}^n E[X_i]", r"2 n \mu", r"2 \mu"),
    (r"Let $m$ be the mean of $X$ and $v$ the variance of $X$.", "E[X^2] + 1", "v + m^2 + 1", "v + 1"),
    (r"The $\epsilon_i$ are independent, with constant variance $v$.", NOISE, r"v \sum_{i=1}^n a_i^2 + 1", "1"),
    (r"Let $\epsilon \sim (0, v I)$.", NOISE, r"v \sum_{i=1}^n a_i^2 + 1", r"v \sum_{i=1}^n a_i + 1"),
    (
        r"Assume $\mathrm{Var}(\epsilon_i) = s^2$. Assume $\mathrm{Cov}(\epsilon_i, \epsilon_j) = 0$ for $i \ne j$.",
        NOISE,
        r"s^2 \sum_{i=1}^n a_i^2 + 1",
        r"s^2 (\sum_{i=1}^n a_i)^2 + 1",
    ),
    (r"The $\epsilon_i$ are i.i.d. $N(0, v)$.", r"c^T E[\epsilon \epsilon^T] c", "v c^T c", "v^2 c^T c"),
    (r"Let $u_t$ be white noise with variance $v$.", r"E[(u_t + b u_{t-1})^2]", "(1 + b^2) v", "(1 + b)^2 v"),
    ("Assume $E[xu] = 0$.", "E[x (bx + u)]", "b E[x^2]", "b E[x]^2"),
    ("Let $X$ and $Y$ be independent.", "E[X^2 Y^2] + 1", "E[X^2] E[Y^2] + 1", "E[X]^2 E[Y]^2 + 1"),
    ("Let $X$ and $Y$ be independent.", r"E[XY \mid Y] + 1", "Y E[X] + 1", "E[X] E[Y] + 1"),
]

# A step, words under which it holds, and like words under which it does not.
WORDINGS = [
    (PAIR, "By independence,", "Independence is violated, so"),
    (PAIR, "The two terms are independent. Hence", "The two terms are not independent. Hence"),
    (PAIR, "By independence,", "Let $Y = 2X$. By independence,"),
    (PAIR, "Let $X$ and $Y$ be independent of each other.", "Let $X$ and $Y$ be independent given $Z$."),
    (PAIR, r"Assume $\mathrm{Cov}(X, Y) = 0$.", "Assume $E[XY] = 0$."),
    (PAIR, "Let $X$ and $Y$ be uncorrelated.", r"By independence, $$E[X + Y] = E[X] + E[Y].$$ Elsewhere,"),
    ("E[e^X Y] + 1 = E[e^X] E[Y] + 1", "Let $X$ and $Y$ be independent.", "Let $X$ and $Y$ be uncorrelated."),
    (
        SUM + r" = \sum_{i=1}^n \mathrm{Var}(X_i) + 1",
        "As the draws are independent,",
        SAMPLE + "identically distributed.",
    ),
    ("V(2X) = 4 V(X)", "The variance is $V(X)$.", "The value function $V(X)$ has a high variance."),
    (
        r"E[\sum_{i=1}^n a_i x_i] = \sum_{i=1}^n a_i E[x_i]",
        "Take constants $a_i$ and random variables $x_i$.",
        "Take random variables $a_i$ and $x_i$.",
    ),
    (SWAP, "Take a symmetric matrix $A$ and matrix $B$.", "Take a matrix $A$ and symmetric matrix $B$."),
    (SWAP, "$A$ is by construction a valid correlation matrix.", "$A$ is a cross-correlation matrix."),
    (SWAP, "Take $A$, which is symmetric.", "Take $A$, which is not symmetric."),
    (SWAP, r"Let $z \sim \mathcal{N}(0, \sigma^2 A)$.", r"Let $z \sim \mathcal{N}(A m, \sigma^2 I)$."),
    (
        r"Q D Q^T Q D Q^T = Q D^2 Q^T",
        "The symmetric matrix decomposes as $H = Q D Q^T$.",
        "The symmetric matrix is $H = Q D Q^T$.",
    ),
]


def verdict_of(setting, step):
    return derive.check(f"{setting} $${step}$$").steps[-1].verdict


@pytest.mark.parametrize(("setting", "left", "true", "false"), RULES)
def test_a_rule_verifies_a_true_step_and_not_its_near_miss(setting, left, true, false):
    assert verdict_of(setting, f"{left} = {true}") in VERIFIED
    assert verdict_of(setting, f"{left} = {false}") in NOT_PASSED


@pytest.mark.parametrize(("step", "granting", "withholding"), WORDINGS)
def test_words_count_only_for_what_they_assert(step, granting, withholding):
    assert verdict_of(granting, step) in VERIFIED
    # An equation of moments that is not verified may be taken as a statement of them.
    assert verdict_of(withholding, step) in (*NOT_PASSED, "given")


def test_a_shorthand_is_cited_as_a_custom():
    step = derive.check(r"$$\mathrm{Cov}(X, Y) = E[XY] - \mu_X \mu_Y$$").steps[-1]
    assert any("by custom" in each and r"\mu_X" in each for each in step.assumes)


def test_a_definition_comes_before_a_custom():
    setting = r"Define $\mu_X = 2 E[X]$."
    assert verdict_of(setting, r"E[X + 1] = \mu_X + 1") in NOT_PASSED


def test_an_energy_is_no_expectation():
    assert verdict_of("", r"\log e^{-E(v, h)} = -E(v, h)") in VERIFIED


def test_the_moment_of_a_sum_in_running_text_is_a_claim_and_not_a_given():
    text = r"Take random variables $a_i$ and $x_i$. $E[\sum_{i=1}^n a_i x_i] = \sum_{i=1}^n a_i E[x_i]$"
    assert derive.check(text).steps[-1].verdict == "unchecked"
