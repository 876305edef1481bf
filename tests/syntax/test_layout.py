"""Rows, columns, remarks and conditions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.read.tokens import tokenize
from derive.syntax.layout import Chain, Words, split
from derive.syntax.printer import latex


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
    ],
)
def test_items(source, found):
    assert " | ".join(map(shown, split(tokenize(source)))) == found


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
