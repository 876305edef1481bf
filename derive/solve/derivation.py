"""What `solve` returns."""

from dataclasses import dataclass, field
from typing import Any

from derive.algebra.terms import Term
from derive.results import CrossCheck, Result, Verdict
from derive.solve.draft import Nature, Purpose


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
    """`nature` says what kind of point the solution is, and `conclusion` says why, or why there is none."""

    steps: tuple[SolvedStep, ...]
    assumes: tuple[str, ...]
    nature: Nature | None
    conclusion: str
    preamble: str = field(repr=False)
    result: Result = field(repr=False)

    def _step(self, purpose: Purpose) -> SolvedStep | None:
        return next((step for step in self.steps if step.purpose == purpose), None)

    @property
    def gradient(self) -> str:
        return next(step.right for step in self.steps if step.purpose == "gradient")

    @property
    def solution(self) -> str | None:
        """Where the variable is a matrix that only a Kronecker product isolates, its columns are stacked."""
        step = self._step("solution")
        return step.right if step else None

    @property
    def sympy_gradient(self) -> Any | None:
        step = self._step("gradient")
        return step and step.sympy

    @property
    def sympy_solution(self) -> Any | None:
        step = self._step("solution")
        return step and step.sympy

    @property
    def markdown(self) -> str:
        """The very document that was checked."""
        return self.result.document.text

    def _repr_html_(self) -> str:
        return self.result._repr_html_()
