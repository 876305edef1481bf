"""True steps in notation that has another sense than ours, each beside a false one that looks alike."""

import pytest

WORDY = "Tomatoes ripen slowly. Gardeners despair. Slugs rejoice. Nobody waters enough. Weeds prevail. "
A, B = r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", r"\begin{bmatrix} 1 & 2 \\ 0 & -2 \end{bmatrix}"
SQUARES = r"\begin{bmatrix} 1 & 4 \\ 9 & 16 \end{bmatrix}"
SPLIT = r"\frac{\partial \operatorname{tr}(A X D)}{\partial X} + \frac{\partial \operatorname{tr}(F X C^T)}{\partial X}"

PAIRS = {
    "labels of equations": (r"\[P = (1) + (2) = 0.125\]", r"\[P = 1 + 2 = 0.125\]"),
    "one significant digit": (r"\[f = \exp(10) = 20,000\]", r"\[f = \exp(10) = 40,000\]"),
    "a rough whole number": (r"\[f = 10^{3/10} = 2\]", r"\[f = 10^{3/10} = 5\]"),
    "per cent with no sign": (r"\[p = 3/4 = 75\]", r"\[p = 3/4 = 0.57\]"),
    "degrees": (r"\[h = 10 \sin(30) = 5\]", r"\[h = 10 \sin(\pi / 6) = 8\]"),
    "a congruence": (r"\[s = 7 + 8 \equiv 3\]", r"\[s = 7 + 8 = 3\]"),
    "a modulus in words": (r"\[s = 7 + 8 = 3\] modulo twelve.", r"\[s = 7 + 8 = 3\] in all."),
    "a row reduction": (rf"\[M = {A} = {B}\]", rf"\[M = 2 {A} = {B}\]"),
    "an entrywise square": (rf"\[M = {A}^2 = {SQUARES}\]", rf"\[M = {A} {A} = {SQUARES}\]"),
    "sizes": (r"\[s = (2 \times 3) \cdot (3 \times 2) = 2 \times 2\]", r"\[s = (2 \times 3) \cdot (3 \times 2) = 4\]"),
    "a differential": (
        r"\[d = \partial (X^{-1}) = -X^{-1} (\partial X) X^{-1}\]",
        r"\[d = \frac{\partial}{\partial x} (x^{-1} + x^3) = x^{-2} + 3 x^2\]",
    ),
    "a variance written D": (r"\[v = D(2 X) = 4 D X\]", r"\[v = D(2 X + Y) = 4 D X + D Y\]"),
    "an operator spelt in loose letters": (
        r"\[v = V\!A\!R[\frac{1}{N} x] = \frac{1}{N^2} V\!A\!R[x]\]",
        r"\[v = a[\frac{1}{N} x + y] = \frac{1}{N^2} a[x + N y]\]",
    ),
    "a formula in passing": (
        r"So $v = (a + b)^2 - b^2 = a^2 - 2 a b$ here.",
        r"\[v = (a + b)^2 - b^2 = a^2 - 2 a b\]",
    ),
    "a sum broken over two displays": (
        r"\[m = 0.5 + 1.5 = 1 + 0.25\] \[+ 0.5 + 0.25 = 2\]",
        r"$$m = 0.5 + 1.5 = 1.25$$",
    ),
    "arithmetic outside the dollars": (r"It is 2 * $(3 + 4) = 14$ in all.", r"It is $(3 + 4) = 14$ in all."),
    "an indicator of the support": (
        r"\[f = u e^{-u} (1 + u) = (u + u^2) e^{-u} I\{u > 0\}\]",
        r"\[f = u e^{-u} (1 + u) = (u - u^2) e^{-u}\]",
    ),
    "a projection": (
        r"\[M = X^T (I - D D^T) (I - D D^T) X = X^T (I - D D^T) X\]",
        r"\[M = X^T (I - D D^T) X = X^T X + X^T D D^T X\]",
    ),
    "labels that are 1 or -1": (r"\[v = \frac{1}{y} w + b = y w + b\]", r"\[v = \frac{1}{\tau} w + b = \tau w + b\]"),
    "a mean that is zero": (
        r"\[q = (t - m)^2 + m^2 + 3 t^4 = t^2 + 3 t^4\]",
        r"\[q = (t - m)^2 + m^2 + 3 t^4 = t^2 + 2 t m + 2 m^2 + 3 t^4\]",
    ),
    "arrows between equations": (
        r"\[F(x) = 0.5 \rightarrow x^3 + 2 x - x = 0.5\]",
        r"\[F(x) = x^3 + 2 x - x = x^3 - x\]",
    ),
    "a deviation for a variance": (
        r"Let $p(x) = \mathcal{N}(x; \mu, \sigma)$. \[s = \nabla_x \log p(x) = -\frac{x - \mu}{\sigma^2}\]",
        r"Let $p(x) = \mathcal{N}(x; \mu, \sigma^2)$. \[s = \nabla_x \log p(x) = \frac{x - \mu}{\sigma^2}\]",
    ),
}


@pytest.mark.parametrize(("loose", "false"), PAIRS.values(), ids=PAIRS)
def test_the_loose_step_is_unchecked_and_the_false_one_wrong(verdicts, loose, false):
    assert set(verdicts(WORDY + loose).split()) == {"unchecked"}
    assert verdicts(WORDY + false) == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        r"\[C = E[(S - K)^+] = E(S I) - K E(I)\]",
        r"\[m = (u \otimes u)(\mathbb{R} \times A) = (u \otimes u)(\mathbb{R} \times -A)\]",
        r"Let $D = B X C^T$ and $F = A X B$."
        rf"\[\frac{{\partial \operatorname{{tr}}(A X B X C^T)}}{{\partial X}} = {SPLIT}\]",
    ],
    ids=["a positive part of capitals", "a product of sets", "names that a derivative holds fixed"],
)
def test_other_loose_steps_are_unchecked(verdicts, text):
    assert verdicts(WORDY + text) == "unchecked"


@pytest.mark.parametrize(("between", "verdict"), [("", "wrong"), ("\n\n# Inverses\n\n", "unchecked")])
def test_a_matrix_of_another_section_may_now_be_square(verdicts, between, verdict):
    text = "# Products\n\n" + r"Let $A \in \mathbb{R}^{n \times d}$." + between + r" $$(A^{-1})^T = (A^T)^{-1}$$"
    assert verdicts(text) == verdict


def test_a_bound_is_not_the_odd_one_out(verdicts):
    text = r"\[s = \sum_{k=1}^n a_k^2 + 1 \le b + 2 c = \sum_{k=1}^n a_k^2 + 1\]"
    assert verdicts(WORDY + text) == "unchecked unchecked"


def test_a_sum_sign_as_a_denominator_is_no_fault_of_ours(judged):
    [step] = judged(r"$$a = b + 1 = \frac{N(s)} \sum_{t=0}^{n} r_t$$")
    assert step.verdict == "unchecked" and "bug" not in step.reason


def test_half_a_definition_proves_nothing(verdicts):
    assert verdicts(r"\[J = a^2 + b^2\] \[+ 2 a b\] Hence \[J - b^2 = a^2\]").split()[-1] == "unchecked"
