"""True steps in notation that has another sense than ours, each beside a false one that looks alike."""

import pytest

FEW_WORDS = "Tomatoes ripen slowly. Gardeners despair. Slugs rejoice. "
WORDY = FEW_WORDS + "Nobody waters enough. Weeds prevail. "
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
    "a formula in passing": (
        r"So $v = (a + b)^2 - b^2 = a^2 - 2 a b$ here.",
        r"\[v = (a + b)^2 - b^2 = a^2 - 2 a b\]",
    ),
    "a sum broken over two displays": (
        r"\[m = 0.5 + 1.5 = 1 + 0.25\] \[+ 0.5 + 0.25 = 2\]",
        r"$$m = 0.5 + 1.5 = 1.25$$",
    ),
    "arithmetic outside the dollars": (
        r"It is $s = 0.3 + 0.4 = 1.4$ / 2 in all.",
        r"It is $s = 0.3 + 0.4 = 1.4$ in all.",
    ),
    "an indicator of the support": (
        r"\[f = u e^{-u} (1 + u) = (u + u^2) e^{-u} I\{u > 0\}\]",
        r"\[f = u e^{-u} (1 + u) = (u - u^2) e^{-u}\]",
    ),
    "a projection": (
        r"\[M = X^T (I - D D^T) (I - D D^T) X = X^T (I - D D^T) X\]",
        r"\[M = X^T (I - D D^T) X = X^T X + X^T D D^T X\]",
    ),
    "a mean that is zero": (
        r"\[q = (t - m)^2 + m^2 + 3 t^4 = t^2 + 3 t^4\]",
        r"\[q = (t - m)^2 + m^2 + 3 t^4 = t^2 + 2 t m + 2 m^2 + 3 t^4\]",
    ),
    "bits, roughly": (
        r"\[H = -0.4 \log 0.4 - 0.6 \log 0.6 = 0.961\]",
        r"\[H = 0.4 \times 0.4 + 0.6 \times 0.6 = 0.961\]",
    ),
    "arrows between equations": (
        r"\[F(x) = 0.5 \rightarrow x^3 + 2 x - x = 0.5\]",
        r"\[F(x) = x^3 + 2 x - x = x^3 - x\]",
    ),
}
# These are too short to be accused in a wordy text, whatever their notation.
SHORT_PAIRS = {
    "a sum written as a letter": (
        r"Let $C = \Sigma_j y_j \log p_j^2$. \[\frac{\partial C}{\partial p_j} = \frac{2 y_j}{p_j^2}\]",
        r"Let $C = a_j y_j \log p_j^2$. \[\frac{\partial C}{\partial p_j} = \frac{2 a_j y_j}{p_j^2}\]",
    ),
    "a variance written D": (r"\[v = D(2 X) = 4 D X\]", r"\[v = D(2 X + Y) = 4 D X + D Y\]"),
    "an operator spelt in loose letters": (
        r"\[v = V\!A\!R[\frac{1}{N} x] = \frac{1}{N^2} V\!A\!R[x]\]",
        r"\[v = a[\frac{1}{N} x + y] = \frac{1}{N^2} a[x + N y]\]",
    ),
    "labels that are 1 or -1": (r"\[v = \frac{1}{y} w + b = y w + b\]", r"\[v = \frac{1}{\tau} w + b = \tau w + b\]"),
    "a deviation for a variance": (
        r"Let $p(x) = \mathcal{N}(x; \mu, \sigma)$. \[s = \nabla_x \log p(x) = -\frac{x - \mu}{\sigma^2}\]",
        r"Let $p(x) = \mathcal{N}(x; \mu, \sigma^2)$. \[s = \nabla_x \log p(x) = \frac{x - \mu}{\sigma^2}\]",
    ),
}


@pytest.mark.parametrize(("loose", "false"), SHORT_PAIRS.values(), ids=SHORT_PAIRS)
def test_after_a_few_words_the_loose_step_is_unchecked_and_the_false_one_wrong(verdicts, loose, false):
    assert set(verdicts(FEW_WORDS + loose).split()) == {"unchecked"}
    assert verdicts(FEW_WORDS + false) == "wrong"


@pytest.mark.parametrize(
    "step",
    [
        r"\sum_{k=1}^n \frac{\partial}{\partial x_k} b_k x_k = b_k",
        r"\frac{1}{n} (x - y) = \frac{1}{n} \sum_{i=1}^n (x - y)",
        r"\mu_{x + t}^{13} = \mu_{x + t}",
        r"\sum_i x_i^2 = \sum_i (x_i \delta_{ij})^2",
        r"(-b) = (-b) - (-b)",
        r"\mathbb{D}_{\xi_k}[\frac{1}{n} x + y] = \frac{1}{n^2} \mathbb{D}_{\xi_k}[x + n y]",
        r"P^{(n - 1 + 1)} = P^{(n - 1)} P^{(1)} = P^{(n)}",
    ],
    ids=["a reused index", "data without their index", "a label", "a special case", "a zero", "a variance", "a model"],
)
def test_a_short_step_is_not_accused_in_a_wordy_text(verdicts, step):
    assert set(verdicts(WORDY + rf"\[Q = {step}\]").split()) == {"unchecked"}


