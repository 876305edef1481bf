"""Ways of writing, met in public notes, that look like a mistake or like a proof and are neither."""

import pytest

DATA = r"Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$ and $w \in \mathbb{R}^d$. "

NOT_MISTAKES = {
    "an equation number after ties": r"$$(a + b)^2 = a^2 + 2ab + b^2 ~~~~ (5)$$",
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
def test_no_accusation(text, verdicts):
    assert "wrong" not in verdicts(text)


VERDICTS = {
    "the spectral norm is not the Frobenius norm": (DATA + r"$$\|X\|_2 = \|X\|_F$$", "unchecked"),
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
