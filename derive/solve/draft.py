"""A derivation before the checker has seen it."""

import re
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, fields, replace
from typing import Literal

from derive.algebra import terms as t
from derive.algebra.printing import shown, term_latex
from derive.algebra.terms import Term
from derive.solve import naming
from derive.solve.monomials import with_diagonals
from derive.solve.problem import Problem

Purpose = Literal[
    "definition", "working", "gradient", "condition", "equation", "solution", "check", "curvature", "newton", "result"
]
Nature = Literal["minimum", "maximum", "saddle", "undetermined"]
Values = Mapping[Term, Term]


@dataclass(frozen=True)
class Line:
    """`rule` is a sentence, with LaTeX between dollars."""

    purpose: Purpose
    rule: str
    left: str
    right: str
    term: Term | None = None  # the right side, in the symbols of the problem
    sign: str = "="

    @property
    def latex(self) -> str:
        return f"{self.left} {self.sign} {self.right}"


@dataclass(frozen=True)
class NamedFunction:
    """The objective, or a function that stands in for it: its logarithm, a Lagrangian, what is left of it."""

    name: str
    variables: tuple[Term, ...]
    value: Term

    def call(self, at: Values | None = None) -> str:
        return f"{self.name}({', '.join(term_latex((at or {}).get(each, each)) for each in self.variables)})"

    def slope(self, variable: Term, at: Values | None = None, *, twice: bool = False) -> str:
        """The left side of a gradient or a Hessian, which for a scalar is an ordinary derivative."""
        name, order = variable.name, "^2" * twice
        if variable.is_scalar:
            return rf"\frac{{\partial{order} {self.call(at)}}}{{\partial {name}{order}}}"
        return rf"\nabla{f'_{{{name}}}' * (len(self.variables) > 1)}{order} {self.call(at)}"


@dataclass
class Draft:
    problem: Problem
    lines: list[Line] = field(default_factory=list)
    notation: list[str] = field(default_factory=list)  # sentences that introduce our own symbols
    assumed: list[str] = field(default_factory=list)  # clauses that the result needs, beyond what was given
    positive: list[Term] = field(default_factory=list)  # the symbols that those take to be positive
    inverted: list[Term] = field(default_factory=list)  # what has been said to have an inverse
    named: dict[str, tuple[Term, Term]] = field(default_factory=dict)  # each symbol that a line defines, and its value
    solutions: dict[Term, Term] = field(default_factory=dict)  # in the symbols of the problem
    checks_by_value: bool = False  # a check puts the point into a formula, and not into a derivative
    eigenproblem: str | None = None
    nature: Nature | None = None
    is_local: bool = False  # what is known of the curvature says nothing of points far away
    conclusion: str = ""
    remarks: list[str] = field(default_factory=list)  # sentences that follow the conclusion
    _reserved: set[str] = field(default_factory=set)

    @property
    def objective(self) -> NamedFunction:
        return NamedFunction(self.problem.name, self.problem.variables, self.problem.objective)

    @property
    def taken(self) -> frozenset[str]:
        return self.problem.taken | self._reserved

    def copy(self) -> "Draft":
        """What `restore` goes back to."""
        return replace(self, **{each.name: copy(getattr(self, each.name)) for each in fields(self)})

    def restore(self, earlier: "Draft") -> None:
        vars(self).update(vars(earlier))

    def fresh(self, *wishes: str) -> str:
        """The first of the names that is not in use. It is from now on."""
        name = naming.unused(wishes, self.taken)
        self._reserved.add(name)
        return name

    def estimate(self, variable: Term) -> Term:
        """A symbol for the value that the variable takes at the solution."""
        name = self.problem.squares.get(variable, variable.name)
        hatted = name + "^*" if r"\hat" in name else re.sub(r"^[^_^]+", lambda letter: rf"\hat{{{letter[0]}}}", name)
        return t.symbol(self.fresh(hatted, variable.name + "^*"), variable.shape, variable.facts)

    def add(self, purpose: Purpose, rule: str, left: str, right: Term | str, sign: str = "=", text: str = "") -> None:
        """`text` is how a term is written, if not as it prints. A line that would repeat the last is left out."""
        text, term = (right, None) if isinstance(right, str) else (text or self.latex(right), self.written_out(right))
        is_repeat = bool(self.lines) and (self.lines[-1].left, self.lines[-1].right) == (left, text)
        if is_repeat and purpose in ("working", "curvature"):
            return
        if is_repeat and self.lines[-1].purpose == "working":
            rule = self.lines.pop().rule
        self.lines.append(Line(purpose, rule, left, text, term and with_diagonals(term), sign))

    def define(self, rule: str, symbol: Term, value: Term, text: str = "") -> Term:
        """Adds the line that gives the symbol a value, written as `text` if there is one. Returns the symbol."""
        self.add("definition", rule, term_latex(symbol), value, ":=", text)
        self.named[symbol.name] = symbol, value
        return symbol

    def check(self, rule: str, function: NamedFunction, variable: Term, slope: Term, at: Values) -> None:
        """Adds the line which shows that `slope`, the derivative by the variable, is zero at a point."""
        value = t.substituted(slope, {each.name: point for each, point in at.items()})
        self.add("check", rule, self.latex(value) if self.checks_by_value else function.slope(variable, at), "0")

    def latex(self, term: Term) -> str:
        """No sum reuses the index of one around it, and vectors of ones show their sizes if those differ."""
        roots = [term, *(line.term for line in self.lines if line.term)]
        if len({part.shape for part in t.subterms(*roots) if part.op == "ones"}) > 1:
            term = t.rewritten(
                term,
                lambda part: t.symbol(rf"\mathbf{{1}}_{{{part.shape[0]}}}", part.shape) if part.op == "ones" else None,
            )
        free = frozenset(shown(index.name) for index in term.indices)
        return term_latex(naming.with_distinct_indices(term, self.taken, free))

    def assume(self, clause: str | None) -> None:
        self.assumed += [clause] if clause and clause not in self.assumed else []

    def written_out(self, term: Term) -> Term:
        """The term with each name that a line has defined replaced by its value."""

        def change(part: Term) -> Term | None:
            if part.op != "symbol" or part.name not in self.named:
                return None
            symbol, value = self.named[part.name]
            moved = {ours.args[0].index: theirs.args[0] for ours, theirs in zip(symbol.args, part.args, strict=True)}
            return t.substituted(self.written_out(value), {}, moved)

        return t.rewritten(term, change)