def test_a_short_step_that_one_edit_mends_still_gets_the_hint(judged):
    [step] = judged(WORDY + r"\[Q = \tau (1 - \tau) = \tau - \tau^3\]")
    assert step.verdict == "unchecked" and "edit" in step.hint


def test_a_value_in_brackets_does_not_go_on_with_the_chain_before_it(verdicts):
    assert verdicts(r"\[I = \frac{1}{a}\] The variance is well defined ($= \frac{1}{a^3}$).") == ""


@pytest.mark.parametrize(("between", "verdict"), [("", "wrong"), ("Take $p$. Take $q$. Take $r$. ", "unchecked")])
def test_amid_words_a_derivative_is_accused_only_by_a_definition_at_hand(verdicts, between, verdict):
    text = WORDY + rf"Let $f = e^{{a x^2}}$. {between}\[\frac{{df}}{{dx}} = -2 a x e^{{a x^2}}\]"
    assert verdicts(text) == verdict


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


SILENT_CHANGES = {
    "a constant takes a factor": (r"K e^{-x} (1 + x) \cdot 2 = K e^{-x} + K x e^{-x}", ("K", r"\mu")),
    "a rate takes a factor": (r"w - \eta \cdot 2 X^T (X w - y) = w - \eta X^T (X w - y)", (r"\eta", r"\tau")),
    "a noise takes a sign": (r"a + b - (c + \epsilon) = a + b - c + \epsilon", (r"\epsilon", "m")),
    "a noise in words": (r"a + b - (c + \text{error}) = a + b - c + \text{error}", (r"\text{error}", "m")),
    "a multiplier takes a sign": (
        r"x^2 - \lambda (x - m) = x^2 + \lambda x - \lambda m",
        (r"\lambda x - \lambda m", r"\lambda x + \lambda m"),
    ),
    "symmetric weights": (
        r"\sum_j A_{kj} x_j + b_k c_k^2 = \sum_j A_{jk} x_j + b_k c_k^2",
        ("A_{jk}", "A_{kk}"),
    ),
    "an even function": (r"B(t - s) + B(s - t) + 3 = 2 B(t - s) + 3", ("B", "a")),
    "a cross product": (r"u \times r + v \times u = u \times (r - v)", (r"\times", r"\cdot")),
    "a symmetric law": (r"E[(a + b)^2] = E[a^2 - 2 a b + b^2]", ("- 2 a b + b^2", "+ 2 a b - b^2")),
    "orthogonal parts": (r"(y - X b)^T (y - X b) = y^T y - b^T X^T X b", ("y^T y -", "y^T y - 2 y^T X b -")),
    "a remark beside the row": (
        r"(a - b)^2 + m \\ &= (a + b)^2 + m && \text{since } a b = 0",
        (r"&& \text{since } a b = 0", ""),
    ),
}


@pytest.mark.parametrize(("row", "change"), SILENT_CHANGES.values(), ids=SILENT_CHANGES)
def test_a_change_that_authors_make_in_silence_is_not_accused_but_its_like_is(
    assert_not_accused, verdicts, row, change
):
    text = WORDY + rf"\begin{{align*}} Q &= {row} \end{{align*}}"
    assert_not_accused(text)
    assert verdicts(text)
    assert verdicts(text.replace(*change)).split()[-1] == "wrong"


def test_amid_words_a_lone_calculation_gets_a_lead_and_one_in_a_chain_a_verdict(judged):
    [alone] = judged(WORDY + r"\[0.3 \times 0.5 = 0.25\]")
    assert alone.verdict == "unchecked" and "0.15" in alone.hint
    [chained] = judged(WORDY + r"\[p = 0.3 \times 0.5 = 0.25\]")
    assert chained.verdict == "wrong"


def test_no_lead_is_offered_for_an_inequality_that_words_may_justify(judged):
    [step] = judged(WORDY + r"\[s = a + \frac{1}{a} > 2\]")
    assert (step.verdict, step.hint and "edit" in step.hint) in (("unchecked", None), ("unchecked", False))


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"\[\text{ReLU}(x) = (x)^{+} = \max(0, x)\]", "proved proved"),
        (r"\[p = \frac{2.5}{2.5 + 0.5} = 83.3\]", "unchecked"),
        (r"\[p = \frac{3}{100000} = 0\]", "unchecked"),
        (r"\[S = \sum_{i=1}^n (y_i - x_i \beta)^2 = (Y - X \beta)^T (Y - X \beta)\]", "unchecked"),
        (r"\[C = P (L L^\top) P = P L P^2 L^\top P\]", "unchecked"),
        (r"\[p(\mu, s) = e^{-(\mu^2 - 2 \mu m) / s} \propto e^{-(\mu - m)^2 / s}\]", "unchecked"),
    ],
    ids=["a positive part", "per cent, rounded", "nearly zero", "a row", "a capital", "a conditional"],
)
def test_true_steps_of_real_notes_are_not_accused(verdicts, text, verdict):
    assert verdicts(WORDY + text) == verdict


