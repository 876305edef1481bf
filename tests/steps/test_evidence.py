"""What counts as evidence of a mistake amid prose that is not understood, each beside a true step that looks alike."""

import pytest

import derive

WORDY = (
    "Tomatoes ripen slowly. Gardeners despair. Slugs rejoice. Nobody waters enough. Weeds prevail. Autumn arrives. "
    "Harvests disappoint.\n\n"
)
QUADRATIC = r"$$Q = (x - m)^T \Sigma^{-1} (x - m) = "

CASES = {
    "a repair that needs a customary symmetry": (
        QUADRATIC + r"x^T \Sigma^{-1} x - 2 m^T \Sigma^{-1} x + m^T \Sigma^{-1} m$$",
        QUADRATIC + r"x^T \Sigma^{-1} x + 2 m^T \Sigma^{-1} x + m^T \Sigma^{-1} m$$",
    ),
    "a lost transpose whose repair needs it too": (
        QUADRATIC + r"x^T \Sigma^{-1} x - 2 m^T \Sigma^{-1} x + m^T \Sigma^{-1} m$$",
        QUADRATIC + r"x^T \Sigma^{-1} x - 2 m^T \Sigma^{-1} x + m \Sigma^{-1} m$$",
    ),
    "a needless transpose of a matrix": (
        r"$$b = (X^T X)^{-1} X^T (X w + e) = w + (X^T X)^{-1} X^T e$$",
        r"$$b = (X^T X)^{-1} X^T (X^T w + e) = w + (X^T X)^{-1} X^T e$$",
    ),
    "a limit of an integral is not 0 or 1": (
        r"$$m = \int_a^b \frac{x^2}{b - a} dx = \frac{a^2 + ab + b^2}{3}$$",
        r"$$m = \int_a^b \frac{x^2}{b - a} dx = \frac{a^2 + ab + b}{3}$$",
    ),
    "a long identity": (
        r"$$S = (u + v)^3 - (u - v)^3 + u v = 6 u^2 v + 2 v^3 + u v$$",
        r"$$S = (u + v)^3 - (u - v)^3 + u v = 6 u^2 v - 2 v^3 + u v$$",
    ),
    "the odd one out, with no small repair": (
        r"$$f = \frac{2}{1 + e^{-2a}} - 1 = \frac{2 - 1 - e^{-2a}}{1 + e^{-2a}} = \frac{1 - e^{-2a}}{1 + e^{-2a}}$$",
        r"$$f = \frac{2}{1 + e^{-2a}} - 1 = \frac{2 - 3 - e^{-a}}{e^{-2a} + a} = \frac{1 - e^{-2a}}{1 + e^{-2a}}$$",
    ),
    "the minimiser of a cost that has no arguments": (
        r"$$S = (y - X\beta)^T (y - X\beta)$$ Minimising this gives \[\hat\beta = (X^T X)^{-1} X^T y\]",
        r"$$S = (y - X\beta)^T (y - X\beta)$$ Minimising this gives \[\hat\beta = -(X^T X)^{-1} X^T y\]",
    ),
}


@pytest.mark.parametrize(("true", "false"), CASES.values(), ids=CASES)
def test_the_slip_is_caught_and_the_true_step_verified(verdicts, true, false):
    assert set(verdicts(WORDY + true).split()) <= {"proved", "tested"} and verdicts(WORDY + true)
    assert verdicts(WORDY + false).split().count("wrong") == 1


def test_a_product_that_contradicts_its_own_step_is_wrong_though_no_repair_holds(judged):
    chain = WORDY + r"$$Q = w^T A w + k = w^T B w + {}$$"
    [step] = judged(chain.replace("{}", "w C w"))
    assert (step.verdict, step.mistake, step.repair) == ("wrong", "shape", None)
    assert [step.verdict for step in judged(chain.replace("{}", "w^T C w"))] == ["unchecked"]


def test_a_square_that_an_indicator_would_explain_is_not_wrong(verdicts):
    assert verdicts(WORDY + r"$$m = \sum_i z_i^2 y_i + c = \sum_i z_i y_i + c$$") == "unchecked"


