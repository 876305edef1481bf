"""Small documents whose hypotheses, and the truth of whose steps, are known.

Letters are written `@a`, so that they can be renamed. Each step stands on a line of its own.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import signature

import numpy as np
from hypothesis import strategies as st


@dataclass(frozen=True)
class Identity:
    """The left side is the sum of the terms, of which the first has no sign."""

    left: str
    terms: tuple[str, ...]

    def with_term(self, at, change):
        at %= len(self.terms)
        return replace(self, terms=(*self.terms[:at], change(self.terms[at]), *self.terms[at + 1 :]))

    def doubled(self, at):
        return self.with_term(at, lambda term: re.sub(r"^(-?)(.*)", r"\g<1>2 \\left(\2\\right)", term))

    def negated(self, at):
        return self.with_term(at, lambda term: term[1:] if term[0] == "-" else f"-{term}")

    def __str__(self):
        return f"{self.left} = {' + '.join(self.terms)}".replace("+ -", "- ")


def identity(left, *terms):
    return Identity(left, terms)


@dataclass(frozen=True)
class Hypothesis:
    """Each of the `tests` takes exact values by their letters. The identities of `gives` are true under it."""

    text: str
    tests: tuple[Callable, ...]
    gives: tuple[Identity, ...] = ()
    zeroes: str = "nothing"  # the terms that hold this text vanish

    def outcomes(self, values):
        """Of the tests whose letters all have a value."""
        letters = [list(signature(test).parameters) for test in self.tests]
        return [
            bool(test(*map(values.get, needed)))
            for test, needed in zip(self.tests, letters, strict=True)
            if values.keys() >= set(needed)
        ]


@dataclass(frozen=True)
class Topic:
    """Any of the `cases` can hold together with any of the `hypotheses`."""

    declarations: tuple[str, ...]
    hypotheses: tuple[Hypothesis, ...]
    cases: tuple[Hypothesis, ...]
    identities: tuple[Identity, ...]


NUMBERS = Topic(
    (
        "Let $@a$, $@b$ and $@c$ be real numbers.",
        r"Let $@a, @b, @c \in \mathbb{R}$.",
        "Let $@a$ and $@b$ be scalars, and let $@c$ be a real number.",
    ),
    (
        Hypothesis("$@a > @b$", (lambda a, b: a > b,), (identity("|@a - @b|", "@a", "-@b"),)),
        Hypothesis("$@a > @b > 3$", (lambda a, b: a > b, lambda a: a > 3, lambda b: b > 3)),
        Hypothesis(r"$@a \le -2$", (lambda a: a <= -2,), (identity("|@a| + @b", "@b", "-@a"),)),
        Hypothesis("$|@b| < 1$", (lambda b: abs(b) < 1,)),
        Hypothesis(r"$@a \ne @b$", (lambda a, b: a != b,), (identity(r"\frac{@a^2 - @b^2}{@a - @b}", "@a", "@b"),)),
        Hypothesis("$@a + @b = 5$", (lambda a, b: a + b == 5,), (identity("@a^2 + @a @b + @c", "5 @a", "@c"),)),
        Hypothesis("$@b$ is negative", (lambda b: b < 0,), (identity(r"\sqrt{@b^2} + @c", "@c", "-@b"),)),
    ),
    (
        Hypothesis("$@c > 4$", (lambda c: c > 4,)),
        Hypothesis("$@c < @a$", (lambda a, c: c < a,), (identity("|@c - @a|", "@a", "-@c"),)),
    ),
    (
        identity("(@a + @b)^2", "@a^2", "2 @a @b", "@b^2"),
        identity("(@a - @c)(@a + @c)", "@a^2", "-@c^2"),
        identity("@c (@a - @b)", "@a @c", "-@b @c"),
        identity(r"\frac{\partial}{\partial @c} (@a @c^2 + @b @c)", "2 @a @c", "@b"),
    ),
)
ARRAYS = Topic(
    (
        r"Let $@A, @B \in \mathbb{R}^{n \times n}$ and $@x, @y \in \mathbb{R}^n$.",
        r"Let $@A$ and $@B$ be $n \times n$ matrices, and let $@x, @y \in \mathbb{R}^n$ be vectors.",
    ),
    (
        Hypothesis(
            "$@A$ is symmetric",
            (lambda A: (A == A.T).all(),),
            (identity(r"\nabla_{@x} (@x^T @A @x + @y^T @x)", "2 @A @x", "@y"),),
        ),
        Hypothesis(
            "$@A$ is orthogonal",
            (lambda A: (np.eye(len(A)) == A.T @ A).all(),),
            (identity(r"\|@A @x\|^2 + @y^T @y", "@x^T @x", "@y^T @y"),),
        ),
        Hypothesis("$@A$ is positive definite", (lambda A: min(np.linalg.eigvalsh(A.astype(float))) > 0,)),
        Hypothesis(
            "$@x$ and $@y$ are orthogonal",
            (lambda x, y: x.T @ y == 0,),
            (identity(r"\|@x + @y\|^2", r"\|@x\|^2", r"\|@y\|^2"),),
            "@x^T @y",
        ),
        Hypothesis("$@A @x = @y$", (lambda A, x, y: (A @ x == y).all(),), (identity("@B @A @x + @x", "@B @y", "@x"),)),
    ),
    (Hypothesis("$@B$ is symmetric", (lambda B: (B == B.T).all(),), (identity("(@A + @B)^T", "@A^T", "@B"),)),),
    (
        identity("(@x - @y)^T (@x - @y)", "@x^T @x", "-2 @x^T @y", "@y^T @y"),
        identity("(@A + @B)^2", "@A^2", "@A @B", "@B @A", "@B^2"),
        identity("(@A @x - @B @y)^T", "@x^T @A^T", "-@y^T @B^T"),
        identity(r"\nabla_{@x} \|@A @x - @y\|^2", "2 @A^T @A @x", "-2 @A^T @y"),
    ),
)
# No letter is offered for two placeholders, so that renaming never merges two symbols.
RENAMINGS = {
    "a": ("p", "z", r"\alpha", r"\sigma"),
    "b": ("q", "k", r"\beta", r"\lambda"),
    "c": ("r", "t", "f", r"\mu"),
    "x": ("u", "w", r"\theta"),
    "y": ("v", "g", r"\epsilon"),
    "A": ("M", "X", "P", r"\Sigma"),
    "B": ("N", "H", "C", r"\Lambda"),
}
_ASSUMING = ("Suppose that {}.", "Assume {}.", "We assume throughout this section that {}.")
_CASES = ("If {}, then", "When {}, we have", "In the case where {},")
_LEADS = ("Then", "We have", "Expanding,", "Note that", "It follows that", "A short computation gives", "")
_REMARKS = (
    "",
    "This is used in the next lecture.",
    "The errors of different runs are independent.",
    "We will later look for the point where the gradient is zero.",
    "Nothing here needs a symmetric or an invertible matrix.",
)
_DELIMITERS = (("$$", "$$"), ("$", "$."), (r"\[", r"\]"))


@dataclass(frozen=True)
class Line:
    """`truth` is what was written before any mistake was put in."""

    lead: str
    delimiters: tuple[str, str]
    truth: Identity
    written: Identity
    in_force: tuple[Hypothesis, ...]

    def __str__(self):
        return f"{self.lead} {self.delimiters[0]}{self.written}{self.delimiters[1]}".strip()


@dataclass(frozen=True)
class Section:
    opening: str
    lines: tuple[Line, ...]


@st.composite
def lines(draw, topic, standing, *, may_be_false):
    case = draw(st.none() | st.none() | st.sampled_from(topic.cases))
    in_force = (*standing, case) if case else standing
    lead = draw(st.sampled_from(_CASES)).format(case.text) if case else draw(st.sampled_from(_LEADS))
    offered = [*(each for hypothesis in in_force for each in hypothesis.gives), *topic.identities]
    truth = draw(
        st.sampled_from([each for each in offered if not any(known.zeroes in str(each) for known in in_force)])
    )
    at = draw(st.integers(0, 3))
    written = draw(st.sampled_from([truth, truth.doubled(at), truth.negated(at)])) if may_be_false else truth
    return Line(lead, draw(st.sampled_from(_DELIMITERS)), truth, written, in_force)


@st.composite
def sections(draw, *, ends_truly=False):
    topic = draw(st.sampled_from((NUMBERS, ARRAYS)))
    standing = draw(st.sampled_from([(), *((each,) for each in topic.hypotheses)]))
    sentences = [
        draw(st.sampled_from(topic.declarations)),
        *(draw(st.sampled_from(_ASSUMING)).format(each.text) for each in standing),
        draw(st.sampled_from(_REMARKS)),
    ]
    earlier = draw(st.lists(lines(topic, standing, may_be_false=True), max_size=2))
    last = draw(lines(topic, standing, may_be_false=not ends_truly))
    return Section(" ".join(sentences).strip(), (*earlier, last))


def written(document, renaming=None):
    """The Markdown of some sections, and each `Line` by its number."""
    rows, by_number = [], {}
    for number, section in enumerate(document, 1):
        rows += [f"## Part {number}", "", section.opening, ""]
        for line in section.lines:
            by_number[len(rows) + 1] = line
            rows += [str(line), ""]
    return re.sub("@(.)", lambda found: (renaming or {}).get(found[1], found[1]), "\n".join(rows)), by_number
