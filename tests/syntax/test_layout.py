"""Rows, columns, remarks and conditions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.read.tokens import tokenize
from derive.syntax.layout import Chain, Words, split
from derive.syntax.printer import latex
from derive.syntax.tree import walk


def shown(item):
    """Words in quotes, a side that is not read as `?`, and an aside after `~`."""
    if isinstance(item, Words):
        return "~" * item.aside + repr(item.text.strip())
    sides = [
        (member.sign, "?" if member.node is None or member.node.kind == "unread" else latex(member.node))
        for member in item.members
    ]
    return "~" * item.aside + " ".join(filter(None, [item.arrow, *(part for side in sides for part in side)]))


@pytest.mark.parametrize(
    ("source", "found"),
    [
        (r"a &= b & c &= d \\ &= e & &= f", "a = b = e | c = d = f"),
        (r"a &= b & c &= d \\ & & &= f", "a = b | c = d = f"),
        (r"a &= b & &= c \\ d &= e & &= f", "a = b = c | d = e = f"),
        (r"a && = b \\ c && = d", "a = b | c = d"),
        (r"a &=& b \\ && + c \\ &=& d", "a = b + c = d"),
        (r"& a \\ =& b \\ & c \\ =& d", "a = b | c = d"),
        (r"a &= b \\ -c &= d \\ & - e \\ &= f", "a = b | -c = d - e = f"),
        (r"a &= b \\ &\quad c \\ &= d", "a = b c = d"),
        (r"a = b \\ c", "a = ?"),
        (r"a &= b \times \\ &\times c + \\ &+ d", r"a = b \times c + d"),
        (r"a &= b - \\ &- c", "a = ?"),
        (r"a &= (b - \\ &- c)", r"a = (b - \\ - c)"),
        (r"a &= \left( b \right. \\ &\left. + c \right) \\ &= d", "a = (b + c) = d"),
        (r"a &= (b \\ &= c) \\ &= d", "a = ? = ? = d"),
        (r"a &= b \\ &\vdots \\ c &= d", "a = b | c = d"),
        (r"a &= b \\ &\cdots \\ &+ c", r"a = b \dots + c"),
        (r"\begin{cases} a = b \\ c = d \end{cases}", "a = b | c = d"),
        (r"a = 0 \iff \left\{\begin{aligned} x &= 1 \\ y &= 2 \end{aligned}\right.", r"a = 0 | \implies x = 1 | y = 2"),
        (r"\begin{cases} 1 & x = 0 \end{cases}", r"\begin{cases} 1 & x = 0 \end{cases}"),
        (r"a = b, \quad i = 1, \dots, n \\ = c", r"a = b = c | i = 1, \dots, n"),
        (r"a &= b && \text{for } x \ge 1 \\ &= c", r"a = b = c | ~'for' | x \ge 1"),
        (r"a = b \text{ for $x \ge 1$}", r"a = b | 'for' | x \ge 1"),
        (r"a &= b &&\forall x \in S \\ &= c", r"a = b = c | ~'for all' | x \in S"),
        (r"a &= b \quad (\text{since } A^T = A) \\ &= c", "a = b = c | ~'since' | ~A^T = A"),
        (r"a = b (\text{since } x = y)", "a = b | ~'since' | ~x = y"),
        (r"a &= b \because x = y \\ &= c", "a = b = c | ~'because' | ~x = y"),
        (r"a &= b \quad (x > 0) \\ &= c", "a = b = c | ~'with' | ~x > 0"),
        (r"a \overset{x = 0}{=} b", "a = b | ~'with' | ~x = 0"),
        (r"a &= b \quad \text{linearity} \\ &= c", "a = b = c | ~'linearity'"),
        (r"a &= b + && \text{linearity} \\ & c", "a = b + c | ~'linearity'"),
        (r"a &= b \\ \intertext{Take $x = 1$} &= c", "a = b = c | 'Take' | x = 1"),
        (r"a &= b \\ \text{total cost} &= c", r"a = b | \mathrm{totalcost} = c"),
        (r"a &= b \\ \text{(by parts)} &= c", "a = b = c | '(by parts)'"),
        (r"(2) \quad a = b \quad \cdots (3)", "a = b"),
        (r"\min_w & f \\ s.t. \quad & g = 0", r"\min_{w} f | 'subject to' | g = 0"),
        (r"H_0: a = 0", "'H_{0} :' | a = 0"),
        (r"a = 2,5 x = c", "a = 2, 5 x = c"),
        (r"x > 0 \wedge y > 0", "x > ? > 0"),
        (r"a = b \pm c", "a = ?"),
        (r"\xcancel{a = b} \\ c = \cancel{d}", "c = d"),
        (r"a = n \text{sample mean}", r"a = n \text{sample mean}"),
        (r"W &: m \times n", r"W : m \times n"),
        (r"x &= [a && \text{by parts} \\ & + b] \\ &= c", "x = [a + b] = c | ~'by parts'"),
        (
            r"\left. \begin{aligned} a &= b \\ c &= d \end{aligned} \right\} \implies e = f",
            r"a = b | c = d | \implies e = f",
        ),
        ("^t", "?"),
        (r"p = {3 \choose 3} .5^3", r"p = \binom{3}{3} 0.5^3"),
        (r"p = \log .5", r"p = \log 0.5"),
        (r"p = c.\sum_i x_i", r"p = c \cdot \sum_{i} x_i"),
        (r"p = (a + b). (c + d)", r"p = (a + b) \cdot (c + d)"),
        (r"p = a. \quad q = b", "p = a | q = b"),
        (r"p = 5 \text{ per day}", "p = 5 | 'per day'"),
        (r"1. p = a", "1 | p = a"),
        (r"p = Ln(x) + Ln y", r"p = \log(x) + \log y"),
        (r"p = A^-1 + \sigma^22\pi + \frac12", r"p = A^{-1} + \sigma^2 2 \pi + \frac{1}{2}"),
        (r"p = x1 + n2^n + a_{i1}", r"p = \mathrm{x1} + n 2^n + a_{i 1}"),
        (r"p = 3 \hspace{1mm} (2)", "p = 3 (2)"),
        (r"p = f \quad \Big|_{x = 0}", r"p = \left. f \right|_{x = 0}"),
        (r"p = x^2 - x \Big]_0^1", r"p = \left. x^2 - x \right|_{0}^{1}"),
        (r"p &= a & \textcircled{1} \\ &= b \quad \square", "p = a = b"),
        (r"P(A \text{ and } B) = P(+ \mid \neg D)", r"P (A \cap B) = P (\mathrm{positive} \mid D^c)"),
        (r"3 \pm 2 = (1, 5)", "(3 - 2, 3 + 2) = (1, 5)"),
    ],
)
def test_items(source, found):
    assert " | ".join(map(shown, split(tokenize(source)))) == found


@pytest.mark.parametrize(
    "member",
    [
        r"0.\underbrace{999}_{3}7",
        r"0.\overline{3}",
        r"0.1\bar{6}",
        r"0.(3)",
        r"0.\,25",
        r"1.\mathbf{5}",
        r"(a + b).5",
        r"a. b",
        r"a.-1",
        r"A .* B",
        r"X.T",
        r"5.e-3",
        r"1e+5",
        r"1.5 e-3",
        r"1'000",
        r"2 x 3",
        r"2^10",
        r"x^0.5",
        r"e^-x",
        r"\sqrt 10",
        r"log10(x)",
        r"3 \text{ out of } 4",
        r"3 \text{ divided by } 4",
        r"5 \text{ per cent}",
        r"1 \quad \text{(mod 3)}",
        r"12 \text{ (in thousands)}",
        r"2.5 \text{ million people}",
        r"n \text{-} 1",
        r"a \quad \text{+ the rest}",
        r"a & (b + c)",
        r"\Box + 1",
        r"a \triangleright b",
        r"1 + x^2 \Big]_0^1",
    ],
)
def test_a_member_is_unread_and_not_cut_short(member):
    (chain,) = split(tokenize(f"p = {member}"))
    node = chain.members[-1].node
    assert node is None or any(part.kind == "unread" for part in walk(node))


PIECES = r"""
    a x t d 1 0,05 {,} + - = < ^ _ { } ( ) [ ] | \| ' , ; : . & \\ ! $ \% \frac \sqrt \lim \log \int \iint \over \left
    \right \left. \right| \text \text{if} \text{(by} \text{abc} \underbrace \begin{cases} \end{cases} \begin{array} \{
    \} \only<2> \alt \color \kern \cancel \overset \xrightarrow \intertext \substack \norm \quad \dots \iff \unknown
    \cap
""".split()  # noqa: SIM905


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map(" ".join))
def test_any_formula_is_split(source):
    for item in split(tokenize(source)):
        assert shown(item)
        if isinstance(item, Chain):
            assert all(member.node or member.problem for member in item.members)
            assert 0 <= item.span.start <= item.span.end <= len(source)
