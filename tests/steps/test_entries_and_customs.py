"""Entries, ranges and customary ties: each true step is verified, and the false one beside it is not."""

import pytest

ARRAYS = r"Let $x, y \in \mathbb{R}^n$ and $A, B \in \mathbb{R}^{n \times n}$. "
SAMPLE = r"Let $X_1, \dots, X_n$ be i.i.d. with mean $\mu$ and variance $\sigma^2$. "
VERIFIED = ("proved", "tested")

PAIRS = {
    "a sum from 2": (ARRAYS, r"\sum_{j=2}^n x_j^2 = x^T x - {}", "x_1^2", "x_n^2"),
    "a sum from 2, undeclared": ("", r"{} \sum_{j=2}^n w_j x_j = w^T x", "w_1 x_1 +", ""),
    "a diagonal from 2": (ARRAYS, r"\sum_{i=2}^n A_{ii} = \operatorname{tr}(A) - {}", "A_{11}", "A_{nn}"),
    "numbered from 0": (ARRAYS, r"\sum_{j=0}^{n-1} x_j y_j = {}", "x^T y", r"\sum_{j=1}^n x_j y_j + 0 x^T y"),
    "an entry of the inverse": (ARRAYS, r"\sum_j A^{-1}_{ij} {} = \delta_{ik}", "A_{jk}", "A_{kj}"),
    "no reciprocal": (ARRAYS, r"{} A_{ii} = 1 + 0 A_{ii}", "(A_{ii})^{-1}", "A^{-1}_{ii}"),
    "an entry of the transpose": (ARRAYS, r"A^T_{ij} + 1 = {} + 1", "A_{ji}", "A_{ij}"),
    "a mean of all": ("", r"\sum_{{}}^n (x_i - \bar x) + a = a", "i=1", "i=2"),
    "an order statistic": (SAMPLE, r"E[X_{{}}] + 1 = \mu + 1", "1", "(1)"),
    "all but one": (SAMPLE, r"E[X_{{}}] + 1 = \mu + 1", "i", "-i"),
    "a far threshold": ("", r"\mathbb{1}\{3 b > 600\} = \mathbb{1}\{{}\}", "b > 200", "3 b > 700"),
    "an area": ("", r"P(a < X < b) = \int_{} f(x) dx", "a^b", "0^b"),
    "a tail": ("", r"P({} \ge a) = \int_a^\infty f_X(t) dt", "X", "Y"),
    "the rise of F": ("", r"F(b) {} F(a) = \int_a^b f(t) dt", "-", "+"),
    "features": ("", r"\sum_{j=1}^M w_j \phi_j(x) = w^T \phi({})", "x", "y"),
    "importance sampling": (
        "",
        r"\int g(x) p(x) dx = E_{x \sim q}[g(x) {}]",
        r"\frac{p(x)}{q(x)}",
        r"\frac{q(x)}{p(x)}",
    ),
    "a law of another letter": ("", r"E_h[\log f(w)] = \int {} \log f(w) dw", "h(w)", "f(w)"),
    "partial sums": ("", r"\sum_{i=1}^\infty a_i = \lim_{n \to \infty} \sum_{i={}}^n a_i", "1", "2"),
    "the usual moments": ("", r"E[{}^2] = \sigma^2 + \mu^2", "X", r"\bar X"),
    "moments of one law only": ("", r"E{}[X] + E[X] = 2 \mu", "", "_q"),
    "a mean that is another's": ("", r"{} \] \[ E[Y] + E[Y] = 2 \mu", "0", r"0 \] Let $X \sim N(\mu, 1)$. \[ 1"),
    "the least-squares estimate": ("", r"X \hat\beta = X (X^T X){} X^T y", "^{-1}", ""),
}


@pytest.mark.parametrize(("prose", "chain", "right", "wrong"), PAIRS.values(), ids=PAIRS)
def test_the_true_step_is_verified_and_the_false_one_is_not(judged, prose, chain, right, wrong):
    true, false = (judged(rf"{prose} Then \[Q = {chain.replace('{}', part)}\]")[-1] for part in (right, wrong))
    assert true.verdict in VERIFIED
    assert false.verdict in ("wrong", "unchecked")


def test_a_custom_is_listed_among_the_assumptions(judged):
    [step] = judged(r"\[Q = E[X^2] = \sigma^2 + \mu^2\]")
    assert any(r"\mathbb{E} (X) = \mu" in each for each in step.assumes)


def test_a_stated_parameter_is_not_defined_afresh_by_a_result(judged):
    [step] = judged(SAMPLE + r"Then \[Q = E[|X_1 - \mu|] = \sigma\]")
    assert step.verdict == "unchecked"


def test_a_named_factorisation_gives_its_factors_their_facts_though_the_matrix_is_known(judged):
    text = r"We have $z = X w$. Using the SVD, we can factor it: $$X = U D V^T$$ Then $$G = X^T X = V D^2 V^T$$"
    assert judged(text)[-1].verdict == "proved"


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        (r"\operatorname{tr}(X^T X (X^T X)^{-1}) = \operatorname{tr}(I)", "proved"),
        (r"\operatorname{tr}(I - X X^T) = \operatorname{tr}(I) - \operatorname{tr}(X X^T)", "proved"),
        (r"\operatorname{tr}(I - X^T X) = \operatorname{tr}(I) - \operatorname{tr}(X X^T)", "proved"),
        (r"\det(X^T X (X^T X)^{-1}) = \det(I)", "proved"),
        (r"\operatorname{tr}(I - X X^T) = \operatorname{tr}(I) + \operatorname{tr}(X X^T)", "wrong"),
        (r"\operatorname{tr}(X^T X (X^T X)^{-1}) = \operatorname{tr}(I_n)", "wrong"),
    ],
)
def test_an_identity_that_stands_alone_has_a_size_of_the_statement(verdicts, step, verdict):
    assert verdicts(rf"Let $X \in \mathbb{{R}}^{{n \times d}}$. Then \[t = {step}\]") == verdict
