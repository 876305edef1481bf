"""What `solve` returns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from derive.algebra import terms as t
from derive.algebra.printing import term_latex
from derive.algebra.terms import Term
from derive.jupyter import displayed
from derive.results import CrossCheck, Result, Step, Verdict
from derive.solve import page
from derive.solve.draft import Draft, Line, Nature, Purpose
from derive.solve.monomials import with_diagonals


@dataclass(frozen=True)
class SolvedStep:
    """One verified line. In `rule`, LaTeX stands between dollars."""

    purpose: Purpose
    rule: str
    left: str
    right: str
    verdict: Verdict
    cross_checks: tuple[CrossCheck, ...]
    term: Term | None = field(repr=False, compare=False)

    @property
    def latex(self) -> str:
        return f"{self.left} = {self.right}"

    @property
    def sympy(self) -> Any | None:
        """The right side with symbolic sizes, or None where SymPy cannot express it."""
        from derive.judge.sympy_terms import expressed  # SymPy is slow to import

        return expressed(self.term) if self.term else None


@dataclass(frozen=True)
class Derivation:
    """`gradient` and `solution` are those of the first unknown. `where` defines the names that `results` bring in.

    `nature` says what kind of point the solution is, and `conclusion` says why, or why there is none.
    """

    steps: tuple[SolvedStep, ...]
    gradient: str
    solution: str | None  # of the stacked columns, where only a Kronecker product isolates a matrix
    solutions: dict[str, str]  # by each unknown as it was typed, in the symbols of the problem alone
    eigenproblem: str | None
    results: tuple[str, ...]  # the equations that the page sets apart
    where: dict[str, str]
    assumes: tuple[str, ...]
    nature: Nature | None
    conclusion: str
    title: str = field(repr=False)
    preamble: str = field(repr=False)
    result: Result = field(repr=False)
    _draft: Draft = field(repr=False, compare=False)

    @cached_property
    def _by_sympy(self) -> dict[str, Any]:
        from derive.judge.sympy_matrices import own_gradient, own_solution  # SymPy is slow to import

        problem, (variable, *others) = self._draft.problem, self._draft.problem.variables
        ours = _gradient(self._draft).term
        found = {"gradient": ours and own_gradient(with_diagonals(problem.objective), variable, ours)}
        if found["gradient"] is not None and variable in self._draft.solutions and not (others or problem.constraints):
            found["solution"] = own_solution(
                found["gradient"], variable, with_diagonals(self._draft.solutions[variable])
            )
        return {name: value for name, value in found.items() if value is not None}

    @property
    def found_by_sympy(self) -> tuple[str, ...]:
        """Which of "gradient" and "solution" SymPy found by itself, with symbolic sizes, and equal to ours."""
        return tuple(self._by_sympy)

    def _sympy(self, name: str, ours: Term | None) -> Any | None:
        from derive.judge.sympy_terms import expressed, for_lambdify

        value = self._by_sympy.get(name, ours and expressed(with_diagonals(ours)))
        return None if value is None else for_lambdify(value)

    @property
    def sympy_gradient(self) -> Any | None:
        """SymPy's own where `found_by_sympy` says so, and otherwise ours, translated."""
        return self._sympy("gradient", _gradient(self._draft).term)

    @property
    def sympy_solution(self) -> Any | None:
        """SymPy's own where `found_by_sympy` says so, and otherwise ours, translated."""
        return self._sympy("solution", self._draft.solutions.get(self._draft.problem.variables[0]))

    @property
    def markdown(self) -> str:
        """The very document that was checked."""
        return self.result.document.text

    def _repr_html_(self) -> str:
        return displayed(self.result)._repr_html_()


def _gradient(draft: Draft) -> Line:
    """By the first unknown, which has no line if only a constraint holds it."""
    variable = draft.problem.variables[0]
    left = draft.objective.slope(variable)
    lines = (line for line in draft.lines if line.purpose == "gradient" and line.left == left)
    return next(lines, Line("gradient", "", left, "0", t.zero(variable.shape)))


def derivation_of(draft: Draft, result: Result, steps: Mapping[Line, Step]) -> Derivation:
    problem = draft.problem
    squares = {each.name: t.symbol(text, each.shape) for each, text in problem.squares.items()}

    def typed(term: Term) -> str:
        return term_latex(t.substituted(term, squares))

    shown = tuple(
        SolvedStep(line.purpose, line.rule, line.left, line.right, step.verdict, step.cross_checks, line.term)
        for line, step in steps.items()
        if line.purpose != "result"
    )
    first = _gradient(draft)
    unknowns = zip(problem.typed, problem.variables, strict=True)
    solutions = {text: typed(draft.solutions[each]) for text, each in unknowns if each in draft.solutions}
    results = [f"{line.left} = {line.right}" for line in draft.lines if line.purpose == "result"]
    own = {line.left for line in draft.lines if line.purpose == "result"}
    names = {term_latex(symbol) for symbol, _ in draft.named.values()} - own
    where = {line.left: line.right for line in draft.lines if line.left in names and line.purpose == "definition"}
    return Derivation(
        steps=shown,
        gradient=typed(first.term) if squares and first.term else first.right,
        solution=solutions.get(problem.typed[0]),
        solutions=solutions,
        eigenproblem=draft.eigenproblem,
        results=tuple(results),
        where=_used(where, " ".join([*results, first.right])),
        assumes=(*problem.stated, *problem.inferred, *draft.assumed),
        nature=draft.nature,
        conclusion=page.conclusion(draft),
        title=page.title(draft),
        preamble=page.preamble(draft),
        result=result,
        _draft=draft,
    )


def _used(definitions: dict[str, str], text: str) -> dict[str, str]:
    """Those of the definitions that the text needs, directly or through later ones."""
    needed = []
    for name, value in reversed(definitions.items()):
        if re.search(rf"(?<![\\A-Za-z]){re.escape(name)}(?![A-Za-z])", text):
            needed.append(name)
            text += f" {value}"
    return {name: value for name, value in definitions.items() if name in needed}
