"""Ways of writing, met in public notes, that look like a mistake or like a proof and are neither."""

import pytest

import derive

DATA = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^d$. "

NOT_MISTAKES = {
    "an equation number after ties": r"$$(a + b)^2 = a^2 + 2ab + b^2 ~~~~ (5)$$",
    "residuals are no basis vectors": r"The fit has an intercept, so $$\sum_i^n e_i = 0$$",
    "a prior's parameter is no Kronecker delta": r"We use vague priors, setting $a_{k0} = \delta_{k0} = 0.01$.",
    "a percent sign as the unit": r"$$0.2 + 0.5 \times (0.31 - 0.41) = 0.15 \%$$",
    "two problems with one solution": r"$$\min_W -tr(W^T A W) = \max_W tr(W^T A W)$$",
    "a derivative of the first bracket": r"$$\frac{d}{dx} (x^2 + 1)(x^3 - x) = 2x (x^3 - x)$$",
    "a factor in words": (
        r"$$(\text{depends on } y) \cdot \exp(-(x - y)^2 - x^2) = (\text{depends on } y) \cdot "
        r"\exp(-2 (x - \frac{y}{2})^2 + \frac{y^2}{2})$$"
    ),
    "a slope under an integral": r"$$\int_0^\infty u e^{-u} du = \int_0^\infty u (-e^{-u})' du$$",
    "a bias that code would broadcast": (
        r"$$X \in \mathbb{R}^{N \times p}, w \in \mathbb{R}^p, b \in \mathbb{R}$$ $$\hat y = X w + b$$"
    ),
    "the covariance of a table": r"Let $X \in \mathbb{R}^{d \times N}$. $$cov(X) = \frac{1}{N - 1} X X^T$$",
    "blocks of unstated sizes": (
        r"$$\det \begin{bmatrix} B & 0 \\ C & D \end{bmatrix} = \det \begin{bmatrix} B & C \\ 0 & D \end{bmatrix}$$"
    ),
    "an equation to be solved": r"$$\begin{split} 2q - 1 &= -2q + 1 \\ 4q &= 2 \end{split}$$",
    "a superscript that labels a vector": r"$$(u^1)^T u^1 = 1$$",
    "an equation's number under a derivative": r"$$\frac{\partial}{\partial q} (1) = \frac{a}{q} - \frac{b}{1 - q}$$",
    "orders of growth": r"The cost is $O(n(d + d + d^2)) = O(n(d + d^2))$.",
    "two numerical examples": (
        r"For the first set, $$w = \begin{bmatrix} 1.5 \\ 2 \end{bmatrix}$$ "
        r"For the second, $$w = \begin{bmatrix} 0.3 \\ 7 \end{bmatrix}$$"
    ),
    "data held fixed after a model": (
        r"We factorise $X = WH$. "
        r"$$\nabla_W \left( tr(X^T X) - 2 tr(X^T W H) \right) = -2 \nabla_W tr(H X^T W)$$"
    ),
    "an entrywise quotient": (
        r"Let $H, G \in \mathbb{R}^{p \times n}$, with element-wise division. "
        r"$$\frac{H}{G} \circ (H - G) = \frac{H}{G} \circ H - H$$"
    ),
    "a function's value as a subscripted letter": (
        r"Let $\sigma(z) = \frac{1}{1 + e^{-z}}$ and $L(w) = \sum_{i=1}^n \log \sigma(w^T x_i)$. "
        r"$$\nabla L(w) = \sum_{i=1}^n (1 - \sigma_i) x_i$$"
    ),
    "entries with further letters": r"$A$ is square. $$A_{ij} A_{qr} A_{st} = A_{st} A_{ij} A_{qr}$$",
    "a reason beside the row": r"$$\begin{aligned} M (X b + e) &= M X b + M e \\ &= M e && (M X = 0) \end{aligned}$$",
    "names for the blocks": (
        r"Let $P = S^{-1}$, in blocks: $$P = \begin{bmatrix} P_{XX} & P_{XY}^T \\ P_{XY} & P_{YY} \end{bmatrix}$$"
    ),
    "names for the columns": r"$Y = W^T X = [\mathbf{y}_1 ~ \cdots ~ \mathbf{y}_n]$",
    "fitted values on three data sets": r"$$q = \frac{a}{b}$$ First, $$q = 0.33$$ Second, $$q = 0.5$$",
    "a sum that code would broadcast": (
        r"Let $X \in \mathbb{R}^{n \times d}$, $W \in \mathbb{R}^{d \times k}$, $b \in \mathbb{R}^k$. $$Z = X W + b$$"
    ),
}


