"""What an exercise asks, as terms. `posing` makes these from the file."""

from collections.abc import Mapping
from dataclasses import dataclass

from derive.algebra.calculus import degree
from derive.algebra.sizes import Size
from derive.algebra.terms import Term
from derive.grade.exercise.givens import Givens
from derive.syntax.tree import Node


@dataclass(frozen=True)
class Minimiser:
    objective: Term
    variable: Term
    answer: Term


@dataclass(frozen=True)
class Gradient:
    objective: Term
    variable: Term
    answer: Term


@dataclass(frozen=True)
class Identity:
    """In `left` and `right`, the names that the givens define are still symbols; `definitions` has their values."""

    left: Term
    right: Term
    definitions: Mapping[str, Term]


@dataclass(frozen=True)
class Quantities:
    expression: Term
    variables: frozenset[str]  # what the form is a function of
    form: Term  # with the answers in it
    answers: Mapping[str, Term]

    @property
    def has_cancelling_terms(self) -> bool:
        """Whether the expression is written with a higher power of the variables than the form has."""
        return degree(self.expression, self.variables) > degree(self.form, self.variables)


@dataclass(frozen=True)
class Value:
    """A quantity to be worked out. `written` has it and its answer as the teacher wrote them."""

    expression: Term
    answer: Term
    written: tuple[Node, Node]
    named: frozenset[str]  # its defined names and estimates, which the answer no longer has
    is_shown: bool  # students are told the answer
    has_operator: bool  # a derivative or a moment stands between the two
    has_moments_left: bool  # the answer has moments too


Target = Minimiser | Gradient | Identity | Quantities | Value


@dataclass(frozen=True)
class PosedProblem:
    """What all the goals of an exercise share: its symbols, what is given of them, and the answers."""

    givens: Givens
    symbols: Mapping[str, Term]
    variables: frozenset[str]  # the symbols that a goal differentiates by
    bounds: tuple[Size, ...]
    conditions: tuple[Term, ...]  # each is given to be zero
    answers: Mapping[str, Term]  # of each unknown, and of each quantity that is asked for
    written_answers: tuple[tuple[Term, str], ...]  # each goal's answer, and its LaTeX
    estimates: Mapping[Node, Node]  # each name that stands for a minimiser, and its value as the teacher wrote it
    models: Mapping[Node, Node]  # each datum that is random because the givens tie it to noise, and its value
