"""From an objective to its gradient and closed form.

`problem` reads it, `plan` drafts the lines, and `verify` keeps those that the checker verifies.
"""

from collections.abc import Sequence
from dataclasses import replace

from derive.errors import InputError
from derive.optional import has_jax
from derive.solve.derivation import Derivation, SolvedStep, derivation_of
from derive.solve.problem import read_problem
from derive.solve.verify import verified
from derive.steps.cross_checks import cross_checked

__all__ = ["Derivation", "SolvedStep", "solve"]


def solve(
    objective: str,
    wrt: str | Sequence[str],
    given: str = "",
    *,
    subject_to: str | Sequence[str] = (),
    components: bool = False,
    cross_check: bool = True,
) -> Derivation:
    """Derive the gradient of a LaTeX objective by the symbols `wrt`, and the closed form where there is one.

    `given` is prose on shapes and facts, and `subject_to` are equations. With `components`, the route is by partial
    derivatives and index sums. `cross_check` has JAX recompute the gradient, and SymPy each step.
    Raises `InputError` on input that cannot be used.
    """
    unknowns, equations = ([each] if isinstance(each, str) else list(each) for each in (wrt, subject_to))
    try:
        problem = read_problem(objective, unknowns, equations, given)
        draft, result, steps = verified(problem, by_components=components)
    except RecursionError:
        raise InputError("the objective is nested too deeply") from None
    if cross_check:
        steps = {
            line: cross_checked(step, autodiff=line.purpose in ("gradient", "check") and has_jax(), sympy=True)
            for line, step in steps.items()
        }
        if doubt := next((each for step in steps.values() for each in step.cross_checks if each.agrees is False), None):
            raise InputError(f"{doubt.system} disagrees with the checker, so nothing is shown: {doubt.detail}")
        by_span = {step.span: step for step in steps.values()}
        result = replace(result, steps=tuple(by_span.get(step.span, step) for step in result.steps))
    return derivation_of(draft, result, steps)