@pytest.mark.parametrize("text", NOT_MISTAKES.values(), ids=NOT_MISTAKES)
def test_no_accusation(assert_not_accused, text):
    assert_not_accused(text)


def test_a_left_side_in_words_continues_no_earlier_formula():
    steps = derive.check(r"This needs $\gamma = \rho$ (so the elasticity $= 1 / \gamma$).").steps
    assert [step.verdict for step in steps] == ["given"]


VERDICTS = {
    "the spectral norm is not the Frobenius norm": (DATA + r"$$\|X\|_2 = \|X\|_F$$", "unchecked"),
    "an argmax whose variable is not seen": (r"$$\arg\max_\theta \sum_i \log P_\theta(x_i) = 5$$", "unchecked"),
    "a quotient after a function": (r"$$\cos \pi/2 = 0$$", "tested"),
    "a logarithm of a density": (r"$$\log \frac{1}{s} \exp(-x^2) = -x^2 - \log s$$", "proved"),
    "a function named in text": (r"$$q = 0.3$$ $$\text{SE($q$)} = \sqrt{0.04} = 0.2$$", "proved"),
    "a row after an environment": (
        r"$$\begin{aligned} a &= (x + 1)^2 \end{aligned} b &= (x - 1)^2 \\ &= x^2 - 2x + 1$$",
        "proved",
    ),
    "words under a brace": (r"$$(A B)^T = (B^T \underbrace{A^T}_{\text{the } A \text{ above}})$$", "proved"),
    "a remark closed in text": (
        r"$$\begin{aligned} 2x &= x + x & (x \text{ twice)} \\ &= 3x - x \end{aligned}$$",
        "proved proved",
    ),
    "numbers after a case": (r"For $t = 3, q = \frac{2}{10} + \frac{3}{10} = \frac{4}{10}$.", "wrong"),
    "an inequality concluded in a sentence": (r"Let $x \in \mathbb{R}^n$. Then $x^T x > 1$.", "wrong"),
    "a left side in the sentence": ("$$p = a b$$\n\nSo, $2p$\n\n$$= a b + b a$$", "proved"),
    "a mean inside its own integral": (
        r"$$\int (x - \mathbb{E}[x])^2 p(x) dx = \int (x - \mathbb{E}[x])^4 p(x) dx$$",
        "unchecked",
    ),
    "a mean inside its own sum": (
        r"$$\sum_{k=1}^n (k - \mathbb{E}[k])^2 p_k = \sum_{k=1}^n (k - \mathbb{E}[k])^4 p_k$$",
        "unchecked",
    ),
    "entries that a hypothesis makes zero": (
        r"Let $K \in \mathbb{R}^{d \times d}$ be skew-symmetric and $A, B \in \mathbb{R}^{n \times n}$. Then "
        r"$$(A \sum_{i=1}^d K_{ii} B)^{-1} = A^{-1} (\sum_{i=1}^d K_{ii} B)^{-1}$$",
        "unchecked",
    ),
    "complex symbols": (r"Let $x \in \mathbb{C}^n$. $$x^T x = \|x\|^2$$", "unchecked"),
    "the order of matrices": (DATA + r"Then $$-X^T X \succeq 0$$", "wrong"),
    "a minimum": (DATA + r"$$\arg\min_w \|y - Xw\|^2 = (X^TX)^{-1}X^Ty$$", "tested"),
    "a minimum given as the maximum": (DATA + r"$$\arg\max_w \|y - Xw\|^2 = (X^TX)^{-1}X^Ty$$", "wrong"),
    "the slope of the sigmoid": (r"Let $\sigma$ be the sigmoid. $$\sigma'(z) = \sigma(z)(1 - \sigma(z))$$", "proved"),
    "a wrong slope": (r"Let $\sigma$ be the sigmoid. $$\sigma'(z) = \sigma(z)(1 + \sigma(z))$$", "wrong"),
    "a definition whose product does not exist": (DATA + r"The estimator is $$\hat\beta = (X^TX)^{-1} X y$$", "wrong"),
    "an equation number is no factor": (NOT_MISTAKES["an equation number after ties"], "proved"),
    "the physics package": (DATA + r"$$\pdv{(y^T X w)}{w} = X^T y$$ $$\pdv{w} (w^T w) = 3 w$$", "proved wrong"),
    "an abbreviated constant": (
        DATA + r"$$\|y - Xw\|^2 = w^T X^T X w - 2 w^T X^T y + \text{const.}$$",
        "proved",
    ),
    "a label before two indices": (r"$$\sum_i \gamma_{t,i,k} (a + b) = (a + b) \sum_i \gamma_{t,i,k}$$", "proved"),
    "mirrored blocks": (
        r"$\Sigma$ is a covariance matrix. $$(\Sigma_{12} \Sigma_{22}^{-1})^T = \Sigma_{22}^{-1} \Sigma_{21}$$",
        "proved",
    ),
    "some columns stay orthonormal": (r"$Q = [Q_1, Q_2]$ is orthogonal. $$Q_1^T Q_1 v = v$$", "proved"),
    "a bound on the sizes that was about another case": (
        DATA + r"$X$ has full column rank. When $n < d$, this cannot be. Anyway, $$(X w)^T y = w^T X^T y$$",
        "proved",
    ),
    "an update is no identity": (r"Let $X = WH$. $$H := H + \eta (W^T X - W^T W H)$$", ""),
}


