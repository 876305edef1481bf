"""Input that is too deep or too large is left unchecked with a reason, or judged rightly."""

import pytest

SQUARE = r"Let $A, B, C \in \mathbb{R}^{n \times n}$ and $x \in \mathbb{R}$. "
HUGE = r"Let $A, B \in \mathbb{R}^{100000 \times 100000}$. "
AFTERWARDS = "\n\n$$1 + 2 = 3$$"
DOUBLINGS = "".join(f"Let $f_{{{k + 1}}}(x) = f_{{{k}}}(f_{{{k}}}(x))$. " for k in range(16))

UNREADABLE = {
    "nested brackets": "$$" + "(" * 20_000 + "x" + ")" * 20_000 + " = x$$",
    "unclosed brackets": "$$x = " + "(" * 20_000 + "x$$",
    "nested fractions": "$$" + r"\frac{1}{" * 2000 + "x" + "}" * 2000 + " = x$$",
    "nested exponents": "$$" + "x^{" * 2000 + "x" + "}" * 2000 + " = x$$",
    "recursive macro": r"$\def\loop{\loop}$ $$\loop = 1$$",
    "doubling macro": r"$\newcommand{\twice}[1]{\twice{#1#1}}$ $$\twice{x} = 1$$",
    "mutual macros": r"$\def\ping{1 + \pong} \def\pong{\ping}$ $$\ping = 1$$",
}
TRUE = {
    "nested braces": "$$1 + " + "{" * 20_000 + "x" + "}" * 20_000 + " = x + 1$$",
    "tower": "$$9^{9^{9^{9^9}}} = 9 \\cdot 9^{9^{9^{9^9}} - 1}$$",
    "power of a sum": SQUARE + "$$(A + B + C)^{60} = (A + B + C)^{59} (C + B + A)$$",
    "huge sizes": HUGE + "$$(AB)^T = B^T A^T$$",
    "huge identity": r"$$\operatorname{tr}(I_{100000}) = 100000$$",
    "huge range": r"$$\sum_{i=1}^{1000000000} 1 = 1000000000$$",
    "long number": f"$${'7' * 6000} + 1 = {'7' * 5999}8$$",
    "long sum": "$$" + " + ".join("x" * 3000) + " = 3000 x$$",
    "long product": SQUARE + "$$" + " ".join("A" * 1500) + " = A^{1500}$$",
    "many transposes": SQUARE + "$$" + "{" * 2000 + "A" + "^T}" * 2000 + " B = A B$$",
    "many functions": SQUARE + "$$" + r"\log \exp " * 1000 + "x = x$$",
}
FALSE = {
    "tower": "$$9^{9^{9^{9^9}}} = 1$$",
    "symbolic tower": SQUARE + "$$e^{e^{e^{e^{e^{e^x}}}}} = x$$",
    "power of a sum": SQUARE + "$$(A + B + C)^{60} = A^{60} + B^{60} + C^{60}$$",
    "huge exponent": SQUARE + "$$(x + 1)^{1000000} = x^{1000000} + 1$$",
    "huge sizes": HUGE + "$$AB = BA$$",
    "huge identity": r"$$\operatorname{tr}(I_{100000}) = 3$$",
    "large orthogonal matrix": r"Let $Q \in \mathbb{R}^{500 \times 500}$ be orthogonal. $$\det(Q) = 7$$",
    "division by zero": r"$$\frac{1}{0} = 1$$",
    "doubling definitions": "Let $f_{0}(x) = x^2 + 1$. " + DOUBLINGS + "$$2 f_{16}(x) = x$$",
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_formula_past_a_limit_is_unchecked_and_the_rest_is_judged(judged, name):
    refused, afterwards = judged(UNREADABLE[name] + AFTERWARDS)
    assert (refused.verdict, afterwards.verdict) == ("unchecked", "proved")
    assert 0 < len(refused.reason) < 200


@pytest.mark.parametrize("name", TRUE)
def test_large_true_step_is_not_accused(verdicts, name):
    assert verdicts(TRUE[name]) in ("proved", "tested", "unchecked")


@pytest.mark.parametrize("name", FALSE)
def test_large_false_step_is_not_accepted(verdicts, name):
    assert verdicts(FALSE[name]) in ("wrong", "unchecked")


def test_circular_definitions_prove_nothing(verdicts):
    assert verdicts("Let $a = b + 1$ and $b = a + 1$. $$a^2 = 7 b^2$$").split()[-1] in ("wrong", "unchecked")