def test_failures_in_a_row_give_one_alarm_that_has_no_repair(verdicts):
    lines = r"$$f(a, b) = (a + b)^3$$ $$(a + b)^3 = a b + 7 a^5 + b$$ $$(a + b)^4 = a b^7 + 5 a + b$$"
    assert verdicts(lines) == "wrong unchecked"
    assert verdicts(r"Let $a, b \in \mathbb{R}$. " + lines) == "wrong wrong"


def test_the_value_of_a_case_does_not_accuse(verdicts):
    text = (
        WORDY + r"Let $I_j$ mark card $j$. Note that $I_j = 1$ says that it comes first. "
        r"Thus $E(I_1 + \dots + I_{48}) = E(I_1) + \dots + E(I_{48}) = 48/5$."
    )
    assert verdicts(text).split()[-1] == "unchecked"


def test_both_normal_equations_follow_from_one_lead_in(verdicts):
    text = (
        r"$$S = \sum_{i=1}^n (y_i - \beta_0 - \beta_1 x_i)^2$$ Minimising it, we obtain "
        r"$$\hat\beta_1 = \frac{\sum_{i=1}^n (x_i - \bar x)(y_i - \bar y)}{\sum_{i=1}^n (x_i - \bar x)^2}$$ and "
        r"$$\hat\beta_0 = \bar y - \hat\beta_1 \bar x$$"
    )
    assert verdicts(text) == "proved proved"


NOT_PASSED = {
    "independence of one from two": r"Suppose $X \perp Y, Z$. Then \[E[YZ] = E[Y] E[Z]\]",
    "independence under a condition": (
        r"Let $X$ and $Y$ be independent random variables. \[E[XY \mid Z] = E[X \mid Z] E[Y \mid Z]\]"
    ),
    "no correlation is not independence": r"$X$ and $Y$ are uncorrelated. \[P(X > a, Y > b) = P(X > a) P(Y > b)\]",
    "sides that every trial finds zero": r"\[\sum_{i: y_i = 17} x_i = \sum_{i: y_i = 17} x_i^2\]",
    "a design matrix read as one row": r"\[X^T (Xw - y) = X^T X w - y X^T\]",
}


@pytest.mark.parametrize("text", NOT_PASSED.values(), ids=NOT_PASSED)
def test_a_false_step_is_not_passed(verdicts, text):
    assert verdicts(text) in ("wrong", "unchecked")


def test_additivity_stated_bare_is_not_accused(verdicts):
    assert verdicts(r"\[P(A \cup B) = P(A) + P(B)\]") == "unchecked"


@pytest.mark.parametrize(("last", "verdict"), [("2ab", "proved"), ("ab", "wrong")])
def test_dots_in_place_of_working_are_passed_over(verdicts, last, verdict):
    assert verdicts(rf"\[f = (a + b)^2 = \dots = a^2 + {last} + b^2\]") == verdict


def test_a_transposed_sign_of_expectation_transposes_the_mean(verdicts):
    text = r"Let $X$ and $Y$ be random vectors in $\mathbb{R}^n$. \[E[X] \mathbb{E}^T[Y] = E[X] E[Y]^T\]"
    assert verdicts(text) == "proved"


def test_bounds_in_the_cells_of_a_table_make_no_step():
    table = r"$\geq 1.28$ & $90.0\%$ \\ $\geq 1.64$ & $95.0\%$ \\"
    assert [step.verdict for step in derive.check(table + "\n\nThen $1 + 1 = 2$.").steps] == ["proved"]


NOT_ACCUSED = {
    "two functions on offer": r"\[f(x) = \|x\|^2 \quad \text{ or } \quad f(x) = \|x\|_1\]",
    "the unit and the zero of a field": r"\[g(1) = 1_K = 0_K\]",
    "primes that mark new values": r"\[a' = \sum_d w'_d x_d + b' = \sum_d (w_d + x_d) x_d + (b + 1)\]",
}


@pytest.mark.parametrize("text", NOT_ACCUSED.values(), ids=NOT_ACCUSED)
def test_a_step_that_may_be_true_is_not_accused(assert_not_accused, text):
    assert_not_accused(text)