def test_an_inverse_that_the_sizes_forbid_is_not_passed(verdicts):
    assert verdicts(DATA + r"Suppose $n < d$. $$(X^T X)^{-1} X^T X w = w$$") in ("wrong", "unchecked")


@pytest.mark.parametrize("block", ["12", "ab", "xy", "1,2", r"x \theta"])
def test_a_block_off_the_diagonal_is_not_symmetric(block, verdicts):
    text = rf"$\Sigma$ is a covariance matrix. $$\Sigma_{{{block}}}^T v = \Sigma_{{{block}}} v$$"
    assert verdicts(text) in ("wrong", "unchecked")


@pytest.mark.parametrize(
    "text",
    [
        r"$Q = [Q_1, Q_2]$ is orthogonal. Then $$Q_1 Q_1^T y = y$$",
        r"$Q$ is orthogonal. Then $$Q_{11}^T Q_{11} y = y$$",
        r"$U$ is orthogonal, and $U_k$ holds its first $k$ columns. Then $$U_k U_k^T y = y$$",
        r"$H$ is idempotent. Then $$H_{ridge}^2 y = H_{ridge} y$$",
        r"$H$ is idempotent. Then $$H_{11}^2 y = H_{11} y$$",
    ],
)
def test_a_part_lacks_some_facts_of_the_whole(text, verdicts):
    assert verdicts(text) in ("wrong", "unchecked")


@pytest.mark.parametrize("block", ["1", "22", "aa", "W"])
def test_a_block_on_the_diagonal_is_symmetric(block, verdicts):
    assert verdicts(rf"$\Sigma$ is a covariance matrix. $$\Sigma_{{{block}}}^T v = \Sigma_{{{block}}} v$$") == "proved"


@pytest.mark.parametrize(("text", "expected"), VERDICTS.values(), ids=VERDICTS)
def test_verdict(text, expected, verdicts):
    assert verdicts(text) == expected


def test_a_decimal_is_repaired_by_a_decimal():
    (step,) = derive.check(r"$$94^3 / 100^3 = 0.1694$$").steps
    assert (step.verdict, step.fix) == ("wrong", "0.830584")


def test_one_slip_in_worked_numbers_is_one_mistake(verdicts):
    assert verdicts(r"$$\frac{40 + 55}{200} = \frac{95}{900} = 0.475$$") == "wrong unchecked"
