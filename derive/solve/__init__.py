"""From an objective to its gradient and closed form.

`problem` reads it, `plan` drafts the lines, and `verify` keeps those that the checker upholds.
"""

from dataclasses import replace

from derive.errors import InputError
from derive.optional import has_jax
from derive.solve.derivation import Derivation, SolvedStep
from derive.solve.plan import draft_of
from derive.solve.problem import read_problem
from derive.solve.verify import preamble, verified
from derive.steps.cross_checks import cross_checked

__all__ = ["Derivation", "SolvedStep", "solve"]


def solve(
    objective: str, wrt: str, given: str = "", *, components: bool = False, cross_check: bool = True
) -> Derivation:
    """Derive the gradient of a LaTeX objective by the symbol `wrt`, and the closed form where there is one.

    `given` is prose on shapes and facts. With `components`, the route is by partial derivatives and index sums.
    `cross_check` has JAX recompute the gradient, and SymPy each step. Raises `InputError` on input that cannot be used.
    """
    try:
        problem = read_problem(objective, wrt, given)
        draft, result, steps = verified(draft_of(problem, by_components=components))
    except RecursionError:
        raise InputError("the objective is nested too deeply") from None
    if cross_check:
        lines = zip(draft.lines, steps, strict=True)
        steps = [
            cross_checked(step, autodiff=line.purpose == "gradient" and has_jax(), sympy=True) for line, step in lines
        ]
        if withheld := next((step for step in steps if step.verdict == "unchecked"), None):
            raise InputError(withheld.reason)
        by_span = {step.span: step for step in steps}
        result = replace(result, steps=tuple(by_span.get(step.span, step) for step in result.steps))
    shown = tuple(
        SolvedStep(line.purpose, line.rule, line.left, line.right, step.verdict, step.cross_checks, line.term)
        for line, step in zip(draft.lines, steps, strict=True)
    )
    assumes = (*problem.stated, *problem.inferred, *draft.assumed)
    return Derivation(shown, assumes, draft.nature, draft.conclusion, preamble(draft), result)