WORDS = "We turn to a quite different matter, which the reader may find of some interest. " * 3
MAY_HAVE_LAPSED = {
    "orders of growth": r"\[T = \mathcal{O}(n (n + n)) = \mathcal{O}(n^2)\]",
    "a power of e, rounded": r"$N = e^{15} = 3269017$",
    "values of two cases": r"\begin{align*} s(x) &= +1 \text{ if } x > 0 \\ &= -1 \text{ if } x < 0 \end{align*}",
    "a law that is not known": r"Assume that $Y \sim Bern(1/2) + 1$. \[E\left[\frac{1}{1 + Y}\right] = \frac{5}{12}\]",
    "a value from another question": rf"Let $s = d$. {WORDS * 3} We take \[r = s = d / 10\]",
    "a derivative of one bracket": (
        r"\[f = \frac{d}{dt}(t^3) e^{-t} + t^3 \frac{d}{dt}(e^{-t}) = -e^{-t} t^2 (t - 3)\]"
    ),
}


@pytest.mark.parametrize("text", MAY_HAVE_LAPSED.values(), ids=MAY_HAVE_LAPSED)
def test_loose_notation_and_old_values_accuse_nobody(assert_not_accused, text):
    assert_not_accused(text)


def test_a_product_ends_before_a_sum_over_its_own_index(verdicts):
    text = r"\[L = \prod_{i=1}^n a_i e^{-a_i y_i} = \prod_{i=1}^n a_i \exp(SIGN\sum_{i=1}^n a_i y_i)\]"
    assert verdicts(text.replace("SIGN", "-")) in ("proved", "tested")
    assert verdicts(text.replace("SIGN", "")) == "wrong"


def test_a_primed_event_is_the_complement(verdicts):
    assert verdicts(r"\[p = P(A) = P(A \cap B) + P(A \cap B')\]") == "proved"


def test_setting_a_wrong_gradient_to_zero_carries_its_mistake():
    text = (
        r"Let $Q \in \mathbb{R}^{n \times n}$ be positive definite, and $b, x \in \mathbb{R}^n$."
        "\n"
        r"$$f(x) = \frac12 x^T Q x - b^T x$$ $$\nabla f(x) = Q x + b$$"
        "\n"
        r"$$Q x + b = 0$$ $$x^* = -Q^{-1} b$$"
    )
    last = derive.check(text).steps[-1]
    assert (last.verdict, last.follows) == ("proved", 2)


@pytest.mark.parametrize(("sign", "verdict"), [("+", "proved"), ("-", "wrong")])
def test_a_sum_with_no_limits_takes_in_the_terms_that_use_its_index(verdicts, sign, verdict):
    assert verdicts(rf"\[s = \sum x_i (b x_i + e_i) = \sum b x_i^2 {sign} e_i x_i\]") == verdict


@pytest.mark.parametrize(("figure", "verdict"), [("21", "unchecked"), ("31", "wrong")])
def test_a_whole_percentage_may_be_rounded(verdicts, figure, verdict):
    assert verdicts(rf"$\exp(0.19152) - 1 = {figure}\%$") == verdict


@pytest.mark.parametrize(
    "text",
    [
        r"\[\int u dv = uv - \int v du\]",
        r"Let $b = N - r$. \[S = \sum_{k=0}^{N-r} \binom{r+k}{r} = \sum_{k=0}^{b} \binom{N-b+k}{N-b}\]",
    ],
    ids=["integration by parts", "a limit that was defined"],
)
def test_symbols_that_are_tied_are_not_drawn_apart(assert_not_accused, text):
    assert_not_accused(text)


def test_amid_unread_words_an_equation_accuses_a_first_link_only_if_every_step_was_followed(verdicts):
    start = WORDY + "Let $a$, $b$ and $c$ be real numbers. " * 12 + r"Let $u = (a + b)^2 + c$."
    slip = r" Thus \[3 u - c = 3 a^2 - 6 a b + 3 b^2 + 2 c\]"
    unread = r"\[f(x) + g(y) = h(z)\] "
    assert verdicts(start + slip) == "wrong"
    assert verdicts(unread + start + slip) == "unchecked unchecked"


@pytest.mark.parametrize("reals", [r"I\!R", r"{\rm I\!R}", r"\mathrm{I\!R}"])
def test_the_reals_may_be_drawn_by_hand(verdicts, reals):
    assert verdicts(rf"Let $A, B \in {reals}^{{n \times n}}$. $$A B = B A$$") == "wrong"