@pytest.mark.parametrize(
    "row",
    [
        r"\frac{s^4 (2 N - 1) / N^2}{2 s^4 / (N - 1)} = \frac{(2 N + 1) (N - 1)}{2 N^2}",
        r"\sigma^2 (X^T X)^{-1} X^T X (X^T X)^{-1} = 3 \sigma^2 (X^T X)^{-1}",
        r"\frac{m}{p} - \frac{N - m}{1 - p} = 3 \frac{m (1 - p) - p (N - m)}{p (1 - p)} = 0",
        r"\mathrm{Var}[W + Z] = \mathrm{Var}[W] + \mathrm{Var}[Z] + \mathrm{Cov}[W, Z]",
        r"\theta^n (\prod_i x_i)^{\theta - 1} = \theta^n e^{(-\theta - 1) \sum_i \log x_i}",
    ],
    ids=["a symbol cancels", "a variance before a bracket", "a factor is gained", "plain moments", "under a log"],
)
def test_a_slip_within_a_chain_is_caught_amid_words(verdicts, row):
    assert verdicts(WORDY + rf"\[Q = {row}\]").split()[0] == "wrong"


@pytest.mark.parametrize(
    ("before", "verdict"),
    [("", "wrong"), ("由无偏性可得\n\n", "unchecked"), (r"$$f(1) + g(2) = h(3)$$ " * 6, "unchecked")],
    ids=["nothing", "another script", "many unchecked steps"],
)
def test_a_failure_with_no_repair_is_believed_only_while_the_argument_is_followed(verdicts, before, verdict):
    text = before + r"Let $a, b \in \mathbb{R}$. Then $$s = (a + b)^2 = a^2 + 7 b^3 + 5$$"
    assert verdicts(text).split()[-1] == verdict


def test_a_size_beside_a_value_is_no_factor_of_it(verdicts):
    column = r"\begin{bmatrix} 1 \\ 2 \end{bmatrix}"
    assert verdicts(rf"\[X = {column} \quad (2 \times 1)\] \[X^T X = 5\]") == "proved"


@pytest.mark.parametrize(("between", "verdict"), [(r"\[r = u - b = a x\] ", "wrong"), ("", "unchecked")])
def test_amid_words_an_equation_accuses_only_once_it_has_served(verdicts, between, verdict):
    text = WORDY + rf"Let $u = a x + b$. {between}\[s = u^2 - b^2 = a^2 x^2 - 2 a b x\]"
    assert verdicts(text).split()[-1] == verdict


@pytest.mark.parametrize(("before", "verdict"), [("", "wrong"), (r"$$g(1) + g(2) = h(3)$$ ", "unchecked")])
def test_after_an_unchecked_step_a_definition_that_has_not_served_accuses_nothing(verdicts, before, verdict):
    text = before + r"Let $u = a x + b$. Then \[s = u^2 - b^2 = a^2 x^2 - 2 a b x\]"
    assert verdicts(text).split()[-1] == verdict


@pytest.mark.parametrize(("right", "verdict"), [("- 2 a b", "wrong"), ("+ 2 a b^3", "unchecked")])
def test_amid_words_only_a_sign_is_blamed_beside_an_unknown_function(verdicts, right, verdict):
    row = r"(a + b)^2 f(x + 1, y^2) = (a^2 + b^2 {}) f(x + 1, y^2)".replace("{}", right)
    assert verdicts(WORDY + rf"\[Q = {row}\]") == verdict


def test_a_derivative_before_a_dot_may_be_of_the_bracket_alone(verdicts):
    shapes = r"Let $A \in \mathbb{R}^{m \times n}$ and $x \in \mathbb{R}^n$. "
    step = r"\[g = \nabla_x ((y - A x)^T (y - A x)) = 2 \nabla_x (y - A x) \cdot (y - A x)\]"
    assert verdicts(shapes + WORDY + step) in ("unchecked", "proved", "tested")


@pytest.mark.parametrize(("product", "verdict"), [("x W", []), ("W x", ["wrong"])])
def test_a_definition_may_take_a_vector_for_a_row(verdicts, product, verdict):
    shapes = r"Let $x \in \mathbb{R}^2$ and $W \in \mathbb{R}^{2 \times 4}$."
    assert verdicts(rf"{shapes} Let \[h = {product}\]").split() == verdict


def test_a_size_that_was_guessed_accuses_nothing(verdicts):
    assert (
        verdicts(r"\[t = \operatorname{tr}(X^T X (X^T X)^{-1}) = \operatorname{tr}(I) = d + 1\]") == "proved unchecked"
    )


@pytest.mark.parametrize(("before", "verdict"), [("", "wrong"), (WORDY, "unchecked")])
def test_amid_words_a_target_may_be_held_fixed_in_a_derivative(verdicts, before, verdict):
    text = r"Let $y = 3 w$. Let $L = (a w - y)^2$. Then \[\frac{\partial L}{\partial w} = 4 (a - 3) (a w - y)\]"
    assert verdicts(before + text) == verdict
